"""Turns a solution at one sample into the case that the user sees."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.assumptions import condition
from ratecalc.orders.algebra.factored_constants import grouped, of_constant
from ratecalc.orders.algebra.growth import Scale
from ratecalc.orders.algebra.order import Tower
from ratecalc.orders.algebra.regimes import Cell, Regime
from ratecalc.orders.algebra.scalars import Sample, Undefined
from ratecalc.orders.algebra.series import Expander
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.problem import Problem
from ratecalc.orders.refusals import in_own_terms

from .calculus import shape_in
from .case import Argument, Case, Range
from .constant_rate import with_binding, with_limit
from .finite_ends import near_finite_ends
from .full_choice import full_choice, that_hold
from .leading_constants import Constants, leading_constants
from .optimal_ranges import inner_end, is_strict, outer_end, same_orders
from .solver import Infeasible, Solution, solve
from .steep_tail import with_steep_tail
from .witness import Witness


def scale_for(problem: Problem, sample: Sample) -> Scale:
    return Scale(Tower.over(problem.large), Signs(sample, problem.positive_constants))


def answer(problem: Problem, sample: Sample, in_detail: bool = True) -> Case:
    """Without `in_detail`, ranges and constants are left out."""
    scale = scale_for(problem, sample)
    try:
        with in_own_terms(problem.expressions, problem.varying):
            solution = solve(problem, scale)
    except Undefined as error:
        return Case(
            "infeasible" if isinstance(error, Infeasible) else "undefined", reason=str(error)
        )
    except Undecided:
        with suppress(Undecided):
            return with_steep_tail(problem, scale, partial(answer, sample=sample, in_detail=False))
        with suppress(Undecided):
            solve_again = partial(answer, sample=sample, in_detail=in_detail)
            return near_finite_ends(problem, scale, solve_again)
        raise
    certificate, witness = solution.certificate, solution.witness
    charts = tuple(form.chart for form in solution.forms)
    set_aside = tuple(dict.fromkeys((*solution.form.set_aside, *witness.chart.left_out)))
    arguments = (Argument(sympy.true, certificate, witness.chart, charts, set_aside),)
    if certificate.rate is None:
        direction = _direction(solution, scale)
        return Case("no minimiser", direction=direction, tends_to_zero=True, certificate=arguments)

    # Orders can't see how log(1 + x) <= 1/n cuts a range short, or moves a constant.
    is_seen = in_detail and not witness.just_met
    ranges, is_complete = _ranges(solution, scale) if is_seen else ({}, False)
    unstated = (*witness.chart.limits, *problem.differences.values())
    constants = leading_constants(solution, scale) if is_seen else None
    example = full_choice(solution, constants, scale)
    case = Case(
        "optimum",
        choice={x.name: scale.tower.order(witness.leading(x).growth) for x in problem.variables},
        rate=scale.tower.order(certificate.rate),
        tends_to_zero=scale.trend(certificate.rate) < 0,
        binding=_binding(witness),
        binding_constraints=tuple(c for c in witness.tight if c not in unstated),
        ranges=ranges,
        is_complete=is_complete,
        constants=constants and that_hold(constants, example, solution, scale),
        example=example,
        certificate=arguments,
    )
    if not in_detail:
        return case
    if case.has_constant_rate and problem.constant_term != 0:
        # Beside E in E + A/N + B/D, nearly any choice has the optimal order, but one is best.
        with suppress(Undecided):
            rest = answer(problem.reducible, sample)
            if rest.tends_to_zero and rest.rate is not None:
                return replace(case, choice=rest.choice, example=rest.example, reducible=rest)
    if case.has_constant_rate and not (constants and constants.is_exact):
        return with_limit(case, problem, scale)
    return _with_shapes(case, problem, scale)


def _with_shapes(case: Case, problem: Problem, scale: Scale) -> Case:
    """Where orders leave a variable unlimited, calculus may find its best value, or none."""
    shapes = {
        x.name: shape_in(x, problem, scale)
        for x in problem.variables
        if (span := case.ranges.get(x.name)) and None in (span.low, span.high)
    }
    ways = {name: s.falls_towards for name, s in shapes.items() if s and s.falls_towards}
    case = replace(case, falls_towards=ways)
    name, shape = next(iter(shapes.items()), ("", None))
    if len(problem.variables) > 1 or shape is None or shape.least is None:
        return case
    with suppress(Undecided):
        expander = Expander(scale)
        order = scale.tower.order(expander.leading(shape.least).growth)
        least = Expander(scale, {problem.variables[0]: expander.series(shape.least)})
        constant = grouped(of_constant(least.leading(problem.formula).coefficient, scale.signs))
        moved = replace(
            case,
            choice={name: order},
            minimiser={name: shape.least},
            example={},
            constants=Constants({}, constant, True),
        )
        return with_binding(moved, problem, scale)
    return case


def cases_of(found: Iterable[Regime[Case]]) -> tuple[Case, ...]:
    """Each regime's case, with the certificates of all its cells."""
    return tuple(_joined(regime.cells, regime.when) for regime in found)


def _joined(cells: Sequence[Cell[Case]], when: Boolean) -> Case:
    groups: dict[str, list[Cell[Case]]] = {}
    for cell in cells:
        for argument in cell.answer.certificate:
            groups.setdefault(repr(argument.certificate), []).append(cell)
    arguments = tuple(
        replace(
            alike[0].answer.certificate[0],
            when=when if len(groups) == 1 else condition(cell.box for cell in alike),
        )
        for alike in groups.values()
    )
    inner = [Cell(cell.sample, cell.answer.reducible) for cell in cells if cell.answer.reducible]
    reducible = _joined(inner, when) if inner else None
    return replace(cells[0].answer, when=when, certificate=arguments, reducible=reducible)


def _binding(witness: Witness) -> tuple[sympy.Expr, ...]:
    parts = witness.chart.problem.terms
    growths = {part: lead.growth for part in parts if (lead := witness.leading(part)).sign}
    largest = witness.scale.largest(growths.values())
    return tuple(part for part, growth in growths.items() if growth in largest)


def _ranges(solution: Solution, scale: Scale) -> tuple[dict[str, Range], bool]:
    best, chart = solution.best, solution.form.chart
    # The constant in log W <= (log n)/2 fixes a power of n, which orders of logs can't see.
    values = {**best.choice, **best.scales}
    tight = [c for c in best.branch.constraints if not scale.trend(c.substitute(values))]
    on_logs = [c for c in tight if c.only(best.branch.logs) and len(c) > 1]
    if any(not c.only(best.choice) for c in on_logs):
        return {}, False
    rivals = [
        (proof, form)
        for proof, form in zip(solution.proofs, solution.forms, strict=True)
        if not is_strict(proof, scale)
    ]
    ranges, is_complete = {}, True
    for x in chart.problem.variables:
        quantity = solution.form.monomial(x)
        if quantity is None or any(c.is_equality for c in chart.constraints):
            is_complete = False
            continue
        ends = [inner_end(best, quantity, way, scale) for way in (-1, 1)]
        inner = [end.order if end else None for end in ends]
        for proof, form in rivals:
            theirs = form.monomial(x)
            is_complete = (
                is_complete
                and theirs is not None
                and same_orders(
                    inner,
                    [outer_end(proof, best.rate, theirs, way, scale) for way in (-1, 1)],
                    scale,
                )
            )
        if None not in inner and same_orders(inner[:1], inner[1:], scale):
            continue
        is_open = any(end is None or not end.is_attained for end in ends)
        logs = {log: order for log, order in best.scales.items() if is_open and log.has(x)}
        try:
            low, high = (None if order is None else scale.tower.order(order) for order in inner)
            provided = {log: scale.tower.order(order) for log, order in logs.items()}
        except Undecided:
            is_complete = False
            continue
        ranges[x.name] = Range(low, high, provided)
        is_complete &= not provided
    # Across a range, a term that was left out may grow, and a limit on a log may need more room
    # than the other limits leave.
    if ranges and (chart.left_out or (on_logs and len(tight) > 1)):
        return {}, False
    return ranges, is_complete


def _direction(solution: Solution, scale: Scale) -> dict[sympy.Expr, int]:
    chart, direction = solution.form.chart, solution.certificate.direction or {}
    signs = {chart.meanings.get(x, x): scale.sample.sign(power) for x, power in direction.items()}
    return {quantity: sign for quantity, sign in signs.items() if sign}
