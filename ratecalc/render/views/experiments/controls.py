"""The report of a sweep beside its controls."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ratecalc.render.document import Block, Heading, Inline, Line, Tabular, listed, say

from . import grid
from .phrases import SLOPE_HEADER, equation, fixed, footnote, networks, slope_cells

if TYPE_CHECKING:
    from ratecalc.networks.experiment.results import Controls

_OVERSIZED = (
    "The oversized networks were not shown to be slower. A sweep trains briefly and averages "
    "neighbouring points, which holds them back; --best-W tests the size without either."
)


def as_json(result: Controls) -> dict[str, Any]:
    return {"as_expected": result.as_expected, **grid.as_json(result)}


def document(result: Controls, explain: bool) -> list[Block]:
    sweeps = result.sweeps
    base = sweeps["prescribed"]
    rows: list[list[Line]] = [[name, *slope_cells(sweep)] for name, sweep in sweeps.items()]
    missed = [name for name, is_met in result.as_expected.items() if not is_met]
    cell: list[Inline] = [equation("r", base.settings.r), ", ", equation("d", base.settings.d)]
    return [
        Heading(["Controls for ", *cell, ": ", grid.extent(result)]),
        say(
            "Networks: ", networks(base.settings), ". Predicted slope: ", fixed(base.predicted), "."
        ),
        Tabular(rows, ["sweep", *SLOPE_HEADER]),
        *footnote(sweeps),
        say(
            "The prescribed sweep should be confirmed. A frozen size, an oversized one that is "
            "proportional to the sample, and a rougher target, of smoothness "
            f"{sweeps['rougher'].settings.target_r}, should each be slower. A smoother target, of "
            f"smoothness {sweeps['smoother'].settings.target_r}, should be flagged by a risk far "
            "above the oracle's. The classical estimator, nearest neighbours tuned on the same "
            "samples, is for comparison."
        ),
        say("Not as expected: ", listed(missed), ".") if missed else say("All are as expected."),
        *([say(_OVERSIZED)] if "oversized" in missed else []),
        *grid.closing(result, explain),
    ]
