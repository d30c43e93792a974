"""Presents a minimum that is a formula, and says how much is claimed for it."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import Any

from ratecalc.orders.problem import Problem
from ratecalc.orders.solve.case import Case, Minimum
from ratecalc.render import json_values
from ratecalc.render.document import Block, Line, Math, Proof, Tabular, math, say

MINIMUM = Math("minimum", r"\min")
_MEANINGS = {
    "equality": "That is an equality, and no other choice does as well.",
    "expansion": "That is an expansion with exact constants, and the order of what remains.",
    "ratio": "The ratio of the minimum to that formula tends to 1.",
    "order": "That is the order of the minimum: it holds within a constant factor.",
    "log order": "That is only the order of the log: a constant factor in the exponent is open.",
}


def _view(minimum: Minimum) -> ModuleType:
    """The module of this folder that is named after the kind of proof.

    It has `proof(case, problem)`, which gives blocks, and `as_json(certificate)`. It may have
    `remarks(case, problem)`, for blocks to follow the answer.
    """
    return import_module(f"{__package__}.{minimum.certificate.kind}")


def blocks(case: Case, problem: Problem, explain: bool) -> list[Block]:
    assert case.minimum is not None
    minimum, large, view = case.minimum, problem.large, _view(case.minimum)
    rows: list[list[Line]] = [
        ["choice", math(x, "=", case.minimiser[x.name], large=large)]
        for x in problem.variables
        if x.name in case.minimiser
    ]
    rows.append(["minimum", value_of(minimum, problem)])
    if case.rate and not case.has_constant_rate:
        rows.append(["rate", math(case.rate)])
    found: list[Block] = [Tabular(rows), say(_MEANINGS[minimum.claim])]
    found += view.remarks(case, problem) if hasattr(view, "remarks") else []
    return [*found, Proof(view.proof(case, problem))] if explain else found


def value_of(minimum: Minimum, problem: Problem) -> Math:
    parts = [math(term, large=problem.large) for term in minimum.terms]
    if minimum.remainder is not None:
        rest = math(minimum.remainder, large=problem.large)
        parts.append(Math(f"O({rest.text})", rf"O\left({rest.latex}\right)"))
    text, latex = (" + ".join(getattr(part, key) for part in parts) for key in ("text", "latex"))
    return Math(text.replace(" + -", " - "), latex.replace(" + -", " - "))


def as_json(case: Case) -> dict[str, Any]:
    """The keys that such a case gains."""
    assert case.minimum is not None
    minimum, expression = case.minimum, json_values.expression
    return {
        "minimum": expression(minimum.value),
        "minimiser": {name: expression(value) for name, value in case.minimiser.items()},
        "claim": minimum.claim,
        "remainder": None if minimum.remainder is None else expression(minimum.remainder),
        "minimum_certificate": {
            "kind": minimum.certificate.kind,
            **_view(minimum).as_json(minimum.certificate),
        },
    }
