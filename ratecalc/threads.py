"""Gives each call of the calculator its turn at the settings that all threads share."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")
_LOCK = threading.RLock()
_FLOAT_BITS = 53
HIGH_ROOT = 24
"""A higher root of a number is taken prime by prime."""


def one_at_a_time(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Run under one lock, from mpmath's default precision, and restore the caller's after.

    That precision is a single setting for the whole process, and sympy changes it too.
    """

    @functools.wraps(function)
    def locked(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        import mpmath  # not at the top, so that --help starts quickly

        with _LOCK, mpmath.workprec(_FLOAT_BITS), _roots_by_primes():
            return function(*args, **kwargs)

    return locked


@contextmanager
def _roots_by_primes() -> Iterator[None]:
    """Meanwhile 12^0.7777 is 2^1.5554 3^0.7777, not a root of an integer with thousands of digits.

    sympy builds that integer inside any substitution or product, and has no setting against it.
    """
    import sympy

    before, sympy.Integer._eval_power = sympy.Integer._eval_power, _power_by_primes()
    try:
        yield
    finally:
        sympy.Integer._eval_power = before


@functools.cache  # Or a call within a call would wrap the method again, and factorise twice.
def _power_by_primes() -> Callable[..., Any]:
    import sympy

    as_one_root = sympy.Integer._eval_power

    def by_primes(base: sympy.Integer, exponent: sympy.Expr) -> Any:
        if exponent.is_Rational and exponent.q > HIGH_ROOT and base.p > 1:
            primes = base.factors(limit=2**15)
            if max(primes.values()) > 1:
                return sympy.Mul(*(sympy.Pow(p, k * exponent) for p, k in primes.items()))
        return as_one_root(base, exponent)

    return by_primes
