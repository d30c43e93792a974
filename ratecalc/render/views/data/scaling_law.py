"""The report on a law in two sizes, as a document and as JSON."""

from __future__ import annotations

from typing import Any

from ratecalc.curves.regression import IntervalEstimate
from ratecalc.curves.two_sizes import FLOPS, Optimum, ScalingLaw
from ratecalc.render.document import (
    Block,
    Display,
    Heading,
    Inline,
    Line,
    Math,
    Tabular,
    decimal,
    listed,
    say,
)

from .slope import estimate_json, estimated

_BASES = {
    "seeds": "Intervals leave out one seed at a time, so a seed's runs may share data.",
    "repeats": "Intervals take every row as an independent run.",
    "residuals": "Intervals take every row as an independent run.",
}


def document(result: ScalingLaw, explain: bool) -> list[Block]:
    rows: list[list[Line]] = [
        [name, estimated(found) if found.interval else [decimal(found.value, 8), ", as given"]]
        for name, found in numbers(result)
    ]
    blocks: list[Block] = [
        Heading("Law of {} in {} and {}".format(result.y, *result.sizes)),
        say("The fitted law", renamings(result), " is"),
        Display(law(result)),
        say("Its numbers, as ", form(result), ":"),
        Tabular(rows),
        say(evidence(result)),
        *[method()] * explain,
    ]
    for optimum in filter(None, (result.best_size, result.split)):
        blocks += [
            say("This proves the ", question(optimum), ", if the law holds:"),
            Tabular([[command(result, optimum)]]),
            Tabular([[name, estimated(found)] for name, found in exponents(result, optimum)]),
        ]
    if not (result.best_size or result.split):
        blocks.append(say("The sizes do not clearly trade off, so there is no best split."))
    return blocks


def command(result: ScalingLaw, optimum: Optimum) -> str:
    constraint = f' --subject-to "{optimum.subject_to}"' if optimum.subject_to else ""
    over = ",".join(optimum.over)
    return f'ratecalc balance "{result.formula}" --over {over}{constraint} --large {optimum.large}'


def _symbol(name: str) -> Math:
    return Math(name, name)


def renamings(result: ScalingLaw) -> list[Inline]:
    pairs = zip(result.symbols, result.sizes, strict=True)
    renamed: list[Line] = [[_symbol(each), f" for {name}"] for each, name in pairs if each != name]
    return [", with ", *listed(renamed), ","] if renamed else []


def law(result: ScalingLaw) -> Math:
    floor, a, p, q, b, s = (each.value for each in result.parameters.values())
    x, n = result.symbols

    def power(base: str, exponent: float) -> str:
        return rf"\,{base}^{{{decimal(exponent).latex}}}" * bool(exponent)

    terms = [decimal(b).latex + power(x, -s), decimal(a).latex + power(x, p) + power(n, -q)]
    return Math(result.formula, " + ".join([decimal(floor).latex] * bool(floor) + terms))


def form(result: ScalingLaw) -> Math:
    x, n = result.symbols
    text, latex = (f" {x}^p", f"{x}^{{p}}") if result.form == "coupled" else ("", "")
    return Math(
        f"floor + b {x}^(-s) + a{text} {n}^(-q)",
        rf"\mathrm{{floor}} + b\,{x}^{{-s}} + a\,{latex}{n}^{{-q}}",
    )


def numbers(result: ScalingLaw) -> list[tuple[Line, IntervalEstimate]]:
    names = "floor", "b", "s", "a", *"p" * (result.form == "coupled"), "q"
    return [(name if name == "floor" else _symbol(name), result.parameters[name]) for name in names]


def evidence(result: ScalingLaw) -> list[Inline]:
    return [*_choice_of_form(result), f" {_fit(result)} {_BASES[result.law.basis]}"]


def _choice_of_form(result: ScalingLaw) -> list[Inline]:
    x, n = map(_symbol, result.symbols)
    if result.form == "coupled":
        return ["The sizes are coupled: a sum of a power of each fits clearly worse."]
    power = estimated(result.coupling, lambda value: decimal(value, 2))
    return ["A power of ", x, " in the term of ", n, " fits no clearly better (", *power, ")."]


def _fit(result: ScalingLaw) -> str:
    fit = result.law
    noise = f", where noise alone gives {100 * fit.noise:.2g}%" if fit.noise else ""
    finding = {
        True: "No systematic departure is found.",
        False: "That is more than noise, so the law is approximate and the intervals are widened.",
        None: "There are too few pairs to test the form.",
    }[fit.holds]
    return (
        f"Over {len(fit.pairs)} pairs of sizes the law is off by {100 * fit.misfit:.2g}% "
        f"(root mean square){noise}. {finding}"
    )


def question(optimum: Optimum) -> list[Inline]:
    if optimum.subject_to is None:
        return ["best ", _symbol(optimum.over[0]), " as ", _symbol(optimum.large), " grows"]
    x, n = optimum.over
    return ["best split of compute ", Math(f"C = {FLOPS} {x} {n}", f"C = {FLOPS}{x}{n}")]


def exponents(result: ScalingLaw, optimum: Optimum) -> list[tuple[list[Inline], IntervalEstimate]]:
    excess = result.y + " above the floor" * bool(result.parameters["floor"].value)
    subjects: list[Inline] = [*map(_symbol, optimum.over), excess]
    return [
        (["power of ", _symbol(optimum.large), " in ", subject], exponent)
        for subject, exponent in zip(
            subjects, (*optimum.exponents, optimum.error_exponent), strict=True
        )
    ]


def method() -> Block:
    return say(
        "The law is fitted by least squares on the log of the error, from several starts. The "
        "coupled form is tried for each size, and kept if an F test at 0.5% prefers it. Intervals "
        "are Student's t on the jackknife's standard errors, for the logs of a and b, and take the "
        f"form for granted. The {FLOPS} in compute is a transformer's count of operations for each "
        "parameter and token, and no power depends on it."
    )


def as_json(result: ScalingLaw) -> dict[str, Any]:
    fit = result.law
    return {
        "x": list(result.sizes),
        "y": result.y,
        "symbols": list(result.symbols),
        "form": result.form,
        "law": result.formula,
        "parameters": {name: estimate_json(each) for name, each in result.parameters.items()},
        "coupling": estimate_json(result.coupling),
        "interval_from": fit.basis,
        "misfit": fit.misfit,
        "noise": fit.noise,
        "holds": fit.holds,
        "best_size": _optimum_json(result, result.best_size),
        "split": _optimum_json(result, result.split),
        "warnings": list(result.warnings),
        "notes": list(result.notes),
        "points": [
            {"x": pair.tolist(), "error": float(error), "fitted": float(fitted)}
            for pair, error, fitted in zip(
                fit.pairs, fit.cell_errors, fit.fitted(*fit.pairs.T), strict=True
            )
        ],
    }


def _optimum_json(result: ScalingLaw, optimum: Optimum | None) -> dict[str, Any] | None:
    if optimum is None:
        return None
    return {
        "command": command(result, optimum),
        "exponents": dict(zip(optimum.over, map(estimate_json, optimum.exponents), strict=True)),
        "error_exponent": estimate_json(optimum.error_exponent),
    }
