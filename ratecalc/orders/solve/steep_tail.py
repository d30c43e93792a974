"""Bounds with a term such as k^(-2k) or exp(-m log m), whose exponent can't be solved for.

A term exp(-A) is below a negative power of n only where A is at least of order log n, and a large
enough constant then makes it negligible. So the term is traded for the constraint log n <= A.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import sympy

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.factored_constants import grouped, of_constant
from ratecalc.orders.algebra.growth import Scale
from ratecalc.orders.algebra.order import Tower
from ratecalc.orders.algebra.powers import Powers
from ratecalc.orders.algebra.scalars import as_expression
from ratecalc.orders.algebra.series import Expander
from ratecalc.orders.problem import Constraint, Problem

from .case import Case


def with_steep_tail(problem: Problem, scale: Scale, solve: Callable[[Problem], Case]) -> Case:
    """Raises Undecided unless the bound has one such term, and the trade is shown to be fair."""
    terms = sympy.Add.make_args(problem.formula)
    tails = [
        (term, found)
        for term in terms
        if (found := _exponent(term, problem, scale) or _leading_exponent(term, problem, scale))
    ]
    if len(tails) != 1 or len(terms) == 1:
        raise Undecided("the bound has no one steep term")
    ((tail, (x, exponent, power)),) = tails
    log_n, expander = scale.tower.levels[1], Expander(scale)
    limit = Constraint(log_n, exponent)
    traded = replace(
        problem, formula=problem.formula - tail, constraints=(*problem.constraints, limit)
    )
    case = solve(traded)
    if case.rate is None:
        raise Undecided("the rest of the bound has no minimiser")
    rate = scale.tower.powers(case.rate, scale.sample)
    weight = expander.leading(tail.as_independent(x, as_Add=False)[0]).growth
    needed = (weight / rate)[problem.large]
    if weight.without(scale.tower.levels) or scale.sample.sign(needed) <= 0:
        raise Undecided("the steep term need not be below a power")

    choice = {y: case.choice[y.name].expression for y in problem.variables}
    lead = expander.leading(exponent.xreplace(choice))
    if not scale.trend(lead.growth / Powers.of(log_n)):
        factor = of_constant(as_expression(needed + 1) / lead.coefficient, scale.signs)
        choice[x] *= grouped(factor ** (1 / scale.sample.scalar(power)))
    at_choice = Expander(scale, {y: expander.series(value) for y, value in choice.items()})
    for constraint in (*problem.constraints, *problem.conventions):
        sign = at_choice.leading(constraint.large - constraint.small).sign
        if sign < 0 or (sign > 0 and constraint.is_equality):
            raise Undecided(f"the choice breaks {constraint}")
    if scale.trend(at_choice.leading(problem.formula).growth / rate):
        raise Undecided("the choice does not attain the rate")
    return replace(
        case,
        example={y.name: value for y, value in choice.items()},
        binding_constraints=tuple(c for c in case.binding_constraints if c != limit),
        certificate=tuple(replace(a, steep_tail=(tail, exponent)) for a in case.certificate),
    )


def _leading_exponent(
    term: sympy.Expr, problem: Problem, scale: Scale
) -> tuple[sympy.Symbol, sympy.Expr, sympy.Expr] | None:
    """As `_exponent`, where A is only the leading term of the exponent, as m log m is for R^m/m!.

    x must be kept from 0, so that the term can be small only as x grows.
    """
    fixed, moving = term.as_independent(*problem.variables, as_Add=False)
    x, *others = moving.free_symbols & problem.varying or [problem.large]
    is_kept = any(
        c.small.is_number and c.small > 0 and (share := c.large / x).is_number and share > 0
        for c in (*problem.constraints, *problem.conventions)
    )
    powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(moving)]
    if others or not is_kept or any(b.has(x) and (b / x).has(x) for b, _ in powers):
        return None
    try:
        in_x = Expander(Scale(Tower.over(x), scale.signs))
        lead = in_x.leading(sympy.Add(*(power * sympy.log(base) for base, power in powers)))
    except Undecided:
        return None
    power, log_x = lead.growth[x], in_x.scale.tower.levels[1]
    is_steep = lead.growth.without([x]) == Powers.of(log_x) and scale.sample.sign(power) > 0
    if not (is_steep and lead.sign < 0 < Expander(scale).leading(fixed).sign):
        return None
    return x, -lead.coefficient * x ** as_expression(power) * sympy.log(x), as_expression(power)


def _exponent(
    term: sympy.Expr, problem: Problem, scale: Scale
) -> tuple[sympy.Symbol, sympy.Expr, sympy.Expr] | None:
    """x, A and p, if the term is a fixed factor times exp(-A), with A = c x^p log(c' x^q)."""
    fixed, moving = term.as_independent(*problem.variables, as_Add=False)
    base, raised = moving.as_base_exp()
    variables = moving.free_symbols & problem.varying
    if len(variables) != 1 or not raised.has(*variables):
        return None
    (x,) = variables
    whole = raised * sympy.log(base)
    logs = [
        factor
        for factor in sympy.Mul.make_args(whole)
        if factor.has(x) and factor.func is sympy.log
    ]
    if len(logs) != 1:
        return None
    weight, outer = (whole / logs[0]).as_independent(x, as_Add=False)
    (one, power), (other, inner) = (
        part.as_base_exp() for part in (outer, logs[0].args[0].as_independent(x, as_Add=False)[1])
    )
    if (one, other) != (x, x) or power.has(x) or inner.has(x):
        return None
    # The log must grow where the power does. If it is written the other way up, turn it over.
    way = scale.signs.of(power * inner)
    if way * scale.signs.of(weight) >= 0 or Expander(scale).leading(fixed).sign <= 0:
        return None
    return x, -way * weight * outer * sympy.log(logs[0].args[0] ** way), power
