r"""A quantity that we can't look into, such as \|w\|_2 or \hat\sigma, as one positive symbol."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from itertools import permutations
from typing import Any

import sympy

from ratecalc.errors import InputError

from . import spelling, tex

ACCENTS = "hat widehat bar overline underline tilde widetilde check breve dot ddot vec"
FONTS = "mathcal mathbb mathfrak mathscr mathds mathbbm mathbf boldsymbol bm pmb textbf"
UPRIGHT = "mathrm mathsf mathit mathtt operatorname text textrm textit"
# Only these reach our LaTeX. None of them defines anything, reads a file or makes a link.
_SAFE = {
    f"\\{name}"
    for name in f"""{ACCENTS} {FONTS} {UPRIGHT} {" ".join(spelling.LETTER_OF_WORD)} frac sqrt binom
    log ln exp max min sup inf lim limsup liminf arg det dim deg ker gcd Pr sin cos tanh sum prod
    int lVert rVert lvert rvert Vert vert mid langle rangle lceil rceil lfloor rfloor lbrace rbrace
    lbrack rbrack star ast prime dagger top perp circ infty nabla partial cdot cdots ldots dots
    times otimes oplus odot pm le leq ge geq ne neq sim approx in notin subset subseteq cup cap
    setminus emptyset to mapsto rightarrow wedge vee forall exists colon sharp flat bullet parallel
    succeq preceq Re Im , ; ! | {{ }} #""".split()
}
_REPLACED = {  # by what amsmath and amssymb have, and by what is the same in mathematics
    **dict.fromkeys([r"\mathds", r"\mathbbm"], r"\mathbb"),
    **dict.fromkeys([r"\bm", r"\pmb"], r"\boldsymbol"),
    **dict.fromkeys([r"\text", r"\textrm", r"\textit"], r"\mathrm"),
    **dict.fromkeys([r"\dfrac", r"\tfrac", r"\nicefrac"], r"\frac"),
    **dict.fromkeys([r"\:", r"\ ", r"\quad", r"\qquad"], r"\,"),
    r"\mathscr": r"\mathcal",
    r"\textbf": r"\mathbf",
    r"\substack": "",
    "\\\\": ",",
    r"\leqslant": r"\le",
    r"\geqslant": r"\ge",
    r"\intercal": r"\top",
    r"\rm": "",
}
_OF_CHARACTER = {
    **{char: f"\\{name}" for char, name in spelling.LETTER_OF_CHARACTER.items()},
    "ε": r"\varepsilon", "φ": r"\varphi", "ς": r"\varsigma", "ϵ": r"\epsilon", "ϕ": r"\phi",
    "ϑ": r"\vartheta", "ϱ": r"\varrho", "ϰ": r"\varkappa",
    "‖": r"\|", "′": "'", "∗": "*", "⟨": r"\langle", "⟩": r"\rangle", "∞": r"\infty",
    "∇": r"\nabla", "·": r"\cdot", "≤": r"\le", "≥": r"\ge", "∈": r"\in", "⊤": r"\top",
    "∑": r"\sum", "∫": r"\int",
}  # fmt: skip
COMBINING = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar"}
_STYLES = {"SCRIPT": r"\mathcal", "DOUBLE-STRUCK": r"\mathbb", "BOLD": r"\mathbf"}
_SAME = {
    **dict.fromkeys([r"\lVert", r"\rVert", r"\Vert"], r"\|"),
    **dict.fromkeys([r"\lvert", r"\rvert", r"\vert", r"\mid"], "|"),
    r"\ast": "*",
    r"\operatorname": r"\mathrm",
    r"\leq": r"\le",
    r"\geq": r"\ge",
    **{f"\\{word}": f"\\{name}" for word, name in spelling.LETTER_OF_WORD.items()},
}
_ALIKE = {r"\star": "*", r"\widehat": r"\hat", r"\widetilde": r"\tilde", r"\overline": r"\bar"}
_WORDS = {"'": "prime", "*": "ast", "+": "plus", "-": "minus", "/": "over", "^": "sup", "(": "of"}
_WORDS |= {"[": "of", r"\#": "count", r"\langle": "inner", r"\rangle": "", r"\mathrm": ""}
_NAME_LENGTH = 36


class Quantity(sympy.Symbol):
    """A symbol with a plain Python name, which prints as it was typed."""

    __slots__ = ("is_compound", "typed")
    typed: str
    is_compound: bool
    """Whether it needs brackets as a factor, as a sum over i does."""

    def __new__(cls, name: str, typed: str, is_compound: bool = False) -> Quantity:
        symbol = sympy.Symbol.__xnew__(cls, name)
        symbol.typed, symbol.is_compound = typed, is_compound
        return symbol

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self.name, self.typed, self.is_compound), {}

    def _hashable_content(self) -> tuple[Any, ...]:
        return (*super()._hashable_content(), self.typed, self.is_compound)


def styled_letter(char: str) -> str | None:
    r"""\mathcal{H} for the one character that Unicode has for it."""
    plain, name = unicodedata.normalize("NFKC", char), unicodedata.name(char, "")
    fonts = [font for style, font in _STYLES.items() if style in name]
    is_letter = char != "ℓ" and re.fullmatch("[A-Za-z]", plain)
    return f"{fonts[0]}{{{plain}}}" if fonts and is_letter else None


def as_latex(typed: str) -> str:
    """The quantity in LaTeX that can do nothing but be typeset. Anything else is refused."""
    text = re.sub(rf"{tex.SIZE}|(?<!\\)[$~]", "", typed)
    text = re.sub(f"[{spelling.SUBSCRIPTS}]+", lambda m: f"_{{{spelling.on_the_line(m[0])}}}", text)
    text = re.sub(
        f"[{spelling.SUPERSCRIPTS}]+", lambda m: f"^{{{spelling.on_the_line(m[0])}}}", text
    )
    text = unicodedata.normalize("NFD", " ".join(text.split()))
    text = re.sub(f"(.)([{''.join(COMBINING)}])", lambda m: f"{COMBINING[m[2]]}{{{m[1]}}}", text)
    if "\\" not in typed:  # plain text: w_opt has one subscript, and sigma is a letter
        text = re.sub("_([A-Za-z0-9]{2,})", r"_{\1}", text)
        text = re.sub(r"(?<![\\A-Za-z])[A-Za-z]{2,}", lambda m: _word(m[0]), text)
    tokens, depth = [], 0
    for token in tex.TOKEN.findall(text):
        token = _REPLACED.get(token, _OF_CHARACTER.get(token, token))
        depth += {"{": 1, "}": -1}.get(token, 0)
        is_safe = token in _SAFE or re.fullmatch(r"[-A-Za-z0-9 +*/=<>()\[\]{}|_^,.:;!']?", token)
        if not (is_safe or styled_letter(token[0])):
            shown = token if token.isprintable() else ascii(token)
            kind = "unknown command" if tex.is_command(token) else "cannot read"
            raise InputError(f"{kind} {shown}" + "; see `macros`" * tex.is_command(token))
        if depth < 0:
            break
        # The spaces keep Markdown from seeing a tag or a link.
        tokens.append({"<": " < ", ">": " > ", "]": "] "}.get(token, token))
        tokens[-1] = (styled_letter(token) if len(token) == 1 else None) or tokens[-1]
    latex = " ".join(tex.joined(tokens).split())
    if depth or "^^" in latex:  # TeX reads ^^5c as a backslash
        raise InputError("this quantity is not well-formed LaTeX")
    return latex


def name_in_latex(typed: str, name: str) -> str | None:
    r"""The LaTeX of a plain name as it was typed, as \lambda_{\min}. None if the name says all."""
    if typed.isascii() and not re.search(r"\\|var", typed):
        return None
    letters = (char if char in _OF_CHARACTER else spelling.ordinary(char) for char in typed)
    try:
        latex = as_latex(re.sub(r"\{\s*\\rm\b\s*(\w+)\}", r"{\\mathrm{\1}}", "".join(letters)))
    except InputError:
        return None
    stem, _, index = (part.strip() for part in latex.partition("_"))
    if "_" in name and not index:  # it stands after the exponent, as in \sigma^2_n
        index = ",".join(_word(part).strip() for part in name.split("_")[1:])
    index = index[1:-1].strip() if index.startswith("{") else index
    return f"{stem}_{{{index}}}" if index else stem


def _word(word: str) -> str:
    return f"\\{word} " if word in spelling.LETTER_OF_WORD else word


def identity(typed: str) -> tuple[str, ...]:
    """What two spellings share if TeX prints them alike, but for spacing and size."""
    latex = re.sub(r"\\[,;!]", "", as_latex(typed))
    latex = re.sub(r"\^\s*(?:\\prime|\{((?:\s*\\prime)+)\s*\})", _primes, latex)
    tokens = [_SAME.get(token, token) for token in tex.TOKEN.findall(latex) if token != " "]
    kept: list[str] = []
    for token in tokens:
        if token == "}" and kept[-2:-1] == ["{"]:
            del kept[-2]
        else:
            kept.append(token)
    if kept[:1] == ["{"] and (tex.argument(tex.joined(kept), 0) or ("", 0))[1] == len(
        tex.joined(kept)
    ):
        kept = kept[1:-1]
    if kept[:2] == ["|", "|"] == kept[-2:] or (kept[:2] == ["|", "|"] and kept.count("|") == 4):
        return tuple(tex.TOKEN.findall(tex.joined(kept).replace("||", r"\|").replace(" ", "\0")))
    return tuple(kept)


def _primes(match: re.Match[str]) -> str:
    return "'" * match[0].count("prime")


def outline(typed: str) -> tuple[str, ...]:
    """What two spellings share if an author may well have meant one thing by both."""
    tokens = [_ALIKE.get(token, token) for token in identity(typed)]
    tokens = tokens[:-2] if tokens[-3:] == [r"\|", "_", "2"] else tokens
    unseen = {*"{}()[]_^", r"\mathrm", r"\mathbf", r"\boldsymbol", r"\mathsf"}
    return tuple(sorted(token for token in tokens if token not in unseen))


def python_name(typed: str, length: int | None = _NAME_LENGTH) -> str:
    r"""norm_w_F for \|w\|_F."""
    words, bars = [], 0
    for token in re.findall(r"[A-Za-z0-9]+|\\[A-Za-z]+|\\?.", tex.joined(identity(typed))):
        if token in ("|", r"\|"):
            bars += 1
            words.append(("abs" if token == "|" else "norm") * (bars % 2))
        else:
            words.append(_WORDS.get(token, re.sub(r"\\(math)?|[^A-Za-z0-9]", "", token)))
    name = "_".join(filter(None, words))[:length].strip("_")
    return name if re.match("[A-Za-z].*_", name) else f"quantity_{name}".strip("_")


def names_held(typed: str) -> frozenset[str]:
    r"""The names that the quantity may depend on. \hat\eta_t holds t, but is not about eta."""
    text = tex.joined(identity(typed))
    commands = "|".join(f"{FONTS} {UPRIGHT}".split())
    text = re.sub(r"\\mathrm\{(\w+)\}", lambda m: rf"\word{{}}\{m[1]} ", text)
    text = re.sub(rf"\\(?:{commands})(?![A-Za-z])\s*(?:\{{[A-Za-z]*\}}|[A-Za-z])", r"\\font ", text)
    accents = rf"(?:\\(?:{'|'.join(ACCENTS.split())})(?![A-Za-z])[\s{{]*)*"
    head = rf"\A\{{*{accents}(?:[A-Za-z](?![A-Za-z])|\\(?:{'|'.join(spelling.LETTER_OF_WORD)})\b)"
    text = re.sub(head, "", text.replace("_", " _"))
    held = set()
    for word, index in re.findall(r"(\\?[A-Za-z]+)(?=(?: _\{?\\?([A-Za-z0-9]+))?)", text):
        is_word = word[0] == "\\" or word in {*spelling.FUNCTIONS, "op", "opt"}
        names = [word.lstrip("\\"), *([] if is_word else word)]
        held |= {
            *names,
            *(f"{name}_{part}" for name in names for part in (index, index[:1]) if part),
        }
    commands_used = {name[1:] for name in _SAFE} - spelling.LETTER_OF_WORD.keys()
    # A variable may be a quantity itself, as \hat\lambda is in \|w(\hat\lambda)\|.
    words = python_name(typed, None).split("_")
    held |= {"_".join(words[at : at + k]) for k in (2, 3) for at in range(1, len(words) - k + 1)}
    return frozenset(held - commands_used - {"font", "word"})


def tied_pair(symbols: Collection[sympy.Symbol]) -> tuple[sympy.Symbol, sympy.Symbol] | None:
    r"""A quantity and a symbol that it holds, or two about one thing, as \|w\|_1 and \|w\|_2."""
    held = {x: names_held(x.typed) for x in symbols if isinstance(x, Quantity)}
    letters = {x: {n for n in names if _is_letter(n)} for x, names in held.items()}
    for one, other in permutations(sorted(symbols, key=str), 2):
        if one in held and other.name in held[one]:
            return one, other
        if one in held and other in held:
            subjects = [_subjects(x.typed, letters[x]) for x in (one, other)]
            if (subjects[0] and subjects[0] == subjects[1]) or outline(one.typed) == outline(
                other.typed
            ):
                return one, other
    return None


def _is_letter(name: str) -> bool:
    return len(name) == 1 or name in spelling.LETTER_OF_WORD


def _subjects(typed: str, letters: set[str]) -> set[str]:
    r"""The letters but for the last subscript, which says what kind of norm it is."""
    return letters & names_held(re.sub(r"(?<=[|‖t])_[^|‖]*\Z", "", typed))
