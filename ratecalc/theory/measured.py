"""Theorem 3 with the constants that `validate` measured: a network and its risk at any n."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

import mpmath

from ratecalc.errors import InputError
from ratecalc.formulas.numbers import Number

from .design import Design, design_for
from .parameters import parameter

_MOST_SAMPLES = mpmath.mpf(10) ** 300


@dataclass(frozen=True)
class MeasuredConstants:
    """W = size_constant n^size_power, and the risk is risk (n/largest_n)^slope."""

    r: Fraction
    d: int
    B: float
    architecture: str
    inputs: int
    to_minimum: bool
    """Whether the networks were trained as a search for the best W trains them."""
    smallest_n: int
    largest_n: int
    size_constant: float
    size_power: float
    risk: float
    risk_factor: float
    """Within the measured sizes, the typical risk is within this factor of the line, at 95%."""
    slope: float
    slopes: tuple[float, float]
    """The steepest and the flattest that the curve may take past `largest_n`."""

    def at(self, n: int) -> MeasuredDesign:
        if n < self.smallest_n:
            raise InputError(f"`n` is below {self.smallest_n}, the least that `run` measured")
        W = int(mpmath.nint(self.size_constant * mpmath.mpf(n) ** self.size_power))
        ratio = mpmath.mpf(n) / self.largest_n
        low, risk, high = (
            height * ratio ** (slope if ratio > 1 else self.slope) for height, slope in self._lines
        )
        return MeasuredDesign(self, n, design_for(max(W, 1), self.inputs), risk, (low, high))

    def samples_for(self, excess: mpmath.mpf) -> tuple[int, int, int]:
        """The n at which the low end, the forecast and the high end reach `excess`.

        None is below `smallest_n`, where nothing was measured.
        """
        sizes = [
            self.largest_n * (excess / height) ** (1 / (slope if excess < height else self.slope))
            for height, slope in self._lines
        ]
        if sizes[-1] > _MOST_SAMPLES:
            raise InputError("`run` gives more than 1e300 samples, which is past the limit")
        fewest, n, most = (max(self.smallest_n, int(mpmath.ceil(size))) for size in sizes)
        return fewest, n, most

    @property
    def _lines(self) -> list[tuple[float, float]]:
        """Height at `largest_n` and slope past it, for the low end, the forecast and the high."""
        steepest, flattest = self.slopes
        low, high = self.risk / self.risk_factor, self.risk * self.risk_factor
        return [(low, steepest), (self.risk, self.slope), (high, flattest)]


@dataclass(frozen=True)
class MeasuredDesign:
    constants: MeasuredConstants
    n: int
    design: Design
    excess_risk: mpmath.mpf
    """Of a typical fit: the geometric mean over seeds."""
    interval: tuple[mpmath.mpf, mpmath.mpf]


class MeasuredRun(Protocol):
    """A result of `validate`."""

    @property
    def constants(self) -> MeasuredConstants: ...


def constants_of(
    run: MeasuredRun, given: Mapping[str, Number | None], unused: Mapping[str, bool]
) -> MeasuredConstants:
    """The run's constants, once it is seen to have the r, d and B that are `given`.

    `unused` says whether each argument that a run replaces was given too.
    """
    if not hasattr(type(run), "constants"):
        raise InputError("`run` must be a result of validate, such as validate(report=DIR)")
    for name in (name for name, is_given in unused.items() if is_given):
        raise InputError(f"`run` has measured the constants; leave out `{name}`")
    constants = run.constants
    for name, value in given.items():
        own = getattr(constants, name)
        if value is not None and float(parameter(name, value)) != float(own):
            raise InputError(f"`run` was measured at {name} = {own}, not {value}")
    return constants
