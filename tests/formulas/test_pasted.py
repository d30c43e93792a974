"""Displays, opaque quantities and claims as papers write them, from the reader to the answer."""

import json
import pickle
import random
import re
import shutil
import subprocess
from contextlib import suppress
from itertools import permutations
from pathlib import Path

import fuzzing
import pytest
import sympy
from click.testing import CliRunner

import ratecalc
from ratecalc.commands import main
from ratecalc.errors import InputError, Undecided
from ratecalc.formulas.macros import Macros
from ratecalc.formulas.opaque import Quantity
from ratecalc.formulas.parser import parse_claim
from ratecalc.formulas.printing import latex, plain
from ratecalc.orders.inputs import Reader

CASES = json.loads((Path(__file__).parents[1] / "cases/pasted.json").read_text("utf-8"))["cases"]
SGD = r"\mathbb{E}[f(\bar x_T)] - f^* \le "
SGD += r"\inf_{\eta>0} \frac{\|x_0-x^*\|^2}{\eta T} + \eta\hat\sigma^2"


def meaning(python):
    names = set(re.findall(r"[A-Za-z]\w*", python)) - {"log", "sqrt", "E"}
    return sympy.parse_expr(python, {name: sympy.Symbol(name) for name in names})


def read(typed, **options):
    reader = Reader([], ["n"], (), **options)
    formula = reader.bound(typed, may_tune=True)
    return formula, reader.reading(formula)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["typed"])
def test_bounds_as_papers_write_them(case):
    macros = Macros.read(case.get("macros", ""))
    if case["means"] == "refuse":
        with pytest.raises(InputError):
            read(case["typed"], macros=macros)
        return
    formula, reading = read(case["typed"], macros=macros)
    letters = sympy.symbols(case.get("opaque", []))
    renamings = (
        dict(zip(order, letters, strict=True)) for order in permutations(reading.quantities)
    )
    assert meaning(case["means"]) in [formula.xreplace(renaming) for renaming in renamings]


@pytest.mark.parametrize(
    ("typed", "quantities"),
    [
        (r"\frac{2L(f(x_0)-f^*)}{T}", ["f(x_0)-f^*"]),
        (r"\|w\|^2_F + \lVert w \rVert_{F}", [r"\|w\|_F"]),
        (r"\frac{nL'x^{*2}}{ab}", ["L'", "x^{*}"]),
        ("|S||A| + ||w||_2^2", ["|S|", "|A|", "||w||_2"]),
        (r"KL(p\|q) + \mathrm{KL}(p, q)", [r"KL(p\|q)", r"\mathrm{KL}(p, q)"]),
        (r"\mathbb{E}\|g\|^2 + 1", [r"\mathbb{E}\|g\|^2"]),
        (r"\lambda_{\min}(A^\top A) x^{(k)}", [r"\lambda_{\min}(A^\top A)", "x^{(k)}"]),
        (r"\hat\sigma(1 + a) + {\cal N}(1/a)", [r"\hat\sigma", r"{\mathcal{N}}(1/a)"]),
        (r"\operatorname{rank}(\Theta^*) + \hat n", [r"\operatorname{rank}(\Theta^*)", r"\hat n"]),
        (r"\mathcal{L}{a}^4 \qquad (a \to 0)", [r"\mathcal{L}{a}"]),
        ("σ̂² log|ℋ|", ["σ̂", "|ℋ|"]),
        (r"g(x)^\top (x-y) \|x\|^2", [r"g(x)^\top (x-y)", r"\|x\|"]),
        (r"\eta (x-y)^{\mathsf{T}} H^{-1} (x-y)/n", [r"(x-y)^\top H^{-1} (x-y)"]),
        (r"\boldsymbol{\nabla} f(x)^T (y-x) + 1", [r"\nabla f(x)^\top (y-x)"]),
        (r"\frac{\mathbf{w}^T \mathbf{x}}{n}", [r"\mathbf{w}^\top \mathbf{x}"]),
        (r"\xi^T A \xi \log n", [r"\xi^\top A \xi"]),
        (r"x^\intercal_i y \sqrt{n}", [r"x_i^\top y"]),
        (r"\frac{\mathop{{}\mathbb{E}}[X]}{t}", [r"\mathbb{E} [X]"]),
    ],
)
def test_where_a_quantity_ends_and_that_it_reads_back(typed, quantities):
    formula, reading = read(typed)
    assert [quantity.typed for quantity in reading.quantities] == quantities
    assert len({quantity.name for quantity in reading.quantities}) == len(quantities)
    assert all(quantity.name.isidentifier() for quantity in reading.quantities)
    assert all(quantity in plain(formula) for quantity in quantities)
    assert str(read(f"${latex(formula)}$")[0]) == str(formula)
    assert pickle.loads(pickle.dumps(formula)) == formula


@pytest.mark.parametrize(
    ("typed", "means", "warns"),
    [
        (r"(1-\eta)^T R + \gamma^T V", "(1-eta)**T*R + gamma**T*V", False),
        (r"\frac{a}{b^T} c", "a*c/b**T", False),
        ("$w^T x$", "w**T*x", True),
    ],
)
def test_any_other_t_is_a_power_with_a_warning_if_in_doubt(typed, means, warns):
    formula, reading = read(typed)
    assert formula == meaning(means)
    assert any("transpose" in sentence for sentence in reading.sentences) == warns


def test_a_warning_that_cannot_be_typeset_stays_text():
    written = ratecalc.balance(r"w_{\foo}^T x + h/n + 1/h", "h").render("latex")
    assert r"\textbackslash{}foo" in written


def test_a_star_on_a_name_leaves_the_text_latex():
    assert meaning(str(read(r"\frac{RK}{ab} w^*")[0])) == meaning("K*R*w_sup_ast/(a*b)")


def test_spellings_that_look_alike_are_pointed_out():
    assert "look alike" in read(r"\|x - x^*\| + \|x-x^\star\|_2")[1].sentences[-1]
    assert "look alike" not in read(r"\|x\|_1 + \|x\|_2")[1].sentences[-1]


@pytest.mark.parametrize(
    "typed",
    [r"\mathcal{R}_n(\mathcal F)", r"\|x_{n+1}\|", r"\sum_{i=1}^n a_i", "N(n, d)", r"\omega(1/n)"],
)
def test_what_holds_the_large_parameter_needs_let(typed):
    with pytest.raises(InputError, match="`let`"):
        read(rf"{typed} + \eta")
    assert read(rf"{typed} + \eta", let=f"{typed} = a/n")[0] == meaning("a/n + eta")


@pytest.mark.parametrize(
    ("typed", "let", "message"),
    [
        ("a/n", r"\|w\| = 1", "which no formula holds"),
        ("a/n", "a", "TYPED=FORMULA"),
        (r"a/n \le \epsilon", (), "one side only"),
        (r"R \le a, \quad S \le b \text{ and } T \le c", (), "second statement"),
        (r"R &\le a \intertext{and} S &\le b", (), "second statement"),
        (r"R \le C/n \text{ where } C = n", (), "definition"),
        (r"\underline{\mathcal{O}}(T)", (), "O sign is not known"),
        (r"\mu \ast \nu", (), "convolution"),
        (r"R \le \begin{cases} 1/n & a \le 1 \\ 1 & a > 1 \end{cases}", (), "one case at a time"),
        (r"\log nd/\delta", (), "ambiguous"),
        (r"o(n) + 1", (), "beside a term of that order"),
        (r"h + \inf_{h>0} (h + 1/h)", (), "both inside and outside"),
        (r"1/\inf_{h>0} (h + 1/h)", (), "in a denominator"),
        (r"\|w_h\| + \inf_{h>0} (h + 1/h)", (), "holds h"),
        (r"\|\input{x}\|", (), "unknown command"),
        (r"\|\href{a}{b}\|", (), "unknown command"),
        (r"\|^^5cinput x\|", (), "not well-formed"),
        (r"\|a`b\|", (), "cannot read"),
    ],
)
def test_refusals(typed, let, message):
    with pytest.raises(InputError, match=message):
        read(typed, let=let)


@pytest.mark.parametrize(
    ("typed", "links"),
    [
        ("a + b = O(c)", ["a + b <~ c"]),
        (r"2a \le O(b) \in \tilde{\mathcal{O}}(c)", ["2*a <~ b", "b <~ c logs"]),
        (r"2a \ge \Omega(b) = \Theta(c)", ["2*a >~ b", "b >~ c"]),
        (r"2a = \Theta(b)", ["2*a ~ b"]),
        (r"a + b \le a + O(c)", ["b <~ c"]),
        (r"R_T \le a \lesssim b", ["a <~ b"]),
        (r"a \le b \le 2a", ["a <= b", "b <= 2*a"]),
        ("a <~ b", ["a <~ b"]),
        (
            r"\begin{align} \frac1T\sum_t \mathbb{E}\|g_t\|^2 &\overset{(a)}{\le} a/T"
            r"&& \text{(by Jensen)} \\ &\quad + b \\ &\stackrel{?}{<} c. \end{align}",
            ["b + a/T < c"],
        ),
        (r"ab &\le a^2, \\ cd &\ge c", ["a*b <= a**2", "c*d >= c"]),
    ],
)
def test_claims(typed, links):
    found = parse_claim(typed)
    assert [f"{k.left} {k.operator} {k.right}" + " logs" * k.up_to_logs for k in found] == links


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (r"\sum_{t=1}^T 1/t \le \log T", "explicit constants"),
        (r"2a \le a + O(b) + c", "exact constants"),
        (r"2a \ge O(b)", "not the reverse"),
        (r"\tilde O(a) = O(a)", "hides logs"),
        (r"a \log n = O(a) + \tilde O(1/n)", "hides logs"),
        (r"R_T \le \sqrt{T}", "only names the bound"),
        (r"|a - b| \lesssim a + b + |a - b|^2", "may depend on the other"),
    ],
)
def test_a_claim_that_the_reading_cannot_settle_is_undecided(typed, message):
    with pytest.raises(Undecided, match=message):
        ratecalc.check(typed)


def test_a_name_that_an_assumption_speaks_of_is_checked():
    assert ratecalc.check(r"a \le b \le 2b", assume=r"a \ge 3b").verdict == "fails"
    assert ratecalc.check(r"a \le b \le 2b").verdict == "holds"


def test_an_infimum_and_a_closing_condition_pose_a_claim():
    capped = r"\inf_{0<\eta\le c} \{a/\eta + b\eta\} \lesssim \sqrt{ab}"
    assert ratecalc.check(capped).verdict == "fails"
    assert ratecalc.check(rf"{capped} \quad\text{{if }} a \le bc^2").verdict == "holds"


def test_the_answer_prints_what_was_typed_and_json_has_python_names():
    result = ratecalc.balance(SGD)
    for format in ("text", "markdown", "latex"):
        assert r"\|x_0-x^*\|" in result.render(format)
        assert "names the bound" in " ".join(result.render(format, explain=True).split())
    content = result.to_json()
    names = {typed: name for name, typed in content["reading"]["quantities"].items()}
    expected = names[r"\hat\sigma"] + "*" + names[r"\|x_0-x^*\|"] + "/sqrt(T)"
    assert meaning(content["uniform"][0]["bound"]) / meaning(expected) in (1, 2)


def test_a_quantity_can_be_tuned_set_and_assumed():
    typed = r"\|w\|^2 \hat\lambda + \frac{L'}{n\hat\lambda}"
    for values in (r"\|w\| = 2", "norm_w = 2"):
        result = ratecalc.balance(typed, r"\hat\lambda", set=values, assume="L' >= 1")
        assert isinstance(result.problem.variables[0], Quantity)
        assert plain(result.cases[0].constants.rate) == "4 sqrt(L')"


def test_an_order_gives_no_constant_and_no_number():
    typed = r"\frac1n\sum_{t=1}^m \sqrt{t} + 1/m"
    (case,) = ratecalc.balance(typed, "m").cases
    assert (case.rate.power, case.constants) == (sympy.Rational(-2, 5), None)
    with pytest.raises(InputError, match="known only in order"):
        ratecalc.balance(typed, "m", n=1000)
    assert ratecalc.invert("O(1/n)", "n", "0.01").least is None
    assert ratecalc.compare("O(100/n)", "1/sqrt(n)").crossover is None
    assert "up to logs" in ratecalc.compare(r"\tilde O(1/n)", "1/sqrt(n)").render()


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        ["balance", r"\R + \eps + 1/(n\eps)", "--over", r"\eps"],
        ["invert", r"\R", "--for", "n", "--target", r"\eps"],
        ["compare", r"\R", "1/n"],
        ["check", r"\R \lesssim \N{w}^2 + 1/n"],
        ["explore", r"\R + \eps + 1/(n\eps)", "--over", r"\eps", "--format", "text"],
        ["catalogue", "mine", "--file", "mine.toml"],
        ["slope", "errors.csv", "--expect", r"\R"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_every_command_takes_macros_and_let(arguments, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    Path("own.tex").write_text(r"\def\R{\mathcal{R}_n}\def\eps{\epsilon}\def\N#1{\|#1\|}")
    Path("mine.toml").write_text("[mine]\nformula = '\\R + h + 1/(n h)'\nover = 'h'")
    Path("errors.csv").write_text("n,error\n10,0.32\n100,0.099\n1000,0.031\n10000,0.0101")
    options = ["--macros", "own.tex", "--let", r"\R = \N{w}/\sqrt{n}"]
    run = CliRunner().invoke(main, [*arguments, *options])
    assert run.exit_code == 0, run.output
    assert r"is given as \|w\|/sqrt(n)" in " ".join((run.output + caplog.text).split())


@pytest.mark.slow
def test_typed_text_stays_text():
    typed = r"\|<img src=x>[a](b)\text{<b>}\| h + \frac{|S|}{nh}"
    markdown = ratecalc.balance(typed, "h").render("markdown")
    page = ratecalc.explore(typed, "h").render("html")
    assert not re.search(r"<img|<b>|\]\(b", markdown)
    assert "<img src=x" not in page
    rows = [line for line in markdown.splitlines() if line.startswith("|")]
    assert rows
    assert {row.count("|") for row in rows} == {3}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_the_latex_compiles(tmp_path):
    typed = SGD + r" + \eta L'^2 x^{*2} \bm{w} \text{Var}(\mathds{1}) \sum_{t=1}^T \sqrt{t}"
    answer = ratecalc.balance(typed).render("latex", explain=True, standalone=True)
    (tmp_path / "answer.tex").write_text(answer)
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "answer.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1000:]


def test_any_text_is_read_or_refused():
    macros, read_count = Macros.read(fuzzing.MACROS), 0
    texts = [fuzzing.text(random.Random(seed)) for seed in range(150)]
    for typed in [*texts, r"\left\over n", "{ " * 300 + "x" + "}" * 300]:
        with suppress(InputError, Undecided):
            Reader([], ["n"], (), macros=macros).claim(typed, [])
        with suppress(InputError):
            formula = read(typed, macros=macros)[0]
            assert not formula.atoms(sympy.Dummy)
            assert not re.search(r"\\input|\^\^|<b", latex(formula))
            read_count += 1
    assert 30 < read_count < 120
