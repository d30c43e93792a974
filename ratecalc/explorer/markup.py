"""A document as HTML, with MathML for its formulas. Strings are always text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import unescape
from xml.etree.ElementTree import Element, tostring

import sympy
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from ratecalc.render.document import (
    Block,
    Display,
    Heading,
    Inline,
    Line,
    Math,
    Paragraph,
    Tabular,
    inlines,
    math,
)

_NAMED_FUNCTIONS = ("log", "exp")
# The converter writes the signs of ASCII, which are too large and stand too high.
_ACCENTS = {"^": "\N{MODIFIER LETTER CIRCUMFLEX ACCENT}", "~": "\N{SMALL TILDE}"}


def html(blocks: Iterable[Block]) -> Markup:
    return Markup("\n").join(map(_block, blocks))


def mathml(formula: Math) -> Markup:
    """The inside of a math element."""
    # The converter leaves a lone upright letter in italics.
    (row,) = convert_to_element(re.sub(r"(\\mathrm\{\w)\}", r"\1{}}", formula.latex))
    accents = set()
    for over in row.iter("mover"):
        over.set("accent", "true")
        accents.add(over[-1])
    for part in row.iter():
        part.text = part.text and unescape(part.text)  # the converter leaves character references
        if part in accents:
            part.text = _ACCENTS.get(part.text or "", part.text)
        elif part.text == "~":  # its \sim, which it writes as a letter
            part.tag, part.text = "mo", "\N{TILDE OPERATOR}"
        elif part.text == "/":
            part.attrib |= {"lspace": "0", "rspace": "0"}
    for part in list(row.iter("mrow")):
        _space_functions(part)
    return Markup(tostring(row, encoding="unicode", short_empty_elements=False))


def notations(formula: Math) -> dict[str, str]:
    """The formula in each notation that the page's scripts write."""
    return {"text": formula.text, "latex": formula.latex, "mathml": mathml(formula)}


def parts(line: Line) -> list[dict[str, str]]:
    """A line as the scripts hold it: each part is {words}, or a formula in each notation."""
    return [{"words": x} if isinstance(x, str) else notations(x) for x in inlines(line) if x]


def symbol(x: sympy.Symbol) -> Inline:
    """A name from sympy may hold signs that LaTeX can't show safely, and then it stays text."""
    typeset = math(x)
    return x.name if "?" in typeset.latex else typeset


def plain_line(line: Line) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in inlines(line))


def _space_functions(row: Element) -> None:
    """TeX sets a thin space on either side of log, which MathML leaves to the writer."""
    for index, part in reversed(list(enumerate(row))):
        if (part[0] if part.tag == "msup" else part).text in _NAMED_FUNCTIONS:
            is_bracketed = "".join(row[min(index + 1, len(row) - 1)].itertext()).startswith("(")
            for place in [index + 1] * (not is_bracketed) + [index] * (index > 0):
                row.insert(place, Element("mspace", width="0.17em"))


def _block(block: Block) -> Markup:
    if isinstance(block, Heading):
        return Markup("<h2>{}</h2>").format(html_line(block.line))
    if isinstance(block, Paragraph):
        return Markup('<p class="scrolls">{}</p>').format(html_line(block.line))
    if isinstance(block, Display):
        shown = Markup('<div class="scrolls"><math display="block">{}</math></div>')
        return shown.format(mathml(block.formula))
    if isinstance(block, Tabular):
        rows = [_row(block.header, "th"), *(_row(row, "td") for row in block.rows)]
        return Markup('<div class="scrolls"><table>{}</table></div>').format(Markup().join(rows))
    return html(block.blocks)


def _row(cells: Iterable[Line], tag: str) -> Markup:
    inside = Markup().join(Markup("<{0}>{1}</{0}>").format(tag, html_line(cell)) for cell in cells)
    return inside and Markup("<tr>{}</tr>").format(inside)


def html_line(line: Line) -> Markup:
    return Markup().join(
        part if isinstance(part, str) else Markup("<math>{}</math>").format(mathml(part))
        for part in inlines(line)
    )
