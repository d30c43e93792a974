"""A numerical referee of the JSON of `balance --uniform` and `invert`. It imports no ratecalc.

Searches hold each number as its sign and its log, so exp(-1e12) is in range. What must hold
exactly, such as a constraint at the stated choice, is evaluated by mpmath.
"""

import ast
import functools
import itertools
import math
import operator
import re
from dataclasses import dataclass, field, replace

import mpmath
import numpy as np
from scipy.optimize import minimize

EXPONENTS = (0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 2.5, 3, 4)
REACH = 2000.0  # searches cover e^-REACH to e^REACH
SLACK = 1e-9
_FUNCTIONS = {"log", "exp", "sqrt", "min", "max", "Min", "Max", "ceil", "ceiling", "floor", "Eq"}
_FUNCTIONS |= {"Ne", "E", "True", "False", "oo"}
mp = mpmath.mp.clone()
mp.dps = 120


@dataclass
class Task:
    """A problem in Python syntax, with ^ for powers. `size` and `target` make it an inversion."""

    formula: str
    over: list
    subject_to: list = field(default_factory=list)
    assume: list = field(default_factory=list)
    size: str | None = None
    target: str | None = None
    exponents: tuple = ()

    @property
    def variables(self):
        return [*self.over, self.size] if self.size else list(self.over)

    @property
    def parameters(self):
        texts = [self.formula, self.target or "", *self.subject_to, *self.assume]
        return sorted(names(" ".join(texts)) - set(self.variables))

    def __str__(self):
        words = [f'{"invert" if self.size else "balance --uniform"} "{self.formula}"']
        words += [f'--for {self.size} --target "{self.target}"'] if self.size else []
        words += [f"--over {x}" for x in self.over]
        words += [f'--subject-to "{c}"' for c in self.subject_to]
        return " ".join(words + [f'--assume "{c}"' for c in self.assume])


def names(text):
    return set(re.findall(r"\b[A-Za-z_]\w*", text)) - _FUNCTIONS


@functools.cache
def _tree(text):
    return ast.parse(text.replace("^", "**").replace(" = ", " == "), mode="eval").body


def _conjuncts(text):
    node = _tree(text)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd):
        return [part for side in (node.left, node.right) for part in _conjuncts(ast.unparse(side))]
    return [text]


def _compared(kind, left, right):
    """A comparison in which numbers that agree to 90 digits are equal."""
    tie = mp.almosteq(left, right, mp.mpf("1e-90"), 0)
    return {
        "Eq": tie,
        "Ne": not tie,
        "Lt": not tie and left < right,
        "Gt": not tie and left > right,
        "LtE": tie or left < right,
        "GtE": tie or left > right,
    }[kind]


def _whole(rounding, x):
    return mp.nint(x) if _compared("Eq", x, mp.nint(x)) else rounding(x)


_PRECISE = {
    "Add": operator.add,
    "Sub": operator.sub,
    "Mult": operator.mul,
    "Div": operator.truediv,
    "Pow": operator.pow,
    "USub": operator.neg,
    "BitAnd": operator.and_,
    "BitOr": operator.or_,
    "log": mp.log,
    "exp": mp.exp,
    "sqrt": mp.sqrt,
    "min": min,
    "max": max,
    "ceil": functools.partial(_whole, mp.ceil),
    "floor": functools.partial(_whole, mp.floor),
    "number": lambda x: x if isinstance(x, bool) else mp.mpf(str(x)),
    **{k: functools.partial(_compared, k) for k in ("Eq", "Ne", "Lt", "Gt", "LtE", "GtE")},
}


def _signed(x):
    return np.sign(x), np.log(np.abs(x))


def _plain(a):
    return a[0] * np.exp(np.minimum(a[1], 650))


def _add(a, b):
    top = np.maximum(np.maximum(a[1], b[1]), -1e300)
    low = np.minimum(a[1], b[1])
    sign = np.where(a[1] > b[1], a[0], b[0])
    return sign, top + np.log1p(a[0] * b[0] * np.exp(low - top))


def _excess(a, b):
    """How far a is above b: the log of their ratio, where both are positive."""
    difference = _add(a, (-b[0], b[1]))
    return np.where((a[0] > 0) & (b[0] > 0), a[1] - b[1], _plain(difference))


def _extreme(side, *values):
    def better(a, b):
        first = side * _excess(a, b) >= 0
        return np.where(first, a[0], b[0]), np.where(first, a[1], b[1])

    return functools.reduce(better, values)


def _rounded(rounding, a):
    sign, log = _signed(rounding(np.maximum(_plain(a), 1e-9)))
    return sign, np.where(a[1] > 30, a[1], log)


# A condition evaluates to the amount by which it is violated.
_IN_LOGS = {
    "Add": _add,
    "Sub": lambda a, b: _add(a, (-b[0], b[1])),
    "Mult": lambda a, b: (a[0] * b[0], a[1] + b[1]),
    "Div": lambda a, b: (a[0] * b[0], a[1] - b[1]),
    "Pow": lambda a, b: (np.where(a[0] < 0, (-1.0) ** np.round(_plain(b), 9), 1), a[1] * _plain(b)),
    "USub": lambda a: (-a[0], a[1]),
    "BitAnd": np.maximum,
    "BitOr": np.minimum,
    "log": lambda a: _signed(np.where(a[0] > 0, a[1], np.nan)),
    "exp": lambda a: (1.0, _plain(a)),
    "sqrt": lambda a: (np.sqrt(a[0]), a[1] / 2),
    "min": functools.partial(_extreme, -1),
    "max": functools.partial(_extreme, 1),
    "ceil": functools.partial(_rounded, np.ceil),
    "floor": functools.partial(_rounded, np.floor),
    "number": lambda x: 0.5 - x if isinstance(x, bool) else _signed(float(x)),
    "Eq": lambda a, b: np.abs(_excess(a, b)),
    "Ne": lambda a, b: 2 * SLACK - np.abs(_excess(a, b)),
    "LtE": _excess,
    "GtE": lambda a, b: _excess(b, a),
    "Lt": lambda a, b: _excess(a, b) + 2 * SLACK,
    "Gt": lambda a, b: _excess(b, a) + 2 * SLACK,
}


def _evaluate(node, values, rules):
    match node:
        case ast.Constant(value):
            return rules["number"](value)
        case ast.Name("E"):
            return rules["exp"](rules["number"](1))
        case ast.Name("oo"):
            return rules["number"](math.inf)
        case ast.Name(name):
            return values[name]
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            rule, parts = type(op).__name__, [left, right]
        case ast.UnaryOp(op, operand):
            rule, parts = type(op).__name__, [operand]
        case ast.Call(ast.Name(name), parts):
            rule = {"Min": "min", "Max": "max", "ceiling": "ceil"}.get(name, name)
    return rules[rule](*(_evaluate(part, values, rules) for part in parts))


def precisely(text, values, **rules):
    return _evaluate(_tree(text), values, _PRECISE | rules)


def _in_logs(text, logs):
    with np.errstate(all="ignore"):
        return _evaluate(_tree(text), {x: (1.0, log) for x, log in logs.items()}, _IN_LOGS)


def _log_of(text, logs):
    sign, log = _in_logs(text, logs)
    return np.where((sign >= 0) & ~np.isnan(log), log, np.inf)


def _score(objective, constraints, logs):
    """The objective where the constraints hold. Elsewhere it is vast, and grows with the breach."""
    breach = functools.reduce(np.maximum, (_in_logs(c, logs) for c in constraints), 0.0)
    breach = np.clip(np.nan_to_num(breach, nan=1e6), 0, 1e6)
    return np.where(breach > SLACK, 1e300 * breach, np.minimum(objective, 1e289))


_LINE = np.sinh(np.linspace(-1, 1, 601) * np.arcsinh(REACH / 8)) * 8


def _line_search(score, rows=1):
    """The least score of each row and where it is, by a grid that closes in on its best point."""
    grid, row = np.tile(_LINE, (rows, 1)), np.arange(rows)
    for _ in range(10):
        scores = np.broadcast_to(score(grid), grid.shape)
        best = scores.argmin(axis=1)
        least, at = scores[row, best], grid[row, best]
        left = grid[row, np.maximum(best - 1, 0)]
        right = grid[row, np.minimum(best + 1, grid.shape[1] - 1)]
        halves = np.linspace(left, at, 16, axis=1), np.linspace(at, right, 16, axis=1)[:, 1:]
        grid = np.hstack(halves)
    return least, at


def _descent(formula, constraints, variables, logs, reach):
    """Sequential quadratic programming in logs, where sums of monomials are convex."""
    count = len(variables)
    equalities = [c.replace(" = ", " <= ") for c in constraints if " = " in c]
    inequalities = [c for c in constraints if " = " not in c]
    steps = np.vstack([np.zeros(count), 1e-5 * np.eye(count), -1e-5 * np.eye(count)])

    @functools.lru_cache(2)
    def near(point):
        at = logs | dict(zip(variables, (np.array(point) + steps).T, strict=True))
        rows = [_log_of(formula, at), *(-_in_logs(c, at) for c in equalities + inequalities)]
        rows = np.array([np.broadcast_to(row, len(steps)) for row in rows])
        rows = np.clip(np.nan_to_num(rows, nan=-1e9), -1e30, 1e30)
        return rows[:, 0], (rows[:, 1 : count + 1] - rows[:, count + 1 :]) / 2e-5

    def part(rows):
        return {"fun": lambda z: near(tuple(z))[0][rows], "jac": lambda z: near(tuple(z))[1][rows]}

    split = 1 + len(equalities)
    limits = [{"type": "eq", **part(slice(1, split))}] if equalities else []
    limits += [{"type": "ineq", **part(slice(split, None))}] if inequalities else []

    def score(points):
        at = logs | dict(zip(variables, points.T, strict=True))
        return np.broadcast_to(_score(_log_of(formula, at), constraints, at), len(points))

    axis = _LINE[:: {2: 10, 3: 40}.get(count, 100)]
    grid = np.array(list(itertools.product(axis, repeat=count)))
    points = [grid[score(grid).argmin()], np.full(count, 1.5)]
    for start in list(points):
        options = {"ftol": 1e-11, "maxiter": 80}
        box = [(-reach, reach)] * count
        found = minimize(
            x0=start, **part(0), method="SLSQP", bounds=box, constraints=limits, options=options
        )
        points.append(found.x)
    return score(np.array(points)).min()


def log_minimum(task, conventions, values, reach=REACH):
    """The log of the formula's least value, or of the least size. Infinite if there is none."""
    logs = {name: float(mp.log(value)) for name, value in values.items()}
    variables = [x for x in task.variables if x not in values]
    given = [*task.subject_to, *conventions]
    size = task.size if task.size in variables else None
    reached = [f"{task.formula} <= {task.target}"] if size else []

    def score(at):
        return _score(_log_of(size or task.formula, at), given + reached, at)

    def tuned(sizes):
        def formula(grid):
            at = logs | {size: sizes.T, variables[0]: grid}
            return _score(_log_of(task.formula, at), given, at)

        return score(logs | {size: sizes, variables[0]: _line_search(formula, sizes.size)[1]})

    if not variables:
        least = score(logs)
    elif len(variables) == 1:
        least = _line_search(lambda grid: score(logs | {variables[0]: grid}))[0][0]
    elif size and len(variables) == 2 and re.search("log|exp|min|ceil|floor|-", task.formula):
        least = _line_search(tuned)[0][0]
    else:
        least = _descent(size or task.formula, given + reached, variables, logs, reach)
    return float(least) if least < 1e290 else math.inf


def draw(task, conventions, rng, decades=6):
    """Values that meet the assumptions. Some are powers of ten, so that ties come up."""
    given = [c for c in [*task.assume, *conventions] if not names(c) & set(task.variables)]
    for _ in range(3000):
        spread, is_round = rng.choice([1, decades, decades]), rng.random() < 0.2
        pick = rng.randint if is_round else rng.uniform
        values = {x: mp.mpf(10) ** pick(-spread, spread) for x in task.parameters}
        values |= {x: mp.mpf(rng.choice(EXPONENTS)) for x in task.exponents}
        if all(precisely(c, values) for c in given):
            return values
    raise ValueError(f"no values meet {given}")


def _at_most(a, b):
    return a <= b + 1e-5 + 1e-7 * min(abs(a), abs(b), 1e290)


def faults_at(task, answer, values):
    """Each thing that the answer gets wrong at these values."""
    cases = [case for case in answer["uniform"] if precisely(case["when"], values)]
    if len(cases) != 1:
        yield f"{len(cases)} cases apply"
        return
    case, least = cases[0], log_minimum(task, answer["conventions"], values)
    if case["outcome"] == "infeasible":
        # A target that is only met in the limit is met within the search's slack.
        stricter = replace(task, target=f"({task.target})*0.999999")
        if least < math.inf and log_minimum(stricter, answer["conventions"], values) < math.inf:
            yield "said to be infeasible, but is not"
        return
    if case["outcome"] == "undecided":
        return
    bound = precisely(case["bound"], values)
    if bound == 0:
        # In several variables the way down may be a narrow valley, so look further along it.
        if least > -60 and log_minimum(task, answer["conventions"], values, 10 * REACH) > -60:
            yield f"said to fall to 0, but the least log is {least}"
        return
    log_bound = float(mp.log(bound))
    # A constant that depends on exponents is unstated. Those drawn here keep it modest.
    factors = case["factors"] or {"lower": 1e5, "upper": 1e5}
    lower, upper = (math.log(factors[side]) for side in ("lower", "upper"))
    if not _at_most(log_bound - lower, least):
        yield f"lower bound: log {log_bound} less {lower} is above the minimum, {least}"
    if not _at_most(least, log_bound + upper) and not case["choice"]:
        yield f"upper bound: log {log_bound} and {upper} is below the minimum, {least}"
    if case["exact"] and not _at_most(log_bound, least):
        yield f"not exact: log {log_bound}, but the minimum is {least}"
    if case["choice"]:
        upper = 0 if case["exact"] else upper
        yield from _choice_faults(task, answer, case["choice"], values, least, log_bound + upper)
    terms = [precisely(term, values) for term in case["terms"]]
    if not _compared("Eq", mp.fsum(terms), bound):
        yield "the terms do not add up to the bound"
    for term, leads in zip(terms, case["leads"], strict=False):
        if precisely(leads, values) != _compared("GtE", term, max(terms)):
            yield f"wrong about what leads: {leads}"


def _choice_faults(task, answer, choice, values, least, log_cap):
    at = dict(values)
    for name, text in choice.items():
        at[name] = precisely(text, at)
    if not all(isinstance(at.get(x), mp.mpf) and at[x] > 0 for x in task.variables):
        yield "the choice is not positive throughout"
        return
    reached = [f"{task.formula} <= {task.target}"] if task.size else []
    for constraint in [*task.subject_to, *answer["conventions"], *reached]:
        if not precisely(constraint, at):
            yield f"the choice breaks {constraint}"
    attained = float(mp.log(precisely(task.size or task.formula, at)))
    if not _at_most(attained, log_cap):
        yield f"upper bound: the choice gives log {attained}, above {log_cap}"
    missed = math.log(2) if re.search("ceil|floor", task.formula) else 1e-3  # a saw has many dips
    if not _at_most(least, attained + missed) and max(abs(mp.log(x)) for x in at.values()) < REACH:
        yield f"the oracle missed the minimum: log {least}, but the choice gives {attained}"


def redundant_terms(task, answer):
    """The terms for which a search finds no values that make them 100 times all the others.

    Logs grow too slowly for that, and need reach only 3 times. An exact minimum keeps all terms.
    """
    rng, parameters = np.random.default_rng(0), task.parameters
    given = [c for c in [*task.assume, *answer["conventions"]] if names(c) <= set(parameters)]
    is_exponent = np.array([x in task.exponents for x in parameters], dtype=bool)

    def region(case):
        """Cases that only say which of several sums is least are one bound, a minimum of sums."""
        sums = sum(bool(other["terms"]) for other in answer["uniform"])
        return (
            [case["when"]] if sums == 1 else [c for c in _conjuncts(case["when"]) if is_regime(c)]
        )

    def is_regime(condition):
        return names(condition) <= set(task.exponents)

    def stands_out(index, case):
        best, is_reached = np.zeros(len(parameters)), False
        for attempt in range(150):
            shape = (600, len(parameters))
            moves = rng.normal(size=shape) * 10 ** rng.uniform(-1, 4, (600, 1))
            moves[::2] *= 10 ** rng.uniform(-4, 0, (300, len(parameters)))
            points = np.vstack([best, best * rng.choice([0, 1, 1, 1, 2], (600, 1)) + moves])
            points[1:, is_exponent] = np.log(rng.choice(EXPONENTS, (600, is_exponent.sum())))
            logs = dict(zip(parameters, points.T, strict=True))
            terms = [np.broadcast_to(_log_of(term, logs), 601) for term in case["terms"]]
            with np.errstate(all="ignore"):
                lead = terms.pop(index) - np.max(terms, axis=0)
            scores = _score(-np.nan_to_num(lead, nan=-1e9), [*given, *region(case)], logs)
            best = points[scores.argmin()] if attempt % 50 < 49 else 0 * best
            if scores.min() < -math.log(3 if "log" in case["bound"] else 100):
                return True
            is_reached |= scores.min() < 1e290
        return not is_reached  # a case on a boundary, such as d = 7r, is out of this search's reach

    return [
        term
        for case in answer["uniform"]
        for index, term in enumerate(case["terms"])
        if len(case["terms"]) > 1 and not case["exact"] and not stands_out(index, case)
    ]


def faults(task, answer, rng, points=4):
    """All that is found wrong with an answer, each with the values that show it."""
    found = [f"redundant: {term}" for term in redundant_terms(task, answer)]
    for _ in range(points):
        values = draw(task, answer["conventions"], rng)
        shown = ", ".join(f"{x}={mp.nstr(value, 6)}" for x, value in values.items())
        found += [f"{fault} at {shown}" for fault in faults_at(task, answer, values)]
    return found
