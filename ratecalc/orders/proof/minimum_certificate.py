"""What proves an exact minimum, or an expansion of one. It is data: the checkers trust none."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Literal

import sympy

Ends = tuple[sympy.Expr, sympy.Expr]
Place = Literal["zero", "low", "high", "only", "near"]


@dataclass(frozen=True)
class ChoiceDomain:
    variable: sympy.Symbol
    natural: Ends
    """The open interval on which the formula has a value."""
    allowed: Ends
    """The part that meets the constraints. It holds each end that is not one of `natural`."""

    def is_closed(self, side: int) -> bool:
        return bool(self.allowed[side] != self.natural[side])


@dataclass(frozen=True)
class Stage:
    """The minimum over one variable. The derivative is weight * slope, and the weight is positive.

    `place` is where the minimum is: at the zero of a slope that increases, at an end because the
    slope keeps one sign, or at the only point allowed. "near" is for a zero with no closed form,
    which is within `radius` of `point`.
    """

    domain: ChoiceDomain
    weight: sympy.Expr
    slope: sympy.Expr
    place: Place
    point: sympy.Expr
    value: sympy.Expr | None
    """None if the point is an open end at which no limit is claimed."""
    radius: sympy.Expr = sympy.S.Zero

    @property
    def is_attained(self) -> bool:
        return self.place not in ("low", "high") or self.domain.is_closed(self.place == "high")


@dataclass(frozen=True)
class Stationary:
    """Each stage minimises the value of the one before it."""

    kind: ClassVar[str] = "stationary"
    stages: tuple[Stage, ...]
    large: sympy.Symbol | None = None
    """With it, the stages hold only once this is large enough."""


@dataclass(frozen=True)
class Summand:
    """coefficient * shape, where shape = sum of a u^k over `series` + O(u^error) as u -> 0."""

    coefficient: sympy.Expr
    shape: sympy.Expr
    series: tuple[tuple[sympy.Expr, sympy.Expr], ...]
    """Pairs (k, a), with k rising."""
    error: sympy.Expr
    increases: bool
    """If it does not, it is positive."""


@dataclass(frozen=True)
class EndExpansion:
    """A minimum near an end of the domain, as `quantity` grows (`way` 1) or vanishes (-1).

    With the variable at `position`, a function of u = `local`, the formula is `fixed` plus the
    summands. The terms in u^p and u^-q, for (p, q) = `powers`, balance at u = `choice`.
    """

    kind: ClassVar[str] = "expansion"
    domain: ChoiceDomain
    quantity: sympy.Expr
    way: int
    local: sympy.Symbol
    position: sympy.Expr
    fixed: sympy.Expr
    summands: tuple[Summand, ...]
    powers: tuple[sympy.Expr, sympy.Expr]
    choice: sympy.Expr


DIGITS = 15
"""How many are given of a minimum that has no closed form. All but the last are claimed."""


def must_be_positive(
    formulas: Iterable[sympy.Expr], variables: Iterable[sympy.Symbol]
) -> tuple[sympy.Expr, ...]:
    """The convention that poses the question: each denominator, radicand and argument of a log."""
    variables = tuple(variables)
    found = (
        part.args[0]
        for formula in formulas
        for part in sympy.postorder_traversal(formula)
        if isinstance(part, sympy.log) or (part.is_Pow and not _is_natural(part.exp))
    )
    return tuple(dict.fromkeys(p for p in found if p.has(*variables) and not p.is_Symbol))


def _is_natural(number: sympy.Expr) -> bool:
    return bool(number.is_Integer and number > 0)
