"""Decides a claim on scales beyond powers and logs, such as exp(-sqrt(log n)) or n^sqrt(2).

It is tried where the method for monomials gives up. Its proofs have no explicit constant.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.size_limits import substitute
from ratecalc.orders.algebra.assumptions import SIGNS, Assumptions, Relation, condition, is_rational
from ratecalc.orders.algebra.constant_field import ConstantField, irrational_regimes
from ratecalc.orders.algebra.powers import Powers
from ratecalc.orders.algebra.scalars import Sample
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.algebra.transseries import Asymptotics, exponential
from ratecalc.orders.problem import Constraint, Problem
from ratecalc.orders.proof.checker import InvalidCertificate
from ratecalc.orders.proof.crossing_checker import (
    CrossingCertificate,
    LogBound,
    Stretch,
    check_crossing,
)
from ratecalc.orders.proof.growth_checker import (
    GrowthCertificate,
    GrowthClaim,
    at_ends,
    check_growth,
    check_middle,
    inverse,
    range_of,
)
from ratecalc.orders.proof.spans import Span
from ratecalc.orders.scales.answer import gaps_of, worded
from ratecalc.orders.scales.crossing import find_crossing
from ratecalc.orders.scales.notation import neat

from .counterexample import Counterexample, T
from .decision import numeric_search
from .inequality import Inequality

_ONE = sympy.S.One
_VALUES = (_ONE, sympy.Integer(2), sympy.S.Half, sympy.Integer(10), sympy.Rational(1, 10))
_MAX_POINTS = 8
_UNPROVED = (Undecided, InvalidCertificate)


@dataclass(frozen=True)
class GrowthProof:
    """A certificate that passed the checker, for the parameters that meet `when`."""

    claim: GrowthClaim
    certificate: GrowthCertificate
    ends: tuple[sympy.Expr, ...] = ()
    """Of the range of the one symbol."""
    conventions: tuple[sympy.Expr, ...] = ()
    when: Boolean = sympy.true

    def fingerprint(self) -> tuple[Hashable, list[sympy.Expr], Hashable]:
        return None, [], ()


@dataclass(frozen=True)
class ScaleQuestion:
    """left <~ right, with the left at its least over x. `is_converse` turns the sign round."""

    whole: Inequality
    x: sympy.Symbol
    limits: tuple[Constraint, ...]
    is_converse: bool

    @property
    def conventions(self) -> list[sympy.Expr]:
        """Each log, and what stands under each root."""
        sides = self.whole.left + sympy.Dummy() * self.whole.right
        found = {p.base for p in sides.atoms(sympy.Pow) if not p.exp.is_Integer and p.base.is_Add}
        found |= {log for log in sides.atoms(sympy.log) if log.has(*self.claim_symbols)}
        return sorted((part for part in found if not part.has(self.x)), key=str)

    @property
    def claim_symbols(self) -> tuple[sympy.Symbol, ...]:
        symbols = {*self.whole.symbols, *(s for c in self.limits for s in c.free_symbols)}
        free = symbols - {self.x} - self.whole.fixed
        return tuple(sorted(free, key=lambda s: (s.name not in "nNT", s.name)))

    @property
    def claim(self) -> GrowthClaim:
        whole = self.whole
        gaps = gaps_of(Problem(whole.left, (self.x,), T, self.limits))
        assumed = [
            a - b if ">" in sign else b - a for a, sign, b in whole.assumed if sign[0] in "<>"
        ]
        given = (self.x, tuple(gaps), self.claim_symbols, (*assumed, *self.conventions))
        return GrowthClaim(whole.left, whole.right, self.is_converse, *given)

    def assumptions(self, is_termwise: bool) -> Assumptions:
        """In one symbol, that symbol is no parameter. Leaving out an assumption is safe."""
        apart = {self.x, *(() if is_termwise else self.claim_symbols)}
        facts = [
            r
            for r in self.whole.assumed
            if is_rational(r[0] - r[2]) and not (r[0] - r[2]).has(*apart)
        ]
        conventions = [c for c in self.conventions if not c.has(*apart)]
        symbols = {*self.whole.symbols, *self.claim_symbols} - apart
        return Assumptions.of(symbols, facts, conventions)

    def checked(self, certificate: GrowthCertificate, sample: Sample) -> GrowthProof:
        claim, signs = self.claim, Signs(sample)
        check_growth(certificate, claim, signs)
        if not certificate.ends:
            return GrowthProof(claim, certificate, conventions=tuple(self.conventions))
        span, cuts = range_of(claim, signs)
        ends = zip(certificate.ends, at_ends(claim, span), strict=True)
        certificate = replace(certificate, ends=tuple(worded(end, at[1]) for end, at in ends))
        used = tuple(c for c in self.conventions if c in cuts or not c.has(span.x))
        return GrowthProof(claim, certificate, (span.low, span.high), used)

    def with_values(self, values: Mapping[sympy.Symbol, sympy.Expr]) -> ScaleQuestion:
        left, right, *rest = (substitute(side, values) for side in self.whole.sides)
        signs = (sign for _, sign, _ in self.whole.assumed)
        whole = Inequality(left, right, tuple(zip(rest[::2], signs, rest[1::2], strict=True)))
        limits = tuple(c.map(lambda side: substitute(side, values)) for c in self.limits)
        return replace(self, whole=whole, limits=limits)


def prove(question: ScaleQuestion) -> tuple[GrowthProof, ...]:
    """Proofs that cover every regime. Raises Undecided if there are none."""
    if not question.claim_symbols:
        raise Undecided("the claim has no symbol that varies")
    for is_termwise in (False, True)[len(question.claim_symbols) > 1 :]:
        earlier: list[GrowthCertificate] = []

        def at_sample(
            sample: Sample,
            is_termwise: bool = is_termwise,
            earlier: list[GrowthCertificate] = earlier,
        ) -> GrowthProof:
            scratch = Sample(sample.values, sample.positive, sample.ties)
            search = _termwise if is_termwise else _by_its_ends
            for options in (earlier, search(question.claim, scratch)):
                for certificate in options:
                    with suppress(*_UNPROVED):
                        check_growth(certificate, question.claim, Signs(scratch))
                        earlier.append(certificate)
                        return question.checked(certificate, sample)
            raise Undecided("no proof was found")

        with suppress(Undecided, InputError):
            found = irrational_regimes(at_sample, question.assumptions(is_termwise))
            cells = [cell for regime in found for cell in regime.cells]
            if len({cell.answer.certificate for cell in cells}) == 1:
                return (cells[0].answer,)
            return tuple(replace(cell.answer, when=condition([cell.box])) for cell in cells)
    raise Undecided("no proof was found")


def _middles(claim: GrowthClaim) -> Iterator[GrowthCertificate]:
    """Simple choices or, for a converse, simple ways to cut the axis."""
    roots = [root for gap in claim.gaps if (root := inverse(gap, 0 * _ONE, claim.x)) != sympy.nan]
    if not claim.is_converse:
        yield from map(GrowthCertificate, (_ONE, *roots))
        return
    for ends in (
        [],
        [_ONE],
        *([root] for root in roots),
        *([r, 2 * r] for r in roots),
        *([r / 2, r] for r in roots),
    ):
        yield from (GrowthCertificate(_ONE, stretches) for stretches in _cuts(claim, ends))


def _cuts(claim: GrowthClaim, ends: Sequence[sympy.Expr]) -> Iterator[tuple[Stretch, ...]]:
    count = (
        len(sympy.Add.make_args(claim.tuned)) if claim.tuned.is_Add else len(claim.tuned.args) or 1
    )
    kinds = [(i, True) for i in range(len(claim.gaps))] + [(i, False) for i in range(count)]
    for picks in islice(product(kinds, repeat=len(ends) + 1), 64):
        yield tuple(Stretch(end, *pick) for end, pick in zip((*ends, sympy.oo), picks, strict=True))


def _by_its_ends(claim: GrowthClaim, sample: Sample) -> Iterator[GrowthCertificate]:
    span, _ = range_of(claim, Signs(sample))
    for middle in _middles(claim):
        try:
            check_middle(middle, claim, span)
        except (*_UNPROVED, IndexError):
            continue
        ends = []
        for symbol, bound, other in at_ends(claim, span):
            own = CrossingCertificate(middle.choice.xreplace({span.x: symbol}), other)
            is_enough = not claim.is_converse and symbol.is_Add
            with suppress(Undecided):
                is_enough |= not claim.is_converse and bound.attains(own.choice, other, frozenset())
            ends.append(own if is_enough else _least(bound, other))
        yield replace(middle, ends=tuple(ends))
        return


def _least(bound: LogBound, target: sympy.Expr) -> CrossingCertificate:
    """The minimum or, where the bound tends to 0, a choice that puts it below exp(target)."""
    found = find_crossing(bound)
    if found.exponent != -sympy.oo:
        return found
    floored = LogBound(sympy.Add(*bound.terms, sympy.exp(target)), bound.gaps, bound.x, bound.large)
    return find_crossing(floored)


def _termwise(claim: GrowthClaim, sample: Sample) -> Iterator[GrowthCertificate]:
    """A choice that is best as one symbol grows is often exact for all values."""
    choices = [_ONE]
    for symbol in claim.free[:3] if claim.tuned.has(claim.x) else ():
        with suppress(Undecided):
            large = Asymptotics(symbol, ConstantField(Signs(sample)))
            best = find_crossing(LogBound(claim.tuned, claim.gaps, claim.x, large))
            choices += [best.choice] * bool(best.stretches)
            break
    for choice in reversed(choices):
        cuts = _cuts(claim, [choice] * claim.tuned.has(claim.x)) if claim.is_converse else [()]
        yield from (GrowthCertificate(choice, stretches) for stretches in cuts)


def refute(question: ScaleQuestion) -> Counterexample | None:
    """One symbol tends to an end of its range, and the others are round numbers."""
    symbols = {*question.whole.symbols, *question.claim_symbols} - {question.x}
    for moving in question.claim_symbols[:3]:
        others = sorted(symbols - {moving}, key=str)
        picks = sorted(islice(product(range(len(_VALUES)), repeat=len(others)), 4000), key=sum)
        points = ({s: _VALUES[i] for s, i in zip(others, pick, strict=True)} for pick in picks)
        allowed = (p for p in points if all(_may_hold(r, p) for r in question.whole.assumed))
        for point in islice(allowed, _MAX_POINTS):
            with suppress(Undecided, InputError):
                if found := _at_an_end(question.with_values(point), moving):
                    family = {**point, **found.family}
                    is_tuned = question.whole.left.has(question.x)
                    sides = (question.whole.left, question.whole.right)[
                        :: -1 if question.is_converse else 1
                    ]
                    search = numeric_search(Inequality(sides[0], sides[1], question.whole.assumed))
                    rows = () if is_tuned else search.rows_on(family)
                    row = next((row for row in rows if row.left >= 100 * row.right), None)
                    return replace(found, family=family, row=row)
    return None


def _may_hold(relation: Relation, point: Mapping[sympy.Symbol, sympy.Expr]) -> bool:
    gap = (relation[0] - relation[2]).xreplace(point)
    return not gap.is_number or sympy.sign(gap) in SIGNS[relation[1]]


def _at_an_end(question: ScaleQuestion, moving: sympy.Symbol) -> Counterexample | None:
    claim = replace(question.claim, free=(moving,))
    span: Span = range_of(claim, Signs(Sample({}, frozenset())))[0]
    large = span.axis.growing
    for symbol, bound, other in reversed([*at_ends(claim, span)]):
        with suppress(*_UNPROVED):
            gaps = ((a - b, SIGNS[sign]) for a, sign, b in question.whole.assumed)
            if any(large.sign(gap.xreplace({moving: symbol})) not in signs for gap, signs in gaps):
                continue
            check_crossing(least := find_crossing(bound), bound)
            if least.exponent == -sympy.oo:
                continue
            slack, excess = bound.scale_of(least.slack), least.exponent - other
            excess = -excess if claim.is_converse else excess
            if large.divergence(excess, slack) <= 0:
                continue
            terms, is_order = large.above(excess, most=4)
            if slack or not is_order:
                terms, is_order = [(terms[0][0] / 2, terms[0][1])], False
            growth = neat(large.expression(exponential(terms)), large).xreplace({moving: T})
            family = {moving: symbol.xreplace({moving: T})}
            return Counterexample(family, Powers.of(growth), None, is_faster=not is_order)
    return None
