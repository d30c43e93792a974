"""Searches for values at which a claim fails, and confirms them on the claim as it was typed.

A linear programme treats a log as one more unknown, so its direction may be one that no real log
follows. Each log's scale is therefore guessed, and nothing is reported unconfirmed.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product
from math import gcd, lcm
from typing import Any

import mpmath
import sympy

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.evaluate import value_at
from ratecalc.formulas.size_limits import substitute
from ratecalc.orders.algebra.algebraic import near
from ratecalc.orders.algebra.assumptions import SIGNS, Relation
from ratecalc.orders.algebra.growth import Scale
from ratecalc.orders.algebra.order import Tower
from ratecalc.orders.algebra.powers import UNIT, Powers
from ratecalc.orders.algebra.scalars import Sample, sign_at_sample, value_of
from ratecalc.orders.algebra.series import Expander
from ratecalc.orders.algebra.signs import Signs, by_sign
from ratecalc.orders.proof.quantities import LogPair, Quantities

from .inequality import Inequality
from .proof_search import steepest_point

T = sympy.Dummy("t")
Family = Mapping[sympy.Symbol, sympy.Expr]
_TOWER = Tower.over(T)
_MAX_GUESSES = 256
_GUESSES_A_CASE = 64
_RANDOM_FAMILIES = 300
_SWEEPS = 30


@dataclass(frozen=True)
class NumberRow:
    values: Mapping[sympy.Symbol, sympy.Expr]
    left: mpmath.mpf
    right: mpmath.mpf


@dataclass(frozen=True)
class Counterexample:
    family: Family
    """In T. The values are numbers if the claim fails by a constant factor only."""
    growth: Powers | None
    """The order in T of left over right."""
    row: NumberRow | None
    is_faster: bool = False
    """If True, left over right is only known to outgrow `growth`."""


class CounterexampleSearch:
    def __init__(self, claim: Inequality, goal: Powers, quantities: Quantities) -> None:
        self.claim, self.goal, self.quantities = claim, goal, quantities
        positive = [(symbol, ">", sympy.S.Zero) for symbol in claim.symbols]
        self.domain: list[Relation] = [*claim.assumed, *positive]
        self.scale = Scale(_TOWER, Signs(Sample({}, frozenset())))
        self.found: Counterexample | None = None
        self.guesses = _MAX_GUESSES
        """How many more guesses at the scales of the logs it may try, in all cases together."""
        self._tried: set[tuple[Powers, ...]] = set()

    def in_case(self, facts: Sequence[Powers]) -> bool:
        """Look where these facts hold, if the exponents are numbers. True on a find."""
        pairs = [p for q, p in self.quantities.logs.items() if q not in self.quantities.auxiliary]
        t = Powers.of(T)
        if pairs and any(self._try({x: t**way}) for way in (1, -1) for x in self.claim.symbols):
            return True  # one symbol often does it, and needs no guess
        # The lemmas that put a log below small powers would only crowd the programme.
        rows = [row for row in facts if all(abs(near(value_of(p))) * 100 > 1 for p in row.values())]
        rows += [Powers.of(x) ** way for x in self.claim.constants for way in (1, -1)]
        for guess in islice(product(*map(_scales, pairs)), min(self.guesses, _GUESSES_A_CASE)):
            self.guesses -= 1
            self.quantities.sample.deadline.check("a counterexample")
            limits = [*rows, *(fact for part in guess for fact in part)]
            point = steepest_point(self.goal, limits, _TOWER, reach=64 if pairs else 1)
            if point and self._try(point):
                return True
        return False

    def with_growing(self, exponents: Iterable[sympy.Symbol]) -> bool:
        """Let an exponent grow, alone or with one other symbol, which may also tend to 1."""
        t, symbols = Powers.of(T), self.claim.symbols
        others = [{}, *({x: t**way} for x in symbols for way in (1, -1))]
        for x in exponents:
            if any(self._try({**other, x: t}) for other in others):
                return True
            free = (y for y in symbols if y != x and y not in self.claim.constants)
            for y, near_one in product(free, (1 - 1 / T, 1 + 1 / T)):
                family = {**dict.fromkeys(symbols, sympy.S.One), x: T, y: near_one}
                if growth := self._growth(family):
                    self.found = Counterexample(family, growth, self._row_on(family))
                    return True
        return False

    def at_random(self) -> bool:
        generator = random.Random(0)
        t, log, loglog = map(Powers.of, _TOWER.levels[:3])
        orders = [
            UNIT,
            UNIT,
            *(o**k for o in (t, t, t**2, t**4, log, log**2, loglog) for k in (1, -1)),
        ]
        for _ in range(_RANDOM_FAMILIES):
            self.quantities.sample.deadline.check("a counterexample")
            if self._try({x: generator.choice(orders) for x in self.claim.symbols}):
                return True
        return False

    def _try(self, point: Mapping[sympy.Expr, Powers]) -> bool:
        point = {x: order for x, order in point.items() if x not in self.claim.constants}
        key = tuple(point.get(x, UNIT) for x in (*self.claim.symbols, *self.quantities.signed))
        if key in self._tried:
            return False
        self._tried.add(key)
        orders = {x: point.get(x, UNIT) for x in self.claim.symbols}
        found = self._confirmed(orders, point)
        if found is None:
            return False
        for simpler in _simplifications(orders):
            trial = simpler(orders)
            if trial != orders and (better := self._confirmed(trial, point)):
                orders, found = trial, better
        family, growth = found
        self.found = Counterexample(family, growth, self._row_on(family))
        return True

    def _confirmed(
        self, orders: Mapping[sympy.Symbol, Powers], point: Mapping[sympy.Expr, Powers]
    ) -> tuple[Family, Powers] | None:
        for family in self._with_constants(orders, point):
            if growth := self._growth(family):
                return family, growth
        return None

    def _growth(self, family: Family) -> Powers | None:
        """The order of left over right, if that is unbounded and the assumptions hold."""
        if any(value.has(T) for x, value in family.items() if x in self.claim.constants):
            return None
        with suppress(Undecided):
            expander = self._along(family)
            left, right = map(expander.leading, (self.claim.left, self.claim.right))
            growth = left.growth / right.growth
            is_unbounded = min(left.sign, right.sign) > 0 and self.scale.trend(growth) > 0
            signs = (expander.leading(a - b).sign in SIGNS[op] for a, op, b in self.domain)
            return growth if is_unbounded and all(signs) else None
        return None

    def _along(self, family: Family) -> Expander:
        plain = Expander(self.scale)
        return Expander(self.scale, {x: plain.series(value) for x, value in family.items()})

    def _with_constants(
        self, orders: Mapping[sympy.Symbol, Powers], point: Mapping[sympy.Expr, Powers]
    ) -> Iterator[Family]:
        """The orders with factors that meet the assumptions, and then with a log or gap near 0."""
        for family in self._fitted(orders):
            yield family
            if any(isinstance(log, sympy.exp) for log in self.quantities.logs):
                moving = [x for x in family if orders[x]]  # in an exponent, a factor of 2 counts
                yield from ({**family, x: family[x] * k} for x in moving for k in (2, sympy.S.Half))
            for quantity in self.quantities.signed:
                order = point.get(quantity, UNIT)
                if _TOWER.trend(order, sign_at_sample) < 0:
                    for size in dict.fromkeys([1 / T, order.as_expression()]):
                        yield from _near_zero(quantity, family, size)

    def _fitted(self, orders: Mapping[sympy.Symbol, Powers]) -> Iterator[Family]:
        """Mend one broken relation at a time, by scaling a symbol whose power decides it."""
        family = {x: order.as_expression() for x, order in orders.items()}
        unknowns = {x: sympy.Dummy(positive=True) for x in family}
        limits, has_sums = [], any(side.has(sympy.Add) for side in self.claim.sides[2:])
        try:
            expander = self._along({x: unknowns[x] * value for x, value in family.items()})
            for left, operator, right in self.claim.assumed:
                small, large = by_sign((left - right) * (-1 if ">" in operator else 1))
                if 0 not in (small, large) and operator != "!=":
                    top, bottom = map(expander.leading, (small, large))
                    trend = self.scale.trend(top.growth / bottom.growth)
                    if trend > 0 or (trend < 0 and operator == "="):
                        return
                    if trend == 0:
                        limits.append((top.coefficient / bottom.coefficient, operator))
        except Undecided:
            limits = []
        # A smaller term breaks a + b <= 1 at a = 1, so the second try leaves room.
        with_room = [(limit, "=" if operator == "=" else "<") for limit, operator in limits]
        for own in [limits, with_room] if has_sums and limits else [limits]:
            turns = range(len(unknowns) if limits else 1)
            tries = (_meeting(own, [*unknowns.values()], turn) for turn in turns)
            if (constants := next((c for c in tries if c is not None), None)) is not None:
                yield {x: constants[unknowns[x]] * value for x, value in family.items()}

    def _row_on(self, family: Family) -> NumberRow | None:
        """The first round t at which left is 100 times right, or else the last that was tried."""
        best = None
        for best in self.rows_on(family):
            if best.left >= 100 * best.right:
                break
        return best

    def rows_on(self, family: Family) -> Iterator[NumberRow]:
        """At round values of t, for as long as the numbers can be written."""
        for digits in (1, 2, 3, 4, 6, 9, 12, 20, 50, 100, 300):
            at = {T: sympy.Integer(10) ** digits}
            try:
                values = {x: substitute(value, at) for x, value in family.items()}
            except InputError:
                return
            # A symbol that cancels from the two sides is not in the family.
            if found := self.row(dict.fromkeys(self.claim.symbols, sympy.S.One) | values):
                yield found

    def row(self, values: Mapping[sympy.Symbol, sympy.Expr]) -> NumberRow | None:
        """The two sides, if the values are allowed."""
        for left, operator, right in self.domain:
            gap = value_at(left - right, values)
            if mpmath.isnan(gap):  # the sides agree to every digit, or have no value
                gap = 0 if value_at(left / right, values) == 1 else gap
            if mpmath.isnan(gap) or mpmath.sign(gap) not in SIGNS[operator]:
                return None
        sides = [value_at(side, values) for side in (self.claim.left, self.claim.right)]
        return None if any(map(mpmath.isnan, sides)) else NumberRow(values, *sides)


def _scales(pair: LogPair) -> list[list[Powers]]:
    """For u = log U, facts that hold when u is like log t, 1, log log t, a power, or tends to 0."""
    t, log, loglog = map(Powers.of, _TOWER.levels[:3])
    u, big = pair.small, pair.large
    is_log = not any(isinstance(base, sympy.exp) and len(big) == 1 for base in big)
    options = [
        [u / log, log / u, t / big],
        [u, u**-1, big],
        [u / loglog, loglog / u, log / big, big / log**64],
        [u * t, big],
    ]
    # An exponential of a power outgrows every power, for which t^32 stands in.
    return (
        options if is_log else [[t / u, u / t**2, t**32 / big], options[1], options[0], options[3]]
    )


def _simplifications(orders: Mapping[sympy.Symbol, Powers]) -> Iterator[Callable[..., Any]]:
    """Changes that make a family plainer: no logs, a smaller power of t, a symbol held still."""

    def scaled(found: Mapping[sympy.Symbol, Powers]) -> dict[sympy.Symbol, Powers]:
        powers = [near(value_of(order[T])) for order in found.values() if order[T] != 0]
        unit = Fraction(
            gcd(*(p.numerator for p in powers)) or 1, lcm(*(p.denominator for p in powers))
        )
        return {x: o.without([T]) * o.only([T]) ** (1 / unit) for x, o in found.items()}

    def signs(found: Mapping[sympy.Symbol, Powers]) -> dict[sympy.Symbol, Powers]:
        return {
            x: Powers({b: Fraction(sign_at_sample(p)) for b, p in o.items()})
            for x, o in found.items()
        }

    def promoted(found: Mapping[sympy.Symbol, Powers]) -> dict[sympy.Symbol, Powers]:
        tops = {x: _TOWER.trend(order, sign_at_sample) for x, order in found.items()}
        return {x: Powers.of(T) ** trend for x, trend in tops.items()}

    yield lambda found: {x: order.only([T]) for x, order in found.items()}
    yield promoted
    yield signs
    for x in orders:
        yield lambda found, x=x: {**found, x: UNIT}
    yield promoted
    yield signs
    yield scaled


def _meeting(
    limits: Sequence[tuple[sympy.Expr, str]], unknowns: Sequence[sympy.Symbol], turn: int
) -> dict[sympy.Symbol, sympy.Expr] | None:
    """Numbers that keep each limit at most 1, found by mending the broken ones in turn."""
    values = dict.fromkeys(unknowns, sympy.S.One)
    for sweep in range(_SWEEPS):
        broken = [
            (limit, operator, value)
            for limit, operator in limits
            if not (value := limit.xreplace(values)).is_positive
            or not (value == 1 if operator == "=" else value <= 1 if "=" in operator else value < 1)
        ]
        if not broken:
            return values
        limit, operator, value = broken[0]
        own = [x for x in unknowns if limit.has(x)]
        if not own:
            return None
        x = own[(turn + sweep) % len(own)]
        base, power = limit.as_independent(x, as_Add=False)[1].as_base_exp()
        if base == x and power.is_Rational and value.is_positive:
            room = 1 if "=" in operator and value.is_Rational else 2 if operator != "=" else 1
            values[x] *= (value * room) ** (-1 / power)
            if not values[x].is_Rational and operator != "=":
                values[x] = sympy.Rational(str(values[x].evalf(2)))
        else:
            trials = [limit.xreplace({**values, x: values[x] * k}) for k in (4, sympy.S.One / 4)]
            is_up = trials[0].is_positive and not (trials[1].is_positive and trials[1] < trials[0])
            values[x] *= 4 if is_up else sympy.S.One / 4
    return None


def _near_zero(quantity: sympy.Expr, family: Family, size: sympy.Expr) -> Iterator[Family]:
    """The family with one symbol moved so that a log or a difference nearly vanishes."""
    if isinstance(quantity, sympy.floor):
        return
    gap = quantity.args[0] - 1 if isinstance(quantity, sympy.log) else quantity
    plus, minus = by_sign(gap)
    if minus == 0:
        return
    for x in sorted(gap.free_symbols, key=str):
        for side, goal in ((plus, minus + size), (minus, plus - size)):
            factor, own = side.as_independent(x, as_Add=False)
            base, power = own.as_base_exp()
            if base == x and power.is_Rational and not goal.has(x):
                yield {**family, x: ((goal / factor) ** (1 / power)).xreplace(family)}


def at_equality(search: CounterexampleSearch) -> Counterexample | None:
    """Small numbers at which the two sides are equal, which refutes a strict inequality."""
    claim, numbers = search.claim, map(sympy.Rational, (1, 2, "1/2", 3, 4))
    for point in islice(product(numbers, repeat=len(claim.symbols)), _MAX_GUESSES):
        values = dict(zip(claim.symbols, point, strict=True))
        if (claim.left - claim.right).xreplace(values) == 0 and (found := search.row(values)):
            return Counterexample(values, None, found)
    return None


def by_a_constant(search: CounterexampleSearch, is_quick: bool = False) -> Counterexample | None:
    """Numbers at which left is above right, by a random walk in the logs. It can only refute."""
    generator, symbols = random.Random(0), search.claim.symbols
    equalities = [relation for relation in search.claim.assumed if relation[1] == "="]

    def row(logs: Sequence[float], digits: int = 6) -> NumberRow | None:
        values = {
            x: sympy.Rational(f"{10**log:.{digits}g}") for x, log in zip(symbols, logs, strict=True)
        }
        for left, _, right in equalities:
            name, value = (left, right) if left.is_Symbol else (right, left)
            if name.is_Symbol and not value.has(name):
                values[name] = value.xreplace(values)
        return search.row(values)

    def excess(logs: Sequence[float]) -> mpmath.mpf:
        search.quantities.sample.deadline.check("a counterexample")
        found = row(logs)
        return (
            (found.left - found.right) / (abs(found.left) + abs(found.right) or 1) if found else -2
        )

    widths = (0, *[0.5, 1.5, 4] * (2 if is_quick else 50))
    starts = [[generator.gauss(0, width) for _ in symbols] for width in widths]
    lucky = next((logs for logs in starts if excess(logs) > 0), None)
    if is_quick and lucky is None:
        return None
    for logs in sorted(starts, key=excess, reverse=True)[:4] if lucky is None else [lucky]:
        best = excess(logs)
        for step in range(200 if best <= 0 else 0):
            width = 2 * 0.97**step
            trial = [
                max(-30, min(30, x + generator.gauss(0, width) * (generator.random() < 0.6)))
                for x in logs
            ]
            if (value := excess(trial)) > best:
                logs, best = trial, value
        whole = row([round(log) for log in logs])
        for found in filter(None, (whole, *(row(logs, digits) for digits in (1, 2, 3, 6)))):
            if value_at(search.claim.left - search.claim.right, found.values) > 0:
                return Counterexample(found.values, None, found)
    return None
