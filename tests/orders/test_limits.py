"""Limits other than one name growing, rounding and factorials, against mpmath."""

import json

import mpmath
import pytest
import sympy
from mpmath import floor, gamma, log, mpf, sqrt

from ratecalc import balance, check, compare, invert
from ratecalc.errors import InputError, Undecided
from ratecalc.explorer.trees import _by_stirling
from ratecalc.formulas.evaluate import value_at
from ratecalc.formulas.printing import latex, plain
from ratecalc.orders.inputs import Reader


def least(bound, low=-150, high=150):
    """By ternary search in the log of the variable."""
    low, high = mpf(low), mpf(high)
    for _ in range(110):
        a, b = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, b) if bound(mpmath.exp(a)) < bound(mpmath.exp(b)) else (a, high)
    return bound(mpmath.exp(low))


def value(text, **values):
    names = {"log": log, "sqrt": sqrt, "floor": floor, "factorial": mpmath.factorial}
    formula = sympy.parse_expr(text, {x: sympy.Symbol(x) for x in values})
    return sympy.lambdify([*map(sympy.Symbol, values)], formula, [names, "mpmath"])(
        *values.values()
    )


def is_verified(result, tmp_path):
    (file := tmp_path / "result.json").write_text(json.dumps(result.to_json()))
    return check(file).verdict == "holds"


@pytest.mark.parametrize(
    ("formula", "limit", "in_gap", "end", "power"),
    [
        ("2/(1-g) + n sqrt(1-g)", (), lambda v, n: 2 / v + n * sqrt(v), 0, "-2/3"),
        ("g/(1-g) + n (1-g)^2", (), lambda v, n: (1 - v) / v + n * v**2, -1, "-1/3"),
        ("n (g-1) + g/(g-1)^2", (), lambda v, n: n * v + (1 + v) / v**2, 9, "-1/3"),
        ("n (3-2g)^(3/2) + 1/(3-2g)", (), lambda v, n: n * v**1.5 + 1 / v, 1, "-2/5"),
        ("(n-g)/n + 1/(n-g)", (), lambda v, n: v / n + 1 / v, 69, "1/2"),
        (
            "1/(1-g) + n (1-g)",
            "g <= 1 - n^(-1/3)",
            lambda v, n: 1 / v + n * max(v, n ** -(mpf(1) / 3)),
            0,
            "-1/3",
        ),
    ],
)
@mpmath.workdps(60)
def test_a_variable_tends_to_a_finite_end(formula, limit, in_gap, end, power, tmp_path):
    result, n = balance(formula, "g", subject_to=limit), mpf(10) ** 30
    (case,) = result.to_json()["cases"]
    true = least(lambda v: in_gap(v, n), high=end)
    assert [order["power"] for order in case["gaps"].values()] == [power]
    assert {*case["choice"]} == {"g"}
    reached = value(str(result.formula), n=n, g=value(case["minimiser"]["g"], n=n))
    assert abs(reached / true - 1) < 1e-6
    assert abs(value(case["minimum"], n=n) / true - 1) < 1e-6
    assert is_verified(result, tmp_path)


def test_a_gap_is_found_inside_another_difference():
    (case,) = balance("g/(1-g^2) + n (1-g)^3", "g", at="g = 1 - 1/n").cases
    assert (case.choice["1 - g"].power * 4, case.rate.power * 4) == (-1, 1)


def test_the_numeric_optimum_keeps_the_digits_of_the_gap():
    best = balance("2/(1-g) + n sqrt(1-g)", "g", n=10**30).numeric.best
    assert abs(best.choice["1 - g"] / (16 ** (1 / 3) * 1e-20) - 1) < 1e-9


@pytest.mark.parametrize(
    ("formula", "large", "shown", "delta"),
    [
        ("h^2 + delta/h", "1/delta", "delta^(2/3)", lambda: mpf(10) ** -40),
        (
            "h + delta/(h (1-delta))",
            "1/(1-delta)",
            "(1 - delta)^(-1/2)",
            lambda: 1 - mpf(10) ** -40,
        ),
        ("h + log(2/delta)/h", "log(1/delta)", "log^(1/2)(1/delta)", lambda: mpf(10) ** -(10**9)),
    ],
)
@mpmath.workdps(60)
def test_a_formula_may_be_what_is_large(formula, large, shown, delta, tmp_path):
    result = balance(formula, "h", large=large)
    (case,) = result.cases
    assert f"rate      {shown}\n" in str(result)
    bound = sympy.lambdify(sympy.symbols("h delta"), result.formula, "mpmath")
    true, size = least(lambda h: bound(h, delta())), value(str(case.rate.large), delta=delta())
    claimed = value_at(case.constants.rate * case.rate.expression, {case.rate.large: size})
    assert abs(claimed / true - 1) < 1e-6
    assert is_verified(result, tmp_path)


@pytest.mark.parametrize("large", ["1 - d", "n/d", "d + 1/d", "2"])
def test_a_formula_that_gives_no_limit_is_refused(large):
    with pytest.raises(InputError, match="`large`"):
        compare("d", "n", large=large)


@pytest.mark.parametrize("a", ["0.3", "0.7", "1.5"])
@mpmath.workdps(40)
def test_a_set_value_may_grow(a, tmp_path):
    result = balance("k s/n + 1/k + p/n^2", "k", set=["s = sqrt(p)", "p = n^a"])
    point, a = {sympy.Symbol("a"): sympy.Rational(a)}, mpf(a)
    (case,) = (case for case in result.cases if case.when.subs(point))
    low, high = (
        least(lambda k, n=n: k * n ** (a / 2 - 1) + 1 / k + n ** (a - 2))
        for n in (mpf(10) ** 40, mpf(10) ** 60)
    )
    assert abs(log(high / low, 10) / 20 - float(case.rate.power.subs(point))) < 1e-3
    assert is_verified(result, tmp_path)


def test_a_log_may_be_set_and_a_circle_may_not():
    cases = compare("log(p)", "sqrt(n)", set="log p = n^a").cases
    assert {str(c.when): c.relation for c in cases} == {
        "a < 1/2": "<",
        "Eq(a, 1/2)": "=",
        "a > 1/2": ">",
    }
    with pytest.raises(InputError, match="itself set"):
        compare("p", "n s", set=["p = s", "s = p^2"])
    with pytest.raises(InputError, match="p varies"):
        compare("p", "n", set="p = n^a", assume="p > 2")


@pytest.mark.parametrize(
    ("assumed", "advice"), [("delta < 1/2", "leave that assumption out"), ("h < 1", "subject_to")]
)
def test_an_assumption_on_what_varies_gets_advice_that_works(assumed, advice):
    with pytest.raises(InputError, match=advice):
        balance("h^2 + delta/h", over="h", large="1/delta", assume=assumed)


@pytest.mark.parametrize(
    ("typed", "truth"),
    [
        ("Gamma(d/2+1) n", gamma(2.25)),
        (r"\Gamma \left(\frac{d}{3}\right)^2 n", gamma(2.5 / 3) ** 2),
        (r"\Gamma^2(d) n", gamma(2.5) ** 2),
        ("Γ(1/2) (2d+1)! n/d!", sqrt(mpmath.pi) * 720 / gamma(3.5)),
        (r"2^{d!} \lfloor d \rfloor n/\lceil d \rceil", 2 ** gamma(3.5) * 2 / 3),
    ],
)
def test_gamma_and_factorials_of_parameters_are_exact_and_print_back(typed, truth):
    read = Reader([], ["n"], ()).bound(typed)
    for text in (typed, plain(read), f"${latex(read)}$"):
        again = Reader([], ["n"], ()).bound(text)
        point = {sympy.Symbol("d"): 2.5, sympy.Symbol("n"): 1}
        assert mpmath.almosteq(value_at(again, point), truth, 1e-13)


def test_a_symbol_may_still_be_named_gamma():
    result = balance("Gamma h + Gamma (1+a)/(n h)", "h", assume="a!=2")
    assert sympy.Symbol("Gamma") in result.formula.free_symbols
    assert result.assumed[0][1] == "!="


@pytest.mark.parametrize(
    ("typed", "message"), [("900! n", "size limit"), ("Gamma(0) n", "positive")]
)
def test_a_factorial_has_limits(typed, message):
    with pytest.raises(InputError, match=message):
        compare(typed, "n")


@pytest.mark.parametrize("r", ["1", "1.9", "2", "3.5"])
def test_a_floor_in_an_exponent_is_a_parameter_with_its_facts(r):
    formula, point = "W^(-floor(r)) + W^(-3r/4) + W/n", {sympy.Symbol("r"): sympy.Rational(r)}
    (case,) = (c for c in balance(formula, "W", assume="r >= 1").cases if c.when.subs(point))
    s = min(int(float(r)), 0.75 * float(r))
    assert float(case.rate.power.subs(point)) == pytest.approx(-s / (s + 1))


def test_rounding_is_ignored_only_where_it_costs_a_constant():
    assert balance("2^floor(x)/n + 2^(-x)", "x").cases[0].rate.power == sympy.Rational(-1, 2)
    assert {c.relation for c in compare("n^floor(r)", "n^r").cases} == {"<", "="}
    assert compare("floor(1/n) + 1/n", "1/n").cases[0].relation == "="
    assert compare("floor(a) n", "a n").uniform is None  # the ratio is 0 below 1
    assert check("n^(-r) <~ n^(-floor(r))", assume="n >= 1").verdict == "holds"
    assert check("n^(-floor(r)) <~ n^(-r)", assume="n >= 1").verdict == "fails"
    for formula in ("n^floor(x)/n^2 + 1/x", "exp(-n floor(x)) + x/n"):
        with pytest.raises(Undecided, match="rounding"):
            balance(formula, "x")


def test_stirling_is_used_only_where_the_argument_grows():
    assert compare("Gamma(1/n)", "n").cases[0].relation == "="
    assert compare("log(n!) - n log(n) + n", "log(n)").cases[0].relation == "="
    assert compare("Gamma(delta)", "1/delta", large="1/delta").cases[0].relation == "="
    assert balance("R^m/m! + m/n", "m").cases[0].rate.exponents == (-1, 1, -1)
    size = invert("3^m/m!", "m", "1e-6").least.size
    assert 3**size / gamma(size + 1) <= 1e-6 < 3 ** (size - 1) / gamma(size)


@pytest.mark.parametrize("x", ["-0.9", "0.5", "40"])
@mpmath.workdps(30)
def test_the_explorer_has_twenty_digits_of_a_factorial(x):
    m = sympy.Symbol("m")
    assert mpmath.almosteq(value_at(_by_stirling(m), {m: mpf(x)}), gamma(mpf(x) + 1), 1e-20)
