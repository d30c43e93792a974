"""A chain's lemmas and each one's part in the rate, as lemmas.js reads them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

import sympy

from ratecalc.render.document import math
from ratecalc.theory.chains.derive import Derived, derive
from ratecalc.theory.sources.symbols import beta

from .markup import notations, parts, symbol
from .trees import condition, order, tree

LEMMAS_CHART = "What each lemma costs"


def lemma_data(
    result: Derived, renamed: Mapping[sympy.Symbol, sympy.Symbol] | None = None
) -> dict[str, Any]:
    chain, names = result.chain, renamed or {}
    used = [lemma for lemma in chain.lemmas if lemma not in result.unused]
    claims = []
    for lemma in used:
        left, right = (side.xreplace(names) for side in (lemma.left, lemma.right))
        is_shared = sum(other.name == lemma.name for other in used) > 1
        subject = [", ", symbol(chain.subject_of(lemma))] if is_shared else []
        claim = notations(math(left, lemma.operator, right, large=chain.large))
        claims.append({"name": parts([lemma.name, *subject]), "claim": [claim]})

    def formula(part: sympy.Expr | None) -> Any:
        return None if part is None else tree(part.xreplace(names))

    costs = [
        {
            "when": condition(each.when.xreplace(names)),
            "shares": [
                {
                    "lemma": used.index(share.lemma),
                    **{key: formula(getattr(share, key)) for key in ("leverage", "power", "log")},
                    "without_logs": share.without_logs and order(share.without_logs, names),
                }
                for share in each.shares
            ],
        }
        for each in result.attribution
    ]
    return {"claims": claims, "costs": costs}


@cache
def paper_lemma_data() -> dict[str, Any]:
    """For every beta, which the chain fixes at 1 unless it is set to another name."""
    other = sympy.Symbol("b")
    derived = derive("paper", set={beta.name: other}, assume="b <= 1")
    assert isinstance(derived, Derived)
    return lemma_data(derived, {other: beta})
