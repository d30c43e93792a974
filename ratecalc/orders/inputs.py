"""Reads what the user gave, as text or as sympy, over one table of symbols."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, TypeAlias

import sympy

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas import opaque, tex
from ratecalc.formulas.aliases import Alias, replaced, solved_for_its_name
from ratecalc.formulas.macros import Macros
from ratecalc.formulas.notation import Notation, Reading
from ratecalc.formulas.numbers import Number, exact
from ratecalc.formulas.parser import (
    ClaimLink,
    parse,
    parse_bound,
    parse_claim,
    parse_name,
    parse_relations,
)
from ratecalc.formulas.printing import plain
from ratecalc.formulas.size_limits import MAX_LENGTH, require_within_limits, substitute

from .algebra.assumptions import Relation
from .algebra.growth import Scale
from .algebra.order import Tower
from .algebra.scalars import Sample
from .algebra.series import Expander
from .algebra.signs import Signs, by_sign
from .problem import Constraint

Formula: TypeAlias = str | sympy.Expr
Name: TypeAlias = str | sympy.Symbol
Relations: TypeAlias = str | sympy.Basic | Iterable[str | sympy.Basic]
Settings: TypeAlias = Mapping[Any, Number | Formula] | Iterable[str] | str
MacroSource: TypeAlias = Macros | str | os.PathLike[str] | None
Lets: TypeAlias = Mapping[str, str] | Iterable[str] | str


def as_list(given: Any) -> list[Any]:
    if isinstance(given, Iterable) and not isinstance(given, str | sympy.Basic):
        return list(given)
    return [] if given is None else [given]


def name_of(name: Name, macros: Macros | None = None) -> str:
    """The Python name, which for an opaque quantity is not what was typed."""
    return _name(name, Notation(macros or Macros()))


def name_in_large(large: Formula, macros: Macros | None = None) -> str:
    """The name that is large, or the one name in a formula that is, such as 1/delta."""
    read = _large(large, Notation(macros or Macros()))
    return next(iter(read.free_symbols)).name


def name_of_large(large: Formula, macros: Macros | None = None) -> str:
    """The name of the symbol that stands for what is large: n, or 1/delta."""
    return growing(_large(large, Notation(macros or Macros())))[0].name


def _large(large: Formula, notation: Notation) -> sympy.Expr:
    if isinstance(large, str):
        try:
            return parse_name(large, notation)
        except InputError:
            large = parse(large, notation=notation)
    if not isinstance(large, sympy.Expr) or len(large.free_symbols) != 1:
        raise InputError("`large` takes a name, or a formula in one name such as 1/delta")
    return large


def growing(formula: sympy.Expr) -> tuple[sympy.Symbol, dict[sympy.Symbol, sympy.Expr]]:
    """One symbol for a formula such as 1/delta, and what delta is in that symbol."""
    if formula.is_Symbol:
        return formula, {}
    alias = Alias(plain(formula), formula)
    value = solved_for_its_name(formula, alias)
    if value is not None:
        expander = Expander(Scale(Tower.over(alias), Signs(Sample({}, frozenset()))))
        with suppress(Undecided):
            if expander.leading(value).sign > 0:
                return alias, dict.fromkeys(formula.free_symbols, value)
    raise InputError(
        f"`large` can't be {alias}: it must hold its name once, and tend to infinity along "
        "positive values of it, as 1/delta, log(1/delta) and 1/(1 - gamma) do"
    )


def _name(name: Name, notation: Notation) -> str:
    return name.name if isinstance(name, sympy.Symbol) else parse_name(str(name), notation).name


def names_in(given: Name | Iterable[Name], macros: Macros | None = None) -> list[str]:
    """From "x,y" or from a list."""
    return [
        name_of(part, macros)
        for item in as_list(given)
        for part in (_split(item, ",") if isinstance(item, str) else [item])
    ]


def _split(text: str, sign: str) -> list[str]:
    """The text cut at each such sign outside its brackets."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"an option is past the length limit of {MAX_LENGTH} characters")
    cuts = [token.start() for token in tex.outer_tokens(text) if token[0] == sign]
    return [text[start + 1 : end] for start, end in pairwise([-1, *cuts, len(text)])]


def _notation(macros: MacroSource, let: Lets) -> Notation:
    notation = Notation(Macros.of(macros))
    pairs = let.items() if isinstance(let, Mapping) else (_split(str(t), "=") for t in as_list(let))
    for pair in pairs:
        if len(pair) != 2 or not all(str(side).strip() for side in pair):
            raise InputError(f"`let` takes TYPED=FORMULA, not {'='.join(map(str, pair))[:40]!r}")
        typed, formula = notation.source(str(pair[0]), (), ()).text.strip("$ "), str(pair[1])
        if notation.lets.setdefault(opaque.identity(typed), (typed, formula))[1] != formula:
            raise InputError(f"`let` gives {typed} two formulas")
    return notation


class Reader:
    """Reads the inputs of one call. A name in text means the user's sympy symbol of that name.

    `names` are the tuned and large variables, and `aliases` are other names that may mean them.
    With `large`, which may be a formula, a value in `settings` may grow with it, as p = n^a does.
    """

    def __init__(
        self,
        inputs: Iterable[Any],
        names: Iterable[str],
        settings: Settings,
        aliases: Iterable[str] = (),
        *,
        macros: MacroSource = None,
        let: Lets = (),
        large: Formula | None = None,
    ) -> None:
        self.notation = _notation(macros, let)
        self._symbols: dict[str, sympy.Symbol] = {}
        for item in inputs:
            for symbol in item.free_symbols if isinstance(item, sympy.Basic) else ():
                if self._symbols.setdefault(symbol.name, symbol) != symbol:
                    raise InputError(f"two different sympy symbols are both named {symbol.name}")
                if symbol.is_positive is False:
                    raise InputError(f"{symbol} is declared not positive; say that with assume")
        self.known = [*names]
        self.varying = [*self.known, *aliases]
        pairs = settings_by_name(settings, self.varying, self.notation)
        self.known += (name for name, _ in pairs)
        self.values: dict[sympy.Symbol, sympy.Expr] = {}
        for name, value in pairs:
            symbol, read = self.symbol(name), self.formula(value)
            if self.values.setdefault(symbol, read) != read:
                raise InputError(f"`set` gives {name} two values")
        self._in_values = {x for value in self.values.values() for x in value.free_symbols}
        for symbol in self.values:  # s = sqrt(p) may rest on p = n^a
            if (value := self.values[symbol]).has(symbol):
                raise InputError(f"`set` {symbol}={plain(value)} uses a symbol that is itself set")
            for other in [other for other, held in self.values.items() if held.has(symbol)]:
                self.values[other] = substitute(self.values[other], {symbol: value})
        self.notation.values = self.values
        self.large: sympy.Symbol | None = None
        self.limit: dict[sympy.Symbol, sympy.Expr] = {}
        """Where 1/delta is large: delta, in the one symbol that stands for 1/delta."""
        if large is not None:
            self.large, self.limit = growing(self._adopted(_large(large, self.notation)))
            self.notation.has_other_limit = bool(self.limit)
            moving = self.limit or [self.large]
            self.varying += (x.name for x, value in self.values.items() if value.has(*moving))

    def symbol(self, name: str) -> sympy.Symbol:
        quantities = (q for q in self.notation.quantities.values() if q.name == name)
        return self._symbols.get(name) or next(quantities, sympy.Symbol(name))

    def bound(self, given: Formula | Number, *, may_tune: bool = False) -> sympy.Expr:
        """As `formula`, for a whole display, of which `reading` gives an account."""
        if not isinstance(given, str):
            return self.formula(given)
        read = parse_bound(given, self.known, varying=self.varying, notation=self.notation)
        if self.notation.tuned and not may_tune:
            raise InputError("this formula holds an infimum: find that with ratecalc balance")
        self._take_up_notation()
        return self._adopted(read)

    def _take_up_notation(self) -> None:
        """Learn of the variables under an infimum, and test the range of each estimate."""
        tuned = [x.name for x in self.notation.tuned]
        self.known += tuned
        self.varying += tuned
        for relation in self.provided:
            left, operator, right = self.settled_relations([relation])[0]
            if (left - right).is_number and not sympy.Rel(
                left, right, "==" if operator == "=" else operator
            ):
                raise InputError(
                    f"the formula was read for {plain(relation[0])} {operator} "
                    f"{plain(relation[2])}, which the `set` values do not meet"
                )

    @property
    def provided(self) -> list[Relation]:
        """Where the formulas as read are what was typed, at least in order."""
        return self._adopted_relations(dict.fromkeys(self.notation.provided))

    @property
    def on_exponents(self) -> list[Relation]:
        """The strict ones of those, which are about the exponents of sums, unless they are set."""
        strict = (relation for relation in self.provided if relation[1] in ("<", ">", "!="))
        return [r for r in strict if not symbols_in([r]) <= self.values.keys()]

    @property
    def domain(self) -> list[Relation]:
        """The limits that an infimum puts on its variables."""
        return self._adopted_relations(self.notation.domain)

    def with_tuned(self, names: Sequence[str]) -> list[str]:
        """These variables, after any others that an infimum names."""
        return [*(x.name for x in self.notation.tuned if x.name not in names), *names]

    def reading(self, *formulas: sympy.Basic) -> Reading:
        """What has to be said about these formulas, once everything has been read."""
        return self.notation.reading(x for formula in formulas for x in formula.free_symbols)

    def formula(self, given: Formula | Number) -> sympy.Expr:
        """The formula in sympy, without the `set` values put in."""
        if isinstance(given, str):
            read = parse(given, self.known, varying=self.varying, notation=self.notation)
            return self._adopted(read)
        if isinstance(given, int | float | Fraction):
            return _meant(given) if isinstance(given, float) else exact(given, "a value")
        if not isinstance(given, sympy.Expr):
            raise InputError(f"expected text or a sympy expression, not {type(given).__name__}")
        for number in given.atoms(sympy.NumberSymbol) - {sympy.pi, sympy.E}:
            raise InputError(f"unknown constant {number}")
        floats = given.atoms(sympy.Float)
        if any(0 < abs(number) < sys.float_info.min for number in floats):
            raise InputError("a Float is too small to read; give it as a Rational")
        given = given.xreplace({number: _meant(float(number)) for number in floats})
        require_within_limits(given)
        return substitute(given, {})  # an unevaluated log(x, 2) would pass for log(x)

    def relations(self, given: Relations) -> list[Relation]:
        found: list[Relation] = []
        for item in as_list(given):
            if isinstance(item, str):
                found += self._adopted_relations(
                    parse_relations(item, self.known, varying=self.varying, notation=self.notation)
                )
            elif isinstance(item, sympy.And):
                found += self.relations(item.args)
            elif isinstance(item, sympy.Rel):
                operator = item.rel_op.replace("==", "=")
                found.append((self.formula(item.lhs), operator, self.formula(item.rhs)))
            elif item is not sympy.true:
                raise InputError(f"expected a relation such as 2*r > d or Eq(N*D, C), not {item}")
        excluded = {a - b for a, operator, b in self.provided if operator == "!="}
        for left, operator, right in found:
            if operator == "=" and excluded & {left - right, right - left}:
                case = f"{plain(left)} = {plain(right)}"
                raise InputError(f"{case} changes the order of a sum, so give it in `set`")
        return found

    def claim(self, text: str, elsewhere: Iterable[Relations] | None = None) -> list[ClaimLink]:
        """Given the other relations of the call, a first member that none holds is only a name."""
        names = None if elsewhere is None else self._names_in(elsewhere)
        links = parse_claim(
            text, self.known, varying=self.varying, notation=self.notation, elsewhere=names
        )
        self._take_up_notation()
        return [replace(k, left=self._adopted(k.left), right=self._adopted(k.right)) for k in links]

    def _names_in(self, groups: Iterable[Relations]) -> set[str]:
        names: set[str] = set()
        for item in (item for group in groups for item in as_list(group)):
            try:
                names.update(map(str, symbols_in(self.relations(item))))
            except InputError:  # it may read once the claim's names are known
                names.update(re.findall(r"\w+", str(item)), str(item))
        return names

    def settled(self, formula: sympy.Expr) -> sympy.Expr:
        """The formula with the `set` values put in."""
        if formula.has(*self.values):
            try:
                formula = substitute(formula, self.values)
            except InputError as error:
                raise InputError(f"with the `set` values in {plain(formula)}: {error}") from None
        for name, value in self.limit.items():
            formula = replaced(formula, name, value)
        return formula

    def held(self, symbols: Iterable[sympy.Symbol]) -> set[sympy.Symbol]:
        """The symbols that these stand for, once the values are put in."""
        return {x for symbol in symbols for x in self.settled(symbol).free_symbols}

    def with_what_follows(self, varying: Iterable[sympy.Symbol]) -> list[sympy.Symbol]:
        """These symbols, and those that are set to a formula in them."""
        moving = [*varying]
        return moving + [x for x in (*self.limit, *self.values) if self.settled(x).has(*moving)]

    def settled_relations(self, relations: Iterable[Relation]) -> list[Relation]:
        return [(self.settled(a), operator, self.settled(b)) for a, operator, b in relations]

    def require_used(
        self, used: Collection[sympy.Symbol], varying: Collection[sympy.Symbol]
    ) -> None:
        """Refuse a value in `set` that fixes no parameter, since its name is probably misspelt."""
        for symbol, value in self.values.items():
            if symbol in varying or symbol in self.limit:
                hint = "it varies; to see one value of the large parameter, use `n`"
                raise InputError(f"`set` can't fix {symbol}: {hint}")
            if symbol not in {*used, *self.notation.absorbed, *self._in_values}:
                raise InputError(f"`set` names {symbol}, which no formula holds")
            if value.has(*(x for x in varying if x != self.large)):
                but = "" if self.large is None else f", or a formula in {self.large}"
                raise InputError(f"`set` {symbol}={plain(value)} must be a constant{but}")

    def _adopted(self, parsed: sympy.Expr) -> sympy.Expr:
        """The formula over this call's symbols, in which a Python name means its quantity."""
        for symbol in [s for s in self.values if self.symbol(s.name) != s]:
            self.values[self.symbol(symbol.name)] = self.values.pop(symbol)
        own = {s: known for s in parsed.free_symbols if (known := self.symbol(s.name)) != s}
        return substitute(parsed, own) if own else parsed

    def _adopted_relations(self, relations: Iterable[Relation]) -> list[Relation]:
        return [(self._adopted(a), operator, self._adopted(b)) for a, operator, b in relations]


def _meant(number: float) -> sympy.Rational:
    """1/3 for 0.3333333333333333, which is what Python makes of x**(1/3)."""
    written = exact(number, "a value")
    simple = written.limit_denominator(1000)
    return simple if abs(simple - written) * 10**15 < abs(written) else written


def settings_by_name(
    settings: Settings, varying: Collection[str] = (), notation: Notation | None = None
) -> list[tuple[str, Any]]:
    notation = notation or Notation()
    if isinstance(settings, Mapping):
        return [(_name(name, notation), value) for name, value in settings.items()]
    pairs = []
    for text in as_list(settings):
        if not isinstance(text, str) or "=" not in text:
            raise InputError(f"`set` takes NAME=VALUE, such as r=2, not {str(text)[:40]!r}")
        for left, operator, right in parse_relations(text, varying=varying, notation=notation):
            is_named = operator == "=" and len(left.free_symbols) == 1
            value = solved_for_its_name(left, right) if is_named else None  # log p = n^a
            if value is None or not (left.is_Symbol or isinstance(left, sympy.log)):
                raise InputError(f"`set` takes NAME=VALUE, such as r=2, not {text[:40]!r}")
            pairs.append((next(iter(left.free_symbols)).name, value))
    return pairs


def choices(
    at: Relations | Mapping[Name, Formula], reader: Reader
) -> dict[sympy.Symbol, sympy.Expr]:
    """The user's own value for each of some variables."""
    if isinstance(at, Mapping):
        named = ((_name(x, reader.notation), value) for x, value in at.items())
        given = [(reader.symbol(name), "=", reader.formula(value)) for name, value in named]
    else:
        given = reader.relations(at)
    chosen = {left: right for left, operator, right in given if operator == "=" and left.is_Symbol}
    if len(chosen) < len(given) or any(value.has(*chosen) for value in chosen.values()):
        raise InputError('`at` gives each variable once, in the other symbols, as "h = n^(-1/5)"')
    return chosen


def symbols_in(relations: Iterable[Relation]) -> set[sympy.Symbol]:
    return {s for left, _, right in relations for s in left.free_symbols | right.free_symbols}


def require_about_parameters(
    assumed: Sequence[Relation],
    used: Collection[sympy.Symbol],
    variables: Collection[sympy.Symbol],
    growing: Collection[sympy.Symbol] = (),
) -> None:
    """`growing` is the large parameter, with the symbols that move with it."""
    for symbol in sorted(symbols_in(assumed), key=str):
        if symbol in variables or symbol in growing:
            advice = "a limit on a variable goes in `subject_to`"
            if symbol not in variables:
                advice = "the answer is for its limit, so leave that assumption out"
            raise InputError(f"`assume` is for parameters, and {symbol} varies; {advice}")
        if symbol not in used:
            raise InputError(f"`assume` names {symbol}, which no formula holds")


def constraints(
    relations: Iterable[Relation],
    variables: Sequence[sympy.Symbol],
    signed: Collection[sympy.Symbol] = (),
) -> list[Constraint]:
    """Each relation with positive sides: n - x > 0 becomes x <= n, since < is read as <=."""
    found = []
    for left, operator, right in relations:
        written = f"`subject_to` {plain(left)} {operator} {plain(right)}"
        if operator == "!=":
            raise InputError(f"{written}: a constraint takes =, <= or >=")
        if not (left - right).has(*variables):
            raise InputError(f"{written} holds no variable; a fact on parameters goes in `assume`")
        sides = (right, left) if ">" in operator else (left, right)
        small, large = by_sign(sides[0] - sides[1])
        if 0 in (small, large) and not _is_positive(small + large, variables, signed):
            small, large = sides  # the minus in x >= -log(delta) says nothing of the sign
            if 0 in sides:
                raise Undecided(f"{written} compares with 0 a formula whose sign is not plain")
        if large == 0 or (small == 0 and operator == "="):
            raise InputError(f"{written} can't hold, since variables are positive")
        if small != 0:
            found.append(Constraint(small, large, operator == "="))
    return found


def _is_positive(
    total: sympy.Expr, variables: Sequence[sympy.Symbol], signed: Collection[sympy.Symbol]
) -> bool:
    signs = {s: sympy.Dummy(positive=True) for s in total.free_symbols if s not in signed}
    logs = {
        log: sympy.Dummy(positive=True) for log in total.atoms(sympy.log) if log.has(*variables)
    }
    return bool(total.xreplace(signs | logs).is_positive)
