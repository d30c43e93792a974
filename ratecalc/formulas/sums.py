"""Sums and integrals of powers and logs, binomials and factorials: their value or their order."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import TypeAlias

import sympy

from . import size_limits as limits

Condition: TypeAlias = tuple[sympy.Expr, str, sympy.Expr]
Values: TypeAlias = Mapping[sympy.Symbol, sympy.Expr]
_MAX_TERMS = 16
_MAX_EXACT = 8
_ZERO, _ONE, _TWO = map(sympy.Integer, range(3))


@dataclass(frozen=True)
class Estimate:
    """A value, or unless it `is_exact`, a formula within constant factors of it on both sides."""

    value: sympy.Expr
    is_exact: bool = False
    provided: tuple[Condition, ...] = ()
    borderline: tuple[sympy.Expr, ...] = ()
    """Symbolic exponents p of the summand. The estimate is for p != -1, and depends on p."""


@dataclass(frozen=True)
class _Term:
    """factor * t^power * log(argument)^logs, where the factor does not hold t."""

    factor: sympy.Expr
    power: sympy.Expr = _ZERO
    logs: sympy.Expr = _ZERO
    argument: sympy.Expr | None = None


def _terms(body: sympy.Expr, t: sympy.Symbol) -> list[_Term] | None:
    if not body.has(t):
        return [_Term(body)]
    if body == t:
        return [_Term(_ONE, _ONE)]
    if isinstance(body, sympy.log):
        return [_Term(_ONE, _ZERO, _ONE, body.args[0])]
    if body.is_Pow and not body.exp.has(t):
        base = _terms(body.base, t)
        if not base or len(base) > 1 or base[0].factor.could_extract_minus_sign():
            return None
        term, exponent = base[0], body.exp
        factor = _raised(term.factor, exponent)
        return [_Term(factor, term.power * exponent, term.logs * exponent, term.argument)]
    parts = [_terms(part, t) for part in body.args] if body.is_Add or body.is_Mul else [None]
    known = [part for part in parts if part]
    if len(known) < len(parts) or sympy.prod(map(len, known)) > _MAX_TERMS:
        return None
    if body.is_Add:
        return [term for part in known for term in part]
    terms = []
    for chosen in product(*known):
        arguments = {term.argument for term in chosen} - {None}
        if len(arguments) > 1:
            return None
        powers = sum(term.power for term in chosen), sum(term.logs for term in chosen)
        terms.append(_Term(limits.multiply([t.factor for t in chosen]), *powers, *arguments))
    return terms


def _raised(factor: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    """(d/n)^(1/2) as d^(1/2) n^(-1/2), since symbols are positive."""
    pairs = [part.as_base_exp() for part in sympy.Mul.make_args(factor)]
    simple = [limits.power(base, power * exponent) for base, power in pairs if base.is_Symbol]
    rest = sympy.Mul(*(base**power for base, power in pairs if not base.is_Symbol))
    return limits.multiply([*simple, limits.power(rest, exponent)])


def _total(terms: list[_Term], parts: list[Estimate | None]) -> Estimate | None:
    known = [part for part in parts if part]
    is_exact = all(part.is_exact for part in known)
    has_minus = any(
        summand.could_extract_minus_sign()
        for term in terms
        for summand in sympy.Add.make_args(term.factor)
    )
    if len(known) < len(parts) or (has_minus and len(terms) > 1 and not is_exact):
        return None  # orders can't be subtracted
    pairs = zip(terms, known, strict=True)
    return Estimate(
        limits.add(limits.multiply([term.factor, part.value]) for term, part in pairs),
        is_exact,
        tuple(dict.fromkeys(condition for part in known for condition in part.provided)),
        tuple(dict.fromkeys(power for part in known for power in part.borderline)),
    )


def _at(x: sympy.Expr, power: sympy.Expr, logs: sympy.Expr, argument: sympy.Expr) -> sympy.Expr:
    log = limits.power(limits.apply(sympy.log, [argument]), logs) if logs != 0 else _ONE
    return limits.multiply([limits.power(x, power), log])


def of_sum(
    body: sympy.Expr, t: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, values: Values
) -> Estimate | None:
    """The sum over whole t from low to high, by the integral test. None for any other kind."""
    if low.has(t) or high.has(t) or (low.is_number and not low.is_Integer):
        return None
    if not body.has(t):
        count = high - low + 1
        return None if high == sympy.oo else Estimate(limits.multiply([body, count]), True)
    shifts = {add - t for add in body.atoms(sympy.Add) if (add - t).is_Integer}
    if len(shifts) == 1 and not _terms(body, t):  # 1/(t + 1) from t = 0
        shift = shifts.pop()
        body, low, high = limits.substitute(body, {t: t - shift}), low + shift, high + shift
    terms = _terms(body, t)
    if not terms or any(term.argument not in (None, t) for term in terms):
        return None
    terms = [replace(term, power=limits.substitute(term.power, values)) for term in terms]
    if low.is_number and low < 1:
        if low < 0 or any(not (term.power.is_positive and term.logs == 0) for term in terms):
            return None
        low = _ONE
    return _total(terms, [_power_sum(term, low, high) for term in terms])


def _power_sum(term: _Term, low: sympy.Expr, high: sympy.Expr) -> Estimate | None:
    rise, logs = term.power + 1, term.logs
    if not logs.is_number or (low == 1 and logs < 0):
        return None
    if high.is_number and high != sympy.oo:
        return None
    # A whole number added to an end changes no order, once both are large enough.
    first, last = (_unshifted(end) for end in (low, high))
    least = _TWO if logs != 0 or rise == 0 else _ONE
    provided: list[Condition] = []
    if low.is_number:
        bottom = _ONE
        if high != sympy.oo:
            provided.append((last, ">=", sympy.Max(least, sympy.Max(low, least) + last - high)))
    else:
        bottom = _at(first, rise, logs, first)
        provided.append((first, ">=", sympy.Max(least, least + first - low)))
        if high != sympy.oo:
            provided.append((2 * sympy.Max(low, first), "<=", sympy.Min(high, last)))
    if high == sympy.oo:
        if rise.is_number:
            return Estimate(bottom, provided=tuple(provided)) if rise < 0 else None
        return Estimate(bottom, provided=(*provided, (-term.power, ">", _ONE)))
    top = _at(last, rise, logs, last)
    if not rise.is_number:
        return Estimate(bottom + top, provided=tuple(provided), borderline=(term.power,))
    if rise != 0:
        return Estimate(top if rise > 0 else bottom, provided=tuple(provided))
    if not low.is_number:
        ratio = limits.apply(sympy.log, [last / first])
        return Estimate(ratio * top, provided=tuple(provided)) if logs >= 0 else None
    if logs == -1:
        provided.append((last, ">=", sympy.Integer(3)))
        return Estimate(sympy.log(sympy.log(last)), provided=tuple(provided))
    return Estimate(_at(last, _ZERO, logs + 1, last) if logs > -1 else _ONE, False, tuple(provided))


def _unshifted(end: sympy.Expr) -> sympy.Expr:
    shift, rest = end.as_coeff_Add()
    return rest if shift.is_Integer and rest != 0 else end


def of_integral(
    body: sympy.Expr, t: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, values: Values
) -> Estimate | None:
    """The integral from low to high: exact for powers, and in order beside a log."""
    terms = _terms(body, t)
    if not terms or low.has(t) or high.has(t) or low.could_extract_minus_sign() or low == high:
        return None
    if low == sympy.oo or high == 0 or high.could_extract_minus_sign():
        return None
    terms = [replace(term, power=limits.substitute(term.power, values)) for term in terms]
    return _total(terms, [_power_integral(term, t, low, high) for term in terms])


def _power_integral(
    term: _Term, t: sympy.Symbol, low: sympy.Expr, high: sympy.Expr
) -> Estimate | None:
    rise, logs = term.power + 1, term.logs
    is_improper = low == 0, high == sympy.oo
    diverges = rise.is_number and ((low == 0 and rise <= 0) or (high == sympy.oo and rise >= 0))
    if all(is_improper) or diverges or not logs.is_number or logs < 0:
        return None
    provided: list[Condition] = []
    if not rise.is_number and any(is_improper):
        provided.append((-term.power, "<" if low == 0 else ">", _ONE))
    ends = [end for end in (high, low) if end not in (0, sympy.oo)]
    if logs == 0 and (rise.is_number or any(is_improper)):
        if rise == 0:
            return Estimate(limits.apply(sympy.log, [high / low]), True)
        top, bottom = (limits.power(end, rise) if end in ends else _ZERO for end in (high, low))
        return Estimate(limits.divide(top - bottom, rise), True, tuple(provided))
    inner = _terms(term.argument, t) if term.argument is not None and logs != 0 else [_Term(_ONE)]
    if not inner or len(inner) > 1 or inner[0].logs != 0 or not inner[0].power.is_number:
        return None
    slope, argument = inner[0].power, inner[0].factor * t ** inner[0].power
    if logs != 0:  # the log must not be negative anywhere in the range
        lowest = high if slope < 0 else low
        if lowest not in ends:
            return None
        provided.append((limits.substitute(argument, {t: lowest}), ">=", _ONE))
    if rise == 0:
        top, bottom = (_at(e, _ZERO, logs + 1, limits.substitute(argument, {t: e})) for e in ends)
        return Estimate((top - bottom) / (slope * (logs + 1)), True, tuple(provided))
    if len(ends) == 2:
        provided.append((2 * low, "<=", high))
        ends = ends if not rise.is_number else [high if rise > 0 else low]
    value = limits.add(
        _at(e, rise, logs, sympy.E * limits.substitute(argument, {t: e})) for e in ends
    )
    return Estimate(value, False, tuple(provided), (term.power,) * (len(ends) == 2))


def of_factorial(n: sympy.Expr, in_log: bool) -> Estimate:
    """By Stirling's formula, which for Gamma(x) is written in x."""
    x = n + 1 if n.as_coeff_Add()[0] == -1 else n
    if in_log:
        return Estimate(x * sympy.log(x), provided=((x, ">=", x - n + 2),))
    value = limits.multiply([limits.power(x, n + sympy.S.Half), limits.power(sympy.E, -x)])
    return Estimate(value, provided=((x, ">=", _ONE),))


def of_binomial(n: sympy.Expr, k: sympy.Expr, in_log: bool) -> Estimate | None:
    """By (n/k)^k <= C(n, k) <= (e n/k)^k under a log, and by Stirling's formula elsewhere."""
    small = next((j for j in (k, n - k) if j.is_Integer and 0 <= j <= _MAX_EXACT), None)
    if small is not None:
        value = limits.multiply([*(n - j for j in range(small)), 1 / sympy.factorial(small)])
        return Estimate(limits.apply(sympy.log, [value]) if in_log else value, True)
    if n.is_Integer and k.is_Integer and 0 <= k <= n <= 2000:
        return Estimate(sympy.log(sympy.binomial(n, k)) if in_log else sympy.binomial(n, k), True)
    if n.is_number and k.is_number:
        return None
    share, rest = k / n, n - k
    if in_log:
        k = rest if share.is_number and share > sympy.S.Half else k
        value = limits.multiply([k, limits.apply(sympy.log, [sympy.E * n / k])])
        return Estimate(value, provided=((k, ">=", _ONE), (k, "<=", n / 2)))
    powers = [limits.power(n / j, j) for j in (k, rest)]
    value = limits.multiply([*powers, limits.power(n / (k * rest), sympy.S.Half)])
    return Estimate(value, provided=((k, ">=", _ONE), (rest, ">=", _ONE)))
