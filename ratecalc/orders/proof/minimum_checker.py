"""Verifies an exact minimum: the derivative is negative before the minimiser, and positive after.

It differentiates the formula itself, and shares no code with the search.
"""

from __future__ import annotations

from collections.abc import Sequence

import sympy
from mpmath import iv

from ratecalc.orders.algebra.constant_signs import ConstantSigns

from .identities import is_zero
from .interval_signs import OnInterval, check_domain, demand, gap
from .minimum_certificate import DIGITS, Stage, Stationary, must_be_positive


def check_stationary(
    certificate: Stationary,
    formula: sympy.Expr,
    variables: Sequence[sympy.Symbol],
    slacks: Sequence[sympy.Expr],
    signs: ConstantSigns,
) -> None:
    """Raises InvalidCertificate unless the last value is the infimum where no slack is negative."""
    order = [stage.domain.variable for stage in certificate.stages]
    demand(sorted(order, key=str) == sorted(variables, key=str), "it is for other variables")
    demand(signs.large is None or len(order) == 1, "how large may depend on another variable")
    positive = must_be_positive([formula, *slacks], variables)
    for index, stage in enumerate(certificate.stages):
        x, done = order[index], order[:index]
        parts = (*stage.domain.natural, *stage.domain.allowed, stage.point, stage.value or x)
        demand(not any(part.has(*done) for part in parts), "a variable comes back")
        is_exact = stage.is_attained and stage.place != "near"
        demand(is_exact or len(order) == 1, "a stage is not attained")
        own = [[p for p in given if p.has(x) and not p.has(*done)] for given in (positive, slacks)]
        check_stage(stage, formula, own[0], own[1], signs)
        formula = stage.value


def check_stage(
    stage: Stage,
    formula: sympy.Expr,
    positive: Sequence[sympy.Expr],
    slacks: Sequence[sympy.Expr],
    signs: ConstantSigns,
) -> None:
    domain, x, point = stage.domain, stage.domain.variable, stage.point
    natural = OnInterval(x, domain.natural, signs)
    allowed = OnInterval(x, domain.allowed, signs)
    if stage.place == "only":
        demand(domain.allowed == (point, point), "other points are allowed")
    else:
        demand(gap(*domain.allowed, signs) > 0, "the domain is a point")
        demand(natural.has_sign(stage.weight, 1), "the weight may not be positive")
        if stage.place in ("low", "high"):
            side = stage.place == "high"
            demand(point == domain.allowed[side], "the point is not that end")
            demand(allowed.has_sign(stage.slope, -1 if side else 1), "the slope may change sign")
        else:
            _check_zero(stage, natural)
        demand(natural.is_smooth(stage.slope), "the slope may be undefined")
        difference = formula.diff(x) - stage.weight * stage.slope
        demand(natural.is_zero(difference), "that is not the derivative")
    check_domain(domain, formula, positive, slacks, signs)
    if stage.value is None:
        demand(not stage.is_attained, "the value is missing")
    elif stage.place == "near":
        _check_digits(stage, formula)
    else:
        value = formula.xreplace({x: point}) if stage.is_attained else natural.at(formula, point)
        demand(value is not None and not stage.value.has(x), "the limit is not shown")
        demand(signs.is_real(stage.value), "the value is undefined")
        demand(_are_equal(stage.value, value, signs), "that is not the value at the point")


def _are_equal(a: sympy.Expr, b: sympy.Expr, signs: ConstantSigns) -> bool:
    while a.func == b.func and (a.is_Function or a.is_Pow) and a.args[1:] == b.args[1:]:
        if a.is_Pow and a.exp.is_Integer:
            break
        a, b = a.args[0], b.args[0]
    return is_zero(a - b, signs.of)


def _check_zero(stage: Stage, natural: OnInterval) -> None:
    domain, x, signs, point = stage.domain, natural.x, natural.signs, stage.point
    demand(stage.place in ("zero", "near"), "an unknown place")
    demand(not point.has(x) and signs.is_real(point), "the point is undefined")
    demand(natural.has_sign(stage.slope.diff(x), 1), "the slope may not increase")
    around = (point - stage.radius, point + stage.radius)
    inside = gap(domain.natural[0], around[0], signs), gap(around[1], domain.natural[1], signs)
    demand(inside == (1, 1), "the point is outside the domain")
    if stage.place == "near":
        found = [signs.of(stage.slope.xreplace({x: end})) for end in around]
        demand(found == [-1, 1] and stage.radius > 0, "the slope does not vanish near the point")
    else:
        demand(stage.radius == 0, "an exact point has a radius")
        demand(is_zero(stage.slope.xreplace({x: point}), signs.of), "the slope does not vanish")
    for side, wrong in enumerate((1, -1)):  # as the slope increases, this puts its zero between
        if domain.is_closed(side):
            sign = natural.constant(stage.slope.xreplace({x: domain.allowed[side]}))
            demand(sign != wrong, "the point breaks a constraint")


def _check_digits(stage: Stage, formula: sympy.Expr) -> None:
    """The formula has the digits of the value throughout the interval that holds the minimiser."""
    assert stage.value is not None
    before, iv.prec = iv.prec, 400
    try:
        around = _enclosed(stage.point, {}) + _enclosed(stage.radius, {}) * iv.mpf([-1, 1])
        ratio = _enclosed(formula, {stage.domain.variable: around}) / _enclosed(stage.value, {})
        demand(abs(ratio - 1).b < iv.mpf(10) ** (1 - DIGITS), "those are not the minimum's digits")
    finally:
        iv.prec = before


def _enclosed(formula: sympy.Expr, values: dict[sympy.Symbol, iv.mpf]) -> iv.mpf:
    if formula.is_Rational:
        return iv.mpf(formula.p) / formula.q
    if formula.is_Atom:
        return {sympy.pi: +iv.pi, sympy.E: +iv.e, **values}[formula]
    parts = [_enclosed(part, values) for part in formula.args]
    if formula.is_Add or formula.is_Mul:
        return (iv.fsum if formula.is_Add else iv.fprod)(parts)
    if formula.is_Pow:
        return parts[0] ** (int(formula.exp) if formula.exp.is_Integer else parts[1])
    return {sympy.exp: iv.exp, sympy.log: iv.log}[formula.func](*parts)
