"""Writes a closed form as a paper would: roots out of denominators, and like terms together."""

from __future__ import annotations

from functools import lru_cache
from math import lcm

import sympy

from ratecalc.orders.algebra.assumptions import irrational_parts
from ratecalc.orders.algebra.constant_signs import ConstantSigns, factored, lowest_terms

_HIGHEST_ROOT = 6
"""A higher root is kept whole, as a symbolic power is."""


def tidy(formula: sympy.Expr, signs: ConstantSigns, as_sum: bool = True) -> sympy.Expr:
    """With `as_sum` the terms are kept apart, and otherwise the shortest form is taken."""
    inside = _inside(formula, signs)
    if inside.is_Atom:
        return inside
    total = _as_sum(inside)
    if as_sum:
        best = total if _size(total) <= 2 * _size(inside) else inside
    else:
        best = min((factored(inside), total, inside), key=_size)
    return best.replace(lambda part: part.is_Mul, lambda part: _without_double_minus(part, signs))


def as_powers(level: sympy.Expr) -> sympy.Expr:
    """The exponential of the level, with exp(c log b) written as b^c."""
    total = sympy.S.One
    for term in sympy.Add.make_args(sympy.expand_mul(level, deep=False)):
        logs = [f for f in sympy.Mul.make_args(term) if isinstance(f, sympy.log)]
        total *= logs[0].args[0] ** (term / logs[0]) if len(logs) == 1 else sympy.exp(term)
    return total


def _size(formula: sympy.Expr) -> int:
    return sum(part != -1 for part in sympy.preorder_traversal(formula))


def _inside(formula: sympy.Expr, signs: ConstantSigns) -> sympy.Expr:
    """The formula with what its functions hold made tidy."""
    if formula.is_Atom or formula in signs.declared:
        return formula
    if isinstance(formula, sympy.log):
        return _log(tidy(formula.args[0], signs, as_sum=False), signs)
    if isinstance(formula, sympy.exp):
        exponent = tidy(formula.args[0], signs, as_sum=False)
        logs = [f for f in sympy.Mul.make_args(exponent) if isinstance(f, sympy.log)]
        if len(logs) == 1 and logs[0] not in signs.declared:
            return _power(logs[0].args[0], exponent / logs[0], signs)
        return sympy.exp(exponent)
    if formula.is_Pow and not formula.exp.is_Integer:
        base = tidy(formula.base, signs, as_sum=formula.base.is_Add and _has_root(formula.base))
        exponent = tidy(formula.exp, signs, as_sum=False)
        if exponent.has(sympy.log):  # b^(log(u)/log(b)) is u
            natural = exponent * _log(factored(base), signs)
            if natural.count(sympy.log) < exponent.count(sympy.log):
                return _inside(as_powers(natural), signs)
        return _power(base, exponent, signs)
    parts = [_inside(part, signs) for part in formula.args]
    if formula.is_Mul:
        factors = sympy.Mul.make_args(sympy.Mul(*parts))
        joined, rest = sympy.sift(factors, lambda f: isinstance(f, sympy.exp), binary=True)
        if joined[1:]:
            factors = (_inside(sympy.exp(sum(f.args[0] for f in joined)), signs), *rest)
        return _regrouped(sympy.Mul(*factors), signs)
    if formula.is_Pow and parts[0].is_Pow and not parts[0].exp.is_Integer:
        return _power(parts[0], parts[1], signs)
    return formula.func(*parts)


def _without_double_minus(product: sympy.Expr, signs: ConstantSigns) -> sympy.Expr:
    """3/(log(n) - 2), for -3/(2 - log(n))."""
    number, factors = product.as_coeff_mul()
    for index, factor in enumerate(factors if number < 0 else ()):
        base, power = factor.as_base_exp()
        if base.is_Add and power == -1:
            if signs.large and base.has(signs.large):
                is_negative = base.as_independent(signs.large)[1].could_extract_minus_sign()
            else:
                is_negative = signs.evident(base) < 0
            if is_negative:
                return sympy.Mul(-number, 1 / -base, *factors[:index], *factors[index + 1 :])
    return product


def _regrouped(product: sympy.Expr, signs: ConstantSigns) -> sympy.Expr:
    """Symbolic powers with each base once, and like exponents shared: (p/q)^(n q)."""
    factors = sympy.Mul.make_args(product)
    held = {factor.base for factor in factors if _is_symbolic_power(factor)}
    powers, rest = sympy.sift(
        factors, lambda f: _is_symbolic_power(f) or (_is_root(f) and f.base in held), binary=True
    )
    if not powers[1:]:
        return product
    exponents: dict[sympy.Expr, sympy.Expr] = {}
    for power in powers:
        for base, k in _oriented(factored(power.base), signs):
            for part, way in zip(base.as_numer_denom(), (1, -1), strict=True):
                exponents[part] = exponents.get(part, 0) + way * k * power.exp
    bases: dict[sympy.Expr, sympy.Expr] = {}
    for base, exponent in exponents.items():
        exponent, opposite = factored(exponent), factored(-exponent)
        if opposite in bases or (exponent not in bases and _size(opposite) < _size(exponent)):
            base, exponent = 1 / base, opposite
        bases[exponent] = bases.get(exponent, 1) * base
    return sympy.Mul(*rest, *(base**exponent for exponent, base in bases.items()))


def _is_symbolic_power(factor: sympy.Expr) -> bool:
    return bool(factor.is_Pow and not factor.exp.is_Integer and not _is_root(factor))


def _oriented(product: sympy.Expr, signs: ConstantSigns) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """The bases and exponents of a positive product, each base written to be positive."""
    pairs = [f.args if f.is_Pow else f.as_base_exp() for f in sympy.Mul.make_args(product)]
    return [(base if signs.of(base) >= 0 else -base, exponent) for base, exponent in pairs]


def _log(argument: sympy.Expr, signs: ConstantSigns) -> sympy.Expr:
    pairs = _oriented(argument, signs)
    if any(base == sympy.E or not exponent.is_Integer for base, exponent in pairs):
        whole = sympy.Mul(*(b**k for b, k in pairs if b != sympy.E and k.is_Integer))
        rest = (k * sympy.log(b) for b, k in pairs if b == sympy.E or not k.is_Integer)
        return sympy.Add(sympy.log(whole), *rest)
    if len(pairs) == 1 and pairs[0][1] != 1:
        return pairs[0][1] * sympy.log(pairs[0][0])
    whole = sympy.Mul(*(base**exponent for base, exponent in pairs))
    inverse = min(1 / whole, _as_sum(1 / whole), key=_size)
    top, bottom = whole.as_numer_denom()
    is_inverted = top == 1 or signs.evident(sympy.expand_mul(bottom - top)) > 0
    is_inverted |= bottom.has(signs.large) and not top.has(signs.large)
    return -sympy.log(inverse) if is_inverted else sympy.log(whole)


def _power(base: sympy.Expr, exponent: sympy.Expr, signs: ConstantSigns) -> sympy.Expr:
    is_root = exponent.is_Rational and exponent.q <= _HIGHEST_ROOT
    if base.is_Add and _has_root(base):
        return base**exponent
    pairs = _oriented(factored(base) if is_root else base, signs)
    if signs.evident(exponent) < 0 and base.as_numer_denom()[1] != 1 and not is_root:
        pairs, exponent = [(b, -k) for b, k in pairs], -exponent
    whole = [(b, k) for b, k in pairs if k.is_Integer and b != sympy.E and not is_root]
    apart = (b ** factored(k * exponent) for b, k in pairs if (b, k) not in whole)
    if len(whole) == 1:
        return sympy.Mul(whole[0][0] ** (whole[0][1] * exponent), *apart)
    together = sympy.Mul(*(b**k for b, k in whole))
    return sympy.Mul(sympy.Pow(together, exponent), *apart)


def _hidden(formula: sympy.Expr) -> dict[sympy.Expr, sympy.Dummy]:
    return {
        part: sympy.Dummy()
        for part in sorted({*irrational_parts(formula)}, key=sympy.default_sort_key)
    }


def _has_root(formula: sympy.Expr) -> bool:
    return any(map(_is_root, irrational_parts(formula)))


def _is_root(part: sympy.Expr) -> bool:
    return bool(part.is_Pow and part.exp.is_Rational and part.exp.q <= _HIGHEST_ROOT)


@lru_cache(maxsize=512)
def _as_sum(formula: sympy.Expr) -> sympy.Expr:
    if not formula.has(sympy.Add):
        return formula
    hidden: dict[sympy.Expr, sympy.Expr] = dict(_hidden(formula))
    roots = [part for part in hidden if _is_root(part)]
    meanings = {stand_in: part for part, stand_in in hidden.items()}
    relations = []
    for base in dict.fromkeys(root.base for root in roots):
        degree, s = lcm(*(root.exp.q for root in roots if root.base == base)), sympy.Dummy()
        hidden |= {root: s ** (root.exp * degree) for root in roots if root.base == base}
        meanings[s] = base ** sympy.Rational(1, degree)
        if base.is_Symbol or isinstance(base, sympy.log):
            hidden[base] = s**degree
        else:
            relations.append((s, degree, base))
    for part in [*filter(_is_symbolic_power, hidden)]:
        for other in (p for p in hidden if _is_symbolic_power(p) and p.base == part.base):
            step = sympy.cancel(part.exp - other.exp)
            if step.is_Integer and step < 0 and hidden[other].is_Dummy:
                hidden[part] = hidden[other] * part.base.xreplace(hidden) ** step
    top, bottom = lowest_terms(formula.xreplace(hidden))
    for s, degree, base in relations:
        power = base.xreplace(hidden)
        if degree == 2 and (bottom := _reduced(bottom, s, degree, power)).has(s):
            conjugate = bottom.xreplace({s: -s})
            top, bottom = top * conjugate, _reduced(bottom * conjugate, s, degree, power)
        top = _reduced(top, s, degree, power)
    top, bottom = lowest_terms(top / bottom)
    bottom = sympy.factor(bottom).xreplace(meanings)
    groups: dict[sympy.Expr, sympy.Expr] = {}
    for term in sympy.Add.make_args(top):
        factors = sympy.Mul.make_args(term.xreplace(meanings) / bottom)
        special, rest = (sympy.Mul(*part) for part in sympy.sift(factors, _is_special, binary=True))
        groups[special] = groups.get(special, 0) + rest
    return sympy.Add(*(min(k, factored(k), key=_size) * part for part, k in groups.items()))


def _reduced(polynomial: sympy.Expr, s: sympy.Dummy, degree: int, power: sympy.Expr) -> sympy.Expr:
    """The polynomial with `power` for s^degree."""
    top, bottom = lowest_terms(polynomial)
    high = (part for part in top.atoms(sympy.Pow) if part.base == s)
    lower = {part: power ** (part.exp // degree) * s ** (part.exp % degree) for part in high}
    top, below = lowest_terms(top.xreplace(lower))
    return top / (bottom * below)


def _is_special(factor: sympy.Expr) -> bool:
    base = factor.base if factor.is_Pow and factor.exp.is_Integer else factor
    return not (base.is_Add or base.is_Symbol or base.is_Rational)
