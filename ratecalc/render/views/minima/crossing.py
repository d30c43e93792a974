"""Presents a minimum that lies where two terms cross, and its proof by stretches of the axis."""

from __future__ import annotations

from typing import Any

import sympy

from ratecalc.orders.problem import Problem
from ratecalc.orders.proof.crossing_checker import CrossingCertificate, Stretch
from ratecalc.orders.scales.answer import gaps_of
from ratecalc.orders.solve.case import Case
from ratecalc.render.document import INFINITY, Block, Display, Inline, Math, listed, math, say
from ratecalc.render.json_values import expression

_LOG_MINIMUM = Math("log(minimum)", r"\log\min")


def big_o(formula: sympy.Expr, large: sympy.Symbol) -> Math:
    shown = math(formula, large=large)
    return Math(f"O({shown.text})", rf"O\left({shown.latex}\right)")


def remarks(case: Case, problem: Problem) -> list[Block]:
    assert case.minimum is not None
    proof: CrossingCertificate = case.minimum.certificate
    (x,), large = problem.variables, problem.large
    if proof.exponent == -sympy.oo:
        at = math(x, "->", INFINITY if proof.choice else 0)
        return [say("At any fixed, large enough ", math(large), ", the bound tends to it as ", at,
                    ". A term that grows that way, or a constraint, may be missing.")]  # fmt: skip
    found: list[Block] = []
    if proof.slack != 1:
        known = math(_LOG_MINIMUM, "=", proof.exponent, "+", big_o(proof.slack, large), large=large)
        found.append(Display(known))
    if proof.constant != 0:
        found.append(say("What remains is of just that order, and no smaller."))
    else:
        found.append(say("Binding: ", listed(math(t, large=large) for t in case.binding), "."))
        found += [say("The bound does not tend to 0, even at its minimum.")] * (
            not case.tends_to_zero
        )
    if proof.rounding:
        way = "up" if proof.rounding > 0 else "down"
        found.append(say("The same holds for a whole ", math(x), f": round the choice {way}."))
    elif proof.rounding == 0:
        found.append(
            say(
                "This is for a real ",
                math(x),
                ". Over whole numbers the minimum may be of larger order.",
            )
        )
    return found


def proof(case: Case, problem: Problem) -> list[Block]:
    assert case.minimum is not None
    certificate: CrossingCertificate = case.minimum.certificate
    (x,), large = problem.variables, problem.large
    rest = problem.reducible if certificate.constant != 0 else problem
    opening = ["Leave out the constant term. "] * (certificate.constant != 0)
    if certificate.exponent == -sympy.oo:
        at = math(x, "->", INFINITY if certificate.choice else 0)
        text = ", the log of each term tends to minus infinity, and every constraint comes to hold."
        return [say(opening, "Fix a large ", math(large), ". As ", at, text)]
    level = math(certificate.exponent, "+", big_o(certificate.slack, large), large=large)
    return [
        say(opening, "Take ", math(large), " large. The bound is within a constant factor of its "
            "largest term, so it is enough to show that the least that this term's log can be is"),
        Display(level),
        say("For the upper bound, ", math(x, "=", certificate.choice, large=large), " is allowed. "
            "Expanding the log of each term there shows that none is above that level."),
        say("For the lower bound, cut the axis into stretches."),
        *stretches(certificate, rest, "that level"),
    ]  # fmt: skip


def stretches(certificate: CrossingCertificate, problem: Problem, level: str) -> list[Block]:
    (x,), large = problem.variables, problem.large
    found: list[Block] = []
    start = sympy.S.Zero
    for stretch in certificate.stretches:
        line: list[Inline] = ["For ", _between(start, x, stretch, large), ", "]
        if stretch.is_excluded:
            gap = gaps_of(problem)[stretch.index]
            line += ["the constraint ", math(gap, ">=", 0, large=large), " is broken."]
        else:
            term = math(stretch.term, large=large)
            if stretch.direction:
                way, end = (
                    ("does not fall", "left")
                    if stretch.direction > 0
                    else ("does not rise", "right")
                )
                line += [
                    term,
                    f" {way}, by the sign of its log's derivative. At the {end} end its log",
                ]
            else:
                line += [
                    "each part of the log of ",
                    term,
                    " is bounded by its values at the ends, and the sum",
                ]
            line += [f" is not below {level}."]
        found.append(say(line))
        start = stretch.end
    return found


def _between(start: sympy.Expr, x: sympy.Symbol, stretch: Stretch, large: sympy.Symbol) -> Math:
    sign = "<" if stretch.is_excluded else "<="
    if start == stretch.end:
        return math(x, "=", start, large=large)
    low = [0, "<"] if start == 0 else [start, sign]
    return math(*low, x, *([] if stretch.end == sympy.oo else [sign, stretch.end]), large=large)


def as_json(certificate: CrossingCertificate) -> dict[str, Any]:
    def finite(value: sympy.Expr) -> str | None:
        return None if value in (sympy.oo, -sympy.oo) else expression(value)

    return {
        "choice": finite(certificate.choice),
        "log": finite(certificate.exponent),
        "slack": expression(certificate.slack),
        "constant": expression(certificate.constant),
        "rounding": certificate.rounding,
        "stretches": [
            {"end": finite(s.end), "constraint" if s.is_excluded else "term": s.index}
            for s in certificate.stretches
        ],
    }
