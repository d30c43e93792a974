"""Cases with an exact minimum or an expansion, alone or added to an answer in orders."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

import sympy

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.assumptions import Relation
from ratecalc.orders.algebra.constant_signs import ConstantSigns, regimes_of_constants
from ratecalc.orders.algebra.growth import Scale
from ratecalc.orders.algebra.order import Tower
from ratecalc.orders.algebra.powers import UNIT
from ratecalc.orders.algebra.regimes import Regime
from ratecalc.orders.algebra.scalars import time_limit
from ratecalc.orders.algebra.series import Expander
from ratecalc.orders.algebra.signs import by_sign
from ratecalc.orders.problem import Constraint, Problem, positive_constants
from ratecalc.orders.proof.minimum_certificate import Stationary, must_be_positive
from ratecalc.orders.solve.case import Case, Minimum
from ratecalc.orders.uniform.answer import NO_LARGE, declared_positive

from .closed_form import tidy
from .equations import distributed
from .expansion import expansion
from .stationary import stationary

MAX_OPERATIONS, MAX_VARIABLES, MAX_SECONDS = 60, 3, 4
_SMALL = 12
_Method = Callable[[Problem, ConstantSigns], Case]


class _Strict(Constraint):
    @property
    def relation(self) -> sympy.Rel:
        weak = super().relation
        return sympy.Rel(weak.lhs, weak.rhs, weak.rel_op[0], evaluate=False)


class NaturalProblem(Problem):
    """A problem whose only convention is that the formula has a value."""

    @cached_property
    def conventions(self) -> tuple[Constraint, ...]:
        positive = must_be_positive(self.expressions, self.variables)
        sums = [part for part in positive if part.is_Add]
        for log in (part for part in positive if isinstance(part, sympy.log)):
            top, bottom = log.args[0].as_numer_denom()
            sums.append(top - bottom)
        sides = (by_sign(part) for part in dict.fromkeys(sums) if not self._always_holds(part))
        return tuple(
            _Strict(minus / plus, sympy.S.One) if plus.is_Rational else _Strict(minus, plus)
            for plus, minus in sides
            if minus != 0 and plus != 0
        )

    def _always_holds(self, part: sympy.Expr) -> bool:
        """Whether it rises from 0 or more, as 1 - exp(-x) does, and so need not be stated."""
        positive = {symbol: sympy.Dummy(positive=True) for symbol in part.free_symbols}
        x, *others = (positive[x] for x in self.variables if x in positive)
        part = part.xreplace(positive)
        return bool(not others and part.diff(x).is_positive and part.subs(x, 0).is_nonnegative)

    @cached_property
    def positive_constants(self) -> tuple[sympy.Expr, ...]:
        """Also the log in exp(sqrt(log N) x), and the 1 - p in 1 - p + p exp(x), a probability."""
        found = [*positive_constants(self.expressions, self.varying)]
        for part in must_be_positive(self.expressions, self.formula.free_symbols):
            if isinstance(part, sympy.log) and not part.has(*self.varying):
                found.append(part)
            elif part.has(sympy.exp) and part.count_ops() < _SMALL:
                fixed = sympy.expand_mul(part).as_independent(*self.varying, as_Add=True)[0]
                found += [fixed] if (1 - fixed).is_Symbol else []
        return tuple(dict.fromkeys(found))

    @staticmethod
    def like(problem: Problem) -> NaturalProblem:
        return NaturalProblem(
            problem.formula, problem.variables, problem.large, problem.constraints
        )


def slacks_of(problem: Problem, conventions: Sequence[Constraint]) -> list[sympy.Expr]:
    """What must not be negative, besides what must be positive for the formula to have a value."""
    natural = must_be_positive(problem.expressions, problem.variables)
    slacks = [c.large - c.small for c in problem.constraints]
    slacks += [c.small - c.large for c in problem.constraints if c.is_equality]
    stated = (c.large - c.small for c in conventions if not isinstance(c, _Strict))
    return slacks + [slack for slack in stated if slack not in natural]


def in_regimes(
    problem: Problem,
    facts: Sequence[Relation],
    answer_at: Callable[[ConstantSigns], Case],
    is_eventual: bool,
) -> list[Regime[Case]]:
    """With `is_eventual`, signs are those for a large enough value of the large parameter."""
    declared = declared_positive(
        problem if is_eventual else replace(problem, large=NO_LARGE), facts
    )
    large = problem.large if is_eventual else None
    return regimes_of_constants(answer_at, problem.expressions, facts, declared, large)


def minimum_cases(
    problem: Problem, facts: Sequence[Relation] = (), may_expand: bool = True
) -> tuple[Case, ...]:
    """The exact minimum for all values of the parameters, or else its expansion. Empty if neither.

    Where only some regimes are solved, the others have the outcome "undecided".
    """
    if not _is_within_reach(problem):
        return ()
    exact: tuple[Case, ...] = ()
    with suppress(Undecided), time_limit(MAX_SECONDS):
        exact = _cases(problem, facts, _exact, is_eventual=False)
        if may_expand and (not exact or any(case.outcome == "undecided" for case in exact)):
            is_eventual = problem.large != NO_LARGE
            exact = _cases(problem, facts, partial(_expanded, facts), is_eventual) or exact
        exact = tuple(with_orders(problem, facts, case) for case in exact)
    return exact


def attained_cases(
    problem: Problem, facts: Sequence[Relation], may_expand: bool, is_vague: bool
) -> tuple[Case, ...]:
    """To go beside an answer for all parameters, if every regime has a minimiser.

    Beside one that `is_vague`, an infimum will do.
    """
    with suppress(Undecided), time_limit(MAX_SECONDS):
        if is_vague and has_second_term(problem):
            found = _cases(problem, facts, _exact, is_eventual=False)
            if found and all(case.outcome != "undecided" for case in found):
                return tuple(replace(case, tends_to_zero=None) for case in found)
        for method in (_exact, partial(_expanded, facts))[
            : (1 + may_expand) * has_second_term(problem)
        ]:
            if found := _cases(problem, facts, method, is_eventual=False, must_attain=True):
                return tuple(replace(case, tends_to_zero=None) for case in found)
    return ()


def with_second_term(
    problem: Problem, facts: Sequence[Relation], cases: tuple[Case, ...]
) -> tuple[Case, ...]:
    """The cases in orders, each with the minimum's formula if one holds in all regimes."""
    if not (all(map(_lacks_formula, cases)) and has_second_term(problem)):
        return cases
    expanded = partial(_expanded, facts)
    methods: list[tuple[_Method, bool]] = [(_exact, False), (_exact, True), (expanded, True)]
    with suppress(Undecided), time_limit(MAX_SECONDS):
        for method, is_eventual in methods[: 1 if problem.variables[1:] else None]:
            if len(found := _cases(problem, facts, _unchanging(method), is_eventual, True)) == 1:
                known = found[0].minimum, found[0].minimiser
                return tuple(replace(c, minimum=known[0], minimiser=known[1]) for c in cases)
    return cases


def _unchanging(method: _Method) -> _Method:
    """The method, which fails at its second answer so that no more regimes are searched."""
    answers: set[Minimum | None] = set()

    def same(problem: Problem, signs: ConstantSigns) -> Case:
        answers.add((case := method(problem, signs)).minimum)
        if len(answers) > 1:
            raise Undecided("the minimum's formula depends on the regime")
        return case

    return same


def _lacks_formula(case: Case) -> bool:
    """A gap such as 1 - gamma with one optimal order and its constant is given in full already."""
    has_gap = case.constants and not (case.ranges or case.reducible)
    is_given = has_gap if case.in_gaps else case.minimiser
    return case.outcome == "optimum" and not (case.minimum or is_given)


def has_second_term(problem: Problem) -> bool:
    """Whether the formula is more than a sum of powers of the variables, so that an order may miss
    a part of its minimum. One that holds log(W) is left to orders."""
    logs = (log.args[0] for log in problem.formula.atoms(sympy.log) if log.has(*problem.variables))
    if not (all(inside.has(sympy.Add, sympy.exp) for inside in logs) and _is_within_reach(problem)):
        return False
    total = problem.formula
    with suppress(Undecided):
        for x in problem.variables:
            total = distributed(total, x)
    shapes = [
        t.as_independent(*problem.variables, as_Add=False)[1] for t in sympy.Add.make_args(total)
    ]
    is_hidden = len(shapes) == 2 and not problem.formula.is_Add  # as in (a + b x^2)/x
    powers = [factor.as_base_exp() for shape in shapes for factor in sympy.Mul.make_args(shape)]
    return (is_hidden and total != problem.formula) or any(
        any(part.has(*problem.variables) for part in base.atoms(sympy.Add, sympy.log))
        or not base.has(*problem.variables)
        or power.has(*problem.variables)
        for base, power in powers
    )


def hides_its_pole(problem: Problem) -> bool:
    """Whether the convention beta <= 1/3 for log(1/beta) keeps beta from a pole at 1."""
    x, *others = problem.variables
    positive = must_be_positive([problem.formula], [x])
    has_log = sympy.log(x) in (logs := problem.formula.atoms(sympy.log)) or sympy.log(1 / x) in logs
    return not others and has_log and (1 - x in positive or x - 1 in positive)


def _is_within_reach(problem: Problem) -> bool:
    whole = sympy.Tuple(*problem.expressions)
    functions = whole.atoms(sympy.Function, sympy.Max, sympy.Min)
    return (
        len(problem.variables) <= MAX_VARIABLES
        and whole.count_ops() <= MAX_OPERATIONS
        and all(isinstance(function, sympy.exp | sympy.log) for function in functions)
    )


def _cases(
    problem: Problem,
    facts: Sequence[Relation],
    method: _Method,
    is_eventual: bool,
    must_attain: bool = False,
) -> tuple[Case, ...]:
    def at_signs(signs: ConstantSigns) -> Case:
        case = Case("undecided", reason="its minimum could not be proved")
        with suppress(Undecided):
            case = method(problem, signs)
        if must_attain and case.outcome != "optimum":
            raise Undecided("a regime has no minimiser")
        return case

    try:
        found = in_regimes(problem, facts, at_signs, is_eventual)
    except Undecided:
        return ()
    cases = [replace(regime.answer, when=regime.when) for regime in found]
    moving = {*problem.variables}
    for case in cases:
        quantity = getattr(case.minimum and case.minimum.certificate, "quantity", sympy.S.One)
        moving |= quantity.free_symbols
    is_useful = any(case.minimum and case.minimum.terms for case in cases)
    if any(case.outcome == "undecided" for case in cases):
        is_useful = any(case.outcome == "optimum" for case in cases)
        moving.add(problem.large)  # or what is solved may be only for small values of it
    if not is_useful or any(case.when.free_symbols & moving for case in cases):
        return ()
    return tuple(sorted(cases, key=lambda case: (case.outcome != "optimum", bool(case.reason))))


def _exact(problem: Problem, signs: ConstantSigns) -> Case:
    slacks = slacks_of(problem, problem.conventions)
    return exact_case(stationary(problem.formula, problem.variables, slacks, signs), signs)


def exact_case(certificate: Stationary, signs: ConstantSigns) -> Case:
    """What a checked certificate shows."""
    last = certificate.stages[-1]
    terms = () if last.value is None else _in_order(last.value)
    if not last.is_attained:
        way = {last.domain.variable.name: 1 if last.place == "high" else -1}
        return Case(
            "no minimiser", falls_towards=way, minimum=Minimum(terms, "infimum", certificate)
        )
    points: dict[sympy.Symbol, sympy.Expr] = {}
    for stage in reversed(certificate.stages):
        point = stage.point.xreplace(points)
        points[stage.domain.variable] = point if point == stage.point else tidy(point, signs, False)
    minimum = Minimum(terms, "digits" if last.place == "near" else "equality", certificate)
    return Case("optimum", minimum=minimum, minimiser={x.name: v for x, v in points.items()})


def _in_order(value: sympy.Expr) -> tuple[sympy.Expr, ...]:
    """Terms without roots first, since the part that is free of the variable is one of them."""

    def rank(term: sympy.Expr) -> tuple[bool, bool, str]:
        has_root = any(not power.exp.is_Integer for power in term.atoms(sympy.Pow))
        return term.could_extract_minus_sign(), has_root, str(term)

    return tuple(sorted(sympy.Add.make_args(value), key=rank))


def _expanded(facts: Sequence[Relation], problem: Problem, signs: ConstantSigns) -> Case:
    if len(problem.variables) > 1:
        raise Undecided("an expansion is in one variable")
    (x,) = problem.variables
    slacks = slacks_of(problem, problem.conventions)
    return expanded_case(expansion(problem.formula, x, slacks, signs, facts))


def expanded_case(minimum: Minimum) -> Case:
    found = minimum.certificate
    point = found.position.xreplace({found.local: found.choice})
    return Case("optimum", minimum=minimum, minimiser={found.domain.variable.name: point})


def with_orders(problem: Problem, facts: Sequence[Relation], case: Case) -> Case:
    """The case with its `rate` and `choice`, where they are orders in the large parameter."""
    large, case = problem.large, replace(case, tends_to_zero=None)
    if large == NO_LARGE or case.outcome != "optimum" or case.when.has(large):
        return case

    def at_signs(signs: ConstantSigns) -> Case:
        assert case.minimum is not None
        if not signs.holds(case.when):
            return Case("undefined")
        scale, orders = Scale(Tower.over(large), signs), {}
        for name, formula in {"": case.minimum.value, **case.minimiser}.items():
            exponents = (power.as_base_exp()[1] for power in formula.atoms(sympy.exp, sympy.Pow))
            with suppress(Undecided):
                if not formula.has(large):
                    orders[name] = scale.tower.order(UNIT)
                elif not any(map(_holds_power, exponents)):
                    orders[name] = scale.tower.order(Expander(scale).leading(formula).growth)
        rate = orders.pop("", None)
        falls = scale.trend(scale.tower.powers(rate, signs.sample)) < 0 if rate else None
        return Case("optimum", choice=orders, rate=rate, tends_to_zero=falls)

    def _holds_power(exponent: sympy.Expr) -> bool:
        return bool(exponent.xreplace({sympy.log(large): sympy.S.One}).has(large))

    with suppress(Undecided):
        regimes = in_regimes(problem, facts, at_signs, is_eventual=True)
        found, *others = (regime.answer for regime in regimes if regime.answer.outcome == "optimum")
        if not others:
            return replace(
                case, choice=found.choice, rate=found.rate, tends_to_zero=found.tends_to_zero
            )
    return case
