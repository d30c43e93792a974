"""Searches for the minimum of a bound in one variable, and for the stretches that prove it.

The largest term is least where two terms cross, where one turns, or at a constraint.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import combinations, product

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.transseries import BOUNDED, Transmonomial, level
from ratecalc.orders.proof.crossing_checker import CrossingCertificate, LogBound, Stretch

from .notation import neat
from .roots import Root, roots

_ONE = sympy.S.One


def find_crossing(bound: LogBound) -> CrossingCertificate:
    """A certificate for the checker. Raises Undecided if none is found."""
    for end in (sympy.oo, sympy.S.Zero):
        if _shown(bound.vanishes_at, end):
            return CrossingCertificate(end, -sympy.oo)
    moving = [log for log in bound.logs if log.has(bound.x)]
    # A term that is free of x decides the choice only if the others can vanish together.
    is_open = len(moving) < 2 or any(
        all(_shown(_vanishes, log, end, bound) for log in moving) for end in (0, sympy.oo)
    )
    crossings = [
        root
        for a, b in combinations(bound.logs if is_open else moving, 2)
        for root in _roots_of([a - b], bound, partial(_is_a_dip, a, b, moving, bound))
    ]
    slopes = [bound.axis.slope(variant) for log in moving for variant in _variants(log)]
    turns = _roots_of(slopes, bound, lambda _: True)
    corners = (a - b for log in moving for m in _extremes(log) for a, b in combinations(m.args, 2))
    limits = _roots_of([*bound.gaps, *corners], bound)
    candidates = [
        (root, point)
        for root in (*crossings, *limits, *turns, Root((_ONE,)))
        for point in (root.guesses[-1:] if not root.residual else ())
        + (root.bracket if root.residual or root not in crossings else ())
        if _shown(bound.is_allowed, point)
    ]
    best = None
    for root, point in candidates:
        with suppress(Undecided):
            value = largest([bound.at(log, point) for log in moving or bound.logs], bound)
            if best is None or bound.large.divergence(value - best[0]) < 0:
                best = value, root, point
    if best is None:
        raise Undecided(f"no choice of {bound.x} was found that meets the constraints")
    _, root, point = best
    fixed = [p for r in limits for p in r.bracket or r.guesses[-1:]]
    near = root.bracket if root.residual else root.guesses[-1:]
    turning = [p for r in turns for p in r.bracket or r.guesses[-1:]]
    others = [p for r in crossings for p in (r.bracket if r.residual else r.guesses[-1:])]
    for exponent, slack in _levels(root, point, bound):
        choice = next((p for p in root.guesses if _shown(bound.attains, p, exponent, slack)), point)
        slow = bound.large.expression(level(3 if not _has_level(point, 2, bound) else 5))
        extra = [*root.bracket, *turning, *others, slow, 1 / slow]
        for points in (
            [*fixed, *near],
            [*fixed, *near, *turning, _ONE],
            [*fixed, *near, _ONE, *extra],
        ):
            if stretches := _cover(points, exponent, slack, bound):
                found = CrossingCertificate(
                    neat(choice, bound.large),
                    neat(exponent, bound.large),
                    bound.large.expression(slack),
                    tuple(replace(s, end=neat(s.end, bound.large)) for s in stretches),
                )
                return _with_rounding(found, slack, bound)
    raise Undecided(f"{bound.x} = {plain(point)} was not shown to be the best choice")


def _shown(test: Callable[..., int], *arguments: object) -> bool:
    with suppress(Undecided):
        return bool(test(*arguments))
    return False


def _vanishes(log: sympy.Expr, end: sympy.Expr, bound: LogBound) -> bool:
    return bound.axis.growing.divergence(bound.axis.near(log, end, 1)) < 0


def _is_a_dip(
    a: sympy.Expr, b: sympy.Expr, logs: Sequence[sympy.Expr], bound: LogBound, point: sympy.Expr
) -> bool:
    """False if, to first order, two terms cross going the same way or well below a third."""
    large = bound.large
    with suppress(Undecided):
        slopes = [large.lead(bound.at(bound.axis.slope(log), point)) for log in (a, b)]
        if slopes[0] and slopes[1]:
            if large.sign(slopes[0][0] * slopes[1][0]) > 0:
                return False
            for other in (log for log in logs if log not in (a, b)):
                lead = large.lead(bound.at(other - a, point))
                own = large.lead(bound.at(bound.axis.slope(other - a), point))
                if lead and own and large.sign(lead[0]) > 0 and large.compare(lead[1], own[1]) >= 0:
                    return False
    return True


def _extremes(formula: sympy.Expr) -> list[sympy.Expr]:
    return sorted(formula.atoms(sympy.Max, sympy.Min), key=sympy.default_sort_key)


def _variants(formula: sympy.Expr) -> list[sympy.Expr]:
    """The formula with each max or min replaced by one of its parts."""
    extremes = _extremes(formula)[:3]
    picks = product(*(extreme.args for extreme in extremes))
    return [formula.xreplace(dict(zip(extremes, pick, strict=True))) for pick in picks]


def _roots_of(
    formulas: Sequence[sympy.Expr],
    bound: LogBound,
    is_wanted: Callable[[sympy.Expr], bool] | None = None,
) -> list[Root]:
    found: list[Root] = []
    for variant in (v for formula in formulas for v in _variants(formula) if v.has(bound.x)):
        with suppress(Undecided):
            found.extend(roots(variant, bound, is_wanted))
    return list(dict.fromkeys(found))


def largest(logs: Sequence[sympy.Expr], bound: LogBound) -> sympy.Expr:
    return reduce(lambda a, b: b if bound.large.divergence(b - a) > 0 else a, logs)


def _has_level(point: sympy.Expr, height: int, bound: LogBound) -> bool:
    """Whether the point moves no faster than a power of this iterated log."""
    return not bound.large.divergence(sympy.log(point), level(height + 1))


def _levels(
    root: Root, point: sympy.Expr, bound: LogBound
) -> Iterator[tuple[sympy.Expr, Transmonomial]]:
    """The log of the bound at the point, up to a slack. The sharpest comes first."""
    large = bound.large
    values = [bound.at(log, point) for log in bound.logs]
    value = largest(values, bound)
    slacks = [BOUNDED]
    if root.residual:
        low, high = (bound.at(bound.logs[values.index(value)], end) for end in root.bracket)
        change, _ = large.above(high - low, most=1)
        slacks = [change[0][1] if change else BOUNDED, root.residual]
    for slack in dict.fromkeys(slacks):
        with suppress(Undecided):
            terms, _ = large.above(value, slack)
            if terms or not slack:
                yield large.written(terms), slack


def _cover(
    points: Sequence[sympy.Expr], exponent: sympy.Expr, slack: Transmonomial, bound: LogBound
) -> list[Stretch]:
    """Stretches with ends among the points, each as long as can be proved. Empty if none do."""
    sign = bound.large.sign
    ends: list[sympy.Expr] = []
    for point in dict.fromkeys(points):
        with suppress(Undecided):
            if sign(point) > 0 and all(sign(point - end) for end in ends):
                ends.append(point)
    ranks = {end: sum(sign(end - other) for other in ends) for end in ends}
    ends = [*sorted(ends, key=ranks.__getitem__), sympy.oo]

    def is_high(log: sympy.Expr, end: sympy.Expr) -> bool:
        return (
            end in (0, sympy.oo)
            or bound.large.divergence(bound.at(log, end) - exponent, slack) >= 0
        )

    def options(start: sympy.Expr, end: sympy.Expr) -> Iterator[Stretch]:
        yield from (Stretch(end, index, True) for index in range(len(bound.gaps)) if start != end)
        for index, log in enumerate(bound.logs):
            if _shown(is_high, log, start) and _shown(is_high, log, end):
                yield from (Stretch(end, index, by_parts=way) for way in (False, True))

    def longest(start: sympy.Expr, later: Sequence[sympy.Expr]) -> Stretch | None:
        tries = [stretch for end in reversed(later) for stretch in options(start, end)]
        tries.sort(key=lambda stretch: not stretch.is_excluded)
        return next((s for s in tries if _shown(bound.covers, start, s, exponent, slack)), None)

    stretches, start = list[Stretch](), sympy.S.Zero
    while ends:
        if (stretch := longest(start, ends)) is None:
            return []
        if (
            stretch.is_excluded
            and stretches
            and stretches[-1].is_excluded
            and bound.is_allowed(start)
        ):
            if (single := longest(start, [start])) is None:
                return []
            stretches.append(single)
        stretches.append(stretch)
        start, ends = stretch.end, ends[ends.index(stretch.end) + 1 :]
    return stretches


def _with_rounding(
    proof: CrossingCertificate, slack: Transmonomial, bound: LogBound
) -> CrossingCertificate:
    if not _shown(bound.large.divergence, proof.choice):
        return proof
    options = (replace(proof, rounding=way) for way in (1, -1))
    return next(
        (p for p in options if _shown(bound.survives_rounding, p, slack)),
        replace(proof, rounding=0),
    )
