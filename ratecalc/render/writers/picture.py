"""A plot in LaTeX's own `picture` environment, which needs no file and has the paper's fonts."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.ticker import MaxNLocator

from ratecalc.render.document import Line, decimal
from ratecalc.render.exhibits import Plot, Trace, with_variables
from ratecalc.render.figures.style import CURVE_COLOURS

_ALONE, _BESIDE = (222, 160), (166, 135)
"""In points. One plot fits a column of a two-column paper, and two fit an article's line."""
_LEFT, _BELOW, _RIGHT = 44, 26, 8
_MARKS = (r"\bullet", r"\blacktriangle", r"\blacksquare", r"\blacklozenge", r"\blacktriangledown")
_LONGEST_LABEL = 60
_Point = tuple[float, float]


def pictures(plots: Sequence[Plot], escape: Callable[[Line], str]) -> list[str]:
    """The lines of the plots, side by side where there is room, and then of their legend."""
    size = _ALONE if len(plots) == 1 else _BESIDE
    lines = [line for plot in plots for line in _picture(plot, *size, escape)]
    legend = [
        rf"\mbox{{{_colour(trace)}{_mark(trace)}}}~{escape(trace.name)}\quad"
        for plot in plots
        for trace in plot.traces
        if trace.name
    ]
    # In a paper that does not load xcolor, the marks alone tell the curves apart.
    opening = r"{\footnotesize\setlength{\unitlength}{1pt}\providecommand{\color}[2][]{}%"
    return [opening, *lines, *[r"\par"] * bool(legend), *legend, r"\par}"]


def at_most(width: str, content: str) -> str:
    """Shrunk only if it is wider."""
    return rf"\resizebox{{\ifdim\width>{width} {width}\else\width\fi}}{{!}}{{{content}}}"


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    """Logarithms, on a log axis."""
    is_log: bool
    start: float
    end: float

    @classmethod
    def over(cls, values: Sequence[float], is_log: bool, start: float, end: float) -> _Axis:
        low, high = (math.log10(v) if is_log else v for v in (min(values), max(values)))
        margin = 0.06 * (high - low) if high - low > 1e-9 * abs(high) else 0.1 * abs(high) or 0.1
        return cls(low - margin, high + margin, is_log, start, end)

    def share(self, value: float) -> float:
        if self.is_log:
            value = math.log10(value) if value > 0 else -math.inf
        return (value - self.low) / (self.high - self.low)

    def place(self, value: float) -> float:
        return self.start + self.share(value) * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        def within(values: Sequence[float] | np.ndarray) -> list[float]:
            return [float(value) for value in values if 0 <= self.share(value) <= 1]

        ends, values = (self.low, self.high), list[float]()
        if self.is_log:
            powers = range(math.ceil(max(self.low, -300)), math.floor(min(self.high, 300)) + 1)
            if len(powers) > 1:
                step = math.ceil(len(powers) / 6)
                return [(self.place(10.0**k), f"10^{{{k}}}") for k in powers if k % step == 0]
            decades = range(math.floor(self.low), math.ceil(self.high))
            values = within([digit * 10.0**k for k in decades for digit in (1, 2, 5)])
            ends = 10**self.low, 10**self.high
        if len(values) < 2:
            values = within(MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(*ends))
        return [(self.place(value), decimal(value, 7).latex) for value in values]


def _picture(plot: Plot, width: int, height: int, escape: Callable[[Line], str]) -> Iterator[str]:
    # The expected line may be far off, and is cut where it leaves the others' range.
    shown = [trace for trace in plot.traces if trace.kind != "expected"]
    heights = [y for t in shown for y in (*t.y, *(end for bar in t.bars for end in bar or ()))]
    heights = [y for y in heights if math.isfinite(y) and (y > 0 or not plot.is_log_y)]
    right = width - _RIGHT
    sides = (right, _LEFT) if plot.is_reversed else (_LEFT, right)
    across = _Axis.over([x for trace in shown for x in trace.x], True, *sides)
    up = _Axis.over(heights, plot.is_log_y, _BELOW, height)

    def label(text: str, room: int) -> str:
        short = text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 3] + "..."
        return at_most(f"{room}pt", rf"\strut {escape(with_variables(short, *short.split()[-1:]))}")

    yield rf"\begin{{picture}}({width},{height})"
    yield _put(_LEFT, _BELOW, rf"\line(1,0){{{right - _LEFT}}}")
    yield _put(_LEFT, _BELOW, rf"\line(0,1){{{height - _BELOW}}}")
    for x, text in across.ticks():
        yield _put(x, _BELOW, r"\line(0,-1){2}") + _text(
            x, _BELOW - 11, "b", rf"\scriptsize${text}$"
        )
    for y, text in up.ticks():
        number = at_most(f"{_LEFT - 14}pt", rf"\scriptsize${text}$")
        yield _put(_LEFT, y, r"\line(-1,0){2}") + _text(_LEFT - 3, y, "r", number)
    yield _text((_LEFT + right) / 2, 1, "b", label(plot.x_label, right - _LEFT))
    turned = rf"\rotatebox{{90}}{{{label(plot.y_label, height - _BELOW)}}}"
    yield _text(0, (_BELOW + height) / 2, "l", turned)
    for trace in sorted(plot.traces, key=lambda trace: trace.kind == "measured"):
        pairs = zip(trace.x, trace.y, strict=True)
        points = [(across.place(x), up.place(y)) for x, y in pairs if 0 <= up.share(y) <= 1]
        # Within \put, a change of colour adds no space to the picture.
        yield rf"\put(0,0){{{_colour(trace)}%"
        if trace.kind == "measured":
            for x, bar in zip(trace.x, trace.bars, strict=False):
                if bar:
                    low, high = (up.place(end) for end in bar)
                    yield _put(across.place(x), low, rf"\line(0,1){{{high - low:.1f}}}") + "%"
            yield from (_text(x, y, "c", _mark(trace)) + "%" for x, y in points)
        else:
            yield from _line(points, is_dotted=trace.kind == "expected")
        yield "}"
    yield r"\end{picture}"


def _line(points: Sequence[_Point], is_dotted: bool) -> Iterator[str]:
    """TeX draws a curve as a row of dots, which merge if they are dense."""
    if len(points) < 2:
        return
    length = sum(math.dist(*pair) for pair in pairwise(points))
    step = len(points) if length < math.dist(points[0], points[-1]) + 0.01 else 5
    yield rf"\linethickness{{{0.9 if is_dotted else 0.6}pt}}%"
    for start, end in pairwise([*points[:-1:step], points[-1]]):
        dots = max(round(math.dist(start, end) * (0.35 if is_dotted else 3)), 1)
        middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        places = "".join(f"({x:.1f},{y:.1f})" for x, y in (start, middle, end))
        yield rf"\qbezier[{dots}]{places}%"


def _put(x: float, y: float, content: str) -> str:
    return rf"\put({x:.1f},{y:.1f}){{{content}}}"


def _text(x: float, y: float, anchor: str, content: str) -> str:
    return _put(x, y, rf"\makebox(0,0)[{anchor}]{{{content}}}")


def _colour(trace: Trace) -> str:
    own = CURVE_COLOURS[trace.curve % len(CURVE_COLOURS)].removeprefix("#")
    return rf"\color[HTML]{{{'000000' if trace.kind == 'expected' else own}}}"


def _mark(trace: Trace) -> str:
    mark = _MARKS[trace.curve % len(_MARKS)]
    return f"${mark}$" if mark == _MARKS[0] else rf"$\scriptscriptstyle{mark}$"
