"""Proves that a formula with roots, logs and exponentials is 0, by rational arithmetic alone.

A log is split over the irreducible factors of its argument, and a power b^e is read as
exp(e log b). Two exponentials are alike if their ratio is rational. The formula is 0 if the
coefficients of each such class cancel. This may miss an identity, but accepts no false one.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import sympy

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.constant_signs import lowest_terms

_MAX_DEPTH = 3
_LARGEST_POWER = 48


def is_zero(formula: sympy.Expr, sign: Callable[[sympy.Expr], int]) -> bool:
    """The formula must have a real value. `sign` is asked about the factors under logs."""
    try:
        for used, verdict in (earlier := _attempts(formula)):
            if all(sign(factor) == known for factor, known in used.items()):
                return verdict
        # A log under a root, as in sqrt(log(2/delta)), is quicker kept whole.
        roots = (power.base for power in formula.atoms(sympy.Pow) if not power.exp.is_Integer)
        whole = {log for base in roots for log in base.atoms(sympy.log) if not log.args[0].is_Atom}
        field = _LogField(sign, whole)
        earlier.append((field.used, field.vanishes(field.read(formula), _MAX_DEPTH)))
        return earlier[-1][1]
    except Undecided:
        return False


@lru_cache(maxsize=256)
def _attempts(formula: sympy.Expr) -> list[tuple[dict[sympy.Expr, int], bool]]:
    """Each verdict on the formula, with the signs that it used. Every regime asks again."""
    return []


def _cancelled(formula: sympy.Expr) -> sympy.Expr:
    top, bottom = lowest_terms(formula)
    return top / bottom


class _LogField:
    """Rational functions of the symbols, and of stand-ins for logs and exponentials."""

    def __init__(self, sign: Callable[[sympy.Expr], int], whole: set[sympy.Expr]) -> None:
        self.sign, self.whole = sign, whole
        self.used: dict[sympy.Expr, int] = {}
        self.logs: dict[sympy.Expr, sympy.Dummy] = {}
        self.exponentials: dict[sympy.Expr, sympy.Dummy] = {}
        self.meanings: dict[sympy.Expr, sympy.Expr] = {}
        self.known: dict[sympy.Expr, sympy.Expr] = {}

    def read(self, formula: sympy.Expr) -> sympy.Expr:
        if formula not in self.known:
            self.known[formula] = self._read(formula)
        return self.known[formula]

    def _read(self, formula: sympy.Expr) -> sympy.Expr:
        if isinstance(formula, sympy.exp) or formula == sympy.E:
            return self._exp(self.read(formula.as_base_exp()[1]), formula)
        if formula.is_Atom:
            return formula
        if formula in self.whole:
            self.meanings[stand_in := sympy.Dummy()] = formula
            return stand_in
        if isinstance(formula, sympy.log):
            return self._log(self.read(formula.args[0]))
        if formula.is_Pow and not formula.exp.is_Integer:
            return self._exp(self.read(formula.exp * sympy.log(formula.base)), formula)
        if formula.is_Add or formula.is_Mul or formula.is_Pow:
            return formula.func(*map(self.read, formula.args))
        raise Undecided("an unknown function")

    def _exp(self, exponent: sympy.Expr, meaning: sympy.Expr) -> sympy.Expr:
        exponent = _cancelled(exponent)
        if (rational := self._rational_exp(exponent)) is not None:
            return rational
        for known, stand_in in self.exponentials.items():
            if known == exponent or known == -exponent:
                return stand_in if known == exponent else 1 / stand_in
        self.exponentials[exponent] = stand_in = sympy.Dummy()
        self.meanings[stand_in] = meaning
        return stand_in

    def _rational_exp(self, exponent: sympy.Expr) -> sympy.Expr | None:
        """exp of a sum of whole multiples of logs."""
        arguments = {log: argument for argument, log in self.logs.items()}
        terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(exponent) if term != 0]
        if all(k.is_Integer and abs(k) <= _LARGEST_POWER and log in arguments for k, log in terms):
            return sympy.Mul(*(arguments[log] ** k for k, log in terms))
        return None

    def _log(self, argument: sympy.Expr) -> sympy.Expr:
        """The log of the absolute value, which is all the same for a positive argument."""
        exponents = {stand_in: exponent for exponent, stand_in in self.exponentials.items()}
        total = sympy.S.Zero
        for part, way in zip(lowest_terms(argument), (1, -1), strict=True):
            for stand_in, exponent in exponents.items():
                square = self._rational_exp(2 * exponent) if part.has(stand_in) else None
                reduced = part if square is None else part.subs(stand_in**2, square)
                if reduced.is_Add and reduced != part:
                    total, part = total + way * self._log(reduced), sympy.S.One
            number, factors = sympy.factor_list(part) if not part.is_Rational else (part, [])
            if number == 0:
                raise Undecided("the log of 0")
            primes = sympy.factorrat(abs(number), limit=2**10).items()
            for factor, power in (*factors, *((sympy.Integer(p), k) for p, k in primes)):
                if factor in exponents:
                    total += way * power * exponents[factor]
                else:
                    total += way * power * self._log_of_factor(factor)
        return total

    def _log_of_factor(self, factor: sympy.Expr) -> sympy.Dummy:
        meaning = factor.xreplace(self.meanings)
        self.used[meaning] = sign = self.sign(meaning)
        if not sign:
            raise Undecided("the log of 0")
        positive = sign * factor
        if positive not in self.logs:
            self.logs[positive] = stand_in = sympy.Dummy()
            self.meanings[stand_in] = sympy.log(positive.xreplace(self.meanings))
        return self.logs[positive]

    def vanishes(self, formula: sympy.Expr, depth: int) -> bool:
        top = lowest_terms(formula)[0]
        present = {e: stand_in for e, stand_in in self.exponentials.items() if top.has(stand_in)}
        if not (present and depth):
            return bool(top == 0)
        classes: dict[sympy.Expr, sympy.Expr] = {}
        for term in sympy.Add.make_args(top):
            rest, part = term.as_independent(*present.values(), as_Add=False)
            powers = part.as_powers_dict()
            exponent = sympy.Add(*(e * powers.get(stand_in, 0) for e, stand_in in present.items()))
            for other in classes:
                if (ratio := self._ratio(exponent - other, depth)) is not None:
                    classes[other] += rest * ratio
                    break
            else:
                classes[exponent] = rest
        return all(self.vanishes(total, depth - 1) for total in classes.values())

    def _ratio(self, gap: sympy.Expr, depth: int) -> sympy.Expr | None:
        gap = _cancelled(gap)
        if gap.has(*self.exponentials.values()) and self.vanishes(gap, depth - 1):
            return sympy.S.One
        return self._rational_exp(gap)
