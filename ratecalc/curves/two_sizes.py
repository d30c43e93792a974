"""`slope` against two sizes: the law of a scaling study, and the best split between them."""

from __future__ import annotations

import logging
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from ratecalc.errors import InputError, Undecided
from ratecalc.result import Result
from ratecalc.tables.columns import Column, names_of, one_line, quoted
from ratecalc.tables.reader import Table

from . import column_names
from .column_roles import Names, assign_roles, named_columns
from .points import NO_LOGARITHM, Points, curves_in, require, require_one_value_a_seed, sizes_in
from .regression import Array, IntervalEstimate
from .summary_rows import listed_rows, without_summaries
from .two_terms import TwoTerms, fit_two_terms

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FLOPS = 6
"""A transformer's operations for each parameter and token. No exponent depends on it."""
_FEWEST_PAIRS = 8
_LEAST_SPREAD = 0.05
"""Of the log sizes about the nearest line."""
_MOST_UNEXPLAINED = 0.05
_SYMBOL = re.compile("(?=[A-Za-z])[^abpqsCeEiIoO]")
"""Other letters name the law's numbers or compute, or may be read as constants or an order."""


@dataclass(frozen=True)
class Optimum:
    """The powers of a growing budget in the best sizes, and the call of `balance` to prove them."""

    over: tuple[str, ...]
    subject_to: str | None
    large: str
    exponents: tuple[IntervalEstimate, ...]
    """For each symbol in `over`."""
    error_exponent: IntervalEstimate
    """Of the error above the floor."""


@dataclass(frozen=True)
class ScalingLaw(Result):
    """The answer of `slope` for two sizes. The first is the one with a term of its own."""

    sizes: tuple[str, str]
    symbols: tuple[str, str]
    """What `formula` calls them."""
    y: str
    law: TwoTerms = field(repr=False)
    coupling: IntervalEstimate
    """The power p of the first size in the other's term, from the fit in which it is free."""
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def parameters(self) -> dict[str, IntervalEstimate]:
        """Of floor + b x^(-s) + a x^p n^(-q), where x and n are the two sizes."""
        return self.law.parameters

    @property
    def form(self) -> Literal["additive", "coupled"]:
        return "coupled" if self.parameters["p"].interval else "additive"

    @property
    def formula(self) -> str:
        """To 4 digits, as `balance` takes it."""
        floor, a, p, q, b, s = (each.value for each in self.parameters.values())
        x, n = self.symbols
        terms = [f"{b:.4g}*{x}^({-s:.4g})", f"{a:.4g}{f'*{x}^({p:.4g})' * bool(p)}*{n}^({-q:.4g})"]
        return " + ".join([f"{floor:.4g}"] * bool(floor) + terms)

    @cached_property
    def best_size(self) -> Optimum | None:
        """The best first size as the second grows, if its two terms clearly pull apart."""
        law, (x, n) = self.law, self.symbols
        if _sign(self.parameters["p"]) != _sign(self.parameters["s"]):
            return None
        return Optimum((x,), None, n, (law.value_exponent,), law.error_exponent)

    @cached_property
    def split(self) -> Optimum | None:
        """The best sizes as their product grows. There is none unless both lower the error."""
        estimate = self.law.estimate
        signs = map(_sign, (*map(self.parameters.get, "qs"), estimate(lambda f: f.p + f.q)))
        if min(signs) < 1 or any(map(column_names.is_compute, self.sizes)):
            return None
        shares = (
            estimate(lambda f: f.q / (f.p + f.q + f.s)),
            estimate(lambda f: (f.p + f.s) / (f.p + f.q + f.s)),
        )
        rate = estimate(lambda f: -f.q * f.s / (f.p + f.q + f.s))
        return Optimum(self.symbols, "{}*{}*{} = C".format(FLOPS, *self.symbols), "C", shares, rate)

    def figure(self) -> Figure:
        """The errors with their law, and their collapse onto one curve."""
        return self._figure()


def scaling_law(
    table: Table, x: Names, y: Names, seed: str | None, by: Names, floor: float | None
) -> ScalingLaw:
    """`floor` is None where it is to be fitted."""
    table, notes = without_summaries(table, named_columns(table, x)[0].name)
    columns = named_columns(table, x)
    if len(columns) > 2 or columns[0] is columns[1]:
        raise InputError(f"`x` takes one column or two different ones, not {names_of(columns)}")
    names = [one_line(column.name) for column in columns]
    points, sizes, error, unused = _measurements(table, columns, y, seed, by, floor)
    _require_spread(sizes, names)

    def fit(first: int, p: float | None) -> TwoTerms:
        data = sizes[first], sizes[1 - first], points.values, points.seeds
        return fit_two_terms(*data, p=p, q=None, floor=floor)

    law, coupled = fit(0, 0), [fit(0, None), fit(1, None)]
    first = int(coupled[1].misfit < coupled[0].misfit)
    # A seed that tilts its runs can pass the F test, but not narrow the interval of p.
    is_plain = _sign(coupled[first].parameters["p"]) or law.misfit > 2 * coupled[first].misfit
    if is_plain and coupled[first].is_clearly_better(law):
        law = coupled[first]
    else:
        first = 0
    order = slice(None, None, -1 if first else 1)
    (x_name, n_name), (x_symbol, n_symbol) = names[order], _symbols(names)[order]
    _require_identified(law, x_name, n_name)

    warnings = []
    if law.holds is False:
        warnings.append(
            f"the law is only approximate: the table departs from it by {law.misfit:.2%}, which "
            "is more than noise. The intervals are widened for that, and extrapolation is unsafe."
        )
    if points.empty_rows:
        warnings.append(
            f"there is no value in {listed_rows(points.empty_rows)}; the others are used."
        )
    for note in notes + unused:
        logging.getLogger("ratecalc").warning("Note: %s: %s.", table.source, note)
    for text in warnings:
        logging.getLogger("ratecalc").warning("Warning: %s", text)
    coupling, remarks = coupled[first].parameters["p"], (tuple(warnings), (*notes, *unused))
    return ScalingLaw((x_name, n_name), (x_symbol, n_symbol), error, law, coupling, *remarks)


def _measurements(
    table: Table, sizes: list[Column], y: Names, seed: str | None, by: Names, floor: float | None
) -> tuple[Points, Array, str, list[str]]:
    """The table is read as one curve, whose x numbers the pairs of sizes."""
    values = np.array([sizes_in(column) for column in sizes])
    named = [column for names in (y, seed, by) for column in named_columns(table, names)]
    for column in (column for column in sizes if column in named):
        raise InputError(f"the column {quoted(column.name)} is given for two roles")
    _require_spread(values, [column.name for column in sizes])
    # A model's name, its depth or its compute only follow from the sizes.
    implied = [c for c in table.columns if c not in named and _follows_from_sizes(c, values)]
    numbers = np.unique(values, axis=1, return_inverse=True)[1].ravel() + 1.0
    pairs = replace(sizes[0], name=",".join(column.name for column in sizes), values=numbers)
    others = [column for column in table.columns if column not in sizes + implied]
    if not any(column.is_numeric for column in others):
        raise InputError(
            f"{table.source} needs a column of errors that varies with both of {names_of(sizes)}"
        )
    roles = assign_roles(replace(table, columns=(*others, pairs)), pairs.name, y, seed, by)
    (points, *more), _ = curves_in(roles)
    if more:
        raise InputError(
            f"{table.source} has {len(more) + 1} sets of errors, such as {quoted(points.name)} "
            f"and {quoted(more[0].name)}, and a law in two sizes takes one; choose a column with "
            "`y`, keep one method's rows, or pool them with `by='none'`"
        )
    error = one_line(roles.errors[0].name if len(roles.errors) == 1 else "error")
    if points.quantity in ("proportion", "score"):
        raise InputError(
            f"{quoted(error)} is named like a score, and a law in two sizes is for errors; give "
            "its distance from the best possible score, such as 1 - accuracy"
        )
    require(points, roles, points.values > 0, NO_LOGARITHM)
    require_one_value_a_seed(points, roles)
    if floor:
        fault = f"is not above `floor={floor:g}`; try `floor='fit'`"
        require(points, roles, points.values > floor, fault)
    used = [*sizes, *roles.errors, roles.seed]
    unused = [column for column in table.columns if column not in used and y is None]
    return points, values[:, points.rows], error, [f"not used: {names_of(unused)}"] * bool(unused)


def _follows_from_sizes(column: Column, sizes: Array) -> bool:
    if column_names.is_error(column.name):
        return False
    labels = column.categories()
    is_implied = (len(set(zip(size, labels, strict=True))) == len(set(size)) for size in sizes)
    # Where each run has a size of its own, every column is a function of that size.
    is_telling = (len(set(size)) < 0.75 * len(size) for size in sizes)
    return column_names.is_compute(column.name) or any(map(min, is_implied, is_telling))


def _require_spread(sizes: Array, names: list[str]) -> None:
    x, n = map(quoted, names)
    for name, size in zip((x, n), sizes, strict=True):
        if len(set(size)) < 3:
            raise Undecided(
                f"the table can't identify a law in two sizes: {name} has {len(set(size))} "
                "different values, and its power needs 3. `by` gives a slope for each"
            )
    logs = np.log(np.unique(sizes, axis=1))
    if np.linalg.eigvalsh(np.cov(logs))[0] < _LEAST_SPREAD**2:
        power = round(float(np.polyfit(logs[0], logs[1], 1)[0]), 1)
        raise Undecided(
            f"the table can't identify a law in two sizes: {n} is nearly proportional to {x}"
            f"{f' to the power {power:g}' * (power != 1)}, so their effects can't be told apart. "
            f"Add runs that change one and not the other, or give `x` one column"
        )
    if logs.shape[1] < _FEWEST_PAIRS:
        raise Undecided(
            f"the table can't identify a law in two sizes: it has {logs.shape[1]} different pairs "
            f"of {x} and {n}, and {_FEWEST_PAIRS} are needed"
        )


def _require_identified(law: TwoTerms, x: str, n: str) -> None:
    if law.holds is False and law.unexplained > _MOST_UNEXPLAINED:
        raise Undecided(
            "the table follows neither a sum of a power of each size nor a coupled law such as "
            f"a W/n + b W^(-s): the nearest is off by {law.misfit:.1%}, which is more than noise. "
            "Give `x` one size and `by` the other for a slope at each"
        )
    for name, power in ((x, "s"), (n, "q")):
        if not _sign(law.parameters[power]):
            raise Undecided(
                f"the table can't identify a law in two sizes: the power of {quoted(name)} in "
                "its term can't be told from 0. Add seeds, widen the range of the sizes, or give "
                "`floor` if you know it"
            )
    if law.has_rival:
        raise Undecided(
            "the table can't identify a law in two sizes: laws with quite different powers fit it "
            "equally well. Add runs that change one size and not the other"
        )


def _sign(estimate: IntervalEstimate | None) -> int:
    """0 unless the interval excludes 0."""
    low, high = (estimate and estimate.interval) or (0, 0)
    return int(low > 0) - int(high < 0)


def _symbols(names: list[str]) -> list[str]:
    """A column keeps its name if that is a plain letter. Others are called N and D, if free."""
    kept = [name if _SYMBOL.fullmatch(name) else "" for name in names]
    choices = ("NW", "Dn")
    return [
        k or next(c for c in own if c not in kept) for k, own in zip(kept, choices, strict=True)
    ]
