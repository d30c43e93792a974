"""Verifies the expansion of a minimum. The manual's page on the methods has the theorem.

Each series is checked by Taylor's theorem, from derivatives at 0, whereas the search multiplies
series. The two share no code.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

import sympy

from ratecalc.orders.algebra.constant_signs import ConstantSigns
from ratecalc.orders.algebra.growth import Scale
from ratecalc.orders.algebra.order import Tower
from ratecalc.orders.algebra.series import Expander

from .identities import is_zero
from .interval_signs import OnInterval, check_domain, demand, gap
from .minimum_certificate import EndExpansion, Summand, must_be_positive

_MAX_DERIVATIVES = 10


def check_expansion(
    certificate: EndExpansion,
    formula: sympy.Expr,
    slacks: Sequence[sympy.Expr],
    claim: tuple[sympy.Expr, sympy.Expr],
    signs: ConstantSigns,
) -> None:
    """Raises InvalidCertificate unless the infimum is value + O(remainder), which are the claim.

    So is the formula at the certificate's choice.
    """
    domain, u, summands = certificate.domain, certificate.local, certificate.summands
    x, (low, high), quantity = domain.variable, domain.allowed, certificate.quantity
    check_domain(domain, formula, must_be_positive([formula], [x]), slacks, signs)
    demand(gap(low, high, signs) > 0, "the domain is a point")
    demand(u == x or not any(part.has(u) for part in (formula, low, high)), "a name is taken")
    widths = {low + u: high - low, high - u: high - low}
    if high == sympy.oo:
        widths = {low + u: sympy.oo, 1 / u: sympy.oo if low == 0 else 1 / low}
    demand(certificate.position in widths, "the position does not cover the domain")
    on = OnInterval(u, (sympy.S.Zero, widths[certificate.position]), signs)

    constants = [certificate.fixed, certificate.choice, *claim, *(s.coefficient for s in summands)]
    demand(all(not c.has(x, u) and signs.is_real(c) for c in constants), "a constant is undefined")
    still = [low, high, *certificate.powers, *(s.shape for s in summands)]
    demand(not any(part.has(*quantity.free_symbols) for part in still), "a shape moves")
    for summand in summands:
        demand(signs.of(summand.coefficient) > 0, "a coefficient is not positive")
        _check_series(summand, on)
        if summand.increases:
            demand(signs.of(summand.series[0][0]) >= 0, "a shape has a pole")
        shown = summand.shape.diff(u) if summand.increases else summand.shape
        demand(on.is_smooth(summand.shape) and on.has_sign(shown, 1), "a shape's sign is not shown")
    total = certificate.fixed + sympy.Add(*(s.coefficient * s.shape for s in summands))
    demand(on.is_zero(formula.xreplace({x: certificate.position}) - total), "it is another formula")
    _check_sizes(certificate, claim, _comparison(certificate, signs), signs)


def _check_series(summand: Summand, on: OnInterval) -> None:
    """With shape = u^k N/D and the series u^k T, the derivatives of N - T D vanish at 0."""
    u, first = on.x, summand.series[0][0]
    steps = [sympy.expand(k - first) for k in (*(k for k, _ in summand.series), summand.error)]
    demand(all(k.is_Integer for k in steps), "a series skips by a fraction")
    demand(all(a < b <= _MAX_DERIVATIVES for a, b in pairwise(steps)), "a series is out of order")
    fixed = (not a.free_symbols - summand.shape.free_symbols - {u} for _, a in summand.series)
    demand(all(fixed) and not any(a.has(u) for _, a in summand.series), "a term is not constant")
    demand(all(on.signs.is_real(a) for _, a in summand.series), "a term is undefined")
    series = sympy.Add(*(a * u**k for k, (_, a) in zip(steps, summand.series, strict=False)))
    top, bottom = sympy.together(sympy.powsimp(summand.shape / u**first)).as_numer_denom()
    for part in sympy.postorder_traversal(sympy.Tuple(top, bottom)):
        is_power = part.is_Pow and not (part.exp.is_Integer and part.exp > 0)
        if is_power or isinstance(part, sympy.log):
            demand(on.signs.of(part.args[0].xreplace({u: 0})) > 0, "a shape is not smooth at 0")
    zeros, derivative = 0, bottom
    while not on.constant(derivative.xreplace({u: sympy.S.Zero})):
        zeros, derivative = zeros + 1, derivative.diff(u)
        demand(zeros <= _MAX_DERIVATIVES, "a denominator is too flat")
    rest = top - series * bottom
    for count in range(zeros + steps[-1]):
        rest = rest.diff(u) if count else rest
        demand(on.is_zero(rest.xreplace({u: sympy.S.Zero})), "that is not the Taylor series")


def _comparison(
    certificate: EndExpansion, signs: ConstantSigns
) -> Callable[[sympy.Expr, sympy.Expr], int]:
    """-1, 0 or 1 as the first is of smaller, the same or larger order than the second."""
    quantity = certificate.quantity
    z = signs.large or sympy.Dummy("z")
    is_free = quantity.is_Symbol or (isinstance(quantity, sympy.log) and quantity.free_symbols)
    demand(certificate.way in (1, -1) and is_free, "nothing tends to a limit")
    demand(signs.large is None or (quantity, certificate.way) == (z, 1), "it is another limit")
    scale = Scale(Tower.over(z), signs)
    expander = Expander(scale)

    def compare(a: sympy.Expr, b: sympy.Expr) -> int:
        a, b = (part.xreplace({quantity: z**certificate.way}) for part in (a, b))
        demand(not (a * b).free_symbols & quantity.free_symbols - {z}, "the limit is not clear")
        first, second = expander.leading(a), expander.leading(b)
        demand(second.sign > 0, "a comparison with what is not positive in the limit")
        return scale.trend(first.growth / second.growth) if first.sign else -1

    return compare


def _check_sizes(
    certificate: EndExpansion,
    claim: tuple[sympy.Expr, sympy.Expr],
    compare: Callable[[sympy.Expr, sympy.Expr], int],
    signs: ConstantSigns,
) -> None:
    (p, q), u, (value, remainder) = certificate.powers, certificate.choice, claim
    demand(signs.of(p) > 0 and signs.of(q) > 0 and signs.of(u) > 0, "the powers don't balance")
    level = certificate.fixed
    rising: list[sympy.Expr] = []
    falling: list[sympy.Expr] = []
    others, errors, unsettled = [], [], []
    for summand in certificate.summands:
        compare(sympy.S.One, summand.coefficient)  # it has to stay positive
        terms, c = [*summand.series], summand.coefficient
        if terms[0][0] == 0:
            level += c * terms.pop(0)[1]
            unsettled += [] if summand.increases else [c]
        demand(terms, "a series has no term in the variable")
        k, a = terms[0]
        if signs.of(a) <= 0:
            demand(
                signs.of(a) and signs.of(k) > 0 and signs.of(p - k) >= 0,
                "a negative term may matter",
            )
        elif k in (p, -q):
            (rising if k == p else falling).append(c * terms.pop(0)[1])
        others += [(k, a, c * u**k) for k, a in terms]
        errors.append(c * u**summand.error)
    demand(rising and falling, "the powers don't balance")
    up, down = sympy.Add(*rising) * u**p, sympy.Add(*falling) / u**q
    demand(is_zero(p * up - q * down, signs.of), "the choice does not balance the two terms")
    demand(compare(u, sympy.S.One) < 0, "the choice does not tend to the end")
    small = [*(size for *_, size in others), *errors]
    demand(all(compare(size, up) < 0 for size in small), "a third term matters")
    walls = (s.coefficient for s in certificate.summands if s.increases)
    is_confined = any(all(compare(size, wall) < 0 for size in (up, *unsettled)) for wall in walls)
    demand(is_confined, "the minimiser may be far from the end")
    errors += [size**2 / up for k, _, size in others if k != 0]
    demand(all(compare(size, remainder) <= 0 for size in errors), "the remainder is larger")
    kept = [a * size for _, a, size in others if compare(size, remainder) > 0]
    total = sympy.Add(level, up, down, *kept)
    demand(is_zero(value - total, signs.of), "those are not the expansion's terms")
