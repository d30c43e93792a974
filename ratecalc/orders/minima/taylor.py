"""Laurent series at 0, by arithmetic on their first few coefficients."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, reduce

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain

_LENGTH = 8


@dataclass(frozen=True)
class Laurent:
    """u^start (a_0 + a_1 u + ... + O(u^len)), with a_0 not 0."""

    start: int
    coefficients: tuple[sympy.Expr, ...]

    @staticmethod
    def of(start: int, coefficients: list[sympy.Expr]) -> Laurent:
        plainer = [sympy.expand(a) for a in coefficients]
        first = next((index for index, a in enumerate(plainer) if a != 0), None)
        if first is None:
            raise Undecided(f"the first {_LENGTH} terms of a series cancel")
        return Laurent(start + first, tuple(plainer[first:]))

    @property
    def stop(self) -> int:
        return self.start + len(self.coefficients)

    def __getitem__(self, power: int) -> sympy.Expr:
        return self.coefficients[power - self.start] if power >= self.start else sympy.S.Zero

    def __mul__(self, other: Laurent) -> Laurent:
        a, b = self.coefficients, other.coefficients
        products = [sum(a[j] * b[k - j] for j in range(k + 1)) for k in range(min(len(a), len(b)))]
        return Laurent.of(self.start + other.start, products)


@lru_cache(maxsize=128)
def laurent(formula: sympy.Expr, u: sympy.Symbol) -> Laurent:
    if formula == u or not formula.has(u):
        lead = sympy.S.One if formula == u else formula
        return Laurent(int(formula == u), (lead, *[sympy.S.Zero] * (_LENGTH - 1)))
    if formula.is_Add:
        parts = [laurent(term, u) for term in formula.args]
        powers = range(min(p.start for p in parts), min(p.stop for p in parts))
        return Laurent.of(powers.start, [sum(p[k] for p in parts) for k in powers])
    if formula.is_Mul:
        return reduce(Laurent.__mul__, (laurent(factor, u) for factor in formula.args))
    if formula.is_Pow and formula.exp.has(u):
        formula = sympy.exp(formula.exp * sympy.log(formula.base), evaluate=False)
    if formula.is_Pow or isinstance(formula, sympy.exp | sympy.log):
        inner = laurent(formula.args[0], u)
        a = inner.coefficients
        if isinstance(formula, sympy.exp) and inner.start >= 0:
            a = tuple(inner[k] for k in range(min(inner.stop, _LENGTH)))
            return _by_recurrence(0, sympy.exp(a[0]), len(a), lambda b, j, k: j * a[j] * b[k - j])
        if isinstance(formula, sympy.log) and inner.start == 0:
            b = [sympy.log(a[0])]
            for k in range(1, len(a)):
                b.append((a[k] - sum(j * b[j] * a[k - j] for j in range(1, k)) / sympy.S(k)) / a[0])
            return Laurent.of(0, b)
        if formula.is_Pow and (start := inner.start * (e := formula.exp)).is_Integer:
            return _by_recurrence(
                int(start),
                a[0] ** e,
                len(a),
                lambda b, j, k: (e * j - k + j) * a[j] * b[k - j] / a[0],
            )
    raise Undecided(f"{plain(formula)} has no series in whole powers")


def _by_recurrence(
    start: int,
    first: sympy.Expr,
    length: int,
    term: Callable[[list[sympy.Expr], int, int], sympy.Expr],
) -> Laurent:
    """k b_k is the sum of the terms for j from 1 to k, as the function's derivative shows."""
    b = [first]
    for k in range(1, length):
        b.append(sympy.expand(sum(term(b, j, k) for j in range(1, k + 1)) / k))
    return Laurent.of(start, b)
