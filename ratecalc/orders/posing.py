"""Reads a bound, its variables, its constraints and its assumptions into a `Problem`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import sympy

from ratecalc.errors import InputError

from . import inputs
from .algebra.assumptions import Relation, signed
from .inputs import Reader, Relations
from .problem import Problem

MAX_VARIABLES = 8
MAX_PARAMETERS = 24


@dataclass(frozen=True)
class Posed:
    """A question as it was read, before any value was set."""

    reader: Reader
    formula: sympy.Expr
    variables: tuple[sympy.Symbol, ...]
    assumed: tuple[Relation, ...]
    limits: tuple[Relation, ...]

    @staticmethod
    def read(
        reader: Reader,
        formula: inputs.Formula,
        names: Sequence[str],
        assume: Relations,
        subject_to: Relations,
        size: str | None = None,
    ) -> Posed:
        """`names` are the variables besides any under an infimum. `size` is solved for."""
        read = reader.bound(formula, may_tune=True)
        names = reader.with_tuned(names)
        if len(names) > MAX_VARIABLES:
            raise InputError(f"`over` must name from 1 to {MAX_VARIABLES} variables")
        if len({*names}) < len(names):
            raise InputError("`over` names a variable twice")
        reader.known += map(str, read.free_symbols)
        assumed, limits = map(tuple, map(reader.relations, (assume, subject_to)))
        variables = tuple(map(reader.symbol, names))
        limits += tuple(reader.domain)
        for condition in reader.provided:
            left, _, right = condition
            held = {x.name for x in (left - right).free_symbols}
            if held.intersection(names) and not (held == {size} and right.is_number):
                limits += (condition,)  # or the optimum could lie where the estimate is wrong
        return Posed(reader, read, variables, (*assumed, *reader.on_exponents), limits)

    @property
    def symbols(self) -> set[sympy.Symbol]:
        return self.formula.free_symbols | inputs.symbols_in(self.limits)

    @property
    def values(self) -> Mapping[sympy.Symbol, sympy.Expr]:
        return self.reader.values

    @property
    def facts(self) -> list[Relation]:
        """The assumptions, with the values put in."""
        return self.reader.settled_relations(self.assumed)

    def parameters(
        self, large: sympy.Symbol, also_used: Iterable[sympy.Symbol] = ()
    ) -> set[sympy.Symbol]:
        """The symbols that are left open. Values and assumptions must be about such symbols."""
        varying, used = [*self.variables, large], self.symbols.union(also_used)
        self.reader.require_used(used, varying)
        used |= self.reader.held(used)
        varying = self.reader.with_what_follows(varying)
        inputs.require_about_parameters(self.assumed, used, self.variables, varying)
        found = used - {*varying, *self.values}
        if len(found) > MAX_PARAMETERS:
            raise InputError(f"a bound may hold at most {MAX_PARAMETERS} parameters")
        return found

    def problem(self, large: sympy.Symbol) -> Problem:
        limits = self.reader.settled_relations(self.limits)
        constraints = inputs.constraints(limits, self.variables, signed(self.facts))
        return Problem(self.reader.settled(self.formula), self.variables, large, tuple(constraints))


def require_present(problem: Problem, argument: str, symbols: Iterable[sympy.Symbol]) -> None:
    present = {symbol for part in problem.expressions for symbol in part.free_symbols}
    for symbol in symbols:
        if symbol not in present:
            holds = ", ".join(sorted(map(str, present))) or "no symbol"
            raise InputError(f"`{argument}` names {symbol}, but the bound holds {holds}")
