"""`explore`, and its result."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ratecalc.errors import InputError
from ratecalc.formulas.macros import Macros
from ratecalc.formulas.notation import AS_TYPED, Reading
from ratecalc.formulas.numbers import Number, exact
from ratecalc.orders.balance import balance
from ratecalc.orders.inputs import (
    Formula,
    Lets,
    MacroSource,
    Name,
    Relations,
    Settings,
    as_list,
    name_of_large,
)
from ratecalc.result import Result
from ratecalc.threads import one_at_a_time

from . import scripts
from .figures import draw
from .model import PageModel
from .own import own_model
from .paper import paper_model
from .start import Given, read_start

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDTH = "a number of inches from 2 to 20"


@dataclass(frozen=True)
class Exploration(Result):
    """The answer of `explore`: `render("html")` is the page, and `figure` draws its charts."""

    _model: PageModel = field(repr=False)
    chart: str
    """The chart that `figure` draws unless told otherwise."""
    figure_width: float
    """In inches."""
    reading: Reading = AS_TYPED

    @property
    def charts(self) -> tuple[str, ...]:
        return tuple(self._model.charts)

    @property
    def start(self) -> dict[str, str]:
        """Where each slider and menu starts, under its name in the address's fragment."""
        return {control.name: control.as_data()["start"] for control in self._model.controls}

    def render(
        self, format: str = "text", *, explain: bool = False, standalone: bool = False
    ) -> str:
        """The page in `html`, or what it shows at its start in any other result's formats."""
        if format == "html":
            return scripts.page(self._model)
        return super().render(format, explain=explain, standalone=standalone)

    def figure(self, chart: str | None = None) -> Figure:
        """One of `charts` at the starting values, which it states."""
        name = _chart_name(self._model, chart or self.chart)
        drawn = scripts.chart(self._model, name)
        if "isEmpty" in drawn:
            raise InputError(f"the {name} chart has nothing to draw. {drawn['caption']}")
        return draw(drawn, self._model.stated_values, self.figure_width)


@one_at_a_time
def explore(
    formula: Formula | None = None,
    over: Name | Iterable[Name] = (),
    *,
    r: Number | None = None,
    d: Number | None = None,
    beta: Number | None = None,
    B: Number | None = None,
    delta: Number | None = None,
    n: Number | None = None,
    estimation_constant: Number | None = None,
    approximation_constant: Number | None = None,
    depth_constant: Number | None = None,
    excess: Number | None = None,
    run: str | os.PathLike[str] | None = None,
    large: Name = "n",
    set: Settings = (),
    assume: Relations = (),
    subject_to: Relations = (),
    macros: MacroSource = None,
    let: Lets = (),
    start: Given = (),
    chart: str | None = None,
    figure_width: Number = 3.25,
) -> Exploration:
    """A page with sliders for the paper's bound, or for `formula` minimised over `over`.

    `r` to `excess` say where the paper's sliders start, and `run` adds a stored sweep. `large` to
    `let` are as in `balance`, so a parameter in `set` gets no slider. `start` gives the
    first value of any slider or menu, by name or as a page's address. `chart` is the one that
    `figure()` draws, `figure_width` inches wide.

    >>> result = ratecalc.explore("h^(2r) + 1/(n h^d)", "h", start={"r": 3})
    >>> result.start["r"], result.render("html")[:15]
    ('3', '<!DOCTYPE html>')
    """
    width = exact(figure_width, "`figure_width`", _WIDTH)
    if not 2 <= width <= 20:
        raise InputError(f"`figure_width` must be {_WIDTH}, not {str(figure_width)[:40]}")
    paper = {"r": r, "d": d, "beta": beta, "B": B, "delta": delta, "excess": excess}
    paper["estimation-constant"] = estimation_constant
    paper["approximation-constant"] = approximation_constant
    paper["depth-constant"] = depth_constant
    given = [(name, value) for name, value in paper.items() if value is not None]
    sized = [] if n is None else [(name_of_large(large, Macros.of(macros)), n)]
    reading = AS_TYPED
    if formula is None:
        own = {"over": over, "set": set, "assume": assume, "subject_to": subject_to}
        own |= {"macros": macros, "let": let}
        for name, value in {**own, "large": () if large == "n" else large}.items():
            if as_list(value):
                raise InputError(f"`{name}` is for your own bound, so it needs a FORMULA")
        read = read_start([*given, *sized], start, ())
        model = paper_model(read, run)
    elif run is not None:
        raise InputError("`run` draws a sweep over the paper's bound, so it takes no FORMULA")
    else:
        posed: dict[str, Any] = {"set": set, "assume": assume, "subject_to": subject_to}
        solved = balance(formula, over, large=large, uniform=False, macros=macros, let=let, **posed)
        reading = solved.reading
        symbols = {x.name for part in solved.problem.expressions for x in part.free_symbols}
        read = read_start([*given, *sized], start, symbols)
        model = own_model(solved, read)
    names = [control.name for control in model.controls]
    for name in (*read.first, *read.moved):
        if name not in names:
            raise InputError(f"the page has no slider {name[:40]}; it has {', '.join(names)}")
    first = _chart_name(model, chart or next(iter(model.charts)))
    return Exploration(model, first, float(width), reading)


def _chart_name(model: PageModel, name: str) -> str:
    if name not in model.charts:
        raise InputError(f"`chart` must be one of {', '.join(model.charts)}, not {name[:40]!r}")
    return name
