"""Presents the verdicts on a draft, each at its file and line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from ratecalc.errors import with_flags
from ratecalc.formulas.printing import as_typed
from ratecalc.orders.check import Checked
from ratecalc.orders.drafts.comments import Directions
from ratecalc.orders.drafts.report import CheckedDraft
from ratecalc.orders.drafts.verdicts import DraftClaim
from ratecalc.render.document import Block, Display, Inline, listed, math, say
from ratecalc.render.prose import relation, settings
from ratecalc.render.views.bounds import reading

from . import claim as claim_view
from . import claim_proof

_QUOTED_LENGTH = 160
_FLAGS = {
    f"--{name}".replace("_", "-") for name in (*Directions.__annotations__, "encoding", "macros")
}
_COUNTED = {
    "holds": ("holds", "hold"),
    "fails": ("fails", "fail"),
    "undecided": ("is undecided", "are undecided"),
    "unreadable": ("is unreadable", "are unreadable"),
}


def document(result: CheckedDraft, explain: bool) -> list[Block]:
    blocks: list[Block] = []
    for claim in result.entries:
        if claim.verdict != "skipped" or claim.is_marked or explain:
            with _in_own_names(claim):
                blocks += _entry(claim, explain)
    blocks += [
        say(_text(f"{part.place}: not read: {_reason(part.reason)}.")) for part in result.unread
    ]
    return [*blocks, say(_summary(result))]


def _in_own_names(claim: DraftClaim) -> AbstractContextManager[None]:
    return as_typed(claim.checked.reading.spellings if claim.checked else {})


def _entry(claim: DraftClaim, explain: bool) -> list[Block]:
    opening = _text(f"{claim.place}: {claim.verdict}")
    if claim.checked is None:
        cut = claim.claim[:_QUOTED_LENGTH] + " ..." * (len(claim.claim) > _QUOTED_LENGTH)
        return [say(opening, _text(f': "{cut}": {_reason(claim.reason)}.'))]
    if claim.verdict == "fails" and not claim.is_marked:
        opening += " as it stands, unmarked"
    blocks: list[Block] = [say(opening, _given(claim.checked), ":")]
    for link, finding in zip(claim.checked.links, claim.checked.findings, strict=True):
        blocks.append(Display(claim_view.stated(link)))
        if explain or claim.checked.reading.is_order_only:
            blocks += reading.blocks(claim.checked.reading)
        if finding.verdict == claim.verdict == "fails" or (explain and not claim.reason):
            blocks += claim_view.verdict(finding)
        if explain and finding.verdict == "holds":
            blocks += claim_proof.proof(finding)
    if claim.reason:
        reason = _text(_reason(claim.reason))
        blocks.append(say(f"{reason[0].upper()}{reason[1:]}."))
    return blocks


def _given(checked: Checked) -> list[Inline]:
    """All that the verdict rests on, beyond the symbols being positive."""
    setting = checked.setting
    problems = [finding.problem for finding in checked.findings if finding.problem]
    conventions = [relation(c.relation) for problem in problems for c in problem.conventions]
    conventions += [math(c, ">", 0) for finding in checked.findings for c in finding.conventions]
    clauses: dict[str, Sequence[Inline]] = {
        " up to logs": [""] * any(link.up_to_logs for link in checked.links),
        ", with ": [*settings(checked.values), *map(relation, checked.assumed)],
        ", for any fixed ": list(map(math, sorted(setting.constants, key=str))),
        ", at ": settings(setting.chosen or {}),
        ", minimised over ": list(map(math, setting.tuned)),
        ", subject to ": [relation(constraint.relation) for constraint in setting.constraints],
        ", taking ": list(dict.fromkeys(conventions)),
    }
    return [part for words, items in clauses.items() if items for part in (words, *listed(items))]


def _summary(result: CheckedDraft) -> list[Inline]:
    counts, total = Counter(claim.verdict for claim in result.claims), len(result.claims)
    if not total:
        name, displays = _text(str(result.files[0])), _counted(result.displays, "display")
        if result.tried_all:
            return [f"Nothing was checked: {name} has {displays}, and no claim was found."]
        return [
            f"Nothing was checked: {name} has {displays}, and marks no claim. Put the comment "
            '"% ratecalc:" before a display, or try them all with --all.'
        ]
    parts = [f"{counts[v]} {words[counts[v] > 1]}" for v, words in _COUNTED.items() if counts[v]]
    opening = f"Of {_counted(total, 'claim')}, "
    if result.tried_all:
        decided, displays = counts["holds"] + counts["fails"], _counted(result.displays, "display")
        opening = f"Decided {decided} of {_counted(total, 'claim')} in {displays}: "
    skipped = f" Skipped {_counted(len(result.skipped), 'link')}." * bool(result.skipped)
    gaps = " Part of the draft was not read." * any(p.may_hold_claims for p in result.unread)
    return [opening, *listed(parts), f".{skipped}{gaps} Symbols are taken to be positive."]


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _reason(reason: str) -> str:
    """Without the excerpt and column of a reading error, which are not those of the file."""
    first = reason.partition("\n")[0]
    return with_flags(first.rpartition(" (column ")[0] or first, _FLAGS)


def _text(text: str) -> str:
    """A control character in a draft must not reach the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def as_json(result: CheckedDraft) -> dict[str, Any]:
    counts = Counter(claim.verdict for claim in result.claims)
    return {
        "verdict": result.verdict,
        "files": list(map(str, result.files)),
        "displays": result.displays,
        "decided": counts["holds"] + counts["fails"],
        "counts": {verdict: counts[verdict] for verdict in _COUNTED},
        "claims": list(map(_claim_json, result.claims)),
        "skipped": list(map(_claim_json, result.skipped)),
        "unread": [
            {
                "file": part.place.file,
                "line": part.place.line,
                "reason": _reason(part.reason),
                "may_hold_claims": part.may_hold_claims,
            }
            for part in result.unread
        ],
    }


def _claim_json(claim: DraftClaim) -> dict[str, Any]:
    content: dict[str, Any] = {
        "file": claim.file,
        "line": claim.line,
        "claim": claim.claim,
        "verdict": claim.verdict,
        "marked": claim.is_marked,
    }
    if claim.reason:
        return content | {"reason": _reason(claim.reason)}
    with _in_own_names(claim):
        answer = claim_view.as_json(claim.checked) if claim.checked else {}
    return content | {"read_as": answer.pop("claim", None)} | answer
