"""The order of one formula over another, for all values of all their symbols."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, product
from math import prod

import sympy

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.assumptions import Relation
from ratecalc.orders.algebra.powers import Powers
from ratecalc.orders.algebra.scalars import Sample
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.problem import positive_constants
from ratecalc.orders.proof.uniform_certificate import without_numbers

from .branch import undominated
from .facts import Facts
from .notation import shown
from .reduction import Reducer

_MOST_SELECTIONS = 64


@dataclass(frozen=True)
class UniformRatio:
    order: sympy.Expr
    """First over second lies between two constants times this."""
    growing: tuple[sympy.Symbol, ...]
    trend: int | None
    """-1 if it tends to 0 as all of `growing` grow, at any speeds, and 1 if to infinity."""


def uniform_ratio(
    first: sympy.Expr, second: sympy.Expr, assumed: Sequence[Relation]
) -> UniformRatio | None:
    """None unless both are made of sums, products and fixed powers of symbols and their logs."""
    if first.has(sympy.floor) or second.has(sympy.floor):  # it is 0 below 1
        return None
    symbols = sorted(first.free_symbols | second.free_symbols, key=str)
    declared = positive_constants([first, second], ())
    # Each log is one more positive quantity.
    opaque = {constant: sympy.Dummy() for constant in declared}
    sample = Sample(dict.fromkeys(symbols, Fraction(1009, 997)), frozenset(symbols))
    signs = Signs(sample, declared)
    with suppress(Undecided):
        reducer = Reducer([*symbols, *opaque.values()], signs)
        form = reducer.quotient(*(reducer.bound(part.xreplace(opaque)) for part in (first, second)))
        back = {dummy: Powers.of(constant) for constant, dummy in opaque.items()}
        rows = [
            [without_numbers(monomial.substitute(back)) for monomial in row]
            for row in form.branches
        ]
        known = {*symbols, *declared}
        is_plain = all(
            base in known and isinstance(power, Fraction)
            for row in rows
            for monomial in row
            for base, power in monomial.items()
        )
        facts = Facts.assumed(assumed, Reducer((), signs)).about([*chain(*rows)])
        if is_plain and not sample.signs:
            return _ratio([undominated(row, facts) for row in rows], facts)
    return None


def _ratio(rows: list[list[Powers]], facts: Facts) -> UniformRatio:
    for row in rows[:]:
        others = [other for other in rows if other is not row]
        if any(all(facts.cover(monomial, row) for monomial in other) for other in others):
            rows = others
    # min(1 + m/n, 1 + n/m) is of order 1: whichever terms are the largest, one is at most 1.
    if len(rows) > 1 and prod(map(len, rows)) <= _MOST_SELECTIONS:
        for common in (m for m in rows[0] if all(facts.cover(m, row) for row in rows)):
            if all(facts.cover(common**-1, [m**-1 for m in picked]) for picked in product(*rows)):
                rows = [[common]]
                break
    order = sympy.Min(*(sympy.Add(*map(shown, row)) for row in rows), evaluate=False)

    def goes(monomial: Powers, way: int) -> bool:
        grows = (b.is_Symbol or (b.func is sympy.log and b.args[0].is_Symbol) for b in monomial)
        return bool(monomial) and all(grows) and all(p * way > 0 for p in monomial.values())  # type: ignore[operator]

    trend = None
    if any(all(goes(monomial, -1) for monomial in row) for row in rows):
        trend = -1
    elif all(any(goes(monomial, 1) for monomial in row) for row in rows):
        trend = 1
    return UniformRatio(order, tuple(sorted(order.free_symbols, key=str)), trend)
