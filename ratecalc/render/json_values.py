"""Orders, conditions and numbers as JSON."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import mpmath
import sympy
from sympy.logic.boolalg import Boolean
from sympy.printing.str import StrPrinter

from ratecalc.formulas.aliases import unaliased
from ratecalc.formulas.printing import latex
from ratecalc.orders.algebra.assumptions import Relation
from ratecalc.orders.algebra.order import Order
from ratecalc.orders.problem import Constraint

from .document import math

if TYPE_CHECKING:
    from ratecalc.orders.numeric.optimum import FoundPoint


class _Python(StrPrinter):
    """Python syntax in which no constant can be taken for a symbol."""

    def _print_Exp1(self, _: sympy.Expr) -> str:
        return "exp(1)"


def expression(value: sympy.Basic | Boolean) -> str:
    return _Python().doprint(unaliased(value) if isinstance(value, sympy.Basic) else value)


def formula(value: sympy.Expr, large: sympy.Symbol) -> dict[str, str]:
    return {"python": expression(value), "latex": latex(value, large)}


def question(assumed: Iterable[Relation], constraints: Iterable[Constraint]) -> dict[str, Any]:
    """The assumptions and constraints, without which a stored certificate could not be verified."""
    limits = ((c.small, "=" if c.is_equality else "<=", c.large) for c in constraints)
    return {
        key: [[expression(left), operator, expression(right)] for left, operator, right in given]
        for key, given in (("assume", assumed), ("subject_to", limits))
    }


def order(value: Order | None) -> dict[str, str] | None:
    if value is None:
        return None
    exponents = zip(("power", "log", "loglog"), map(expression, value.exponents), strict=True)
    return {**dict(exponents), "latex": math(value).latex}


def number(value: mpmath.mpf | int | None) -> Any:
    """A JSON number, or a decimal string where a float would overflow or underflow."""
    if value is None or isinstance(value, int):
        return value
    return float(value) if value == 0 or 1e-300 < abs(value) < 1e300 else mpmath.nstr(value, 15)


def point(found: FoundPoint) -> dict[str, Any]:
    choice = {name: number(value) for name, value in found.choice.items()}
    return {"choice": choice, "value": number(found.value)}
