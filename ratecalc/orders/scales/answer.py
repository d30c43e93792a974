"""The case for a bound whose minimum lies beyond rational powers of n and its logs."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy

from ratecalc.errors import InputError, Undecided
from ratecalc.orders.algebra.assumptions import Assumptions
from ratecalc.orders.algebra.constant_field import ConstantField, irrational_regimes
from ratecalc.orders.algebra.order import Order
from ratecalc.orders.algebra.scalars import Sample, time_limit
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.algebra.transseries import Asymptotics, Transmonomial, exponential
from ratecalc.orders.problem import Problem
from ratecalc.orders.proof.checker import InvalidCertificate
from ratecalc.orders.proof.crossing_checker import (
    CrossingCertificate,
    LogBound,
    check_crossing,
    logarithm,
)
from ratecalc.orders.solve.answer import answer, cases_of
from ratecalc.orders.solve.case import Case, Minimum

from .crossing import find_crossing
from .notation import neat

MAX_SECONDS = 10
_SECONDS_FOR_ONE_TERM = 2
"""It has nothing to cross, so its turning point is found soon or not at all."""


def crossing_cases(problem: Problem, assumptions: Assumptions) -> tuple[Case, ...]:
    """In each regime an answer from here, or else one in orders. Empty if there is neither."""
    earlier: list[Case] = []

    def at_sample(sample: Sample) -> Case:
        """Orders say more of a constant rate, and of the rest beside a constant term."""
        found: list[tuple[Case, Sample]] = []
        for method in (partial(by_crossing, earlier=earlier), answer):
            apart = _copy(sample)
            try:
                found.append((case := method(problem, apart), apart))
            except Undecided:
                sample.signs |= {gap: 0 for gap, sign in apart.signs.items() if not sign}
                continue
            if not case.has_constant_rate and problem.constant_term == 0:
                break
        if not found:
            raise Undecided("no method applies")
        has_rest = found[0][0].minimum and found[0][0].minimum.remainder is not None
        case, apart = found[0 if has_rest and not found[-1][0].reducible else -1]
        sample.signs |= apart.signs
        return case

    seconds = MAX_SECONDS if problem.terms[1:] else _SECONDS_FOR_ONE_TERM
    with suppress(Undecided, InputError), time_limit(seconds):
        if len(problem.variables) == 1:
            cases = cases_of(irrational_regimes(at_sample, assumptions))
            answers = [
                (c.minimum.terms, c.minimum.certificate.slack, *c.minimiser.values())
                for c in cases
                if c.minimum and not c.rate
            ]
            if len({*answers}) < len(answers):  # a later proof may cover the earlier regimes too
                earlier.reverse()
                cases = min(cases, cases_of(irrational_regimes(at_sample, assumptions)), key=len)
            return cases if any(case.minimum for case in cases) else ()
    return ()


def is_beyond_orders(case: Case) -> bool:
    """Whether its rate is one that no answer in rational powers and logs could have."""
    is_order = case.rate and not any(e.has(sympy.log) for e in case.rate.exponents)
    return bool(case.minimum and case.outcome == "optimum" and not is_order)


def is_the_last_word(cases: Sequence[Case], problem: Problem) -> bool:
    """Whether a slow search for an exact minimum is unlikely to add to these cases.

    Unlike exponentials have one only as A exp(-a x) + B exp(b x), and quickly for numbers a and b.
    A constant rate says too little.
    """
    if all(case.has_constant_rate or case.reason for case in cases):
        return False
    (x,) = problem.variables
    slopes = (logarithm(term).diff(x) for term in sympy.Add.make_args(problem.formula))
    is_simple = len(cases) == 1 and len(problem.terms) == 2 and not problem.constraints
    return not is_simple or not all(slope.is_number for slope in slopes)


def by_crossing(problem: Problem, sample: Sample, earlier: list[Case]) -> Case:
    """Raises Undecided unless a certificate is found and passes the checker.

    An answer from an `earlier` sample is kept where it still holds, so that fewer regimes differ.
    """
    for case in earlier:
        with suppress(Undecided):
            assert case.minimum is not None
            again = proved_case(problem, case.minimum.certificate, _copy(sample))
            assert again.minimum is not None
            pairs = zip(
                *(c.certificate.stretches for c in (again.minimum, case.minimum)), strict=True
            )
            if _shape(again) == _shape(case) and all(
                a.direction in (0, b.direction) for a, b in pairs
            ):
                proved_case(problem, case.minimum.certificate, sample)
                return case
    found = _found(problem, sample)
    # With exp(-m^a), a proof for the log alone would also pass where the order can be had.
    is_rough = found.minimum and found.minimum.claim == "log expansion"
    if not (
        is_rough
        and any(p.exp.free_symbols - problem.varying for p in problem.formula.atoms(sympy.Pow))
    ):
        earlier.append(found)
    return found


def _shape(case: Case) -> Hashable:
    return case.rate is None, *case.choice, case.tends_to_zero, case.binding


def _copy(sample: Sample) -> Sample:
    """For a search, so that only the signs that a proof needs split the regimes."""
    return Sample(sample.values, sample.positive, sample.ties)


def _found(problem: Problem, sample: Sample) -> Case:
    if (constant := problem.constant_term) != 0:
        with suppress(Undecided):  # beside E in E + 2^(-m) + 3^m/n, it is the rest that matters
            proof = replace(_search(problem.reducible, sample), constant=constant)
            return proved_case(problem, proof, sample)
    return proved_case(problem, _search(problem, sample), sample)


def gaps_of(problem: Problem) -> list[sympy.Expr]:
    """What the constraints and conventions keep from being negative."""
    limits = (*problem.constraints, *problem.conventions)
    gaps = [way * (c.large - c.small) for c in limits for way in (1, -1)[: 1 + c.is_equality]]
    return sorted(set(gaps), key=sympy.default_sort_key)


def log_bound(problem: Problem, sample: Sample, is_search: bool = False) -> LogBound:
    (x,) = problem.variables
    large = Asymptotics(problem.large, ConstantField(Signs(sample, problem.positive_constants)))
    large = large.unnoted() if is_search else large
    return LogBound(problem.formula, gaps_of(problem), x, large)


def _search(problem: Problem, sample: Sample) -> CrossingCertificate:
    bound = log_bound(problem, sample, is_search=True)
    try:
        return find_crossing(bound)
    except Undecided:
        # On a boundary such as a = 1, the search is tried again with a replaced by 1.
        sample.signs |= {
            p: 0 for p, sign in bound.large.field.signs.sample.signs.items() if not sign
        }
        raise


def proved_case(problem: Problem, proof: CrossingCertificate, sample: Sample) -> Case:
    """What a certificate shows, once it is checked."""
    if proof.constant not in (0, problem.constant_term):
        raise Undecided("the proof is for another constant term")
    bound = log_bound(problem.reducible if proof.constant != 0 else problem, sample)
    try:
        check_crossing(proof, bound)
    except InvalidCertificate as error:
        raise Undecided(f"the proof failed its check: {error}") from error
    large, x = bound.large, bound.x
    if proof.exponent == -sympy.oo:
        return Case(
            "no minimiser",
            tends_to_zero=proof.constant == 0,
            direction={x: 1 if proof.choice == sympy.oo else -1},
            minimum=Minimum((proof.constant,), "infimum", proof),
        )
    proof, slack = worded(proof, bound), bound.scale_of(proof.slack)
    growth = exponential(large.above(proof.exponent, slack)[0])
    value, is_small = neat(large.expression(growth), large), large.trend(growth) < 0
    lead = large.lead(proof.choice)
    choice = lead and order_of(lead[1], large)
    logs = (bound.at(log, proof.choice) - proof.exponent for log in bound.logs)
    case = Case(
        "optimum",
        choice={x.name: choice} if choice else {},
        rate=None if slack else order_of(growth, large),
        tends_to_zero=is_small,
        binding=tuple(
            term
            for term, log in zip(bound.terms, logs, strict=True)
            if not large.divergence(log, slack)
        ),
        minimiser={x.name: proof.choice},
        minimum=Minimum((value,), "log expansion" if slack else "order", proof),
    )
    if proof.constant == 0:
        return case
    if slack or not is_small or large.sign(proof.constant) <= 0:
        raise Undecided("the rest of the bound was not shown to be small")
    minimum = Minimum((proof.constant,), "expansion", proof, value)
    return replace(
        case,
        rate=order_of(frozenset(), large),
        tends_to_zero=False,
        binding=(proof.constant,),
        minimum=minimum,
    )


def worded(proof: CrossingCertificate, bound: LogBound) -> CrossingCertificate:
    """With the logs of the terms, and whether each stretch's rises or falls there."""
    stretches, start = [], sympy.S.Zero
    for stretch in proof.stretches:
        if not stretch.is_excluded:
            span, log = bound.axis.span(start, stretch.end), bound.logs[stretch.index]
            way = (
                None
                if start == stretch.end or stretch.by_parts
                else span.direction(span.smooth(log))
            )
            stretch = replace(stretch, direction=way)
        stretches.append(stretch)
        start = stretch.end
    return replace(proof, stretches=tuple(stretches), logs=tuple(bound.logs))


def order_of(monomial: Transmonomial, large: Asymptotics) -> Order | None:
    powers = dict(monomial)
    if not powers.keys() <= {0, 1, 2}:
        return None
    power, log, loglog = (neat(powers.get(height, sympy.S.Zero), large) for height in range(3))
    return Order(power, log, loglog, large.large)
