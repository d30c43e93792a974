"""Puts a choice into the bound and constraints as they were given, constants and all.

The certificate is about orders. This shows that a real choice of those orders is feasible.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.growth import Scale
from ratecalc.orders.algebra.order import Tower
from ratecalc.orders.algebra.powers import Powers
from ratecalc.orders.algebra.scalars import Scalar
from ratecalc.orders.algebra.series import Expander, Leading, Series
from ratecalc.orders.problem import Constraint
from ratecalc.orders.proof.certificate import Branch

from .optimal_ranges import with_logs
from .search import Point, escape_direction
from .substitutions import Chart

_T = sympy.Dummy("t")


class Witness:
    """Each variable is k times its order, for a positive constant k that is left open."""

    def __init__(self, chart: Chart, point: Point, scale: Scale) -> None:
        self.chart, self.point = chart, point
        self.just_met: set[Constraint] = set()
        """Constraints whose sides have equal leading terms, such as 1 + x <= 1 + 1/n."""
        self.multipliers = {x: _multiplier(x) for x in chart.variables}
        signs = replace(scale.signs, multipliers=tuple(self.multipliers.values()))
        self.scale = Scale(scale.tower, signs)
        values = {x: Series({point[x]: k}) for x, k in self.multipliers.items()}
        self._expander = Expander(self.scale, values)
        if chart.problem.differences:
            # The chart's limits keep each difference positive, so its coefficient is.
            sides = chart.problem.differences.values()
            leads = [(self.leading(s.large), self.leading(s.small)) for s in sides]
            gaps = [a.coefficient - b.coefficient for a, b in leads if a.growth == b.growth]
            self.scale = Scale(scale.tower, replace(signs, declared=(*signs.declared, *gaps)))
            self._expander = Expander(self.scale, values)

    def leading(self, expression: sympy.Expr) -> Leading:
        """The leading term of an expression in the problem's own variables."""
        return self._expander.leading(self.chart.rewrite(expression))

    @cached_property
    def tight(self) -> dict[Constraint, sympy.Expr]:
        """The limit of small/large, for each constraint whose sides have the same order."""
        limits = {}
        for given, constraint in self.chart.constraints.items():
            small, large = map(self._expander.leading, (constraint.small, constraint.large))
            trend = self.scale.trend(small.growth / large.growth) if small.sign else -1
            if trend > 0 or (trend < 0 and given.is_equality):
                raise self._unmet([given])
            if trend == 0 and constraint.small != constraint.large:
                limits[given] = small.coefficient / large.coefficient
        return limits

    def require_feasible(self, branch: Branch) -> None:
        """Raise Undecided unless some constants k meet every constraint."""
        for x in self.chart.problem.variables:
            if self.leading(x).sign <= 0:
                raise Undecided(f"no choice was found with {x} > 0")
        if not self.tight:
            return
        values = with_logs(branch, self.point, self.scale)
        rows = [c for c in branch.constraints if self.scale.trend(c.substitute(values)) == 0]
        direction = escape_direction(replace(branch, terms=tuple(rows), constraints=()), self._far)
        left = {}
        for constraint, limit in self.tight.items():
            if constraint.is_equality:
                if not self._crosses_one(constraint, limit):
                    raise self._unmet([constraint])
            elif self._trend_along(limit, direction) >= 0:
                left[constraint] = limit
        moves = [k for x, k in self.multipliers.items() if direction[x] != 0]
        if left and (any(v.has(*moves) for v in left.values()) or not self._fit(left)):
            raise self._unmet(left, ", constants included")

    def _unmet(self, constraints: Iterable[Constraint], how: str = "") -> Undecided:
        """A refusal names only constraints that were typed, and no convention or chart's limit."""
        problem = self.chart.problem
        stated = [str(c) for c in constraints if c in problem.constraints]
        if stated:
            return Undecided(f"no optimal choice was found that meets {' and '.join(stated)}{how}")
        bound = plain(problem.formula, problem.large)
        return Undecided(f"the best choice for {bound} rests on a constant that orders can't tell")

    @property
    def _far(self) -> Tower:
        return Tower.over(_T)

    def _trend_along(self, limit: sympy.Expr, direction: Mapping[sympy.Symbol, Scalar]) -> int:
        """1, -1 or 0 as a function of the k grows, vanishes or stays, along k = t^direction."""
        scale = Scale(self._far, self.scale.signs)
        values = {k: Series({Powers({_T: direction[x]}): k}) for x, k in self.multipliers.items()}
        try:
            return scale.trend(Expander(scale, values).leading(limit).growth)
        except Undecided:
            return 1

    def _crosses_one(self, equality: Constraint, limit: sympy.Expr) -> bool:
        """Whether one of a family of choices meets the equality, by continuity."""
        moving = {x: k for x, k in self.multipliers.items() if limit.has(k)}
        others = [value for constraint, value in self.tight.items() if constraint != equality]
        if any(other.has(*moving.values()) for other in others):
            return False
        if any(side.has(sympy.floor, sympy.ceiling) for side in (equality.small, equality.large)):
            return False
        for group in [set(moving), *({x} for x in moving)]:
            ways = [{x: Fraction(way * (x in group)) for x in self.point} for way in (1, -1)]
            ends = [[self._trend_along(v, way) < 0 for v in (limit, 1 / limit)] for way in ways]
            if sorted(ends) == [[False, True], [True, False]]:
                return True
        return False

    def _fit(self, limits: Mapping[Constraint, sympy.Expr]) -> bool:
        """Look for numbers k that leave room in each constraint, and check them exactly."""
        unknowns = [k for k in self.multipliers.values() if any(v.has(k) for v in limits.values())]
        values: dict[sympy.Symbol, sympy.Expr] = {}
        if unknowns:
            if any(limit.free_symbols - set(unknowns) for limit in limits.values()):
                return False
            from ratecalc.orders.numeric.optimum import least_maximum

            values = least_maximum(list(limits.values()), unknowns)
        for constraint, limit in limits.items():
            room = self.scale.signs.of(1 - limit.xreplace(values))
            if room < 0 or (room == 0 and not self._holds_exactly(constraint, values)):
                return False
            if room == 0:
                self.just_met.add(constraint)
        return True

    def _holds_exactly(
        self, constraint: Constraint, values: Mapping[sympy.Symbol, sympy.Expr]
    ) -> bool:
        chosen = {x: Series({self.point[x]: values.get(k, k)}) for x, k in self.multipliers.items()}
        sides = self.chart.constraints[constraint]
        gap = sides.large - sides.small
        return Expander(self.scale, chosen).leading(gap).sign >= 0


def _multiplier(variable: sympy.Symbol) -> sympy.Symbol:
    # No typed name holds a star. Unlike a Dummy, it lets sympy's cache serve the next witness.
    return sympy.Symbol(f"{variable.name}*")
