"""What the calculator prescribes and predicts for the networks, under each loss."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import sympy

import ratecalc
from ratecalc.formulas.numbers import Number
from ratecalc.theory.sources.losses import LOSSES, theta


@dataclass(frozen=True)
class Prediction:
    """The bound: at W ~ n^size_power, the excess risk is at most C n^power (log n)^log_power."""

    size_power: Fraction
    power: Fraction
    log_power: Fraction


def predict_rate(r: Number, d: int, loss: str, architecture: str = "difference") -> Prediction:
    return _prescribed(r, d, beta_of(loss, architecture))


def predict_boundary_rate(r: Fraction, d: int, beta: Fraction) -> Prediction:
    """For the problem of `boundary_powers`, with the approximation error that its hinge has.

    Theorem 2 finds the boundary within eps = (log W/W)^(r/d). Only points that near it get the
    wrong class, and the hinge charges each of them its mean class.
    """
    return _prescribed(r, d, beta, approximation_exponent=r / d * sum(boundary_powers(beta)))


def boundary_powers(beta: Fraction) -> tuple[Fraction, Fraction]:
    """(a, b): a share v^a of the points lie within v of a boundary, and at v the mean class is v^b.

    The noise exponent is theta = a/b, so beta = a/(a + b). Of those pairs, this one has a + 2b = 2.
    Then labels locate the boundary about as well as least squares would locate g. With a + 2b > 2
    they still do, so the risk could fall faster than Theorem 1 says, and beta would not set it.
    """
    return 2 * beta / (2 - beta), 2 * (1 - beta) / (2 - beta)


def _prescribed(
    r: Number, d: int, beta: Number, approximation_exponent: Fraction | None = None
) -> Prediction:
    choice = ratecalc.optimal(
        r=r, d=d, beta=beta, approximation_exponent=approximation_exponent
    ).published
    exponents = choice.W.power, choice.rate.power, choice.rate.log
    return Prediction(*(Fraction(str(exponent)) for exponent in exponents))


def beta_of(loss: str, architecture: str = "difference") -> sympy.Expr:
    """The exponent beta that Theorem 1 takes for this loss."""
    if loss != "hinge":
        return sympy.S.One
    name = "metric hinge" if architecture == "symmetric" else "ranking hinge"
    (hinge,) = (entry for entry in LOSSES if entry.name == name)
    # A pair's mean sign crosses 0 with a nonzero slope, so the noise exponent theta is 1.
    return hinge.bound("beta").xreplace({theta: sympy.S.One})
