"""Searches for an exact minimum, one variable at a time, where the derivative changes sign."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice, permutations

import mpmath
import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.evaluate import value_at
from ratecalc.formulas.size_limits import MAX_DIGITS, holds_too_large_a_number
from ratecalc.orders.algebra.constant_signs import ConstantSigns, factored
from ratecalc.orders.proof.checker import InvalidCertificate
from ratecalc.orders.proof.minimum_certificate import (
    DIGITS,
    ChoiceDomain,
    Ends,
    Place,
    Stage,
    Stationary,
    must_be_positive,
)
from ratecalc.orders.proof.minimum_checker import check_stage

from .closed_form import tidy
from .equations import by_shape, crossing_factors, distributed, logarithm, zeros

_MAX_ORDERS = 2
_MAX_SLOPES = 12
_BISECTIONS = 130


def stationary(
    formula: sympy.Expr,
    variables: Sequence[sympy.Symbol],
    slacks: Sequence[sympy.Expr],
    signs: ConstantSigns,
) -> Stationary:
    """The minimum where no slack is negative. Each stage has passed the checker."""
    positive = must_be_positive([formula, *slacks], variables)
    for order in islice(permutations(variables), _MAX_ORDERS):
        with suppress(Undecided):
            stages: list[Stage] = []
            for index, x in enumerate(order):
                own = [
                    [part for part in given if part.has(x) and not part.has(*order[:index])]
                    for given in (positive, slacks)
                ]
                stage = _stage(stages[-1].value if stages else formula, x, own[0], own[1], signs)
                if len(order) > 1 and (stage.place == "near" or not stage.is_attained):
                    raise Undecided(f"the minimum over {x} is not attained")
                stages.append(stage)
            return Stationary(tuple(stages), signs.large)
    raise Undecided("the minimum has no closed form that could be proved")


def domain_of(
    x: sympy.Symbol,
    positive: Sequence[sympy.Expr],
    slacks: Sequence[sympy.Expr],
    signs: ConstantSigns,
) -> ChoiceDomain:
    natural = _narrowed((sympy.S.Zero, sympy.oo), positive, x, signs)
    return ChoiceDomain(x, natural, _narrowed(natural, slacks, x, signs))


def _narrowed(
    ends: Ends,
    limits: Sequence[sympy.Expr],
    x: sympy.Symbol,
    signs: ConstantSigns,
) -> Ends:
    low, high = ends
    for limit in limits:
        for zero in islice(zeros(limit, x, signs), 1 if limit.count(x) == 1 else 2):
            with suppress(Undecided):
                way = signs.of(limit.diff(x).xreplace({x: zero}))
                if way > 0 and signs.of(zero - low) > 0:
                    low = zero
                elif way < 0 and (high == sympy.oo or signs.of(high - zero) > 0):
                    high = zero
    return low, high


def _stage(
    formula: sympy.Expr,
    x: sympy.Symbol,
    positive: Sequence[sympy.Expr],
    slacks: Sequence[sympy.Expr],
    signs: ConstantSigns,
) -> Stage:
    domain = domain_of(x, positive, slacks, signs)
    for stage in _candidates(formula, domain, signs):
        with suppress(InvalidCertificate, Undecided):
            check_stage(stage, formula, positive, slacks, signs)
            return stage
    raise Undecided(f"the derivative in {x} could not be solved")


def _candidates(formula: sympy.Expr, domain: ChoiceDomain, signs: ConstantSigns) -> Iterator[Stage]:
    x, (low, high) = domain.variable, domain.allowed
    one = sympy.S.One
    is_numeric = formula.free_symbols.union(low.free_symbols, high.free_symbols) == {x}

    def valued(stage: Stage) -> Iterator[Stage]:
        """With its value made tidy or, should the checker not see that to be the same, as it is."""
        put = formula.xreplace({x: stage.point})
        if holds_too_large_a_number(put):  # as (k/m)^k is, for k in the thousands
            yield from _by_bisection(stage, formula) if is_numeric and stage.place == "zero" else ()
            return
        with suppress(Undecided):
            if stage.point != sympy.oo and signs.is_real(put):
                yield from (replace(stage, value=v) for v in dict.fromkeys([tidy(put, signs), put]))
        yield from () if stage.is_attained else [stage]

    if high != sympy.oo and signs.of(high - low) == 0:
        yield from valued(Stage(replace(domain, allowed=(low, low)), one, one, "only", low, None))
        return
    weight, core = _stripped(formula.replace(sympy.log, partial(_split_log, x=x)), x)
    if signs.of(weight.as_independent(x, as_Add=False)[0]) < 0:
        weight, core = -weight, -core
    zero = next((z for z in zeros(core, x, signs) if _is_between(z, domain, signs)), None)
    seen = {sympy.sign(value) for value in _sampled(core, domain.allowed, x, signs)} - {0}
    if zero is None and len(seen) == 1:
        place: Place = "low" if 1 in seen else "high"
        end = domain.allowed[place == "high"]
        for slope, rest in islice(_slopes(core, x), _MAX_SLOPES):
            values = _sampled(slope, domain.allowed, x, signs)
            is_monotone = sorted(values) in (values, values[::-1])
            if rest == 1 or (
                is_monotone and min(_sampled(rest, domain.allowed, x, signs), default=1) > 0
            ):
                yield from valued(Stage(domain, weight * rest, slope, place, end, None))
    for slope, rest in islice(_slopes(core, x), _MAX_SLOPES if zero or is_numeric else 0):
        values = _sampled(slope, domain.natural, x, signs)
        if values != sorted(values) or min(_sampled(rest, domain.natural, x, signs), default=1) < 0:
            continue
        found = Stage(domain, weight * rest, slope, "zero", zero, None)
        if zero is None:
            yield from _by_bisection(found, formula)
            continue
        with suppress(Undecided):
            if domain.is_closed(0) and signs.of(slope.xreplace({x: low})) > 0:
                found = replace(found, place="low", point=low)
            elif domain.is_closed(1) and signs.of(slope.xreplace({x: high})) < 0:
                found = replace(found, place="high", point=high)
            yield from valued(found)


def _split_log(argument: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """log(N exp(x)) is log(N) + x."""
    is_split = any(isinstance(factor, sympy.exp) for factor in sympy.Mul.make_args(argument))
    return logarithm(argument, x) if is_split else sympy.log(argument)


def _sampled(
    formula: sympy.Expr, ends: Ends, x: sympy.Symbol, signs: ConstantSigns
) -> list[mpmath.mpf]:
    """Values at a few points, for the sample's parameters. They save trying hopeless proofs."""
    formula, low, high = (signs.example(part, x) for part in (formula, *ends))
    if sympy.Tuple(formula, low, high).has(sympy.I, sympy.nan, sympy.zoo):
        return []
    steps = (sympy.Integer(10) ** power for power in (-9, -4, -2, -1, 0, 1, 3, 9))
    points = (low + (t if high == sympy.oo else (high - low) * t / (1 + t)) for t in steps)
    values = (value_at(formula, {x: value_at(point, {})}) for point in points)
    return [value for value in values if not mpmath.isnan(value)]


def _is_between(point: sympy.Expr, domain: ChoiceDomain, signs: ConstantSigns) -> bool:
    low, high = domain.natural
    with suppress(Undecided):
        return signs.of(point - low) > 0 and (high == sympy.oo or signs.of(high - point) > 0)
    return False


@lru_cache(maxsize=64)
def _stripped(formula: sympy.Expr, x: sympy.Symbol) -> tuple[sympy.Expr, sympy.Expr]:
    """The derivative as weight * core, with exponentials and outer functions in the weight."""
    if formula.is_Add or formula.is_Mul:
        fixed, moving = formula.as_independent(x, as_Add=formula.is_Add)
        if moving != formula and moving.has(x):
            weight, core = _stripped(moving, x)
            return (weight if formula.is_Add else fixed * weight), core
    if isinstance(formula, sympy.log):
        weight, core = _stripped(formula.args[0], x)
        return weight / formula.args[0], core
    if formula.is_Pow and not formula.exp.has(x) and not formula.exp.is_Integer:
        weight, core = _stripped(formula.base, x)
        return weight * formula.exp * formula / formula.base, core
    factors = sympy.Mul.make_args(formula)
    parts = sympy.sift(factors, lambda f: bool(f.as_base_exp()[1].is_Integer), binary=True)
    rest, curved = (sympy.Mul(*part) for part in parts)
    if rest.is_Mul and 1 / x in rest.args:
        rest = distributed(rest, x)  # the convexity of (a + f(x))/x shows term by term
    return curved, rest.diff(x) + rest * logarithm(curved, x).diff(x)


def _slopes(core: sympy.Expr, x: sympy.Symbol) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    """Ways to write the core as slope * rest, in which the slope may increase.

    A sum of powers whose signs change once does, after division by the right one (Descartes).
    """
    parts = by_shape(core, x)
    if len(parts) == 2 and all(part.has(sympy.Add) for part in parts):
        yield from _over_each_term(parts, sympy.S.One)  # multiplying out would hide powers of 1 - x
    has_powers = any(p.base.has(x) and not p.exp.is_number for p in core.atoms(sympy.Pow))
    if not has_powers:  # the convexity of x^r depends on r, and would split the answer
        yield core, sympy.S.One
    top, bottom = sympy.together(core).as_numer_denom()
    for factor in crossing_factors(core, x):
        yield from _over_each_term(by_shape(factor, x), factored(top / factor, x) / bottom)
    if has_powers:
        yield core, sympy.S.One


def _over_each_term(
    parts: dict[sympy.Expr, sympy.Expr], others: sympy.Expr
) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    for unit in sorted(parts, key=sympy.count_ops):
        slope = sympy.Add(*(k * sympy.powsimp(part / unit) for part, k in parts.items()))
        yield slope, unit * others
        yield -slope, -unit * others


def _by_bisection(stage: Stage, formula: sympy.Expr) -> Iterator[Stage]:
    """With numbers for all parameters, a zero is pinned down without a closed form."""
    x, (start, stop) = stage.domain.variable, stage.domain.natural

    def point(t: sympy.Rational) -> sympy.Expr:
        """The interval's point for any real t, so that bisection reaches extreme scales."""
        grown = sympy.Rational(str(sympy.exp(t).evalf(45)))
        return start + (grown if stop == sympy.oo else (stop - start) * grown / (1 + grown))

    def is_past(t: sympy.Rational) -> bool:
        return bool(value_at(stage.slope.xreplace({x: point(t)}), {}) > 0)

    reach = next((r for r in (2, 8, 64) if is_past(sympy.S(r)) and not is_past(sympy.S(-r))), None)
    if reach is None:
        return
    low, high = sympy.S(-reach), sympy.S(reach)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (low, middle) if is_past(middle) else (middle, high)
    found = sympy.Rational(str(point(low).evalf(32)))
    digits = formula.xreplace({x: found}).evalf(DIGITS)
    if digits and abs(mpmath.log10(abs(digits))) < MAX_DIGITS - DIGITS:
        value = sympy.Rational(str(digits))
        yield replace(stage, place="near", point=found, value=value, radius=found / 10**30)
