"""Replays the certificate of an exact minimum, or of its expansion."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.assumptions import Relation
from ratecalc.orders.algebra.constant_signs import ConstantSigns
from ratecalc.orders.minima.answer import (
    NaturalProblem,
    exact_case,
    expanded_case,
    in_regimes,
    slacks_of,
    with_orders,
)
from ratecalc.orders.problem import Constraint, Problem
from ratecalc.orders.proof.checker import InvalidCertificate
from ratecalc.orders.proof.expansion_checker import check_expansion
from ratecalc.orders.proof.identities import is_zero
from ratecalc.orders.proof.minimum_certificate import (
    ChoiceDomain,
    EndExpansion,
    Stage,
    Stationary,
    Summand,
)
from ratecalc.orders.proof.minimum_checker import check_stationary
from ratecalc.orders.solve.case import Case, Minimum
from ratecalc.orders.uniform.answer import NO_LARGE

from .decoding import expression, require


def replay_minima(problem: Problem, assumed: Sequence[Relation], stored: dict[str, Any]) -> None:
    """Raises unless one case applies at any values, and its certificate proves its `minimum`."""
    cases = stored["cases"]
    first = next(case["minimum_certificate"] for case in cases if "minimum_certificate" in case)
    is_eventual = problem.large != NO_LARGE and first.get("once_large", True)
    stated = [*map(expression, stored["conventions"])]
    limits = [
        Constraint(r.lts, r.gts) for r in stated if r.has(*problem.variables) and r.rel_op[1:]
    ]
    if not (cases[0]["certificate"] or stored.get("uniform")):
        problem = NaturalProblem.like(problem)
    if cases[0]["certificate"]:  # the cases are those of the rate, and all have one minimum
        keys = ("outcome", "minimum", "minimiser", "claim", "remainder", "minimum_certificate")
        require(all(c[k] == cases[0][k] for c in cases for k in keys), "the minima differ")
        cases = [cases[0] | {"when": "True"}]
    replay = partial(_replayed, problem, slacks_of(problem, limits), cases)
    for regime in in_regimes(problem, assumed, replay, is_eventual):
        require(regime.answer.outcome != "undefined", regime.answer.reason)
        moving = {*problem.variables}
        if "quantity" in first:
            moving |= expression(first["quantity"]).free_symbols
        require(not any(expression(c["when"]).has(*moving) for c in cases), "a case moves")
        if regime.answer.minimum and not cases[0]["certificate"]:
            case = cases[int(regime.answer.reason)]
            found = replace(regime.answer, when=expression(case["when"]))
            _check_orders(with_orders(problem, assumed, found), case)


def _check_orders(found: Case, case: Any) -> None:
    orders = {"": found.rate, **found.choice}
    for name, claimed in {"": case["rate"], **case["choice"]}.items():
        if claimed is not None:
            order = orders.get(name)
            powers = [expression(claimed[key]) for key in ("power", "log", "loglog")]
            gaps = (a - b for a, b in zip(powers, order.exponents, strict=True)) if order else [1]
            require(not any(map(sympy.cancel, gaps)), "an order is not that of its formula")


def _replayed(
    problem: Problem, slacks: Sequence[sympy.Expr], cases: Sequence[Any], signs: ConstantSigns
) -> Case:
    """The case that is proved here, with its index as its reason, or the objection to it."""
    try:
        applying = [k for k, case in enumerate(cases) if signs.holds(expression(case["when"]))]
        require(len(applying) == 1, "the cases overlap, or leave a gap")
        case = cases[applying[0]]
        if case["outcome"] == "undecided":
            require(not (case.get("minimum") or case["rate"]), "a minimum has no certificate")
            return Case("undecided")
        found = _proved(problem, slacks, case, signs)
        assert found.minimum is not None
        claimed = (case["outcome"], case["claim"], case["minimum"] is None, {*case["minimiser"]})
        proved = (found.outcome, found.minimum.claim, not found.minimum.terms, {*found.minimiser})
        require(claimed == proved, "the certificate is for another claim")
        pairs = [(case["minimiser"][name], x) for name, x in found.minimiser.items()]
        for text, value in [*pairs, (case["minimum"] or "0", found.minimum.value)]:
            is_same = signs.is_real(read := _read(text)) and is_zero(read - value, signs.of)
            require(is_same, "the answer is not the one that is proved")
        return replace(found, reason=str(applying[0]))
    except (InvalidCertificate, Undecided) as error:
        return Case("undefined", reason=str(error))


def _proved(
    problem: Problem, slacks: Sequence[sympy.Expr], case: Any, signs: ConstantSigns
) -> Case:
    stored = case["minimum_certificate"]
    if stored["kind"] == Stationary.kind:
        require(stored["once_large"] == (signs.large is not None), "the cases' limits differ")
        stages = Stationary(tuple(map(_stage, stored["stages"])), signs.large)
        check_stationary(stages, problem.formula, problem.variables, slacks, signs)
        return exact_case(stages, signs)
    named = {k: _read(stored[k]) for k in ("quantity", "local", "position", "fixed", "choice")}
    p, q = map(_read, stored["powers"])
    summands = tuple(map(_summand, stored["summands"]))
    found = EndExpansion(
        _domain(stored), way=stored["way"], summands=summands, powers=(p, q), **named
    )
    require(problem.variables == (found.domain.variable,), "it is for other variables")
    value, remainder = _read(case["minimum"]), _read(case["remainder"])
    check_expansion(found, problem.formula, slacks, (value, remainder), signs)
    return expanded_case(Minimum((value,), "expansion", found, remainder))


def _read(text: str | None) -> sympy.Expr:
    """null is an infinite end. Functions are evaluated, as they were when they were written."""
    return sympy.oo if text is None else expression(text).doit()


def _domain(stored: Any) -> ChoiceDomain:
    start, stop, low, high = map(_read, (*stored["natural"], *stored["allowed"]))
    return ChoiceDomain(sympy.Symbol(stored["variable"]), (start, stop), (low, high))


def _stage(stored: Any) -> Stage:
    named = {key: _read(stored[key]) for key in ("weight", "slope", "point", "radius")}
    value = None if stored["value"] is None else _read(stored["value"])
    return Stage(_domain(stored), place=stored["place"], value=value, **named)


def _summand(stored: Any) -> Summand:
    named = {key: _read(stored[key]) for key in ("coefficient", "shape", "error")}
    series = tuple((_read(k), _read(a)) for k, a in stored["series"])
    return Summand(series=series, increases=bool(stored["increases"]), **named)
