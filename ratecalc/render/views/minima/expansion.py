"""Presents the expansion of a minimum, and proves it from Taylor bounds."""

from __future__ import annotations

from typing import Any

import sympy

from ratecalc.orders.problem import Problem
from ratecalc.orders.proof.minimum_certificate import EndExpansion, Summand
from ratecalc.orders.solve.case import Case
from ratecalc.render import json_values
from ratecalc.render.document import INFINITY, Block, Line, Math, listed, math, say
from ratecalc.render.views.bounds.proof_text import Text

from .minimum import big_o, rooted, summed
from .stationary import domain_json, interval


def _limit(certificate: EndExpansion, problem: Problem) -> Math:
    goal = INFINITY if certificate.way > 0 else 0
    return math(certificate.quantity, "->", goal, large=problem.large)


def remarks(case: Case, problem: Problem) -> list[Block]:
    assert case.minimum is not None
    certificate = case.minimum.certificate
    where: Line = [_limit(certificate, problem), ", with any other parameter fixed"]
    if certificate.quantity != problem.large and (ratio := _small_ratio(certificate)):
        where = math(ratio, "->", 0, large=problem.large)
    return [say("It holds as ", where, ", for the minimum and for the bound at that choice.")]


def vanishing(certificate: EndExpansion, large: sympy.Symbol | None) -> sympy.Expr:
    """What tends to 0 in the limit for which the expansion holds."""
    ratio = certificate.quantity != large and _small_ratio(certificate)
    return ratio or certificate.quantity**-certificate.way


def _small_ratio(certificate: EndExpansion) -> sympy.Expr | None:
    """With two summands of fixed shapes, the problem depends on their coefficients' ratio alone."""
    summands = certificate.summands
    if len(summands) != 2 or any(s.shape.free_symbols != {certificate.local} for s in summands):
        return None
    if any(end.free_symbols for end in certificate.domain.allowed):
        return None
    rising, falling = sorted(summands, key=lambda summand: not summand.increases)
    return falling.coefficient / rising.coefficient


def _series(summand: Summand, u: sympy.Symbol) -> Math:
    terms = [math(a * u**k) for k, a in summand.series]
    return math(summand.shape, "=", summed([*terms, big_o(math(u**summand.error))]))


def proof(case: Case, problem: Problem) -> list[Block]:
    assert case.minimum is not None and case.minimum.remainder is not None
    certificate, large, text = case.minimum.certificate, problem.large, Text()
    x, u, summands = certificate.domain.variable, certificate.local, certificate.summands
    text.add("Let ", _limit(certificate, problem), ". The domain is")
    text.state([interval(certificate.domain, large)])
    text.add(
        ["With ", math(x, "=", certificate.position), " the"] if u != x else "The", " bound is"
    )
    parts = [certificate.fixed] * (certificate.fixed != 0)
    parts += [summand.coefficient * summand.shape for summand in summands]
    text.state([summed([math(part, large=large) for part in parts])], display=True)
    curved = [s for s in summands if sympy.expand(s.shape - sum(a * u**k for k, a in s.series))]
    if curved:
        text.add("By Taylor's theorem, with the remainder bounded on both sides near")
        text.add(math(u, "=", 0), ",")
        text.state([_series(summand, u) for summand in curved], display=True)
    for increases, verb in ((True, "increase"), (False, "stay")):
        if shapes := [math(s.shape) for s in summands if s.increases == increases]:
            text.add("Throughout the domain," if increases else "and")
            text.add(listed(shapes), f" {verb}{'' if shapes[1:] else 's'}", "," * increases)
    text.add(
        "positive. So a choice that does as well as the stated one has ", math(u, "->", 0), "."
    )
    leading = [
        sum(s.coefficient * a * u**k for s in summands for k, a in _lead(s) if k == power)
        for power in (certificate.powers[0], -certificate.powers[1])
    ]
    text.add("There the part that depends on ", math(u), " is at least")
    text.add(Math("1 - o(1)", "1 - o(1)"), " times")
    text.state([summed([math(part, large=large) for part in leading])], ",", display=True)
    text.add("which by the AM-GM inequality is least at")
    text.state([rooted(u, "=", certificate.choice, large=large)])
    text.add("So such a choice is within a constant factor of that point.")
    rest = big_o(rooted(case.minimum.remainder, large=large))
    text.add(
        "In that range a further term moves the minimum by its value at the point, up to its "
        "square over the sum above. All that is not in the stated formula is then"
    )
    text.state([rest])
    return text.blocks


def _lead(summand: Summand) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """The first term that depends on the variable, unless it is negative."""
    first = [(k, a) for k, a in summand.series if k != 0][:1]
    return [(k, a) for k, a in first if not a.could_extract_minus_sign() or a.is_Add]


def as_json(certificate: EndExpansion) -> dict[str, Any]:
    expression = json_values.expression
    named = ("quantity", "local", "position", "fixed", "choice")
    return {
        **domain_json(certificate.domain),
        **{key: expression(getattr(certificate, key)) for key in named},
        "way": certificate.way,
        "powers": [*map(expression, certificate.powers)],
        "summands": [
            {
                **{key: expression(getattr(s, key)) for key in ("coefficient", "shape", "error")},
                "series": [[*map(expression, term)] for term in s.series],
                "increases": s.increases,
            }
            for s in certificate.summands
        ],
    }
