"""How the user's own choice compares with a minimum that lies beyond powers and logs."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

import sympy

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.assumptions import Assumptions
from ratecalc.orders.algebra.constant_field import irrational_regimes
from ratecalc.orders.algebra.regimes import Regime
from ratecalc.orders.algebra.scalars import Sample
from ratecalc.orders.algebra.transseries import exponential
from ratecalc.orders.problem import Problem
from ratecalc.orders.solve.own_choice import OwnChoice, own_choice

from .answer import by_crossing, log_bound, order_of
from .crossing import largest
from .notation import neat

_MOST_FACTORS = 8


def judged_choices(
    problem: Problem, chosen: Mapping[sympy.Symbol, sympy.Expr], assumptions: Assumptions
) -> list[Regime[OwnChoice]]:
    def at_sample(sample: Sample) -> OwnChoice:
        with suppress(Undecided):
            if (verdict := own_choice(problem, chosen, sample)).above or problem.constant_term == 0:
                return verdict
        return _judged(problem, chosen[problem.variables[0]], sample)

    return irrational_regimes(at_sample, assumptions)


def _judged(problem: Problem, point: sympy.Expr, sample: Sample) -> OwnChoice:
    minimum = by_crossing(problem, sample, []).minimum
    assert minimum is not None
    proof, above = minimum.certificate, minimum.certificate.constant or None
    bound = log_bound(problem.reducible if above else problem, sample)
    large = bound.large
    if large.sign(point) <= 0:
        return OwnChoice(objection=f"{bound.x} must be positive")
    for limit in (*problem.conventions, *problem.constraints):
        room = large.sign(bound.at(limit.large - limit.small, point))
        if room < 0 or (room > 0 and limit.is_equality):
            return OwnChoice(objection=f"it breaks {limit}")
    value = largest([bound.at(log, point) for log in bound.logs], bound)
    terms, is_whole = large.above(value, most=_MOST_FACTORS)
    if not is_whole:
        raise Undecided("the bound's order at the choice in `at` has no finite formula")
    growth = exponential(terms)
    shown, rate = neat(large.expression(growth), large), order_of(growth, large)
    if proof.exponent == -sympy.oo:
        return OwnChoice(growth=shown, rate=rate, above=above)
    slack = bound.scale_of(proof.slack)
    if slack and not large.divergence(value - proof.exponent, slack):
        raise Undecided("the minimum is known too roughly to judge the choice in `at`")
    excess = exponential(large.above(value - proof.exponent)[0])
    factor = None if slack else order_of(excess, large)
    return OwnChoice(growth=shown, rate=rate, excess=factor, is_optimal=not excess, above=above)
