"""Regimes whose boundaries hold roots, logs and exponentials, such as log(N) < L.

A square root is squared away, and so is any root in a sum of two terms. Any other irrational
quantity becomes one more positive parameter. That forgets how it is tied to the rest, so a regime
may be empty, but none is missed.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from math import lcm, prod
from typing import TypeVar

import sympy
from sympy.logic.boolalg import Boolean
from sympy.polys.fields import FracField

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain

from .algebraic import near
from .assumptions import SIGNS, Assumptions, Relation, irrational_parts, is_rational
from .growth import Scale
from .order import Tower
from .regimes import Answer, Regime, regimes
from .scalars import MAX_DEGREE, Sample, Undefined
from .series import Expander
from .signs import Signs

_MAX_STAND_INS = 8
_VERY_LARGE = sympy.Integer(10) ** 9
_A = TypeVar("_A", bound=Answer)


class _NeedsStandIn(Exception):
    """Its argument is a positive quantity that has to become a parameter."""


@dataclass(frozen=True)
class ConstantSigns(Signs):
    stand_ins: Mapping[sympy.Expr, sympy.Symbol] = field(default_factory=dict)
    large: sympy.Symbol | None = None
    """With it, a sign is the one that holds once this is large enough."""

    def is_real(self, constant: sympy.Expr) -> bool:
        """Whether no part divides by 0, or takes a root or log of what is not positive."""
        if constant.has(sympy.I, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
            return False
        for part in sympy.postorder_traversal(constant):
            if isinstance(part, sympy.log) or (part.is_Pow and not part.exp.is_Integer):
                if self.of(part.args[0]) <= 0:
                    return False
            elif part.is_Pow and part.exp < 0 and self.of(part.base) == 0:
                return False
        return True

    def example(self, formula: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
        """The function of x at the sample. It may guide a search, but proves nothing."""
        values = {x: sympy.Rational(near(value)) for x, value in self.sample.values.items()}
        logs = {c: sympy.S.One for c in self.declared if isinstance(c, sympy.log)}
        named = {quantity: values[name] for quantity, name in self.stand_ins.items()}
        return formula.xreplace({**values, **logs, **named, self.large: _VERY_LARGE, x: x})

    def holds(self, condition: Boolean) -> bool:
        if isinstance(condition, sympy.And | sympy.Or):
            return (all if isinstance(condition, sympy.And) else any)(
                map(self.holds, condition.args)
            )
        if not condition.is_Relational:
            return bool(condition == sympy.true)
        gap = self.of(condition.lhs - condition.rhs)
        return gap in SIGNS[condition.rel_op.replace("==", "=")]

    def _of_irrational(self, constant: sympy.Expr) -> int:
        with suppress(Undecided):
            return super()._of_irrational(constant)
        top, bottom = lowest_terms(constant)
        if bottom != 1 or not top.is_Add:
            if top == constant:
                raise Undecided(f"whether {plain(constant)} > 0 is not known")
            return self.of(top) * self.of(bottom)
        total = sympy.Add(*map(sympy.powsimp, top.args))
        irrational = sorted(irrational_parts(total), key=sympy.default_sort_key, reverse=True)
        for root in (p for p in irrational if p.is_Pow and (2 * p.exp).is_Integer):
            with suppress(Undecided):
                return self._with_root(total, root.base)
        degree = lcm(*(p.exp.q for p in irrational if p.is_Pow and p.exp.is_Rational))
        if len(total.args) == 2 and 2 < degree <= MAX_DEGREE:  # as in 1 - (a/b)^(1/3)
            (first, second), (a, b) = map(self.of, total.args), total.args
            if first * second >= 0:
                return first or second
            return first * self.of((first * a) ** degree - (second * b) ** degree)
        if self.large is not None and total.has(self.large):
            return Expander(Scale(Tower.over(self.large), self)).leading(total).sign
        logs = [p for p in irrational if isinstance(p, sympy.log) and p not in self.declared]
        if len({*logs}) == 1 and not logs[0].is_number:
            rest, part = total.as_independent(logs[0], as_Add=True)
            if not (weight := sympy.cancel(part / logs[0])).has(logs[0]) and (
                way := self.of(weight)
            ):
                return way * self.of(logs[0].args[0] - sympy.exp(-rest / weight))
        rational = total.xreplace({part: self._stand_in(part) for part in irrational})
        return self.sample.sign(self.sample.scalar(rational))

    def _with_root(self, total: sympy.Expr, base: sympy.Expr) -> int:
        """The sign of A + B sqrt(base)."""
        free, times_root = [], []
        for term in sympy.Add.make_args(total):
            power = term.as_powers_dict().get(base, sympy.S.Zero)
            if sympy.S(power).is_Integer:
                free.append(term)
            else:
                times_root.append(term / base**power * base ** (power - sympy.S.Half))
        a, b = sympy.Add(*free), sympy.Add(*times_root)
        if b == 0 or self.of(base) <= 0 or any(base in p.args[:1] for p in irrational_parts(b)):
            raise Undecided(f"whether {plain(total)} > 0 is not known")
        first, second = self.of(a), self.of(b)
        if first * second >= 0:
            return first or second
        return first * prod(map(self.of, lowest_terms(a**2 - b**2 * base)))

    def _stand_in(self, part: sympy.Expr) -> sympy.Expr:
        """The part in parameters: log(N) is one, and exp(b) is 1 more than one."""
        if isinstance(part, sympy.exp) or part.is_Pow or part == sympy.E:
            base, exponent = part.as_base_exp()
            way = self.evident(base - 1) * self.evident(exponent)
            if way and not (part.is_Pow and exponent.is_Rational):
                times = abs(exponent.as_coeff_Mul()[0].p)
                times = way * (times if times <= MAX_DEGREE else 1)
                return (1 + self._named(base ** (exponent / times) - 1)) ** times
        if way := self.evident(part):
            return way * self._named(way * part)
        raise Undecided(f"whether {plain(part)} > 0 is not known")

    def evident(self, constant: sympy.Expr) -> int:
        """The sign if it is the same in every regime, and otherwise 0."""
        scratch = Sample(self.sample.values, self.sample.positive)
        with suppress(Undecided):
            sign = Signs(scratch, self.declared).of(constant)
            return 0 if scratch.signs else sign
        return 0

    def _named(self, quantity: sympy.Expr) -> sympy.Symbol:
        if quantity not in self.stand_ins:
            raise _NeedsStandIn(quantity)
        return self.stand_ins[quantity]


def lowest_terms(formula: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """Numerator and denominator, multiplied out. Roots, logs and exponentials count as symbols.

    It is several times as fast as sympy's cancel.
    """
    hidden = {part: sympy.Dummy() for part in irrational_parts(formula)}
    rational = formula.xreplace(hidden)
    symbols = sorted(rational.free_symbols, key=sympy.default_sort_key)
    if not symbols:
        return rational.as_numer_denom()
    try:
        found = FracField(symbols, sympy.QQ).from_expr(rational)
    except ZeroDivisionError:
        raise Undefined(f"{plain(formula)} divides by zero") from None
    meanings = {stand_in: part for part, stand_in in hidden.items()}
    return found.numer.as_expr().xreplace(meanings), found.denom.as_expr().xreplace(meanings)


@lru_cache(maxsize=512)
def factored(formula: sympy.Expr, x: sympy.Symbol | None = None) -> sympy.Expr:
    """A product of irreducible factors. Roots, logs and exponentials stay whole, but those of x."""
    if not formula.has(sympy.Add):
        return formula
    parts = sorted({*irrational_parts(formula)}, key=sympy.default_sort_key)
    hidden = {part: sympy.Dummy() for part in parts if x is None or not part.has(x)}
    meanings = {name: part for part, name in hidden.items()}
    moving = {p: p.args[0].as_coeff_Mul() for p in parts if p.func == sympy.exp and p not in hidden}
    for rest in dict.fromkeys(rest for _, rest in moving.values()):  # exp(x) is exp(x/2)^2
        own = {part: k for part, (k, other) in moving.items() if other == rest}
        unit, name = abs(sympy.gcd([*own.values()])), sympy.Dummy()
        hidden |= {p: name ** (k / unit) for p, k in own.items() if abs(k / unit) <= MAX_DEGREE}
        meanings[name] = sympy.exp(unit * rest)
    for part in parts:  # to sympy, exp(0.3514 x) is exp(x/5000)^1757, and that degree is too high
        times = part.as_base_exp()[1].as_coeff_Mul(rational=True)[0]
        if part not in hidden and abs(times.p) > MAX_DEGREE:
            hidden[part] = name = sympy.Dummy()
            meanings[name] = part
    top, bottom = map(sympy.factor, lowest_terms(formula.xreplace(hidden)))
    found = sympy.Mul(top, 1 / bottom).xreplace(meanings)
    return sympy.Mul(*sympy.Mul.make_args(found))


def regimes_of_constants(
    answer_at: Callable[[ConstantSigns], _A],
    formulas: Sequence[sympy.Expr],
    assumed: Sequence[Relation],
    declared: Sequence[sympy.Expr],
    large: sympy.Symbol | None = None,
) -> list[Regime[_A]]:
    """Regimes of all the symbols but `large`. `declared` are positive by convention."""
    sides = [*formulas, *(side for left, _, right in assumed for side in (left, right))]
    symbols = {symbol for side in sides for symbol in side.free_symbols} - {large}
    declared = [constant for constant in declared if not constant.has(large)]
    logs = {log: sympy.Dummy() for log in declared if isinstance(log, sympy.log)}
    # z3 is slow to import, so it hears of N > 1 only if N stands outside log(N) too.
    bare = {log: name for log, name in logs.items() if log.args[0].is_Symbol}
    outside = {symbol for side in sides for symbol in side.xreplace(bare).free_symbols}
    conventions = [c for c in declared if c.free_symbols & outside]
    quantities = [log for log in logs if any(a.has(log) or b.has(log) for a, _, b in assumed)]
    while len(quantities) <= _MAX_STAND_INS:
        names = {q: sympy.Symbol(f"[{index}]") for index, q in enumerate(quantities)}
        named = [(a.xreplace(names), sign, b.xreplace(names)) for a, sign, b in assumed]
        rational = [(a, sign, b) for a, sign, b in named if is_rational(a - b)]
        assumptions = Assumptions.of({*symbols, *names.values()}, rational, conventions)

        def at_sample(sample: Sample, names: Mapping[sympy.Expr, sympy.Symbol] = names) -> _A:
            return answer_at(ConstantSigns(sample, declared, (), names, large))

        try:
            found = regimes(at_sample, assumptions)
        except _NeedsStandIn as need:
            quantities.append(need.args[0])
            continue
        meanings = {name: quantity for quantity, name in names.items()}
        return [Regime(_put_back(regime.when, meanings), regime.cells) for regime in found]
    raise Undecided(f"the regimes depend on more than {_MAX_STAND_INS} irrational quantities")


def _put_back(when: Boolean, meanings: Mapping[sympy.Symbol, sympy.Expr]) -> Boolean:
    if when.is_Relational:
        return when.func(*(side.xreplace(meanings) for side in when.args), evaluate=False)
    return when.func(*(_put_back(part, meanings) for part in when.args)) if when.args else when
