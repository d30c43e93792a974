"""Refusals, which need no torch."""

import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from ratecalc.commands import main

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--r 0", "--r must be a number from 0.01 to 20"),
        ("--r nan", "--r must be a number from 0.01 to 20"),
        ("--r 1e9", "--r must be a number from 0.01 to 20"),
        ("--d 2.5", "--d must be a whole number from 1 to 8"),
        ("--d 1,2,9", "--d must be a whole number from 1 to 8"),
        ("--r 1,,2", "--r must be a number from 0.01 to 20"),
        ("--r 1,2,3,4,5,6,7,8,9", "--r must list from 1 to 8 values"),
        ("--W n^2", "--W at n = 4096 passes the limit of 100000 parameters"),
        ("--W exp(exp(n))", "--W must be finite and at least 1"),
        ("--W 1/n", "--W must be finite and at least 1"),
        ("--W c*n", "--W must be a formula in n alone, but holds c"),
        ("--W n^", "--W: "),
        ("--W ''", "--W must be a formula in n"),
        ("--W 9000 --depth 1", "256 units a layer"),
        ("--width 8", "--width needs --depth"),
        ("--depth 0", "--depth must be a whole number from 1 to 64"),
        ("--depth 64 --width 256", "--depth with --width passes the limit"),
        ("--depth 2 --width 8 --W n", "leave out --W"),
        ("--target x4", "with --d 3 its variables end at x3"),
        ("--target x+x2", "not both"),
        ("--target log(x1)", "--target must be bounded on the unit cube, but is -inf at (0, 0, 0)"),
        ("--target sqrt(x-1/2)", "--target must be bounded"),
        ("--target 7", "--target must not be constant"),
        ("--target ''", "--target: the formula is empty"),
        ('--target \'open("a","w")\'', "--target"),
        ("--target x1 --target-r 1", "--target replaces --target-r"),
        ("--at-n 8", "--at-n must be a whole number from 32 to"),
        ("--at-n 512 --sizes 64,128", "leave out --sizes"),
        ("--at-n 512 --r 1,2", "--at-n needs a single --r and --d"),
        ("--controls --freeze-size", "leave out --freeze-size"),
        ("--controls --r 6", "--controls needs --r of at most 5"),
        ("--d 9", "--d must be a whole number from 1 to 8"),
        ("--B 0", "--B must be a number from 1e-6 to 1e6"),
        ("--target-r -1", "--target-r must be a number from 0.01 to 20"),
        ("--seed -1", "--seed must be a whole number from 0 to"),
        ("--seeds 1", "--seeds must be a whole number from 2 to 1000"),
        ("--seeds 1e9", "--seeds must be a whole number from 2 to 1000"),
        ("--jobs 0", "--jobs must be a whole number from 1 to"),
        ("--sizes 512", "--sizes must list from 2 to 50"),
        ("--sizes 512,512", "--sizes must list from 2 to 50"),
        ("--sizes 2,512", "--sizes must be comma-separated whole numbers from 32 to"),
        ("--sizes 512,1e12", "--sizes must be comma-separated whole numbers from 32 to"),
        ("--sizes 512,many", "--sizes must be comma-separated whole numbers from 32 to"),
        ("--r 0.1 --sizes 32,2e6", "--sizes spans too wide a range"),
        ("--architecture twin", "--architecture must be one of difference, general, symmetric"),
        ("--architecture symmetric", "needs --loss hinge"),
        ("--loss logistic", "--loss must be squared or hinge"),
        ("--loss hinge --controls", "only --loss squared"),
        ("--beta 0.05", "below 0.1 most classes are nearly coin tosses"),
        ("--beta 1/2,3/2", "--beta must be a number from 0.1 to 1, not 3/2"),
        ("--beta 1/3 --loss squared", "the squared loss has --beta 1"),
        ("--beta 1/3 --architecture general", "--architecture general can only rank"),
        ("--beta 1/3 --controls", "leave out --beta"),
        ("--beta 1/3 --best-W", "leave out --beta"),
        ("--beta 1/3,1/2 --at-n 512", "--at-n needs a single --beta"),
        ("--device gpu", "--device must be cpu, cuda or cuda:INDEX"),
        ("--jobs 2 --scheduler tcp://127.0.0.1:1", "leave it out with --scheduler"),
        ("--report old", "--report takes its settings from the folder; leave out --r"),
        ("--figure curve.gif", "--figure must end in .png, .pdf, .svg"),
        ("--output nowhere/result.txt", "--output nowhere/result.txt can't be written"),
    ],
)
def test_bad_input_names_the_option_and_leaves_nothing(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "torch", None)  # The refusal must come before it is needed.
    outcome = CliRunner().invoke(main, f"validate --r 2 --d 3 {arguments}")
    assert outcome.exit_code == 2
    assert message in outcome.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.slow
def test_without_the_extra_the_command_says_how_to_add_it(tmp_path):
    script = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r});"
        "sys.modules.update(torch=None, joblib=None, rich=None, matplotlib=None);"
        "from ratecalc.commands import main; main('validate --r 2 --d 3'.split())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert 'pip install ".[train]"' in done.stderr
    assert not any(tmp_path.iterdir())
