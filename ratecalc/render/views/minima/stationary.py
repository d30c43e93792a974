"""Presents an exact minimum, and proves it by the sign of the derivative."""

from __future__ import annotations

from typing import Any

import sympy

from ratecalc.orders.algebra.constant_signs import factored
from ratecalc.orders.problem import Problem
from ratecalc.orders.proof.minimum_certificate import ChoiceDomain, Stage, Stationary
from ratecalc.orders.solve.case import Case
from ratecalc.render import json_values
from ratecalc.render.document import INFINITY, Block, Inline, Math, math, say
from ratecalc.render.views.bounds.proof_text import Names, Text

from .minimum import rooted


def remarks(case: Case, problem: Problem) -> list[Block]:
    assert case.minimum is not None
    certificate = case.minimum.certificate
    found: list[Block] = []
    if not (last := certificate.stages[-1]).is_attained:
        goal = INFINITY if last.point == sympy.oo else last.point
        found.append(
            say("The bound keeps falling as ", math(last.domain.variable, "->", goal), ".")
        )
    if certificate.large is not None:
        found.append(say("It holds once ", math(certificate.large), " is large enough."))
    return found


def called(name: sympy.Symbol, x: sympy.Symbol, primes: str = "") -> Math:
    name_, x_ = math(name), math(x)
    return Math(f"{name_.text}{primes}({x_.text})", f"{name_.latex}{primes}({x_.latex})")


def interval(domain: ChoiceDomain, large: sympy.Symbol) -> Math:
    low, high = domain.allowed
    below, above = ("<=" if domain.is_closed(side) else "<" for side in (0, 1))
    if high == sympy.oo:
        return math(domain.variable, below.replace("<", ">"), low, large=large)
    return math(low, below, domain.variable, above, high, large=large)


def proof(case: Case, problem: Problem) -> list[Block]:
    assert case.minimum is not None
    stages = case.minimum.certificate.stages
    taken = {symbol for part in problem.expressions for symbol in part.free_symbols}
    names, text = Names.avoiding(taken, None), Text()
    for index, stage in enumerate(stages):
        x = stage.domain.variable
        subject = "that value" if index else "the bound"
        text.paragraph("Write ", called(names.quantity, x), f" for {subject}")
        text.add("as a function of " if stages[1:] else "", math(x) if stages[1:] else "")
        _stage(text, stage, names, problem.large)
    return text.blocks


def _stage(text: Text, stage: Stage, names: Names, large: sympy.Symbol) -> None:
    x, point = stage.domain.variable, stage.point
    bound, slope = names.quantity, names.order

    def shown(*parts: Any) -> Math:
        return rooted(*parts, large=large)

    if stage.place == "only":
        text.add("and note that the constraints leave only")
        text.state([shown(x, "=", point)])
    else:
        text.add("on its domain")
        text.state([interval(stage.domain, large)])
        if stage.weight == 1:
            text.add("Its derivative is")
        else:
            text.add("Its derivative is the positive factor")
            text.state([shown(stage.weight)], "")
            text.add("times")
        text.state([shown(called(slope, x), "=", stage.slope)], display=True)
    if stage.place in ("low", "high"):
        sign, way = ("positive", "rises") if stage.place == "low" else ("negative", "falls")
        text.add(_why_signed(stage, slope, large), f" {sign} inside the domain, and")
        text.add(math(bound), f" {way} throughout.")
    elif stage.place != "only":
        text.add("This increases, since")
        text.state([shown(called(slope, x, "'"), "=", _plainest(stage.slope.diff(x)), ">", 0)], ",")
        if stage.place == "near":
            text.add("and it changes sign within a relative distance of ", _TINY, " of the choice.")
        else:
            text.add("and it vanishes at")
            text.state([shown(x, "=", point)], ",")
            text.add("which is in the domain.")
        text.add("So ", math(bound), " falls up to that zero, and rises after it.")
    if stage.place == "near":
        text.add("Interval arithmetic over that distance gives the digits.")
    elif stage.value is not None:
        text.add("Its ", "value" if stage.is_attained else "limit", " at")
        text.add(
            "that point is" if stage.place in ("zero", "only") else [shown(x, "=", point), " is"]
        )
        text.state([shown(stage.value)])


_TINY = Math("1e-30", "10^{-30}")


def _why_signed(stage: Stage, slope: sympy.Symbol, large: sympy.Symbol) -> list[Inline]:
    x = stage.domain.variable
    at_end = stage.slope.xreplace({x: stage.point}) if stage.is_attained else sympy.nan
    if not at_end.free_symbols or not stage.slope.has(x):
        return ["In this case ", math(slope), " is"]
    value = math(_plainest(at_end), large=large)
    end = math(x, "=", stage.point, large=large)
    return ["At ", end, " it equals ", value, ". In this case it is"]


def _plainest(formula: sympy.Expr) -> sympy.Expr:
    return min((formula, factored(formula)), key=sympy.count_ops)


def domain_json(domain: ChoiceDomain) -> dict[str, Any]:
    return {
        "variable": domain.variable.name,
        **{
            key: [None if end == sympy.oo else json_values.expression(end) for end in ends]
            for key, ends in (("natural", domain.natural), ("allowed", domain.allowed))
        },
    }


def as_json(certificate: Stationary) -> dict[str, Any]:
    def stage_json(stage: Stage) -> dict[str, Any]:
        formulas = {k: getattr(stage, k) for k in ("weight", "slope", "point", "value", "radius")}
        return {
            **domain_json(stage.domain),
            "place": stage.place,
            **{
                key: None if value in (None, sympy.oo) else json_values.expression(value)
                for key, value in formulas.items()
            },
        }

    stages = [*map(stage_json, certificate.stages)]
    return {"once_large": certificate.large is not None, "stages": stages}
