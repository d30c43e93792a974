"""What a page of the user's own is about: the answer of `balance`, or of `derive`."""

from __future__ import annotations

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sympy

from ratecalc.errors import InputError
from ratecalc.formulas.opaque import Quantity
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.assumptions import Assumptions, Relation, is_rational
from ratecalc.orders.balance import Balance
from ratecalc.orders.problem import Problem
from ratecalc.orders.solve.case import Case
from ratecalc.orders.uniform.answer import NO_LARGE
from ratecalc.orders.uniform.case import UniformCase
from ratecalc.render.document import Block, Display, Heading, Paragraph, math, say
from ratecalc.render.prose import condition
from ratecalc.render.views.bounds import balance as balance_view
from ratecalc.render.views.bounds import derived as derived_view
from ratecalc.theory.chains.derive import Derived


@dataclass(frozen=True)
class SolvedProblem:
    """A problem with its answers. A chain has several if its steps change with an exponent."""

    problem: Problem
    cases: Sequence[Case]
    uniform: Sequence[UniformCase]
    is_lower: bool = False
    """Whether the problem is the reciprocal of a lower bound, of which only orders are shown."""


@dataclass(frozen=True)
class Subject:
    title: str
    opening: Sequence[Block]
    closing: Sequence[Block]
    command: str
    solutions: Sequence[SolvedProblem]
    values: Mapping[sympy.Symbol, sympy.Expr]
    facts: Sequence[Relation]
    """The assumptions, with the values put in."""
    settable: frozenset[sympy.Symbol]
    """The parameters that the command takes in --set."""
    derived: Derived | None = None

    @property
    def cases(self) -> list[Case]:
        return [case for solution in self.solutions for case in solution.cases]

    @property
    def large(self) -> sympy.Symbol | None:
        """None if the answer is for all values of all parameters alone."""
        large = self.solutions[0].problem.large
        return None if large == NO_LARGE else large

    @property
    def variables(self) -> tuple[sympy.Symbol, ...]:
        return self.solutions[0].problem.variables

    @cached_property
    def formulas(self) -> list[sympy.Expr]:
        return [part for each in self.solutions for part in each.problem.expressions]

    @cached_property
    def parameters(self) -> set[sympy.Symbol]:
        sides = (side for left, _, right in self.facts for side in (left, right))
        symbols = {x for formula in (*self.formulas, *sides) for x in formula.free_symbols}
        return (symbols | self.settable) - {*self.variables, self.large}

    @cached_property
    def _positive_constants(self) -> list[sympy.Expr]:
        problems = [each.problem for each in self.solutions]
        return [*dict.fromkeys(c for problem in problems for c in problem.positive_constants)]

    @cached_property
    def assumptions(self) -> Assumptions:
        rational = [fact for fact in self.facts if is_rational(fact[0] - fact[2])]
        return Assumptions.of(self.parameters, rational, self._positive_constants)

    @cached_property
    def conditions(self) -> list[sympy.Rel]:
        """The assumptions and the conventions, one by one and as they were stated."""
        positive = [x for x in self.assumptions.parameters if x in self.assumptions.positive]
        stated = [
            *((x, ">", sympy.S.Zero) for x in positive),
            *(fact for fact in self.facts if not (fact[0] - fact[2]).is_number),
            *((constant, ">", sympy.S.Zero) for constant in self._positive_constants),
        ]
        unique: dict[object, sympy.Rel] = {}
        for left, sign, right in stated:
            each = sympy.Rel(left, right, "==" if sign == "=" else sign, evaluate=False)
            key = (right - left, sign.replace("<", ">")) if "<" in sign else (left - right, sign)
            unique.setdefault(key, each)
        return [*unique.values()]


def of_bound(result: Balance) -> Subject:
    problem, values = result.problem, result.values
    *opening, conventions = balance_view.document(replace(result, cases=(), uniform=()), False)
    facts = [(a.xreplace(values), sign, b.xreplace(values)) for a, sign, b in result.assumed]
    in_bound = {x for part in problem.expressions for x in part.free_symbols}
    title = "A bound and its regimes" if problem.large != NO_LARGE else "A bound for all values"
    solutions = [SolvedProblem(problem, result.cases, result.uniform)]
    settable = frozenset(in_bound - problem.varying)
    return Subject(
        title, opening, [conventions], _command(result), solutions, values, facts, settable
    )


def _command(result: Balance) -> str:
    """The matching command. It needs no --assume, since the sliders set every parameter."""
    problem = result.problem
    # Opaque quantities go by their Python names, as plain text can't hold their LaTeX.
    symbols = {x for part in problem.expressions for x in part.free_symbols}
    names = {x: sympy.Symbol(x.name) for x in symbols if isinstance(x, Quantity)}
    limits = (c.map(lambda side: side.xreplace(names)) for c in problem.constraints)
    words = ["--over", ",".join(x.name for x in problem.variables)]
    if not result.cases:
        words.append("--uniform")
    elif problem.large != NO_LARGE and problem.large.name != "n":
        words += ["--large", problem.large.name]
    words += (word for constraint in limits for word in ("--subject-to", str(constraint)))
    formula = plain(problem.formula.xreplace(names), problem.large)
    return shlex.join(["ratecalc", "balance", formula, *words])


def of_chain(result: Derived, name: str, macros: object) -> Subject:
    chain, source = result.chain, result.source
    if not (result.cases or result.uniform):
        raise InputError(
            f"the chain has no rate in {chain.large} and nothing to tune, so nothing to draw"
        )
    opening: list[Block] = []
    solutions = []
    for route in result.routes:
        last = route.composition.result
        where = ["If ", *condition(route.when), ", the"] if result.routes[1:] else "The"
        bound = math(chain.goal, last.operator, last.bound, large=chain.large)
        opening += [say(where, " lemmas give"), Display(bound)]
        problem = route.problem if result.cases else replace(route.problem, large=NO_LARGE)
        uniform = route.uniform if result.uniform and not route.is_lower else ()
        solutions.append(SolvedProblem(problem, route.cases, uniform, route.is_lower))
    if not any(each.cases or each.uniform for each in solutions):
        raise InputError(f"a lower bound is drawn only as a rate, and this one lacks {chain.large}")
    if not all(each.is_lower for each in solutions):
        opening.append(say("The numbers and curves take its hidden constant as 1."))
    steps: list[Block] = derived_view.document(result, explain=False)[bool(source.title) :]
    if source.unverified:
        opening.append(Paragraph("Unverified: the chain's source was not read first-hand."))
    words = ["ratecalc", "derive", name]
    words += ["--macros", os.fspath(macros)] if isinstance(macros, str | os.PathLike) else []
    words += (
        word for x, value in chain.values.items() for word in ("--set", f"{x}={plain(value)}")
    )
    used = {x for lemma in chain.lemmas if lemma not in result.unused for x in lemma.symbols}
    return Subject(
        source.title or "A chain of lemmas",
        opening,
        [Heading("The derivation"), *steps],
        shlex.join(words),
        solutions,
        chain.values,
        chain.assumed,
        frozenset(used & chain.open_parameters),
        result,
    )
