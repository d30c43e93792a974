"""Tail bounds solved for a deviation or a size, against bisection in mpmath."""

import json
import random
from functools import cache

import mpmath
import pytest
import sympy
from mpmath import e, exp, log, mpf, pi, sqrt

from ratecalc import check, invert
from ratecalc.errors import Undecided


def h(u):
    return (1 + u) * log(1 + u) - u


# Each bound as typed, what is solved for, what is tuned, and its least value over that, by hand.
BOUNDS = {
    "Hoeffding": ("2 exp(-2 n t^2)", "t", (), lambda n, t: 2 * exp(-2 * n * t**2)),
    **{
        f"Bernstein for {x}": (
            "2 exp(-n t^2/(2 (v + b t/3)))", x, (),
            lambda b, n, t, v: 2 * exp(-n * t**2 / (2 * (v + b * t / 3))),
        )
        for x in "tn"
    },
    "Hanson-Wright": (
        "2 exp(-c min(t^2/F^2, t/S))", "t", (),
        lambda F, S, c, t: 2 * exp(-c * min(t**2 / F**2, t / S)),
    ),
    "two tails": (
        "2 N exp(-t^2/(v + b t)) + exp(-n t)", "t", (),
        lambda N, b, n, t, v: 2 * N * exp(-(t**2) / (v + b * t)) + exp(-n * t),
    ),
    "Fuk-Nagaev": (
        "m/t^3 + 2 exp(-t^2/(v + b t))", "t", (),
        lambda b, m, t, v: m / t**3 + 2 * exp(-(t**2) / (v + b * t)),
    ),
    "growth function": (
        "4 (e n/d)^d exp(-n t^2/8)", "t", (),
        lambda d, n, t: 4 * (e * n / d) ** d * exp(-n * t**2 / 8),
    ),
    "net": (
        "2 (3/t)^d exp(-n t^2/2)", "t", (), lambda d, n, t: 2 * (3 / t) ** d * exp(-n * t**2 / 2),
    ),
    "Mills": ("exp(-t^2/2)/(t sqrt(2 pi))", "t", (), lambda t: exp(-(t**2) / 2) / t / sqrt(2 * pi)),
    "Bennett": (
        "exp(-(v/b^2) ((1 + b t/v) log(1 + b t/v) - b t/v))", "t", (),
        lambda b, t, v: exp(-v / b**2 * h(b * t / v)),
    ),
    "multiplicative": ("(exp(t)/(1+t)^(1+t))^m", "t", (), lambda m, t: exp(-m * h(t))),
    "with a floor": (
        "2 exp(-t^2/(1 + t)) + 1/(n + 1e12)", "t", (),
        lambda n, t: 2 * exp(-(t**2) / (1 + t)) + 1 / (n + 10**12),
    ),
    "Bennett as a quotient": (
        "exp(t - (v + t) log((v + t)/v))", "t", (), lambda t, v: exp(-v * h(t / v)),
    ),
    "capped": ("min(1, N exp(-n t))", "t", (), lambda N, n, t: min(1, N * exp(-n * t))),
    "realisable": ("N (1-t)^n", "t", (), lambda N, n, t: N * max(1 - t, 0) ** n),
    "shifted": ("exp(-(t-m)^2/v)", "t", (), lambda m, t, v: exp(-(max(t - m, 0) ** 2) / v)),
    "Chernoff": (
        "exp(-lambda n t + n lambda^2 v/2)", "n", "lambda",
        lambda n, t, v: exp(-n * t**2 / (2 * v)),
    ),
    "sub-gamma": (
        "exp(-lambda t + lambda^2 v/(2 (1 - c lambda)))", "t", "lambda",
        lambda c, t, v: exp(-v / c**2 * (1 + c * t / v - sqrt(1 + 2 * c * t / v))),
    ),
    "Poisson": (
        "exp(-lambda t + v (exp(lambda) - 1 - lambda))", "t", "lambda",
        lambda t, v: exp(-v * h(t / v)),
    ),
}  # fmt: skip


@cache
def solved(name):
    formula, size, over, _ = BOUNDS[name]
    return invert(formula, size, "delta", over)


def at(formula, values):
    return formula.xreplace({sympy.Symbol(x): sympy.Float(v, 50) for x, v in values.items()})


def number(formula, values):
    return mpf(sympy.N(at(formula, values).doit(), 40))


def least(falls, target):
    low, high = mpf(-80), mpf(80)
    for _ in range(90):
        middle = (low + high) / 2
        low, high = (low, middle) if falls(exp(middle)) <= target else (middle, high)
    return exp(high)


@pytest.mark.parametrize("name", BOUNDS)
@mpmath.workdps(90)
def test_the_least_size_is_within_the_stated_factors(name):
    result, (_, size, _, truth), generator = solved(name), BOUNDS[name], random.Random(name)
    names = [x for x in truth.__code__.co_varnames if x != size]
    checked = 0
    for _ in range(8):
        values = {x: mpf(10) ** generator.uniform(-2, 2 if x == "d" else 4) for x in names}
        delta = mpf(10) ** generator.uniform(-9, -0.4)
        point = {**values, "delta": delta}
        (case,) = (case for case in result.uniform if at(case.when, point).doit())
        true = least(lambda x, values=values: truth(**values, **{size: x}), delta)
        if case.outcome != "optimum":
            assert case.outcome == "undecided" or true < 1e-30
            continue
        checked += 1
        bound, chosen = number(case.bound, point), number(case.choice[size], point)
        close = 1 + mpf("1e-20")
        assert bound / int(case.lower) / close <= true <= chosen * close
        assert chosen <= bound * int(case.upper) * close
        assert all(number(part, point) > 0 for part in case.bound.atoms(sympy.log))
        picked = {x: number(value, point) for x, value in case.choice.items()}
        assert number(result.formula, {**point, **picked}) <= delta * close
        if result.tail.exact:
            assert mpmath.almosteq(number(result.tail.exact.value, point), true, 1e-20)
    assert checked >= 5


def test_bernstein_gives_the_textbook_deviation_and_its_exact_root():
    b, n, v, delta = sympy.symbols("b n v delta")
    result, level = solved("Bernstein for t"), sympy.log(2 / delta)
    assert {*result.uniform[0].terms} == {sympy.sqrt(v * level / n), b * level / n}
    assert "minimum" in result.to_json()["uniform"][0]
    assert all(solved(name).tail.exact for name in ("Hanson-Wright", "Chernoff", "sub-gamma"))


@mpmath.workdps(30)
def test_a_growing_prefactor_is_solved_past_its_hump():
    formula = "4 (e n/d)^d exp(-n t^2/8)"
    size = invert(formula, "n", "0.05", set="d=10,t=0.1").least.size
    tail = [4 * (e * n / 10) ** 10 * exp(-mpf(n) / 800) for n in (size - 1, size)]
    assert tail[0] > 0.05 >= tail[1]
    case = invert(formula, "n", "delta").uniform[0]
    bound = number(case.bound, {"d": 10, "t": 0.1, "delta": 0.05})
    assert bound / int(case.lower) <= size <= bound * int(case.upper)


def test_a_deviation_in_numbers_is_not_rounded_to_a_whole_one(run):
    line = "invert '2 exp(-2 n t^2)' --for t --target 0.05 --set n=100"
    assert f"t = {mpmath.nstr(sqrt(log(40) / 200), 6)}." in run(line)


@pytest.mark.parametrize("name", ["Bernstein for t", "two tails", "net", "with a floor"])
def test_a_stored_tail_is_verified_and_a_smaller_factor_is_not(name, tmp_path):
    stored, file = solved(name).to_json(), tmp_path / "tail.json"
    file.write_text(json.dumps(stored))
    assert check(file).verdict == "holds"
    stored.pop("seal", None)
    stored["uniform"][0]["factors"]["lower"] = 1
    file.write_text(json.dumps(stored))
    assert check(file).verdict == "fails"


@pytest.mark.parametrize(
    "formula", ["exp(-t^2) - exp(-2 t^2)/(1 + t)", "exp(-n (t - 1)^2 (t - 2)^2)"]
)
def test_what_is_no_tail_is_declined(formula):
    with pytest.raises(Undecided):
        invert(formula, "t", "delta")
