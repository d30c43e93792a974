"""Where the sliders for the user's parameters start, and where they stop."""

from __future__ import annotations

import shlex
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import InputError
from ratecalc.formulas.numbers import Number
from ratecalc.orders.algebra.algebraic import near
from ratecalc.orders.algebra.assumptions import SIGNS, Assumptions, Box, contains, is_rational
from ratecalc.orders.algebra.parameter_space import Space
from ratecalc.render.prose import relation

from .controls import SAMPLE_SIZES, Limit, Slider, around, between, beyond, decades, read_value
from .markup import symbol

_ANY_NUMBER = "0, or a number of size 1e-100 to 1e100"
_EXPONENT_STARTS = ("3", "2", "1", "1/2", "3/2", "4", "1/4", "5", "10")
_CONSTANT_STARTS = ("1", "1/2", "2", "1/10", "10")
_STOPS = 40
_USUAL_SIZE = sympy.Integer(10**6)


def large_slider(large: sympy.Symbol, start: Mapping[str, Number], option: str) -> Slider:
    limits, expected = between(large.name, 3, "1e300"), "a number from 3 to 1e300"
    value = read_value(large.name, start.get(large.name, _USUAL_SIZE), expected, limits)
    span, name = (SAMPLE_SIZES[0], _USUAL_SIZE**2), symbol(large)
    rest = (SAMPLE_SIZES, span, expected, limits, name)
    return Slider(large.name, name, value, *rest, is_log=True, option=option)


def target_slider(name: str, usual: sympy.Rational, start: Mapping[str, Number]) -> Slider:
    limits, expected = between(name, "1e-100", "1e100"), "a number from 1e-100 to 1e100"
    value = read_value(name, start.get(name, usual), expected, limits)
    stops = decades(-9, 4)
    every = tuple(sorted({*stops, *(x for x in beyond(stops) if x > 0)}))
    return Slider(name, "target", value, every, (stops[0], stops[-1]), expected, limits)


def parameter_sliders(
    assumptions: Assumptions,
    conditions: Sequence[sympy.Rel],
    in_exponents: Collection[sympy.Symbol],
    size: sympy.Symbol | None,
    solved: Boolean,
    start: Mapping[str, Number],
) -> list[Slider]:
    """Even steps for what stands in an exponent, and powers of ten for a constant factor.

    `conditions` are the assumptions as they were stated, `size` is a parameter that stands for a
    sample size, and there is an optimum where `solved` holds.
    """
    given = {
        x: read_value(x.name, start[x.name], _ANY_NUMBER, _limits(x))
        for x in assumptions.parameters
        if x.name in start
    }
    for each in conditions:
        if each.free_symbols <= given.keys() and not _holds(each, given):
            raise _outside(given, each.free_symbols, f": it breaks {relation(each).text}")
    # The best first view has an optimum and no tie.
    typical = solved.xreplace(dict.fromkeys(solved.atoms(sympy.Eq), sympy.false))
    values = _allowed_point(assumptions, conditions, in_exponents, size, typical, given)
    sliders = []
    for x in assumptions.parameters:
        allowed = _Range(x, assumptions, conditions)
        usual = allowed.among(decades(0, 12) if x == size else decades(-4, 4))
        is_log = x not in in_exponents and x in assumptions.positive and len(usual) >= _STOPS // 4
        usual = [*(usual if is_log else _even_stops(values[x], allowed)), values[x]]
        ends = allowed.among(allowed.near_ends())
        stops = tuple(sorted({*usual, *ends, *allowed.among(beyond(usual))}))
        shown = [*usual, *ends] if is_log else usual
        rest = (stops, (min(shown), max(shown)), _ANY_NUMBER, _limits(x), symbol(x))
        option = f"--set {shlex.quote(f'{x}=')}"
        sliders.append(Slider(x.name, symbol(x), values[x], *rest, is_log=is_log, option=option))
    return sliders


def _limits(x: sympy.Symbol) -> tuple[Limit, Limit]:
    square = sympy.Symbol(x.name) ** 2
    return (
        (sympy.Eq(square, 0) | (square * 10**200 >= 1), "0, or at least 1e-100 in size"),
        (square <= 10**200, "at most 1e100 in size"),
    )


def _holds(condition: sympy.Rel, values: Mapping[sympy.Symbol, sympy.Rational]) -> bool:
    gap = (condition.lhs - condition.rhs).xreplace(values)
    return bool(gap.is_real) and sympy.sign(gap) in SIGNS[condition.rel_op.replace("==", "=")]


def _outside(
    given: Mapping[sympy.Symbol, sympy.Rational], symbols: Collection[sympy.Symbol], why: str
) -> InputError:
    named = ", ".join(f"{x}={value}" for x, value in given.items() if x in symbols)
    is_signed = any(given[x] <= 0 for x in symbols)
    advice = "; parameters are positive unless `assume` says otherwise" * is_signed
    return InputError(f"the start {named} is outside the assumptions{why}{advice}")


class _Range:
    """The values that the conditions on one parameter alone allow."""

    def __init__(
        self, x: sympy.Symbol, assumptions: Assumptions, conditions: Sequence[sympy.Rel]
    ) -> None:
        self.x = x
        self.boxes: list[Box] = [
            {part: signs for part, signs in box.items() if part.free_symbols == {x}}
            for box in assumptions.boxes
        ]
        alone = (each for each in conditions if each.free_symbols == {x})
        self.irrational = [each for each in alone if not is_rational(each.lhs - each.rhs)]

    def among(self, stops: Collection[sympy.Rational]) -> list[sympy.Rational]:
        return [
            stop
            for stop in stops
            if all(contains(box, {self.x: Fraction(stop.p, stop.q)}) for box in self.boxes)
            and all(_holds(each, {self.x: stop}) for each in self.irrational)
        ]

    def near_ends(self) -> list[sympy.Rational]:
        """Each end of the range and, if it is left out or the range is narrow, stops beside it."""
        roots = {root for box in self.boxes for part in box for root in sympy.real_roots(part)}
        roots |= {sympy.S.One} if self.irrational else set()  # as for 1 - sqrt(gamma) > 0
        ends = {x if x.is_Rational else sympy.Rational(str(x.evalf(12))) for x in roots}
        stops = [*ends]
        for end in ends - {0}:
            room = min(abs(end - other) for other in {*ends, 0} - {end})
            if room < abs(end) / 4 or not self.among([end]) or end not in roots:
                stops += around(end, room)
        return stops


def _allowed_point(
    assumptions: Assumptions,
    conditions: Sequence[sympy.Rel],
    in_exponents: Collection[sympy.Symbol],
    size: sympy.Symbol | None,
    typical: Boolean,
    given: Mapping[sympy.Symbol, sympy.Rational],
) -> dict[sympy.Symbol, sympy.Rational]:
    """The given values, and round ones for the rest as far as the assumptions allow."""
    space = Space(assumptions.parameters, assumptions.boxes)

    def point_with(
        values: Mapping[sympy.Symbol, sympy.Rational],
    ) -> Mapping[sympy.Symbol, Number] | None:
        point = space.point({v.q * x - v.p: SIGNS["="] for x, v in values.items()})
        return point and {x: near(value) for x, value in point.items()}

    def flaws(trial: Mapping[sympy.Symbol, sympy.Rational]) -> tuple[bool, bool]:
        decided = (each for each in conditions if each.free_symbols <= trial.keys())
        if not all(_holds(each, trial) for each in decided):
            return True, True
        return False, typical.xreplace(trial) == sympy.false

    values = dict(given)
    if point_with(values) is None:
        raise _outside(given, given, ", whatever the other parameters are")
    for x in (x for x in assumptions.parameters if x not in given):
        starts = _EXPONENT_STARTS if x in in_exponents else _CONSTANT_STARTS
        usual = [_USUAL_SIZE] * (x == size) + [*map(sympy.Rational, starts)]
        # Equal exponents would hide which of them does what.
        taken = [value for y, value in values.items() if x in in_exponents and y in in_exponents]
        trials = sorted(
            ({**values, x: v} for v in sorted(usual, key=taken.__contains__)), key=flaws
        )
        point = next(filter(None, map(point_with, [*trials, values])))
        values[x] = sympy.Rational(point[x])
    return values


def _even_stops(start: sympy.Rational, allowed: _Range) -> list[sympy.Rational]:
    """A slider's usual stops: up to three times the start or more, unless few are allowed."""
    size = abs(start) or sympy.S.One
    ends = [end for end in decades(-101, 101, (1, 2, 4)) if size <= end]
    widest = next(index for index, end in enumerate(ends) if end >= 3 * size)
    options = (
        allowed.among([end * k / _STOPS for k in range(-_STOPS, _STOPS + 1)])
        for end in ends[widest::-1]
    )
    return max(options, key=lambda stops: min(len(stops), _STOPS // 2))
