"""Laws in two sizes, against tables that were made from a known law."""

import json
from pathlib import Path

import numpy as np
import pytest
import sympy
from scipy.optimize import minimize_scalar

import ratecalc
from ratecalc.curves.two_terms import fit_two_terms

CASE = Path(__file__).parents[1] / "cases/curves/two-sizes.csv"
LARGE = np.geomspace(1e7, 1e11, 5), np.geomspace(1e8, 1e12, 5)
SMALL = 10 * 2.0 ** np.arange(6), 500 * 2.0 ** np.arange(5)


def additive(x, n):
    return 1.7 + 400 * x**-0.34 + 410 * n**-0.28


def coupled(x, n):
    return 0.5 * x / n + 4 * x ** (-4 / 3)


def table(law, sizes=LARGE, names=("N", "D"), noise=0.002, seeds=1, rng=None):
    rng = rng or np.random.default_rng(0)
    x, n, seed = np.array(np.meshgrid(*sizes, range(seeds))).reshape(3, -1)
    errors = law(x, n) * np.exp(noise * rng.normal(size=len(x)))
    return {names[0]: x, names[1]: n, "loss": errors} | ({"seed": seed} if seeds > 1 else {})


def holds(estimate, truth):
    return estimate.interval[0] <= truth <= estimate.interval[1]


def test_the_intervals_hold_the_five_numbers_and_the_split(run_json):
    content = run_json(f"slope {CASE} --x N,D")
    assert (content["form"], content["holds"], content["best_size"]) == ("additive", True, None)
    found = content["parameters"] | content["split"]["exponents"]
    truths = {"floor": 1.7, "b": 400, "s": 0.34, "a": 410, "q": 0.28, "N": 14 / 31, "D": 17 / 31}
    for name, truth in truths.items():
        low, high = found[name]["interval"]
        assert 0.95 * truth < low <= truth <= high < 1.05 * truth


@pytest.mark.parametrize(
    ("law", "sizes", "names", "optimum"),
    [
        (additive, LARGE, ("N", "D"), "split"),
        (additive, LARGE, ("model size ($)", "N"), "split"),
        (coupled, SMALL, ("E", "lambda"), "best_size"),
    ],
)
@pytest.mark.slow
def test_the_printed_command_runs_and_agrees(run, law, sizes, names, optimum):
    result = ratecalc.slope(table(law, sizes, names), x=names)
    found = result.to_json()[optimum]
    assert found["command"] in str(result) and found["command"].startswith("ratecalc ")
    (case,) = json.loads(run(found["command"].removeprefix("ratecalc") + " --format json"))["cases"]
    for symbol, exponent in found["exponents"].items():
        proved = sympy.Rational(case["choice"][symbol]["power"])
        assert float(proved) == pytest.approx(exponent["value"], abs=1e-3)


@pytest.mark.parametrize("x", ["W,n", "n,W"])
def test_a_coupled_law_is_recognised_in_either_order(x):
    result = ratecalc.slope(table(coupled, SMALL, "Wn", 0.02, seeds=4), x=x)
    assert (result.form, result.sizes, result.law.basis) == ("coupled", ("W", "n"), "seeds")
    assert result.parameters["s"].value == pytest.approx(4 / 3, abs=0.05)
    assert holds(result.best_size.exponents[0], 3 / 7)


def test_a_bandwidth_has_a_best_value_but_no_split():
    sizes = np.geomspace(0.05, 0.8, 6), SMALL[1]
    result = ratecalc.slope(table(lambda h, n: h**4 + 1 / (n * h), sizes, "hn"), x="h,n")
    assert result.best_size.exponents[0].value == pytest.approx(-0.2, abs=1e-3)
    assert result.split is None


def test_a_table_without_a_floor_shows_none():
    data = table(lambda x, n: additive(x, n) - 1.7)
    assert ratecalc.slope(data, x="N,D").parameters["floor"].interval[0] == 0
    assert ratecalc.slope(data, x="N,D", floor=0).formula.count("+") == 1


def test_columns_that_follow_from_the_sizes_neither_split_nor_group_the_runs():
    data = table(additive)
    named = data | {"model": [f"m{x:g}" for x in data["N"]], "flops": 6 * data["N"] * data["D"]}
    assert ratecalc.slope(named, x="N,D").parameters == ratecalc.slope(data, x="N,D").parameters


N = np.geomspace(1e7, 1e11, 12)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"N": N, "D": 20 * N, "loss": additive(N, 20 * N)}, "nearly proportional to 'N', so"),
        (table(additive, (LARGE[0][:2], LARGE[1])), "'N' has 2 different values"),
        (table(lambda x, n: additive(x, np.inf)), "power of 'D' in its term can't"),
        (table(lambda x, n: additive(x, n) * (2 + np.sin(np.log(x * n))), seeds=3), "neither"),
    ],
)
def test_a_table_that_does_not_identify_the_law_gets_none(data, message):
    with pytest.raises(ratecalc.Undecided, match=message):
        ratecalc.slope(data, x="N,D")


def test_a_small_departure_is_reported_and_widens_the_intervals():
    def bent(x, n):
        return additive(x, n) * (1 + 0.01 * np.sin(np.log(x * n)))

    plain, result = (ratecalc.slope(table(f, seeds=4), x="N,D") for f in (additive, bent))
    assert result.law.holds is False and "only approximate" in result.warnings[0]
    widths = [np.ptp(each.parameters["s"].interval) for each in (plain, result)]
    assert widths[1] > 3 * widths[0] and holds(result.parameters["s"], 0.34)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"tail": 3}, "`tail` is for one column"),
        ({}, {"x": "N,N"}, "two different ones"),
        ({}, {"y": "D"}, "two roles"),
        ({"D": [0, *range(1, 25)]}, {}, "column 'D': 0 is not above 0"),
        ({"val_loss": np.arange(25) + 1}, {}, "2 sets of errors"),
        ({"accuracy": np.arange(25) / 30 + 0.1}, {"y": "accuracy"}, "named like a score"),
    ],
)
def test_bad_input_is_named(change, options, message):
    with pytest.raises(ratecalc.InputError, match=message):
        ratecalc.slope(table(additive) | change, **{"x": "N,D"} | options)


def test_the_trade_off_with_given_powers_finds_the_minimum_and_a_wrong_power_misfits():
    data = table(coupled, SMALL, noise=0.02, seeds=4).values()
    law = fit_two_terms(*data, s=4 / 3)
    least = minimize_scalar(lambda x: coupled(x, 10**5), bounds=(1, 1e4))
    assert law.holds and law.parameters["s"].interval is None
    assert law.best_at(10**5).value == pytest.approx(least.x, rel=0.01)
    assert law.error_at(least.x, 10**5).value == pytest.approx(least.fun, rel=0.01)
    assert fit_two_terms(*data, s=1).holds is False


@pytest.mark.slow
def test_the_intervals_of_the_trade_off_cover():
    rng = np.random.default_rng(2)
    tables = (table(coupled, SMALL, noise=0.1, seeds=4, rng=rng) for _ in range(100))
    hits = [holds(fit_two_terms(*each.values()).value_exponent, 3 / 7) for each in tables]
    assert 89 <= sum(hits) <= 99


@pytest.mark.slow
def test_the_figure_collapses_and_the_latex_compiles(typeset):
    names = r"\input{x} $_%", "D"
    result = ratecalc.slope(table(coupled, SMALL, names, noise=0), x=names)
    x, heights = result.figure().axes[1].collections[0].get_offsets().T
    assert np.array(heights) == pytest.approx(coupled(np.array(x), 1000), rel=1e-4)
    typeset(result.render("latex", standalone=True))
