"""Takes logs in "a tail bound is at most delta", which leaves a problem in powers and logs.

A exp(-g) <= delta says just that log(A/delta) <= g, while delta < A. Three steps lose a constant:
each of m terms gets delta/m, a difference such as Bennett's function gives way to a product, and
Lambert's function to log(1 + M). Each new inequality is enough, and is needed with its left side
divided by `room`. A function that grows at least as x^q then turns that into a factor room^(1/q) in
the least x.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.assumptions import Relation
from ratecalc.orders.algebra.signs import by_sign
from ratecalc.orders.problem import Constraint, Problem

from .case import UniformCase
from .elasticity import elasticity, is_positive

_ZERO, _ONE, _TWO = map(sympy.Integer, range(3))
_MAX_TERMS = 8


@dataclass(frozen=True)
class TailStep:
    """What one term of the bound becomes."""

    term: sympy.Expr
    share: int
    """The term is held below the target over this."""
    rule: Literal["power", "log", "Bennett", "chi-square", "Lambert"]
    limit: Constraint
    room: sympy.Expr = _ONE
    prefactor: sympy.Expr | None = None
    """The A of log(A/delta), where the rule needs that log to be positive."""
    positive: tuple[sympy.Expr, ...] = ()
    """Constants that are positive in the range, and so are no conventions."""
    domain: tuple[Constraint, ...] = ()
    """Conventions on what the exponent holds, as lambda <= 1/b for 1 - b lambda."""


@dataclass(frozen=True)
class InLogs:
    """Where `when` holds, the least size is between 1/`factor` and 1 times that of `problem`."""

    steps: tuple[TailStep, ...]
    target: sympy.Expr
    problem: Problem
    when: Boolean
    factor: sympy.Expr
    is_met_elsewhere: bool
    """Whether any size meets the target where `when` fails."""

    @property
    def domain(self) -> tuple[Constraint, ...]:
        return tuple(dict.fromkeys(limit for step in self.steps for limit in step.domain))

    def given(self, facts: Sequence[Relation]) -> tuple[Relation, ...]:
        """With the fact that a target such as delta - 1/n is positive, as it is under the log."""
        return (*facts, *([(self.target, ">", _ZERO)] if self.target.is_Add else []))

    @property
    def positive(self) -> set[sympy.Expr]:
        return {constant for step in self.steps for constant in step.positive}

    def weakened(self, case: UniformCase) -> UniformCase:
        """A case of `problem`, as one of the bound that was typed."""
        lower = case.lower * self.factor
        lower = sympy.ceiling(lower) if lower.is_number else lower
        return replace(case, when=sympy.And(self.when, case.when), lower=lower)

    def in_full(self, cases: Sequence[UniformCase]) -> tuple[UniformCase, ...]:
        """Those of `problem`, and the one for a target outside the range."""
        outside = sympy.Or(*(part.negated for part in sympy.And.make_args(self.when) if part.args))
        rest = UniformCase("no minimiser" if self.is_met_elsewhere else "undecided", outside)
        return (*map(self.weakened, cases), *([rest] if outside != sympy.false else []))


def in_logs(
    problem: Problem, bases: Collection[sympy.Expr], conventions: Sequence[Constraint]
) -> InLogs:
    """The first constraint holds the tail bound. Raises Undecided if that is none.

    Parameters are positive. `bases` are those of powers such as (e n/d)^d, as they were typed, and
    `conventions` those of the bound as typed, which hold for the new problem too.
    """
    (bound, *others), size = problem.constraints, problem.variables[-1]
    tail, caps = bound.small, []
    if isinstance(tail, sympy.Min) and sum(a.has(*problem.variables) for a in tail.args) == 1:
        *caps, tail = sorted(tail.args, key=lambda a: a.has(*problem.variables))  # min(1, ...)
    terms = list(_terms(tail, problem.variables))
    if len(terms) > _MAX_TERMS or bound.large.has(*problem.variables):
        raise Undecided("the bound is no tail bound")
    steps = tuple(_step(term, share, bound.large, problem, bases) for term, share in terms)
    if all(step.rule == "power" for step in steps):
        raise Undecided("the bound is no tail bound")
    limits = [step.limit for step in steps] + others + [c for step in steps for c in step.domain]
    reduced = replace(problem, constraints=tuple(dict.fromkeys(limits)))
    kept = [c for c in conventions if c not in (*reduced.conventions, *reduced.constraints)]
    reduced = replace(reduced, constraints=(*reduced.constraints, *kept))
    is_free = len(reduced.constraints) == 1 and not reduced.conventions
    is_free &= steps[0].limit.small.free_symbols.isdisjoint(problem.variables)
    is_free &= len(sympy.Add.make_args(steps[0].limit.small)) == 1
    when, factor = _range(steps, caps, bound.large), _factor(steps, reduced, size)
    return InLogs(steps, bound.large, reduced, when, factor, is_free)


def _terms(
    formula: sympy.Expr, variables: Sequence[sympy.Symbol], share: int = 1
) -> Iterator[tuple[sympy.Expr, int]]:
    """Terms such that the formula is at most 1 if each is at most 1/share."""
    fixed, moving = formula.as_independent(*variables, as_Add=False)
    if not is_positive(fixed.as_coeff_Mul()[0]):
        raise Undecided("a term is negative")
    if not (moving.is_Add or isinstance(moving, sympy.Max)):
        yield formula, share
        return
    for part in moving.args:
        yield from _terms(
            fixed * part, variables, share * (len(moving.args) if moving.is_Add else 1)
        )


def _step(
    term: sympy.Expr,
    share: int,
    target: sympy.Expr,
    problem: Problem,
    bases: Collection[sympy.Expr],
) -> TailStep:
    variables = problem.variables
    fixed, moving = term.as_independent(*variables, as_Add=False)
    steep = [f for f in sympy.Mul.make_args(moving) if _is_steep(f, variables)]
    slow = [f.as_base_exp() for f in sympy.Mul.make_args(moving) if f not in steep]
    if not steep:
        return _without_exponential(term, share, target, problem)
    exponent = -sympy.Add(*(_log(factor, variables, len(steep) == 1) for factor in steep))
    constant, exponent = exponent.as_independent(*variables, as_Add=True)
    fixed *= sympy.exp(-constant)
    if slow and (step := _by_lambert(term, share, fixed / target, slow, exponent, variables)):
        return step
    rule, room, prefactor_logs = "log", _room_of(share), []
    if plainer := _without_cancellation(exponent, variables):
        (rule, exponent), room = plainer, 2 * room
    for base, power in slow:
        for typed in (
            b for b in bases if base.is_Symbol and b.as_coeff_exponent(base)[1].is_Rational
        ):
            scale, degree = typed.as_coeff_exponent(base)  # with d = 10, (e n/d)^d has come apart
            if degree * power > 0 and not scale.has(*variables):
                fixed, base, power = fixed / scale ** (power / degree), typed, power / degree
                break
        if not is_positive(power) or not (base in bases or _rises(base, variables)):
            raise Undecided("the prefactor has no natural range")
        prefactor_logs.append(power * sympy.log(base))
    level = sympy.log(share * fixed / target, evaluate=False)
    gain, loss = by_sign(_multiplied_out(exponent, variables))
    if gain == 0:
        raise Undecided("the exponential does not fall")
    limit, domain = _limit(sympy.Add(level, loss, *prefactor_logs), gain, problem)
    return TailStep(term, share, rule, limit, room, fixed, (level,), domain)  # type: ignore[arg-type]


def _without_exponential(
    term: sympy.Expr, share: int, target: sympy.Expr, problem: Problem
) -> TailStep:
    """A polynomial tail stays, and A (1 - u)^n is solved for u."""
    fixed, moving = term.as_independent(*problem.variables, as_Add=False)
    base, power = moving.as_base_exp()
    one, small = by_sign(base)
    if (
        share == 1
        and one == 1
        and Constraint(small, one) in problem.constraints
        and is_positive(power)
    ):
        least = 1 - (target / fixed) ** (1 / power)
        return TailStep(term, 1, "log", Constraint(least, small), _ONE, fixed, (least,))
    return TailStep(term, share, "power", Constraint(term, target / share), sympy.Integer(share))


def _is_steep(factor: sympy.Expr, variables: Sequence[sympy.Symbol]) -> bool:
    return any(power.exp.has(*variables) for power in factor.atoms(sympy.Pow, sympy.exp))


def _log(factor: sympy.Expr, variables: Sequence[sympy.Symbol], falls: bool = False) -> sympy.Expr:
    """With `falls`, rho^n gives -n log(1/rho), so that the log as written is positive."""
    base, power = factor.as_base_exp()
    if base == sympy.E:
        return power
    if factor.is_Mul:
        return sympy.Add(*(_log(part, variables) for part in factor.args))
    if _is_steep(base, variables) and power != 1:
        return power * _log(base, variables)
    if falls and not base.has(*variables) and not power.could_extract_minus_sign():
        return -power * sympy.log(1 / base)
    return power * sympy.log(base)


def _multiplied_out(exponent: sympy.Expr, variables: Sequence[sympy.Symbol]) -> sympy.Expr:
    """With each factor that is a difference in the variables spread over its term."""
    terms = []
    for term in sympy.Add.make_args(exponent):
        sums = (f for f in sympy.Mul.make_args(term) if f.is_Add and f.has(*variables))
        if (difference := next((f for f in sums if by_sign(f)[1] != 0), None)) is None:
            terms.append(term)
        else:
            terms += [_multiplied_out(term / difference * t, variables) for t in difference.args]
    return sympy.Add(*terms)


def _limit(
    level: sympy.Expr, gain: sympy.Expr, problem: Problem
) -> tuple[Constraint, tuple[Constraint, ...]]:
    """level <= gain, and the conventions for the differences in them, as in (t - m)^2."""
    fixed, moving = gain.as_independent(*problem.variables, as_Add=False)
    base, power = moving.as_base_exp()
    plus, minus = by_sign(base)
    if minus != 0 and plus.has(*problem.variables) and power.is_positive and level.is_Function:
        return Constraint((level / fixed) ** (1 / power) + minus, plus), (Constraint(minus, plus),)
    inside = replace(problem, formula=level / gain).differences
    return Constraint(level, gain), tuple(inside.values())


def _rises(base: sympy.Expr, variables: Sequence[sympy.Symbol]) -> bool:
    """Whether a prefactor is small only where a variable is, as n is in n exp(-n t^2)."""
    return all(elasticity(base, x)[0].is_nonnegative for x in variables)


def _room_of(share: int) -> sympy.Expr:
    """log(m A/delta) <= (1 + log2 m) log(A/delta) while A/delta >= 2."""
    return sympy.Integer(1 + (share - 1).bit_length())


def _without_cancellation(
    exponent: sympy.Expr, variables: Sequence[sympy.Symbol]
) -> tuple[str, sympy.Expr] | None:
    """A rule and a product, where the exponent is between 1 and 2 times that product.

    Bennett's (1 + u) log(1 + u) - u has u log(1 + u)/2, and u - log(1 + u) has u^2/(2 + 2u).
    """
    logs = [log for log in exponent.atoms(sympy.log) if log.has(*variables)]
    if len(logs) != 1:
        return None
    mark, u = sympy.Dummy(), sympy.factor(logs[0].args[0] - 1)
    linear = exponent.xreplace({logs[0]: mark})
    for rule, weight, free, plainer in (
        ("Bennett", 1 + u, -u, u * sympy.log(1 + u) / 2),
        ("chi-square", -_ONE, u, u**2 / (1 + u) / 2),
    ):
        factor = sympy.factor(linear.diff(mark) / weight)
        is_multiple = sympy.cancel(linear.xreplace({mark: _ZERO}) - factor * free) == 0
        if is_multiple and not factor.has(mark) and is_positive(u) and is_positive(factor):
            return rule, factor * plainer
    return None


def _by_lambert(
    term: sympy.Expr,
    share: int,
    reach: sympy.Expr,
    slow: Sequence[tuple[sympy.Expr, sympy.Expr]],
    exponent: sympy.Expr,
    variables: Sequence[sympy.Symbol],
) -> TailStep | None:
    """K x^-p exp(-c x^q) <= 1 says y e^y >= M, for y = c x^q q/p and M = K^(q/p) c q/p.

    The root y is between log(1 + M)/2 and log(1 + M), for every M > 0.
    """
    x = variables[-1]
    (c, q), *powers = (part.as_coeff_exponent(x) for part in (exponent, *(b for b, _ in slow)))
    p = -sympy.Add(*(degree * power for (_, degree), (_, power) in zip(powers, slow, strict=True)))
    scales = [c, *(scale for scale, _ in powers)]
    if any(k.has(*variables) for k in scales) or not all(map(is_positive, (p, q, *scales))):
        return None
    moved = (
        k ** sympy.cancel(power * q / p) for k, (_, power) in zip(scales[1:], slow, strict=True)
    )
    log = sympy.log(1 + c * q / p * sympy.Mul(*moved) * (share * reach) ** (q / p))
    limit = Constraint(p / q * log, exponent)
    return TailStep(term, share, "Lambert", limit, 2 * share ** (q / p), positive=(log,))


def _range(steps: Sequence[TailStep], caps: Sequence[sympy.Expr], target: sympy.Expr) -> Boolean:
    """Where each log is positive and, for a term of a sum, at least log 2, below any cap."""
    ends = {(step.prefactor, step.share > 1) for step in steps if step.prefactor is not None}
    ends |= {(cap, False) for cap in caps}
    parts: dict[sympy.Expr, sympy.Rel] = {}
    for prefactor, is_shared in sorted(ends, key=str):
        relation, end = (sympy.Le, prefactor / 2) if is_shared else (sympy.Lt, prefactor)
        if (end / target).is_number:
            if not relation(1, end / target):
                raise Undecided("the target is outside the range")
            continue
        shape = end.as_coeff_Mul()[1]
        if shape not in parts or (end / parts[shape].rhs, is_shared) < (1, True):
            parts[shape] = relation(target, end, evaluate=False)
    return sympy.And(*parts.values())


def _factor(steps: Sequence[TailStep], reduced: Problem, size: sympy.Symbol) -> sympy.Expr:
    """A size that meets the bound, times this, meets every constraint of the new problem."""
    if all(step.room == 1 for step in steps):
        return _ONE
    rooms = {step.limit: step.room for step in sorted(steps, key=lambda step: step.room != 1)}
    factors = []
    for limit in (*reduced.constraints, *reduced.conventions):
        growth = elasticity(limit.large, size)[0] - elasticity(limit.small, size)[1]
        room = rooms.get(limit, _ONE)
        if not (is_positive(growth) or (growth == 0 and room == 1)) or (
            limit.is_equality and size in limit.free_symbols
        ):
            raise Undecided(f"{limit} may not ease as {size} grows")
        factors += [room ** (1 / growth)] if room != 1 else []
    return sympy.Max(*factors, evaluate=all(factor.is_number for factor in factors))
