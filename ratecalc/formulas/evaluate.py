"""The numerical value of a formula, right to the working precision and of any size.

The formula is enclosed in an interval, with more bits each time until the interval is narrow.
So (1 - 1e-40)^1e40 and sqrt(n + 1) - sqrt(n) keep their digits, and 1e300^5 does not overflow.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from math import prod
from typing import Any

import mpmath
import sympy
from mpmath import libmp
from mpmath.libmp import libmpi

Values = Mapping[sympy.Symbol, Any]
"""Numbers, which are taken as exact, or formulas in the other symbols."""
_Interval = tuple[Any, Any]

MAX_LOST_BITS = 32_000
"""Enough for log(1 + n^-15) at n = 1e300."""
_GUARD_BITS = 24
_TIE_BITS = 2048
"""In floor(log2(8)), an argument that is a whole number to this many more bits is taken as one."""
# Past this, even the exponent of a result is too long to store.
_LARGEST_LOG = mpmath.mpf("1e320")


class _NotReal(ArithmeticError):
    pass


class _TooWide(ArithmeticError):
    """The interval reaches a point where the operation has no value."""


def value_at(formula: sympy.Expr, values: Values) -> mpmath.mpf:
    """The value to mpmath's present precision. nan if it is not real, or no digit can be had."""
    # A power loses as many bits as the log of its base has before the point.
    sizes = (value.exp for value in values.values() if isinstance(value, mpmath.mpf))
    wanted, extra = mpmath.mp.prec, _GUARD_BITS + max(map(int.bit_length, sizes), default=0)
    while extra <= MAX_LOST_BITS:
        try:
            low, high = _enclosure(formula, values, wanted + extra)
        except _NotReal:
            break
        except _TooWide:
            pass
        else:
            if _agree(low, high, wanted):
                return mpmath.mpf(libmpi.mpi_mid((low, high), wanted))
        extra = 2 * extra + 128
    return mpmath.nan


def least_value_on(formula: sympy.Expr, x: sympy.Symbol, low: int, high: int) -> mpmath.mpf:
    """A number that the formula is not below for x from low to high, wherever it is real."""
    span = libmp.from_int(low), libmp.from_int(high)
    try:
        return mpmath.mp.make_mpf(_enclosure(formula, {x: span}, high.bit_length() + 64)[0])
    except (_NotReal, _TooWide):
        return mpmath.ninf


def _agree(low: Any, high: Any, bits: int) -> bool:
    width = libmp.mpf_shift(libmp.mpf_sub(high, low, 10), bits + 1)
    return bool(libmp.mpf_le(width, libmp.mpf_abs(low)))


def _enclosure(formula: Any, values: Values, bits: int) -> _Interval:
    if isinstance(formula, tuple):
        return formula
    if not isinstance(formula, sympy.Basic):
        number = mpmath.mpmathify(formula)
        if not mpmath.isfinite(number):
            raise _NotReal
        return number._mpf_, number._mpf_
    if formula.is_Symbol or (formula.is_Function and formula in values):
        return _enclosure(values[formula], values, bits)
    if formula.is_Rational:
        p, q = formula.p, formula.q
        return libmp.from_rational(p, q, bits, "f"), libmp.from_rational(p, q, bits, "c")
    if formula.is_NumberSymbol:
        constant = libmp.mpf_pi if formula == sympy.pi else libmp.mpf_e
        return constant(bits, "f"), constant(bits, "c")
    if isinstance(formula, sympy.floor | sympy.ceiling):
        return _rounded(formula, values, bits)
    parts = [_enclosure(part, values, bits) for part in formula.args]
    if len(parts) == 1:
        return _OPERATIONS[formula.func](parts[0], bits)
    return reduce(lambda a, b: _OPERATIONS[formula.func](a, b, bits), parts)


def _rounded(formula: sympy.Expr, values: Values, bits: int) -> _Interval:
    to_whole = libmp.mpf_floor if isinstance(formula, sympy.floor) else libmp.mpf_ceil
    for more in (0, _TIE_BITS):
        low, high = _enclosure(formula.args[0], values, bits + more)
        ends = to_whole(low), to_whole(high)
        if _agree(*ends, bits - _GUARD_BITS // 2):
            return ends
    # In ceil(1 + exp(-n)) the 1 hides the rest at any precision, so whole terms are taken out.
    terms = sympy.Add.make_args(formula.args[0])
    for index, term in enumerate(terms if len(terms) > 1 else ()):
        whole = _enclosure(term, values, bits + _TIE_BITS)
        if whole[0] == whole[1] == to_whole(whole[0]):
            rest = formula.func(sympy.Add(*terms[:index], *terms[index + 1 :]), evaluate=False)
            return libmpi.mpi_add(whole, _rounded(rest, values, bits), bits)
    if not libmp.mpf_lt(libmp.mpf_sub(high, low), libmp.mpf_shift(libmp.fone, -_TIE_BITS // 2)):
        raise _TooWide
    if libmp.fzero in (low, high) and (sign := _strict_sign(formula.args[0], values, bits)):
        return (to_whole(high if sign > 0 else low),) * 2
    return libmp.mpf_floor(high), libmp.mpf_floor(high)


def _strict_sign(formula: sympy.Expr, values: Values, bits: int) -> int:
    """1 or -1 where that is sure, and else 0. The interval of exp(-1e600) starts at 0."""
    if isinstance(formula, sympy.exp):
        return 1
    if formula.is_Pow and _strict_sign(formula.base, values, bits) > 0:
        return 1
    if formula.is_Mul or formula.is_Add:
        signs = [_strict_sign(part, values, bits) for part in formula.args]
        if formula.is_Mul:
            return prod(signs)
        if len(set(signs)) == 1:
            return signs[0]
    low, high = map(libmp.mpf_sign, _enclosure(formula, values, bits))
    return int(low) if low == high else 0


def _exp(argument: _Interval, bits: int) -> _Interval:
    low, high = map(mpmath.mp.make_mpf, argument)
    if low > _LARGEST_LOG:
        raise _NotReal
    if high < 0 and (high < -_LARGEST_LOG or high - low > 1):  # enough to drop it from a sum
        return libmp.fzero, libmp.mpf_exp(max(high, -_LARGEST_LOG)._mpf_, 10, "c")
    if high - low > 1:
        raise _TooWide
    return libmpi.mpi_exp(argument, bits)


def _log(argument: _Interval, bits: int) -> _Interval:
    if libmp.mpf_sign(argument[0]) <= 0:
        raise _NotReal if libmp.mpf_sign(argument[1]) <= 0 else _TooWide
    return libmpi.mpi_log(argument, bits)


def _factorial(argument: _Interval, bits: int) -> _Interval:
    shifted = libmpi.mpi_add(argument, (libmp.fone, libmp.fone), bits)
    if libmp.mpf_sign(shifted[0]) <= 0:
        raise _NotReal if libmp.mpf_sign(shifted[1]) <= 0 else _TooWide
    if mpmath.mp.make_mpf(shifted[1]) > _LARGEST_LOG:
        raise _NotReal
    return libmpi.mpi_gamma(shifted, bits)


def _power(base: _Interval, exponent: _Interval, bits: int) -> _Interval:
    low, high = map(libmp.mpf_sign, base)
    power = mpmath.mp.make_mpf(exponent[0])
    if exponent[0] == exponent[1] and mpmath.isint(power) and abs(power) < 1000:
        if power < 0 and low * high <= 0:
            raise _NotReal if low == high else _TooWide
        return libmpi.mpi_pow_int(base, int(power), bits)
    if low == 0 and power > 0:
        return libmp.fzero, (_power((base[1], base[1]), exponent, bits) if high else base)[1]
    return _exp(libmpi.mpi_mul(exponent, _log(base, bits), bits), bits)


def _extreme(pick: Any) -> Any:
    return lambda a, b, _: tuple(
        pick(ends, key=mpmath.mp.make_mpf) for ends in zip(a, b, strict=True)
    )


_OPERATIONS = {
    sympy.Add: libmpi.mpi_add,
    sympy.Mul: libmpi.mpi_mul,
    sympy.Pow: _power,
    sympy.exp: _exp,
    sympy.log: _log,
    sympy.factorial: _factorial,
    sympy.Max: _extreme(max),
    sympy.Min: _extreme(min),
}
