"""Bounds in several variables with irrational exponents, such as x^sqrt(2) or 2^(-m) beside 3^m.

The engine for orders solves them as it does symbolic exponents, once each such number is a
parameter that lies in a narrow interval.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

import sympy

from ratecalc.orders.algebra.assumptions import Assumptions, irrational_numbers, pinned
from ratecalc.orders.problem import Problem


def with_irrational_exponents(assumptions: Assumptions, problem: Problem) -> Assumptions:
    """The same, with a parameter for each irrational exponent and for the log of each base."""
    numbers: set[sympy.Expr] = set()
    for power in sympy.Tuple(*problem.expressions).atoms(sympy.Pow, sympy.exp):
        if power.has(*problem.varying):
            numbers |= irrational_numbers(power.exp)
            if power.base.is_number:
                root = power.base.is_Integer and sympy.perfect_power(power.base)
                numbers |= irrational_numbers(sympy.log(root[0] if root else power.base))
    for a, b in combinations([number for number in numbers if number.is_Pow], 2):
        numbers |= irrational_numbers(a * b)  # sympy writes sqrt(2) sqrt(3) as sqrt(6)
    new = sorted(numbers.difference(assumptions.parameters), key=str)
    return replace(
        assumptions,
        parameters=(*assumptions.parameters, *new),
        stated=(*assumptions.stated, *(pinned(number, number) for number in new)),
    )
