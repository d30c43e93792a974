"""`optimal`: the best size, depth and rate for pairwise learning with deep ReLU networks.

`export` writes the same result up for a paper.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any

import mpmath
import sympy

from ratecalc.errors import InputError
from ratecalc.formulas.evaluate import Values, value_at
from ratecalc.formulas.numbers import Number
from ratecalc.orders.algebra.order import Order
from ratecalc.orders.numeric.integers import first_integer
from ratecalc.orders.problem import SMALLEST_UNDER_LOG
from ratecalc.result import Result
from ratecalc.theory.design import Design, design_for
from ratecalc.theory.measured import MeasuredDesign, MeasuredRun, constants_of
from ratecalc.theory.parameters import parameter
from ratecalc.theory.sources import symbols
from ratecalc.theory.sources.symbols import C_1, C_2
from ratecalc.threads import one_at_a_time

from .all_values import LeastBound, least_bound
from .chain import CONFIDENCE, Derivation, SizeRule, derive

PARTS = (
    *("all", "theorem", "bound", "rate", "size", "depth"),
    *("uniform-rate", "uniform-size", "published-rate", "published-size", "minimax"),
)
_SYMBOLIC = {"symbolic", "\N{GREEK SMALL LETTER BETA}"}
SMALLEST_SIZE = int(SMALLEST_UNDER_LOG)
_LARGEST_SIZE = 10**1000
_ONE_TURN_FROM = 8
"""From log W = 2 on, the bound's slope in W changes sign at most once, from falling to rising."""


@dataclass(frozen=True)
class AtSampleSize:
    """The bound at one n, with the unknown constants given values."""

    n: int
    constants: Mapping[sympy.Symbol, sympy.Rational]
    design: Design
    bound: mpmath.mpf
    published_W: int
    published_bound: mpmath.mpf


@dataclass(frozen=True)
class Optimal(Result):
    """The answer of `optimal`."""

    values: Mapping[sympy.Symbol, sympy.Expr]
    """The parameters that were given as numbers."""
    approximation_exponent: sympy.Expr | None
    derivation: Derivation
    at_n: AtSampleSize | None
    forecast: MeasuredDesign | None = None
    """In place of `at_n`, where a run has measured the constants."""

    @property
    def published(self) -> SizeRule:
        """The paper's choice: W a pure power of n."""
        return self.derivation.published

    @property
    def balanced(self) -> SizeRule:
        """The minimiser of the same bound."""
        return self.derivation.balanced

    @property
    def minimax(self) -> Order:
        """The minimax rate of pointwise regression."""
        return self.derivation.minimax

    @cached_property
    def uniform(self) -> LeastBound:
        """The least bound and its W for all n, B, R and delta. It is found when first read."""
        return least_bound(self.derivation.chain)

    @property
    def design(self) -> Design | None:
        """The network for the given n."""
        found = self.forecast or self.at_n
        return found.design if found else None

    @property
    def is_least_squares(self) -> bool:
        return bool(self.values.get(symbols.beta) == 1)

    @property
    def has_whole_r(self) -> bool:
        return bool(self.values.get(symbols.r, sympy.S.One).is_Integer)

    @property
    def assumes_approximation(self) -> bool:
        """Whether the approximation error is a hypothesis, since Theorem 2 does not give it."""
        is_covered = self.is_least_squares and self.has_whole_r
        return self.approximation_exponent is not None or not is_covered

    @property
    def loss_constants(self) -> dict[str, sympy.Expr]:
        """eta, L and M for least squares (Lemma 3)."""
        loss = self.derivation.chain.ingredients.loss
        return {name: loss.bound(name).xreplace(self.values) for name in ("eta", "L", "M")}


@one_at_a_time
def optimal(
    r: Number | None = None,
    d: Number | None = None,
    *,
    beta: Number | None = 1,
    B: Number | None = None,
    radius: Number | None = None,
    delta: Number | None = None,
    n: Number | None = None,
    approximation_exponent: Number | None = None,
    estimation_constant: Number = 1,
    approximation_constant: Number = 1,
    depth_constant: Number = 1,
    run: MeasuredRun | None = None,
) -> Optimal:
    """Derive the size, depth and rate for smoothness `r` in `d` dimensions.

    A parameter that is None stays symbolic. `B` bounds the labels, and `radius`, by default `B`, is
    the Hölder norm R of the target. `approximation_exponent` is the s in (log W/W)^s, a number or
    a formula in r and d. `n` adds a concrete design, for which the three constants stand in for
    the theorem's unknown ones, and `B` is 1 unless given. `run`, a result of `validate`, gives
    measured constants instead, with its own r, d and B, and a forecast of the risk at `n`.

    >>> ratecalc.optimal(r=2, d=3).balanced.rate.power
    -4/7
    >>> [ratecalc.optimal(2, 3, n=10**6, B=100, radius=R).design.W for R in (1, 100, 1000)]
    [3, 68, 481]
    """
    if run is not None:
        if n is None:
            raise InputError("`run` gives a network for one sample size, so it needs `n`")
        unused = {
            "beta": str(beta) != "1",
            "radius": radius is not None,
            "approximation_exponent": approximation_exponent is not None,
            "estimation_constant": str(estimation_constant) != "1",
            "approximation_constant": str(approximation_constant) != "1",
            "depth_constant": str(depth_constant) != "1",
        }
        measured = constants_of(run, {"r": r, "d": d, "B": B}, unused)
        rates = optimal(str(measured.r), measured.d, B=B, delta=delta)
        return replace(rates, forecast=measured.at(int(parameter("n", n))))
    given = {symbols.r: r, symbols.d: d, symbols.beta: beta, symbols.B: B, symbols.delta: delta}
    values = {
        symbol: parameter(symbol.name, value)
        for symbol, value in given.items()
        if value is not None and str(value) not in {symbol.name, *_SYMBOLIC}
    }
    if values.get(symbols.beta) != 1:
        if radius is not None:
            raise InputError("`radius` is traced for least squares alone, which has `beta=1`")
    elif radius is not None:
        values[symbols.R] = parameter("radius", radius)
    elif symbols.B in values:
        values[symbols.R] = values[symbols.B]
    constants = {
        C_1: parameter("estimation-constant", estimation_constant),
        C_2: parameter("approximation-constant", approximation_constant),
        symbols.c: parameter("depth-constant", depth_constant),
    }
    size = None if n is None else int(parameter("n", n))
    in_exponents = (symbols.r, symbols.d, symbols.beta)
    missing = [f"`{symbol}`" for symbol in in_exponents if symbol not in values]
    if size and missing:
        raise InputError(f"`n` needs a number for {' and '.join(missing)}")
    if not size and set(constants.values()) != {1}:
        raise InputError("the constants change the concrete design alone, so they need `n`")
    exponent = None if approximation_exponent is None else _exponent(approximation_exponent, values)
    derivation = derive({s: values[s] for s in in_exponents if s in values}, exponent)
    at_n = _at_sample_size(derivation, values, size, constants) if size else None
    return Optimal(values, exponent, derivation, at_n)


def _exponent(given: Number, values: Mapping[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    if {"r", "d"}.isdisjoint(str(given)):
        return parameter("approximation-exponent", given)
    from ratecalc.orders.inputs import Reader  # the grammar is slow to import

    reader = Reader((), ("r", "d"), values)
    exponent = reader.settled(reader.formula(str(given)))
    if exponent.is_number:
        return parameter("approximation-exponent", exponent)
    if not exponent.free_symbols <= {symbols.r, symbols.d}:
        raise InputError("`approximation_exponent` must be a number, or a formula in r and d")
    return exponent


def _at_sample_size(
    derivation: Derivation,
    values: Mapping[sympy.Symbol, sympy.Expr],
    n: int,
    constants: Mapping[sympy.Symbol, sympy.Rational],
) -> AtSampleSize:
    known = {symbols.B: 1, symbols.R: 1, **values, **constants, symbols.n: n}
    formula = derivation.chain.bound
    if symbols.delta not in values:
        formula = formula.xreplace({CONFIDENCE: sympy.S.One})

    def bound(W: int) -> mpmath.mpf:
        return value_at(formula, {**known, symbols.W: W})

    W = best_size(formula, known)
    with mpmath.workdps(len(str(n)) + 20):
        paper = value_at(derivation.published.W.expression, known)
        paper = max(SMALLEST_SIZE, int(mpmath.nint(paper)))
    design = design_for(W, 2 * int(values[symbols.d]), Fraction(constants[symbols.c]))
    return AtSampleSize(n, constants, design, bound(W), paper, bound(paper))


def best_size(objective: sympy.Expr, values: Values) -> int:
    """The whole W >= 3 that minimises an objective made of the two terms of Theorem 3.

    It reads signs of slopes and of differences, since for a small r/d the values themselves
    agree to hundreds of digits.
    """
    W, rival = symbols.W, sympy.Dummy()
    derivative, gain = objective.diff(W), objective - objective.xreplace({W: rival})

    def slope(size: int | mpmath.mpf) -> mpmath.mpf:
        return value_at(derivative, {**values, W: size})

    def better(one: int, other: int) -> int:
        return other if value_at(gain, {**values, W: one, rival: other}) > 0 else one

    turn = first_integer(lambda size: slope(size) > 0, _ONE_TURN_FROM, _LARGEST_SIZE)
    if turn is None:
        turn = _LARGEST_SIZE
    elif turn >= 10**15:  # the search gives 15 digits
        with mpmath.workprec(turn.bit_length() + 30):
            root = mpmath.findroot(slope, (turn - turn // 10**13, turn), verify=False)
            turn = int(mpmath.ceil(root))
    return reduce(better, [*range(SMALLEST_SIZE, _ONE_TURN_FROM), turn - 1, turn])


@dataclass(frozen=True)
class Export(Result):
    """The answer of `export`. It prints as LaTeX."""

    optimal: Optimal
    part: str

    def render(
        self, format: str = "latex", *, explain: bool = False, standalone: bool = False
    ) -> str:
        return super().render(format, explain=explain, standalone=standalone)


@one_at_a_time
def export(*parameters: Any, part: str = "all", **options: Any) -> Export:
    """Write up `optimal(*parameters, **options)`.

    `part` is `all` (the theorem and its proof), `theorem`, or one formula: `bound`, `rate`,
    `size`, `depth`, `uniform-rate`, `uniform-size`, `published-rate`, `published-size` or
    `minimax`. The two uniform ones hold for all n, B, R and delta.

    >>> print(ratecalc.export(r=2, d=3, part="minimax").render())
    n^{-4/7}
    """
    if part not in PARTS:
        raise InputError(f"`part` must be one of {', '.join(PARTS)}")
    return Export(optimal(*parameters, **options), part)
