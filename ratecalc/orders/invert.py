"""The least sample size, or number of steps, at which a bound comes down to a target."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING

import sympy

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.macros import Macros
from ratecalc.formulas.notation import AS_TYPED, Reading
from ratecalc.formulas.printing import plain
from ratecalc.result import Result
from ratecalc.threads import one_at_a_time

from . import inputs
from .algebra.assumptions import Relation
from .algebra.signs import by_sign
from .inputs import Formula, Lets, MacroSource, Name, Reader, Relations, Settings, as_list
from .posing import Posed, require_present
from .problem import Constraint, Problem
from .tail_bounds import TailAnswer, solved_tail, typed_bases
from .uniform.answer import NO_LARGE, TooLittleRoom, declared_positive, uniform_cases
from .uniform.case import UniformCase

if TYPE_CHECKING:
    from .numeric.least_size import LeastSize


@dataclass(frozen=True)
class Inversion(Result):
    """The answer of `invert`. Exactly one of its `uniform` cases applies at any values."""

    formula: sympy.Expr
    target: sympy.Expr
    """Both as they were read, before any value was set."""
    values: Mapping[sympy.Symbol, sympy.Expr]
    assumed: tuple[Relation, ...]
    problem: Problem
    """To minimise the size, where the first constraint is that the bound meets its target."""
    uniform: tuple[UniformCase, ...]
    """Empty only if every symbol has a number, and the bound is outside the method."""
    least: LeastSize | None = None
    """Given when every symbol has a number."""
    conventions: tuple[sympy.Basic, ...] = ()
    """What was taken for granted, such as n >= 3 for log(n), t <= 1 for 1 - t, and log(K) > 0."""
    reading: Reading = AS_TYPED
    tail: TailAnswer | None = None
    """For a tail bound: what its logs say, and the exact answer if it has one."""

    @property
    def size(self) -> sympy.Symbol:
        return self.problem.formula


@one_at_a_time
def invert(
    formula: Formula,
    for_: Name,
    target: Formula,
    over: Name | Iterable[Name] = (),
    *,
    set: Settings = (),
    assume: Relations = (),
    subject_to: Relations = (),
    macros: MacroSource = None,
    let: Lets = (),
) -> Inversion:
    """The least value of `for_` at which `formula` can be made at most `target`.

    The variables in `over` are tuned. The answer holds for all values of the parameters, within a
    stated factor; with a number in `set` for each, the least whole number is found too.
    `macros` and `let` are as in `balance`.

    >>> ratecalc.invert("sigma/sqrt(n) + b/n", "n", "eps").uniform[0].bound
    b/eps + sigma**2/eps**2
    >>> ratecalc.invert("sqrt(log(n)/n)", "n", "0.01").least.size
    116672
    >>> ratecalc.invert("2 exp(-2 n t^2)", "t", "delta").uniform[0].bound
    sqrt(log(2/delta)/(2*n))
    """
    macros = Macros.of(macros)
    tuned, name = inputs.names_in(over, macros), inputs.name_of(for_, macros)
    if name in tuned:
        raise InputError(f"{name} can't be both in `over` and the size to solve for")
    given = [formula, target, for_, *as_list(over), *as_list(assume), *as_list(subject_to)]
    reader = Reader(given, [*tuned, name], set, macros=macros, let=let)
    reader.notation.keeps_factorials = True
    posed = Posed.read(reader, formula, [*tuned, name], assume, subject_to, size=name)
    goal = reader.formula(target)
    reading = reader.reading(posed.formula, goal)
    parameters = posed.parameters(NO_LARGE, goal.free_symbols)
    bound = _with_plain_logs(posed.problem(NO_LARGE))
    *variables, size = bound.variables
    require_present(bound, "over", variables)
    require_present(replace(bound, formula=bound.formula + goal), "for_", [size])
    problem, is_reachable = as_constraint(bound, reader.settled(goal))
    focus = next(iter(goal.free_symbols)) if len(goal.free_symbols) == 1 else None
    bases, tail = [*map(reader.settled, typed_bases(posed.formula))], None
    try:
        cases, tail = _solved(problem, posed.facts, bases, focus, in_numbers=not parameters)
        cases = _within_reach(cases, is_reachable)
    except Undecided as error:
        is_searchable = not variables or isinstance(error, TooLittleRoom)
        if parameters or not is_searchable or reading.is_order_only:
            raise
        cases = ()
    implied = (*tail.logs.problem.conventions, *tail.logs.domain) if tail else ()
    least = None
    if not parameters and not reading.is_order_only:
        from .numeric.least_size import at_exact_size, least_real_size, least_size

        start = next((case.choice for case in cases if case.outcome == "optimum"), {})
        searched = replace(problem, constraints=(*problem.constraints, *implied))
        if tail and tail.exact and variables:
            least = at_exact_size(tail.exact.value, tail.exact.choice)
        else:
            least = (least_real_size if tail else least_size)(searched, start)
    limits = dict.fromkeys([*bound.conventions, *problem.conventions, *implied])
    whole = replace(bound, constraints=(*bound.constraints, Constraint(size, reader.settled(goal))))
    positive = declared_positive(whole, posed.facts)
    if tail:
        more = (*positive, *declared_positive(tail.logs.problem, posed.facts))
        positive = tuple(c for c in dict.fromkeys(more) if c not in tail.logs.positive)
    signs = [sympy.Gt(c, 0, evaluate=False) for c in positive]
    conventions = (*(limit.relation for limit in limits), *signs)
    given_as = (posed.formula, goal, posed.values, posed.assumed)
    return Inversion(*given_as, problem, cases, least, conventions, reading, tail)


def _solved(
    problem: Problem,
    facts: Sequence[Relation],
    bases: Sequence[sympy.Expr],
    focus: sympy.Symbol | None,
    in_numbers: bool,
) -> tuple[tuple[UniformCase, ...], TailAnswer | None]:
    """Logs lose nothing on one term, so there they come first. On a sum they come last."""

    def by_logs() -> TailAnswer | None:
        tail = solved_tail(problem, facts, bases, focus)
        new = {*tail.logs.problem.conventions} - {*problem.conventions} if tail else set()
        # A numerical search needs no n >= 3 for n exp(-n), though it does for (e n/d)^d.
        return None if in_numbers and any(c.large not in bases for c in new) else tail

    is_sum = problem.constraints[0].small.is_Add
    if not is_sum and (tail := by_logs()):
        return tail.uniform, tail
    try:
        return uniform_cases(problem, facts, focus), None
    except Undecided:
        if is_sum and (tail := by_logs()):
            return tail.uniform, tail
        raise


def as_constraint(bound: Problem, target: sympy.Expr) -> tuple[Problem, sympy.Basic]:
    """The problem of the least size, and the condition that the bound's fixed terms leave room."""
    bound = _with_plain_logs(bound)
    layer = None if target.has(*bound.variables) else _constant_part(bound, target)
    outside, power, fixed, moving = layer or (sympy.S.One, sympy.S.One, sympy.S.Zero, bound.formula)
    goal = (target / outside) ** (1 / power)
    room = goal - fixed
    if (target.is_number and target <= 0) or (room.is_number and room <= 0):
        floor = f"what the bound never falls below, {plain(outside * fixed**power)}"
        raise InputError(f"`target` must be above {floor if layer else 0}")
    # The bound's own conventions must stay: a factor n - m is not a constraint's factor.
    limits = dict.fromkeys([*bound.constraints, *bound.differences.values()])
    constraints = (Constraint(moving, room), *limits)
    problem = Problem(bound.variables[-1], bound.variables, NO_LARGE, constraints)
    is_open = layer and not room.is_number
    return problem, sympy.Lt(fixed, goal, evaluate=False) if is_open else sympy.true


def _with_plain_logs(bound: Problem) -> Problem:
    """log(1 + t/v) for log((v + t)/v), as in Bennett's bound: it needs no convention."""
    logs = (log for log in bound.formula.atoms(sympy.log) if log.has(*bound.variables))
    sums = {log: sympy.expand_mul(log.args[0], deep=False) for log in logs if log.args[0].is_Mul}
    plainer = {log: sympy.log(total) for log, total in sums.items() if total.as_coeff_Add()[0] == 1}
    return replace(bound, formula=bound.formula.xreplace(plainer))


def _constant_part(
    bound: Problem, target: sympy.Expr
) -> tuple[sympy.Expr, sympy.Expr, sympy.Expr, sympy.Expr] | None:
    """k, p, A and B, if the formula is k (A + B)^p with a fixed A, once it is multiplied out."""
    formula = bound.formula
    outside, inside = formula.as_independent(*bound.variables, as_Add=False)
    total, power = inside.as_base_exp()
    as_sum = formula if bound.differences else _multiplied_out(formula, bound.variables)
    layers = [(sympy.S.One, sympy.S.One, as_sum)]
    # Raising both sides to a power is sound only if both are plainly positive.
    signed = (p.has(sympy.Add, sympy.log) or p.as_coeff_Mul()[0] < 0 for p in (outside, target))
    if power.is_Rational and power > 0 and not any(signed):
        layers.append((outside, power, total))
    for outside, power, total in layers:
        fixed, moving = total.as_independent(*bound.variables, as_Add=True)
        if fixed != 0 and moving != 0:
            return outside, power, fixed, moving
    return None


def _multiplied_out(formula: sympy.Expr, variables: Sequence[sympy.Symbol]) -> sympy.Expr:
    """With each term that is k (A + B) or k (A + B)^2, for a fixed A, written as a sum."""
    terms = []
    for term in sympy.Add.make_args(formula):
        outside, inside = term.as_independent(*variables, as_Add=False)
        total, power = inside.as_base_exp()
        parts = sympy.Add.make_args(total)
        is_sum = total.is_Add and by_sign(total)[1] == 0
        if power in (1, 2) and is_sum and not all(part.has(*variables) for part in parts):
            terms += [outside * sympy.Mul(*picked) for picked in product(parts, repeat=int(power))]
        else:
            terms.append(term)
    return sympy.Add(*terms)


def _within_reach(
    cases: Sequence[UniformCase], is_reachable: sympy.Basic
) -> tuple[UniformCase, ...]:
    if is_reachable == sympy.true:
        return tuple(cases)
    reached = (replace(case, when=sympy.And(is_reachable, case.when)) for case in cases)
    return (*reached, UniformCase("infeasible", ~is_reachable))
