"""Presents the answer for one regime."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import accumulate
from typing import Any

import sympy

from ratecalc.formulas.aliases import Alias
from ratecalc.formulas.evaluate import value_at
from ratecalc.orders.algebra.factored_constants import product
from ratecalc.orders.algebra.order import Order
from ratecalc.orders.problem import Problem
from ratecalc.orders.solve.case import Case, Limit, Range
from ratecalc.render import json_values
from ratecalc.render.document import (
    INFINITY,
    Block,
    Display,
    Inline,
    Line,
    Math,
    Proof,
    Tabular,
    decimal,
    flat,
    listed,
    math,
    say,
)
from ratecalc.render.prose import condition, relation, sentence
from ratecalc.render.views.minima import minimum as formula_view
from ratecalc.render.views.minima.expansion import vanishing

from . import proof

_LONGEST_EXACT_NUMBER = 16
_NO_DECAY = "The bound does not tend to 0, even at its minimum."


def blocks(case: Case, problem: Problem, explain: bool) -> list[Block]:
    if case.outcome == "undecided":
        return [say(f"This case is not decided: {case.reason}.")]
    if case.reason:
        return [say(f"There is no answer: {case.reason}.")]
    if case.minimum:
        return formula_view.blocks(case, problem, explain) + _in_orders(case, problem, explain)
    problem = case.in_gaps or problem
    if case.reducible:
        opening = say(
            "The bound does not tend to 0, even at its minimum. It tends to its constant term ",
            math(problem.constant_term),
            ", and what follows is for the rest of it.",
        )
        return [opening, *blocks(case.reducible, problem.reducible, explain)]
    found = _optimum(case, case.rate, problem) if case.rate else _no_minimiser(case, problem)
    if explain:
        for argument in case.certificate:
            where = [say("For ", condition(argument.when), ".")] if case.certificate[1:] else []
            found.append(Proof([*where, *proof.proof(argument)]))
    return found


def _in_orders(case: Case, problem: Problem, explain: bool) -> list[Block]:
    """The rate, after a minimum's formula. A choice of order 1 says nothing, and may be a pole."""
    if not (case.certificate and case.is_by_calculus and case.rate):
        return []
    if not (case.reducible or any(any(order.exponents) for order in case.choice.values())):
        rate: Line = [] if case.has_constant_rate else ["The rate is ", math(case.rate), ". "]
        return [say(rate, _NO_DECAY)] if not case.tends_to_zero else [say(rate)]
    return [
        say("In orders alone:"),
        *blocks(replace(case, minimum=None, minimiser={}), problem, explain),
    ]


def _no_minimiser(case: Case, problem: Problem) -> list[Block]:
    moves = [
        math(quantity, "->", INFINITY if power > 0 else 0, large=problem.large)
        for quantity, power in case.direction.items()
    ]
    return [
        say(
            "There is no minimiser. At any fixed, large enough ",
            math(problem.large),
            ", the bound tends to 0 as ",
            listed(moves),
            " at suitable speeds" if len(moves) > 1 else "",
            ". A term that grows that way, or a constraint, may be missing.",
        )
    ]


def _optimum(case: Case, rate: Order, problem: Problem) -> list[Block]:
    large = problem.large
    is_pinned = bool(case.minimiser or case.limit or (case.constants and case.constants.choice))
    # Within a range of orders, the constant in a constant rate still depends on the choice.
    range_label = "same order on" if case.has_constant_rate else "optimal range"
    rows: list[list[Any]] = [
        [range_label, _range(x, case.ranges[x.name])]
        for x in problem.variables
        if x.name in case.ranges
    ]
    is_one_of_many = case.ranges and not (is_pinned and len(problem.variables) == 1)
    label = "for instance" if is_one_of_many else "choice"
    rows += [[label, choice(x, case)] for x in problem.variables]
    own = (y for x in problem.variables if isinstance(x, Alias) for y in x.meaning.free_symbols)
    rows += [["that is", choice(y, case)] for y in own if y.name in case.example]
    rows.append(["rate", math(rate)])
    binding = [math(term, large=large) for term in case.binding]
    binding += [relation(constraint.relation, large) for constraint in case.binding_constraints]
    rows.append(["binding", listed(binding)])
    return [Tabular(rows), *_remarks(case, problem), *_constants(case, rate, problem)]


def choice(x: sympy.Symbol, case: Case) -> list[Inline]:
    """A variable's choice, with as much as it takes for the bound to attain its rate there."""
    if case.reducible:
        return choice(x, case.reducible)
    order = case.choice[x.name]
    large = order.large
    if x.name in case.minimiser or x.name in case.example:
        return [math(x, "=", case.in_full(x.name), large=large)]
    if case.has_constant_rate and case.constants and case.constants.is_exact:
        constant = case.constants.choice.get(x.name)
        if constant is not None:
            return [math(x, "~=", _term(constant, order))]
    argument = case.certificate[0]
    exponentials = [
        math(meaning, "~", flat(argument.certificate.choice[u].as_expression(), large), large=large)
        for u, meaning in argument.attained_on.meanings.items()
        if meaning.has(x) and not case.has_constant_rate
    ]
    return [math(x, "~", order), *([", with ", *listed(exponentials)] if exponentials else [])]


def _remarks(case: Case, problem: Problem) -> list[Block]:
    found: list[Block] = []
    if case.ranges and len(problem.variables) > 1:
        found.append(say("Each range is for one variable, with the others chosen to suit it."))
    if case.minimiser:
        found.append(
            say("That choice is the exact minimiser once ", math(problem.large), " is large.")
        )
    moves: Iterable[Line] = (
        [math(x), " grows" if case.falls_towards[x.name] > 0 else " shrinks"]
        for x in problem.variables
        if x.name in case.falls_towards
    )
    found += sentence("The bound keeps falling as ", moves, ", so it has no exact minimiser.")
    if not case.tends_to_zero:
        found.append(say(_NO_DECAY))
    if case.limit:
        found += _limit(case, case.limit)
    elif case.has_constant_rate:
        if not (case.constants and case.constants.is_exact):
            found.append(say("The least constant was not found, and this choice may miss it."))
    elif not case.is_complete and not any(span.provided for span in case.ranges.values()):
        found.append(say("The rate is proved optimal, but other choices may attain it too."))
    argument = case.certificate[0]
    if (argument.attained_on.meanings or argument.steep_tail) and not case.has_constant_rate:
        ends = ", at the ends of a range too" if case.ranges else ""
        found.append(say(f"Under an exponential the order alone is not enough{ends}."))
    return found


def _limit(case: Case, limit: Limit) -> list[Block]:
    variables, large = limit.problem.variables, limit.problem.large
    limits = [relation(constraint.relation, large) for constraint in limit.problem.constraints]
    units: list[Line] = [
        [math(x), " in units of ", math(case.choice[x.name])]
        for x in variables
        if any(case.choice[x.name].exponents)
    ]
    found: list[Block] = [
        say(
            "Its minimum tends to the infimum over ",
            listed(map(math, variables)),
            [", with ", *listed([*units, *limits]), ","] if units or limits else "",
            " of",
        ),
        Display(math(limit.problem.formula, large=large)),
    ]
    if limit.found and limit.found.value is not None:
        at = listed(math(x, "=", decimal(limit.found.choice[x.name])) for x in variables)
        found.append(say("A numerical search finds ", decimal(limit.found.value), " at ", at, "."))
    return found


def _range(x: sympy.Symbol, span: Range) -> list[Inline]:
    if span.low and span.high:
        shown: Inline = math(span.low, "<~", x, "<~", span.high)
    elif span.low or span.high:
        shown = math(x, ">~", span.low) if span.low else math(x, "<~", span.high)
    else:
        return ["any ", math(x)]
    provided = listed(math(log, "~", order) for log, order in span.provided.items())
    return [shown, *([" with ", *provided] if provided else [])]


def _constants(case: Case, rate: Order, problem: Problem) -> list[Block]:
    if case.constants is None:
        return []
    sign = "~=" if case.constants.is_exact else "~"
    named = [x for x in problem.variables if x.name in case.constants.choice]
    lines = [
        math(x, sign, _term(case.constants.choice[x.name], case.choice[x.name])) for x in named
    ]
    lines.append(math(Math("minimum", r"\min"), sign, _term(case.constants.rate, rate)))
    if case.constants.is_exact:
        opening = "With leading constants, where each ratio of the two sides tends to 1:"
    elif any(c.free_symbols for c in (case.constants.rate, *case.constants.choice.values())):
        opening = "With the other symbols, up to factors that depend on the exponents alone:"
    else:
        return []
    full = case.constants.approached_at
    at = (math(x, "=", full[x.name], large=rate.large) for x in problem.variables if x.name in full)
    return [
        say(opening),
        *(Display(line, "." if line is lines[-1] else ",") for line in lines),
        *sentence("That constant is approached at ", at),
    ]


def _term(constant: sympy.Expr, order: Order) -> Math:
    """A constant times an order. A number that is long to write exactly is rounded."""
    large = order.large
    if constant == 1:
        return math(order)
    if constant.is_number and len(math(constant).text) > _LONGEST_EXACT_NUMBER:
        shown = decimal(value_at(constant, {}))
    elif (2 * order.power).is_Integer and order.log.is_Integer and order.loglog == 0:
        return math(product(constant, order.expression), large=large)
    else:
        shown = math(constant, large=large)
        if constant.is_Add or _ends_in_quotient(shown.text):
            fenced = rf"\left({shown.latex}\right)" if constant.is_Add else shown.latex
            shown = Math(f"({shown.text})", fenced)
    if order.expression == 1:
        return shown
    rest = flat(order.expression, large)
    return Math(f"{shown.text} {rest.text}", rf"{shown.latex}\,{rest.latex}")


def _ends_in_quotient(text: str) -> bool:
    """Whether a factor written after the text could be read as part of a denominator."""
    depths = accumulate((letter == "(") - (letter == ")") for letter in text)
    return ("/", 0) in zip(text, depths, strict=True)


def as_json(case: Case, large: sympy.Symbol) -> dict[str, Any]:
    constants = case.constants and {
        "choice": _formulas(case.constants.choice, large),
        "rate": json_values.formula(case.constants.rate, large),
        "exact": case.constants.is_exact,
        "approached_at": _formulas(case.constants.approached_at, large),
    }
    content: dict[str, Any] = {
        "when": json_values.expression(case.when),
        "outcome": case.outcome,
        "reason": case.reason or None,
        "choice": {x: json_values.order(order) for x, order in case.choice.items()},
        "rate": json_values.order(case.rate),
        "tends_to_zero": case.tends_to_zero,
        "binding": [json_values.expression(term) for term in case.binding],
        "binding_constraints": [
            json_values.expression(c.relation) for c in case.binding_constraints
        ],
        "ranges": {x: _range_json(span) for x, span in case.ranges.items()},
        "complete": case.is_complete,
        "constants": constants,
        "example": _formulas(case.example, large),
        **_exact_json(case),
        **_gaps_json(case),
        "limit": case.limit and _limit_json(case.limit),
        "falls_towards": dict(case.falls_towards),
        "direction": {json_values.expression(x): sign for x, sign in case.direction.items()},
        "certificate": [proof.as_json(argument) for argument in case.certificate],
        "reducible": case.reducible and as_json(case.reducible, large),
    }
    if case.minimum and case.minimum.certificate.kind == "expansion":
        content["vanishing"] = json_values.expression(vanishing(case.minimum.certificate, large))
    if case.minimum and not case.certificate:
        content["certificate"] = [content["minimum_certificate"]]
    return content


def _formulas(named: Mapping[str, sympy.Expr], large: sympy.Symbol) -> dict[str, Any]:
    return {name: json_values.formula(value, large) for name, value in named.items()}


def _exact_json(case: Case) -> dict[str, Any]:
    """`minimum` and `minimiser`, where orders are not the whole answer."""
    if case.minimum:
        return formula_view.as_json(case)
    minimum, minimiser = None, dict(case.minimiser)
    if case.has_constant_rate and case.constants and case.constants.is_exact:
        minimum = json_values.expression(case.constants.rate)
        minimiser |= {name: case.in_full(name) for name in case.constants.choice}
    minimiser = {name: json_values.expression(value) for name, value in minimiser.items()}
    keys = {"minimum": minimum, "minimiser": minimiser, "claim": minimum and "ratio"}
    return {key: value for key, value in keys.items() if value}


def _gaps_json(case: Case) -> dict[str, Any]:
    """Where gamma tends to 1: the order of 1 - gamma under a key of its own, and gamma in full."""
    if case.in_gaps is None:
        return {}
    gaps = [x.name for x in case.in_gaps.variables if isinstance(x, Alias)]
    own = [name for name in case.choice if name not in gaps]
    content: dict[str, Any] = {
        "choice": {name: json_values.order(case.choice[name]) for name in own},
        "gaps": {name: json_values.order(case.choice.get(name)) for name in gaps},
    }
    if case.rate and not case.minimum:
        content["minimiser"] = {name: json_values.expression(case.in_full(name)) for name in own}
        is_sharp = case.constants and case.constants.is_exact
        if not case.has_constant_rate:
            factor = case.constants.rate if case.constants and is_sharp else 1
            content["minimum"] = json_values.expression(factor * case.rate.expression)
            content["claim"] = "ratio" if is_sharp else "order"
    return content


def _limit_json(limit: Limit) -> dict[str, Any]:
    return {
        "formula": json_values.formula(limit.problem.formula, limit.problem.large),
        "constraints": [json_values.expression(c.relation) for c in limit.problem.constraints],
        "numeric": limit.found and json_values.point(limit.found),
    }


def _range_json(span: Range) -> dict[str, Any]:
    provided = {
        json_values.expression(log): json_values.order(o) for log, o in span.provided.items()
    }
    return {
        "low": json_values.order(span.low),
        "high": json_values.order(span.high),
        "provided": provided,
    }
