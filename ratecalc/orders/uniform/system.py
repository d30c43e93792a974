"""A problem as rows: the terms and limits of each branch, in variables that suit the method."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, product
from operator import methodcaller

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.factored_constants import of_scalar
from ratecalc.orders.algebra.powers import UNIT, Powers
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.problem import Constraint, Problem
from ratecalc.orders.proof.log_lemmas import ONE
from ratecalc.orders.proof.uniform_certificate import (
    Function,
    Margin,
    Row,
    formula_of,
    holds,
    with_value,
)

from .reduction import MAX_BRANCHES, Form, Reducer, Unbalanced


@dataclass(frozen=True)
class System:
    form: Form
    branches: tuple[tuple[Row, ...], ...]
    variables: tuple[sympy.Symbol, ...]
    meanings: Mapping[sympy.Symbol, sympy.Expr]
    """Each new variable, in the user's."""
    replaced: Mapping[sympy.Symbol, Powers]
    """Each of the user's variables that a new one replaces, in the variables here."""


def with_slack_variables(problem: Problem) -> tuple[Problem, dict[sympy.Symbol, sympy.Expr]]:
    """Each factor such as n - x becomes a variable s with x + s <= n.

    That changes nothing if the bound falls as s grows, which `system_of` goes on to check.
    """
    names = _fresh_symbols("s", problem)
    differences = dict(problem.differences)
    for constraint in problem.constraints:  # a bound that is being inverted is a constraint
        inner = replace(problem, formula=constraint.small).differences
        differences |= {d: c for d, c in inner.items() if c in problem.constraints}
    slack = {difference: next(names) for difference in differences}
    if not slack:
        return problem, {}
    budgets = [Constraint(c.small + slack[d], c.large) for d, c in differences.items()]
    kept = [c for c in problem.constraints if c not in differences.values()]
    own = [c.map(lambda side: side.xreplace(slack)) for c in kept]
    variables = (*problem.variables, *slack.values())
    changed = Problem(problem.formula.xreplace(slack), variables, problem.large, (*budgets, *own))
    return changed, {s: difference for difference, s in slack.items()}


def with_exponentials_as_variables(
    problem: Problem,
) -> tuple[Problem, dict[sympy.Symbol, sympy.Expr]]:
    """u = 2^J takes the place of a variable J that occurs only in exponents, caps and floors."""
    meanings = {}
    for x in problem.variables:
        atoms = {atom for part in problem.expressions for atom in part.atoms(sympy.Pow, sympy.exp)}
        powers = {atom: atom.as_base_exp() for atom in atoms if atom.exp.has(x)}
        bases = [base for base, _ in powers.values()]
        if len(powers) < 2 or not all(base.is_number and base > 1 for base in bases):
            continue
        u, unit, in_u = next(_fresh_symbols("u", problem)), min(bases, key=float), {}
        for atom, (base, exponent) in powers.items():
            fixed, moving = sympy.expand_mul(exponent).as_independent(x, as_Add=True)
            slope = sympy.factor_terms(moving) / x * sympy.log(base, unit)
            if not slope.has(*problem.variables, sympy.log):
                in_u[atom] = base**fixed * u**slope
        constraints = []
        for c in problem.constraints:
            if x in (c.small, c.large) and not (c.small * c.large / x).has(*problem.variables):
                c = c.map(partial(sympy.Pow, unit))
            constraints.append(c.map(methodcaller("xreplace", {**in_u, unit**x: u})))
        variables = tuple(u if y == x else y for y in problem.variables)
        changed = Problem(problem.formula.xreplace(in_u), variables, problem.large, (*constraints,))
        if not any(part.has(x) for part in changed.expressions):
            problem, meanings[u] = changed, unit**x
    return problem, meanings


def system_of(
    problem: Problem,
    slack: Mapping[sympy.Symbol, sympy.Expr],
    exponentials: Mapping[sympy.Symbol, sympy.Expr],
    signs: Signs,
) -> System:
    reducer = Reducer(problem.variables, signs)
    form = reducer.bound(problem.formula)
    terms = [tuple(Row(monomial, True) for monomial in branch) for branch in form.branches]
    constraints = (*problem.constraints, *problem.conventions)
    limits = [_limit_branches(constraint, reducer) for constraint in constraints]
    # Any positive J has 2^J above 1. The choice keeps it at least 2, so that J is not 0.
    two = sympy.Integer(2)
    floors = [u for u in exponentials if not any(_is_floor(c, u, reducer) for c in constraints)]
    limits += [[(Row(reducer.constant(two) / Powers.of(u), False, two),)] for u in floors]
    for s, difference in slack.items():
        own = list(slack).index(s)
        others = [branches for index, branches in enumerate(limits) if index != own]
        for row in (row for part in (terms, *others) for branch in part for row in branch):
            is_under = any(holds(base, s) for base in row.monomial.without([s]))
            if is_under or signs.sample.sign(row.monomial[s]) > 0:
                raise Undecided(
                    f"the bound may rise with {plain(difference)}, which is outside the method "
                    "for all parameters"
                )
    branches = [tuple(dict.fromkeys(sum(picked, ()))) for picked in product(terms, *limits)]
    if len(branches) > MAX_BRANCHES:
        raise Undecided(f"the minima and sums give more than {MAX_BRANCHES} branches")
    system = System(form, tuple(branches), problem.variables, {**exponentials, **slack}, {})
    return _with_one_variable_in_each_function(system, _fresh_symbols("z", problem))


def _is_floor(constraint: Constraint, u: sympy.Symbol, reducer: Reducer) -> bool:
    """Whether the constraint keeps u above 1."""
    base, exponent = constraint.small.as_base_exp()
    if constraint.large != u or not base.is_number or exponent.has(*reducer.variables):
        return False
    return bool(base > 1) and reducer.signs.of(exponent) > 0


def _limit_branches(constraint: Constraint, reducer: Reducer) -> list[tuple[Row, ...]]:
    small, large = reducer.form(constraint.small), reducer.form(constraint.large)
    ratio = reducer.quotient(small, large)
    if constraint.is_equality:
        if ratio.monomial is None or any(isinstance(b, Function) for b in ratio.monomial):
            raise Undecided(f"the equality {constraint} is not one of products of powers")
        return [(Row(ratio.monomial, False), Row(ratio.monomial**-1, False))]
    return [
        tuple(row for monomial in branch for row in _limit_rows(monomial, ratio, reducer))
        for branch in ratio.branches
    ]


def _limit_rows(monomial: Powers, ratio: Form, reducer: Reducer) -> list[Row]:
    """Rows that are enough for the constraint, each with the factor by which it is not needed."""
    excess = ratio.high / ratio.low
    exponentials = [b for b in monomial if isinstance(b, Function) and b.kind == "exp"]
    if not exponentials:
        return [Row(monomial * _margin(ratio.high), False, excess)]
    exponential, rest = exponentials[0], monomial.without(exponentials[:1])
    if any(holds(base, x) for base in rest for x in reducer.variables):
        inside = formula_of(exponential.argument)
        raise Unbalanced(inside, "a variable stands beside the exponential of {}")
    # r exp(-g) <= 1 says g >= log r. A factor in r is one in log r only while r is at least 2.
    power = monomial[exponential]
    way = reducer.signs.sample.sign(power)
    reach = (rest * reducer.constant(ratio.low if way < 0 else ratio.high)) ** -way
    if formula_of(reach).is_number and formula_of(reach) < 2:
        why = "the exponential of {} is too near its limit for a constant factor to hold"
        raise Unbalanced(formula_of(exponential.argument), why)
    log = Powers.of(sympy.log(formula_of(reach)))
    limit = (exponential.argument * of_scalar(power * way) / log) ** way
    stretch = 1 + sympy.log(excess) / sympy.log(2)
    stretch = sympy.ceiling(stretch) if stretch.is_number else stretch
    room = Row(reducer.constant(sympy.Integer(2)) / reach, False, sympy.oo)
    return [Row(limit * _margin(stretch if way < 0 else ONE), False, stretch), room]


def _margin(size: sympy.Expr) -> Powers:
    return UNIT if size == 1 else Powers.of(Margin(size))


def _with_one_variable_in_each_function(system: System, names: Iterator[sympy.Symbol]) -> System:
    """For exp(-mu eta T) over eta and T, z = eta T takes the place of one of them."""
    bases = (base for branch in system.branches for row in branch for base in row.monomial)
    for function in [base for base in bases if isinstance(base, Function)]:
        moving = function.argument.only(system.variables)
        if len(moving) > 1:
            if system.replaced:
                held = formula_of(moving).xreplace(system.meanings)
                raise Unbalanced(held, "{} are joined in more than one way")
            x, z = next(x for x in system.variables if x in moving), next(names)
            value = (Powers.of(z) / moving.without([x])) ** (1 / moving[x])
            changed = replace(
                system,
                branches=tuple(_with(branch, x, value) for branch in system.branches),
                variables=tuple(z if y == x else y for y in system.variables),
                meanings={**system.meanings, z: formula_of(moving)},
                replaced={x: value},
            )
            return _with_one_variable_in_each_function(changed, names)
    return system


def _with(rows: Sequence[Row], x: sympy.Symbol, value: Powers) -> tuple[Row, ...]:
    return tuple(replace(row, monomial=with_value(row.monomial, x, value)) for row in rows)


def _fresh_symbols(letter: str, problem: Problem) -> Iterator[sympy.Symbol]:
    taken = {symbol.name for part in problem.expressions for symbol in part.free_symbols}
    names = (f"{letter}_{index}" if index else letter for index in count())
    return (sympy.Symbol(name) for name in names if name not in taken)
