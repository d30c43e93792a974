"""`check result.json`: reads a stored result, and has each of its certificates verified again."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import sympy

from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.aliases import replaced
from ratecalc.formulas.parser import parse
from ratecalc.formulas.printing import plain
from ratecalc.formulas.size_limits import substitute
from ratecalc.orders.algebra.assumptions import Assumptions
from ratecalc.orders.inputs import growing
from ratecalc.orders.invert import as_constraint
from ratecalc.orders.problem import Constraint, Problem
from ratecalc.orders.proof.checker import InvalidCertificate
from ratecalc.orders.scales.irrational import with_irrational_exponents
from ratecalc.orders.solve.case import CALCULUS_KINDS
from ratecalc.orders.tail_bounds import reduced_tail, typed_bases
from ratecalc.orders.uniform.answer import NO_LARGE, exponent_assumptions
from ratecalc.result import Result, seal_of

from .claims import replay_link
from .decoding import (
    as_uniform,
    expression,
    formula,
    in_every_regime,
    relations,
    require,
    with_aliases,
)
from .rates import replay_rate
from .uniform_bounds import replay_uniform

MAX_BYTES = 50_000_000
_MALFORMED = (KeyError, IndexError, TypeError, ValueError, AttributeError, ZeroDivisionError)
"""What a certificate of the wrong shape raises, as it is read or checked."""


@dataclass(frozen=True)
class Replayed:
    claim: str
    objection: str = ""
    """Why the certificate was rejected, if it was."""

    @property
    def verdict(self) -> str:
        return "fails" if self.objection else "holds"


@dataclass(frozen=True)
class Rechecked(Result):
    """The answer of `check` on a stored result. `fails` means that a certificate was rejected."""

    claims: tuple[Replayed, ...]
    has_more: bool = False
    """Whether the file also holds findings that no certificate covers."""

    @property
    def verdict(self) -> str:
        return "fails" if any(claim.objection for claim in self.claims) else "holds"


def recheck(file: str | os.PathLike[str]) -> Rechecked:
    stored = _load(Path(file))
    try:
        replays = list(_replays(stored))
    except (InvalidCertificate, *_MALFORMED) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"{file} is not a result of ratecalc: its question can't be read"
        ) from None
    if not replays:
        raise InputError(
            f"{file} holds no certificate that check reads: it verifies the results of balance, "
            "invert and a claim that holds"
        )
    is_edited = stored.get("seal", seal_of(stored)) != seal_of(stored)
    edited = "its steps follow, but the file was changed after it was written" * is_edited
    claims = tuple(Replayed(claim, _objection(run) or edited) for claim, run in replays)
    return Rechecked(claims, bool(stored.get("cases") or stored.get("least")))


def _load(file: Path) -> dict[str, Any]:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{file} is past the size limit of {MAX_BYTES // 10**6} MB")
        stored = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"{file} can't be read: {error.strerror}") from None
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{file} is not JSON: {error}") from None
    if not isinstance(stored, dict) or stored.get("schema") != 1:
        raise InputError(f"{file} is not a JSON result of ratecalc with schema 1")
    return stored


def _objection(replay: Callable[[], None]) -> str:
    try:
        replay()
    except (InvalidCertificate, Undecided, InputError) as error:
        return str(error)
    except _MALFORMED:
        return "the certificate is malformed"
    return ""


def _replays(stored: dict[str, Any]) -> Iterator[tuple[str, Callable[[], None]]]:
    """Each thing that the result claims, with the way to verify it."""
    if "claims" in stored:  # a draft
        for claim in stored["claims"]:
            if claim["verdict"] != "holds":
                why = f"it has no certificate, as its verdict was {claim['verdict']}"
                yield str(claim["claim"]), partial(require, False, why)
            yield from _replays(claim)
        return
    for link in stored.get("certificate") or ():
        sides = [plain(formula(link[side])) for side in ("left", "right")]
        yield f" {link['operator']} ".join(sides), partial(replay_link, stored, link)
    is_tuned = {"formula", "over"} <= stored.keys()
    if not (is_tuned and (stored.get("cases") or stored.get("uniform"))):
        return
    values = {expression(name): formula(value) for name, value in stored["set"].items()}
    assumed = relations(stored.get("assume", ()), values)
    given = formula(stored["formula"]["python"], values)
    names = [*stored["over"], *([stored["for"]] if "for" in stored else [])]
    variables = tuple(map(sympy.Symbol, names))
    limits = (
        Constraint(a, b, sign == "=") for a, sign, b in relations(stored.get("subject_to", ()))
    )
    problem = Problem(given, variables, NO_LARGE, tuple(limits))
    subject = f"the minimum of {plain(given)} over {', '.join(names)}"
    cases = [  # with no proof of a rate, `certificate` repeats that of the minimum
        case | {"certificate": []}
        if case["certificate"] == [case.get("minimum_certificate")]
        else case
        for case in stored.get("cases") or ()
    ]
    stored = stored | {"cases": cases}
    kinds = {case.get("minimum_certificate", {}).get("kind") for case in cases}
    if by_calculus := kinds.intersection(CALCULUS_KINDS):
        from .minima import replay_minima

        if stored.get("uniform") == [*map(as_uniform, cases)]:
            stored = stored | {"uniform": None}
        what = "the expansion of" if "expansion" in by_calculus else "the value of"
        yield f"{what} {subject}", partial(_in_its_limit, replay_minima, problem, assumed, stored)
    if cases and (not by_calculus or any(case["certificate"] for case in cases)):
        claim = f"the order of {subject}, as {stored['large']} grows"
        yield claim, partial(_in_its_limit, _replay_rates, problem, assumed, stored)
    within = sympy.true
    if "for" in stored:
        target = formula(stored["target"]["python"], values)
        subject = f"the least {stored['for']} with {plain(given)} <= {plain(target)}"
        problem, within = as_constraint(problem, target)
    claim = f"{subject}, for all values of the parameters"
    if stored.get("tail"):
        bases = [substitute(b, values) for b in typed_bases(formula(stored["formula"]["python"]))]
        yield claim, partial(_replay_tail, problem, assumed, bases, stored, within)
    elif stored.get("uniform"):
        replay = partial(replay_uniform, problem, assumed, stored["uniform"], within=within)
        yield claim, partial(in_every_regime, replay, exponent_assumptions(problem, assumed))


def _replay_tail(
    problem: Problem,
    assumed: tuple[Any, ...],
    bases: list[sympy.Expr],
    stored: dict[str, Any],
    within: sympy.Basic,
) -> None:
    """Logs are taken afresh, and the certificate is for what they give."""
    tail = reduced_tail(problem, assumed, bases, stored["tail"]["minimised_first"])
    reduced, assumed = tail.logs.problem, tail.logs.given(assumed)
    replay = partial(replay_uniform, reduced, assumed, stored["uniform"], within=within, tail=tail)
    in_every_regime(replay, exponent_assumptions(reduced, assumed))


def _in_its_limit(
    replay: Callable[..., None], problem: Problem, assumed: tuple[Any, ...], stored: dict[str, Any]
) -> None:
    if (typed := stored["large"]) is None:
        return replay(problem, assumed, stored)
    large, values = growing(sympy.Symbol(typed) if typed.isidentifier() else parse(typed))

    def rewritten(side: sympy.Expr) -> sympy.Expr:
        return replaced(side, *next(iter(values.items()))) if values else side

    limits = tuple(c.map(rewritten) for c in problem.constraints)
    with with_aliases(values):
        return replay(
            Problem(rewritten(problem.formula), problem.variables, large, limits), assumed, stored
        )


def _replay_rates(problem: Problem, assumed: tuple[Any, ...], stored: dict[str, Any]) -> None:
    sides = [*problem.expressions, *(side for left, _, right in assumed for side in (left, right))]
    parameters = {symbol for side in sides for symbol in side.free_symbols} - problem.varying
    assumptions = Assumptions.of(parameters, assumed, problem.positive_constants, sides)
    if (wider := with_irrational_exponents(assumptions, problem)) != assumptions:
        with suppress(InvalidCertificate, Undecided):
            in_every_regime(partial(replay_rate, problem, stored["cases"]), wider)
            return
    try:
        in_every_regime(partial(replay_rate, problem, stored["cases"]), assumptions)
    except InvalidCertificate as error:
        if "assume" in stored:
            raise
        raise InvalidCertificate(
            f"{error}. The file does not record any constraints or assumptions; if there were "
            "some, write it again with this release"
        ) from None
