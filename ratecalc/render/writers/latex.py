"""A document as a LaTeX fragment, or as a whole file."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Sequence

from ratecalc.render.document import (
    Block,
    Display,
    Heading,
    Line,
    Paragraph,
    Tabular,
    Theorem,
    inlines,
)
from ratecalc.render.exhibits import Exhibit, Reference

from .line_breaks import LINE, broken, width

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_ESCAPES = {
    **{c: f"$\\{name.lower() if c.islower() else name.title()}$" for c, name in _GREEK.items()},
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
}
# pdflatex sets Latin-1 letters, dashes and quotes, and stops at most other characters.
_UNSETTABLE = re.compile(f"[^ -~\xc0-\xff\u2013\u2014\u2018\u2019\u201c\u201d{''.join(_GREEK)}]")
_LONG_WORD = re.compile(r"\S{40,}")


def fragment(blocks: Sequence[Block]) -> str:
    """For pasting into a paper. A comment names what the preamble must hold."""
    body = _write(blocks)
    needs = f"% Needs \\usepackage{{{_packages(body)}}}"
    for name in _statements(body):
        needs += "\n" + rf"\ifdefined\{name}\else\newtheorem{{{name}}}{{{name.title()}}}\fi"
    # TeX can't hyphenate a formula, so lines that hold some may need looser spacing.
    return f"{needs}\n\\begin{{sloppypar}}\n{body}\n\\end{{sloppypar}}"


def standalone(blocks: Sequence[Block]) -> str:
    body = _write(blocks)
    return "\n".join(
        [
            r"\documentclass{article}",
            r"\usepackage[T1]{fontenc}",
            rf"\usepackage{{lmodern,{_packages(body)}}}",
            *(rf"\newtheorem*{{{name}}}{{{name.title()}}}" for name in _statements(body)),
            r"\setlength{\parindent}{0pt}\setlength{\parskip}{0.6em}\sloppy",
            r"\begin{document}",
            body,
            r"\end{document}",
        ]
    )


def _statements(body: str) -> list[str]:
    return [name for name in ("theorem", "lemma") if rf"\begin{{{name}}}" in body]


def _packages(body: str) -> str:
    optional = {"amsthm": r"\\begin\{(proof|theorem|lemma)\}", "graphicx": r"\\resizebox"}
    optional["xcolor"] = r"\\color\["
    used = [package for package, pattern in optional.items() if re.search(pattern, body)]
    return ",".join(["amsmath", "amssymb", *used])


def _write(blocks: Sequence[Block]) -> str:
    text = ""
    for before, block in zip([None, *blocks], blocks, strict=False):
        is_continued = isinstance(block, Display) or (
            isinstance(before, Display) and before.end != "."
        )
        text += ("" if before is None else "\n" if is_continued else "\n\n") + _block(block)
    return text


def _block(block: Block) -> str:
    if isinstance(block, Exhibit):
        return _float(block)
    if isinstance(block, Heading):
        return _paragraph(block.line, r"\noindent\textbf{%s}")
    if isinstance(block, Paragraph):
        return _paragraph(block.line)
    if isinstance(block, Display):
        return _display(block.formula.latex + block.end)
    if isinstance(block, Tabular):
        return _table(block)
    if isinstance(block, Theorem):
        name = block.kind.lower()
        return f"\\begin{{{name}}}\n{_write(block.blocks)}\n\\end{{{name}}}"
    body = re.sub(r"\n\\\]\Z", r" \\qedhere\g<0>", _write(block.blocks))
    return f"\\begin{{proof}}\n{body}\n\\end{{proof}}"


def _paragraph(line: Line, frame: str = "%s") -> str:
    parts = (_line(p) if isinstance(p, str) else _line(p).replace(" ", "\0") for p in inlines(line))
    text = textwrap.fill(
        frame % "".join(parts), 100, break_long_words=False, break_on_hyphens=False
    )
    return text.replace("\0", " ")


def _display(formula: str) -> str:
    lines = [_shrunk(line) if width(line) > LINE else line for line in broken(formula)]
    if len(lines) == 1:
        return f"\\[\n  {lines[0]}\n\\]"
    return "\\begin{multline*}\n  " + " \\\\\n  ".join(lines) + "\n\\end{multline*}"


def _shrunk(formula: str) -> str:
    """For a formula that is too wide and has no place to break."""
    return rf"\resizebox{{0.9\linewidth}}{{!}}{{$\displaystyle {formula}$}}"


def _table(table: Tabular) -> str:
    rows = [row for row in (table.header, *table.rows) if row]
    columns = [max(map(_width, column)) + 2 for column in zip(*rows, strict=True)]
    if sum(columns) > LINE + 4:
        return _rows_as_list(table)
    lines = [" & ".join(map(_line, row)) + r" \\" for row in rows]
    if table.header:
        lines[0] += r" \hline"
    return "\n".join(
        [
            r"\begin{center}\renewcommand{\arraystretch}{1.3}",
            rf"\begin{{tabular}}{{{'l' * len(columns)}}}",
            *(f"  {line}" for line in lines),
            r"\end{tabular}",
            r"\end{center}",
        ]
    )


def _float(exhibit: Exhibit) -> str:
    from .picture import at_most, pictures  # It loads matplotlib.

    content = exhibit.content
    caption = _paragraph(exhibit.line, r"\caption{%s}") + rf"\label{{{exhibit.label}}}"
    if not isinstance(content, Tabular):
        drawn = pictures(content, _line)
        return "\n".join([r"\begin{figure}[htbp]\centering", *drawn, caption, r"\end{figure}"])
    # After a line break, a name's opening star would be read as part of that command.
    header, *rows = (
        "  " + re.sub(r"^\*", "{*}", " & ".join(map(_line, row))) + r" \\"
        for row in (content.header, *content.rows)
    )
    columns = ("r" if content.header[0] else "l") + "r" * (len(content.header) - 1)
    lines = ["%", rf"\begin{{tabular}}{{{columns}}}\hline", rf"{header} \hline", *rows]
    return "\n".join(
        [
            r"\begin{table}[htbp]\centering\renewcommand{\arraystretch}{1.2}",
            rf"{caption}\smallskip",
            at_most(r"\linewidth", "\n".join([*lines, r"\hline\end{tabular}"])),
            r"\end{table}",
        ]
    )


def _rows_as_list(table: Tabular) -> str:
    labels = [f"{_line(label)} " for label in table.header[1:]] or [""] * len(table.rows[0])
    items = [
        rf"  \item {_line(name)}: "
        + "; ".join(label + _line(cell) for label, cell in zip(labels, cells, strict=False) if cell)
        for name, *cells in table.rows
    ]
    return "\n".join([r"\begin{itemize}\raggedright", *items, r"\end{itemize}"])


def _width(line: Line) -> float:
    return sum(_text_width(p) if isinstance(p, str) else width(p.latex) for p in inlines(line))


def _text_width(text: str) -> float:
    """In characters of mathematics. Lower-case text is narrower than that, and the rest wider."""
    shown = _UNSETTABLE.sub("(U+0000)", text)
    return sum(0.8 if character.islower() or character in " -,." else 1.2 for character in shown)


def _line(line: Line) -> str:
    return "".join(
        _escape(p) if isinstance(p, str) else p.latex if type(p) is Reference else _inline(p.latex)
        for p in inlines(line)
    )


def _inline(formula: str) -> str:
    return _shrunk(formula) if max(map(width, broken(formula))) > LINE else f"${formula}$"


def _escape(text: str) -> str:
    text = re.sub(r"\s+", " ", unicodedata.normalize("NFC", text))
    text = _UNSETTABLE.sub(lambda match: f"(U+{ord(match[0]):04X})", text)
    text = "".join(_ESCAPES.get(character, character) for character in text).replace("--", "-{}-")
    # TeX hyphenates no name such as a run's or a path.
    return _LONG_WORD.sub(lambda word: re.sub(r"\\_|/", r"\g<0>\\allowbreak{}", word[0]), text)
