"""The page's table and its LaTeX state what the command's answer states."""

import random

import pytest
import sympy
from explore_checks import require_as_balance, shown_by

import ratecalc
from ratecalc.explorer import scripts, trees
from ratecalc.formulas.parser import parse

WAVELETS = "2^(-2 J s) + 2^(J d)/n + 2^(2 J d)/(n^2 eps^2)"
PROBLEMS = [
    (WAVELETS, "J", {}),
    ("(1-mu eta)^T R^2 + eta sigma^2/mu", "eta", {"large": "T", "start": "mu=1/2"}),
    ("exp(-T) + T epsilon^2 + d T^2/N", "T", {"large": "N", "start": "epsilon=0.1"}),
    ("h^4 + exp(1/h^2)/(n h)", "h", {}),
    ("(lambda^2 B + sigma^2 d/n)/(1+lambda)^2", "lambda", {"start": "B=3"}),
    ("a log(x)/n + 1/x", "x", {"start": "a=2"}),
    ("exp(-a x) + x^2 + x/n", "x", {"start": "a=2"}),
    ("E + A/N^a + B/D^b", "N,D", {"large": "C", "subject_to": "6 N D = C"}),
]


def test_under_an_exponential_the_choice_has_its_constant():
    (latex,) = shown_by(ratecalc.explore(WAVELETS, "J"), s="2", d="3")["latex"]
    assert r"J = \frac{\log n}{7 \log 2}, \quad \text{rate} \asymp n^{-4/7}" in latex


@pytest.mark.slow
def test_the_rate_of_what_is_left_beside_a_constant_says_so():
    formula, over, options = PROBLEMS[-1]
    result = ratecalc.explore(formula, over, **options)
    (latex,) = result.to_json()["latex"]
    assert latex.endswith(r"\text{rate, less the constant term} \asymp C^{-6/5}")
    for name in ("tradeoff", "rate", "powers", "exponent"):
        drawn = scripts.chart(result._model, name)
        assert "constant term" in drawn["caption"], name
        assert "constant" in drawn.get("heat", drawn["y"])["label"], name


def test_a_constant_rate_comes_with_its_constant():
    formula, over, options = PROBLEMS[2]
    (latex,) = ratecalc.explore(formula, over, **options).to_json()["latex"]
    assert r"T \sim \log 100" in latex and r"\min \sim \frac{1 + \log 100}{100}" in latex


@pytest.mark.parametrize(("formula", "over", "options"), PROBLEMS)
@pytest.mark.slow
def test_the_table_and_its_remarks_are_the_commands(run, run_json, formula, over, options):
    shown = shown_by(ratecalc.explore(formula, over, **options))
    require_as_balance(shown, run_json)
    printed = " ".join(run(shown["command"].removeprefix("ratecalc ")).split())
    for words in (part["words"] for line in shown["remarks"] for part in line if "words" in part):
        assert words in printed and rf"\text{{{words}}}" in shown["latex"][0]


@pytest.mark.slow
def test_the_copied_latex_compiles(typeset):
    results = (ratecalc.explore(f, over, **options) for f, over, options in PROBLEMS[:3])
    body = "".join(rf"\[{result.to_json()['latex'][0]}\]" for result in results)
    typeset(
        r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
        + body
        + r"\end{document}"
    )


@pytest.mark.slow
def test_a_formula_with_values_put_in_reads_back_as_itself():
    chance, (a, b, n) = random.Random(0), sympy.symbols("a b n")
    operations = [
        *(lambda x, y: x + y, lambda x, y: x - y / 3, lambda x, y: x * y, lambda x, y: x / y),
        *(lambda x, y: x * sympy.log(y**2 + b), lambda x, y: x / sympy.log(b) * y, sympy.Max),
        *(lambda x, y: x * sympy.exp(-(y**2)), lambda x, y: (1 + x**2) ** (-b) * 2**b * y),
    ]

    def formula(depth):
        if not depth:
            return chance.choice([a, b, n, n**b, sympy.log(b), sympy.pi, a + 1])
        return chance.choice(operations)(formula(depth - 1), formula(depth - 1))

    formulas = [formula(2) for _ in range(40)]
    written = scripts.evaluate(
        """data.trees.map((tree) => {
          const values = new Map([["a", Fraction.read("7/2")], ["b", Fraction.read("2/3")]]);
          const symbols = { n: { text: "n", latex: "n" } };
          return ["text", "latex"].map((key) => writtenIn(key, substituted(tree, values), symbols));
        })""",
        trees=[*map(trees.tree, formulas)],
    )
    at = {a: 3.5, b: 2 / 3, n: 1.7}
    for each, texts in zip(formulas, written, strict=True):
        for text in texts:
            found = float(parse(text, ["n"]).subs(at))
            assert found == pytest.approx(float(each.subs(at))), (each, text)
