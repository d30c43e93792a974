"""Limits on a formula's size, and exact arithmetic that refuses before it passes them.

sympy computes as it builds, so each check comes before the step that it guards.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product

import sympy
from sympy.core.evalf import PrecisionExhausted

from ratecalc.errors import InputError
from ratecalc.threads import HIGH_ROOT

MAX_LENGTH = 2000
MAX_NESTING = 20
MAX_DIGITS = 2000
MAX_FACTORIAL = 800
# To take a root sympy factorises, which is slow once the small primes leave this much.
MAX_UNFACTORED_DIGITS = 40

_LARGEST = 10**MAX_DIGITS
_SMALL_PRIMES = tuple(sympy.primerange(200))
_HIGHEST_ROOT = 10**30
_ROUNDED_DIGITS = 30
# One level of brackets can hold a maximum of sums of products of powers of a function.
_MAX_TREE_DEPTH = 5 * MAX_NESTING
_FUNCTIONS = (
    sympy.log,
    sympy.exp,
    sympy.Max,
    sympy.Min,
    sympy.ceiling,
    sympy.floor,
    sympy.factorial,
)

TOO_LARGE = f"a number is past the size limit of {MAX_DIGITS} digits"
_ROOT_TOO_LARGE = "a root of a number is past the size limit: round the number or the exponent"


def require_within_limits(expr: sympy.Expr) -> None:
    """Refuse a sympy expression that could not have been typed: too big, or not a real formula."""
    pending, parts = [(expr, 0)], 0
    while pending:
        node, depth = pending.pop()
        parts += 1
        if parts > 2 * MAX_LENGTH:
            raise InputError(f"the formula is past the length limit of {2 * MAX_LENGTH} parts")
        if depth > _MAX_TREE_DEPTH:
            raise InputError(f"the formula is past the nesting limit of {_MAX_TREE_DEPTH} levels")
        pending += [(argument, depth + 1) for argument in node.args]
    substitute(expr, {})


def substitute(
    expr: sympy.Expr, values: Mapping[sympy.Symbol, sympy.Expr | Fraction | int]
) -> sympy.Expr:
    """Replace symbols by exact values; refuse a result that is too large, infinite or not real."""
    if expr.is_Symbol:
        return _checked(sympy.sympify(values[expr], strict=True)) if expr in values else expr
    if expr.is_Atom:
        return _checked(expr)
    if not isinstance(expr, (sympy.Add, sympy.Mul, sympy.Pow, *_FUNCTIONS)):
        raise InputError(f"unknown function {type(expr).__name__}")
    arguments = [substitute(argument, values) for argument in expr.args]
    if expr.is_Add:
        return add(arguments)
    if expr.is_Mul:
        return multiply(arguments)
    return power(*arguments) if expr.is_Pow else apply(expr.func, arguments)


def add(terms: Iterable[sympy.Expr]) -> sympy.Expr:
    total = sympy.S.Zero
    for term in terms:
        total = _checked(total + term)
    return total


def multiply(factors: Sequence[sympy.Expr]) -> sympy.Expr:
    # All at once, because sympy would multiply out the first two factors of 2 (a + b) c.
    numbers, others = sympy.S.One, []
    for factor in factors:
        number, rest = split_number(factor)
        _require_mergeable_roots(numbers, number)
        numbers = _checked(numbers * number)
        others.append(rest)
    return _checked(sympy.Mul(numbers, *others))


def divide(top: sympy.Expr, bottom: sympy.Expr) -> sympy.Expr:
    return multiply([top, power(bottom, sympy.S.NegativeOne)])


def power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    if base.is_number:
        _require_real_power(base, exponent)
    _require_small_power(base, exponent)
    _require_small_logs(exponent)
    number, rest = split_number(base)
    if exponent.is_Rational and exponent.q > HIGH_ROOT and abs(number) not in (0, 1):
        if exponent.q > _HIGHEST_ROOT:
            raise InputError(_ROOT_TOO_LARGE)
        # sympy would write 12^0.7777 as one root of an integer with thousands of digits.
        coefficient, irrational = number.as_coeff_Mul(rational=True)
        primes = [sympy.Pow(p, k * exponent) for p, k in _factorise(abs(coefficient)).items()]
        return multiply([*primes, sympy.Pow(sympy.sign(coefficient) * irrational * rest, exponent)])
    # With symbols in both, sympy finds nothing to do here, but is slow to find that out.
    is_inert = (base.is_Mul or base.is_Add) and base.free_symbols and exponent.free_symbols
    try:
        return _checked(sympy.Pow(base, exponent, evaluate=not is_inert))
    except PrecisionExhausted:
        raise InputError(TOO_LARGE) from None


def apply(function: type[sympy.Function], arguments: Sequence[sympy.Expr]) -> sympy.Expr:
    """One of log, exp, Max, Min, ceiling, floor and factorial, which is Gamma(x + 1) at any x."""
    if function is sympy.factorial and arguments[0].is_number:
        return _factorial(arguments[0])
    if function is sympy.exp:
        return power(sympy.E, *arguments)
    if function is sympy.log:
        if len(arguments) == 2:
            return divide(apply(function, arguments[:1]), apply(function, arguments[1:]))
        if arguments[0].is_number and _estimate(arguments[0]) <= 0:
            raise InputError("the log of a number that is not positive")
        if isinstance(arguments[0], sympy.exp):
            return arguments[0].exp
        return _checked(sympy.log(arguments[0]))
    if function in (sympy.ceiling, sympy.floor) and arguments[0].is_number:
        return function(_roundable(arguments[0]))
    # Comparing or rounding anything but fractions sends sympy into its simplifier.
    return function(*arguments, evaluate=all(argument.is_Rational for argument in arguments))


def _factorial(number: sympy.Expr) -> sympy.Expr:
    if _estimate(number + 1) <= 0:
        raise InputError("Gamma takes a positive number, and a factorial one above -1")
    if _estimate(number) > MAX_FACTORIAL:
        raise InputError(f"a factorial is past the size limit of {MAX_FACTORIAL}!")
    has_closed_form = (2 * number).is_Integer
    return _checked(sympy.gamma(number + 1) if has_closed_form else sympy.factorial(number))


def apply_further(function: type[sympy.Function], argument: sympy.Expr) -> sympy.Expr:
    """sin, cosh, Abs or another function that only a target may hold."""
    if not argument.is_number:
        return function(argument, evaluate=False)
    if function in (sympy.sinh, sympy.cosh) and abs(_estimate(argument)) > 3 * MAX_DIGITS:
        raise InputError(TOO_LARGE)
    return _checked(function(argument))


def _roundable(number: sympy.Expr) -> sympy.Expr:
    """A fraction or decimal that rounds as the number does."""
    if all(_digits(part) < _ROUNDED_DIGITS for part in number.atoms(sympy.Rational)):
        number = sympy.expand_log(number, factor=True)  # log2(8) is 3
    if number.is_Number:
        return number
    value = number.evalf(2 * _ROUNDED_DIGITS)
    distance = abs(value - sympy.floor(value + sympy.S.Half))
    if abs(value) > 10**_ROUNDED_DIGITS or distance < 10**-_ROUNDED_DIGITS:
        raise InputError(f"rounding this number is past the limit of {_ROUNDED_DIGITS} digits")
    return value


def split_number(expr: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """The product of the factors that are numbers, and the product of the others."""
    if expr.is_number:
        return expr, sympy.S.One
    return expr.as_independent(*expr.free_symbols, as_Add=False)


def _estimate(number: sympy.Expr) -> sympy.Expr:
    """A number to 15 digits; 0 where it cannot be told from 0, as log(4) - 2 log(2)."""
    try:
        return number.evalf(strict=True)
    except PrecisionExhausted:
        return sympy.S.Zero


def _digits(number: sympy.Expr) -> float:
    """About how many digits it takes to write a number."""
    if number.is_Rational:
        return math.log10(max(abs(number.p), number.q))
    size = abs(_estimate(number))
    return abs(float(sympy.log(size))) / math.log(10) if size else 0.0


def holds_too_large_a_number(expr: sympy.Expr) -> bool:
    return any(max(abs(number.p), number.q) > _LARGEST for number in expr.atoms(sympy.Rational))


def _checked(expr: sympy.Expr) -> sympy.Expr:
    if expr.has(sympy.I, sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
        raise InputError("a value is not a finite real number")
    if holds_too_large_a_number(expr):
        raise InputError(TOO_LARGE)
    if expr.is_number and not expr.is_Rational:
        if _depth(expr) > MAX_NESTING:  # the time to evaluate it doubles with each level
            raise InputError(f"a constant is past the nesting limit of {MAX_NESTING} operations")
        if _digits(expr) > MAX_DIGITS:
            raise InputError(TOO_LARGE)
    return expr


def _depth(expr: sympy.Expr) -> int:
    return max((1 + _depth(argument) for argument in expr.args), default=0)


def _require_real_power(base: sympy.Expr, exponent: sympy.Expr) -> None:
    value = _estimate(base)
    if value.is_zero:
        if not exponent.is_number or _estimate(exponent).is_zero:
            raise InputError("0 to this power is undefined")
        if _estimate(exponent) < 0:
            raise InputError("division by zero")
    elif value < 0 and not exponent.is_Integer:
        raise InputError("a root or fractional power of a negative number is not real")


def _require_small_power(base: sympy.Expr, exponent: sympy.Expr) -> None:
    constant = exponent if exponent.is_number else exponent.as_coeff_Add()[0]
    # Each term of a sum counts, because a common factor may later be taken out of it.
    for term in {base, *sympy.Add.make_args(base)}:
        for number in sympy.Mul.make_args(split_number(term)[0]):
            if abs(_estimate(constant)) * _digits(number) > MAX_DIGITS + 1:
                raise InputError(TOO_LARGE)
            if number.is_Rational and not constant.is_Integer and number != 0:
                _factorise(abs(number))


def _require_small_logs(exponent: sympy.Expr) -> None:
    """Refuse exp(k log 2) for a huge k, since sympy would turn it into 2^k and compute that."""
    for term in exponent.atoms(sympy.Mul):
        logs = [factor for factor in term.args if isinstance(factor, sympy.log)]
        for log in logs:
            coefficient = term.as_coeff_Mul(rational=True)[0]
            _require_small_power(log.args[0], coefficient)
            number = split_number(log.args[0])[0]
            if min(coefficient.q, _HIGHEST_ROOT) * _digits(number) > 10 * MAX_DIGITS:
                raise InputError(_ROOT_TOO_LARGE)


def _require_mergeable_roots(left: sympy.Expr, right: sympy.Expr) -> None:
    """sympy merges roots of integers in a product, and factorises the result."""
    for one, other in product(_roots(left), _roots(right)):
        if one.exp == other.exp:
            _factorise(one.base * other.base)
        shared = math.gcd(one.base.p, other.base.p)
        if shared > 1 and not (one.base == other.base and shared in _SMALL_PRIMES):
            order = math.lcm(one.exp.q, other.exp.q)
            if order > 10 * MAX_DIGITS / _digits(one.base * other.base):
                raise InputError(_ROOT_TOO_LARGE)


def _roots(number: sympy.Expr) -> list[sympy.Pow]:
    return [
        factor
        for factor in sympy.Mul.make_args(number)
        if factor.is_Pow and factor.base.is_Integer and factor.exp.is_Rational
    ]


def _factorise(number: sympy.Rational) -> dict[int, int]:
    """The small primes of a positive fraction, and what they leave, with their exponents."""
    factors = {}
    for whole, direction in ((number.p, 1), (number.q, -1)):
        for prime in _SMALL_PRIMES:
            if count := sympy.multiplicity(prime, whole):
                factors[prime] = direction * count
                whole //= prime**count
        if whole > 10**MAX_UNFACTORED_DIGITS:
            raise InputError(_ROOT_TOO_LARGE)
        if whole > 1:
            primes = sympy.factorint(whole, limit=2**15, use_rho=False, use_pm1=False)
            factors |= {prime: direction * count for prime, count in primes.items()}
    return factors
