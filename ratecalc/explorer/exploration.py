"""`explore`, and its result."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ratecalc.errors import InputError
from ratecalc.formulas.notation import AS_TYPED, Reading
from ratecalc.formulas.numbers import Number, exact
from ratecalc.formulas.printing import as_typed
from ratecalc.orders.balance import balance
from ratecalc.orders.inputs import (
    Formula,
    Lets,
    MacroSource,
    Name,
    Relations,
    Settings,
    as_list,
)
from ratecalc.result import Result
from ratecalc.theory.chains.derive import Derived, derive
from ratecalc.theory.sources.entropy import THEOREMS
from ratecalc.threads import one_at_a_time

from . import scripts
from .controls import Zoom
from .model import PageModel
from .own import own_model
from .paper import paper_model
from .start import Given, read_start
from .subject import of_bound, of_chain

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
        return {each.name: each.text for each in self._model.controls if each.text}

    def render(
        self, format: str = "text", *, explain: bool = False, standalone: bool = False
    ) -> str:
        """The page in `html`, or what it shows at its start in any other result's formats."""
        if format == "html":
            return scripts.page(self._model, self.figure_width)
        return super().render(format, explain=explain, standalone=standalone)

    def _repr_html_(self) -> str:
        return scripts.frame(self._model, self.figure_width)

    def figure(self, chart: str | None = None) -> Figure:
        """One of `charts` at the starting values, which it states."""
        from .figures import draw  # matplotlib is slow to import, and a page needs none

        name = _chart_name(self._model, chart or self.chart)
        drawn = scripts.chart(self._model, name)
        if "isEmpty" in drawn:
            raise InputError(f"the {name} chart has nothing to draw. {drawn['caption']}")
        return draw(drawn, self.figure_width)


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
    chain: str | os.PathLike[str] | None = None,
    large: Name | None = None,
    uniform: bool | None = None,
    set: Settings = (),
    assume: Relations = (),
    subject_to: Relations = (),
    macros: MacroSource = None,
    let: Lets = (),
    start: Given = (),
    chart: str | None = None,
    figure_width: Number = 3.25,
) -> Exploration:
    """A page with sliders for the paper's bound, `formula` minimised over `over`, or a `chain`.

    `r` to `excess` say where the paper's sliders start, and `run` adds a stored sweep. `chain` is
    as in `derive`, and `large` to `let` are as in `balance`, so a parameter in `set` gets no
    slider. `start` gives the first value of any slider or menu, by name or as a page's address.
    `chart` is the one that `figure()` draws. It and the page's saved charts are `figure_width`
    inches wide. In Jupyter the result shows as the page.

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
    of_bound_alone = {"over": over, "subject_to": subject_to, "let": let}
    of_bound_alone |= {"large": None if large == "n" else large, "uniform": uniform or None}
    shared: dict[str, Any] = {"set": set, "assume": assume, "macros": macros}
    for name, value in {**of_bound_alone, **({} if chain else shared)}.items():
        if formula is None and as_list(value):
            raise InputError(f"`{name}` is for your own bound, so it needs a FORMULA")
    if formula is not None and chain is not None:
        raise InputError("`chain` composes the bound from its lemmas, so it takes no FORMULA")
    if formula is None and chain is None:
        read = read_start([*given, *([] if n is None else [("n", n)])], start, ())
        model, reading = paper_model(read, run), AS_TYPED
    elif run is not None:
        other = "FORMULA" if chain is None else "`chain`"
        raise InputError(f"`run` draws a sweep over the paper's bound, so it takes no {other}")
    else:
        posed: dict[str, Any] = {"large": large, "subject_to": subject_to, "let": let}
        solved = (
            _derived(chain, shared)
            if formula is None
            else balance(formula, over, uniform=uniform, **posed, **shared)
        )
        reading = solved.reading
        with as_typed(reading.spellings):
            if isinstance(solved, Derived):
                subject = of_chain(solved, os.fspath(chain or ""), macros)
            else:
                subject = of_bound(solved)
            given += [] if n is None else [(subject.large.name if subject.large else "n", n)]
            symbols = {x.name for part in subject.formulas for x in part.free_symbols}
            read = read_start(given, start, symbols)
            model = own_model(subject, read)
    names = [control.name for control in model.controls]
    for name in (name for name in (*read.first, *read.moved) if name not in names):
        offered = ", ".join(each.name for each in model.controls if not isinstance(each, Zoom))
        raise InputError(f"the page has no slider {name[:40]}; it has {offered}")
    first = _chart_name(model, chart or next(iter(model.charts)))
    return Exploration(model, first, float(width), reading)


def _derived(chain: str | os.PathLike[str] | None, options: dict[str, Any]) -> Derived:
    if chain in THEOREMS:
        raise InputError(f"`chain` {chain} starts from an entropy, and has no lemmas to show")
    found = derive(chain, **options)
    assert isinstance(found, Derived)
    return found


def _chart_name(model: PageModel, name: str) -> str:
    if name == "phases" and "powers" in model.charts:
        raise InputError("with one regime there is no `chart` phases; powers maps the rate's power")
    if name not in model.charts:
        raise InputError(f"`chart` must be one of {', '.join(model.charts)}, not {name[:40]!r}")
    return name
