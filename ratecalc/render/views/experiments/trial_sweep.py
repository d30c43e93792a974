"""The report on a sweep of the user's own trial, as a document and as JSON."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import Any

from ratecalc.curves.curve import Curve
from ratecalc.curves.expected import Expected
from ratecalc.curves.regression import IntervalEstimate
from ratecalc.render.document import (
    Block,
    Heading,
    Inline,
    Line,
    Tabular,
    Whereabouts,
    decimal,
    flat,
    say,
)
from ratecalc.render.views.data.slope import verdict_reason
from ratecalc.sweeps.trial_sweep import TrialSweep
from ratecalc.sweeps.trials import TrialPoint

from .phrases import exclusion, fixed, scientific

_MOST_FAILURES = 20


def document(result: TrialSweep, explain: bool) -> list[Block]:
    settings, curve = result.settings, result.curve
    title = f"{error_name(result).capitalize()} of {settings.trial}: {settings.seeds} seeds at "
    title += f"each size{' and value' * bool(settings.argument)}, seed {settings.seed}"
    name = "slope" + " of the finished trials" * result.failures_matter
    rows: list[list[Line]] = [[name, _estimate(curve.law.slope)]]
    if result.expected:
        rows.append(["expected", _expectation(result.expected)])
    if settings.argument:
        rows.append(
            [f"power of n in the best {settings.argument}", _estimate(result.best_exponent)]
        )
    if result.expected_best:
        rows.append(["expected", _expectation(result.expected_best)])
    blocks: list[Block] = [Heading(title), sizes_table(result), Tabular(rows), *_failures(result)]
    if result.has_zeros:
        blocks.append(say("Some errors are 0, so the slope is that of the mean error."))
    if result.verdict:
        blocks.append(say(f"Verdict: {result.verdict}. {slope_reason(result)}"))
    if result.best_verdict:
        opening = f"Verdict on the best {settings.argument}: {result.best_verdict}."
        blocks.append(say(f"{opening} {best_reason(result)}"))
    elif result.best and (reason := result.best.why_no_exponent):
        blocks.append(say(f"The best {settings.argument} has no exponent, as {reason}."))
    blocks += method(result) if explain else []
    return [*blocks, Whereabouts(f"Trials and figure.png: {result.folder}")]


def error_name(result: TrialSweep) -> str:
    return "least error" if result.settings.argument else "error"


def mean_name(result: TrialSweep) -> str:
    return "mean" if result.has_zeros else "geometric mean"


def sizes_table(result: TrialSweep) -> Tabular:
    argument = result.settings.argument
    header = ["n", f"{error_name(result)} ({mean_name(result)})", "local slope"]
    header += [f"best {argument}"] * bool(argument) + ["failed"] * bool(result.failures)
    local = dict(zip(result.curve.x[1:], result.local_slopes, strict=True))
    best = {size.n: size for size in result.best.by_size} if result.best else {}
    rows: list[list[Line]] = []
    for n in result.settings.sizes:
        error = result.mean_errors.get(n)
        row: list[Line] = [decimal(n, 16), scientific(error.value) if error else "none"]
        row.append(fixed(local[n]) if n in local else "")
        if argument:
            size = best.get(n)
            is_clear = size and size.minimum == "bracketed"
            row.append([decimal(size.best.value, 3), " (unclear)" * (not is_clear)] if size else "")
        if result.failures:
            row.append(str(sum(failure.n == n for failure in result.failures)))
        rows.append(row)
    return Tabular(rows, header)


def slope_reason(result: TrialSweep) -> str:
    curve = result.curve
    if result.obstacle:
        alone = f"Were that ignored, it would be: {curve.verdict}."
        return f"No verdict is safe, since {result.obstacle}. {alone}"
    plain = curve.disagreeing_without_log
    return (
        verdict_reason(curve)
        + exclusion(str(curve.verdict), curve.excludes_prediction, "the expected slope")
        + (f" With the log factor left in, it would be: {plain.verdict}." if plain else "")
    )


def best_reason(result: TrialSweep) -> str:
    best, expected, verdict = result.best_less_log, result.expected_best, result.best_verdict
    assert best and expected and verdict
    if result.failures_matter:
        return f"No verdict is safe, since {result.obstacle}."
    if best.why_no_exponent:
        return f"There is no exponent, as {best.why_no_exponent}."
    near = f"{expected.tolerance:.3g} of the expected power"
    reason = (
        f"The interval reaches both within and beyond {near}; more seeds or values may settle it."
    )
    if verdict == "confirmed":
        reason = f"The whole interval lies within {near}."
    elif verdict != "inconclusive":
        side = "above" if best.exponent and best.exponent.value > expected.power else "below"
        reason = (
            f"The interval lies {side} the expected power, and the estimate is over "
            f"{expected.tolerance:.3g} from it."
        )
    return reason + exclusion(verdict, best.excludes(expected.power), "the expected power")


def method(result: TrialSweep) -> list[Block]:
    fit = (
        "One slope is fitted to each seed's log errors, by least squares. The interval is "
        "Student's t over the seeds. Every size and seed has a random stream of its own."
    )
    if result.has_zeros:
        fit = (
            "The slope is fitted to the logs of the mean errors, by least squares. Its interval "
            "comes from leaving out one seed at a time."
        )
    tuning = (
        " All tuning values share that seed's stream. The best value is the minimum of a smooth "
        "curve through the mean errors near the least. The seeds are split into up to five groups, "
        "and each is scored at the value that the others find best, so luck can't lower the error."
    )
    return [say(fit, tuning * bool(result.settings.argument))]


def _estimate(estimate: IntervalEstimate | None) -> Line:
    if estimate is None:
        return "none"
    if estimate.interval is None:
        return [fixed(estimate.value), ", with no interval"]
    low, high = map(fixed, estimate.interval)
    return [fixed(estimate.value), ", 95% interval ", low, " to ", high]


def _expectation(expected: Expected) -> list[Inline]:
    line: list[Inline] = [fixed(expected.power), ", from "]
    line += ["the leading term of "] * expected.has_more
    line += [flat(expected.formula, expected.variable)]
    return line + ["; its log factor is divided out"] * bool(expected.log_power)


def _failures(result: TrialSweep) -> list[Block]:
    """Trials that differ only in their tuning value share a row."""
    argument = result.settings.argument
    grouped = defaultdict(list)
    for n, seed, value, reason in result.failures:
        grouped[n, seed, reason].append(value)
    rows = [
        [
            TrialPoint(n, seed, values[0]).named(argument)
            + f" and {len(values) - 1} more" * (len(values) > 1),
            reason,
        ]
        for (n, seed, reason), values in grouped.items()
    ]
    if not rows:
        return []
    count = f"{len(result.failures)} of {len(result.failures) + len(result.runs)} trials failed"
    more = f"; the JSON has all, and here are the first {_MOST_FAILURES}" * (
        len(rows) > _MOST_FAILURES
    )
    return [say(f"{count}{more}:"), Tabular(rows[:_MOST_FAILURES])]


def as_json(result: TrialSweep) -> dict[str, Any]:
    settings, curve = result.settings, result.curve
    content: dict[str, Any] = {"slope": result.slope, "interval": _ends(result.interval)}
    if result.expected:
        content |= _judgement(result, curve, result.expected)
    if result.best:
        content["best"] = _best_json(result)
    return content | {
        "mean": "arithmetic" if result.has_zeros else "geometric",
        "local_slopes": list(result.local_slopes),
        "shape": curve.shape,
        "log_power": curve.question.log_power,
        "warnings": list(result.warnings),
        "folder": str(result.folder),
        "settings": vars(settings) | {"sizes": [*settings.sizes], "values": [*settings.values]},
        "curve": [
            {"n": n, "error": error.value, "interval": _ends(error.interval)}
            for n, error in result.mean_errors.items()
        ],
        "failures": [_without_none(failure._asdict()) for failure in result.failures],
        "runs": [_without_none(run._asdict()) for run in result.runs],
    }


def _judgement(result: TrialSweep, curve: Curve, expected: Expected) -> dict[str, Any]:
    return {
        "verdict": result.verdict,
        "verdict_withheld": result.obstacle,
        "predicted": expected.power,
        "tolerance": expected.tolerance,
        "excludes_prediction": curve.excludes_prediction,
        "seeds_to_settle": None if result.obstacle else curve.seeds_to_settle,
    }


def _best_json(result: TrialSweep) -> dict[str, Any]:
    assert result.best and result.best_less_log
    exponent, expected = result.best_exponent, result.expected_best
    content: dict[str, Any] = {
        "argument": result.settings.argument,
        "exponent": exponent and exponent.value,
        "interval": _ends(exponent.interval) if exponent else None,
    }
    if expected:
        content |= {"verdict": result.best_verdict, "predicted": expected.power}
        content["excludes_prediction"] = result.best_less_log.excludes(expected.power)
    content["sizes"] = [
        {
            "n": int(size.n),
            "value": size.best.value,
            "interval": _ends(size.best.interval),
            "minimum": size.minimum,
        }
        for size in result.best.by_size
    ]
    return content


def _ends(interval: tuple[float, float] | None) -> list[float | None] | None:
    return interval and [end if math.isfinite(end) else None for end in interval]


def _without_none(row: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in row.items() if value is not None}
