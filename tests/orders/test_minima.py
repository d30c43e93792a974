"""Exact minima and second terms, against a numerical minimum of the formula written in mpmath."""

import ast
import json
import random
import re
from pathlib import Path

import minimum_oracle
import mpmath
import pytest
import sympy
from mpmath import exp, log, mpf

import ratecalc
from ratecalc import Undecided, balance
from ratecalc.formulas.evaluate import value_at
from ratecalc.orders.algebra.constant_signs import ConstantSigns
from ratecalc.orders.algebra.scalars import Sample
from ratecalc.orders.minima.answer import NaturalProblem, minimum_cases
from ratecalc.orders.proof import identities
from ratecalc.orders.proof.interval_signs import OnInterval
from ratecalc.orders.stored.decoding import expression

slow = pytest.mark.slow
HEDGE = "(eta L + log(N))/(1 - exp(-eta))"
SUB_EXPONENTIAL = "exp(-x t + x^2 v/2)"


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(60):
        yield


def least(function, low, high):
    """The point and value of the minimum: a scan of 80 scales, then golden sections."""

    def point(t):
        return low + (exp(t) if high is None else (high - low) / (1 + exp(-t)))

    best = min(
        (mpf(k) for k in range(-60, 20 if high is None else 60)), key=lambda t: function(point(t))
    )
    a, b = best - 1, best + 1
    for _ in range(110):
        left, right = b - (b - a) / mpmath.phi, a + (b - a) / mpmath.phi
        a, b = (a, right) if function(point(left)) < function(point(right)) else (left, b)
    return point(a), function(point(a))


def value(text, values):
    read = expression(text)
    return value_at(read, {symbol: values[symbol.name] for symbol in read.free_symbols})


def holds(text, values):
    condition = expression(text)
    return condition.subs({s: sympy.Float(values[s.name]) for s in condition.free_symbols})


def stored(result, tmp_path, edit=lambda content: None):
    content = result.to_json()
    del content["seal"]
    edit(content)
    (tmp_path / "result.json").write_text(json.dumps(content))
    return ratecalc.check(str(tmp_path / "result.json")).verdict


def row(formula, function, low=lambda p: 0, high=lambda p: None, marks=(), **options):
    return pytest.param(formula, function, low, high, options, id=formula, marks=marks)


class Values(dict):
    __getattr__ = dict.__getitem__


EXACT = [
    row("exp(-x n t + n x^2 v/2)", lambda x, p: exp(-x * p.n * p.t + p.n * x**2 * p.v / 2)),
    row(
        "2 exp(-x n t + n v x^2/(2 (1 - b x/3)))",
        lambda x, p: 2 * exp(-x * p.n * p.t + p.n * p.v * x**2 / (2 * (1 - p.b * x / 3))),
        high=lambda p: 3 / p.b,
        marks=slow,
    ),
    row(
        "exp(-x t + (v/b^2)*(exp(x b) - 1 - x b))",
        lambda x, p: exp(-x * p.t + p.v / p.b**2 * (exp(x * p.b) - 1 - x * p.b)),
        high=lambda p: 50 / p.b,
    ),
    row(
        "exp(-x t + v (exp(x) - 1 - x))",
        lambda x, p: exp(-x * p.t + p.v * (exp(x) - 1 - x)),
        high=lambda p: p.b,
        subject_to="x <= b",
        marks=slow,
    ),
    row(
        "exp(-x t) exp(v (exp(x) - 1))",
        lambda x, p: exp(-x * p.t + p.v * (exp(x) - 1)),
        high=lambda p: 50,
    ),
    row(
        "(1 - p + p exp(x))^n exp(-x n q)",
        lambda x, p: (1 - p.p + p.p * exp(x)) ** p.n * exp(-x * p.n * p.q),
        high=lambda p: 50,
        marks=slow,
    ),
    row(
        "exp(-x t + (n/2) log(1/(1 - 2x)))",
        lambda x, p: exp(-x * p.t) * (1 - 2 * x) ** (-p.n / 2),
        high=lambda p: mpf(1) / 2,
    ),
    row(
        SUB_EXPONENTIAL,
        lambda x, p: exp(-x * p.t + x**2 * p.v / 2),
        high=lambda p: 1 / p.b,
        subject_to="x <= 1/b",
    ),
    row("(b x/t)^x", lambda x, p: (p.b * x / p.t) ** x, low=lambda p: 1, subject_to="x >= 1"),
    row(
        "log(N)/x + v x/(2 (1 - b x))",
        lambda x, p: log(p.N) / x + p.v * x / (2 * (1 - p.b * x)),
        high=lambda p: 1 / p.b,
    ),
    row(
        "(v + (3/2)*x^2/(1 - 5x))/x",
        lambda x, p: (p.v + 1.5 * x**2 / (1 - 5 * x)) / x,
        high=lambda p: mpf(1) / 5,
    ),
    row("(v + x^2)/(t + x)^2", lambda x, p: (p.v + x**2) / (p.t + x) ** 2),
    row("(x - 1)^2 + 1/n", lambda x, p: (x - 1) ** 2 + 1 / p.n),
    row(
        "(1 + x) v + log(N)/x",
        lambda x, p: (1 + x) * p.v + log(p.N) / x,
        high=lambda p: 1,
        subject_to="x <= 1",
    ),
    row(
        "x t/(2 v^2) + log(1/p)/(x - 1)",
        lambda x, p: x * p.t / (2 * p.v**2) + log(1 / p.p) / (x - 1),
        low=lambda p: 1,
        large="t",
    ),
    row("v (1 + x^b) + 1/(n x^t)", lambda x, p: p.v * (1 + x**p.b) + 1 / (p.n * x**p.t)),
    # Fitted exponents, whose roots and degrees run into the thousands.
    row(
        "(1 + 1.234 x^0.3514) v + 5.67 log(N)/x^0.7683",
        lambda x, p: (
            (1 + mpf("1.234") * x ** mpf("0.3514")) * p.v
            + mpf("5.67") * log(p.N) / x ** mpf("0.7683")
        ),
    ),
    row(
        "exp(5.67 n x - 1.234 t x^0.351473219)",
        lambda x, p: exp(mpf("5.67") * p.n * x - mpf("1.234") * p.t * x ** mpf("0.351473219")),
    ),
]


@pytest.mark.parametrize(("formula", "function", "low", "high", "options"), EXACT)
def test_an_exact_minimum_is_the_numerical_one(formula, function, low, high, options, tmp_path):
    result, generator, reached = balance(formula, "x", **options), random.Random(2), set()
    cases = result.to_json()["cases"]
    for _ in range(8):
        p = Values({name: mpf(10 ** generator.uniform(-0.8, 0.8)) for name in "ntvb"})
        p |= {"N": mpf(generator.uniform(2, 9))} | {k: mpf(generator.random()) for k in "pq"}
        (case,) = [case for case in cases if holds(case["when"], p)]
        reached.add(case["when"])
        point, minimum = least(lambda x, p=p: function(x, p), low(p), high(p))
        assert mpmath.almosteq(value(case["minimum"], p), minimum, 1e-20, 0)
        assert case["claim"] == ("infimum" if point < 1e-20 else "equality")
        if case["claim"] == "equality":
            assert mpmath.almosteq(value(case["minimiser"]["x"], p), point, 1e-10, 0)
    assert len(reached) == sum(case["minimum"] is not None for case in cases)
    assert stored(result, tmp_path) == "holds"


EXPANDED = [
    row("(x L + log(N))/(1 - exp(-x))", lambda x, p: (x * p.L + log(p.N)) / -mpmath.expm1(-x)),
    row(
        "L (1 + x^2) + b/(1 - exp(-x/2))",
        lambda x, p: p.L * (1 + x**2) - p.b / mpmath.expm1(-x / 2),
    ),
    row("L exp(x) + b/x^2", lambda x, p: p.L * exp(x) + p.b / x**2),
    row("(x L + b)/log(1 + x)", lambda x, p: (x * p.L + p.b) / log(1 + x), marks=slow),
    row("L/(1 - x)^2 + b/x", lambda x, p: p.L / (1 - x) ** 2 + p.b / x, high=lambda p: 1),
    row("L exp(1/x) + b x", lambda x, p: p.L * exp(1 / x) + p.b * x, low=lambda p: 1),
    row("L x^2 + b/(x - 1)^2", lambda x, p: p.L * x**2 + p.b / (x - 1) ** 2, low=lambda p: 1),
    row("L (1 + x)^b + 1/x", lambda x, p: p.L * (1 + x) ** p.b + 1 / x),
    row("(b + L (exp(x) - 1 - x))/x", lambda x, p: (p.b + p.L * (mpmath.expm1(x) - x)) / x),
    row(
        "(L log(1/x) + log(N))/(1 - x)",
        lambda x, p: (p.L * log(1 / x) + log(p.N)) / (1 - x),
        high=lambda p: 1,
    ),
]


@pytest.mark.parametrize(("formula", "function", "low", "high", "options"), EXPANDED)
def test_what_an_expansion_leaves_has_the_order_stated(
    formula, function, low, high, options, tmp_path
):
    result = balance(formula, "x", large="L", **options)
    (case,) = result.to_json()["cases"]
    assert case["claim"] == "expansion"
    shares = []
    for size in (10**8, 10**12):
        p = Values(L=mpf(size), N=mpf(7), b=mpf(3))
        _, minimum = least(lambda x, p=p: function(x, p), low(p), high(p))
        at_choice = function(value(case["minimiser"]["x"], p), p)
        claimed, unit = value(case["minimum"], p), value(case["remainder"], p)
        shares += [(minimum - claimed) / unit, (at_choice - claimed) / unit]
    assert 0.01 < abs(shares[0]) < 10
    assert all(mpmath.almosteq(a, b, 0.05) for a, b in zip(shares, shares[2:], strict=False))
    assert stored(result, tmp_path) == "holds"


def test_the_textbook_answers_read_as_in_a_textbook(run):
    for arguments, wanted in (
        ('"exp(-lambda n t + n lambda^2 sigma^2/2)" --over lambda', "exp(-n t^2 / (2 sigma^2))"),
        ('"(1+eta) L + log(N)/eta" --over eta --large L', "L + 2 sqrt(L log(N))"),
        (f'"{HEDGE}" --over eta', "L + sqrt(2L log(N)) + O(log(N))"),
        (f'"{HEDGE}" --over eta --set L=100', "100 + 10 sqrt(2 log(N)) + O(log(N))"),
        ('"exp(-x t + n x^2/2)" --over x --set n=2', "exp(-t^2 / 4)"),
        ('"exp(-a t + a^2) exp(-b s + b^2)" --over a,b', "exp(-s^2 / 4 - t^2 / 4)"),
    ):
        assert f"minimum   {wanted}\n" in run(f"balance {arguments}")


def test_a_positive_choice_has_no_minus_above_and_below(run):
    output = run('balance "exp(-1/h) + exp(2/h)/sqrt(n)" --over h')
    assert "h = 3/(log(n)/2 - log(2))" in output


def test_a_pole_is_not_given_as_the_choice(run):
    printed = run('balance "alpha T + c/(alpha - 1)" --over alpha --large T')
    assert "alpha = sqrt(c/T) + 1" in printed and "alpha ~ 1" not in printed


def test_orders_stay_where_there_are_orders():
    (case,) = balance(HEDGE, "eta", large="L").cases
    assert (case.rate.power, case.choice["eta"].power) == (1, sympy.Rational(-1, 2))
    (case,) = balance("exp(-x t + n x^2)", "x").cases
    assert case.choice["x"].power == -1
    assert balance("exp(-x n t + n x^2)", "x").cases[0].rate is None


def test_a_log_of_n_under_a_root_makes_no_second_term():
    (case,) = balance("h^2 + sqrt((d + log(n))/(n h))", over="h").cases
    assert case.minimum is None and case.rate.exponents[0] == sympy.Rational(-2, 5)


def test_an_answer_for_all_parameters_is_never_an_expansion(run_json):
    (case,) = run_json(f'balance "{SUB_EXPONENTIAL}" --over x --uniform')["uniform"]
    assert (case["bound"], case["choice"]) == ("exp(-t**2/(2*v))", {"x": "t/v"})
    with pytest.raises(Undecided):
        balance(HEDGE, "eta", uniform=True)


@slow
def test_numbers_get_proved_digits_and_the_case_that_applies(tmp_path):
    result = balance(HEDGE, "eta", set="L=100, N=10")
    _, minimum = least(lambda x: (100 * x + log(10)) / -mpmath.expm1(-x), 0, None)
    assert abs(value(result.to_json()["cases"][0]["minimum"], {}) / minimum - 1) < 1e-14
    assert stored(result, tmp_path) == "holds"
    for n, wanted in ((4, exp(-8)), (100, exp(mpf(-1) / 2))):
        found = balance("exp(-10 x + n x^2/2)", "x", subject_to="x <= 1", n=n).numeric
        assert mpmath.almosteq(found.asymptotic.value, wanted, 1e-12)


def test_fitted_exponents_make_no_long_numbers():
    law = "1.799 + 511.7 N^(-0.3514) + 1935 D^(-0.7683)"
    as_one_root = sympy.Integer._eval_power
    (case,) = balance(law, "N, D", subject_to="12 N D = C", large="C").to_json()["cases"]
    assert sympy.Integer._eval_power is as_one_root
    s, q = mpf("0.3514"), mpf("0.7683")
    _, minimum = least(
        lambda x: mpf("1.799") + mpf("511.7") / x**s + 1935 * (x / 1e6) ** q, 0, None
    )
    assert mpmath.almosteq(value(case["minimum"], {"C": mpf(12e6)}), minimum, 1e-20)
    assert not re.search(r"\d{20}", case["minimum"])
    (case,) = balance("1/2 + 2^(-0.3514 x) + 3^(0.7683 x)/n", "x").to_json()["cases"]
    _, minimum = least(lambda x: mpf(1) / 2 + 2 ** (-s * x) + 3 ** (q * x) / 1e9, 0, None)
    assert mpmath.almosteq(minimum_oracle.value(case["minimum"], {"n": mpf(1e9)}), minimum, 1e-20)


def test_a_long_constant_is_rounded_in_the_text_alone():
    result = balance("exp(-130 x) (1 - 2 x)^(-50)", "x")
    exact = mpf("1.3") ** 50 * exp(-15)
    assert mpmath.almosteq(value(result.to_json()["cases"][0]["minimum"], {}), exact, 1e-25)
    assert f"minimum   {mpmath.nstr(exact, 6)}\n" in str(result)
    assert "Long constants are rounded" in str(result)
    assert "rounded" not in str(balance("exp(-13 x) (1 - 2 x)^(-5)", "x"))


def test_a_closed_form_past_the_size_limit_gives_way_to_digits_or_advice():
    (case,) = balance("exp(-2201 x + 2000 (exp(x) - 1))", "x").to_json()["cases"]
    assert case["claim"] == "digits"
    assert abs(value(case["minimum"], {}) / (exp(201) * (mpf(2000) / 2201) ** 2201) - 1) < 1e-14
    with pytest.raises(Undecided, match="2201 in an exponent may be too large"):
        balance("exp(-2201 x + m (exp(x) - 1))", "x")
    with pytest.raises(Undecided, match="5608 in an exponent may be too large"):
        balance("exp(-5608 x + 51 (exp(x) - 1))", "x")  # its minimum is 1e-9034


@pytest.mark.parametrize(
    "formula",
    [
        "x exp(-x)",  # its stationary point is a maximum
        "exp(x^4 - 8 x^3 + 22 x^2 - 25 x)",  # two local minima
        "exp(n (x^2/(1 - x^2) - x)) + b",  # beyond its pole it tends to b
        "x^3 - 3 x^2 + 2.5 x",  # the local minimum is above the limit at 0
    ],
)
def test_a_stationary_point_is_not_taken_for_the_minimum(formula):
    with pytest.raises(Undecided):
        balance(formula, "x")


def test_a_far_minimum_spoils_an_expansion():
    """Near 0 it is L + 2 sqrt(L), but at x = 30 it is below L/2."""
    problem = NaturalProblem(
        expression("L*(1 + 2*x)*exp(-x) + 1/x + x"), (sympy.Symbol("x"),), sympy.Symbol("L")
    )
    assert minimum_cases(problem) == ()


def _set(path, new):
    def edit(content):
        *parents, key = path
        inner = case = content["cases"][0]
        for parent in parents:
            inner = inner[parent]
        inner[key] = new
        case["certificate"] = [case["minimum_certificate"]]
        content.pop("uniform", None)

    return edit


STAGE = ("minimum_certificate", "stages", 0)
SUMMAND = ("minimum_certificate", "summands", 1)


@pytest.mark.parametrize(
    ("formula", "path", "new"),
    [
        (SUB_EXPONENTIAL, ("minimum",), "exp(-t**2/v)"),
        (SUB_EXPONENTIAL, ("minimiser", "x"), "2*t/v"),
        (SUB_EXPONENTIAL, ("when",), "True"),
        (SUB_EXPONENTIAL, ("claim",), "digits"),
        (SUB_EXPONENTIAL, (*STAGE, "slope"), "2*v*x - 2*t"),
        (SUB_EXPONENTIAL, (*STAGE, "allowed"), ["0", None]),
        (SUB_EXPONENTIAL, (*STAGE, "natural"), ["0", "2/b"]),
        (SUB_EXPONENTIAL, (*STAGE, "place"), "low"),
        (HEDGE, ("minimum",), "L + 2*sqrt(L)*sqrt(log(N))"),
        (HEDGE, ("remainder",), "1/sqrt(L)"),
        (HEDGE, ("minimum_certificate", "way"), -1),
        (HEDGE, (*SUMMAND, "series"), [["0", "1"], ["1", "1/2"], ["2", "1/11"]]),
        (HEDGE, (*SUMMAND, "error"), "5"),
        (HEDGE, (*SUMMAND, "increases"), False),
    ],
)
def test_a_changed_certificate_is_rejected(formula, path, new, tmp_path):
    options = {"over": "eta"} if formula == HEDGE else {"over": "x", "subject_to": "x <= 1/b"}
    assert stored(balance(formula, **options), tmp_path, _set(path, new)) == "fails"


def test_identities_and_signs_are_proved_only_if_true():
    x, a = sympy.symbols("x a")
    signs, root = ConstantSigns(Sample({}, frozenset())), sympy.sqrt(1 + a)
    assert identities.is_zero(1 / (root + 1) - (root - 1) / a, signs.of)
    assert identities.is_zero((4 * a) ** x - sympy.exp(x * sympy.log(a)) * 2 ** (2 * x), signs.of)
    assert not identities.is_zero(root - sympy.sqrt(a) - 1, signs.of)
    assert not identities.is_zero(sympy.sqrt((a + 1) ** 2) + a + 1, signs.of)
    on = OnInterval(x, (sympy.S.Zero, sympy.oo), signs)
    assert on.has_sign(sympy.exp(x) - 1 - x - x**2 / 2, 1)
    for changing in (sympy.exp(x) - 1 - 2 * x, sympy.log(x), 1 / (1 - x), x * sympy.log(x) + x):
        assert not on.has_sign(changing, 1) and not on.has_sign(changing, -1)


def test_the_checkers_share_no_code_with_the_search():
    orders = Path(identities.__file__).parent.parent
    used = {
        node.module
        for path in (orders / "minima").glob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and ".proof." in (node.module or "")
    }
    entries = {"checker", "minimum_certificate", "minimum_checker", "expansion_checker"}
    assert {module.rpartition(".")[2] for module in used} == entries


@slow
def test_the_proofs_compile(run, typeset):
    parts = [
        run(f"balance {arguments} --explain --format latex")
        for arguments in (
            '"exp(-lambda n t + n v lambda^2/(2 (1 - b lambda/3)))" --over lambda',
            '"exp(-lambda t) exp(mu (exp(lambda) - 1))" --over lambda',
            f'"{HEDGE}" --over eta',
            '"(1+eta) L + log(N)/eta" --over eta',
        )
    ]
    packages = r"\documentclass{article}\usepackage{amsmath,amssymb,amsthm,booktabs}"
    typeset("\n".join([packages, r"\begin{document}", *parts, r"\end{document}"]))
