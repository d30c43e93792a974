"""Verifies the minimum of a bound in one variable, on any scale. It imports no search.

The bound is within a constant factor of its largest term. So the log of its minimum is at most S if
the log of each term is at one choice, and at least S if the axis is cut into stretches, on each of
which one term's log is at least S or a constraint is broken.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise, product
from typing import ClassVar

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.constant_field import ConstantField
from ratecalc.orders.algebra.transseries import BOUNDED, Asymptotics, Transmonomial

from .checker import InvalidCertificate
from .spans import Axis, put

MAX_TERMS = 12


@dataclass(frozen=True)
class Stretch:
    """From the end of the stretch before, or from 0, up to `end`."""

    end: sympy.Expr
    index: int
    """Of the term that is large here, or with `is_excluded`, of the constraint that is broken."""
    is_excluded: bool = False
    by_parts: bool = False
    """Whether each part of the term's log is bounded alone. Otherwise the log is monotone."""
    direction: int | None = field(default=None, compare=False)
    """Of the log. This words the proof, and the checker does not read it."""


@dataclass(frozen=True)
class CrossingCertificate:
    """log(minimum) = exponent + O(slack), and so is the log of the bound at the choice.

    An exponent of minus infinity says that the bound tends to 0 at the choice 0 or infinity.
    """

    kind: ClassVar[str] = "crossing"
    choice: sympy.Expr
    exponent: sympy.Expr
    slack: sympy.Expr = sympy.S.One
    stretches: tuple[Stretch, ...] = ()
    rounding: int | None = None
    """For a choice that grows: 1 or -1 if it may be rounded up or down, and else 0."""
    constant: sympy.Expr = sympy.S.Zero
    """A constant term of the bound. All the above is for the rest."""
    logs: tuple[sympy.Expr, ...] = field(default=(), compare=False)
    """Of the terms. These word the proof, and the checker works out its own."""


def summands(
    formula: sympy.Expr, varying: Sequence[sympy.Symbol], field: ConstantField
) -> list[sympy.Expr]:
    """If these are all positive, the formula is within a constant factor of the largest."""
    parts: list[list[sympy.Expr]] = [[formula]]
    base, power = formula.as_base_exp()
    if not formula.has(*varying):
        return [formula]
    if isinstance(formula, sympy.Max) or (formula.is_Add and not _has_minus(formula)):
        parts = [summands(part, varying, field) for part in formula.args]
    elif formula.is_Mul and formula.as_coeff_Mul()[0] > 0:
        options = product(*(summands(factor, varying, field) for factor in formula.args))
        parts = [
            [sympy.Mul(*factors)] for factors, _ in zip(options, range(MAX_TERMS + 1), strict=False)
        ]
    elif base != formula and not power.has(*varying) and field.sign(field.normal(power)) > 0:
        parts = [[term**power for term in summands(base, varying, field)]]
    found = sorted({term for part in parts for term in part}, key=sympy.default_sort_key)
    if sum(map(len, parts)) > MAX_TERMS:
        raise Undecided(f"{plain(formula)} has more than {MAX_TERMS} terms")
    return found


def _has_minus(total: sympy.Expr) -> bool:
    return any(term.as_coeff_Mul()[0] < 0 for term in total.args)


def logarithm(formula: sympy.Expr) -> sympy.Expr:
    """The log, as a sum. It is right wherever each log that it holds is real."""
    if formula.is_Mul and formula.as_coeff_Mul()[0] > 0:
        return sympy.Add(*map(logarithm, formula.args))
    if isinstance(formula, sympy.exp):
        return _with_logs_opened(formula.args[0])
    if formula.is_Pow:
        return _with_logs_opened(formula.exp) * logarithm(formula.base)
    if isinstance(formula, sympy.Max | sympy.Min):
        return formula.func(*map(logarithm, formula.args), evaluate=False)
    return sympy.log(_with_logs_opened(formula))


def _with_logs_opened(formula: sympy.Expr) -> sympy.Expr:
    if isinstance(formula, sympy.log):
        return logarithm(formula.args[0])
    parts = tuple(map(_with_logs_opened, formula.args))
    return formula if parts == formula.args else formula.func(*parts)


def log_of_term(
    term: sympy.Expr, varying: Sequence[sympy.Symbol], field: ConstantField
) -> sympy.Expr:
    """The log of a term, up to a bounded amount."""
    parts = []
    factors = sympy.Mul.make_args(term) if term.as_coeff_Mul()[0] > 0 else [term]
    for factor in factors:
        base, power = factor.as_base_exp()
        if not factor.has(*varying):
            if field.sign(field.normal(factor)) <= 0:
                raise Undecided(f"{plain(factor)} is not positive")
        elif isinstance(base, sympy.factorial) and not power.has(*varying):
            # Stirling's formula, whose error is bounded for z >= 0.
            z = base.args[0]
            if not _is_positive(z, varying):  # z! = (z + 1)!/(z + 1)
                z += 1
                parts.append(-power * logarithm(z))
            parts.append(power * ((z + sympy.S.Half) * sympy.log(z + 1) - z))
        else:
            parts.append(_unrounded(logarithm(factor), varying))
    return sympy.Add(*parts)


def _unrounded(log: sympy.Expr, varying: Sequence[sympy.Symbol]) -> sympy.Expr:
    """A constant times floor(u) or ceil(u) is that constant times u, up to a bounded amount."""
    moving = [part for part in log.args if part.has(*varying)]
    if log.is_Add or (log.is_Mul and len(moving) == 1):
        return log.func(*(_unrounded(part, varying) for part in log.args))
    is_rounded = isinstance(log, sympy.floor | sympy.ceiling) and moving
    return log.args[0] if is_rounded else log


class LogBound:
    """The logs of a bound's terms. A gap is a constraint's larger side less its smaller."""

    def __init__(
        self, formula: sympy.Expr, gaps: Sequence[sympy.Expr], x: sympy.Symbol, large: Asymptotics
    ) -> None:
        self.x, self.large, varying, ties = x, large, (x, large.large), large.field.ties
        self.gaps = [gap.xreplace(ties) for gap in gaps]
        self.axis = Axis(x, large.field.signs, large.large, large.sign)
        self.terms = summands(formula, varying, large.field)
        self.logs = [log_of_term(term, varying, large.field).xreplace(ties) for term in self.terms]
        self.at = cache(lambda formula, point: put(formula, x, point))

    def is_allowed(self, point: sympy.Expr) -> bool:
        sign = self.large.sign
        return sign(point) > 0 and all(sign(self.at(gap, point)) >= 0 for gap in self.gaps)

    def attains(self, point: sympy.Expr, exponent: sympy.Expr, slack: Transmonomial) -> bool:
        return self.is_allowed(point) and all(
            self.large.divergence(self.at(log, point) - exponent, slack) <= 0 for log in self.logs
        )

    def covers(
        self, start: sympy.Expr, stretch: Stretch, exponent: sympy.Expr, slack: Transmonomial
    ) -> bool:
        span = self.axis.span(start, stretch.end)
        if stretch.is_excluded:
            return span.sign(span.smooth(self.gaps[stretch.index])) == -1
        if start == stretch.end:
            for log in self.logs:  # this raises unless the term is positive
                self.large.divergence(self.at(log, start))
            floor = self.at(self.logs[stretch.index], start)
        else:
            for term, log in zip(self.terms, self.logs, strict=True):
                if not _is_positive(term, (self.x, self.large.large)):
                    span.smooth(log)  # so the term is positive, and can be left out
            log = span.smooth(self.logs[stretch.index])
            if not stretch.by_parts and span.direction(log) is None:
                return False
            floor = span.least_by_parts(log) if stretch.by_parts else span.least(log)
        return floor != -sympy.oo and self.large.divergence(floor - exponent, slack) >= 0

    def survives_rounding(self, proof: CrossingCertificate, slack: Transmonomial) -> bool:
        way = proof.rounding or 1
        ends = (proof.choice, proof.choice + way)[::way]
        span = self.axis.span(*ends)
        if self.large.sign(ends[0]) <= 0 or any(span.sign(span.smooth(g)) != 1 for g in self.gaps):
            return False
        floors = (span.least(-span.smooth(log)) for log in self.logs)
        return all(
            floor != -sympy.oo and self.large.divergence(floor + proof.exponent, slack) >= 0
            for floor in floors
        )

    def vanishes_at(self, end: sympy.Expr) -> bool:
        growing, near = self.axis.growing, self.axis.near
        return all(growing.sign(near(gap, end, 1)) >= 0 for gap in self.gaps) and all(
            growing.divergence(near(log, end, 1)) < 0 for log in self.logs
        )

    def scale_of(self, slack: sympy.Expr) -> Transmonomial:
        lead = self.large.lead(slack)
        _require(lead is not None and self.large.trend(lead[1]) >= 0, "the slack tends to 0")
        return lead[1] if lead else BOUNDED


def _is_positive(term: sympy.Expr, varying: Sequence[sympy.Symbol]) -> bool:
    """Whether its form makes it positive wherever it is real."""
    if term.is_Mul or term.is_Add:
        return all(_is_positive(part, varying) for part in term.args)
    if term.is_Pow:
        return _is_positive(term.base, varying)
    return term in varying or isinstance(term, sympy.exp) or bool(term.is_Rational and term > 0)


def check_crossing(proof: CrossingCertificate, bound: LogBound) -> None:
    """Raises InvalidCertificate, or Undecided if a step could not be redone."""
    large, exponent = bound.large, proof.exponent
    if exponent == -sympy.oo:
        _require(proof.choice in (0, sympy.oo), "the bound vanishes only at an end")
        _require(bound.vanishes_at(proof.choice), "the bound does not tend to 0 there")
        return
    given = (proof.choice, exponent, proof.slack, *(stretch.end for stretch in proof.stretches))
    _require(not any(part.has(bound.x) for part in given), "the proof holds the variable")
    slack = bound.scale_of(proof.slack)
    _require(not slack or large.divergence(exponent, slack), "the slack hides the whole exponent")
    _require(bound.attains(proof.choice, exponent, slack), "the choice does not attain the minimum")
    _require(proof.rounding in (None, -1, 0, 1), "rounding is up or down")
    _require(
        not proof.rounding or bound.survives_rounding(proof, slack), "rounding loses the order"
    )

    ends = [sympy.S.Zero, *(stretch.end for stretch in proof.stretches)]
    _require(ends[-1] == sympy.oo and sympy.oo not in ends[:-1], "the stretches leave a gap")
    for (start, end), stretch in zip(pairwise(ends), proof.stretches, strict=True):
        is_point = start == end != 0 and not stretch.is_excluded
        _require(is_point or end == sympy.oo or large.sign(end - start) > 0, "a stretch is empty")
        _require(
            bound.covers(start, stretch, exponent, slack), f"up to {plain(end)} it may be less"
        )
    # A term's bound extends to the ends of its stretch by continuity. A broken constraint does not.
    for before, after in pairwise(proof.stretches):
        if before.is_excluded and after.is_excluded:
            _require(not bound.is_allowed(before.end), f"{plain(before.end)} is not covered")


def _require(condition: object, complaint: str) -> None:
    if not condition:
        raise InvalidCertificate(complaint)
