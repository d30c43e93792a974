"""Where a formula in x vanishes as n grows: a dominant balance, and then Newton's method.

Nothing here is trusted. A root is only a point for the checker to try.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import sympy

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.transseries import BOUNDED, Asymptotics, Term, Transmonomial, level
from ratecalc.orders.proof.crossing_checker import LogBound, logarithm

_MAX_STEPS = 8
_SYMBOLIC_STEPS = 2
"""With exp(-m^a), the number of terms before O(1) has no bound as a tends to 1."""
_ENDLESS_STEPS = 2
_ZERO, _ONE = sympy.S.Zero, sympy.S.One


@dataclass(frozen=True)
class Root:
    guesses: tuple[sympy.Expr, ...]
    """Each has one more term than the one before."""
    bracket: tuple[sympy.Expr, ...] = ()
    """A point on each side of the root, unless the last guess is exact."""
    residual: Transmonomial | None = None
    """The order of the formula at the last guess, if that is not bounded."""


def roots(
    formula: sympy.Expr, bound: LogBound, is_wanted: Callable[[sympy.Expr], bool] | None = None
) -> Iterator[Root]:
    """Each is sought as a sum of terms in x, in 1/x, or in the log or log log of either.

    `is_wanted` may turn a root down by its leading term. Without it, an exact root is preferred.
    """
    x = bound.x
    count = len(bound.axis.pieces(formula))
    if count < 2 and not formula.atoms(sympy.log):
        return
    if count == 2 and any(power.has(x) for power in formula.atoms(sympy.exp)):
        yield from _in_logs(formula, bound)
    charts, logs = [x, 1 / x], [log for log in formula.atoms(sympy.log) if log.has(x)]
    if logs and count > 2 and not formula.has(bound.large.large):
        return  # the root is a constant with no closed form
    charts += [sympy.exp(x), sympy.exp(-x)] * bool(logs)
    if any(inner.has(x) for log in logs for inner in log.args[0].atoms(sympy.log)):
        charts += [sympy.exp(sympy.exp(x)), sympy.exp(-sympy.exp(x))]
    for chart in charts:
        inside = formula.xreplace({x: chart})
        opened = logarithm(sympy.exp(inside, evaluate=False)) if chart != x else inside
        tried: set[sympy.Expr] = set()
        for guess in _balances(opened, bound, chart):
            if guess not in tried:
                tried.add(guess)
                with suppress(Undecided):
                    if is_wanted and chart in charts[:2] and not is_wanted(chart.subs(x, guess)):
                        continue
                    root = _refined(opened, guess, bound, tries_exact=not is_wanted)
                    guesses, bracket = (
                        tuple(chart.xreplace({x: y}) for y in ys)
                        for ys in (root.guesses, root.bracket)
                    )
                    yield Root(guesses, bracket, root.residual)


def _in_logs(formula: sympy.Expr, bound: LogBound) -> Iterator[Root]:
    """Where two pieces cancel, one an exponential of x and n, so do their logs: exp(n x) = 1/x."""
    (a, first), (b, second) = bound.axis.pieces(formula)
    large, ratio = bound.large, first / second
    if not ratio.has(large.large) or large.sign(a) == large.sign(b):
        return
    for root in roots(logarithm(ratio) + logarithm(-a / b), bound):
        guess, *better = root.guesses
        with suppress(Undecided):
            if better and (lead := large.lead(bound.at(formula, guess))):
                step = better[0] - guess
                yield Root((guess,), (guess - 2 * step, guess + 2 * step), lead[1])


def _balances(formula: sympy.Expr, bound: LogBound, chart: sympy.Expr) -> Iterator[sympy.Expr]:
    """The leading term of each root at which x does not tend to 0."""
    shapes: list[Term] = []
    for weight, moving in bound.axis.pieces(formula):
        with suppress(Undecided):
            if lead := bound.axis.growing.lead(moving):
                shapes.append((weight * lead[0], lead[1]))
    large, growing = bound.large, bound.axis.growing
    for (a, first), (b, second) in combinations(shapes, 2):
        with suppress(Undecided):
            ratio = growing.times(first, growing.raised(second, -_ONE))
            if large.sign(a) == large.sign(b) or not (way := growing.trend(ratio)):
                continue
            is_power = all(isinstance(base, int) for base, _ in ratio)
            if not is_power and chart.has(sympy.exp):
                continue  # that root was found without the log
            size = _leading((-b / a) ** way, large)
            trend = large.divergence(sympy.log(size))
            if trend > 0 or (trend == 0 and chart != 1 / bound.x):
                guess = _inverse(growing.raised(ratio, way * _ONE), size, bound)
                yield from _rescaled(guess, shapes, first, bound) if is_power else [guess]


def _leading(formula: sympy.Expr, large: Asymptotics) -> sympy.Expr:
    return large.written(filter(None, [large.lead(formula)]))


def _inverse(monomial: Transmonomial, size: sympy.Expr, bound: LogBound) -> sympy.Expr:
    """The x at which a growing monomial in x has this size."""
    large, growing, powers = bound.large, bound.axis.growing, dict(monomial)
    if not all(isinstance(base, int) for base in powers):
        coefficient, inner = growing.lead(logarithm(growing.expression(monomial))) or (
            _ONE,
            BOUNDED,
        )
        if inner == level(0) and len(powers) == 1:
            return sympy.log(size) / coefficient
        return _inverse(inner, _leading(sympy.log(size) / coefficient, large), bound)
    if 0 not in powers:
        raise Undecided("the root belongs to the log of the variable")
    guess = _leading(size ** (1 / powers[0]), large)
    logs = growing.expression(monomial - {(0, powers[0])}).xreplace({bound.x: guess})
    return _leading((size / logs) ** (1 / powers[0]), large)


def _rescaled(
    guess: sympy.Expr, shapes: Sequence[Term], own: Transmonomial, bound: LogBound
) -> Iterator[sympy.Expr]:
    """The multiples of a guess at which the largest pieces cancel, if its own are among them."""
    large, field, written = bound.large, bound.large.field, bound.axis.growing.expression
    leads = [(large.lead(a * bound.at(written(shape), guess)), shape) for a, shape in shapes]
    top = next((lead[1] for lead, shape in leads if lead and shape == own), None)
    if top is None:
        return
    weights: dict[sympy.Expr, sympy.Expr] = {}
    for lead, shape in leads:
        if lead and (rank := large.compare(lead[1], top)) >= 0:
            if rank > 0:
                return
            power = dict(shape).get(0, _ZERO)
            power = next((p for p in weights if not large.sign(p - power)), power)
            weights[power] = field.total(weights.get(power, _ZERO), lead[0])
    if not field.sign(field.total(*weights.values())):
        yield guess
        return
    for order in ([*weights][i:] + [*weights][:i] for i in range(len(weights))):
        a, b, *c = map(weights.__getitem__, order)
        step, options = order[0] - order[1], [-b / a] * (not c and order[0] == next(iter(weights)))
        if len(c) == 1 and not large.sign(order[1] - order[2] - step):  # a quadratic equation
            options = [(-b + way * sympy.sqrt(b**2 - 4 * a * c[0])) / (2 * a) for way in (1, -1)]
        yield from (_leading(k ** (1 / step) * guess, large) for k in options if large.sign(k) > 0)


def _refined(formula: sympy.Expr, guess: sympy.Expr, bound: LogBound, tries_exact: bool) -> Root:
    """Add one term a step, until the formula is bounded at the guess or never will be."""
    large, guesses, steps, sizes = bound.large, [guess], [], list[Transmonomial]()
    slope = _leading(guess / bound.at(bound.axis.slope(formula), guess), large)
    is_symbolic = any(p.exp.free_symbols and p.base.has(bound.x) for p in formula.atoms(sympy.Pow))
    while lead := large.lead(bound.at(formula, guesses[-1])):
        if not (guess.has(large.large) or formula.has(large.large)):
            raise Undecided("a constant root has no expansion")
        step = _leading(-large.written([lead]) * slope, large)
        if sizes and large.compare(lead[1], sizes[-1]) >= 0:
            raise Undecided("Newton's method does not converge")
        steps.append(step)
        sizes.append(lead[1])
        if large.trend(lead[1]) <= 0:
            exact = guesses[-1] + step  # as the root of m + 1 - n is
            if tries_exact and large.trend(lead[1]) == 0 and _vanishes(formula, exact, bound):
                return Root((*guesses, exact))
            return Root(tuple(guesses), (guesses[-1] - 2 * step, guesses[-1] + 2 * step))
        gain = large.times(lead[1], large.raised(sizes[0], -_ONE))
        is_endless = (
            len(steps) > 3 and large.trend(large.times(lead[1], large.raised(gain, 4 * _ONE))) > 0
        )
        if is_endless or len(steps) >= (_SYMBOLIC_STEPS if is_symbolic else _MAX_STEPS):
            last = min(_ENDLESS_STEPS, len(steps) - is_symbolic) - 1
            sums = steps[last].as_independent(large.large)[0].atoms(sympy.Add)
            if last and any(total.free_symbols for total in sums):
                last -= 1  # or the sign of that step would split the regimes
            ends = tuple(guesses[last] + way * steps[last] for way in (-2, 2))
            return Root(tuple(guesses[: last + 1]), ends, sizes[last])
        guesses.append(guesses[-1] + step)
    return Root(tuple(guesses))


def _vanishes(formula: sympy.Expr, point: sympy.Expr, bound: LogBound) -> bool:
    with suppress(Undecided):
        return bound.large.lead(bound.at(formula, point)) is None
    return False
