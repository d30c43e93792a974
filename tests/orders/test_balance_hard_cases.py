"""Bounds on which a plausible answer is wrong, and common ones that are not sums of powers."""

import random
import time
from functools import reduce

import numpy as np
import pytest
import sympy
from sympy import Rational, sqrt

from ratecalc import InputError, Undecided, balance, compare
from ratecalc.orders.algebra import scalars

a, b, n, r, x = sympy.symbols("a b n r x")


def case_at(result, point):
    (case,) = [case for case in result.cases if case.when.xreplace(point)]
    return case


@pytest.mark.parametrize(
    ("formula", "limits", "choice", "rate", "constant"),
    [
        ("log(1 + x) + 1/(n x)", [], ("-1/2", 0), ("-1/2", 0), 2),
        ("4^(-x) + 2^x/n", [], (0, 1), ("-2/3", 0), 3 / 4 ** (1 / 3)),
        ("x + (n - x) sqrt(log(n)/x)", [], ("2/3", "1/3"), ("2/3", "1/3"), 3 / 4 ** (1 / 3)),
        ("x + (n - 2x) exp(-x/4)", [], (0, 1), (0, 1), 4),
        ("1/x + x/(n - x)", [], ("1/2", 0), ("-1/2", 0), 2),
        ("n/(x - 1) + x", [], ("1/2", 0), ("1/2", 0), 2),
        ("1/x + 1/(n - x)", [], (1, 0), (-1, 0), 4),
        ("(n - x) exp(x - n) + 1/x", [], (1, 0), (-1, 0), 1),
        ("(1 - 2x)^n + x", [], (-1, 1), (-1, 1), 1 / 2),
        ("(1 + x)^(-n) + x", [], (-1, 1), (-1, 1), 1),
        ("(1 - 1/sqrt(n))^x + x/n", [], ("1/2", 1), ("-1/2", 1), 1 / 2),
        ("x^2 + 1/(n x) + exp(-n x)", [], ("-1/3", 0), ("-2/3", 0), 3 / 4 ** (1 / 3)),
        ("1/x + sqrt(x/n) + x exp(-n/x)", [], ("1/3", 0), ("-1/3", 0), 3 / 4 ** (1 / 3)),
        ("exp(-x) + x/n", ["x >= sqrt(n)"], ("1/2", 0), ("-1/2", 0), 1),
        ("1/x + x/n", ["log(x) <= 2"], (0, 0), (0, 0), np.exp(-2)),
    ],
)
def test_differences_tails_and_logs_near_one(formula, limits, choice, rate, constant):
    (case,) = balance(formula, "x", subject_to=limits).cases
    assert case.choice["x"].exponents == (*map(Rational, choice), 0)
    assert case.rate.exponents == (*map(Rational, rate), 0)
    assert case.constants is None or float(case.constants.rate) == pytest.approx(constant)


@pytest.mark.parametrize(
    "formula",
    [
        "(n - x)/x",  # 0 at x = n
        "1/x + x/n - exp(-x/n)",
    ],
)
def test_a_cancellation_is_refused(formula):
    with pytest.raises(Undecided):
        balance(formula, "x")


@pytest.mark.slow
def test_a_tail_that_matters_is_not_left_out():
    result = balance("x^r + 1/(n x) + exp(-n x^a)", "x")
    for power, rate in ((1, ("-1/2", 0)), (2, ("-1/2", "1/2")), (4, ("-1/4", "1/4"))):
        point = {r: sympy.S.One, a: Rational(power)}
        exponents = case_at(result, point).rate.exponents[:2]
        assert tuple(e.xreplace(point) for e in exponents) == tuple(map(Rational, rate))


def test_the_proof_says_what_it_left_out_and_gives_each_name_one_meaning():
    (argument,) = balance("x^2 + 1/(n x) + exp(-n x)", "x").cases[0].certificate
    assert argument.set_aside == (sympy.exp(-n * x),)
    (argument,) = balance("exp(-x) + exp(-y) + x y/n", "x,y").cases[0].certificate
    meanings = {pair for chart in argument.charts for pair in chart.meanings.items()}
    assert len(meanings) == len(dict(meanings)) == 2


def test_a_constant_jumps_where_two_terms_merge():
    result = balance("(x^r + x^2)^2 + 1/(n x)", "x")
    point = {r: Rational(2)}
    least = 5 * (4 / 4**4) ** (1 / 5)  # of 4 x^4 + 1/x
    assert float(case_at(result, point).constants.rate.xreplace(point)) == pytest.approx(least)


@pytest.mark.parametrize(
    ("formula", "least"),
    [("min(5/x, 1/x + y) + x/n", 2), ("floor(y)/y * (1/x + x/n)", 1)],
)
def test_no_constant_comes_from_an_arbitrary_point_of_a_range(formula, least):
    (case,) = balance(formula, "x,y").cases
    assert case.constants is None or case.constants.rate == least


@pytest.mark.slow
def test_a_difference_in_an_exponent_has_three_regimes():
    result = balance("2^(-2x) + 2^((a - b) x)/n", "x")
    one, two = Rational(1), Rational(2)
    assert case_at(result, {a: two, b: one}).rate.power.xreplace({a: 2, b: 1}) == Rational(-2, 3)
    assert case_at(result, {a: one, b: one}).rate.power == -1
    assert case_at(result, {a: one, b: two}).outcome == "no minimiser"
    assert case_at(compare("exp((a - b) n)", "n"), {a: one, b: two}).relation == "<"


def test_bases_of_exponentials_are_compared():
    result = compare("a^n", "b^n")
    points = ({a: Rational(value), b: Rational(3)} for value in (2, 3, 4))
    assert [case_at(result, point).relation for point in points] == ["<", "=", ">"]


@pytest.mark.parametrize(
    ("limit", "assumed"), [("x >= -a n", "a < 0"), ("x >= -n log(a)", "a < 1")]
)
def test_a_minus_sign_does_not_make_a_limit_idle(limit, assumed):
    (case,) = balance("1/x + x/n", "x", subject_to=limit, assume=assumed).cases
    assert case.choice["x"].power == 1


def test_a_term_that_is_zero_does_not_bind():
    result = balance("1/x + x/n + a", "x", assume="a >= 0")
    assert set(case_at(result, {a: Rational(0)}).binding) == {1 / x, x / n}


@pytest.mark.slow
def test_an_irreducible_term_does_not_hide_the_best_split():
    result = balance(
        "E + A/N^a + B/D^b", "N,D", large="C", subject_to="6 N D = C", at="N = C^(1/2)"
    )
    (case,) = result.cases
    assert case.rate.exponents == (0, 0, 0)
    assert sympy.simplify(case.choice["N"].power - b / (a + b)) == 0
    assert sympy.simplify(case.reducible.rate.power + a * b / (a + b)) == 0
    assert {verdict.when for verdict in result.at if verdict.is_optimal} == {sympy.Eq(a, b)}


def test_a_python_fraction_is_read_as_meant():
    (case,) = balance(x ** (-1 / 3) + 0.1234 * x / n, x).cases
    assert case.rate.power == Rational(-1, 4)
    (case,) = balance(x ** (-0.333) + x / n, x).cases
    assert case.rate.power == Rational(-333, 1333)


@pytest.mark.parametrize(
    ("formula", "best"),
    [("x^8 + 1/(n^2 x) + 1/n", (8 * n**2) ** Rational(-1, 9)), ("sqrt(2 + 1/x + x/n)", sqrt(n))],
)
def test_a_large_fixed_term_does_not_flatten_the_numeric_search(formula, best):
    numeric = balance(formula, "x", n="1e300").numeric
    assert not numeric.is_flat
    expected = float(best.xreplace({n: Rational(10) ** 300}))
    assert float(numeric.best.choice["x"]) / expected == pytest.approx(1, rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("operator", ["<=", "="])
def test_whole_numbers_along_a_curved_limit(operator):
    size = 2500
    allowed = [(i, size // i) for i in range(1, size) if operator == "<=" or size % i == 0]
    result = balance("1/x^2 + 3/y", "x,y", subject_to=f"x y {operator} n", n=size, integer=True)
    best = min(allowed, key=lambda pair: 1 / pair[0] ** 2 + 3 / pair[1])
    assert tuple(result.numeric.best.choice.values()) == best


@pytest.mark.parametrize(
    ("first", "second", "crossing"),
    [
        ("sqrt(n + 1) - sqrt(n)", "1/n", 4.44),
        ("log(1 + 1/n)", "5/n^2", 5.45),
        ("4^n/n", "2^(2n)/100", 100),
        ("exp(n + sqrt(n))", "100 exp(n)", np.log(100) ** 2),
        ("n", "n^2/sqrt(n - 1000)", 1000),
    ],
)
def test_the_crossover_survives_lost_digits_and_gaps(first, second, crossing):
    crossover = compare(first, second).crossover
    assert not crossover.is_beyond
    assert float(10**crossover.log10) == pytest.approx(crossing, rel=2e-3)


def nested(generator, depth):
    pick = generator.choice
    if depth == 0:
        return f"({pick([1, 2, 3])} x^({pick([-2, -1, 1, '1/2'])}) n^({pick([0, 0, -1, '-1/2'])}))"
    left, right = nested(generator, depth - 1), nested(generator, 0)
    shapes = ["({} + {})^2", "({} + {})^(-1/2)", "max({}, {})", "min({}, {})", "({} log(1 + {}))"]
    return pick([*shapes, "({} exp(-{}))", "({}*{}*(n - x))"]).format(left, right)


def log_value(formula, logs):
    """The log of a formula from the logs of its symbols, so that n can be e^(1e9)."""
    if formula.is_number or formula.is_Symbol:
        return logs[formula] if formula.is_Symbol else np.log(float(formula))
    if formula.is_Pow:
        return log_value(formula.base, logs) * float(formula.exp)
    if formula == n - x:
        return logs[n] + np.log1p(-np.exp(logs[x] - logs[n]))
    if isinstance(formula, sympy.exp):
        return -np.exp(log_value(-formula.args[0], logs))
    if isinstance(formula, sympy.log):
        inside = log_value(formula.args[0] - 1, logs)
        return np.where(inside < -40, inside, np.log(np.logaddexp(0, inside)))
    join = {"Add": np.logaddexp, "Mul": np.add, "Max": np.maximum, "Min": np.minimum}
    return reduce(join[formula.func.__name__], (log_value(part, logs) for part in formula.args))


@pytest.mark.slow
def test_nested_bounds_match_a_grid_search():
    generator, log_n, solved = random.Random(0), 1e9, 0
    for _ in range(60):
        formula = nested(generator, 2) + generator.choice([" + 1/x + x/n", " + x^2 + 1/(n x)"])
        try:
            result = balance(formula, "x")
        except (Undecided, InputError):
            continue
        solved += 1
        (case,) = result.cases
        grid = np.linspace(-6 * log_n, 6 * log_n, 14401)
        with np.errstate(all="ignore"):
            for _ in range(8):
                values = log_value(result.formula, {n: log_n, x: grid})
                best = np.nanargmin(values)
                grid = np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], 201)
        levels = np.array([log_n, np.log(log_n), np.log(np.log(log_n))])
        excess = values[best] - np.array(case.rate.exponents, float) @ levels
        assert abs(excess) < 5, formula
        if case.constants and case.constants.is_exact:
            assert np.exp(excess) == pytest.approx(float(case.constants.rate), rel=0.01), formula
    assert solved >= 45


def test_a_range_stops_where_constants_limit_a_log():
    limits = ["log(x) <= y log(n)", "y <= 3/5"]
    (case,) = balance("1/x + x/n + n^(-1/4)/y", "x,y", subject_to=limits).cases
    assert "x" not in case.ranges or case.ranges["x"].high.power == Rational(3, 5)
    (case,) = balance("exp(-x n) + x", "x", subject_to="x <= 1").cases
    assert case.is_complete, "a limit with room to spare changes nothing"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "over", "options"),
    [
        ("x^y + 1/(n x) + y/n", "x,y", {}),  # log(n)/n at x = 1/2
        ("(x/n)^y + 1/x + y/n", "x,y", {}),
        ("((n - x)/n)^y + y/n", "x,y", {"subject_to": "x <= sqrt(n)"}),  # log(n)/sqrt(n)
        ("(n - x)/n - 1 + 1/x + x^(1/4)/sqrt(n)", "x", {}),  # negative at x = n/2
        ("1/(1 + (1 - x)^(-1/(2x))) + x/n + 1/(n x)", "x", {}),  # 2/n near x = 1
        ("log(2 + x - n/(n + 1))/sqrt(x) + x/n", "x", {}),  # 1/sqrt(n) at x = 1/n
        ("log(x + y) + 1/(n y) + 1/(n x)", "x,y", {"at": "x = 1"}),  # y >= 2 still
    ],
)
def test_a_reduction_is_refused_where_it_does_not_hold(formula, over, options):
    with pytest.raises(Undecided):
        balance(formula, over, **options)


def test_a_constraint_that_barely_excludes_zero_leaves_a_minimiser():
    (case,) = balance("n x", "x", subject_to="exp(x) >= 1 + 1/n^9").cases
    assert (case.outcome, case.rate.expression) == ("optimum", n**-8)


@pytest.mark.parametrize("limit", ["log(1 + x) <= n^(-1/4)", "(1 + x)^2 <= 1 + n^(-1/4)"])
def test_a_range_stops_where_lower_terms_limit_it(limit):
    (case,) = balance("x + 1/(n x) + n^(-1/8)", "x", subject_to=limit).cases
    assert case.rate.power == Rational(-1, 8)
    assert "x" not in case.ranges or case.ranges["x"].high.power == Rational(-1, 4)


def test_a_choice_may_make_a_difference_small():
    assert balance("(1 - x)^n + x", "x", at="x = 1").at[0].growth == 1
    assert balance("1/(n - x - y) + 1/x + 1/y", "x,y", at="x = n/3").at[0].is_optimal


@pytest.mark.parametrize(
    ("factor", "at_five"),
    [("1/ceil(y)", 1 / 5), ("log(1 + y)/y", np.log(6) / 5), ("(1 + y)^(a - 2)", 1 / 6)],
)
def test_no_constant_ignores_a_bounded_factor_that_falls(factor, at_five):
    assumed = ["a = 1"] if "a" in factor else []
    result = balance(f"(1/x + x/n) (1 + {factor})", "x,y", subject_to="y <= 5", assume=assumed)
    constants = result.cases[0].constants
    assert constants is None or float(constants.rate) == pytest.approx(2 + 2 * at_five)


def test_a_zero_in_a_limit_neither_binds_nor_makes_a_variable_zero():
    (case,) = balance("1/x + x/n", "x", subject_to="a x <= 1", assume="a = 0").cases
    assert case.binding_constraints == ()
    with pytest.raises(Undecided):
        balance("1/x + x/n + y", "x,y", subject_to="x y = a", assume="a = 0")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "log10"),
    [
        ("log(log(n + 1)) + 1000", "log(n)", 437.3),
        ("1e500 + sqrt(n) - log(n)", "n", 500),
        ("exp(-n^2)/n", "100 exp(-n^2)/n^2", 2),
        ("log(1 + n^-9)", "100 n^-10", 2),
    ],
)
def test_no_crossover_comes_from_the_switch_to_leading_terms(first, second, log10):
    crossover = compare(first, second).crossover
    assert crossover is None or float(crossover.log10) == pytest.approx(log10, rel=1e-3)


def test_a_whole_number_is_not_called_flat_beside_a_fraction():
    numeric = balance("exp(-x/1000) + x/n", "x", n=10, integer=True).numeric
    assert numeric.best.choice == {"x": 1} and not numeric.is_flat


def test_a_number_that_is_one_in_disguise_is_not_taken_for_another():
    (case,) = balance("log(a + x) + 1/(n x)", "x", set="a = log(4)/log(2) - 1").cases
    assert case.rate.exponents == (Rational(-1, 2), 0, 0)  # and not 1, as for any a above 1


def test_large_polynomials_in_the_parameters_end_at_once():
    with pytest.raises(Undecided, match="multiplies out"):
        balance("x^(((a + b)^12 + 1)^12) + 1/(n x)", "x")
    with pytest.raises(Undecided, match="multiplies out"):
        balance("x + 1/(n x^a)", "x", assume="((a + 1)^12 + 1)^12 > 3")
    (case,) = balance("x + (a + b + c + d + f + g + h + k)^12/(n x)", "x").cases
    assert case.rate.power == Rational(-1, 2)


@pytest.mark.parametrize(
    ("module", "options"),
    [
        ("algebra.scalars", {}),
        ("algebra.parameter_space", {}),
        ("numeric.optimum", {"set": "r=1", "n": 100}),
    ],
)
def test_a_long_search_is_given_up(monkeypatch, module, options):
    with monkeypatch.context() as patch:
        patch.setattr(scalars, "MAX_SECONDS", -1)
        passed = scalars.Deadline(time.process_time)
    monkeypatch.setattr(f"ratecalc.orders.{module}.Deadline", lambda *_: passed)
    with pytest.raises(Undecided, match="seconds"):
        balance("x^r + 1/(n^2 x) + 1/n", "x", **options)


def test_a_sympy_tree_is_read_as_meant_or_refused():
    (case,) = balance(sympy.log(x, 2, evaluate=False) + n / x, x).cases
    assert case.constants.rate == 1 / sympy.log(2)
    for term in (sympy.EulerGamma * x, sympy.Float("1e-400") * n):
        with pytest.raises(InputError):
            balance(1 / x + x / n + term, x)
    for option in ("subject_to", "assume", "integer", "set", "at"):
        with pytest.raises(InputError):
            balance("1/x + x/n", "x", n=100, **{option: 5})
