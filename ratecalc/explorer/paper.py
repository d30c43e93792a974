"""The model of the page for the paper's bound."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sympy

from ratecalc.errors import InputError
from ratecalc.formulas.numbers import Number
from ratecalc.render.document import Display, Inline, Line, math, say
from ratecalc.render.prose import prose
from ratecalc.render.views.experiments.method import setting
from ratecalc.render.views.experiments.phrases import title
from ratecalc.render.views.theory import derivation
from ratecalc.render.views.theory.optimal import notes
from ratecalc.theory.chains.chain import LEAST_SQUARES_SCALES, SizeRule, slow_rate
from ratecalc.theory.chains.optimal import Optimal, optimal
from ratecalc.theory.design import count_parameters
from ratecalc.theory.explicit.oracle_inequality import trivial_excess
from ratecalc.theory.parameters import RANGES, parameter
from ratecalc.theory.sources import symbols as s

from .controls import (
    SAMPLE_SIZES,
    Limit,
    Menu,
    Slider,
    around,
    between,
    beyond,
    decades,
    starts_of,
    steps,
    written,
)
from .lemmas import LEMMAS_CHART, paper_lemma_data
from .markup import notations, parts
from .model import PageModel, Passage
from .start import Start
from .trees import order, tree

if TYPE_CHECKING:
    from ratecalc.networks import Validation

_SLIDERS = {
    "r": ("smoothness $r$", "2", steps("1/4", 40)),
    "d": ("dimension $d$", "3", steps(1, 50)),
    "beta": (r"variance exponent $\beta$", "1", steps("1/20", 20)),
    "B": ("label bound $B$", "1", decades(-2, 2)),
    "delta": (r"failure probability $\delta$", "0.05", (*decades(-12, -3, [1]), *decades(-2, 0))),
    "n": ("sample size $n$", "1e6", SAMPLE_SIZES),
    "estimation-constant": ("constant $C_1$", "1", decades(-6, 6)),
    "approximation-constant": ("constant $C_2$", "1", decades(-6, 6)),
    "depth-constant": ("depth constant $c$", "1", steps("1/10", 40)),
    "excess": ("target excess risk", "0.01", decades(-9, 0)),
}
_CURVES = ("values", "orders")
_CHARTS: dict[str, Line] = {
    "tradeoff": prose("The trade-off in $W$"),
    "rate": prose("The bound against $n$"),
    "crossovers": "The crossovers",
    "exponent": prose("The exponent over $r$ and $d$"),
    "samples": "Samples for the target",
    "network": "The twin network",
    "lemmas": LEMMAS_CHART,
}
# The trees name a constant as its slider does.
_CONSTANTS = {
    s.C_1: sympy.Symbol("estimation-constant"),
    s.C_2: sympy.Symbol("approximation-constant"),
    s.c: sympy.Symbol("depth-constant"),
}


def paper_model(given: Start, run: str | os.PathLike[str] | None) -> PageModel:
    start = {**given.first, **given.moved}  # no slider's range or start depends on another's
    sweep = None if run is None else _read_sweep(Path(run))
    if sweep:
        measured = {name: getattr(sweep.settings, name) for name in ("r", "d", "B")}
        start = {**measured, "n": sweep.curve[-1].n, **start}
    curves = Menu("curves", "curves against n", str(start.get("curves", "values")), _CURVES)
    controls: list[Slider | Menu] = [*(_slider(name, start) for name in _SLIDERS), curves]
    best = optimal(beta=None)
    return PageModel(
        title="Pairwise learning with deep ReLU networks",
        opening=[
            say(prose(r"With probability $1 - \delta$, the excess risk is at most")),
            Display(derivation.bound(best)),
        ],
        closing=[
            say(
                prose(
                    "The theorem does not give $C_1$, $C_2$ or the $c$ in the depth, so the "
                    r"numbers are a guide, not a guarantee. At $\beta = 1$ both terms carry a "
                    "factor $B^{2}$, which the numbers include. It does not move the best $W$, as "
                    "the target's Hölder norm is taken to be $B$ too. At any other value, $B$ "
                    "stays in the constants. The minimax rate of pointwise regression, "
                ),
                [math(best.minimax), ", and the slow rate, ", math(slow_rate())],
                ", are drawn with constant 1.",
            )
        ],
        controls=controls,
        charts={"sweep": "The stored sweep", **_CHARTS} if sweep else _CHARTS,
        command="ratecalc optimal",
        first=starts_of(controls, start),
        formulas={**_formulas(best), "sweep": sweep and _sweep_data(sweep)},
        notes=[
            _note(best, sympy.Ne(s.beta, 1), {s.beta: sympy.S.Half}),
            _note(best, sympy.Ne(sympy.floor(s.r), s.r), {s.beta: sympy.S.One, s.r: sympy.S.Half}),
            *([_about(sweep)] if sweep else []),
        ],
    )


def _slider(name: str, start: Mapping[str, Number]) -> Slider:
    label, usual, stops = _SLIDERS[name]
    allowed, value = RANGES[name], parameter(name, start.get(name, usual))
    x, high = sympy.Symbol(name), sympy.Rational(allowed.high)
    limits: list[Limit] = [*between(name, allowed.low or 0, allowed.high)]
    if allowed.low is None:
        limits[0] = (x > 0, "above 0")
    if allowed.excludes_high:
        limits[1] = (x < high, f"below {written(high)}")
    ends = [high, sympy.Rational(allowed.low or 0), *around(high, high) * allowed.excludes_high]
    reached = {*stops, *beyond(stops), *ends}
    every = sorted(
        k for k in reached if allowed.condition(k) and (k.q == 1 or not allowed.is_whole)
    )
    option = "" if name == "excess" else f"--{name} "
    default = usual if name.endswith("-constant") else None
    symbol: Inline = "target" if name == "excess" else prose(label)[1]
    rest = ((stops[0], stops[-1]), allowed.expected, tuple(limits), symbol, allowed.is_whole)
    return Slider(name, prose(label), value, tuple(every), *rest, option=option, default=default)


def _note(best: Optimal, when: sympy.Rel, example: Mapping[sympy.Symbol, sympy.Expr]) -> Passage:
    """What `optimal` warns of at the example, to be shown wherever `when` holds."""
    return Passage(when, [say(prose(note)) for note in notes(replace(best, values=example))])


def _formulas(best: Optimal) -> dict[str, Any]:
    chain, inputs = best.derivation.chain, 2 * s.d
    # The scales are those of least squares, and floor(beta) is 1 for it and 0 for any other loss.
    first, second = (x.xreplace({s.R: s.B}) ** sympy.floor(s.beta) for x in LEAST_SQUARES_SCALES)
    estimation, approximation = first * chain.estimation, second * chain.approximation
    formulas = {
        "estimation": s.C_1 * estimation,
        "approximation": s.C_2 * approximation,
        "bound": s.C_1 * estimation + s.C_2 * approximation,
        "smallest": best.derivation.problem.conventions[0].small,
        "trivial": trivial_excess(s.B),
        "inputs": inputs,
        "depth": sympy.ceiling(s.c * chain.depth),
        "parameter_count": count_parameters(inputs, s.J, sympy.Symbol("width")),
    }
    return {
        "kind": "paper",
        "large": {"name": s.n.name, **notations(math(s.n))},
        "symbols": {x: parts(math(sympy.Symbol(x))) for x in (*"Wnrd", *best.loss_constants)},
        "lemmas": paper_lemma_data(),
        **{name: tree(formula.xreplace(_CONSTANTS)) for name, formula in formulas.items()},
        "published": _schedule(best.published),
        "balanced": _schedule(best.balanced),
        "minimax": order(best.minimax),
        "slow": order(slow_rate()),
        "loss_constants": {name: tree(value) for name, value in best.loss_constants.items()},
    }


def _schedule(schedule: SizeRule) -> dict[str, Any]:
    return {name: order(getattr(schedule, name)) for name in ("W", "depth", "rate")}


def _read_sweep(folder: Path) -> Validation:
    from ratecalc.networks.experiment.results import Validation
    from ratecalc.networks.experiment.validate import validate

    sweep = validate(report=folder)
    if not isinstance(sweep, Validation):
        raise InputError(
            f"`run` {folder} must hold one sweep over n; of a grid or of controls, name one of "
            "the folders inside"
        )
    return sweep


def _about(sweep: Validation) -> Passage:
    """How the sweep was trained, since a control's slope is not meant to match the theory."""
    return Passage(
        sympy.true, [say("The stored sweep. ", title(sweep.settings), "."), *setting(sweep)]
    )


def _sweep_data(sweep: Validation) -> dict[str, Any]:
    return {
        "r": str(sweep.settings.r),
        "d": sweep.settings.d,
        "runs": [(run.n, run.excess_risk) for run in sweep.runs],
        "means": [(point.n, point.excess_risk) for point in sweep.curve],
        **{name: getattr(sweep, name) for name in ("slope", "interval", "predicted", "verdict")},
        "warnings": sweep.warnings,
    }
