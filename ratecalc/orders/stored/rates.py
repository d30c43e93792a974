"""Replays the certificate of a rate as one parameter grows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any

from ratecalc.orders.algebra.growth import Scale
from ratecalc.orders.problem import Problem
from ratecalc.orders.proof.certificate import Branch, Certificate, LogStep, LowerBound
from ratecalc.orders.proof.checker import check
from ratecalc.orders.solve.answer import scale_for
from ratecalc.orders.solve.case import CALCULUS_KINDS, Case
from ratecalc.orders.solve.finite_ends import posed_in_gaps
from ratecalc.orders.solve.solver import confirm, exponential_terms, reduction
from ratecalc.orders.solve.steep_tail import with_steep_tail

from .decoding import Decoder, expression, formula, require, with_aliases

_KINDS: dict[str, str] = {"crossing": "crossings"}
"""For each kind of certificate of a `minimum`, the module here with its `replay`."""


def replay_rate(problem: Problem, cases: Sequence[Any], decoder: Decoder) -> None:
    """Raises unless just one case applies at the sample, and its certificate proves its rate."""
    applying = [case for case in cases if decoder.holds(case["when"])]
    require(len(applying) == 1, "the cases overlap, or leave a gap")
    _replay_case(problem, applying[0], decoder)


def _replay_case(problem: Problem, case: Any, decoder: Decoder) -> None:
    if case["outcome"] in ("infeasible", "undefined"):  # it claims no rate, and has no certificate
        require(case["rate"] is None, "a rate has no certificate")
        return
    if (stored := case.get("minimum_certificate")) and stored["kind"] not in CALCULUS_KINDS:
        require(stored["kind"] in _KINDS, "the certificate is of an unknown kind")
        import_module(f"{__package__}.{_KINDS[stored['kind']]}").replay(problem, case, decoder)
        if not case["certificate"]:
            return
    if case.get("gaps"):
        _replay_in_gaps(problem, case, decoder)
        return
    stored, scale = (
        decoder.first_that_applies(case["certificate"]),
        scale_for(problem, decoder.sample),
    )
    replay = partial(_proved, stored=stored, decoder=decoder, scale=scale)
    found = with_steep_tail(problem, scale, replay) if stored.get("steep_tail") else replay(problem)
    require(found.outcome == case["outcome"], "the certificate is for another outcome")
    orders = [(case["rate"], found.rate)] if found.rate else []
    # Calculus may have moved the choice to the best of those with the same rate.
    if found.rate and not (case.get("minimiser") or case["reducible"] or found.has_constant_rate):
        orders += [(case["choice"][name], order) for name, order in found.choice.items()]
    for claimed, order in orders:
        for key, power in zip(("power", "log", "loglog"), order.exponents, strict=True):
            gap = decoder.scalar(claimed[key]) - decoder.sample.scalar(power)
            require(decoder.sample.sign(gap) == 0, "the answer is not the one that is proved")
    if case["reducible"]:
        _replay_case(problem.reducible, case["reducible"], decoder)


def _replay_in_gaps(problem: Problem, case: Any, decoder: Decoder) -> None:
    """The certificate is for the bound with 1 - gamma as its variable."""
    typed = {str(gap): gap for gap in problem.differences}
    gaps = [typed[name] for name in case["gaps"]]
    posed, values = posed_in_gaps(problem, gaps, scale_for(problem, decoder.sample))
    with with_aliases(values):
        _replay_case(posed, _keyed_by_gaps(case), decoder)


def _keyed_by_gaps(case: Any) -> Any:
    choice, rest = case["choice"] | case["gaps"], case["reducible"]
    keyed = {"choice": choice, "gaps": None, "reducible": rest and _keyed_by_gaps(rest)}
    return case | keyed | {"minimiser": case["ranges"]}  # only within a range can it move


def _proved(problem: Problem, stored: Any, decoder: Decoder, scale: Scale) -> Case:
    aside = [formula(term) for term in stored["set_aside"]]
    left_out = tuple(term for term in exponential_terms(problem, scale) if term in aside)
    for by_largest_log in (False, True):
        pairs = reduction(problem, scale, left_out, by_largest_log)
        branches = [branch for _, branch in pairs]
        bounds = [_lower_bound(branch, stored["lower_bounds"], decoder) for branch in branches]
        attained = [b for b in branches if _is_stored(b, stored["attained_on"], decoder)]
        if attained and (stored["rate"] is None or None not in bounds):
            break
    require(attained and (stored["rate"] is None or None not in bounds), "it is for another bound")
    # Two parts of the domain can reduce to the same sum, and only one of them hold the choice.
    attained.sort(key=lambda branch: next(f for f, b in pairs if b is branch).chart.is_widened)
    certificate = Certificate(
        scale.tower.levels,
        attained[0],
        {expression(x): decoder.monomial(order) for x, order in stored["choice"].items()},
        None if stored["rate"] is None else decoder.monomial(stored["rate"]),
        tuple(bound for bound in bounds if bound),
        {expression(x): decoder.scalar(power) for x, power in stored["direction"].items()},
    )
    check(certificate, branches, scale.sample.sign)
    witness = confirm(certificate, pairs, scale)
    if certificate.rate is None:
        return Case("no minimiser")
    choice = {x.name: scale.tower.order(witness.leading(x).growth) for x in problem.variables}
    return Case("optimum", choice=choice, rate=scale.tower.order(certificate.rate))


def _is_stored(branch: Branch, stored: Any, decoder: Decoder) -> bool:
    return all(
        {*map(decoder.monomial, stored[key])} == {*own}
        for key, own in (("terms", branch.terms), ("constraints", branch.constraints))
    )


def _lower_bound(branch: Branch, stored: Sequence[Any], decoder: Decoder) -> LowerBound | None:
    found = next((item for item in stored if _is_stored(branch, item["branch"], decoder)), None)
    if found is None:
        return None
    steps = [
        LogStep(
            tuple(map(expression, step["logs"])),
            step["direction"],
            decoder.weights(step["weights"]),
            decoder.monomial(step["bound"]),
            decoder.monomial(step["scale"]),
        )
        for step in found["steps"]
    ]
    return LowerBound(branch, tuple(steps), decoder.weights(found["weights"]))
