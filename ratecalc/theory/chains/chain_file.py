"""Reads a chain of lemmas from a TOML file, with the claims and values that a user adds."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sympy

from ratecalc.errors import InputError, Undecided
from ratecalc.orders.derivation.lemmas import Lemma, LemmaChain
from ratecalc.orders.inputs import MacroSource, Reader, choices, name_of, names_in, symbols_in
from ratecalc.theory.toml_file import (
    key_advice,
    load_toml,
    read_flag,
    read_names,
    read_text,
    read_texts,
    read_values,
    require_known_version,
)

VERSION = 1
MAX_LEMMAS = 60
_Readers = Mapping[str, Callable[[object], Any]]
_ABOUT: _Readers = {
    "title": read_text,
    "citation": read_text,
    "note": read_text,
    "unverified": read_flag,
}
_KEYS: _Readers = {
    **_ABOUT,
    **dict.fromkeys(["goal", "large"], read_text),
    **dict.fromkeys(["over", "parameters", "constants"], read_names),
    **dict.fromkeys(["assume", "subject_to", "at"], read_texts),
    "set": read_values,
    "lemma": lambda tables: tables,
}
_LEMMA_KEYS: _Readers = {
    "claim": read_texts,
    **dict.fromkeys(["name", "note", "solve_for"], read_text),
}
_LEFT_SIDE = re.compile(r"(?:^|,)\s*([A-Za-z]\w*)\s*(?:[<>=~≲≳≤≥≍]|\\(?:le|ge|gtr|asymp|sim))")


@dataclass(frozen=True)
class ChainSource:
    """A chain, and what its author says about it."""

    chain: LemmaChain
    title: str = ""
    citation: str = ""
    note: str = ""
    unverified: bool = False
    """Whether the cited work itself was not read."""
    set: Mapping[sympy.Symbol, sympy.Expr] = field(default_factory=dict)
    """Values that hold unless the user sets others."""
    at: Mapping[sympy.Symbol, sympy.Expr] = field(default_factory=dict)
    """The source's own choice of the variables."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """As in a `Reading`."""


def read_chain(path: Path, macros: MacroSource = None) -> ChainSource:
    try:
        tables, text = load_toml(path)
        return _source(tables, _Lines(text), macros)
    except (InputError, Undecided) as error:
        raise type(error)(f"{path}: {error}") from None


def titles(paths: Mapping[str, Path]) -> dict[str, str]:
    return {name: load_toml(path)[0].get("title", "") for name, path in paths.items()}


class _Lines:
    """Finds the line of a key, which a TOML reader does not keep."""

    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.starts = [i for i, s in enumerate(self.lines) if re.match(r"\s*\[\[\s*lemma\s*]]", s)]

    def of(self, key: str, lemma: int | None = None) -> int | None:
        """A key of the chain, or of the lemma with this index, whose line a missing key has."""
        if lemma is not None and lemma >= len(self.starts):
            return self.of("lemma")
        ends = [*self.starts, len(self.lines)]
        start, end = (0, len(self.lines)) if lemma is None else ends[lemma : lemma + 2]
        pattern = re.compile(rf"""\s*\[*\s*["']?{re.escape(key)}["']?\s*[=.\]]""")
        found = (i + 1 for i in range(start, end) if pattern.match(self.lines[i]))
        return next(found, None if lemma is None else start + 1)

    @contextmanager
    def at(self, key: str, lemma: int | None = None) -> Iterator[None]:
        try:
            yield
        except (InputError, Undecided) as error:
            line = self.of(key, lemma)
            raise type(error)(f"line {line}: " * bool(line) + f"{key}: {error}") from None

    def fields(
        self, table: Mapping[str, Any], readers: _Readers, lemma: int | None = None
    ) -> dict[str, Any]:
        found = {}
        for key, value in table.items():
            with self.at(key, lemma):
                if key not in readers:
                    is_late = key in _KEYS and lemma is not None
                    advice = (
                        "put it above the first [[lemma]]" if is_late else key_advice(key, readers)
                    )
                    raise InputError(f"unknown key; {advice}")
                found[key] = readers[key](value)
        needed = "goal" if lemma is None else "claim"
        with self.at(needed, lemma):
            if not found.get(needed):
                raise InputError("missing or empty")
        return found


def _source(tables: dict[str, Any], lines: _Lines, macros: MacroSource) -> ChainSource:
    with lines.at("version"):
        require_known_version(tables.pop("version", VERSION), VERSION)
    top = lines.fields(tables, _KEYS)
    with lines.at("lemma"):
        listed = top.get("lemma")
        if not (listed and isinstance(listed, list) and all(isinstance(t, dict) for t in listed)):
            raise InputError("each lemma starts with the line [[lemma]], and a chain needs one")
    entries = [lines.fields(table, _LEMMA_KEYS, index) for index, table in enumerate(listed)]
    names = {}
    for key in ("goal", "large", "over", "parameters", "constants", "set"):
        with lines.at(key):
            given = top.get(key, "n" if key == "large" else ())
            names[key] = [name_of(given)] if isinstance(given, str) else names_in([*given])
    varying = [*names["over"], *names["large"], *names["goal"]]
    with lines.at("over"):
        if len({*varying}) < len(varying):
            raise InputError("the goal, the large parameter and the variables must all differ")
    reader = Reader((), varying, (), macros=macros)
    reader.known += [name for each in names.values() for name in each]
    reader.known += (name for entry in entries for c in entry["claim"] for name in left_names(c))

    lemmas: list[Lemma] = []
    for index, entry in enumerate(entries):
        with lines.at("solve_for", index):
            subject = reader.symbol(name_of(entry["solve_for"])) if entry.get("solve_for") else None
        name, line = entry.get("name") or f"Lemma {index + 1}", lines.of("claim", index)
        with lines.at("claim", index):
            for claim in (c for text in entry["claim"] for c in claims_in(text, reader)):
                lemmas.append(Lemma(name, *claim, subject, entry.get("note", ""), line))
                if subject and subject not in lemmas[-1].symbols:
                    raise InputError(f"it does not hold {subject}, which solve_for names")
            if len(lemmas) > MAX_LEMMAS:
                raise InputError(f"a chain may hold at most {MAX_LEMMAS} claims")
    relations = {}
    for key in ("assume", "subject_to"):
        with lines.at(key):
            relations[key] = tuple(reader.relations(top.get(key, ())))
    with lines.at("set"):
        texts = top.get("set", {}).values()
        values = dict(
            zip(map(reader.symbol, names["set"]), map(reader.formula, texts), strict=True)
        )
    with lines.at("large"):
        held = symbols_in(relations["subject_to"]).union(*(lemma.symbols for lemma in lemmas))
        if "large" in top and reader.symbol(names["large"][0]) not in held:
            raise InputError(f"no claim holds {top['large']}")
    symbols = {key: tuple(map(reader.symbol, each)) for key, each in names.items()}
    chain = LemmaChain(
        symbols["goal"][0],
        tuple(lemmas),
        symbols["over"],
        symbols["large"][0],
        frozenset((*symbols["parameters"], *values)) if "parameters" in top else None,
        frozenset(symbols["constants"]),
        relations["assume"],
        relations["subject_to"],
    )
    with lines.at("at"):
        at = choices(top.get("at", ()), reader)
        for x, value in at.items():
            known = {chain.large, *chain.open_parameters, *values}
            if x not in chain.variables or not value.free_symbols <= known:
                raise InputError(f"it gives a variable of over, in {chain.large} and parameters")
    about = {key: top[key] for key in _ABOUT if key in top}
    return ChainSource(chain, set=values, at=at, spellings=reader.notation.spellings, **about)


def left_names(claim: str) -> list[str]:
    """The names that a claim bounds. Given these, the parser takes no e for Euler's number."""
    found = []
    for name in _LEFT_SIDE.findall(claim):
        with suppress(InputError):  # the parser then reports it, with its column
            found.append(name_of(name))
    return found


def claims_in(text: str, reader: Reader) -> list[tuple[sympy.Expr, str, sympy.Expr]]:
    reader.notation.keeps_factorials = True
    links = reader.claim(text)
    if any(link.up_to_logs for link in links) or reader.provided or reader.notation.tuned:
        raise Undecided("a lemma must show its logs, and can hold no sum over an index or infimum")
    return [(link.left, link.operator, link.right) for link in links]
