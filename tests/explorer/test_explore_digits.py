"""Each digit that the page prints, against mpmath with far more digits than it needs."""

import random
import re

import mpmath
import pytest
import sympy
from explore_checks import is_rounding_of, shown_by
from mpmath import mpf

import ratecalc
from ratecalc.explorer import scripts, trees

UNSURE = "not determined"
SIZES = ("1e6", "1e33", "1e40", "1e300")


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(1000):
        yield


def root(slope, low, high):
    """Where a slope turns from negative to positive, by bisection on the log."""
    low, high = mpf(low), mpf(high)
    assert slope(low) < 0 < slope(high)
    for _ in range(45):
        middle = mpmath.sqrt(low * high)
        low, high = (middle, high) if slope(middle) < 0 else (low, middle)
    return low


@pytest.mark.slow
def test_formulas_that_cancel_keep_their_digits():
    chance, x = random.Random(0), sympy.Symbol("x")
    log, exp, sqrt, half = sympy.log, sympy.exp, sympy.sqrt, sympy.S.Half
    # Each takes a number in (0, 1) to another.
    small = [
        *(lambda a: 1 - exp(-a), lambda a: sqrt(1 + a) - 1, lambda a: sqrt(4 + a) - 2),
        *(lambda a: log(1 + a), lambda a: log(3 + a) - log(3), lambda a: exp(a) - 1 - a),
        *(lambda a: 1 - (1 - a) ** sympy.pi, lambda a: 2**a - 1, lambda a: a / (1 + a)),
        lambda a: sqrt(1 / a + 1) - sqrt(1 / a),
        lambda a: sympy.Max(1 + a, 1 + a**2) - 1,
    ]
    formulas = [chance.choice(small)(chance.choice(small)(x)) for _ in range(30)]
    formulas += [each(x) for each in small]
    formulas += [(1 - x) ** (3 / x), (half + x) ** (1 / x) * 2 ** (1 / x), sympy.ceiling(2 + x)]
    places = [-0.5, -9, -25, -76, -150]
    found = scripts.evaluate(
        "data.trees.map((tree) => data.places.map((x) => logOf(tree, new Map(), ['x'])(x)))",
        trees=[*map(trees.tree, formulas)],
        places=places,
    )
    for each, logs in zip(formulas, found, strict=True):
        value = sympy.lambdify(x, each, [{"Max": max}, "mpmath"])
        expected = [float(mpmath.log(value(mpmath.exp(at)))) for at in places]
        assert logs == pytest.approx(expected, abs=2e-9), each


def test_a_contraction_raised_to_a_huge_power():
    result = ratecalc.explore("(1-mu eta)^T R^2 + eta sigma^2/mu", "eta", large="T")
    assert shown_by(result, T="1e33")["numbers"]["bound"] == "7.699e-32"
    for text in SIZES:
        T, numbers = mpf(text), shown_by(result, T=text)["numbers"]
        eta = 1 - T ** (-1 / (T - 1))
        assert is_rounding_of(numbers["best eta"], eta)
        assert is_rounding_of(numbers["bound"], (1 - eta) ** T + eta)


@pytest.mark.slow
def test_the_curve_of_least_values_keeps_its_digits_past_the_range_of_floats():
    result = ratecalc.explore("(1 - x)^n + x", "x", n="1e300")
    least = scripts.chart(result._model, "rate")["series"][0]
    assert least["x"][-1] > 340
    for power, found in zip(least["x"], least["y"], strict=True):
        n = mpf(10) ** power
        x = 1 - n ** (-1 / (n - 1))
        assert found == pytest.approx(float(mpmath.log10((1 - x) ** n + x)), abs=1e-6)


@pytest.mark.parametrize(
    ("formula", "limits", "minimiser"),
    [
        ("sqrt(4 + x/n + 1/x)", (), lambda n: [n**0.5]),
        ("(2 + x/n)(3 + 1/x)", (), lambda n: [(2 * n / 3) ** 0.5]),
        ("1/(1 - exp(-x)) + x/n", (), lambda n: [2 * mpmath.asinh(n**0.5 / 2)]),
        ("x (sqrt(n + 1) - sqrt(n)) + 1/x", (), lambda n: [((n + 1) ** 0.5 + n**0.5) ** 0.5]),
        ("(x^2 + 1/n)/(1 + x)^2", (), lambda n: [1 / n]),
        (
            "exp(-x) + x/100 + x^2/n",
            (),
            lambda n: [root(lambda x: 0.01 + 2 * x / n - mpmath.exp(-x), 1, 9)],
        ),
        (
            "x^4 + exp(1/x^2)/(n x)",
            (),
            lambda n: [root(lambda x: 4 * n * x**7 - mpmath.exp(x**-2) * (2 + x**2), 0.01, 1)],
        ),
        ("x/n + 1/x", "x <= n^(1/3)", lambda n: [mpmath.cbrt(n)]),
        ("x y + 1/(x y) + y/n + 1/y", (), lambda n: [n**-0.5, n**0.5]),
        ("max(x, 2y, 1/(n x y))", (), lambda n: [mpmath.cbrt(2 / n), mpmath.cbrt(2 / n) / 2]),
        (
            "1/x + 1/y^2",
            "x + y <= n",
            lambda n: [n - (y := root(lambda y: y**3 - 2 * (n - y) ** 2, 1, n)), y],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.slow
def test_a_minimum_that_floats_cannot_place(formula, limits, minimiser):
    names = [name for name in "xy" if re.search(rf"\b\d?{name}\b", formula)]
    result = ratecalc.explore(formula, names, subject_to=limits)
    bound = ratecalc.balance(formula, names, subject_to=limits).formula
    value = sympy.lambdify(sympy.symbols([*names, "n"]), bound, [{"Max": max}, "mpmath"])
    for text in SIZES:
        point, numbers = minimiser(mpf(text)), shown_by(result, n=text)["numbers"]
        for name, best in zip(names, point, strict=True):
            assert is_rounding_of(numbers[f"best {name}"], best), (text, numbers)
        assert is_rounding_of(numbers["bound"], value(*point, mpf(text))), (text, numbers)


@pytest.mark.parametrize(
    ("formula", "least"),
    [("max(x/n, 1/x, 1/log(n))", "0.07238"), ("1/n + 1/x", UNSURE)],
)
def test_no_number_is_printed_for_a_minimiser_that_is_not_pinned(formula, least):
    result = ratecalc.explore(formula, "x")
    numbers = shown_by(result)["numbers"]
    assert (numbers["best x"], numbers["bound"]) == (UNSURE, least)
    caption = scripts.chart(result._model, "tradeoff")["caption"]
    assert "can't be sure" in caption and "x =" not in caption


def test_over_the_steps_of_a_ceiling_only_an_upper_bound_is_claimed():
    result = ratecalc.explore("ceil(n/x)/n + x/n", "x")
    for n in (7, 5000, 40000):
        numbers = shown_by(result, n=str(n))["numbers"]
        least = min(k / n + 1 / k for k in range(1, 300))
        assert numbers["best x"] == UNSURE and numbers["bound"].startswith("at most ")
        assert least <= float(numbers["bound"].split()[-1]) < 1.02 * least


@pytest.mark.parametrize(("r", "d"), [("1e-3", "1e6"), ("1e-30", "3"), ("2", "3")])
@pytest.mark.slow
def test_the_papers_best_size_where_its_bound_is_flat(r, d):
    numbers = shown_by(ratecalc.explore(), r=r, d=d, n="1e300")["numbers"]
    n, s, log = mpf("1e300"), 2 * mpf(r) / mpf(d), mpmath.log
    scale = log(n) * log(80) ** 2 / n

    def slope(W):
        return scale * W * log(W) * (log(W) + 2) - s * (log(W) / W) ** s * (1 - 1 / log(W))

    W = root(slope, 3, n)
    assert is_rounding_of(numbers["W"], W)
    assert is_rounding_of(numbers["bound"], scale * W * log(W) ** 2 + (log(W) / W) ** s)


@pytest.mark.slow
def test_no_sample_size_is_printed_where_the_bound_is_level_with_the_target():
    result = ratecalc.explore(r="1e-20", approximation_constant=2, excess=2)
    assert scripts.chart(result._model, "samples")["caption"].endswith(UNSURE + ".")


def test_a_rounded_exponent_shows_no_zeros_that_are_not_known():
    logs = [-123456789.1 * 2.302585092994046, 2.302585092994046 * 1234.5]
    assert scripts.evaluate("data.logs.map((log) => decimal(log))", logs=logs) == [
        "10^(-1.235e8)",
        "3.162e1234",
    ]
