"""The sample size, and the network, that bring the excess risk down to a target."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile

import mpmath
import sympy

from ratecalc.errors import InputError
from ratecalc.formulas.evaluate import value_at
from ratecalc.formulas.numbers import Number
from ratecalc.orders.numeric.integers import first_integer
from ratecalc.result import Result
from ratecalc.theory.chains.all_values import LeastSamples, least_samples
from ratecalc.theory.chains.chain import derive
from ratecalc.theory.chains.optimal import best_size
from ratecalc.theory.design import Design, design_for
from ratecalc.theory.measured import MeasuredDesign, MeasuredRun, constants_of
from ratecalc.theory.parameters import parameter
from ratecalc.theory.sources import symbols
from ratecalc.threads import one_at_a_time

from .architectures import (
    ApproximationError,
    Architecture,
    construction_orders,
    interpolation,
    of_construction,
    read_widths,
)
from .bound import error_for, read_target
from .construction import construct, construct_for
from .oracle_inequality import APPROXIMATION_WEIGHT, MOST_SAMPLES, Oracle, trivial_excess

_SHARES = [Fraction(k, 40) for k in range(1, 40)] + [Fraction(99, 100)]
"""The shares of the target that are tried for the approximation error."""


@dataclass(frozen=True)
class Guarantee:
    """A sample size that the explicit oracle inequality proves to be enough."""

    n: int
    architecture: Architecture
    approximation: ApproximationError
    pseudo_dimension: int


@dataclass(frozen=True)
class SizeUpToConstants:
    """The sample size that Theorem 3 gives when its unknown constants are 1."""

    n: int
    design: Design


@dataclass(frozen=True)
class Samples(Result):
    """The answer of `samples`."""

    excess: sympy.Rational
    values: dict[sympy.Symbol, sympy.Rational]
    explicit: Guarantee | None
    up_to_constants: SizeUpToConstants | None
    is_chosen: bool
    """Whether the network was chosen, rather than given."""
    forecast: MeasuredDesign | None = None
    """In place of both answers, where a run has measured the constants."""

    @property
    def is_trivial(self) -> bool:
        """Whether predicting 0 already meets the target."""
        return bool(self.excess >= trivial_excess(self.values[symbols.B]))

    @property
    def uniform(self) -> LeastSamples | None:
        """The n of Theorem 3 for all excess, B, R and delta. None for a network of one's own."""
        if not self.is_chosen or self.forecast:
            return None
        return least_samples({x: self.values[x] for x in (symbols.r, symbols.d)})

    @property
    def n(self) -> int:
        """A run's forecast, or else the explicit sample size, or else the one up to constants."""
        found = self.forecast or self.explicit or self.up_to_constants
        assert found is not None, "`samples` refuses when it has none"
        return found.n


@one_at_a_time
def samples(
    excess: Number,
    d: Number | None = None,
    r: Number | None = None,
    *,
    widths: str | Sequence[Number] | None = None,
    B: Number | None = None,
    delta: Number = "0.05",
    approximation_error: Number | None = None,
    radius: Number | None = None,
    run: MeasuredRun | None = None,
) -> Samples:
    """How many samples bring the excess risk of least squares down to `excess`.

    With `widths` the network is that one, and D is found as in `bound`. Without, the network is
    chosen for a target of smoothness `r`. `B` is 1 by default. `run`, a result of `validate`,
    gives a forecast from measured constants instead, with its own r, d and B.

    >>> ratecalc.samples(0.1, d=2, widths=[8, 8], approximation_error=0.01).n
    54483148
    """
    target = parameter("excess", excess)
    if run is not None:
        unused = {"widths": widths, "approximation_error": approximation_error, "radius": radius}
        is_given = {name: value is not None for name, value in unused.items()}
        is_given["delta"] = str(delta) != "0.05"
        measured = constants_of(run, {"r": r, "d": d, "B": B}, is_given)
        own = (symbols.r, symbols.d, symbols.B)
        values = {x: parameter(x.name, str(getattr(measured, x.name))) for x in own}
        _, n, _ = measured.samples_for(value_at(target, {}))
        return Samples(target, values, None, None, is_chosen=True, forecast=measured.at(n))
    if d is None:
        raise InputError("give `d`, the number of inputs, or a `run` that has it")
    inputs = int(parameter("d", d))
    labels, risk = parameter("B", 1 if B is None else B), parameter("delta", delta)
    values = {symbols.d: sympy.Integer(inputs), symbols.B: labels, symbols.delta: risk}
    smoothness = read_target(r, radius, labels)
    values |= smoothness
    goal = _Goal(target, labels, risk)
    if widths is not None:
        layers = read_widths(widths)
        error = error_for(inputs, layers, labels, approximation_error, smoothness)
        if APPROXIMATION_WEIGHT * error.value >= target:
            raise InputError(
                f"no n is enough for this bound: with D = {float(error.value):.3g} "
                f"({error.origin}), it stays above `excess={float(target):.3g}`"
            )
        best, estimate = goal.best_of([(Architecture.dense(inputs, layers), error)]), None
    elif approximation_error is not None:
        raise InputError("`approximation_error` belongs to one network, so it needs `widths`")
    elif r is None:
        raise InputError("give `r` to have the network chosen, or `widths` for your own")
    else:
        found = _guarantees(goal, values[symbols.r], inputs, values[symbols.R])
        best, estimate = min(found, key=lambda g: g.n, default=None), _estimate(target, values)
    if best is None and estimate is None:
        raise InputError("the bounds need more than 1e1000 samples, which is past the limit")
    return Samples(target, values, best, estimate, is_chosen=widths is None)


@dataclass(frozen=True)
class _Goal:
    excess: sympy.Rational
    B: sympy.Rational
    delta: sympy.Rational

    def best_of(
        self, networks: Iterable[tuple[Architecture, ApproximationError]]
    ) -> Guarantee | None:
        best: Guarantee | None = None
        # Each improvement costs a search, and a coarse pass first leaves few of them.
        every = list(networks)
        for architecture, error in [*every[::-6], *every]:
            oracle = Oracle(architecture.pseudo_dimension, error.value, self.B, self.delta)
            is_better = oracle.is_below(best.n - 1 if best else MOST_SAMPLES, self.excess)
            if is_better and (n := oracle.samples_for(self.excess)) is not None:
                best = Guarantee(n, architecture, error, oracle.V)
        return best


def _guarantees(
    goal: _Goal, r: sympy.Rational, d: int, radius: sympy.Rational
) -> Iterator[Guarantee]:
    """The best of each kind of network, over the share of the target that D takes."""
    budgets = [goal.excess * sympy.Rational(share) / APPROXIMATION_WEIGHT for share in _SHARES]
    if d == 1 and r >= 1:
        sizes = sorted({_units_for(budget, r, radius) for budget in budgets})
        shallow = ((Architecture.dense(1, [k]), interpolation(r, k, radius)) for k in sizes)
        if found := goal.best_of(shallow):
            yield found
    accuracies = [Fraction(mpmath.nstr(mpmath.sqrt(2 * value_at(b, {})), 6)) for b in budgets]
    previous = None
    for order in construction_orders(r, d):
        bounds = construct(order, d, radius, radius).bounds
        built = (construct_for(bounds, eps) for eps in reversed(accuracies))
        within_limit = takewhile(lambda network: network.weights < MOST_SAMPLES, built)
        found = goal.best_of((Architecture.of(c), of_construction(c)) for c in within_limit)
        if previous and (found is None or found.n > previous.n):
            return  # higher orders cost more than they save, and are slow to size
        if previous := found:
            yield previous


def _units_for(budget: sympy.Rational, r: sympy.Rational, radius: sympy.Rational) -> int:
    units = first_integer(lambda k: interpolation(r, k, radius).value <= budget, 1, MOST_SAMPLES)
    if units is None or units <= 10**15:
        return units or MOST_SAMPLES
    # Only four digits of it are printed, and n must be enough for the width that is printed.
    step = 10 ** (len(str(units)) - 4)
    return -(-units // step) * step


def _estimate(
    target: sympy.Rational, values: dict[sympy.Symbol, sympy.Rational]
) -> SizeUpToConstants | None:
    exponents = {x: values[x] for x in (symbols.r, symbols.d)}
    estimation, approximation = derive({**exponents, symbols.beta: sympy.S.One}).chain.terms
    # The estimation term is a function of W times log(n)/n, so the W that leaves the most room
    # for each unit of it needs the least n.
    excess = approximation - target
    W = best_size(excess / estimation, {**values, symbols.n: 3})

    def is_enough(n: int) -> bool:
        return value_at(excess + estimation, {**values, symbols.W: W, symbols.n: n}) <= 0

    n = first_integer(is_enough, 3, MOST_SAMPLES)
    return None if n is None else SizeUpToConstants(n, design_for(W, 2 * int(values[symbols.d])))
