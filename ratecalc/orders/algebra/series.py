"""Asymptotic expansions with a remainder, so that a leading term is proved and never guessed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain

from .growth import Exponential, Scale
from .powers import UNIT, Powers
from .scalars import ONE, ZERO, NotRational, Scalar, Undefined, as_expression

_MAX_TERMS = 24


@dataclass(frozen=True)
class Series:
    """The sum of coefficient * growth over `terms`, plus O(growth) for each of `errors`."""

    terms: Mapping[Powers, sympy.Expr]
    errors: frozenset[Powers] = field(default_factory=frozenset)

    @staticmethod
    def sum(parts: Iterable[Series]) -> Series:
        terms: dict[Powers, sympy.Expr] = {}
        errors: frozenset[Powers] = frozenset()
        for part in parts:
            errors |= part.errors
            for growth, coefficient in part.terms.items():
                terms[growth] = terms[growth] + coefficient if growth in terms else coefficient
        return Series({growth: value for growth, value in terms.items() if value != 0}, errors)

    @property
    def growths(self) -> list[Powers]:
        return [*self.terms, *self.errors]

    def times(self, growth: Powers, coefficient: sympy.Expr) -> Series:
        terms = {mine * growth: value * coefficient for mine, value in self.terms.items()}
        return Series(terms, frozenset(error * growth for error in self.errors))

    def __mul__(self, other: Series) -> Series:
        errors = frozenset(mine * error for mine in self.growths for error in other.errors)
        return Series.sum([Series({}, errors), *(self.times(*t) for t in other.terms.items())])

    def first_order(self, value: sympy.Expr, slope: sympy.Expr) -> Series:
        """f(self), for a smooth f with this value and slope at 0. `self` must tend to 0."""
        squares = frozenset(growth**2 for growth in self.growths)
        return Series.sum([Series({UNIT: value}, squares), self.times(UNIT, slope)])


@dataclass(frozen=True)
class Leading:
    """A function as coefficient * growth + rest, where `rest` is of smaller order."""

    sign: int
    coefficient: sympy.Expr
    growth: Powers
    rest: Series

    @property
    def relative_rest(self) -> Series:
        return self.rest.times(self.growth**-1, 1 / self.coefficient)


class Expander:
    """Expands formulas as the large parameter grows, with each variable set to a series."""

    def __init__(self, scale: Scale, values: Mapping[sympy.Symbol, Series] | None = None) -> None:
        self.scale = scale
        self.large = scale.tower.levels[0]
        self.known = {self.large: Series({Powers.of(self.large): sympy.S.One}), **(values or {})}
        self.varying = set(self.known)

    def leading(self, formula: sympy.Expr) -> Leading:
        """The leading term. Its sign is 0 only if the formula is exactly 0."""
        return self._lead(self.series(formula), formula)

    def series(self, formula: sympy.Expr) -> Series:
        if formula not in self.known:
            self.known[formula] = self._shortened(self._expand(formula), formula)
        return self.known[formula]

    def _expand(self, formula: sympy.Expr) -> Series:
        if not formula.free_symbols & self.varying:
            return Series({UNIT: formula} if formula != 0 else {})
        if formula.is_Add:
            return Series.sum(map(self.series, formula.args))
        if formula.is_Mul:
            parts = map(self.series, formula.args)
            return reduce(lambda a, b: self._shortened(a * b, formula), parts)
        if formula.is_Pow and not formula.exp.free_symbols & self.varying:
            return self._power(formula)
        if formula.is_Pow:
            base = self.leading(formula.base)
            if base.sign == 0 and self.leading(formula.exp).sign > 0:
                return Series({})
            if not base.growth and base.coefficient.has(*self.scale.signs.multipliers):
                raise Undecided(f"whether {plain(formula.base)} > 1 is not known")
            return self._exp(self.series(formula.exp) * self._log(formula.base), formula)
        if isinstance(formula, sympy.exp):
            return self._exp(self.series(formula.args[0]), formula)
        if isinstance(formula, sympy.log):
            return self._log(formula.args[0])
        if isinstance(formula, sympy.Max | sympy.Min):
            return self._extreme(formula)
        if isinstance(formula, sympy.ceiling | sympy.floor):
            return self._rounded(formula)
        if isinstance(formula, sympy.factorial):
            return self._factorial(formula)
        raise Undecided(f"{plain(formula)} is outside the supported formulas")

    def _lead(self, series: Series, formula: sympy.Expr) -> Leading:
        terms = dict(series.terms)
        while terms or series.errors:
            leaders = self.scale.largest([*terms, *series.errors])
            if not series.errors.isdisjoint(leaders):
                raise Undecided(f"the leading terms of {plain(formula)} cancel")
            coefficient = sympy.Add(*map(terms.pop, leaders))
            sign = self.scale.signs.of(coefficient)
            if sign:
                return Leading(sign, coefficient, leaders[0], Series(terms, series.errors))
        return Leading(0, sympy.S.Zero, UNIT, Series({}))

    def _shortened(self, series: Series, formula: sympy.Expr) -> Series:
        if len(series.growths) <= _MAX_TERMS:
            return series
        lead = self._lead(series, formula)
        errors = self.scale.largest(lead.rest.growths)[:1] if lead.rest.growths else []
        return Series({lead.growth: lead.coefficient}, frozenset(errors))

    def _power(self, power: sympy.Expr) -> Series:
        lead = self.leading(power.base)
        if lead.sign == 0 and self.scale.signs.of(power.exp) > 0:
            return Series({})
        if lead.sign == 0 or (lead.sign < 0 and not power.exp.is_Integer):
            raise Undefined(f"{plain(power)} is not a real number")
        growth, exponent = UNIT, power.exp
        if lead.growth:
            scalar = self.scale.sample.scalar(exponent)
            growth, exponent = lead.growth**scalar, as_expression(scalar)
        rest = lead.relative_rest.first_order(sympy.S.One, exponent)
        return rest.times(growth, _raised(lead.coefficient, exponent))

    def _log(self, argument: sympy.Expr) -> Series:
        lead = self.leading(argument)
        if lead.sign <= 0:
            raise Undefined(f"log({plain(argument)}) is not a real number")
        rest = lead.relative_rest.first_order(sympy.log(lead.coefficient), sympy.S.One)
        return Series.sum([Series(self.scale.logarithm(lead.growth)), rest])

    def _exp(self, argument: Series, formula: sympy.Expr) -> Series:
        levels = self.scale.tower.levels
        trends = {growth: self.scale.trend(growth) for growth in argument.growths}
        growing = [growth for growth in trends if trends[growth] > 0]
        if any(growth in argument.errors or growth.without(levels) for growth in growing):
            raise Undecided(f"the order of {plain(formula)} is outside the supported formulas")
        growth = Powers.product(self._exp_of_term(g, argument.terms[g]) for g in growing)
        if any(trends[error] == 0 for error in argument.errors):
            return Series({growth: _some_constant()})
        constant = sympy.Add(*(value for g, value in argument.terms.items() if trends[g] == 0))
        small = Series({g: c for g, c in argument.terms.items() if trends[g] < 0}, argument.errors)
        return small.first_order(sympy.S.One, sympy.S.One).times(growth, sympy.exp(constant))

    def _exp_of_term(self, growth: Powers, coefficient: sympy.Expr) -> Powers:
        power, unit = rational_part(coefficient, self.scale)
        levels = self.scale.tower.levels
        for level, its_log in pairwise(levels):
            if unit == 1 and growth == Powers.of(its_log):
                return Powers({level: power})
        return Powers({Exponential(growth, unit): power})

    def _extreme(self, formula: sympy.Expr) -> Series:
        leads = [self.leading(part) for part in formula.args]
        if any(lead.sign <= 0 for lead in leads):
            raise Undecided(f"not every part of {plain(formula)} is positive")
        direction = 1 if isinstance(formula, sympy.Max) else -1
        winning = self.scale.largest(lead.growth**direction for lead in leads)
        winners = [lead for lead in leads if lead.growth**direction in winning]
        leader = {winners[0].growth: formula.func(*(lead.coefficient for lead in winners))}
        if len(winners) == 1:
            return Series.sum([Series(leader), winners[0].rest])
        return Series(leader, frozenset(g for lead in winners for g in lead.rest.growths))

    def _rounded(self, formula: sympy.Expr) -> Series:
        lead = self.leading(formula.args[0])
        trend = self.scale.trend(lead.growth)
        if trend > 0:
            return Series.sum([self.series(formula.args[0]), Series({}, frozenset([UNIT]))])
        if trend == 0 and not lead.rest.growths:
            return Series({UNIT: formula.func(lead.coefficient)})
        if trend == 0 and lead.coefficient.is_Rational and not lead.coefficient.is_Integer:
            return Series.sum([Series({UNIT: formula.func(lead.coefficient)})])  # which drops a 0
        if trend < 0 < lead.sign and isinstance(formula, sympy.floor):
            return Series({})
        if lead.sign > 0 and isinstance(formula, sympy.ceiling):
            return Series({UNIT: sympy.S.One if trend < 0 else _some_constant()})
        raise Undecided(f"{plain(formula)} may be 0")

    def _factorial(self, formula: sympy.Expr) -> Series:
        """Stirling's series where the argument grows, and continuity where it has a limit."""
        x = formula.args[0]
        lead = self.leading(x + 1)
        if lead.sign <= 0:
            raise Undefined(f"{plain(formula)} has an argument that is out of range")
        if (trend := self.scale.trend(lead.growth)) < 0:
            return self.series(sympy.factorial(x + 1) / (x + 1))
        if trend == 0:
            value = sympy.factorial(lead.coefficient - 1)
            return Series({UNIT: value}, frozenset(lead.rest.growths))
        correction = self.series(1 + 1 / (12 * x))
        error = Series({}, frozenset([lead.growth**-2]))
        power = self._exp(self.series(x * sympy.log(x) - x), formula)
        return power * self.series(sympy.sqrt(2 * sympy.pi * x)) * Series.sum([correction, error])


def rational_part(constant: sympy.Expr, scale: Scale) -> tuple[Scalar, sympy.Expr]:
    """Split a constant into an exact exponent and a positive rest, such as -a and log 2."""
    power: Scalar = ONE
    unit = sympy.S.One
    plainer = {  # log 4 is 2 log 2
        log: root[1] * sympy.log(root[0])
        for log in constant.atoms(sympy.log)
        if log.args[0].is_Integer and (root := sympy.perfect_power(log.args[0]))
    }
    for factor in sympy.Mul.make_args(constant.xreplace(plainer)):
        try:
            power *= scale.sample.scalar(factor)
        except NotRational:
            unit *= factor
    sign = scale.signs.of(unit)
    return (power * sign, unit * sign) if sign else (ZERO, sympy.S.One)


def _some_constant() -> sympy.Dummy:
    """Stands for a function that stays between two positive constants."""
    return sympy.Dummy("c", positive=True)


def _raised(constant: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    """The power, taken prime by prime. sympy writes 12^0.333333333 as a root of a huge integer."""
    number, rest = constant.as_coeff_Mul(rational=True)
    if not (exponent.is_Rational and exponent.q > 1000 and number > 0):
        return constant**exponent
    primes = sympy.factorrat(number, limit=2**15)
    return sympy.Mul(*(sympy.Pow(p, k * exponent) for p, k in primes.items()), rest**exponent)
