import pytest


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Drawing takes longer than a small sweep, and has tests of its own.
    blank = type("Blank", (), {"savefig": lambda _, path, format: path.touch()})
    monkeypatch.setattr("ratecalc.sweeps.trial_sweep.TrialSweep.figure", lambda _: blank())
