"""Decide what a run of letters is: a function, one name, or a product of names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lark import Token

from .source import Source, span, token
from .spelling import FUNCTIONS, FURTHER_FUNCTIONS, LETTER_OF_WORD, OTHER_FUNCTIONS

# Words that betray a missing space when they turn up inside another, as in nlogn or nlambda.
_TELLING = frozenset({"log", "ln", "exp", "sqrt"} | {w for w in LETTER_OF_WORD if len(w) > 3})
_PROSE = frozenset({"or", "not", "if", "for", "where", "with"})
MAX_NAME_LENGTH = 40


def resolve_words(source: Source, tokens: list[Token]) -> list[Token]:
    """Replace each WORD and UPRIGHT token by names and functions."""
    names = {str(each) for each in tokens if each.type in ("WORD", "UPRIGHT", "NAME")}
    in_use = source.known | (names - FUNCTIONS.keys())
    resolved: list[Token] = []
    for each, following in zip(tokens, [*tokens[1:], None], strict=False):
        if each.type in ("WORD", "UPRIGHT"):
            bracketed = following is not None and following.type == "OPEN"
            resolved += _resolve(source, each, in_use - {str(each)}, bracketed)
        else:
            resolved.append(each)
    return resolved


def _resolve(
    source: Source, word: Token, in_use: frozenset[str], bracketed: bool
) -> Iterator[Token]:
    start, end = span(word)
    stem, bar, subscript = word.partition("_")
    if len(word) > MAX_NAME_LENGTH:
        raise source.fault(f"a name is past the limit of {MAX_NAME_LENGTH} characters", start)
    if word == "loglog":
        yield from (token("FUNCTION", "log", at, at + 3) for at in (start, end - 3))
    elif word in ("log2", "log10") and not bracketed:
        raise source.ambiguous(start, end, f"log_{word[3:]}", f"log^{word[3:]}", f"log({word[3:]})")
    elif word in FUNCTIONS:
        yield token("FUNCTION", FUNCTIONS[word], start, end)
    elif source.further_functions and word in FURTHER_FUNCTIONS:
        yield token("FUNCTION", FURTHER_FUNCTIONS[word], start, end)
    elif word == "and":
        yield token("AND", word, start, end)
    elif stem in LETTER_OF_WORD and not _may_be_latin(source, word, in_use):
        yield token("NAME", LETTER_OF_WORD[stem] + bar + subscript, start, end)
    elif stem in LETTER_OF_WORD:
        raise source.ambiguous(start, end, "*".join(stem) + bar + subscript, f"\\{word}")
    elif word in source.known or len(stem) == 1:
        yield token("NAME", word, start, end)
    elif stem == "lg":
        raise source.ambiguous(start, end, "log2", "log10")
    elif OTHER_FUNCTIONS.fullmatch(word) or stem in FUNCTIONS:
        raise source.fault(unknown_function(source, word), start)
    elif word in _PROSE:
        raise source.fault(f"cannot read the word '{word}'", start)
    elif word.type == "UPRIGHT":
        yield token("NAME", word, start, end)
    elif source.is_plain or (not source.is_latex and not stem.isalpha()):
        _require_one_name(source, word, in_use)
        yield token("NAME", word, start, end)
    else:
        yield from _latex_product(source, word, in_use)


def unknown_function(source: Source, name: str) -> str:
    further = dict.fromkeys(FURTHER_FUNCTIONS.values() if source.further_functions else ())
    gamma = "Gamma, " if source.notation else ""
    functions = ", ".join([*further, f"log, exp, sqrt, max, min, {gamma}ceil and floor"])
    return f"unknown function {name}: the functions are {functions}"


def _may_be_latin(source: Source, word: Token, in_use: frozenset[str]) -> bool:
    """Whether a Greek letter's name could be a product of Latin ones, as nu could be n u."""
    if word in source.known or word.type == "UPRIGHT":
        return False
    return in_use.issuperset(word) or (source.is_latex and len(word) == 2)


def _require_one_name(source: Source, word: Token, in_use: frozenset[str]) -> None:
    start, end = span(word)
    if glued := re.match("(log|ln|exp|sqrt)([0-9].*)", word):
        raise source.fault(f"put brackets after {glued[1]}, as in {glued[1]}({glued[2]})", start)
    letters = word if "_" in word else word.rstrip("0123456789")
    if letters != word and letters in source.known:
        digits = word[len(letters) :]
        raise source.ambiguous(start, end, f"{letters}^{digits}", f"{letters}_{digits}")
    pieces, strangers = _spell(letters, in_use | _TELLING)
    if len(pieces) > 1 and strangers <= 1 and word != "eps":  # epsilon, as people shorten it
        pieces[-1] += word[len(letters) :]
        readings = [_joined(pieces)]
        if not FUNCTIONS.keys() & pieces:
            readings.append(f"{pieces[0]}_{''.join(pieces[1:])} for one name")
        raise source.ambiguous(start, end, *readings)


def _latex_product(source: Source, word: Token, in_use: frozenset[str]) -> Iterator[Token]:
    start, end = span(word)
    pieces, strangers = _spell(word, in_use & source.known | _TELLING | _letters(in_use))
    if _TELLING.intersection(pieces):
        raise source.fault(f"{word} runs names together: write {_joined(pieces)}", start)
    looks_like_a_word = strangers > 1 and re.search("(?=[a-z]{3})[a-z]{0,2}[aeiou]", word)
    may_be_plain = not source.is_latex and strangers > (0 if "*" in source.text else 1)
    if looks_like_a_word or may_be_plain:
        raise source.ambiguous(start, end, " ".join(pieces), rf"\mathrm{{{word}}} for one name")
    for piece in pieces[:-1]:
        yield token("NAME", piece, start, start + len(piece))
        start += len(piece)
    yield token("NAME", pieces[-1], start, end)


def _letters(names: frozenset[str]) -> frozenset[str]:
    return frozenset(name for name in names if len(name.partition("_")[0]) == 1)


def _spell(word: str, names: frozenset[str]) -> tuple[list[str], int]:
    """Cut a word into these names and as few other letters as possible, and count the others."""
    stem_length = len(word.partition("_")[0])
    cuts = [*range(stem_length), len(word)]  # a subscript stays with the last piece
    best: dict[int, tuple[int, int, list[str]]] = {0: (0, 0, [])}
    for index, end in enumerate(cuts[1:], 1):
        best[end] = min(
            (
                best[at][0] + (word[at:end] not in names),
                best[at][1] + 1,
                [*best[at][2], word[at:end]],
            )
            for at in cuts[:index]
            if word[at:end] in names or at == cuts[index - 1]
        )
    strangers, _, pieces = best[len(word)]
    return pieces, strangers


def _joined(pieces: list[str]) -> str:
    return "".join(piece + (" " if piece in FUNCTIONS else "*") for piece in pieces)[:-1]
