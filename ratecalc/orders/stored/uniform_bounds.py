"""Replays the certificate of a bound for all parameters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sympy

from ratecalc.orders.algebra.assumptions import Relation
from ratecalc.orders.problem import Problem
from ratecalc.orders.proof.checker import InvalidCertificate
from ratecalc.orders.proof.uniform_certificate import Cover, Elimination, Link, Row, Step
from ratecalc.orders.proof.uniform_checker import rows_left
from ratecalc.orders.tail_bounds import TailAnswer, exact_size
from ratecalc.orders.uniform.answer import cases_at
from ratecalc.orders.uniform.branch import checked_branch, facts_about
from ratecalc.orders.uniform.case import BranchProof, UniformCase
from ratecalc.orders.uniform.facts import Facts

from .decoding import Decoder, expression, require


def replay_uniform(
    problem: Problem,
    assumed: Sequence[Relation],
    cases: Sequence[Any],
    decoder: Decoder,
    within: sympy.Basic = sympy.true,
    tail: TailAnswer | None = None,
) -> None:
    """Raises unless the cases for the sample's exponents are those that their certificate gives.

    `within` is a condition that every case carries besides its own. With a `tail`, the problem is
    the one in its logs.
    """
    applying = [c for c in cases if any(decoder.holds(part["when"]) for part in c["certificate"])]
    require(applying, "some values of the exponents have no proof")
    branches = decoder.first_that_applies(applying[0]["certificate"])["branches"]

    def replay(
        rows: Sequence[Row], variables: Sequence[sympy.Symbol], facts: Facts, _: bool
    ) -> BranchProof:
        own = [(row.monomial, row.is_term) for row in rows]
        for branch in branches:
            theirs = [(decoder.monomial(row["monomial"]), row["term"]) for row in branch["rows"]]
            if {*theirs} == {*own} and len(theirs) == len(own):
                return _branch(
                    [rows[own.index(row)] for row in theirs], variables, facts, branch, decoder
                )
        raise InvalidCertificate("it is for another bound")

    found = cases_at(problem, assumed, decoder.sample, prover=replay)
    if tail:
        found = tuple(tail.in_full(tail.logs.weakened(case)) for case in found)
        for case in (case for case in applying if "minimum" in case):
            exact = exact_size(tail.logs, assumed)
            require(exact and decoder.same(case["minimum"], exact.value), "the exact value differs")
    found = tuple(replace(case, when=sympy.And(within, case.when)) for case in found)
    require(len(found) == len(applying), "a case is missing")
    for case in applying:
        require(
            any(_states(case, own, decoder) for own in found),
            "the answer is not the one that is proved",
        )


def _branch(
    rows: Sequence[Row],
    variables: Sequence[sympy.Symbol],
    assumed: Facts,
    stored: Any,
    decoder: Decoder,
) -> BranchProof:
    steps = tuple(_step(step, decoder) for step in stored["steps"])
    covers = {
        int(index): Cover(*(decoder.weights(cover[key], "monomial") for key in ("shares", "facts")))
        for index, cover in stored["covers"].items()
    }
    # The facts and conditions are drawn afresh, so that the file can't assume what it likes.
    _, conditions, known = facts_about(rows, rows_left(rows, steps, decoder.sample.sign), assumed)
    terms = tuple(map(decoder.monomial, stored["terms"]))
    return checked_branch(
        Elimination(tuple(rows), steps, terms, tuple(conditions), covers), variables, known
    )


def _step(stored: Any, decoder: Decoder) -> Step:
    solved, ends = (
        {int(index): decoder.monomial(row) for index, row in stored[key].items()}
        for key in ("solved", "ends")
    )
    links = [
        Link(rising, falling, *(None if part is None else decoder.monomial(part) for part in parts))
        for rising, falling, *parts in stored["links"]
    ]
    return Step(expression(stored["variable"]), solved, ends, tuple(links))


def _states(stored: Any, case: UniformCase, decoder: Decoder) -> bool:
    """Whether the stored case claims what was proved, and under the same condition."""
    if (stored["outcome"], {*stored["choice"]}) != (case.outcome, {*case.choice}):
        return False
    conditions = [part for part in sympy.And.make_args(expression(stored["when"])) if part.args]
    needed = [part for part in sympy.And.make_args(case.when) if part.args]
    matches = [
        (given, part) for given in conditions for part in needed if decoder.same(given, part)
    ]
    on_exponents = {*conditions} - {given for given, _ in matches}
    factors = stored["factors"]
    return (
        {part for _, part in matches} == {*needed}
        and all(decoder.same(stored["choice"][name], value) for name, value in case.choice.items())
        and (case.bound is None or decoder.same(stored["bound"], case.bound))
        and all(map(decoder.holds, on_exponents))
        and (not stored["exact"] or case.is_exact)
        and (factors is None or not case.depends_on)
        and (factors is None or (factors["lower"] >= case.lower and factors["upper"] >= case.upper))
    )
