"""A bound to minimise, with the conventions that make the question well posed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import sympy

from ratecalc.formulas.printing import plain

from .algebra.scalars import Sample
from .algebra.signs import Signs, by_sign

SMALLEST_UNDER_LOG = sympy.Integer(3)


@dataclass(frozen=True)
class Constraint:
    """small <= large, or small = large. Both sides are positive."""

    small: sympy.Expr
    large: sympy.Expr
    is_equality: bool = False

    @property
    def ratio(self) -> sympy.Expr:
        return self.small / self.large

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return self.small.free_symbols | self.large.free_symbols

    @property
    def relation(self) -> sympy.Rel:
        """The constraint in sympy, as one would write it: W >= 3, h <= 1/3."""
        if self.is_equality:
            return sympy.Eq(self.small, self.large, evaluate=False)
        if not self.small.is_number:
            return sympy.Le(self.small, self.large, evaluate=False)
        if (1 / self.large).is_Symbol:
            return sympy.Le(1 / self.large, 1 / self.small, evaluate=False)
        return sympy.Ge(self.large, self.small, evaluate=False)

    def map(self, function: Callable[[sympy.Expr], sympy.Expr]) -> Constraint:
        return Constraint(function(self.small), function(self.large), self.is_equality)

    def __str__(self) -> str:
        relation = self.relation
        return f"{plain(relation.lhs)} {relation.rel_op.replace('==', '=')} {plain(relation.rhs)}"


@dataclass(frozen=True)
class Problem:
    formula: sympy.Expr
    variables: tuple[sympy.Symbol, ...]
    large: sympy.Symbol
    constraints: tuple[Constraint, ...] = ()

    @property
    def expressions(self) -> list[sympy.Expr]:
        return [self.formula, *(side for c in self.constraints for side in (c.small, c.large))]

    @cached_property
    def varying(self) -> frozenset[sympy.Symbol]:
        return frozenset([*self.variables, self.large])

    @property
    def constant_term(self) -> sympy.Expr:
        return self.formula.as_independent(*self.varying, as_Add=True)[0]

    @property
    def reducible(self) -> Problem:
        return replace(self, formula=self.formula - self.constant_term)

    @property
    def terms(self) -> list[sympy.Expr]:
        """The terms of a sum or a maximum, even under a root or a constant factor."""
        base, exponent = self.formula.as_independent(*self.varying, as_Add=False)[1].as_base_exp()
        if exponent.is_Rational and exponent > 0 and (base.is_Add or isinstance(base, sympy.Max)):
            return list(base.args)
        return [self.formula]

    @cached_property
    def differences(self) -> dict[sympy.Expr, Constraint]:
        """Each factor such as n - m, and the convention that it is not negative."""
        found = {}
        for factor in _factors(self.formula):
            moving = factor.as_independent(*self.variables, as_Add=True)[1]
            if factor.is_Add and moving != 0:
                plus, minus = by_sign(factor)
                is_mixed = minus.has(*self.variables) or plus == moving
                if plus != 0 and minus != 0 and is_mixed:
                    found[factor] = Constraint(minus, plus)
        return found

    @cached_property
    def conventions(self) -> tuple[Constraint, ...]:
        """Implied constraints: x >= 3 for log(x), x >= 1 for floor(x), and m <= n for n - m.

        Without them a search could make the bound 0 or negative, as W log(W)/n is at W = 1.
        """
        found = list(self.differences.values())
        for expression in self.expressions:
            for part in sympy.postorder_traversal(expression):
                if isinstance(part, sympy.floor) and part.has(*self.variables):
                    found.append(Constraint(sympy.S.One, part.args[0]))
                elif isinstance(part, sympy.log) and part.has(*self.variables):
                    found += _log_convention(part.args[0])
        return tuple(dict.fromkeys(found))

    @cached_property
    def positive_constants(self) -> tuple[sympy.Expr, ...]:
        """Factors such as 1 - gamma and log(1/delta), which are taken to be positive."""
        return positive_constants(self.expressions, self.varying)


def _factors(formula: sympy.Expr) -> Iterator[sympy.Expr]:
    """The factors of each term, at any depth. Even powers are skipped: they can't be negative."""
    for term in sympy.Add.make_args(formula):
        for factor in sympy.Mul.make_args(term):
            base, exponent = factor.as_base_exp()
            if base != term and not (exponent.is_Integer and exponent > 0 and exponent % 2 == 0):
                yield base
                yield from _factors(base)


def _log_convention(argument: sympy.Expr) -> list[Constraint]:
    """The argument is at least 3, unless it stays above 1 anyway, as in log(1 + x)."""
    if argument.is_Add or isinstance(argument, sympy.Max):
        numbers = [part for part in argument.args if part.is_number]
        numbers = [sympy.Add(*numbers)] if argument.is_Add else numbers
        signs = Signs(Sample({}, frozenset()))
        if any(signs.of(k - 1) > 0 or (k == 1 and argument.is_Add) for k in numbers):
            return []
        if any(signs.of(k) > 0 for k in numbers):
            argument = argument.func(*(part for part in argument.args if not part.is_number))
    return [Constraint(SMALLEST_UNDER_LOG, argument)]


def positive_constants(
    expressions: Collection[sympy.Expr], varying: Collection[sympy.Symbol]
) -> tuple[sympy.Expr, ...]:
    def factors(part: sympy.Expr) -> Iterator[sympy.Expr]:
        if part.is_Atom or part.is_number:
            return
        if part.is_Pow:
            yield from factors(part.base)
            if part.exp.has(*varying):
                yield from in_exponent(part.exp)
            for step in sorted(part.exp.atoms(sympy.floor, sympy.ceiling), key=str):
                yield from () if step.has(*varying) else factors(step)
        elif isinstance(part, sympy.exp):
            yield from in_exponent(part.args[0])
        elif isinstance(part, sympy.factorial) and not part.has(*varying):
            yield from factors(part.args[0] + 1)
        elif isinstance(part, sympy.floor | sympy.ceiling) and not part.has(*varying):
            yield from (f for f in factors(part.args[0]) if isinstance(f, sympy.log))
        elif part.is_Mul and part.as_coeff_Mul()[0] < 0:  # -log(delta) is meant to be positive
            yield from (f for a in part.args if not _is_fixed_log(a, varying) for f in factors(a))
        elif part.is_Mul or part.has(*varying) or _is_plain_sum(part):
            for argument in part.args:
                yield from factors(argument)
        elif part.is_Add or isinstance(part, sympy.log):
            yield part

    def in_exponent(part: sympy.Expr) -> Iterator[sympy.Expr]:
        """In exp((a - b) m) either sign is a regime. Only sums that z3 can't split are assumed."""
        return (f for f in factors(part) if f.is_Add and not f.is_rational_function())

    return tuple(dict.fromkeys(factor for part in expressions for factor in factors(part)))


def _is_fixed_log(part: sympy.Expr, varying: Collection[sympy.Symbol]) -> bool:
    return isinstance(part, sympy.log) and not part.has(*varying)


def _is_plain_sum(part: sympy.Expr) -> bool:
    return bool(part.is_Add) and not any(term.as_coeff_Mul()[0] < 0 for term in part.args)
