"""Solves a tail bound for its deviation or its sample size: in order, and exactly if it can."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import sympy

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.aliases import Alias
from ratecalc.formulas.printing import plain

from .algebra.assumptions import Relation, signed
from .algebra.factored_constants import product
from .problem import Problem
from .uniform.answer import NO_LARGE, uniform_cases
from .uniform.case import UniformCase
from .uniform.elasticity import is_positive
from .uniform.tails import InLogs, in_logs

if TYPE_CHECKING:
    from .solve.case import Case


@dataclass(frozen=True)
class ExactSize:
    """The least size itself, and the choice of what is tuned at which it is reached."""

    value: sympy.Expr
    choice: Mapping[str, sympy.Expr] = field(default_factory=dict)
    minimised: tuple[Problem, Case] | None = None
    """If something is tuned: the size that is enough at each choice, and its checked minimum."""


@dataclass(frozen=True)
class TailAnswer:
    """How a tail bound was solved. `cases` are those of `logs.problem`."""

    logs: InLogs
    cases: tuple[UniformCase, ...] = ()
    exact: ExactSize | None = None
    minimised: tuple[Problem, Case] | None = None
    """An exponent that was minimised before logs were taken, as in Bennett's Chernoff bound."""

    def in_full(self, case: UniformCase) -> UniformCase:
        """With the best choice in the exponent, at the size that the case chooses."""
        if not (self.minimised and case.choice):
            return case
        size = self.logs.problem.formula
        best = self.minimised[1].minimiser
        tuned = {
            name: value.xreplace({size: case.choice[size.name]}) for name, value in best.items()
        }
        return replace(case, choice={**tuned, **case.choice})

    @property
    def uniform(self) -> tuple[UniformCase, ...]:
        return tuple(map(self.in_full, self.logs.in_full(self.cases)))


def typed_bases(formula: sympy.Expr) -> list[sympy.Expr]:
    """The e n/d of (e n/d)^d, which is lost once d has a value."""
    return sorted(
        (p.base for p in formula.atoms(sympy.Pow) if p.base.free_symbols and p.exp.free_symbols),
        key=str,
    )


def reduced_tail(
    problem: Problem, facts: Sequence[Relation], bases: Sequence[sympy.Expr], minimise_first: bool
) -> TailAnswer:
    """The problem in logs, not yet solved. Raises Undecided if the bound is no tail bound."""
    if any(part.has(*signed(facts)) for part in problem.expressions):
        raise Undecided("a parameter may be negative")
    if not minimise_first:
        return TailAnswer(in_logs(problem, bases, problem.conventions))
    (bound, *others), (*tuned, size) = problem.constraints, problem.variables
    fixed, moving = bound.small.as_independent(*tuned, as_Add=False)
    is_tied = problem.conventions or any(size in c.free_symbols for c in others)
    if is_tied or not isinstance(moving, sympy.exp):
        raise Undecided("the bound is no Chernoff bound")
    exponent = Problem(moving.exp, tuple(tuned), NO_LARGE, tuple(others))
    best = _exact_minimum(exponent, facts)
    assert best.minimum is not None
    value = best.minimum.value
    if not (rate := sympy.expand_mul(-value / size)).has(size):  # its terms would be set apart
        value = -product(size, sympy.factor_terms(rate))
    least = replace(bound, small=fixed * sympy.exp(value))
    untuned = replace(problem, variables=(size,), constraints=(least,))
    return TailAnswer(in_logs(untuned, bases, ()), minimised=(exponent, best))


def solved_tail(
    problem: Problem,
    facts: Sequence[Relation],
    bases: Sequence[sympy.Expr],
    focus: sympy.Symbol | None,
) -> TailAnswer | None:
    """None unless the first constraint is a tail bound whose logs are within the method."""
    for minimise_first in (False, True)[: len(problem.variables)]:
        with suppress(Undecided, InputError):
            found = reduced_tail(problem, facts, bases, minimise_first)
            cases = uniform_cases(found.logs.problem, found.logs.given(facts), focus)
            is_known = cases[0].is_exact or any(case.outcome != "optimum" for case in cases)
            exact = None if is_known else exact_size(found.logs, facts)
            return replace(found, cases=cases, exact=exact)
    return None


def exact_size(logs: InLogs, facts: Sequence[Relation]) -> ExactSize | None:
    """The root of the one inequality, where that says just what the bound does."""
    (limit, *others), (*tuned, size) = logs.problem.constraints, logs.problem.variables
    if logs.steps[1:] or logs.factor != 1 or logs.problem.conventions:
        return None
    with suppress(Undecided):
        if not tuned and {*others} <= {*logs.domain}:
            return ExactSize(_under_one_root(_root(limit.small, limit.large, size)))
        fixed, moving = (limit.large - limit.small).as_independent(size, as_Add=True)
        slope = sympy.factor_terms(moving) / size
        is_linear = not slope.has(size) and limit.large.as_independent(size, as_Add=True)[0] == 0
        is_linear &= not (logs.domain and slope.has(sympy.Add))  # its roots would be slow to check
        if tuned and is_linear and not any(size in c.free_symbols for c in others):
            # -fixed is positive, so the size is enough only where the slope is too.
            needed = Problem(-fixed / slope, tuple(tuned), NO_LARGE, tuple(others))
            needed, values = _without_pole(needed)
            best = _exact_minimum(needed, facts)
            assert best.minimum is not None
            found = {x: best.minimiser[x.name] for x in needed.variables}
            choice = {x.name: _under_one_root(values.get(x, x).xreplace(found)) for x in tuned}
            return ExactSize(_under_one_root(best.minimum.value), choice, (needed, best))
    return None


def _without_pole(problem: Problem) -> tuple[Problem, dict[sympy.Symbol, sympy.Expr]]:
    """In x/(1 - c x), which takes every positive value, Bernstein's exponent is a sum of powers."""
    (x, *more), limits = problem.variables, problem.constraints
    if more or len(limits) != 1 or limits[0] not in problem.differences.values():
        return problem, {}
    if (c := limits[0].ratio / x).has(x) or not is_positive(c):
        return problem, {}
    odds = Alias(plain(x / (1 - c * x)), x / (1 - c * x))
    formula = sympy.expand(sympy.cancel(problem.formula.xreplace({x: odds / (1 + c * odds)})))
    return Problem(formula, (odds,), NO_LARGE), {x: 1 / (c + 1 / odds)}


def _under_one_root(formula: sympy.Expr) -> sympy.Expr:
    """sqrt(2 v/n), where sympy writes sqrt(2) sqrt(v)/sqrt(n)."""
    if formula.is_Add or (formula.is_Pow and formula.exp == -1):
        return formula.func(*map(_under_one_root, formula.args), evaluate=False)
    factors = sympy.Mul.make_args(formula)
    roots = [f for f in factors if f.is_Pow and abs(f.exp) == sympy.S.Half]
    if len(roots) < 2:
        return formula
    roots += [f for f in factors if f.is_Rational and f > 0]
    root = sympy.sqrt(sympy.Mul(*(f**2 for f in roots)), evaluate=False)
    return product(*(f for f in factors if f not in roots), root)


def _exact_minimum(problem: Problem, facts: Sequence[Relation]) -> Case:
    from .minima.answer import minimum_cases  # few bounds need it

    cases = minimum_cases(problem, facts, may_expand=False)
    minimum = cases[0].minimum if len(cases) == 1 else None
    if minimum is None or minimum.claim != "equality" or cases[0].when != sympy.true:
        raise Undecided("the minimum has no one closed form")
    return cases[0]


def _root(level: sympy.Expr, gain: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """The least x with level <= gain, if that says a x^2k >= b x^k + c, or several such things."""
    fixed, moving = gain.as_independent(x, as_Add=False)
    if isinstance(moving, sympy.Min) and not level.has(x):
        return sympy.Max(*(_root(level, fixed * part, x) for part in moving.args), evaluate=False)
    logs = {log: sympy.Dummy() for log in level.atoms(sympy.log) if not log.has(x)}
    top, bottom = sympy.together((gain - level).xreplace(logs)).as_numer_denom()
    terms = sympy.collect(sympy.expand(top), x, evaluate=False)
    powers = {
        (sympy.S.Zero if part == 1 else part.as_base_exp()[1]): k for part, k in terms.items()
    }
    is_plain = all(part == 1 or part.as_base_exp()[0] == x for part in terms)
    is_plain &= all(p.is_Rational and not k.has(x) for p, k in powers.items())
    if is_plain and is_positive(bottom) and len(powers) in (2, 3):
        lowest, *_, highest = sorted(powers)
        a, middle = powers[highest], (lowest + highest) / 2
        b, c = (sympy.factor(-powers.get(power, 0) / a) for power in (middle, lowest))
        is_root = is_positive(a) and is_positive(c) and {*powers} <= {lowest, middle, highest}
        if is_root and (b == 0 or is_positive(b)):
            inner, power = (c, 1) if b == 0 else (b / 2 + sympy.sqrt(b**2 / 4 + c), 2)
            root = inner ** (power / (highest - lowest))
            return root.xreplace({dummy: log for log, dummy in logs.items()})
    raise Undecided("the inequality has no root in closed form")
