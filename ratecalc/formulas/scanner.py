"""Cut a formula into the grammar's tokens, each of which remembers where it was typed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate, pairwise, takewhile

from lark import Token

from . import extents, spelling
from .names import resolve_words
from .notation import shown
from .source import Source, span, token

_UPRIGHT = r"\\(?:mathrm|mathit|mathsf|mathtt|operatorname|text|textrm|textit)"
_RAISED = f"[{spelling.SUPERSCRIPTS}]+"
_LEXEME = re.compile(
    rf"""
    (?P<layout> \s+ | \$ | \\[,;:!\s\\\[\]()] | \b(?:np|numpy|math|sympy)\.(?=[a-z])
      | \\(?:q?quad|displaystyle|textstyle|nonumber|notag)(?![A-Za-z])
      | \\(?:label|tag|hspace)\{{[^{{}}]*\}}
      | \\(?:begin|end)\{{(?:equation|displaymath|align|multline)\*?\}} )
  | (?P<thousands> [0-9]{{1,3}}(?:(?:,|\{{,\}})[0-9]{{3}})+(?![0-9]) )
  | (?P<number> (?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)? )
  | (?P<word> [A-Za-z][A-Za-z0-9]* )
  | (?P<upright> {_UPRIGHT}\s*\{{\s*(?P<name>[A-Za-z](?:[A-Za-z0-9]|\\?_)*)\s*\}} )
  | (?P<raised> {_RAISED}(?:[/⁄ᐟ.·]{_RAISED})* )
  | (?P<lowered> [{spelling.SUBSCRIPTS}]+ )
  | (?P<subscript> _\s*(?:\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}} | {_UPRIGHT}\{{[^{{}}]*\}}
      | \\[A-Za-z]+ | [A-Za-z0-9]+ | \S)? )
  | (?P<vulgar> [¼-¾⅐-⅞] )
  | (?:\\(?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])\s*)?
    (?P<sign> \\[A-Za-z]+ | \\. | \*\* | [<>]~ | [<>=!]= | && | << | >> | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_ORDER_SIGN = r"(?:(?<![A-Za-z_])(?:[Oo]|Theta|Omega)|[ΘΩ])"
# Braces round the sign set its font, as in \mathcal{O}(n), unless it is in an exponent or a root.
_BIG_O = re.compile(
    rf"(?:(?:(?<![\^}}])(?<!sqrt)\{{|\\(?:cal|rm))[\s\\]*(?P<styled>{_ORDER_SIGN})\}}+|{_ORDER_SIGN})"
    r"(?:_\{?\w\}?)?\s*"
    r"(?:\\[,!]\s*)?(?:\\(?:left|[bB]igg?l?)\s*)?\("
)
_NOTATION = re.compile(
    r"(?P<binom>\\binom(?![A-Za-z]))|(?P<bang>!(?![=!]))|(?<=[)\]])_(?:\+|\{\s*\+\s*\})"
    r"|(?<=[)\]])\^\{\s*\+\s*\}"
)
_GAMMA = r"(?:(?<![A-Za-z_\\])\\?Gamma|\\Gamma|Γ)(?![A-Za-z0-9_])"
_POWER = r"(?:\^(?:\w|\{[^{}]*\}))?"
_GAMMA_CALL = re.compile(rf"{_GAMMA}(?={_POWER}(?P<gap>\s*)(?:\\(?:left|[bB]igg?l?)\s*)?\()")
_SHAPES = {"NUMBER": "1", "NAME": "n", "QUANTITY": "q", "SLASH": "/", "CARET": "^"}
_SHAPES |= {"FUNCTION": "F", "CLOSE": ")"} | dict.fromkeys(["SIGN", "RELATION", "COMMA"], "+")


def scan(source: Source) -> list[Token]:
    if eaten := spelling.EATEN_BACKSLASH.search(source.text):
        message = r"a backslash was read as an escape: write LaTeX in a raw string, as r'\frac12'"
        raise source.fault(message, eaten.start())
    text = "".join(map(spelling.ordinary, source.text))
    start, end = source.window or (0, len(text))
    tokens = _attach_subscripts(source, list(_lexemes(source, text[start:end], start)))
    # The sentence that the formula was copied from may have ended with it.
    while tokens and (tokens[-1].type in ("STOP", "COMMA") or tokens[-1] == ";"):
        tokens.pop()
    _match_brackets(source, tokens)
    tokens = resolve_words(source, tokens)
    for each in tokens:
        if source.notation and each.type == "NAME":
            source.notation.spell(str(each), source.text[slice(*span(each))])
    return _mark_latex_arguments(source, _with_customary_logs(source, tokens))


def _lexemes(source: Source, text: str, offset: int) -> Iterator[Token]:
    position = 0
    while match := _LEXEME.match(text, position):
        kind, typed = match.lastgroup, match.group()
        if source.notation and (found := _notation_at(source, text, position, offset)):
            yield from found[0]
            position = found[1]
            continue
        if big_o := (_BIG_O.match if source.notation else _BIG_O.search)(text, position):
            place = offset + max(big_o.start(), big_o.start("styled"))
            raise source.fault(f"asymptotic notation: {spelling.ADVICE['Õ']}", place)
        if source.is_latex:
            typed = typed[: _latex_length(source, match)]
        if source.notation and kind == "word" and _ends_in_notation(source, text, position, typed):
            typed = typed[:-1]
        start = offset + position
        end = start + len(typed)
        position += len(typed)
        if kind == "thousands":
            digits = re.sub("[^0-9]", "", typed)
            raise source.fault(f"write {digits}, or put a space after a comma in a list", start)
        if kind == "number":
            yield token("NUMBER", typed, start, end)
        elif kind == "word":
            yield token("WORD", typed, start, end)
        elif kind == "upright":
            yield token("UPRIGHT", match["name"].replace("\\", ""), start, end)
        elif kind == "raised":
            yield token("CARET", "^", start, start)
            yield token("OPEN", "{", start, start)
            yield from _lexemes(source, spelling.on_the_line(typed).replace("·", "."), start)
            yield token("CLOSE", "{", end, end)
        elif kind == "lowered":
            yield token("SUBSCRIPT", spelling.on_the_line(typed), start, end)
        elif kind == "subscript":
            yield token("SUBSCRIPT", _subscript(source, typed, start), start, end)
        elif kind == "vulgar":
            yield token("FRAC", "frac", start, start)
            for number in unicodedata.normalize("NFKC", typed).split("⁄"):
                yield token("NUMBER", number, end - 1, end)
        elif kind == "sign":
            yield token(*_sign(source, match["sign"], offset + match.start("sign")), start, end)


def _notation_at(
    source: Source, text: str, position: int, offset: int
) -> tuple[list[Token], int] | None:
    """The tokens of a quantity, a sum, an O sign or the like that starts here, and its end."""

    def one(kind: str, value: str, end: int) -> tuple[list[Token], int]:
        return [token(kind, value, offset + position, offset + end)], end

    if text[position].isspace() or not source.notation:
        return None
    if text[position].isalpha() and text[:position].endswith("^") and source.is_latex:
        return None  # TeX raises this one letter
    for end in extents.named(source, text, position) if source.notation.lets else ():
        if source.notation.is_given(text[position:end]):
            return one("QUANTITY", text[position:end], end)
    if name_end := _end_of_gamma(source, text, position):
        return one("FUNCTION", "Gamma", name_end)
    if sign := extents.order_sign(text, position):
        return one("FUNCTION", f"order:{sign[0]}", sign[1])
    if operator := extents.big_operator(text, position):
        return one("PART", text[position : operator.body[1]], operator.body[1])
    if found := extents.quantity(source, text, position):
        kind = "PART" if found.is_compound else "QUANTITY"
        tokens, end = one(kind, found.typed, found.power[0] if found.power else found.end)
        if found.power:
            tokens += _lexemes(source, text[slice(*found.power)], offset + end)
        return tokens, found.end
    if match := _NOTATION.match(text, position):
        kind, value = {"binom": ("FRAC", "binom"), "bang": ("POSTFIX", "!")}.get(
            str(match.lastgroup), ("POSTFIX", "+")
        )
        return one(kind, value, match.end())
    return None


def _end_of_gamma(source: Source, text: str, position: int) -> int | None:
    """Gamma before one bracketed argument is the function, unless it is also used as a name."""
    call = _GAMMA_CALL.match(text, position)
    if not call or (call["gap"] and not source.is_latex) or "Gamma" in source.known:
        return None
    if any(not _GAMMA_CALL.match(text, use.start()) for use in re.finditer(_GAMMA, text)):
        return None
    inside = text[text.index("(", call.end()) + 1 :]
    depths = accumulate((char in "({") - (char in ")}") for char in inside)
    outer = takewhile(lambda pair: pair[1] >= 0, zip(inside, depths, strict=True))
    return None if (",", 0) in outer and "\\," not in inside else call.end()


def _ends_in_notation(source: Source, text: str, position: int, word: str) -> bool:
    """Whether the last letter starts something of its own, as in nL' or nO(1)."""
    is_whole = word in {*source.known, *spelling.FUNCTIONS, *spelling.LETTER_OF_WORD}
    if len(word) < 2 or is_whole or not source.is_latex or spelling.OTHER_FUNCTIONS.fullmatch(word):
        return False
    return _notation_at(source, text, position + len(word) - 1, 0) is not None


def _with_customary_logs(source: Source, tokens: list[Token]) -> list[Token]:
    r"""Put in the brackets of \log 1/\delta and \log nd, which papers use in one sense only."""
    for index in reversed(range(len(tokens)) if source.notation else ()):
        if tokens[index].type != "FUNCTION" or not tokens[index].startswith("log"):
            continue
        rest = tokens[index + 1 : index + 8]
        shape = "".join(_SHAPES.get(each.type, ".") for each in rest) + "$"
        quotient = re.match(r"(1/[nq](?:\^1)?)[$+F)]", shape)
        run = re.match(r"(1?n+)[$+F)]", shape) if source.is_latex else None
        if quotient and (rest[0] == "1" or (rest[2] == "delta" and not source.is_plain)):
            inside = rest[: quotient.end(1)]
        elif run and len(run[1]) > 1:
            inside = rest[: run.end(1)]
            if any(span(a)[1] < span(b)[0] for a, b in pairwise(inside)):
                continue
        else:
            continue
        start, end = span(inside[0])[0], span(inside[-1])[1]
        bracketed = [token("OPEN", "(", start, start), *inside, token("CLOSE", "(", end, end)]
        tokens[index + 1 : index + 1 + len(inside)] = bracketed
        name, typed = source.text[slice(*span(tokens[index]))], source.text[start:end]
        if source.notation:
            source.notation.notes.append(
                (shown(f"{name} {typed}"), " is read as ", shown(f"{name}({typed})"), ".")
            )
    return tokens


def _latex_length(source: Source, match: re.Match[str]) -> int:
    """How much of a lexeme LaTeX takes: n2^d is n 2^d, and C_1n is C_1 n."""
    typed = match.group()
    if match.lastgroup == "word" and typed not in {*source.known, *spelling.FUNCTIONS}:
        pattern = "[A-Za-z]+"
    elif match.lastgroup == "subscript" and not any(n.endswith(typed) for n in source.known):
        pattern = r"_\s*[0-9]+(?=[A-Za-z])"
    else:
        return len(typed)
    shorter = re.match(pattern, typed)
    return shorter.end() if shorter else len(typed)


def _sign(source: Source, typed: str, position: int) -> tuple[str, str]:
    if typed == r"\ast" and source.notation:
        raise source.fault(r"\ast may be a convolution: for a product write \cdot", position)
    if typed in spelling.SIGNS:
        return spelling.SIGNS[typed]
    if source.further_functions:
        if typed[1:] in spelling.FURTHER_FUNCTIONS:
            return "FUNCTION", spelling.FURTHER_FUNCTIONS[typed[1:]]
        if typed in ("|", r"\lvert", r"\vert"):
            raise source.fault(f"cannot read {typed}: write abs(x)", position)
    if source.notation and re.fullmatch(r"[|‖]|\\(\||[lr]?[vV]ert)", typed):
        raise source.fault(f"this {typed} has no partner", position)
    if typed in spelling.ADVICE:
        raise source.fault(f"cannot read {typed}: {spelling.ADVICE[typed]}", position)
    if re.fullmatch(r"\\[A-Za-z]+", typed):
        glued = re.match(r"\\(log|ln|exp|sqrt|cdot|times|frac)(?=.)", typed)
        advice = f": put a space after {glued.group()}" if glued else ""
        advice = advice or ("; if it is your own, see `macros`" if source.notation else "")
        raise source.fault(f"unknown command {typed}{advice}", position)
    raise source.fault(f"cannot read {typed if typed.isprintable() else ascii(typed)}", position)


def _subscript(source: Source, typed: str, position: int) -> str:
    r"""The part of a name that a subscript spells: _{\min} is min, and _{r,d} is r_d."""
    content = re.sub(rf"{_UPRIGHT}|\\rm\b|\\[,;! ]|[\\{{}}\s]", "", typed[1:])
    parts = [
        spelling.LETTER_OF_CHARACTER.get(part) or spelling.LETTER_OF_WORD.get(part, part)
        for part in re.split("[,_]", content)
    ]
    if not all(re.fullmatch("[A-Za-z0-9]+", part) for part in parts):
        raise source.fault("a subscript can hold only letters and digits", position)
    return "_".join(parts)


def _attach_subscripts(source: Source, tokens: list[Token]) -> list[Token]:
    attached: list[Token] = []
    for each in tokens:
        if each.type != "SUBSCRIPT":
            attached.append(each)
            continue
        index = _subscripted(source, attached)
        if index < 0:
            raise source.fault("a subscript needs a name before it", span(each)[0])
        while index >= 2 and attached[index] == "{" == attached[index - 2]:  # {g}_k
            if (attached[index - 2].type, attached[index].type) != ("OPEN", "CLOSE"):
                break
            del attached[index], attached[index - 2]
            index -= 2
        owner = attached[index]
        is_log = spelling.FUNCTIONS.get(owner, owner) == "log"
        if owner.type not in ("WORD", "UPRIGHT", "NAME") and not is_log:
            raise source.fault("only a name or a log can have a subscript", span(each)[0])
        name = f"{'log' if is_log else owner}_{each}"
        if not is_log and name not in source.known:
            _require_clear_subscript(source, owner, each)
        last = each if index == len(attached) - 1 else owner
        kind = "FUNCTION" if is_log else owner.type
        attached[index] = token(kind, name, span(owner)[0], span(last)[1])
    return attached


def _subscripted(source: Source, before: list[Token]) -> int:
    r"""The index of the token that a subscript belongs to: in \sigma^2_n, sigma."""
    index, depth = len(before) - 1, 0
    if index >= 0 and before[index].type in ("WORD", "NAME", "UPRIGHT") and not source.is_latex:
        return index
    while index >= 0:
        depth += {"CLOSE": 1, "OPEN": -1}.get(before[index].type, 0)
        if depth <= 0:
            break
        index -= 1
    return index - 2 if index >= 2 and before[index - 1].type == "CARET" else len(before) - 1


def _require_clear_subscript(source: Source, owner: Token, subscript: Token) -> None:
    start, end = span(subscript)
    pattern = r"_\s*(\w)(\w+)" if source.is_latex else r"_([0-9]+)([A-Za-z]\w*)"
    if parts := re.fullmatch(pattern, source.text[start:end]):
        stem = source.text[slice(*span(owner))]
        whole, split = f"{stem}_{{{parts[1]}{parts[2]}}}", f"{stem}_{parts[1]}*{parts[2]}"
        raise source.ambiguous(span(owner)[0], end, whole, split)


def _match_brackets(source: Source, tokens: list[Token]) -> None:
    opened = []
    for each in tokens:
        if each.type == "OPEN":
            opened.append(each)
        elif each.type == "CLOSE":
            if not opened:
                raise source.fault("this bracket was never opened", span(each)[0])
            if (opener := opened.pop()).value != each.value:
                message = f"this bracket does not match the one in column {span(opener)[0] + 1}"
                raise source.fault(message, span(each)[0])
    if opened:
        raise source.fault("this bracket is never closed", span(opened[-1])[0])


def _mark_latex_arguments(source: Source, tokens: list[Token]) -> list[Token]:
    r"""Give \frac12 its two digits, and tell \sqrt[3] from \sqrt."""
    marked: list[Token] = []
    owed = [0]  # the arguments that a \frac still needs, at each open bracket
    for each in tokens:
        start, end = span(each)
        if each.type == "CLOSE":
            owed.pop()
        elif owed[-1]:
            if each.type == "NUMBER" and len(each) > 1 and end - start > 1:
                if owed[-1] == 1 or not re.fullmatch("[0-9]{2}", each):
                    raise source.fault(r"put braces round each part: \frac{a}{b}", start)
                marked.append(token("NUMBER", each[0], start, start + 1))
                each = token("NUMBER", each[1], start + 1, end)
                owed[-1] -= 1
            owed[-1] -= 1
        if each.type == "FRAC":
            owed[-1] = 2
        elif each.type == "OPEN":
            owed.append(0)
            if each == "[" and marked and marked[-1].type == "SQRT":
                marked[-1] = token("ROOT", "root", *span(marked[-1]))
        marked.append(each)
    return marked
