"""Writes the verdict on a claim, and its checked proof, as JSON."""

from __future__ import annotations

from typing import Any

import sympy

from ratecalc.orders.algebra.assumptions import Relation
from ratecalc.orders.algebra.powers import Powers
from ratecalc.orders.algebra.scalars import as_expression
from ratecalc.orders.claims.counterexample import T
from ratecalc.orders.claims.decision import Holds
from ratecalc.orders.claims.finding import Finding, Obligation
from ratecalc.orders.proof.claim_certificate import ClaimProof, Product, Termwise, Weights
from ratecalc.render import json_values
from ratecalc.render.json_values import expression
from ratecalc.render.views.bounds import uniform_json


def as_json(finding: Finding) -> dict[str, Any]:
    link = finding.link
    content: dict[str, Any] = {
        "left": expression(link.left),
        "operator": link.operator,
        "right": expression(link.right),
        "up_to_logs": link.up_to_logs,
        "verdict": finding.verdict,
    }
    if finding.reason:
        return content | {"reason": finding.reason}
    if finding.growth:
        from . import growth_proof

        content["growth"] = [*map(growth_proof.as_json, finding.growth)]
    if finding.failure is None:
        constant = finding.constant()
        return content | {
            "constant": expression(constant)
            if constant is not None and constant.is_number
            else None,
            "conventions": [f"{expression(c)} > 0" for c in finding.conventions],
            "tuning": [uniform_json.as_json(case) for case in finding.tuning],
            "proofs": [_proof_json(need, proof) for need, proof in finding.proofs],
        }
    need, failure = finding.failure
    found, t = failure.counterexample, sympy.Symbol("t")
    return content | {
        "fails": need.role,
        "counterexample": {x.name: expression(v.xreplace({T: t})) for x, v in found.family.items()},
        "unbounded": found.growth is not None,
        "row": found.row
        and {
            "values": {x.name: expression(value) for x, value in found.row.values.items()},
            "smaller_side": json_values.number(found.row.left),
            "larger_side": json_values.number(found.row.right),
        },
        "repairs": [
            {
                "assume": [*map(_condition, repair.assumed)],
                "right": None if repair.right is None else expression(repair.right),
                "constants": [x.name for x in repair.constants],
                "constant": expression(repair.constant)
                if repair.constant.is_number and not finding.problem
                else None,
            }
            for repair in finding.repairs
        ],
    }


def _condition(relation: Relation) -> str:
    left, operator, right = relation
    return f"{expression(left)} {operator} {expression(right)}"


def _proof_json(need: Obligation, holds: Holds) -> dict[str, Any]:
    return {
        "role": need.role,
        "left": expression(need.claim.left),
        "right": expression(need.claim.right),
        "assume": [
            [expression(a), operator, expression(b)] for a, operator, b in need.claim.assumed
        ],
        "regimes": [
            {
                "when": expression(p.when),
                "constant": expression(p.constant),
                "proof": _node_json(p.proof),
            }
            for p in holds.proofs
        ],
    }


def _powers(monomial: Powers) -> dict[str, str]:
    return {expression(base): expression(as_expression(power)) for base, power in monomial.items()}


def _weights(weights: Weights) -> list[dict[str, Any]]:
    return [
        {"fact": _powers(f), "weight": expression(as_expression(w))} for f, w in weights.items()
    ]


def _node_json(node: ClaimProof) -> dict[str, Any]:
    ending = node.ending
    content: dict[str, Any] = {
        "lemmas": [
            {
                "rule": lemma.rule,
                "about": expression(lemma.about),
                "other": None if lemma.other is None else expression(lemma.other),
                "power": expression(as_expression(lemma.power)),
                "premise": _weights(lemma.premise),
                "floor": None if lemma.floor is None else _weights(lemma.floor),
            }
            for lemma in node.lemmas
        ]
    }
    if isinstance(ending, Product):
        return content | {"absurd" if ending.is_absurd else "product": _weights(ending.weights)}
    if isinstance(ending, Termwise):
        return content | {
            "termwise": [
                {
                    "term": _powers(term),
                    "shares": _weights(cover.shares),
                    "facts": _weights(cover.facts),
                    "portions": _weights(ending.portions[term]),
                }
                for term, cover in ending.covers.items()
            ]
        }
    on = _powers(ending.on) if isinstance(ending.on, Powers) else expression(ending.on)
    return content | {"on": on, "cases": [*map(_node_json, ending.proofs)]}
