"""Asks z3 for parameter values that meet given conditions, and for short ways to state those.

A condition is a box: the signs allowed for some polynomials, such as 2r - d > 0 and beta - 1 <= 0.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from time import process_time
from typing import Any, TypeVar

import sympy
import z3

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain

from .algebraic import Real, in_one_field
from .assumptions import Box, condition
from .scalars import Deadline

_T = TypeVar("_T")
_TIMEOUT_MS = 10_000
_TESTS = {
    frozenset([-1]): operator.lt,
    frozenset([0]): operator.eq,
    frozenset([1]): operator.gt,
    frozenset([-1, 0]): operator.le,
    frozenset([0, 1]): operator.ge,
    frozenset([-1, 1]): operator.ne,
}


class Space:
    """The parameter values that the assumptions allow.

    Each has a z3 context of its own, since z3's global one is not safe to share between threads.
    """

    def __init__(self, parameters: Sequence[sympy.Symbol], assumed: Iterable[Box]) -> None:
        self._context = z3.Context()
        self._parameters, self._assumed = parameters, list(assumed)
        self._terms: dict[sympy.Expr, Any] = {}
        self._deadline = Deadline(process_time)
        self._is_interrupted = False

    def point(self, inside: Box, outside: Sequence[Box] = ()) -> dict[sympy.Symbol, Real] | None:
        """Parameter values inside the first box and outside the others, or None if none exist."""
        values = self._aside(lambda: self._point(inside, outside))
        return None if values is None else in_one_field(values)

    def describe(self, inside: Sequence[Box], but_not: Sequence[Box]) -> list[Box]:
        """Few boxes with few conditions, whose union is that of `inside` less that of `but_not`."""
        return self._aside(lambda: self._describe(inside, but_not))

    def _aside(self, work: Callable[[], _T]) -> _T:
        """Run z3 in another thread. In this one it would swallow Ctrl-C, or call it a time-out."""
        with ThreadPoolExecutor(1) as pool:
            try:
                return pool.submit(work).result()
            except KeyboardInterrupt:
                self._is_interrupted = True
                self._context.interrupt()
                raise

    def _formula(self, box: Box) -> Any:
        tests = [_TESTS[signs](self._term(poly), 0) for poly, signs in box.items()]
        return z3.And(*tests, self._context)

    def _outside(self, boxes: Iterable[Box]) -> Any:
        return z3.Not(z3.Or(*map(self._formula, boxes), self._context))

    def _model(self, *formulas: Any) -> Any | None:
        if self._is_interrupted:
            raise KeyboardInterrupt
        self._deadline.check("regimes", "; fix some parameters with `set`, or use `assume`")
        solver = z3.Tactic("qfnra-nlsat", self._context).solver()
        solver.set(timeout=_TIMEOUT_MS, ctrl_c=False)
        solver.add(*map(self._formula, self._assumed), *formulas)
        verdict = solver.check()
        if verdict == z3.unknown:
            names = ", ".join(sorted(plain(poly) for poly in self._terms if poly.is_Add)[:6])
            raise Undecided(f"the signs of {names} could not be related in time")
        return solver.model() if verdict == z3.sat else None

    def _point(self, inside: Box, outside: Sequence[Box]) -> dict[sympy.Symbol, sympy.Expr] | None:
        model = self._model(self._outside(outside), self._formula(inside))
        if model is None:
            return None
        return {x: _exact(model.eval(self._term(x), True)) for x in self._parameters}

    def _describe(self, inside: Sequence[Box], but_not: Sequence[Box]) -> list[Box]:
        region = z3.And(z3.Not(self._outside(inside)), self._outside(but_not))
        # Long polynomials come first, so that they are the first to be dropped.
        used = dict.fromkeys(poly for box in (*inside, *but_not) for poly in box)
        polynomials = sorted(used, key=lambda poly: (-len(str(poly)), str(poly)))
        boxes: list[Box] = []
        while (model := self._model(region, self._outside(boxes))) is not None:
            start = {poly: frozenset([self._sign(poly, model)]) for poly in polynomials}
            boxes.append(self._widened(start, region))
        for box in boxes[:]:
            others = [other for other in boxes if other is not box]
            if others and self._model(self._formula(box), self._outside(others)) is None:
                boxes = others
        return sorted(boxes, key=lambda box: str(condition([box])))

    def _widened(self, box: Box, region: Any) -> Box:
        def fits(trial: Box) -> bool:
            return self._model(self._formula(trial), z3.Not(region)) is None

        def widen_each(box: Box) -> Box:
            for poly, signs in box.items():
                wider = [signs | {0}] if 0 not in signs else [signs | {1}, signs | {-1}]
                trials = ({**box, poly: option} for option in wider if len(option) == 2)
                gains = (
                    t
                    for t in trials
                    if self._model(self._formula(t), self._outside([box])) is not None
                )
                box = next(filter(fits, gains), box)
            return box

        def drop_each(box: Box) -> Box:
            for poly in list(box):
                trial = {other: signs for other, signs in box.items() if other != poly}
                box = trial if fits(trial) else box
            return box

        if any(0 in signs for signs in box.values()):
            box = widen_each(box)
        return widen_each(drop_each(box))

    def _sign(self, polynomial: sympy.Expr, model: Any) -> int:
        term = self._term(polynomial)
        above, below = (z3.is_true(model.eval(test, True)) for test in (term > 0, term < 0))
        return int(above) - int(below)

    def _term(self, polynomial: sympy.Expr) -> Any:
        if polynomial not in self._terms:
            self._terms[polynomial] = self._translate(polynomial)
        return self._terms[polynomial]

    def _translate(self, polynomial: sympy.Expr) -> Any:
        if polynomial.is_Rational:
            return z3.RealVal(str(polynomial), self._context)
        if polynomial.is_Symbol or polynomial in self._parameters:
            return z3.Real(f"p{self._parameters.index(polynomial)}", self._context)
        if polynomial.is_Pow and not polynomial.exp.is_Integer:
            raise Undecided(f"{plain(polynomial)} can't be related to the other exponents")
        if polynomial.is_Pow:
            return reduce(operator.mul, [self._term(polynomial.base)] * int(polynomial.exp))
        join = operator.add if polynomial.is_Add else operator.mul
        return reduce(join, map(self._term, polynomial.args))


def _exact(number: Any) -> sympy.Expr:
    if not z3.is_algebraic_value(number):
        return sympy.Rational(number.as_fraction())
    rising = [sympy.Rational(coefficient.as_fraction()) for coefficient in number.poly()]
    return sympy.CRootOf(sympy.Poly(rising[::-1], sympy.Dummy()), number.index() - 1)
