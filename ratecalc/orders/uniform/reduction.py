"""Reduces a formula to the least of some maxima of monomials, within known constant factors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from itertools import product

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.factored_constants import of_scalar
from ratecalc.orders.algebra.powers import UNIT, Powers
from ratecalc.orders.algebra.scalars import NotRational, Scalar, as_expression
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.proof.log_lemmas import ONE, largest
from ratecalc.orders.proof.uniform_certificate import Function

MAX_BRANCHES = 16
MAX_ROWS = 32
_LOG_OF_THREE = sympy.Rational(5, 8)
"""log(g) >= 5/8 log(e + g) for g >= 3."""
_LOG_NEAR_ONE = sympy.Rational(3, 5)
"""log(1 + g) >= 3/5 min(g, log(e + g))."""


class OutsideMethod(Undecided):
    """Keeps the offending part, so that any stand-in for the user's variables can be put back."""

    def __init__(self, part: sympy.Expr, why: str) -> None:
        super().__init__(part, why)
        self.part, self.why = part, why

    def __str__(self) -> str:
        return f"{plain(self.part)} is outside the method for all parameters: {self.why}"


class Unbalanced(OutsideMethod):
    """A variable can't be removed. `part` is the variable, and `why` has a place for its name."""


@dataclass(frozen=True)
class Form:
    """A formula is between `low` and `high` times the least of the branches' largest monomials."""

    branches: tuple[tuple[Powers, ...], ...]
    low: sympy.Expr = ONE
    high: sympy.Expr = ONE

    @staticmethod
    def of(monomial: Powers, low: sympy.Expr = ONE, high: sympy.Expr = ONE) -> Form:
        return Form(((monomial,),), low, high)

    @property
    def monomial(self) -> Powers | None:
        """The formula, if it is exactly one monomial."""
        (first, *others), *rivals = self.branches
        return None if others or rivals or (self.low, self.high) != (1, 1) else first


class Reducer:
    """A part without variables stays whole, as one positive quantity, unless it is a product."""

    def __init__(self, variables: Sequence[sympy.Symbol], signs: Signs) -> None:
        self.variables, self.signs = variables, signs

    def bound(self, formula: sympy.Expr) -> Form:
        """As `form`, but the terms of a sum stay apart, and a term that is 0 is dropped."""
        terms = [t for t in sympy.Add.make_args(formula) if not self._is_zero(t)]
        if not terms:
            raise Undecided("the bound is 0")
        return _sum([self.form(term) for term in terms])

    def form(self, formula: sympy.Expr) -> Form:
        if not formula.has(*self.variables):
            return Form.of(self.constant(formula))
        if formula.is_Symbol:
            return Form.of(Powers.of(formula))
        if formula.is_Add:
            return self.bound(formula)
        if formula.is_Mul:
            fixed, moving = formula.as_independent(*self.variables, as_Add=False)
            factors = map(self.form, sympy.Mul.make_args(moving))
            return reduce(_times, factors, Form.of(self.constant(fixed, within=formula)))
        if isinstance(formula, sympy.Max):
            return _maximum([self.form(part) for part in formula.args])
        if isinstance(formula, sympy.Min):
            return _minimum([self.form(part) for part in formula.args])
        if isinstance(formula, sympy.ceiling):
            inside = _maximum([self.form(formula.args[0]), Form.of(UNIT)])
            return replace(inside, high=2 * inside.high)
        if isinstance(formula, sympy.floor):
            inside = self.form(formula.args[0])
            return replace(inside, low=inside.low / 2)
        if isinstance(formula, sympy.log):
            return self._log(formula)
        if isinstance(formula, sympy.factorial):
            raise OutsideMethod(formula, "it is no power, log or exponential")
        base, exponent = formula.as_base_exp()
        if not exponent.has(*self.variables):
            return self.power(self.form(base), self._exponent(exponent))
        if base.has(*self.variables):
            raise OutsideMethod(formula, "a variable is in both the base and the exponent")
        return Form.of(self._exponential(exponent * sympy.log(base), formula))

    def constant(self, constant: sympy.Expr, within: sympy.Expr | None = None) -> Powers:
        """A positive expression in the parameters, as a product of powers."""
        if self.signs.of(constant) <= 0:
            raise OutsideMethod(within or constant, "it is not positive")
        if constant.is_Rational:
            return of_scalar(self.signs.sample.scalar(constant))
        if constant.is_Mul and all(self.signs.of(factor) > 0 for factor in constant.args):
            return Powers.product(map(self.constant, constant.args))
        if constant.is_Pow and constant.base.is_Rational and constant.base > 0:
            # 2^K is a quantity like any other, which no constant factor may hide.
            parts = sympy.expand_mul(constant.exp).as_coefficients_dict()
            if all(part.is_Symbol or part == 1 for part in parts):
                return Powers.product(
                    Powers.of(prime**part) ** (power * self._exponent(times))
                    for prime, power in self.constant(constant.base).items()
                    for part, times in parts.items()
                )
        if constant.is_Pow and self.signs.of(constant.base) > 0:
            try:
                return self.constant(constant.base) ** self.signs.sample.scalar(constant.exp)
            except NotRational:
                pass
        return Powers.of(constant)

    def power(self, base: Form, exponent: Scalar) -> Form:
        sign = self.signs.sample.sign(exponent) if base.monomial is None else 1
        branches, low, high = base.branches, base.low, base.high
        if sign < 0:  # 1/max(a, b) is min(1/a, 1/b), and the other way round
            branches, low, high = _pruned(product(*branches)), high, low
        raised = _pruned(tuple(monomial**exponent for monomial in row) for row in branches)
        return Form(raised, low ** as_expression(exponent), high ** as_expression(exponent))

    def quotient(self, top: Form, bottom: Form) -> Form:
        return _times(top, self.power(bottom, Fraction(-1)))

    def _is_zero(self, term: sympy.Expr) -> bool:
        return self.signs.of(term.as_independent(*self.variables, as_Add=False)[0]) == 0

    def _exponent(self, exponent: sympy.Expr) -> Scalar:
        return self.signs.sample.scalar(exponent)

    def _inner_monomial(self, inside: sympy.Expr, whole: sympy.Expr) -> Powers:
        monomial = self.form(inside).monomial
        if monomial is None or any(isinstance(base, Function) for base in monomial):
            raise OutsideMethod(whole, "what it holds is not a product of powers")
        return monomial

    def _log(self, log: sympy.Expr) -> Form:
        shift, inside = log.args[0].as_independent(*self.variables, as_Add=True)
        if not shift.is_number or (shift != 0 and shift < 1):
            raise OutsideMethod(log, "what it holds is not a product of powers")
        argument = self._inner_monomial(inside, log)
        slow = Powers.of(Function("log", argument))
        if shift == 0:
            return Form.of(slow, low=_LOG_OF_THREE)
        if shift == 1:
            return Form(((argument,), (slow,)), low=_LOG_NEAR_ONE)
        return Form.of(slow, *sorted([ONE, sympy.log(shift)], key=float))

    def _exponential(self, exponent: sympy.Expr, whole: sympy.Expr) -> Powers:
        fixed, moving = sympy.expand_mul(exponent, deep=False).as_independent(
            *self.variables, as_Add=True
        )
        factor, shape = sympy.factor_terms(moving).as_independent(*self.variables, as_Add=False)
        sign = self.signs.of(factor)
        argument = self._inner_monomial(sign * factor * shape, whole) if sign else UNIT
        outside = self.constant(sympy.exp(fixed))
        return outside * Powers.of(Function("exp", argument)) ** sign


def _pruned(branches: Iterable[Iterable[Powers]]) -> tuple[tuple[Powers, ...], ...]:
    """Without repeats, and without a branch that holds all the monomials of another."""
    distinct: dict[frozenset[Powers], tuple[Powers, ...]] = {}
    for branch in branches:
        monomials = tuple(dict.fromkeys(branch))
        distinct[frozenset(monomials)] = monomials
        if len(monomials) > MAX_ROWS or len(distinct) > MAX_BRANCHES:
            raise Undecided(
                f"the bound multiplies out past {MAX_ROWS} terms or {MAX_BRANCHES} branches"
            )
    return tuple(row for key, row in distinct.items() if not any(other < key for other in distinct))


def _joined(forms: Sequence[Form]) -> tuple[tuple[Powers, ...], ...]:
    return _pruned(sum(picked, ()) for picked in product(*(form.branches for form in forms)))


def _smallest(constants: Iterable[sympy.Expr]) -> sympy.Expr:
    return 1 / largest(1 / constant for constant in constants)


def _sum(forms: Sequence[Form]) -> Form:
    return Form(_joined(forms), _smallest(f.low for f in forms), sum(f.high for f in forms))


def _maximum(forms: Sequence[Form]) -> Form:
    return Form(_joined(forms), _smallest(f.low for f in forms), largest(f.high for f in forms))


def _minimum(forms: Sequence[Form]) -> Form:
    branches = _pruned(branch for form in forms for branch in form.branches)
    return Form(branches, _smallest(f.low for f in forms), largest(f.high for f in forms))


def _times(left: Form, right: Form) -> Form:
    pairs = product(left.branches, right.branches)
    branches = _pruned([a * b for a, b in product(*pair)] for pair in pairs)
    return Form(branches, left.low * right.low, left.high * right.high)
