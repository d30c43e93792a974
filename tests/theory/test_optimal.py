"""The chain from the paper's lemmas to the rate, and the `optimal` command."""

import dataclasses
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from oracles import Term, least_sum, log_of_order

import ratecalc
from ratecalc.theory.chains.chain import derive
from ratecalc.theory.design import design_for
from ratecalc.theory.sources import paper
from ratecalc.theory.sources.symbols import C, D, J, U, V, W, beta, d, epsilon, n, p, r

R = sympy.Rational


def powers(order):
    return order["power"], order["log"], order["loglog"]


def test_the_headline_numbers(run_json):
    content = run_json("optimal --r 2 --d 3")
    assert powers(content["published"]["W"]) == ("3/7", "0", "0")
    assert powers(content["published"]["rate"]) == ("-4/7", "3", "0")
    assert powers(content["balanced"]["W"]) == ("3/7", "-5/7", "0")
    assert powers(content["balanced"]["rate"]) == ("-4/7", "16/7", "0")
    assert powers(content["balanced"]["depth"]) == ("0", "1", "0")
    assert powers(content["balanced"]["over_minimax"]) == ("0", "16/7", "0")
    assert powers(content["minimax"]) == ("-4/7", "0", "0")
    assert content["constants"] == {"eta": "2*B", "L": "8*B", "M": "16*B**2"}
    assert "design" not in content


@pytest.mark.parametrize(
    ("smoothness", "inputs", "variance", "published_log"),
    [(1, 1, 1, 3), (2, 1, 1, 4), (3, 2, 1, 3), (1, 4, 1, 3), (5, 1, 1, 10), (2, 3, R(1, 2), 2)],
)
def test_the_minimiser_matches_a_numerical_one(smoothness, inputs, variance, published_log):
    result = ratecalc.optimal(smoothness, inputs, beta=variance)
    fast, s = 1 / (2 - R(variance)), R(2 * smoothness, inputs)
    terms = [Term(1, fast, 2 * fast, -fast, fast), Term(1, -s, s, 0, 0)]
    with mpmath.workdps(130):
        log_n = mpmath.mpf(10) ** 100
        log_size, least = least_sum(terms, log_n)
        assert abs(log_size - log_of_order(result.balanced.W, log_n)) < 4
        assert abs(least - log_of_order(result.balanced.rate, log_n)) < 8
    assert result.published.rate.log == published_log
    assert result.published.W.exponents == (result.balanced.W.power, 0, 0)


@pytest.mark.slow
def test_symbols_give_the_closed_form():
    result = ratecalc.optimal(beta=None)
    k = 2 * r * (2 - beta) + d
    found = (*result.balanced.W.exponents[:2], *result.balanced.rate.exponents[:2])
    expected = (d / k, (2 * r * (2 - beta) - 3 * d) / k, -2 * r / k, 8 * r / k)
    assert [sympy.cancel(a - b) for a, b in zip(found, expected, strict=True)] == [0] * 4
    assert set(result.published.rate.log.args) == {3 / (2 - beta), 2 * r / d}


def test_the_dependence_on_delta_is_that_of_a_smaller_sample():
    """log^2(4/delta) divides n, so it carries the powers of n, doubled and reversed."""
    balanced = ratecalc.optimal(2, 3, beta="1/2").balanced
    assert balanced.delta_power == -2 * balanced.rate.power
    assert balanced.size_delta_power == -2 * balanced.W.power


@pytest.mark.parametrize(
    ("ingredient", "claim", "changed", "rate"),
    [
        ("dimension", "V", C * W * sympy.log(U), (R(-4, 7), R(12, 7))),
        ("dimension", "V", C * J * W**2, (R(-2, 5), R(8, 5))),
        ("covering", "N", epsilon ** (-p * V**2), (R(-2, 5), R(14, 5))),
        ("approximation", "D", epsilon, (R(-2, 5), R(8, 5))),
        ("approximation", "W", C * epsilon ** (-2 * d / r), (R(-2, 5), R(6, 5))),
        ("approximation", "J", C, (R(-4, 7), R(12, 7))),
        ("fixed_point", "rho", C * V / n, (R(-4, 7), R(12, 7))),
        ("oracle", "excess", sympy.sqrt(V * sympy.log(n) / n) + D, (R(-4, 11), R(16, 11))),
    ],
)
def test_a_changed_lemma_changes_the_rate(ingredient, claim, changed, rate):
    given = paper.Ingredients()
    stated = getattr(given, ingredient)
    claims = [
        dataclasses.replace(c, right=changed) if c.name == claim else c for c in stated.claims
    ]
    statement = dataclasses.replace(stated, claims=tuple(claims))
    values = {r: R(2), d: R(3), beta: R(1)}
    found = derive(values, ingredients=dataclasses.replace(given, **{ingredient: statement}))
    assert found.balanced.rate.exponents[:2] == rate


def test_an_approximation_exponent_of_ones_own(run_json):
    content = run_json("optimal --r 2 --d 3 --beta 1/2 --approximation-exponent 1")
    assert powers(content["balanced"]["rate"]) == ("-2/5", "8/5", "0")
    formula = run_json("optimal --approximation-exponent r/d")
    assert formula["balanced"]["rate"]["power"] == "-r/(d + r)"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "goes_past"),
    [("--r 2", False), ("--r 3/2", True), ("--beta 0.5", True), ("--beta beta", True)],
)
def test_it_says_when_it_goes_past_the_paper(run, options, goes_past):
    for command in ("optimal", "export"):
        assert ("goes past what the paper proves" in run(f"{command} {options}")) == goes_past


@pytest.mark.parametrize(
    ("smoothness", "inputs", "size", "options"),
    [
        (1, 4, 10**6, {}),
        (5, 1, 10**12, {}),
        (2, 3, 3, {}),
        (1, 9, 10**5, {}),
        (2, 3, 10**9, {"delta": 0.01, "estimation_constant": 0.1, "approximation_constant": 7}),
    ],
)
def test_the_design_is_the_best_integer(smoothness, inputs, size, options):
    sizes = np.arange(3, 200_000)
    confidence = math.log(4 / options["delta"]) ** 2 if options else 1
    estimation = sizes * np.log(sizes) ** 2 * math.log(size) * confidence / size
    approximation = (np.log(sizes) / sizes) ** (2 * smoothness / inputs)
    bound = options.get("estimation_constant", 1) * estimation
    bound += options.get("approximation_constant", 1) * approximation
    found = ratecalc.optimal(smoothness, inputs, n=size, **options).at_n
    assert (found.design.W, float(found.bound)) == (
        sizes[bound.argmin()],
        pytest.approx(bound.min()),
    )


def test_the_best_integer_is_exact_at_a_huge_n():
    best = ratecalc.optimal(2, 3, n="1e100").design.W
    with mpmath.workdps(150):
        logs = [(w, mpmath.log(w)) for w in (best - 1, best, best + 1)]
        size = mpmath.mpf(10) ** 100
        below, at, above = (
            w * log**2 * mpmath.log(size) / size + mpmath.cbrt(log / w) ** 4 for w, log in logs
        )
        assert below > at < above


@pytest.mark.slow
@pytest.mark.parametrize(
    ("smoothness", "inputs", "variance", "size", "risk", "weight"),
    [
        ("1e-30", 3, "1", "1e300", "0.1", "1"),
        ("1e-30", 10**6, "1/2", "1e200", "1e-900", "1e100"),
        ("1000", 1, "0.001", "1e300", "0.4999999999999999999999", "1e-100"),
        ("2", 3, "0.999", "1e33", "1e-300", "1"),
        ("1e-6", 1, "1", "1e9", "0.1", "1"),
    ],
)
def test_the_design_is_right_at_extreme_values(
    run_json, smoothness, inputs, variance, size, risk, weight
):
    found = run_json(
        f"optimal --r {smoothness} --d {inputs} --beta {variance} --n {size} --delta {risk} "
        f"--approximation-constant {weight}"
    )["design"]
    with mpmath.workdps(800):
        s, b, size, risk, weight = map(mpmath.mpf, (smoothness, variance, size, risk, weight))

        def bound(w):
            logs = mpmath.log(w) ** 2 * mpmath.log(size) * mpmath.log(4 / risk) ** 2
            return (w * logs / size) ** (1 / (2 - b)) + weight * (mpmath.log(w) / w) ** (
                2 * s / inputs
            )

        best = found["W"]
        rivals = {best - 1, best + 1, *range(3, 30), *(10**k for k in range(2, 400, 9))} - {best, 2}
        assert bound(best) < min(map(bound, rivals))
        paper = mpmath.nint(size ** (inputs / (2 * s * (2 - b) + inputs)))
        assert found["published_W"] == max(3, paper)
        for key, w in (("bound", best), ("published_bound", found["published_W"])):
            assert abs(mpmath.mpf(found[key]) / bound(w) - 1) < 1e-15


@pytest.mark.parametrize(
    ("smoothness", "inputs", "variance"),
    [(2, 3, 1), (5, 1, 1), (3, 2, 1), (0.5, 4, 0.5), (9, 2, 0.25)],
)
def test_each_choice_attains_its_rate_with_its_factor_in_delta(smoothness, inputs, variance):
    result = ratecalc.optimal(smoothness, inputs, beta=variance)

    def log_of_ratio(schedule, log_n, confidence):
        def log_of(order, power):
            powers = [mpmath.mpf(x.p) / x.q for x in (order.power, order.log, power)]
            return mpmath.fdot(powers, [log_n, mpmath.log(log_n), mpmath.log(confidence)])

        log_W = log_of(schedule.W, schedule.size_delta_power)
        estimation = (log_W + mpmath.log(log_W**2 * log_n * confidence**2) - log_n) / (2 - variance)
        approximation = (mpmath.log(log_W) - log_W) * 2 * smoothness / inputs
        return max(estimation, approximation) - log_of(schedule.rate, schedule.delta_power)

    with mpmath.workdps(80):
        for schedule in (result.published, result.balanced):
            first = log_of_ratio(schedule, mpmath.mpf(1e20), 1)
            assert abs(log_of_ratio(schedule, mpmath.mpf(1e40), 1) - first) < 1e-6
            assert log_of_ratio(schedule, mpmath.mpf(1e40), 1e9) < first + 1e-6


def test_the_depth_is_right_where_floats_would_cross_a_whole_number():
    with mpmath.workdps(60):
        below = Fraction(mpmath.nstr(5 / mpmath.log(150) - 1e-30, 50))
    assert design_for(150, 8, below).depth == 5
    assert design_for(150, 8, below + Fraction(2, 10**30)).depth == 6


@pytest.mark.parametrize("budget", [3, 24, 150, 10**4, 10**40])
def test_the_design_is_the_widest_that_fits(budget):
    def parameters(depth, width):
        layers = [6, *[width] * depth]
        return sum((a + 1) * b for a, b in zip(layers, layers[1:], strict=False)) + width  # noqa: RUF007

    design = design_for(budget, 6)
    assert design.depth == math.ceil(math.log(budget))
    assert design.parameters == parameters(design.depth, design.width)
    assert design.parameters <= budget or design.width == 1
    assert parameters(design.depth, design.width + 1) > budget


def test_numbers_are_exact_however_they_are_written(run):
    assert run("optimal --r 0.5 --d 3e0 --n 10^6") == run("optimal --r 1/2 --d 3 --n 1e6")
    assert ratecalc.optimal(0.1, 1).balanced.rate.power == R(-1, 6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--r 0", "--r must be a number with 0 < r"),
        ("--r -1", "--r must be"),
        ("--r nan", "--r must be"),
        ("--r inf", "--r must be"),
        ("--r 1/0", "--r must be"),
        ("--r 1e9999", "--r must be"),
        ("--r 9^9999", "--r must be"),
        ("--r symbolic2", "--r must be"),
        ("--d 2.5", "--d must be a whole number from 1"),
        ("--d 1e50", "--d must be"),
        ("--beta 0", "0 < beta <= 1"),
        ("--beta 1.5", "0 < beta <= 1"),
        ("--delta 0.5", "0 < delta < 1/2"),
        ("--B 0", "--B must be"),
        ("--r 2 --d 3 --n 2", "--n must be a whole number from 3"),
        ("--r 2 --d 3 --n 1e301", "--n must be"),
        ("--r 2 --n 100", "--n needs a number for --d"),
        ("--estimation-constant 2", "need --n"),
        ("--approximation-exponent 0", "--approximation-exponent must be"),
        ("--approximation-exponent r/x", "formula in r and d"),
        ("--approximation-exponent=-r", "must be positive"),
        ("--standalone --format text", "--format latex"),
    ],
)
@pytest.mark.parametrize("command", ["optimal", "export"])
def test_bad_input_names_the_option(run, command, options, message):
    assert message in run(f"{command} {options}", status=2)


def test_the_result_is_frozen_and_shows_itself():
    result = ratecalc.optimal(2, 3)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.at_n = None
    assert r"$n^{-4/7}\log^{16/7} n$" in result._repr_markdown_()
    assert len(str(result).splitlines()) <= 24


def test_a_beta_with_many_digits_is_answered():
    beta = sympy.Rational("0.123456789123456789")
    rate = ratecalc.optimal(r=2, d=3, beta="0.123456789123456789").balanced.rate
    assert rate.power == -4 / (4 * (2 - beta) + 3)


@pytest.mark.parametrize(
    "line",
    [
        "optimal --r 2 --d 3 --n 1e6",
        "export --r 2 --d 3 --n 1e6",
        "optimal --r 2 --d 3 --n 1e6 --estimation-constant 9",
        "samples --r 2 --d 3 --excess 0.5",
    ],
)
def test_a_narrow_network_from_unmeasured_constants_is_warned_of(run, line):
    words = " ".join(run(line).split())
    assert "constants were used, and not measured ones" in words and "do not train it" in words
    assert ("Unit constants" in words) == ("constant 9" not in line)
