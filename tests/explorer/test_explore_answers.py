"""The leading term, the size for a target and the lemmas' costs, against other ways to them."""

import math
import random
from itertools import count
from pathlib import Path

import numpy as np
import pytest
import sympy
from explore_checks import drawn_by, explored, is_near, regions_at, shown_by
from matplotlib.textpath import TextPath

import ratecalc
from ratecalc.explorer import scripts

SGD = {"formula": "r/(eta T) + b eta + c eta^2", "over": "eta", "subject_to": "eta <= 1/L"}
MY_CHAIN = Path(__file__).parents[2] / "docs/examples/my-chain.toml"
pytestmark = pytest.mark.slow


def costs(shown):
    """Each lemma's row of numbers, in text."""
    rows = shown["lemmas"]["rows"]
    return [
        ["".join(p.get("words") or p["text"] for p in cell) for cell in row[2:]] for row in rows
    ]


@pytest.mark.parametrize("axes", [("T", "L"), ("c", "b"), ("r", "r")])
def test_the_largest_term_is_coloured_over_any_two_parameters(axes):
    menus, chance = dict(zip(("leads-x", "leads-y"), axes, strict=True)), random.Random(0)
    drawn = drawn_by(explored(**SGD), "leads", T="100", **menus)
    points = [[chance.uniform(*drawn[k]["range"]) for k in "xy"] for _ in range(300)]
    met = set()
    for point, (name,) in zip(points, regions_at(drawn, points), strict=True):
        at = {"L": 1, "T": 100, "b": 1, "c": 1, "r": 1} | {axes[1]: 10 ** point[1]}
        L, T, b, c, r = (at | {axes[0]: 10 ** point[0]}).values()
        terms = {
            "sqrt(b r/T)": math.sqrt(b * r / T),
            "c^(1/3) (r/T)^(2/3)": c ** (1 / 3) * (r / T) ** (2 / 3),
            "L r/T": L * r / T,
        }
        assert terms[name[3:]] > 0.97 * max(terms.values()), point
        met.add(name)
    assert len(met) > 1


def test_a_bound_for_all_values_has_its_numbers_and_its_command(run_json):
    shown = shown_by(explored(**SGD), L="1e4", T="100")
    assert is_near(shown["numbers"]["bound"], 100 + 1e-4)
    assert is_near(shown["numbers"]["formula"], 100 + 0.1 + 0.01 ** (2 / 3))
    (case,) = run_json(shown["command"].removeprefix("ratecalc "))["uniform"]
    assert case["choice"] == {"eta": "1/10000"}
    assert "term 3 leads" in drawn_by(explored(**SGD), "leads", L="1e4", T="100")["caption"]


@pytest.mark.parametrize(
    ("problem", "target", "least"),
    [
        ({"formula": "1/x + x/n"}, "0.1", 400),
        ({"formula": "1/x + x/n"}, "0.099", 409),
        ({"formula": "1/x + x/n"}, "2", 3),
        ({"formula": "1/x + x/n"}, "3e-90", 4.45e179),
        ({"formula": "1/2 + 1/x + x/n"}, "0.6", 400),
        ({"formula": "1/x + x/n", "subject_to": "50 <= x, x <= n"}, "0.52", 100),
        ({"formula": "exp(-x) + exp(-n/x)"}, "1e-20", math.ceil(math.log(2e20) ** 2)),
        ({"formula": "a/x + x/T"}, "0.05", 1600),
    ],
)
def test_the_size_for_a_target_is_the_least_that_is_enough(problem, target, least):
    assert (
        float(shown_by(explored(over="x", **problem), target=target)["numbers"]["samples"]) == least
    )


def test_the_size_for_a_target_is_that_of_a_plain_search():
    steps = np.linspace(1e-3, 1 / 60, 2000)
    least = next(T for T in count(1) if (1 / (steps * T) + steps + steps**2).min() <= 0.05)
    assert shown_by(explored(**SGD), L="60", target="0.05")["numbers"]["samples"] == str(least)


def test_a_target_out_of_reach_gets_no_size():
    result = explored(over="x", formula="1/2 + 1/x + x/n")
    assert shown_by(result, target="0.5")["numbers"]["samples"] == "none"
    assert "constant term alone" in drawn_by(result, "samples", target="0.4")["caption"]
    assert "samples" not in explored("x + n/x", "x").charts


@pytest.mark.parametrize(
    ("options", "values"),
    [
        ({}, {"r": "3", "d": "5", "beta": "1/2"}),
        ({"chain": MY_CHAIN}, {"s": "3/2"}),
    ],
)
def test_each_lemmas_cost_is_that_of_derive(options, values):
    shown = shown_by(explored(**options), n="1e9", **values)
    derived = ratecalc.derive(options.get("chain", "paper"), set=values)
    (attribution,) = derived.attribution
    for row, share in zip(costs(shown), attribution.shares, strict=True):
        assert row[:3] == [str(share.leverage), str(share.power), str(share.log)]
        if share.without_logs:
            factor = derived.cases[0].rate.expression / share.without_logs.expression
            assert is_near(row[4], factor.subs(sympy.Symbol("n"), 1e9), 5e-3)
    assert shown["orders"][-1][-1] == derived.to_json()["cases"][0]["rate"]["latex"]


def test_a_chain_offers_its_command_and_its_latex_compiles(run, run_json, typeset):
    shown = shown_by(explored(chain=MY_CHAIN), s="2")
    (case,) = run_json(shown["command"].removeprefix("ratecalc "))["cases"]
    assert shown["orders"][-1] == [case["rate"]["latex"]]
    typeset(run(f"explore --chain {MY_CHAIN} --format latex --standalone"))


def test_of_a_lower_bound_only_the_orders_are_shown(tmp_path):
    chain = tmp_path / "lower.toml"
    chain.write_text("goal = 'R'\nover = 'h'\n[[lemma]]\nclaim = 'R >~ min(h^a, 1/(n h))'")
    result = ratecalc.explore(chain=chain)
    shown = shown_by(result, a="2")
    assert shown["orders"][-1] == ["n^{-2/3}"] and not shown["numbers"]
    assert result.charts == ("exponent", "lemmas")


def test_a_figure_typesets_names_as_typed():
    result = ratecalc.explore(r"\ell \lVert w\rVert/\varepsilon + \varepsilon/n", r"\varepsilon")
    figure = result.figure("tradeoff")
    figure.draw_without_rendering()
    assert figure.axes[0].get_xlabel() == r"$\varepsilon$"
    assert figure.get_suptitle() == r"$\ell$ = 1, ${\| w\|}$ = 1, $n$ = 1e6"


def test_a_figure_keeps_the_two_epsilons_apart():
    def glyphs(typed):
        label = ratecalc.explore(f"1/{typed} + {typed}/n", typed).figure().axes[0].xaxis.label
        return TextPath((0, 0), label.get_text(), prop=label.get_fontproperties()).vertices.tolist()

    assert glyphs(r"\epsilon") != glyphs(r"\varepsilon")


def test_a_dollar_sign_in_a_name_is_no_formula():
    h, n = sympy.symbols("$h$ n", positive=True)
    assert ratecalc.explore(h + 1 / (n * h), h).figure().axes[0].get_xlabel() == r"\$h\$"


@pytest.mark.parametrize(
    ("options", "ends"),
    [
        ({"formula": "x/(1 - g) + 1/(n x)"}, ("1e-100", "0.999999999")),
        ({"formula": "x/(1 - sqrt(g)) + 1/(n x)"}, ("1e-100", "0.999999999")),
        ({"formula": "g x + 1/(n x)", "assume": "0.99 <= g, g <= 0.991"}, ("0.99", "0.991")),
        ({"formula": "x^g + 1/(n x)", "assume": "1 < g, g <= 7/3"}, ("1.000000001", "7/3")),
        ({"formula": "x n^g + 1/x", "assume": "g >= -2"}, ("-2", "1e100")),
    ],
)
def test_a_sliders_stops_span_what_is_allowed(options, ends):
    stops = explored(over="x", **options)._model.data["controls"][0]["stops"]
    assert (stops[0], stops[-1]) == ends and len(stops) > 15


def test_an_exact_minimum_leaves_the_table_in_orders():
    shown = shown_by(explored(over="x", formula="1/x + x/n"))
    assert shown["orders"] == [[r"x \asymp n^{1/2}"], ["n^{-1/2}"]]
    assert list(shown["numbers"]) == ["best x", "bound", "samples"]


def test_a_large_formula_is_bracketed_under_a_power(run_json):
    shown = shown_by(ratecalc.explore("1/m + m delta", "m", large="1/delta"))
    assert shown["orders"][-1] == [r"\left(\frac{1}{\delta}\right)^{-1/2}"]
    numeric = run_json(shown["command"].removeprefix("ratecalc "))["numeric"]
    assert is_near(shown["numbers"]["bound"], numeric["value"])


def test_a_minimum_that_is_no_order_is_stated_and_drawn():
    result = explored(over="x", formula="exp(-x) + exp(-n/x)")
    least, _, stated = scripts.chart(result._model, "rate")["series"][:3]
    assert stated["name"] == "exp(-sqrt(n))" and r"\exp" in result.to_json()["latex"][0]
    assert least["y"][10] - stated["y"][10] == pytest.approx(math.log10(2), abs=1e-4)
