r"""Where an opaque quantity, a sum or an O sign ends in the text that it starts in."""

from __future__ import annotations

import re
from dataclasses import dataclass

from . import opaque, spelling, tex
from .display import RELATION, term_end
from .notation import shown
from .source import Source


def _commands(names: str) -> str:
    return rf"\\(?:{'|'.join(names.split())})(?![A-Za-z])"


_GREEK = _commands(" ".join(spelling.LETTER_OF_WORD))
_LETTER = re.compile(rf"{_GREEK}|[A-Za-z{''.join(spelling.LETTER_OF_CHARACTER)}]")
_WORD = re.compile("[A-Za-z][A-Za-z0-9]*")
_DRESS = re.compile(_commands(f"{opaque.ACCENTS} {opaque.FONTS} {opaque.UPRIGHT}"))
_OPERATOR = re.compile(rf"{_commands('Pr det dim deg gcd nabla partial Re Im')}|\\#|∇")
_EXPECTATION = re.compile(r"\\(?:math[a-z]+|operatorname|text)[\s{]*(?:\\mathbb[\s{]*)?E[\s}]*|𝔼")
_OPERATOR_WORDS = re.compile(r"(?i:tr|trace|rank|var|cov|diam|vol|det|dim|deg|card|nnz|poly(log)?)")
_MARK = r"[*∗+-]|\*\*|" + _commands(
    "star ast prime dagger top perp circ sharp flat max min inf sup"
)
_LABEL = re.compile(
    rf"\s*(?:(?:{_MARK})\s*)+|\s*\(\s*(?:\\?[A-Za-z]+|\d+)(?:\s*[-+]\s*1)?\s*\)\s*"
    rf"|[\s{{]*{_commands(opaque.UPRIGHT)}\s*\{{\s*(?:[A-Za-z]{{2,}}|T)\s*\}}[\s}}]*"
)
_SIMPLE_INDEX = re.compile(
    rf"(?:[A-Za-z0-9,_{{}}\s{''.join(spelling.LETTER_OF_CHARACTER)}]|\\[A-Za-z,;! ])*"
)
_OPENING = re.compile(rf"(?:\s|\\!)*(?=(?:\{{\s*)?{tex.SIZE}?(?:[(\[]|\\\{{|\\lbrack))")
_BIG = re.compile(rf"{_commands('sum prod int sup inf max min lim limsup liminf')}|[∑∫]")
_ORDER = re.compile(
    rf"(?P<dress>(?:(?:{_commands('tilde widetilde mathcal mathscr mathrm operatorname text')})?"
    r"[\s{]{0,3}){0,3}?)(?P<sign>[OoÕ𝒪ΘΩ]\u0303?|\\?(?:Theta|Omega))[\s}]*"
    rf"(?:_(?P<index>\{{[^{{}}]*\}}|\\[A-Za-z]+|\w))?\s*(?:\\[,!]\s*)?(?=\{{?{tex.SIZE}?[(\[]|{tex.SIZE}\\\{{)"
)
_DRESSED_O = re.compile(rf"(?:{_DRESS.pattern}|[\s{{])*[Oo𝒪][\s}}]*")
_WORDS = re.compile(rf"{_commands(opaque.UPRIGHT)}\s*\{{\w{{2,}}\}}|\b(?:max|min|opt?)\b")
_TRANSPOSE = re.compile(
    rf"\^[\s{{]*(?:\\!\s*)?(?:\\top|\\intercal|{_commands(opaque.UPRIGHT)}[\s{{]*T|(?P<bare>T))"
    r"[\s}]*(?=(?:_\w|_\{\w*\})?\Z)"
)
_VECTOR = re.compile(rf"∇|{_commands('nabla mathbf boldsymbol bm pmb vec')}")
# Letters that papers keep for functions, so that f(x + y) is no product.
_FUNCTION_LETTERS = {"f", "g", "phi", "psi", "Phi", "Psi", "zeta", "Gamma", "ell"}


@dataclass(frozen=True)
class Extent:
    typed: str
    end: int
    power: tuple[int, int] | None = None
    r"""Where the exponent of \|w\|^2_F stands, inside the quantity but no part of it."""
    is_compound: bool = False


@dataclass(frozen=True)
class BigOperator:
    r"""\sum_{lower}^{upper} body, or the like, by where its parts stand."""

    name: str
    lower: tuple[int, int] | None
    upper: tuple[int, int] | None
    body: tuple[int, int]
    has_several_terms: bool


def order_sign(text: str, start: int) -> tuple[str, int] | None:
    """O, o, Omega or Theta before a bracket, and its end.

    A ~ follows if it has a tilde, and a _ if its constant is not one for all values.
    """
    match = _ORDER.match(text, start)
    if not match or text[start].isspace() or match[0].count("{") != match[0].count("}"):
        return None
    if text[start] == "{" and re.search(r"(?:[\^}]|sqrt|frac)\s*\Z", text[:start]):
        return None  # these braces hold an argument
    letter = "Theta" if re.search("Θ|Theta", match["sign"]) else "O"
    letter = "Omega" if re.search("Ω|Omega", match["sign"]) else letter
    if match["sign"][0] == "o":
        return "o_", match.end()
    has_tilde = re.search("tilde|Õ|\u0303", match["dress"] + match["sign"])
    return letter + "~" * bool(has_tilde) + "_" * bool(match["index"]), match.end()


def big_operator(text: str, start: int) -> BigOperator | None:
    if not (match := _BIG.match(text, start)):
        return None
    name = {"∑": "sum", "∫": "int"}.get(match[0], match[0][1:])
    limits: dict[str, tuple[int, int]] = {}
    position = match.end()
    while (script := _script(text, position)) and script[0] not in limits:
        limits[script[0]], position = script[1], script[2]
    if name in ("max", "min") and "_" not in limits and _OPENING.match(text, position):
        return None
    end = first = term_end(text, position)
    bound = re.match(
        rf"[\s\d<.]*(?:\\leq?\b)?\s*({_LETTER.pattern})", text[slice(*limits.get("_", (0, 0)))]
    )
    # A later term that holds the operator's variable is within its reach.
    reach = end
    while (
        bound and name != "int" and (sign := re.match(r"(?:\s|\\\\|\\q?quad)*[-+]", text[reach:]))
    ):
        term = text[reach + sign.end() : (reach := term_end(text, reach + sign.end()))]
        if _BIG.search(term) and re.search(
            rf"_\{{?\s*{re.escape(bound[1])}\s*(?:[=>}}]|\\in|\\ge)", term
        ):
            break
        end = reach if bound[1] in tex.TOKEN.findall(_WORDS.sub("", term)) else end
    if end == position:
        return None
    return BigOperator(name, limits.get("_"), limits.get("^"), (position, end), end > first)


def _script(text: str, position: int) -> tuple[str, tuple[int, int], int] | None:
    """The _ or ^ that comes next, where its content stands, and where it ends."""
    start = tex.after_space(text, position)
    if text[start : start + 1] not in ("_", "^") or not (found := tex.argument(text, start + 1)):
        return None
    content, end = found
    if text[end - 1] == "}" and content != r"\}":
        return text[start], (end - 1 - len(content), end - 1), end
    first = end - len(content)
    if _DRESS.fullmatch(content):
        end = (tex.argument(text, end) or found)[1]
    return text[start], (first, end), end


def _head(source: Source, text: str, start: int) -> tuple[str, int] | None:
    """The kind of the letter, word or pair of bars that starts here, and its end."""
    sized = tex.SIZED.match(text, start)
    if sized and re.fullmatch(r"\\(?:l?[vV]ert|langle|\|)|[|‖⟨]", sized["token"]):
        is_paired = tex.depth_change(sized) > 0
        end = (tex.bracket_end if is_paired else tex.bars_end)(text, start)
        return ("bars", end) if end else None
    if match := _OPERATOR.match(text, start):
        return "operator", match.end()
    if (match := _DRESS.match(text, start)) and (found := tex.argument(text, match.end())):
        inside, end = found[0].strip(), found[1]
        if _DRESS.fullmatch(inside):
            end = (tex.argument(text, end) or found)[1]
        if match[0][1:] in opaque.UPRIGHT.split():
            is_function = inside in spelling.FUNCTIONS or spelling.OTHER_FUNCTIONS.fullmatch(inside)
            is_operator = bool(_OPERATOR_WORDS.fullmatch(inside))
            if (is_function and not is_operator) or inside in ("and", "e"):
                return None
            if not re.fullmatch(r"[A-Za-z](?:\w|\\_)*", inside):
                return (
                    ("styled", end) if re.fullmatch(r"\w+(?:-\w+)+|\\[A-Za-z]+", inside) else None
                )
            is_operator = is_operator or (
                match[0] == r"\operatorname" and inside not in source.known
            )
            return "operator" if is_operator else "word" if len(inside) > 1 else "letter", end
        return "styled" if re.search(r"\\math(?!bf)", text[start:end]) else "accented", end
    if text[start : start + 1] == "{" and (found := tex.argument(text, start)):
        inner = (
            _head(source, text, tex.after_space(text, start + 1))
            if found[0].lstrip()[:1] != "{"
            else None
        )
        is_argument = re.search(r"(?:[\^}\]]|sqrt|frac|binom)\s*\Z", text[:start])
        is_whole = inner and tex.after_space(text, inner[1]) == found[1] - 1
        return (inner[0], found[1]) if inner and is_whole and not is_argument else None
    if not source.is_latex and (match := _WORD.match(text, start)):
        return None if match[0] in spelling.FUNCTIONS else ("letter", match.end())
    if match := _LETTER.match(text, start):
        is_accented = text[match.end() : match.end() + 1] in opaque.COMBINING
        return "accented" if is_accented else "letter", match.end() + is_accented
    if start < len(text) and opaque.styled_letter(text[start]):
        return "styled", start + 1
    return None


def _scripts(source: Source, text: str, end: int) -> tuple[int, bool, tuple[int, int] | None]:
    """The end of a head's marks and indices, whether a name can't hold them, and its exponent."""
    is_opaque, power = False, None
    while True:
        if mark := re.match(
            f" *['′{''.join(opaque.COMBINING)}]+|[{spelling.SUBSCRIPTS}]+", text[end:]
        ):
            is_opaque |= mark[0][-1] not in spelling.SUBSCRIPTS
            end += mark.end()
        elif not source.is_latex and (index := re.match("_[A-Za-z0-9]+", text[end:])):
            end += index.end()
        elif script := _script(text, end):
            content = text[slice(*script[1])]
            is_sign = content in ("-", "+") and text[script[2] - 1] != "}"
            is_signed = is_sign and (content == "-" or re.match(r"[\w(]", text[script[2] :]))
            if script[0] == "_":
                is_opaque |= not _SIMPLE_INDEX.fullmatch(content) or bool(
                    re.search(
                        _commands(f"{opaque.ACCENTS} {opaque.FONTS} in le leq ge geq sim"), content
                    )
                )
            elif _LABEL.fullmatch(content) and not is_signed:
                is_opaque = True
            elif power or is_sign or content == "(":
                break
            else:
                power = (end, script[2])
            end = script[2]
        else:
            break
    return end, is_opaque, power


def _bracket(text: str, position: int) -> tuple[str, int] | None:
    """What stands in the bracket that follows at once, and where that ends."""
    opening = _OPENING.match(text, position)
    if not opening or not (end := tex.bracket_end(text, opening.end())):
        return None
    inside = re.sub(tex.SIZE, "", text[opening.end() : end]).strip()
    inside = inside[1:-1].strip() if inside[0] == "{" else inside
    return "".join(tex.TOKEN.findall(inside)[1:-1]).strip(), end


def named(source: Source, text: str, start: int) -> list[int]:
    """The places where a name that starts here could end, with its arguments and without."""
    if not (head := _head(source, text, start)):
        return []
    end, _, power = _scripts(source, text, head[1])
    bracket = _bracket(text, end)
    return [*([bracket[1]] if bracket else []), power[0] if power and power[1] == end else end]


def quantity(source: Source, text: str, start: int) -> Extent | None:
    """The opaque quantity that starts here, if one does."""
    if found := _inner_product(source, text, start):
        return found
    found = _single(source, text, start)
    if not found or not re.search(r"(?:\A|[-+({\[=$]|\\leq?)\s*\Z", text[:start]):
        return found
    # The gap f(x_0) - f^* is positive, though f itself need not be.
    minus, head = re.match(r"\s*-\s*", text[found.end :]), _head(source, text, start)
    if not (minus and head and found.typed.endswith(")")) or text[:start].rstrip().endswith("-"):
        return found
    second = found.end + minus.end()
    ends = named(source, text, second) if text.startswith(text[start : head[1]], second) else []
    if ends and ends[0] == term_end(text, second):
        return Extent(text[start : ends[0]], ends[0], is_compound=True)
    return found


def _inner_product(source: Source, text: str, start: int) -> Extent | None:
    r"""x^\top A (y - z) as a whole, since its factors are no numbers.

    x^T is a power, unless x is plainly a vector or comes again, as in x^T A x.
    """
    if not re.search(r"\^[^^]{0,12}(?:T|\\top|\\intercal)", text[start:]):
        return None
    first = _factor_end(source, text, start)
    if not first or not (mark := _TRANSPOSE.search(text, start, first)):
        return None
    factors, end = [], first
    while following := _factor_end(source, text, place := _after_thin_space(text, end)):
        factors.append(text[place:following])
        end = following
    if not factors:
        return None
    vector = text[start : mark.start()] + text[mark.end() : first]
    if mark["bare"] and not (_VECTOR.search(vector) or vector in factors):
        if source.notation and "T" not in source.known and re.match(r"[a-zA-Z]\b|\w_", vector):
            advice = r" is read as a power. For a transpose, write ^\top."
            source.notation.notes.append(("Warning: ", shown(text[start:first]), advice))
        return None
    return Extent(rf"{vector}^\top {text[first:end].strip()}", end, is_compound=True)


def _factor_end(source: Source, text: str, start: int) -> int | None:
    r"""The end of a vector or a matrix, such as \nabla f(x), A^{-1} or (x - y)."""
    head, position = _head(source, text, start), start
    while head and head[0] == "operator":
        position = tex.after_space(text, _scripts(source, text, head[1])[0])
        head = _head(source, text, position)
    if not head:
        bracket = _bracket(text, position)
        return bracket and _scripts(source, text, bracket[1])[0]
    if head[0] == "bars":
        return None
    end = _scripts(source, text, head[1])[0]
    bracket = None if _TRANSPOSE.search(text, position, end) else _bracket(text, end)
    kind = "operator" if position > start else head[0]
    if bracket and _is_call(source, text[position:end], kind, bracket[0], False):
        return _scripts(source, text, bracket[1])[0]
    return end


def _single(source: Source, text: str, start: int) -> Extent | None:
    head = _head(source, text, start)
    if source.is_latex and (word := re.match("[A-Za-z]{2,}", text[start:])):
        if word[0] in spelling.FUNCTIONS or spelling.OTHER_FUNCTIONS.fullmatch(word[0]):
            return None
        head = "letters", start + word.end()  # KL(p, q) is not K times L(p, q)
    if not head:
        return None
    kind, head_end = head
    end, is_marked, power = _scripts(source, text, head_end)
    bracket = None if kind == "bars" else _bracket(text, end)
    if bracket and kind != "letters" and _DRESSED_O.fullmatch(text[start:head_end]):
        raise source.fault(
            "this O sign is not known: write O, or give it a tilde",
            source.text.find(text[start:end]),
        )
    is_expectation = _EXPECTATION.fullmatch(text[start:head_end].strip("{"))
    if bracket:
        is_raised = text.startswith("^", tex.after_space(text, bracket[1]))
        kind = "accented" if kind == "letter" and is_marked else kind
        if is_expectation or _is_call(source, text[start:end], kind, bracket[0], is_raised):
            end, is_marked, power = _scripts(source, text, bracket[1])
            if is_marked or (power and power[1] < end) or text[bracket[1] : end].startswith("_"):
                return _without_power(text, start, end, power)
            return Extent(text[start : bracket[1]], bracket[1])
    elif is_expectation and (reach := term_end(text, end)) > end:
        return Extent(text[start:reach], reach, is_compound=True)
    elif kind == "styled" and text.startswith("{", end) and (group := tex.argument(text, end)):
        return Extent(text[start : group[1]], group[1])  # a macro's argument, as in \mathcal{L}{a}
    elif kind == "operator":
        if ends := named(source, text, _after_thin_space(text, end)):
            return Extent(text[start : ends[0]], ends[0], is_compound=True)
        kind = "word" if _DRESS.match(text, start) else kind
    if kind in ("bars", "styled", "accented") or (is_marked and kind != "letters"):
        return _without_power(text, start, end, power)
    return None


def _after_thin_space(text: str, position: int) -> int:
    return len(text) - len(re.sub(r"\A(?:\s|\\[,!])+", "", text[position:]))


def _without_power(text: str, start: int, end: int, power: tuple[int, int] | None) -> Extent:
    if power and power[1] < end:
        return Extent(text[start : power[0]] + text[power[1] : end], end, power)
    end = power[0] if power else end
    return Extent(text[start:end], end)


def _is_call(source: Source, head: str, kind: str, inside: str, is_raised: bool) -> bool:
    """Whether the bracket after a head holds its arguments. If not, the grammar judges the pair."""
    if kind in ("styled", "operator"):
        return True
    outer = [match for match in tex.outer_tokens(inside) if not match[0].isspace()]
    tokens = [match["token"] for match in outer]
    is_sum = any(token in "+-" for token in tokens[1:])
    is_list = any(token in (",", ";", r"\mid") or RELATION.match(token) for token in tokens)
    is_list |= len(re.findall(r"\|+|‖|\\[vV]ert", inside)) == 1  # KL(p || q)
    is_lone = len(inside) in named(source, inside, 0) or bool(re.fullmatch(r"\d", inside))
    varies = bool(source.varying & {_plain(token) for token in tex.TOKEN.findall(inside)})
    letter = _plain(next(iter(_LETTER.findall(_DRESS.sub("", head))), ""))
    if kind == "accented":
        is_factor = (is_sum and tokens[0].isdigit()) or (is_raised and not is_lone)
        return is_list or not is_factor or (varies and letter not in ("C", "c"))
    if is_list and source.is_latex:
        return True
    if not source.is_latex or varies or {head, letter} & source.known or letter == "o":
        return False
    if is_lone or kind == "word":
        return True
    if kind == "letters":
        return bool(_OPERATOR_WORDS.fullmatch(head))
    is_spectral = re.fullmatch(r"\\(?:lambda|sigma)_.*m(?:in|ax).*", head)
    is_probability = letter in ("E", "P") and not is_sum
    is_applied_elsewhere = re.search(
        rf"(?<![A-Za-z]){re.escape(head)}\s*{tex.SIZE}?\(\s*(?:{_LETTER.pattern})\s*{tex.SIZE}?\)",
        source.text,
    )
    is_function = letter in _FUNCTION_LETTERS or (letter in ("N", "H", "F") and not is_sum)
    return bool(
        is_spectral or is_applied_elsewhere or (not is_raised and (is_function or is_probability))
    )


def _plain(token: str) -> str:
    name = token.lstrip("\\")
    return spelling.LETTER_OF_CHARACTER.get(name) or spelling.LETTER_OF_WORD.get(name, name)
