"""Writes the proof of a claim on scales beyond powers and logs, in words and as JSON."""

from __future__ import annotations

from typing import Any

import sympy

from ratecalc.orders.claims.finding import Finding
from ratecalc.orders.claims.other_scales import GrowthProof
from ratecalc.orders.proof.crossing_checker import CrossingCertificate
from ratecalc.render.document import INFINITY, Block, Inline, Proof, math, say
from ratecalc.render.json_values import expression
from ratecalc.render.prose import condition
from ratecalc.render.views.minima import crossing


def proof(finding: Finding) -> list[Block]:
    blocks: list[Block] = []
    for part in finding.growth:
        claim = part.claim
        name = "the minimum" if claim.tuned.has(claim.x) else "the left side"
        small, large = (name, "the right side")[:: -1 if claim.is_converse else 1]
        where = [] if part.when == sympy.true else ["For ", *condition(part.when), ": "]
        blocks.append(
            say(
                where,
                f"Bound {small} by {large}. Each is within a constant factor of its largest term.",
            )
        )
        blocks += _by_its_ends(part) if part.ends else _termwise(part)
    return [Proof(blocks)]


def _termwise(part: GrowthProof) -> list[Block]:
    claim, certificate = part.claim, part.certificate
    opening: list[Inline] = ["Take "]
    if claim.tuned.has(claim.x) and claim.is_converse:
        cut = math(claim.x, "=", crossing.shown(certificate.choice, claim.free[0]))
        opening = [
            "On each side of ",
            cut,
            ", one term is not below its value at an end. Take that, and ",
        ]
    elif claim.tuned.has(claim.x):
        opening = [
            "Put ",
            math(claim.x, "=", crossing.shown(certificate.choice, claim.free[0])),
            ", and take ",
        ]
    return [
        say(
            opening,
            "logs. Each term of the smaller side, less one of the larger, is then a constant "
            "or is not positive.",
        )
    ]


def _by_its_ends(part: GrowthProof) -> list[Block]:
    claim, (low, high) = part.claim, part.ends
    n, x, is_tuned = claim.free[0], claim.x, claim.tuned.has(claim.x)
    span = math(low, "<", n, *(() if high == sympy.oo else ("<", high)), large=n)
    how: list[Inline] = ["the ratio is continuous"]
    if is_tuned and claim.is_converse:
        how = [
            "one term bounds the sum below on each stretch of ",
            math(x),
            ", which puts the ratio below a continuous function",
        ]
    elif is_tuned:
        how = [
            "the choice ",
            math(x, "=", part.certificate.choice, large=n),
            " is allowed, and the ratio there is continuous",
        ]
    blocks: list[Block] = [
        say("For ", span, ", ", how, ". So it is enough to bound the ratio near the two ends.")
    ]
    t = sympy.Symbol(
        next(
            name
            for name in ("t", "s", "tau", "t_0")
            if name not in map(str, (claim.tuned + x * claim.other).free_symbols)
        )
    )
    for end, side, found in zip(part.ends, (1, -1), part.certificate.ends, strict=True):
        grows = n if end == sympy.oo else t
        line: list[Inline] = ["Let ", math(grows, "->", INFINITY)]
        line += [] if end == sympy.oo else [" with ", math(n, "=", end + side / t, large=t)]
        choice, exponent, slack = (
            v.xreplace({n: grows}) for v in (found.choice, found.exponent, found.slack)
        )
        if is_tuned and claim.is_converse:
            level = crossing.shown(exponent, grows, slack)
            line += [". On each stretch of ", math(x), " one term has a log of at least ", level]
        elif is_tuned:
            line += [", and put ", math(x, "=", crossing.shown(choice, grows))]
        blocks.append(
            say(
                line,
                ". Expanding the logs of the terms shows that the ratio is bounded.",
            )
        )
    return blocks


def as_json(part: GrowthProof) -> dict[str, Any]:
    certificate = part.certificate
    middle = CrossingCertificate(certificate.choice, sympy.S.Zero, stretches=certificate.stretches)
    return {
        "converse": part.claim.is_converse,
        "when": expression(part.when),
        "choice": expression(certificate.choice),
        "stretches": crossing.as_json(middle)["stretches"],
        "ends": [*map(crossing.as_json, certificate.ends)],
    }
