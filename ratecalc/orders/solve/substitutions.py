"""Changes of variable that leave only powers and logs. Each gives a chart: a part of the domain.

- An equality such as N D = C is solved for one variable.
- exp(A) gives two charts. Where A >= log 3, u = exp(A) becomes the variable; where A <= 2, exp(A)
  is a constant.
- A factor such as n - m gives two. Where m <= 2n/3 it has the order of n. Elsewhere it becomes a
  free variable v <= n, which adds choices, so that chart can give only a lower bound.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.growth import Scale
from ratecalc.orders.algebra.scalars import as_expression
from ratecalc.orders.algebra.series import Expander, rational_part
from ratecalc.orders.algebra.signs import by_sign
from ratecalc.orders.problem import SMALLEST_UNDER_LOG, Constraint, Problem

Substitution = Mapping[sympy.Expr, sympy.Expr]
_MAX_CHARTS = 16


@dataclass(frozen=True)
class Chart:
    """Part of the problem's domain, in variables for which the bound is made of powers and logs."""

    problem: Problem
    variables: tuple[sympy.Symbol, ...]
    rules: tuple[Substitution, ...] = ()
    limits: tuple[Constraint, ...] = ()
    """The constraints that cut this part out of the domain, such as A <= 2."""
    solved: tuple[Constraint, ...] = ()
    bounded: frozenset[sympy.Expr] = frozenset()
    """Exponentials that stay between two constants here."""
    meanings: Substitution = field(default_factory=dict)
    """What each new variable stands for, such as u: exp(a m)."""
    restated: Mapping[Constraint, Constraint] = field(default_factory=dict)
    stand_ins: tuple[tuple[sympy.Expr, sympy.Expr], ...] = ()
    """Parts of the bound, each with a plainer formula that has its order here."""
    is_widened: bool = False
    """If True, the chart holds choices that the problem has not: it serves lower bounds only."""
    left_out: tuple[sympy.Expr, ...] = ()
    """Positive terms that must turn out to be negligible at the choice."""
    names: dict[sympy.Expr, sympy.Symbol] = field(default_factory=dict, compare=False)
    """Shared by all the charts of a problem, so that a new variable has one meaning."""

    def rewrite(self, expression: sympy.Expr) -> sympy.Expr:
        for rule in self.rules:
            expression = expression.xreplace(rule)
        return expression

    @property
    def formula(self) -> sympy.Expr:
        formula = self.problem.formula
        if self.left_out:
            formula = sympy.Add(*(term for term in formula.args if term not in self.left_out))
        return self.rewrite(formula.xreplace(dict(self.stand_ins)))

    @property
    def constraints(self) -> dict[Constraint, Constraint]:
        """Each constraint that is left, as it was given and in this chart's variables."""
        given = (*self.problem.constraints, *self.problem.conventions, *self.limits)
        return {
            c: self.restated.get(c) or c.map(self.rewrite) for c in given if c not in self.solved
        }

    def without(self, variable: sympy.Symbol, value: sympy.Expr) -> Chart:
        others = tuple(x for x in self.variables if x != variable)
        return replace(self, variables=others, rules=(*self.rules, {variable: value}))


def charts(problem: Problem, scale: Scale, left_out: tuple[sympy.Expr, ...] = ()) -> list[Chart]:
    """Charts that together cover the domain."""
    chart = Chart(problem, problem.variables, left_out=left_out)
    for equality in (c for c in problem.constraints if c.is_equality):
        solution = _solve(chart.rewrite(equality.ratio), sympy.S.One, chart.variables, scale)
        if solution:
            chart = replace(chart.without(*solution), solved=(*chart.solved, equality))
    parts = [replace(chart, stand_ins=tuple(_rounded_exponents(problem)))]
    for difference in _differences(problem):
        if _order_is_enough(difference[0], problem):
            parts = [half for part in parts for half in _near_and_far(part, *difference)]
            if len(parts) > _MAX_CHARTS:
                raise Undecided("the bound holds too many differences")
    return [_without_bounded_logs(c, scale) for part in parts for c in _split(part, scale)]


def _order_is_enough(part: sympy.Expr, problem: Problem) -> bool:
    """Whether `part` matters only up to a constant factor: not so in exp(A), A^m or log(A)."""
    powers = (p.as_base_exp() for p in problem.formula.atoms(sympy.Pow, sympy.exp))
    return not any(
        exponent.has(part) or (base.has(part) and exponent.has(*problem.varying))
        for base, exponent in powers
    ) and all(log.args[0] != part for log in problem.formula.atoms(sympy.log))


def _rounded_exponents(problem: Problem) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    """Each power such as 2^floor(x), and 2^x, which has its order. n^floor(x) has no such power."""
    for power in sorted(problem.formula.atoms(sympy.Pow, sympy.exp), key=str):
        base, exponent = power.as_base_exp()
        rounded = exponent.atoms(sympy.floor, sympy.ceiling)
        steps = {step: sympy.Dummy() for step in rounded if step.has(*problem.variables)}
        if not steps:
            continue
        bare = exponent.xreplace(steps)
        slopes = [base, *map(bare.diff, steps.values())]
        is_steady = not any(slope.has(*problem.varying, *steps.values()) for slope in slopes)
        is_nested = any(step.args[0].has(*steps) for step in steps)
        if is_nested or not (is_steady and _order_is_enough(power, problem)):
            raise Undecided(f"rounding may change {plain(power)} by more than a constant factor")
        yield power, base ** exponent.xreplace({step: step.args[0] for step in steps})


def _differences(problem: Problem) -> Iterator[tuple[sympy.Expr, sympy.Expr, Constraint]]:
    """Each part that holds a difference, a plainer stand-in, and where the two have one order.

    n stands in for n - m while m is well below n, and exp(-m h) for (1 - h)^m while m h^2 is small.
    """
    compounded = set()
    powers = (p for p in problem.formula.atoms(sympy.Pow) if p.exp.has(*problem.varying))
    for power in sorted((p for p in powers if p.has(*problem.variables)), key=str):
        one, change = power.base.as_coeff_Add()
        way = -1 if by_sign(change)[1] == 0 else 1
        step, times = -way * change, way * power.exp  # (1 - step)^times or (1 + step)^(-times)
        is_positive = way < 0 or power.base in problem.differences
        is_positive |= not step.has(*problem.variables)
        is_positive &= times.as_coeff_Mul()[0] > 0
        if is_positive and one == 1 and step.has(*problem.varying):
            compounded.add(power.base)
            yield power, sympy.exp(-times * step), Constraint(times * step**2 + step, one)
    for difference, sides in problem.differences.items():
        if difference not in compounded:
            yield difference, sides.large, sides


def _near_and_far(
    chart: Chart, part: sympy.Expr, plainer: sympy.Expr, sides: Constraint
) -> tuple[Chart, Chart]:
    new = _symbol_for(part, "v", chart)
    near = replace(
        chart,
        stand_ins=(*chart.stand_ins, (part, plainer)),
        limits=(*chart.limits, Constraint(sides.small, 2 * sides.large / 3)),
    )
    far = replace(
        chart,
        variables=(*chart.variables, new),
        stand_ins=(*chart.stand_ins, (part, new)),
        limits=(
            *chart.limits,
            Constraint(sides.large / 2, sides.small),
            Constraint(new, sides.large),
        ),
        meanings={**chart.meanings, new: part},
        is_widened=True,
    )
    return near, far


def _without_bounded_logs(chart: Chart, scale: Scale) -> Chart:
    """Restate log W <= (log n)/2 as W <= n^(1/2), since orders can't see the constant."""
    restated = {}
    for given, constraint in chart.constraints.items():
        fixed, moving = constraint.ratio.as_independent(*chart.variables, as_Add=False)
        log, power = moving.as_base_exp()
        if not (isinstance(log, sympy.log) and power.is_Rational):
            continue
        limit = sympy.exp(sympy.powdenest(fixed ** (-1 / power), force=True))
        with suppress(Undecided):
            ratio, end = map(Expander(scale).leading, (fixed, limit))
            if ratio.sign > 0 and not end.growth.without(scale.tower.levels):
                sides = (log.args[0], limit) if power > 0 else (limit, log.args[0])
                restated[given] = Constraint(*sides, constraint.is_equality)
    return replace(chart, restated=restated)


def _solve(
    product: sympy.Expr, value: sympy.Expr, variables: tuple[sympy.Symbol, ...], scale: Scale
) -> tuple[sympy.Symbol, sympy.Expr] | None:
    """Solve product = value for a variable that it holds only as a power."""
    flat = sympy.powdenest(sympy.expand_power_base(product, force=True), force=True)
    for variable in reversed(variables):
        rest, own = flat.as_independent(variable, as_Add=False)
        base, exponent = sympy.powsimp(own).as_base_exp()
        is_power = base == variable and not exponent.has(*variables, scale.tower.levels[0])
        if is_power and scale.signs.of(exponent):
            return variable, (value / rest) ** (1 / exponent)
    return None


def _split(chart: Chart, scale: Scale) -> Iterator[Chart]:
    sides = [side for c in chart.constraints.values() for side in (c.small, c.large)]
    exponentials = {
        part: argument
        for expression in (chart.formula, *sides)
        for part in sympy.postorder_traversal(expression)
        if part not in chart.bounded and (argument := _argument(part, chart)) is not None
    }
    if not exponentials:
        yield chart
        return
    first = next(iter(exponentials))
    shape, unit = _shape(exponentials[first], chart, scale)
    meaning = unit.args[0] ** shape if isinstance(unit, sympy.log) else sympy.exp(unit * shape)
    new = _symbol_for(meaning, "u", chart)
    rule = {}
    for part, argument in exponentials.items():
        if _shape(argument, chart, scale) == (shape, unit):
            fixed, moving = argument.as_independent(*chart.variables, as_Add=True)
            power, _ = rational_part(_constant_factor(moving, chart), scale)
            rule[part] = sympy.exp(fixed) * new ** as_expression(power)
    # A new variable is already an exponential; solving for it would stack one on another.
    old = tuple(x for x in chart.variables if x not in chart.meanings)
    solution = _solve(unit * shape, sympy.log(new), old, scale)
    if solution is None or any(shape.has(part) for part in chart.bounded):
        raise Undecided(f"{plain(first)} is outside the supported formulas")

    large = replace(
        chart,
        variables=(*chart.variables, new),
        rules=(*chart.rules, rule),
        limits=(*chart.limits, Constraint(SMALLEST_UNDER_LOG, new)),
        meanings={**chart.meanings, new: meaning},
    )
    yield from _split(large.without(*solution), scale)
    limit = Constraint(unit * shape, sympy.Integer(2))
    small = replace(chart, limits=(*chart.limits, limit), bounded=chart.bounded | set(rule))
    yield from _split(small, scale)


def _argument(part: sympy.Expr, chart: Chart) -> sympy.Expr | None:
    """A, if `part` is exp(A) and A holds a variable."""
    if isinstance(part, sympy.exp) and part.has(*chart.variables):
        argument = part.args[0]
    elif part.is_Pow and part.exp.has(*chart.variables):
        if part.base.has(*chart.variables):  # no convention keeps such a base above 1
            raise Undecided(f"{plain(part)} is outside the supported formulas")
        argument = part.exp * sympy.log(part.base)
    else:
        return None
    return sympy.expand_mul(argument, deep=False)


def _constant_factor(moving: sympy.Expr, chart: Chart) -> sympy.Expr:
    varying = (*chart.variables, chart.problem.large)
    return sympy.factor_terms(moving).as_independent(*varying, as_Add=False)[0]


def _shape(argument: sympy.Expr, chart: Chart, scale: Scale) -> tuple[sympy.Expr, sympy.Expr]:
    """The part of an argument that varies, and the irrational part of its constant factor."""
    moving = argument.as_independent(*chart.variables, as_Add=True)[1]
    constant = _constant_factor(moving, chart)
    return sympy.factor_terms(moving) / constant, rational_part(constant, scale)[1]


def _symbol_for(meaning: sympy.Expr, letter: str, chart: Chart) -> sympy.Symbol:
    symbols = set(chart.names.values()).union(*(e.free_symbols for e in chart.problem.expressions))
    taken = {symbol.name for symbol in symbols}
    names = (f"{letter}_{index}" if index else letter for index in count())
    unused = next(name for name in names if name not in taken)
    return chart.names.setdefault(meaning, sympy.Symbol(unused))
