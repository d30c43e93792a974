"""The figure of a user's learning curves."""

from __future__ import annotations

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from ratecalc.curves.curve import Curve, slopes_between
from ratecalc.curves.law import Law
from ratecalc.curves.learning_curves import LearningCurves
from ratecalc.curves.regression import Array
from ratecalc.curves.scores import ScoreCurve
from ratecalc.render.views.data.slope import thinned, value_name
from ratecalc.render.views.data.slope_paper import expected_values

from .style import CURVE_COLOURS, GUIDE, PaperFigure, shortened, tidy, write_text

_MARKERS = "osD"
_CEILING: dict[str, Any] = {"linewidth": 2.5, "alpha": 0.3}
_FARTHEST = 1e4
"""An extrapolation past this would squeeze the data into a corner."""


def draw(result: LearningCurves) -> Figure:
    question, curves = result.question, result.curves
    figure = PaperFigure((6.4, 4.8 + 0.2 * len(curves)))
    errors, slopes = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    # A score levels off, so log axes would show nothing of it, and it may be negative.
    has_scores = any(isinstance(curve, ScoreCurve) for curve in curves)
    errors.set(xscale="log", yscale="linear" if has_scores else "log")
    entries = [
        (_draw_curve(errors, slopes, curve, index), _label(curve))
        for index, curve in enumerate(curves)
    ]
    if any(curve.ceiling for curve in curves):
        entries.append((Line2D([], [], color=GUIDE, **_CEILING), "ceiling"))
    judged = [curve for curve in curves if curve.question.expected and curve.has_slope]
    powers = [curve.question.expected.power for curve in judged if curve.question.expected]
    # Above a floor, each curve is expected to have local slopes of its own.
    is_one_line = question.expected and question.floor == 0 and not has_scores
    for curve, power in list(zip(judged, powers, strict=True))[: 1 if is_one_line else None]:
        line = _draw_expected(errors, slopes, curve, power)
    if judged:
        listed = ", ".join(f"{power:.3f}" for power in dict.fromkeys(powers))
        entries.append((line, f"expected slope{'s' * (len(set(powers)) > 1)} {listed}"))
    if question.target is not None and any(_reach(curve) for curve in curves):
        line = errors.axhline(question.target, linestyle="-.", color=GUIDE, linewidth=0.8)
        entries.append((line, f"target {question.target:g}"))
    # Labels are set afterwards, since a legend hides those that start with an underscore.
    legend = figure.legend(
        [line for line, _ in entries],
        ["."] * len(entries),
        loc="outside upper left",
        frameon=False,
        fontsize="small",
    )
    for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
        write_text(text, label)
    write_text(errors.yaxis.label, shortened(value_name(curves)))
    write_text(slopes.xaxis.label, shortened(question.x))
    are_scores = all(isinstance(curve, ScoreCurve) for curve in curves)
    slopes.set_ylabel("local slope" + "\nof the gap" * are_scores)
    low, high = slopes.get_ylim()
    slopes.set_ylim(min(low, high - 0.1) - 0.02, max(high, low + 0.1) + 0.02)
    slopes.xaxis.set_inverted(question.shrinking)
    for axes in figure.axes:
        tidy(axes)
    return figure


def _draw_curve(errors: Axes, slopes: Axes, curve: Curve, index: int) -> Line2D:
    lap, place = divmod(index, len(CURVE_COLOURS))
    colour, marker = CURVE_COLOURS[place], _MARKERS[lap]
    x, means, local = thinned(curve)
    if len(curve.points.x) > len(x):
        errors.plot(curve.points.x, curve.points.values, ".", color=colour, alpha=0.2)
    (dots,) = errors.plot(x, means, marker, color=colour, markersize=4)
    if not curve.has_slope:
        return dots
    _draw_law(errors, curve, curve.law, (curve.fitted_x[0], curve.fitted_x[-1]), "-", colour)
    # A far ceiling would squeeze the data into a corner.
    if curve.ceiling and curve.ceiling.value < max(means) + 3 * np.ptp(means):
        errors.axhline(curve.ceiling.value, color=colour, **_CEILING)
    if reach := _reach(curve):
        _draw_law(errors, curve, curve.forecasting_law, (curve.x[-1], reach), ":", colour)
        _draw_band(errors, curve, reach, colour)
    middles = _middles(np.array(x))
    slopes.plot(middles, local, marker=marker, color=colour, markersize=3, linewidth=1)
    return dots


def _draw_law(
    axes: Axes, curve: Curve, law: Law, ends: tuple[float, float], style: str, colour: str
) -> None:
    x = np.geomspace(*ends, 50)
    fitted = [curve.as_value(law.fitted(each**curve.question.sign)) for each in x]
    axes.plot(x, fitted, style, color=colour, linewidth=1.2)


def _draw_band(axes: Axes, curve: Curve, reach: float, colour: str) -> None:
    """The 95% interval of an extrapolation. It may be vast, so it leaves the axes' limits alone."""
    x = np.geomspace(curve.x[-1], reach, 12)
    ends = [found and found.interval for found in map(curve.value_at, x)]
    if None not in ends:
        low, high = np.clip(np.array(ends).T, -1e300 if curve.ceiling else 1e-300, 1e300)
        outline = [*zip(x, low, strict=True), *zip(x[::-1], high[::-1], strict=True)]
        axes.add_artist(Polygon(outline, color=colour, alpha=0.15, linewidth=0))


def _draw_expected(errors: Axes, slopes: Axes, curve: Curve, power: float) -> Line2D:
    x = np.geomspace(curve.fitted_x[0], curve.fitted_x[-1], 50)
    values = expected_values(curve, power, x)
    slopes.plot(_middles(x), slopes_between(x, curve.gaps(values)), "--", color=GUIDE, linewidth=1)
    return errors.plot(x, values, "--", color=GUIDE, linewidth=1)[0]


def _middles(x: Array) -> Array:
    return np.sqrt(x[1:] * x[:-1])


def _reach(curve: Curve) -> float | None:
    """The farthest x that was asked about, if it lies past the data and can be drawn."""
    asked = (curve.x_for_target and curve.x_for_target.value, curve.question.at)
    drawn = [x for x in asked if x and 1 < curve.times_past(x) <= _FARTHEST]
    return max(drawn, key=curve.times_past, default=None)


def _label(curve: Curve) -> str:
    parts = ["no slope" if curve.slope is None else f"slope {curve.slope:.3f}"]
    if curve.interval:
        parts[0] += " ({:.3f} to {:.3f})".format(*curve.interval)
    if curve.floor:
        parts.append(f"floor {curve.floor.value:.3g}")
    if curve.ceiling:
        parts = [f"gap {parts[0]}", f"ceiling {curve.ceiling.value:.4g}"]
    if curve.forecasting_law is not curve.law and _reach(curve):
        parts.append(f"forecast above a floor of {curve.forecasting_law.floor.value:.3g}")
    parts += [curve.shape] * (curve.shape not in ("fits", "doubtful", "untested"))
    parts += [curve.verdict] if curve.verdict else []
    return textwrap.fill(
        (f"{shortened(curve.name)}: " if curve.name else "") + ", ".join(parts), 85
    )
