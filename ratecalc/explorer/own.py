"""The model of the page for the user's own bound."""

from __future__ import annotations

import shlex
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import sympy

from ratecalc.errors import InputError
from ratecalc.formulas.aliases import Alias
from ratecalc.formulas.numbers import Number
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.assumptions import Assumptions, condition, condition_text
from ratecalc.orders.algebra.signs import by_sign
from ratecalc.orders.balance import Balance
from ratecalc.orders.problem import Problem
from ratecalc.orders.solve.case import Case
from ratecalc.render import prose
from ratecalc.render.document import Heading, math
from ratecalc.render.views.bounds import balance as balance_view
from ratecalc.render.views.bounds import case as case_view

from . import scripts, trees
from .controls import Menu, Slider, starts_of
from .markup import notations
from .model import PageModel, Passage
from .own_sliders import large_slider, parameter_sliders
from .start import Start
from .statement import statement
from .trees import order, tree


def own_model(result: Balance, start: Start) -> PageModel:
    """The page as it was made, and then with its controls moved as a reader would move them."""
    model, moved = _as_made(result, start.first), start.moved
    controls = [c.moved_to(moved[c.name]) if c.name in moved else c for c in model.controls]
    return replace(model, controls=controls, moved=tuple(moved))


def _as_made(result: Balance, start: Mapping[str, Number]) -> PageModel:
    problem, cases = result.problem, result.cases
    facts = [
        (a.xreplace(result.values), op, b.xreplace(result.values)) for a, op, b in result.assumed
    ]
    formulas = [*problem.expressions, *(side for a, _, b in facts for side in (a, b))]
    parameters = {x for formula in formulas for x in formula.free_symbols} - problem.varying
    assumptions = Assumptions.of(parameters, facts, problem.positive_constants)
    assumed = sympy.And(
        *(condition([box]) for box in assumptions.boxes),
        *(sympy.Gt(constant, 0, evaluate=False) for constant in problem.positive_constants),
    )
    axes = _axes(cases, parameters)
    sliders = parameter_sliders(assumptions, _in_exponents(problem) | set(axes), cases, start)
    in_bound = {x.name for part in problem.expressions for x in part.free_symbols}
    controls: list[Slider | Menu] = [
        *(slider if slider.name in in_bound else replace(slider, option="") for slider in sliders),
        large_slider(problem.large, start),
        *_menus(problem, [x.name for x in axes], start),
    ]
    if len({control.name for control in controls}) < len(controls):
        raise InputError("no symbol may be named x-axis, y-axis or plot-against")
    charts = {"tradeoff": "The trade-off", "rate": f"The bound against {problem.large}"}
    if axes:
        charts |= {"phases": "The regimes", "exponent": "The rate's exponent"}
    *opening, conventions = balance_view.document(replace(result, cases=()), explain=False)
    model = PageModel(
        title="A bound and its regimes",
        opening=opening,
        closing=[conventions],
        controls=controls,
        charts=charts,
        large=problem.large,
        command=_command(problem),
        first=starts_of(controls, start),
        fixed={x.name: plain(value) for x, value in result.values.items()},
        assumed=assumed,
        regimes=[_passage(number, case, problem) for number, case in enumerate(cases, 1)],
        formulas={
            "kind": "own",
            **_formulas(problem),
            "regimes": [_regime(case, problem) for case in cases],
            "axes": [x.name for x in axes],
            "outside": f"These values are outside the assumptions: {condition_text(assumed)}.",
        },
    )
    if len(axes) < 3 or {"x-axis", "y-axis"} & {*start}:
        return model
    pair = scripts.evaluate("richestAxes(data.model)", model=model.as_data())
    menus = _menus(problem, [*dict.fromkeys([*pair, *(x.name for x in axes)])], start)
    return replace(model, controls=[*controls[: -len(menus)], *menus])


def _axes(cases: Collection[Case], parameters: Collection[sympy.Symbol]) -> list[sympy.Symbol]:
    """The parameters that decide the regime, and then those that only move the rate."""
    deciding = {x for case in cases for x in case.when.free_symbols}
    rates = [rate for case in cases if (rate := (case.reducible or case).rate)]
    moving = {x for rate in rates for exponent in rate.exponents for x in exponent.free_symbols}
    found = [x for x in parameters if x in deciding | moving]
    return sorted(found, key=lambda x: (x not in deciding, x.name))


def _in_exponents(problem: Problem) -> set[sympy.Symbol]:
    powers = (power for part in problem.expressions for power in part.atoms(sympy.Pow))
    return {x for power in powers for x in power.exp.free_symbols}


def _menus(problem: Problem, axes: list[str], start: Mapping[str, Number]) -> list[Menu]:
    menus = [
        ("plot-against", "trade-off in", [x.name for x in problem.variables], 0),
        ("x-axis", "regimes: across", axes, 0),
        ("y-axis", "regimes: up", axes, 1),
    ]
    return [
        Menu(name, label, str(start.get(name, choices[usual])), tuple(choices))
        for name, label, choices, usual in menus
        if len(choices) > 1
    ]


def _formulas(problem: Problem) -> dict[str, Any]:
    formula, limits = problem.formula, (*problem.constraints, *problem.conventions)
    terms = sympy.Add.make_args(formula)
    moving = formula.as_independent(*problem.variables, as_Add=True)[1]
    steps = (s for part in problem.expressions for s in part.atoms(sympy.floor, sympy.ceiling))
    return {
        "variables": [{"name": x.name, **notations(math(x))} for x in problem.variables],
        "bound": tree(formula),
        # In floats, a large constant term would hide all that the variables change. In
        # 1 - exp(-x) it is what keeps the rest positive, so it stays.
        "moving": tree(moving) if by_sign(formula)[1] == 0 else None,
        "has_steps": any(step.has(*problem.variables) for step in steps),
        "reducible": tree(problem.reducible.formula),
        "terms": [
            {
                "text": plain(term, problem.large),
                "formula": tree(term),
                "is_constant": not term.has(*problem.varying),
            }
            for term in terms
        ],
        "limits": [{"ratio": tree(c.ratio), "is_equality": c.is_equality} for c in limits],
    }


def _regime(case: Case, problem: Problem) -> dict[str, Any]:
    inner = case.reducible or case
    return {
        "when": trees.condition(case.when),
        "text": condition_text(case.when),
        "reason": inner.reason or "the bound has no minimiser",
        "is_reducible": case.reducible is not None,
        "rate": inner.rate and order(inner.rate),
        "choice": [tree(case.in_full(x.name)) for x in (problem.variables if inner.rate else ())],
        "statement": inner.rate and statement(case, problem),
    }


def _passage(number: int, case: Case, problem: Problem) -> Passage:
    named = [f"Regime {number}: ", *prose.condition(case.when)]
    heading = Heading("The optimum" if case.when == sympy.true else named)
    return Passage(case.when, [heading, *case_view.blocks(case, problem, explain=False)])


def _command(problem: Problem) -> str:
    """The matching command. It needs no --assume, since the sliders set every parameter."""
    # Opaque quantities go by their Python names, as plain text can't hold their LaTeX.
    symbols = {x for part in problem.expressions for x in part.free_symbols}
    names = {x: sympy.Symbol(x.name) for x in symbols if not isinstance(x, Alias)}
    limits = (c.map(lambda side: side.xreplace(names)) for c in problem.constraints)
    options = [
        ("--over", ",".join(x.name for x in problem.variables)),
        *([("--large", problem.large.name)] if problem.large.name != "n" else []),
        *(("--subject-to", str(constraint)) for constraint in limits),
    ]
    words = [word for option in options for word in option]
    formula = plain(problem.formula.xreplace(names), problem.large)
    return shlex.join(["ratecalc", "balance", formula, *words])
