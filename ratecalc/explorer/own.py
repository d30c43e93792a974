"""The model of the page for the user's own bound, or chain of lemmas."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.aliases import unaliased
from ratecalc.formulas.numbers import Number
from ratecalc.formulas.printing import plain
from ratecalc.orders.solve.case import Minimum
from ratecalc.orders.uniform.case import UniformCase
from ratecalc.render.document import Line, Math, math

from . import answers, scripts
from .controls import Control, Menu, Slider, Zoom, starts_of
from .lemmas import LEMMAS_CHART, lemma_data
from .markup import notations, parts, symbol
from .model import PageModel, assumption
from .own_sliders import large_slider, parameter_sliders, target_slider
from .start import Start
from .subject import Subject

_SIZES_BY_CUSTOM = ("n", "T", "N", "m", "t", "K", "k")
_USUAL_TARGET = sympy.Rational(1, 100)
_ZOOMS = {"phases": ("x-axis", "y-axis"), "leads": ("leads-x", "leads-y")}


def own_model(subject: Subject, start: Start) -> PageModel:
    """The page as it was made, and then with its controls moved as a reader would move them."""
    model, moved = _as_made(subject, start.first), start.moved
    controls = [c.moved_to(moved[c.name]) if c.name in moved else c for c in model.controls]
    return replace(model, controls=controls, moved=tuple(moved))


def _as_made(subject: Subject, start: Mapping[str, Number]) -> PageModel:
    large, axes, sizes = subject.large, _axes(subject), _sizes(subject)
    sliders = _sliders(subject, axes, sizes, start)
    leads = None
    with suppress(*[Undecided] * bool(subject.cases)):  # it may hold a function that no tree has
        leads = answers.leads(subject)
    symbols = {x.name: x for x in (*subject.parameters, *subject.variables, *sizes)}
    target = "target-value" if "target" in symbols else "target"
    charts = _charts(subject, axes, sizes, bool(leads))
    if "samples" in charts:
        sliders.append(target_slider(target, _usual_target(subject, sliders), start))
    across = [x.name for x in (*sizes[:1], *sorted(subject.parameters - {*sizes[:1]}, key=str))]
    choices = {"phases": [x.name for x in axes], "leads": across if leads else []}
    formulas = {
        "choices": choices,
        "kind": "own",
        "large": large and {"name": large.name, **notations(_as_base(large))},
        "variables": [{"name": x.name, **notations(math(x))} for x in subject.variables],
        "symbols": {name: parts(symbol(x)) for name, x in symbols.items()},
        "problems": [answers.problem(each, large) for each in subject.solutions],
        "regimes": answers.regimes(subject),
        "leads": leads,
        "lemmas": subject.derived and lemma_data(subject.derived),
        "sizes": [x.name for x in sizes],
        "target": target if "samples" in charts else None,
    }
    zooms = [Zoom(name, menus) for name, menus in _ZOOMS.items() if name in charts]
    zooms = [zoom.moved_to(start.get(zoom.name, "")) for zoom in zooms]

    def model_with(choices: Mapping[str, list[str]]) -> PageModel:
        controls: list[Control] = [*sliders, *_menus(subject, sizes, choices, start), *zooms]
        if len({control.name for control in controls}) < len(controls):
            raise InputError("no symbol may be named as one of the page's menus, such as x-axis")
        return PageModel(
            title=subject.title,
            opening=subject.opening,
            closing=subject.closing,
            controls=controls,
            charts=charts,
            command=subject.command,
            formulas=formulas,
            first=starts_of(controls, start),
            fixed=[[symbol(x), f" = {plain(value)}"] for x, value in subject.values.items()],
            assumed=[*map(assumption, subject.conditions)],
            regimes=answers.passages(subject, bool(leads)),
        )

    model = model_with(choices)
    open_ = [
        name
        for name, menus in _ZOOMS.items()
        if name in charts and len(choices[name]) > 2 and not {*menus} & {*start}
    ]
    if not open_:
        return model
    richest = "data.charts.map((chart) => richestAxes(data.model, chart))"
    pairs = zip(open_, scripts.evaluate(richest, model=model.data, charts=open_), strict=True)
    return model_with(choices | {k: [*dict.fromkeys([*pair, *choices[k]])] for k, pair in pairs})


def _as_base(large: sympy.Symbol) -> Math:
    """What is large may be a formula, such as 1/delta, which needs brackets under a power."""
    shown = math(large)
    is_name = unaliased(large).is_Symbol
    return shown if is_name else Math(f"({shown.text})", rf"\left({shown.latex}\right)")


def _sliders(
    subject: Subject,
    axes: Sequence[sympy.Symbol],
    sizes: Sequence[sympy.Symbol],
    start: Mapping[str, Number],
) -> list[Slider]:
    cases: Sequence[Any] = subject.cases or _uniform(subject)
    solved = sympy.Or(*(case.when for case in cases if case.outcome == "optimum"))
    even = _in_exponents(subject) | {*axes}
    size = sizes[0] if sizes and sizes[0].name.partition("_")[0] in _SIZES_BY_CUSTOM else None
    given = (subject.assumptions, subject.conditions, even, size, solved, start)
    settable = {x.name for x in subject.settable}
    sliders = [
        s if s.name in settable else replace(s, option="") for s in parameter_sliders(*given)
    ]
    if subject.large:
        sliders.append(large_slider(subject.large, start, "" if subject.derived else "--n "))
    return sliders


def _uniform(subject: Subject) -> list[UniformCase]:
    return [case for solution in subject.solutions for case in solution.uniform]


def _axes(subject: Subject) -> list[sympy.Symbol]:
    """The parameters that decide the regime, and then those that only move the rate."""
    if not subject.large:
        return []
    deciding = {x for case in subject.cases for x in case.when.free_symbols}
    rates = [rate for case in subject.cases if (rate := answers.inner(case).rate)]
    moving = {x for rate in rates for exponent in rate.exponents for x in exponent.free_symbols}
    found = [x for x in subject.parameters if x in deciding | moving]
    return sorted(found, key=lambda x: (x not in deciding, x.name))


def _in_exponents(subject: Subject) -> set[sympy.Symbol]:
    powers = (power for part in subject.formulas for power in part.atoms(sympy.Pow))
    return {x for power in powers for x in power.exp.free_symbols}


def _sizes(subject: Subject) -> list[sympy.Symbol]:
    """The large parameter or, with none, each that may make the minimum fall as it grows."""
    if subject.large:
        return [subject.large]
    minima = [case.minimum for case in subject.cases if case.minimum]
    stated: list[Minimum | UniformCase] = [*minima, *_uniform(subject)]
    terms = [term for each in stated for term in each.terms]
    parts = [sympy.powdenest(term, force=True).as_numer_denom()[1] for term in terms]
    parts += (power for term in terms for power in term.atoms(sympy.exp))
    falling = {x for part in parts for x in part.free_symbols} & subject.assumptions.positive
    ranks = {name: rank for rank, name in enumerate(_SIZES_BY_CUSTOM)}
    last = len(ranks)
    found = falling - _in_exponents(subject)
    return sorted(found, key=lambda x: (ranks.get(x.name.partition("_")[0], last), x.name))


def _charts(
    subject: Subject, axes: Sequence[sympy.Symbol], sizes: Sequence[sympy.Symbol], has_leads: bool
) -> dict[str, Line]:
    cases = [answers.inner(case) for case in subject.cases]
    has_values = not all(each.is_lower for each in subject.solutions)
    has_rates = any(case.rate for case in cases)
    falls = not subject.large or any(case.tends_to_zero is not False for case in cases)
    size = symbol(sizes[0]) if len(sizes) == 1 else "a size"
    offered: dict[str, tuple[Line, object]] = {
        "tradeoff": ("The trade-off", has_values and subject.variables),
        "rate": (["The bound against ", size], has_values and sizes),
        "phases": ("The regimes", axes and len(cases) > 1),
        "powers": ("The exponent's map", has_rates and axes[1:] and len(cases) == 1),
        "exponent": ("The rate's exponent", has_rates and axes),
        "leads": ("Which term leads", has_leads),
        "samples": ("Samples for the target", has_values and sizes and falls),
        "lemmas": (LEMMAS_CHART, subject.derived and subject.derived.attribution),
    }
    charts = {name: title for name, (title, is_shown) in offered.items() if is_shown}
    if not charts:
        raise InputError("this has nothing to tune and no exponent that moves, so nothing to draw")
    return charts


def _usual_target(subject: Subject, sliders: Sequence[Slider]) -> sympy.Rational:
    """A little above the constant term, which no sample size gets below."""
    starts = {each.name: each.start for each in sliders}
    floor = subject.solutions[0].problem.constant_term if subject.large else sympy.S.Zero
    floor = floor.xreplace({x: starts[x.name] for x in floor.free_symbols})
    is_usable = floor.is_real and 0 < floor < 10**99
    return _USUAL_TARGET + (sympy.Rational(str(floor.evalf(4))) if is_usable else 0)


def _menus(
    subject: Subject,
    sizes: Sequence[sympy.Symbol],
    choices: Mapping[str, list[str]],
    start: Mapping[str, Number],
) -> list[Menu]:
    about = "regimes" if subject.cases[1:] else "exponent"
    menus = [
        ("plot-against", "trade-off in", [x.name for x in subject.variables], 0),
        ("x-axis", f"{about}: across", choices["phases"], 0),
        ("y-axis", f"{about}: up", choices["phases"], 1),
        ("leads-x", "leading term: across", choices["leads"], 0),
        ("leads-y", "leading term: up", choices["leads"], 1),
        ("sample-size", "sample size", [x.name for x in sizes], 0),
    ]
    return [
        Menu(name, label, str(start.get(name, choices[usual])), tuple(choices))
        for name, label, choices, usual in menus
        if len(choices) > 1
    ]
