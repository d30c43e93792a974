"""Which of two growth orders is smaller, under which conditions, and from which n on."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.macros import Macros
from ratecalc.formulas.notation import AS_TYPED, Reading
from ratecalc.formulas.printing import plain
from ratecalc.result import Result
from ratecalc.threads import one_at_a_time

from . import inputs
from .algebra.assumptions import Assumptions, Relation
from .algebra.constant_field import ConstantField, irrational_regimes
from .algebra.growth import Scale, growth_expression
from .algebra.order import Tower
from .algebra.scalars import Sample, Undefined
from .algebra.series import Expander
from .algebra.signs import Signs
from .inputs import Formula, Lets, MacroSource, Reader, Relations, Settings, as_list
from .numeric.crossover import Crossover, last_crossover
from .problem import positive_constants
from .uniform.ratio import UniformRatio, uniform_ratio

_RELATIONS: dict[int, Literal["<", "=", ">"]] = {-1: "<", 0: "=", 1: ">"}
_MOST_FACTORS = 6


@dataclass(frozen=True)
class Ranking:
    """How the first order stands to the second where `when` holds."""

    relation: Literal["<", "=", ">"] | None
    """None where a formula is not positive, or has no value: `reason` says which."""
    when: Boolean = sympy.true
    ratio: sympy.Expr | None = None
    """The order of first/second, if one formula gives it throughout."""
    reason: str = ""

    def fingerprint(self) -> tuple[Hashable, list[sympy.Expr], Hashable]:
        return (self.relation, self.reason), [], None


@dataclass(frozen=True)
class Comparison(Result):
    """The answer of `compare`. Its cases are disjoint, and cover the assumptions."""

    first: sympy.Expr
    second: sympy.Expr
    large: sympy.Symbol
    values: Mapping[sympy.Symbol, sympy.Expr]
    assumed: tuple[Relation, ...]
    positive_constants: tuple[sympy.Expr, ...]
    cases: tuple[Ranking, ...]
    crossover: Crossover | None = None
    """Given when the orders differ and every parameter has a value."""
    uniform: UniformRatio | None = None
    """First over second for all values of all symbols, if there is a parameter."""
    reading: Reading = AS_TYPED


@one_at_a_time
def compare(
    first: Formula,
    second: Formula,
    *,
    large: Formula = "n",
    set: Settings = (),
    assume: Relations = (),
    macros: MacroSource = None,
    let: Lets = (),
) -> Comparison:
    """Compare the orders of two positive formulas as `large` tends to infinity.

    `macros` and `let` are as in `balance`.

    >>> (case,) = ratecalc.compare("log(n)/n", "1/sqrt(n)").cases
    >>> case.relation, case.ratio
    ('<', log(n)/sqrt(n))
    """
    macros = Macros.of(macros)
    name, typed = inputs.name_in_large(large, macros), [first, second, large, *as_list(assume)]
    reader = Reader(typed, [name], set, macros=macros, let=let, large=large)
    read = (reader.bound(first), reader.bound(second))
    big = reader.large if reader.limit else reader.symbol(name)
    used = read[0].free_symbols | read[1].free_symbols
    reader.known += map(str, used)
    assumed = [*reader.relations(assume), *reader.on_exponents]
    reading = reader.reading(*read)
    if big not in used | reader.held(used):
        raise InputError(f"neither formula holds {big}; name the one that grows with `large`")
    reader.require_used(used, [big])
    used |= reader.held(used)
    inputs.require_about_parameters(assumed, used, (), reader.with_what_follows([big]))
    pair = [reader.settled(formula) for formula in read]
    declared = positive_constants(pair, [big])
    parameters = used - {big, *reader.values, *reader.limit}

    def rank(sample: Sample) -> Ranking:
        signs = Signs(sample, declared)
        try:
            return _ranking(*pair, scale=Scale(Tower.over(big), signs))
        except Undecided:
            with suppress(Undecided):
                return _by_logs(pair[0], pair[1], big, signs)
            raise

    cases = []
    for regime in irrational_regimes(
        rank, Assumptions.of(parameters, reader.settled_relations(assumed), declared, pair)
    ):
        ratios = {cell.answer.ratio for cell in regime.cells}
        ratio = regime.answer.ratio if len(ratios) == 1 else None
        cases.append(replace(regime.answer, when=regime.when, ratio=ratio))
    if all(case.reason for case in cases):
        raise InputError(cases[0].reason)
    crossover = None
    if not parameters and cases[0].relation != "=" and not reading.is_order_only:
        smaller, larger = pair if cases[0].relation == "<" else reversed(pair)
        scale = Scale(Tower.over(big), Signs(Sample({}, frozenset())))
        with suppress(Undecided):
            crossover = last_crossover(smaller, larger, big, _leading_ratio(larger, smaller, scale))
    uniform = None
    if parameters and not reader.limit:
        uniform = uniform_ratio(pair[0], pair[1], reader.settled_relations(assumed))
    given = (big, reader.values, tuple(assumed), declared)
    return Comparison(read[0], read[1], *given, tuple(cases), crossover, uniform, reading)


def _leading_ratio(top: sympy.Expr, bottom: sympy.Expr, scale: Scale) -> sympy.Expr:
    with suppress(Undecided):
        high, low = map(Expander(scale).leading, (top, bottom))
        return high.coefficient / low.coefficient * growth_expression(high.growth / low.growth)
    from .algebra.transseries import Asymptotics

    large = Asymptotics(scale.tower.levels[0], ConstantField(scale.signs))
    return large.written(filter(None, [large.lead(top / bottom)]))


def _ranking(*pair: sympy.Expr, scale: Scale) -> Ranking:
    expander = Expander(scale)
    try:
        leads = [expander.leading(formula) for formula in pair]
    except Undefined as error:
        return Ranking(None, reason=str(error))
    for formula, lead in zip(pair, leads, strict=True):
        if lead.sign <= 0:
            return Ranking(
                None, reason=f"{plain(formula)} is not positive for large {expander.large}"
            )
    ratio = leads[0].growth / leads[1].growth
    return Ranking(_RELATIONS[scale.trend(ratio)], ratio=growth_expression(ratio))


def _by_logs(first: sympy.Expr, second: sympy.Expr, n: sympy.Symbol, signs: Signs) -> Ranking:
    """For irrational exponents, towers of exponentials, and exponents with a deep expansion."""
    from .algebra.transseries import Asymptotics, exponential
    from .proof.growth_checker import largest_log
    from .scales.notation import neat

    large = Asymptotics(n, ConstantField(signs))
    gap, ratio = largest_log(first, large) - largest_log(second, large), None
    relation = _RELATIONS[large.divergence(gap)]
    with suppress(Undecided):
        terms, is_whole = large.unnoted().above(gap, most=_MOST_FACTORS)
        if is_whole and not large.divergence(gap - large.written(terms)):
            ratio = neat(large.expression(exponential(terms)), large.unnoted())
    return Ranking(relation, ratio=ratio)
