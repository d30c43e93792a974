"""What `balance` reports of a regime, in a form that the page can restate at the sliders' values.

Every row, word and sign is taken from the report, so that the two say the same. A formula that
holds a parameter also gets its tree, and statement.js writes that with the values put in.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import sympy

from ratecalc.errors import Undecided
from ratecalc.orders.algebra.factored_constants import product
from ratecalc.orders.algebra.order import Order
from ratecalc.orders.problem import Problem
from ratecalc.orders.solve.case import Case
from ratecalc.orders.uniform.answer import NO_LARGE
from ratecalc.orders.uniform.case import UniformCase
from ratecalc.render.document import (
    Block,
    Display,
    Line,
    Math,
    Paragraph,
    Tabular,
    flat,
    inlines,
    math,
    say,
)
from ratecalc.render.views.bounds import case as case_view
from ratecalc.render.views.bounds.lemma import bound_of

from . import trees
from .markup import notations

Part: TypeAlias = dict[str, Any]
_SIGNS = [math(sign) for sign in ("=", "~", "~=", "<~", ">~", "<=", ">=")]
_ORDER_OF = math("~").latex


def bare(case: Case, problem: Problem) -> list[Block]:
    """The choice and the rate alone, which is all that a chain claims."""
    if case.rate is None:
        return [say(f"There is no answer: {case.reason or 'the bound has no optimum'}.")]
    label = "for instance" if case.ranges else "choice"
    rows: list[list[Line]] = [[label, case_view.choice(x, case)] for x in problem.variables]
    return [Tabular([*rows, ["rate", math(case.rate)]])]


def of_uniform(case: UniformCase, variables: Mapping[str, sympy.Symbol]) -> dict[str, Any]:
    """As `of_case`. With every value put in it would be numbers, so it stays in symbols."""
    choices = (math(variables[name], "=", value) for name, value in case.choice.items())
    rows = [{"label": "choice", "lead": "", "parts": [notations(each)]} for each in choices]
    label, sign = ("minimum", "=") if case.is_exact else ("minimum, up to a factor", "~")
    lead = r"\text{minimum}" + math(sign).latex
    last = {"label": label, "lead": lead, "parts": [notations(bound_of(case))]}
    return {"rows": [*rows, last], "remarks": []}


def of_case(case: Case, problem: Problem, is_derived: bool) -> dict[str, Any]:
    """`rows` of the report's table, each with its `lead` in LaTeX, and the `remarks` below it."""
    less = ""
    if case.reducible and not case.minimum:
        case, problem, less = case.reducible, problem.reducible, ", less the constant term"
    known = {} if problem.large == NO_LARGE else dict(_with_parameters(case, problem))
    table, *remarks = bare(case, problem) if is_derived else case_view.blocks(case, problem, False)
    assert isinstance(table, Tabular), "the report of an optimum opens with its table"
    if not (is_derived or case.has_constant_rate):  # leading constants stand with the regime
        remarks = case_view.blocks(replace(case, constants=None), problem, explain=False)[1:]
    leads = {"choice": "", "rate": rf"\text{{rate{less}}}{_ORDER_OF}"}
    rows = [
        {
            "label": f"rate{less}" if label == "rate" else label,
            "lead": leads.get(str(label), rf"\text{{{label} }} "),
            "parts": _parts(line, known),
        }
        for label, line in table.rows
        if label != "binding"
    ]
    lines: list[Line] = [
        [block.formula, block.end] if isinstance(block, Display) else block.line
        for block in remarks
        if isinstance(block, Display | Paragraph)
    ]
    return {"rows": rows, "remarks": [_parts(line, known) for line in lines]}


def _parts(line: Line, known: Mapping[str, Part]) -> list[Part]:
    return [
        {"words": inline} if isinstance(inline, str) else {"sides": _sides(inline, known)}
        for inline in inlines(line)
        if inline
    ]


def _sides(formula: Math, known: Mapping[str, Part]) -> list[Part]:
    """A relation cut at its signs. A side with no tree is shown as the report has it."""
    texts, latex = (
        re.split(f"({'|'.join(re.escape(getattr(sign, key)) for sign in _SIGNS)})", whole)
        for key, whole in (("text", formula.text), ("latex", formula.latex))
    )
    if len(texts) != len(latex):  # a symbol's name holds a sign
        return [notations(formula)]
    return [known.get(side.latex) or notations(side) for side in map(Math, texts, latex)]


def _with_parameters(case: Case, problem: Problem) -> Iterator[tuple[str, Part]]:
    """The trees of the case's formulas, under each way in which the report may write them."""
    large = problem.large
    in_problem = {x for part in problem.expressions for x in part.free_symbols}
    formulas = [*case.example.values(), *case.minimiser.values()]
    for argument in case.certificate[:1]:
        for u, meaning in argument.attained_on.meanings.items():
            formulas += [meaning, argument.certificate.choice[u].as_expression()]
    if case.minimum and case.minimum.remainder is None:
        formulas.append(case.minimum.value)
    if case.limit:
        formulas.append(case.limit.problem.formula)
    if case.constants:
        formulas += [case.constants.rate, *case.constants.approached_at.values()]
        formulas += [
            product(c, case.choice[x].expression) for x, c in case.constants.choice.items()
        ]
    for formula in formulas:
        with contextlib.suppress(Undecided):
            part = {"tree": trees.tree(formula)}
            others = formula.free_symbols - problem.varying
            if others and others <= in_problem:
                yield from (
                    (w.latex, part) for w in (math(formula, large=large), flat(formula, large))
                )
    orders: list[Order | None] = [case.rate, *case.choice.values()]
    for span in case.ranges.values():
        orders += [span.low, span.high, *span.provided.values()]
    for order in filter(None, orders):
        yield math(order).latex, {"exponents": trees.order(order)["exponents"]}
