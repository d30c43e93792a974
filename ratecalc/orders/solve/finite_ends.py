"""A variable that tends to a finite end, as gamma does to 1 in B/(1 - gamma) + T sqrt(1 - gamma).

Its order says nothing, so the problem is posed again with the gap 1 - gamma as the variable. That
is a change of variable over the whole domain, so the certificate is one for the bound as typed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, islice
from typing import Any

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.aliases import Alias, replaced, solved_for_its_name, unaliased
from ratecalc.formulas.evaluate import value_at
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.factored_constants import product
from ratecalc.orders.algebra.growth import Scale
from ratecalc.orders.algebra.scalars import expanded
from ratecalc.orders.algebra.series import Expander
from ratecalc.orders.algebra.signs import by_sign
from ratecalc.orders.problem import Constraint, Problem

from .case import Case

Values = dict[sympy.Symbol, sympy.Expr]
_MAX_TRIALS = 8


def near_finite_ends(problem: Problem, scale: Scale, solve: Callable[[Problem], Case]) -> Case:
    """Raises Undecided unless the bound is solved in the gaps of some of its variables."""
    for gaps in islice(_sets_of_gaps(problem), _MAX_TRIALS):
        with suppress(Undecided):
            in_gaps, values = posed_in_gaps(problem, gaps, scale)
            return _for_own_variables(solve(in_gaps), in_gaps, values, scale)
    raise Undecided("no variable was shown to tend to a finite end")


def _sets_of_gaps(problem: Problem) -> Iterator[Sequence[sympy.Expr]]:
    """Differences that each hold one variable of their own, the plainest first."""
    if any(isinstance(x, Alias) for x in problem.variables):
        return
    held = {gap: gap.free_symbols & {*problem.variables} for gap in problem.differences}
    gaps = sorted((g for g in held if len(held[g]) == 1), key=lambda g: (g.count_ops(), str(g)))
    for size in range(1, len(problem.variables) + 1):
        for picked in combinations(gaps, size):
            if len(set().union(*(held[gap] for gap in picked))) == size:
                yield picked


def posed_in_gaps(
    problem: Problem, gaps: Sequence[sympy.Expr], scale: Scale
) -> tuple[Problem, Values]:
    """The same problem with each gap in its variable's place, and those variables in the gaps."""
    aliases = {gap: Alias(str(gap), gap) for gap in gaps}
    values, limits, variables = {}, [], list(problem.variables)
    for gap, alias in aliases.items():
        (x,) = gap.free_symbols.intersection(problem.variables)
        end, moving = gap.as_independent(x, as_Add=True)
        factor, shape = moving.as_independent(x, as_Add=False)
        way = Expander(scale).leading(factor).sign
        is_monomial = shape.as_base_exp()[0] == x and shape.as_base_exp()[1].is_Rational
        if not is_monomial or way * Expander(scale).leading(end).sign >= 0:
            raise Undecided(f"{plain(gap)} is no distance from an end")
        values[x] = solved_for_its_name(shape, way * (alias - end) / (way * factor))
        limits += [Constraint(alias, end)] if way < 0 else []  # x is positive
        variables[variables.index(x)] = alias

    def rewritten(formula: sympy.Expr) -> sympy.Expr:
        formula = formula.xreplace(aliases)
        for x, value in values.items():
            formula = replaced(formula, x, value)
        return formula.replace(lambda part: part.is_Add, partial(_factored, [*aliases.values()]))

    own = [problem.differences[gap] for gap in gaps]
    for given in (*problem.constraints, *(c for c in problem.conventions if c not in own)):
        limits += _with_positive_sides(given.map(rewritten), variables, scale)
    constraints = tuple(dict.fromkeys(limits))
    posed = Problem(rewritten(problem.formula), tuple(variables), problem.large, constraints)
    known = {expanded(c.large - c.small) for c in problem.conventions}
    for convention in posed.conventions:  # a new one must not narrow the domain
        room = expanded(unaliased(convention.large - convention.small))
        if by_sign(room)[1] != 0 and room not in known:
            raise Undecided(f"{convention} may fail")
    return posed, values


def _factored(gaps: Sequence[sympy.Symbol], total: sympy.Expr) -> sympy.Expr:
    """v (2 - v) for 1 - (1 - v)^2, whose leading terms would cancel."""
    for v in gaps if by_sign(total)[1] != 0 else ():
        if total.is_polynomial(v) and total.xreplace({v: sympy.S.Zero}) == 0:
            return v * expanded(total / v)
    return total


def _with_positive_sides(
    constraint: Constraint, variables: Sequence[sympy.Symbol], scale: Scale
) -> list[Constraint]:
    """With v for 1 - gamma, gamma <= 9/10 becomes 1/10 <= v, and gamma <= 2 is left out."""
    room = constraint.large - constraint.small
    room = expanded(room) if room.is_polynomial(*variables) else room
    fixed, moving = room.as_independent(*variables, as_Add=True)
    large, small = by_sign(moving)
    if (sign := Expander(scale).leading(fixed).sign) != 0:
        large, small = (large + fixed, small) if sign > 0 else (large, small - fixed)
    if large == 0 or (small == 0 and constraint.is_equality):
        raise Undecided(f"no choice meets {constraint}")
    if small != 0:
        return [Constraint(small, large, constraint.is_equality)]
    factors = (
        term.as_independent(*variables, as_Add=False)[0] for term in sympy.Add.make_args(large)
    )
    is_met = large.is_polynomial(*variables) and all(
        Expander(scale).leading(k).sign > 0 for k in factors
    )
    return [] if is_met else [constraint]


def with_own_variables(
    point: Mapping[str, Any], in_gaps: Problem, size: sympy.Expr
) -> dict[str, Any]:
    """A point in numbers, with gamma beside 1 - gamma."""
    found = dict(point)
    for gap in (x for x in in_gaps.variables if isinstance(x, Alias)):
        meaning = gap.meaning.xreplace({in_gaps.large: size})
        (x,) = meaning.free_symbols
        found[x.name] = value_at(solved_for_its_name(meaning, gap), {gap: point[gap.name]})
    return found


def _in_full(value: sympy.Expr, case: Case) -> sympy.Expr:
    """1 - v at the choice of v, whose constant stays in one piece."""
    (v,) = (v for v in value.atoms(Alias) if v.name in case.choice)
    constant = case.constants and case.constants.choice.get(v.name)
    end, moving = value.as_independent(v, as_Add=True)
    is_plain = v.name not in {*case.example, *case.minimiser} and not case.reducible
    if constant and is_plain and moving in (v, -v):
        return end + product(moving / v, constant, case.choice[v.name].expression)
    return value.xreplace({v: case.in_full(v.name)})


def _for_own_variables(case: Case, in_gaps: Problem, values: Values, scale: Scale) -> Case:
    """The case, with a choice for each variable beside that for its gap."""
    if case.reason:
        raise Undecided(case.reason)
    for gap in (v for v in in_gaps.variables if isinstance(v, Alias)):
        closes = -1 in (case.direction.get(gap), case.falls_towards.get(gap.name))
        if closes and not in_gaps.formula.xreplace({gap: sympy.S.Zero}).has(sympy.zoo, sympy.nan):
            raise Undecided(f"the bound may be least at {gap} = 0, which its order leaves out")
    if case.rate is None:
        return replace(case, in_gaps=in_gaps)
    example = {x.name: _in_full(value, case) for x, value in values.items()}
    leads = {name: Expander(scale).leading(value) for name, value in example.items()}
    if any(lead.sign <= 0 for lead in leads.values()):
        raise Undecided("the choice is not positive")
    rest = case.reducible and _for_own_variables(case.reducible, in_gaps.reducible, values, scale)
    return replace(
        case,
        choice={**case.choice, **{x: scale.tower.order(lead.growth) for x, lead in leads.items()}},
        example={**case.example, **example},
        reducible=rest,
        in_gaps=in_gaps,
    )
