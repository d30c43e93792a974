"""Refuses what people read in two ways, such as 1/2n or n^-1/2, and offers both readings."""

from __future__ import annotations

import re
from itertools import pairwise
from math import gcd

from .names import unknown_function
from .source import Node, Source, first_token, kind_of, last_token, span
from .spelling import FURTHER_FUNCTIONS, LETTER_OF_WORD, is_factor_by_custom

_SPECIAL_FUNCTIONS = ("Gamma", "Phi", "zeta")
# After `log n/`, these are far more often inside the log than under it.
_TOLERANCES = ("delta", "epsilon")
# exp x/2 and sin x/2 are as often meant with the 2 inside.
_GREEDY = ("exp", *FURTHER_FUNCTIONS)
# T^2/3 is as likely a rate as a third of T^2.
_USUAL_EXPONENTS = {f"{p}/{q}" for q in range(2, 10) for p in range(1, q) if gcd(p, q) == 1}
_OPERANDS = ("NAME", "NUMBER", "QUANTITY", "OPEN")
_SYMBOLIC = ("NAME", "FUNCTION", "SQRT", "QUANTITY", "PART")
_VISIBLE_BRACKETS = ("(", "[", "set")


def require_one_reading(source: Source, tree: Node) -> None:
    # A claim is read through a window, and may run over several lines as a formula may.
    checks = _Checks(source, in_relations=kind_of(tree) == "relations" and not source.window)
    for node in tree.iter_subtrees_topdown():
        if check := getattr(checks, node.data, None):
            check(*node.children)
    _require_no_function_of_a_variable(source, tree)


def _require_no_function_of_a_variable(source: Source, tree: Node) -> None:
    """Refuse omega(1/m) where m varies, unless something shows that omega is a number."""
    calls = [
        (left, right, name, bracket)
        for run in tree.iter_subtrees_topdown()
        if run.data == "run"
        for left, right in pairwise(run.children)
        if (name := _final_name(left)) and (bracket := _opening_bracket(right))
    ]
    before_brackets = {span(name) for _, _, name, _ in calls}
    numbers = {"pi", *source.known}
    numbers |= {str(name) for name in _names_in(tree) if span(name) not in before_brackets}
    for left, right, name, bracket in calls:
        group = bracket.children[0] if kind_of(bracket) == "power" else bracket
        variables = [each for each in _names_in(group) if each in source.varying]
        if not variables:
            continue
        inside = group.children[1]
        gap = source.text[span(left)[1] : span(right)[0]]
        needs_brackets = bracket is not group or kind_of(inside) in ("sum", "lattice")
        is_customary = is_factor_by_custom(name, _is_sum_from_a_number(inside))
        is_exponential = name == "e" and kind_of(left) == "power"
        if kind_of(inside) != "NAME" and (name in numbers or is_exponential):
            continue
        if needs_brackets and (is_customary or _is_meant_as_space(source, gap)):
            continue
        one, other = (source.text[slice(*span(part))] for part in (left, right))
        raise source.fault(
            f"{one}{gap}{other} is ambiguous: {name} could be a factor, or a function of "
            f"{variables[0]}. For a product write {one}{source.times}{other}, and for a function "
            "write out its formula" + ", or give it in `let`" * bool(source.notation),
            span(left)[0],
        )


def _names_in(tree: Node) -> list[Node]:
    return list(tree.scan_values(lambda leaf: kind_of(leaf) == "NAME"))


def _final_name(node: Node) -> Node | None:
    """The name that a factor ends with in print, with or without an exponent."""
    if _is_group(node, "{"):
        return _final_name(node.children[1])
    if kind_of(node) in ("run", "power"):
        return _final_name(node.children[-1 if kind_of(node) == "run" else 0])
    return node if kind_of(node) == "NAME" else None


def _opening_bracket(node: Node) -> Node | None:
    """The bracket that a factor starts with in print, with its exponent if it has one."""
    if _is_group(node, "{"):
        return _opening_bracket(node.children[1])
    if kind_of(node) == "power" and _is_group(node.children[0], *_VISIBLE_BRACKETS):
        return node
    if kind_of(node) in ("run", "power"):
        return _opening_bracket(node.children[0])
    return node if _is_group(node, *_VISIBLE_BRACKETS) else None


def _is_sum_from_a_number(node: Node) -> bool:
    return kind_of(node) == "sum" and kind_of(node.children[0]) == "NUMBER"


def _is_meant_as_space(source: Source, gap: str) -> bool:
    """LaTeX ignores a plain space, and text copied from a PDF gains spaces of its own."""
    if source.was_latex or re.search(r"[\\$]", source.text) or not source.text.isascii():
        return bool(re.search(r"\\[,;: ]", gap))
    return bool(gap)


def _unsigned(node: Node) -> Node:
    while kind_of(node) == "signed":
        node = node.children[1]
    return node


def _open_ends(node: Node) -> list[Node]:
    """The powers and functions at a node's right edge that no bracket closes, outermost first."""
    ends = []
    while kind_of(node) in ("run", "signed", "power", "bare"):
        last = node.children[-1]
        if kind_of(node) == "bare" or (kind_of(node) == "power" and kind_of(last) != "group"):
            ends.append(node)
        node = last
    return ends


def _is_group(node: Node, *openers: str) -> bool:
    return kind_of(node) == "group" and node.children[0] in openers


class _Checks:
    """One method for each rule of the grammar that can be misread, given the rule's children."""

    def __init__(self, source: Source, in_relations: bool) -> None:
        self._source = source
        self._breaks = r"\$|\\[\\\[\]()]"
        if in_relations or not source.is_latex:
            self._breaks += r"|[\r\n]|quad"

    def _typed(self, first: Node, last: Node | None = None) -> str:
        return self._source.text[span(first)[0] : span(first if last is None else last)[1]]

    def _refuse(self, first: Node, last: Node, *readings: str) -> None:
        raise self._source.ambiguous(span(first)[0], span(last)[1], *readings)

    def _refuse_reach(self, end: Node, last: Node, sign: str) -> None:
        """Refuse `end sign last`, since the exponent or argument of `end` may take in `last`."""
        inner = end.children[-1]
        lead = self._source.text[span(end)[0] : span(inner)[0]].rstrip()
        outside = f"{lead}({self._typed(inner)}){sign}{self._typed(last)}"
        self._refuse(end, last, f"{lead}({self._typed(inner, last)})", outside)

    def relations(self, *children: Node) -> None:
        for left, comma, right in zip(children, children[1:], children[2:], strict=False):
            if [kind_of(part) for part in (left, comma, right)] != ["chain", "COMMA", "chain"]:
                continue
            (low, one, first), (second, other, _) = left.children[-3:], right.children[:3]
            names = kind_of(first) == kind_of(second) == "NAME" and first != second
            lone = len(left.children) == len(right.children) == 3 and kind_of(low) != "NAME"
            if names and lone and one[0] == other[0] and one[0] in "<>":
                lower, upper = self._typed(low, one), self._typed(other, right)
                each = (f"{lower} {self._typed(name)} {upper}" for name in (first, second))
                apart = f"{self._typed(left)} and {self._typed(right)}"
                self._refuse(left, right, apart, " and ".join(each))

    def chain(self, *children: Node) -> None:
        for middle in children[2:-1:2]:
            if kind_of(middle) == "lattice":
                message = "join conditions with 'and', and put a maximum or minimum in brackets"
                raise self._source.fault(message, span(middle.children[1])[0])

    def lattice(self, *children: Node) -> None:
        if len(set(children[1::2])) > 1 or any(kind_of(part) == "sum" for part in children):
            message = f"the reach of {self._typed(children[1])} is ambiguous: add brackets"
            raise self._source.fault(message, span(children[1])[0])

    def product(self, *children: Node) -> None:
        for left, sign, right in zip(children[::2], children[1::2], children[2::2], strict=False):
            if sign != "/":
                continue
            for end in _open_ends(left):
                if self._may_take_in_quotient(end, sign, right):
                    # For n^-1/2 W, offer n^(-1/2) and leave W where it is.
                    self._refuse_reach(
                        end, right.children[0] if kind_of(right) == "run" else right, "/"
                    )
            if kind_of(run := _unsigned(right)) == "run":
                top, rest = self._typed(left), self._typed(run.children[1], run)
                outside = f"({top}/{self._typed(right, run.children[0])})*{rest}"
                self._refuse(left, right, f"{top}/({self._typed(right)})", outside)

    def _may_take_in_quotient(self, end: Node, slash: Node, bottom: Node) -> bool:
        inner = end.children[-1]
        if kind_of(end) == "power":  # n^-1/2 and n^1/2, but not x^4/4
            is_tight = span(inner)[1] == span(slash)[0]
            is_numeric = kind_of(bottom) == "NUMBER"
            if is_tight and self._typed(inner, bottom) in _USUAL_EXPONENTS:
                return True
            return (kind_of(inner) == "signed" or inner == "1") and (is_tight or is_numeric)
        if first_token(end) in ("sqrt", "cbrt"):  # √log n/n
            return kind_of(inner) in ("bare", "call") or inner == "1"
        is_tolerance = kind_of(bottom) == "NAME" and bottom in _TOLERANCES
        is_number = kind_of(inner) == "NUMBER"
        return is_number or is_tolerance or first_token(end) in _GREEDY  # log 1/δ

    def run(self, *factors: Node) -> None:
        for left, right in pairwise(factors):
            gap = self._source.text[span(left)[1] : span(right)[0]]
            if re.search(self._breaks, gap):
                raise self._source.fault("a sign is missing after the break", span(right)[0])
            for end in _open_ends(left):
                if self._may_take_in_factor(end, right, is_tight=not gap):
                    self._refuse_reach(end, right, "*")
            self._require_product(left, right, is_tight=not gap)

    def _may_take_in_factor(self, end: Node, factor: Node, is_tight: bool) -> bool:
        inner, starts_with = end.children[-1], first_token(factor).type
        if kind_of(end) == "power":
            if kind_of(inner) == "signed":  # e^-a m, but not n^-1 log n
                return is_tight or (end.children[0] == "e" and starts_with != "FUNCTION")
            return is_tight and not self._source.is_latex and starts_with != "FUNCTION"  # n^2r
        if first_token(end) in ("sqrt", "cbrt", "exp"):  # √n log n
            return True
        if starts_with == "FUNCTION" and first_token(factor) not in ("sqrt", "cbrt"):
            return False
        return kind_of(inner) == "NUMBER" or starts_with in _OPERANDS  # log 2n

    def _require_product(self, left: Node, right: Node, is_tight: bool) -> None:
        """Refuse neighbours that are more likely a number, a lost exponent or a call."""
        base = right.children[0] if kind_of(right) == "power" else right
        one, other = self._typed(left), self._typed(right)
        if kind_of(left) == "NUMBER" and kind_of(base) == "NUMBER":
            raise self._source.fault("a sign is missing between two numbers", span(right)[0])
        if kind_of(right) == "NUMBER" and last_token(left).type in ("NAME", "NUMBER"):
            self._refuse(left, right, f"{one}*{other}", f"{one}^{other}")
        if kind_of(left) == "NUMBER" and kind_of(right) == "fraction":
            leaves = right.scan_values(lambda leaf: kind_of(leaf) in _SYMBOLIC)
            if not any(leaves) and right.children[0] == "frac":
                self._refuse(left, right, f"{one}*{other}", f"{one} + {other}")
        if kind_of(left) == "NAME" and _is_group(base, "(", "["):
            stem = left.partition("_")[0]
            is_word = (
                len(stem) > 1 and stem not in LETTER_OF_WORD and left not in self._source.known
            )
            holds_names = len(base.children) > 3 or kind_of(base.children[1]) in _OPERANDS
            if holds_names or (is_tight and (is_word or left in _SPECIAL_FUNCTIONS)):
                unknown = unknown_function(self._source, left)
                if left == "Gamma" and self._source.notation:
                    unknown = (
                        "the function Gamma takes one argument, and no symbol may share its name"
                    )
                message = f"{unknown}. For a product write {one}{self._source.times}{other}"
                raise self._source.fault(message, span(left)[0])

    def power(self, base: Node, caret: Node, exponent: Node) -> None:
        if kind_of(exponent) == "power" and _is_group(exponent.children[0], "{"):
            raise self._source.fault("two exponents in a row: add brackets", span(exponent)[0])
        self._require_one_digit(base, caret, exponent)
        if kind_of(base) != "call" or not first_token(base).startswith(("log", *FURTHER_FUNCTIONS)):
            return
        head, argument = base.children
        # Braces are invisible in print, so \log{n}^2 shows as log n^2.
        if _is_group(argument, "{") and kind_of(argument.children[1]) != "group":
            start = f"{self._typed(head)}({self._typed(argument.children[1])}"
            raised = self._typed(caret, exponent)
            self._refuse(base, exponent, f"{start}){raised}", f"{start}{raised})")

    def _require_one_digit(self, first: Node, lead: Node, argument: Node) -> None:
        """LaTeX takes one digit, so W^23 prints as W^2 times 3."""
        number = first_token(argument)
        if self._source.is_plain or self._typed(lead) == "**" or number.type != "NUMBER":
            return
        if re.fullmatch("[0-9]{2,}", number):
            start = self._typed(first, lead)
            self._refuse(first, number, f"{start}{{{number}}}", f"{start}{number[0]}*{number[1:]}")

    def root(self, sign: Node, *arguments: Node) -> None:
        self._require_one_digit(sign, sign, arguments[-1])

    def head(self, function: Node, *raised: Node) -> None:
        if not raised:
            return
        self._require_one_digit(function, raised[0], raised[1])
        exponent = re.sub(r"[\s{}()]", "", self._typed(raised[1], raised[-1]))
        if function in FURTHER_FUNCTIONS and exponent in ("-1", "−1", "⁻¹"):
            message = f"this could be an inverse: for the reciprocal write 1/{function}(x)"
            raise self._source.fault(message, span(function)[0])
        if re.fullmatch(r"\{\s*\(\s*\w+\s*\)\s*\}|⁽.⁾", self._typed(raised[-1])):
            message = "write an iterated log as log log n, and a power as log^2 n"
            raise self._source.fault(message, span(function)[0])

    def bare(self, head: Node, argument: Node) -> None:
        if kind_of(argument) == "power" and kind_of(argument.children[0]) == "call":
            name, (call, caret, exponent) = self._typed(head), argument.children
            outside = f"{name}({self._typed(call)}){self._typed(caret, exponent)}"
            self._refuse(head, argument, outside, f"{name}({self._typed(argument)})")
