"""The answer for one regime of the parameters."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.orders.algebra.order import Order
from ratecalc.orders.problem import Constraint, Problem
from ratecalc.orders.proof.certificate import Certificate

from .leading_constants import Constants
from .substitutions import Chart

if TYPE_CHECKING:
    from ratecalc.orders.numeric.optimum import FoundPoint

CALCULUS_KINDS = ("stationary", "expansion")


@dataclass(frozen=True)
class Range:
    """The orders that a variable takes over the optimal choices. None is no limit."""

    low: Order | None
    high: Order | None
    provided: Mapping[sympy.Expr, Order] = field(default_factory=dict)
    """Orders that logs must keep, such as log x ~ log n. An end that breaks this is excluded."""


@dataclass(frozen=True)
class Argument:
    """A checked certificate, the parameters that it covers, and the chart of each branch."""

    when: Boolean
    certificate: Certificate
    attained_on: Chart
    charts: tuple[Chart, ...]
    set_aside: tuple[sympy.Expr, ...] = ()
    """Terms that the certificate leaves out. Each is negligible beside the rate at the choice."""
    steep_tail: tuple[sympy.Expr, sympy.Expr] | None = None
    """A term exp(-A) that was traded for the constraint log n <= A, and its A."""


@dataclass(frozen=True)
class Limit:
    """A problem without the large parameter, whose least value the minimum tends to.

    Its variables are the case's, each divided by the order of its choice.
    """

    problem: Problem
    found: FoundPoint | None = None
    """Its minimum by numerical search, if it holds no symbol but the variables."""


@dataclass(frozen=True)
class Minimum:
    """A minimum that an order can't express: an exponential, or a sum with its second term."""

    terms: tuple[sympy.Expr, ...]
    """Its summands, the largest first. There are none for an infimum that was not found."""
    claim: Literal["equality", "expansion", "ratio", "order", "log expansion", "infimum", "digits"]
    """The minimum is the value; is the value plus O(remainder); has a ratio to it that tends to 1;
    is within a constant factor of it; has its log, up to a smaller term; is only approached; or is
    the value to 14 digits."""
    certificate: Any
    """Its `kind` names the module that writes it out, and the one that replays it from a file."""
    remainder: sympy.Expr | None = None

    @property
    def value(self) -> sympy.Expr:
        return sympy.Add(*self.terms)


@dataclass(frozen=True)
class Case:
    """What is optimal where `when` holds. Mappings are keyed by the names of the variables."""

    outcome: Literal["optimum", "no minimiser", "infeasible", "undefined", "undecided"]
    when: Boolean = sympy.true
    choice: Mapping[str, Order] = field(default_factory=dict)
    rate: Order | None = None
    tends_to_zero: bool | None = False
    """None if that was not decided."""
    binding: tuple[sympy.Expr, ...] = ()
    """The terms that have the order of the rate at the choice."""
    binding_constraints: tuple[Constraint, ...] = ()
    ranges: Mapping[str, Range] = field(default_factory=dict)
    is_complete: bool = False
    """Whether it is proved that no choice outside `choice` and `ranges` is optimal."""
    constants: Constants | None = None
    example: Mapping[str, sympy.Expr] = field(default_factory=dict)
    """A choice with its constant, where the order alone could mislead: see `full_choice`."""
    direction: Mapping[sympy.Expr, int] = field(default_factory=dict)
    """With no minimiser: the bound tends to 0 as these grow (1) and shrink (-1)."""
    reason: str = ""
    certificate: tuple[Argument, ...] = ()
    reducible: Case | None = None
    """Where only a constant term binds: the optimum of the rest, which gives `choice`."""
    limit: Limit | None = None
    """Where the rate is a constant that has no closed form."""
    minimiser: Mapping[str, sympy.Expr] = field(default_factory=dict)
    """A choice for which the claim of `minimum` holds. Without that, the exact minimiser at every
    large n, where orders leave a range."""
    falls_towards: Mapping[str, int] = field(default_factory=dict)
    """The bound is shown to fall for ever as each of these grows (1) or shrinks (-1)."""
    in_gaps: Problem | None = None
    """Where gamma tends to 1: the problem in the variable 1 - gamma, also in the mappings."""
    minimum: Minimum | None = None
    """With it, `rate` and `choice` are given only where they are orders."""

    @property
    def has_constant_rate(self) -> bool:
        return self.rate is not None and not any(self.rate.exponents)

    @property
    def is_by_calculus(self) -> bool:
        """Whether `minimum` is exact or an expansion, and so is proved apart from the rate."""
        return self.minimum is not None and self.minimum.certificate.kind in CALCULUS_KINDS

    def in_full(self, name: str) -> sympy.Expr:
        """A variable's choice as a formula: its order, times its constant where that is known."""
        if self.reducible and not self.minimum:
            return self.reducible.in_full(name)
        for known in (self.minimiser, self.example):
            if name in known:
                return known[name]
        constant = self.constants.choice.get(name, 1) if self.constants else 1
        return constant * self.choice[name].expression

    def fingerprint(self) -> tuple[Hashable, list[sympy.Expr], tuple[sympy.Expr, ...]]:
        """The shape of the answer, its exponents, and the formulas that follow from those two."""
        ends = [end for span in self.ranges.values() for end in (span.low, span.high)]
        orders = [self.rate, *self.choice.values(), *ends]
        shape = (
            (self.outcome, self.tends_to_zero, self.is_complete, self.reason),
            (self.binding, self.binding_constraints, *self.direction.items()),
            tuple((name, *span.provided.items()) for name, span in self.ranges.items()),
            tuple(order is None for order in orders),
            self.constants and (self.constants.is_exact, *self.constants.choice),
            self.constants and tuple(self.constants.approached_at),
            (*self.example, None, *self.minimiser, *self.falls_towards.items()),
            self.limit and self.limit.problem,
            self.minimum,
        )
        exponents = [power for order in orders if order for power in order.exponents]
        formulas = [*self.example.values(), *self.minimiser.values()]
        if self.constants:
            formulas += [self.constants.rate, *self.constants.choice.values()]
            formulas += self.constants.approached_at.values()
        inner = self.reducible.fingerprint() if self.reducible else (None, [], ())
        return (shape, inner[0]), exponents + inner[1], (*formulas, *inner[2])
