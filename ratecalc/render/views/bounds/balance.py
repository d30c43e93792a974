"""Presents the answer of `balance`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import sympy

from ratecalc.formulas.evaluate import value_at
from ratecalc.orders.balance import Balance
from ratecalc.orders.problem import Constraint, Problem
from ratecalc.orders.solve.own_choice import OwnChoice
from ratecalc.orders.uniform.answer import NO_LARGE, declared_positive
from ratecalc.orders.uniform.elasticity import is_positive
from ratecalc.render import json_values
from ratecalc.render.document import (
    INFINITY,
    Block,
    Display,
    Heading,
    Inline,
    Tabular,
    decimal,
    flat,
    listed,
    math,
    say,
)
from ratecalc.render.prose import condition, relation, sentence, settings
from ratecalc.render.views.minima import minimum

from . import case as one_case
from . import reading, uniform, uniform_json
from .lemma import Question

if TYPE_CHECKING:
    from ratecalc.orders.numeric.optimum import FoundPoint, NumericOptimum


def document(result: Balance, explain: bool) -> list[Block]:
    problem, large = result.problem, result.problem.large
    everything = replace(problem, large=NO_LARGE)
    question = Question(everything, result.assumed, declared_positive(everything, result.assumed))
    is_said = result.uniform and all(case.is_exact for case in result.uniform)
    if is_said and (large == NO_LARGE or problem.variables[1:]):  # the exact minimum, once
        in_orders = (
            replace(c, minimum=None, minimiser={}) if c.is_by_calculus else c for c in result.cases
        )
        result = replace(result, cases=() if large == NO_LARGE else tuple(in_orders))
    lemmas: list[Block] = []
    if explain and large == NO_LARGE and any(case.outcome == "optimum" for case in result.uniform):
        lemmas = uniform.lemmas(result.uniform, question)
        if not result.cases:
            return reading.before_lemmas(result.reading, result.formula) + lemmas
    given = [*settings(result.values), *map(relation, result.assumed)]
    limits = [relation(constraint.relation, large) for constraint in problem.constraints]
    blocks: list[Block] = [
        say(
            "Minimise over ",
            listed(map(math, problem.variables)),
            [", subject to ", *listed(limits)] if limits else "",
            [", with ", *listed(given)] if given else "",
            _scope(result),
        ),
        Display(math(result.formula, large=large)),
        *reading.blocks(result.reading),
    ]
    is_shared = result.cases[1:] and all(c.is_by_calculus and c.certificate for c in result.cases)
    for case in result.cases:
        if case.when != sympy.true:
            blocks.append(Heading(["If ", *condition(case.when), ":"]))
        own = replace(case, minimum=None, minimiser={}) if is_shared else case
        blocks += one_case.blocks(own, problem, explain)
    if is_shared:
        blocks += [Heading("In every case:"), *minimum.blocks(result.cases[0], problem, explain)]
    for verdict in result.at:
        blocks.append(say(_opening(result, verdict), choice_verdict(verdict, large)))
    if result.numeric:
        blocks += _numeric(result.numeric, problem, result.cases[0].in_gaps)
    if result.uniform and result.cases and large == NO_LARGE:
        blocks.append(Heading("Within constant factors, for all values of the parameters:"))
        blocks += lemmas or uniform.blocks(result.uniform, question)
    elif result.uniform and result.cases:
        positive = (math(constant, ">", 0) for constant in question.positive)
        unstated = listed(p for p in positive if p not in _conventions(result))
        opening = ["For all values of the parameters", *([" with ", *unstated] if unstated else [])]
        blocks += uniform.aside(result.uniform, question, opening)
    else:
        blocks += uniform.blocks(result.uniform, question)
    return blocks + sentence("Conventions: ", _conventions(result))


def _scope(result: Balance) -> list[Inline]:
    large = result.problem.large
    claims = {case.minimum.claim for case in result.cases if case.minimum}
    is_by_calculus = any(case.is_by_calculus and not case.certificate for case in result.cases)
    if large != NO_LARGE and (not is_by_calculus or "expansion" in claims):
        return [", as ", math(large, "->", INFINITY), ":"]
    return [":" if claims & {"expansion", "digits"} else ", for all values of the parameters:"]


def _conventions(result: Balance) -> list[Inline]:
    problem = result.problem
    stated = (c for c in problem.conventions if result.assumed or not _always_holds(c))
    limits = [relation(constraint.relation, problem.large) for constraint in stated]
    limits += [math(constant, ">", 0) for constant in declared_positive(problem, result.assumed)]
    has_parameters = any(part.free_symbols - problem.varying for part in problem.expressions)
    unless = " unless assumed otherwise" if result.assumed else ""
    signs = f"parameters are positive{unless}" if has_parameters else "variables are positive"
    return [*limits, signs]


def _always_holds(convention: Constraint) -> bool:
    """As exp(-eta) <= 1 does, where every symbol is positive."""
    return isinstance(convention.ratio, sympy.exp) and is_positive(-convention.ratio.exp)


def _opening(result: Balance, verdict: OwnChoice) -> list[Inline]:
    large = result.problem.large
    chosen = listed(math(x, "=", value, large=large) for x, value in result.chosen.items())
    rest = " (the rest at their best)" if len(result.chosen) < len(result.problem.variables) else ""
    where = [] if verdict.when == sympy.true else [", if ", *condition(verdict.when), ","]
    return ["Your choice ", *chosen, rest, *where]


def choice_verdict(verdict: OwnChoice, large: sympy.Symbol) -> list[Inline]:
    if verdict.growth is None:
        return [f" is not allowed: {verdict.objection}."]
    gives: list[Inline] = [" gives ", flat(verdict.growth, large)]
    if verdict.above is not None:
        gives += [" above ", math(verdict.above)]
    if not verdict.is_optimal:
        factor: list[Inline] = [" by a factor of ", math(verdict.excess)] if verdict.excess else []
        return [*gives, ", which misses the optimum", *factor, "."]
    excess = verdict.constant_excess
    if excess is None:
        return [*gives, ", the optimal order."]
    if excess == 1:
        return [*gives, ", the optimal order and constant."]
    shown = decimal(value_at(excess, {})) if excess.is_number else math(excess)
    return [*gives, ", the optimal order, and in the limit ", shown, " times the minimum."]


def _numeric(numeric: NumericOptimum, problem: Problem, in_gaps: Problem | None) -> list[Block]:
    named = {x.name: x for x in (*problem.variables, *(in_gaps or problem).variables)}

    def row(name: str, point: FoundPoint) -> list[Inline]:
        cells = [math(v) if isinstance(v, int) else decimal(v) for v in point.choice.values()]
        return [name, *cells, "not allowed" if point.value is None else decimal(point.value)]

    blocks: list[Block] = [
        say("At ", math(problem.large, "=", numeric.n), ", by numerical search:"),
        Tabular(
            [row("best found", numeric.best), row("asymptotic choice", numeric.asymptotic)],
            header=["", *(math(named[x]) for x in numeric.best.choice), "bound"],
        ),
    ]
    if numeric.is_flat:
        blocks.append(say("The bound is no larger with a variable 1000 times larger or smaller."))
    elif not numeric.is_settled:
        blocks.append(say("That is where the search ended: a minimiser may have other digits."))
    return blocks


def as_json(result: Balance) -> dict[str, Any]:
    problem, large = result.problem, result.problem.large
    conventions = [constraint.relation for constraint in problem.conventions]
    conventions += [sympy.Gt(c, 0, evaluate=False) for c in problem.positive_constants]
    content: dict[str, Any] = {
        "formula": json_values.formula(result.formula, large),
        "over": [x.name for x in problem.variables],
        "large": None if large == NO_LARGE else large.name,
        "set": {x.name: json_values.expression(value) for x, value in result.values.items()},
        **json_values.question(result.assumed, problem.constraints),
        "conventions": [json_values.expression(convention) for convention in conventions],
        "cases": [one_case.as_json(case, large) for case in result.cases],
    }
    if result.uniform:
        content["uniform"] = [uniform_json.as_json(case) for case in result.uniform]
    elif large == NO_LARGE and _scope(result) != [":"]:
        from ratecalc.orders.stored.decoding import as_uniform

        content["uniform"] = [*map(as_uniform, content["cases"])]
    if result.at:
        content["at"] = [own_choice_json(verdict, large) for verdict in result.at]
    if result.numeric:
        content["numeric"] = {
            "n": json_values.number(value_at(result.numeric.n, {})),
            **json_values.point(result.numeric.best),
            "flat": result.numeric.is_flat,
            "settled": result.numeric.is_settled,
            "asymptotic": json_values.point(result.numeric.asymptotic),
        }
    return content


def own_choice_json(verdict: OwnChoice, large: sympy.Symbol) -> dict[str, Any]:
    growth, constant = (
        None if value is None else json_values.formula(value, large)
        for value in (verdict.growth, verdict.constant_excess)
    )
    return {
        "when": json_values.expression(verdict.when),
        "objection": verdict.objection or None,
        "growth": growth,
        "rate": json_values.order(verdict.rate),
        "excess": json_values.order(verdict.excess),
        "optimal": verdict.is_optimal,
        "constant_excess": constant,
        "above": None if verdict.above is None else json_values.expression(verdict.above),
    }
