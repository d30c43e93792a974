"""Signs, monotonicity and lower bounds of a formula in x, on an interval whose ends may hold n.

Everything is strict and is for the open interval. None means that it was not shown.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import product
from math import prod

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.constant_field import ConstantField
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.algebra.transseries import Asymptotics

_DERIVATIVES = 3
"""How deep a sign may rest on the signs of derivatives."""
_NO_VALUE = (sympy.zoo, sympy.nan, sympy.oo, -sympy.oo)


def put(formula: sympy.Expr, x: sympy.Symbol, point: sympy.Expr) -> sympy.Expr:
    """The formula at a point. sympy's own attempts to simplify a log or exp of a sum are slow."""
    if formula == x or not formula.has(x):
        return point if formula == x else formula
    parts = [put(part, x, point) for part in formula.args]
    is_left = (formula.is_Function and not parts[0].is_Atom) or isinstance(
        formula, sympy.Max | sympy.Min
    )
    return formula.func(*parts, evaluate=False) if is_left else formula.func(*parts)


class Axis:
    """The variable x. `outer` gives the sign of what is free of it, which may hold `held`."""

    def __init__(
        self,
        x: sympy.Symbol,
        signs: Signs,
        held: sympy.Symbol | None = None,
        outer: Callable[[sympy.Expr], int] | None = None,
    ) -> None:
        self.x = x
        self.growing = Asymptotics(x, ConstantField(signs, held, outer))
        self.sign = outer or self.growing.sign
        self.pieces, self.slope, self.span = (
            cache(self._pieces),
            cache(self._slope),
            cache(self._span),
        )

    def _span(self, low: sympy.Expr, high: sympy.Expr) -> Span:
        return Span(self, low, high)

    def _pieces(self, formula: sympy.Expr) -> tuple[tuple[sympy.Expr, sympy.Expr], ...]:
        """Pairs (a, g), with a free of x and not 0, whose products sum to the formula."""
        weights: dict[sympy.Expr, sympy.Expr] = {}
        for term in self._multiplied_out(formula):
            factors = sympy.Mul.make_args(term)
            moving = sympy.Mul(*(factor for factor in factors if factor.has(self.x)))
            weight = sympy.Mul(*(factor for factor in factors if not factor.has(self.x)))
            weights[moving] = weights.get(moving, 0) + weight
        return tuple((weight, moving) for moving, weight in weights.items() if self.sign(weight))

    def _multiplied_out(self, formula: sympy.Expr) -> list[sympy.Expr]:
        if not (formula.has(self.x) and (formula.is_Add or formula.is_Mul)):
            return [formula]
        parts = [*map(self._multiplied_out, formula.args)]
        if formula.is_Add:
            return [term for part in parts for term in part]
        if prod(map(len, parts)) > 200:
            raise Undecided(f"{plain(formula)} multiplies out past 200 terms")
        return [sympy.Mul(*factors) for factors in product(*parts)]

    def _slope(self, formula: sympy.Expr) -> sympy.Expr:
        """x times the derivative."""
        if formula.is_Add:
            return sympy.Add(*map(self.slope, formula.args))
        if isinstance(formula, sympy.log):
            return self.elasticity(formula.args[0])
        return formula * self.elasticity(formula)

    def elasticity(self, formula: sympy.Expr) -> sympy.Expr:
        """x times the derivative of the log."""
        if formula == self.x or not formula.has(self.x):
            return sympy.Integer(formula == self.x)
        if formula.is_Mul:
            return sympy.Add(*map(self.elasticity, formula.args))
        if formula.is_Add or isinstance(formula, sympy.log):
            return self.slope(formula) / formula
        if not (formula.is_Pow or isinstance(formula, sympy.exp)):
            raise Undecided(f"{plain(formula)} has no derivative")
        base, power = formula.as_base_exp()
        return power * self.elasticity(base) + self.slope(power) * sympy.log(base)

    def near(self, formula: sympy.Expr, end: sympy.Expr, side: int) -> sympy.Expr:
        """The formula as x nears an end from above (1) or below (-1), with x now growing."""
        return formula if end == sympy.oo else formula.xreplace({self.x: end + side / self.x})

    def limit(self, formula: sympy.Expr, end: sympy.Expr, side: int) -> sympy.Expr:
        if end not in (0, sympy.oo) and not (value := put(formula, self.x, end)).has(*_NO_VALUE):
            return value
        lead = self.growing.lead(self.near(formula, end, side))
        if lead is None or (trend := self.growing.trend(lead[1])) < 0:
            return sympy.S.Zero
        return self.growing.field.sign(lead[0]) * sympy.oo if trend else lead[0]


class Span:
    """low < x < high. But for `smooth`, each method needs a formula that has passed it."""

    def __init__(self, axis: Axis, low: sympy.Expr, high: sympy.Expr) -> None:
        self.axis, self.x, self.low, self.high = axis, axis.x, low, high
        self._sign, self._direction = cache(self._find_sign), cache(self._find_direction)

    def smooth(self, formula: sympy.Expr) -> sympy.Expr:
        """The formula with each max and min settled. Raises unless it is then real and smooth."""
        if not formula.has(self.x) or formula == self.x:
            if any(self.axis.sign(log.args[0]) <= 0 for log in formula.atoms(sympy.log)):
                raise Undecided(f"{plain(formula)} is not real")
            return formula
        parts = [*map(self.smooth, formula.args)]
        if isinstance(formula, sympy.Max | sympy.Min):
            way = 1 if isinstance(formula, sympy.Max) else -1
            for best in parts:
                if all(other == best or self.sign(best - other) == way for other in parts):
                    return best
        elif formula.is_Add or formula.is_Mul or isinstance(formula, sympy.exp):
            return formula.func(*parts) if tuple(parts) != formula.args else formula
        elif formula.is_Pow or isinstance(formula, sympy.log):
            is_whole = formula.is_Pow and formula.exp.is_Integer
            if (is_whole and formula.exp > 0) or self.sign(parts[0]) in (
                (1, -1) if is_whole else (1,)
            ):
                return formula.func(*parts) if tuple(parts) != formula.args else formula
        raise Undecided(f"{plain(formula)} was not shown to be smooth")

    def sign(self, formula: sympy.Expr) -> int | None:
        return self._sign(formula, _DERIVATIVES)

    def direction(self, formula: sympy.Expr) -> int | None:
        """1 if it rises, -1 if it falls, and 0 if it is constant."""
        return self._direction(formula, _DERIVATIVES)

    def least(self, formula: sympy.Expr, depth: int = _DERIVATIVES) -> sympy.Expr:
        """A lower bound that is free of x. It may be minus infinity."""
        if not formula.has(self.x):
            return formula
        if (way := self._direction(formula, depth)) is not None:
            end, side = (self.low, 1) if way > 0 else (self.high, -1)
            return self.axis.limit(formula, end, side)
        if len(self.axis.pieces(formula)) > 1:
            return self.least_by_parts(formula, depth)
        sign = self._sign(formula, depth)
        if sign != -1 or not formula.is_Mul or sum(f.has(self.x) for f in formula.args) < 2:
            return sympy.S.Zero if sign == 1 else -sympy.oo
        sizes = [self.least(-(self._sign(f, depth) or 0) * f, depth) for f in formula.args]
        return -sympy.oo if -sympy.oo in sizes else -sympy.Mul(*(-size for size in sizes))

    def least_by_parts(self, formula: sympy.Expr, depth: int = _DERIVATIVES) -> sympy.Expr:
        pieces = self.axis.pieces(formula)
        return _total([self.least(weight * moving, depth) for weight, moving in pieces])

    def _find_sign(self, formula: sympy.Expr, depth: int) -> int | None:
        if not formula.has(self.x):
            return self.axis.sign(formula)
        if formula == self.x or isinstance(formula, sympy.exp):
            return 1
        if formula.is_Mul:
            signs = [self._sign(factor, depth) for factor in formula.args]
            return None if None in signs else prod(sign or 0 for sign in signs)
        if formula.is_Pow:
            sign = self._sign(formula.base, depth) if formula.exp.is_Integer else 1
            return sign and sign ** abs(formula.exp.p if formula.exp.is_Integer else 1)
        if isinstance(formula, sympy.log):
            return self._sign(formula.args[0] - 1, depth)
        return self._sign_of_sum(formula, depth)

    def _sign_of_sum(self, total: sympy.Expr, depth: int) -> int | None:
        terms = [weight * moving for weight, moving in self.axis.pieces(total)]
        signs = [self._sign(term, depth) for term in terms]
        if len({*signs}) < 2 and None not in signs:
            return signs[0] if signs else 0
        at_ends = self._signs_at_ends(total) if depth else {1, -1}
        for sign, parts in self._quotients(terms, signs):
            if -sign in at_ends:
                continue
            floor = _total([self.least(part, depth - 1) for part in parts])
            if floor == -sympy.oo or (floor_sign := self.axis.sign(floor)) < 0:
                continue
            # A part that is strictly monotone stays above its value at an end.
            if floor_sign or any(self._direction(part, depth - 1) for part in parts):
                return sign
        return None

    def _signs_at_ends(self, formula: sympy.Expr) -> set[int]:
        """These only spare the search for a sign that can't be proved."""
        axis, found = self.axis, set()
        for end in (self.low, self.high):
            with suppress(Undecided):
                is_open = end in (0, sympy.oo)
                near = axis.near(formula, end, 1) if is_open else put(formula, self.x, end)
                found.add((axis.growing.sign if is_open else axis.sign)(near))
        return found

    def _quotients(
        self, terms: list[sympy.Expr], signs: list[int | None]
    ) -> Iterator[tuple[int, list[sympy.Expr]]]:
        """A sign, and parts whose sum is positive if the sum of the terms has that sign."""
        for term, sign in zip(terms, signs, strict=True):
            if sign:
                yield sign, [other / term for other in terms]
        for sign in (1, -1):
            yield sign, [sign * term for term in terms]
        for sign in (1, -1):
            yield sign, [sign * sympy.Add(*terms)]

    def _find_direction(self, formula: sympy.Expr, depth: int) -> int | None:
        if formula == self.x or not formula.has(self.x):
            return int(formula == self.x)
        if isinstance(formula, sympy.exp | sympy.log):
            return self._direction(formula.args[0], depth)
        if formula.is_Add:
            ways = {self._direction(term, depth) for term in formula.args} - {0}
            if len(ways) < 2 and None not in ways:
                return ways.pop() if ways else 0
            return self._sign(self.axis.slope(formula), depth)
        sign, growth = self._sign(formula, depth), None
        moving = [factor for factor in formula.args if factor.has(self.x)]
        if formula.is_Mul and len(moving) == 1:
            sign, growth = self.axis.sign(formula / moving[0]), self._direction(moving[0], depth)
        elif sign:
            growth = self._sign(self.axis.elasticity(formula), depth)
        return None if sign is None or growth is None else sign * growth


def _total(floors: list[sympy.Expr]) -> sympy.Expr:
    return -sympy.oo if any(floor.has(*_NO_VALUE) for floor in floors) else sympy.Add(*floors)
