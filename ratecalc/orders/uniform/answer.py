"""Minimises a bound for all values of its parameters, in each regime of its exponents."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import starmap

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.assumptions import Assumptions, Relation, condition, is_rational
from ratecalc.orders.algebra.factored_constants import product
from ratecalc.orders.algebra.powers import Powers
from ratecalc.orders.algebra.regimes import Regime, regimes
from ratecalc.orders.algebra.scalars import Sample, value_of
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.problem import Problem, positive_constants
from ratecalc.orders.proof.log_lemmas import ONE, largest
from ratecalc.orders.proof.uniform_certificate import Function, Margin, formula_of
from ratecalc.orders.refusals import in_own_terms

from .branch import solve_branch
from .case import BranchProof, UniformArgument, UniformCase
from .exact import Exact, by_allocation, by_equality_case
from .facts import Facts
from .notation import against_one, in_parameters, leading_symbol, leads, shown, signature
from .reduction import OutsideMethod, Reducer, Unbalanced
from .system import System, system_of, with_exponentials_as_variables, with_slack_variables

NO_LARGE = sympy.Dummy("large")
"""Takes the place of the large parameter in a problem where every parameter is alike."""


class TooLittleRoom(Undecided):
    """The bound is within the method, but too near the edge of what can be met."""


def uniform_cases(
    problem: Problem, assumed: Sequence[Relation], focus: sympy.Symbol | None = None
) -> tuple[UniformCase, ...]:
    """Cases of which exactly one applies at any values. `leads` is in `focus` where it can be."""

    def at_sample(sample: Sample) -> _Cases:
        return _Cases(cases_at(problem, assumed, sample, focus))

    found = regimes(at_sample, exponent_assumptions(problem, assumed))
    cases = tuple(case for regime in found for case in _joined(regime))
    if all(case.outcome == "infeasible" for case in cases):
        limits = ", ".join(map(str, (*problem.constraints, *problem.conventions)))
        raise InputError(f"no choice meets all of {limits}")
    return cases


def cases_at(
    problem: Problem,
    assumed: Sequence[Relation],
    sample: Sample,
    focus: sympy.Symbol | None = None,
    prover: Callable[..., BranchProof] = solve_branch,
) -> tuple[UniformCase, ...]:
    """The cases for one regime of the exponents. A stored proof can stand in for the `prover`."""
    solver = _Solver(problem, assumed, Signs(sample, declared_positive(problem, assumed)), focus)
    with in_own_terms([*problem.expressions, *(a - b for a, _, b in assumed)], problem.variables):
        try:
            return solver.cases(prover)
        except OutsideMethod as error:
            raise _in_own_terms(error, problem, solver.meanings) from None


def _in_own_terms(
    error: OutsideMethod, problem: Problem, meanings: Mapping[sympy.Symbol, sympy.Expr]
) -> OutsideMethod:
    """The refusal, naming what was typed. If it is about a variable, that is its hard terms."""
    part = error.part.xreplace(meanings).xreplace(meanings)
    if not isinstance(error, Unbalanced):
        return OutsideMethod(part, error.why)
    own = part.free_symbols & problem.varying
    terms = [t for side in problem.expressions for t in sympy.Add.make_args(side) if t.has(*own)]

    def is_hard(term: sympy.Expr) -> bool:
        inside = [log.args[0] for log in term.atoms(sympy.log)]
        inside += [power.exp for power in term.atoms(sympy.Pow, sympy.exp)]
        return any(argument.has(*own) for argument in inside)

    named = sympy.Add(*dict.fromkeys([*filter(is_hard, terms)] or terms))
    return OutsideMethod(named, error.why.format(" and ".join(sorted(map(plain, own)))))


def declared_positive(problem: Problem, assumed: Sequence[Relation]) -> tuple[sympy.Expr, ...]:
    """Factors such as log(n) and 1 - gamma, which the answer takes to be positive."""
    sides = [side for left, _, right in assumed for side in (left, right)]
    logs = [c for c in positive_constants(sides, ()) if isinstance(c, sympy.log)]
    return tuple(dict.fromkeys([*problem.positive_constants, *logs]))


def exponent_assumptions(problem: Problem, assumed: Sequence[Relation]) -> Assumptions:
    """What z3 is told. It is slow to import, so a convention goes in only if it bears on a sign."""
    sides = [*problem.expressions, *(side for left, _, right in assumed for side in (left, right))]
    parameters = {s for side in sides for s in side.free_symbols} - problem.varying
    steps = {step for side in sides for step in side.atoms(sympy.floor, sympy.ceiling)}
    rational = [(a, op, b) for a, op, b in assumed if is_rational(a - b, steps)]
    signs = [power.exp for side in sides for power in side.atoms(sympy.Pow)]
    signs += [left - right for left, _, right in rational]
    matter = {symbol for part in signs for symbol in part.free_symbols}
    constants = [c for c in problem.positive_constants if c.free_symbols & matter]
    return Assumptions.of(parameters, rational, constants, sides)


@dataclass(frozen=True)
class _Cases:
    cases: tuple[UniformCase, ...]

    def fingerprint(self) -> tuple[Hashable, list[sympy.Expr], Hashable]:
        shape = tuple((c.outcome, c.when, c.is_exact, _skeleton(c.signature)) for c in self.cases)
        return shape, [], tuple(case.signature for case in self.cases)


def _skeleton(signature: object) -> Hashable:
    return tuple(map(_skeleton, signature)) if isinstance(signature, tuple) else None


def _joined(regime: Regime[_Cases]) -> Iterable[UniformCase]:
    """The regime's cases, with the certificates and the worst factors of all its cells."""
    for alike in zip(*(cell.answer.cases for cell in regime.cells), strict=True):
        arguments = [
            replace(argument, when=condition([cell.box]) if alike[1:] else regime.when)
            for cell, case in zip(regime.cells, alike, strict=True)
            for argument in case.certificate
        ]
        yield replace(
            alike[0],
            when=sympy.And(regime.when, alike[0].when),
            lower=_rounded_up(largest(case.lower for case in alike)),
            upper=_rounded_up(largest(case.upper for case in alike)),
            certificate=tuple(arguments),
        )


def _rounded_up(factor: sympy.Expr) -> sympy.Expr:
    """To a whole number with at most two digits that are not 0, if it is a number."""
    if not factor.is_number:
        return factor
    whole = int(sympy.ceiling(factor if factor.is_Rational else factor.evalf(30)))
    unit = 10 ** max(0, Decimal(whole).adjusted() - 1)
    return sympy.Integer(-(-whole // unit) * unit)


def _has_open_edge(proof: BranchProof) -> bool:
    """Whether a condition keeps a log positive. Where it fails, the branch's rows say nothing."""
    return sympy.oo in proof.verified.excesses.values()


def _negated(condition: Boolean) -> Boolean:
    """The opposite, without sympy deciding each comparison anew."""
    if isinstance(condition, sympy.And | sympy.Or):
        dual = sympy.Or if isinstance(condition, sympy.And) else sympy.And
        return dual(*map(_negated, condition.args))
    return condition.negated if condition.is_Relational else ~condition


class _Solver:
    def __init__(
        self,
        problem: Problem,
        assumed: Sequence[Relation],
        signs: Signs,
        focus: sympy.Symbol | None,
    ) -> None:
        problem, self.exponentials = with_exponentials_as_variables(problem)
        self.own_variables, self.signs, self.focus = problem.variables, signs, focus
        self.problem, self.slack = with_slack_variables(problem)
        self.meanings = {**self.exponentials, **self.slack}
        self.reducer = Reducer(self.problem.variables, signs)
        self.facts = Facts.assumed(assumed, self.reducer)
        if self.facts.is_contradictory:
            raise InputError("no positive parameters meet all of the assumptions")

    def cases(self, prover: Callable[..., BranchProof]) -> tuple[UniformCase, ...]:
        if not self.exponentials and (exact := self._exact()):
            return (exact,)
        system = system_of(self.problem, self.slack, self.exponentials, self.signs)
        self.meanings |= system.meanings
        is_tight = system.form.low == system.form.high
        proofs = [prover(rows, system.variables, self.facts, is_tight) for rows in system.branches]
        argument = UniformArgument(
            sympy.true, system.form.low, system.form.high, tuple(proofs), (), system.meanings
        )
        possible = [p for p in proofs if not self._facts_of(p).is_contradictory]
        lowers = {id(proof): proof.verified.lower / system.form.low for proof in possible}
        rivals, lower, beaten = self._undominated(possible, lowers)
        places = {id(proof): index for index, proof in enumerate(proofs)}
        argument = replace(
            argument,
            beaten={places[own]: (places[rival], by) for own, (rival, by) in beaten.items()},
            impossible=tuple(index for key, index in places.items() if key not in lowers),
        )
        usable = [p for p in rivals if not self._with(p, p.elimination.conditions).is_contradictory]
        if (rivals and not usable) or (proofs[1:] and any(map(_has_open_edge, proofs))):
            raise TooLittleRoom(
                "the constraints leave too little room to tell if any choice meets them"
            )
        cases = [
            replace(self._case(proof, system), when=self._wins(proof, rivals), lower=lower)
            for proof in usable
        ]
        none = sympy.And(*map(self._is_out, rivals))
        if not all(proof.verified.is_sharp for proof in rivals):
            others = (none, *(case.when for case in cases))
            cases.append(UniformCase("undecided", sympy.And(*map(_negated, others))))
        cases.append(UniformCase("infeasible", none))
        return tuple(replace(c, certificate=(argument,)) for c in cases if c.when != sympy.false)

    def _with(self, proof: BranchProof, conditions: Iterable[Powers]) -> Facts:
        return Facts(self.reducer, [*proof.facts, *conditions])

    def _facts_of(self, proof: BranchProof) -> Facts:
        """What is true wherever the branch has a feasible choice."""
        return self._with(proof, self._necessary(proof))

    def _necessary(self, proof: BranchProof) -> list[Powers]:
        """Monomials that are at most 1 wherever the branch has a feasible choice."""

        def factored(number: sympy.Expr) -> Powers:
            if number.free_symbols:  # Every base is positive, so (3^(1/q))^p is 3^(p/q).
                joined = sympy.powsimp(sympy.powdenest(number, force=True))
                number = joined.replace(lambda e: e.is_Pow, lambda e: e.base ** sympy.cancel(e.exp))
            return self.reducer.constant(number) if number.is_Rational else Powers.of(number)

        if _has_open_edge(proof):
            return []
        found = []
        for limit, excess in proof.verified.excesses.items():
            margins = limit.only([base for base in limit if isinstance(base, Margin)])
            found.append(limit / margins * factored(formula_of(margins) / excess))
        assumed = self.facts.about(found)
        return [limit for limit in found if not assumed.implies(limit)]

    def _undominated(
        self, proofs: Sequence[BranchProof], lowers: dict[int, sympy.Expr]
    ) -> tuple[list[BranchProof], sympy.Expr, dict[int, tuple[int, sympy.Expr]]]:
        """The branches that may be the least, the lower bound's factor, and what beats the rest."""
        kept, beaten = list(proofs), {}
        for proof in reversed(proofs):
            facts, terms = self._facts_of(proof), proof.elimination.terms
            for rival in (r for r in kept if r is not proof and not r.elimination.conditions):
                factors = [
                    facts.factor(t, terms) if terms else None for t in rival.elimination.terms
                ]
                if None not in factors and (total := sympy.Add(*factors)).is_number and total <= 32:
                    lowers[id(rival)] = largest([lowers[id(rival)], total * lowers[id(proof)]])
                    kept = [other for other in kept if other is not proof]
                    beaten[id(proof)] = id(rival), total
                    break
        return kept, largest([lowers[id(proof)] for proof in kept] or [ONE]), beaten

    def _is_out(self, proof: BranchProof) -> Boolean:
        return sympy.Or(*(against_one(c, ">") for c in self._necessary(proof)))

    def _wins(self, proof: BranchProof, rivals: Sequence[BranchProof]) -> Boolean:
        """Where the branch is feasible and the least. A tie goes to the earlier one."""
        parts = [against_one(limit, "<=") for limit in proof.elimination.conditions]
        operator = "<"
        for rival in rivals:
            if rival is proof:
                operator = "<="
                continue
            mine, theirs = (sympy.Add(*map(shown, p.elimination.terms)) for p in (proof, rival))
            is_less = sympy.Rel(mine, theirs, operator, evaluate=(mine - theirs).is_number)
            if (mine == 0) != (theirs == 0):  # a bound with a term is positive
                is_less = sympy.true if mine == 0 else sympy.false
            parts.append(sympy.Or(self._is_out(rival), is_less))
        return sympy.And(*parts)

    def _case(self, proof: BranchProof, system: System) -> UniformCase:
        terms: Sequence[Powers] = proof.elimination.terms
        if not terms:
            return UniformCase("no minimiser")
        symbol = leading_symbol(terms, self.focus)
        terms = sorted(terms, key=lambda term: -value_of(term[symbol]))
        choice = in_parameters({**proof.choices, **system.replaced}, self.own_variables)
        return UniformCase(
            "optimum",
            terms=tuple(map(shown, terms)),
            choice=dict(starmap(self._in_own_variables, choice.items())),
            upper=proof.verified.upper * system.form.high,
            leads=leads(terms, symbol, self.signs.sample),
            # Only a symbolic exponent can give a second regime to compare with.
            signature=tuple(map(signature, [*terms, *proof.choices.values()]))
            if self.signs.sample.signs
            else (),
        )

    def _in_own_variables(self, name: str, value: sympy.Expr) -> tuple[str, sympy.Expr]:
        """From the choice of u = 2^J to that of J."""
        value = value.xreplace(self.exponentials)
        for u, power in self.exponentials.items():
            if u.name == name:
                base, x = power.as_base_exp()
                return x.name, product(sympy.log(value, evaluate=False), 1 / sympy.log(base))
        return name, value

    def _exact(self) -> UniformCase | None:
        problem, sample = self.problem, self.signs.sample
        outside, inside = problem.formula.as_independent(*problem.variables, as_Add=False)
        total, power = inside.as_base_exp()
        if not (total.is_Add and power.is_Rational and power > 0) or self.signs.of(outside) <= 0:
            outside, total, power = ONE, problem.formula, ONE
        fixed, moving = total.as_independent(*problem.variables, as_Add=True)
        terms = self._monomials(sympy.collect(moving, problem.variables))
        constraints = (*problem.constraints, *problem.conventions)
        sums = [self._monomials(c.small, c.large) for c in constraints]
        if terms is None or None in sums or (fixed != 0 and self.signs.of(fixed) < 0):
            return None
        budgets = [costs for costs in sums if costs and len(costs) > 1]
        limits = [
            costs[0] ** way
            for constraint, costs in zip(constraints, sums, strict=True)
            if costs and len(costs) == 1
            for way in ((1, -1) if constraint.is_equality else (1,))
        ]
        found: Exact | None = None
        if not budgets:
            found = by_equality_case(terms, list(dict.fromkeys(limits)), problem.variables, sample)
        elif len(budgets) == 1 and set(limits) <= set(budgets[0]):
            found = by_allocation(terms, budgets[0], problem.variables, sample)
        if found is None or set(found.choice) != set(problem.variables):
            return None
        parts = (*found.terms, *(sympy.Add.make_args(fixed) if fixed != 0 else ()))
        if (outside, power) != (1, 1):
            parts = (product(outside, sympy.Add(*parts).doit() ** power),)
        argument = UniformArgument(exact=found.proofs, meanings=self.slack)
        choice = {x.name: found.choice[x] for x in self.own_variables}
        return UniformCase(
            "optimum",
            terms=parts,
            choice=choice,
            certificate=(argument,),
            signature=(*parts, *choice.values()),
        )

    def _monomials(self, total: sympy.Expr, over: sympy.Expr = ONE) -> list[Powers] | None:
        """The terms of a sum over a divisor, if each is exactly a product of powers."""
        try:
            terms = [self.reducer.bound(t / over).monomial for t in sympy.Add.make_args(total)]
        except OutsideMethod:  # the general method says why, in the terms as they were typed
            return None
        found = [term for term in terms if term is not None]
        is_plain = not any(isinstance(base, Function) for term in found for base in term)
        return found if is_plain and len({*found}) == len(terms) else None
