"""From a class's entropy to a rate: Dudley's integral, least squares, and the minimax rate.

Each is a problem for the engine, once the order of its entropy integral is known.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.printing import plain
from ratecalc.orders.algebra.assumptions import Assumptions, Relation
from ratecalc.orders.algebra.growth import Scale
from ratecalc.orders.algebra.order import Order, Tower
from ratecalc.orders.algebra.powers import UNIT, Powers
from ratecalc.orders.algebra.regimes import Cell, Regime, regimes
from ratecalc.orders.algebra.scalars import Sample, Undefined, expanded
from ratecalc.orders.algebra.series import Expander
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.problem import SMALLEST_UNDER_LOG, Constraint, Problem, positive_constants
from ratecalc.orders.solve.answer import answer, cases_of
from ratecalc.orders.solve.case import Case
from ratecalc.result import Result
from ratecalc.theory.sources.entropy import LEAST_SQUARES, MINIMAX, SIZE, EntropyTheorem
from ratecalc.theory.sources.symbols import n

if TYPE_CHECKING:
    from ratecalc.formulas.notation import Reading
    from ratecalc.orders.inputs import MacroSource, Relations, Settings

_INVERSE = sympy.Dummy("u")
"""One over the radius, so that small radii are large values of a parameter."""
_TOWER = Tower.over(_INVERSE)
_LEFT_SIDE = re.compile(
    r"(?P<opening>[\s$]*)"
    r"(?P<left>(?:H|\\?(?:log|ln)\s*N)\s*(?:\\left)?\((?P<radius>[^(),]+?)(?:\\right)?\))"
    r"(?P<rest>.*)",
    re.DOTALL,
)
_EXAMPLE = '"H(eps) ~ eps^(-p)", or with <~ for an upper bound'
_Terms = list[tuple[sympy.Expr, Powers]]
"""A sum: each term is a factor in n, times a product of levels of the tower."""


@dataclass(frozen=True)
class Entropy:
    """The log covering number at `radius` is at most of the order of `formula`, or exactly."""

    formula: sympy.Expr
    radius: sympy.Symbol
    is_two_sided: bool = True


@dataclass(frozen=True)
class Solved:
    """One theorem's steps in one regime. Where a hypothesis fails there is only `case.reason`."""

    case: Case
    order: sympy.Expr | None = None
    """Of the entropy, as the radius falls."""
    size: sympy.Expr | None = None
    """The order of what the theorem takes from the entropy, in the problem's variable."""
    problem: Problem | None = None

    def fingerprint(self) -> tuple[Hashable, list[sympy.Expr], Hashable]:
        shape, exponents, formulas = self.case.fingerprint()
        return (shape, self.order, self.size), exponents, formulas


@dataclass(frozen=True)
class Gap:
    """The bound for least squares beside the minimax rate, where `when` holds."""

    orders: tuple[Order, ...]
    """Those two and their ratio, or none where either theorem does not apply."""
    when: Boolean = sympy.true

    def fingerprint(self) -> tuple[Hashable, list[sympy.Expr], Hashable]:
        return None, [power for order in self.orders for power in order.exponents], None


@dataclass(frozen=True)
class EntropyRate(Result):
    """The answer of `derive` for a chain that starts from entropy."""

    theorem: EntropyTheorem
    entropy: Entropy
    values: Mapping[sympy.Symbol, sympy.Expr]
    assumed: tuple[Relation, ...]
    solved: tuple[Solved, ...]
    gaps: tuple[Gap, ...]
    reading: Reading | None = None

    @property
    def cases(self) -> tuple[Case, ...]:
        """As for `balance`: disjoint, and they cover the assumptions."""
        return tuple(each.case for each in self.solved)

    @property
    def multiplier(self) -> sympy.Expr:
        """The K in an entropy K h, where h shares no symbol with K and holds no power of n.

        Each theorem then sees K only through n/K, up to logs of K, which log n outgrows.
        """
        formula, varying = self.entropy.formula, (self.entropy.radius, n)
        rest = formula.as_independent(*varying, as_Add=False)[1]
        logs = dict.fromkeys(_logs_of_n(rest), sympy.Dummy())
        if rest.xreplace(logs).has(n):
            return sympy.S.One
        factor = formula.as_independent(*varying, *rest.free_symbols, as_Add=False)[0]
        return sympy.Mul(*(part for part in sympy.Mul.make_args(factor) if not part.is_number))


def _logs_of_n(formula: sympy.Expr) -> list[sympy.Expr]:
    """Those that are of the order of log n, as log(exp(n)) and log(2^n) are not."""
    return [log for log in formula.atoms(sympy.log) if log.args[0].is_rational_function(n)]


def from_entropy(
    theorem: EntropyTheorem,
    given: list[str],
    set: Settings = (),
    assume: Relations = (),
    macros: MacroSource = None,
) -> EntropyRate:
    """Apply a theorem to the entropy in `given`, in every regime of its parameters."""
    from ratecalc.formulas.macros import Macros  # the grammar is slow to import
    from ratecalc.orders import inputs

    texts = [Macros.of(macros).expand(str(text)) for text in given]
    typed = _LEFT_SIDE.fullmatch(texts[0]) if len(texts) == 1 else None
    if typed is None:
        raise InputError(f"{theorem.name} needs one `given`, the log covering number: {_EXAMPLE}")
    name = inputs.name_of(typed["radius"])
    if name == n.name:
        raise InputError("n is the sample size, so the radius needs another name")
    reader = inputs.Reader(inputs.as_list(assume), [name, n.name], set, macros=macros)
    # Padded, so that a slip is reported at its own column.
    link, *others = reader.claim(typed["opening"] + "H".ljust(len(typed["left"])) + typed["rest"])
    radius = reader.symbol(name)
    if others or link.left != sympy.Symbol("H") or link.right.has(link.left):
        raise InputError(f"`given` must have H alone on its left, and only there: {_EXAMPLE}")
    if not link.right.has(radius):
        raise InputError(f"the right side of `given` does not hold the radius, {name}")
    if link.up_to_logs or reader.provided or reader.notation.tuned:
        raise Undecided("H must show its logs, and can hold no sum over an index or infimum")
    if ">" in link.operator:
        needed = "H from both sides" if theorem.is_lower_bound else "an upper bound on H"
        raise Undecided(f"{theorem.name} needs {needed}, and `given` is a lower bound alone")
    reader.known += map(str, link.right.free_symbols)
    assumed = reader.relations(assume)
    reader.require_used(link.right.free_symbols, [radius, n])
    entropy = Entropy(reader.settled(link.right), radius, "<" not in link.operator)
    used = link.right.free_symbols | entropy.formula.free_symbols
    inputs.require_about_parameters(assumed, used, (), [radius, n])
    assumptions = Assumptions.of(
        used - {radius, n, *reader.values},
        reader.settled_relations(assumed),
        positive_constants([entropy.formula], [radius, n]),
    )

    found = regimes(partial(solve, theorem, entropy), assumptions)
    if all(regime.answer.case.reason for regime in found):
        raise Undecided(f"{theorem.name} does not apply: {found[0].answer.case.reason}")
    cases = cases_of(
        Regime(each.when, tuple(Cell(cell.sample, cell.answer.case) for cell in each.cells))
        for each in found
    )
    solved = (replace(each.answer, case=case) for each, case in zip(found, cases, strict=True))
    gaps: list[Gap] = []
    if theorem in (LEAST_SQUARES, MINIMAX):
        with suppress(Undecided):
            both = regimes(partial(_gap, entropy), assumptions)
            gaps = [replace(each.answer, when=each.when) for each in both if each.answer.orders]
    answers = (tuple(assumed), tuple(solved), tuple(gaps))
    return EntropyRate(theorem, entropy, reader.values, *answers, reader.reading())


def solve(theorem: EntropyTheorem, entropy: Entropy, sample: Sample) -> Solved:
    """The theorem's rate at one sample of the parameters."""
    try:
        terms = _terms(entropy, sample)
        if theorem.is_lower_bound:
            _require_rich(entropy, terms, sample)
    except Undefined as error:
        return Solved(Case("undefined", reason=str(error)))
    taken = {symbol.name for symbol in entropy.formula.free_symbols | {entropy.radius}}
    names = (theorem.variable.name + f"_{k}" * bool(k) for k in range(len(taken) + 1))
    x = sympy.Symbol(next(name for name in names if name not in taken))
    size = _total(terms, x)
    if theorem.integral:
        size = _total([_integral(*term, *theorem.integral, sample) for term in terms], x)
    values = {theorem.variable: x, SIZE: size}
    limits = [limit.map(lambda side: side.xreplace(values)) for limit in theorem.constraints]
    small = Constraint(x, 1 / SMALLEST_UNDER_LOG)
    problem = Problem(theorem.bound.xreplace(values), (x,), n, (*limits, small))
    case = answer(problem, sample, in_detail=False)
    if case.outcome == "undefined":
        return Solved(case)
    if case.rate is None or not case.tends_to_zero:
        reason = "H grows so fast with n that the bound does not tend to 0"
        return Solved(Case("undefined", reason=reason))
    return Solved(case, _total(terms, entropy.radius), size, problem)


def _terms(entropy: Entropy, sample: Sample) -> _Terms:
    """The order of the entropy as the radius falls, for each way in which it depends on n."""
    formula, radius = entropy.formula, entropy.radius
    parts: dict[sympy.Expr, sympy.Expr] = {}
    if formula.has(n):
        logs = {log: sympy.expand_log(log, force=True) for log in _logs_of_n(formula)}
        formula = expanded(formula.xreplace(logs))
    for term in sympy.Add.make_args(formula):
        part, factor = term.as_independent(n, as_Add=False)
        if factor.has(radius):
            raise Undecided(f"{plain(factor)} can't be split into factors in n and in {radius}")
        parts[factor] = parts.get(factor, 0) + part
    scale = Scale(_TOWER, Signs(sample, positive_constants([entropy.formula], [radius, n])))
    terms = []
    for factor, part in parts.items():
        try:
            lead = Expander(scale).leading(part.xreplace({radius: 1 / _INVERSE}))
        except Undefined:
            raise Undefined(f"{plain(part)} is not a real number for small {radius}") from None
        except Undecided:
            lead = None
        if lead is None or lead.growth.without(_TOWER.levels):
            raise Undecided(f"no order in powers and logs of {radius} was found for {plain(part)}")
        if lead.sign <= 0 or scale.trend(lead.growth) < 0:
            raise Undefined(
                f"an entropy is positive and does not fall with {radius}, unlike "
                + plain(factor * part)
            )
        terms.append((factor, lead.growth))
    return terms


def _require_rich(entropy: Entropy, terms: _Terms, sample: Sample) -> None:
    """The lower bound takes a packing's entropy less that of a coarser cover, and needs both."""
    radius = entropy.radius
    if not entropy.is_two_sided:
        raise Undefined("an upper bound on H gives no lower bound on the risk; it needs ~, not <~")
    if entropy.formula.has(n):
        raise Undefined("it is for a class that does not change with n, and H holds n")
    if sample.sign(terms[0][1][_INVERSE]) == 0:
        raise Undefined(
            f"it needs a rich class, in which H({radius}/2)/H({radius}) stays above 1 as {radius} "
            f"falls, and for H = {plain(entropy.formula)} that ratio tends to 1"
        )


def _integral(
    factor: sympy.Expr, growth: Powers, low: int, high: int, sample: Sample
) -> tuple[sympy.Expr, Powers]:
    """The order of the integral of a term's root from x^low to x^high, as x falls.

    In u = 1/radius it is the integral of f = root/u against d log u. If f holds a power of u, the
    end at which f is larger decides, and the integral has the order of f there. If not, it is the
    integral of f log u against d log log u, and so on down the tower.
    """
    f, level = growth ** Fraction(1, 2) / Powers.of(_INVERSE), 0
    # Between two powers of the radius, log log u changes by a constant: the descent ends there.
    while not (sign := sample.sign(f[_TOWER.levels[level]])) and not (high and level):
        f, level = f * Powers.of(_TOWER.below(level)), level + 1
    end = low if sign > 0 else high
    at_end = f.substitute({_INVERSE: Powers.of(_INVERSE) ** end}) if end else UNIT
    return sympy.sqrt(factor), at_end


def _total(terms: _Terms, radius: sympy.Symbol) -> sympy.Expr:
    def level(base: sympy.Expr) -> sympy.Expr:
        return base.xreplace({_INVERSE: 1 / radius})

    def product(growth: Powers) -> sympy.Expr:
        logs = Powers({level(base): power for base, power in growth.without([_INVERSE]).items()})
        return (logs * Powers({radius: -growth[_INVERSE]})).as_expression()

    return sympy.Add(*(factor * product(growth) for factor, growth in terms))


def _gap(entropy: Entropy, sample: Sample) -> Gap:
    least = solve(MINIMAX, entropy, sample).case.rate
    bound = least and solve(LEAST_SQUARES, entropy, sample).case.rate
    if not (least and bound):
        return Gap(())
    tower = Tower.over(n)
    ratio = tower.order(tower.powers(bound, sample) / tower.powers(least, sample))
    return Gap((bound, least, ratio))
