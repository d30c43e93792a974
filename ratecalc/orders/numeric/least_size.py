"""The least whole size at which a bound with no open parameter meets its target."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import isqrt

import mpmath
import sympy

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.evaluate import least_value_on, value_at
from ratecalc.orders.algebra.scalars import Deadline
from ratecalc.orders.problem import Constraint, Problem

LARGEST_SIZE = 10**300
_MAX_INTERVALS = 50_000
_SEARCH_DIGITS = 7
"""How many digits of a tuned size can be trusted if Newton's method has not settled it."""


@dataclass(frozen=True)
class LeastSize:
    size: int
    choice: Mapping[str, mpmath.mpf]
    """The tuned variables, at values that meet the target at that size."""
    is_exact: bool = True
    """If False, the size is enough, and is the least to 7 digits."""
    real: mpmath.mpf | None = None
    """For a tail bound, which may be solved for a deviation: the least real value, to 7 digits."""


def at_exact_size(value: sympy.Expr, choice: Mapping[str, sympy.Expr]) -> LeastSize:
    """From a formula for the least size, at whose choice any larger size meets the target too."""
    with mpmath.workdps(320):
        size = int(value_at(sympy.ceiling(value, evaluate=False), {}))
    return LeastSize(
        size, {x: value_at(v, {}) for x, v in choice.items()}, real=value_at(value, {})
    )


def least_real_size(problem: Problem, start: Mapping[str, sympy.Expr]) -> LeastSize:
    """As `least_size`, with `real` too. Below 1, `size` is just that rounded up."""
    size = problem.variables[-1]
    guess = value_at(start[size.name], {}) if size.name in start else mpmath.nan
    if not 0 < guess < 10**6:
        return least_size(problem, start)
    unit = sympy.Integer(10) ** (int(mpmath.floor(mpmath.log10(guess))) - 10)
    limits = (*problem.constraints, *problem.conventions)
    in_units = tuple(c.map(lambda side: side.xreplace({size: size * unit})) for c in limits)
    scaled = {**start, size.name: start[size.name] / unit}
    fine = least_size(replace(problem, constraints=in_units), scaled)
    real = value_at(fine.size * unit, {})
    return replace(LeastSize(1, fine.choice) if real < 1 else least_size(problem, start), real=real)


def least_size(problem: Problem, start: Mapping[str, sympy.Expr]) -> LeastSize:
    """The size is the problem's last variable. `start` is a feasible choice, if one is known."""
    *tuned, size = problem.variables
    if not tuned:
        return LeastSize(_first_feasible((*problem.constraints, *problem.conventions), size), {})
    from .optimum import numeric_optimum

    # The large parameter is unused, and only sets how far the search looks.
    guess = {x: start.get(x.name, sympy.S.One) for x in problem.variables}
    one = Constraint(sympy.S.One, size)
    whole = replace(problem, constraints=(*problem.constraints, one))
    try:
        found = numeric_optimum(whole, sympy.Integer(10) ** 30, guess, ())
    except InputError:
        raise Undecided(f"the search found no {size} at which the target is met") from None
    real = found.best.choice[size.name]
    with mpmath.workprec(mpmath.mag(real) + 90):
        # A real optimum that is a whole number, to the digits known, must not be rounded up.
        error = mpmath.mpf("1e-20") if found.is_settled else real / 10**_SEARCH_DIGITS
        low, high = (int(mpmath.ceil(real + way * error)) for way in (-1, 1))
    near, doubt = found.best.choice, 10.0**-_SEARCH_DIGITS
    is_exact = found.is_settled or low == high
    if not is_exact and high == low + 1:  # the real size is about `low`, so try that itself
        ratio, choice = _tuned_at(problem, low, near)
        if ratio <= 1:
            return LeastSize(low, choice)
        low, is_exact = high, ratio > 1 + doubt
    least = low if is_exact else high
    ratio, choice = _tuned_at(problem, least, near)
    if ratio > 1 + doubt:
        raise Undecided(f"the target is met at a real {size}, but not at the next whole number")
    return LeastSize(least, choice, is_exact)


def _tuned_at(
    problem: Problem, size: int, near: Mapping[str, mpmath.mpf]
) -> tuple[mpmath.mpf, Mapping[str, mpmath.mpf]]:
    """The least ratio of the bound to its target at a whole size, and the choice that gives it."""
    from .optimum import numeric_optimum

    *tuned, name = problem.variables
    target, *limits = problem.constraints
    of_size = [c for c in (*limits, *problem.conventions) if c.free_symbols.isdisjoint(tuned)]
    if not all(_holds(limit, {name: size}) for limit in of_size):
        return mpmath.inf, near
    limits = [limit for limit in limits if limit not in of_size]
    guess = {x: sympy.Rational(mpmath.nstr(near[x.name], 20)) for x in tuned}
    at_size = Problem(target.ratio, tuple(tuned), name, tuple(limits))
    try:
        best = numeric_optimum(at_size, sympy.Integer(size), guess, ()).best
    except InputError:  # no choice meets the constraints at this size
        return mpmath.inf, near
    return mpmath.inf if best.value is None else best.value, best.choice


def _first_feasible(constraints: tuple[Constraint, ...], size: sympy.Symbol) -> int:
    """By halving ranges from the left. Intervals show that no size in a dropped range will do."""
    gaps = [c.small - c.large for c in constraints]
    gaps += [c.large - c.small for c in constraints if c.is_equality]
    ranges, deadline = [(1, LARGEST_SIZE)], Deadline()
    for _ in range(_MAX_INTERVALS):
        deadline.check(f"the least {size}")
        if not ranges:
            raise InputError(f"no whole {size} up to 1e300 brings the bound down to the target")
        low, high = ranges.pop()
        if any(least_value_on(gap, size, low, high) > 0 for gap in gaps):
            continue
        if low < high:
            middle = isqrt(low * high) if high > 4 * low else (low + high) // 2
            ranges += [(middle + 1, high), (low, middle)]
        elif all(_holds(constraint, {size: low}) for constraint in constraints):
            return low
    raise Undecided(f"the bound stays too near its target to tell the least {size}")


def _holds(constraint: Constraint, values: Mapping[sympy.Symbol, int]) -> bool:
    gap = value_at(constraint.small - constraint.large, values)
    if mpmath.isnan(gap):  # the two sides agree to every digit, or have no value
        return bool(value_at(constraint.ratio, values) == 1)
    return bool(gap == 0 or (gap < 0 and not constraint.is_equality))
