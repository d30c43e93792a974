"""Presents the answer of `optimal`."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import sympy

from ratecalc.render import json_values
from ratecalc.render.document import (
    Block,
    Display,
    Heading,
    Line,
    Tabular,
    decimal,
    flat,
    listed,
    math,
    say,
)
from ratecalc.render.prose import prose, settings, typeset
from ratecalc.render.views.bounds import uniform_json
from ratecalc.render.writers import text
from ratecalc.theory.chains.all_values import EFFECTIVE_SIZE
from ratecalc.theory.chains.chain import CONFIDENCE, SizeRule
from ratecalc.theory.chains.optimal import AtSampleSize, Optimal
from ratecalc.theory.sources import symbols as s

from . import derivation, forecast

_ROWS = {
    "size $W$": "W",
    "depth": "depth",
    "units": "units",
    "pseudo-dimension": "pseudo_dimension",
    "rate": "rate",
    "gap to minimax": "over_minimax",
}
_SCALING = (
    "$W$ depends on the label bound $B$ and the Hölder norm $R$ only through $R/B$, so at $R = B$, "
    "as in the paper and by default, $B$ cancels from $W$: both terms, and the rate, are $B^{2}$ "
    "times those at $B = 1$. The hidden constants depend on $r$, $d$ and the depth constant, but "
    r"not on $B$, $R$ or $\delta$."
)
_UNTRACED = (
    r"Unless $\beta = 1$, the loss is not specified, so $B$, the Hölder norm, $\eta$, $L$ and $M$ "
    "stay hidden in $C_{1}$ and $C_{2}$."
)


def document(result: Optimal, explain: bool) -> list[Block]:
    schedules = (result.published, result.balanced)
    rows: list[list[Line]] = [
        [prose(name), *(math(getattr(each, key)) for each in schedules)]
        for name, key in _ROWS.items()
    ]
    factors = [flat(CONFIDENCE**each.delta_power, s.n) for each in schedules]
    rows.append([prose(r"factor in $\delta$"), *factors])
    constants = [math(sympy.Symbol(x), "=", value) for x, value in result.loss_constants.items()]
    given = listed(settings(result.values))
    scaling = flat(CONFIDENCE**result.balanced.size_delta_power, s.n)
    blocks: list[Block] = [
        say(
            ["Pairwise learning with deep ReLU networks", *([" at ", *given] if given else [])],
            prose(r". With probability $1 - \delta$, the excess risk is at most"),
        ),
        Display(derivation.bound(result)),
        Tabular(rows, header=["as n grows", "the paper's choice", "the true minimiser"]),
        say(
            ["The minimax rate of pointwise regression is ", math(result.minimax), ". "],
            ["Least squares has ", *listed(constants), ". "],
            [*prose(r"The minimiser's factor in $\delta$ needs $W$ scaled by "), scaling, "."],
        ),
        say(
            prose(f"For all {traced(result)}, with "),
            [derivation.EFFECTIVE, ", the minimiser and the least bound are"],
        ),
        *derivation.for_all_values(result, math(typeset(r"\mathrm{rate}"), "~")),
        say(prose(_SCALING if result.is_least_squares else _UNTRACED)),
        *(say(prose(note)) for note in notes(result)),
    ]
    if result.at_n:
        blocks += design(result, result.at_n)
    if result.forecast:
        blocks += forecast.at_sample_size(result.forecast)
    if explain:
        blocks += [Heading("Derivation"), *derivation.steps(result)]
        blocks += derivation.corrections(result)
        blocks += [Heading("The lower bound"), *derivation.lower_bound(result)]
    return blocks


def traced(result: Optimal) -> str:
    """The parameters on which no hidden constant depends."""
    return r"$n$, $B$, $R$ and $\delta$" if result.is_least_squares else r"$n$ and $\delta$"


def notes(result: Optimal) -> list[str]:
    """Where the answer rests on more than the paper proves."""
    reasons = []
    if not result.is_least_squares:
        borrowed = "the approximation error is borrowed from least squares, and "
        reasons.append(
            r"its Theorem 3 has $\beta = 1$. For $\beta < 1$, "
            + ("" if result.approximation_exponent else borrowed)
            + "the paper's choice means its recipe, a pure power of $n$."
        )
    if not result.has_whole_r:
        reasons.append("its Theorem 2 is for whole numbers $r$.")
    if result.approximation_exponent is not None:
        reasons.append(
            "the approximation exponent is your assumption, and the minimax rate of smoothness "
            "$r$ need not apply to it."
        )
    return [f"This goes past what the paper proves: {reason}" for reason in reasons]


def design(result: Optimal, at_n: AtSampleSize) -> list[Block]:
    network, inputs = at_n.design, 2 * result.values[s.d]
    unset = [x for x in (s.B, s.R) if result.is_least_squares and x not in result.values]
    point = [math(s.n, "=", at_n.n), *(math(x, "=", 1) for x in unset)]
    taken = settings(at_n.constants)
    if s.delta not in result.values:
        taken.append(math(CONFIDENCE, "=", 1))
    best, published = decimal(at_n.bound, 3), decimal(at_n.published_bound, 3)
    rows: list[list[Line]] = [
        [prose("best $W$"), [math(network.W), ", where the bound is ", best]],
        [prose("the paper's $W$"), [math(at_n.published_W), ", where it is ", published]],
        ["hidden layers", math(network.depth)],
        ["width", math(network.width)],
        ["parameters", [math(network.parameters), ", on ", math(inputs), " inputs"]],
    ]
    opening = say(
        ["At ", *listed(point), ", taking the unknown constants to be ", *listed(taken)],
        " (a guide, not a guarantee):",
    )
    warning = say(prose("Even one unit a layer takes more than $W$ parameters."))
    overrun = [warning] if network.parameters > network.W else []
    return [opening, Tabular(rows), *overrun, *map(say, _warnings(at_n))]


def _warnings(at_n: AtSampleSize) -> list[str]:
    return forecast.unmeasured(at_n.design, are_unit=set(at_n.constants.values()) == {1})


def as_json(result: Optimal) -> dict[str, Any]:
    chain = result.derivation.chain
    content: dict[str, Any] = {
        "parameters": {x.name: json_values.expression(value) for x, value in result.values.items()},
        "bound": json_values.formula(s.C_1 * chain.estimation + s.C_2 * chain.approximation, s.n),
        "scaled_bound": json_values.formula(chain.bound, s.n),
        "m": json_values.formula(EFFECTIVE_SIZE, s.n),
        "uniform": [uniform_json.as_json(case) for case in result.uniform.cases],
        "published": _schedule(result.published),
        "balanced": _schedule(result.balanced),
        "minimax": json_values.order(result.minimax),
        "constants": {x: json_values.expression(v) for x, v in result.loss_constants.items()},
        "notes": [text.write([say(prose(note))]).replace("\n", " ") for note in notes(result)],
    }
    if result.at_n:
        content["design"] = {
            **asdict(result.at_n.design),
            "bound": json_values.number(result.at_n.bound),
            "published_W": result.at_n.published_W,
            "published_bound": json_values.number(result.at_n.published_bound),
            "assumed_constants": {x.name: str(v) for x, v in result.at_n.constants.items()},
            "warnings": _warnings(result.at_n),
        }
    if result.forecast:
        content["design"] = asdict(result.forecast.design)
        content["forecast"] = forecast.as_json(result.forecast)
    return content


def _schedule(schedule: SizeRule) -> dict[str, Any]:
    orders = {key: json_values.order(getattr(schedule, key)) for key in _ROWS.values()}
    return {**orders, "delta_power": json_values.expression(schedule.delta_power)}
