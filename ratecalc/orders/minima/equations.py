"""Candidates for the zeros of a function of one variable, in closed form.

It undoes a function that holds the variable once, takes logs of an equation between two products,
and solves a quadratic in any one quantity, such as exp(b x). A candidate may be no zero at all.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import sympy

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.constant_signs import ConstantSigns, factored

from .closed_form import as_powers, tidy

_MAX_DEPTH = 4
_MAX_TERMS = 60


def zeros(formula: sympy.Expr, x: sympy.Symbol, signs: ConstantSigns) -> Iterator[sympy.Expr]:
    """Positive candidates, the plainest first."""
    seen = set()
    for found in _solved(formula, sympy.S.Zero, x, signs, _MAX_DEPTH):
        with suppress(Undecided):
            if found not in seen and signs.is_real(found) and signs.of(found) > 0:
                seen.add(found)
                yield tidy(found, signs, as_sum=False)


def by_shape(total: sympy.Expr, x: sympy.Symbol) -> dict[sympy.Expr, sympy.Expr]:
    """Each part in x of the terms of a sum, with its coefficient."""
    found: dict[sympy.Expr, sympy.Expr] = {}
    for term in sympy.Add.make_args(total):
        fixed, moving = term.as_independent(x, as_Add=False)
        if len(moving.args) > 1:
            moving = sympy.powsimp(moving, combine="exp")
        found[moving] = found.get(moving, 0) + fixed
    return {moving: fixed for moving, fixed in found.items() if fixed != 0}


def distributed(formula: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """Products of sums in x multiplied out. Constants and denominators stay whole."""
    if not formula.has(x):
        return formula
    if formula.is_Add:
        return sympy.Add(*(distributed(term, x) for term in formula.args))
    if formula.is_Pow and formula.exp.is_Integer and 0 < formula.exp < _MAX_TERMS:
        factors = [formula.base] * int(formula.exp)
    elif formula.is_Mul:
        factors = list(formula.args)
    else:
        return formula
    fixed, total = sympy.Mul(*(factor for factor in factors if not factor.has(x))), sympy.S.One
    for factor in (factor for factor in factors if factor.has(x)):
        terms = sympy.Add.make_args(distributed(factor, x))
        products = [a * b for a in sympy.Add.make_args(total) for b in terms]
        if len(products) > _MAX_TERMS:
            raise Undecided(f"a product multiplies out past {_MAX_TERMS} terms")
        total = sympy.Add(*products)
    return sympy.Add(*(fixed * term for term in sympy.Add.make_args(total)))


@lru_cache(maxsize=64)
def crossing_factors(formula: sympy.Expr, x: sympy.Symbol) -> tuple[sympy.Expr, ...]:
    """The factors of the numerator that may vanish, each multiplied out."""
    top = sympy.together(formula).as_numer_denom()[0]
    is_plain = all(p.exp.is_Integer for p in top.atoms(sympy.Pow) if p.base.has(x))
    factors = sympy.Mul.make_args(factored(top, x) if is_plain else top)
    bases = (factor.base if factor.is_Pow else factor for factor in factors)
    return tuple(
        distributed(base, x)
        for base in bases
        if base.has(x) and (base.is_Add or isinstance(base, sympy.log))
    )


def _solved(
    formula: sympy.Expr, level: sympy.Expr, x: sympy.Symbol, signs: ConstantSigns, depth: int
) -> Iterator[sympy.Expr]:
    while formula != x and (peeled := _peeled(formula, level, x)):
        formula, level = peeled
    if formula == x:
        yield level
    if formula == x or not depth or level.has(sympy.nan, sympy.zoo, sympy.I) or not formula.has(x):
        return
    parts = by_shape(formula - level, x)
    logs = {part.args[0]: k for part, k in parts.items() if isinstance(part, sympy.log)}
    if logs and len(logs) == len(parts) - (1 in parts):
        unit = next(iter(logs.values()))
        powers = {inside: sympy.cancel(k / unit) for inside, k in logs.items()}
        if all(power.is_Rational for power in powers.values()):
            product = sympy.Mul(*(inside**power for inside, power in powers.items()))
            yield from _solved(product, as_powers(-parts.get(1, 0) / unit), x, signs, depth - 1)
        return
    if len(parts) == 2 and not (formula.is_Mul and 1 in parts):
        yield from _of_two(parts, x, signs, depth)
    for factor in crossing_factors(formula - level, x):
        if len(terms := by_shape(factor, x)) < 3:
            yield from _of_two(terms, x, signs, depth)
        elif len(terms) == 3:
            yield from _of_three(terms, x, signs, depth)


def _peeled(
    formula: sympy.Expr, level: sympy.Expr, x: sympy.Symbol
) -> tuple[sympy.Expr, sympy.Expr] | None:
    """The equation with one operation moved to the other side."""
    if formula.is_Add or formula.is_Mul:
        fixed, moving = formula.as_independent(x, as_Add=formula.is_Add)
        if moving == formula or not moving.has(x):
            return None
        return moving, (level - fixed if formula.is_Add else level / fixed)
    if isinstance(formula, sympy.log):
        return formula.args[0], as_powers(level)
    if isinstance(formula, sympy.exp) or formula.is_Pow:
        base, exponent = formula.as_base_exp() if not formula.is_Pow else formula.args
        if not base.has(x):
            return exponent, sympy.log(level) / sympy.log(base)
        if not exponent.has(x):
            return base, level ** (1 / exponent)
    return None


def logarithm(product: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """The log of a product, as if each factor were positive."""
    if product.is_Mul and product.has(x):
        fixed, moving = product.as_independent(x, as_Add=False)
        return sympy.log(fixed) + sum(logarithm(f, x) for f in sympy.Mul.make_args(moving))
    if isinstance(product, sympy.exp):
        return product.args[0]
    return product.exp * logarithm(product.base, x) if product.is_Pow else sympy.log(product)


def _of_two(
    parts: dict[sympy.Expr, sympy.Expr], x: sympy.Symbol, signs: ConstantSigns, depth: int
) -> Iterator[sympy.Expr]:
    if len(parts) == 1:
        if isinstance(only := next(iter(parts)), sympy.log):
            yield from _solved(only, sympy.S.Zero, x, signs, depth - 1)
        return
    (first, a), (second, b) = sorted(parts.items(), key=lambda part: part[0] == 1)
    if second == 1 and first.count(x) == 1:
        yield from _solved(first, -b / a, x, signs, depth - 1)
    elif signs.of(-b / a) > 0:
        logs = by_shape(distributed(logarithm(first, x) - logarithm(second, x), x), x)
        total = sympy.Add(*(k * part for part, k in logs.items()))
        yield from _solved(total, sympy.log(-b / a), x, signs, depth - 1)


def _of_three(
    parts: dict[sympy.Expr, sympy.Expr], x: sympy.Symbol, signs: ConstantSigns, depth: int
) -> Iterator[sympy.Expr]:
    """a u^2 + b u + c = 0. Each root is written so that nothing cancels in it."""
    for middle, b in parts.items():
        (low, c), (high, a) = sorted((p for p in parts.items() if p[0] != middle), key=_has_x)
        if sympy.expand(logarithm(low, x) + logarithm(high, x) - 2 * logarithm(middle, x)) != 0:
            continue
        root = sympy.sqrt(factored(b**2 - 4 * a * c))
        far = -b - (signs.of(b) or 1) * root
        for u in (2 * c / far, far / (2 * a)):
            yield from _solved(sympy.powsimp(middle / low), u, x, signs, depth - 1)


def _has_x(part: tuple[sympy.Expr, sympy.Expr]) -> bool:
    return part[0] != 1
