"""Between which powers of x a positive formula grows: bounds on d log f / d log x."""

from __future__ import annotations

from collections.abc import Iterable

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain

Span = tuple[sympy.Expr, sympy.Expr]
_LOG_ABOVE_THREE = sympy.Rational(11, 12)
"""At least 1/log(u), for u >= 3."""


def is_positive(formula: sympy.Expr) -> bool:
    """Whether that is plain from its form, with positive symbols."""
    signs = {x: sympy.Dummy(positive=True) for x in formula.free_symbols}
    return bool(formula.xreplace(signs).is_positive)


def elasticity(formula: sympy.Expr, x: sympy.Symbol) -> Span:
    """Each part must be positive, and what a log holds must meet its convention."""
    if formula == x or not formula.has(x):
        return (sympy.Integer(formula == x),) * 2
    if formula.is_Mul and formula.as_coeff_Mul()[0] > 0:
        lows, highs = zip(*(elasticity(part, x) for part in formula.args), strict=True)
        return sympy.Add(*lows), sympy.Add(*highs)
    is_sum = formula.is_Add and all(term.as_coeff_Mul()[0] > 0 for term in formula.args)
    if is_sum or isinstance(formula, sympy.Max | sympy.Min):
        return _hull(end for part in formula.args for end in elasticity(part, x))
    if formula.is_Pow and not formula.exp.has(x):
        low, high = (end * formula.exp for end in elasticity(formula.base, x))
        if is_positive(formula.exp) or is_positive(-formula.exp):
            return (low, high) if is_positive(formula.exp) else (high, low)
    if isinstance(formula, sympy.log):  # u/(1 + u) <= log(1 + u)
        share = 1 if formula.args[0].is_Add else _LOG_ABOVE_THREE
        return _hull([sympy.S.Zero, *(share * end for end in elasticity(formula.args[0], x))])
    raise Undecided(f"how fast {plain(formula)} grows with {x} is not known")


def _hull(ends: Iterable[sympy.Expr]) -> Span:
    distinct = set(ends)
    lows = [a for a in distinct if not any(is_positive(a - b) for b in distinct)]
    highs = [a for a in distinct if not any(is_positive(b - a) for b in distinct)]
    return sympy.Min(*lows, evaluate=False), sympy.Max(*highs, evaluate=False)
