"""Which columns of a table hold x, the errors, the seeds and the methods."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from ratecalc.errors import InputError
from ratecalc.tables.columns import Column, is_number, names_of, quoted
from ratecalc.tables.reader import Table

from . import column_names
from .summary_rows import without_rows

Names: TypeAlias = str | Sequence[str] | None

# Weights & Biases exports the range of each curve beside it, and with another x the step too.
_DASHBOARD_EXTRA = re.compile(r".*(?:__MIN|__MAX| - _step)")


@dataclass(frozen=True)
class Roles:
    x: Column
    errors: tuple[Column, ...]
    seed: Column | None
    methods: tuple[Column, ...]
    clock: Column | None
    """When each row was logged."""
    is_wide: bool
    """Whether the table has several columns of measurements, so that each may have gaps."""
    notes: tuple[str, ...]

    @property
    def has_a_column_a_seed(self) -> bool:
        """Whether each seed has a column of its own, as in n, seed0, seed1."""
        named = all(column_names.is_one_seed(column.name) for column in self.errors)
        return named and len(self.errors) > 1 and self.seed is None

    def without_rows(self, indices: Collection[int]) -> Roles:
        return Roles(
            without_rows(self.x, indices),
            tuple(without_rows(column, indices) for column in self.errors),
            self.seed and without_rows(self.seed, indices),
            tuple(without_rows(column, indices) for column in self.methods),
            self.clock and without_rows(self.clock, indices),
            self.is_wide,
            self.notes,
        )


def assign_roles(table: Table, x: Names, y: Names, seed: str | None, by: Names) -> Roles:
    """Roles that were not named are taken from the table where it leaves no doubt."""
    xs, errors, seeds, methods = (named_columns(table, each) for each in (x, y, seed, by))
    given = [*xs, *errors, *seeds, *methods]
    for column in given:
        if given.count(column) > 1:
            raise InputError(f"the column {quoted(column.name)} is given for two roles")
    if len(seeds) > 1:
        raise InputError("`seed_column` takes one column")
    first, has_names = table.columns[0], any(column.is_named for column in table.columns)
    is_row_label = has_names and not first.is_named and _counts_rows(first)
    free = _without(table.columns[is_row_label:], given)
    extras = [column for column in free if _DASHBOARD_EXTRA.fullmatch(column.name)]
    free = _without(free, extras)
    runs = [column for column in free if extras and f"{column.name}__MIN" in table]
    if runs and not xs and first in free and first not in runs:
        xs, free = [first], _without(free, [first])
    if seed is None:
        seeds = sorted((c for c in free if column_names.labels_seeds(c.name)), key=_is_no_seed)[:1]
    if by is None:
        methods = [c for c in free if column_names.labels_methods(c.name)]
    free = _without(free, seeds + methods)
    numeric = all_numeric = [column for column in free if column.is_numeric]
    if not xs and not first.is_numeric and numeric and all(is_number(c.name) for c in numeric):
        raise InputError(f"{table.source} seems to have a column for each size; give each a row")
    if len(numeric) > (not xs) + (not errors):
        numeric = [column for column in numeric if len(set(column.cells)) > 1]
    if len(numeric) < (not xs) + (not errors):
        texts = [column for column in free if not column.is_numeric]
        raise InputError(
            f"{table.source} needs a column of numbers for x and one for the error, both of which "
            f"vary, among {names_of(table.columns)}"
            + "".join(f"; {quoted(c.name)} holds {quoted(c.cells[0])}" for c in texts[:3])
        )
    xs = xs or [_find_x(table, numeric, has_errors=bool(errors))]
    numeric = _without(numeric, xs)
    errors = errors or [column for column in runs if column in numeric]
    errors = errors or (numeric if len(numeric) == 1 else [*filter(_is_error, numeric)])
    errors = errors or [c for c in numeric if column_names.is_one_seed(c.name)]
    if by is None:
        # In a table of scaling laws each model has one size, and together they make one curve.
        methods = [column for column in methods if max(_reaches(column, xs[0])) > 1]
        methods += _further_methods(xs[0], _without(free, xs + errors), seeds + methods)
    errors = errors or [column for column in numeric if not column_names.is_aside(column.name)]
    if not errors:
        raise InputError(f"name the column of errors with `y`, from {names_of(numeric)}")
    others = _without(all_numeric, xs + errors + methods)
    clock = next((column for column in others if column_names.is_clock(column.name)), None)
    is_wide = len(errors) > 1 or any(_is_measured(c) or c in runs for c in others)
    is_wide |= y is not None and any(not column_names.is_aside(column.name) for column in others)
    unused = [column for column in others if column is not clock] if y is None else []
    if by is None:
        texts = [c for c in _without(free, xs + errors + methods) if not c.is_numeric]
        unused += [column for column in texts if _could_split(column, xs[0])]
    notes = []
    if extras and y is None:
        notes.append(f"left out {names_of(extras)}, which a dashboard adds to its curves")
    if unused:
        hint = "`y` chooses the errors, and `by` splits them into curves"
        notes.append(f"not used: {names_of(unused)}. {hint}")
    seed_column = seeds[0] if seeds else None
    return Roles(xs[0], tuple(errors), seed_column, tuple(methods), clock, is_wide, tuple(notes))


def named_columns(table: Table, given: Names) -> list[Column]:
    if given is None or (given == "none" and "none" not in table):
        return []
    if not isinstance(given, list | tuple):
        given = [str(given)] if str(given) in table else str(given).split(",")
    return [table.column(str(name)) for name in given]


def _find_x(table: Table, numeric: list[Column], has_errors: bool) -> Column:
    if len(numeric) == 1:
        return numeric[0]
    if len(numeric) == 2 and not has_errors:
        first, second = numeric
        is_score_first = _is_measured(first) and column_names.shrinks(second.name) is not None
        return second if (_is_error(first) or is_score_first) and not _is_error(second) else first
    plain = [column for column in numeric if column_names.is_plainly_x(column.name)]
    likely = [
        c for c in numeric if column_names.shrinks(c.name) is not None and not _is_measured(c)
    ]
    if len(plain or likely) != 1:
        raise InputError(
            f"can't tell which column of {table.source} is x; choose with `x`, and the errors "
            f"with `y`, from {names_of(numeric)}"
        )
    return (plain or likely)[0]


def _further_methods(x: Column, unused: list[Column], known: list[Column]) -> list[Column]:
    """Columns that tell repeated rows apart. Pooling those would mix different curves."""
    found: list[Column] = []
    for column in sorted(unused, key=lambda column: column.is_numeric):
        keys = list(zip(*(c.categories() for c in (x, *known, *found)), strict=True))
        splits = len(set(zip(keys, column.categories(), strict=True))) > len(set(keys))
        if splits and _could_split(column, x):
            if column.is_numeric:
                raise InputError(
                    f"{x.source} repeats values of {quoted(x.name)} for each {quoted(column.name)}"
                    "; name that column with `by` for a curve each, or with `seed_column` if it "
                    "numbers repeats, or give `by='none'`"
                )
            found.append(column)
    return found


def _could_split(column: Column, x: Column) -> bool:
    reaches = _reaches(column, x)
    return len(reaches) > 1 and min(reaches) > 1


def _reaches(column: Column, x: Column) -> list[int]:
    """For each label in the column, how many values of x it has."""
    pairs = set(zip(column.categories(), x.cells, strict=True))
    return list(Counter(label for label, _ in pairs).values())


def _is_error(column: Column) -> bool:
    return column_names.is_error(column.name)


def _is_measured(column: Column) -> bool:
    is_score = column_names.quantity(column.name) in ("proportion", "score")
    return _is_error(column) or (is_score and not column_names.is_aside(column.name))


def _is_no_seed(column: Column) -> bool:
    return "seed" not in column.name.casefold()


def _counts_rows(column: Column) -> bool:
    """Whether it could be the row labels that pandas and R write, perhaps after a filter."""
    return all(cell.isdigit() for cell in column.cells)


def _without(columns: Sequence[Column], taken: Sequence[Column]) -> list[Column]:
    return [column for column in columns if not any(column is other for other in taken)]
