"""Presents in text what the page shows at its start."""

from __future__ import annotations

from typing import Any

from ratecalc.render.document import Block, Inline, Line, Math, Tabular, say

from . import scripts
from .exploration import Exploration


def document(result: Exploration, explain: bool) -> list[Block]:
    scene = scripts.scene(result._model)
    orders: list[list[Line]] = [
        [row["label"], *map(_line, row["cells"])] for row in scene["orders"]
    ]
    numbers: list[list[Line]] = [[_line(label), text] for _, label, text in scene["numbers"]]
    applying = zip(result._model.notes, scene["applies"], strict=False)
    return [
        *result._model.opening,
        say("At ", ", ".join(f"{name} = {text}" for name, text in result.start.items()), ":"),
        Tabular(orders, ["", *scene["columns"]]) if orders else say(_line(scene["notice"])),
        *(say(_line(remark)) for remark in scene["remarks"]),
        *([Tabular(numbers)] if numbers else []),
        *_costs(scene["lemmas"]),
        *(block for note, applies in applying if applies for block in note.blocks),
        *result._model.closing,
        say(f"Charts: {', '.join(result.charts)}."),
    ]


def _costs(table: dict[str, Any] | None) -> list[Block]:
    """Without the claims, which are too wide for text and which `derive` prints."""
    if not table or len(table["header"]) <= 2:
        return []
    rows = [[*map(_line, (name, *costs))] for name, _, *costs in table["rows"]]
    return [Tabular(rows, ["", *table["header"][2:]])]


def _line(parts: list[dict[str, str]]) -> list[Inline]:
    return [
        part["words"] if "words" in part else Math(part["text"], part["latex"]) for part in parts
    ]


def as_json(result: Exploration) -> dict[str, Any]:
    scene = scripts.scene(result._model)
    return {
        "start": result.start,
        "charts": list(result.charts),
        "numbers": {key: text for key, _, text in scene["numbers"]},
        "latex": scene["latex"],
        "command": scene["command"],
    }
