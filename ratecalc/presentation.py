"""Finds the view and the figure of each kind of result, and puts it into the format asked for.

This is the one place that joins results to `render`, so that no result need import it.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager
from importlib import import_module
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from .errors import InputError
from .formulas.printing import as_typed
from .render.document import Block, Whereabouts
from .render.writers import markdown, text
from .result import Result, seal_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# By name, so that printing one result imports no other's view.
_VIEWS = {
    "Balance": "ratecalc.render.views.bounds.balance",
    "Inversion": "ratecalc.render.views.bounds.inversion",
    "Checked": "ratecalc.render.views.claims.claim",
    "Rechecked": "ratecalc.render.views.claims.recheck",
    "CheckedDraft": "ratecalc.render.views.claims.draft",
    "Comparison": "ratecalc.render.views.bounds.comparison",
    "Catalogue": "ratecalc.render.views.bounds.catalogue",
    "Derived": "ratecalc.render.views.bounds.derived",
    "ChainList": "ratecalc.render.views.bounds.derived",
    "Optimal": "ratecalc.render.views.theory.optimal",
    "EntropyRate": "ratecalc.render.views.theory.entropy",
    "Export": "ratecalc.render.views.theory.export",
    "Shown": "ratecalc.render.views.theory.show",
    "Bound": "ratecalc.render.views.theory.bound",
    "Samples": "ratecalc.render.views.theory.samples",
    "Approximation": "ratecalc.render.views.theory.approximation",
    "Overview": "ratecalc.render.views.complexity.overview",
    "Complexity": "ratecalc.render.views.complexity.empirical",
    "LocalComplexity": "ratecalc.render.views.complexity.local",
    "Decomposition": "ratecalc.render.views.complexity.hoeffding",
    "Simulation": "ratecalc.render.views.complexity.inequalities",
    "Validation": "ratecalc.render.views.experiments.validation",
    "SizeCurve": "ratecalc.render.views.experiments.size_curve",
    "BestSize": "ratecalc.render.views.experiments.best_size",
    "Grid": "ratecalc.render.views.experiments.grid",
    "Controls": "ratecalc.render.views.experiments.controls",
    "LearningCurves": "ratecalc.render.views.data.slope",
    "ScalingLaw": "ratecalc.render.views.data.scaling_law",
    "TrialSweep": "ratecalc.render.views.experiments.trial_sweep",
    "Fitted": "ratecalc.render.views.data.fit",
    "Scores": "ratecalc.render.views.data.predict",
    "Exploration": "ratecalc.explorer.view",
}
# Their LaTeX is a passage for a paper, and not the report of the other formats.
_PAPER_VIEWS = {
    "LearningCurves": "ratecalc.render.views.data.slope_paper",
    "ScalingLaw": "ratecalc.render.views.data.scaling_law_paper",
    "TrialSweep": "ratecalc.render.views.experiments.trial_paper",
}
_FIGURES = {
    "Approximation": "ratecalc.render.figures.approximation:draw",
    "Complexity": "ratecalc.render.figures.complexity:draw",
    "LocalComplexity": "ratecalc.render.figures.complexity:draw",
    "Decomposition": "ratecalc.render.figures.complexity:draw",
    "Simulation": "ratecalc.render.figures.complexity:draw",
    "Validation": "ratecalc.render.figures.sweep:draw",
    "SizeCurve": "ratecalc.render.figures.sweep:draw_size_curve",
    "BestSize": "ratecalc.render.figures.sweep:draw_best_size",
    "Grid": "ratecalc.render.figures.sweep:draw_grid",
    "Controls": "ratecalc.render.figures.sweep:draw_controls",
    "LearningCurves": "ratecalc.render.figures.slope:draw",
    "ScalingLaw": "ratecalc.render.figures.collapse:draw",
    "TrialSweep": "ratecalc.render.figures.trial_sweep:draw",
    "Fitted": "ratecalc.render.figures.fit:draw",
}


def _in_own_names(result: Result) -> AbstractContextManager[None]:
    pasted = getattr(result, "reading", None)
    return as_typed(pasted.spellings if pasted else {})


def as_json(result: Result) -> dict[str, Any]:
    with _in_own_names(result):
        content = {"schema": 1, **import_module(_VIEWS[type(result).__name__]).as_json(result)}
    if pasted := getattr(result, "reading", None):
        content |= import_module("ratecalc.render.views.bounds.reading").as_json(pasted)
    has_proofs = "assume" in content or any("certificate" in c for c in content.get("claims", ()))
    return content | {"seal": seal_of(content)} if has_proofs else content


def figure(result: Result) -> Figure:
    return resolve_name(_FIGURES[type(result).__name__])(result)


def render(result: Result, format: str, explain: bool, standalone: bool) -> str:
    with _in_own_names(result):
        return _render(result, format, explain, standalone)


def _render(result: Result, format: str, explain: bool, standalone: bool) -> str:
    views = _VIEWS | _PAPER_VIEWS if format == "latex" else _VIEWS
    view = import_module(views[type(result).__name__])
    # A view may give some formats as they are, with no document: CSV, or one bare formula.
    if (
        hasattr(view, "verbatim")
        and not standalone
        and (own := view.verbatim(result, format, explain))
    ):
        return own
    explain |= format == "latex" and hasattr(view, "EXPLAINS_IN_LATEX")
    if format != "json" or standalone:
        return write(view.document(result, explain), format, standalone)
    content = result.to_json()
    if explain:
        content["explanation"] = text.write(view.document(result, explain))
    return json.dumps(content, indent=2, allow_nan=False)


def write(blocks: Sequence[Block], format: str, standalone: bool = False) -> str:
    if standalone and format != "latex":
        raise InputError("--standalone makes a whole LaTeX document, so it needs --format latex")
    if format == "latex":
        from .render.writers import latex  # Plain text starts faster without it.

        blocks = [block for block in blocks if not isinstance(block, Whereabouts)]
        return latex.standalone(blocks) if standalone else latex.fragment(blocks)
    writers = {"text": text.write, "markdown": markdown.write}
    if format not in writers:
        raise InputError(f"--format must be text, json, latex or markdown, not {format!r}")
    return writers[format](blocks)
