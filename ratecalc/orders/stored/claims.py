"""Replays the proof of one link of a claim."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from ratecalc.errors import InputError
from ratecalc.formulas.parser import ClaimLink
from ratecalc.orders.algebra.scalars import value_of
from ratecalc.orders.claims import decision
from ratecalc.orders.claims.decision import CheckedProof, Holds
from ratecalc.orders.claims.finding import Obligation, Setting, obligations, scale_questions
from ratecalc.orders.claims.inequality import Inequality
from ratecalc.orders.problem import Constraint
from ratecalc.orders.proof.checker import InvalidCertificate
from ratecalc.orders.proof.claim_certificate import Cases, ClaimProof, LogLemma, Product, Termwise
from ratecalc.orders.proof.claim_checker import check_claim
from ratecalc.orders.proof.uniform_certificate import Cover
from ratecalc.orders.uniform.answer import exponent_assumptions
from ratecalc.orders.uniform.case import UniformCase

from .decoding import Decoder, expression, formula, in_every_regime, relations, require
from .uniform_bounds import replay_uniform


def replay_link(result: Any, stored: Any) -> None:
    """What must be proved is worked out afresh from the claim. Only the proofs are the file's."""
    left, right = formula(stored["left"]), formula(stored["right"])
    link = ClaimLink(left, stored["operator"], right, stored["up_to_logs"])
    setting = Setting(
        relations(result["assume"]),
        tuple(map(sympy.Symbol, result["over"])),
        {sympy.Symbol(name): formula(value) for name, value in result["at"].items()},
        tuple(Constraint(a, b, sign == "=") for a, sign, b in relations(result["subject_to"])),
        frozenset(map(sympy.Symbol, result["constants"])),
    )
    if stored.get("growth"):
        from .crossings import replay_growth

        replay_growth(scale_questions(link, setting), stored)
        return
    finding, needs = obligations(link, setting, [*map(_minimum, stored["tuning"])])
    if finding.problem:
        replay = partial(replay_uniform, finding.problem, setting.assumed, stored["tuning"])
        in_every_regime(replay, exponent_assumptions(finding.problem, setting.assumed))
    proofs = [(need, _proof_of(need, stored["proofs"])) for need in needs]
    finding = replace(finding, proofs=tuple(proofs))
    if stored["constant"] is not None:
        constant = finding.constant()
        require(
            constant is not None and constant <= formula(stored["constant"]), "too small a constant"
        )


def _minimum(stored: Any) -> UniformCase:
    unknown = sympy.prod(map(sympy.Symbol, stored["depends_on"]), sympy.S.One)
    factors = stored["factors"] or {"lower": unknown, "upper": unknown}
    return UniformCase(
        stored["outcome"],
        expression(stored["when"]),
        () if stored["bound"] is None else (formula(stored["bound"]),),
        lower=sympy.S.One * factors["lower"],
        upper=sympy.S.One * factors["upper"],
    )


def _proof_of(need: Obligation, stored: Sequence[Any]) -> Holds:
    objection = InvalidCertificate("a part of the claim has no proof")
    for proof in (proof for proof in stored if proof["role"] == need.role):
        try:
            return _checked(need.claim, proof["regimes"])
        except InvalidCertificate as error:
            objection = error
        except InputError:
            break
    raise objection


def _checked(claim: Inequality, regimes: Sequence[Any]) -> Holds:
    proofs = []

    def replay(decoder: Decoder) -> None:
        stored = decoder.first_that_applies(regimes)
        goal, quantities = decision.read(claim, decoder.sample)
        proof = _node(stored["proof"], decoder)
        constant = check_claim(proof, goal, quantities)
        require(decoder.same(stored["constant"], constant), "the proof gives another constant")
        proofs.append(CheckedProof(sympy.true, proof, constant, goal, quantities))

    in_every_regime(replay, decision.exponent_assumptions(claim))
    return decision.conclusion_of(claim, proofs)


def _node(stored: Any, decoder: Decoder) -> ClaimProof:
    lemmas = [
        LogLemma(
            lemma["rule"],
            expression(lemma["about"]),
            lemma["other"] and expression(lemma["other"]),
            decoder.scalar(lemma["power"]),
            decoder.weights(lemma["premise"]),
            None if lemma["floor"] is None else decoder.weights(lemma["floor"]),
        )
        for lemma in stored["lemmas"]
    ]
    return ClaimProof(tuple(lemmas), _ending(stored, decoder))


def _ending(stored: Any, decoder: Decoder) -> Product | Termwise | Cases:
    if "cases" in stored:
        on = stored["on"]
        on = expression(on) if isinstance(on, str) else decoder.monomial(on)
        return Cases(on, tuple(_node(case, decoder) for case in stored["cases"]))
    if "termwise" not in stored:
        is_absurd = "absurd" in stored
        return Product(decoder.weights(stored["absurd" if is_absurd else "product"]), is_absurd)
    parts = {decoder.monomial(part["term"]): part for part in stored["termwise"]}
    return Termwise(
        {t: Cover(*map(decoder.weights, (p["shares"], p["facts"]))) for t, p in parts.items()},
        {
            t: {row: value_of(w) for row, w in decoder.weights(p["portions"]).items()}
            for t, p in parts.items()
        },
    )
