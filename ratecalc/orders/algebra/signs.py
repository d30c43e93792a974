"""The sign of a constant: an expression in the parameters alone."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from math import lcm, prod

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain

from .scalars import NotRational, Sample, Undefined, expanded

_LARGEST_WEIGHT = 12


@dataclass(frozen=True)
class Signs:
    sample: Sample
    declared: Collection[sympy.Expr] = ()
    """Constants that are positive by convention."""
    multipliers: Collection[sympy.Symbol] = ()
    """The k in a choice x = k n^s. A log or floor that holds one is positive, by convention."""

    def of(self, constant: sympy.Expr) -> int:
        """The sign, with what it rests on noted in the sample."""
        if constant.is_Rational:
            return (constant.p > 0) - (constant.p < 0)
        if constant in self.declared or isinstance(constant, sympy.exp):
            return 1
        if constant.is_Atom and constant not in self.sample.values:
            return 1
        if constant.is_Mul:
            return prod(map(self.of, constant.args))
        if constant.is_Pow:
            return self._of_power(constant)
        if isinstance(constant, sympy.log):
            if constant.has(*self.multipliers):
                return 1
            if self.of(constant.args[0]) <= 0:
                raise Undefined(f"{plain(constant)} is not a real number")
            return self.of(constant.args[0] - 1)
        if isinstance(constant, sympy.Max | sympy.Min):
            return (max if isinstance(constant, sympy.Max) else min)(map(self.of, constant.args))
        if isinstance(constant, sympy.floor) and constant.has(*self.multipliers):
            return 1
        if isinstance(constant, sympy.ceiling) and self.of(constant.args[0]) > 0:
            return 1
        if isinstance(constant, sympy.factorial) and self.of(constant.args[0] + 1) > 0:
            return 1
        try:
            return self.sample.sign(self.sample.scalar(constant))
        except NotRational:
            return self._of_irrational(constant)

    def _of_power(self, power: sympy.Expr) -> int:
        sign = self.of(power.base)
        if sign > 0:
            return 1
        if sign == 0 and self.of(power.exp) > 0:
            return 0
        if sign < 0 and power.exp.is_Integer:
            return -1 if power.exp % 2 else 1
        raise Undefined(f"{plain(power)} is not a real number")

    def _of_irrational(self, constant: sympy.Expr) -> int:
        if constant.is_Add and len(signs := set(map(self.of, constant.args)) - {0}) < 2:
            return sum(signs)
        if constant.is_number:
            value = constant.evalf(30)
            if value.is_comparable and value != 0:
                return 1 if value > 0 else -1
        for way in (1, -1) if constant.is_Add else ():  # sympy multiplies out (t - log(1 + t))/2
            shape = (way * constant).primitive()[1]
            if any(shape == known.primitive()[1] for known in self.declared):
                return way
        if expanded(constant) == 0:
            return 0
        terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(constant)]
        if constant.is_Add and all(isinstance(log, sympy.log) for _, log in terms):
            scale = lcm(*(weight.q for weight, _ in terms))
            if not constant.has(*self.multipliers) and all(
                abs(weight * scale) <= _LARGEST_WEIGHT for weight, _ in terms
            ):
                return self.of(prod(log.args[0] ** (w * scale) for w, log in terms) - 1)
        raise Undecided(f"whether {plain(constant)} > 0 is not known")


def by_sign(total: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """A and B, for a sum that is written A - B."""
    terms = sympy.Add.make_args(total)
    plus = sympy.Add(*(term for term in terms if term.as_coeff_Mul()[0] > 0))
    return plus, sympy.Add(*(-term for term in terms if term.as_coeff_Mul()[0] < 0))
