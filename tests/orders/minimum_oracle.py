"""A numerical referee of exact minima, expansions, rates on any scale and inverted tail bounds.

It reads an answer's JSON, imports no ratecalc, and minimises the formula as typed with mpmath.
"""

import math
import re
from dataclasses import dataclass, field, replace

import uniform_oracle
from uniform_oracle import mp

# Two values of the log of the large parameter, and the digits that they need.
FAR = (1e12, 1e30), 80  # even a wrong power of log log n shows
STEEP = (40, 100), 130  # for exp(-sqrt(n)), and for a remainder beside its leading term
GAP = (150, 450), 700  # 1 - gamma may be a high power of 1/n
EXPONENTS = (0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4)
_BELOW_ONE, _ABOVE_ONE = {"delta", "rho", "p", "q"}, {"N", "K", "n", "T"}
_IS_EXPONENT = {"r", "d", "a", "s"}
_STEPS = [*(k / 2 for k in range(16)), *range(8, 75, 3)]
_GRID = [side * 2 * math.sinh(step) for step in _STEPS for side in (1, -1)]


@dataclass
class Task:
    """A problem in one variable, in Python syntax with ^. With `size`, an inversion for delta."""

    formula: str
    over: str | None
    domain: tuple = ("0", None)
    large: str | None = None
    sizes: tuple = STEEP
    subject_to: list = field(default_factory=list)
    assume: list = field(default_factory=list)
    set: dict = field(default_factory=dict)
    size: str | None = None

    def __str__(self):
        words = [f'{"invert" if self.size else "balance"} "{self.formula}"']
        words += [f"--for {self.size} --target delta"] if self.size else []
        words += [f"--over {self.over}"] if self.over else []
        words += [f'--large "{self.large}"'] if self.large else []
        words += [f'--set "{name} = {value}"' for name, value in self.set.items()]
        words += [f'--subject-to "{c}"' for c in self.subject_to]
        return " ".join(words + [f'--assume "{c}"' for c in self.assume])


def _exp(x):
    if mp.im(x) or abs(x) < 1e100:
        return mp.exp(x)
    return mp.inf if x > 0 else mp.exp(-1e100)


def _power(x, y):
    return x**y if abs(y) < 1000 or x <= 0 else _exp(y * mp.log(x))


def _gamma(x):
    return _exp(mp.loggamma(x)) if x < 1e100 else mp.inf


def _rounded(rounding):
    return lambda x: rounding(x) if abs(x) < 1e50 else x


_RULES = {"exp": _exp, "Pow": _power, "Gamma": _gamma, "factorial": lambda x: _gamma(x + 1)}
_RULES |= {"cosh": lambda x: (_exp(x) + _exp(-x)) / 2, "Abs": abs}
_RULES |= {"floor": _rounded(mp.floor), "ceil": _rounded(mp.ceil)}


def names(text):
    return uniform_oracle.names(text) - set(_RULES) - {"pi"}


def value(text, values):
    """`lambda` is a keyword to the parser of Python, so it goes by another name."""
    text = re.sub(r"(\w+)!", r"factorial(\1)", text.replace("lambda", "lambda_"))
    values = values | {"pi": +mp.pi, "lambda_": values.get("lambda")}
    return uniform_oracle.precisely(text, values, **_RULES)


def bound_at(task, values, x):
    """The formula at x, which is infinite outside the domain and wherever it is not real."""
    low, high = (end and value(end, values) for end in task.domain)
    slack = 1 + 1e3 * mp.eps
    try:
        is_inside = not mp.im(x) and low <= x * slack and (high is None or x <= high * slack)
        found = value(task.formula, values | {task.over: x}) if is_inside else mp.inf
    except ZeroDivisionError:
        return mp.inf
    return mp.inf if mp.im(found) or mp.isnan(found) else mp.re(found)


def least(task, values):
    """The minimum: a grid in the log of the distance from each end, then golden sections."""
    low, high = (end and value(end, values) for end in task.domain)
    # Nearer than this to an end, rounding errors would pass for values of the formula.
    reach = math.inf if task.sizes == FAR else 1.1 * mp.dps

    def at(u):
        x = low + mp.exp(u) if high is None else low + (high - low) / (1 + mp.exp(-u))
        return bound_at(task, values, x)

    grid = [mp.mpf(u) for u in sorted({max(-reach, min(u, reach)) for u in _GRID})]
    best = min(range(len(grid)), key=lambda i: at(grid[i]))
    left, middle, right = grid[max(best - 1, 0)], grid[best], grid[min(best + 1, len(grid) - 1)]
    lowest = at(middle)
    for _ in range(200):
        is_right = right - middle > middle - left
        trial = middle + 0.382 * ((right if is_right else left) - middle)
        if (found := at(trial)) < lowest:
            left, right = (middle, right) if is_right else (left, middle)
            middle, lowest = trial, found
        else:
            left, right = (left, trial) if is_right else (trial, right)
    return lowest


def draw(task, answer, rng, decades):
    """Values of the parameters that meet the assumptions and the answer's conventions."""
    texts = [task.formula, *task.assume, *task.subject_to, *task.set.values()]
    free = names(" ".join([*texts, "delta" if task.size else ""])) - {task.over, task.size}
    given = [c for c in [*task.assume, *answer["conventions"]] if names(c) <= free]
    for _ in range(3000):
        values = {}
        for name in sorted(free):
            x = mp.mpf(10) ** rng.uniform(-decades, decades)
            x = x / (1 + x) if name in _BELOW_ONE else 1 + x if name in _ABOVE_ONE else x
            values[name] = mp.mpf(rng.choice(EXPONENTS)) if name in _IS_EXPONENT else x
        if all(value(c, _with_set(task, values)) for c in given):
            return _with_set(task, values)
    raise ValueError(f"no values meet {given}")


def _with_set(task, values):
    for name, formula in task.set.items():
        values = values | {name: value(formula, values)}
    return values


def _far_along(task, limit, values):
    """The values at which the formula `limit` is large, by moving one name in it."""
    for name in sorted(names(limit), key=lambda name: name in _BELOW_ONE | _ABOVE_ONE):
        for side in (1, -1):
            points = [values | {name: mp.exp(side * mp.mpf(log))} for log in task.sizes[0]]
            first, second = (value(limit, point) for point in points)
            if not mp.im(second) and second > 1e6 * first > 0:
                return [_with_set(task, point) for point in points]
    raise ValueError(f"nothing makes {limit} grow")


def _order(order, large):
    logs = f"log({large})^({order['log']})*log(log({large}))^({order['loglog']})"
    return f"({large})^({order['power']})*{logs}"


def _is_close(a, b, error=1e-20):
    return abs(a - b) <= error * (abs(b) or 1)


def _is_same_order(task, firsts, seconds):
    """Smooth ratios settle. One with steps only stays bounded, so it is judged far out."""
    has_steps = re.search(rf"(floor|ceil)\([^)]*\b{task.over}\b", task.formula)
    drift = 4 if has_steps else 0.25 if task.sizes == FAR else 0.1
    early, late = (a / b for a, b in zip(firsts, seconds, strict=True))
    return not mp.im(late) and 0 < late < mp.inf and abs(mp.log(late / early)) < drift


def _is_within(errors, scales):
    """An error is O(scale) if their ratio has stopped growing."""
    early, late = (abs(error / scale) for error, scale in zip(errors, scales, strict=True))
    return late < 1.5 * early + 0.01


def _exact_faults(task, case, values):
    found, error = least(task, values), 1e-13 if case["claim"] == "digits" else 1e-20
    if case["minimum"] and not _is_close(found, value(case["minimum"], values), error):
        yield f"the minimum is {mp.nstr(found, 15)}"
    if case["claim"] != "infimum":
        x = value(case["minimiser"][task.over], values)
        if not _is_close(bound_at(task, values, x), found, error):
            yield "the minimiser does not attain it"


def _limit_faults(task, case, large, points):
    def along(text):
        return [value(text, point) for point in points]

    found, claim = [least(task, point) for point in points], case.get("claim")
    choice = case["choice"].get(task.over)
    constants = case["constants"] or {"choice": {}, "exact": False}
    chosen = (case.get("minimiser") or {}).get(task.over)
    for gap, order in (case.get("gaps") or {}).items():
        gaps = [value(gap, point | {task.over: value(chosen, point)}) for point in points]
        if not _is_same_order(task, gaps, along(_order(order, large))):
            yield "the gap has another order"
    is_unique = chosen and choice and not case["ranges"]
    if is_unique and not _is_same_order(task, along(chosen), along(_order(choice, large))):
        yield "the minimiser and the choice differ in order"
    if case["rate"] and not _is_same_order(task, found, along(_order(case["rate"], large))):
        yield "the rate is not the order of the minimum"
    if claim in ("equality", "infimum"):
        return
    if not chosen and task.over in (case["example"] or {}):
        chosen = case["example"][task.over]["python"]
    if not chosen and choice:
        factor = constants["choice"].get(task.over, {"python": "1"})["python"]
        chosen = f"({factor})*{_order(choice, large)}"
    rows = {"the minimum": found}
    if chosen:
        rows["the bound at the choice"] = [bound_at(task, p, value(chosen, p)) for p in points]
    claimed = along(case["minimum"] if claim else _order(case["rate"], large))
    for name, row in rows.items():
        pairs = zip(row, claimed, strict=True)
        if claim == "expansion":  # the search finds no more digits than that
            errors = [0 if _is_close(a, b, 1e-65) else a - b for a, b in pairs]
            holds = _is_within(errors, along(case["remainder"]))
        elif claim == "log expansion":
            errors = [mp.log(a / b) for a, b in pairs]
            holds = _is_within(errors, along(case["minimum_certificate"]["slack"]))
        elif claim == "ratio":
            holds = _is_close(row[1], claimed[1], 0.01)
        else:
            holds = _is_same_order(task, row, claimed)
        if not holds:
            yield f"{name} is not as claimed ({claim or 'rate'})"


def _factors(case):
    """Factors that depend on exponents are not printed, so a generous one stands in."""
    factors = {"lower": 1, "upper": 1} if case["exact"] else case["factors"] or {}
    return (mp.mpf(factors.get(side) or 1000) * (1 + 1e-12) for side in ("lower", "upper"))


def _uniform_faults(task, case, values):
    values = values | {x: min(max(values[x], 0.25), 4) for x in case.get("depends_on", ())}
    if not value(case["when"], values):
        return
    (lower, upper), bound = _factors(case), value(case["bound"], values)
    if least(task, values) < bound / lower:
        yield "the minimum is below the bound for all values"
    if bound_at(task, values, value(case["choice"][task.over], values)) > upper * bound:
        yield "the choice for all values does not attain its bound"


def _inverse_faults(task, answer, case, values):
    def is_met(size):
        at = values | {task.size: size}
        tail = least(task, at) if task.over else value(task.formula, at)
        given = [c for c in [*answer["conventions"], *task.subject_to] if task.over not in names(c)]
        return all(value(c, at) for c in given) and tail <= values["delta"]

    (lower, upper), bound = _factors(case), value(case["bound"], values)
    if case["outcome"] == "no minimiser":
        if not is_met(mp.mpf("1e-30")):
            yield "a tiny size does not meet the target"
        return
    enough = value(case["choice"][task.size], values)
    if not is_met(enough * (1 + 1e-12)) or enough > upper * bound:
        yield "the choice does not meet the target within its factor"
    if any(is_met(bound / lower / k) for k in ([1] if task.over else [1, 2, 10, 1000])):
        yield "a smaller size meets the target"
    if case.get("minimum"):
        exact = value(case["minimum"], values)
        if is_met(exact * (1 - 1e-12)) or not is_met(exact * (1 + 1e-12)):
            yield "the exact size is not the least"


def _faults_at(task, answer, key, case, values):
    if case["outcome"] == "undecided":
        yield "undecided"
    elif case["outcome"] not in ("optimum", "no minimiser"):
        yield f"it is not {case['outcome']}"
    elif task.size:
        yield from _inverse_faults(task, answer, case, values)
    elif key == "uniform" and case["outcome"] == "optimum":
        yield from _uniform_faults(task, case, values)
    elif case.get("claim") in ("equality", "infimum", "digits"):
        if case["minimum_certificate"].get("once_large"):
            values = _far_along(replace(task, sizes=STEEP), answer["large"], values)[0]
        yield from _exact_faults(task, case, values)
        if case["rate"]:
            points = _far_along(task, answer["large"], values)
            if all(value(case["when"], point) for point in points):
                yield from _limit_faults(task, case, answer["large"], points)
    elif case["outcome"] == "no minimiser":
        infimum = case.get("bound", "0")
        if infimum and not _is_close(least(task, values), value(infimum, values)):
            yield "that is not the infimum"
    else:
        large = answer["large"] or f"1/({case['vanishing']})"
        yield from _limit_faults(task, case, large, _far_along(task, large, values))


def faults(task, answer, rng):
    """All that is found wrong with an answer, each with the values that show it.

    Just one case must apply at each of 30 draws. Two are judged, and the first in each case.
    """
    found = []
    with mp.workdps(task.sizes[1]):
        for key in (key for key in ("cases", "uniform") if answer.get(key)):
            in_limit = key == "cases" and any(c.get("claim") != "equality" for c in answer[key])
            seen = []
            for count in range(30):
                values = draw(task, answer, rng, 0.5 if in_limit else 1.5)
                cases = [case for case in answer[key] if value(case["when"], values)]
                shown = ", ".join(f"{x}={mp.nstr(v, 6)}" for x, v in values.items())
                if len(cases) != 1:
                    found.append(f"{len(cases)} cases apply at {shown}")
                elif count < 2 or cases[0] not in seen:
                    seen += cases
                    own = _faults_at(task, answer, key, cases[0], values)
                    found += [f"{fault} at {shown}" for fault in own]
    return found
