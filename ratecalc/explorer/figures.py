"""A chart of chart.js as a matplotlib figure, in type that suits a paper's column."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import MathTextParser

from ratecalc.render.figures.style import PaperFigure

Parts: TypeAlias = Sequence[Mapping[str, str]]
# Each artist is styled by itself: rcParams belong to the whole process, and so to every thread.
_TEXT: dict[str, Any] = {
    "size": 8,
    "parse_math": True,
    "usetex": False,
    "math_fontfamily": "dejavusans",
}
_SMALL_TEXT = {**_TEXT, "size": 7}
_LEGEND: dict[str, Any] = {
    "loc": "outside lower center",
    "fontsize": 7,
    "columnspacing": 1,
    "frameon": False,
}
_DASHES = {"solid": "-", "dash": "--", "dashdot": "-.", "dot": ":"}
_MARKERS = {"circle": "o", "square": "s", "diamond": "D"}
_LABEL_BOX = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": "#bbbbbb", "linewidth": 0.4}
_POINTS_PER_PIXEL = 0.6
_LETTERS_PER_INCH = 16
_IN_MATHTEXT = {
    r"\\epsilon(?![A-Za-z])": "\N{GREEK LUNATE EPSILON SYMBOL}",  # or it is drawn as \varepsilon
    r"\\(le|ge|ne)(?![A-Za-z])": r"\\\1q",
    r"\\[lr]Vert(?![A-Za-z])": r"\\|",
    r"\\[lr]vert(?![A-Za-z])": "|",
    r"\\(math[a-z]+|boldsymbol|sqrt|overline)(?![A-Za-z])\s*(\\[A-Za-z]+|\w)": r"\\\1{\2}",
}
"""matplotlib reads a part of LaTeX, in which these have one spelling."""
_PARSER_LOCK = threading.RLock()


class _TypesetFigure(PaperFigure):
    """matplotlib has one parser of formulas for the whole process."""

    def draw(self, renderer: RendererBase) -> None:
        with _PARSER_LOCK:
            super().draw(renderer)


def draw(chart: Mapping[str, Any], width: float) -> Figure:
    with _PARSER_LOCK:
        return _draw(chart, width)


def _draw(chart: Mapping[str, Any], width: float) -> Figure:
    figure = _TypesetFigure((width, 0.68 * width), dpi=300)
    FigureCanvasAgg(figure)  # to measure the text with
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    if "heat" in chart:
        _draw_heat(figure, axes, chart["heat"])
    if chart["hasGrid"]:
        axes.grid(alpha=0.25, linewidth=0.5)
    drawn = [(_draw_series(axes, series), series["typeset"]) for series in chart["series"]]
    for text in chart["texts"]:
        box = _LABEL_BOX if "isBoxed" in text else None
        x, y = text["at"]
        axes.text(x, y, text["text"], ha="center", va="center", bbox=box, **_SMALL_TEXT)
    for axis, given in ((axes.xaxis, chart["x"]), (axes.yaxis, chart["y"])):
        labels = [x if isinstance(x, str) else _written(x) for x in given["labels"]]
        axis.set_ticks(given["ticks"], labels, **_TEXT)
        axis.set_label_text(_written(given["typeset"]), **_TEXT)
    axes.set(xlim=chart["x"]["range"], ylim=chart["y"]["range"])
    axes.set_frame_on(bool(chart["x"]["label"]))
    _add_values(figure, chart["values"])
    _add_legend(figure, {artist: name for artist, name in drawn if name})
    return figure


def _draw_series(axes: Axes, series: Mapping[str, Any]) -> Artist:
    x, y = (np.array(series[key], dtype=float) for key in "xy")
    colour = series["colour"]
    if "opacity" in series:
        return axes.fill(x, y, color=colour, alpha=series["opacity"], linewidth=0, snap=False)[0]
    if "marker" in series:
        size, marker = _POINTS_PER_PIXEL * series["size"], _MARKERS[series["marker"]]
        return axes.plot(x, y, marker, color=colour, markersize=size, mec="white", mew=0.5)[0]
    width, dash = _POINTS_PER_PIXEL * series["width"], _DASHES[series["dash"]]
    return axes.plot(x, y, dash, color=colour, linewidth=width, solid_capstyle="round", snap=False)[
        0
    ]


def _draw_heat(figure: Figure, axes: Axes, heat: Mapping[str, Any]) -> None:
    grid = heat["x"], heat["y"], np.array(heat["z"], dtype=float)
    shades = LinearSegmentedColormap.from_list("shades", heat["shades"])
    mesh = axes.pcolormesh(*grid, cmap=shades, clim=heat["range"], shading="gouraud")
    mesh.set_rasterized(True)
    bar = figure.colorbar(mesh)
    bar.set_label(_written(heat["typeset"]), **_TEXT)
    bar.ax.tick_params(labelsize=_TEXT["size"])


def _typeset(part: Mapping[str, str]) -> tuple[str, float]:
    """A part as matplotlib takes it, and its width in letters.

    A formula that matplotlib can't typeset goes in plain text.
    """
    if "latex" in part:
        latex = part["latex"]
        for pattern, replacement in _IN_MATHTEXT.items():
            latex = re.sub(pattern, replacement, latex)
        font = FontProperties(size=_SMALL_TEXT["size"], math_fontfamily=_TEXT["math_fontfamily"])
        with suppress(ValueError):
            inches = MathTextParser("path").parse(f"${latex}$", 72, font).width / 72
            return f"${latex}$", _LETTERS_PER_INCH * inches
    return _plain(part).replace("$", r"\$"), len(_plain(part))


def _plain(part: Mapping[str, str]) -> str:
    return part.get("words") or part["text"]


def _written(parts: Parts) -> str:
    return "".join(_typeset(part)[0] for part in parts)


def _length(parts: Parts) -> float:
    return sum(_typeset(part)[1] for part in parts)


def _wrapped(parts: Parts, letters: int) -> str:
    """In lines that break between words. A formula too long for one goes in plain text."""
    pieces: list[Mapping[str, str]] = []
    for part in parts:
        is_whole = "latex" in part and _length([part]) <= letters
        words = re.findall(r"\S+\s*|\s+", _plain(part))
        pieces += [part] if is_whole else [{"words": word} for word in words]
    return _filled(map(_typeset, pieces), letters)


def _filled(pieces: Iterable[tuple[str, float]], letters: int) -> str:
    lines, used = [""], 0.0
    for text, length in pieces:
        if used and used + length > letters and lines[-1].endswith(" "):
            lines, used = [*lines, ""], 0
        lines[-1], used = lines[-1] + text, used + length
    return "\n".join(line.strip() for line in lines)


def _add_values(figure: Figure, values: Iterable[Parts]) -> None:
    """Above the axes, with a line break only between two values. The figure grows to hold them."""
    pieces = [(f"{_written(value)}, ", _length(value) + 2) for value in values]
    letters = int(_LETTERS_PER_INCH * figure.get_figwidth())
    title = figure.suptitle(_filled(pieces, letters).removesuffix(","), **_SMALL_TEXT)
    figure.set_figheight(figure.get_figheight() + title.get_window_extent().height / figure.dpi)


def _add_legend(figure: Figure, names: Mapping[Artist, Parts]) -> None:
    """Below the axes, in as many columns as fit. The figure grows to hold it."""
    letters = int(_LETTERS_PER_INCH * (figure.get_figwidth() - 0.6))
    labels = [_wrapped(name, letters) for name in names.values()]
    for columns in range(len(labels), 0, -1):
        figure.legends.clear()
        legend = figure.legend(names, labels, ncols=columns, **_LEGEND)
        for text in legend.get_texts():
            text.set(**_SMALL_TEXT)
        if legend.get_window_extent().width <= 0.98 * figure.bbox.width:
            break
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)
