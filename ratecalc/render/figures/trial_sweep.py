"""The figure of a sweep of the user's own trial. It shows the plots that its LaTeX does."""

from __future__ import annotations

from matplotlib.figure import Figure

from ratecalc.render.views.experiments.trial_paper import plots
from ratecalc.sweeps.trial_sweep import TrialSweep

from .style import GUIDE, MEASURED, PaperFigure, tidy, write_text


def draw(result: TrialSweep) -> Figure:
    panels = plots(result)
    figure = PaperFigure((4.8 * len(panels), 3.6))
    slopes = [result.slope, result.best_exponent and result.best_exponent.value]
    claims = [(result.expected, result.verdict), (result.expected_best, result.best_verdict)]
    for index, plot in enumerate(panels):
        axes = figure.add_subplot(1, len(panels), index + 1, xscale="log", yscale="log")
        expected, verdict = claims[index]
        for trace in plot.traces:
            if trace.kind == "measured":
                bars = [(x, *bar) for x, bar in zip(trace.x, trace.bars, strict=True) if bar]
                if bars:
                    axes.vlines(*zip(*bars, strict=True), color=MEASURED, linewidth=1)
                axes.plot(trace.x, trace.y, "o", color=MEASURED, markersize=4)
            elif trace.kind == "fitted":
                label = f"slope {slopes[index]:.3f}"
                label += ", without the trials that failed" * result.failures_matter
                axes.plot(trace.x, trace.y, color=MEASURED, linewidth=1.2, label=label)
            elif expected:
                label = f"expected {expected.power:.3f}: {verdict}"
                axes.plot(trace.x, trace.y, "--", color=GUIDE, linewidth=1, label=label)
        axes.set_xlabel(plot.x_label)
        write_text(axes.yaxis.label, plot.y_label)
        if len(plot.traces) > 1:
            axes.legend(frameon=False, fontsize="small")
        tidy(axes)
    return figure
