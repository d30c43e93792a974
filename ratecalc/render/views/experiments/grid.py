"""The report of a grid of sweeps."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import sympy

from ratecalc.render.document import Block, Heading, Line, Tabular, listed, math, say

from . import validation
from .phrases import SLOPE_HEADER, fixed, footnote, networks, slope_cells, stored_in

if TYPE_CHECKING:
    from ratecalc.networks.experiment.results import Grid, Study


def as_json(result: Study) -> dict[str, Any]:
    return {
        "sweeps": {name: validation.as_json(sweep) for name, sweep in result.sweeps.items()},
        "warnings": list(result.warnings),
        "folder": str(result.folder),
    }


def document(result: Grid, explain: bool) -> list[Block]:
    cells = list(result.sweeps.values())
    keys = ("r", "d", "beta") if cells[0].settings.beta else ("r", "d")
    rows: list[list[Line]] = [
        [*(str(getattr(each.settings, k)) for k in keys), fixed(each.predicted), *slope_cells(each)]
        for each in cells
    ]
    names = [math(sympy.Symbol(name)) for name in keys]
    verdicts = Counter(cell.verdict for cell in cells).most_common()
    return [
        Heading(["Slopes of the excess risk: ", extent(result)]),
        say("Networks: ", networks(cells[0].settings), "."),
        Tabular(rows, [*names, "predicted", *SLOPE_HEADER]),
        *footnote(result.sweeps),
        say("Verdicts: ", listed(f"{count} {verdict}" for verdict, count in verdicts), "."),
        *closing(result, explain),
    ]


def extent(result: Study) -> str:
    settings = next(iter(result.sweeps.values())).settings
    first, *_, last = settings.sizes
    counts = sorted({sweep.settings.seeds for sweep in result.sweeps.values()})
    fits = f"{counts[0]} to {counts[-1]}" if counts[1:] else counts[0]
    return f"{fits} fits at each size from {first} to {last}, seed {settings.seed}"


def closing(result: Study, explain: bool) -> list[Block]:
    """What the table leaves out: each sweep's whole report, or why it fell short."""
    blocks: list[Block] = []
    for name, sweep in result.sweeps.items():
        if explain:
            blocks += validation.document(sweep, explain)
        elif sweep.diagnosis:
            blocks.append(say(f"{name}: ", validation.cause(sweep.diagnosis)))
        elif sweep.verdict == "inconclusive":
            blocks.append(say(f"{name}: ", validation.reason(sweep)))
        if diverged := sum(run.diverged for run in sweep.runs):
            blocks.append(
                say(f"{name}: {diverged} of the fits diverged, and count as predicting 0.")
            )
    return [*blocks, stored_in(result.folder)]
