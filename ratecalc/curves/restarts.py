"""Curves whose x starts again: a restarted log, a resumed run, or seeds one after another."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.polynomial import Polynomial

from ratecalc.tables.columns import quoted

from . import column_names
from .column_roles import Roles
from .points import Points
from .regression import Array
from .slope import TOLERANCE
from .summary_rows import listed_rows

Reading = Literal["parts", "seeds", "resumed"]
READINGS = ("parts", "seeds", "resumed")

# In standard errors. They are generous, since the points of one run depend on each other, which
# makes standard errors too small.
_OTHER_SLOPE, _OTHER_HEIGHT = 6, 10
_ROUNDING = 1e-3
_UNIX_TIME = 1e9
_CORRELATED = 1.645
"""In standard errors: a one-sided test at 5%."""
_PAIRS_TO_TELL = 12
"""With fewer pairs of neighbours, nested repeats would often pass for independent ones."""


@dataclass
class Restarts:
    """Splits curves where x goes back, and gathers what the user must be told about that."""

    roles: Roles
    reading: Reading | None
    """What a restart means, as the user gave it. None if the data must tell."""
    zero_rows: Collection[int]
    """The rows at step 0. They are left out of the curves, but a restart begins there."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def curves_of(self, points: Points) -> list[Points]:
        if points.seeds is None:
            return [*map(self._by_position, self._split(points, points.name))]
        if not (self.reading or column_names.counts_steps(self.roles.x.name)):
            return [points]
        kept, apart = np.zeros(len(points.x), bool), []
        for seed in dict.fromkeys(points.seeds):
            is_own = points.seeds == seed
            name = ", ".join(filter(None, [points.name, f"seed {seed}"]))
            parts = self._split(points.where(is_own), name)
            if len(parts) == 1:
                kept |= is_own & np.isin(points.rows, parts[0].rows)
            else:
                apart += parts
        return [points.where(kept)] * bool(kept.any()) + apart

    def _by_position(self, points: Points) -> Points:
        """Repeats that are listed size by size may be unnamed seeds, in one order at each size.

        They are if that makes neighbouring sizes correlate, and independent if it clearly does not.
        Repeats that were sorted by their values show neither.
        """
        sizes = len(set(points.x))
        repeats, rest = divmod(len(points.x), sizes)
        if points.seeds is not None or rest or repeats < 2:
            return points
        x, values = (each.reshape(sizes, repeats) for each in (points.x, points.values))
        steps = np.diff(values)
        if np.ptp(x, axis=1).any() or (repeats > 2 and (steps.min() >= 0 or steps.max() <= 0)):
            return points
        apart = (values - values.mean(axis=1, keepdims=True))[np.argsort(x[:, 0])]
        apart /= np.abs(apart).max(axis=1, keepdims=True) + 1e-300
        apart /= np.linalg.norm(apart, axis=1, keepdims=True) + 1e-300
        pairs = (sizes - 1) * (repeats - 1)
        score = float(np.sum(apart[1:] * apart[:-1])) * (repeats - 1) / math.sqrt(pairs)
        if score < _CORRELATED or repeats == 2:
            is_independent = score < _CORRELATED / 2 and pairs >= _PAIRS_TO_TELL
            return replace(points, is_independent=is_independent)
        self.notes.append(
            f"{f'{points.name}: ' * bool(points.name)}the {repeats} rows at each value of "
            f"{quoted(self.roles.x.name)} move together in their order, so they are taken as "
            "seeds; `seed_column='none'` takes all rows as independent"
        )
        return replace(points, seeds=np.tile(np.arange(repeats).astype(str), sizes))

    def _split(self, points: Points, name: str) -> list[Points]:
        passes = self._passes(points)
        reading = (self.reading or self._reading(passes)) if len(passes) > 1 else None
        if reading is None or (reading == "seeds" and points.seeds is not None):
            return [points]
        subject = f"{name}: " * bool(name) + quoted(self.roles.x.name)
        if reading == "seeds":
            self.notes.append(
                f"{subject} starts again in {self._starts(passes)}. The {len(passes)} blocks are "
                "taken as the seeds of one curve; `restarts='parts'` gives each its own slope"
            )
            seeds = np.repeat(np.arange(len(passes)).astype(str), [len(p.x) for p in passes])
            return [replace(_joined(points, passes), seeds=seeds)]
        runs = [passes[0]]
        for later in passes[1:]:
            if reading == "resumed" or (not self.reading and self._resumes(runs[-1], later)):
                runs[-1] = self._resumed(points, runs[-1], later, subject)
            else:
                runs.append(later)
        return self._parts(runs, name, subject) if len(runs) > 1 else runs

    def _passes(self, points: Points) -> list[Points]:
        """The stretches over which x keeps its direction. Shuffled rows are one stretch."""
        clock = self.roles.clock
        if clock and column_names.counts_steps(self.roles.x.name):
            times = clock.numbers(allow_missing=True)[points.rows]
            if times.min() > _UNIX_TIME:
                points = points.where(np.argsort(times, kind="stable"))
        moves = np.sign(np.diff(points.x))
        is_turn = moves == (-1 if moves.sum() >= 0 else 1)
        # A step that is logged twice was run twice, unless most steps have several rows.
        if column_names.counts_steps(self.roles.x.name) and 5 * np.sum(moves == 0) <= len(moves):
            is_turn |= moves == 0
        turns = np.flatnonzero(is_turn) + 1
        # In shuffled rows about every second move is a turn, and stretches start anywhere.
        shortest = 3 if np.all(points.x[turns] == points.x[0]) else 5
        if not self.reading and shortest * len(turns) > np.count_nonzero(moves):
            return [points]
        return [points.where(part) for part in np.split(np.arange(len(points.x)), turns)]

    def _reading(self, passes: list[Points]) -> Reading | None:
        """What the restarts most likely mean, or None where the rows are merely out of order."""
        if _differ(passes):
            return "parts"
        grids = [set(each.x) for each in passes]
        longest = max(grids, key=len)
        if sum(map(len, grids)) == len(set().union(*grids)):
            return None
        if column_names.counts_steps(self.roles.x.name):
            # Crashes do not come at the same step each time.
            is_planned = len(grids) > 2 and all(grid == longest for grid in grids)
            is_one_run = self.roles.clock or passes[0].seeds is not None
            return "seeds" if is_planned and not is_one_run else "parts"
        is_repeat = (len(grid) > 1 and 2 * len(grid & longest) > len(grid) for grid in grids)
        return "seeds" if all(is_repeat) else None

    def _resumes(self, earlier: Points, later: Points) -> bool:
        """Whether `later` starts from a checkpoint of `earlier`, and carries its curve on."""
        if not column_names.counts_steps(self.roles.x.name) or self._start(later) in self.zero_rows:
            return False
        if not earlier.x[0] < later.x[0] <= earlier.x[-1]:
            return False
        before, after = _scaled([earlier, later])
        is_shared = later.x <= earlier.x[-1]
        gaps = after.y[is_shared] - np.interp(after.x[is_shared], before.x, before.y)
        noise = max(_noise([before, after], degree=2), _ROUNDING * np.ptp(before.y))
        if abs(gaps.mean()) > 4 * noise:
            return False
        return is_shared.sum() > 2 or not _slopes_differ([before, after])

    def _resumed(self, points: Points, earlier: Points, later: Points, subject: str) -> Points:
        is_kept = (
            earlier.x < later.x[0] if earlier.x[0] <= earlier.x[-1] else earlier.x > later.x[0]
        )
        replaced = [self.roles.x.rows[row] for row in earlier.rows[~is_kept]]
        self.warnings.append(
            f"{subject} goes back to {later.x[0]:g} in row {self._start(later)}, which is taken "
            f"as one run resumed from a checkpoint. Left out, as run again: {listed_rows(replaced)}"
            ". `restarts='parts'` gives each part its own slope."
        )
        return _joined(points, [earlier.where(is_kept), later])

    def _parts(self, runs: list[Points], name: str, subject: str) -> list[Points]:
        self.warnings.append(
            f"{subject} starts again in {self._starts(runs)}, so each part has its own slope. If "
            "the parts are repeats of one experiment, add `restarts='seeds'`."
            if runs[0].seeds is None
            else f"{subject} starts again in {self._starts(runs)}, so each part has its own slope."
        )
        parts: list[Points] = []
        for number, run in enumerate(runs, 1):
            rows = [self.roles.x.rows[row] for row in run.rows]
            if len(set(run.x)) < 2 and any(len(set(other.x)) > 1 for other in runs):
                self.notes.append(f"left out {listed_rows(rows)}, a part too short for a slope")
                continue
            label = f"part {number} (rows {min(rows)} to {max(rows)})"
            own = ", ".join(filter(None, [name, label]))
            parts.append(replace(run, name=own, empty_rows=() if parts else run.empty_rows))
        return parts

    def _start(self, part: Points) -> int:
        row = self.roles.x.rows[part.rows[0]]
        return row - 1 if row - 1 in self.zero_rows else row

    def _starts(self, parts: list[Points]) -> str:
        return listed_rows([self._start(part) for part in parts[1:]])


class _Scaled(NamedTuple):
    x: Array
    y: Array


def _scaled(passes: list[Points]) -> list[_Scaled]:
    """The points on log-log axes. Values keep a linear axis if a score reaches 0."""
    scale = np.log if all(each.values.min() > 0 for each in passes) else np.asarray
    return [_Scaled(np.log(each.x), scale(each.values)) for each in passes]


def _differ(passes: list[Points]) -> bool:
    """Whether the passes fall into groups, by slope or by height, that noise can't explain."""
    scaled = [each for each in _scaled(passes) if len(set(each.x)) > 2]
    if len(scaled) < 2:
        return False
    # What all passes share, such as a bend, is neither noise nor a difference.
    x, y = map(np.concatenate, zip(*scaled, strict=True))
    shared = Polynomial.fit(x, y, min(3, min(len(set(each.x)) for each in scaled) - 2))
    apart = [_Scaled(each.x, each.y - shared(each.x)) for each in scaled]
    heights = np.sort([each.y.mean() for each in apart])
    least = max(_OTHER_HEIGHT * _noise(apart, degree=1), TOLERANCE * np.ptp(y))
    return _slopes_differ(apart) or bool(np.diff(heights).max() > least)


def _slopes_differ(passes: list[_Scaled]) -> bool:
    noise = _noise(passes, degree=1)
    slopes = sorted(
        (np.polyfit(x - x.mean(), y, 1)[0], noise / math.sqrt(len(x) * x.var()))
        for x, y in passes
        if np.ptp(x)
    )
    return any(
        high - low > max(TOLERANCE, _OTHER_SLOPE * math.hypot(error, other))
        for (low, error), (high, other) in pairwise(slopes)
    )


def _noise(passes: list[_Scaled], degree: int) -> float:
    """The pooled deviation from a polynomial through each pass."""
    squares, freedom = 0.0, 0
    for x, y in passes:
        if (own := min(degree, len(set(x)) - 2)) > 0:
            squares += float(np.sum((y - Polynomial.fit(x, y, own)(x)) ** 2))
            freedom += len(x) - own - 1
    return math.sqrt(squares / max(freedom, 1))


def _joined(points: Points, parts: list[Points]) -> Points:
    """Those of the points that are in the parts, in the parts' order. No row is there twice."""
    return points.where(np.searchsorted(points.rows, np.concatenate([p.rows for p in parts])))
