"""The page's scripts against the engine and mpmath, in the embedded interpreter."""

import math
import random
import re

import mpmath
import pytest
import sympy
from explore_checks import (
    FOUR_TERMS,
    drawn_by,
    explored,
    is_near,
    regions_at,
    require_as_balance,
    require_as_optimal,
    series,
    shown_by,
)

import ratecalc
from ratecalc.explorer import scripts, trees
from ratecalc.formulas.numbers import exact

CATALOGUE = [  # a page needs a large parameter
    entry
    for entry in ratecalc.catalogue().entries.values()
    if re.search(rf"\b{entry.large}\b", " ".join([entry.formula, *entry.subject_to]))
]
SLICE = {"c": "6", "q": "0.5", "x-axis": "a", "y-axis": "b"}


def anywhere(result, chance):
    """A usual stop of each slider."""
    sliders = (each for each in result._model.controls if hasattr(each, "stops"))
    return {
        each.name: str(chance.choice([x for x in each.stops if each.span[0] <= x <= each.span[1]]))
        for each in sliders
    }


def chart(name, *arguments, **options):
    return scripts.chart(explored(*arguments, **options)._model, name)


def test_a_field_reads_numbers_as_the_command_line_does():
    chance = random.Random(0)
    texts = ["".join(chance.choices("0123.e-+/^", k=chance.randint(1, 6))) for _ in range(400)]
    texts += ["1e999", "1e1001", "0^0", "10^6", "2^1/2", "0x10", "Infinity", "١", "9^9999"]

    def read(text):
        try:
            return str(exact(text, "it"))
        except ratecalc.InputError:
            return "null"

    found = scripts.evaluate("data.texts.map((text) => String(Fraction.read(text)))", texts=texts)
    assert dict(zip(texts, found, strict=True)) == {text: read(text) for text in texts}
    assert sum(text != "null" for text in found) > 50


@pytest.mark.slow
def test_formulas_in_logs_agree_with_mpmath_past_the_range_of_floats():
    chance, x = random.Random(0), sympy.Symbol("x")
    operations = [
        *(lambda a, b: a + b, lambda a, b: a * b, lambda a, b: a / b, sympy.Max, sympy.Min),
        lambda a, b: a ** sympy.Rational(chance.randint(-9, 9), 4) + b,
        lambda a, b: sympy.log(2 + a) * b,
        lambda a, b: sympy.exp(-1 / (1 + a)) * b,
    ]

    def formula(depth):
        leaves = [x, x, 1 / x, sympy.pi, sympy.Rational(3, 7)]
        if not depth:
            return chance.choice(leaves)
        return chance.choice(operations)(formula(depth - 1), formula(depth - 1))

    formulas = [formula(2) for _ in range(60)]
    found = scripts.evaluate(
        "data.trees.map((tree) => [1, 2000].map((x) => logOf(tree, new Map(), ['x'])(x)))",
        trees=[*map(trees.tree, formulas)],
    )
    for each, logs in zip(formulas, found, strict=True):
        value = sympy.lambdify(x, each, [{"Max": max, "Min": min}, "mpmath"])
        expected = [float(mpmath.log(value(mpmath.exp(at)))) for at in (1, 2000)]
        assert logs == pytest.approx(expected, rel=1e-11, abs=1e-11), each


@pytest.mark.slow
def test_the_papers_numbers_are_those_of_optimal(run_json):
    result, chance = ratecalc.explore(), random.Random(1)
    corners = [
        {"r": "3", "d": "2"},  # 2r = 3d, where the two choices agree
        {"n": "3", "depth-constant": "1e-900"},
        {"B": "100"},
        {"B": "100", "beta": "0.95"},
        {"r": "1000", "d": "1", "n": "1e300"},
        {"estimation-constant": "1e100", "delta": "1e-300"},
        {"d": "1e6", "delta": "0.4999999995", "B": "1e-100"},
    ]
    for moved in [*corners, *(anywhere(result, chance) for _ in range(8))]:
        require_as_optimal(shown_by(result, **moved), run_json)


@pytest.mark.parametrize(
    "problem",
    [
        *(
            {
                key: getattr(entry, key)
                for key in ("formula", "over", "large", "assume", "subject_to")
            }
            for entry in CATALOGUE
        ),
        {"formula": "1/m + 1/(n - m)", "over": "m"},
        {"formula": "max(h^a, 1/(n h))", "over": "h"},
        {"formula": "gamma^k/(1 - gamma) + k/n", "over": "k"},
        {"formula": "x^q + x/n + 1/x", "over": "x", "assume": "q >= -2"},
        {"formula": "h^(2r) + 1/(n h^d)", "over": "h", "set": "d=2r"},
        {"formula": "x/n + 1/x", "over": "x", "subject_to": "x <= K n^a", "set": "K=2"},
    ],
    ids=lambda problem: problem["formula"],
)
@pytest.mark.slow
def test_your_own_numbers_are_those_of_balance(run_json, problem):
    result = ratecalc.explore(**problem)
    require_as_balance(shown_by(result), run_json)
    require_as_balance(shown_by(result, **anywhere(result, random.Random(2))), run_json)


def test_the_sliders_start_where_there_is_an_optimum():
    shown = shown_by(ratecalc.explore("(W/n)^(1/(2 - beta)) + 1/W", "W"))
    assert shown["orders"] and "notice" not in shown


@pytest.mark.slow
def test_the_trade_off_draws_the_theorem():
    drawn = chart("tradeoff", r=1, d=4, n="1e100", delta=0.1, estimation_constant=5)
    curves = [series(drawn, name) for name in ("estimation", "approximation", "sum")]
    for (x, estimation), (_, approximation), (_, total) in zip(*curves, strict=True):
        W = 10**x
        first = 5 * W * math.log(W) ** 2 * math.log(1e100) * math.log(40) ** 2 / 1e100
        second = math.sqrt(math.log(W) / W)
        expected = [math.log10(value) for value in (first, second, first + second)]
        assert [estimation, approximation, total] == pytest.approx(expected)
    assert series(drawn, "true minimum") == [min(curves[2], key=lambda point: point[1])]
    assert series(drawn, "the paper's")[0][0] == pytest.approx(200 / 3)


@pytest.mark.slow
def test_the_crossovers_of_the_orders_are_those_of_compare(run_json):
    drawn = chart("crossovers", start="curves=orders")
    for name, log in [("published", "3"), ("balanced", "(16/7)")]:
        crossover = run_json(f"compare 'n^(-4/7) log(n)^{log}' 'n^(-1/2)'")["crossover"]
        (text,) = re.findall(rf"{name} falls below slow rate at n = ([\d.]+e\d+)", drawn["caption"])
        assert is_near(text, crossover["n"], 5e-3)


@pytest.mark.slow
def test_the_crossovers_of_the_values_are_where_optimal_meets_the_slow_rate():
    sizes = [round(10**x) for x, _ in series(chart("crossovers", r=4), "crossover")][-2:]
    for n, key in zip(sizes, ("bound", "published_bound"), strict=True):
        assert is_near(getattr(ratecalc.optimal(4, 3, delta=0.05, n=n).at_n, key), n**-0.5)


@pytest.mark.slow
def test_the_samples_needed_reach_the_target():
    drawn = chart("samples", excess="1e-3")
    for d, x in series(drawn, "balanced")[::6]:
        assert is_near(ratecalc.optimal(2, d, delta=0.05, n=round(10**x)).at_n.bound, 1e-3)
    for d, x in series(drawn, "minimax"):
        assert x == pytest.approx(3 * (4 + d) / 4)


@pytest.mark.slow
def test_the_map_of_the_exponent():
    drawn = chart("exponent")
    heat = drawn["heat"]
    for d, row in zip(heat["y"], heat["z"], strict=True):
        assert row == pytest.approx([-2 * r / (2 * r + d) for r in heat["x"]])
    even = [point for point in series(drawn, "the slow rate") if point[0] is not None]
    assert len(even) > 40 and all(d == pytest.approx(2 * r, abs=1e-3) for r, d in even)


@pytest.mark.parametrize("zoom", ["", "1.9,2.1,1.9,2.1"])
@pytest.mark.slow
def test_the_phase_diagram_colours_each_regime_where_it_holds(zoom):
    result, chance = explored(FOUR_TERMS, "h"), random.Random(3)
    drawn = drawn_by(result, "phases", **SLICE, **{"phases-zoom": zoom})
    a, b, c, q = sympy.symbols("a b c q")
    conditions = [each.when.xreplace({c: 6, q: sympy.S.Half}) for each in result._model.regimes]
    regime = sympy.lambdify((a, b), conditions)
    low, high = (1.9, 2.1) if zoom else (0.01, 9.9)
    points = [(chance.uniform(low, high), chance.uniform(low, high)) for _ in range(400)]
    pixel, met = (high - low) / 300, set()
    for (x, y), (name,) in zip(points, regions_at(drawn, points), strict=True):
        around = [regime(x + dx, y + dy) for dx in (-pixel, pixel) for dy in (-pixel, pixel)]
        assert any(each[int(name.partition(":")[0]) - 1] for each in around), (x, y)
        met.add(name)
    colours = [each["colour"] for each in drawn["series"] if "opacity" in each]
    assert len(met) == len(colours) == len(set(colours)) > 2


@pytest.mark.slow
def test_a_regime_far_thinner_than_the_grid_is_found_and_zooms():
    result = explored("(n^(-a) + n^(-b/2 - a/2 + 3/200) + n^(-b + 1/50)) (x + 1/x)", "x")
    for zoom in ("", "2.95,3.05,2.95,3.05"):
        drawn = drawn_by(result, "phases", **{"phases-zoom": zoom})
        # The middle term leads where b - a is from 0.01 to 0.03.
        names = [name for (name,) in regions_at(drawn, [(3, 3.007), (3, 3.02), (3, 3.033)])]
        assert len(set(names)) == 3


def test_one_regime_has_no_phase_diagram():
    result = explored("h^(2r) + 1/(n h^d)", "h")
    assert "phases" not in result.charts and "powers" in result.charts
    with pytest.raises(ratecalc.InputError, match="with one regime"):
        result.figure("phases")


@pytest.mark.slow
def test_ties_are_drawn_as_lines_and_points():
    drawn = drawn_by(explored(FOUR_TERMS, "h"), "phases", **SLICE)
    tie = [point for point in series(drawn, "6: a = a q + b q and") if point[0] is not None]
    assert tie and all(a == pytest.approx(b, abs=1e-4) and a > 1.8 for a, b in tie)
    assert series(drawn, "7: a = a q + b q and c = 2b + a")[0] == pytest.approx((2, 2))
    strip = series(chart("phases", "h^a + 1/(n h) + n^(-1/2)", "h"), "2: a = 1")
    assert [a for a, _ in strip if a] == pytest.approx([1] * (len(strip) * 2 // 3), abs=1e-5)


@pytest.mark.slow
def test_a_boundary_that_meets_an_axis_is_no_regime():
    drawn = drawn_by(explored(FOUR_TERMS, "h"), "phases", **{**SLICE, "q": "1"})
    assert {each["name"][:2] for each in drawn["series"]} == {"1:", "4:", "5:", "pr", ""}


@pytest.mark.slow
def test_the_first_phase_diagram_shows_more_than_one_regime():
    drawn = chart("phases", "h^a + g^b + 1/(n h g) + 1/(n^2 h^d)", "h,g")
    assert sum("opacity" in each for each in drawn["series"]) == 2


def test_a_constant_term_is_left_out_of_the_charts():
    (point,) = series(chart("tradeoff", "E + x/n + 1/x", "x", n="1e100"), "least found")
    assert point == pytest.approx((50, math.log10(2e-50)))


@pytest.mark.parametrize(
    ("formula", "variable", "options", "label"),
    [
        ("exp(-2 pi d/h) + exp(-alpha n h)", "h", {}, "h"),
        ("exp(-x n t + n x^2/2)", "x", {}, "x"),
        ("exp(-x t + x^2 n/2)", "x", {"subject_to": "x <= 1/3", "start": "t=1e7"}, "x"),
        ("B/(1-gamma) + T sqrt(1-gamma)", "gamma", {"large": "T"}, "1 − gamma"),
        ("x n + 1/(x - 1)", "x", {}, "x − 1"),
    ],
)
@pytest.mark.slow
def test_a_narrow_valley_fills_its_chart(formula, variable, options, label):
    drawn = chart("tradeoff", formula, variable, **options)
    (left, right), (low, high) = drawn["x"]["range"], drawn["y"]["range"]
    whole = drawn["series"][0]
    seen = [x for x, y in zip(whole["x"], whole["y"], strict=True) if y and low <= y <= high]
    assert max(seen) - min(seen) > (right - left) / 7
    assert drawn["x"]["label"].replace("-", "−") == label and len(drawn["x"]["ticks"]) > 1


@pytest.mark.slow
def test_the_gap_is_drawn_where_calculus_puts_it():
    drawn = chart("tradeoff", "1/(1-x) + n sqrt(1-x)", "x", n="1e12")
    gap = (2 / 1e12) ** (2 / 3)
    assert series(drawn, "least found") == [
        pytest.approx((math.log10(gap), math.log10(3 / gap)), abs=1e-3)
    ]


@pytest.mark.parametrize("n", ["1e6", "1e9", "1e12", "1e40"])
@pytest.mark.slow
def test_the_search_stays_on_its_side_of_a_pole(n):
    numbers = explored("x n + 1/(x - 1)", "x", n=n).to_json()["numbers"]
    assert float(numbers["bound"]) == pytest.approx(float(n) + 2 * float(n) ** 0.5, rel=1e-3)


@pytest.mark.slow
def test_an_exponential_rate_leaves_the_present_values_in_view():
    arguments = "exp(-x n + n x^2/2)", "x"
    assert -40 < chart("samples", *arguments)["x"]["range"][0] < -10
    lowest = chart("rate", *arguments, n="1e6")["y"]["range"][0]
    assert 2 < lowest / (-1e6 / 2 / math.log(10)) < 4


@pytest.mark.parametrize("arguments", [(), (FOUR_TERMS, "h")])
@pytest.mark.slow
def test_no_two_curves_differ_by_colour_alone(arguments):
    result = explored(*arguments)
    for name in {"tradeoff", "rate", "crossovers", "samples"} & {*result.charts}:
        drawn = scripts.chart(result._model, name)["series"]
        styles = [(each.get("dash"), each.get("width"), each.get("marker")) for each in drawn]
        assert len(set(styles)) == len(styles) > 2
