"""The slope, the best tuning value and the reports of a user's own trial, run in this process."""

import json
import math
import random
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import ratecalc
from ratecalc.sweeps.options import read_tuning

SIZES = [16, 64, 256, 1024, 4096]


def sweep(trial, **options):
    return ratecalc.sweep(
        trial, **{"sizes": SIZES, "seeds": 6, "jobs": 1, "progress": False} | options
    )


def root(n, rng):
    return n**-0.5 * rng.lognormal(0, 0.1)


def valley(n, rng, h):
    """Least at h = (4 n)^(-1/5), where it is of order n^(-4/5)."""
    return h**4 * rng.lognormal(0, 0.1) + rng.lognormal(0, 0.1) / (n * h)


def test_the_interval_is_students_on_each_seeds_slope():
    result = sweep(root, expect="n^(-1/2)").to_json()
    errors = np.reshape([run["error"] for run in result["runs"]], (len(SIZES), 6))
    slopes = np.polyfit(np.log(SIZES), np.log(errors), 1)[0]
    assert result["slope"] == pytest.approx(slopes.mean())
    assert result["interval"] == pytest.approx(stats.ttest_1samp(slopes, 0).confidence_interval())
    assert len(set(errors.flat)) == errors.size


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"expect": "1/sqrt(T)"}, "confirmed"),
        ({"expect": "n^(-2r/(2r+1))", "set": "r=1"}, "slower"),
        ({"expect": "n^(-1/4)"}, "faster"),
        ({"expect": "log(n)/sqrt(n)"}, "faster"),
        ({}, None),
    ],
)
def test_verdicts(options, verdict):
    assert sweep(root, **options).verdict == verdict


def test_an_interval_that_excludes_the_prediction_says_so():
    result = sweep(root, expect="n^(-0.55)")
    assert (result.verdict, result.to_json()["excludes_prediction"]) == ("confirmed", True)
    assert "But the interval excludes" in " ".join(str(result).split())


def test_global_generators_repeat_and_are_restored():
    def careless(n, rng):
        return (np.random.rand() + random.random()) / n

    np.random.seed(1)
    first = sweep(careless, out="a")
    assert np.random.rand() == np.random.RandomState(1).rand()
    assert sweep(careless, out="b").runs == first.runs != sweep(careless, seed=1).runs
    assert len({run.error * run.n for run in first.runs}) == len(first.runs)


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError: division by zero (test_trial_sweep.py, line"),
        (lambda: __import__("sys").exit(0), "called sys.exit(0)"),
        (lambda: math.nan, "returned nan"),
        (lambda: np.float32("inf"), "returned inf"),
        (lambda: np.ma.masked, "returned nan"),
        (lambda: -0.5, "returned -0.5, which is negative"),
        (lambda: None, "returned None, not a real number"),
        (lambda: "0.1", "returned '0.1', not a real number"),
        (lambda: True, "returned True, not a real number"),
        (lambda: np.complex128(1j), "returned 1j, not a real number"),
        (lambda: np.ones(3), "returned an array of shape (3,), not one number"),
    ],
)
def test_a_failure_is_named_and_withholds_the_verdict(act, reason):
    unlucky = sweep(root).runs[8]

    def trial(n, rng):
        error = root(n, rng)
        return act() if error == unlucky.error else np.array([error])

    result = sweep(trial, expect="n^(-1/2)")
    ((n, seed, _, said),) = result.failures
    assert (n, seed) == (64, 2) and said.startswith(reason)
    assert len(result.runs) == 29 and result.slope == pytest.approx(-0.5, abs=0.03)
    assert result.verdict == "inconclusive" and "n = 64, seed 2" in result.warnings[0]


def test_losing_the_large_errors_can_not_confirm_a_false_rate():
    def censored(n, rng):
        error = n**-0.5 * (1 if rng.random() < 0.8 else n**0.5)
        return error if error < 0.5 else math.nan

    result = sweep(censored, expect="n^(-1/2)", seeds=12)
    assert (result.curve.verdict, result.verdict) == ("confirmed", "inconclusive")
    assert all("may be biased" in " ".join(result.render(f).split()) for f in ("json", "latex"))


def test_with_no_slope_left_the_failures_are_the_error():
    with pytest.raises(ratecalc.InputError, match=r"(?s)24 of 30 trials failed.*n = 64, seed 0"):
        sweep(lambda n, rng: 1 if n == 16 else math.nan)
    with pytest.raises(ratecalc.InputError, match="almost all are 0"):
        sweep(lambda n, rng: 0)


def test_errors_of_zero_count():
    """Without the zeros, the slope would be 0."""
    result = sweep(
        lambda n, rng: float(rng.random() < 2 / n**0.5), sizes=[16, 64, 256], seeds=300
    ).to_json()
    means = np.reshape([run["error"] for run in result["runs"]], (3, -1)).mean(axis=1)
    assert result["slope"] == pytest.approx(np.polyfit(np.log([16, 64, 256]), np.log(means), 1)[0])
    assert result["interval"][0] < -0.5 < result["interval"][1] < -0.2
    assert (result["mean"], result["failures"]) == ("arithmetic", [])


@pytest.mark.slow
def test_the_best_value_and_its_error_have_their_powers():
    result = sweep(valley, tune="h=0.05:1", expect="n^(-4/5)", expect_best="n^(-1/5)")
    assert (result.verdict, result.best_verdict) == ("confirmed", "confirmed")
    assert result.best_exponent.value == pytest.approx(-0.2, abs=0.02)
    for size in result.to_json()["best"]["sizes"]:
        assert size["value"] == pytest.approx((4 * size["n"]) ** -0.2, rel=0.1)
    for wrong, verdict in [("1", "faster"), ("log(n)/n^(2/3)", "slower")]:
        assert ratecalc.sweep(report=result.folder, expect_best=wrong).best_verdict == verdict


def test_all_tuning_values_see_the_same_data():
    result = sweep(lambda n, rng, k: rng.random(), tune={"k": range(1, 5)})
    assert len({run.error for run in result.runs}) == 30 == len(result.runs) / 4


@pytest.mark.slow
def test_the_least_error_is_not_the_luckiest():
    """All values have a mean error of 1, which the least of their means is far below."""
    result = sweep(
        lambda n, rng, k: rng.uniform(0.1, 1.9, 9)[k],
        tune={"k": range(1, 9)},
        sizes=range(10, 50),
        seeds=5,
    )
    assert np.mean([min(size.errors) for size in result.best.by_size]) < 0.75
    scored = [[*errors.values()] for errors in result.errors_by_size.values()]
    assert np.mean(scored) == pytest.approx(1, abs=0.13)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limit", "verdict"), [(lambda n: 0.9, "confirmed"), (lambda n: n**-0.2 / 2, "inconclusive")]
)
def test_divergence_matters_only_beside_the_best_value(limit, verdict):
    def diverging(n, rng, h):
        if h > limit(n):
            return math.inf if h > 2 else 10 ** rng.uniform(50, 240)
        return valley(n, rng, h)

    result = sweep(diverging, tune="h=0.03:10", expect="n^(-4/5)")
    assert result.failures
    assert result.verdict == verdict


def test_a_grid_that_misses_the_best_value_gives_no_verdict():
    result = sweep(valley, tune="h=0.5:2", expect="n^(-4/5)", expect_best="n^(-1/5)")
    assert (result.verdict, result.best_verdict) == ("inconclusive", "inconclusive")
    assert "may lie off the grid" in result.warnings[0]


@pytest.mark.parametrize(
    ("tune", "values"),
    [
        ("k=8, 1,2,4", (1, 2, 4, 8)),
        ("k=1:27:4", (1, 3, 9, 27)),
        ("k=1e-3:1:4", (0.001, 0.01, 0.1, 1.0)),
        ("k=1/4,1/2,1,2", (0.25, 0.5, 1.0, 2.0)),
        ({"k": 2 ** np.arange(4)}, (1, 2, 4, 8)),
    ],
)
def test_tuning_values(tune, values):
    assert repr(read_tuning(tune)) == repr(("k", values))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tune": "0.1:1"}, "must name one argument"),
        ({"tune": "h=0:1"}, "from 1e-100"),
        ({"tune": "h=1,2"}, "from 4 to 200"),
        ({"tune": "h=0.1:1"}, r"can't be called as root\(n, rng, h=...\)"),
        ({"expect_best": "n"}, "needs `tune`"),
        ({"tune": "h=0.1:1", "expect_best": "exp(n)"}, "`expect_best` .* no power"),
        ({"expect": "n^(-r)"}, "needs a number in place of r"),
        ({"expect": "log(n)/n", "sizes": [1, 10]}, "must be above 1"),
        ({"seeds": 1}, "`seeds` must be"),
        ({"report": "."}, "leave out the trial"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ratecalc.InputError, match=message):
        sweep(root, **options)


@pytest.mark.slow
def test_the_latex_is_a_passage_that_compiles(typeset, monkeypatch, tmp_path):
    def odd(n, rng, step_size):
        if step_size > 0.9:
            raise ValueError(r"\input{x} 50% & $_#")
        return valley(n, rng, step_size)

    result = sweep(odd, tune="step_size=0.05:1", expect="n^(-4/5)", expect_best="n^(-1/5)")
    latex = result.render("latex")
    assert [latex.count(rf"\begin{{{kind}}}") for kind in ("table", "figure")] == [1, 1]
    assert latex.count("\n\n") == 2 and r"\input" not in latex and "ratecalc-runs" not in latex
    assert f"${result.slope:.3f}$" in latex
    preamble = latex.partition("\n")[0].removeprefix("% Needs ")
    typeset(
        rf"\documentclass[twocolumn]{{article}}{preamble}\begin{{document}}"
        f"\n{latex}\n\\end{{document}}"
    )
    assert json.loads(result.render("json", explain=True))["explanation"]
    monkeypatch.undo()
    assert [axes.get_ylabel() for axes in result.figure().axes] == ["least error", "best step_size"]


def test_the_guide_shows_the_code_that_it_runs():
    docs = Path(__file__).parents[2] / "docs"
    kde, sgd = re.findall(r"(?s)```python\n(.*?)```", (docs / "guide/sweep.md").read_text("utf-8"))
    assert kde in (docs / "examples/kde.py").read_text()
    assert sgd in (docs / "examples/sgd.py").read_text()


def test_the_documented_stream_repeats_a_trial():
    run = sweep(root, seed=7).runs[8]
    rng = np.random.default_rng(np.random.SeedSequence(7, spawn_key=(100, run.n, run.seed)))
    assert root(run.n, rng) == run.error
