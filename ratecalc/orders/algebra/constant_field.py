"""Exact constants with roots and logs, such as log(2)/log(6) and sqrt(2 pi d/alpha).

The normal form is a product of powers of primes, symbols, logs and irreducible sums. Each step is
an identity, so a zero that it misses costs an answer, and never makes a wrong one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import cache, lru_cache
from math import lcm, prod
from typing import Any, TypeVar

import mpmath
import sympy
from sympy.logic.boolalg import Boolean
from sympy.polys.fields import FracField

from ratecalc.errors import Undecided
from ratecalc.formulas.evaluate import value_at
from ratecalc.formulas.printing import plain

from .algebraic import near
from .assumptions import SIGNS, Assumptions, Box, irrational_parts, is_rational, pinned
from .regimes import Answer, Regime, regimes
from .scalars import MAX_DEGREE, MAX_MONOMIALS, Undefined, expanded
from .signs import Signs

_A = TypeVar("_A", bound=Answer)
_ZERO, _ONE = sympy.S.Zero, sympy.S.One
_MAX_STAND_INS = 8
_STAND_INS: ContextVar[Mapping[sympy.Expr, sympy.Symbol] | None] = ContextVar("in", default=None)


class _NeedsStandIns(Exception):
    def __init__(self, atoms: Iterable[sympy.Expr]) -> None:
        self.atoms = sorted(atoms, key=str)


class ConstantField:
    """Arithmetic at one sample of the parameters. Arguments are in normal form, but for `normal`.

    `outer` gives the sign of a factor that holds the symbol `held`, such as n while x grows.
    With `is_guide`, a sign may be read from numbers at the sample, so it can only steer a search.
    """

    def __init__(
        self,
        signs: Signs,
        held: sympy.Symbol | None = None,
        outer: Callable[[sympy.Expr], int] | None = None,
        is_guide: bool = False,
    ) -> None:
        self.is_guide = is_guide
        self.signs, self.held, self._outer = signs, held, outer
        stand_ins = (_STAND_INS.get() or {}).values()
        self.ties = {
            symbol: value
            for symbol, value in signs.sample.ties.items()
            if (symbol.free_symbols | value.free_symbols).isdisjoint(stand_ins)
        }
        self.normal, self.sign = cache(self._normal), cache(self._sign)
        self.product, self.total = cache(self._product), cache(self._total)
        self._factors = cache(lambda constant: tuple(_factors(constant)))

    def _normal(self, constant: sympy.Expr) -> sympy.Expr:
        if constant in self.ties:
            return self.normal(self.ties[constant])
        if constant in (sympy.I, sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
            raise Undefined("a part of the formula is not a real number")
        if constant.is_Atom:
            return constant
        parts = [self.normal(part) for part in constant.args]
        if constant.is_Add or constant.is_Mul:
            return (self.total if constant.is_Add else self.product)(*parts)
        if constant.is_Pow:
            return self.power(*parts)
        if isinstance(constant, sympy.exp | sympy.log):
            return (self.exp if isinstance(constant, sympy.exp) else self.log)(parts[0])
        if isinstance(constant, sympy.Max | sympy.Min):
            best, wanted = parts[0], 1 if isinstance(constant, sympy.Max) else -1
            for other in parts[1:]:
                best = other if self.sign(self.total(other, -best)) == wanted else best
            return best
        return constant

    def _product(self, *constants: sympy.Expr) -> sympy.Expr:
        if all(constant.is_Rational for constant in constants) or _ZERO in constants:
            return sympy.Mul(*constants)
        return self._joined(pair for constant in constants for pair in self._factors(constant))

    def _joined(self, pairs: Iterable[tuple[sympy.Expr, sympy.Expr]]) -> sympy.Expr:
        powers: dict[sympy.Expr, sympy.Expr] = {}
        for base, power in pairs:
            powers[base] = self.total(powers[base], power) if base in powers else power
        sign = _ONE
        for base, power in list(powers.items()):  # b - a may stand under a root, and a - b outside
            if power.is_Integer and not base.is_Number and -base in powers:
                powers[-base] = self.total(powers[-base], powers.pop(base))
                sign *= (-1) ** power
        return sympy.Mul(sign, *(base**power for base, power in powers.items()))

    def power(self, constant: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
        if not (exponent.is_Integer and exponent >= 0):
            sign = self.sign(constant)
            if sign == 0 and self.sign(exponent) > 0:
                return _ZERO
            if sign == 0 or (sign < 0 and not exponent.is_Integer):
                raise Undefined(f"{plain(constant**exponent)} is not a real number")
        if exponent.is_Rational and abs(exponent) > 1000:
            raise Undecided(f"the exponent {exponent} is too large")
        factors = self._factors(constant) if exponent.is_Integer else self._positive(constant)
        return self._joined((base, self.product(power, exponent)) for base, power in factors)

    def _positive(self, constant: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
        """The factors of its absolute value."""
        return [
            (-base if power.is_Integer and self.sign(base) < 0 else base, power)
            for base, power in self._factors(constant)
            if base != -1
        ]

    def log(self, constant: sympy.Expr) -> sympy.Expr:
        if self.sign(constant) <= 0:
            raise Undefined(f"log({plain(constant)}) is not a real number")
        return self.total(*(self.product(p, sympy.log(b)) for b, p in self._positive(constant)))

    def exp(self, constant: sympy.Expr) -> sympy.Expr:
        number, rest = constant.as_coeff_Mul()
        pairs = []
        for term in sympy.Add.make_args(rest):
            log = next((f for f in sympy.Mul.make_args(term) if isinstance(f, sympy.log)), _ONE)
            pairs.append((sympy.E if log == 1 else log.args[0], self.normal(number * term / log)))
        return self._joined(pairs)

    def _total(self, *constants: sympy.Expr) -> sympy.Expr:
        terms = sympy.Add.make_args(sympy.Add(*constants))
        if len(terms) == 1:
            return terms[0]
        roots = [(b, p) for b, p in self._factors(terms[0]) if not p.is_Rational]
        inverse = self._joined((base, -power) for base, power in roots)
        ratios = sympy.Add(*(self.product(term, inverse) for term in terms)) if roots else None
        factored = _factored(sympy.Add(*terms) if ratios is None else ratios)
        return self.product(self._joined(roots), factored)

    def _sign(self, constant: sympy.Expr) -> int:
        if constant.is_Rational:
            return int(sympy.sign(constant))
        if constant.is_Mul:
            return prod(map(self.sign, constant.args))
        if constant.is_Pow:
            return self.sign(constant.base) ** (
                abs(constant.exp.p) if constant.exp.is_Integer else 2
            )
        if self._outer and constant.has(self.held):
            return self._outer(constant)
        if constant.is_number:
            value = value_at(constant, {})
            if mpmath.isnan(value):
                raise Undecided(f"whether {plain(constant)} > 0 is not known")
            return int(mpmath.sign(value))
        if constant in self.signs.declared or -constant in self.signs.declared:
            return 1 if constant in self.signs.declared else -1
        if isinstance(constant, sympy.log):
            return self.sign(self.total(constant.args[0], -_ONE))
        if not constant.is_Add or is_rational(constant):
            return self.signs.of(constant)
        return self._sign_of_sum(constant)

    def _sign_of_sum(self, total: sympy.Expr) -> int:
        signs = {self.sign(self.normal(term)) for term in total.args} - {0}
        if len(signs) < 2:
            return sum(signs)
        with suppress(Undecided):
            return self.signs.of(total)
        powers = [power for term in total.args for _, power in self._factors(term)]
        degree = lcm(*(power.q for power in powers if power.is_Rational))
        if len(total.args) == 2 and 1 < degree <= MAX_DEGREE:  # sqrt(a) > b just if a > b^2
            pair = [self.normal(term) for term in total.args]
            raised = (
                self.power(self.sign(t) * t, sympy.Integer(degree)) * self.sign(t) for t in pair
            )
            return self.sign(self.total(*raised))
        stand_ins, atoms = _STAND_INS.get(), {*irrational_parts(total)}
        atoms -= self.signs.sample.values.keys()
        if self.is_guide and not atoms <= (stand_ins or {}).keys():
            point = {p: near(value) for p, value in self.signs.sample.values.items()}
            value = value_at(total, {p: sympy.Rational(v) for p, v in point.items()})
            return 0 if mpmath.isnan(value) else int(mpmath.sign(value))
        is_wild = any(atom.is_Pow and not atom.exp.is_number for atom in atoms)
        if stand_ins is None or is_wild or len(atoms.union(stand_ins)) > _MAX_STAND_INS:
            raise Undecided(f"whether {plain(total)} > 0 is not known")
        if not atoms <= stand_ins.keys():
            raise _NeedsStandIns(atoms - stand_ins.keys())
        return self.signs.of(total.xreplace(stand_ins))


def _factors(constant: sympy.Expr) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    for factor in sympy.Mul.make_args(constant):
        base, power = (factor, _ONE) if factor.is_Rational else factor.as_base_exp()
        if base.is_Add:
            content, base = base.primitive()
            if power.is_Integer and base.could_extract_minus_sign():
                content, base = -content, -base
            yield base, power
            base = content
        if base.is_Rational:
            primes = sympy.factorrat(base, limit=2**15).items()
            yield from ((sympy.Integer(prime), times * power) for prime, times in primes)
        else:
            yield base, power


@lru_cache(maxsize=32)
def _fractions_in(count: int) -> FracField:
    return FracField(sympy.symbols(f"g:{count}"), sympy.QQ)


@lru_cache(maxsize=4096)
def _factored(total: sympy.Expr) -> sympy.Expr:
    """As a rational function of its symbols, logs and roots."""
    roots = {
        part: (part.exp.p // part.exp.q, part.base ** (part.exp % 1))
        for part in irrational_parts(total)
        if part.is_Pow and part.exp.is_Rational
    }
    whole = [total, *(root.base for root in roots)]
    parts = {roots.get(p, (0, p))[1] for part in whole for p in irrational_parts(part)}
    atoms = sorted(parts | total.free_symbols, key=sympy.default_sort_key)
    field = _fractions_in(len(atoms) or 1)
    generators = dict(zip(atoms, field.gens, strict=False))

    def element(part: sympy.Expr) -> Any:
        if part in generators or part.is_Rational:
            return generators[part] if part in generators else field(field.domain(part.p, part.q))
        if part in roots:
            return element(part.base) ** roots[part][0] * generators[roots[part][1]]
        if part.is_Pow:
            if abs(part.exp) > 4 * MAX_DEGREE:
                raise Undecided(f"the power {plain(part)} is too high")
            return element(part.base) ** int(part.exp)
        found: Any = (sum if part.is_Add else prod)(map(element, part.args))
        if len(found.numer) > MAX_MONOMIALS:
            raise Undecided(f"a constant multiplies out past {MAX_MONOMIALS} terms")
        return found

    fraction, factors = element(total), []
    for polynomial, way in ((fraction.numer, 1), (fraction.denom, -1)):
        content, pieces = (
            polynomial.factor_list() if len(polynomial) > 1 else (1, [(polynomial, 1)])
        )
        factors.append(field.domain.to_sympy(field.domain(content)) ** way)
        factors += [part.as_expr(*atoms or [_ONE]) ** (way * times) for part, times in pieces]
    return sympy.Mul(*factors)


def irrational_regimes(answer_at: Callable[..., _A], assumptions: Assumptions) -> list[Regime[_A]]:
    """As `regimes`, where a boundary may be one such as a = log 2.

    Each log or root in such a boundary becomes one more parameter. So the regimes still cover the
    assumptions, though one may be empty.
    """
    stand_ins: dict[sympy.Expr, sympy.Symbol] = {}
    token = _STAND_INS.set(stand_ins)
    try:
        while True:
            try:
                found = regimes(answer_at, _with_stand_ins(assumptions, stand_ins))
            except _NeedsStandIns as need:
                stand_ins |= {atom: sympy.Symbol(plain(atom)) for atom in need.atoms}
                continue
            meanings = {symbol: atom for atom, symbol in stand_ins.items()}
            for sample in (cell.sample for regime in found for cell in regime.cells):
                sample.signs = {key.xreplace(meanings): s for key, s in sample.signs.items()}
            return [replace(regime, when=_meant(regime.when, meanings)) for regime in found]
    finally:
        _STAND_INS.reset(token)


def _meant(when: Boolean, meanings: Mapping[sympy.Symbol, sympy.Expr]) -> Boolean:
    """The condition in the user's terms: a < log(2)/log(6), and not a log(6) < log(2)."""
    if not when.has(*meanings):
        return when
    if not when.is_Relational:
        return when.func(*(_meant(part, meanings) for part in when.args))
    left, right = (side.xreplace(meanings) for side in when.args)
    symbols = (left - right).free_symbols
    if len(symbols) > 1 or not symbols or not (slope := (left - right).diff(*symbols)).is_number:
        return when.func(left, right, evaluate=bool(not symbols))
    (symbol,) = symbols
    ends = (right - left).xreplace({symbol: _ZERO}), slope
    way = 1 if slope > 0 else -1
    top, bottom = (sympy.logcombine(way * end) for end in ends)
    return (when if way > 0 else when.reversed).func(symbol, top / bottom, evaluate=False)


def _with_stand_ins(given: Assumptions, stand_ins: Mapping[sympy.Expr, Any]) -> Assumptions:
    boxes: list[Box] = []
    for atom, symbol in stand_ins.items():
        if atom.is_number:
            boxes.append(pinned(symbol, atom))
        elif isinstance(atom, sympy.log) and atom.args[0].is_Symbol:  # 1 - 1/y <= log y <= y - 1
            y = atom.args[0]
            boxes.append(
                {expanded(gap): SIGNS[">="] for gap in (y - 1 - symbol, y * symbol - y + 1)}
            )
    positive = {s for atom, s in stand_ins.items() if atom.is_Pow or isinstance(atom, sympy.exp)}
    parameters: Sequence[sympy.Symbol] = (*given.parameters, *stand_ins.values())
    return replace(
        given,
        parameters=tuple(parameters),
        positive=given.positive | positive,
        stated=(*given.stated, *boxes),
    )
