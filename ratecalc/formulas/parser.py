"""Read a formula, a whole display, a claim, a list of relations or a name."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import sympy
from lark import Tree

from ratecalc.errors import InputError, Undecided
from ratecalc.threads import one_at_a_time

from . import display, opaque, tex
from . import size_limits as limits
from .expression import formula_in, require_constant, tree_of, value_of
from .notation import Notation, StandIn, shown
from .scanner import scan
from .source import Source, require_short, span

ORDER_SIGN = re.compile("[~≲≳∼≍≈]|sim|asymp|approx")
_DIRECTIONS = {"O": "<", "Omega": ">", "Theta": "="}
_AND = re.compile(r"\\(?:text|mathrm)\s*\{\s*(?:and|or)\b|\\(?:implies|iff|Rightarrow)")
_SURELY_OPAQUE = re.compile(
    r"[|‖]|\\(?:math|text|operatorname|Pr|sup|[lr]?[vV]ert|langle|hat|bar)"
    r"|\A[\s$]*(?!log|ln|exp|sqrt|max|min)[A-Za-z]\w*[(\[][^()\[\]]*[)\]]\s*\Z"
)


@dataclass(frozen=True)
class ClaimLink:
    """One comparison in a claim: <~, >~ or ~ for orders, and <, <=, >, >= or = for values."""

    left: sympy.Expr
    operator: str
    right: sympy.Expr
    up_to_logs: bool = False


@one_at_a_time
def parse(
    text: str,
    known: Iterable[str] = (),
    *,
    varying: Iterable[str] = (),
    further_functions: bool = False,
    notation: Notation | None = None,
) -> sympy.Expr:
    """The expression that a formula spells, exactly. `known` holds the names in use outside it.

    What could be a function of a name in `varying` is refused. `further_functions` admits sin, abs
    and the like, which have no growth order. `notation` admits macros and opaque quantities.
    """
    source = replace(_source(text, known, varying, notation), further_functions=further_functions)
    return _exact(source, formula_in(source))


@one_at_a_time
def parse_bound(
    text: str, known: Iterable[str] = (), *, varying: Iterable[str] = (), notation: Notation
) -> sympy.Expr:
    """The bound in a display, perhaps only in order. `notation` records how it was read."""
    source = notation.source(text, known, varying)
    if cases := re.search(r"\\begin\s*\{d?cases", source.text):
        raise source.fault("a bound by cases is not read: give one case at a time", cases.start())
    statement, *others = display.statements(source.text)
    if others:
        message = "a second statement starts here: give one bound"
        raise source.fault(message, others[0].members[0][0])
    for member in [*statement.members[1:-1], *filter(None, [statement.condition])]:
        for each in tex.outer_tokens(source.text, *member):
            is_joined = _AND.match(source.text, each.start()) and not statement.proviso
            if is_joined or (each[0] in ",;" and member != statement.condition):
                raise source.fault("a second statement follows: give one bound", each.start())
    first, last = statement.members[0], statement.members[-1]
    if len(statement.members) > 1 and not source.text[slice(*last)].strip():
        raise source.fault("the formula ends too early", last[0])
    bound, used = _resolved(source, notation, formula_in(source, last))
    notation.adopt(used)
    if len(statement.members) > 1:
        left = _loosely(source, first)
        if _varies(source, left) and not _varies(source, bound):
            raise source.fault("only the left side varies here: give one side only", first[1])
        _name_the_bound(source, notation, first)
    if len(statement.members) > 2:
        notation.notes.append(("Of the chain, only the last member is read.",))
    if statement.condition:
        condition = source.text[slice(*statement.condition)]
        if re.search(r"\b(?:where|with)\b(?!.*prob).*=|\A(?!.*\\(?:text|forall)).*=", condition):
            message = "write this definition into the formula, or give it in `let` or `set`"
            raise source.fault(message, statement.condition[0])
        notation.notes.append(("Not used: ", shown(condition), "."))
    return bound


@one_at_a_time
def parse_relations(
    text: str,
    known: Iterable[str] = (),
    *,
    varying: Iterable[str] = (),
    notation: Notation | None = None,
) -> list[tuple[sympy.Expr, str, sympy.Expr]]:
    """Each link of `0 < beta <= 1, 2r > d` as (left, operator, right)."""
    return _relations(_source(text, known, varying, notation, is_display=False))


def _relations(source: Source) -> list[tuple[sympy.Expr, str, sympy.Expr]]:
    relations: list[tuple[sympy.Expr, str, sympy.Expr]] = []
    for chain in tree_of(source, "relations").children:
        if isinstance(chain, Tree):
            sides = [_exact(source, value_of(source, side)) for side in chain.children[::2]]
            relations += zip(sides, map(str, chain.children[1::2]), sides[1:], strict=False)
    return relations


@one_at_a_time
def parse_claim(
    text: str,
    known: Iterable[str] = (),
    *,
    varying: Iterable[str] = (),
    notation: Notation | None = None,
    elsewhere: Collection[str] | None = (),
) -> list[ClaimLink]:
    """Each link of `A <~ B <= C` or `A = O(B)`.

    A first member that nothing else speaks of, here or by the names in `elsewhere`, names the
    bound and is in no link. With None there, every member is kept.
    """
    notation = notation or Notation()
    notation.all_vary = True
    source = notation.source(text, known, varying)
    links: list[ClaimLink] = []
    for statement in display.statements(source.text):
        members = statement.members
        if len(members) > 1 and elsewhere is not None and _is_a_name(source, statement, elsewhere):
            _name_the_bound(source, notation, members[0])
            members = members[1:]
        if len(members) > 1 or len(statement.members) == 1:
            links += _links(replace(source, window=(members[0][0], members[-1][1])), notation)
        if statement.condition:
            notation.provided += _condition(source, statement)
    if not links:
        raise Undecided(
            f"{notation.name or 'the left side'} only names the bound, so there is nothing to "
            "decide: say what it is with `let`, or compare the bound with another"
        )
    return links


def parse_name(text: str, notation: Notation | None = None) -> sympy.Symbol:
    """The symbol that a name spells. Letters side by side are one name here, in any dialect."""
    source = _source(text, [text.strip("$ ")], (), notation)
    tokens = scan(source)
    if notation and [each.type for each in tokens] == ["QUANTITY"]:
        return notation.quantity(str(tokens[0]))
    if [each.type for each in tokens] != ["NAME"]:
        position = span(tokens[tokens[0].type == "NAME"])[0] if tokens else 0
        raise source.fault("expected one name, such as W, beta or h_1", position)
    return sympy.Symbol(str(tokens[0]))


def _source(
    text: str,
    known: Iterable[str],
    varying: Iterable[str],
    notation: Notation | None,
    is_display: bool = True,
) -> Source:
    if notation:
        return notation.source(text, known, varying, is_display)
    source = Source(text, frozenset(map(str, known)), varying=frozenset(varying))
    return require_short(source, limits.MAX_LENGTH)


def _exact(source: Source, formula: sympy.Expr) -> sympy.Expr:
    return source.notation.plain(formula) if source.notation else formula


def _resolved(
    source: Source, notation: Notation, formula: sympy.Expr
) -> tuple[sympy.Expr, list[StandIn]]:
    """The formula without stand-ins, and those. An infimum's variable must stay inside it."""
    value, used = notation.resolved(formula)
    tuned = [x for stand_in in used for x in stand_in.variables]
    for x in filter(formula.has, tuned):
        raise InputError(f"{x} stands both inside and outside its infimum: rename one of them")
    for quantity in value.atoms(opaque.Quantity):
        require_constant(quantity, frozenset(x.name for x in tuned))
    return value, used


def _loosely(source: Source, member: tuple[int, int]) -> sympy.Expr | None:
    """A left side, if it can be read, with no trace left in the notation."""
    notation = source.notation or Notation()
    trial = replace(notation, quantities={**notation.quantities}, notes=[], lets_used=set())
    try:
        return trial.resolved(
            formula_in(
                replace(source, varying=frozenset(), known=frozenset(), notation=trial), member
            )
        )[0]
    except InputError:
        return None


def _varies(source: Source, formula: sympy.Expr | None) -> bool:
    return formula is not None and any(x.name in source.varying for x in formula.free_symbols)


def _name_the_bound(source: Source, notation: Notation, member: tuple[int, int]) -> None:
    name = re.sub(r"\A(?:\s|\$|\\[\[(])+|(?:\s|\\\\|\\q?quad)+\Z", "", source.text[slice(*member)])
    if name:
        notation.name = notation.name or " ".join(name.split())
        notation.notes.append(("The left side, ", shown(name), ", only names the bound."))


def _is_a_name(
    source: Source, statement: display.DisplayedChain, elsewhere: Collection[str]
) -> bool:
    first, *rest = statement.members
    typed = source.text[slice(*first)]
    if not re.sub(r"[\s$]|\\[\[(\\]|\\q?quad", "", typed):
        return len(rest) > 1
    if (left := _loosely(source, first)) is None:
        return bool(_SURELY_OPAQUE.search(typed))
    sides = [_loosely(source, member) for member in rest]
    symbols = {x for side in sides if side is not None for x in side.free_symbols}
    others = {*elsewhere, *source.known, *map(str, symbols)}
    unknown = [x for x in left.free_symbols if x.name not in others]
    quantities = [x for x in unknown if isinstance(x, opaque.Quantity)]
    if not unknown or None in sides or (source.is_plain and len(rest) == 1 and not quantities):
        return False
    if len(unknown) == len(left.free_symbols):
        return bool(quantities) or left.is_Symbol
    # As in R_T/T: what is unknown depends on the rest.
    indices = {index for x in unknown for index in x.name.split("_")[1:]}
    return any(x.is_compound for x in quantities) or bool(indices & others)


def _condition(
    source: Source, statement: display.DisplayedChain
) -> list[tuple[sympy.Expr, str, sympy.Expr]]:
    """The relations after "for all" or "if"."""
    start, end = statement.condition or (0, 0)
    words = source.text[start : statement.proviso or start]
    try:
        if re.search("for|∀|if|when|provided", words):
            return _relations(replace(source, window=(statement.proviso or start, end)))
    except InputError:
        pass
    raise source.fault("a claim can't go on after its last side: put conditions in `assume`", start)


@dataclass(frozen=True)
class _Side:
    value: sympy.Expr
    used: list[StandIn]
    outside: sympy.Expr
    """The terms that stand outside every O sign."""
    without_logs: sympy.Expr
    """Those outside every O sign with a tilde."""

    @staticmethod
    def of(source: Source, notation: Notation, formula: sympy.Expr) -> _Side:
        value, used = _resolved(source, notation, formula)

        def outside(signs: str) -> sympy.Expr:
            kinds = ((x, each.kind) for x, each in notation.stand_ins.items())
            zeros = {x: sympy.S.Zero for x, kind in kinds if re.fullmatch(signs, kind)}
            return formula.xreplace(zeros)

        return _Side(value, used, outside("[OT].*"), outside(".*~"))

    @property
    def directions(self) -> set[str]:
        return {_DIRECTIONS[s] for each in self.used if (s := each.kind.strip("~")) in _DIRECTIONS}

    @property
    def hides_logs(self) -> bool:
        return any("~" in each.kind for each in self.used)

    @property
    def estimated(self) -> StandIn | None:
        """A sum of which only the order is known."""
        return next((each for each in self.used if each.kind == "sum" and not each.is_exact), None)


def _links(source: Source, notation: Notation) -> list[ClaimLink]:
    links = []
    for chain in (part for part in tree_of(source, "relations").children if isinstance(part, Tree)):
        sides = [_Side.of(source, notation, value_of(source, s)) for s in chain.children[::2]]
        for index, side in enumerate(sides):
            for each in side.used:
                if "_" in each.kind:
                    raise Undecided(f"the constant in {each.typed} may depend on more than it says")
                if each.kind == "inf" and (index or not (each.estimate and each.estimate.is_exact)):
                    raise Undecided("an infimum must be over real values, and on the far left")
            # The last side's O sign becomes the link's <~, and so loses nothing.
            is_last = side is sides[-1]
            notation.adopt(each for each in side.used if each.kind == "sum" or not is_last)
        for left, sign, right in zip(sides, chain.children[1::2], sides[1:], strict=False):
            if sign == "!=":
                raise source.fault("a claim takes <~, ~, <= or =", span(sign)[0])
            is_order = ORDER_SIGN.search(source.text[slice(*span(sign))])
            links.append(_link(left, str(sign), bool(is_order), right))
    return links


def _link(left: _Side, sign: str, is_order: bool, right: _Side) -> ClaimLink:
    """The comparison that is meant, given any O signs on the two sides."""
    if not is_order and not right.directions:
        if left.directions:
            raise Undecided("an O sign on the left hides a constant, so compare with <~ or ~")
        if inexact := left.estimated or right.estimated:
            raise Undecided(
                f"only the order of {' '.join(inexact.typed.split())} is known here, which can't "
                "decide a claim with explicit constants: compare with <~ or ~"
            )
        return ClaimLink(left.value, sign, right.value)
    direction = sign[0]
    if direction == "=" and right.directions:
        direction = min((left.directions | right.directions) - {"="}, default="=")
    if (left.directions | right.directions) - {"=", direction}:
        raise Undecided("an O sign bounds from above and an Omega from below, and not the reverse")
    if (left.hides_logs and not right.hides_logs) or (right.hides_logs and right.without_logs != 0):
        raise Undecided("a tilde hides logs, so it must cover the whole of the right side")
    small, large = left.value, right.value
    if not is_order and right.outside != 0:  # A <= B + O(C) says more than A <~ B + C
        small, large = small - right.outside, large - right.outside
        terms = [*sympy.Add.make_args(small), *sympy.Add.make_args(large)]
        is_plain = not (left.used or right.estimated) and direction == "<" and small != 0
        if not is_plain or any(term.could_extract_minus_sign() for term in terms):
            raise Undecided(
                "the terms outside the O sign have exact constants: cancel them from both sides, "
                "or compare with <~"
            )
    return ClaimLink(small, f"{direction}~".removeprefix("="), large, right.hides_logs)
