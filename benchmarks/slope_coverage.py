"""Simulates learning curves with known laws, and counts how often `slope` is right about them.

python benchmarks/slope_coverage.py [power|floor|score|misuse|shape]... [--trials 2000] [--seed 0]
"""

import argparse
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

import ratecalc
from ratecalc.curves.bend import BENT
from ratecalc.curves.curve import Curve

Array = NDArray[np.float64]
SIZES = 128 * 2.0 ** np.arange(8)
FAR = 16 * SIZES[-1]
SLOPE, FLOOR, CEILING = -0.5, 0.02, 0.95


def power(n: Array) -> Array:
    return 2 * n**SLOPE


def floored(n: Array) -> Array:
    return power(n) + FLOOR


@dataclass(frozen=True)
class Experiment:
    law: Callable[[Array], Array] = power
    seeds: int = 1
    noise: float = 0.1
    """The deviation of a run's log error."""
    memory: float = 0
    """The correlation of a seed's errors at neighbouring sizes, as nested samples have."""
    is_uneven: bool = False
    """Whether the noise falls from 2 to 1/2 times its level across the sizes."""
    is_skewed: bool = False
    missing: float = 0
    names_seeds: bool = True
    is_in_blocks: bool = False
    """Whether unnamed seeds follow one another, and are not sorted by size."""
    is_shuffled: bool = False
    score: str = ""
    """The name of a column that holds `ceiling` less the law."""
    ceiling: float = CEILING
    is_additive: bool = False
    """Whether the noise is added to a score, and not relative to its gap."""
    options: dict[str, Any] = field(default_factory=lambda: {"floor": 0})

    def run(self, rng: np.random.Generator, **options: Any) -> Curve:
        shape = self.seeds, len(SIZES)
        noise = rng.exponential(size=shape) - 1 if self.is_skewed else rng.normal(size=shape)
        for i in range(1, len(SIZES)):
            noise[:, i] = self.memory * noise[:, i - 1] + (1 - self.memory**2) ** 0.5 * noise[:, i]
        noise *= self.noise * (np.geomspace(2, 0.5, len(SIZES)) if self.is_uneven else 1)
        seed, size = np.nonzero(rng.random(shape) >= self.missing)
        if not (self.names_seeds or self.is_in_blocks):
            seed, size = (each[np.argsort(size, kind="stable")] for each in (seed, size))
        if self.is_shuffled:
            seed, size = rng.permutation(np.array([seed, size]), axis=1)
        values = self.law(SIZES) + noise if self.is_additive else self.law(SIZES) * np.exp(noise)
        values = self.ceiling - values if self.score else values
        table = {"n": SIZES[size], self.score or "error": values[seed, size]}
        table |= {"seed": seed} if self.names_seeds else {}
        curve: Curve = ratecalc.slope(table, **self.options, **options).curves[0]
        return curve


FIT = {"floor": "fit"}
OWN = {"seed_column": "none"}
NESTED: dict[str, Any] = {"memory": 0.7}
UNNAMED: dict[str, Any] = {"names_seeds": False}
PLAIN = {"floor": 0} | OWN
COVERAGE = {
    "power": {
        "one nested curve": Experiment(**NESTED),
        "one nested curve, `--tail 4`": Experiment(**NESTED, options={"tail": 4, "floor": 0}),
        "one nested curve, no `--floor`": Experiment(**NESTED, options={}),
        "one nested curve, known floor": Experiment(
            floored, 1, 0.03, **NESTED, options={"floor": FLOOR}
        ),
        "one curve, declared independent": Experiment(**UNNAMED, options=PLAIN),
        "one curve, declared independent, known floor": Experiment(
            floored, 1, 0.03, **UNNAMED, options={"floor": FLOOR} | OWN
        ),
        "2 nested seeds": Experiment(seeds=2, **NESTED),
        "5 nested seeds, uneven noise": Experiment(seeds=5, **NESTED, is_uneven=True),
        "5 nested seeds, skewed noise": Experiment(seeds=5, **NESTED, is_skewed=True),
        "5 nested seeds, 20% of runs missing": Experiment(seeds=5, **NESTED, missing=0.2),
        "5 nested seeds, `--log-power 2`": Experiment(
            lambda n: power(n) * np.log(n) ** 2, 5, **NESTED, options={"log_power": 2, "floor": 0}
        ),
        "5 nested seeds, known floor": Experiment(
            floored, 5, 0.03, **NESTED, options={"floor": FLOOR}
        ),
        "5 nested seeds, unnamed, in blocks": Experiment(
            seeds=5, **NESTED, **UNNAMED, is_in_blocks=True
        ),
        "5 nested seeds, unnamed, sorted by n": Experiment(seeds=5, **NESTED, **UNNAMED),
        "3 nested seeds, unnamed, sorted by n": Experiment(seeds=3, **NESTED, **UNNAMED),
        "5 nested seeds, unnamed, shuffled": Experiment(
            seeds=5, **NESTED, **UNNAMED, is_shuffled=True
        ),
        "3 independent repeats, uneven noise": Experiment(seeds=3, is_uneven=True, **UNNAMED),
    },
    "floor": {
        "`--floor fit`, one nested curve": Experiment(floored, 1, 0.03, **NESTED, options=FIT),
        "`--floor fit`, one curve, declared independent": Experiment(
            floored, 1, 0.03, **UNNAMED, options=FIT | OWN
        ),
        "`--floor fit`, 5 nested seeds": Experiment(floored, 5, **NESTED, options=FIT),
        "`--floor fit`, 3 repeats": Experiment(floored, 3, 0.05, **UNNAMED, options=FIT),
        "`--floor fit`, 5 nested seeds, no true floor": Experiment(power, 5, **NESTED, options=FIT),
    },
    "score": {
        "one nested curve, 3% noise in the gap": Experiment(noise=0.03, **NESTED, score="auc"),
        "one nested curve, noise of 0.003": Experiment(
            noise=0.003, **NESTED, score="auc", is_additive=True
        ),
        "declared independent, 3% noise in the gap": Experiment(
            noise=0.03, score="auc", **UNNAMED, options=PLAIN
        ),
        "declared independent, noise of 0.003": Experiment(
            noise=0.003, score="auc", is_additive=True, **UNNAMED, options=PLAIN
        ),
        "5 nested seeds, 10% noise in the gap": Experiment(seeds=5, **NESTED, score="auc"),
        "5 nested seeds, noise of 0.01": Experiment(
            seeds=5, noise=0.01, **NESTED, score="auc", is_additive=True
        ),
        "5 nested seeds, a ceiling of 1": Experiment(seeds=5, **NESTED, score="auc", ceiling=1),
        "5 nested seeds, a negative reward": Experiment(
            seeds=5, noise=0.01, **NESTED, score="reward", ceiling=-3, is_additive=True
        ),
        "5 nested seeds, a column named `Value`": Experiment(seeds=5, **NESTED, score="Value"),
    },
    "misuse": {
        "one independent curve, not declared so": Experiment(),
        "5 independent repeats, shuffled": Experiment(seeds=5, **UNNAMED, is_shuffled=True),
        "one curve, uneven noise, declared independent": Experiment(
            is_uneven=True, **UNNAMED, options=PLAIN
        ),
        "one nested curve, wrongly declared independent": Experiment(
            **NESTED, **UNNAMED, options=PLAIN
        ),
    },
}
SHAPES: dict[str, Callable[[Array], Array]] = {
    "a power law (false alarms)": power,
    "a floor of 1/4 of the last error": lambda n: power(n) + power(SIZES[-1:]) / 3,
    "a floor of 1/2 of the last error": lambda n: power(n) + power(SIZES[-1:]),
    "slope -0.4, then -0.6": lambda n: np.minimum((n / 1448) ** -0.4, (n / 1448) ** -0.6),
    "exp(-n^0.2)": lambda n: np.exp(-(n**0.2)),
    "a double descent": lambda n: power(n) * (1 + np.exp(-(np.log(n / 1448) ** 2))),
}
DESIGNS: dict[str, dict[str, Any]] = {
    "one curve, 2% noise": {"noise": 0.02},
    "one curve, 10%": {},
    "one nested curve, 10%": {"memory": 0.7},
    "3 repeats, 10%": {"seeds": 3, "names_seeds": False},
    "5 nested seeds, 10%": {"seeds": 5, "memory": 0.7},
}


def covers(experiment: Experiment, rng: np.random.Generator) -> list[float]:
    """1 for a hit and 0 for a miss. NaN where `slope` declines: the curve may not fall."""
    error = float(experiment.law(np.array(FAR)))
    error = experiment.ceiling - error if experiment.score else error
    curve = experiment.run(rng, at_x=FAR, target_error=error)
    claims = [(curve.law.slope, SLOPE), (curve.error_at, error), (curve.x_for_target, FAR)]
    if experiment.options.get("floor") == "fit":
        claims.append((curve.floor, FLOOR * (experiment.law is floored)))
    if experiment.score:
        claims.append((curve.ceiling, experiment.ceiling))
    return [
        found.interval[0] <= truth <= found.interval[1] if found and found.interval else np.nan
        for found, truth in claims
    ]


def coverage_rows(group: str, trials: int, seed: int) -> Iterator[list[str]]:
    yield [
        "data",
        "slope",
        "`--at-x`",
        "`--target-error`",
        *["floor"] * (group == "floor"),
        *["ceiling"] * (group == "score"),
        "declined",
    ]
    for index, (name, experiment) in enumerate(COVERAGE[group].items()):
        rng = np.random.default_rng([seed, index])
        hits = np.array([covers(experiment, rng) for _ in range(trials)], float)
        shares = *np.nanmean(hits, axis=0), np.isnan(hits).any(axis=1).mean()
        yield [name, *(f"{share:.1%}" for share in shares)]


def shape_rows(trials: int, seed: int) -> Iterator[list[str]]:
    """Power needs less precision than a false-alarm rate, so it gets a fifth of the trials."""
    yield ["true curve", *DESIGNS]
    rng = np.random.default_rng(seed)
    for name, law in SHAPES.items():
        runs = range(trials if law is power else trials // 5)
        experiments = [Experiment(law, **grouping) for grouping in DESIGNS.values()]
        shares = [np.mean([each.run(rng).shape in BENT for _ in runs]) for each in experiments]
        yield [name, *(f"{share:.{int(law is power)}%}" for share in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=[*COVERAGE, "shape"])
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.disable()
    for group in options.groups:
        run = options.trials, options.seed
        for row in shape_rows(*run) if group == "shape" else coverage_rows(group, *run):
            print(f"| {' | '.join(row)} |", flush=True)
        print()


if __name__ == "__main__":
    main()
