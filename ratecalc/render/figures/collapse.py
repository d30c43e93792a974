"""Errors against a model's size at several sample sizes, and their collapse onto one curve."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from ratecalc.curves.two_terms import TwoTerms

from .style import GUIDE, PaperFigure, shortened, tidy, write_text

if TYPE_CHECKING:
    from ratecalc.curves.two_sizes import ScalingLaw

_MOST_LINES = 8
_COLOURS = ListedColormap(colormaps["viridis"](np.linspace(0, 0.9, 256)))


def draw(result: ScalingLaw) -> Figure:
    return draw_collapse(result.law, (*result.sizes, result.y))


def draw_collapse(
    law: TwoTerms,
    names: tuple[str, str, str] = ("W", "n", "error"),
    exponents: tuple[float, float] | None = None,
    panels: Sequence[Axes] | None = None,
) -> Figure:
    """`names` are those of x, n and the error. Two `panels` of a larger figure may be given.

    `exponents` are the powers of n that x and the error above the floor are divided by. They are
    the law's own by default, and only then is the law one curve, which is drawn.
    """
    curves, collapsed = PaperFigure((7.2, 3.3)).subplots(1, 2) if panels is None else panels
    x_name, n_name, error_name = map(shortened, names)
    (x, n), floor = law.pairs.T, law.parameters["floor"].value
    across, down = exponents or (law.value_exponent.value, law.error_exponent.value)
    shades = ScalarMappable(LogNorm(n.min(), n.max()), _COLOURS)
    curves.scatter(x, law.cell_errors, 12, shades.to_rgba(n), zorder=3)
    sizes = np.unique(n)
    is_grid = len(sizes) <= _MOST_LINES
    for size in sizes if is_grid else np.geomspace(sizes[0], sizes[-1], 5):
        tried = x[n == size] if is_grid else x
        line = np.geomspace(tried.min(), tried.max(), 60)
        curves.plot(line, law.fitted(line, size), color=shades.to_rgba(size), linewidth=1)

    # Measured from the middle size, so that a large exponent does not overflow.
    middle = 10.0 ** round(np.log10([n.min(), n.max()]).mean())
    scaled = x / (n / middle) ** across
    heights = np.where(law.cell_errors > floor, law.cell_errors - floor, np.nan)
    collapsed.scatter(scaled, heights / (n / middle) ** down, 12, shades.to_rgba(n), zorder=3)
    if exponents is None:
        line = np.geomspace(scaled.min(), scaled.max(), 100)
        collapsed.plot(line, law.fitted(line, middle) - floor, color=GUIDE, linewidth=1)

    ratio = f"({n_name} / {middle:g})"
    excess = f"({error_name} - {floor:.4g})" if floor else error_name
    labels = (x_name, error_name), (f"{x_name} / {ratio}^{across:.3g}", excess)
    for axes, (below, beside) in zip((curves, collapsed), labels, strict=True):
        axes.set(xscale="log", yscale="log")
        axes.xaxis.set_minor_formatter(NullFormatter())
        scaling = f" × {ratio}^{-down:.3g}" * (axes is collapsed)
        write_text(axes.xaxis.label, below)
        write_text(axes.yaxis.label, beside + "\n" * (len(beside + scaling) > 38) + scaling)
        tidy(axes)
    figure = cast(Figure, curves.figure)
    write_text(figure.colorbar(shades, ax=collapsed).ax.yaxis.label, n_name)
    return figure
