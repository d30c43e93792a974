"""Presents the answer of `samples`."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ratecalc.formulas.evaluate import value_at
from ratecalc.render import json_values
from ratecalc.render.document import Block, Display, Heading, Tabular, decimal, listed, math, say
from ratecalc.render.prose import prose, rounded_up, settings
from ratecalc.theory.chains.all_values import LeastSamples, k
from ratecalc.theory.explicit.construction import MOST_D
from ratecalc.theory.explicit.oracle_inequality import OWN
from ratecalc.theory.explicit.samples import Samples
from ratecalc.theory.sources import symbols

from . import forecast
from .bound import CAVEAT, assumptions, network_json, network_rows
from .derivation import summed

_NO_GUARANTEE = "This takes the unknown constants of Theorem 3 to be 1, so it guarantees nothing."
_PAST_PAPER = " The paper proves that theorem only for a whole smoothness."


def document(result: Samples, explain: bool) -> list[Block]:
    blocks: list[Block] = [
        say(
            ["For an excess risk of at most ", decimal(value_at(result.excess, {}))],
            [" in pairwise least squares, with ", *listed(settings(result.values)), ":"],
        )
    ]
    if result.is_trivial:
        zero = "Predicting 0 meets this with no samples, as its excess risk is at most $2B^{2}$."
        blocks.append(say(prose(zero)))
    if result.forecast:
        return blocks + forecast.for_target(result.forecast, value_at(result.excess, {}))
    if found := result.explicit:
        rows = network_rows(found.architecture, found.pseudo_dimension, found.approximation)
        blocks += [
            Heading("Explicit, with no hidden constant"),
            Tabular([["n", rounded_up(found.n)], *rows]),
            *assumptions(found.approximation, result.values[symbols.d], symbols.r in result.values),
            CAVEAT,
        ]
    else:
        reason = rf"it needs $r \ge 1$, $d \le {MOST_D}$ and $n \le 10^{{1000}}$."
        blocks.append(say("There is no explicit answer: ", prose(reason)))
    if estimate := result.up_to_constants:
        design = estimate.design
        numbers = {"n": rounded_up(estimate.n), "W": math(design.W)}
        numbers |= {"hidden layers": math(design.depth), "width": math(design.width)}
        numbers |= {"parameters": math(design.parameters)}
        blocks += [
            Heading("Up to constants"),
            Tabular([[name, number] for name, number in numbers.items()]),
            say(prose(_NO_GUARANTEE), "" if result.values[symbols.r].is_Integer else _PAST_PAPER),
            *map(say, forecast.unmeasured(design)),
        ]
    return blocks + (_for_all_values(uniform) if (uniform := result.uniform) else [])


def _for_all_values(least: LeastSamples) -> list[Block]:
    opening = (
        r"For all $B$, $R$, $\delta$ and targets $\epsilon$, the least $n$ that Theorem 3 allows "
        "is, within a factor that depends only on $r$, $d$ and its constants, "
    )
    return [
        say(prose(opening), summed(least.in_k), ", where"),
        Display(math(k, "=", summed(least.k_terms))),
        say(prose(r"Where $\epsilon \le R^{2}$, the first term of $k$ is the larger.")),
    ]


def as_json(result: Samples) -> dict[str, Any]:
    found, estimate, uniform = result.explicit, result.up_to_constants, result.uniform
    return {
        "excess": json_values.number(value_at(result.excess, {})),
        "n": result.n,
        "is_explicit": found is not None,
        "explicit": found
        and {
            "n": found.n,
            **network_json(found.architecture, found.pseudo_dimension, found.approximation),
            "source": OWN,
        },
        "up_to_constants": estimate
        and {
            "n": estimate.n,
            "design": asdict(estimate.design),
            "warnings": forecast.unmeasured(estimate.design),
        },
        "forecast": result.forecast
        and forecast.as_json(result.forecast, value_at(result.excess, {})),
        "uniform": uniform
        and {
            "bound": json_values.expression(uniform.bound),
            "k_terms": [json_values.expression(term) for term in uniform.k_terms],
        },
    }
