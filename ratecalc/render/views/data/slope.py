"""The report on a user's learning curves, as a document and as JSON."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ratecalc.curves.bend import BENT
from ratecalc.curves.curve import SHORT_RANGE, Curve, Request, slopes_between
from ratecalc.curves.learning_curves import LearningCurves, slope
from ratecalc.curves.regression import IntervalEstimate
from ratecalc.curves.scores import ScoreCurve
from ratecalc.errors import with_flags
from ratecalc.render.document import (
    INFINITY,
    Block,
    Heading,
    Inline,
    Line,
    Math,
    Tabular,
    decimal,
    flat,
    say,
)
from ratecalc.render.views.experiments.phrases import exclusion, fixed

_MOST_ROWS = 20
_FLAGS = [f"--{name.replace('_', '-')}" for name in inspect.signature(slope).parameters]
"""Only these are reworded in a warning, since a column's name may hold backquotes too."""
_SHAPES = {
    "fits": "no bend found",
    "doubtful": "may bend, within the noise",
    "untested": "too few points to test",
    **{shape: f"no power law: it {shape}" for shape in BENT},
}


def document(result: LearningCurves, explain: bool) -> list[Block]:
    question, curves = result.question, result.curves
    moves = "shrinks" if question.shrinking else "grows"
    blocks: list[Block] = [Heading(f"Slope of {fitted_quantity(result)} as {question.x} {moves}")]
    treatments = [_treatment(curve.question) for curve in curves]
    is_shared = all(each == treatments[0] for each in treatments)
    blocks += treatments[0] * is_shared
    for curve, treatment in zip(curves, treatments, strict=True):
        blocks += [Heading(curve.name)] if curve.name else []
        blocks += [*treatment * (not is_shared), *_measurements(curve), Tabular(findings(curve))]
        blocks += [_verdict(curve)] if curve.verdict else []
    if len(curves) > 1:
        header = ["", "slope", *["verdict"] * any(curve.verdict for curve in curves)]
        rows = [_summary(curve)[: len(header)] for curve in curves]
        blocks += [Heading("All curves"), Tabular(rows, header)]
    blocks += map(say, dict.fromkeys(_basis(curve) for curve in curves if curve.interval))
    if question.target is not None or question.at:
        blocks.append(say("Extrapolation assumes that the fitted law goes on holding."))
    return blocks + (method_of(result) if explain else [])


def value_name(curves: Sequence[Curve]) -> str:
    """The column's name. Several columns are called "error", unless they hold something else."""
    kinds = set(map(_kind, curves))
    name = curves[0].question.y
    if name != "error" or all(curve.points.quantity == "error" for curve in curves):
        return name
    return kinds.pop() if len(kinds) == 1 else "value"


def _kind(curve: Curve) -> str:
    if isinstance(curve, ScoreCurve) or curve.points.quantity in ("proportion", "score"):
        return "score"
    return "error" if curve.law.slope.value <= 0 else "value"


def fitted_quantity(result: LearningCurves) -> str:
    name = value_name(result.curves)
    are_scores = all(isinstance(curve, ScoreCurve) for curve in result.curves)
    return f"the gap from {name} to its ceiling" if are_scores else name


def thinned(curve: Curve) -> tuple[list[float], list[float], list[float]]:
    """x, errors and local slopes. Close neighbours would give local slopes of mere noise."""
    x, errors = np.array(curve.x), np.array(curve.errors)
    if len(x) > _MOST_ROWS:
        kept = np.unique([np.abs(np.log(x / at)).argmin() for at in np.geomspace(x[0], x[-1], 12)])
        x, errors = x[kept], errors[kept]
    return x.tolist(), errors.tolist(), slopes_between(x, curve.gaps(errors)).tolist()


def _treatment(question: Request) -> list[Block]:
    expected, parts = question.expected, list[Inline]()
    if expected:
        parts += ["Expected: ", flat(expected.formula, expected.variable)]
        for name, value in expected.settings:
            parts += [", where ", flat(name, name), " = ", flat(value, expected.variable)]
        if expected.variable.name != question.x:
            parts += [", with ", flat(expected.variable, expected.variable), f" for {question.x}"]
        parts += [", of slope ", fixed(expected.power), ". "]
        parts += ["Only its leading powers are tested. "] * expected.has_more
        if expected.log_power and expected.log_power != question.log_power:
            parts.append("Its log factor is not used. ")
    if question.floor:
        parts += ["The floor ", decimal(question.floor, 8), " is subtracted before the fit. "]
    if question.log_power:
        log = f"log(1/{question.x})" if question.shrinking else f"log({question.x})"
        power = "" if question.log_power == 1 else f" to the power {question.log_power:.4g}"
        parts.append(f"The factor {log}{power} is taken as known, and divided out of the slope. ")
    return [say(parts[:-1], str(parts[-1]).rstrip())] if parts else []


def _measurements(curve: Curve) -> list[Block]:
    x, errors, slopes = thinned(curve)
    local: list[Line] = ["", *("" if math.isnan(each) else fixed(each) for each in slopes)]
    rows = [[decimal(a, 7), decimal(b), c] for a, b, c in zip(x, errors, local, strict=True)]
    is_score = isinstance(curve, ScoreCurve)
    mean = (" (mean)" if is_score else " (geometric mean)") * (len(curve.points.x) > len(curve.x))
    local_name = "local slope" + " of the gap" * is_score
    table = Tabular(rows, [curve.question.x, value_name([curve]) + mean, local_name])
    return [table, *[say(f"Shown: {len(x)} of {len(curve.x)} points.")] * (len(x) < len(curve.x))]


def findings(curve: Curve) -> list[list[Line]]:
    question = curve.question
    rows: list[list[Line]] = [["slope", _slope(curve)]]
    if curve.derived_slope and question.expected and question.expected.derived:
        symbol = question.expected.derived[0]
        rows.append([["against ", flat(symbol, symbol)], estimated(curve.derived_slope, fixed)])
    if question.tail:
        first, last = (decimal(curve.fitted_x[end], 7) for end in (0, -1))
        rows.append(["fitted on", [f"the last {question.tail}, from ", first, " to ", last]])
    if question.floor is None:
        rows.append(["floor", estimated(curve.floor) if curve.floor else "none fitted"])
    if isinstance(curve, ScoreCurve):
        rows.append(["ceiling", _ceiling(curve)])
    if not curve.has_slope:
        return rows
    is_short = curve.shape == "fits" and curve.span < SHORT_RANGE
    rows.append(["shape", _SHAPES[curve.shape] + ", but the range is short" * is_short])
    if curve.forecasting_law is not curve.law:
        floor = estimated(curve.forecasting_law.floor)
        rows.append(["floor", [*floor, "; fitted for the forecasts only"]])
    if question.target is not None:
        rows.append([[f"{question.x} for ", decimal(question.target, 7)], _needed(curve)])
    if question.at:
        value: Line = "none: the law leaves the range of the score there"
        if curve.error_at:
            value = [*estimated(curve.error_at), *_distance(curve, question.at)]
        rows.append([[f"{value_name([curve])} at ", decimal(question.at, 7)], value])
    return rows


def _ceiling(curve: ScoreCurve) -> Line:
    if curve.known_ceiling is not None:
        return [decimal(curve.known_ceiling, 8), ", as given"]
    if curve.ceiling is None:
        return "none fitted"
    limit: list[Inline] = ["; taken to be at most ", decimal(curve.limit)]
    return [*estimated(curve.ceiling), *limit * (curve.limit < math.inf)]


def _summary(curve: Curve) -> list[Line]:
    measured = [*_slope(curve), *[" (bends)"] * (curve.shape in BENT)]
    return [curve.name, measured, curve.verdict or ""]


def _slope(curve: Curve) -> list[Inline]:
    if curve.slope is None:
        return ["none"]
    return estimated(IntervalEstimate(curve.slope, curve.interval), fixed)


def _needed(curve: Curve) -> Line:
    needed, question = curve.x_for_target, curve.question
    if needed is None or question.target is None:
        trend = "score does not clearly rise" if curve.ceiling else "curve does not clearly fall"
        return f"none: the {trend}"
    if needed.value in (0, math.inf):
        cause = "the curve is too flat"
        if curve.as_error(question.target) <= curve.forecasting_law.floor.value:
            cause = (
                f"the target is not {'below the ceiling' if curve.ceiling else 'above the floor'}"
            )
        nearest = needed.interval[question.shrinking] if needed.interval else math.inf
        if 0 < nearest < math.inf:
            return [f"may be out of reach: {cause} as fitted; at best ", decimal(nearest, 3)]
        return f"out of reach: {cause}"
    if math.isclose(needed.value, curve.fitted_x[0]):
        return ["already reached at ", decimal(needed.value, 7)]
    return [*estimated(needed, lambda x: decimal(x, 3)), *_distance(curve, needed.value)]


def _distance(curve: Curve, x: float) -> list[Inline]:
    if curve.times_past(x) > 1:
        doubt = ", and unsafe" * (curve.shape in BENT and curve.forecasting_law is curve.law)
        return ["; ", decimal(curve.times_past(x), 3), f" times past the data{doubt}"]
    is_within = min(curve.fitted_x) <= x <= max(curve.fitted_x)
    return ["; within the data" if is_within else "; before the fitted data"]


def estimated(estimate: IntervalEstimate, form: Callable[[float], Math] = decimal) -> list[Inline]:
    def shown(value: float) -> Math:
        if value == -math.inf:
            return Math(f"-{INFINITY.text}", f"-{INFINITY.latex}")
        return INFINITY if value == math.inf else form(value)

    if estimate.interval is None:
        return [shown(estimate.value), ", with no interval"]
    low, high = map(shown, estimate.interval)
    return [shown(estimate.value), ", 95% interval ", low, " to ", high]


def _verdict(curve: Curve) -> Block:
    plain = curve.disagreeing_without_log
    doubt = f" With the log factor left in, it would be: {plain.verdict}." if plain else ""
    excluded = exclusion(str(curve.verdict), curve.excludes_prediction, "the expected slope")
    return say(f"Verdict: {curve.verdict}. {verdict_reason(curve)}{excluded}{doubt}")


def verdict_reason(curve: Curve) -> str:
    question = curve.question
    assert question.expected
    tolerance = f"{question.tolerance:.3g}"
    if curve.verdict == "confirmed":
        return f"The whole interval lies within {tolerance} of the expected slope."
    if curve.verdict != "inconclusive":
        bound = " That does not contradict an upper bound." if curve.verdict == "faster" else ""
        rises, should_rise = curve.law.slope.value > 0, question.sign * question.expected.power > 0
        moves = f"falls {curve.verdict} than expected"
        if should_rise:
            moves = f"grows {'less' if curve.verdict == 'faster' else 'more'} than expected"
        elif rises:
            moves = "does not fall as expected"
        subject = "gap" if curve.ceiling else value_name([curve]) if should_rise else "error"
        return (
            f"The {subject} {moves}: the interval excludes the expected "
            f"slope, and the estimate is over {tolerance} from it.{bound}"
        )
    if not curve.has_slope:
        return "Without a ceiling, the gap has no slope."
    if curve.may_be_at_floor:
        return "No floor could be fitted, and the slope depends on it."
    if curve.interval is None:
        return "There is no interval; more points or seeds would give one."
    if curve.shape in BENT:
        return "The curve bends, so no one slope describes it."
    seeds = f"about {curve.seeds_to_settle}" if curve.seeds_to_settle else "more"
    return (
        f"The interval reaches both within and beyond {tolerance} of the expected slope; "
        f"{seeds} seeds or a wider range may settle it."
    )


def basis_of(curve: Curve) -> str:
    """Where the interval comes from."""
    grouping = curve.law.grouping
    if grouping.basis == "seeds":
        return "The interval is Student's t over the seeds, so a seed's samples may be nested."
    source = "between repeats" if grouping.basis == "repeats" else "about the fit"
    opening = f"The interval comes from the scatter {source}, and "
    if grouping.may_be_nested:
        return opening + "allows for nested samples."
    return opening + "takes every row as an independent run."


def _basis(curve: Curve) -> str:
    advice = " If the rows are independent runs, --seed-column none narrows it."
    return basis_of(curve) + advice * bool(curve.law.grouping.may_be_nested)


def method_of(result: LearningCurves) -> list[Block]:
    score = (
        " A score is taken as a ceiling less such a multiple, and its distance below the limit is "
        "fitted as an error. Where the ceiling is fitted too, the mean distance is added to each "
        "before the log is taken."
    )
    floor = (
        " With a fitted limit, an interval is the range over all laws that fit nearly as well as "
        "the best, so it need not be symmetric."
    )
    return [
        say(
            "The error is taken as a floor plus a multiple of a power of x, with any known log "
            "factor. That law is fitted by least squares on the log of the error, less any known "
            "floor. Where there are seeds, each has its own height, and the spread of the fits "
            "that leave out one seed gives the interval.",
            score * any(curve.ceiling for curve in result.curves),
            floor * any(curve.forecasting_law.fits_floor for curve in result.curves),
        ),
        say(
            "To test the shape, powers of log x up to the fifth are added in turn. The curve bends "
            "if one is significant, at 5% for all together, and is as large as a change of "
            f"{result.question.tolerance:.3g} in slope across the range."
        ),
    ]


def as_json(result: LearningCurves) -> dict[str, Any]:
    question, curves = result.question, [_curve_json(curve) for curve in result.curves]
    only = curves[0] if len(curves) == 1 else dict.fromkeys(key for c in curves for key in c)
    expected, log_powers = question.expected, {curve["log_power"] for curve in curves}
    return {
        **{key: value for key, value in only.items() if key not in ("name", "points")},
        **({"predicted": expected.power, "tolerance": expected.tolerance} if expected else {}),
        "warnings": [with_flags(text, _FLAGS) for text in result.warnings],
        "notes": [with_flags(text, _FLAGS) for text in result.notes],
        "x": question.x,
        "y": question.y,
        "shrinking": question.shrinking,
        "log_power": log_powers.pop() if len(log_powers) == 1 else None,
        "curves": curves,
    }


def _curve_json(curve: Curve) -> dict[str, Any]:
    question, fitted, grouping = curve.question, set(curve.fitted_x), curve.law.grouping
    content: dict[str, Any] = {
        "name": curve.name or None,
        "slope": curve.slope,
        "interval": _ends(curve.interval),
        "interval_from": grouping.basis if curve.interval else None,
        "allows_for_nesting": bool(grouping.may_be_nested or grouping.basis == "seeds"),
        "local_slopes": [*map(_finite, curve.local_slopes)],
        "shape": curve.shape,
        "log_power": question.log_power,
    }
    if question.expected:
        content |= {"verdict": curve.verdict, "seeds_to_settle": curve.seeds_to_settle}
        content["excludes_prediction"] = curve.excludes_prediction
        content |= {"predicted": question.expected.power, "tolerance": question.tolerance}
    if question.expected and question.expected.derived:
        symbol = question.expected.derived[0]
        content["derived_slope"] = {"variable": symbol.name, **estimate_json(curve.derived_slope)}
    if isinstance(curve, ScoreCurve):
        content["ceiling"] = estimate_json(curve.ceiling)
    if curve.forecasting_law is not curve.law:
        content["forecast_floor"] = estimate_json(curve.forecasting_law.floor)
    if question.floor != 0:
        content["floor"] = estimate_json(curve.floor if question.floor is None else curve.law.floor)
    if question.target is not None:
        needed = curve.x_for_target
        times = _finite(curve.times_past(needed.value)) if needed else None
        content["target"] = {
            "error": question.target,
            **estimate_json(needed),
            "times_past": times,
        }
    if question.at:
        times = curve.times_past(question.at)
        content["at"] = {"x": question.at, **estimate_json(curve.error_at), "times_past": times}
    content["points"] = [
        {"x": x, "error": error, "fitted": x in fitted}
        for x, error in zip(curve.x, curve.errors, strict=True)
    ]
    return content


def estimate_json(estimate: IntervalEstimate | None) -> dict[str, Any]:
    if estimate is None:
        return {"value": None, "interval": None}
    return {"value": _finite(estimate.value), "interval": _ends(estimate.interval)}


def _ends(interval: tuple[float, float] | None) -> list[float | None] | None:
    return None if interval is None else [*map(_finite, interval)]


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
