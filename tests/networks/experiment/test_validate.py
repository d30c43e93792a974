"""Real sweeps, at sizes that take seconds."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

import ratecalc
from ratecalc.networks.experiment.folders import RunFolder
from ratecalc.networks.experiment.tasks import Task, sweep_runs

CLI = Path(__file__).parents[3] / "cli.py"
SMALL = {"r": 2, "d": 2, "seed": 5, "seeds": 4, "sizes": [128, 512, 2048]}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return ratecalc.validate(**SMALL, jobs=1, out=tmp_path_factory.mktemp("run"), progress=False)


@pytest.mark.slow
def test_the_networks_learn_and_follow_the_calculators_schedule(result):
    published = ratecalc.optimal(r=2, d=2).published
    assert result.predicted == float(published.rate.power)
    budgets = sorted({run.W for run in result.runs})
    assert budgets[2] / budgets[0] == pytest.approx(16 ** float(published.W.power), rel=0.01)
    assert budgets[0] == result.calibration.W
    # Loose, since another processor rounds differently and so trains to other weights.
    assert result.slope < -0.2
    largest, risk_of_zero = result.curve[-1], 2 * result.target.deviation**2
    assert largest.oracle_risk < largest.excess_risk < 0.05 * risk_of_zero
    noise_floor = 2 * result.target.noise_deviation**2
    assert result.runs[-1].training_loss == pytest.approx(noise_floor, rel=0.25)


def test_the_folder_holds_the_whole_result(result):
    assert RunFolder(result.folder).read() == result
    assert json.loads((result.folder / "result.json").read_text()) == result.to_json()
    assert (result.folder / "figure.png").read_bytes().startswith(b"\x89PNG")
    assert len(list(result.folder.glob("trials/*.json"))) == 8 * len(result.calibration.candidates)
    assert not list(result.folder.rglob("*.partial"))


@pytest.mark.slow
def test_the_command_repeats_each_fit_whatever_the_jobs_seeds_and_sizes(result, tmp_path):
    earlier = tmp_path / "ratecalc-runs" / "r2-d2-001"
    earlier.mkdir(parents=True)
    arguments = "validate --r 2 --d 2 --seed 5 --seeds 3 --sizes 512,128 --jobs 2 --format json"
    done = subprocess.run(
        [sys.executable, CLI, *arguments.split()], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["runs"] == [r for r in result.to_json()["runs"] if r["seed"] < 3 and r["n"] < 999]
    assert "100%" in done.stderr
    assert "span a factor of 4" in done.stderr
    assert (tmp_path / report["folder"] / "figure.png").exists()
    assert not any(earlier.iterdir())


@pytest.mark.slow
def test_the_controls_and_the_general_space_reach_the_fits(result, tmp_path):
    options = {"architecture": "general", "freeze_size": True, "target_r": "1/2", "B": 3}
    control = ratecalc.validate(**SMALL | options, jobs=1, out=tmp_path, progress=False)
    assert control.verdict == "slower"
    assert control.predicted == result.predicted
    assert control.oracle_slope == pytest.approx(-1 / 3, abs=0.06)
    (point,) = {(point.depth, point.width, point.parameters) for point in control.curve}
    assert point[2] == ratecalc.networks.PairwiseNetwork(2, *point[:2]).W
    text = " ".join(str(control).split())
    assert all(words in text for words in ["sampled pairs", "frozen", "smoothness 1/2"])


@pytest.mark.slow
def test_B_changes_only_the_units_and_the_seed_changes_the_fits(result):
    def risks(**changes):
        task = Task(replace(result.settings, **changes), 128, result.calibration.W, first_seed=0)
        return np.array([run.excess_risk for run in sweep_runs(task)])

    unchanged = [run.excess_risk for run in result.runs[:4]]
    assert risks(B=2.0**-19) * 2**38 == pytest.approx(unchanged, rel=1e-6)
    assert not np.isclose(risks(seed=6), unchanged).any()


@pytest.mark.slow
def test_a_diverged_fit_is_kept_as_predicting_zero(result, monkeypatch):
    monkeypatch.setattr("ratecalc.networks.training.loop.peak_learning_rate", lambda width: 1e30)
    runs = sweep_runs(Task(result.settings, 128, result.runs[0].W, first_seed=0))
    assert [run.diverged for run in runs] == [True] * 4
    assert runs[0].excess_risk == pytest.approx(2 * result.target.deviation**2, rel=0.05)
    damaged = replace(result, runs=(runs[0], *result.runs[1:]))
    assert "seed 0 at n = 128" in str(damaged)
    assert any("1 of 12 fits diverged" in warning for warning in damaged.warnings)


def test_the_callers_torch_state_neither_matters_nor_changes(result):
    torch.set_default_dtype(torch.float64)
    try:
        before = torch.get_num_threads(), torch.get_rng_state().tolist()
        runs = sweep_runs(Task(result.settings, 128, result.calibration.W, first_seed=0))
        assert (torch.get_num_threads(), torch.get_rng_state().tolist()) == before
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
    assert tuple(runs) == result.runs[:4]
