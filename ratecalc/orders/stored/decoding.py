"""From the strings of a JSON result back to formulas, conditions and monomials. Nothing is run."""

from __future__ import annotations

import ast
import random
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import mpmath
import sympy

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas import size_limits
from ratecalc.formulas.aliases import replaced
from ratecalc.orders.algebra.algebraic import near
from ratecalc.orders.algebra.assumptions import SIGNS, Assumptions, Relation
from ratecalc.orders.algebra.constant_field import ConstantField, irrational_regimes
from ratecalc.orders.algebra.powers import Powers
from ratecalc.orders.algebra.scalars import NotRational, Sample, Scalar
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.proof.checker import InvalidCertificate
from ratecalc.orders.proof.uniform_certificate import Function, Margin

MAX_EXPRESSION = 1_000_000
_CALLS = {f.__name__: f for f in (sympy.log, sympy.exp, sympy.floor, sympy.ceiling)}
_CALLS |= {"factorial": sympy.factorial}
_CALLS |= {f.__name__: f for f in (sympy.Max, sympy.Min)} | {"Eq": sympy.Eq, "Ne": sympy.Ne}
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_CONSTANTS = {"pi": sympy.pi, "True": sympy.true, "False": sympy.false}
_ALIASED: ContextVar[tuple[tuple[sympy.Symbol, sympy.Expr], ...]] = ContextVar("names", default=())


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise InvalidCertificate(complaint)


@contextmanager
def with_aliases(values: Mapping[sympy.Symbol, sympy.Expr]) -> Iterator[None]:
    """Meanwhile read these names in the symbols of the proof, as delta in the one for 1/delta."""
    before = _ALIASED.set((*_ALIASED.get(), *values.items()))
    try:
        yield
    finally:
        _ALIASED.reset(before)


def expression(text: str) -> Any:
    """A formula or a condition, in the Python syntax of our JSON."""
    read = _parsed(text)
    for name, value in _ALIASED.get():
        read = replaced(read, name, value)
    return read


@lru_cache(maxsize=4096)
def _parsed(text: str) -> Any:
    if len(text) > MAX_EXPRESSION:
        raise InputError(f"an expression is past the limit of {MAX_EXPRESSION:,} characters")
    try:
        # The mark keeps a name such as lambda from being a keyword.
        return _value(ast.parse(re.sub(r"\b(?=[^\W\d])", "_", text), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError):
        raise InvalidCertificate(f"{text[:40]!r} is not an expression") from None


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int(whole)):
            return size_limits.add([sympy.Integer(whole)])
        case ast.Name(id=name):
            return _CONSTANTS.get(name[1:], sympy.Symbol(name[1:]))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand)
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            terms = []
            while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
                terms.append(_value(node.right) * (1 if isinstance(node.op, ast.Add) else -1))
                node = node.left
            return size_limits.add([_value(node), *terms])
        case ast.BinOp(op=ast.Mult() | ast.Div()):
            return size_limits.multiply(_factors(node))
        case ast.BinOp(op=ast.Pow(), left=left, right=right):
            return size_limits.power(_value(left), _value(right))
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr() as op, left=left, right=right):
            join = sympy.And if isinstance(op, ast.BitAnd) else sympy.Or
            return join(_value(left), _value(right))
        case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _RELATIONS:
            return sympy.Rel(_value(left), _value(right), _RELATIONS[type(op)], evaluate=False)
        case ast.Call(func=ast.Name(id="_sqrt"), args=[inside]):
            return size_limits.power(_value(inside), sympy.S.Half)
        case ast.Call(func=ast.Name(id=name), args=arguments) if name[1:] in _CALLS:
            values = [_value(argument) for argument in arguments]
            is_e = name == "_exp" and values == [1]
            return sympy.E if is_e else _CALLS[name[1:]](*values, evaluate=False)
    raise SyntaxError


def _factors(node: ast.expr) -> list[Any]:
    """A product is made all at once, or sympy would multiply out the 2*(1 - x) in y/(2*(1 - x))."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return [sympy.S.NegativeOne, *_factors(node.operand)]
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div)):
        return [_value(node)]
    right = _factors(node.right)
    if isinstance(node.op, ast.Div):
        right = [size_limits.divide(sympy.S.One, factor) for factor in right]
    return [*_factors(node.left), *right]


def formula(text: str, values: Mapping[sympy.Symbol, sympy.Expr] | None = None) -> sympy.Expr:
    """A formula of the question itself, held to the limits of a typed one."""
    read = expression(text)
    size_limits.require_within_limits(read)
    return size_limits.substitute(read, values or {})


def as_uniform(case: Mapping[str, Any]) -> dict[str, Any]:
    """A case with an exact minimum, under the keys of an answer for all parameters."""
    minimum, is_exact = case.get("minimum"), case.get("claim") == "equality"
    return {
        "when": case["when"],
        "outcome": case["outcome"],
        "bound": minimum,
        "latex": None,
        "terms": [] if minimum is None else [minimum],
        "choice": case.get("minimiser", {}),
        "exact": is_exact,
        "factors": {"lower": 1, "upper": 1} if is_exact else None,
        "depends_on": [],
        "leads": [],
        "certificate": [case["minimum_certificate"]] if "minimum_certificate" in case else [],
    }


def relations(
    triples: Iterable[Any], values: Mapping[sympy.Symbol, sympy.Expr] | None = None
) -> tuple[Relation, ...]:
    found = tuple((formula(a, values), operator, formula(b, values)) for a, operator, b in triples)
    require(all(operator in SIGNS for _, operator, _ in found), "an unknown relation")
    return found


class Decoder:
    """Reads exponents at one sample of the parameters, which notes each sign that is used."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample

    def scalar(self, text: str) -> Scalar:
        found = self.sample.scalar(expression(text))
        self.sample.require_finite(found)
        return found

    def monomial(self, stored: Any) -> Powers:
        """From {base: power}, or from a list of [base, power]."""
        pairs = stored.items() if isinstance(stored, dict) else stored
        return Powers.product(Powers({self._base(b): self.scalar(power)}) for b, power in pairs)

    def _base(self, stored: Any) -> Any:
        if isinstance(stored, str):
            return expression(stored)
        ((kind, inside),) = stored.items()
        require(kind in ("margin", "log", "log1p", "exp"), "an unknown factor")
        if kind == "margin":
            return Margin(formula(inside))
        return Function(kind, self.monomial(inside))

    def weights(self, stored: Iterable[Any], key: str = "fact") -> dict[Powers, Scalar]:
        return {self.monomial(item[key]): self.scalar(item["weight"]) for item in stored}

    def holds(self, condition: Any) -> bool:
        """Whether a condition on the exponents holds here."""
        condition = expression(condition) if isinstance(condition, str) else condition
        if isinstance(condition, sympy.And | sympy.Or):
            parts = map(self.holds, condition.args)
            return all(parts) if isinstance(condition, sympy.And) else any(parts)
        if not condition.is_Relational:
            return bool(condition == sympy.true)
        try:
            sign = self.sample.sign(self.sample.scalar(condition.lhs - condition.rhs))
        except NotRational:
            field = ConstantField(Signs(self.sample))
            sign = field.sign(field.normal(condition.lhs - condition.rhs))
        return sign in SIGNS[condition.rel_op.replace("==", "=")]

    def first_that_applies(self, stored: Iterable[Any]) -> Any:
        found = next((item for item in stored if self.holds(item["when"])), None)
        require(found is not None, "some values of the exponents have no proof")
        return found

    def same(self, stored: Any, derived: sympy.Basic) -> bool:
        """Whether two formulas are equal on the sample's regime, however they are written."""
        read = expression(stored) if isinstance(stored, str) else stored
        if read == derived:
            return True
        generator = random.Random(0)
        symbols = sorted(read.free_symbols | derived.free_symbols, key=str)
        tied = {s for polynomial, sign in self.sample.signs.items() if not sign
                for s in polynomial.free_symbols}  # fmt: skip
        tied &= self.sample.values.keys()
        point = {s: generator.uniform(1.1, 1.9) for s in symbols}
        with mpmath.workdps(80):
            point |= {s: mpmath.mpmathify(near(self.sample.values[s])) for s in tied}
            return bool(mpmath.almosteq(_mixed(read, point), _mixed(derived, point), 1e-60, 0))


def _mixed(formula: sympy.Basic, point: Mapping[sympy.Symbol, Any]) -> Any:
    """A number that depends on every part. A max is not taken, since it would hide the others."""
    if formula.is_Atom:
        value = point[formula] if formula.is_Symbol else formula.evalf(80)
        return mpmath.mpmathify(value)
    parts = [_mixed(part, point) for part in formula.args]
    if formula.is_Add or formula.is_Mul:
        return mpmath.fsum(parts) if formula.is_Add else mpmath.fprod(parts)
    if formula.is_Pow:
        return mpmath.power(*parts)
    if isinstance(formula, sympy.log):
        return mpmath.log(parts[0])
    if formula.is_Relational:
        parts = [parts[0] / parts[1] if formula.rel_op[0] == "<" else parts[1] / parts[0]]
    kind = formula.rel_op[1:] if formula.is_Relational else type(formula).__name__
    return mpmath.fsum(mpmath.atan(part + sum(map(ord, kind)) / 100) for part in parts)


@dataclass(frozen=True)
class _Outcome:
    error: Exception | None

    def fingerprint(self) -> tuple[Hashable, list[sympy.Expr], Hashable]:
        return None, [], ()


def in_every_regime(replay: Callable[[Decoder], object], assumptions: Assumptions) -> None:
    """Replay at samples of the exponents until z3 shows that the signs used cover them all."""

    def at_sample(sample: Sample) -> _Outcome:
        try:
            replay(Decoder(sample))
        except (InvalidCertificate, Undecided) as error:
            # On a boundary the replay is tried again, with the equal exponents made one.
            return _Outcome(error)
        return _Outcome(None)

    for regime in irrational_regimes(at_sample, assumptions):
        for error in filter(None, (cell.answer.error for cell in regime.cells)):
            raise error
