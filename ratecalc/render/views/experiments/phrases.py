"""Phrases and numbers that the reports of sweeps share."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sympy

from ratecalc.render.document import Block, Inline, Line, Math, Whereabouts, flat, listed, math, say

if TYPE_CHECKING:
    from ratecalc.networks import Validation
    from ratecalc.networks.experiment.records import Settings
    from ratecalc.networks.experiment.results import Fits, SweepPoint

_ARCHITECTURES: dict[str, list[Inline]] = {
    "difference": [
        "the subfamily ",
        Math("g(x) - g(x')", "g(x) - g(x')"),
        " of the paper's space (2.4)",
    ],
    "general": [
        "the paper's space (2.4), ",
        Math("clip(f(x, x') - f(x', x))", r"\pi_{\eta}(f(x, x') - f(x', x))"),
    ],
    "symmetric": [
        "the symmetric distance ",
        Math("1 + clip(f(x, x') + f(x', x))", r"1 + \pi_{1}(f(x, x') + f(x', x))"),
    ],
}
SLOPE_HEADER = ("slope (95%)", "risk / oracle", "verdict")


def networks(settings: Settings) -> Line:
    if settings.beta and settings.architecture == "difference":
        return [
            "the distance ",
            Math("|clip(g(x)) - clip(g(x'))|", r"|\pi_{1}(g(x)) - \pi_{1}(g(x'))|"),
            ", trained on each point's class, and scored on sampled pairs with the metric-learning "
            "hinge, against the Bayes rule",
        ]
    pairs = ", trained and scored on sampled pairs"
    if settings.loss == "hinge":
        task = "ranking" if settings.is_ranking else "metric-learning"
        pairs += f" with the {task} hinge, against the Bayes rule"
    elif settings.architecture == "difference":
        pairs = ", trained on all pairs in each batch, and scored on all pairs"
    return [*_ARCHITECTURES[settings.architecture], pairs]


def slope_cells(result: Validation) -> list[Line]:
    """Slope with its interval, the ratio to the oracle at the first and last size, and verdict."""
    margin = f"{result.interval[1] - result.slope:.3f}"
    slope = Math(f"{result.slope:.3f} +- {margin}", rf"{result.slope:.3f} \pm {margin}")
    first, *_, last = (point.oracle_ratio for point in result.curve)
    verdict = result.verdict + "*" * _is_told_apart(result)
    return [slope, f"{first:.1f} to {last:.1f}" if first else "none", verdict]


def footnote(sweeps: Mapping[str, Validation]) -> list[Block]:
    marked = {name: sweep.oracle_slope for name, sweep in sweeps.items() if _is_told_apart(sweep)}
    slopes: list[Line] = [[fixed(slope), f" for {name}"] for name, slope in marked.items() if slope]
    oracle = [" On these sizes the oracle has slope ", *listed(slopes), "."] if slopes else []
    text = "A verdict with * has an interval that excludes the prediction itself."
    return [say(text, oracle)] if marked else []


def _is_told_apart(result: Validation) -> bool:
    return bool(exclusion(result.verdict, result.excludes_prediction))


def title(settings: Settings) -> Line:
    cell: list[Inline] = [equation("r", settings.r), ", ", equation("d", settings.d)]
    if settings.beta:
        cell += [", ", equation("beta", Fraction(settings.beta))]
    return [
        "Excess risk for ",
        *cell,
        f": {settings.seeds} fits at each size, seed {settings.seed}",
    ]


def point_header(result: Fits) -> list[Line]:
    shape = [] if result.settings.classical else ["depth", "width"]
    oracle = ["risk / oracle"] if result.runs[0].oracle_risk else []
    return [*shape, "parameters", "excess risk", *oracle]


def point_cells(result: Fits, point: SweepPoint) -> list[Line]:
    shape = [] if result.settings.classical else [str(point.depth), str(point.width)]
    oracle = [f"{point.oracle_ratio:.2f}"] if point.oracle_ratio else []
    return [*shape, str(point.parameters), scientific(point.excess_risk), *oracle]


def divergences(result: Fits) -> list[Block]:
    fits = [
        f"seed {run.seed} at "
        + (f"W = {run.W}" if result.settings.at_n else f"n = {run.n}")
        + f" with W = {run.W}" * result.settings.best_W
        for run in result.runs
        if run.diverged
    ]
    return [say("Diverged, and counted as predicting 0: ", listed(fits), ".")] if fits else []


def fits_json(result: Fits) -> dict[str, Any]:
    settings, calibration = result.settings, None
    exact = {"r": str(settings.r), "target_r": str(settings.target_r)}
    if result.calibration:
        candidates = [asdict(candidate) for candidate in result.calibration.candidates]
        calibration = asdict(result.calibration) | {"candidates": candidates}
    return {
        "warnings": list(result.warnings),
        "folder": str(result.folder),
        "settings": asdict(settings) | exact | {"sizes": list(settings.sizes)},
        "target": asdict(result.target),
        "size_constant": result.size_constant,
        "calibration": calibration,
        "curve": [asdict(point) | {"oracle_ratio": point.oracle_ratio} for point in result.curve],
        "runs": [asdict(run) for run in result.runs],
    }


def power_of_n(exponent: Fraction | int) -> Math:
    n = sympy.Symbol("n")
    return flat(n ** sympy.Rational(str(exponent)), n)


def equation(name: str, value: Fraction | int) -> Math:
    return math(sympy.Symbol(name), "=", sympy.Rational(str(value)))


def exclusion(verdict: str, excludes: bool | None, expected: str = "the prediction") -> str:
    """To follow a verdict's reason, with its leading space. `slower` and `faster` imply it."""
    if not excludes or verdict in ("slower", "faster"):
        return ""
    if verdict == "confirmed":
        return f" But the interval excludes {expected}: the measured power is near it, not equal."
    return f" The interval excludes {expected}."


def fixed(value: float) -> Math:
    return Math(f"{value:.3f}", f"{value:.3f}")


def scientific(value: float) -> Math:
    """With a fixed number of digits, so that a column lines up."""
    if not value:
        return Math("0", "0")
    mantissa, exponent = f"{value:.2e}".split("e")
    return Math(f"{mantissa}e{int(exponent)}", rf"{mantissa}\times 10^{{{int(exponent)}}}")


def stored_in(folder: Path) -> Whereabouts:
    return Whereabouts(f"Raw fits and figure.png: {folder}")
