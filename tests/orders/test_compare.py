import math
import random

import pytest
import sympy
from scipy.optimize import brentq

from ratecalc import compare


@pytest.mark.parametrize(
    ("first", "relation", "second"),
    [
        ("n^(-4/7) log^3 n", "<", "n^(-1/2)"),
        ("log(n)^100", "<", "n^(1/100)"),
        ("log(log(n))^50", "<", "log(n)^(1/100)"),
        ("3/n + 1/n^2", "=", "1/(n + 5)"),
        ("sqrt(n + 1) - sqrt(n)", "=", "n^(-1/2)"),
        ("exp(-sqrt(log n))", ">", "n^(-1/100)"),
        ("exp(-sqrt(log n))", "<", "log(n)^(-100)"),
        ("2^n", ">", "n^1000"),
        ("2^n", "<", "exp(n)"),
        ("(1 + 1/n)^n", "=", "1"),
        ("max(1/n, n^(-1/2))", ">", "min(1/n, n^(-1/2))"),
    ],
)
def test_relations(run_json, first, relation, second):
    (case,) = run_json(f"compare '{first}' '{second}'")["cases"]
    assert (case["when"], case["relation"]) == ("True", relation)


def test_conditions_with_the_tie_settled_by_the_log():
    cases = compare("n^(-a)", "n^(-b) log n").cases
    assert {str(case.when): case.relation for case in cases} == {"a < b": ">", "a >= b": "<"}
    cases = compare("n^a", "n^b").cases
    assert [(str(c.when), c.relation) for c in cases] == [
        ("a < b", "<"),
        ("Eq(a, b)", "="),
        ("a > b", ">"),
    ]
    assert compare("n^(-2r/(2r+d))", "n^(-1/2)", assume="2r > d").cases[0].relation == "<"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_orders_rank_as_their_exponents_do(seed):
    generator = random.Random(seed)
    pair = [[sympy.Rational(generator.randint(-1, 1), 2) for _ in range(3)] for _ in range(2)]
    first, second = ("n^({}) log(n)^({}) log(log(n))^({}) (1 + 1/n)".format(*e) for e in pair)
    expected = "<" if pair[0] < pair[1] else "=" if pair[0] == pair[1] else ">"
    assert compare(first, second).cases[0].relation == expected


@pytest.mark.slow
def test_the_last_crossover(run):
    log_n = brentq(lambda log_n: 3 * math.log(log_n) - log_n / 14, 50, 1000)
    found = compare("n^(-4/7) log^3 n", "n^(-1/2)").crossover
    assert float(found.log10) == pytest.approx(log_n / math.log(10))
    assert "1.09e99" in run("compare 'n^(-1/2)' 'n^(-4/7) log^3 n'")
    assert 10 ** float(compare("1000/n", "1/sqrt(n)").crossover.log10) == pytest.approx(1e6)
    assert compare("1/n", "1/sqrt(n)").crossover.log10 is None


def test_two_close_crossings_are_not_missed():
    """log n - c sqrt(n) rises just above 0 near n = e^2."""
    scale = 2 / math.e * (1 - 1e-8)
    found = compare("log(n)", f"{scale:.12f} sqrt(n)").crossover
    assert 10 ** float(found.log10) == pytest.approx(math.e**2, rel=1e-3)


def test_refusals(run):
    assert "--large" in run("compare 1/T 1/T^2", status=2)
    assert "not positive" in run("compare '1 - n' n", status=2)
    assert "floor(" in run("compare 'exp(floor(n/2) n)' 'exp(n^2/2)'", status=3)
