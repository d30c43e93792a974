"""Formulas as a paper prints them, in plain text and in LaTeX. Both can be read back."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

import sympy

from .aliases import unaliased
from .opaque import Quantity, as_latex
from .spelling import is_factor_by_custom

_GREEK = frozenset(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "  # noqa: SIM905
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "ell".split()
)
_ENDS_RAISED = re.compile(r"(?:'|\^[^|)\]]*|\^\{\(.*\)\})(?:_[^|)\]]*)?\Z")
_USUAL_LARGE = sympy.Symbol("n")
_SPELLINGS: ContextVar[tuple[tuple[str, str], ...]] = ContextVar("spellings", default=())
_WHOLE_WORD = re.compile(r"\\math(?:it|rm|sf|tt)|\\operatorname")


@contextmanager
def as_typed(spellings: Mapping[str, str]) -> Iterator[None]:
    r"""Meanwhile `latex` writes these names in the author's way, as \varepsilon for epsilon.

    The spelling is no part of a symbol, so that results hold sympy's own, which a program can name.
    """
    before = _SPELLINGS.set(tuple(spellings.items()))
    try:
        yield
    finally:
        _SPELLINGS.reset(before)


def plain(expression: sympy.Expr, large: sympy.Symbol = _USUAL_LARGE, flat: bool = False) -> str:
    """The formula in plain text. Terms that hold `large` come first.

    `flat` is the style of a growth order: negative exponents in place of fractions and roots.
    """
    return _Plain(_name_in(large), flat).show(unaliased(expression))


def latex(expression: sympy.Expr, large: sympy.Symbol = _USUAL_LARGE, flat: bool = False) -> str:
    """The formula in LaTeX, with the options of `plain`."""
    return _Latex(_name_in(large), flat, spellings=_SPELLINGS.get()).show(unaliased(expression))


def _name_in(large: sympy.Symbol) -> sympy.Symbol:
    return next(iter(unaliased(large).free_symbols))


def _is_negative(term: sympy.Expr) -> bool:
    return bool(term.as_coeff_Mul()[0].is_negative)


def _log_depth(expression: sympy.Expr) -> int:
    """How many logs surround a lone symbol: 0 if the expression is anything else."""
    depth = 0
    while isinstance(expression, sympy.log):
        expression, depth = expression.args[0], depth + 1
    return depth if expression.is_Symbol else 0


def _base_and_exponent(factor: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    return factor.args if factor.is_Pow else (factor, sympy.S.One)


def _starts_with_a_number(factor: str) -> bool:
    """True even if the number is in brackets, since the parser takes a (0.95)^n for a call."""
    return bool(re.match(r"\d|\(([\d.]+(e\d+)?|10\^\{\d+\})\)", factor))


def _may_pass_for_a_call(before: str, after: str) -> bool:
    """Whether a name, perhaps raised, stands before a bracket that could be its argument."""
    name = re.fullmatch(r"\\?([A-Za-z]+)((?:_|\^|\d).*)?", before)
    bracket = re.match(r"(?:\\left)?\((\d+ ?[-+])?", after)
    if not (name and bracket) or name[1] in ("log", "sqrt"):
        return False
    return "^" in before or not is_factor_by_custom(before, starts_with_number=bool(bracket[1]))


def _decimal(number: sympy.Rational) -> str | None:
    """A decimal, where the fraction would not be recognised: 406.4, but 3/4."""
    places = next((k for k in range(13) if 10**k % number.q == 0), None)
    if places is None or number.q == 1 or (number.q <= 32 and abs(number.p) <= 32):
        return None
    return format(Decimal(f"{number.p * 10**places // number.q}e-{places}"), "f")


def _grouped(total: sympy.Expr) -> list[sympy.Expr]:
    """The terms of a polynomial, a shared symbol taken out: 2r(2-beta) + d for 4r - 2r beta + d."""
    for symbol in sorted(total.free_symbols, key=str, reverse=True):
        sharing = [term for term in total.args if symbol in sympy.Mul.make_args(term)]
        if 1 < len(sharing) < len(total.args):
            content, rest = sympy.Add(*(term / symbol for term in sharing)).primitive()
            if all(map(_is_negative, rest.args)):
                content, rest = -content, -rest
            others = [term for term in total.args if term not in sharing]
            return [sympy.Mul(content, symbol, rest), *others]
    return list(total.args)


@dataclass(frozen=True)
class _Layout(ABC):
    """The order of terms and factors, and where brackets go."""

    large: sympy.Symbol
    flat: bool
    in_exponent: bool = False
    spellings: tuple[tuple[str, str], ...] = ()

    @lru_cache(maxsize=4096)  # noqa: B019 - sorting prints each part again
    def show(self, expression: sympy.Expr) -> str:
        if expression.is_Add:
            return self.sum(expression)
        if _is_negative(expression):
            number, rest = expression.as_coeff_Mul()
            return "-" + self.product(-number, rest)
        return self.product(*expression.as_coeff_Mul())

    def sum(self, total: sympy.Expr) -> str:
        terms = _grouped(total) if self.in_exponent else total.args
        gap = "" if self.in_exponent else " "
        text = ""
        for term in sorted(terms, key=self.term_rank):
            shown = self.show(term)
            sign, shown = ("-", shown[1:]) if _is_negative(term) else ("+", shown)
            text += f"{gap}{sign}{gap}{shown}" if text else sign.strip("+") + shown
        return text

    def term_rank(self, term: sympy.Expr) -> tuple[object, ...]:
        size = len(sympy.Mul.make_args(term)) if self.in_exponent else 0
        has_large = self.large in term.free_symbols
        return _is_negative(term), not term.free_symbols, not has_large, -size, self.show(term)

    def factor_rank(self, factor: sympy.Expr) -> tuple[object, ...]:
        base, exponent = _base_and_exponent(factor)
        if not factor.free_symbols:
            kind = 0
        elif exponent in (sympy.S.Half, -sympy.S.Half) and not self.flat:
            kind = 2
        elif base.is_Symbol:
            kind = 3 if self.flat and base == self.large else 1
        elif isinstance(base, sympy.log):
            kind = 4 if self.flat or _log_depth(base) else 5
        else:
            kind = 2
        name = self.power(base, sympy.S.One)
        is_constant = base.is_Symbol and re.fullmatch("[Cc](_.*)?", base.name)
        is_last = self.large in base.free_symbols and kind == 4
        is_first = base == self.large and kind == 1
        return kind, not is_constant, is_last, not is_first, _log_depth(base), name

    def product(self, number: sympy.Expr, rest: sympy.Expr) -> str:
        above, below = [], []
        if number.is_Rational and (self.in_exponent or _decimal(number) is None):
            if self.flat and number.q != 1 and rest != 1:
                above.append(self.group(replace(self, flat=False).show(number), number))
            else:
                above += [self.number(sympy.Integer(number.p))] if number.p != 1 else []
                below += [self.number(sympy.Integer(number.q))] if number.q != 1 else []
        else:
            above.append(self.number(number))
        factors = [] if rest == 1 else sorted(sympy.Mul.make_args(rest), key=self.factor_rank)
        for factor in factors:
            base, exponent = _base_and_exponent(factor)
            if _is_negative(exponent) and not self.flat and self.goes_below(factor, rest):
                below.append(self.power(base, -exponent))
            else:
                above.append(self.power(base, exponent))
        return self.fraction(above or ["1"], below) if below else self.join(above or ["1"])

    def goes_below(self, factor: sympy.Expr, product: sympy.Expr) -> bool:
        """Whether x^-a is set as 1/x^a: n^(-2r/d) is not, but 1/n and 1/(n h^d) are.

        So are a log and all that stands beside it, and the root in r/eps^(3/2).
        """
        exponent = factor.exp
        parts = [_base_and_exponent(part) for part in sympy.Mul.make_args(product)]
        logs = [power for base, power in parts if isinstance(base, sympy.log)]
        if any(_is_negative(power) for power in logs):
            return True
        has_top = any(base.free_symbols and not _is_negative(power) for base, power in parts)
        if exponent.is_Rational and has_top and not logs and factor.base != self.large:
            return True
        return bool(
            exponent.is_Integer
            or exponent == -sympy.S.Half
            or ((-exponent).is_Symbol and product.is_Mul)
        )

    def power(self, base: sympy.Expr, exponent: sympy.Expr) -> str:
        if exponent == sympy.S.Half and not self.flat:
            return self.root(self.show(base))
        raised = "" if exponent == 1 else self.raised(exponent)
        if isinstance(base, sympy.log):
            if not raised or _log_depth(base) < 2:
                return self.log(base, raised)
            return self.brackets(self.log(base, "")) + raised
        inner = replace(self, flat=False)
        if isinstance(base, Quantity):
            return self.quantity(base, bool(raised)) + raised
        if base.is_Symbol:
            return self.symbol(base.name) + raised
        if base.is_NumberSymbol:
            return (self.symbol("pi") if base == sympy.pi else "e") + raised
        if base.is_Integer and base > 0 and "0000" not in str(base):
            return str(base) + raised
        if isinstance(base, sympy.factorial):
            return inner.factorial(base.args[0], bool(raised)) + raised
        if base.is_Function or isinstance(base, sympy.Max | sympy.Min):
            parts = sorted(base.args, key=lambda part: (not part.is_number, self.term_rank(part)))
            arguments = [inner.show(part) for part in parts]
            return self.function(type(base).__name__.lower(), arguments) + raised
        if base.is_Add or base.is_Mul or base.is_Pow or base.is_Number:
            return self.brackets(inner.show(base)) + raised
        return self.symbol(str(base)) + raised

    def factorial(self, argument: sympy.Expr, is_raised: bool) -> str:
        """m! and (2m + 1)!, but Gamma(d/2 + 1) and Gamma(a) where that is how one writes it."""
        terms = argument.as_coefficients_dict()
        is_whole = all(
            k.is_Integer and (x.is_Symbol or (x == 1 and k > 0)) for x, k in terms.items()
        )
        if not is_whole:
            return self.symbol("Gamma") + self.brackets(self.show(argument + 1))
        shown = self.show(argument) if argument.is_Symbol else self.brackets(self.show(argument))
        return self.brackets(f"{shown}!") if is_raised else f"{shown}!"

    def exponent(self, exponent: sympy.Expr) -> str:
        return replace(self, flat=False, in_exponent=True).show(exponent)

    def number(self, number: sympy.Expr) -> str:
        if number.is_Integer:
            digits = str(number).rstrip("0")
            zeros = len(str(number)) - len(digits)
            return self.scientific(digits, zeros) if zeros > 4 else str(number)
        return (_decimal(number) if number.is_Rational else None) or str(number)

    def group(self, shown: str, number: sympy.Expr) -> str:
        return shown

    @abstractmethod
    def symbol(self, name: str) -> str: ...
    @abstractmethod
    def quantity(self, quantity: Quantity, is_raised: bool) -> str: ...
    @abstractmethod
    def scientific(self, digits: str, zeros: int) -> str: ...
    @abstractmethod
    def brackets(self, inside: str) -> str: ...
    @abstractmethod
    def root(self, inside: str) -> str: ...
    @abstractmethod
    def raised(self, exponent: sympy.Expr) -> str: ...
    @abstractmethod
    def log(self, log: sympy.Expr, raised: str) -> str: ...
    @abstractmethod
    def function(self, name: str, arguments: list[str]) -> str: ...
    @abstractmethod
    def join(self, factors: list[str]) -> str: ...
    @abstractmethod
    def fraction(self, above: list[str], below: list[str]) -> str: ...


class _Plain(_Layout):
    def symbol(self, name: str) -> str:
        return name

    def quantity(self, quantity: Quantity, is_raised: bool) -> str:
        needs_brackets = quantity.is_compound or (is_raised and _ENDS_RAISED.search(quantity.typed))
        return self.brackets(quantity.typed) if needs_brackets else quantity.typed

    def scientific(self, digits: str, zeros: int) -> str:
        return f"{digits}e{zeros}"

    def group(self, shown: str, number: sympy.Expr) -> str:
        return self.brackets(shown)

    def brackets(self, inside: str) -> str:
        return f"({inside})"

    def root(self, inside: str) -> str:
        return f"sqrt({inside})"

    def raised(self, exponent: sympy.Expr) -> str:
        shown = self.exponent(exponent)
        return f"^{shown}" if re.fullmatch(r"\d+|[A-Za-z]+", shown) else f"^({shown})"

    def log(self, log: sympy.Expr, raised: str) -> str:
        inside = self.show(log.args[0])
        if self.flat and _log_depth(log) and self.large in log.free_symbols:
            return f"log{raised} {inside}"
        return f"log{raised}({replace(self, flat=False).show(log.args[0])})"

    def function(self, name: str, arguments: list[str]) -> str:
        return f"{name.replace('ceiling', 'ceil')}({', '.join(arguments)})"

    def join(self, factors: list[str]) -> str:
        text = factors[0]
        for before, after in pairwise(factors):
            if _starts_with_a_number(after) or (
                after[0] == "(" and re.search(r"[A-Za-z]\w+$|^[Oo]$", before)
            ):
                text += "*"
            elif _may_pass_for_a_call(before, after):
                text += " "
            elif not (before.isdigit() and re.fullmatch(r"[a-df-zA-DF-Z]", after)):
                text += "" if self.in_exponent and after[0] == "(" else " "
            text += after
        return text

    def fraction(self, above: list[str], below: list[str]) -> str:
        bottom = self.join(below)
        # A slash straight after a bare exponent could be read as part of it.
        gap = " " if re.search(r"\^\w+$", above[-1]) and below[0][0].isdigit() else ""
        return f"{self.join(above)}{gap}/{gap}{bottom if len(below) == 1 else f'({bottom})'}"


class _Latex(_Layout):
    def symbol(self, name: str) -> str:
        stem, _, subscript = name.partition("_")
        indices = ",".join(map(self.word, re.split("[,_]", subscript))) if subscript else ""
        usual = self.word(stem) + (f"_{{{indices}}}" if indices else "")
        return dict(self.spellings).get(name, usual)

    def quantity(self, quantity: Quantity, is_raised: bool) -> str:
        shown = as_latex(quantity.typed)
        if quantity.is_compound or (is_raised and _ENDS_RAISED.search(shown)):
            return rf"\left({shown}\right)"
        return f"{{{shown}}}"

    def word(self, word: str) -> str:
        if word in _GREEK:
            return "\\" + word
        # Names given through sympy can hold anything, and must stay text.
        word = re.sub(r"[^A-Za-z0-9,]", "?", word)
        return word if len(word) == 1 or word.isdigit() or "," in word else rf"\mathit{{{word}}}"

    def scientific(self, digits: str, zeros: int) -> str:
        return ("" if digits == "1" else rf"{digits}\cdot ") + f"10^{{{zeros}}}"

    def brackets(self, inside: str) -> str:
        is_tall = r"\frac" in inside or r"\left" in inside
        return rf"\left({inside}\right)" if is_tall else f"({inside})"

    def root(self, inside: str) -> str:
        return rf"\sqrt{{{inside}}}"

    def raised(self, exponent: sympy.Expr) -> str:
        return f"^{{{self.exponent(exponent)}}}"

    def log(self, log: sympy.Expr, raised: str) -> str:
        argument = log.args[0]
        if _log_depth(log) or argument.is_Integer:
            inside = self.show(argument)
            if r"\cdot" not in inside:
                return rf"\log{raised} {inside}".replace(r"\log \log", r"\log\log")
        top, bottom = argument.as_numer_denom()
        if top.is_Atom and bottom.is_Symbol:
            return rf"\log{raised}({self.show(top)}/{self.show(bottom)})"
        return rf"\log{raised}" + self.brackets(replace(self, flat=False).show(argument))

    def function(self, name: str, arguments: list[str]) -> str:
        inside = ", ".join(arguments)
        if name in ("ceiling", "floor"):
            fence = name.removesuffix("ing")
            return rf"\left\l{fence} {inside}\right\r{fence}"
        if name in ("max", "min"):
            return rf"\{name}\left\{{{inside}\right\}}"
        operator = r"\exp" if name == "exp" else rf"\operatorname{{{self.word(name)}}}"
        return operator + self.brackets(inside)

    def join(self, factors: list[str]) -> str:
        text = factors[0]
        for before, after in pairwise(factors):
            # A bare log would take in whatever follows, except another log.
            is_open = re.search(r"\\log\S* \S+$", before) and not before.endswith(")")
            if _starts_with_a_number(after) or (is_open and not after.startswith(r"\log")):
                text += r" \cdot "
            elif any(map(_WHOLE_WORD.match, (before, after))) and not after.startswith(r"\log"):
                text += r" \cdot " if after.startswith(("(", r"\left")) else r"\,"
            elif before.startswith("{") and after.startswith(("(", r"\left")):
                text += r"\,"  # or the bracket would pass for a quantity's argument
            elif _may_pass_for_a_call(before, after):
                text += r" \cdot " if re.match(r"[Oo]|\\Theta|\\Omega", before) else r"\,"
            elif re.search(r"\\[A-Za-z]+$", before) and after[0].isalpha():
                text += " "
            elif text[-1] + after[0] in ("ln", "mu", "nu", "pi", "xi"):
                text += " "  # or it would be read back as that word
            text += after
        return text

    def fraction(self, above: list[str], below: list[str]) -> str:
        top, bottom = self.join(above), self.join(below)
        if self.in_exponent and len(below) == 1 and not re.search(r"[(+]|\\log", top + bottom):
            return f"{top}/{bottom}"
        return rf"\frac{{{self.unwrapped(above)}}}{{{self.unwrapped(below)}}}"

    def unwrapped(self, factors: list[str]) -> str:
        """A lone sum needs no brackets above or below a fraction bar."""
        match = re.fullmatch(r"\\left\((.*)\\right\)|\((.*)\)", factors[0])
        return (match[1] or match[2]) if match and len(factors) == 1 else self.join(factors)
