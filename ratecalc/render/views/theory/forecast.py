"""Presents a network from a run's measured constants, and warns of one from unmeasured ones."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import mpmath

from ratecalc.render import json_values
from ratecalc.render.document import Block, Line, Tabular, decimal, math, say
from ratecalc.render.prose import prose, rounded_up
from ratecalc.theory.design import Design
from ratecalc.theory.measured import MeasuredDesign
from ratecalc.theory.sources import symbols

_TOO_NARROW = 2


def unmeasured(design: Design, are_unit: bool = True) -> list[str]:
    constants = "Unit constants" if are_unit else "Your constants"
    warnings = [
        f"{constants} were used, and not measured ones, so the best size may be many times this. "
        "Given a folder of validate, --run measures them."
    ]
    if design.width <= _TOO_NARROW:
        warnings.append(f"A width of {design.width} comes from those constants; do not train it.")
    return warnings


def at_sample_size(forecast: MeasuredDesign) -> list[Block]:
    opening = say("At ", math(symbols.n, "=", forecast.n), ", with the run's measured constants:")
    return [opening, Tabular(_rows(forecast)), _scope(forecast)]


def for_target(forecast: MeasuredDesign, excess: mpmath.mpf) -> list[Block]:
    fewest, n, most = forecast.constants.samples_for(excess)
    least = forecast.constants.smallest_n
    size: Line = [rounded_up(n), ", 95% interval ", rounded_up(fewest), " to ", rounded_up(most)]
    floor = say(f"The run measured nothing below {least} samples, and fewer may be enough.")
    return [
        Tabular([[math(symbols.n), size], *_rows(forecast)]),
        *([floor] if fewest == least else []),
        _scope(forecast),
    ]


def _rows(forecast: MeasuredDesign) -> list[list[Line]]:
    design, inputs = forecast.design, forecast.constants.inputs
    low, high = (decimal(end, 3) for end in forecast.interval)
    return [
        [prose("$W$"), math(design.W)],
        ["hidden layers", math(design.depth)],
        ["width", math(design.width)],
        ["parameters", [math(design.parameters), f", on {inputs} input{'s' * (inputs > 1)}"]],
        ["excess risk", [decimal(forecast.excess_risk, 3), ", 95% interval ", low, " to ", high]],
    ]


def _scope(forecast: MeasuredDesign) -> Block:
    run = forecast.constants
    reach = mpmath.mpf(forecast.n) / run.largest_n
    training = "to the minimum" if run.to_minimum else "as in the run"
    return say(
        f"This is a forecast for a typical fit of the {run.architecture} network, trained "
        f"{training}, on the run's target and noise. The run measured {run.smallest_n} to "
        f"{run.largest_n} samples",
        [", and this is ", decimal(reach, 2), " times its largest."] if reach > 1 else ".",
    )


def as_json(forecast: MeasuredDesign, excess: mpmath.mpf | None = None) -> dict[str, Any]:
    run = forecast.constants
    content = {
        "n": forecast.n,
        "design": asdict(forecast.design),
        "excess_risk": json_values.number(forecast.excess_risk),
        "interval": [*map(json_values.number, forecast.interval)],
        "constants": asdict(run) | {"r": str(run.r), "slopes": list(run.slopes)},
    }
    return content if excess is None else content | {"n_interval": [*run.samples_for(excess)[::2]]}
