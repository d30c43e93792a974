"""Replays the certificate of a minimum that lies where two terms cross, or of such a claim."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import sympy

from ratecalc.orders.algebra.constant_field import ConstantField
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.algebra.transseries import Asymptotics
from ratecalc.orders.claims.other_scales import ScaleQuestion
from ratecalc.orders.problem import Problem
from ratecalc.orders.proof.crossing_checker import CrossingCertificate, Stretch
from ratecalc.orders.proof.growth_checker import GrowthCertificate
from ratecalc.orders.scales.answer import proved_case

from .decoding import Decoder, formula, in_every_regime, require


def _read(text: str | None, infinity: sympy.Expr = sympy.oo) -> sympy.Expr:
    return infinity if text is None else formula(text)


def _stretches(stored: Any) -> tuple[Stretch, ...]:
    return tuple(
        Stretch(
            _read(s["end"]), s.get("constraint", s.get("term")), "constraint" in s, s["by_parts"]
        )
        for s in stored["stretches"]
    )


def _crossing(stored: Any) -> CrossingCertificate:
    given = (_read(stored["choice"]), _read(stored["log"], -sympy.oo), _read(stored["slack"]))
    rest = (_stretches(stored), stored["rounding"], _read(stored["constant"]))
    return CrossingCertificate(*given, *rest)


def replay_growth(questions: Sequence[ScaleQuestion], link: Any) -> None:
    """For a link of a claim, in each of its directions."""
    require("~" in link["operator"] and link["constant"] is None, "the proof gives no constant")
    for question in questions:
        proofs = [p for p in link["growth"] if p["converse"] == question.is_converse]
        is_termwise = not proofs[0]["ends"]
        require(all(is_termwise != bool(p["ends"]) for p in proofs), "the proofs are of two kinds")
        in_every_regime(
            partial(_replay_growth, question, proofs), question.assumptions(is_termwise)
        )


def _replay_growth(question: ScaleQuestion, proofs: Sequence[Any], decoder: Decoder) -> None:
    stored = decoder.first_that_applies(proofs)
    ends = tuple(map(_crossing, stored["ends"]))
    certificate = GrowthCertificate(formula(stored["choice"]), _stretches(stored), ends)
    question.checked(certificate, decoder.sample)


def replay(problem: Problem, case: Any, decoder: Decoder) -> None:
    """The case is worked out afresh from the certificate, and must be the one that was stored."""
    found = proved_case(problem, _crossing(case["minimum_certificate"]), decoder.sample)
    assert found.minimum is not None
    complaint = "the answer is not the one that is proved"
    require((case["outcome"], case["claim"]) == (found.outcome, found.minimum.claim), complaint)
    require(case["minimiser"].keys() == found.minimiser.keys(), complaint)
    pairs = [(case["minimum"], found.minimum.value)]
    pairs += [(case["remainder"] or "0", found.minimum.remainder or 0)]
    pairs += [(case["minimiser"][name], value) for name, value in found.minimiser.items()]
    orders = [
        (case["rate"], found.rate),
        *((o, found.choice.get(x)) for x, o in case["choice"].items()),
    ]
    for claimed, order in orders:
        require((claimed is None) == (order is None), complaint)
        if order:
            pairs += zip(map(claimed.get, ("power", "log", "loglog")), order.exponents, strict=True)
    field = ConstantField(Signs(decoder.sample, problem.positive_constants))
    large = Asymptotics(problem.large, field)
    require(not any(large.sign(formula(text) - value) for text, value in pairs), complaint)
