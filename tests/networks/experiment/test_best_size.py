"""The test of the best W, and forecasts from a run. Most fits here follow a law that is known."""

import json
import math
import shlex
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest

pytest.importorskip("torch")

import ratecalc
from ratecalc.errors import InputError
from ratecalc.networks.experiment import runner
from ratecalc.networks.experiment.records import BudgetCandidate, Calibration, Run, Settings
from ratecalc.networks.experiment.tasks import Task, sweep_runs, target_of

FIXTURES = Path(__file__).parents[2] / "fixtures"
QUIET = {"jobs": 1, "progress": False}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def two_terms(W, n):
    """Least at W = 8 n^(3/7), as for r = 2 and d = 3."""
    return W / n + 96 * W ** (-4 / 3)


@pytest.fixture
def obeying(monkeypatch, brief_training):
    """Replaces training by a law with 5% noise, and gives the list of the tasks that were done."""
    done = []

    def use(law, freedom=1):
        def runs(task):
            done.append(task)
            design, noise = task.design, 2 * target_of(task.settings).noise_deviation ** 2
            for seed in task.seeds:
                rng = np.random.default_rng([task.settings.seed, seed, task.n, task.W])
                risk = noise * law(design.parameters, task.n) * math.exp(0.05 * rng.normal())
                optimism = 2 * noise * freedom * design.parameters / task.n
                yield Run(
                    *(task.n, seed, task.W, design.depth, design.width, design.parameters, False),
                    training_loss=noise + risk - optimism,
                    excess_risk=risk,
                    oracle_risk=None,
                    target_loss=noise,
                    held_out_loss=noise * (1 + seed / 10) + risk,
                )

        monkeypatch.setattr(runner, "sweep_runs", lambda task: [*runs(task)])
        return done

    return use


def best_W(r=2, **changes):
    return ratecalc.validate(r, 3, best_W=True, **QUIET | {"seeds": 4} | changes)


def test_the_search_finds_the_known_best_size_and_its_law(obeying):
    obeying(two_terms)
    result = best_W()
    assert result.verdict == "confirmed" and result.interval[0] < 3 / 7 < result.interval[1]
    for valley in result.valleys:
        assert valley.found.best.value == pytest.approx(8 * valley.chosen.n ** (3 / 7), rel=0.1)
        assert valley.freedom == pytest.approx(1)
    assert result.free_law.parameters["s"].value == pytest.approx(4 / 3, abs=0.1)
    assert result.risk_slope.estimate == pytest.approx(-4 / 7, abs=0.04)
    assert "An oversized network does worse" in result.render() and not result.warnings
    balanced = ratecalc.balance(result.to_json()["law"]["formula"], over="W")
    assert float(balanced.cases[0].choice["W"].power) == pytest.approx(3 / 7, abs=1e-3)


@pytest.mark.parametrize(("claimed", "verdict"), [(1, "slower"), (5, "faster")])
def test_a_wrong_smoothness_gets_another_verdict_from_the_same_networks(obeying, claimed, verdict):
    obeying(two_terms)
    wrong = best_W(claimed, target_r=2)
    assert wrong.verdict == verdict and wrong.excludes_prediction
    assert wrong.runs == best_W().runs


def test_it_is_a_finding_where_larger_networks_do_no_worse(obeying):
    obeying(lambda W, n: 1 / W + 1 / n, freedom=0.1)
    result = best_W(sizes=[64, 128, 256])
    assert result.verdict == "inconclusive" and result.to_json()["slope"] is None
    assert "larger networks that were tried do not clearly do worse" in result.render()
    assert "stopped short of the minimum" in result.warnings[0]
    assert max(run.W / run.n for run in result.runs) == 2
    with pytest.raises(InputError, match="found no best W"):
        ratecalc.optimal(n=1000, run=result)


def test_an_interrupted_search_resumes_and_is_read_again(obeying, tmp_path):
    done = obeying(lambda W, n: two_terms(W, n) if len(done) < 20 else 1 / 0)
    with pytest.raises(ZeroDivisionError):
        best_W(out="kept")
    with pytest.raises(InputError, match="unfinished"):
        ratecalc.validate(report="kept")
    obeying(two_terms).clear()
    resumed, repeated = best_W(out="kept"), len(done)
    assert resumed == best_W(out="whole") == ratecalc.validate(report="kept")
    assert repeated == len(resumed.curve) - 19
    with pytest.raises(InputError, match="other settings"):
        ratecalc.validate(2, 3, out="kept", **QUIET)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--W 100", "leave out --W"),
        ("--freeze-size", "--freeze-size"),
        ("--at-n 512", "leave out --at-n"),
        ("--controls", "leave out --best-W"),
        ("--loss hinge", "--loss squared"),
        ("--sizes 64,128", "at least 3"),
        ("--r 1,2", "a single --r"),
    ],
)
def test_options_that_clash_with_the_search_are_named(run, options, cause):
    assert cause in run(f"validate --r 2 --d 3 --best-W {options}", status=2)


@pytest.mark.slow
def test_training_to_the_minimum_fits_as_much_noise_as_least_squares_does():
    # An independent count: least squares has one degree of freedom for each parameter.
    def freedom(best_W):
        settings = Settings(2, 3, 1.0, 2, "difference", False, 0, 4, (4096,), best_W=best_W)
        runs = sweep_runs(Task(settings, 4096, 724, 0))
        optimism = fmean(run.excess_risk - run.training_loss + run.target_loss for run in runs)
        return 4096 * optimism / (4 * target_of(settings).noise_deviation ** 2 * runs[0].parameters)

    assert freedom(best_W=False) < 0.5 and 0.8 < freedom(best_W=True) < 1.3


@pytest.mark.slow
def test_a_search_is_written_up_for_a_paper(obeying, typeset):
    obeying(two_terms)
    result = best_W()
    typeset(result.render("latex", explain=True, standalone=True))
    best, risks, collapsed, _ = result.figure().axes
    assert f"{result.slope:.3f}" in best.get_legend().get_texts()[1].get_text()
    # Rescaled by the right powers, the least risks of all sizes nearly coincide.
    heights = [axes.collections[0].get_offsets()[:, 1] for axes in (risks, collapsed)]
    drawn = [*map(tuple, result.law.pairs)]
    chosen = [drawn.index((v.chosen.parameters, v.chosen.n)) for v in result.valleys]
    before, after = (each[chosen].max() / each[chosen].min() for each in heights)
    assert before > 5 and after < 1.2


def test_a_stored_search_opens_whole():
    stored = json.loads((FIXTURES / "best-size-v1/result.json").read_text())
    content = ratecalc.validate(report=FIXTURES / "best-size-v1").to_json()
    assert len(stored["runs"]) > 20 and content["runs"] == stored["runs"]
    assert [size["network"] for size in content["best"]] == [s["network"] for s in stored["best"]]


@pytest.fixture
def swept(obeying, monkeypatch):
    monkeypatch.setattr(runner._Stages, "calibrate", _calibrated_at_256)
    obeying(two_terms)
    return lambda **changes: ratecalc.validate(2, 3, **QUIET | changes)


def _calibrated_at_256(stages):
    candidates = BudgetCandidate(256, 0, 0), BudgetCandidate(512, 1, 0)
    stages.folder.store_calibration(Calibration(4096, 256, candidates))
    return 256


def test_a_forecast_continues_the_run_and_holds_the_laws_own_risk(swept, run_json):
    result = swept(out="sweep")
    noise, n = 2 * result.target.noise_deviation**2, 4 * 262_144
    answer = run_json(f"optimal --n {n} --run sweep")
    design, forecast = answer["design"], answer["forecast"]
    assert design["W"] == round(256 * 256 ** (3 / 7)) and answer["parameters"]["r"] == "2"
    truth = noise * two_terms(design["parameters"], n)
    assert forecast["interval"][0] < truth < forecast["interval"][1] < 1.3 * truth
    assert ratecalc.optimal(n=32768, run=result).design.parameters == result.curve[3].parameters

    inverse = run_json(f"samples --excess {forecast['excess_risk']:.6e} --run sweep")
    fewest, most = inverse["forecast"]["n_interval"]
    assert fewest < inverse["n"] == pytest.approx(n, rel=1e-4) and n < most < 1.5 * n
    assert ratecalc.samples(1, run=result).n == 4096


def test_forecasts_hold_the_truth_at_least_95_times_in_100(swept):
    result, rng, held = swept(), np.random.default_rng(0), 0
    for _ in range(200):
        walks = rng.normal(0, 0.08, (8, 7)).cumsum(1) + rng.normal(0, 0.04, 7)
        place = result.settings.sizes.index
        runs = [
            replace(run, excess_risk=run.n**-0.6 * math.exp(walks[run.seed, place(run.n)]))
            for run in result.runs
        ]
        low, high = replace(result, runs=tuple(runs)).constants.at(2**20).interval
        held += low < 2**-12 < high
    assert held >= 190


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("optimal --run sweep", "needs --n"),
        ("optimal --run sweep --n 100", "below 4096"),
        ("optimal --run sweep --n 1e6 --r 3", "measured at r = 2, not 3"),
        ("optimal --run sweep --n 1e6 --beta 1/2", "leave out --beta"),
        ("optimal --run nowhere --n 1e6", "nowhere"),
        ("samples --run sweep --excess 1e-5 --B 2", "measured at B = 1"),
        ("samples --run sweep --excess 1e-5 --widths 8", "leave out --widths"),
        ("samples --excess 0.1 --r 2", "give --d"),
        (f"optimal --run {shlex.quote(str(FIXTURES / 'study-v1'))} --n 1e6", "name one of them"),
    ],
)
def test_a_forecast_that_the_run_does_not_support_is_refused(swept, run, line, cause):
    swept(out="sweep", seeds=4, sizes=[4096, 16384, 65536])
    assert cause in run(line, status=2)


@pytest.mark.parametrize("control", [{"freeze_size": True}, {"W": "n^(1/3)"}, {"target_r": 1}])
def test_a_control_or_a_given_size_measures_no_constants(swept, control):
    with pytest.raises(InputError, match="does not measure the constants"):
        ratecalc.samples(0.1, run=swept(seeds=4, sizes=[4096, 16384, 65536], **control))


def test_an_interval_that_excludes_the_prediction_is_reported_with_the_oracle(swept):
    result = swept()
    runs = [
        replace(run, excess_risk=run.n ** -(0.62 + run.seed / 1000), oracle_risk=run.n**-0.623)
        for run in result.runs
    ]
    steep = replace(result, runs=tuple(runs))
    assert steep.verdict == "confirmed" and steep.to_json()["excludes_prediction"]
    words = " ".join(steep.render().split())
    assert "excludes the prediction" in words and "slope -0.623, which the interval holds" in words
    assert not result.excludes_prediction and "excludes" not in result.render()
