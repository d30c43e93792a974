"""Presents the verdict on a claim."""

from __future__ import annotations

from typing import Any

import sympy

from ratecalc.errors import with_flags
from ratecalc.formulas.evaluate import value_at
from ratecalc.formulas.parser import ClaimLink
from ratecalc.orders.algebra.growth import growth_expression
from ratecalc.orders.check import Checked
from ratecalc.orders.claims.counterexample import T
from ratecalc.orders.claims.decision import Fails
from ratecalc.orders.claims.finding import Finding, Obligation
from ratecalc.orders.claims.repair import Repair
from ratecalc.render import json_values
from ratecalc.render.document import (
    Block,
    Display,
    Inline,
    Line,
    Math,
    Tabular,
    decimal,
    listed,
    math,
    say,
)
from ratecalc.render.prose import relation, sentence, settings
from ratecalc.render.views.bounds import reading
from ratecalc.render.views.bounds.proof_text import number

from . import claim_json, claim_proof


def document(result: Checked, explain: bool) -> list[Block]:
    setting = result.setting
    given = [*settings(result.values), *map(relation, result.assumed)]
    limits = [relation(constraint.relation) for constraint in setting.constraints]
    constants = sorted(setting.constants, key=str)
    opening = say(
        "The claim",
        [", with ", *listed(given)] if given else "",
        [", for any fixed ", *listed(map(math, constants))] if constants else "",
        [", at ", *listed(settings(setting.chosen))] if setting.chosen else "",
        [", with the left side minimised over ", *listed(map(math, setting.tuned))]
        * bool(setting.tuned),
        [", subject to ", *listed(limits)] if limits else "",
        ":",
    )
    blocks: list[Block] = [opening]
    for link, finding in zip(result.links, result.findings, strict=True):
        notes = reading.blocks(result.reading) if link is result.links[0] else []
        blocks += [Display(stated(link)), *notes, *verdict(finding)]
        if explain and finding.verdict == "holds":
            blocks += claim_proof.proof(finding)
    problems = [finding.problem for finding in result.findings if finding.problem]
    failed = [finding for finding in result.findings if finding.verdict != "holds"]
    conventions = [relation(c.relation) for problem in problems for c in problem.conventions]
    conventions += [math(c, ">", 0) for finding in failed for c in finding.conventions]
    return blocks + sentence("Conventions: ", [*dict.fromkeys(conventions), "symbols are positive"])


def stated(link: ClaimLink) -> Math:
    return math(link.left, link.operator, link.right)


def verdict(finding: Finding) -> list[Block]:
    if finding.reason:
        return [say(f"Undecided: {with_flags(finding.reason)}.")]
    if finding.failure:
        return _failure(finding, *finding.failure)
    where = listed(math(convention, ">", 0) for convention in finding.conventions)
    holds: list[Inline] = ["It holds", " up to logs" * finding.link.up_to_logs]
    holds += [" where ", *where] if where else []
    constants = [c for c in (finding.constant(), finding.constant("converse")) if c is not None]
    symbols = sympy.Add(*constants).free_symbols
    for claim in (part.claim for part in finding.growth):
        sides = (claim.tuned, claim.other, *claim.gaps, *claim.positive)
        symbols |= {s for side in sides for s in side.free_symbols} - {claim.x, *claim.free}
    if held := listed(map(math, sorted(symbols, key=str))):
        return [say(holds, ", with a constant that depends only on ", held, ".")]
    if "~" not in finding.link.operator or finding.link.up_to_logs or finding.growth:
        return [say(holds, ".")]
    if len(constants) == 1:
        return [say(holds, ", and the constant ", number(constants[0]), " works.")]
    first: Line = [": the left side is at most ", number(constants[0]), " times the right, and "]
    return [say(holds, first, "the right at most ", number(constants[1]), " times the left.")]


def _failure(finding: Finding, need: Obligation, failure: Fails) -> list[Block]:
    found, claim = failure.counterexample, failure.claim
    t = sympy.Symbol(next(n for n in ("t", "s", "tau", "t_0") if n not in map(str, claim.symbols)))
    is_turned = need.role == "converse" or (need.role == "claim" and ">" in finding.link.operator)
    names = ["left", "right"]
    opening: list[Inline] = ["It fails."]
    if need.role == "constraint":
        opening = ["It fails: the choice breaks ", math(claim.left, "<=", claim.right), "."]
    elif need.role == "feasible":
        opening = ["It fails: for some values, no choice meets the constraints."]
    elif need.case and need.case.bound is not None:
        is_exact = need.case.is_exact or need.case.bound == 0
        names[0] = "minimum" if is_exact else "order of the minimum"
        if need.test:
            names[0] = "ceiling on the minimum" if is_turned else "floor on the minimum"
        least = math(need.case.bound)
        opening += [" The minimum is ", "" if is_exact else "of order ", least, "."]
    small, large = names[:: -1 if is_turned else 1]
    if found.growth is not None:
        family = listed(math(x, "=", v.xreplace({T: t}), large=t) for x, v in found.family.items())
        growth = math(_with_plain_powers(growth_expression(found.growth)).xreplace({T: t}), large=t)
        ratio = f"{small} over {large}".replace("order of the ", "")
        how = "faster than" if found.is_faster else "like"
        opening += [" With ", *family, f", {ratio} grows {how} ", growth, " as ", math(t), " does."]
    blocks: list[Block] = [say(opening, " For instance:" if found.row else "")]
    if found.row:
        columns: dict[Inline, Inline] = {math(x): _value(v) for x, v in found.row.values.items()}
        sides = [decimal(found.row.left, 6), decimal(found.row.right, 6)][:: -1 if is_turned else 1]
        labels, cells = ([], []) if need.role == "feasible" else (names, sides)
        blocks.append(Tabular([[*columns.values(), *cells]], header=[*columns, *labels]))
    return blocks + [say(_repair(repair, large)) for repair in finding.repairs]


def _with_plain_powers(growth: sympy.Expr) -> sympy.Expr:
    """2^t for exp(log(2) t)."""
    powers = {
        power: log.args[0] ** (power.args[0] / log)
        for power in growth.atoms(sympy.exp)
        for log in sympy.Mul.make_args(power.args[0])
        if isinstance(log, sympy.log) and log.is_number
    }
    return growth.xreplace(powers)


def _value(value: sympy.Expr) -> Math:
    """Exact, since a rounded value may break an assumption. Round numbers are short anyway."""
    short = decimal(value_at(value, {}), 6)
    is_exact = value.is_Rational and sympy.Rational(short.text) == value
    return short if is_exact and len(short.text) <= len(math(value).text) + 2 else math(value)


def _repair(repair: Repair, side: str) -> list[Inline]:
    if repair.constants:
        flag = with_flags("`constant`") + " " + ",".join(x.name for x in repair.constants)
        names = listed(map(math, repair.constants))
        return ["It holds with a constant that depends on ", *names, f" ({flag})."]
    if repair.right is None:
        return ["It holds if ", *listed(map(relation, repair.assumed)), "."]
    return [f"It holds with the {side} side ", math(repair.right), "."]


def as_json(result: Checked) -> dict[str, Any]:
    expression, setting = json_values.expression, result.setting
    links = [claim_json.as_json(finding) for finding in result.findings]
    decisive = next((link for link in links if link["verdict"] == result.verdict), links[0])
    content = {
        "verdict": result.verdict,
        "claim": " and ".join(stated(link).text for link in result.links),
        **json_values.question(setting.assumed, setting.constraints),
        "constants": sorted(x.name for x in setting.constants),
        "over": [x.name for x in setting.tuned],
        "at": {x.name: expression(value) for x, value in (setting.chosen or {}).items()},
    }
    if result.verdict == "holds":
        return content | {"certificate": links}
    return (
        content
        | {key: decisive.get(key) for key in ("counterexample", "repairs")}
        | {"links": links}
    )
