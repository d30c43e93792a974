"""Writes a formula as a paper would: log(6) for log(2) + log(3), log(1/rho) for -log(rho)."""

from __future__ import annotations

import sympy

from ratecalc.orders.algebra.transseries import Asymptotics

_LARGEST_WEIGHT = 6


def neat(formula: sympy.Expr, large: Asymptotics) -> sympy.Expr:
    """The same value. Each log of constants that is rewritten is positive at the sample."""
    if formula.is_Atom:
        return formula
    if isinstance(formula, sympy.log) and not formula.has(large.large):
        return _joined([(sympy.S.One, formula)], large)
    if isinstance(formula, sympy.exp) or (formula.is_Mul and formula.has(sympy.exp)):
        return _with_one_exponential(formula, large)
    if formula.has(large.large) or not formula.is_Add:
        return formula.func(*(neat(part, large) for part in formula.args))
    groups: dict[sympy.Expr, list[tuple[sympy.Expr, sympy.Expr]]] = {}
    for term in sympy.Add.make_args(formula):
        weight, rest = term.as_coeff_Mul()
        logs = [factor for factor in sympy.Mul.make_args(rest) if isinstance(factor, sympy.log)]
        if len(logs) != 1 or not weight.is_Integer or abs(weight) > _LARGEST_WEIGHT:
            return formula.func(*(neat(part, large) for part in formula.args))
        groups.setdefault(rest / logs[0], []).append((weight, logs[0]))
    return sympy.Add(*(neat(by, large) * _joined(logs, large) for by, logs in groups.items()))


def _with_one_exponential(product: sympy.Expr, large: Asymptotics) -> sympy.Expr:
    """n^a exp(b + c), for exp(a log n + b) exp(c)."""
    factors, raised = [], []
    for factor in sympy.Mul.make_args(product):
        if not isinstance(factor, sympy.exp):
            factors.append(neat(factor, large))
            continue
        for term in sympy.Add.make_args(factor.args[0]):
            power, moving = term.as_independent(large.large, as_Add=False)
            if isinstance(moving, sympy.log):
                factors.append(moving.args[0] ** neat(power, large))
            else:
                raised.append(neat(term, large))
    return sympy.Mul(*factors, sympy.exp(sympy.Add(*raised)))


def _joined(logs: list[tuple[sympy.Expr, sympy.Expr]], large: Asymptotics) -> sympy.Expr:
    if len(logs) == 1:
        ((weight, log),) = logs
        is_turned = not log.is_number and large.unnoted().sign(log) < 0
        return -weight * sympy.log(1 / log.args[0]) if is_turned else weight * log
    inside = sympy.Mul(*(log.args[0] ** weight for weight, log in logs))
    way = -1 if large.unnoted().sign(sympy.log(inside)) < 0 else 1
    return way * sympy.log(inside**way)
