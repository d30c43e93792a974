"""What a sweep trained, on which target, and how."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

import sympy

from ratecalc.networks.experiment.schedule import points_to_tell_by
from ratecalc.networks.prediction import boundary_powers
from ratecalc.render.document import Block, Heading, Inline, Line, Math, Tabular, decimal, math, say

from .phrases import equation, networks, power_of_n, scientific

if TYPE_CHECKING:
    from ratecalc.networks.experiment.records import Calibration
    from ratecalc.networks.experiment.results import Fits

_W = sympy.Symbol("W")


def setting(result: Fits) -> list[Block]:
    settings = result.settings
    blocks: list[Block] = [say("Networks: ", networks(settings), ". ", _sizing(result))]
    if settings.classical:
        blocks = [
            say(
                "Control: scikit-learn's k nearest neighbours, with k tuned on a held-out part of "
                "each sample. Its parameters count as n/k."
            )
        ]
    if settings.beta:
        blocks.append(say(_boundary(settings.r / settings.d, Fraction(settings.beta))))
    if settings.target:
        blocks.append(say(f"Target: {settings.target}, taken to have smoothness {settings.r}."))
    elif settings.target_r != settings.r:
        blocks.append(say(f"Control: the target has smoothness {settings.target_r}."))
    return blocks


def _boundary(r_over_d: Fraction, beta: Fraction) -> Line:
    a, b = boundary_powers(beta)
    noise = ["noise exponent ", equation("theta", a / b)] if b else ["no noise"]
    return [
        "Problem: two classes on either side of the target's graph, with ",
        *noise,
        ". Its approximation error is ",
        Math("(log W/W)^s", r"(\log W/W)^{s}"),
        " with ",
        equation("s", r_over_d * (a + b)),
        ".",
    ]


def _sizing(result: Fits) -> Line:
    settings, calibration, constant = result.settings, result.calibration, result.size_constant
    if settings.best_W:
        given = f" The depth is {settings.depth}, as given." if settings.depth else ""
        return f"Each is trained on its raw sample for hundreds of passes.{given}"
    if settings.width:
        return f"Size: depth {settings.depth} and width {settings.width}, as given."
    depth = f" The depth is {settings.depth}, as given." if settings.depth else ""
    frozen: list[Inline] = ["Control: the size is frozen at ", equation("W", result.runs[0].W)]
    if calibration is None or constant is None:
        given = f"Size: W = {settings.W}, as given.{depth}"
        return [given, " ", *frozen, "."] if settings.freeze_size else given
    calibrated: list[Inline] = [
        " calibrated on held-out data at ",
        equation("n", calibration.n),
        ".",
        depth,
    ]
    if settings.freeze_size:
        return [*frozen, ",", *calibrated]
    c, power = (
        decimal(constant, 3),
        power_of_n(1 if settings.oversize else result.prediction.size_power),
    )
    schedule = math(_W, "=", Math(f"{c.text} {power.text}", rf"{c.latex}\,{power.latex}"))
    lead = "Control: an oversized " if settings.oversize else "Size: "
    return [lead, schedule, ", with the constant", *calibrated]


def method(result: Fits) -> list[Block]:
    beta = result.settings.beta
    scoring = "The table shows geometric means over seeds."
    if not (result.settings.at_n or result.settings.best_W):
        scoring += (
            " Each seed gives one least-squares slope of log risk against log sample size, and the "
            "interval is Student's, over seeds."
        )
    if result.runs[0].oracle_risk:
        scoring += (
            " The oracle knows which of the target's coefficients stand above the noise, and "
            "estimates only those."
        )
    return [
        Heading("How it was measured"),
        say(_classes(result, Fraction(beta)) if beta else _labels(result)),
        *(_calibration(result, result.calibration) if result.calibration else []),
        say(scoring),
    ]


def _labels(result: Fits) -> Line:
    return [
        "Inputs are uniform on the unit cube. ",
        *_target(result),
        ". The noise is uniform, of deviation ",
        decimal(result.target.noise_deviation, 3),
        ". Labels are at most ",
        decimal(result.settings.B),
        " in size, and predictions are clipped at ",
        "twice that (Lemma 3)." if result.settings.loss == "squared" else "1.",
    ]


def _classes(result: Fits, beta: Fraction) -> Line:
    a, b = boundary_powers(beta)
    return [
        *_target(result),
        ". A point is uniform on the unit cube, with one more coordinate: the target there, plus ",
        Math("v", "v"),
        " deviations. With ",
        equation("a", a),
        " and ",
        equation("b", b),
        ", ",
        Math("|v|^a", "|v|^{a}"),
        " is uniform from 0 to 1, and the point's class has mean ",
        Math("sgn(v) |v|^b", r"\mathrm{sgn}(v) |v|^{b}"),
        ".",
    ]


def _target(result: Fits) -> list[Inline]:
    deviation, bound = decimal(result.target.deviation, 3), result.target.holder_bound
    if bound is None:
        return ["The target is centred, and scaled to deviation ", deviation]
    return [
        "The target is a cosine series with random signs, "
        f"of smoothness {result.settings.target_r} and deviation ",
        deviation,
        "; its Holder norm is at most ",
        decimal(bound * 1.005, 3),  # Rounded up, so that it stays a bound.
    ]


def _calibration(result: Fits, calibration: Calibration) -> list[Block]:
    points = points_to_tell_by(result.settings) or calibration.n
    candidates: list[list[Line]] = [
        [
            str(candidate.W),
            scientific(candidate.loss_above_best),
            scientific(candidate.margin),
            "chosen" if candidate.W == calibration.W else "",
        ]
        for candidate in calibration.candidates
    ]
    return [
        say(
            "Calibration takes the smallest budget whose held-out loss is within two standard "
            f"errors of the best, for a held-out sample of {points} points."
        ),
        Tabular(candidates, [math(_W), "loss above the best", "two standard errors", ""]),
    ]
