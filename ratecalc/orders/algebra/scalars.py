"""Exact exponents, and the sample of the parameters at which their signs are read.

The engine runs on symbolic exponents, but reads each sign at one sample of the parameters and
notes the polynomial that decided it. The result then holds wherever those signs are the same.
"""

from __future__ import annotations

import operator
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import lru_cache
from math import comb, prod
from threading import current_thread, main_thread
from time import process_time, thread_time
from typing import Any, TypeAlias

import sympy
from sympy.polys.fields import FracElement, FracField
from sympy.polys.rings import PolyElement

from ratecalc.errors import Undecided
from ratecalc.formulas.evaluate import value_at
from ratecalc.formulas.printing import plain

from .algebraic import Real

MAX_DEGREE = 12
MAX_MONOMIALS = 200
_MAX_TOTAL_DEGREE = 48
MAX_SECONDS = 60
_GRACE_SECONDS = 1.0


class RationalFunction:
    """A non-constant rational function of the parameters, with its value at the sample."""

    __slots__ = ("element", "sample", "value")

    def __init__(self, element: FracElement, value: Real, sample: Sample) -> None:
        self.element = element
        self.value = value
        self.sample = sample

    def _apply(self, operation: Callable[[Any, Any], Any], other: Scalar | int) -> Scalar:
        operand = other.element if isinstance(other, RationalFunction) else other
        element = _combined(operation, self.element, operand)
        value = operation(self.value, value_of(other))
        if element.numer.is_ground and element.denom.is_ground:
            return value
        monomials = [*element.numer, *element.denom]
        if len(monomials) > MAX_MONOMIALS or max(map(sum, monomials)) > _MAX_TOTAL_DEGREE:
            raise NotRational(
                f"a formula in the parameters multiplies out past {MAX_MONOMIALS} terms or degree "
                f"{_MAX_TOTAL_DEGREE}; fix some with `set`"
            )
        return RationalFunction(element, value, self.sample)

    def __add__(self, other: Scalar | int) -> Scalar:
        return self if other == 0 else self._apply(operator.add, other)

    def __mul__(self, other: Scalar | int) -> Scalar:
        if other == 0:
            return Fraction(0)
        return self if other == 1 else self._apply(operator.mul, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Scalar:
        return RationalFunction(-self.element, -self.value, self.sample)

    def __sub__(self, other: Scalar | int) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar | int) -> Scalar:
        return -self + other

    def __truediv__(self, other: Scalar | int) -> Scalar:
        return self._apply(operator.truediv, other)

    def __rtruediv__(self, other: Scalar | int) -> Scalar:
        return self._apply(lambda mine, theirs: theirs / mine, other)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RationalFunction) and self.element == other.element

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return str(self.element)


@lru_cache(maxsize=4096, typed=True)
def _combined(
    operation: Callable[[Any, Any], Any], element: FracElement, other: FracElement | Fraction | int
) -> FracElement:
    """Each operation cancels common factors, which is slow, and a search repeats most of them."""
    if not isinstance(other, FracElement):
        other = element.field.ground_new(element.field.domain(other.numerator, other.denominator))
    return operation(element, other)


Scalar: TypeAlias = Fraction | RationalFunction
ZERO, ONE = Fraction(0), Fraction(1)


def value_of(scalar: Scalar | int) -> Real:
    """The number that a scalar is at the sample."""
    if isinstance(scalar, RationalFunction):
        return scalar.value
    return scalar if isinstance(scalar, Fraction) else Fraction(scalar)


def sign_at_sample(scalar: Scalar) -> int:
    """The sign at the sample, not recorded as a condition. It may guide a search, not a claim."""
    return _sign(value_of(scalar))


def _has_sign(number: sympy.Expr, sign: int) -> bool:
    return bool(sign * value_at(number, {}) > 0 if sign else number == 0)


def _sign(value: Real) -> int:
    top = value.numerator if isinstance(value, Fraction) else value  # an int compares faster
    return (top > 0) - (top < 0)


@lru_cache(maxsize=4096)
def irreducible_factors(polynomial: PolyElement) -> tuple[Fraction, list[tuple[PolyElement, int]]]:
    content, factors = polynomial.factor_list()
    return Fraction(int(content.numerator), int(content.denominator)), factors


def positive_factors(scalar: Scalar) -> tuple[Fraction, dict[sympy.Expr, int]]:
    """A number, and the powers of irreducible factors that are each positive at the sample."""
    if isinstance(scalar, Fraction):
        return scalar, {}
    content, factors = ONE, {}
    for polynomial, direction in ((scalar.element.numer, 1), (scalar.element.denom, -1)):
        number, parts = irreducible_factors(polynomial)
        content *= number**direction
        for part, power in parts:
            sign = -1 if scalar.sample.evaluate(part) < 0 else 1
            content *= sign**power
            factors[(sign * part).as_expr()] = direction * power
    return content, factors


def as_expression(scalar: Scalar) -> sympy.Expr:
    number, factors = positive_factors(scalar)
    content = sympy.Rational(number.numerator, number.denominator)
    return sympy.Mul(content, *(factor**power for factor, power in factors.items()))


def expanded(formula: sympy.Expr) -> sympy.Expr:
    """Multiplied out, unless that would take too long."""

    def size(part: sympy.Expr) -> int:
        sizes = list(map(size, part.args))
        count = sum(sizes) if part.is_Add else prod(sizes) if part.is_Mul else 1
        if part.is_Pow and (whole := part.exp.as_coeff_Add()[0]):
            count = comb(sizes[0] - 1 + int(abs(whole)), sizes[0] - 1)
        if count > 10 * MAX_MONOMIALS:
            raise Undecided(f"{plain(part)} multiplies out past {10 * MAX_MONOMIALS} terms")
        return count

    size(formula)
    return sympy.expand(formula)


class NotRational(Undecided):
    """An exponent is not a rational function of the parameters."""


class OutOfTime(Undecided):
    """A search passed its own limit, so no other method should start."""


class Undefined(Undecided):
    """The formula has no real value at the sample."""


_SHARED_LIMIT: ContextVar[tuple[float, float] | None] = ContextVar("limit", default=None)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """One limit on processor time for all the searches inside, beside the limit of each.

    A single step can outlast it, so where there are timer signals, one follows a second later.
    """

    def interrupt(*_: Any) -> None:
        raise Undecided(f"the search did not end in {seconds} seconds")

    with ExitStack() as stack:
        stack.callback(_SHARED_LIMIT.reset, _SHARED_LIMIT.set((process_time() + seconds, seconds)))
        if hasattr(signal, "setitimer") and current_thread() is main_thread():
            stack.callback(
                signal.signal, signal.SIGVTALRM, signal.signal(signal.SIGVTALRM, interrupt)
            )
            stack.callback(signal.setitimer, signal.ITIMER_VIRTUAL, 0)
            # It repeats, since a search may catch Undecided and try something else.
            signal.setitimer(signal.ITIMER_VIRTUAL, max(seconds, 0) + _GRACE_SECONDS, 0.05)
        yield


class Deadline:
    """A time limit, since some searches within the limits on size would run for minutes."""

    def __init__(self, clock: Callable[[], float] = thread_time) -> None:
        self._clock, self._end = clock, clock() + MAX_SECONDS
        self._shared = _SHARED_LIMIT.get()

    def check(self, search: str, advice: str = "") -> None:
        if self._shared and process_time() > self._shared[0]:
            raise Undecided(f"the search for {search} did not end in {self._shared[1]} seconds")
        if self._clock() > self._end:
            raise OutOfTime(f"the search for {search} did not end in {MAX_SECONDS} seconds{advice}")


class Sample:
    """A value for each parameter, and the signs that have been relied on so far.

    On a boundary such as d = 4r, `ties` replaces d by 4r, so that equal exponents look equal.
    """

    def __init__(
        self,
        values: Mapping[sympy.Symbol, Real],
        positive: frozenset[sympy.Symbol],
        ties: Mapping[sympy.Symbol, sympy.Expr] | None = None,
    ) -> None:
        self.values = dict(values)
        self.positive = positive
        self.ties = dict(ties or {})
        self.signs: dict[sympy.Expr, int] = {}
        self.deadline = Deadline()
        self._noted: set[PolyElement] = set()

    def scalar(self, expression: sympy.Expr) -> Scalar:
        """Read a rational function of the parameters; max and min are settled by their signs."""
        if expression.is_Rational:
            return Fraction(expression.p, expression.q)
        if expression in self.ties:
            return self.scalar(self.ties[expression])
        if expression in self.values:
            field = _field(tuple(self.values))
            generator = field.gens[field.symbols.index(expression)]
            return RationalFunction(generator, self.values[expression], self)
        if expression.is_Add:
            return sum(map(self.scalar, expression.args), ZERO)
        if expression.is_Mul:
            return prod(map(self.scalar, expression.args), start=ONE)
        if expression.is_Pow and expression.exp.is_Integer and abs(expression.exp) <= MAX_DEGREE:
            base = self.scalar(expression.base)
            if expression.exp < 0:
                if self.sign(base) == 0:
                    raise Undefined(f"{plain(expression)} divides by zero")
                base = 1 / base
            return prod([base] * abs(int(expression.exp)), start=ONE)
        if isinstance(expression, sympy.Max | sympy.Min):
            wanted = 1 if isinstance(expression, sympy.Max) else -1
            best, *others = map(self.scalar, expression.args)
            for other in others:
                best = other if self.sign(other - best) == wanted else best
            return best
        raise NotRational(
            f"the exponent {plain(expression)} is not a rational function of the parameters"
        )

    def sign(self, scalar: Scalar) -> int:
        """The sign at the sample, noting the conditions under which it stays the same."""
        if isinstance(scalar, RationalFunction):
            self._note(scalar.element.numer)
            self.require_finite(scalar)
        return sign_at_sample(scalar)

    def require_finite(self, scalar: Scalar) -> None:
        """Note that the scalar's denominator keeps its sign."""
        if isinstance(scalar, RationalFunction):
            self._note(scalar.element.denom)

    def _note(self, polynomial: PolyElement) -> None:
        if polynomial in self._noted or self._has_one_sign(polynomial):
            return
        self._noted.add(polynomial)
        signs = {
            factor.as_expr(): _sign(self.evaluate(factor))
            for factor, _ in irreducible_factors(polynomial)[1]
            if not self._has_one_sign(factor)
        }
        # A number such as 2 - sqrt(2) has just one sign, so it is no condition.
        signs = {p: s for p, s in signs.items() if not (p.is_number and _has_sign(p, s))}
        # One vanishing factor settles the product, whatever the others do.
        vanishing = [factor for factor, sign in signs.items() if sign == 0]
        self.signs.update({vanishing[0]: 0} if vanishing else signs)

    def _has_one_sign(self, polynomial: PolyElement) -> bool:
        symbols = zip(polynomial.ring.symbols, polynomial.degrees(), strict=True)
        return len({coefficient > 0 for coefficient in polynomial.values()}) == 1 and all(
            symbol in self.positive for symbol, degree in symbols if degree > 0
        )

    def evaluate(self, polynomial: PolyElement) -> Real:
        values = list(self.values.values())
        return sum(
            (
                Fraction(int(coefficient.numerator), int(coefficient.denominator))
                * prod(map(operator.pow, values, powers))
                for powers, coefficient in polynomial.items()
            ),
            ZERO,
        )


@lru_cache(maxsize=64)
def _field(symbols: tuple[sympy.Symbol, ...]) -> FracField:
    return FracField(symbols, sympy.QQ)
