"""The measurements of each curve in a table."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratecalc.errors import InputError
from ratecalc.tables.columns import Column, is_missing, one_line, quoted

from . import column_names
from .column_roles import Roles
from .regression import Array, student_quantile

_SMALLEST_X, _LARGEST_X, _LARGEST_VALUE = 1e-100, 1e100, 1e250
_ROUNDS = 200
NO_LOGARITHM = "is not above 0, so it has no logarithm; correct or remove the row"


@dataclass(frozen=True, eq=False)
class Points:
    """One curve, with an entry for each measurement."""

    name: str
    x: Array
    values: Array
    """Errors, scores or costs, as the table has them."""
    seeds: NDArray[np.str_] | None
    rows: NDArray[np.int64]
    """Each measurement's index among the table's rows."""
    columns: NDArray[np.int64]
    """Each measurement's index among the columns of errors."""
    quantity: column_names.Quantity
    is_percentage: bool
    empty_rows: tuple[int, ...]
    """The rows of a wide table in which this curve has no value, as an editor numbers them."""
    is_independent: bool = False
    """Whether rows without seeds are known to share no data."""

    @property
    def runs(self) -> Iterable[Hashable] | None:
        """The seeds for a law."""
        return range(len(self.x)) if self.is_independent and self.seeds is None else self.seeds

    def where(self, kept: NDArray[np.bool_] | NDArray[np.intp]) -> Points:
        return replace(
            self,
            x=self.x[kept],
            values=self.values[kept],
            seeds=None if self.seeds is None else self.seeds[kept],
            rows=self.rows[kept],
            columns=self.columns[kept],
        )

    @property
    def natural_limit(self) -> float:
        """What the values can't pass if they are a proportion: 1, 100, or else inf."""
        largest, is_named = self.values.max(), self.quantity == "proportion"
        # Rounding, or an estimator's noise, can take a proportion a little past its limit.
        slack = 1.02 if is_named else 1
        limits = (100,) if self.is_percentage else (1, 100) if is_named or largest > 0 else ()
        return next((limit for limit in limits if largest <= limit * slack), np.inf)

    @cached_property
    def _heights(self) -> Array:
        return np.log(self.values) if self.values.min() > 0 else self.values

    @cached_property
    def trend(self) -> float:
        """A rough slope against log x: of the log values, or of the values if any has no log."""
        x = np.log(self.x) - np.log(self.x).mean()
        return float(x @ (self._heights - self._heights[0]) / (x @ x))

    @cached_property
    def clear_trend(self) -> int:
        """1 if the values clearly rise with x, -1 if they clearly fall, and otherwise 0."""
        sign, x = int(np.sign(self.trend)), np.log(self.x)
        if np.all(sign * np.diff(self.means(self._heights)) > 0):
            return sign
        scatter = np.var(self._heights - self.trend * x) / max(len(x) - 2, 1) / np.var(x)
        return sign * int(abs(self.trend) > student_quantile(len(x) - 2) * np.sqrt(scatter))

    def means(self, values: Array) -> Array:
        """The mean of `values` at each x, in rising order, as if every seed had been run there."""
        _, sizes, counts = np.unique(self.x, return_inverse=True, return_counts=True)
        means = np.bincount(sizes, values) / counts
        if self.seeds is not None:
            _, seeds, runs = np.unique(self.seeds, return_inverse=True, return_counts=True)
            for _ in range(_ROUNDS if len(self.x) < len(counts) * len(runs) else 0):
                heights = np.bincount(seeds, values - means[sizes]) / runs
                means = np.bincount(sizes, values - heights[seeds]) / counts
        return np.asarray(means, float)


class _Entry(NamedTuple):
    row: int
    column: int
    value: float
    seed: str


def sizes_in(column: Column) -> Array:
    x = column.numbers()
    _require(column, x > 0, NO_LOGARITHM)
    limits = f"is outside the limits of {_SMALLEST_X:g} and {_LARGEST_X:g}"
    _require(column, (x >= _SMALLEST_X) & (x <= _LARGEST_X), limits)
    return x


def curves_in(roles: Roles) -> tuple[list[Points], list[str]]:
    """The curves, and notes. Only a wide table may have gaps, where a method was not run."""
    x = sizes_in(roles.x)
    seeds = _labels(roles.seed) if roles.seed else None
    labels = [_method_labels(column) for column in roles.methods]
    has_own_names = len(roles.errors) > 1 and not roles.has_a_column_a_seed
    found: dict[str, list[_Entry]] = defaultdict(list)
    gaps: dict[str, list[int]] = defaultdict(list)
    for index, column in enumerate(roles.errors):
        if sum(other.name == column.name for other in roles.errors) > 1:
            raise InputError(f"{column.source} has several columns named {quoted(column.name)}")
        for row, value in enumerate(_values(column, roles.is_wide)):
            name = ", ".join([*(each[row] for each in labels), *[column.name] * has_own_names])
            if np.isnan(value):
                gaps[name].append(column.rows[row])
            else:
                found[name].append(_Entry(row, index, value, seeds[row] if seeds else column.name))
    sizes = {name: len({np.log(x[e.row]) for e in found[name]}) for name in [*found, *gaps]}
    notes = []
    for name in (name for name, count in sizes.items() if count < 2):
        subject = f"the curve {quoted(name)}" if name else roles.x.source
        place = f", in row {roles.x.rows[found[name][0].row]}" if name and found[name] else ""
        fault = (
            f"a slope needs at least 2 different values of {quoted(roles.x.name)}, "
            f"and {subject} has {sizes[name]}{place}"
        )
        if not (gaps[name] and max(sizes.values()) > 1):
            raise InputError(fault)
        notes.append(f"{fault}, so it is left out")
    kept = (name for name, count in sizes.items() if count > 1)
    return [_points(name, found[name], gaps[name], x, roles) for name in kept], notes


def require(points: Points, roles: Roles, holds: NDArray[np.bool_], fault: str) -> None:
    """Raise an error that names the row and column of the first point that fails a test."""
    for index in np.flatnonzero(~holds)[:1]:
        _refuse(roles.errors[points.columns[index]], int(points.rows[index]), fault)


def require_one_value_a_seed(points: Points, roles: Roles) -> None:
    if roles.seed is None or points.seeds is None:
        return
    first: dict[tuple[float, str], int] = {}
    for row, x, seed in zip(points.rows.tolist(), points.x, points.seeds.tolist(), strict=True):
        if (earlier := first.setdefault((x, seed), row)) != row:
            raise InputError(
                f"{roles.x.where(row)}: seed {quoted(seed)} already has this value in row "
                f"{roles.x.rows[earlier]}; remove one, name the column that tells them apart with "
                "`by`, or take all rows as independent with `seed_column='none'`"
            )


def _points(name: str, entries: list[_Entry], gaps: list[int], x: Array, roles: Roles) -> Points:
    rows, columns, values, seeds = map(np.array, zip(*entries, strict=True))
    column, row = roles.errors[columns[0]], rows[0]
    # In a long table of several metrics, a column names each row's quantity.
    metrics = [each.cells[row] for each in roles.methods if column_names.labels_metrics(each.name)]
    label = " ".join([*metrics, column.name])
    return Points(
        one_line(name),
        x[rows],
        values,
        seeds if roles.seed or roles.has_a_column_a_seed else None,
        rows,
        columns,
        column_names.quantity(label),
        column_names.is_percentage(label + column.cells[row]),
        tuple(gaps),
    )


def _values(column: Column, allow_missing: bool) -> Array:
    if all(cell.endswith("%") or is_missing(cell) for cell in column.cells):
        column = replace(column, values=[cell.removesuffix("%").strip() for cell in column.cells])
    values = column.numbers(allow_missing=allow_missing)
    _require(column, ~(abs(values) > _LARGEST_VALUE), f"is beyond the limit of {_LARGEST_VALUE:g}")
    return values


def _require(column: Column, holds: NDArray[np.bool_], fault: str) -> None:
    for index in map(int, np.flatnonzero(~holds)[:1]):
        _refuse(column, index, fault)


def _refuse(column: Column, index: int, fault: str) -> None:
    raise InputError(f"{column.where(index)}: {column.cells[index][:40]} {fault}")


def _labels(column: Column) -> list[str]:
    """Among numbers, 1 and 1.0 are one label."""
    column.refuse_errors()
    labels = column.categories()
    for index, label in enumerate(labels):
        if not label or (column.is_numeric and is_missing(label) and label.casefold() != "none"):
            raise InputError(f"{column.where(index)}: the value is missing")
    return [label.removesuffix(".0") for label in labels] if column.is_numeric else labels


def _method_labels(column: Column) -> list[str]:
    prefix = f"{column.name} = " if column.is_numeric else ""
    return [prefix + label for label in _labels(column)]
