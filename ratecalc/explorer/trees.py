"""Formulas and conditions as nested lists, which evaluate.js reads."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.assumptions import SIGNS
from ratecalc.orders.algebra.order import Order

Tree: TypeAlias = list[Any]
_OPERATIONS = (
    *(sympy.Add, sympy.Mul, sympy.Pow, sympy.exp, sympy.log),
    *(sympy.Max, sympy.Min, sympy.floor, sympy.ceiling),
)


def tree(formula: sympy.Expr) -> Tree:
    if formula.is_Symbol:
        return ["symbol", formula.name]
    if formula.is_Rational:
        return ["number", str(formula.p), str(formula.q)]
    if formula == sympy.E:
        return ["exp", tree(sympy.S.One)]
    if formula == sympy.pi:
        return ["pi"]
    if isinstance(formula, sympy.factorial):
        return tree(_by_stirling(formula.args[0]))
    if formula.func not in _OPERATIONS:
        raise Undecided(
            f"the page can't evaluate {plain(formula)}: it takes sums, products, powers, logs, "
            "min, max, floor and ceil. Fix the parameters in it with `set`, or use ratecalc balance"
        )
    return [formula.func.__name__.lower(), *map(tree, formula.args)]


def _by_stirling(x: sympy.Expr) -> sympy.Expr:
    """x! to 20 digits, from Stirling's series for Gamma(x + 17), as the scripts have no Gamma."""
    z = x + 17
    series = sum(sympy.bernoulli(k) / (k * (k - 1) * z ** (k - 1)) for k in range(2, 18, 2))
    rising = sympy.prod(x + k for k in range(1, 17))
    return sympy.sqrt(2 * sympy.pi / z) * sympy.exp(z * sympy.log(z) - z + series) / rising


def condition(when: Boolean) -> Tree:
    if when.is_Relational:
        return ["sign", tree(when.lhs - when.rhs), sorted(SIGNS[when.rel_op.replace("==", "=")])]
    is_any = isinstance(when, sympy.Or) or when == sympy.false
    return ["or" if is_any else "and", *map(condition, when.args)]


def order(
    given: Order, renamed: Mapping[sympy.Symbol, sympy.Symbol] | None = None
) -> dict[str, Tree]:
    parts = (*given.exponents, given.expression)
    *exponents, formula = (tree(part.xreplace(renamed or {})) for part in parts)
    return {"exponents": exponents, "formula": formula}
