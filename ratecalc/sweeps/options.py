"""Reads the options that every sweep has: its sample sizes, its seeds and its workers."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import TypeAlias

from ratecalc.curves.slope import MOST_SEEDS
from ratecalc.errors import InputError
from ratecalc.formulas.numbers import Number, exact, sample_sizes, whole_number

DEFAULT_SIZES = tuple(4096 * 2**doublings for doublings in range(7))
SMALLEST_SIZE, LARGEST_SIZE = 32, 2**21
_MOST_SIZES = 50
TRIAL_SIZES, TRIAL_SEEDS = tuple(128 * 2**doublings for doublings in range(7)), 64
MOST_JOBS_UNASKED = 4  # Each process loads its own copy of every library.
_FEWEST_VALUES, _MOST_VALUES, _VALUES_A_DECADE = 4, 200, 6

Tuning: TypeAlias = str | Mapping[str, str | Iterable[Number]]


def read_sizes(sizes: str | Iterable[Number]) -> tuple[int, ...]:
    return sample_sizes(sizes, SMALLEST_SIZE, LARGEST_SIZE, range(2, _MOST_SIZES + 1))


def read_seed(seed: Number) -> int:
    return whole_number("seed", seed, 0, 2**32 - 1)


def read_seeds(seeds: Number) -> int:
    """The number of repetitions. An interval needs two."""
    return whole_number("seeds", seeds, 2, MOST_SEEDS)


def read_jobs(jobs: Number | None, scheduler: str | None) -> int | None:
    processes = None if jobs is None else whole_number("jobs", jobs, 1, 256)
    if jobs is not None and scheduler is not None:
        raise InputError("`jobs` counts local processes, so leave it out with `scheduler`")
    return processes


def read_trial_sizes(sizes: str | Iterable[Number]) -> tuple[int, ...]:
    return sample_sizes(sizes, 1, 10**15, range(2, _MOST_SIZES + 1))


def read_tuning(tune: Tuning | None) -> tuple[str | None, tuple[float, ...]]:
    """The tuning argument's name and values, from "h=0.1,0.2,0.4,0.8", "h=0.01:1" or a mapping."""
    if tune is None:
        return None, ()
    pairs = list(tune.items()) if isinstance(tune, Mapping) else [str(tune).partition("=")[::2]]
    if len(pairs) != 1 or not str(pairs[0][0]).strip().isidentifier() or "=" in str(pairs[0][1]):
        raise InputError(
            "`tune` must name one argument of the trial and its values, as in h=0.01:1 or "
            "k=1,2,4,8,16"
        )
    ((name, values),) = pairs
    if isinstance(values, str):
        values = _spaced(values) if ":" in values else values.strip(", ").split(",")
    return name.strip(), read_values(values if isinstance(values, Iterable) else [values])


def read_values(values: Iterable[Number]) -> tuple[float, ...]:
    """They are integers if all were written as integers."""
    read = [_value(value) for value in values]
    are_whole = all(isinstance(value, int) for value in read)
    found = sorted(set(read if are_whole else map(float, read)))
    if not _FEWEST_VALUES <= len(found) <= _MOST_VALUES:
        raise InputError(f"`tune` needs from {_FEWEST_VALUES} to {_MOST_VALUES} different values")
    return tuple(found)


def _value(given: Number) -> float:
    expected = "a number from 1e-100 to 1e100"
    number = exact(given, "each value of `tune`", expected)
    if not 1e-100 <= number <= 1e100:
        raise InputError(f"each value of `tune` must be {expected}, not {str(given)[:40]}")
    is_whole = isinstance(given, Integral) or str(given).replace("^", "").strip().isdigit()
    return int(number) if is_whole else float(number)


def _spaced(text: str) -> list[Number]:
    """LOW:HIGH or LOW:HIGH:COUNT, in equal ratios."""
    first, last, *rest = text.split(":", 2)
    low, high = _value(first), _value(last)
    count = max(round(_VALUES_A_DECADE * abs(math.log10(high / low))) + 1, _FEWEST_VALUES)
    if rest:
        count = whole_number("tune", rest[0], _FEWEST_VALUES, _MOST_VALUES, "a range with a count")
    values = [low * (high / low) ** (step / (count - 1)) for step in range(count)]
    if isinstance(low, int) and isinstance(high, int):
        return [round(value) for value in values]
    # Rounded, so that a wider range meets the stored values again.
    return [float(f"{value:.6g}") for value in values]
