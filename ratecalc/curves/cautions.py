"""What a reader must know before trusting a curve's slope."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Iterator

import numpy as np

from ratecalc.errors import InputError
from ratecalc.tables.columns import quoted

from . import column_names
from .bend import BENT
from .column_roles import Roles
from .curve import SHORT_RANGE, Curve
from .regression import Array
from .scores import ScoreCurve, as_score
from .summary_rows import listed_rows

_FAR, _ROUNDING = 100, 1e-4
_LONG = 20
"""The points from which a dependence between neighbours can be seen."""


def cautions(curve: Curve) -> list[str]:
    checks = (_about_shape, _about_data, _about_law, _about_reach)
    found = [
        text for check in (checks if curve.has_slope else [_no_slope]) for text in check(curve)
    ]
    return [f"{curve.name}: {text}" if curve.name else text for text in found]


def without_advice(warning: str) -> str:
    """A warning of `slope`, less its sentences about the options of that command."""
    first, *others = re.split(r"(?<=\.) (?=[A-Z])", warning)
    return " ".join([first, *(sentence for sentence in others if "`" not in sentence)])


def cautions_about_names(roles: Roles) -> Iterator[str]:
    for column in (c for c in (roles.x, *roles.errors) if column_names.is_logarithm(c.name)):
        yield (
            f"{quoted(column.name)} is named like a logarithm. The fit takes logarithms itself, so "
            "it needs the plain values."
        )


def _no_slope(curve: Curve) -> Iterator[str]:
    cause = "a ceiling can't be fitted to 2 points"
    if len(curve.fitted_x) > 2:
        cause = "the score does not clearly rise, so any ceiling fits"
    yield f"{cause}, and there is no slope or forecast. If you know the ceiling, give `ceiling`."


def _about_shape(curve: Curve) -> Iterator[str]:
    question, spread = curve.question, curve.law.spread
    local = curve.local_slopes[1 - len(curve.fitted_x) :]
    course = f" (local slopes run from {local[0]:.2f} to {local[-1]:.2f})"
    # Local slopes are of the raw errors, so they would not show what is left after these.
    if curve.ceiling:
        course = " in its gap to the ceiling"
    elif curve.law.floor.value or question.log_power:
        course = " once its " + ("log factor" if question.log_power else "floor") + " is taken out"
    if curve.shape in BENT:
        remedies = " or ".join(_remedies(curve))
        is_unsafe = curve.forecasting_law is curve.law
        yield (
            f"the curve bends, so it is no power law: it {curve.shape}{course}. The slope is only "
            f"an average{', and extrapolation is unsafe' * is_unsafe}."
            + f" No bend is found with {remedies}."
            * bool(remedies)
        )
    elif curve.shape == "doubtful" and (
        curve.verdict == "confirmed" or (spread and spread.freedom < 4)
    ):
        yield f"the curve may bend{course}, but there are too few data to tell that from noise."


def _remedies(curve: Curve) -> Iterator[str]:
    """The options under which the curve was tried, and found straight."""
    question, count = curve.question, len(curve.fitted_x)
    changes: dict[str, Curve] = {}
    if question.log_power:
        changes["`log_power=0`"] = curve.asked(log_power=0)
    if isinstance(curve, ScoreCurve):
        if curve.known_ceiling is not None:
            changes["`ceiling='fit'`"] = as_score(curve)
    elif curve.shape == "flattens" and question.floor is not None and curve.law.falls:
        changes["`floor='fit'`"] = curve.asked(floor=None)
    for option, changed in changes.items():
        with contextlib.suppress(InputError):
            if changed.shape == "fits" and not changed.may_be_at_floor:
                yield option
    tails = sorted({round(count * share) for share in (0.8, 0.65, 0.5, 0.35, 0.2)}, reverse=True)
    straight = (k for k in tails if 3 < k < count and curve.asked(tail=k).shape == "fits")
    if tail := next(straight, None):
        yield f"`tail={tail}`"


def _about_data(curve: Curve) -> Iterator[str]:
    points, x, grouping = curve.fitted_points, curve.fitted_x, curve.law.grouping
    name, span = curve.question.x, curve.span
    if curve.interval is None:
        yield f"{len(x)} points are too few for an interval, or for a test of the law."
    elif len(x) < 4 or curve.shape == "untested":
        yield f"{len(x)} values of {name} are too few to tell a power law from another curve."
    if span < SHORT_RANGE:
        yield (
            f"the range is too short to tell a power law from another curve: {name} spans a factor "
            f"of {span:.3g}, where {SHORT_RANGE} or more is needed."
        )
    is_assumed = grouping.basis == "residuals" and not grouping.may_be_nested
    if is_assumed and len(x) >= _LONG and curve.shape not in BENT:
        yield from _about_dependence(points.means(curve.law.residuals) / curve.bend_scale)
    if rows := points.empty_rows:
        yield f"there is no value in {listed_rows(rows)}; the others are used."
    seeds = 0 if points.seeds is None else len(set(points.seeds))
    if seeds > 1 and grouping.basis != "seeds":
        yield f"too few seeds span several values of {name}, so the seeds are not used."
    elif seeds > 1 and (missing := seeds * len(x) - len(points.x)):
        yield (
            f"{missing} of the {seeds * len(x)} pairs of seed and {name} are missing. Each seed "
            "counts where it was run, which is fair unless runs were left out for their errors."
        )


def _about_dependence(residuals: Array) -> Iterator[str]:
    """A one-sided test at 1% of the first autocorrelation. The factor is that of AR(1) noise."""
    if np.abs(residuals).max() < _ROUNDING:
        return
    memory = float(residuals[1:] @ residuals[:-1] / (residuals @ residuals))
    if memory > 2.33 / math.sqrt(len(residuals)):
        factor = math.sqrt((1 + memory) / (1 - memory))
        yield (
            f"neighbouring points are not independent (correlation {memory:.2f}), so the interval "
            f"may be {factor:.1f} times too narrow. Several seeds would give a sound one."
        )


def _about_law(curve: Curve) -> Iterator[str]:
    question, law = curve.question, curve.law
    should_rise = question.expected and question.sign * question.expected.power > 0
    should_rise = should_rise or curve.points.quantity == "cost"
    moves = f"as {question.x} {'shrinks' if question.shrinking else 'grows'}"
    if curve.ceiling and not law.falls:
        yield f"the score does not clearly rise {moves}."
    elif not law.falls and (not should_rise or question.floor is None):
        lost = ", so no floor is fitted" if question.floor is None else ""
        rises = law.slope.value > 0 and (law.slope.interval or (1,))[0] > 0
        hint = (
            " It rises: is it a score? Then give `ceiling='fit'` in place of any `floor`." * rises
        )
        yield f"the error does not clearly fall {moves}{lost}.{hint}"
    elif law.falls and not curve.ceiling and curve.points.quantity in ("proportion", "score"):
        yield f"it is named like a score, but it falls {moves}, so it is fitted as an error."
    if curve.floor and curve.floor.interval and curve.floor.interval[0] == 0:
        yield "the data show no floor: its interval reaches 0."
    highest = curve.ceiling and curve.ceiling.interval and curve.ceiling.interval[1]
    if isinstance(curve, ScoreCurve) and highest == curve.limit:
        if highest == math.inf:
            yield "the score may go on rising without limit: the ceiling's interval has no end."
        else:
            yield f"the data show no ceiling below {highest:g}: its interval reaches that."
    if law.slope.interval and law.slope.interval[0] == -math.inf:
        limit = "ceiling" if curve.ceiling else "floor"
        yield f"the curve is near its {limit} too soon to show how fast it gets there."
    if plain := curve.disagreeing_without_log:
        yield (
            "the verdict rests on the log factor, which a range like this can't tell from a "
            f"small power. With `log_power=0` the slope is {plain.slope:.3f}: {plain.verdict}."
        )


def _about_reach(curve: Curve) -> Iterator[str]:
    question, needed, floor = curve.question, curve.x_for_target, curve.forecasting_law.floor
    if question.target is not None and needed:
        limit, short = ("ceiling", "below") if curve.ceiling else ("floor", "above")
        target = curve.as_error(question.target)
        if target <= (floor.interval[0] if floor.interval else floor.value):
            yield (
                f"the target {question.target:g} is not {short} the {limit} "
                f"{curve.as_value(floor.value):.4g}, so no {question.x} reaches it."
            )
        elif floor.interval and target <= floor.interval[1]:
            yield f"the {limit} may lie {short} the target {question.target:g}."
    for x in (needed and needed.value, question.at):
        if x and _FAR < curve.times_past(x) < math.inf:
            yield (
                f"{question.x} = {x:.3g} is {curve.times_past(x):.4g} times past the data, where "
                "the law is untested."
            )
