"""What the formula reader accepts and refuses, including every example in its manual."""

import ast
import json
import operator
import re
from pathlib import Path

import pytest
import sympy

import ratecalc
from ratecalc.errors import InputError
from ratecalc.formulas import expression, macros, names
from ratecalc.formulas import size_limits as limits
from ratecalc.formulas.notation import Notation
from ratecalc.formulas.parser import parse, parse_bound, parse_name, parse_relations
from ratecalc.orders.inputs import Reader

KNOWN = ("n", "h")
CASES = json.loads((Path(__file__).parents[1] / "cases/formulas.json").read_text("utf-8"))["cases"]
MANUAL = (Path(__file__).parents[2] / "docs/reference/formulas.md").read_text("utf-8")
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def meaning(python):
    """Python syntax as sympy, by Python's own parser, so that it shares nothing with ours."""

    def build(node):
        match node:
            case ast.BinOp(left, sign, right):
                return OPERATORS[type(sign)](build(left), build(right))
            case ast.UnaryOp(ast.USub(), operand):
                return -build(operand)
            case ast.Call(ast.Name(function), arguments):
                return getattr(sympy, function)(*map(build, arguments))
            case ast.Name(name):
                return sympy.pi if name == "pi" else sympy.Symbol(name.rstrip("_"))
        return sympy.Integer(node.value)

    return build(ast.parse(re.sub(r"lambda\b", "lambda_", python.strip()), mode="eval").body)


def as_pasted(text, known, varying):
    """As every command reads a bound. `parse` alone reads a target or a sampling law."""
    return parse_bound(text, known, varying=varying, notation=Notation())


def refusal(text, read=parse):
    with pytest.raises(InputError) as error:
        read(text, KNOWN, varying=KNOWN)
    return str(error.value)


def manual_rows(heading):
    tables = re.findall(rf"^\| Typed \| {heading} \|.*\n.*\n((?:\|.*\n)+)", MANUAL, re.MULTILINE)
    rows = re.findall(r"^\| `(.+?)` \| `(.+?)` \|", "".join(tables), re.MULTILINE)
    assert len(rows) == "".join(tables).count("\n") > 0
    return rows


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["typed"])
def test_the_forms_that_people_type(case):
    if case["means"] == "refuse":
        assert "^" in refusal(case["typed"]).splitlines()[-1]
        assert "^" in refusal(case["typed"], as_pasted).splitlines()[-1]
    else:
        assert parse(case["typed"], KNOWN, varying=KNOWN) == meaning(case["means"])
        assert as_pasted(case["typed"], KNOWN, KNOWN) == meaning(case["means"])


@pytest.mark.parametrize(("typed", "means"), manual_rows("Means"))
def test_what_the_manual_says_is_read(typed, means):
    assert as_pasted(typed, KNOWN, KNOWN) == meaning(means)


@pytest.mark.parametrize(("typed", "message"), manual_rows("The message offers"))
def test_what_the_manual_says_is_refused(typed, message):
    assert message in refusal(typed, as_pasted).splitlines()[0]


@pytest.mark.parametrize(
    ("typed", "means"),
    [
        ("h^2/12 + n^2 / 3 + log d/n", "h**2/12 + n**2/3 + log(d)/n"),
        ("e^{-ah} + h/n", "exp(-a*h) + h/n"),
        ("-x^2 + 2^3^2 - -a", "-(x**2) + 512 + a"),
        ("a/b/c * d", "a*d/(b*c)"),
        ("n^-1 h + n^-1 / h", "h/n + 1/(n*h)"),
        ("2(a+b)c", "2*c*(a+b)"),
        ("n 2^d", "n*2**d"),
        (r"n2^{-d}\beta", "n*2**(-d)*beta"),
        ("np.log(n)/math.sqrt(n)", "log(n)/sqrt(n)"),
        ("loglog n + log log n + log(log(n))", "3*log(log(n))"),
        (r"\log\log n \log^{3} n", "log(log(n))*log(n)**3"),
        (r"(\log n)^3 + \log^3n + \log{\left(n \right)}^{3}", "3*log(n)**3"),
        (r"\log^{-1} n + log^-1 n", "2/log(n)"),
        (r"\log_2^2 n + \log^2_2 n + log₂²n", "3*log(n)**2/log(2)**2"),
        (r"\log_2n + \log_b n", "log(n)/log(2) + log(n)/log(b)"),
        (r"\log\frac1\delta", "log(1/delta)"),
        (r"\log n\sqrt{d}", "log(n)*sqrt(d)"),
        (r"\log2 + \operatorname{log}(n)", "log(2) + log(n)"),
        ("log(e*n)", "log(exp(1)*n)"),
        (r"\mathrm{e}^{-ah} + \exp\{-ah\}", "2*exp(-a*h)"),
        (r"\frac1n + \dfrac n2 + \tfrac{h}2 + \frac ab", "1/n + n/2 + h/2 + a/b"),
        (r"\frac12n + ½n", "n"),
        (r"\sqrt nh + \sqrt\frac{a}{b}", "sqrt(n)*h + sqrt(a/b)"),
        (r"\frac{1}{n^2h^d}", "1/(n**2*h**d)"),
        ("n^{2}h + (nh)^{-1}", "n**2*h + 1/(n*h)"),
        (r"C_1n + C_{r,d} + n_{\text{eff}} + C_\beta", "C_1*n + C_r_d + n_eff + C_beta"),
        (r"2\times10^{-3}\cdot n", "n/500"),
        (r"\[ \Big( a\,b \;+\! c \quad\Big)\left[ d \right], \]", "(a*b + c)*d"),
        ("\\begin{equation}\\label{eq:1} a\nb \\\\ + c \\end{equation}", "a*b + c"),
        (r"\(1/n \vee h^2 \vee a\)", "Max(1/n, h**2, a)"),
        ("n⁻¹/² + n⁻⁰·⁵ + h²ʳ/2", "2/sqrt(n) + h**(2*r)/2"),
        ("𝑛\u00a0×\u2009𝛽 – ϵ\u200b\n+ µ ÷ ℓ + ∆", "n*beta - epsilon + mu/ell + Delta"),
        ("1/ceil(log2(8)) + ceil(log10(999)) + floor(-pi)", "-2/3"),
        ("1e1000/1e300", "10**700"),
        ("sqrt(1e1000) + (-2)^3", "10**500 - 8"),
    ],
)
def test_what_is_read(typed, means):
    assert as_pasted(typed, KNOWN, KNOWN) == meaning(means)
    assert parse(typed, KNOWN, varying=KNOWN) == meaning(means)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("n^1/2", "n^(1/2)"),
        ("n^-r/d", "n^(-r/d)"),
        ("n^-2r/(2r+d)", "ambiguous"),
        ("e^-a m", "e^(-a m)"),
        ("n^r(2-beta)", "n^(r(2-beta))"),
        ("x^{2}^{3}", "two exponents"),
        ("1/n log n", "1/(n log n)"),
        (r"a/2\sqrt{n}", r"a/(2\sqrt{n})"),
        (r"\log n/\delta", r"\log(n/\delta)"),
        (r"\log nh", r"\log(nh)"),
        (r"\log{n}^2", r"\log(n)^2 or \log(n^2)"),
        (r"\log^{(2)} n", "iterated log"),
        ("log log(n)^2", "log(log(n))^2 or log(log(n)^2)"),
        ("log2 n", "log_2 or log^2"),
        ("lg n", "log2 or log10"),
        ("log(n, 2)", "only max and min take a list"),
        ("max(n)", "two or more arguments"),
        ("√2n", "√(2n)"),
        (r"2\frac12", r"2*\frac12 or 2 + \frac12"),
        (r"\frac123", "put braces"),
        ("1 000", "between two numbers"),
        ("1{,}000", "write 1000"),
        ("0,5", "a decimal is written 0.5"),
        ("W 2", "W*2 or W^2"),
        ("a\nb", "a sign is missing"),
        ("$a$ $b$", "a sign is missing"),
        ("nlambda", "n*lambda"),
        (r"\frac{nlogn}{h}", "n*log n"),
        (r"\frac{1}{nu}", r"n*u or \nu"),
        (r"\beta + eps", r"\mathrm{eps}"),
        (r"Rf^2*\beta", r"\mathrm{Rf}"),
        (r"\beta n_eff", "n_{eff}"),
        ("_log n", "needs a name before it"),
        ("x_{t+1}", "only letters and digits"),
        ("polylog(n)", "unknown function polylog"),
        ("Gamma(d/2+1)", "unknown function Gamma"),
        ("C(r, d)", "unknown function C"),
        ("foo(n+1)", "unknown function foo"),
        ("__import__('os')", "subscript"),
        (r"\sum_i x_i", r"unknown command \sum"),
        (r"\logn", r"put a space after \log"),
        (r"\hat\sigma", "plain name"),
        (r"\mathcal{O}\left(n\right)", "without the O"),
        (r"\tilde{O}(n)", "without the O"),
        ("\frac{1}{n}", "raw string"),
        ("R = 1/n", "give one side only"),
        ("1/(2-2)", "division by zero"),
        ("1/(log(4) - 2 log(2))", "division by zero"),
        ("log_1 n", "division by zero"),
        ("0^0", "undefined"),
        ("(-8)^(1/3)", "negative number"),
        ("log(1 - pi)", "not positive"),
        (" $$ ", "empty"),
    ],
)
def test_what_is_refused(typed, message):
    assert message in refusal(typed).splitlines()[0]


@pytest.mark.parametrize(
    "typed", ["n^-1/2", "n^2r", "1/2n", r"\log 2/\delta", "√n log n", "$W^23$", r"\log{n}^2", "W 2"]
)
def test_the_readings_offered_can_be_typed_and_differ(typed):
    readings = re.search(r"write (.*) or (.*) \(column", refusal(typed)).groups()
    assert len({parse(reading, KNOWN) for reading in readings}) == 2


@pytest.mark.parametrize(
    ("typed", "rest"),
    [
        ("n^{-1/2} + ", "+"),
        ("a + * b", "* b"),
        ("(a + (b)", "(a + (b)"),
        ("(a + b]", "]"),
        ("a) + b", ") + b"),
        ("β² +\n1/0", "0"),
        ("a + " * 100 + "n!", "!"),
    ],
)
def test_the_caret_points_at_the_fault(typed, rest):
    _, line, caret = refusal(typed).splitlines()
    assert line[caret.index("^") :] == rest
    assert len(line) < 100


def test_the_manual_shows_a_real_message():
    assert refusal("W + n^-1/2") in MANUAL


def test_the_manual_states_the_limits_in_force():
    assert list(map(int, re.findall(r"\| (\d+) \|$", MANUAL, re.MULTILINE))) == [
        limits.MAX_LENGTH,
        limits.MAX_NESTING,
        names.MAX_NAME_LENGTH,
        expression.MAX_OPERATOR_NESTING,
        macros.MAX_EXPANSIONS,
        macros.MAX_EXPANDED_LENGTH,
        macros.MAX_FILE_BYTES,
        limits.MAX_FACTORIAL,
        limits.MAX_DIGITS,
        limits.MAX_UNFACTORED_DIGITS,
    ]


@pytest.mark.parametrize("typed", ["nh", r"\frac{nh}{1}", "e", "pi", "h2", "$m2$", "$n_eff$"])
def test_a_known_name_stays_whole(typed):
    name = re.sub(r"\\frac\{|\}.*|\$", "", typed)
    assert parse(typed, [*KNOWN, name]) == sympy.Symbol(name)


def test_a_run_of_letters_in_use_is_refused_with_no_known_names():
    assert "n*h" in refusal("h^4 + 1/(nh)", lambda text, *_, **__: parse(text))


@pytest.mark.parametrize(
    ("typed", "means"),
    [
        *manual_rows("Relations"),
        ("a == b; a ≍ c, and a ≠ 1.", "a = b; a = c; a != 1"),
        (r"$r \geq 1$, $d \le 3$ \text{ and } a > b", "r >= 1; d <= 3; a > b"),
        ("max(a, b) < 1, r > 0", "Max(a, b) < 1; r > 0"),
    ],
)
def test_relations(typed, means):
    parts = (re.split(" ([<>!=]+) ", relation) for relation in means.split(";"))
    assert parse_relations(typed, KNOWN) == [(meaning(a), sign, meaning(b)) for a, sign, b in parts]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("r", "a whole relation"),
        ("r, d > 0", "a whole relation"),
        ("0 < a, b < 1", "0 < a < 1 and 0 < b < 1"),
        ("r > 0 ∧ d > 0", "join conditions with 'and'"),
        ("r > 1\nd > 2", "a sign is missing"),
        (r"r > 1 \quad d > 2", "a sign is missing"),
        ("r > 1 or d > 2", "the word 'or'"),
        (r"\beta \in (0, 1]", "write inequalities"),
        ("h << 1", "write <= or >="),
    ],
)
def test_refused_relations(typed, message):
    assert message in refusal(typed, parse_relations)


@pytest.mark.parametrize(
    ("typed", "name"),
    [("β", "beta"), (" T ", "T"), ("e", "e"), ("Rf", "Rf"), (r"$\lambda_{\min}$", "lambda_min")],
)
def test_a_name(typed, name):
    assert parse_name(typed) == sympy.Symbol(name)


@pytest.mark.parametrize("typed", ["", "2", "log", "a b", "n^2"])
def test_what_is_not_a_name(typed):
    with pytest.raises(InputError, match="expected one name"):
        parse_name(typed)


def test_the_offered_exponent_leaves_out_the_next_factor():
    with pytest.raises(InputError, match=r"write n\^\(-1/2\) or"):
        parse("n^-1/2 W")


@pytest.mark.parametrize(
    ("typed", "product"),
    [
        (r"\omega(1/h) + \frac{RK}{nh}", "omega/h + R*K/(n*h)"),
        (r"\omega (1/h)^2", "omega/h**2"),
        (r"\omega\,(1/h)", "omega/h"),
        (r"{\omega}{\left(\frac{1}{h} \right)}^{2}", "omega/h**2"),
        (r"2\omega\!\left(h + 1\right)", "2*omega*(h + 1)"),
        ("ω (1/h)²", "omega/h**2"),
        ("omega (1/h)", "omega/h"),
        ("omega(1/h) + omega(1/2)", "omega/h + omega/2"),
        (r"L\left(\frac{1}{n}\right)", "L/n"),
        (r"\phi^{-1}(1/n)", "1/(phi*n)"),
        (r"\sigma^2(n) + \sigma", "sigma**2*n + sigma"),
        (r"R\{h\}", "R*h"),
        ("R[2h]", "2*R*h"),
        ("f_n(h^2)", "f_n*h**2"),
        ("C(1/h)", "C/h"),
        ("e(1/h)", "exp(1)/h"),
        ("r(n+1)", "r*(n + 1)"),
        ("q(1-h)", "q*(1 - h)"),
        ("exp(-g(n h))", "exp(-g*n*h)"),
        (r"n^{-a(\log n)}", "n**(-a*log(n))"),
    ],
)
def test_what_could_be_a_function_of_a_variable_is_refused_and_the_advice_works(typed, product):
    pattern = r"(.*) is ambiguous: .* a function of [nh]\. For a product write (.*), and for a f"
    found, offered = re.match(pattern, refusal(typed)).groups()
    assert parse(typed.replace(found, offered), KNOWN, varying=KNOWN) == meaning(product)


@pytest.mark.parametrize("typed", ["f_n(h)", "K(h)^2", "R[h]", r"N(\lambda) + \frac{RK}{ab}"])
def test_the_product_offered_for_an_unknown_function_is_the_one_that_was_typed(typed):
    offered = re.search(r"For a product write (.*) \(column", refusal(typed))[1]
    call, plus, rest = typed.partition(" + ")
    spelt_out = re.sub(r"(?=[(\[])", r"\\cdot", call) + plus + rest
    assert parse(offered + plus + rest, KNOWN, varying=KNOWN) == parse(spelt_out, KNOWN)


@pytest.mark.parametrize(
    ("typed", "varying", "means"),
    [
        ("n(1-p)", "np", "n*(1 - p)"),
        ("n(1-p)", "Tp", "n*(1 - p)"),
        (r"r(2-\beta)", ["n", "beta"], "r*(2 - beta)"),
        ("f(1/d) + h(1/n)", "nh", "f/d + h/n"),
        ("(1-mu eta)^T", ["T", "eta"], "(1 - mu*eta)**T"),
        (r"L(1 - h) + \frac{L}{n}", "nh", "L*(1 - h) + L/n"),
        ("C (W/n)^{1/2}", "nW", "C*sqrt(W/n)"),
        (r"C_2\left(\frac{\log W}{W}\right)^{2r/d}", "nW", "C_2*(log(W)/W)**(2*r/d)"),
        (r"2\pi(n/h) + e^{-a}(1 + h)", "nh", "2*pi*n/h + exp(-a)*(1 + h)"),
        (r"a\lceil n/2 \rceil + \frac{b}{(1 + n)}", "n", "a*ceiling(n/2) + b/(1 + n)"),
    ],
)
def test_the_context_can_settle_a_product(typed, varying, means):
    assert as_pasted(typed, varying, varying) == meaning(means)
    assert parse(typed, varying, varying=varying) == meaning(means)


@pytest.mark.slow
def test_every_option_refuses_what_could_be_a_function():
    for ask in (
        lambda: ratecalc.balance(r"\omega(1/m) + \sqrt{m/n}", "m"),
        lambda: ratecalc.balance("1/m + m/n", "m", at="m = omega(n/2)"),
        lambda: ratecalc.balance("1/m + m/n", "m", at={"m": "omega(n/2)"}),
        lambda: ratecalc.balance("1/m + m/n", "m", subject_to="omega(2m) <= n"),
        lambda: ratecalc.balance("a/m + m/n", "m", set="a = omega(1/n)"),
        lambda: Reader((), ["size"], (), aliases=["n"]).formula("omega(1/n)"),
        lambda: ratecalc.compare("1/n", "omega(1/n)"),
        lambda: ratecalc.explore("omega(1/m) + m/n", "m"),
    ):
        with pytest.raises(InputError, match="omega could be a factor, or a function of"):
            ask()


def test_a_name_that_is_given_a_value_is_a_factor():
    solved = ratecalc.balance(r"\omega(1/m) + m/n", "m", set="omega=4")
    assert solved.problem.formula == meaning("4/m + m/n")


def test_a_catalogue_opens_and_solves_around_an_ambiguous_entry(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text(
        "[a]\nformula = 'w(1/m) + m/n'\nover = 'm'\n[b]\nformula = '1/m + m/n'\nover = 'm'"
    )
    assert "w(1/m) + m/n" in ratecalc.catalogue(file=file).render()
    assert ratecalc.catalogue("b", file=file).solution.cases[0].rate.power == sympy.Rational(-1, 2)
    with pytest.raises(InputError, match=r"entry a: w\(1/m\) is ambiguous"):
        ratecalc.catalogue("a", file=file)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("floor(r)!", "(floor(r))!"),
        (r"\lceil r/2 \rceil!^2", "((ceil(r/2))!)^2"),
        ("max(r, 2)!", "(max(r, 2))!"),
        ("log(r)_+", "max(log(r), 0)"),
        ("exp(r - 1)_+", "max(exp(r - 1), 0)"),
        ("log(r + 1)!", "log((r + 1)!)"),
    ],
)
def test_a_suffix_after_a_call_is_for_its_value(typed, meant):
    reader = Reader([typed, meant], [], ())
    assert reader.bound(typed) == reader.bound(meant)
