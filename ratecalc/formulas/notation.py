"""What one call knows of an author's notation, and what it has to say of how it read the text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import TypeAlias

import sympy

from ratecalc.errors import InputError

from . import display, opaque
from . import size_limits as limits
from .macros import Macros
from .opaque import Quantity
from .printing import plain
from .source import Source, require_short
from .sums import Condition, Estimate

Note: TypeAlias = tuple[str | sympy.Expr | Condition, ...]
"""A sentence: text, formulas and relations."""
_LONGEST_DISPLAY = 2 * limits.MAX_LENGTH


@dataclass(frozen=True)
class Reading:
    """What was made of the text, where that is more than a change of spelling."""

    name: str | None = None
    """The left side that names the bound, as it was typed."""
    quantities: tuple[Quantity, ...] = ()
    notes: tuple[Note, ...] = ()
    is_order_only: bool = False
    """Whether a part was replaced by its order, so that constants are lost."""
    up_to_logs: bool = False
    spellings: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The LaTeX of each name that was typed in a way of its own, as \\varepsilon is."""

    @property
    def sentences(self) -> tuple[str, ...]:
        """The notes in plain text."""
        return tuple("".join(map(_in_plain_text, note)) for note in self.notes)


AS_TYPED = Reading()


def _in_plain_text(part: str | sympy.Expr | Condition) -> str:
    if isinstance(part, tuple):
        return " ".join(map(_in_plain_text, part))
    return part if isinstance(part, str) else plain(part)


@dataclass(frozen=True)
class StandIn:
    """An O(...), a sum or an infimum, until it is known where in the formula it stands."""

    typed: str
    kind: str
    """`sum`, `inf`, or the sign from `extents.order_sign`."""
    estimate: Estimate | None
    under_log: Callable[[], Estimate | None] | None = None
    """The estimate of its log, for a binomial or a factorial."""
    variables: tuple[sympy.Symbol, ...] = ()
    inner: tuple[StandIn, ...] = ()
    value: sympy.Expr | None = None
    """A factorial itself, for where there is no estimate, or one would not do."""

    @property
    def is_exact(self) -> bool:
        """Whether the estimate is its value, wherever it stands."""
        return bool(
            self.kind == "sum" and self.estimate and self.estimate.is_exact and not self.inner
        )


@dataclass
class Notation:
    macros: Macros = field(default_factory=Macros)
    lets: dict[tuple[str, ...], tuple[str, str]] = field(default_factory=dict)
    """By a quantity's identity: its text, and the text of the formula that it stands for."""
    values: Mapping[sympy.Symbol, sympy.Expr] = field(default_factory=dict)
    """Set values, which decide the case of a sum."""
    quantities: dict[tuple[str, ...], Quantity] = field(default_factory=dict)
    stand_ins: dict[sympy.Symbol, StandIn] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    lets_used: set[tuple[str, ...]] = field(default_factory=set)
    absorbed: set[sympy.Symbol] = field(default_factory=set)
    """Symbols that were typed, though the formula as read may have lost them."""
    notes: list[Note] = field(default_factory=list)
    name: str | None = None
    tuned: list[sympy.Symbol] = field(default_factory=list)
    domain: list[Condition] = field(default_factory=list)
    """What the text asks of its symbols: under an infimum, or after "for all"."""
    provided: list[Condition] = field(default_factory=list)
    """Where the estimates are valid."""
    is_order_only: bool = False
    up_to_logs: bool = False
    all_vary: bool = False
    """As in a claim, where no symbol is a constant."""
    keeps_factorials: bool = False
    """Whether Stirling's formula is used only under a log, as its value may be needed."""
    has_other_limit: bool = False
    """Whether what grows is a formula such as 1/delta, so that a name in it may shrink."""

    def source(
        self, text: str, known: Iterable[str], varying: Iterable[str], is_display: bool = True
    ) -> Source:
        """The text with its macros expanded and its layout taken out."""
        require_short(Source(text, frozenset()), _LONGEST_DISPLAY)
        expanded = self.macros.expand(text) if "\\" in text else text
        require_short(Source(expanded, frozenset()), _LONGEST_DISPLAY)
        source = Source(
            display.tidied(expanded, is_display=is_display),
            frozenset(map(str, known)),
            varying=frozenset(varying),
            notation=self,
            was_latex="\\" in text,
        )
        return require_short(source, limits.MAX_LENGTH)

    def plain(self, formula: sympy.Expr) -> sympy.Expr:
        """The formula, where only its value will do: in a relation, or the limit of a sum."""
        return self._resolved(formula, "here", False, [])

    def is_given(self, typed: str) -> bool:
        """Whether `lets` says what this text stands for."""
        try:
            return opaque.identity(typed) in self.lets
        except InputError:
            return False

    def quantity(self, typed: str, is_compound: bool = False) -> Quantity:
        identity = opaque.identity(typed)
        if identity not in self.quantities:
            stem, taken = opaque.python_name(typed), {q.name for q in self.quantities.values()}
            names = (stem, *(f"{stem}_{k}" for k in range(2, len(taken) + 3)))
            name = next(name for name in names if name not in taken)
            self.quantities[identity] = Quantity(name, " ".join(typed.split()), is_compound)
        return self.quantities[identity]

    def spell(self, name: str, typed: str) -> None:
        """Keep the first way in which a name is typed, to typeset it so."""
        if latex := opaque.name_in_latex(typed, name):
            first = self.spellings.setdefault(name, latex)
            if first != latex and first.replace(r"\var", "\\") == latex.replace(r"\var", "\\"):
                both = (shown(first), " and ", shown(latex))
                self.notes.append(("Warning: ", *both, " are read as one symbol."))

    def stand_in(self, stand_in: StandIn) -> sympy.Symbol:
        symbol = sympy.Dummy("stand_in")
        self.stand_ins[symbol] = stand_in
        return symbol

    def resolved(self, formula: sympy.Expr) -> tuple[sympy.Expr, list[StandIn]]:
        """The formula with each stand-in's estimate put in, where that keeps its order."""
        used: list[StandIn] = []
        return self._resolved(formula, "", False, used), used

    def _resolved(
        self, part: sympy.Expr, obstacle: str, is_inverted: bool, used: list[StandIn]
    ) -> sympy.Expr:
        if not part.free_symbols & self.stand_ins.keys():
            return part
        if part.is_Symbol:
            return self._estimated(self.stand_ins[part], obstacle, is_inverted, used)
        if isinstance(part, sympy.log) and (split := self._split_log(part.args[0])):
            return self._resolved(split, obstacle, is_inverted, used)
        if part.is_Add and not obstacle and (small := self._negligible(part)):
            used.append(self.stand_ins[small.as_coeff_Mul()[1]])
            return self._resolved(part - small, obstacle, is_inverted, used)
        if part.is_Pow:
            is_fixed = part.exp.is_number or limits.substitute(part.exp, self.values).is_number
            inside = obstacle or ("" if is_fixed else "under an exponent that is not a number")
            flips = is_fixed and limits.substitute(part.exp, self.values) < 0
            return limits.power(
                self._resolved(part.base, inside, is_inverted != bool(flips), used),
                self._resolved(part.exp, "in an exponent", is_inverted, used),
            )
        if part.is_Add or part.is_Mul:
            has_minus = any(
                term.as_coeff_Mul()[0].is_negative for term in sympy.Add.make_args(part)
            )
            obstacle = obstacle or ("in a difference" if has_minus else "")
        elif not isinstance(part, sympy.Max | sympy.Min):
            is_exponent = isinstance(part, sympy.exp)
            obstacle = obstacle or ("in an exponent" if is_exponent else f"inside {part.func}")
        parts = [self._resolved(each, obstacle, is_inverted, used) for each in part.args]
        if part.is_Add or part.is_Mul:
            return limits.add(parts) if part.is_Add else limits.multiply(parts)
        return limits.apply(part.func, parts)

    def _estimated(
        self, stand_in: StandIn, obstacle: str, is_inverted: bool, used: list[StandIn]
    ) -> sympy.Expr:
        estimate, typed = stand_in.estimate, " ".join(stand_in.typed.split())
        if stand_in.value is not None and (estimate is None or obstacle):
            return stand_in.value
        if estimate is None:
            raise InputError(f"{typed} needs whole numbers, and small ones")
        if stand_in.kind == "o_":
            raise InputError(f"{typed} is read only beside a term of that order, as in 1 + o(1)")
        if is_inverted and stand_in.kind != "sum":
            obstacle = obstacle or "in a denominator"
        if obstacle and not (stand_in.is_exact and (obstacle != "here" or not estimate.provided)):
            raise InputError(
                f"{typed} stands {obstacle}, so the least value can't be taken outside"
                if stand_in.kind == "inf"
                else f"{typed} is known only up to a constant, which matters {obstacle}: "
                "write it out, with a constant such as C"
            )
        used += [*stand_in.inner, stand_in]
        return estimate.value

    def _negligible(self, total: sympy.Expr) -> sympy.Expr | None:
        """A term o(x) of the sum, if another is x times what does not hold x's symbols."""
        for term in total.args:
            stand_in = self.stand_ins.get(term.as_coeff_Mul()[1])
            if not (stand_in and stand_in.kind == "o_" and stand_in.estimate):
                continue
            scale = stand_in.estimate.value
            for ratio in (other / scale for other in total.args if other != term and scale != 0):
                quantities = ratio.atoms(Quantity)
                held = {*map(str, ratio.free_symbols)}.union(
                    *(opaque.names_held(q.typed) for q in quantities)
                )
                is_fixed = held.isdisjoint(map(str, scale.free_symbols)) and not ratio.atoms(
                    sympy.Dummy
                )
                if (
                    is_fixed
                    and (ratio.is_number or not scale.is_number)
                    and ratio.as_coeff_Mul()[0] > 0
                ):
                    return term
        return None

    def _split_log(self, argument: sympy.Expr) -> sympy.Expr | None:
        """log(C(d, k)/delta) as log C(d, k) + log(1/delta), since each has a simple order."""
        for factor in sympy.Mul.make_args(argument):
            stand_in = self.stand_ins.get(factor)
            if stand_in and stand_in.under_log:
                estimate, rest = stand_in.under_log(), argument / factor
                if estimate and not estimate.is_exact:
                    if rest.free_symbols & self.stand_ins.keys() or (rest.is_number and rest < 1):
                        return None
                    provided = (*estimate.provided, (rest, ">=", sympy.S.One))
                    estimate = Estimate(estimate.value, provided=provided)
                value = None if stand_in.value is None else sympy.log(stand_in.value)
                log = self.stand_in(
                    StandIn(rf"\log {stand_in.typed}", "sum", estimate, value=value)
                )
                return log + limits.apply(sympy.log, [rest])
        return None

    def adopt(self, used: Iterable[StandIn]) -> None:
        """Record that these estimates went into a formula."""
        for each in used:
            if not (estimate := each.estimate):
                continue
            conditions = [c for c in estimate.provided if _is_open(c, each.typed)]
            if each.kind == "inf":
                if {*each.variables} & {*self.tuned}:
                    raise InputError("two infima are over one variable: rename one of them")
                self.tuned += each.variables
                self.domain += conditions
                if not estimate.is_exact:
                    self.is_order_only = True
                    self.notes.append(("The infimum is taken over real values, not whole ones.",))
                continue
            self.is_order_only |= not estimate.is_exact
            self.up_to_logs |= "~" in each.kind
            if each.kind == "o_":
                self.notes.append((shown(each.typed), " is left out, which is right in the limit."))
            if each.kind != "sum":
                continue
            conditions += [(-power, "!=", sympy.S.One) for power in estimate.borderline]
            self.provided += conditions
            verb = " equals " if each.is_exact else " is read as "
            note: Note = (shown(each.typed), verb, estimate.value)
            note += () if each.is_exact else (", which has the same order",)
            for index, condition in enumerate(conditions):
                note += (" and " if index else " if ", condition)
            self.notes.append((*note, "."))
            for power in estimate.borderline:
                case = (-power, "=", sympy.S.One)
                advice = " the power gives way to a log: `set` the exponent to see that case."
                self.notes.append(("At ", case, advice))

    def reading(self, symbols: Iterable[sympy.Basic]) -> Reading:
        """The account of a call whose formulas hold these symbols."""
        for identity, (typed, _) in self.lets.items():
            if identity not in self.lets_used:
                raise InputError(f"`let` names {typed}, which no formula holds")
        names = set(map(str, symbols))
        quantities = tuple(q for q in self.quantities.values() if q.name in names)
        alike: list[Note] = [
            ("Warning: ", one, " and ", other, " look alike, but are read as different symbols.")
            for one, other in combinations(quantities, 2)
            if opaque.outline(one.typed) == opaque.outline(other.typed)
        ]
        notes = [*self.notes]
        if quantities:
            items = [part for quantity in quantities for part in (", ", quantity)][1:]
            notes.append(
                ("Read as one positive symbol", " each" * (len(items) > 1), ": ", *items, ".")
            )
        if self.up_to_logs:
            notes.append(("The tilde hides logs, so the answer holds up to logs.",))
        elif self.is_order_only:
            notes.append(
                (
                    "What was typed fixes only the order, so any constant below is that of "
                    "the formula as read.",
                )
            )
        unique = tuple(dict.fromkeys([*notes, *alike]))
        precision = (self.is_order_only, self.up_to_logs)
        return Reading(self.name, quantities, unique, *precision, {**self.spellings})


def _is_open(condition: Condition, typed: str) -> bool:
    """False for a condition that is plainly true. One that is plainly false is refused."""
    left, operator, right = condition
    positive = {s: sympy.Dummy(positive=True) for s in (left - right).free_symbols}
    gap = (left - right).xreplace(positive) * (-1 if "<" in operator else 1)
    if gap.is_negative and operator not in ("=", "!="):
        raise InputError(f"{' '.join(typed.split())} is outside the range where we know its order")
    return not gap.is_nonnegative or operator in ("=", "!=")


def shown(typed: str) -> sympy.Expr | str:
    """A piece of the user's text for a note: typeset if that is safe, and as text if not."""
    typed = "".join(char for char in " ".join(typed.split()) if char.isprintable()).strip("$ ")
    try:
        opaque.as_latex(typed)
    except InputError:
        return typed
    return Quantity("text", typed)
