"""Presents the answer of `invert`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy

from ratecalc.orders.invert import Inversion
from ratecalc.orders.tail_bounds import TailAnswer
from ratecalc.orders.uniform.answer import declared_positive
from ratecalc.render import json_values
from ratecalc.render.document import Block, Display, Inline, decimal, listed, math, say
from ratecalc.render.prose import relation, rounded_up, sentence, settings

from . import reading, uniform, uniform_json
from . import tail as tails
from .lemma import Question

if TYPE_CHECKING:
    from ratecalc.orders.numeric.least_size import LeastSize


def document(result: Inversion, explain: bool) -> list[Block]:
    problem, size = result.problem, result.size
    given = [*settings(result.values), *map(relation, result.assumed)]
    limits = [relation(constraint.relation) for constraint in problem.constraints[1:]]
    tuned = listed(map(math, problem.variables[:-1]))
    blocks: list[Block] = [
        say(
            ["Find the least ", math(size)],
            [", with ", *tuned, " tuned"] if tuned else "",
            [", subject to ", *listed(limits)] if limits else "",
            [", with ", *listed(given)] if given else "",
            ", at which" if tuned or limits or given else " at which",
        ),
        Display(math(result.formula, "<=", result.target, large=size)),
        *reading.blocks(result.reading),
    ]
    # The room that the target leaves is a case of its own, and no convention.
    room, declared = problem.constraints[0].large, declared_positive(problem, result.assumed)
    question = Question(
        problem, result.assumed, [c for c in declared if c != room or not room.is_Add], size
    )
    if result.tail:
        return blocks + _of_tail(result, result.tail, question, explain)
    positive = [math(constant, ">", 0) for constant in question.positive]
    is_proved = explain and any(case.outcome == "optimum" for case in result.uniform)
    proved = uniform.lemmas(result.uniform, question) if is_proved else []
    if result.least:
        blocks += [say(_least(result.least, size, problem.variables[:-1])), *proved]
    elif proved:
        return reading.before_lemmas(result.reading, result.formula) + proved
    else:
        blocks += uniform.blocks(result.uniform, question)
    conventions: list[Inline] = [relation(c.relation) for c in problem.conventions]
    signs = "variables are positive" if result.least else "parameters are positive"
    return blocks + sentence("Conventions: ", [*conventions, *positive, signs])


def _of_tail(result: Inversion, tail: TailAnswer, question: Question, explain: bool) -> list[Block]:
    blocks: list[Block] = []
    if result.least:
        blocks.append(
            say(_least(result.least, result.size, result.problem.variables[:-1], not tail.exact))
        )
    for case in () if result.least else result.uniform:
        own = uniform.blocks([case], question)
        if case.outcome == "optimum" and tail.exact:
            is_alone = len(case.terms) == 1  # so its order would only repeat the exact value
            own = own[: case.when != sympy.true] if is_alone else own
            own += tails.exact_blocks(tail, is_alone)
        blocks += own
    if explain:
        reduced = tail.logs.problem
        inner = Question(
            reduced,
            tail.logs.given(result.assumed),
            declared_positive(reduced, result.assumed),
            result.size,
        )
        blocks += [
            *tails.reduction(tail),
            *uniform.lemmas(tail.cases, inner),
            *tails.exact_proof(tail),
        ]
    signs = "variables are positive" if result.least else "parameters are positive"
    return blocks + sentence("Conventions: ", [*map(relation, result.conventions), signs])


def _least(
    least: LeastSize, size: sympy.Symbol, tuned: tuple[sympy.Symbol, ...], is_searched: bool = True
) -> list[Inline]:
    value = math(size, "=", rounded_up(least.size))
    notes = [] if least.size <= 10**15 else ["rounded up"]
    notes += [] if least.is_exact else ["right to 7 digits"]
    notes += ["by numerical search"] if tuned and is_searched else []
    at = listed(math(x, "=", decimal(least.choice[x.name])) for x in tuned)
    end: list[Inline] = [
        *([", at ", *at] if at else []),
        f" ({', '.join(notes)})." if notes else ".",
    ]
    if least.real is None:
        return ["The least whole number is ", value, *end]
    real: list[Inline] = ["The least value is ", math(size, "=", decimal(least.real, 6))]
    return [*real, *end] if least.real < 1 else [*real, ". The least whole number is ", value, *end]


def as_json(result: Inversion) -> dict[str, Any]:
    size, least = result.size, result.least
    content: dict[str, Any] = {
        "formula": json_values.formula(result.formula, size),
        "target": json_values.formula(result.target, size),
        "for": size.name,
        "over": [x.name for x in result.problem.variables[:-1]],
        "set": {x.name: json_values.expression(value) for x, value in result.values.items()},
        **json_values.question(result.assumed, result.problem.constraints[1:]),
        "conventions": [*map(json_values.expression, result.conventions)],
        "uniform": [uniform_json.as_json(case) for case in result.uniform],
    }
    if least:
        choice = {name: json_values.number(value) for name, value in least.choice.items()}
        content["least"] = {"size": least.size, "choice": choice, "exact": least.is_exact}
        content["least"] |= {"real": json_values.number(least.real)} if least.real else {}
    if result.tail:
        content["tail"] = tails.as_json(result.tail)
        for case in content["uniform"]:
            case |= tails.exact_json(result.tail) if case["outcome"] == "optimum" else {}
    return content
