"""`derive`: a rate from a chain of lemmas, published or the user's own."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import sympy

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.notation import Reading
from ratecalc.orders import inputs
from ratecalc.orders.derivation.attribution import Attribution, attribute
from ratecalc.orders.derivation.lemmas import Lemma, LemmaChain
from ratecalc.orders.derivation.tuning import Route, at_choice, routes_of
from ratecalc.orders.inputs import MacroSource, Reader, Relations, Settings
from ratecalc.orders.posing import MAX_PARAMETERS, MAX_VARIABLES
from ratecalc.orders.solve.case import Case
from ratecalc.orders.solve.own_choice import OwnChoice
from ratecalc.orders.uniform.case import UniformCase
from ratecalc.result import Result
from ratecalc.theory.sources.entropy import THEOREMS
from ratecalc.theory.sources.paper import PAPER
from ratecalc.threads import one_at_a_time

from .chain_file import ChainSource, claims_in, left_names, read_chain, titles
from .entropy import EntropyRate, from_entropy
from .paper_lemmas import PAPER_NOTE, paper_chain

_PAPER_TITLE = "Pairwise least squares with deep ReLU networks"
_GIVEN = "the given claim"


@dataclass(frozen=True)
class ChainList(Result):
    """The answer of `derive` with no name: the title of each chain that is built in."""

    titles: Mapping[str, str]


@dataclass(frozen=True)
class Derived(Result):
    """The answer of `derive` for a chain of lemmas."""

    source: ChainSource
    chain: LemmaChain
    """With the given claims and the values put in."""
    routes: tuple[Route, ...]
    """More than one only where the steps themselves change with a symbolic exponent."""
    replaced: tuple[tuple[Lemma, Lemma], ...] = ()
    """Each lemma that a given claim replaced, and that claim."""
    before: Derived | None = None
    """The answer with those lemmas as they were, if there is one."""

    @property
    def cases(self) -> tuple[Case, ...]:
        """As for `balance`: disjoint, and they cover the assumptions."""
        return tuple(case for route in self.routes for case in route.cases)

    @property
    def uniform(self) -> tuple[UniformCase, ...]:
        """The least value of the bound, or of a lower bound's reciprocal, for all parameters."""
        is_whole = all(route.uniform for route in self.routes)
        return tuple(case for route in self.routes for case in route.uniform if is_whole)

    @property
    def reading(self) -> Reading:
        return Reading(spellings=self.source.spellings)

    @property
    def unused(self) -> list[Lemma]:
        routes = self.routes
        return [k for k in self.chain.lemmas if all(k in r.composition.unused for r in routes)]

    @property
    def undeclared(self) -> list[sympy.Symbol]:
        """The names that were taken as parameters only because no lemma bounds them."""
        used = {s for k in self.chain.lemmas if k not in self.unused for s in k.symbols}
        declared = {*(self.source.chain.parameters or ()), *self.chain.constants}
        return sorted(used & self.chain.open_parameters - declared, key=str)

    @cached_property
    @one_at_a_time
    def attribution(self) -> tuple[Attribution, ...]:
        """Each lemma's part in the rate, by regime. It is found when first read."""
        with suppress(Undecided):
            return tuple(each for each in attribute(self.chain) if each.shares)
        return ()

    @cached_property
    @one_at_a_time
    def at(self) -> tuple[OwnChoice, ...]:
        """The rate at the source's own choice, by regime, unless a lemma was replaced."""
        if not (self.source.at and self.cases) or self.replaced or self.routes[0].is_lower:
            return ()
        return at_choice(self.chain, self.source.at)


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


@one_at_a_time
def derive(
    chain: str | os.PathLike[str] | None = None,
    *,
    given: str | Iterable[str] = (),
    set: Settings = (),
    assume: Relations = (),
    macros: MacroSource = None,
) -> Derived | EntropyRate | ChainList:
    """Compose a chain of lemmas into a rate. `chain` is a TOML file, or a name from `derive()`.

    Each claim in `given` replaces the lemma with the same left side, or supplies a missing one.
    `set` and `assume` are those of `balance`, and add to what the chain holds. For `dudley`,
    `least-squares` and `minimax`, `given` is the entropy, such as "H(eps) ~ eps^(-p)".

    >>> ratecalc.derive("paper", set={"r": 2, "d": 3}).cases[0].rate.exponents
    (-4/7, 16/7, 0)
    >>> better = ratecalc.derive("paper", given="V <~ W log(W)", set={"r": 2, "d": 3})
    >>> better.before.cases[0].rate.log, better.cases[0].rate.log
    (16/7, 12/7)
    """
    claims = inputs.as_list(given)
    if chain is None:
        if claims or set or inputs.as_list(assume):
            raise InputError("`given`, `set` and `assume` need a chain: a name, or a TOML file")
        entropic = {name: theorem.title for name, theorem in THEOREMS.items()}
        return ChainList({"paper": _PAPER_TITLE, **entropic, **titles(shipped())})
    if isinstance(chain, str) and chain in THEOREMS:
        return from_entropy(THEOREMS[chain], claims, set, assume, macros)
    source = _source(chain, macros)
    old = source.chain
    names = {s.name: s for lemma in old.lemmas for s in lemma.symbols}
    varying = [x.name for x in (*old.variables, old.large)]
    typed = [*names.values(), *inputs.as_list(assume)]
    reader = Reader(typed, varying, set, macros=macros, large=old.large)
    reader.known += [*names, *(name for claim in claims for name in left_names(str(claim)))]
    reader.values = {**source.set, **reader.values}
    new = [Lemma(_GIVEN, *each) for claim in claims for each in claims_in(str(claim), reader)]
    for name in {s.name for lemma in new for s in lemma.symbols} - names.keys():
        for other in (other for other in names if len(name) > 2 and other.startswith(name)):
            raise InputError(f"`given` holds {name}, but the chain writes {other}")
    old = replace(old, assumed=(*old.assumed, *reader.relations(assume)))
    changed, replaced = _with_given(old, new)
    used = {s for k in (*old.lemmas, *new) for s in k.symbols} | inputs.symbols_in(old.limits)
    for x in reader.values.keys() & {old.goal, old.large, *old.variables}:
        raise InputError(f"`set` can't fix {x}, which is the goal, is tuned, or grows")
    reader.require_used(used, [*old.variables, old.large])
    used |= {s for value in reader.values.values() for s in value.free_symbols}
    moving = reader.with_what_follows([*old.variables, old.large])
    inputs.require_about_parameters(old.assumed, used, old.variables, moving)

    for lemma in (lemma for lemma in new if lemma.left in reader.values):
        raise InputError(f"{lemma.left} has both a value in `set` and a claim in `given`")
    result = _derived(source, changed, reader)
    for lemma in (lemma for lemma in result.unused if lemma.name == _GIVEN):
        raise InputError(f"`given` bounds {lemma.left}, on which {old.goal} does not depend")
    before = None
    if replaced:
        with suppress(InputError, Undecided):
            kept = (k for k in changed.lemmas if k in new and k not in dict(replaced).values())
            before = _derived(source, replace(changed, lemmas=(*old.lemmas, *kept)), reader, False)
    pairs = tuple((a.map(reader.settled), b.map(reader.settled)) for a, b in replaced)
    return replace(result, replaced=pairs, before=before)


def _source(chain: str | os.PathLike[str], macros: MacroSource) -> ChainSource:
    if chain == "paper":
        return ChainSource(paper_chain(), _PAPER_TITLE, PAPER, PAPER_NOTE)
    known = shipped()
    path = known.get(chain, Path(chain)) if isinstance(chain, str) else Path(chain)
    if not (path.suffix or os.path.exists(path)):
        names = ["paper", *THEOREMS, *known]
        close = get_close_matches(str(chain), names, n=1)
        advice = f"did you mean {close[0]}?" if close else f"there are {', '.join(names)}"
        raise InputError(f"there is no chain or file {str(chain)[:40]!r}; {advice}")
    return read_chain(path, macros)


def _with_given(
    chain: LemmaChain, given: list[Lemma]
) -> tuple[LemmaChain, list[tuple[Lemma, Lemma]]]:
    lemmas, replaced = list(chain.lemmas), []
    for lemma in given:
        rivals = [k for k in lemmas if k.left == lemma.left]
        rivals = [k for k in rivals if k.side * lemma.side >= 0] or rivals
        if any(k.name == _GIVEN and k.side * lemma.side >= 0 for k in rivals):
            raise InputError(f"`given` bounds {lemma.left} twice")
        rivals = [k for k in rivals if k.name != _GIVEN]
        if rivals and (lemma.left in chain.variables or not lemma.left.is_Symbol):
            lemma = replace(lemma, solve_for=chain.subject_of(rivals[0]))
        replaced += [(rival, lemma) for rival in rivals]
        lemmas.insert(lemmas.index(rivals[0]) if rivals else len(lemmas), lemma)
        lemmas = [k for k in lemmas if k not in rivals]
    known = chain.parameters
    if known is not None:
        own = {s for lemma in chain.lemmas for s in lemma.symbols}
        known |= {s for lemma in given for s in lemma.right.free_symbols} - own
    return replace(chain, lemmas=tuple(lemmas), parameters=known), replaced


def _derived(
    source: ChainSource, chain: LemmaChain, reader: Reader, in_full: bool = True
) -> Derived:
    """With the values put in. One for a quantity, such as beta, takes the place of its lemma."""
    values = reader.values
    lemmas = [k for k in chain.lemmas if chain.subject_of(k) not in values]
    inside = {s for value in values.values() for s in value.free_symbols}
    chain = replace(
        chain,
        lemmas=tuple(k.map(reader.settled) for k in lemmas),
        parameters=None if chain.parameters is None else chain.parameters | inside,
        assumed=tuple(reader.settled_relations(chain.assumed)),
        limits=tuple(reader.settled_relations(chain.limits)),
        values=values,
    )
    if len(chain.variables) > MAX_VARIABLES or len(chain.open_parameters) > MAX_PARAMETERS:
        raise InputError(
            f"a chain may hold at most {MAX_VARIABLES} variables and {MAX_PARAMETERS} parameters"
        )
    source = replace(source, at={x: reader.settled(value) for x, value in source.at.items()})
    source = replace(source, spellings={**reader.notation.spellings, **source.spellings})
    return Derived(source, chain, routes_of(chain, in_full))
