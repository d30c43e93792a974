"""Decides one inequality whose parts are all positive, in each regime of its exponents."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.printing import plain
from ratecalc.formulas.size_limits import substitute
from ratecalc.orders.algebra.algebraic import near
from ratecalc.orders.algebra.assumptions import Assumptions, condition, contains, is_rational
from ratecalc.orders.algebra.powers import UNIT, Powers
from ratecalc.orders.algebra.regimes import regimes
from ratecalc.orders.algebra.scalars import Sample
from ratecalc.orders.algebra.signs import by_sign
from ratecalc.orders.proof.checker import InvalidCertificate
from ratecalc.orders.proof.claim_certificate import ClaimProof
from ratecalc.orders.proof.claim_checker import check_claim, is_strict, largest
from ratecalc.orders.proof.quantities import Quantities, number

from .counterexample import Counterexample, CounterexampleSearch, at_equality, by_a_constant
from .inequality import Inequality
from .proof_search import MAX_CASES, ProofSearch

_AUXILIARY_CASES = 12
_MAX_AUXILIARY = 4


@dataclass(frozen=True)
class CheckedProof:
    """A proof that passed the checker, for the exponents that meet `when`."""

    when: Boolean
    proof: ClaimProof
    constant: sympy.Expr
    goal: Powers
    quantities: Quantities

    def fingerprint(self) -> tuple[Hashable, list[sympy.Expr], Hashable]:
        return None, [], ()


@dataclass(frozen=True)
class Holds:
    claim: Inequality
    proofs: tuple[CheckedProof, ...]
    constant: sympy.Expr
    """0 if no values meet the assumptions. With several regimes, symbols only show a dependence."""


@dataclass(frozen=True)
class Fails:
    claim: Inequality
    counterexample: Counterexample
    constant: sympy.Expr | None = None
    """For a claim that fails by a constant factor only: one with which it holds."""


class _Unproved(Exception):
    def __init__(self, counterexample: Counterexample | None = None) -> None:
        self.counterexample = counterexample


def decide(claim: Inequality) -> Holds | Fails:
    """Raises Undecided if there is neither a checked proof nor a confirmed counterexample."""
    if claim.is_exact:
        return _decide_exact(claim)
    try:
        proofs = _proofs(claim, refute=True)
    except _Unproved as failure:
        if failure.counterexample:
            return Fails(claim, failure.counterexample)
        raise Undecided("neither a proof nor a counterexample was found") from None
    loose = {x for proof in proofs for x in proof.constant.free_symbols} - claim.fixed
    if loose and (search := numeric_search(claim)).with_growing(sorted(loose, key=str)):
        assert search.found is not None
        return Fails(claim, search.found)
    return conclusion_of(claim, proofs)


def _decide_exact(claim: Inequality) -> Holds | Fails:
    search, moved = numeric_search(claim), with_positive_sides(claim)
    found = by_a_constant(search, is_quick=True)
    if not found and (proof := holds(claim, MAX_CASES)):
        return proof
    if claim.is_strict and not found and holds(replace(claim, is_strict=False), MAX_CASES):
        if found := at_equality(search):
            return Fails(claim, found)
        raise Undecided("it holds with equality allowed, but was not shown to be strict")
    loose: Holds | Fails | None = None
    with suppress(Undecided):
        if moved.right != 0:
            loose = decide(replace(moved, is_exact=False, is_strict=False, constants=frozenset()))
    if isinstance(loose, Fails):
        if moved == claim:
            return Fails(claim, loose.counterexample)
        # A term has changed sides, so the ratio that grows is not that of the claim.
        for row in search.rows_on(loose.counterexample.family):
            if row.left > row.right:
                return Fails(claim, Counterexample(row.values, None, row))
    is_known = isinstance(loose, Holds) and moved == claim and loose.constant.is_number
    constant = loose.constant if loose and is_known and not claim.is_strict else None
    if found := found or by_a_constant(search):
        return Fails(claim, found, constant)
    known = f"; it does hold with the right side times {plain(constant)}" if constant else ""
    raise Undecided(
        f"no proof of the exact constant was found, nor numbers at which it fails{known}"
    )


def holds(claim: Inequality, budget: int) -> Holds | None:
    """A proof within a number of cases, with no search for a counterexample."""
    with suppress(_Unproved, Undecided):
        return conclusion_of(claim, _proofs(claim, refute=False, budget=budget))
    return None


def _proofs(claim: Inequality, refute: bool, budget: int = MAX_CASES) -> list[CheckedProof]:
    samples: list[Sample] = []

    def at_sample(sample: Sample) -> CheckedProof:
        samples.append(sample)
        goal, quantities = read(claim, sample)
        search = CounterexampleSearch(claim, goal, quantities)
        search.guesses = min(search.guesses, 2 * budget)
        # Even where none is wanted, a counterexample ends a hopeless search early.
        is_orders = not (claim.exponents or claim.is_exact)
        look = search.in_case if is_orders else lambda _: False
        proof = ProofSearch(goal, quantities, claim.is_exact, look, budget).find()
        if proof is None and refute and claim.exponents:
            growing = numeric_search(claim)
            growing.with_growing(sorted(claim.exponents - claim.fixed, key=str))
            search.found = growing.found or _with_numbers(claim, _round_exponents(claim, sample))
        if proof is None and not search.found and (through := _useful_logs(goal, quantities)):
            cases = min(budget, _AUXILIARY_CASES)
            proof = ProofSearch(
                goal, quantities, claim.is_exact, budget=cases, through=through
            ).find()
        if proof is None:
            if refute and not search.found and not claim.exponents and not search.at_random():
                search.found = _with_numbers(claim, _round_constants(claim))
            raise _Unproved(search.found)
        try:
            constant = check_claim(proof, goal, quantities)
        except InvalidCertificate as error:
            raise Undecided(f"the proof that was found failed its check: {error}") from error
        return CheckedProof(sympy.true, proof, constant, goal, quantities)

    try:
        found = regimes(at_sample, exponent_assumptions(claim))
    except InputError:
        if samples:
            raise
        return []  # z3 has shown that no exponents meet the assumptions
    cells = [cell for regime in found for cell in regime.cells]
    cells = [cell for cell in cells if not cell.box][:1] or cells  # one proof may cover them all
    return [replace(cell.answer, when=condition([cell.box])) for cell in cells]


def _useful_logs(goal: Powers, quantities: Quantities) -> list[sympy.Expr]:
    """The auxiliary logs for a difference, as in 1 - g^2, and for a power, as in (1 + x)^T."""
    raised = {base for base, power in goal.items() if not isinstance(power, Fraction)}
    differences = [quantity for quantity in quantities.signed if quantity.is_Add]
    ratios = [
        plus / minus for (_, plus), (_, minus) in map(quantities.sums.__getitem__, differences)
    ]
    inside = {base for ratio in ratios for base in ratio if base.is_Add}
    useful = []
    for log in quantities.auxiliary:
        large = quantities.logs[log].large
        if large in ratios or any(b in raised or (b in inside and large[b] == 1) for b in large):
            useful.append(log)
    return useful[:_MAX_AUXILIARY]


def conclusion_of(claim: Inequality, proofs: Iterable[CheckedProof]) -> Holds:
    """What checked proofs that cover every regime amount to."""
    proofs = tuple(proofs)
    constant = largest(proof.constant for proof in proofs)
    if claim.is_exact and not all(p.constant.is_number and p.constant <= 1 for p in proofs):
        raise Undecided("the proof does not give the exact constant")
    if claim.is_strict and not all(is_strict(p.proof, p.goal, p.quantities) for p in proofs):
        raise Undecided("the proof allows equality")
    if loose := sorted(map(str, constant.free_symbols - claim.fixed)):
        raise Undecided(
            f"the only constant found depends on {', '.join(loose)}; "
            f"if that is meant, say so with `constant`"
        )
    return Holds(claim, proofs, _rounded_up(constant))


def read(claim: Inequality, sample: Sample) -> tuple[Powers, Quantities]:
    """Left over right as a monomial, and the quantities that it and the assumptions are made of.

    The claim must be one of `sign_cases`.
    """
    quantities = Quantities(sample, () if claim.is_exact else claim.fixed)
    sides = with_positive_sides(claim) if claim.is_exact else claim
    if 0 in (sides.left, sides.right):  # then a number that is below, at or above 1 stands in
        goal = UNIT if sides.left == sides.right else number(2) ** (1 if sides.right == 0 else -1)
    else:
        goal = quantities.monomial(sides.left) / quantities.monomial(sides.right)
    quantities.assume(r for r in claim.assumed if not _is_on_exponents(r[0] - r[2], claim))
    quantities.add_tangents()
    return goal, quantities


def _is_on_exponents(gap: sympy.Expr, claim: Inequality) -> bool:
    return bool(gap.free_symbols and gap.free_symbols.isdisjoint(claim.bases))


def exponent_assumptions(claim: Inequality) -> Assumptions:
    about = [
        (left, operator, right)
        for left, operator, right in claim.assumed
        if (left - right).free_symbols & claim.exponents and is_rational(left - right)
    ]
    others = {symbol for left, _, right in about for symbol in (left - right).free_symbols}
    raised = [power for side in claim.sides for power in side.atoms(sympy.Pow)]
    floors = [power.exp for power in raised if not power.base.is_number]
    return Assumptions.of(claim.exponents | others, about, formulas=[sympy.exp(e) for e in floors])


def with_positive_sides(claim: Inequality) -> Inequality:
    """An exact claim stays the same when a negative term changes sides."""
    if all(by_sign(side)[1] == 0 for side in (claim.left, claim.right)):
        return claim
    left, right = by_sign(claim.left - claim.right)
    return replace(claim, left=left, right=right)


def _rounded_up(constant: sympy.Expr) -> sympy.Expr:
    """To three digits, if it is a number that is not short already."""
    if not constant.is_number or (constant.is_Rational and max(constant.p, constant.q**2) < 10**4):
        return constant
    unit = sympy.Integer(10) ** (int(sympy.floor(sympy.log(constant.evalf(30), 10).evalf())) - 2)
    if constant.is_Rational:
        return unit * sympy.ceiling(constant / unit)
    return unit * (sympy.floor((constant / unit).evalf(30)) + 1)


def numeric_search(claim: Inequality) -> CounterexampleSearch:
    """A search that only tries values on the claim, and so needs no reading of it."""
    return CounterexampleSearch(claim, UNIT, Quantities(Sample({}, frozenset())))


def _round_exponents(
    claim: Inequality, sample: Sample
) -> Iterator[Mapping[sympy.Symbol, Fraction]]:
    """Up to two round points in the regime that resisted."""
    box = {polynomial: frozenset([sign]) for polynomial, sign in sample.signs.items()}
    boxes = (box, *exponent_assumptions(claim).boxes)
    tried: list[Mapping[sympy.Symbol, Fraction]] = []
    for denominator in (1, 2, 4, 10, 100, 10**9):
        point = {x: near(v).limit_denominator(denominator) for x, v in sample.values.items()}
        if len(tried) < 2 and point not in tried and all(contains(b, point) for b in boxes):
            tried.append(point)
            yield {x: point[x] for x in claim.exponents}


def _round_constants(claim: Inequality) -> Iterator[Mapping[sympy.Symbol, Fraction]]:
    if names := claim.constants.intersection(claim.symbols):
        yield from (dict.fromkeys(names, value) for value in (Fraction(2), Fraction(1, 2)))


def _with_numbers(
    claim: Inequality, points: Iterable[Mapping[sympy.Symbol, Fraction]]
) -> Counterexample | None:
    """A counterexample that has some symbols at one of these points."""
    for point in points:
        numbers = {x: sympy.Rational(value) for x, value in point.items()}
        with suppress(Undecided, InputError):
            left, right, *rest = (substitute(side, numbers) for side in claim.sides)
            operators = (operator for _, operator, _ in claim.assumed)
            assumed = tuple(zip(rest[::2], operators, rest[1::2], strict=True))
            verdict = decide(replace(claim, left=left, right=right, assumed=assumed))
            if isinstance(verdict, Fails) and verdict.counterexample.row:
                found, rest_at_one = (
                    verdict.counterexample,
                    dict.fromkeys(claim.symbols, sympy.S.One),
                )
                values = {**rest_at_one, **verdict.counterexample.row.values, **numbers}
                if row := numeric_search(claim).row(values):
                    return replace(found, family={**values, **found.family}, row=row)
    return None
