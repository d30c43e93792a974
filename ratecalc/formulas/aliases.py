"""A formula in one name, such as 1/delta or 1 - gamma, that the engine treats as one symbol."""

from __future__ import annotations

from typing import Any, TypeVar

import sympy

_Basic = TypeVar("_Basic", bound=sympy.Basic)


class Alias(sympy.Symbol):
    """A symbol that is always printed as its `meaning`, so that no answer holds a new name."""

    __slots__ = ("meaning",)
    meaning: sympy.Expr

    def __new__(cls, name: str, meaning: sympy.Expr) -> Alias:
        symbol = sympy.Symbol.__xnew__(cls, name)
        symbol.meaning = meaning
        return symbol

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.name, self.meaning), {}

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), self.meaning)

    def _sympystr(self, printer: Any) -> str:
        return f"({self.name})" if printer._print_level > 1 else self.name


def solved_for_its_name(formula: sympy.Expr, value: sympy.Expr) -> sympy.Expr | None:
    """What the formula's one symbol is where it takes this value, if each step can be undone."""
    while not formula.is_Symbol:
        moving = [part for part in formula.args if not part.is_number]
        if len(moving) != 1:
            return None
        if formula.is_Add or formula.is_Mul:
            value = value - (formula - moving[0]) if formula.is_Add else value * moving[0] / formula
        elif formula.is_Pow and formula.exp.is_Rational:
            value = _raised(value, 1 / formula.exp)
        elif isinstance(formula, sympy.log):
            value = sympy.exp(value)
        elif formula.is_Pow or isinstance(formula, sympy.exp):
            value = sympy.log(value) / sympy.log(formula.base)
        else:
            return None
        formula = moving[0]
    return value


def replaced(formula: _Basic, old: sympy.Symbol, new: sympy.Expr) -> _Basic:
    """With a positive `new` for `old`, and delta^-a where sympy would leave (1/delta)^a."""
    if formula == old or not formula.has(old):
        return new if formula == old else formula
    if formula.is_Pow and formula.base == old:
        return _raised(new, replaced(formula.exp, old, new))
    parts = [replaced(part, old, new) for part in formula.args]
    if isinstance(formula, sympy.log) and isinstance(parts[0], sympy.exp):
        return parts[0].exp
    is_inert = formula.is_Relational or isinstance(formula, sympy.Max | sympy.Min)
    return formula.func(*parts, evaluate=False) if is_inert else formula.func(*parts)


def _raised(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    inner, power = base.as_base_exp()
    return inner ** (power * exponent)


def unaliased(formula: _Basic) -> _Basic:
    """The formula over the user's own names."""
    for alias in formula.atoms(Alias):
        formula = replaced(formula, alias, alias.meaning)
    return formula
