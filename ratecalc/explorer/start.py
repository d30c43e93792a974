"""Where a page's controls start: at the options given, or at what a page's address holds."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias
from urllib.parse import parse_qsl

from ratecalc.errors import InputError
from ratecalc.formulas.numbers import Number
from ratecalc.orders.inputs import Name, as_list, name_of

Given: TypeAlias = Mapping[Any, Number] | Iterable[str] | str
FIRST = "start."
"""In an address, what goes before the name of a control that the options started."""
_MENUS_OF_SYMBOLS = ("plot-against", "x-axis", "y-axis", "leads-x", "leads-y", "sample-size")


@dataclass(frozen=True)
class Start:
    first: Mapping[str, Number]
    """What the page is made from. The other values and the sliders' ranges follow from it."""
    moved: Mapping[str, Number]
    """What was then moved on the page, which changes nothing else."""


def read_start(
    options: Iterable[tuple[str, Number]], given: Given, symbols: Collection[str]
) -> Start:
    """An address says what was on the screen, so it overrides the options."""
    items = [*given.items()] if isinstance(given, Mapping) else as_list(given)
    first: dict[str, Number] = {}
    in_address: dict[str, str] = {}
    for item in [*options, *items]:
        if isinstance(item, str) and _is_address(item):
            in_address.update(parse_qsl(item.partition("#")[2], keep_blank_values=True))
            continue
        name, value = item if isinstance(item, tuple) else _pair(str(item))
        name, value = _setting(name, value, symbols)
        if name in first:
            raise InputError(f"the start of {name[:40]} is given twice")
        first[name] = value
    moved: dict[str, Number] = {}
    for key, text in in_address.items():
        name, value = _setting(key.removeprefix(FIRST), text, symbols)
        (first if key.startswith(FIRST) else moved)[name] = value
    return Start(first, moved)


def _is_address(text: str) -> bool:
    return "#" in text or "://" in text or text.strip().lower().endswith((".html", ".htm"))


def _pair(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise InputError(f"`start` takes NAME=VALUE, or a page's address, not {text[:40]!r}")
    return name.strip(), value.strip()


def _setting(name: Name, value: Number, symbols: Collection[str]) -> tuple[str, Number]:
    is_symbol = name in _MENUS_OF_SYMBOLS
    return _spelt(name, symbols), _spelt(str(value), symbols) if is_symbol else value


def _spelt(name: Name, symbols: Collection[str]) -> str:
    r"""rho for \rho or the Greek letter. What is no symbol, such as x-axis, stays as it is."""
    if str(name) not in symbols:
        with contextlib.suppress(InputError):
            return name_of(name)
    return str(name)
