"""Presents the verdict on a stored result's certificates."""

from __future__ import annotations

from typing import Any

from ratecalc.orders.stored.recheck import Rechecked
from ratecalc.render.document import Block, say


def document(result: Rechecked, explain: bool) -> list[Block]:
    blocks: list[Block] = [
        say(
            f"Rejected: {claim.claim}: {claim.objection}."
            if claim.objection
            else f"Verified: {claim.claim}."
        )
        for claim in result.claims
    ]
    scope = (
        "Leading constants, ranges and numerical results have no certificate, and were not checked."
    )
    return [*blocks, say(scope)] if result.has_more else blocks


def as_json(result: Rechecked) -> dict[str, Any]:
    claims = [
        {"line": None, "claim": c.claim, "verdict": c.verdict, "reason": c.objection or None}
        for c in result.claims
    ]
    return {"verdict": result.verdict, "claims": claims}
