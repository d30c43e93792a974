"""Finds and proves the optimal order at one sample of the parameters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.growth import Scale
from ratecalc.orders.algebra.powers import UNIT, Powers
from ratecalc.orders.algebra.scalars import Undefined, sign_at_sample
from ratecalc.orders.problem import Problem
from ratecalc.orders.proof.certificate import Branch, Certificate
from ratecalc.orders.proof.checker import InvalidCertificate, check, check_infeasible

from .normal_form import NormalForm
from .prover import BranchBound, prove
from .search import Candidate, best_choice, escape_direction, guesses
from .substitutions import Chart, charts
from .witness import Witness

_MAX_GUESSES = 2048
_MAX_TAILS = 3


class Infeasible(Undefined):
    """No choice meets the constraints once the large parameter is large."""


class _NoProof(Undecided):
    pass


@dataclass(frozen=True)
class Solution:
    """A checked certificate, with what was learnt on the way to it."""

    certificate: Certificate
    best: Candidate
    form: NormalForm
    witness: Witness
    proofs: tuple[BranchBound, ...]
    forms: tuple[NormalForm, ...]
    """The normal form that each proof's branch comes from."""


def solve(problem: Problem, scale: Scale) -> Solution:
    try:
        return _solve_without((), problem, scale)
    except Undefined:
        raise
    except Undecided:
        # exp(-n h) is beyond every power of n at h = n^(-1/3), but it need only be negligible.
        tails = exponential_terms(problem, scale)
        singles = [(term,) for term in tails] if 1 < len(tails) <= _MAX_TAILS else []
        for left_out in [tails, *singles] if tails else []:
            with suppress(Undecided):
                return _solve_without(left_out, problem, scale)
        raise


def exponential_terms(problem: Problem, scale: Scale) -> tuple[sympy.Expr, ...]:
    """The terms such as exp(-n h) that are shown not to be negative, and so may be left out."""
    form = NormalForm(Chart(problem, problem.variables), scale)
    found = []
    for term in problem.formula.args if problem.formula.is_Add else ():
        powers = [factor.as_base_exp() for factor in sympy.Mul.make_args(term)]
        if term.has(*problem.variables) and any(e.has(*problem.varying) for _, e in powers):
            with suppress(Undecided):
                for base, _ in powers:
                    if base not in problem.differences:
                        form.of(base)
                found.append(term)
    return tuple(found)


def reduction(
    problem: Problem, scale: Scale, left_out: tuple[sympy.Expr, ...], by_largest_log: bool
) -> list[tuple[NormalForm, Branch]]:
    """The sums of monomials of which the bound is the least, each with the form it comes from."""
    forms = [NormalForm(chart, scale) for chart in charts(problem, scale, left_out)]
    return [(form, branch) for form in forms for branch in form.branches(by_largest_log)]


def _solve_without(left_out: tuple[sympy.Expr, ...], problem: Problem, scale: Scale) -> Solution:
    pairs = reduction(problem, scale, left_out, by_largest_log=False)
    try:
        return _solve(problem, pairs, scale)
    except _NoProof:
        if all(len(form.logs) < 2 for form, _ in pairs):
            raise
    # In log N log L with N L large, one log is large, but which? Take each case in turn.
    return _solve(problem, reduction(problem, scale, left_out, by_largest_log=True), scale)


def _solve(problem: Problem, pairs: Sequence[tuple[NormalForm, Branch]], scale: Scale) -> Solution:
    branches = [branch for _, branch in pairs]
    certificate, best, proofs = _search(branches, scale, problem)
    try:
        check(certificate, branches, scale.sample.sign)
        _check_log_bounds(certificate, proofs, branches, scale)
    except InvalidCertificate as error:
        raise Undecided(f"the proof that was found failed its check: {error}") from error
    witness = confirm(certificate, pairs, scale)
    form = next(form for form, branch in pairs if branch is certificate.attained)
    return Solution(certificate, best, form, witness, proofs, tuple(form for form, _ in pairs))


def confirm(
    certificate: Certificate, pairs: Sequence[tuple[NormalForm, Branch]], scale: Scale
) -> Witness:
    """Put a checked certificate's choice into the bound and the constraints as they were given."""
    _require_finite(certificate, scale)
    form = next(form for form, branch in pairs if branch is certificate.attained)
    if form.chart.is_widened:
        free = (part for part, new in form.chart.stand_ins if new in form.chart.meanings)
        parts = " or ".join(map(plain, free))
        raise Undecided(f"the bound may be least where the two sides of {parts} nearly cancel")
    witness = Witness(form.chart, certificate.choice, scale)
    witness.require_feasible(certificate.attained)
    forms = tuple(form for form, _ in pairs)
    if certificate.rate is None:
        _require_free_to_move(certificate, form, witness, scale)
    _require_negligible(certificate.rate, forms, scale)
    if certificate.rate is not None:
        _require_attained(certificate.rate, witness, scale)
    return witness


def _search(
    branches: Sequence[Branch], scale: Scale, problem: Problem
) -> tuple[Certificate, Candidate, tuple[BranchBound, ...]]:
    tower = scale.tower
    for best in _improvements(branches, scale):
        proofs = []
        for branch in branches:
            scale.sample.deadline.check("a proof")
            proof = prove(branch, best.rate, tower)
            if proof is None:
                break
            proofs.append(proof)
        else:
            bounds = tuple(proof.lower_bound for proof in proofs)
            certificate = Certificate(tower.levels, best.branch, best.choice, best.rate, bounds)
            return certificate, best, tuple(proofs)
    for branch in branches:
        escape = _escape(branch, scale)
        if escape:
            return (*escape, ())
    if all(_is_infeasible(branch, scale) for branch in branches):
        names = ", ".join(map(str, (*problem.constraints, *problem.conventions)))
        raise Infeasible(f"no choice meets all of {names} when {problem.large} is large")
    raise _NoProof(
        f"no choice made of powers of {problem.large} and its logs could be proved optimal for "
        + plain(problem.formula, problem.large)
    )


def _improvements(branches: Sequence[Branch], scale: Scale) -> Iterator[Candidate]:
    """The best candidate under the usual guess, then each better one under the other guesses."""
    best = None
    for start, stop in ((0, 1), (1, _MAX_GUESSES // len(branches))):
        for branch in branches:
            for scales in islice(guesses(branch, scale.tower), start, stop):
                scale.sample.deadline.check("a proof")
                better = best_choice(branch, scales, scale.tower, best.rate if best else None)
                best = better or best
                if better and start:
                    yield better
        if best and not start:
            yield best


def _escape(branch: Branch, scale: Scale) -> tuple[Certificate, Candidate] | None:
    """A proof of "no minimiser": a feasible choice, and a direction in which all terms vanish."""
    direction = escape_direction(branch, scale.tower)
    start = next(_improvements([replace(branch, terms=(UNIT,))], scale), None)
    if start is None:
        return None
    certificate = Certificate(scale.tower.levels, branch, start.choice, None, (), direction)
    try:
        check(certificate, [branch], sign_at_sample)
    except InvalidCertificate:
        return None
    return certificate, start


def _is_infeasible(branch: Branch, scale: Scale) -> bool:
    bare = replace(branch, terms=())
    proof = prove(bare, UNIT, scale.tower)
    if proof is None:
        return False
    check_infeasible(proof.lower_bound, scale.tower.levels, scale.sample.sign)
    return True


def _check_log_bounds(
    certificate: Certificate,
    proofs: Sequence[BranchBound],
    branches: Sequence[Branch],
    scale: Scale,
) -> None:
    """Ranges and constants use bounds on the logs that the rate itself does not need."""
    if any(proof.all_steps != proof.lower_bound.steps for proof in proofs):
        bounds = tuple(replace(proof.lower_bound, steps=proof.all_steps) for proof in proofs)
        check(replace(certificate, lower_bounds=bounds), branches, scale.sample.sign)


def _require_finite(certificate: Certificate, scale: Scale) -> None:
    for order in (*certificate.choice.values(), certificate.rate or UNIT):
        for power in order.values():
            scale.sample.require_finite(power)


def _require_negligible(rate: Powers | None, forms: Sequence[NormalForm], scale: Scale) -> None:
    """Each term that a normal form set aside must be of lower order than the rate.

    Every chart counts: the -1 of (n - x)/n - 1 cancels on the one where n stands in for n - x.
    """
    for term in dict.fromkeys(term for form in forms for term in form.set_aside):
        if rate is None or scale.trend(forms[0].expander.leading(term).growth / rate) >= 0:
            raise Undecided(f"{plain(term)} is negative or exponential, and is not negligible")


def _require_attained(rate: Powers, witness: Witness, scale: Scale) -> None:
    for term in witness.chart.left_out:
        if scale.trend(witness.leading(term).growth / rate) >= 0:
            raise Undecided(f"{plain(term)} is not negligible")
    # This evaluates the bound as given, so it would catch a fault in the normal form.
    value = witness.leading(witness.chart.problem.formula)
    if value.sign <= 0 or scale.trend(value.growth / rate):
        raise Undecided("the choice that was found does not attain its rate")


def _require_free_to_move(
    certificate: Certificate, form: NormalForm, witness: Witness, scale: Scale
) -> None:
    """Refuse "no minimiser" if a constraint could break by a constant factor on the way to 0."""
    direction = certificate.direction or {}
    moving = [x for x, power in direction.items() if scale.sample.sign(power)]
    for term in form.chart.left_out:
        raise Undecided(f"{plain(term)} is negative or exponential, and is not negligible")
    for given, constraint in form.chart.constraints.items():
        if constraint.free_symbols.isdisjoint(moving):
            continue
        sums = form.of_constraint(constraint)
        has_ratio_of_logs = any(len(m.only(form.logs)) > 1 for m in sums[0])
        if len(sums) > 1 or given.is_equality or has_ratio_of_logs or given in witness.just_met:
            proviso = (
                "but that was not proved"
                if given not in form.chart.problem.constraints
                else f"if {given} can be kept"
            )
            raise Undecided(f"the bound seems to have no minimiser, {proviso}")
