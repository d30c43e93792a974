"""A law in two sizes for a paper: one paragraph, a table and a figure."""

from __future__ import annotations

import numpy as np

from ratecalc.curves.regression import IntervalEstimate
from ratecalc.curves.two_sizes import ScalingLaw
from ratecalc.render.document import Block, Inline, Line, Tabular, decimal, listed, say
from ratecalc.render.exhibits import Exhibit, Plot, Trace, references

from . import scaling_law as report
from .slope_paper import caveats

_MOST_CURVES, _MOST_POINTS = 8, 300


def document(result: ScalingLaw, explain: bool) -> list[Block]:
    rows = [[name, *_cells(found)] for name, found in report.numbers(result)]
    caption: list[Inline] = ["The numbers of the law ", report.form(result), "."]
    table = Exhibit(caption, Tabular(rows, ["", "estimate", "95% interval"]))
    figure = _figure(result)
    text: list[Line] = [
        "We fitted {} against {} and {}".format(result.y, *result.sizes),
        *(report.renamings(result), " as ", report.law(result), references(table, figure), ". "),
        report.evidence(result),
    ]
    for optimum in filter(None, (result.best_size, result.split)):
        powers = [
            [*name, " is ", decimal(found.value), " (", *_cells(found)[1], ")"]
            for name, found in report.exponents(result, optimum)
        ]
        text += [" For the ", report.question(optimum), ", the ", listed(powers, " and the "), "."]
    if result.law.holds is not False:
        text.append(caveats(result.warnings))
    return [say(*text), *[report.method()] * explain, table, figure]


def _cells(found: IntervalEstimate) -> list[list[Inline]]:
    ends = [*map(decimal, found.interval or ())]
    return [[decimal(found.value)], [ends[0], " to ", ends[1]] if ends else ["given"]]


def _figure(result: ScalingLaw) -> Exhibit:
    """One curve for each of the second sizes if they are few, and else errors against the law."""
    law, (x_name, n_name) = result.law, result.sizes
    shown = np.unique(np.linspace(0, len(law.pairs) - 1, _MOST_POINTS, dtype=int))
    (x, n), errors = law.pairs[shown].T, law.cell_errors[shown]
    count = f" at {len(shown)} of the pairs" * (len(shown) < len(law.pairs))
    if len(set(n)) > _MOST_CURVES:
        fitted = law.fitted(x, n)
        ends = [fitted.min(), fitted.max()]
        traces = [Trace("measured", fitted.tolist(), errors.tolist()), Trace("fitted", ends, ends)]
        caption = f"The measured {result.y}{count}, against the fitted law. Solid: equality."
        return Exhibit(caption, [Plot("fitted law", result.y, traces)])
    traces = []
    for index, size in enumerate(np.unique(n)):
        tried, name = x[n == size], f"{n_name} = {decimal(size).text}"
        line = np.geomspace(tried.min(), tried.max(), 30)
        traces.append(Trace("measured", tried.tolist(), errors[n == size].tolist(), index, name))
        traces.append(Trace("fitted", line.tolist(), law.fitted(line, size).tolist(), index))
    caption = f"The measured {result.y} against {x_name}{count}. Solid: the fitted law."
    return Exhibit(caption, [Plot(x_name, result.y, traces)])
