"""The constants that a finished sweep has measured, for a network and its risk at a larger n."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ratecalc.curves.regression import student_quantile
from ratecalc.curves.slope import Slope
from ratecalc.errors import InputError
from ratecalc.theory.measured import MeasuredConstants

from .records import Run

if TYPE_CHECKING:
    from .results import Fits


def measured_constants(
    result: Fits, size_constant: float | None, runs: Sequence[Run]
) -> MeasuredConstants:
    """`runs` has one fit for each seed and n, of a size near size_constant n^power.

    The risk follows the mean of one line a seed. Its interval allows for the seeds, for how far
    the mean curve strays from a line, and for a slope that turns to the theorem's past the data.
    """
    settings, sizes = result.settings, sorted({run.n for run in runs})
    is_control = settings.freeze_size or settings.oversize or settings.classical
    for is_unfit, reason in (
        (settings.loss != "squared", "is not of least squares"),
        (is_control or settings.target_r != settings.r, "is a control"),
        (size_constant is None or settings.depth, "has sizes or depths that were given"),
        (len(sizes) < 3, "has fewer than 3 sample sizes"),
    ):
        if is_unfit:
            raise InputError(f"`run` {reason}, so it does not measure the constants of Theorem 3")
    assert size_constant is not None
    risks = {(run.n, run.seed): run.excess_risk for run in runs}
    logs = np.log([[risks[n, seed] for seed in range(settings.seeds)] for n in sizes])
    places = np.log(sizes) - math.log(sizes[-1])
    slopes, heights = np.polyfit(places, logs, 1)
    slope = Slope(tuple(slopes.tolist()))
    if slope.interval[1] >= 0:
        raise InputError("the risk in `run` does not clearly fall, so it gives no forecast")
    strays, freedom = logs.mean(axis=1) - heights.mean() - slope.estimate * places, len(sizes) - 2
    margin = math.hypot(
        student_quantile(settings.seeds - 1) * heights.std(ddof=1) / math.sqrt(settings.seeds),
        student_quantile(freedom) * math.sqrt(strays @ strays / freedom),
    )
    possible = *slope.interval, float(result.prediction.power)
    return MeasuredConstants(
        settings.r,
        settings.d,
        settings.B,
        settings.architecture,
        settings.inputs,
        to_minimum=settings.best_W,
        smallest_n=sizes[0],
        largest_n=sizes[-1],
        size_constant=size_constant,
        size_power=float(result.prediction.size_power),
        risk=math.exp(heights.mean()),
        risk_factor=math.exp(margin),
        slope=slope.estimate,
        slopes=(min(possible), max(possible)),
    )
