"""Decides one link of a claim, after tuning or at the author's own choice."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import sympy
from sympy.logic.boolalg import Boolean, to_dnf

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.parser import ClaimLink
from ratecalc.formulas.size_limits import substitute
from ratecalc.orders.algebra.assumptions import Relation
from ratecalc.orders.algebra.scalars import Deadline
from ratecalc.orders.problem import Constraint, Problem
from ratecalc.orders.proof.claim_checker import largest
from ratecalc.orders.uniform.answer import NO_LARGE, declared_positive, uniform_cases
from ratecalc.orders.uniform.case import UniformCase

from .counterexample import T
from .decision import Fails, Holds, decide, numeric_search
from .inequality import Inequality
from .repair import Repair, repairs
from .sign_cases import sign_cases

if TYPE_CHECKING:
    from .other_scales import GrowthProof, ScaleQuestion

Role = Literal["claim", "converse", "constraint", "feasible"]
"""The last is that some choice meets the constraints, or else the minimum is infinite."""
_ROLES: tuple[Role, Role] = ("claim", "converse")


@dataclass(frozen=True)
class Setting:
    """What a claim is about, with all values put in."""

    assumed: tuple[Relation, ...] = ()
    tuned: tuple[sympy.Symbol, ...] = ()
    chosen: Mapping[sympy.Symbol, sympy.Expr] | None = None
    constraints: tuple[Constraint, ...] = ()
    constants: frozenset[sympy.Symbol] = frozenset()


@dataclass(frozen=True)
class Obligation:
    """One inequality that a link needs. `factor` is what tuning adds to its constant."""

    role: Role
    claim: Inequality
    factor: sympy.Expr = sympy.S.One
    test: Inequality | None = None
    """If given, `claim` is only enough, and it is this whose failure refutes the link."""
    case: UniformCase | None = None
    """The case of the minimum whose bound stands for the tuned side."""
    whole: Inequality | None = None
    """The inequality before it was split by signs, of which `claim` is the case `signs`."""
    signs: tuple[Relation, ...] = ()


@dataclass(frozen=True)
class Finding:
    link: ClaimLink
    setting: Setting
    proofs: tuple[tuple[Obligation, Holds], ...] = ()
    failure: tuple[Obligation, Fails] | None = None
    repairs: tuple[Repair, ...] = ()
    tuning: tuple[UniformCase, ...] = ()
    """The checked minimum of the tuned side."""
    problem: Problem | None = None
    reason: str = ""
    """Why it is undecided, if it is."""
    conventions: tuple[sympy.Expr, ...] = ()
    """What is taken to be positive, beyond what the assumptions show."""
    growth: tuple[GrowthProof, ...] = ()
    """In place of `proofs`, for a claim on scales beyond powers and logs."""

    @property
    def verdict(self) -> str:
        return "undecided" if self.reason else "fails" if self.failure else "holds"

    def constant(self, role: Role = "claim") -> sympy.Expr | None:
        """One that works. With symbols, it only shows which of them it depends on."""
        found = [need.factor * proof.constant for need, proof in self.proofs if need.role == role]
        if found and "~" not in self.link.operator:  # a proof's own is for terms that changed sides
            return sympy.S.One
        return largest(found) if found else None


def find(link: ClaimLink, setting: Setting) -> Finding:
    found = _by_monomials(link, setting)
    if found.reason:
        with suppress(Undecided):
            return _on_other_scales(link, setting)
    return found


def scale_questions(link: ClaimLink, setting: Setting) -> list[ScaleQuestion]:
    """One for each direction of the link."""
    from .other_scales import ScaleQuestion

    if link.up_to_logs or setting.tuned[1:] or (setting.chosen and setting.constraints):
        raise Undecided("it is outside the claims on other scales")
    left, right = (substitute(side, setting.chosen or {}) for side in (link.left, link.right))
    assumed = (*setting.assumed, *((v, ">", sympy.S.Zero) for v in (setting.chosen or {}).values()))
    whole = Inequality(left, right, assumed, constants=setting.constants)
    x = next(iter(setting.tuned), sympy.Dummy("x"))
    ways = {"<": [False], ">": [True]}.get(link.operator[0], [False, True])
    return [ScaleQuestion(whole, x, setting.constraints, is_converse) for is_converse in ways]


def _on_other_scales(link: ClaimLink, setting: Setting) -> Finding:
    from .other_scales import prove, refute

    Deadline().check("a proof")  # the first method may have used up the time
    proofs: list[GrowthProof] = []
    questions = scale_questions(link, setting)
    problem = Problem(link.left, setting.tuned, NO_LARGE, setting.constraints)
    found = Finding(link, setting, problem=problem if setting.tuned else None)
    for question, role in zip(questions, _ROLES, strict=False):
        with suppress(Undecided):
            proofs += prove(question)
            continue
        if counterexample := refute(question):
            whole, mends = question.whole, _scale_repairs(link, questions)
            failure = Obligation(role, whole), Fails(whole, counterexample)
            return replace(found, failure=failure, repairs=mends)
    if "~" not in link.operator or len({p.claim.is_converse for p in proofs}) < len(questions):
        raise Undecided("it was not proved")
    taken = [*(setting.chosen or {}).values(), *(c for proof in proofs for c in proof.conventions)]
    conventions = (c for c in dict.fromkeys(taken) if not _is_positive(c, setting.assumed))
    return replace(found, growth=tuple(proofs), conventions=tuple(conventions))


def _scale_repairs(link: ClaimLink, questions: Sequence[ScaleQuestion]) -> tuple[Repair, ...]:
    """That the first symbol is large, that the others are constant, or both."""
    from .other_scales import prove

    (first, *others), unknown = questions[0].claim_symbols, sympy.Dummy()
    options = [Repair(((first, ">=", sympy.Integer(k)),), constant=unknown) for k in (1, 3)]
    options += [Repair(constants=tuple(others), constant=unknown)] * bool(others)
    for repair in options if "~" in link.operator else ():
        with suppress(Undecided):
            for question in questions:
                prove(replace(question, whole=repair.applied(question.whole)))
            return (repair,)
    return ()


def _by_monomials(link: ClaimLink, setting: Setting) -> Finding:
    try:
        found, needs = obligations(link, setting)
    except Undecided as error:
        return Finding(link, setting, reason=str(error))
    reason = ""
    for need in needs:
        try:
            verdict = _decided(need, link)
        except Undecided as error:
            reason = reason or str(error)
            continue
        if isinstance(verdict, Fails):
            mends = _repairs(link, need, verdict, needs)
            verdict = _with_every_symbol(verdict, link, setting)
            return replace(found, proofs=(), failure=(need, verdict), repairs=mends)
        found = replace(found, proofs=(*found.proofs, (need, verdict)))
    if not reason and all(proof.constant == 0 for _, proof in found.proofs):
        if not found.conventions:
            raise InputError("no positive values meet the assumptions")
        reason = "no values meet the assumptions and keep its logs and differences positive"
    return replace(found, reason=reason)


def _decided(need: Obligation, link: ClaimLink) -> Holds | Fails:
    verdict = decide(need.claim)
    if isinstance(verdict, Holds):
        return verdict
    if need.test is not None:
        verdict = _refutation(need.test)
    growth = verdict.counterexample.growth
    is_main = need.role in ("claim", "converse")
    if link.up_to_logs and is_main and not (growth and growth[T] != 0):
        raise Undecided("it was not shown to hold up to logs, nor to fail by a power")
    return _restated(verdict, need.test or need.whole or need.claim)


def _refutation(test: Inequality) -> Fails:
    for case in sign_cases(test)[0]:
        with suppress(Undecided):
            if isinstance(verdict := decide(case.claim), Fails):
                return verdict
    raise Undecided("the minimum is known only within a factor, which is too wide to tell")


def _restated(failure: Fails, whole: Inequality) -> Fails:
    """For the claim as it was before the split by signs, which may have lost a symbol."""
    found, ones = failure.counterexample, dict.fromkeys(whole.symbols, sympy.S.One)
    row = numeric_search(whole).row({**ones, **found.row.values}) if found.row else None
    found = replace(found, family={**ones, **found.family}, row=row or found.row)
    return Fails(whole, found, failure.constant)


def _with_every_symbol(failure: Fails, link: ClaimLink, setting: Setting) -> Fails:
    """A parameter that has cancelled may have any value, and is given 1."""
    chosen = setting.chosen or {}
    parts = [link.left, link.right, *chosen.values(), *setting.constraints]
    symbols = {x for part in parts for x in part.free_symbols}.difference(setting.tuned, chosen)
    found = failure.counterexample
    family = {
        x: found.family.get(x, sympy.S.One) for x in sorted({*symbols, *found.family}, key=str)
    }
    return replace(failure, counterexample=replace(found, family=family))


def _repairs(
    link: ClaimLink, failed: Obligation, failure: Fails, needs: Sequence[Obligation]
) -> tuple[Repair, ...]:
    """Each mends every part of the link. A new right side is no use where both ways must hold."""
    if link.up_to_logs or any(need.test for need in needs) or failed.role == "converse":
        return ()
    wholes = {need.whole: need.role for need in needs if need.whole}
    own = [whole for whole, role in wholes.items() if role == failed.role == "claim"]
    is_one_way = link.operator[0] == "<" or (link.operator[0] == ">" and failed.case is None)
    mendable = own if is_one_way else []
    return repairs(failure, mendable, [whole for whole in wholes if whole not in mendable])


def obligations(
    link: ClaimLink, setting: Setting, tuning: Sequence[UniformCase] | None = None
) -> tuple[Finding, list[Obligation]]:
    """All that must be proved. `tuning` is the minimum of the left side, if it is in hand."""
    found, wholes = _before_signs(link, setting, tuning)
    needs, conventions = [], list(found.conventions)
    constants = setting.constants
    if found.problem:  # an exponent stays one, though it is in the minimum's coefficients too
        limits = tuple((c.small, "<=", c.large) for c in found.problem.constraints)
        constants |= Inequality(
            found.problem.formula, link.right, (*setting.assumed, *limits)
        ).fixed
    for need in wholes:
        if loose := sorted(map(str, need.factor.free_symbols - constants)):
            raise Undecided(f"the minimum is known only within a factor that depends on {loose[0]}")
        whole = replace(need.claim, constants=constants)
        cases, taken = sign_cases(whole)
        needs += [replace(need, claim=c.claim, whole=whole, signs=c.signs) for c in cases]
        conventions += taken
    return replace(found, conventions=tuple(dict.fromkeys(conventions))), needs


def _before_signs(
    link: ClaimLink, setting: Setting, tuning: Sequence[UniformCase] | None
) -> tuple[Finding, list[Obligation]]:
    chosen = dict(setting.chosen or {})
    left, right = (substitute(side, chosen) for side in (link.left, link.right))
    limits = [c.map(lambda side: substitute(side, chosen)) for c in setting.constraints]
    if right.has(*setting.tuned):
        raise InputError("a tuned variable must be on the left of a claim, and on the left alone")
    own = tuple(c for c in limits if not c.free_symbols.isdisjoint(setting.tuned))
    problem = Problem(left, setting.tuned, NO_LARGE, own) if left.has(*setting.tuned) else None
    # A choice must be positive like any variable, and the minimum's own conventions carry over.
    wanted = [*chosen.values(), *(declared_positive(problem, setting.assumed) if problem else ())]
    conventions = tuple(c for c in wanted if not _is_positive(c, setting.assumed))
    assumed = (*setting.assumed, *((c, ">", sympy.S.Zero) for c in conventions))
    needs = [
        Obligation("constraint", Inequality(small, large, assumed, is_exact=True))
        for c in limits
        if c not in own
        for small, large in [(c.small, c.large), (c.large, c.small)][: 1 + c.is_equality]
    ]
    if problem is None:
        needs += _both_ways(link, left, right, assumed)
        return Finding(link, setting, conventions=conventions), needs
    cases = tuple(tuning or uniform_cases(problem, setting.assumed))
    for case in cases:
        if case.outcome == "undecided":
            raise Undecided("the infimum of the left side is not known for all values")
        for relations in _conjunctions(case.when):
            where = (*assumed, *relations)
            if case.bound is not None:
                needs += _both_ways(link, substitute(case.bound, {}), right, where, case)
            elif link.operator[0] != ">":
                never = Inequality(sympy.S.One, sympy.S.Zero, where, is_exact=True)
                needs.append(Obligation("feasible", never, case=case))
    return Finding(link, setting, tuning=cases, problem=problem, conventions=conventions), needs


def _is_positive(formula: sympy.Expr, assumed: tuple[Relation, ...]) -> bool:
    """Whether the assumptions leave it no negative sign."""
    cases, conventions = sign_cases(Inequality(sympy.S.One, formula, assumed))
    return not conventions and all(case.claim.right != 0 for case in cases)


def _both_ways(
    link: ClaimLink,
    left: sympy.Expr,
    right: sympy.Expr,
    assumed: tuple[Relation, ...],
    case: UniformCase | None = None,
) -> Iterator[Obligation]:
    """With a `case`, the true left side is between left/lower and upper * left."""
    is_exact, is_strict = "~" not in link.operator, link.operator in ("<", ">")
    ways = {"<": [1], ">": [-1]}.get(link.operator[0], [1, -1])
    lower, upper = (case.lower, case.upper) if case else (sympy.S.One, sympy.S.One)
    for way, role in zip(ways, _ROLES, strict=False):
        small, large = (left, right)[::way]
        worst, best = (upper, lower)[::way]
        if link.up_to_logs:
            large *= _logs_allowed(small / large)
        claim = Inequality(small, large, assumed, is_exact, is_strict)
        if not is_exact or worst == best == 1:
            yield Obligation(role, claim, worst, case=case)
        elif (worst + best).is_number:
            enough, needed = replace(claim, left=worst * small), replace(claim, left=small / best)
            yield Obligation(role, enough, test=needed, case=case)
        else:
            raise Undecided("the minimum is known only within a factor that depends on exponents")


def _logs_allowed(ratio: sympy.Expr) -> sympy.Expr:
    """What O-tilde may hide: each log in the claim, to the highest power that it has there."""
    powers = [p for p in ratio.atoms(sympy.Pow) if p.has(sympy.log) and p.exp.is_Rational]
    most = sympy.ceiling(sympy.prod(max(abs(power.exp), 1) for power in powers))
    return sympy.prod((1 + log) ** most for log in ratio.atoms(sympy.log) if not log.is_number)


def _conjunctions(when: Boolean) -> Iterator[list[Relation]]:
    for option in sympy.Or.make_args(to_dnf(when)):
        parts = [part for part in sympy.And.make_args(option) if part.is_Relational]
        sides = ([substitute(side, {}) for side in part.args] for part in parts)
        operators = (part.rel_op.replace("==", "=") for part in parts)
        yield [(a, operator, b) for (a, b), operator in zip(sides, operators, strict=True)]
