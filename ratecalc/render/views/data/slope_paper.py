"""Learning curves for a paper: one paragraph, a table and a figure."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ratecalc.curves.bend import BENT
from ratecalc.curves.cautions import without_advice
from ratecalc.curves.curve import Curve
from ratecalc.curves.learning_curves import LearningCurves
from ratecalc.curves.regression import Array
from ratecalc.curves.scores import ScoreCurve
from ratecalc.render.document import (
    INFINITY,
    Block,
    Inline,
    Line,
    Math,
    Tabular,
    decimal,
    flat,
    inlines,
    listed,
    say,
)
from ratecalc.render.exhibits import Exhibit, Plot, Trace, references, with_variables
from ratecalc.render.figures.style import shortened
from ratecalc.render.views.experiments.phrases import exclusion, fixed

from .slope import (
    basis_of,
    findings,
    fitted_quantity,
    method_of,
    thinned,
    value_name,
    verdict_reason,
)

_MOST_IN_TEXT = 4
"""Of more curves, the plain slopes are left to the table."""
_OPENINGS = {"fitted on": "The fit is to ", "against ": "The slope against "}


def document(result: LearningCurves, explain: bool) -> list[Block]:
    curves, x = result.curves, result.question.x
    table = _points_table(curves[0]) if len(curves) == 1 else _curves_table(result)
    figure = Exhibit(with_variables(_caption(result), x), [_plot(result)])
    sizes = sorted({value for curve in curves for value in curve.x})
    text: list[Inline] = [
        f"We measured {value_name(curves)} at {len(sizes)} values of {x} from ",
        *(decimal(sizes[0], 7), " to ", decimal(sizes[-1], 7)),
        f", and fitted {fitted_quantity(result)} as a power of {x} on log-log axes",
        *inlines(references(table, figure)),
        ".",
    ]
    for curve in curves:
        further = _further_findings(curve)
        if (
            len(curves) <= _MOST_IN_TEXT
            or further
            or curve.question.log_power
            or curve.question.floor
        ):
            text += [f" For {curve.name}, the " if curve.name else " The ", *slope_clause(curve)]
        text += further
        if curve.verdict and len(curves) == 1:
            text += verdict_sentences(curve)
    if any(curve.verdict for curve in curves) and len(curves) > 1:
        text.append(
            " The verdict is confirmed if the curve is straight and its whole interval lies within"
            f" {result.question.tolerance:.3g} of the expected slope."
        )
    text += dict.fromkeys(f" {basis_of(c)}" for c in curves if c.interval)
    if result.question.target is not None or result.question.at:
        text.append(" Extrapolation assumes that the fitted law goes on holding.")
    text += caveats([*map(without_advice, result.warnings)])
    return [say(with_variables(text, x)), *(method_of(result) if explain else []), table, figure]


def slope_clause(curve: Curve) -> list[Inline]:
    """To follow "The", up to the full stop."""
    question, expected = curve.question, curve.question.expected
    if curve.slope is None:
        return ["data give no slope."]
    text: list[Inline] = ["slope is ", *estimate(curve.slope, curve.interval)]
    removed: list[Line] = [["a floor of ", decimal(question.floor, 8)]] if question.floor else []
    if question.log_power:
        log = f"log(1/{question.x})" if question.shrinking else f"log({question.x})"
        power = f" to the power {question.log_power:.4g}" * (question.log_power != 1)
        removed.append(f"the known factor {log}{power}")
    text += [" after removing ", *listed(removed)] if removed else []
    if expected:
        text += [", against ", fixed(expected.power), " for "]
        text += ["the leading term of "] * expected.has_more
        text += [flat(expected.formula, expected.variable)]
        values = [[flat(s, s), " = ", flat(v, expected.variable)] for s, v in expected.settings]
        text += [" with ", *listed(values)] if values else []  # type: ignore[arg-type]
    return [*text, "."]


def verdict_sentences(curve: Curve) -> list[Inline]:
    plain = curve.disagreeing_without_log
    return [
        f" The verdict is {curve.verdict}. {verdict_reason(curve)}",
        exclusion(str(curve.verdict), curve.excludes_prediction, "the expected slope"),
        f" With the log factor left in, it would be {plain.verdict}." if plain else "",
    ]


def estimate(value: float, interval: tuple[float, float] | None) -> list[Inline]:
    return [fixed(value), *([" (95% interval ", ends(interval), ")"] if interval else [])]


def ends(interval: tuple[float, float] | None) -> Inline:
    def shown(end: float) -> str:
        return f"{end:.3f}" if math.isfinite(end) else "-" * (end < 0) + INFINITY.latex

    text = "[{}, {}]".format(*map(shown, interval)) if interval else None
    return Math(text, text) if text else "none"


def caveats(warnings: Sequence[str]) -> list[Inline]:
    return [f" Caveat: {text}" for text in warnings]


def _further_findings(curve: Curve) -> list[Inline]:
    text: list[Inline] = []
    for label, value in findings(curve) if curve.has_slope else ():
        first, *rest = inlines(label)
        if first not in ("slope", "shape"):
            opening = _OPENINGS.get(str(first), f"The {first}")
            text += [f" {opening}", *rest, " is " * (first != "fitted on"), *inlines(value), "."]
    return text


def _points_table(curve: Curve) -> Exhibit:
    x, errors, slopes = thinned(curve)
    local: list[Line] = ["", *("" if math.isnan(each) else fixed(each) for each in slopes)]
    rows = [[decimal(a, 7), decimal(b), c] for a, b, c in zip(x, errors, local, strict=True)]
    name, is_score = value_name([curve]), isinstance(curve, ScoreCurve)
    caption = f"The {_mean([curve])}{name} at "
    caption += f"{len(x)} of the {len(curve.x)} values of " if len(x) < len(curve.x) else "each "
    caption += f"{curve.question.x}, and the slope{' of its gap' * is_score} from the row before."
    header = [with_variables(curve.question.x, curve.question.x), name, "local slope"]
    return Exhibit(with_variables(caption, curve.question.x), Tabular(rows, header))


def _curves_table(result: LearningCurves) -> Exhibit:
    def row(curve: Curve) -> list[Line]:
        slope: Line = "none"
        if curve.slope is not None:
            slope = [fixed(curve.slope), " (bends)" * (curve.shape in BENT)]
        expected = curve.question.expected
        judged: list[Line] = [fixed(expected.power), str(curve.verdict)] if expected else ["", ""]
        return [shortened(curve.name), slope, ends(curve.interval), *judged][: len(header)]

    header = ["", "slope", "95% interval"]
    header += ["expected", "verdict"] * any(curve.verdict for curve in result.curves)
    caption = f"The log-log slope of {fitted_quantity(result)} against {result.question.x}."
    table = Tabular([*map(row, result.curves)], header)
    return Exhibit(with_variables(caption, result.question.x), table)


def _mean(curves: Sequence[Curve]) -> str:
    if all(len(curve.points.x) == len(curve.x) for curve in curves):
        return "measured "
    are_scores = {isinstance(curve, ScoreCurve) for curve in curves}
    return "mean " if True in are_scores else "geometric mean of "


def _caption(result: LearningCurves) -> str:
    curves = result.curves
    caption = f"The {_mean(curves)}{value_name(curves)} against {result.question.x}."
    if any(curve.has_slope for curve in curves):
        has_expected = any(curve.question.expected and curve.has_slope for curve in curves)
        caption += f" Solid: the fitted law.{' Dotted: the expected slope.' * has_expected}"
    return caption


def _plot(result: LearningCurves) -> Plot:
    traces: list[Trace] = []
    for index, curve in enumerate(result.curves):
        x, errors, _ = thinned(curve)
        traces += [Trace("measured", x, errors, index, curve.name), *law_traces(curve, index)]
    # A score levels off, so log axes would show nothing of it, and it may be negative.
    is_log = not any(isinstance(curve, ScoreCurve) for curve in result.curves)
    question = result.question
    return Plot(question.x, value_name(result.curves), traces, is_log, question.shrinking)


def law_traces(curve: Curve, index: int = 0) -> list[Trace]:
    if not curve.has_slope:
        return []
    question = curve.question
    x = np.geomspace(curve.fitted_x[0], curve.fitted_x[-1], 50)
    fitted = [curve.as_value(curve.law.fitted(each**question.sign)) for each in x]
    traces = [Trace("fitted", x.tolist(), fitted, index)]
    if question.expected:
        values = expected_values(curve, question.expected.power, x)
        traces.append(Trace("expected", x.tolist(), values.tolist(), index))
    return traces


def expected_values(curve: Curve, power: float, x: Array) -> Array:
    """The fitted law with the expected slope in place of its own.

    It is turned about its middle or, as a floor may hide the excess there, about its start.
    """
    question, law = curve.question, curve.law
    floor = law.floor.value
    pivot = x[0] if floor else math.sqrt(x[0] * x[-1])
    turn = power * np.log(x / pivot)
    if question.log_power:
        turn += question.log_power * np.log(np.log(x) / math.log(pivot))
    expected = floor + (law.fitted(pivot**question.sign) - floor) * np.exp(np.clip(turn, -50, 50))
    return np.array([*map(curve.as_value, expected)])
