"""Verifies A <~ B on any scale, where A or B may be a minimum over x. It imports no search.

In one symbol, a ratio that is continuous on an interval and bounded at both ends is bounded. In
several, the log of each term of A, less that of a term of B, must be negative or a mere constant.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import sympy

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.constant_field import ConstantField
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.algebra.transseries import BOUNDED, Asymptotics

from .checker import InvalidCertificate
from .crossing_checker import (
    CrossingCertificate,
    LogBound,
    Stretch,
    check_crossing,
    log_of_term,
    summands,
)
from .spans import Axis, Span

_ZERO = sympy.S.Zero


@dataclass(frozen=True)
class GrowthClaim:
    """The least `tuned` over x <~ `other`, or with `is_converse` the reverse."""

    tuned: sympy.Expr
    other: sympy.Expr
    is_converse: bool
    x: sympy.Symbol
    """With no minimum, any symbol that the claim does not hold."""
    gaps: tuple[sympy.Expr, ...]
    """What the constraints on x keep from being negative."""
    free: tuple[sympy.Symbol, ...]
    """The symbols on which the constant may not depend."""
    positive: tuple[sympy.Expr, ...]
    """What the assumptions and conventions keep positive, but for the ends of a range."""


@dataclass(frozen=True)
class GrowthCertificate:
    choice: sympy.Expr
    """An x that is allowed throughout."""
    stretches: tuple[Stretch, ...] = ()
    """For a converse: the term that bounds the tuned side below, on each stretch of x."""
    ends: tuple[CrossingCertificate, ...] = ()
    """In one symbol, for each end of its range. Unless it is a converse, only the choice counts."""


def inverse(formula: sympy.Expr, value: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """The x at which a formula that holds it once may take the value. It is only a guess."""
    moving = [part for part in formula.args if part.has(x)]
    if formula == x or len(moving) != 1:
        return value if formula == x else sympy.nan
    (part,) = moving
    if formula.is_Add or formula.is_Mul:
        return inverse(
            part, value - (formula - part) if formula.is_Add else value * part / formula, x
        )
    if isinstance(formula, sympy.log):
        return inverse(part, sympy.exp(value), x)
    base, power = formula.as_base_exp()
    if base == formula:
        return sympy.nan
    return inverse(
        part, value ** (1 / power) if part == base else sympy.log(value) / sympy.log(base), x
    )


def range_of(claim: GrowthClaim, signs: Signs) -> tuple[Span, list[sympy.Expr]]:
    """An interval that holds every allowed value of the one symbol, and what cut it short."""
    axis, cuts = Axis(claim.free[0], signs), []
    span = axis.span(_ZERO, sympy.oo)
    for gap in sorted(claim.positive, key=lambda gap: (gap.count_ops(), str(gap))):
        with suppress(Undecided):
            root, way = inverse(gap, _ZERO, axis.x), span.direction(span.smooth(gap))
            if way and axis.sign(root) > 0 and not axis.sign(gap.xreplace({axis.x: root})):
                sides = (
                    axis.sign(root - span.low),
                    span.high == sympy.oo or axis.sign(span.high - root),
                )
                if sides == (1, 1):
                    span = axis.span(root, span.high) if way > 0 else axis.span(span.low, root)
                    cuts.append(gap)
    return span, cuts


def at_ends(claim: GrowthClaim, span: Span) -> Iterator[tuple[sympy.Expr, LogBound, sympy.Expr]]:
    """For each end: the symbol as it nears it, the tuned side there, and the other side's log.

    In all three, the symbol's own name stands for a number that tends to infinity.
    """
    axis, large = span.axis, span.axis.growing
    for end, side in ((span.low, 1), (span.high, -1)):
        symbol, tuned, other, *gaps = (
            axis.near(part, end, side) for part in (axis.x, claim.tuned, claim.other, *claim.gaps)
        )
        yield symbol, LogBound(tuned, gaps, claim.x, large), largest_log(other, large)


def largest_log(formula: sympy.Expr, large: Asymptotics) -> sympy.Expr:
    """The log of a positive formula, up to a bounded amount."""
    best, *others = logs = _logs(formula, [large.large], large.field)
    for log in logs:
        large.divergence(log)  # this raises unless the term is positive
    for log in others:
        best = log if large.divergence(log - best) > 0 else best
    return best


def _logs(
    formula: sympy.Expr, varying: Sequence[sympy.Symbol], field: ConstantField
) -> list[sympy.Expr]:
    return [log_of_term(term, varying, field) for term in summands(formula, varying, field)]


def check_growth(proof: GrowthCertificate, claim: GrowthClaim, signs: Signs) -> None:
    """Raises InvalidCertificate, or Undecided if a step could not be redone."""
    points = (proof.choice, *(s.end for s in proof.stretches), *(end.choice for end in proof.ends))
    _require(not any(point.has(claim.x) for point in points), "the proof holds the variable")
    if not proof.ends:
        return _check_termwise(proof, claim, signs)
    _require(len(claim.free) == 1 and len(proof.ends) == 2, "the proof is for another claim")
    span, _ = range_of(claim, signs)
    check_middle(proof, claim, span)
    for end, (symbol, bound, other) in zip(proof.ends, at_ends(claim, span), strict=True):
        if claim.is_converse:
            check_crossing(end, bound)
            _require(end.exponent != -sympy.oo, "the minimum is 0")
            slack = bound.scale_of(end.slack)
            margin = bound.large.divergence(end.exponent - other, slack)
            _require(margin > 0 or not (margin or slack), "the minimum is too small at an end")
        else:
            _require(bound.attains(end.choice, other, BOUNDED), "the left is too large at an end")
            # The claim extends to an end that is allowed only if the choice does.
            own = proof.choice.xreplace({span.x: symbol})
            _require(not symbol.is_Add or end.choice == own, "the choice jumps at an end")
    return None


def check_middle(proof: GrowthCertificate, claim: GrowthClaim, span: Span) -> None:
    """The ratio is below a function that is continuous inside the range."""
    field, varying = span.axis.growing.field, (claim.x, span.x)
    logs = _logs(claim.tuned, varying, field)

    def sign(formula: sympy.Expr) -> int:
        if (found := span.sign(span.smooth(formula))) is None:
            raise Undecided("a sign is not the same throughout")
        return found

    bounds = _logs(claim.other, varying, field)
    if claim.is_converse:
        bounds += _floors(proof, logs, claim, Axis(claim.x, field.signs, span.x, sign))
    else:
        gaps = [gap.xreplace({claim.x: proof.choice}) for gap in claim.gaps]
        _require(
            sign(proof.choice) > 0 <= min(map(sign, gaps), default=0), "a constraint is broken"
        )
        bounds += [log.xreplace({claim.x: proof.choice}) for log in logs]
    for log in bounds:
        span.smooth(log)


def _floors(
    proof: GrowthCertificate, logs: Sequence[sympy.Expr], claim: GrowthClaim, axis: Axis
) -> list[sympy.Expr]:
    """The log of the tuned side is not below the least of these, whatever x is."""
    ends, floors = [_ZERO, *(stretch.end for stretch in proof.stretches)], []
    _require(ends[-1] == sympy.oo and sympy.oo not in ends[:-1], "the stretches leave a gap")
    _require(
        not any(a.is_excluded and b.is_excluded for a, b in pairwise(proof.stretches)), "a gap"
    )
    for (start, end), stretch in zip(pairwise(ends), proof.stretches, strict=True):
        _require(end == sympy.oo or axis.sign(end - start) > 0, "a stretch is empty")
        span = axis.span(start, end)
        if stretch.is_excluded:
            _require(span.sign(span.smooth(claim.gaps[stretch.index])) == -1, "it is allowed")
        else:
            floors.append(span.least([*map(span.smooth, logs)][stretch.index]))
    _require(-sympy.oo not in floors, "a term has no lower bound")
    return floors


def _check_termwise(proof: GrowthCertificate, claim: GrowthClaim, signs: Signs) -> None:
    axis, varying = Axis(claim.x, signs), (claim.x, *claim.free)
    field = axis.growing.field
    logs, others = (_logs(side, varying, field) for side in (claim.tuned, claim.other))
    if claim.is_converse:
        pairs = [(others, [floor]) for floor in _floors(proof, logs, claim, axis)]
    else:
        gaps = [axis.sign(gap.xreplace({claim.x: proof.choice})) for gap in claim.gaps]
        # With no constraint, the value at 0 is a limit of values that are allowed.
        _require(axis.sign(proof.choice) >= bool(gaps) and -1 not in gaps, "a constraint is broken")
        pairs = [([log.xreplace({claim.x: proof.choice}) for log in logs], others)]
    for small, large in pairs:
        negatives = [-field.normal(log) for log in large]
        for log in small:
            excesses = [field.total(field.normal(log), negative) for negative in negatives]
            is_bounded = any(not excess.has(*claim.free) for excess in excesses)
            _require(is_bounded or any(field.sign(e) <= 0 for e in excesses), "a term is too large")


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise InvalidCertificate(complaint)
