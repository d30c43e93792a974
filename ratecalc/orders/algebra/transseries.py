"""Expansions on every scale that exp and log build, with a remainder.

A transmonomial is a product of powers of n, log n, log log n, ..., and of exponentials of larger
transmonomials, such as n^(-1) exp(2 sqrt(log n)). Unlike `series`, exponents are any constants, and
an expansion is taken as deep as a question needs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from math import prod
from typing import Any, TypeAlias, TypeVar

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain

from .constant_field import ConstantField
from .scalars import Sample, Undefined
from .signs import Signs

Transmonomial: TypeAlias = frozenset[tuple[Any, sympy.Expr]]
"""Pairs of a base and its power. The base k is the k-th iterated log of n, and m is exp(m)."""
Term: TypeAlias = tuple[sympy.Expr, Transmonomial]
BOUNDED: Transmonomial = frozenset()
_T = TypeVar("_T")
_ONE = sympy.S.One
_DEPTHS = (1, 2, 4, 7)
_MAX_TERMS = 400


class _TooShallow(Undecided):
    """The remainder hides what was asked for."""


@dataclass(frozen=True)
class Expansion:
    """The sum of coefficient * monomial over `terms`, plus O(monomial) for each of `errors`."""

    terms: Mapping[Transmonomial, sympy.Expr]
    errors: frozenset[Transmonomial] = frozenset()


def level(height: int) -> Transmonomial:
    """n at height 0, log n at height 1, and so on."""
    return frozenset([(height, _ONE)])


class Asymptotics:
    """Answers questions about formulas as `large` tends to infinity."""

    def __init__(self, large: sympy.Symbol, field: ConstantField) -> None:
        self.large, self.field = large, field
        self.sign, self.trend, self.lead = cache(self._sign), cache(self._trend), cache(self._lead)
        self.times, self._series = cache(self._times), cache(self._expand)
        self._log, self._is_numeric = cache(self._logarithm), cache(_is_numeric)
        self._unnoted: Asymptotics | None = None

    def unnoted(self) -> Asymptotics:
        """The same at this sample, with no sign noted. It may guide a search, not a claim."""
        signs = self.field.signs
        if self._unnoted is None and signs.sample.values and self.field.held is None:
            scratch = Sample(signs.sample.values, signs.sample.positive, signs.sample.ties)
            self._unnoted = Asymptotics(
                self.large, ConstantField(Signs(scratch, signs.declared), is_guide=True)
            )
            self._unnoted._unnoted = self._unnoted
        return self._unnoted or self

    def _sign(self, formula: sympy.Expr) -> int:
        """The sign that a formula keeps from some point on."""
        if not formula.has(self.large):
            return self.field.sign(self.field.normal(formula))
        if formula.is_Mul:
            return prod(map(self.sign, formula.args))
        if isinstance(formula, sympy.exp) or (formula.is_Pow and self.sign(formula.base) > 0):
            return 1
        if isinstance(formula, sympy.gamma | sympy.factorial) and self.sign(formula.args[0]) > 0:
            return 1
        lead = self.lead(formula)
        return self.field.sign(lead[0]) if lead else 0

    def _lead(self, formula: sympy.Expr) -> Term | None:
        """The leading term, or None if the formula is 0."""
        return _deepening(lambda depth: self._split(self._series(formula, depth), formula)[0])

    def divergence(self, formula: sympy.Expr, beside: Transmonomial = BOUNDED) -> int:
        """0 if the formula is O(beside), and else its sign."""
        terms, _ = self.above(formula, beside, most=1)
        return self.field.sign(terms[0][0]) if terms else 0

    def above(
        self, formula: sympy.Expr, floor: Transmonomial = BOUNDED, most: int = _MAX_TERMS
    ) -> tuple[list[Term], bool]:
        """The first `most` terms that are not O(floor), in order, and whether the rest is."""

        def at(depth: int) -> tuple[list[Term], bool]:
            series, found = self._series(formula, depth), list[Term]()
            terms = {m: c for m, c in series.terms.items() if self.compare(m, floor) > 0}
            rest = Expansion(
                terms, frozenset(m for m in series.errors if self.compare(m, floor) > 0)
            )
            while (rest.terms or rest.errors) and len(found) < most:
                lead, rest = self._split(rest, formula)
                found += [lead] if lead else []
            return found, not (rest.terms or rest.errors)

        return _deepening(at)

    def expression(self, monomial: Transmonomial) -> sympy.Expr:
        return sympy.Mul(
            *(
                reduce(lambda inner, _: sympy.log(inner), range(base), self.large) ** power
                if isinstance(base, int)
                else sympy.exp(power * self.expression(base))
                for base, power in monomial
            )
        )

    def written(self, terms: Iterable[Term]) -> sympy.Expr:
        return sympy.Add(*(coefficient * self.expression(m) for coefficient, m in terms))

    def _times(self, first: Transmonomial, second: Transmonomial) -> Transmonomial:
        powers = dict(first)
        for base, power in second:
            powers[base] = self.field.total(powers[base], power) if base in powers else power
        return frozenset(pair for pair in powers.items() if pair[1] != 0)

    def raised(self, monomial: Transmonomial, power: sympy.Expr) -> Transmonomial:
        return frozenset((b, self.field.product(p, power)) for b, p in monomial if power != 0)

    def compare(self, first: Transmonomial, second: Transmonomial) -> int:
        return self.trend(self.times(first, self.raised(second, -_ONE))) if first != second else 0

    def _trend(self, monomial: Transmonomial) -> int:
        """1 if it tends to infinity, -1 if to 0, and 0 if it is 1."""
        if all(isinstance(base, int) for base, _ in monomial):
            return next(filter(None, (self.field.sign(p) for _, p in sorted(monomial))), 0)
        lead, _ = self._split(self._log_of_monomial(monomial), self.large)
        return self.field.sign(lead[0]) if lead else 0

    def _log_of_monomial(self, monomial: Transmonomial) -> Expansion:
        logs = ({level(b + 1) if isinstance(b, int) else b: p} for b, p in monomial)
        return self._sum(map(Expansion, logs))

    def _split(self, series: Expansion, formula: sympy.Expr) -> tuple[Term | None, Expansion]:
        """The leading term and the rest. How the smaller terms rank splits no regime."""
        terms, guide = dict(series.terms), self.unnoted()
        while candidates := [*terms, *series.errors]:
            top = reduce(lambda a, b: b if guide.compare(b, a) > 0 else a, candidates)
            top = reduce(lambda a, b: b if self.compare(b, a) > 0 else a, candidates, top)
            leaders = [monomial for monomial in candidates if self.compare(monomial, top) == 0]
            if not series.errors.isdisjoint(leaders):
                raise _TooShallow(f"the leading terms of {plain(formula)} cancel")
            coefficient = self.field.total(*map(terms.pop, leaders))
            if self.field.sign(coefficient):
                return (coefficient, top), Expansion(terms, series.errors)
        return None, Expansion({})

    def _sum(self, parts: Iterable[Expansion]) -> Expansion:
        groups: dict[Transmonomial, list[sympy.Expr]] = {}
        errors: set[Transmonomial] = set()
        for part in parts:
            errors |= part.errors
            for monomial, coefficient in part.terms.items():
                groups.setdefault(monomial, []).append(coefficient)
        errors -= {m for m in errors if any(self._absorbs(error, m) for error in errors)}
        kept = [
            m for m in groups if m not in errors and not any(self._absorbs(e, m) for e in errors)
        ]
        if len(kept) + len(errors) > _MAX_TERMS:
            raise Undecided(f"an expansion has more than {_MAX_TERMS} terms")
        terms = {monomial: self.field.total(*groups[monomial]) for monomial in kept}
        return Expansion({m: c for m, c in terms.items() if c != 0}, frozenset(errors))

    def _absorbs(self, error: Transmonomial, monomial: Transmonomial) -> bool:
        """Whether the monomial is o(error), where that can be told without splitting a regime."""
        ratio = self.times(monomial, self.raised(error, -_ONE))
        return self._is_numeric(ratio) and self.trend(ratio) < 0

    def _scaled(self, series: Expansion, coefficient: sympy.Expr, by: Transmonomial) -> Expansion:
        return Expansion(
            {
                self.times(m, by): self.field.product(c, coefficient)
                for m, c in series.terms.items()
            },
            frozenset(self.times(error, by) for error in series.errors),
        )

    def _product(self, first: Expansion, second: Expansion) -> Expansion:
        self.field.signs.sample.deadline.check("an expansion")
        errors = (self.times(m, e) for m in (*first.terms, *first.errors) for e in second.errors)
        parts = (self._scaled(first, c, m) for m, c in second.terms.items())
        return self._sum([Expansion({}, frozenset(errors)), *parts])

    def _taylor(
        self, small: Expansion, coefficient: Callable[[int], sympy.Expr], depth: int
    ) -> Expansion:
        """A function that is analytic at 0, of something that tends to 0."""
        remainder = (self.raised(m, sympy.Integer(depth)) for m in (*small.terms, *small.errors))
        cut, power, parts = Expansion({}, frozenset(remainder)), Expansion({BOUNDED: _ONE}), []
        for index in range(depth):
            power = self._sum([self._product(power, small), cut]) if index else power
            parts.append(self._scaled(power, self.field.normal(coefficient(index)), BOUNDED))
        return self._sum([cut, *parts])

    def _relative(self, formula: sympy.Expr, depth: int) -> tuple[Term, Expansion]:
        """The formula as a term times 1 + small."""
        lead, rest = self._split(self._series(formula, depth), formula)
        if lead is None:
            raise Undefined(f"{plain(formula)} is 0")
        inverse = self.field.power(lead[0], -_ONE), self.raised(lead[1], -_ONE)
        return lead, self._scaled(rest, *inverse)

    def _expand(self, formula: sympy.Expr, depth: int) -> Expansion:
        if not formula.has(self.large):
            constant = self.field.normal(formula)
            return Expansion({BOUNDED: constant} if constant != 0 else {})
        if formula == self.large:
            return Expansion({level(0): _ONE})
        if formula.is_Add or formula.is_Mul:
            parts = [self._series(part, depth) for part in formula.args]
            return self._sum(parts) if formula.is_Add else reduce(self._product, parts)
        if formula.is_Pow and not formula.exp.has(self.large):
            return self._power(formula.base, formula.exp, depth)
        if formula.is_Pow or isinstance(formula, sympy.exp | sympy.gamma | sympy.factorial):
            return self._exp(self._log(formula, depth), formula, depth)
        if isinstance(formula, sympy.log):
            return self._log(formula.args[0], depth)
        if isinstance(formula, sympy.Max | sympy.Min):
            way = 1 if isinstance(formula, sympy.Max) else -1
            best = reduce(lambda a, b: b if self.sign(b - a) == way else a, formula.args)
            return self._series(best, depth)
        if isinstance(formula, sympy.floor | sympy.ceiling) and self.divergence(formula.args[0]):
            rounding = Expansion({}, frozenset([BOUNDED]))
            return self._sum([self._series(formula.args[0], depth), rounding])
        raise Undecided(f"{plain(formula)} is outside the supported formulas")

    def _power(self, base: sympy.Expr, exponent: sympy.Expr, depth: int) -> Expansion:
        if exponent.is_Integer and 0 < exponent <= 4:
            return reduce(self._product, [self._series(base, depth)] * int(exponent))
        if base.is_Pow and self.sign(base.base) > 0:
            return self._series(base.base ** (base.exp * exponent), depth)
        power = self.field.normal(exponent)
        (coefficient, monomial), small = self._relative(base, depth)

        def binomial(k: int) -> sympy.Expr:
            return sympy.Mul(*((power - j) / (j + 1) for j in range(k)))

        lead = self.field.power(coefficient, power), self.raised(monomial, power)
        return self._scaled(self._taylor(small, binomial, depth), *lead)

    def _logarithm(self, formula: sympy.Expr, depth: int) -> Expansion:
        if not formula.has(self.large):
            return self._series(sympy.log(formula, evaluate=False), depth)
        if isinstance(formula, sympy.exp):
            return self._series(formula.args[0], depth)
        if formula.is_Pow and self.sign(formula.base) > 0:
            return self._product(self._series(formula.exp, depth), self._log(formula.base, depth))
        if formula.is_Mul and all(self.sign(part) > 0 for part in formula.args):
            return self._sum(self._log(part, depth) for part in formula.args)
        if formula.is_Pow and formula.exp.has(self.large):
            raise Undecided(f"the base of {plain(formula)} is not positive")
        if isinstance(formula, sympy.gamma | sympy.factorial):
            return self._log_gamma(formula, depth)
        (coefficient, monomial), small = self._relative(formula, depth)
        if self.field.sign(coefficient) < 0:
            raise Undefined(f"log({plain(formula)}) is not a real number")
        constant = self._series(sympy.log(coefficient, evaluate=False), depth)
        rest = self._taylor(small, lambda k: sympy.Rational(-((-1) ** k) * (k > 0), k or 1), depth)
        return self._sum([self._log_of_monomial(monomial), constant, rest])

    def _log_gamma(self, formula: sympy.Expr, depth: int) -> Expansion:
        """Stirling's series, to its term in 1/z."""
        z = formula.args[0] + isinstance(formula, sympy.factorial) * _ONE
        if self.divergence(z) <= 0:
            raise Undecided(f"{plain(formula)} is supported only where {plain(z)} grows")
        stirling = (z - _ONE / 2) * sympy.log(z) - z + sympy.log(2 * sympy.pi) / 2 + 1 / (12 * z)
        error = self.raised(self._relative(z, depth)[0][1], -3 * _ONE)
        return self._sum([self._series(stirling, depth), Expansion({}, frozenset([error]))])

    def _exp(self, argument: Expansion, formula: sympy.Expr, depth: int) -> Expansion:
        if any(self.trend(error) >= 0 for error in argument.errors):
            raise _TooShallow(f"the order of {plain(formula)} has no finite expansion")
        parts: dict[int, dict[Transmonomial, sympy.Expr]] = {-1: {}, 0: {}, 1: {}}
        for monomial, coefficient in argument.terms.items():
            parts[self.trend(monomial)][monomial] = coefficient
        small = Expansion(parts[-1], argument.errors)
        series = self._taylor(small, lambda k: 1 / sympy.factorial(k), depth)
        constant = self.field.exp(self.field.total(*parts[0].values()))
        return self._scaled(series, constant, exponential((c, m) for m, c in parts[1].items()))


def exponential(terms: Iterable[Term]) -> Transmonomial:
    """exp of a sum of terms that each tend to infinity, and have different monomials."""

    def base(monomial: Transmonomial) -> Any:
        (height, power), *others = monomial
        is_log = isinstance(height, int) and height > 0 and power == 1 and not others
        return height - 1 if is_log else monomial

    return frozenset((base(monomial), coefficient) for coefficient, monomial in terms)


def _is_numeric(monomial: Transmonomial) -> bool:
    if all(isinstance(base, int) for base, _ in monomial):
        return bool(min(monomial)[1].is_number) if monomial else True
    return all(p.is_number and (isinstance(b, int) or _is_numeric(b)) for b, p in monomial)


def _deepening(attempt: Callable[[int], _T]) -> _T:
    for depth in _DEPTHS[:-1]:
        try:
            return attempt(depth)
        except _TooShallow:
            continue
    return attempt(_DEPTHS[-1])
