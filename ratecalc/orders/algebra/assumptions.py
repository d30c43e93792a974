"""Assumptions and conditions, as the signs that polynomials in the parameters may take.

2r >= d is the "box" {2r - d: {0, 1}}. A box with several entries asks for all of them.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from operator import add, mul

import mpmath
import sympy
from sympy.logic.boolalg import Boolean

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.evaluate import value_at
from ratecalc.formulas.printing import plain

from .algebraic import Real
from .scalars import MAX_DEGREE, expanded

Box = Mapping[sympy.Expr, frozenset[int]]
Relation = tuple[sympy.Expr, str, sympy.Expr]

SIGNS = {
    "<": frozenset([-1]),
    "<=": frozenset([-1, 0]),
    "=": frozenset([0]),
    ">=": frozenset([0, 1]),
    ">": frozenset([1]),
    "!=": frozenset([-1, 1]),
}
_OPERATORS = {signs: "==" if operator == "=" else operator for operator, signs in SIGNS.items()}


@dataclass(frozen=True)
class Assumptions:
    parameters: tuple[sympy.Symbol, ...]
    """The symbols, and then each floor(r) or m! whose value may decide a regime."""
    positive: frozenset[sympy.Symbol]
    stated: tuple[Box, ...]

    @staticmethod
    def of(
        parameters: Iterable[sympy.Symbol],
        relations: Sequence[Relation] = (),
        positive_constants: Collection[sympy.Expr] = (),
        formulas: Iterable[sympy.Expr] = (),
    ) -> Assumptions:
        """Each floor(r) in the `formulas` becomes one more parameter, tied to r by its facts.

        So does each number such as log(2) in a relation, within a narrow interval.
        """
        ordered = tuple(sorted(parameters, key=str))
        positive = frozenset(ordered) - signed(relations)
        steps = _steps([*formulas, *(a - b for a, _, b in relations)], frozenset(ordered))
        facts = [
            fact for step in steps for fact in _facts(step, steps, positive, positive_constants)
        ]
        relations = [(_by_primes(a), operator, _by_primes(b)) for a, operator, b in relations]
        gaps = (a - b for a, _, b in relations if not (a - b).is_number)
        numbers = sorted({number for gap in gaps for number in irrational_numbers(gap)}, key=str)
        steps += numbers
        stated = [_box(*relation, steps) for relation in (*relations, *facts)]
        stated += [pinned(number, number) for number in numbers]
        for constant in positive_constants:
            compared = constant.args[0] - 1 if isinstance(constant, sympy.log) else constant
            if is_rational(compared, steps):
                stated.append(_box(compared, ">", sympy.S.Zero, steps))
        return Assumptions((*ordered, *steps), positive, tuple(box for box in stated if box))

    @property
    def boxes(self) -> list[Box]:
        return [{p: SIGNS[">"] for p in self.parameters if p in self.positive}, *self.stated]


def irrational_parts(formula: sympy.Expr) -> Iterator[sympy.Expr]:
    """The outermost parts that are not rational functions."""
    if formula.is_Add or formula.is_Mul or (formula.is_Pow and formula.exp.is_Integer):
        for argument in formula.args:
            yield from irrational_parts(argument)
    elif not (formula.is_Symbol or formula.is_Rational):
        yield formula


def irrational_numbers(formula: sympy.Expr) -> set[sympy.Expr]:
    """Those such as sqrt(2) and pi of which a rational function is made, beside its symbols."""
    return {part for part in irrational_parts(formula) if part.is_number}


def _by_primes(formula: sympy.Expr) -> sympy.Expr:
    """log(2) + log(3) for log(6), since the three would not be independent parameters."""
    logs = (log for log in formula.atoms(sympy.log) if log.args[0].is_Rational)
    primes = {log: sympy.factorrat(log.args[0], limit=2**15).items() for log in logs}
    return formula.xreplace({log: sum(k * sympy.log(p) for p, k in primes[log]) for log in primes})


def pinned(parameter: sympy.Expr, number: sympy.Expr) -> Box:
    """That the parameter is the number, to 13 digits."""
    with mpmath.workdps(30):
        value = value_at(number, {})
    if mpmath.isnan(value):
        raise Undecided(f"the value of {plain(number)} is not known")
    near = sympy.Rational(mpmath.nstr(value, 15))
    gap = abs(near) / 10**13
    box = {parameter - near + gap: SIGNS[">="], parameter - near - gap: SIGNS["<="]}
    if parameter.is_Pow and parameter.base.is_Rational and parameter.exp.is_Rational:
        # sympy turns the square of sqrt(2) into 2, so a sample must have the root itself.
        whole = sympy.Pow(parameter, parameter.exp.q, evaluate=False)
        box[sympy.Add(whole, -(parameter.base**parameter.exp.p), evaluate=False)] = SIGNS["="]
    return box


def signed(relations: Sequence[Relation]) -> set[sympy.Symbol]:
    """The parameters that are not taken to be positive, because of a relation like a > -1."""
    return {
        symbol
        for left, operator, right in relations
        for symbol, number, above in ((left, right, ">"), (right, left, "<"))
        if number.is_Rational and number <= 0 and (number, operator) != (0, above)
        if operator != "!="
    }


def is_rational(expression: sympy.Expr, steps: Collection[sympy.Expr] = ()) -> bool:
    """Whether it is a rational function of its symbols and the `steps`."""
    return all(
        part.is_Symbol or part.is_Rational or part.is_Add or part.is_Mul
        or (part.is_Pow and part.exp.is_Integer and abs(part.exp) <= MAX_DEGREE)
        for part in sympy.preorder_traversal(expression.xreplace(as_symbols(steps)))
    )  # fmt: skip


def as_symbols(parameters: Iterable[sympy.Expr]) -> dict[sympy.Expr, sympy.Symbol]:
    """A symbol for each such as floor(r), so that algebra does not look inside it."""
    return {part: sympy.Dummy() for part in parameters if not part.is_Symbol}


def _steps(formulas: Sequence[sympy.Expr], parameters: frozenset[sympy.Symbol]) -> list[sympy.Expr]:
    """Each floor of the parameters, and each ceiling or factorial that is more than a factor."""
    kinds = (sympy.floor, sympy.ceiling, sympy.factorial)
    found = set()
    for part in (part for formula in formulas for part in sympy.preorder_traversal(formula)):
        if part.is_Pow or isinstance(part, sympy.exp):
            found |= part.exp.atoms(*kinds)
        elif isinstance(part, sympy.floor) or (part.is_Add and part.free_symbols <= parameters):
            found |= part.atoms(*kinds)
    fixed = (step for step in found if step.free_symbols and step.free_symbols <= parameters)
    return sorted(fixed, key=str)


def _facts(
    step: sympy.Expr,
    steps: Collection[sympy.Expr],
    positive: Collection[sympy.Symbol],
    declared: Collection[sympy.Expr],
) -> Iterator[Relation]:
    """What is true of floor(x), ceil(x) or x!. That the first two are whole is told up to 3."""
    inside, zero = step.args[0], sympy.S.Zero
    if isinstance(step, sympy.factorial):
        yield step, ">", sympy.Rational(22, 25)  # the least value of Gamma is 0.8856
        return
    is_floor = isinstance(step, sympy.floor)
    yield from (((step - k) * (step - k - 1), ">=", zero) for k in range(-1, 3))
    if is_floor and (above := sympy.ceiling(inside, evaluate=False)) in steps:
        yield (above - step) * (above - step - 1), "=", zero
    if is_rational(inside, steps):
        yield step, "<=" if is_floor else ">=", inside
        yield (step + 1, ">", inside) if is_floor else (step - 1, "<", inside)
    elif inside.xreplace(
        {x: sympy.Dummy(positive=True) for x in (*positive, *declared)}
    ).is_positive:
        yield step, ">=" if is_floor else ">", zero


def _box(
    left: sympy.Expr, operator: str, right: sympy.Expr, steps: Collection[sympy.Expr] = ()
) -> Box:
    difference = left - right
    if difference.is_number:
        if sympy.sign(difference) not in SIGNS[operator]:
            raise InputError(f"the assumption {plain(left)} {operator} {plain(right)} is false")
        return {}
    if not is_rational(difference, steps):
        raise Undecided(
            f"the assumption {plain(left)} {operator} {plain(right)} is not a comparison of "
            "rational functions of the parameters"
        )
    top, bottom = difference.as_numer_denom()
    hidden = as_symbols(steps)
    shown = {symbol: step for step, symbol in hidden.items()}
    below, whole = (expanded(p.xreplace(hidden)).xreplace(shown) for p in (bottom, top * bottom))
    return {**({} if bottom.is_number else {below: SIGNS["!="]}), whole: SIGNS[operator]}


def contains(box: Box, point: Mapping[sympy.Symbol, Real]) -> bool:
    """Whether each polynomial has an allowed sign at the point."""

    def value(part: sympy.Expr) -> Real:
        if part.is_Atom or part in point:
            return Fraction(part.p, part.q) if part.is_Rational else point[part]
        if part.is_Pow:
            return value(part.base) ** int(part.exp)
        return reduce(add if part.is_Add else mul, map(value, part.args))

    values = {poly: value(poly) for poly in box}
    return all((v > 0) - (v < 0) in box[poly] for poly, v in values.items())


def condition(boxes: Iterable[Box]) -> Boolean:
    """The union of the boxes, as a sympy condition."""
    return sympy.Or(*(sympy.And(*(_relation(*item) for item in box.items())) for box in boxes))


def _relation(polynomial: sympy.Expr, signs: frozenset[int]) -> Boolean:
    """With no minus signs, and the simpler side first: d < 4r."""
    terms = sympy.Add.make_args(polynomial)
    left = sympy.Add(*(term for term in terms if term.as_coeff_Mul()[0] > 0))
    right = left - polynomial
    if (right.is_number, len(str(right)), str(right)) < (left.is_number, len(str(left)), str(left)):
        left, right, signs = right, left, frozenset(-sign for sign in signs)
    factor, symbol = left.as_coeff_Mul()
    if right.is_number and symbol.is_Symbol:
        left, right = symbol, right / factor
    return sympy.Rel(left, right, _OPERATORS[signs], evaluate=False)


def condition_text(when: Boolean) -> str:
    if isinstance(when, sympy.And | sympy.Or):
        word = " and " if isinstance(when, sympy.And) else ", or "
        return word.join(sorted(map(condition_text, when.args)))
    if when.is_Relational:
        return f"{plain(when.lhs)} {when.rel_op.replace('==', '=')} {plain(when.rhs)}"
    return "always"
