"""The learning curve in the report of a fit."""

from __future__ import annotations

from dataclasses import asdict
from math import inf, isfinite
from typing import TYPE_CHECKING, Any

import sympy

from ratecalc.curves.regression import IntervalEstimate
from ratecalc.render.document import (
    INFINITY,
    Block,
    Heading,
    Inline,
    Line,
    Math,
    Tabular,
    decimal,
    math,
    say,
)

if TYPE_CHECKING:
    from ratecalc.networks.tabular.learning_curve import TableCurve, Trend
    from ratecalc.networks.tabular.report import Fitted

_LAW = Math("floor + c n^slope", r"\mathrm{floor} + c\,n^{\mathrm{slope}}")


def error_name(result: Fitted) -> str:
    return "share of pairs misordered" if result.model.loss == "hinge" else "pairwise risk"


def as_json(curve: TableCurve) -> dict[str, Any]:
    trend = curve.trend
    return {
        "points": [
            {"n": p.n, "design": asdict(p.design), "error": p.error, "errors": list(p.errors)}
            for p in curve.points
        ],
        "obstacle": curve.obstacle,
        "trend": trend
        and {
            "slope": _json(trend.slope),
            "floor": _json(trend.floor),
            "smoothness": _json(trend.smoothness),
            "forecasts": [{"n": f.n, **_json(f.error)} for f in trend.forecasts],
        },
    }


def document(result: Fitted, curve: TableCurve) -> list[Block]:
    rows: list[list[Line]] = [
        [f"{point.n:,}", f"{point.design.parameters:,}", decimal(point.error)]
        for point in curve.points
    ]
    table = Tabular(rows, ["rows", "parameters", error_name(result)])
    blocks: list[Block] = [Heading("Learning curve"), table]
    if curve.trend is None:
        return [*blocks, say(f"There is no slope or forecast: {curve.obstacle}.")]
    return [*blocks, *_trend(result, curve.trend)]


def _trend(result: Fitted, trend: Trend) -> list[Block]:
    now = trend.law.fitted(result.training_rows)
    estimates = {"slope": trend.slope, "floor": trend.floor, "smoothness r": trend.smoothness}
    rows: list[list[Line]] = [[name, _shown(found, 3), ""] for name, found in estimates.items()]
    rows.append([f"at {result.training_rows:,} rows", decimal(now), "as now"])
    rows += [
        [f"at {f.n:,} rows", _shown(f.error, 4), f"{1 - f.error.value / now:.0%} less"]
        for f in trend.forecasts
    ]
    d = math(sympy.Symbol("d"), "=", len(result.model.features))
    return [
        say("Fitting ", _LAW, f" from {trend.law.smallest:,.0f} rows on gives:"),
        Tabular(rows, ["", "estimate", "error"]),
        say(
            "These are estimates: the noise floor is unknown, and the slope depends on it. ",
            ["The smoothness is that whose rate has this slope at ", d, ". "],
            "No smoothness gives so steep a slope. " * (trend.smoothness.value == inf),
            "Columns that depend on each other, or don't matter, make it look larger. ",
            "The forecasts reach up to ten times past the data, and assume that the law holds. ",
            "They tend to promise too much, as a real curve levels off sooner. One table can't ",
            "show by how much, so there are no intervals.",
        ),
    ]


def _shown(estimate: IntervalEstimate, digits: int) -> Inline:
    return decimal(estimate.value, digits) if isfinite(estimate.value) else INFINITY


def _json(estimate: IntervalEstimate) -> dict[str, Any]:
    """JSON has no infinity, so that is null."""
    return {"estimate": estimate.value if isfinite(estimate.value) else None, "interval": None}
