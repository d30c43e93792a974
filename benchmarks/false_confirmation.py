"""How often a slope that is off the prediction is confirmed, and how often its interval says so.

Usage: python benchmarks/false_confirmation.py [RUNS] [SEED]
"""

import logging
import sys
from collections.abc import Callable
from functools import partial

import numpy as np

import ratecalc
from ratecalc.curves.regression import Array, student_quantile
from ratecalc.curves.slope import excludes_prediction, fit_slope, judge

PREDICTED, OFFSETS = -0.5, (0, 0.05, 0.1, 0.15)
SIZES = 512 * 2.0 ** np.arange(7)
NESTED = np.sqrt(np.minimum.outer(SIZES, SIZES) / np.maximum.outer(SIZES, SIZES))
Outcome = tuple[str | None, bool | None]


def noise_for(half_width: float, seeds: int) -> float:
    """The deviation of the log errors at which the slope's interval is about so wide."""
    weights = np.polyfit(np.log(SIZES), np.eye(len(SIZES)), 1)[0]
    spread = float(np.sqrt(weights @ NESTED @ weights / seeds))
    return half_width / student_quantile(seeds - 1) / spread


def by_validate(errors: Array) -> Outcome:
    slope = fit_slope(SIZES.tolist(), errors.tolist())
    return judge(slope, PREDICTED), excludes_prediction(slope.interval, PREDICTED)


def by_slope(errors: Array) -> Outcome:
    seeds = np.repeat(np.arange(len(errors)), len(SIZES))
    table = {"n": np.tile(SIZES, len(errors)), "seed": seeds, "error": errors.ravel()}
    curve = ratecalc.slope(table, expect="n^(-1/2)").curves[0]  # type: ignore[union-attr]
    return curve.verdict, curve.excludes_prediction


SETTINGS: dict[str, tuple[Callable[[Array], Outcome], int, float]] = {
    **{
        f"`validate`, 8 seeds, half-width {width}": (by_validate, 8, noise_for(width, 8))
        for width in (0.015, 0.03, 0.06)
    },
    "`slope`, 5 seeds, 10% noise": (by_slope, 5, 0.1),
    "`slope`, one curve, 3% noise": (by_slope, 1, 0.03),
}


def main(runs: int = 4000, seed: int = 0) -> None:
    logging.disable()
    print("| confirmed (and not said to exclude the prediction) |", *(f"{o} |" for o in OFFSETS))
    for index, (name, (verdict_of, seeds, noise)) in enumerate(SETTINGS.items()):
        rng, cells = np.random.default_rng([seed, index]), []
        draw = partial(rng.multivariate_normal, np.zeros(len(SIZES)), noise**2 * NESTED, seeds)
        for offset in OFFSETS:
            count = runs if verdict_of is by_validate else runs // 8
            found = [
                verdict_of(SIZES ** (PREDICTED + offset) * np.exp(draw())) for _ in range(count)
            ]
            excluded = [excludes for verdict, excludes in found if verdict == "confirmed"]
            cells.append(f"{len(excluded) / count:.1%} ({excluded.count(False) / count:.1%})")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
