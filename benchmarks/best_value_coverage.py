"""How often the 95% interval for the exponent of the best tuning value holds the truth.

Usage: python benchmarks/best_value_coverage.py [RUNS] [SEED]
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ratecalc.curves.best_value import Trial, best_values
from ratecalc.curves.regression import Array

EXPONENT = 0.4
SIZES = 512 * 2.0 ** np.arange(6)


def two_powers(p: float, s: float) -> Callable[[Array], Array]:
    return lambda u: (s * np.exp(p * u) + p * np.exp(-s * u)) / (p + s)


NETWORK = two_powers(1, 4 / 3)


@dataclass(frozen=True)
class Setting:
    shape: Callable[[Array], Array] = NETWORK
    """The error against the log of the value over the best value."""
    ratio: float = 2
    values: int = 7
    grid_exponent: float = 0.3
    seeds: int = 8
    noise: float = 0.15
    floor: float = 0

    def trials(self, rng: np.random.Generator) -> Iterator[Trial]:
        """A seed tilts its curves alike at neighbouring sizes, and each trial has noise too."""
        steps = np.arange(self.values) - (self.values - 1) / 2 + rng.uniform(-0.5, 0.5)
        for seed in range(self.seeds):
            height, tilt = rng.normal(size=2)
            for n in SIZES:
                height, tilt = (np.array([height, tilt]) + rng.normal(size=2)) / np.sqrt(2)
                grid = self.ratio**steps * (n / 2896) ** self.grid_exponent
                u = np.log(grid / (n / 2896) ** EXPONENT)
                noise = height + tilt * np.tanh(u) + rng.normal(size=len(u))
                errors = (n / 512) ** -0.6 * self.shape(u) * (1 + self.noise * noise / np.sqrt(3))
                errors += self.floor * (1 + 0.05 * height)
                yield from ((n, x, seed, error) for x, error in zip(grid, errors, strict=True))


SETTINGS = {
    "W/n + W^(-4/3)": Setting(),
    "4 seeds": Setting(seeds=4),
    "held-out noise floor": Setting(floor=20),
    "one grid for all n": Setting(grid_exponent=0, values=9),
    "lopsided, powers 1 and 4": Setting(two_powers(4, 1)),
    "shallow, powers 0.3 and 1": Setting(two_powers(0.3, 1)),
    "flat bottom, 1 + u^4/10": Setting(lambda u: 1 + u**4 / 10),
    "sides that level off": Setting(lambda u: 1 / (1 / two_powers(1, 2)(u) + 0.2)),
    "fine grid, ratio 1.3": Setting(ratio=1.3, values=11),
    "coarse grid, ratio 4": Setting(ratio=4, values=5),
    "coarse, lopsided, precise": Setting(two_powers(4, 1), ratio=3, values=5, noise=0.02),
    "coarse, flat bottom, precise": Setting(lambda u: 1 + u**4 / 10, 3, 5, noise=0.02),
    "3 values, ratio 4": Setting(ratio=4, values=3, grid_exponent=0.35),
    "no minimum: level above": Setting(lambda u: 1 + np.exp(-2 * u)),
}


def main(runs: int = 500, seed: int = 0) -> None:
    print(f"{'setting':32} exponent given  covered  median half-width  best value covered")
    for index, (name, setting) in enumerate(SETTINGS.items()):
        rng = np.random.default_rng([seed, index])
        results = [best_values(setting.trials(rng)) for _ in range(runs)]
        ends = np.array([r.exponent.interval for r in results if r.exponent]).reshape(-1, 2)
        line = f"{name:32} {len(ends) / runs:14.1%}"
        if len(ends):
            covered = np.mean((ends[:, 0] <= EXPONENT) & (ends[:, 1] >= EXPONENT))
            sizes = [(s.n, s.best.interval) for r in results for s in r.by_size]
            each = np.mean([i[0] <= (n / 2896) ** EXPONENT <= i[1] for n, i in sizes if i])
            line += f" {covered:8.1%} {np.median(np.diff(ends)) / 2:18.3f} {each:19.1%}"
        print(line, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
