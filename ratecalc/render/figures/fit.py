"""The figure of a table's learning curve."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ratecalc.render.views.data.fit_curve import error_name
from ratecalc.tables.columns import quoted

from .style import GUIDE, MEASURED, PREDICTED, PaperFigure, tidy

if TYPE_CHECKING:
    from ratecalc.networks.tabular.learning_curve import Trend
    from ratecalc.networks.tabular.report import Fitted


def draw(result: Fitted) -> Figure:
    curve = result.curve
    assert curve is not None
    figure = PaperFigure((6.4, 4.2))
    axes, sizes = figure.subplots(), [point.n for point in curve.points]
    axes.plot(sizes, [point.errors for point in curve.points], ".", color=MEASURED, alpha=0.3)
    axes.plot(sizes, [p.error for p in curve.points], "o", color=MEASURED, label="measured")
    axes.set_xscale("log")
    if all(point.error for point in curve.points):
        axes.set_yscale("log")
    if curve.trend:
        _draw_trend(axes, curve.trend, sizes)
        sizes.append(curve.trend.forecasts[-1].n)
    axes.set_xticks(sizes, [f"{n:,}" for n in sizes], fontsize="small")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlabel="training rows $n$", ylabel=f"held-out {error_name(result)}")
    title = f"Learning curve of {quoted(result.model.target)}"
    axes.set_title(title, fontsize="medium", parse_math=False)
    axes.legend(frameon=False, fontsize="small")
    tidy(axes)
    return figure


def _draw_trend(axes: Axes, trend: Trend, sizes: list[int]) -> None:
    measured = np.geomspace(trend.law.smallest, sizes[-1])
    label = f"fitted: slope ${trend.slope.value:.2f}$ above the floor"
    axes.plot(measured, [*map(trend.law.fitted, measured)], color=PREDICTED, label=label)
    larger = np.geomspace(sizes[-1], trend.forecasts[-1].n, 8)
    errors = [*map(trend.law.fitted, larger)]
    axes.plot(larger, errors, "--", color=PREDICTED, label="forecast")
    if trend.floor.value > errors[-1] / 2:
        axes.axhline(trend.floor.value, linestyle=":", color=GUIDE, label="estimated floor")
