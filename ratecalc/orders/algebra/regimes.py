"""Splits the parameters into regimes that each have one answer.

An answer found at one sample holds on the cell where the signs that it relied on stay the same.
Samples are drawn until z3 shows that the cells cover the assumptions.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

import mpmath
import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.evaluate import value_at

from .algebraic import Real, near
from .assumptions import SIGNS, Assumptions, Box, as_symbols, condition, condition_text, contains
from .scalars import Deadline, NotRational, Sample, Undefined

if TYPE_CHECKING:
    from .parameter_space import Space

MAX_CELLS = 300


class Answer(Protocol):
    def fingerprint(self) -> tuple[Hashable, list[sympy.Expr], Hashable]:
        """The shape of the answer, its exponents, and the formulas that follow from those two."""


_A = TypeVar("_A", bound=Answer)
_Point = Mapping[sympy.Symbol, Real]


@dataclass(frozen=True)
class Cell(Generic[_A]):
    sample: Sample
    answer: _A

    @property
    def box(self) -> Box:
        return _box(self.sample)


@dataclass(frozen=True)
class Regime(Generic[_A]):
    when: Boolean
    cells: tuple[Cell[_A], ...]
    """The first one's answer holds on them all."""

    @property
    def answer(self) -> _A:
        return self.cells[0].answer


def regimes(answer_at: Callable[[Sample], _A], assumptions: Assumptions) -> list[Regime[_A]]:
    """Regimes that are disjoint and cover the assumptions."""
    generator = random.Random(0)
    cells: list[Cell[_A]] = []
    if not assumptions.stated:
        point = {p: Fraction(generator.randint(1001, 1999), 997) for p in assumptions.parameters}
        cells.append(_cell(answer_at, point, assumptions))
        if not cells[0].box:
            return [Regime(sympy.true, tuple(cells))]

    from .parameter_space import Space  # z3 is slow to import

    space = Space(assumptions.parameters, assumptions.boxes)
    deadline = Deadline()
    while (found := _uncovered_point(space, cells, assumptions, generator)) is not None:
        deadline.check("regimes", "; fix some parameters with `set`, or use `assume`")
        if len(cells) == MAX_CELLS:
            raise Undecided(
                f"the parameters split into more than {MAX_CELLS} cells; fix some with `set`, "
                "or narrow them with `assume`"
            )
        cells.append(_cell(answer_at, found, assumptions))
    if not cells:
        stated = condition_text(sympy.And(*(condition([box]) for box in assumptions.stated)))
        raise InputError(f"no positive parameters meet all of {stated}")
    return _merged(cells, space)


def _box(sample: Sample) -> Box:
    return {polynomial: frozenset([sign]) for polynomial, sign in sample.signs.items()}


def _cell(answer_at: Callable[[Sample], _A], point: _Point, assumptions: Assumptions) -> Cell[_A]:
    sample = Sample(point, assumptions.positive)
    while True:
        try:
            cell = Cell(sample, answer_at(sample))
        except Undecided as error:
            tied = _tied(sample)
            if tied is None and sample.signs:
                where = condition_text(condition([_box(sample)]))
                raise Undecided(f"where {where}: {error}. `assume` can exclude this") from error
            if tied is None:
                raise
        else:
            tied = _tied(sample)
            if tied is None:
                return cell
        sample = tied


def _tied(sample: Sample) -> Sample | None:
    """The sample with one more boundary, such as d - 4r = 0, solved as the tie d = 4r."""
    zeros = [polynomial for polynomial, sign in sample.signs.items() if sign == 0]
    hidden = as_symbols(sample.values)
    shown = {symbol: step for step, symbol in hidden.items()}
    slopes = {
        (zero, shown.get(symbol, symbol)): bare.diff(symbol).xreplace(shown)
        for zero in zeros
        if not zero.has(*sample.ties)
        for bare in [zero.xreplace(hidden)]
        for symbol in bare.free_symbols
        if not bare.diff(symbol).has(symbol)
    }
    options = [
        (len(str(slope).lstrip("-")) + 10 * (not slope.is_number), str(symbol), symbol, slope, zero)
        for (zero, symbol), slope in slopes.items()
        if contains({slope: SIGNS["!="]}, sample.values)
    ]
    if not options:
        return None
    *_, symbol, slope, zero = min(options, key=lambda option: option[:2])
    rest = zero.xreplace(hidden).xreplace({hidden.get(symbol, symbol): sympy.S.Zero})
    ties = {**sample.ties, symbol: -rest.xreplace(shown) / slope}
    tied = Sample(sample.values, sample.positive, ties)
    tied.signs = {old: 0 for old in zeros if old == zero or old.has(*sample.ties)}
    for value in ties.values():
        tied.scalar(value)
    return tied


def _uncovered_point(
    space: Space, cells: Sequence[Cell[_A]], assumptions: Assumptions, generator: random.Random
) -> _Point | None:
    boxes = [cell.box for cell in cells]
    off_boundaries = {polynomial: SIGNS["!="] for box in boxes for polynomial in box}
    point = space.point(off_boundaries, boxes)
    if point is None:
        return space.point({}, boxes)
    # z3 likes round numbers, which often lie on a boundary that has not been met yet.
    for size in (10**2, 10**4, 10**6):
        moved = {
            symbol: near(value) + Fraction(generator.randint(-499, 499), 997 * size)
            for symbol, value in point.items()
        }
        is_allowed = all(contains(box, moved) for box in assumptions.boxes)
        if is_allowed and not any(contains(box, moved) for box in boxes):
            return moved
    return point


def _merged(cells: Sequence[Cell[_A]], space: Space) -> list[Regime[_A]]:
    groups: list[list[Cell[_A]]] = []
    for cell in sorted(cells, key=lambda cell: list(cell.sample.signs.values()).count(0)):
        group = next((group for group in groups if _holds_on(group[0].answer, cell)), None)
        if group is None:
            groups.append([cell])
        else:
            group.append(cell)
    if len(groups) == 1:
        return [Regime(sympy.true, tuple(groups[0]))]
    found = []
    earlier: list[Box] = []
    for group in groups:
        boxes = space.describe([cell.box for cell in group], earlier)
        earlier += boxes
        if boxes:
            found.append(Regime(condition(boxes), tuple(group)))
    return sorted(found, key=lambda regime: condition_text(regime.when))


def _holds_on(general: Answer, cell: Cell[_A]) -> bool:
    """Whether another cell's answer is right here too, once ties such as d = 4r are put in."""
    (shape, exponents, rest), mine = general.fingerprint(), cell.answer.fingerprint()
    if shape != mine[0] or len(exponents) != len(mine[1]):
        return False
    if not cell.sample.ties:
        return (exponents, rest) == mine[1:]
    scratch = Sample(cell.sample.values, cell.sample.positive, cell.sample.ties)
    try:
        is_same = list(map(scratch.scalar, exponents)) == list(map(scratch.scalar, mine[1]))
    except Undefined:
        return False
    except NotRational:
        return (exponents, rest) == mine[1:]
    if not (is_same and scratch.signs.items() <= cell.sample.signs.items()):
        return False
    # A constant jumps where two terms merge, as in (h^r + h^2)^2 at r = 2.
    return _agree(rest, mine[2], _beside(cell.sample))


def _beside(sample: Sample) -> dict[sympy.Symbol, sympy.Expr]:
    """A point on the sample's ties that is not round, so that formulas don't agree by chance."""
    generator = random.Random(0)
    point = {
        symbol: sympy.Rational(near(value) + Fraction(generator.randint(1, 996), 997 * 10**4))
        for symbol, value in sample.values.items()
    }
    for symbol, value in reversed(sample.ties.items()):
        point[symbol] = value.xreplace(point)
    return point


def _agree(a: object, b: object, point: dict[sympy.Symbol, sympy.Expr]) -> bool:
    """Whether the formulas in two fingerprints have the same values at the point."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(_agree(x, y, point) for x, y in zip(a, b, strict=True))
    if a == b or not (isinstance(a, sympy.Expr) and isinstance(b, sympy.Expr)):
        return True
    with mpmath.workdps(60):
        values = dict.fromkeys(a.free_symbols | b.free_symbols, mpmath.mpf(1009))
        values |= {symbol: value_at(value, {}) for symbol, value in point.items()}
        return bool(mpmath.almosteq(value_at(a, values), value_at(b, values), 1e-40, 0))
