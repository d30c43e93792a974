"""Tests the prescribed size, and a forecast from the default sweep, and times both.

python benchmarks/best_size.py SEED [--r 2] [--d 3] [--before CHECKOUT] [--out DIR]

The forecast is for four times the sweep's largest n, where the same networks are then trained.
`--before` names a checkout of another release, whose default sweep is timed in turns with this one.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import ratecalc
from ratecalc.networks.prediction import predict_rate

ROUNDS = 3


def timed(options, out, *flags, checkout=None):
    """The wall time and the processor time of `validate`, with start-up."""
    settings = f"validate --r {options.r} --d {options.d} --seed {options.seed}".split()
    command = [sys.executable, "-m", "ratecalc", *settings, "--out", out, *flags]
    start = os.times()
    subprocess.run(command, cwd=checkout, check=True)
    spent = np.subtract(os.times(), start)
    return np.array([spent[4], spent[2] + spent[3]])


def compare(name, times, base, target):
    ratios = "{:.2f}x in wall time and {:.2f}x in processor time".format(*times / base)
    print(f"\n{name}: {times[0]:.0f} s against {base[0]:.0f} s; {ratios} (target {target}x)")


def check_forecast(options, out):
    sweep = ratecalc.validate(report=out)
    sizes = sweep.settings.sizes
    forecast = ratecalc.optimal(n=4 * sizes[-1], run=sweep).forecast
    longer = ratecalc.validate(
        options.r, options.d, seed=options.seed, sizes=[*sizes, forecast.n], out=out
    )
    trained = longer.curve[-1]
    assert trained.parameters == forecast.design.parameters
    low, high = map(float, forecast.interval)
    print(
        f"\nAt n = {forecast.n}, with {trained.parameters} parameters: forecast "
        f"{float(forecast.excess_risk):.3g} ({low:.3g} to {high:.3g}), trained "
        f"{trained.excess_risk:.3g}, ratio {trained.excess_risk / float(forecast.excess_risk):.2f} "
        "(target: within a factor of 1.5)"
    )


def judge_claims(options, out):
    """The search does not read r, so one set of fits serves every claim."""
    best = ratecalc.validate(report=out).best
    for r in (options.r / 2, options.r, 2 * options.r, 4 * options.r):
        power = float(predict_rate(str(r), options.d, "squared").size_power)
        print(f"claimed r = {r:g}: prescribed {power:.3f}, {best.verdict(power)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--r", type=int, default=2)
    parser.add_argument("--d", type=int, default=3)
    parser.add_argument("--before", type=Path)
    parser.add_argument("--out", type=Path, help="An empty folder, to keep the runs in.")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        out = (options.out or Path(scratch)).resolve()
        sweep = timed(options, out / "sweep")
        if options.before:
            # Taken in turns, so that a busy moment slows both sides.
            rounds = [
                (
                    timed(options, out / f"before-{turn}", checkout=options.before),
                    timed(options, out / f"now-{turn}"),
                )
                for turn in range(ROUNDS)
            ]
            before, sweep = np.median(rounds, axis=0)
            compare("The sweep, against the earlier release's", sweep, before, 1)
        compare("The search, against the sweep", timed(options, out / "best", "--best-W"), sweep, 5)
        judge_claims(options, out / "best")
        check_forecast(options, out / "sweep")


if __name__ == "__main__":
    main()
