"""Presents a minimum that is a formula, and says how much is claimed for it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from importlib import import_module
from types import ModuleType
from typing import Any

import mpmath
import sympy

from ratecalc.formulas.evaluate import value_at
from ratecalc.formulas.size_limits import split_number
from ratecalc.orders.algebra.factored_constants import grouped, product
from ratecalc.orders.algebra.powers import Powers
from ratecalc.orders.problem import Problem
from ratecalc.orders.proof.minimum_certificate import DIGITS
from ratecalc.orders.solve.case import Case, Minimum
from ratecalc.render import json_values
from ratecalc.render.document import Block, Line, Math, Proof, Tabular, decimal, math, say
from ratecalc.render.views.bounds.proof_text import scaled

MINIMUM = Math("minimum", r"\min")
_LONGEST_EXACT_NUMBER, _ROUNDED_DIGITS = 40, 6
_MEANINGS = {
    "equality": "That is an equality, and no other choice does as well.",
    "expansion": "That is an expansion with exact constants, and the order of what remains.",
    "ratio": "The ratio of the minimum to that formula tends to 1.",
    "order": "That is the order of the minimum: it holds within a constant factor.",
    "log expansion": "That is not the order of the minimum, which was not found. Only its log is:",
    "infimum": "That is an infimum, and there is no minimiser.",
    "digits": "No short closed form was found. That value is proved to a relative error of 1e-14.",
}


def _view(minimum: Minimum) -> ModuleType:
    """The module of this folder that is named after the kind of proof.

    It has `proof(case, problem)`, which gives blocks, and `as_json(certificate)`. It may have
    `remarks(case, problem)`, for blocks to follow the answer, and `shown(formula, large)`.
    """
    return import_module(f"{__package__}.{minimum.certificate.kind}")


def blocks(case: Case, problem: Problem, explain: bool) -> list[Block]:
    assert case.minimum is not None
    minimum, large, view = case.minimum, problem.large, _view(case.minimum)
    found: list[Block]
    if not minimum.terms:
        found = [say("There is no minimiser."), *view.remarks(case, problem)]
        return [*found, Proof(view.proof(case, problem))] if explain else found
    rows: list[list[Line]] = [
        ["choice", math(x, "=", _shown(case.minimiser[x.name], minimum, large))]
        for x in problem.variables
        if x.name in case.minimiser
    ]
    rows.append(
        ["infimum" if minimum.claim == "infimum" else "minimum", value_of(minimum, problem)]
    )
    if case.rate and not (case.has_constant_rate or case.certificate):
        rows.append(["rate", math(case.rate)])
    found = [Tabular(rows), say(_MEANINGS[minimum.claim])]
    formulas = (*minimum.terms, *case.minimiser.values())
    if any(_is_rounded(formula, minimum) for formula in formulas):
        found.append(say(f"Long constants are rounded to {_ROUNDED_DIGITS} digits here."))
    found += view.remarks(case, problem) if hasattr(view, "remarks") else []
    return [*found, Proof(view.proof(case, problem))] if explain else found


def value_of(minimum: Minimum, problem: Problem) -> Math:
    parts = [_shown(term, minimum, problem.large) for term in minimum.terms]
    if minimum.remainder is not None:
        parts.append(big_o(rooted(minimum.remainder, large=problem.large)))
    return summed(parts)


def _shown(formula: sympy.Expr, minimum: Minimum, large: sympy.Symbol) -> Math:
    if minimum.claim == "digits":
        with mpmath.workdps(2 * DIGITS):
            return decimal(value_at(formula, {}), DIGITS)
    if hasattr(view := _view(minimum), "shown"):
        return view.shown(formula, large)
    if not _is_rounded(formula, minimum):
        return rooted(formula, large=large)
    number, rest = split_number(formula)
    shown = rooted(rest, large=large)
    if rest.is_Add:
        shown = Math(f"({shown.text})", rf"\left({shown.latex}\right)")
    return scaled(decimal(value_at(number, {}), _ROUNDED_DIGITS), shown)


def _is_rounded(formula: sympy.Expr, minimum: Minimum) -> bool:
    """Whether its constant factor is too long to read, and is not shown in another way."""
    if minimum.claim == "digits" or hasattr(_view(minimum), "shown"):
        return False
    return len(math(split_number(formula)[0]).text) > _LONGEST_EXACT_NUMBER


def rooted(*parts: sympy.Expr | Math | str | int, large: sympy.Symbol) -> Math:
    """As `math`, with the roots of a product under one sign: sqrt(2 L log N)."""
    return math(*(_joined(p) if isinstance(p, sympy.Expr) else p for p in parts), large=large)


def _joined(formula: sympy.Expr) -> sympy.Expr:
    for part in formula.args if formula.is_Mul else ():
        if part.is_Add and all(term.could_extract_minus_sign() for term in part.args):
            return product(sympy.S.NegativeOne, -part, _joined(formula / part))
    parts = [*map(_joined, formula.args)]
    roots = [p for p in parts if p.is_Pow and p.exp.is_Rational and p.exp.q > 1]
    if formula.is_Mul and roots[1:] and len({root.base for root in roots}) == len(roots):
        powers = {root.base: Fraction(root.exp.p, root.exp.q) for root in roots}
        rest = [part for part in parts if part not in roots]
        for base in powers:  # sympy writes 1/sqrt(2) as sqrt(2)/2
            if base.is_Integer and formula.as_coeff_Mul()[0].q % base == 0:
                powers[base] -= 1
                rest.append(base)
        return product(*rest, grouped(Powers(powers)))
    return formula if parts == [*formula.args] else formula.func(*parts, evaluate=False)


def big_o(size: Math) -> Math:
    return Math(f"O({size.text})", rf"O\left({size.latex}\right)")


def summed(parts: Sequence[Math]) -> Math:
    """The terms in the order given."""
    text, latex = (" + ".join(getattr(part, key) for part in parts) for key in ("text", "latex"))
    return Math(text.replace(" + -", " - "), latex.replace(" + -", " - "))


def as_json(case: Case) -> dict[str, Any]:
    """The keys that such a case gains."""
    assert case.minimum is not None
    minimum, expression = case.minimum, json_values.expression
    return {
        "minimum": expression(minimum.value) if minimum.terms else None,
        "minimiser": {name: expression(value) for name, value in case.minimiser.items()},
        "claim": minimum.claim,
        "remainder": None if minimum.remainder is None else expression(minimum.remainder),
        "minimum_certificate": {
            "kind": minimum.certificate.kind,
            **_view(minimum).as_json(minimum.certificate),
        },
    }
