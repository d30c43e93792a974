"""Balances the composed bound, in every regime of the parameters and for all their values."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.printing import plain
from ratecalc.orders import inputs
from ratecalc.orders.algebra.assumptions import Assumptions, signed
from ratecalc.orders.algebra.order import Order
from ratecalc.orders.algebra.regimes import Cell, Regime, regimes
from ratecalc.orders.algebra.scalars import Sample
from ratecalc.orders.algebra.series import Expander
from ratecalc.orders.problem import Problem, positive_constants
from ratecalc.orders.solve.answer import answer, cases_of, scale_for
from ratecalc.orders.solve.case import Case
from ratecalc.orders.solve.own_choice import OwnChoice, own_choice
from ratecalc.orders.uniform.answer import NO_LARGE, uniform_cases
from ratecalc.orders.uniform.case import UniformCase

from .composition import Composition, compose
from .lemmas import LOWER, LemmaChain


@dataclass(frozen=True)
class Route:
    """One way through the chain, for the parameters that meet `when`."""

    composition: Composition
    problem: Problem
    """To minimise the bound or, if it is a lower bound, its reciprocal."""
    cases: tuple[Case, ...]
    """Each has the rate of the goal, and a certificate for `problem`."""
    when: Boolean = sympy.true
    uniform: tuple[UniformCase, ...] = ()

    @property
    def is_lower(self) -> bool:
        return self.composition.result.side == LOWER

    def fingerprint(self) -> tuple[Hashable, list[sympy.Expr], Hashable]:
        shape, exponents, rest = self.cases[0].fingerprint() if self.cases else (None, [], None)
        return (self.moves, shape), exponents, rest

    @property
    def moves(self) -> Hashable:
        steps = self.composition.steps
        return tuple((move.operator, move.way, move.bound) for s in steps for move in s.moves)


def assumptions_of(chain: LemmaChain) -> Assumptions:
    """z3 is slow to import, so it is told only the conventions that bear on an exponent."""
    sides = [side for lemma in chain.lemmas for side in (lemma.left, lemma.right)]
    varying = set().union(*(side.free_symbols for side in sides)) - chain.open_parameters
    matter = chain.in_exponents | inputs.symbols_in(chain.assumed)
    positive = [c for c in positive_constants(sides, varying) if c.free_symbols & matter]
    return Assumptions.of(chain.open_parameters, chain.assumed, positive, sides)


def routes_of(chain: LemmaChain, for_all_values: bool = True) -> tuple[Route, ...]:
    alike: dict[Hashable, list[Regime[Route]]] = {}
    for regime in regimes(partial(route_at, chain), assumptions_of(chain)):
        alike.setdefault(regime.answer.moves, []).append(regime)
    found = []
    for group in alike.values():
        route = group[0].answer
        cases = cases_of(
            Regime(each.when, tuple(Cell(c.sample, c.answer.cases[0]) for c in each.cells))
            for each in group
            if route.cases
        )
        when = sympy.Or(*(each.when for each in group)) if len(alike) > 1 else sympy.true
        found.append(replace(route, cases=cases, when=when))
    if found[0].cases and all(case.reason for route in found for case in route.cases):
        raise InputError(found[0].cases[0].reason)
    if not for_all_values:
        return tuple(found)
    return tuple(replace(route, uniform=_for_all_values(route, chain)) for route in found)


def route_at(chain: LemmaChain, sample: Sample, in_detail: bool = True) -> Route:
    composition = compose(chain, sample)
    problem = problem_of(chain, composition)
    if not any(part.has(chain.large) for part in problem.expressions):
        return Route(composition, problem, ())
    try:
        case = _optimum(problem, sample, in_detail)
    except Undecided as error:
        raise Undecided(f"the lemmas give {_conclusion(chain, composition)}, but {error}") from None
    if case.rate and composition.result.side == LOWER:
        rate = Order(-case.rate.power, -case.rate.log, -case.rate.loglog, chain.large)
        falls = not (case.tends_to_zero or case.has_constant_rate)
        case = replace(case, rate=rate, tends_to_zero=falls, reducible=None)
    # The lemmas' hidden constants leave those of the minimum without meaning.
    return Route(composition, problem, (replace(case, constants=None, limit=None),))


def at_choice(
    chain: LemmaChain, chosen: Mapping[sympy.Symbol, sympy.Expr]
) -> tuple[OwnChoice, ...]:
    """How a choice of the variables compares in order with the best, in each regime."""

    def judge(sample: Sample) -> OwnChoice:
        problem = problem_of(chain, compose(chain, sample))
        return replace(own_choice(problem, chosen, sample), constant_excess=None)

    found = regimes(judge, assumptions_of(chain))
    return tuple(replace(regime.answer, when=regime.when) for regime in found)


def _conclusion(chain: LemmaChain, composition: Composition) -> str:
    return f"{chain.goal} {composition.result.operator} {plain(composition.result.bound)}"


def problem_of(chain: LemmaChain, composition: Composition) -> Problem:
    bound = composition.result.bound
    for symbol in inputs.symbols_in([*chain.limits, *chain.assumed]):
        if symbol in chain.subjects:
            raise InputError(f"a limit or an assumption holds {symbol}, which a lemma bounds")
    if composition.result.side == LOWER:
        parts = bound.args if isinstance(bound, sympy.Min) else [bound]
        bound = sympy.Max(*(1 / part for part in parts))
    limits = inputs.constraints(chain.limits, chain.variables, signed(chain.assumed))
    problem = Problem(bound, chain.variables, chain.large, tuple(limits))
    for x in chain.variables:
        if not any(part.has(x) for part in problem.expressions):
            raise InputError(
                f"a link is missing: {x} is to be tuned, but the lemmas give "
                f"{_conclusion(chain, composition)}, which lacks it"
            )
    return problem


def _optimum(problem: Problem, sample: Sample, in_detail: bool) -> Case:
    """The engine's answer or, with nothing to tune, the order of the formula."""
    if problem.variables:
        return answer(problem, sample, in_detail)
    scale = scale_for(problem, sample)
    lead = Expander(scale).leading(problem.formula)
    if lead.sign <= 0:
        return Case("undefined", reason=f"{plain(problem.formula)} is not positive")
    if lead.growth.without(scale.tower.levels):
        raise Undecided("that is exponential, and a rate is a product of powers and logs")
    rate = scale.tower.order(lead.growth)
    return Case("optimum", rate=rate, tends_to_zero=scale.trend(lead.growth) < 0)


def _for_all_values(route: Route, chain: LemmaChain) -> tuple[UniformCase, ...]:
    """Empty if there is nothing to tune, or if the rate is known and this is outside the method."""
    conditions = [] if route.when == sympy.true else sympy.And.make_args(route.when)
    if not chain.variables or not all(c.is_Relational for c in conditions):
        return ()
    facts = [*chain.assumed, *((c.lhs, c.rel_op.replace("==", "="), c.rhs) for c in conditions)]
    with suppress(*((Undecided, InputError) if route.cases else ())):
        cases = uniform_cases(replace(route.problem, large=NO_LARGE), facts, chain.large)
        if not any(chain.large in case.depends_on for case in cases):
            return tuple(replace(case, when=route.when & case.when) for case in cases)
    return ()
