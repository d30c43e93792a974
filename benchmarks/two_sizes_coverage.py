"""How often `slope` with two sizes finds the form of a known law, and its intervals hold the truth.

Usage: python benchmarks/two_sizes_coverage.py [RUNS] [SEED]
"""

import logging
import sys
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import ratecalc
from ratecalc.curves.regression import Array
from ratecalc.curves.two_sizes import ScalingLaw

ADDITIVE = {"floor": 1.7, "a": 410, "p": 0, "q": 0.28, "b": 400, "s": 0.34}
COUPLED = {"floor": 0, "a": 0.5, "p": 1, "q": 1, "b": 4, "s": 4 / 3}
SMALL = 10 * 2.0 ** np.arange(6), 500 * 2.0 ** np.arange(6)


def grid(x: Array, n: Array) -> Array:
    return np.array(np.meshgrid(x, n)).reshape(2, -1)


@dataclass(frozen=True)
class Setting:
    law: dict[str, float]
    pairs: Array = field(default_factory=lambda: grid(*np.geomspace([1e7, 1e8], [1e11, 1e12], 5).T))
    noise: float = 0.003
    seeds: int = 1
    tilt: float = 0
    """Noise that a seed shares across its runs."""
    is_absolute: bool = False

    def table(self, rng: np.random.Generator) -> dict[str, Any]:
        floor, a, p, q, b, s = self.law.values()
        x, n = np.tile(self.pairs, self.seeds)
        seeds = np.repeat(np.arange(self.seeds), self.pairs.shape[1])
        errors = floor + a * x**p * n**-q + b * x**-s
        shapes = [np.ones(len(x)), *((u - u.mean()) / u.std() for u in np.log([x, n]))]
        shared = self.tilt * np.sum(rng.normal(size=(3, self.seeds))[:, seeds] * shapes, axis=0)
        own = self.noise * rng.normal(size=len(x)) / (errors if self.is_absolute else 1)
        return {"N": x, "D": n, "seed": seeds, "loss": errors * np.exp(shared + own)}


RATIOS = grid(np.geomspace(1e7, 1e10, 7), np.array([2.0, 6, 20, 60, 200]))
SETTINGS = {
    "5 by 5, noise 0.3%": Setting(ADDITIVE),
    "noise 2%": Setting(ADDITIVE, noise=0.02),
    "absolute noise": Setting(ADDITIVE, noise=0.01, is_absolute=True),
    "no floor": Setting(ADDITIVE | {"floor": 0}, noise=0.02),
    "3 seeds": Setting(ADDITIVE, noise=0.01, seeds=3),
    "5 seeds that share data": Setting(ADDITIVE, noise=0.005, seeds=5, tilt=0.005),
    "D from 2 N to 200 N": Setting(ADDITIVE, np.cumprod(RATIOS, axis=0)),
    "coupled, noise 3%": Setting(COUPLED, grid(*SMALL), 0.03),
    "coupled, floor, 4 seeds": Setting(COUPLED | {"floor": 0.1}, grid(*SMALL), 0.02, 4, 0.01),
}


def main(runs: int = 400, seed: int = 0) -> None:
    logging.disable()
    print(
        f"{'setting':26} answered  right form  called approximate  covered: floor a p q b s split"
    )
    for index, (name, setting) in enumerate(SETTINGS.items()):
        rng, law, rows = np.random.default_rng([seed, index]), setting.law, []
        truths = [*law.values(), law["q"] / (law["p"] + law["q"] + law["s"])]
        for _ in range(runs):
            try:
                result = ratecalc.slope(setting.table(rng), x="N,D")
            except ratecalc.Undecided:
                continue
            assert isinstance(result, ScalingLaw) and result.split
            found = [*result.parameters.values(), result.split.exponents[0]]
            ends = np.array([each.interval or (each.value,) * 2 for each in found])
            is_right = (result.form == "coupled") == bool(law["p"])
            covered = (ends[:, 0] <= truths) & (truths <= ends[:, 1])
            rows.append([is_right, result.law.holds is False, *covered])
        shares = " ".join(f"{share:6.1%}" for share in np.mean(rows, axis=0))
        print(f"{name:26} {len(rows) / runs:6.1%} {shares}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
