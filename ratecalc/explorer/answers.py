"""The engine's answers for the user's bound, as trees for the scripts and as text for the page."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from ratecalc.formulas.aliases import solved_for_its_name
from ratecalc.orders.algebra.signs import by_sign
from ratecalc.orders.problem import Problem
from ratecalc.orders.solve.case import Case
from ratecalc.orders.uniform.answer import NO_LARGE, declared_positive
from ratecalc.orders.uniform.case import UniformCase
from ratecalc.render import prose
from ratecalc.render.document import Heading, Line, math
from ratecalc.render.views.bounds import case as case_view
from ratecalc.render.views.bounds import uniform as uniform_view
from ratecalc.render.views.bounds.lemma import Question
from ratecalc.render.views.minima.minimum import value_of

from . import statement, trees
from .markup import parts
from .model import Passage, assumption
from .subject import SolvedProblem, Subject
from .trees import order, tree

_NO_OPTIMUM = {
    "no minimiser": "the bound has no minimiser",
    "infeasible": "no choice meets the constraints",
    "undecided": "it is not decided",
}


def _in_orders(case: Case) -> Case:
    """Without the formula of its minimum, if orders say how the choice moves.

    The formula stands with the regime. With values put in, it would hide the exponents.
    """
    moves = case.reducible or any(any(each.exponents) for each in case.choice.values())
    is_proved = case.is_by_calculus and case.certificate
    return replace(case, minimum=None, minimiser={}) if moves and is_proved else case


def inner(case: Case) -> Case:
    """The answer that the charts show. Beside a constant term it is for the rest of the bound."""
    case = _in_orders(case)
    return case if case.minimum else case.reducible or case


def problem(solution: SolvedProblem, large: sympy.Symbol | None) -> dict[str, Any] | None:
    if solution.is_lower:
        return None
    posed = solution.problem
    formula, limits = posed.formula, (*posed.constraints, *posed.conventions)
    moving = (
        formula.as_independent(*posed.variables, as_Add=True)[1] if posed.variables else formula
    )
    steps = (s for part in posed.expressions for s in part.atoms(sympy.floor, sympy.ceiling))
    return {
        "bound": tree(formula),
        # In floats, a large constant term would hide all that the variables change. In
        # 1 - exp(-x) it is what keeps the rest positive, so it stays.
        "moving": tree(moving) if by_sign(formula)[1] == 0 else None,
        "has_steps": any(step.has(*posed.variables) for step in steps),
        "reducible": tree(posed.reducible.formula),
        "constant": tree(posed.constant_term),
        "terms": [
            {
                "line": parts(math(term, large=large)),
                "formula": tree(term),
                "is_constant": not term.has(*posed.varying),
            }
            for term in sympy.Add.make_args(formula)
        ],
        "limits": [{"ratio": tree(c.ratio), "is_equality": c.is_equality} for c in limits],
        "solved": [*_solved(posed)],
        "gaps": [*_gaps(posed)],
    }


def _gaps(posed: Problem) -> Iterator[dict[str, Any]]:
    """Each factor such as 1 - gamma, and its one variable where the factor has a given value."""
    given, powers = sympy.Symbol("gap-value"), posed.formula.atoms(sympy.Pow)
    for gap in posed.differences:
        held = [x for x in posed.variables if gap.has(x)]
        end, moving = gap.as_independent(*held, as_Add=True)
        factor, shape = moving.as_independent(*held, as_Add=False)
        if len(shape.free_symbols) == 1 and (
            variable := solved_for_its_name(shape, (given - end) / factor)
        ):
            yield {
                "index": posed.variables.index(held[0]),
                "line": parts(math(gap)),
                "formula": tree(gap),
                "variable": tree(variable),
                "is_pole": any(p.base == gap and p.exp.is_negative for p in powers),
            }


def _solved(posed: Problem) -> Iterator[dict[str, Any]]:
    """Each variable that an equality gives in the others, which spares the search a dimension."""
    for limit, constraint in enumerate(posed.constraints):
        for index, x in enumerate(posed.variables if constraint.is_equality else ()):
            rest, power = constraint.ratio.as_independent(x, as_Add=False)
            base, exponent = power.as_base_exp()
            if base == x and exponent.is_Rational:
                yield {"limit": limit, "index": index, "formula": tree(rest ** (-1 / exponent))}


def regimes(subject: Subject) -> list[dict[str, Any]]:
    """The cases of the answer or, if it has none, those for all values."""
    found = []
    for index, solution in enumerate(subject.solutions):
        cases: list[Case | UniformCase] = [*(solution.cases if subject.cases else solution.uniform)]
        for case in cases:
            regime = {"problem": index, "when": trees.condition(case.when)}
            regime["line"] = parts(prose.condition(case.when))
            if isinstance(case, Case):
                found.append(regime | _of_case(case, solution, subject))
            else:
                found.append(regime | _for_all_values(case, solution))
    return found


def _of_case(case: Case, solution: SolvedProblem, subject: Subject) -> dict[str, Any]:
    case = _in_orders(case)
    rest, posed = inner(case), solution.problem
    is_chosen = {x.name for x in posed.variables} <= {*rest.choice, *rest.minimiser, *rest.example}
    if rest.outcome != "optimum" or not is_chosen:
        return {"reason": rest.reason or _NO_OPTIMUM.get(rest.outcome, _NO_OPTIMUM["no minimiser"])}
    found = {
        "is_reducible": rest is not case,
        "rate": rest.rate and order(rest.rate),
        "choice": [tree(case.in_full(x.name)) for x in posed.variables],
        "statement": statement.of_case(case, posed, is_derived=subject.derived is not None),
    }
    if case.minimum:
        line = parts(value_of(replace(case.minimum, remainder=None), posed))
        found["value"] = {"formula": tree(case.minimum.value), "line": line}
    return found


def _for_all_values(case: UniformCase, solution: SolvedProblem) -> dict[str, Any]:
    if case.outcome != "optimum":
        return {"reason": _NO_OPTIMUM[case.outcome]}
    variables = {x.name: x for x in solution.problem.variables}
    chosen: dict[sympy.Symbol, sympy.Expr] = {}
    for name, value in case.choice.items():  # a long choice holds the variables before it
        chosen[variables[name]] = value.xreplace(chosen)
    return {
        "choice": [tree(chosen[x]) for x in variables.values()],
        "value": {"formula": tree(sympy.Add(*case.terms)), "line": parts("bound for all values")},
        "statement": statement.of_uniform(case, variables),
    }


def leads(subject: Subject) -> dict[str, Any] | None:
    """The terms of the answer for all parameters, unless it has but one thing to show."""
    cases = [case for solution in subject.solutions for case in solution.uniform]
    terms = [*dict.fromkeys(term for case in cases for term in case.terms)]
    reasons = [*dict.fromkeys(case.outcome for case in cases if case.outcome != "optimum")]
    if not terms or len(terms) + len(reasons) < 2:
        return None
    positive = dict.fromkeys(c for s in subject.solutions for c in _question(s, subject).positive)
    labels: list[Line] = [*map(math, terms), *(_NO_OPTIMUM[outcome] for outcome in reasons)]
    return {
        "terms": [*map(tree, terms)],
        "labels": [*map(parts, labels)],
        "assumed": [assumption(sympy.Gt(c, 0, evaluate=False)) for c in positive],
        "cases": [
            {
                "when": trees.condition(case.when),
                "labels": [*map(terms.index, case.terms)]
                if case.outcome == "optimum"
                else [len(terms) + reasons.index(case.outcome)],
            }
            for case in cases
        ],
    }


def _question(solution: SolvedProblem, subject: Subject) -> Question:
    everything = replace(solution.problem, large=NO_LARGE)
    return Question(everything, subject.facts, declared_positive(everything, subject.facts))


def passages(subject: Subject, has_leads: bool) -> list[Passage]:
    """Each answer as its command reports it. A chain's stand in its derivation."""
    found = []
    cases = [(case, each.problem) for each in subject.solutions for case in each.cases]
    for number, (case, posed) in enumerate(cases, 1):
        named = [f"Regime {number}: ", *prose.condition(case.when)]
        heading = Heading("The optimum" if case.when == sympy.true else named)
        if not subject.derived:
            found.append(Passage(case.when, [heading, *case_view.blocks(case, posed, False)]))
        elif cases[1:]:
            found.append(Passage(case.when, [heading, *statement.bare(case, posed)]))
    for solution in subject.solutions if has_leads or not cases else ():
        question = _question(solution, subject)
        positive = [sympy.Gt(c, 0, evaluate=False) for c in question.positive] if cases else []
        for each in solution.uniform:
            when = sympy.And(each.when, *positive)
            where = [", if ", *prose.condition(when)] if when != sympy.true else []
            blocks = uniform_view.blocks([replace(each, when=sympy.true)], question)
            found.append(Passage(when, [Heading(["For all values", *where]), *blocks]))
    return found
