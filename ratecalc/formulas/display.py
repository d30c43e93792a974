"""A display as a paper sets it: layout is taken out, and the members of its chain are found."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from . import tex
from .spelling import SIGNS

_ENVIRONMENTS = "equation|displaymath|math|align|aligned|flalign|multline|multlined|gather|gathered"
_FONTS = {"cal": "mathcal", "bf": "mathbf", "rm": "mathrm", "sf": "mathsf", "it": "mathit"}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        rf"\\(?:begin|end)\s*\{{(?:{_ENVIRONMENTS}|split|eqnarray|dmath|subequations)\*?\}}": " ",
        r"\\(?:begin|end)\s*\{align(?:ed)?at\*?\}(?:\{\d\})?": " ",
        r"\\\\\*?\s*\[\s*-?[\d.]+\s*[a-z]{2}\s*\]": r"\\\\",
        r"\\(?:[lr]?eqno\b.*|[mh]skip\s*-?[\d.]+[a-z]{2}|m?kern\s*-?[\d.]+[a-z]{2})": " ",
        r"\\math(?:open|close)\s*(?:\{\s*\})?|\\aftergroup\s*\\egroup|\\bgroup\b": "",
        r"\\m(left|right)\b": r"\\\1",
        r"\\(?:left|right|[bB]igg?[lr]?)\s*\.": " ",
        r"\\left\s*<": r"\\left\\langle ",
        r"\\right\s*>": r"\\right\\rangle ",
        r"\\(?:(?:no)?limits|(?:display|text|script)style|nonumber|notag|qedhere|qed|xspace|relax"
        r"|allowbreak|displaybreak|protect|hfill|(?:math)?strut|small|numberthis)(?![A-Za-z])": " ",
        r"\\(?:enspace|thinspace|medspace)(?![A-Za-z])|\\>": r"\\,",
        r"\\(?:short)?intertext\s*\{(?:[^{}]|\{[^{}]*\})*\}": r"\\\\",
        r"(?<!\\)\\@": "",
        r"(?:\\pm|±)(?=\s*o\s*(?:\\left)?\()": "+",
        r"\\operatorname\s*\*": r"\\operatorname",
        r"\\(?:mbox|hbox|textnormal|textup|textsc|textsf|texttt)(?![A-Za-z])": r"\\text",
        r"\\(?:boldsymbol|bm|pmb|mathbf)\s*(?:\{\s*\\nabla\s*\}|\\nabla\b)": r"\\nabla ",
        r"(?<![_^}])\{\}(?=\s*\\mathbb)": "",
        r"\\[dt]binom(?![A-Za-z])": r"\\binom",
        r"\{\s*\\(cal|bf|rm|sf|it)\s+(\w+)\s*\}": lambda m: rf"{{\{_FONTS[m[1]]}{{{m[2]}}}}}",
        r"\\mathop\s*\{+\s*\\(?:mathrm|text)\s*\{(\w+)\}\s*\}\}?": lambda m: (
            rf"\operatorname{{{m[1]}}}" if m[0].count("{") == m[0].count("}") else m[0]
        ),
        r"\^\s*\{\s*(\*|\\star|\\ast|\\prime)\s*(?:\\,)?\s*([0-9]+)\s*\}": r"^{\1}^{\2}",
        r"(?:\\in(?![A-Za-z])|∈)(?=[\s{&]*(?:\\(?:wide)?tilde[\s{]*|\\math[a-z]+[\s{]*)*"
        r"(?:[OÕ𝒪ΘΩ]|\\Theta|\\Omega)\}*\s*(?:\\[a-zB]+\s*)?\()": "=",
    }.items()
]
# Commands that only dress one of their arguments: how many they take, and which is kept.
_DRESSING = {
    name: shape
    for shape, names in {
        (1, None): "label tag hspace vspace phantom hphantom vphantom color footnote",
        (1, 0): "underbrace overbrace boxed ensuremath smash lefteqn mathclap mathop mathrel "
        "mathbin mathord shoveleft shoveright",
        (2, 1): "textcolor overset underset stackrel",
    }.items()
    for name in names.split()
}
_DRESSED = re.compile(rf"\\({'|'.join(_DRESSING)})(?![A-Za-z])\*?")
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}
_OTHER_RELATIONS = r"\ll \gg ≪ ≫ \coloneqq \triangleq \doteq \equiv \simeq \lessapprox \preceq ≔"
_RELATIONS = [*(s for s, (kind, _) in SIGNS.items() if kind == "RELATION"), ":="]
RELATION = re.compile(
    "|".join(
        re.escape(sign) + ("(?![A-Za-z])" if sign[-1].isalpha() else "")
        for sign in sorted([*_RELATIONS, *_OTHER_RELATIONS.split()], key=len, reverse=True)
    )
)
_SPACE = r"(?:\s|\\[,;:! ]|\\q?quad(?![A-Za-z]))"
_OPERATOR = rf"(?:[-+*/]|\\(?:cdot|times|vee|wedge)(?![A-Za-z])|{RELATION.pattern})"
_REASON = re.compile(
    r"(?:&|\\q?quad)[\s&]*(?:\\q?quad\s*)*[(\[]?\s*"
    r"(?=\\text\s*\{\s*(?:[(\[]|(?:[Bb]y|[Ss]ince|[Uu]sing|[Ff]rom|[Bb]ecause)\b))"
)
_CONDITION = re.compile(
    r"\\forall(?![A-Za-z])|∀|\\(?:text|textrm|mathrm)\s*\{[\s,\\]*(?:for(?:[\s\\]+(?:all|any|every"
    r"|each))?|if|when(?:ever)?|provided(?: that)?|where|with|as|w\.\s*[ph]\.|a\.\s*s\.|almost)"
    r"(?![A-Za-z])[\s\\]*\}?"
)
_ASIDE = re.compile(
    rf",{_SPACE}*\\q?quad|\\q?quad\s*\([^()]*(?:\\to\b|{RELATION.pattern})[^()]*\)\Z"
)
_ENDING = re.compile(r"(?:\\[,;:! \\\])]|\\q?quad|[\s,.;$])\Z")


def tidied(text: str, *, is_display: bool = True) -> str:
    """The text without what only lays it out. In a list of relations, & is not layout."""
    if "\\" not in text and "∈" not in text:
        return text
    text = tex.without_comments(text) if re.search(r"%.*\n|(?:^|\s)%", text) else text
    text = _undressed(text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    text = _with_prefix_fractions(text)
    if not is_display:
        return text
    rows = re.split(r"(\\\\)", text)
    text = "".join(_without_reason(row) for row in rows)
    # A tie is a space, unless it is the only relation or part of <~.
    if RELATION.search(text.replace("~", "")) or re.search(r"~\s*(?:[,.~]|\Z)", text):
        text = re.sub(r"(?<![<>\\\s])~|(?<![<>\\])~(?!\s)|~\s*(?=[,.]|\Z)", " ", text)
    text = re.sub(r"(?<!\\)&", " ", text)
    return re.sub(
        rf"(?:(?<=[=+-])|(?<=\\le)|(?<=\\leq))\s*\{{\}}|\{{\}}(?=\s*{_OPERATOR})", " ", text
    )


def _without_reason(row: str) -> str:
    """A line of an aligned proof without the justification at its right."""
    reason = _REASON.search(row)
    if not reason or not (words := tex.argument(row, reason.end() + len(r"\text"))):
        return row
    is_last = re.fullmatch(r"[\s.,;)\]$]*", row[words[1] :])
    return row[: reason.start()] + " " if is_last else row


def _undressed(text: str) -> str:
    position = 0
    while match := _DRESSED.search(text, position):
        (count, kept), end = _DRESSING[match[1]], match.end()
        arguments: list[str] = []
        while len(arguments) < count and (found := tex.argument(text, end)):
            arguments.append(found[0])
            end = found[1]
        inside = "" if kept is None or len(arguments) < count else arguments[kept]
        is_annotation = count == 2 and match[1] != "textcolor"
        if len(arguments) < count or (is_annotation and not RELATION.fullmatch(inside.strip())):
            is_limit = match[1] == "underset" and re.fullmatch(r"\s*\\[a-z]{3}\s*", inside)
            if not is_limit:
                position = match.end()
                continue
            inside = f"{inside}_{{{arguments[0]}}}"
        if match[1].endswith("brace"):
            script = tex.after_space(text, end)
            if text.startswith("_" if match[1] == "underbrace" else "^", script):
                end = (tex.argument(text, script + 1) or ("", end))[1]
        is_argument = re.search(r"[_^]\s*\Z", text[: match.start()])
        is_term = re.search(r"(?:\A|[-+=&$({]|\\le|\\leq)\s*\Z", text[: match.start()])
        is_term = is_term and re.match(r"\s*(?:[-+.,$)}]|\\\\|\Z)", text[end:])
        # A brace under a sum makes it one factor or one term, as braces do here.
        has_sum = any(each["token"] in "+-" for each in tex.outer_tokens(inside))
        is_group = is_argument or (has_sum and match[1].endswith("brace") and not is_term)
        inside = f"{{{inside}}}" if is_group else f" {inside} "
        text, position = text[: match.start()] + inside + text[end:], match.start()
    return text


def _with_prefix_fractions(text: str) -> str:
    r"""{a \over b} as \frac{a}{b}. It divides its whole group, or the whole of \left ... \right."""
    groups: list[list[str]] = [[]]  # the tokens of each group that is still open

    def closed(tokens: list[str]) -> str:
        infixes = [index for index, token in enumerate(tokens) if token in _INFIX]
        if len(infixes) != 1:  # TeX too refuses two in one group
            return "".join(tokens)
        top, bottom = "".join(tokens[: infixes[0]]), "".join(tokens[infixes[0] + 1 :])
        return f"{_INFIX[tokens[infixes[0]]]}{{{top}}}{{{bottom}}}"

    for match in tex.SIZED.finditer(text):
        is_edge = match[0] in ("{", "}") or match["size"] in ("left", "right")
        if is_edge and tex.depth_change(match) < 0 and len(groups) > 1:
            inside = closed(groups.pop())
            groups[-1].append(inside)
        groups[-1].append(match[0])
        if is_edge and tex.depth_change(match) > 0:
            groups.append([])
    # Outside all groups, \over would take the left side of the display into the fraction.
    is_bare = len(groups) == 1 and not RELATION.search(text) and not re.search(r"\$|\\[\[(]", text)
    return closed(groups[0]) if is_bare else "".join(map("".join, groups))


@dataclass(frozen=True)
class DisplayedChain:
    """Where the parts of `A <= B <= C, for all n` stand in the text."""

    members: tuple[tuple[int, int], ...]
    condition: tuple[int, int] | None = None
    """What follows the chain, such as "for all n >= 1"."""
    proviso: int | None = None
    """Where the condition's mathematics starts, if words or a sign introduce it."""


def statements(text: str) -> list[DisplayedChain]:
    """The chains of a display. A row starts a new one if it has a left side of its own."""
    breaks = [match.span() for match in tex.outer_tokens(text) if match[0] == "\\\\"]
    starts = [0]
    for (start, end), (following, _) in pairwise([*breaks, (len(text), 0)]):
        is_continued = re.match(rf"{_SPACE}*{_OPERATOR}", text[end:]) or re.search(
            rf"{_OPERATOR}\Z", text[: _trimmed(text, 0, start)][-12:]
        )
        if not is_continued and _relations(text, starts[-1], start):
            starts += [end] if _relations(text, end, following) else []
    return [_statement(text, start, end) for start, end in pairwise([*starts, len(text)])]


def _relations(text: str, start: int, end: int) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    for token in tex.outer_tokens(text, start, end):
        is_free = not found or token.start() >= found[-1][1]
        if is_free and (match := RELATION.match(text, token.start(), end)):
            index = text.startswith("_", match.end()) and tex.argument(text, match.end() + 1)
            found.append((match.start(), min(end, index[1]) if index else match.end()))
    return found


def _statement(text: str, start: int, end: int) -> DisplayedChain:
    condition = proviso = None
    end = _trimmed(text, start, end)
    signs = _relations(text, start, end)
    for token in tex.outer_tokens(text, signs[0][1] if signs else start, end):
        words = _CONDITION.match(text, token.start())
        if words or _ASIDE.match(text, token.start(), end):
            words = words or _CONDITION.match(text, _after_space(text, token.end()))
            condition = (_after_space(text, token.start() + (token[0] == ",")), end)
            proviso, end = words and words.end(), _trimmed(text, start, token.start())
            break
    edges = [start, *(edge for sign in signs if sign[0] < end for edge in sign), end]
    return DisplayedChain(tuple(zip(edges[::2], edges[1::2], strict=True)), condition, proviso)


def _after_space(text: str, position: int) -> int:
    spaces = re.match(f"{_SPACE}*", text[position:])
    return position + (spaces.end() if spaces else 0)


def _trimmed(text: str, start: int, end: int) -> int:
    """The end of the text without the spaces and punctuation that close it."""
    while ending := _ENDING.search(text, max(start, end - 7), end):
        end = ending.start()
    return end


def term_end(text: str, start: int) -> int:
    """Where the product that starts here ends."""
    end, is_after_operand = start, False
    for token in tex.outer_tokens(text, start):
        kind = SIGNS.get(token["token"], ("",))[0]
        is_stop = kind == "STOP" and not text[token.end() : token.end() + 1].isdigit()
        if (
            tex.depth_change(token) < 0
            or (kind == "SIGN" and is_after_operand)
            or kind in ("COMMA", "LATTICE", "AND")
            or is_stop
            or RELATION.match(text, token.start())
            or token[0] in ("$", r"\]", r"\)")
        ):
            return _trimmed(text, start, token.start())
        if not re.fullmatch(_SPACE, token[0]):
            is_after_operand = kind not in ("SIGN", "TIMES", "SLASH", "CARET") and token[0] != "_"
            is_after_operand |= token[0] == "*" and text[end : end + 1] in ("^", "_")
            end = token.start()
    return _trimmed(text, start, len(text))
