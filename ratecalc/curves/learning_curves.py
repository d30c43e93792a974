"""`slope`: the rate at which the errors in a user's own table fall."""

from __future__ import annotations

import logging
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ratecalc.errors import InputError
from ratecalc.formulas.numbers import Number, exact, whole_number
from ratecalc.result import Result
from ratecalc.tables.columns import one_line, quoted
from ratecalc.tables.reader import Table, as_table
from ratecalc.threads import one_at_a_time

from . import column_names
from .cautions import cautions, cautions_about_names
from .column_roles import Names, Roles, assign_roles, named_columns
from .curve import Curve, Request
from .direction import direction_note, require_direction, x_shrinks
from .points import NO_LOGARITHM, Points, curves_in, require, require_one_value_a_seed
from .restarts import READINGS, Reading, Restarts
from .scores import ScoreCurve, as_score, score_notes, with_scores
from .slope import Verdict
from .summary_rows import listed_rows, without_summaries
from .two_sizes import ScalingLaw, scaling_law

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ratecalc.orders.inputs import Lets, MacroSource, Settings

    from .expected import Expectations, RateFormula

MOST_VALUES, MOST_CURVES = 200_000, 20
_TOO_MANY_PARTS = "x starts again between them, so add `restarts='seeds'` or `restarts='resumed'`"


@dataclass(frozen=True)
class LearningCurves(Result):
    """The answer of `slope`. With several curves, a single curve's values are None here."""

    question: Request
    """It holds an expected rate only if all curves have the same."""
    curves: tuple[Curve, ...]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    """How the table was read, and what of it was left out."""

    @property
    def slope(self) -> float | None:
        return self._only("slope")

    @property
    def interval(self) -> tuple[float, float] | None:
        return self._only("interval")

    @property
    def local_slopes(self) -> tuple[float, ...] | None:
        return self._only("local_slopes")

    @property
    def verdict(self) -> Verdict | None:
        return self._only("verdict")

    @property
    def excludes_prediction(self) -> bool | None:
        return self._only("excludes_prediction")

    def figure(self) -> Figure:
        """The curves on log-log axes with their fits, above their local slopes."""
        return self._figure()

    def _only(self, name: str) -> Any:
        return getattr(self.curves[0], name) if len(self.curves) == 1 else None


@one_at_a_time
def slope(
    data: Any,
    *,
    x: Names = None,
    y: Names = None,
    expect: Expectations | None = None,
    set: Settings = (),
    macros: MacroSource = None,
    let: Lets = (),
    seed_column: str | None = None,
    by: Names = None,
    restarts: str | None = None,
    tail: Number | None = None,
    floor: Number | None = None,
    ceiling: Number | None = None,
    log_power: Number | None = None,
    shrinking: bool | None = None,
    target_error: Number | None = None,
    at_x: Number | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> LearningCurves | ScalingLaw:
    """The log-log slope of errors against x, with its 95% interval and a verdict on `expect`.

    `data` is a path, a mapping from names to columns, or a data frame. Several columns `y`, or the
    values of the columns `by`, give a curve each. `expect` is a formula, a list with one for each
    curve, or a mapping from curves' names to formulas. `set` gives values to its symbols, such as
    {"h": "cells^(-1/2)"}. Where x starts again, `restarts` is "parts", "seeds" or "resumed".
    `macros` and `let` are as in `balance`.

    `tail` fits the last so many values of x. `floor` is a number or "fit". The slope of a score is
    that of its gap to the `ceiling`, which is a number, "fit", or "none" for what is no score.
    `log_power` divides out that power of log x, by default the one in `expect`. `target_error`
    asks which x gives that error or score, and `at_x` for the value at that x.

    Two columns `x`, such as "N,D", give a law in both and the best split of compute between them.
    Its floor is fitted unless `floor` is a number.

    >>> table = {"n": [10, 100, 1000, 10000], "error": [0.32, 0.099, 0.031, 0.0101]}
    >>> result = ratecalc.slope(table, expect="n^(-1/2)")
    >>> round(result.slope, 2), result.verdict
    (-0.5, 'confirmed')
    """
    known_floor = None if _is(floor, "fit") else _number("floor", floor, 0, 1e250, "fit or ") or 0
    is_word = _is(ceiling, "fit") or _is(ceiling, "none")
    top = None if is_word else _number("ceiling", ceiling, -1e250, 1e250, "fit, none or ")
    if known_floor != 0 and ceiling is not None and not _is(ceiling, "none"):
        raise InputError("give `floor` for errors or `ceiling` for scores, not both")
    if restarts not in (None, *READINGS):
        raise InputError(f"`restarts` must be parts, seeds or resumed, not {quoted(str(restarts))}")
    last = None if tail is None else whole_number("tail", tail, 2, MOST_VALUES)
    log = _number("log_power", log_power, -100, 100)
    target = _number("target_error", target_error, -1e300, 1e300)
    at = _number("at_x", at_x, 1e-200, 1e200)

    table = as_table(data, sheet=sheet, encoding=encoding, keep_totals=True)
    if len(table) > MOST_VALUES:
        raise InputError(f"{table.source} has more than the limit of {MOST_VALUES:,} rows")
    sizes = named_columns(table, x)
    if len(sizes) > 1:
        for_one = {"expect": expect or None, "set": set or None, "macros": macros or None}
        others = {"let": let or None, "restarts": restarts, "tail": tail, "ceiling": ceiling}
        forecasts = {"target_error": target, "at_x": at, "log_power": log, "shrinking": shrinking}
        for name, value in {**for_one, **others, **forecasts}.items():
            if value is not None:
                raise InputError(f"`{name}` is for one column `x`, and {len(sizes)} are given")
        return scaling_law(table, x, y, seed_column, by, None if floor is None else known_floor)
    roles, found, notes, warnings = _measurements(
        table, sizes[0].name if sizes else None, y, seed_column, by, cast(Reading | None, restarts)
    )
    claims, as_read = _claims(expect, set, macros, let, found, table, roles)
    notes += as_read
    symbols = [claim.variable.name for claim in claims if claim]
    would_shrink = x_shrinks(roles.x.name, found, symbols)
    if ceiling is not None and not _is(ceiling, "none"):
        would_shrink = bool(column_names.shrinks(roles.x.name))
    if shrinking is None:
        shrinking = would_shrink
        notes += direction_note(roles.x.name, found, shrinking)

    error = one_line(roles.errors[0].name if len(roles.errors) == 1 else "error")
    shared = Request(
        one_line(roles.x.name), error, shrinking, None, last, known_floor, log or 0, target, at
    )
    shared = replace(shared, may_have_floor=floor is None)
    questions = {claim: _expecting(shared, claim, log) for claim in dict.fromkeys(claims)}
    curves = [Curve(points, questions[claim]) for points, claim in zip(found, claims, strict=True)]
    for curve in curves:
        _require_enough(curve, roles)
    if top is not None or _is(ceiling, "fit"):
        curves = [as_score(curve, top) for curve in curves]
    elif ceiling is None:
        curves = with_scores(curves)
        notes += score_notes(curves, has_floor=known_floor != 0)
    for curve in curves:
        _require_values(curve, roles)
    require_direction(curves, claims, is_overruled=shrinking != would_shrink)

    warnings += cautions_about_names(roles)
    warnings += [text for curve in curves for text in cautions(curve)]
    for note in notes:
        logging.getLogger("ratecalc").warning("Note: %s: %s.", table.source, note)
    for text in warnings:
        logging.getLogger("ratecalc").warning("Warning: %s", text)
    question = questions[claims[0]] if len(questions) == 1 else shared
    return LearningCurves(question, tuple(curves), tuple(warnings), tuple(notes))


def _measurements(
    table: Table, x: str | None, y: Names, seed: str | None, by: Names, reading: Reading | None
) -> tuple[Roles, list[Points], list[str], list[str]]:
    """The columns' roles, each curve's points, and the notes and warnings on them."""
    table, notes = without_summaries(table, x)
    roles = assign_roles(table, x, y, seed, by)
    if len(table) * len(roles.errors) > MOST_VALUES:
        raise InputError(f"{table.source} has more than the limit of {MOST_VALUES:,} errors")
    notes += roles.notes
    zeros = {i: roles.x.rows[i] for i in np.flatnonzero(roles.x.numbers() == 0).tolist()}
    if 0 < len(zeros) < len(table):
        rows = listed_rows([*zeros.values()])
        notes.append(f"left out {rows}, as {one_line(roles.x.name)} 0 has no logarithm")
        roles = roles.without_rows(zeros)
    found, short = curves_in(roles)
    restarts = Restarts(roles, reading, frozenset(zeros.values()))
    # seed_column="none" asks for every row to be taken as independent.
    parts = found
    if reading or seed != "none":
        parts = [part for points in found for part in restarts.curves_of(points)]
    if seed == "none":
        parts = [replace(points, is_independent=True) for points in parts]
    if len(parts) > MOST_CURVES:
        raise InputError(
            f"{table.source} has {len(parts)} curves, and the limit is {MOST_CURVES}; "
            + ("choose with `y` and `by`" if len(found) > MOST_CURVES else _TOO_MANY_PARTS)
        )
    for points in parts:
        require_one_value_a_seed(points, roles)
    return roles, parts, notes + short + restarts.notes, restarts.warnings


def _claims(
    expect: Expectations | None,
    settings: Settings,
    macros: MacroSource,
    let: Lets,
    found: list[Points],
    table: Table,
    roles: Roles,
) -> tuple[list[RateFormula | None], list[str]]:
    if expect is None or (isinstance(expect, tuple | list) and not expect):
        if settings:
            raise InputError("`set` gives values to the symbols of `expect`, so it needs that")
        if macros or let:
            raise InputError("`macros` and `let` are for `expect`, so they need that")
        return [None] * len(found), []
    from .expected import formulas_for, read_claims

    return read_claims(formulas_for(expect, found), settings, table, roles.x, macros, let)


def _expecting(question: Request, claim: RateFormula | None, log_power: float | None) -> Request:
    if claim is None:
        return question
    expected = claim.expected(question.shrinking)
    log_power = expected.log_power if log_power is None else log_power
    return replace(question, expected=expected, log_power=log_power)


def _is(value: Number | None, word: str) -> bool:
    return isinstance(value, str) and value.strip().casefold() == word


def _number(
    name: str, value: Number | None, least: float, most: float, alternative: str = ""
) -> float | None:
    if value is None:
        return None
    expected = f"{alternative}a number from {least:g} to {most:g}"
    number = float(exact(value, f"`{name}`", expected))
    if not least <= number <= most:
        raise InputError(f"`{name}` must be {expected}, not {str(value)[:40]}")
    return number


def _require_values(curve: Curve, roles: Roles) -> None:
    points, question = curve.points, curve.question
    if isinstance(curve, ScoreCurve):
        if (ceiling := curve.known_ceiling) is not None:
            fault = f"is not below `ceiling={ceiling:g}`; try `ceiling='fit'`"
            require(points, roles, points.values < ceiling, fault)
        return
    require(points, roles, points.values > 0, NO_LOGARITHM)
    if question.floor:
        fault = f"is not above `floor={question.floor:g}`; try `floor='fit'`"
        require(points, roles, points.values > question.floor, fault)
    if question.target is not None and question.target <= 0:
        raise InputError(f"`target_error` must be above 0, not {question.target:g}")
    if question.floor is None and len(curve.fitted_x) < 3:
        subject = f"the curve {quoted(curve.name)}" if curve.name else roles.x.source
        values = f"values of {quoted(question.x)}"
        raise InputError(f"`floor='fit'` needs at least 3 {values}, and has 2 from {subject}")


def _require_enough(curve: Curve, roles: Roles) -> None:
    question, points = curve.question, curve.fitted_points
    subject = f"the curve {quoted(curve.name)}" if curve.name else roles.x.source
    values = f"values of {quoted(question.x)}"
    if question.tail and question.tail > len(curve.x):
        raise InputError(f"`tail` is {question.tail}, but {subject} has {len(curve.x)} {values}")
    if question.log_power:
        fault = f"a log factor needs x {'below' if question.shrinking else 'above'} 1"
        for row in map(int, points.rows[points.x**question.sign <= 1][:1]):
            raise InputError(f"{roles.x.where(row)}: {fault}; use `tail`, or `log_power=0`")
        if question.at and question.at**question.sign <= 1:
            raise InputError(f"`at_x` is {question.at:g}, but {fault}")
