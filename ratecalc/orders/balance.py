"""Minimise any bound: the optimal choice and rate in every regime, each with its proof."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from operator import gt
from typing import TYPE_CHECKING

import sympy

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.macros import Macros
from ratecalc.formulas.notation import AS_TYPED, Reading
from ratecalc.formulas.numbers import Number, exact
from ratecalc.result import Result
from ratecalc.threads import one_at_a_time

from . import inputs
from .algebra.assumptions import Assumptions, Relation
from .algebra.constant_signs import ConstantSigns
from .algebra.regimes import regimes
from .algebra.scalars import OutOfTime, Sample, time_limit
from .inputs import (
    Formula,
    Lets,
    MacroSource,
    Name,
    Reader,
    Relations,
    Settings,
    as_list,
    symbols_in,
)
from .minima import answer as minima
from .posing import Posed, require_present
from .problem import Problem
from .proof.checker import InvalidCertificate
from .refusals import with_hints
from .solve.answer import answer, cases_of
from .solve.case import Case, Limit
from .solve.finite_ends import with_own_variables
from .solve.own_choice import OwnChoice, own_choice
from .uniform.answer import NO_LARGE, uniform_cases
from .uniform.case import UniformCase

if TYPE_CHECKING:
    from .numeric.optimum import NumericOptimum

_Cases = Callable[[], tuple[Case, ...]]
_QUICK_VARIABLES, _QUICK_OPERATIONS, _QUICK_CASES = 3, 60, 6
"""A bound up to this size also gets its answer for all parameters, unasked."""


@dataclass(frozen=True)
class Balance(Result):
    """The answer of `balance`. Its cases are disjoint, and cover the assumptions.

    `cases` are for a large parameter that grows, and `uniform` for all values of all parameters.
    """

    formula: sympy.Expr
    """As it was read, before any value was set."""
    values: Mapping[sympy.Symbol, sympy.Expr]
    assumed: tuple[Relation, ...]
    problem: Problem
    cases: tuple[Case, ...]
    chosen: Mapping[sympy.Symbol, sympy.Expr] = field(default_factory=dict)
    at: tuple[OwnChoice, ...] = ()
    numeric: NumericOptimum | None = None
    uniform: tuple[UniformCase, ...] = ()
    reading: Reading = AS_TYPED


@one_at_a_time
def balance(
    formula: Formula,
    over: Name | Iterable[Name] = (),
    *,
    large: Formula | None = None,
    uniform: bool | None = None,
    set: Settings = (),
    assume: Relations = (),
    subject_to: Relations = (),
    at: Relations | Mapping[Name, Formula] = (),
    n: Number | None = None,
    integer: bool | Name | Iterable[Name] = False,
    macros: MacroSource = None,
    let: Lets = (),
) -> Balance:
    """Minimise `formula` over the variables `over`, as `large` (by default n) tends to infinity.

    With `uniform`, or if there is no large parameter, the answer is for all values of all
    parameters instead. A small bound gets both, unless `uniform` is False.

    `set` fixes parameters, `assume` relates them, and `subject_to` constrains the variables.
    `at` is a choice of your own to judge. `n` adds the numeric optimum at that value of `large`,
    in whole numbers for the variables that `integer` names (all of them if it is True).

    `formula` may be a whole display, in which `\\inf_{x > 0}` names a variable. `macros` is the
    path of a LaTeX file with your macros, and `let` says what a quantity is, as "TYPED=FORMULA".

    >>> (case,) = ratecalc.balance("1/W + W/n", over="W").cases
    >>> case.rate.expression, case.in_full("W")
    (1/sqrt(n), sqrt(n))
    >>> ratecalc.balance("a x + b/x", over="x").uniform[0].bound
    2*sqrt(a*b)
    """
    macros = Macros.of(macros)
    names, large_name = inputs.names_in(over, macros), inputs.name_in_large(large or "n", macros)
    if large and large_name in names:
        raise InputError(f"{large} can't be both a variable and the large parameter; see `large`")
    own = list(at.values()) if isinstance(at, Mapping) else as_list(at)
    given = [formula, *as_list(over), large, *as_list(assume), *as_list(subject_to), *own]
    limit = large if large and not uniform else large_name
    reader = Reader(given, [*names, large_name], set, macros=macros, let=let, large=limit)
    posed = Posed.read(reader, formula, names, assume, subject_to)
    variables, big = posed.variables, reader.large if reader.limit else reader.symbol(large_name)
    if not variables:
        raise InputError("`over` must name at least one variable")
    if large and big in variables:
        raise InputError(f"{large} can't be both under the infimum and the large parameter")
    held = posed.symbols | reader.held(posed.symbols)
    has_large = bool(large) or (big in held and big not in variables)
    if uniform or not has_large:
        if own or n is not None or integer:
            raise InputError(
                "`at`, `n` and `integer` are for a large parameter; name it with `large`"
                + (", and leave out `uniform`" if uniform else "")
            )
        return _for_all_parameters(posed, big, may_expand=not uniform)
    if not (large or own or n is not None) and big in {*posed.values, *symbols_in(posed.assumed)}:
        with suppress(InputError, Undecided):  # n is then no more than a name, as in a tail bound
            if (found := _for_all_parameters(posed, big, may_expand=True)).cases:
                return found

    chosen = _chosen(at, reader, variables)
    parameters = posed.parameters(big, (s for v in chosen.values() for s in v.free_symbols))
    problem, facts = posed.problem(big), posed.facts
    require_present(problem, "over", variables)
    require_present(problem, "large", [big])
    reading = reader.reading(posed.formula)
    if n is not None and reading.is_order_only:
        raise InputError("`n` needs the bound's value, but a part of it is known only in order")
    size, integers = _numeric_request(problem, n, integer)

    assumptions = Assumptions.of(parameters, facts, problem.positive_constants, problem.expressions)
    crossings = cache(partial(_crossing_cases, problem, assumptions))
    try:
        _skip_orders_if_beyond(problem, crossings)
        _prefer_natural_domain(problem, facts, not (reading.is_order_only or chosen))
        cases = cases_of(regimes(partial(answer, problem), assumptions))
        if all(case.reason for case in cases):
            raise InputError(cases[0].reason)
    except (Undecided, InputError) as error:
        if isinstance(error.__cause__, InvalidCertificate):  # a fault of ours must not be hidden
            raise
        if isinstance(error.__cause__ or error, OutOfTime):
            raise
        if widened := _with_irrational_exponents(problem, assumptions, crossings):
            assumptions, cases = widened
        else:
            problem, cases = _beyond_orders(problem, facts, crossings, reading.is_order_only)
        if not cases:
            raise with_hints(error, problem.formula, reading) from None
        if chosen and isinstance(problem, minima.NaturalProblem):
            raise Undecided(
                "`at` judges a choice by its order, and this bound needs its constants; leave it "
                "out to see the minimiser"
            ) from None
        uniform = False
    else:
        cases = cases if reading.is_order_only else minima.with_second_term(problem, facts, cases)
        if problem.constant_term != 0 and any(map(_says_nothing_of_the_rest, cases)):
            cases = crossings() or cases
    cases = tuple(map(_without_constants if reading.is_order_only else _with_numeric_limit, cases))
    result = Balance(posed.formula, posed.values, posed.assumed, problem, cases, reading=reading)
    if uniform is None and not reader.limit:
        result = replace(result, uniform=_if_quick(problem, facts, cases))
    if chosen:
        chosen = {x: reader.settled(value) for x, value in chosen.items()}
        if any(case.minimum and case.minimum.certificate.kind == "crossing" for case in cases):
            from .scales.own_choice import judged_choices

            judged = judged_choices(problem, chosen, assumptions)
        else:
            judged = regimes(partial(own_choice, problem, chosen), assumptions)
        verdicts = tuple(replace(regime.answer, when=regime.when) for regime in judged)
        if reading.is_order_only:
            verdicts = tuple(replace(verdict, constant_excess=None) for verdict in verdicts)
        result = replace(result, chosen=chosen, at=verdicts)
    if size is not None and (case := _case_at(cases, big, size)).outcome == "optimum":
        from .numeric.optimum import numeric_optimum  # scipy is slow to import

        # 1 - gamma keeps the digits that gamma would lose.
        searched = problem if integers or case.minimum else case.in_gaps or problem
        guess = {x: case.in_full(x.name) for x in searched.variables}
        optimum = numeric_optimum(searched, size, guess, integers)
        best, start = (
            replace(point, choice=with_own_variables(point.choice, searched, size))
            for point in (optimum.best, optimum.asymptotic)
        )
        result = replace(result, numeric=replace(optimum, best=best, asymptotic=start))
    return result


def _case_at(cases: Sequence[Case], large: sympy.Symbol, size: sympy.Rational) -> Case:
    """With a number for each parameter, only an exact minimum has cases: those in `large`."""
    signs = ConstantSigns(Sample({}, frozenset()))
    return next(
        (case for case in cases if signs.holds(case.when.xreplace({large: size}))), cases[0]
    )


def _prefer_natural_domain(problem: Problem, facts: Sequence[Relation], is_asked: bool) -> None:
    """Give up on orders if their convention would cut off a minimum that can be found."""
    if is_asked and minima.hides_its_pole(problem):
        found = minima.minimum_cases(minima.NaturalProblem.like(problem), facts)
        if found and all(case.outcome == "optimum" for case in found):
            raise Undecided("the minimum is near a pole")


def _crossing_cases(problem: Problem, assumptions: Assumptions) -> tuple[Case, ...]:
    from .scales.answer import crossing_cases

    return crossing_cases(problem, assumptions)


def _skip_orders_if_beyond(problem: Problem, crossings: _Cases) -> None:
    """With two exponentials of a variable, the search in orders is slow to fail."""
    powers = problem.formula.atoms(sympy.Pow, sympy.exp)
    if sum(power.exp.has(*problem.variables) for power in powers) > 1 and problem.terms[1:]:
        from .scales.answer import is_beyond_orders

        if any(map(is_beyond_orders, crossings())):
            raise Undecided("the rate is beyond powers and logs")


def _with_irrational_exponents(
    problem: Problem, assumptions: Assumptions, crossings: _Cases
) -> tuple[Assumptions, tuple[Case, ...]] | None:
    from .scales.answer import MAX_SECONDS
    from .scales.irrational import with_irrational_exponents

    wider = with_irrational_exponents(assumptions, problem)
    if wider != assumptions and problem.terms[1:] and not crossings():
        with suppress(Undecided, InputError), time_limit(MAX_SECONDS):
            cases = cases_of(regimes(partial(answer, problem), wider))
            if not all(case.reason or case.has_constant_rate for case in cases):
                return wider, cases
    return None


def _beyond_orders(
    problem: Problem, facts: Sequence[Relation], crossings: _Cases, is_order_only: bool
) -> tuple[Problem, tuple[Case, ...]]:
    """The minimum with its constants or, failing that, its order from where the terms cross."""
    from .scales.answer import is_the_last_word

    is_sum = sum(term.has(*problem.variables) for term in problem.terms) > 1
    crossed = crossings() if is_sum or is_order_only else ()
    # A second term needs a leading one that stays, or a shift or pole such as 1 - x.
    has_sums = any(
        part.has(*problem.variables) for t in problem.terms for part in t.atoms(sympy.Add)
    )
    may_add = has_sums or not all(case.tends_to_zero for case in crossed)
    if is_order_only or (not may_add and is_the_last_word(crossed, problem)):
        return problem, crossed
    natural = minima.NaturalProblem.like(problem)
    exact = minima.minimum_cases(natural, facts)
    if not (is_sum or exact):
        has_pole = len(natural.conventions) > len(problem.conventions)  # a crossing would pass it
        return problem, () if has_pole else crossings()
    # Constants say more than an order, unless a regime or the rate would be lost for them.
    has_rate = any(case.rate for case in crossed)
    is_whole = all(c.outcome != "undecided" and (c.rate or not has_rate) for c in exact)
    return (problem, crossed) if crossed and not (exact and is_whole) else (natural, exact)


def _says_nothing_of_the_rest(case: Case) -> bool:
    return case.has_constant_rate and not (case.reducible or case.minimum)


def _without_constants(case: Case) -> Case:
    """The leading constants of an order say nothing of the bound that it stands for."""
    if case.minimum and case.minimum.certificate.kind == "crossing":
        return case
    rest = case.reducible and _without_constants(case.reducible)
    return replace(case, constants=None, limit=None, minimiser={}, falls_towards={}, reducible=rest)


def _with_numeric_limit(case: Case) -> Case:
    limit = case.limit.problem if case.limit else None
    if limit is None or any(part.free_symbols - limit.varying for part in limit.expressions):
        return case
    from .numeric.optimum import numeric_optimum

    start = dict.fromkeys(limit.variables, sympy.S.One)
    with suppress(InputError):  # the search found no choice within the constraints
        optimum = numeric_optimum(limit, sympy.Integer(3), start, ())
        is_best = optimum.is_settled and not optimum.is_flat
        return replace(case, limit=Limit(limit, optimum.best if is_best else None))
    return case


def _for_all_parameters(posed: Posed, focus: sympy.Symbol, may_expand: bool) -> Balance:
    posed.parameters(NO_LARGE)
    problem = posed.problem(NO_LARGE)
    require_present(problem, "over", posed.variables)
    reading, facts = posed.reader.reading(posed.formula), posed.facts
    cases: tuple[Case, ...] = ()
    try:
        _prefer_natural_domain(problem, facts, may_expand and not reading.is_order_only)
        uniform = uniform_cases(problem, facts, focus)
    except (Undecided, InputError) as error:
        problem, uniform = minima.NaturalProblem.like(problem), ()
        if reading.is_order_only or not (cases := minima.minimum_cases(problem, facts, may_expand)):
            raise with_hints(error, problem.formula, reading) from None
    if uniform and not reading.is_order_only:
        # Of one product such as (1 + x)^k/x^j, a factor that depends on k is the whole answer.
        is_vague = len(problem.terms) == 1 and any(case.depends_on for case in uniform)
        cases = minima.attained_cases(problem, facts, may_expand, is_vague)
    given = (posed.formula, posed.values, posed.assumed, problem)
    return Balance(*given, cases, uniform=uniform, reading=reading)


def _if_quick(
    problem: Problem, facts: Sequence[Relation], cases: Sequence[Case]
) -> tuple[UniformCase, ...]:
    """The answer for all parameters, if the bound is small and within that method."""
    operations = sum(part.count_ops() for part in problem.expressions)
    sizes = (len(problem.variables), operations, len(cases))
    if any(map(gt, sizes, (_QUICK_VARIABLES, _QUICK_OPERATIONS, _QUICK_CASES))):
        return ()
    with suppress(Undecided, InputError):
        found = uniform_cases(replace(problem, large=NO_LARGE), facts, problem.large)
        if not any(problem.large in case.depends_on for case in found):
            return found
    return ()


def _chosen(
    at: Relations | Mapping[Name, Formula], reader: Reader, variables: Sequence[sympy.Symbol]
) -> dict[sympy.Symbol, sympy.Expr]:
    chosen = inputs.choices(at, reader)
    if not {*chosen} <= {*variables} or any(value.has(*variables) for value in chosen.values()):
        raise InputError(
            f'`at` gives each variable once, in the large parameter, as "{variables[0]} = ..."'
        )
    return chosen


def _numeric_request(
    problem: Problem, n: Number | None, integer: bool | Name | Iterable[Name]
) -> tuple[sympy.Rational | None, list[sympy.Symbol]]:
    by_name = {x.name: x for x in problem.variables}
    names = [*by_name] if integer is True else inputs.names_in(integer or ())
    for name in names:
        if name not in by_name:
            raise InputError(f"`integer` names {name}, which is not one of the variables")
    if n is None:
        if names:
            raise InputError("`integer` is for the numeric optimum, so it needs `n`")
        return None, []
    expected = "a number from 3 to 1e300"
    size = exact(n, "`n`", expected)
    if not 3 <= size <= 10**300:
        raise InputError(f"`n` must be {expected}, not {str(n)[:40]}")
    unset = {s.name for part in problem.expressions for s in part.free_symbols - problem.varying}
    if unset:
        raise InputError(f"`n` needs a number for {', '.join(sorted(unset))}; give it with `set`")
    return size, [by_name[name] for name in names]
