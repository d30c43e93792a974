"""The report of a search for the best W."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import sympy

from ratecalc.curves.slope import TOLERANCE
from ratecalc.curves.two_terms import TwoTerms
from ratecalc.render.document import (
    Block,
    Display,
    Heading,
    Line,
    Math,
    Tabular,
    decimal,
    math,
    say,
)
from ratecalc.render.views.data.slope import estimate_json, estimated

from .method import method, setting
from .phrases import (
    divergences,
    equation,
    exclusion,
    fits_json,
    fixed,
    point_cells,
    point_header,
    power_of_n,
    scientific,
    stored_in,
)

if TYPE_CHECKING:
    from ratecalc.networks.experiment.best_size import BestSize, RiskValley

_W, _N = math(sympy.Symbol("W")), math(sympy.Symbol("n"))
_METHOD = (
    "At each sample size the search moves along budgets in steps of about 1.4, until the loss on "
    "held-out noisy data rises on both sides of its least. The best size is interpolated between "
    "the steps, and its intervals leave out one seed at a time. Degrees of freedom are measured by "
    "how far the training loss lies below the risk; least squares has one for each parameter, and "
    "early stopping has fewer."
)


def document(result: BestSize, explain: bool) -> list[Block]:
    settings = result.settings
    r, d = equation("r", settings.r), equation("d", settings.d)
    fits = f": {settings.seeds} fits of each network, seed {settings.seed}"
    header: list[Line] = [_N, "best size (95%)", "excess risk", "freedom / size"]
    every: list[list[Line]] = [[str(p.n), *point_cells(result, p)] for p in result.curve]
    return [
        Heading(["The best size for ", r, ", ", d, fits]),
        *setting(result),
        Tabular([_row(valley) for valley in result.valleys], header),
        Tabular(_powers(result)),
        say(f"Verdict: {result.verdict}. ", _reason(result)),
        say(_oversized(result)),
        *_law(result),
        *divergences(result),
        *([Tabular(every, [_N, *point_header(result)]), *method(result), say(_METHOD)] * explain),
        stored_in(result.folder),
    ]


def _row(valley: RiskValley) -> list[Line]:
    best = valley.found.best
    span = "{:.0f} to {:.0f}".format(*best.interval) if best.interval else "no minimum"
    size, risk = f"{best.value:.0f} ({span})", scientific(valley.chosen.excess_risk)
    return [str(valley.chosen.n), size, risk, f"{valley.freedom:.2f}"]


def _powers(result: BestSize) -> list[list[Line]]:
    exponent, risk, prediction = result.best.exponent, result.risk_slope, result.prediction
    low, high = map(fixed, risk.interval)
    return [
        ["power in the best size", estimated(exponent, fixed) if exponent else "not found"],
        ["prescribed", [fixed(result.predicted), ", from ", power_of_n(prediction.size_power)]],
        ["slope of its risk", [fixed(risk.estimate), ", 95% interval ", low, " to ", high]],
        ["predicted", [fixed(float(prediction.power)), ", from ", power_of_n(prediction.power)]],
    ]


def _reason(result: BestSize) -> str:
    if why := result.best.why_no_exponent:
        return f"There is no power to test, since {why}."
    reason = {
        "confirmed": f"The whole interval lies within {TOLERANCE} of the prescribed power.",
        "inconclusive": f"The interval reaches both within and beyond {TOLERANCE} of the "
        "prescribed power; more --seeds or a wider range of --sizes may settle it.",
    }.get(
        result.verdict,
        f"The best size grows {result.verdict} than prescribed: the interval excludes that "
        f"power, and the estimate is over {TOLERANCE} from it.",
    )
    left_out = result.best.unbracketed
    reason += exclusion(result.verdict, result.excludes_prediction, "the prescribed power")
    return reason + f" Left out: {left_out}." * bool(left_out)


def _oversized(result: BestSize) -> str:
    flat = [v for v in result.valleys if v.found.minimum in ("at_largest", "flat_above")]
    if flat:
        sizes = ", ".join(str(valley.chosen.n) for valley in flat)
        return f"At n = {sizes}, the larger networks that were tried do not clearly do worse."
    sizes, risks = (
        _span([getattr(v.largest, name) / getattr(v.chosen, name) for v in result.valleys])
        for name in ("parameters", "excess_risk")
    )
    return (
        f"An oversized network does worse at every sample size. The largest tried has {sizes} "
        f"times the parameters of the best, and {risks} times its excess risk."
    )


def _span(ratios: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{ratio:.1f}" for ratio in (min(ratios), max(ratios))))


def _law(result: BestSize) -> list[Block]:
    law, free = result.law, result.free_law
    if law is None or free is None:
        return []
    noise = f", where noise alone gives {law.noise:.0%}" if law.noise else ""
    return [
        say("With ", _W, " the count of parameters, the theorem's two terms fit the risks as"),
        Display(_formula(law)),
        say(
            f"That is off by {law.misfit:.0%} (root mean square){noise}. With the second term's ",
            ["power fitted (", *estimated(free.parameters["s"], fixed), "), "],
            f"it is off by {free.misfit:.0%}.",
        ),
    ]


def _formula(law: TwoTerms) -> Math:
    """Its plain text is a formula that `balance` reads."""
    a, b, s = (decimal(law.parameters[name].value) for name in "abs")
    return Math(
        f"{a.text}*W/n + {b.text}*W^(-{s.text})",
        rf"{a.latex}\,\frac{{W}}{{n}} + {b.latex}\,W^{{-{s.latex}}}",
    )


def as_json(result: BestSize) -> dict[str, Any]:
    risk = result.risk_slope
    return {
        "predicted": result.predicted,
        "slope": result.slope,
        "interval": result.interval and list(result.interval),
        "verdict": result.verdict,
        "excludes_prediction": result.excludes_prediction,
        "tolerance": TOLERANCE,
        "best": [
            {
                "n": valley.chosen.n,
                "minimum": valley.found.minimum,
                "size": estimate_json(valley.found.best),
                "network": asdict(valley.chosen),
                "freedom": valley.freedom,
            }
            for valley in result.valleys
        ],
        "risk": {
            "predicted": float(result.prediction.power),
            "slope": risk.estimate,
            "interval": list(risk.interval),
        },
        "law": result.law and _law_json(result.law),
        "free_law": result.free_law and _law_json(result.free_law),
        **fits_json(result),
    }


def _law_json(law: TwoTerms) -> dict[str, Any]:
    numbers = {name: estimate_json(law.parameters[name]) for name in "abs"}
    return {"formula": _formula(law).text, **numbers, "misfit": law.misfit, "holds": law.holds}
