"""Presents the answer of `compare`."""

from __future__ import annotations

from typing import Any

import mpmath
import sympy

from ratecalc.formulas.aliases import unaliased
from ratecalc.orders.compare import Comparison, Ranking
from ratecalc.orders.numeric.crossover import SMALLEST, Crossover
from ratecalc.orders.uniform.ratio import UniformRatio
from ratecalc.render import json_values
from ratecalc.render.document import (
    INFINITY,
    Block,
    Display,
    Inline,
    Math,
    decimal,
    flat,
    listed,
    math,
    say,
)
from ratecalc.render.prose import condition, relation, sentence, settings

from . import reading

_VERDICTS = {
    "<": "the first is of smaller order",
    "=": "the two are of the same order",
    ">": "the second is of smaller order",
}


def document(result: Comparison, explain: bool) -> list[Block]:
    large = result.large
    given = [*settings(result.values), *map(relation, result.assumed)]
    blocks: list[Block] = [
        say("Compare, ", ["with ", *listed(given), ", "] if given else "", "as ",
            math(large, "->", INFINITY), ":"),
        Display(math(result.first, large=large), ","),
        Display(math(result.second, large=large)),
        *reading.blocks(result.reading),
        *(say(_ranking(case, large)) for case in result.cases),
    ]  # fmt: skip
    if result.crossover:
        blocks.append(say(_crossover(result.crossover, large)))
    held = (part.xreplace(result.values).free_symbols for part in (result.first, result.second))
    parameters = set().union(*held) - unaliased(large).free_symbols
    if parameters:
        fixed = listed(map(math, sorted(parameters, key=str)))
        scope = ["That is as ", math(large), " grows with ", *fixed, " fixed."]
        blocks.append(say(scope, _for_all_values(result.uniform) if result.uniform else ""))
    conventions: list[Any] = [math(constant, ">", 0) for constant in result.positive_constants]
    if parameters:
        conventions.append("parameters are positive unless assumed otherwise")
    return blocks + sentence("Conventions: ", conventions)


def _ranking(case: Ranking, large: sympy.Symbol) -> list[Inline]:
    verdict = _VERDICTS[case.relation] if case.relation else f"there is no answer: {case.reason}"
    ratio: list[Inline] = []
    if case.relation != "=" and case.ratio is not None:
        ratio = [": first over second is of order ", flat(case.ratio, large)]
    if case.when == sympy.true:
        return [verdict.capitalize(), *ratio, "."]
    return ["If ", *condition(case.when), ", ", verdict, *ratio, "."]


def _for_all_values(ratio: UniformRatio) -> list[Inline]:
    if ratio.order == 1:
        return [" For all values at once, the two are of the same order."]
    line: list[Inline] = [
        " For all values at once, first over second is of order ",
        math(ratio.order),
    ]
    if ratio.trend is None or len(ratio.growing) < 2:
        return [*line, "."]
    smaller = "first" if ratio.trend < 0 else "second"
    growing = listed(map(math, ratio.growing))
    return [*line, ". So as ", *growing, f" grow together, the {smaller} is of smaller order."]


def _crossover(crossover: Crossover, large: sympy.Symbol) -> list[Inline]:
    if crossover.log10 is None:
        start = math(large, "=", SMALLEST)
        return ["A numerical scan finds it smaller in value too, from ", start, " on."]
    size = math(large, "=", _power_of_ten(crossover.log10))
    if crossover.is_beyond:
        return ["In value it is still the larger at ", size, ", where the numerical scan ends."]
    return ["In value it is smaller only past about ", size, " (the last crossover, by scan)."]


def _power_of_ten(log10: mpmath.mpf) -> Math:
    if log10 < 10**6:
        return decimal(mpmath.power(10, log10), 3)
    exponent = decimal(log10, 3)
    return Math(f"10^({exponent.text})", f"10^{{{exponent.latex}}}")


def as_json(result: Comparison) -> dict[str, Any]:
    large, crossover = result.large, result.crossover
    log10 = crossover.log10 if crossover else None
    return {
        "first": json_values.formula(result.first, large),
        "second": json_values.formula(result.second, large),
        "large": large.name,
        "cases": [
            {
                "when": json_values.expression(case.when),
                "relation": case.relation,
                "ratio": None if case.ratio is None else json_values.formula(case.ratio, large),
                "reason": case.reason or None,
            }
            for case in result.cases
        ],
        "uniform": result.uniform
        and {
            "ratio": json_values.formula(result.uniform.order, large),
            "relation": {-1: "<", 1: ">", None: None}[result.uniform.trend],
        },
        "crossover": crossover
        and {
            "n": None if log10 is None or log10 > 300 else float(mpmath.power(10, log10)),
            "log10": json_values.number(log10),
            "beyond": crossover.is_beyond,
        },
    }
