"""Proves that a function keeps one sign on an interval, and that a domain is the one claimed.

A sum has a sign if its terms share it, if its factors have signs, or if it is monotone and has
that sign, or is 0, at the end from which it moves away: so exp(x) - 1 - x > 0 for x > 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from math import prod

import sympy

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.constant_signs import ConstantSigns, factored

from .checker import InvalidCertificate
from .identities import is_zero
from .minimum_certificate import ChoiceDomain, Ends, must_be_positive

_MAX_DERIVATIVES = 3
_LARGEST_FACTORED, _MAX_FACTORED = 100, 5
"""In operations, and in sums for each sign that is wanted. A hopeless proof has to end soon."""


def demand(condition: object, complaint: str) -> None:
    if not condition:
        raise InvalidCertificate(complaint)


class OnInterval:
    """Signs throughout an open interval, of functions that are smooth on it."""

    def __init__(self, x: sympy.Symbol, ends: Ends, signs: ConstantSigns) -> None:
        self.x, self.ends, self.signs = x, ends, signs
        self._known: dict[tuple[sympy.Expr, int], int | None] = {}
        self._factorings = _MAX_FACTORED

    def has_sign(self, formula: sympy.Expr, sign: int) -> bool:
        self._factorings = _MAX_FACTORED
        return self.is_smooth(formula) and self._tried(formula, _MAX_DERIVATIVES) == sign

    def is_smooth(self, formula: sympy.Expr) -> bool:
        for part in sympy.postorder_traversal(formula):
            if isinstance(part, sympy.log) or (part.is_Pow and not part.exp.is_Integer):
                is_good = self._tried(part.args[0], _MAX_DERIVATIVES) == 1
            elif part.is_Pow:
                is_good = bool(part.exp > 0 or self._tried(part.base, _MAX_DERIVATIVES))
            elif part.is_Atom:
                is_good = part.is_Symbol or part.is_real
            else:
                is_good = isinstance(part, sympy.Add | sympy.Mul | sympy.exp)
            if not is_good:
                return False
        return True

    def is_zero(self, formula: sympy.Expr) -> bool:
        return is_zero(formula, self.sign)

    def sign(self, formula: sympy.Expr, depth: int = _MAX_DERIVATIVES) -> int:
        sign = self._tried(formula, depth)
        if sign is None:
            raise Undecided("a sign is not known")
        return sign

    def at(self, formula: sympy.Expr, point: sympy.Expr) -> sympy.Expr | None:
        """The limit at a point of the closed interval, where putting the point in gives it."""
        if point == sympy.oo:
            return None
        for part in sympy.postorder_traversal(formula):
            is_power = part.is_Pow and not (part.exp.is_Integer and part.exp > 0)
            if (is_power or isinstance(part, sympy.log)) and part.args[0].has(self.x):
                is_root = is_power and not part.exp.has(self.x) and self.signs.of(part.exp) > 0
                if self.constant(self._put(part.args[0], point)) == 0 and not is_root:
                    return None
        return self._put(formula, point)

    def _put(self, formula: sympy.Expr, point: sympy.Expr) -> sympy.Expr:
        put = formula.xreplace({self.x: point})
        return put.replace(lambda part: part.is_Pow and part.base == 0, lambda _: sympy.S.Zero)

    def constant(self, constant: sympy.Expr) -> int:
        if constant.is_Add and not constant.is_rational_function() and self.is_zero(constant):
            return 0
        return self.signs.of(constant)

    def _tried(self, formula: sympy.Expr, depth: int) -> int | None:
        if (formula, depth) not in self._known:
            self._known[formula, depth] = None
            with suppress(Undecided):
                self._known[formula, depth] = self._sign(formula, depth)
        return self._known[formula, depth]

    def _sign(self, formula: sympy.Expr, depth: int) -> int | None:
        if not formula.has(self.x):
            return self.signs.of(formula)
        if formula == self.x or isinstance(formula, sympy.exp):
            return 1
        if formula.is_Mul:
            return prod(self.sign(factor, depth) for factor in formula.args)
        if formula.is_Pow:
            base = self.sign(formula.base, depth)
            return base ** abs(int(formula.exp)) if formula.exp.is_Integer else base
        if isinstance(formula, sympy.log):
            return self.sign(formula.args[0] - 1, depth)
        shared = {self._tried(term, depth) for term in formula.args} - {0}
        if len(shared) < 2 and None not in shared:
            return shared.pop() if shared else 0
        if formula.count(self.x) > 1:
            if not self._factorings or formula.count_ops() > _LARGEST_FACTORED:
                return None
            self._factorings -= 1
            product = factored(formula, self.x)
            if product != formula and (sign := self._tried(product, depth)) is not None:
                return sign
        return self._by_monotony(formula, depth) if depth else None

    def _by_monotony(self, formula: sympy.Expr, depth: int) -> int | None:
        way = self.sign(formula.diff(self.x), depth - 1)
        for end, away in zip(self.ends, (way, -way), strict=True):
            with suppress(Undecided):
                if (value := self.at(formula, end)) is not None:
                    sign = self.constant(value)
                    if sign * away >= 0:
                        return sign or away
        return None


def gap(low: sympy.Expr, high: sympy.Expr, signs: ConstantSigns) -> int:
    """The sign of high - low, where either may be infinite."""
    if low == high or sympy.oo in (low, high):
        return (high == sympy.oo) - (low == sympy.oo)
    return signs.of(high - low)


def check_domain(
    domain: ChoiceDomain,
    formula: sympy.Expr,
    positive: Iterable[sympy.Expr],
    slacks: Sequence[sympy.Expr],
    signs: ConstantSigns,
) -> None:
    """`natural` is just where all of `positive` are, and `allowed` where no slack is negative."""
    x, (start, stop), (low, high) = domain.variable, domain.natural, domain.allowed
    ends = [sympy.S.Zero, start, low, high, stop]
    demand(all(e == sympy.oo or (not e.has(x) and signs.is_real(e)) for e in ends), "a bad end")
    steps = [gap(a, b, signs) for a, b in pairwise(ends)]
    demand(min(steps) >= 0, "the ends of the domain are out of order")
    closed = [domain.is_closed(0), domain.is_closed(1)]
    demand([steps[1] > 0, steps[3] > 0] == closed, "an end of the domain is not inside it")
    demand(steps[2] or all(closed), "the domain is empty")
    positive = [*positive, *must_be_positive(slacks, [x])]
    natural = OnInterval(x, domain.natural, signs)
    demand(all(natural.has_sign(part, 1) for part in positive), "the formula may be undefined")
    demand(all(map(natural.is_smooth, (formula, *slacks))), "the formula may be undefined")
    allowed = OnInterval(x, domain.allowed, signs)
    for slack in slacks:
        is_met = allowed.has_sign(slack, 1) if steps[2] else _is_met(slack, low, natural)
        demand(is_met, "a constraint may be broken")
    for outside, end in (((sympy.S.Zero, start), start), ((stop, sympy.oo), stop)):
        if outside[0] != outside[1]:
            beyond = OnInterval(x, outside, signs)
            edges = (part for part in positive if beyond.has_sign(part, -1))
            demand(any(_vanishes(part, end, beyond) for part in edges), "the domain may be wider")
    for outside in ((start, low), (high, stop)):
        if outside[0] != outside[1]:
            beyond = OnInterval(x, outside, signs)
            demand(any(beyond.has_sign(slack, -1) for slack in slacks), "the domain may be wider")


def _is_met(slack: sympy.Expr, point: sympy.Expr, on: OnInterval) -> bool:
    value = on.at(slack, point)
    return value is not None and on.constant(value) >= 0


def _vanishes(part: sympy.Expr, point: sympy.Expr, on: OnInterval) -> bool:
    value = on.at(part, point)
    return value is not None and on.constant(value) == 0
