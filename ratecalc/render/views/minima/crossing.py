"""Presents a minimum that lies where two terms cross, and its proof by stretches of the axis."""

from __future__ import annotations

from typing import Any

import mpmath
import sympy

from ratecalc.formulas.evaluate import value_at
from ratecalc.orders.problem import Problem
from ratecalc.orders.proof.crossing_checker import CrossingCertificate, Stretch
from ratecalc.orders.scales.answer import gaps_of
from ratecalc.orders.solve.case import Case
from ratecalc.render.document import INFINITY, Block, Display, Inline, Math, listed, math, say
from ratecalc.render.json_values import expression

from .minimum import big_o, rooted, summed

_LOG_MINIMUM = Math("log(minimum)", r"\log\min")
_WAYS = {1: ("does not fall", "left"), -1: ("does not rise", "right")}


def shown(formula: sympy.Expr, large: sympy.Symbol, slack: sympy.Expr | None = None) -> Math:
    """A sum with its largest term first, as judged at one huge size, and then O(slack)."""

    def size(term: sympy.Expr) -> mpmath.mpf:
        growth = term.as_independent(large, as_Add=False)[1]
        values = dict.fromkeys(growth.free_symbols, 1.5) | {large: mpmath.ldexp(1, 10**60)}
        return abs(value_at(growth, values))

    terms = sorted(sympy.Add.make_args(formula), key=size, reverse=True)
    parts = [rooted(term, large=large) for term in terms if term != 0 or slack is None]
    return summed(parts if slack is None else [*parts, big_o(rooted(slack, large=large))])


def remarks(case: Case, problem: Problem) -> list[Block]:
    assert case.minimum is not None
    proof: CrossingCertificate = case.minimum.certificate
    x, large = math(problem.variables[0]), problem.large
    if proof.exponent == -sympy.oo:
        at = math(x, "->", INFINITY if proof.choice else 0)
        hint = ". A term that grows that way, or a constraint, may be missing."
        return [say("At any fixed, large enough ", math(large), ", it is approached as ", at, hint)]
    found: list[Block] = []
    if proof.slack != 1:
        found.append(Display(math(_LOG_MINIMUM, "=", shown(proof.exponent, large, proof.slack))))
    line: list[Inline] = ["What remains is of just that order, and no smaller."]
    if proof.constant == 0:
        line = ["Binding: ", *listed(math(term, large=large) for term in case.binding), "."]
        line += [" The bound does not tend to 0, even at its minimum."] * (not case.tends_to_zero)
    if proof.rounding:
        way = "up" if proof.rounding > 0 else "down"
        line += [" The same holds for a whole ", x, f": round the choice {way}."]
    elif proof.rounding == 0:
        line += [" This is for a real ", x, "; over whole numbers the minimum may be larger."]
    return [*found, say(line)]


def proof(case: Case, problem: Problem) -> list[Block]:
    assert case.minimum is not None
    certificate: CrossingCertificate = case.minimum.certificate
    (x,), large = problem.variables, problem.large
    opening = "Leave out the constant term. " * (certificate.constant != 0)
    if certificate.exponent == -sympy.oo:
        at = math(x, "->", INFINITY if certificate.choice else 0)
        text = ", the log of each term tends to minus infinity, and every constraint comes to hold."
        return [say(opening, "Fix a large ", math(large), ". As ", at, text)]
    logs = listed(math(log, large=large) for log in certificate.logs)
    choice = math(x, "=", shown(certificate.choice, large))
    blocks: list[Block] = [
        say(opening, "The bound is within a constant factor of its largest term. Up to a bounded "
            "amount, the logs of its terms are ", logs, ". So it is enough to show that, for "
            "large ", math(large), ", the least value of their maximum is at the level"),
        Display(shown(certificate.exponent, large, certificate.slack)),
        say("The choice ", choice, " is allowed, and expanding each log there shows that none is "
            "above that level. For the lower bound, cut the axis into stretches."),
    ]  # fmt: skip
    gaps = gaps_of(problem.reducible if certificate.constant != 0 else problem)
    start = sympy.S.Zero
    for stretch in certificate.stretches:
        where, start = _between(start, x, stretch, large), stretch.end
        if stretch.is_excluded:
            broken = math(gaps[stretch.index], ">=", 0, large=large)
            blocks.append(say("For ", where, ", the constraint ", broken, " is broken."))
            continue
        log = math(certificate.logs[stretch.index], large=large)
        how: list[Inline] = ["a lower bound on each part of ", log, " shows that it"]
        if stretch.direction:
            way, end = _WAYS[stretch.direction]
            how = [log, f" {way}, by its derivative, and at the {end} end it"]
        elif not certificate.logs[stretch.index].has(x):
            how = [log]
        blocks.append(say("For ", where, ", ", how, " is not below that level."))
    return blocks


def _between(start: sympy.Expr, x: sympy.Symbol, stretch: Stretch, large: sympy.Symbol) -> Math:
    sign = "<" if stretch.is_excluded else "<="
    if start == stretch.end:
        return math(x, "=", shown(start, large))
    low = [0, "<"] if start == 0 else [shown(start, large), sign]
    return math(*low, x, *([] if stretch.end == sympy.oo else [sign, shown(stretch.end, large)]))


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
            {
                "end": finite(s.end),
                "constraint" if s.is_excluded else "term": s.index,
                "by_parts": s.by_parts,
            }
            for s in certificate.stretches
        ],
    }
