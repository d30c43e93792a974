"""What written proofs share: running text with displays, spare letters, and rounded constants."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count

import sympy

from ratecalc.formulas.evaluate import value_at
from ratecalc.orders.algebra.scalars import Scalar, as_expression
from ratecalc.render.document import (
    Block,
    Display,
    Inline,
    Line,
    Math,
    decimal,
    flat,
    inlines,
    listed,
    math,
    say,
)
from ratecalc.render.prose import prose
from ratecalc.render.writers.line_breaks import LINE, width

_LONGEST_INLINE = 48
"""In characters of plain text. A longer formula gets a line of its own."""
_LONGEST_SHARED_LINE = 96


class Text:
    """Paragraphs in the making. A display ends the line, and the sentence may go on below it."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._line: list[Inline] = []
        self._said: set[str] = set()

    @property
    def blocks(self) -> list[Block]:
        self.paragraph()
        return self._blocks

    def add(self, *parts: Line) -> None:
        """Words that go on from the last ones, after a space."""
        words = [inline for part in parts for inline in inlines(part) if inline]
        self._line += [" ", *words] if self._line and words else words

    def once(self, sentence: str) -> bool:
        """Add the sentence unless it was added before, and say whether it is new."""
        is_new = sentence not in self._said
        self._said.add(sentence)
        self.add(sentence if is_new else "")
        return is_new

    def paragraph(self, *parts: Line) -> None:
        if self._line:
            self._blocks.append(say(self._line))
        self._line = []
        self.add(*parts)

    def insert(self, block: Block) -> None:
        self.paragraph()
        self._blocks.append(block)

    def state(self, formulas: Iterable[Math], end: str = ".", display: bool = False) -> None:
        """Some formulas and the stop after them: in the line if they are short, else below it."""
        stated = list(dict.fromkeys(formulas))
        is_small = sum(len(formula.text) for formula in stated) <= _LONGEST_INLINE
        if is_small and not display and not any(map(is_tall, stated)):
            self.add(listed(stated), end)
            return
        self.paragraph()
        lines = stated[:1]
        for formula in stated[1:]:
            shared = math(lines[-1], ",", formula)
            is_short = len(shared.text) <= _LONGEST_SHARED_LINE and width(shared.latex) <= LINE
            lines[-1:] = [shared] if is_short else [lines[-1], formula]
        self._blocks += [*(Display(line, ",") for line in lines[:-1]), Display(lines[-1], end)]


@dataclass(frozen=True)
class Names:
    quantity: sympy.Symbol
    """What is minimised."""
    order: sympy.Symbol
    """The stated bound."""
    top: sympy.Symbol
    """The largest term."""
    value: sympy.Symbol
    """With a subscript, a long term."""
    dummies: tuple[sympy.Symbol, sympy.Symbol]

    @staticmethod
    def avoiding(taken: Collection[sympy.Symbol], size: sympy.Symbol | None) -> Names:
        capitals = _spare_letters(["Phi", "Psi", "Gamma", "Lambda", "Xi", "Pi", "Upsilon"], taken)
        quantity, order, top, value = (next(capitals) for _ in range(4))
        small = _spare_letters("uvwyzst", taken)
        return Names(size or quantity, order, size or top, value, (next(small), next(small)))

    def fact(self, text: str) -> list[Inline]:
        """A sentence of ours, in which <U> and <V> stand for any two numbers."""
        u, v = (math(dummy).latex for dummy in self.dummies)
        return prose(text.replace("<U>", u).replace("<V>", v))


def is_tall(formula: Math) -> bool:
    """Whether a log shares it with several fractions or roots, too small to read in a line."""
    return r"\log" in formula.latex and len(re.findall(r"\\(?:frac|sqrt)", formula.latex)) > 2


def _spare_letters(wanted: Iterable[str], taken: Iterable[sympy.Symbol]) -> Iterator[sympy.Symbol]:
    """Names that are not in use, even with a subscript."""
    stems = {symbol.name.partition("_")[0] for symbol in taken}
    last_resort = ("Q" * length for length in count(2))
    return (sympy.Symbol(name) for name in chain(wanted, last_resort) if name not in stems)


def indexed(letter: sympy.Symbol, index: int) -> sympy.Symbol:
    return sympy.Symbol(f"{letter.name}_{index}")


def _is_short(factor: sympy.Expr) -> bool:
    return bool(factor.is_Rational and max(factor.p, factor.q) < (10**4 if factor.q == 1 else 100))


def number(factor: sympy.Expr) -> Math:
    """A positive number, rounded up to three digits unless it is a short fraction."""
    if _is_short(factor):
        return Math(str(factor), str(factor))
    value = factor.evalf(30)
    unit = sympy.Integer(10) ** (int(sympy.floor(sympy.log(value, 10).evalf())) - 2)
    return decimal(
        value_at(sympy.ceiling((factor if factor.is_Rational else value) / unit) * unit, {})
    )


def times(factor: sympy.Expr, quantity: Math | sympy.Expr) -> Math:
    """At least the factor times the quantity, which is a product."""
    if factor == 1:
        return math(quantity)
    if _is_short(factor) and factor.q > 1:
        return scaled(_fraction(str(factor.p), number(sympy.Integer(factor.q))), math(quantity))
    return scaled(number(factor), math(quantity))


def over(quantity: Math | sympy.Expr, factor: sympy.Expr) -> Math:
    """At most the quantity, which is a product, divided by the factor."""
    shown, scale = math(quantity), number(factor)
    if factor == 1 or (_is_short(factor) and factor.q > 1):
        return times(1 / factor, shown)
    if shown.text.replace("_", "").isalnum() and "e" not in scale.text:
        return Math(f"{shown.text}/{scale.text}", f"{shown.latex}/{scale.latex}")
    return scaled(_fraction("1", scale), shown)


def _fraction(top: str, bottom: Math) -> Math:
    return Math(f"({top}/{bottom.text})", rf"\frac{{{top}}}{{{bottom.latex}}}")


def scaled(scale: Math, quantity: Math) -> Math:
    if quantity.text == "1":
        return Math(scale.text.strip("()"), scale.latex)
    if quantity.text[0].isdigit() or quantity.latex[0].isdigit():
        return math(scale, "*", quantity)
    return Math(f"{scale.text} {quantity.text}", rf"{scale.latex}\,{quantity.latex}")


def at_most(left: Math | sympy.Expr, factor: sympy.Expr, right: Math | sympy.Expr) -> Math:
    """left <= factor right. A factor that depends on the exponents is left unsaid."""
    return math(left, "<=", times(factor, right)) if factor.is_number else math(left, "<~", right)


def at_least(left: Math | sympy.Expr, right: Math | sympy.Expr, factor: sympy.Expr) -> Math:
    """left >= right/factor."""
    return math(left, ">=", over(right, factor)) if factor.is_number else math(left, ">~", right)


def joined(parts: Iterable[Math], sign: str) -> Math:
    return math(*[piece for part in parts for piece in (sign, part)][1:])


def raised(base: Math, power: Scalar) -> Math:
    if power == 1:
        return base
    # A stand-in is printed to the power, so that exponents look as they do everywhere else.
    x = sympy.Symbol("x")
    exponent = flat(x ** as_expression(power), x)
    is_letter = base.text.isalpha()
    text = base.text if is_letter else f"({base.text})"
    latex = base.latex if is_letter else rf"\left({base.latex}\right)"
    return Math(text + exponent.text[1:], latex + exponent.latex[1:])
