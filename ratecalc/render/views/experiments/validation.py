"""The report of a sweep."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import sympy

from ratecalc.curves.slope import MOST_SEEDS, TOLERANCE
from ratecalc.render.document import Block, Heading, Line, Tabular, math, say

from .method import method, setting
from .phrases import (
    divergences,
    exclusion,
    fits_json,
    fixed,
    point_cells,
    point_header,
    power_of_n,
    stored_in,
    title,
)

if TYPE_CHECKING:
    from ratecalc.networks import Validation
    from ratecalc.networks.experiment.diagnosis import Diagnosis


def as_json(result: Validation) -> dict[str, Any]:
    return {
        "predicted": result.predicted,
        "slope": result.slope,
        "interval": list(result.interval),
        "verdict": result.verdict,
        "excludes_prediction": result.excludes_prediction,
        "consistent_with_bound": result.consistent_with_bound,
        "tolerance": TOLERANCE,
        "seeds_to_settle": result.seeds_to_settle if result.verdict == "inconclusive" else None,
        "diagnosis": asdict(result.diagnosis) if result.diagnosis else None,
        "oracle_slope": result.oracle_slope,
        "bound_slope": result.bound_slope,
        **fits_json(result),
    }


def document(result: Validation, explain: bool) -> list[Block]:
    low, high = map(fixed, result.interval)
    slopes: list[list[Line]] = [
        ["measured slope", [fixed(result.slope), ", 95% interval ", low, " to ", high]],
        ["predicted", [fixed(result.predicted), ", from ", power_of_n(result.prediction.power)]],
        ["bound with its log", [fixed(result.bound_slope), ", not tested"]],
    ]
    if result.oracle_slope is not None:
        slopes.insert(2, ["oracle", fixed(result.oracle_slope)])
    curve: list[list[Line]] = [[str(p.n), *point_cells(result, p)] for p in result.curve]
    return [
        Heading(title(result.settings)),
        *setting(result),
        Tabular(curve, [math(sympy.Symbol("n")), *point_header(result)]),
        Tabular(slopes),
        say(f"Verdict: {result.verdict}. ", reason(result), departure(result)),
        *([say(_consistency(result))] if result.settings.loss == "hinge" else []),
        *([say(cause(result.diagnosis))] if result.diagnosis else []),
        *divergences(result),
        *(method(result) if explain else []),
        stored_in(result.folder),
    ]


def departure(result: Validation) -> str:
    """That the interval excludes the prediction, and how far these sizes alone account for it."""
    words, oracle = exclusion(result.verdict, result.excludes_prediction), result.oracle_slope
    if oracle is None or not result.excludes_prediction:
        return words
    low, high = result.interval
    side = "holds" if low <= oracle <= high else "excludes"
    return f"{words} On these sizes the oracle has slope {oracle:.3f}, which the interval {side}."


def _consistency(result: Validation) -> str:
    answers = {True: "is", False: "is not", None: "may or may not be"}
    beta = result.settings.beta or "1/2"
    return (
        f"For a hinge the prediction is only an upper bound on the risk, with beta = {beta}. "
        f"The slope {answers[result.consistent_with_bound]} consistent with its power of n."
    )


def cause(diagnosis: Diagnosis) -> str:
    gap, growth = diagnosis.training_gap, diagnosis.oracle_growth
    oracle = f", and risk / oracle is {growth:.1f} times that at the smallest" if growth else ""
    return (
        f"Likelier cause: {diagnosis.cause}; {diagnosis.reason}. At the largest size, the training "
        f"loss is {abs(gap):.2f} excess risks {'below' if gap < 0 else 'above'} the true rule's, "
        f"the typical fit has {diagnosis.spread:.2f} times the risk of the best{oracle}."
    )


def reason(result: Validation) -> str:
    if result.verdict == "confirmed":
        return f"The whole interval lies within {TOLERANCE} of the prediction."
    excluded = f"The interval excludes the prediction, and the slope is over {TOLERANCE} from it."
    if result.verdict == "slower":
        return (
            f"{excluded} That does not refute the theorem, which is about the exact minimiser, "
            "with the prescribed size and a target of the stated smoothness."
        )
    if result.verdict == "faster":
        return f"{excluded} That does not contradict an upper bound."
    seeds = result.seeds_to_settle
    remedy = (
        f"--seeds {seeds} or a wider range of --sizes should settle it"
        if seeds
        else f"even {MOST_SEEDS} seeds would not settle it; try a wider range of --sizes"
    )
    return f"The interval reaches both within and beyond {TOLERANCE} of the prediction: {remedy}."
