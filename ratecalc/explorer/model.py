"""What a page holds, for the paper's bound and for the user's alike."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.render.document import Block, Line
from ratecalc.render.prose import relation

from . import trees
from .controls import Control
from .markup import parts
from .start import FIRST


@dataclass(frozen=True)
class Passage:
    """Text that applies where a condition on the sliders holds."""

    when: Boolean
    blocks: Sequence[Block]


@dataclass(frozen=True)
class PageModel:
    title: str
    opening: Sequence[Block]
    closing: Sequence[Block]
    controls: Sequence[Control]
    charts: Mapping[str, Line]
    """The title of each chart, by name."""
    command: str
    """The matching command, before the options that the sliders add."""
    formulas: Mapping[str, Any]
    """The trees and the names that paper.js or own.js reads."""
    first: Mapping[str, str]
    """The starts that the page was made from, which its address keeps."""
    moved: Collection[str] = ()
    """The controls that start where an address had moved them."""
    fixed: Sequence[Line] = ()
    """The parameters that have a value and no slider, each as r = 2."""
    assumed: Sequence[Mapping[str, Any]] = field(default_factory=list)
    """From `assumption`."""
    notes: Sequence[Passage] = ()
    """Each is shown only where it applies."""
    regimes: Sequence[Passage] = ()
    """All are shown, and those that apply are marked."""

    @cached_property
    def data(self) -> dict[str, Any]:
        """What the scripts call the model."""
        return {
            **self.formulas,
            "controls": [control.as_data() for control in self.controls],
            "first": [(FIRST + name, text) for name, text in self.first.items()],
            "moved": list(self.moved),
            "fixed": [*map(parts, self.fixed)],
            "command": self.command,
            "assumed": self.assumed,
            "conditions": [trees.condition(part.when) for part in (*self.notes, *self.regimes)],
        }


def assumption(condition: sympy.Rel) -> dict[str, Any]:
    return {"when": trees.condition(condition), "line": parts(relation(condition))}
