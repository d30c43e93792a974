"""The sliders, number fields, menus and zooms of a page."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import InputError
from ratecalc.formulas.numbers import Number, exact
from ratecalc.render.document import Inline, Line

from . import trees
from .markup import parts

Limit: TypeAlias = tuple[Boolean, str]
"""A condition on the symbol named as a slider is, and the words for it, such as "at most 1"."""
_TEN = Fraction(10)
_FAR_POWERS = (2, 3, 4, 6, 9, 12, 20, 50, 100)
_SHARES_OF_THE_WAY = "0.4 0.3 0.2 0.1 0.05 0.02 0.01 0.005 0.001 1e-4 1e-6 1e-9"
_LARGEST_END, _NARROWEST_ZOOM = 1e101, 1e-9


@dataclass(frozen=True)
class Slider:
    """A slider moves between `stops`. The field beside it takes any number within `limits`."""

    name: str
    label: Line
    start: sympy.Rational
    stops: tuple[sympy.Rational, ...]
    span: tuple[sympy.Rational, sympy.Rational]
    """The usual values, which an axis shows. Beyond them the stops are far apart."""
    expected: str
    limits: tuple[Limit, ...]
    symbol: Inline | None = None
    """What a figure calls it among the values that it states."""
    is_whole: bool = False
    is_log: bool = False
    option: str = ""
    """What goes before the value in the matching command."""
    default: str | None = None
    """The value that the command takes without the option."""

    def moved_to(self, given: Number) -> Slider:
        return replace(self, start=read_value(self.name, given, self.expected, self.limits))

    @property
    def text(self) -> str:
        return written(self.start)

    def as_data(self) -> dict[str, Any]:
        return {
            **{key: getattr(self, key) for key in ("name", "is_whole", "is_log", "option")},
            **{key: [*map(written, getattr(self, key))] for key in ("stops", "span")},
            "start": self.text,
            "default": self.default,
            "symbol": self.symbol and parts(self.symbol),
            "limits": [(trees.condition(when), words) for when, words in self.limits],
        }


@dataclass(frozen=True)
class Menu:
    name: str
    label: str
    text: str
    choices: tuple[str, ...]

    def __post_init__(self) -> None:
        if self.text not in self.choices:
            expected = " or ".join(self.choices)
            raise InputError(f"`start` {self.name} must be {expected}, not {self.text[:40]}")

    def moved_to(self, given: Number) -> Menu:
        return replace(self, text=str(given))

    def as_data(self) -> dict[str, Any]:
        return {"name": self.name, "start": self.text, "choices": self.choices}


@dataclass(frozen=True)
class Zoom:
    """The part of a chart in view: left, right, bottom and top, or no text for all of it."""

    chart: str
    menus: tuple[str, ...]
    """Those that pick the chart's axes, and so end a zoom."""
    text: str = ""

    @property
    def name(self) -> str:
        return f"{self.chart}-zoom"

    def moved_to(self, given: Number) -> Zoom:
        if str(given) and not _is_window(str(given)):
            raise InputError(
                f"`start` {self.name} must be four numbers, the ends of each axis in rising "
                f"order, not {str(given)[:40]}"
            )
        return replace(self, text=str(given))

    def as_data(self) -> dict[str, Any]:
        limits = {"largest": _LARGEST_END, "narrowest": _NARROWEST_ZOOM}
        return {"name": self.name, "start": self.text, "menus": self.menus, **limits}


Control: TypeAlias = Slider | Menu | Zoom


def _is_window(text: str) -> bool:
    try:
        left, right, bottom, top = map(float, text.split(","))
    except ValueError:
        return False
    return all(
        _NARROWEST_ZOOM * max(-low, high) < high - low and max(-low, high) < _LARGEST_END
        for low, high in ((left, right), (bottom, top))
    )


def starts_of(controls: Iterable[Control], names: Collection[str]) -> dict[str, str]:
    return {each.name: each.text for each in controls if each.name in names}


def read_value(name: str, given: Number, expected: str, limits: Iterable[Limit]) -> sympy.Rational:
    value = exact(given, f"the start of {name}", expected)
    for when, words in limits:
        if not when.subs(sympy.Symbol(name), value):
            raise InputError(f"the start of {name} must be {words}, not {str(given)[:40]}")
    return value


def between(name: str, low: Number, high: Number) -> tuple[Limit, Limit]:
    x, ends = sympy.Symbol(name), [exact(end, "an end") for end in (low, high)]
    return (
        (x >= ends[0], f"at least {written(ends[0])}"),
        (x <= ends[1], f"at most {written(ends[1])}"),
    )


def steps(step: Number, count: int) -> tuple[sympy.Rational, ...]:
    return tuple(k * exact(step, "a step") for k in range(1, count + 1))


def decades(low: int, high: int, factors: Iterable[int] = (1, 2, 5)) -> tuple[sympy.Rational, ...]:
    """1, 2 and 5 times the powers of ten, from 10^low to 10^high."""
    found = [*(k * _TEN**power for power in range(low, high) for k in factors), _TEN**high]
    return tuple(sympy.Rational(x.numerator, x.denominator) for x in found)


def beyond(usual: Collection[sympy.Rational]) -> list[sympy.Rational]:
    """A few stops of either sign past the usual ones, out to the sizes 1e-100 and 1e100."""
    ten, low, high = sympy.Integer(10), min(usual), max(usual)
    sizes = [ten**power for k in _FAR_POWERS for power in (k, -k)]
    sizes += (max(-low, high) * factor for factor in (sympy.Rational(3, 2), 2, 3, 5))
    far = (x for size in sizes if ten**-100 <= size <= ten**100 for x in (size, -size))
    return [x for x in far if not low <= x <= high]


def around(end: sympy.Rational, room: sympy.Rational) -> list[sympy.Rational]:
    """Stops that close in on the end of a range from both sides, as 0.9, 0.99 and 0.999 on 1."""
    shares = map(sympy.Rational, _SHARES_OF_THE_WAY.split())
    return [end + way * room * share for share in shares for way in (-1, 1)]


SAMPLE_SIZES = (
    *map(sympy.Integer, (3, 5)),
    *decades(1, 12),
    *decades(13, 100, [1]),
    *decades(110, 300, [1])[::10],
)


def written(number: sympy.Rational) -> str:
    """As one would type it: 0.05, 1e-9, 1e100 or 1/3."""
    decimal = (Decimal(number.p) / number.q).normalize()
    if decimal.as_integer_ratio() != (number.p, number.q):
        return str(number)
    return format(decimal, "f" if -5 < decimal.adjusted() < 5 else "e").replace("+", "")
