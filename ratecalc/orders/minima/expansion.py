"""Searches for the expansion of a minimum that moves to an end of its domain.

Near that end the formula is a constant plus a u^p + b u^-q plus smaller terms. The two balance,
and the largest of the others at that point is the order of what remains.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.aliases import solved_for_its_name
from ratecalc.orders.algebra.assumptions import SIGNS, Relation
from ratecalc.orders.algebra.constant_signs import ConstantSigns
from ratecalc.orders.algebra.growth import Scale
from ratecalc.orders.algebra.order import Tower
from ratecalc.orders.algebra.powers import Powers
from ratecalc.orders.algebra.series import Expander
from ratecalc.orders.proof.checker import InvalidCertificate
from ratecalc.orders.proof.expansion_checker import check_expansion
from ratecalc.orders.proof.minimum_certificate import (
    ChoiceDomain,
    EndExpansion,
    Summand,
    must_be_positive,
)
from ratecalc.orders.solve.case import Minimum

from .closed_form import tidy
from .equations import distributed
from .stationary import domain_of
from .taylor import laurent

_TERMS = 3
"""How many of each series are kept."""


def expansion(
    formula: sympy.Expr,
    x: sympy.Symbol,
    slacks: Sequence[sympy.Expr],
    signs: ConstantSigns,
    facts: Sequence[Relation] = (),
) -> Minimum:
    """As `signs.large` grows or, without that, in the first limit of one parameter that has one."""
    domain = domain_of(x, must_be_positive([formula, *slacks], [x]), slacks, signs)
    for u, position in _positions(domain, formula):
        with suppress(Undecided):
            fixed, summands = _summands(formula.xreplace({x: position}), u, signs)
            for quantity, way in _limits(summands, signs):
                draft = EndExpansion(domain, quantity, way, u, position, fixed, summands, (u, u), u)
                with suppress(Undecided, InvalidCertificate):
                    if not all(_allows(fact, quantity, way, signs) for fact in facts):
                        continue
                    found = _Balancer(draft, signs).minimum()
                    assert found.remainder is not None
                    claim = found.value, found.remainder
                    check_expansion(found.certificate, formula, slacks, claim, signs)
                    return found
    raise Undecided("the minimum has no expansion that could be proved")


def _positions(
    domain: ChoiceDomain, formula: sympy.Expr
) -> Iterator[tuple[sympy.Symbol, sympy.Expr]]:
    """For each end: a variable u that vanishes there, and x in terms of it."""
    x, (low, high) = domain.variable, domain.allowed
    taken = {symbol.name for symbol in sympy.Tuple(formula, low, high).free_symbols}
    u = next(sympy.Symbol(name) for name in (*"uvwyzs", "u" + "u".join(taken)) if name not in taken)
    yield (x, x) if low == 0 else (u, low + u)
    yield u, (1 / u if high == sympy.oo else high - u)


def _summands(
    formula: sympy.Expr, u: sympy.Symbol, signs: ConstantSigns
) -> tuple[sympy.Expr, tuple[Summand, ...]]:
    """Terms go together if their coefficients differ only by what the shapes hold anyway."""
    total = distributed(formula, u)
    terms = [term.as_independent(u, as_Add=False) for term in sympy.Add.make_args(total)]
    inner = {s for _, shape in terms for s in shape.free_symbols}
    fixed = sympy.S.Zero
    groups: dict[tuple[sympy.Expr, sympy.Expr], sympy.Expr] = {}
    for constant, shape in terms:
        own = (f for f in sympy.Mul.make_args(constant) if f.free_symbols - inner)
        coefficient = sympy.Mul(*own)
        power = sympy.powsimp(shape).as_powers_dict().get(u, sympy.S.Zero)
        whole, rest = sympy.S(power).as_coeff_Add()
        key = coefficient, whole % 1 + rest
        groups[key] = groups.get(key, 0) + constant / coefficient * shape
    summands = []
    for (coefficient, shift), shape in groups.items():
        if not shape.has(u):
            fixed += coefficient * shape
            continue
        way = signs.of(coefficient)
        smooth = sympy.Add(*(sympy.powsimp(t / u**shift) for t in sympy.Add.make_args(way * shape)))
        found = laurent(smooth, u)
        series = [(shift + k, found[k]) for k in range(found.start, found.stop) if found[k] != 0]
        error = series[_TERMS][0] if series[_TERMS:] else shift + min(found.stop, found.start + 6)
        series = [(k, a) for k, a in series if k - error < 0]
        rises = all(signs.of(k) > 0 and signs.of(a) > 0 for k, a in [t for t in series if t[0]][:1])
        summands.append(Summand(way * coefficient, u**shift * smooth, tuple(series), error, rises))
    return fixed, tuple(summands)


def _limits(summands: Sequence[Summand], signs: ConstantSigns) -> Iterator[tuple[sympy.Expr, int]]:
    if signs.large is not None:
        yield signs.large, 1
        return
    shapes = {symbol for summand in summands for symbol in summand.shape.free_symbols}
    ordered = sorted(summands, key=lambda summand: not summand.increases)
    quantities = (
        quantity
        for summand in ordered
        for kind in (sympy.Symbol, sympy.log)
        for quantity in sorted(summand.coefficient.atoms(kind), key=str)
        if quantity.free_symbols - shapes and (quantity.is_Symbol or quantity in signs.declared)
    )
    for way, quantity in product((1, -1), dict.fromkeys(quantities)):
        yield quantity, way


def _allows(fact: Relation, quantity: sympy.Expr, way: int, signs: ConstantSigns) -> bool:
    """Whether an assumption still holds in the limit. Under L <= 1, nothing is said by L -> oo."""
    (left, operator, right), z = fact, sympy.Dummy("z")
    if (left - right).free_symbols.isdisjoint(quantity.free_symbols):
        return True
    if (value := solved_for_its_name(quantity, z**way)) is None:
        return False
    gap = (left - right).xreplace({quantity: z**way, **dict.fromkeys(quantity.free_symbols, value)})
    return Expander(Scale(Tower.over(z), signs)).leading(gap).sign in SIGNS[operator]


class _SeriesTerm(NamedTuple):
    """factor * coefficient * u^power. Only the coefficient moves with the limit."""

    power: sympy.Expr
    factor: sympy.Expr
    coefficient: sympy.Expr


class _Balancer:
    def __init__(self, draft: EndExpansion, signs: ConstantSigns) -> None:
        self.draft, self.signs, self.z = draft, signs, signs.large or sympy.Dummy("z")
        self.scale = Scale(Tower.over(self.z), signs)
        self.expander = Expander(self.scale)
        self.level = draft.fixed
        self.leads: list[_SeriesTerm] = []
        self.rest: list[_SeriesTerm] = []
        for summand in draft.summands:
            terms = [_SeriesTerm(k, a, summand.coefficient) for k, a in summand.series]
            if terms[0].power == 0:
                self.level += summand.coefficient * terms.pop(0).factor
            if terms and signs.of(terms[0].factor) > 0:
                self.leads.append(terms.pop(0))
            self.rest += terms

    def growth(self, size: sympy.Expr) -> Powers:
        limit = {self.draft.quantity: self.z**self.draft.way}
        return self.expander.leading(size.xreplace(limit)).growth

    def is_below(self, small: sympy.Expr, large: sympy.Expr) -> bool:
        return self.scale.trend(self.growth(small) / self.growth(large)) < 0

    def largest(self, sizes: list[sympy.Expr]) -> sympy.Expr:
        top = self.scale.largest(map(self.growth, sizes))
        return next(size for size in sizes if self.growth(size) in top)

    def minimum(self) -> Minimum:
        powers = dict.fromkeys(term.power for term in self.leads)
        for p, minus_q in product(powers, powers):
            if self.signs.of(p) > 0 > self.signs.of(minus_q) and (found := self._of(p, -minus_q)):
                return found
        raise Undecided("no two terms balance")

    def _of(self, p: sympy.Expr, q: sympy.Expr) -> Minimum | None:
        """The expansion, if the terms in u^p and u^-q are the two that matter."""
        up, down = (sum(a * c for k, a, c in self.leads if k == power) for power in (p, -q))
        u = (q * down / (p * up)) ** (1 / (p + q))
        main = up * u**p * (p + q) / q
        others = [*self.rest, *(term for term in self.leads if term.power not in (p, -q))]
        sizes = [c * u**k for k, _, c in others]
        errors = [summand.coefficient * u**summand.error for summand in self.draft.summands]
        if not (
            self.is_below(u, sympy.S.One) and all(self.is_below(s, main) for s in sizes + errors)
        ):
            return None
        errors += [size**2 / main for size, t in zip(sizes, others, strict=True) if t.power != 0]
        remainder, parts = self.largest(sizes + errors), [self.level, main]
        if self.level == 0 or not self.is_below(main, self.level):
            # The two that balance are then the leading term, so one more is wanted.
            remainder = self.largest([s for s in sizes if self.is_below(s, remainder)] + errors)
            pairs = zip(others, sizes, strict=True)
            parts = [
                main,
                self.level,
                sum(t.factor * s for t, s in pairs if self.is_below(remainder, s)),
            ]
        terms = tuple(tidy(part, self.signs) for part in parts if part != 0)
        factors = sympy.Mul.make_args(tidy(remainder, self.signs, as_sum=False))
        certificate = replace(self.draft, powers=(p, q), choice=tidy(u, self.signs, as_sum=False))
        fixed = {s for summand in self.draft.summands for s in summand.shape.free_symbols}
        order = sympy.Mul(*(factor for factor in factors if factor.free_symbols - fixed))
        return Minimum(terms, "expansion", certificate, order)
