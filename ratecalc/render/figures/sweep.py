"""The figures of a sweep, a curve over network sizes, the best size, a grid and the controls."""

from __future__ import annotations

from statistics import geometric_mean
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, NullLocator

from .collapse import draw_collapse
from .style import GUIDE, MEASURED, PREDICTED, PaperFigure, tidy

if TYPE_CHECKING:
    from ratecalc.networks import Validation
    from ratecalc.networks.experiment.best_size import BestSize
    from ratecalc.networks.experiment.records import Settings
    from ratecalc.networks.experiment.results import Controls, Grid, SizeCurve

_MOST_TICKS = 8


def draw(result: Validation) -> Figure:
    sizes = result.settings.sizes
    figure = PaperFigure((6.4, 5))
    if result.oracle_slope is None:
        risks = lowest = figure.subplots()
    else:
        risks, lowest = figure.subplots(2, sharex=True, height_ratios=[3, 1])
        _draw_ratios(lowest, result)
    _draw_risks(risks, result)
    risks.set_ylabel("excess risk")
    risks.legend(frameon=False, fontsize="small")
    risks.set_title(f"{_subject(result.settings)}: {result.verdict}", fontsize="medium", wrap=True)
    ticks = _spread_out(sizes)
    lowest.set_xticks(ticks, [f"{n:,}" for n in ticks])
    lowest.xaxis.set_minor_locator(NullLocator())
    lowest.set_xlabel("sample size $n$")
    for axes in figure.axes:
        axes.margins(x=0.07)
        tidy(axes)
    return figure


def draw_size_curve(result: SizeCurve) -> Figure:
    figure = PaperFigure((6.4, 4.2))
    axes, curve, runs = figure.subplots(), result.curve, result.runs
    budgets, means = [point.W for point in curve], [point.excess_risk for point in curve]
    axes.loglog(budgets, means, "o-", color=MEASURED, markersize=4, label="measured")
    axes.loglog([r.W for r in runs], [r.excess_risk for r in runs], ".", c=MEASURED, alpha=0.25)
    W = result.prescribed.W
    axes.axvline(W, linestyle="--", color=PREDICTED, label=f"prescribed: $W$ = {W:,}")
    title = f"{_subject(result.settings)}, $n$ = {result.prescribed.n:,}"
    axes.set_title(title, fontsize="medium", wrap=True)
    axes.set(xlabel="budget of parameters $W$", ylabel="excess risk")
    axes.legend(frameon=False, fontsize="small")
    tidy(axes)
    return figure


def draw_best_size(result: BestSize) -> Figure:
    """The best size against n, over the risks and their collapse by the prescribed powers."""
    figure = PaperFigure((7.2, 6.2 if result.law else 3.2))
    layout = [["best", "best"], ["risks", "collapse"]] if result.law else [["best"]]
    panels = figure.subplot_mosaic(layout)  # type: ignore[arg-type]
    _draw_best(panels["best"], result)
    if result.law:
        powers = result.predicted, float(result.prediction.power)
        names = "parameters", "n", "excess risk"
        draw_collapse(result.law, names, powers, [panels["risks"], panels["collapse"]])
        panels["risks"].set_title("the two terms, fitted", fontsize="medium")
        panels["collapse"].set_title("scaled by the prescribed powers", fontsize="medium")
    return figure


def _draw_best(axes: Axes, result: BestSize) -> None:
    sizes, found = result.settings.sizes, [size.best for size in result.best.by_size]
    axes.loglog(*zip(*((p.n, p.parameters) for p in result.curve), strict=True), "_", color=GUIDE)
    axes.lines[0].set_label("networks tried")
    for n, best in zip(sizes, found, strict=True):
        axes.plot(n, best.value, "o", color=MEASURED, fillstyle="full" if best.interval else "none")
        axes.plot([n, n], best.interval or [best.value] * 2, color=MEASURED)
    if result.interval and result.best.scale and result.size_constant and result.slope is not None:
        low, high = result.interval
        label = f"best: power ${result.slope:.3f}$, 95% interval ${low:.3f}$ to ${high:.3f}$"
        line = [result.best.scale * n**result.slope for n in sizes]
        axes.plot(sizes, line, color=MEASURED, label=label)
        label = f"prescribed: power ${result.predicted:.3f}$ (height fitted)"
        line = [result.size_constant * n**result.predicted for n in sizes]
        axes.plot(sizes, line, "--", color=PREDICTED, label=label)
    ticks = _spread_out(sizes)
    axes.set_xticks(ticks, [f"{n:,}" for n in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlabel="sample size $n$", ylabel="parameters")
    axes.set_title(f"{_subject(result.settings)}: {result.verdict}", fontsize="medium", wrap=True)
    axes.set_ylim(top=3 * axes.get_ylim()[1])  # Room for the legend.
    axes.legend(frameon=False, fontsize="small", loc="upper left")
    tidy(axes)


def draw_grid(result: Grid) -> Figure:
    """A panel for each cell, with r down and d across, or with several betas, those across."""
    cells = list(result.sweeps.values())
    betas, ds = {cell.settings.beta for cell in cells}, {cell.settings.d for cell in cells}
    across = len(betas if len(betas) > 1 else ds)
    down = len(cells) // across
    figure = PaperFigure((max(5, 2.9 * across), 2.3 * down + 0.8))
    panels = figure.subplots(down, across, sharex=True, squeeze=False)
    for axes, cell in zip(panels.flat, cells, strict=True):
        _draw_panel(axes, cell, _cell(cell.settings))
    return _finish_panels(figure)


def draw_controls(result: Controls) -> Figure:
    """A panel for each control."""
    figure = PaperFigure((8.7, 5.4))
    panels = figure.subplots(2, 3, sharex=True).flat
    for axes, (name, sweep) in zip(panels, result.sweeps.items(), strict=False):
        _draw_panel(axes, sweep, name)
    return _finish_panels(figure)


def _subject(settings: Settings) -> str:
    """It holds none of the user's text, which matplotlib might read as mathematics."""
    notes = {
        "nearest neighbours" if settings.classical else f"{settings.architecture} network": True,
        "hinge": settings.loss == "hinge",
        "own size": settings.W or settings.depth,
        "frozen size": settings.freeze_size,
        "oversized": settings.oversize,
        "own target": settings.target,
        f"target $r$ = {settings.target_r}": settings.target_r != settings.r,
    }
    return ", ".join([_cell(settings), *(note for note, applies in notes.items() if applies)])


def _cell(settings: Settings) -> str:
    beta = rf", $\beta$ = {settings.beta}" if settings.beta else ""
    return f"$r$ = {settings.r}, $d$ = {settings.d}{beta}"


def _draw_panel(axes: Axes, result: Validation, name: str) -> None:
    """One of several sweeps in a figure."""
    _draw_risks(axes, result)
    slopes = f"slope ${result.slope:.3f}$, predicted ${result.predicted:.3f}$"
    axes.set_title(f"{name}: {result.verdict}\n{slopes}", fontsize="small")
    axes.tick_params(which="both", labelsize="small")
    axes.xaxis.set_minor_formatter(NullFormatter())
    tidy(axes)


def _finish_panels(figure: Figure) -> Figure:
    lines, labels = figure.axes[0].get_legend_handles_labels()
    names = [label.partition(":")[0] for label in labels]
    figure.legend(lines, names, loc="outside upper center", ncols=3, frameon=False)
    figure.supxlabel("sample size $n$", fontsize="medium")
    figure.supylabel("excess risk", fontsize="medium")
    return figure


def _draw_risks(axes: Axes, result: Validation) -> None:
    sizes, means = result.settings.sizes, [point.excess_risk for point in result.curve]
    low, high = result.interval
    measured = f"measured: slope ${result.slope:.3f}$, 95% interval ${low:.3f}$ to ${high:.3f}$"
    axes.loglog(sizes, means, "o-", color=MEASURED, markersize=4, label=measured)
    axes.loglog(
        [run.n for run in result.runs],
        [run.excess_risk for run in result.runs],
        ".",
        color=MEASURED,
        alpha=0.25,
    )
    # The theorem gives no constant, so the line goes through the centre of the measurements.
    centre_n, centre_risk = geometric_mean(sizes), geometric_mean(means)
    line = [centre_risk * (n / centre_n) ** result.predicted for n in sizes]
    predicted = f"predicted: slope ${result.predicted:.3f}$ (height fitted)"
    axes.loglog(sizes, line, "--", color=PREDICTED, label=predicted)
    if oracle := [point.oracle_risk for point in result.curve if point.oracle_risk]:
        label = f"oracle: slope ${result.oracle_slope:.3f}$"
        axes.loglog(sizes, oracle, ":", color=GUIDE, label=label)


def _draw_ratios(axes: Axes, result: Validation) -> None:
    ratios = [point.oracle_ratio for point in result.curve if point.oracle_ratio]
    axes.plot(result.settings.sizes, ratios, "o-", color=MEASURED, markersize=4)
    axes.axhline(1, linestyle=":", color=GUIDE)
    axes.set_ylim(0, 1.25 * max(1, *ratios))
    axes.set_ylabel("risk / oracle")


def _spread_out(sizes: tuple[int, ...]) -> list[int]:
    """Those sizes whose labels don't collide."""
    gap = (sizes[-1] / sizes[0]) ** (1 / _MOST_TICKS)
    ticks = [sizes[0]]
    for n in sizes:
        if n >= gap * ticks[-1]:
            ticks.append(n)
    return ticks
