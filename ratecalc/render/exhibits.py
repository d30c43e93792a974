"""The tables and plots that a paper's text refers to."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .document import Inline, Line, Math, Paragraph, Tabular, inlines


@dataclass(frozen=True)
class Trace:
    kind: Literal["measured", "fitted", "expected"]
    x: Sequence[float]
    y: Sequence[float]
    curve: int = 0
    """Chooses the colour and the mark."""
    name: str = ""
    """For the legend."""
    bars: Sequence[tuple[float, float] | None] = ()


@dataclass(frozen=True)
class Plot:
    """Its x axis is logarithmic."""

    x_label: str
    y_label: str
    traces: Sequence[Trace]
    is_log_y: bool = True
    is_reversed: bool = False


class Reference(Math):
    """Its LaTeX stands in running text, and not between dollar signs."""


@dataclass(frozen=True)
class Exhibit(Paragraph):
    """A numbered table or figure, whose `line` is its caption. Only LaTeX shows more than that."""

    content: Tabular | Sequence[Plot]

    @property
    def label(self) -> str:
        """From the content, so that several results can stand in one paper."""
        kind = "tab" if isinstance(self.content, Tabular) else "fig"
        return f"{kind}:ratecalc-{hashlib.sha256(repr(self).encode()).hexdigest()[:6]}"

    @property
    def reference(self) -> Inline:
        kind = "Table" if isinstance(self.content, Tabular) else "Figure"
        return Reference(kind, rf"{kind}~\ref{{{self.label}}}")


def references(table: Exhibit, figure: Exhibit) -> Line:
    return [" (", table.reference, " and ", figure.reference, ")"]


def with_variables(line: Line, *names: str | None) -> list[Inline]:
    """Each name of one letter is set as a variable, wherever it stands as a word."""
    letters = "".join(name for name in names if name and re.fullmatch("[b-zB-HJ-Z]", name))
    found: list[Inline] = []
    for part in inlines(line):
        if letters and isinstance(part, str):
            pieces = re.split(rf"(?<![^ (])([{letters}])(?=[ ,)]|\.? |\.?$)", part)
            found += [Math(each, each) if index % 2 else each for index, each in enumerate(pieces)]
        else:
            found.append(part)
    return found
