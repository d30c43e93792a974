"""Presents how a tail bound was solved, and its exact answer where it has one."""

from __future__ import annotations

from typing import Any

from ratecalc.orders.problem import Problem
from ratecalc.orders.solve.case import Case
from ratecalc.orders.tail_bounds import TailAnswer
from ratecalc.render import json_values
from ratecalc.render.document import Block, Display, Heading, Inline, Line, listed, math, say
from ratecalc.render.prose import condition, relation
from ratecalc.render.views.minima import minimum

from .proof_text import number

_FACTS = {
    "Bennett": "Bennett's function is between 1/2 and 1 times the product of its argument and "
    "the log of 1 plus its argument.",
    "chi-square": "A positive number less the log of 1 plus it is between 1/2 and 1 times its "
    "square over 1 plus it.",
    "Lambert": "Lambert's function is between 1/2 and 1 times the log of 1 plus its argument.",
}


def exact_blocks(tail: TailAnswer, is_alone: bool = True) -> list[Block]:
    if tail.exact is None:
        return []
    *tuned, size = tail.logs.problem.variables
    at = listed(math(x, "=", tail.exact.choice[x.name]) for x in tuned)
    return [
        say(["The least ", math(size), " is exactly"] if is_alone else "Exactly, it is"),
        Display(math(tail.exact.value), "," if at else "."),
        *([say("attained at ", at, ".")] if at else []),
    ]


def reduction(tail: TailAnswer) -> list[Block]:
    """Why the lemma about logs that follows is one about the bound."""
    logs, size = tail.logs, math(tail.logs.problem.formula)
    where: list[Inline] = ["Suppose that ", *condition(logs.when), ". "] if logs.when.args else []
    share = ""
    if logs.steps[1:]:
        share = "It is enough that each term is within an equal share of the target, and it is "
        share += "needed that each is within the whole. "
    facts = [f"{_FACTS[rule]} " for rule in _FACTS if any(s.rule == rule for s in logs.steps)]
    how = "if" if logs.factor != 1 else "if and only if"
    limits = [relation(step.limit.relation) for step in logs.steps]
    blocks = [
        Heading("Derivation"),
        *_minimised("First minimise the exponent", tail.minimised),
        say(where, share, facts, f"Taking logs, the target is met {how}"),
        *(Display(line, "." if line is limits[-1] else ",") for line in limits),
    ]
    if logs.factor != 1:
        rooms = listed(
            number(step.room) if step.room.is_number else math(step.room) for step in logs.steps
        )
        blocks.append(
            say(
                ["Conversely, where the target is met, the left side is at most ", *rooms],
                [
                    " times the right",
                    " in turn" * bool(logs.steps[1:]),
                    ". The ratio of the right ",
                ],
                ["side to the left grows at least as a power of ", size, ", so multiplying "],
                [size, " by ", math(logs.factor), " restores each inequality. The least ", size],
                " for the bound is therefore within that factor of the one below, and no larger.",
            )
        )
    return blocks


def exact_proof(tail: TailAnswer) -> list[Block]:
    if tail.exact is None:
        return []
    size = math(tail.logs.problem.formula)
    if tail.exact.minimised:
        return _minimised(
            ["The inequality is linear in ", size, ". For its least value, minimise"],
            tail.exact.minimised,
        )
    return [say("The two sides cross at one positive ", size, "."), *exact_blocks(tail)]


def _minimised(opening: Line, minimised: tuple[Problem, Case] | None) -> list[Block]:
    if minimised is None:
        return []
    problem, case = minimised
    over = listed(map(math, problem.variables))
    found = minimum.blocks(case, problem, explain=True)
    return [say(opening, " over ", over, ":"), Display(math(problem.formula)), *found]


def as_json(tail: TailAnswer) -> dict[str, Any]:
    expression, logs = json_values.expression, tail.logs
    return {
        "when": expression(logs.when),
        "inequalities": [expression(step.limit.relation) for step in logs.steps],
        "rules": [step.rule for step in logs.steps],
        "factor": expression(logs.factor),
        "minimised_first": tail.minimised is not None,
    }


def exact_json(tail: TailAnswer) -> dict[str, Any]:
    if tail.exact is None:
        return {}
    choice = {name: json_values.expression(value) for name, value in tail.exact.choice.items()}
    return {"minimum": json_values.expression(tail.exact.value), "minimiser": choice}
