"""Random sums of exponentials, and their minimum at a huge n by a search in mpmath alone."""

from dataclasses import dataclass
from fractions import Fraction as F

import mpmath
import sympy


@dataclass(frozen=True)
class Summand:
    """n^-e x^p exp(c log(base) n^g x^q), where no base means e."""

    e: F
    p: F
    c: F
    base: int | None
    g: F
    q: F

    def __str__(self):
        raised = f"({self.c}) n^({self.g}) x^({self.q})"
        growth = f"{self.base}^({raised})" if self.base else f"exp({raised})"
        return f"n^({-self.e}) x^({self.p}) {growth}"

    def log(self, log_x, log_n):
        e, p, c, g, q = map(mpmath.mpmathify, (self.e, self.p, self.c, self.g, self.q))
        weight = c * mpmath.log(self.base) if self.base else c
        return -e * log_n + p * log_x + weight * mpmath.exp(g * log_n + q * log_x)


def random_bound(generator):
    """Its terms, and whether x is at least 1."""
    pick = generator.choice
    powers, weights = [F(1), F(1), F(2), F(1, 2), F(3, 2)], [F(1), F(2), F(1, 2), F(3)]

    def shared():
        return pick([F(0)] * 3 + [F(1), F(-1), F(2), F(1, 2)]), pick([None, None, 2, 3, 5])

    def rising():
        (p, base), kind = shared(), generator.random()
        if kind < 0.55:
            return Summand(pick(weights), p, pick(weights), base, F(0), pick(powers))
        if kind < 0.85:
            return Summand(F(0), p, -pick(weights), base, pick(powers[:4]), -pick(powers))
        return Summand(pick(weights), pick(powers), F(0), None, F(0), F(0))

    p, base = shared()
    terms = [Summand(pick([F(0), F(0), F(-1)]), p, -pick(weights), base, F(0), pick(powers))]
    terms += [rising() for _ in range(pick([1, 1, 2]))]
    if generator.random() < 0.15:
        terms.append(Summand(pick([F(1, 10), F(1, 2), F(2)]), F(0), F(0), None, F(0), F(0)))
    return terms, generator.random() < 0.6


def log_of_largest(terms, log_x, log_n):
    return max(term.log(log_x, log_n) for term in terms)


def least_log(terms, log_n, is_bounded):
    """The least log of the largest term: a scan of log x, and golden sections around its dips."""
    steps = [mpmath.mpf(k) / 2 for k in range(1, 120)]
    steps += [60 * (log_n / 6) ** (mpmath.mpf(k) / 60) for k in range(61)]
    grid = sorted({0, *steps, *([] if is_bounded else [-step for step in steps])})
    values = [log_of_largest(terms, u, log_n) for u in grid]
    best = min(values)
    dips = [i for i, value in enumerate(values) if value == min(values[max(i - 1, 0) : i + 2])]
    for index in sorted(dips, key=values.__getitem__)[:2]:
        low, high = grid[max(index - 1, 0)], grid[min(index + 1, len(grid) - 1)]
        for _ in range(2 * mpmath.mp.dps * 2):
            step = (high - low) * mpmath.mpf("0.49")
            left, right = (log_of_largest(terms, u, log_n) for u in (low + step, high - step))
            low, high = (low, high - step) if left <= right else (low + step, high)
            best = min(best, left, right)
    return best


def evaluated(text, log_n):
    """A formula of the JSON, by mpmath."""
    formula = sympy.sympify(text, locals={"n": sympy.Symbol("n")})
    return sympy.lambdify([sympy.Symbol("n")], formula, "mpmath")(mpmath.exp(log_n))


def misses(terms, is_bounded, case):
    """At two sizes, how far the true log minimum and the log at the choice are from the claim."""
    sizes = (40, 120) if any(term.g for term in terms) else (10**6, 10**14)
    found = []
    for size in sizes:
        with mpmath.workdps(30 + (size if size < 200 else 0)):
            log_n = mpmath.mpf(size)
            claimed = mpmath.log(evaluated(case["minimum"], log_n))
            slack = evaluated(case["minimum_certificate"]["slack"], log_n)
            log_x = mpmath.log(evaluated(case["minimiser"]["x"], log_n))
            logs = least_log(terms, log_n, is_bounded), log_of_largest(terms, log_x, log_n)
            found.append([float((log - claimed) / slack) for log in logs])
    return found
