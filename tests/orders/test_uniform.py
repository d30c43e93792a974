"""`balance --uniform`, and the part of `compare` that is about all values."""

import json
import random
import shlex
from pathlib import Path

import pytest
import sympy
import uniform_oracle as oracle
from uniform_oracle import Task
from uniform_problems import answer, generated, judged

import ratecalc

SHARED = json.loads((Path(__file__).parents[1] / "cases/uniform.json").read_text())["cases"]
SGD = Task("r/(eta*T) + b*eta + c*eta^2", ["eta"], ["eta <= 1/L"])


def only_case(task):
    (case,) = answer(task)["uniform"]
    return case


def agree(first, second):
    rng = random.Random(0)
    values = {
        x: oracle.mp.mpf(rng.uniform(1, 5)) for x in sorted(oracle.names(f"{first} {second}"))
    }
    return oracle.precisely(f"{first} = {second}", values)


@pytest.mark.parametrize("case", SHARED, ids=lambda case: case["id"])
def test_a_shared_case_is_within_a_constant_of_its_known_bound(case):
    exponents, rng = case.get("at", {}), random.Random(0)
    given = (
        case.get("subject_to", []),
        case.get("assume", []),
        case.get("for"),
        case.get("target"),
    )
    task = Task(case["formula"], case["over"], *given, tuple(exponents))
    found = answer(task)
    assert not oracle.redundant_terms(task, found)
    for index in range(20):
        values = oracle.draw(task, found["conventions"], rng, case.get("decades", 6))
        values |= {name: oracle.mp.mpf(value) for name, value in exponents.items()}
        (bound,) = (c["bound"] for c in found["uniform"] if oracle.precisely(c["when"], values))
        assert 1 / 30 < oracle.precisely(f"({bound})/({case['bound']})", values) < 30
        assert index > 2 or not list(oracle.faults_at(task, found, values))


def test_sgd_has_its_three_terms_and_its_step_size():
    case = only_case(SGD)
    wanted = ["sqrt(b*r/T)", "c^(1/3)*(r/T)^(2/3)", "L*r/T"]
    assert all(agree(*pair) for pair in zip(case["terms"], wanted, strict=True))
    steps = sympy.sympify(case["choice"]["eta"])
    assert steps == sympy.sympify("Min(1/L, sqrt(r/(b*T)), (r/(c*T))**(1/3))")
    assert case["leads"][2] == "T <= Min(L**2*r/b, L**3*r/c)"


@pytest.mark.parametrize(
    ("task", "minimum"),
    [
        (Task("a*x + b/x", ["x"]), "2*sqrt(a*b)"),
        (Task("M*h/2 + 2*eps/h", ["h"]), "2*sqrt(M*eps)"),
        (Task("a/x + b/y", ["x", "y"], ["x + y = n"]), "(sqrt(a) + sqrt(b))^2/n"),
        (
            Task("t^(1-p)*a^p + (1-t)^(1-p)*b^p", ["t"], assume=["p > 1"], exponents=("p",)),
            "(a + b)^p",
        ),
    ],
    ids=str,
)
def test_an_exact_minimum(task, minimum):
    case = only_case(task)
    assert case["exact"]
    assert agree(case["bound"], minimum)
    assert judged(task) == ("right", [])


@pytest.mark.parametrize(
    "task",
    [
        Task(
            "D^2/(eta*K*R) + eta*s^2/M + eta^2*L*K*s^2 + eta^2*L*K^2*z^2", ["eta"], ["eta <= 1/L"]
        ),
        Task("log(K)/eta + eta*T*K/g + g*T", ["eta", "g"], ["g <= 1"]),
        Task("R*g^k + k*c/(1 - g)", ["k"], assume=["g < 1"]),
        Task("a/x + b/(1 - x) + c*x", ["x"]),
        Task("a/x + b/(1 - x)", ["x"], ["x <= c"]),
        Task("a*x + b/x", ["x"], ["x <= c", "x >= d"]),
        Task("f*x^(2/3) + 1 + x^(3/2)", ["x"], ["x + x^2 <= c"], ["f <= 1/2"]),
        Task("a*2^(-J) + 4^J/n", ["J"], ["J >= K"]),
        Task("2^(-2*J*s) + 2^(J*d)/n", ["J"], exponents=("s", "d")),
        Task("a*exp(-x) + exp(2*x + 1)/n + b/y + y*exp(x)", ["x", "y"], ["x >= 1"]),
        Task("x^(3/2)*log(x)^2 + f*log(x)/x", ["x"], ["x >= sqrt(k)"], ["k <= 1/2"]),
        Task("sqrt(x) + sqrt(log(s*x))/(f*x^3)", ["x"], ["x <= 1"], ["s^2 <= 4*f"]),
    ],
    ids=str,
)
def test_an_answer_stands_up_to_the_oracle(task):
    assert judged(task) == ("right", [])


def test_a_power_of_two_in_a_parameter_is_not_hidden_in_the_constant():
    task = Task("a*2^(-J) + 4^J/n", ["J"], ["J <= K"], ["K <= 100"])
    case = answer(task)["uniform"][0]
    assert case["depends_on"] == []
    assert agree(case["bound"], "a/2^K + (a^2/n)^(1/3) + 1/n")
    assert judged(task)[0] == "partly"


@pytest.mark.parametrize("p", [1.5, 2, 3])
def test_what_leads_is_right_where_two_regimes_are_joined(p):
    task = Task("x^(p - 1) + c^2/x^2 + s*x", ["x"], assume=["s <= c", "p > 1"], exponents=("p",))
    values = {name: oracle.mp.mpf(value) for name, value in {"p": p, "c": 5, "s": 0.1}.items()}
    assert not list(oracle.faults_at(task, answer(task), values))


@pytest.mark.slow
@pytest.mark.parametrize("index", range(16))
def test_a_generated_problem(index):
    verdict, reasons = judged(generated("tests", index)[1])
    assert verdict in ("right", "partly", "infeasible"), reasons


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"bound": "100*(sqrt(b*r/T) + c**(1/3)*(r/T)**(2/3) + L*r/T)"}, "lower bound"),
        ({"bound": "sqrt(b*r/T)", "terms": ["sqrt(b*r/T)"]}, "upper bound"),
        ({"choice": {"eta": "sqrt(r/(b*T))"}}, "the choice breaks"),
        ({"terms": ["sqrt(b*r/T)", "L*r/T", "sqrt(L*sqrt(b)*(r/T)**(3/2))"]}, "redundant"),
        ({"leads": ["T >= L", "T >= L", "T >= L"]}, "wrong about what leads"),
        ({"when": "b <= c"}, "0 cases apply"),
        ({"exact": True}, "upper bound"),
        ({"outcome": "infeasible"}, "said to be infeasible"),
    ],
)
def test_the_oracle_sees_a_planted_fault(change, fault):
    wrong = {"conventions": [], "uniform": [only_case(SGD) | change]}
    assert any(fault in found for found in oracle.faults(SGD, wrong, random.Random(1), 8))


def test_it_is_the_default_without_a_large_parameter_and_stands_beside_a_rate(run_json):
    assert run_json('balance "a x + b/x" --over x')["cases"] == []
    both = run_json('balance "a/W + W/n" --over W')
    assert both["cases"][0]["rate"]["power"] == "-1/2"
    assert agree(both["uniform"][0]["bound"], "2*sqrt(a/n)")
    assert not ratecalc.balance("a/W + W/n", "W", uniform=False).uniform


def test_a_bound_outside_the_method_keeps_its_rate():
    result = ratecalc.balance("1/W + W log(log(W))/n", "W")
    assert result.cases[0].rate is not None
    assert not result.uniform


@pytest.mark.parametrize(
    ("formula", "rate"),
    [
        ("1/k^(2k) + k/n", ("-1", "1", "-1")),
        ("k^(-k) + k^2/n", ("-1", "2", "-2")),
        ("(5/k)^k + k/n", ("-1", "1", "-1")),
        ("exp(-k log(k)) + k/sqrt(n)", ("-1/2", "1", "-1")),
    ],
)
def test_a_steep_tail(formula, rate):
    result = ratecalc.balance(formula, "k")
    (case,) = result.to_json()["cases"]
    keys = ("power", "log", "loglog")
    assert tuple(case["rate"][key] for key in keys) == rate
    assert tuple(case["choice"]["k"][key] for key in keys) == ("0", "1", "-1")
    python = formula.replace("2k", "2*k").replace("k log", "k*log")
    for log_n in (100, 1000):
        values = {"n": oracle.mp.exp(log_n)}
        least = oracle.log_minimum(Task(python, ["k"], ["k >= 3"]), [], values)
        order = oracle.precisely("n^({})*log(n)^({})*log(log(n))^({})".format(*rate), values)
        assert abs(least - oracle.mp.log(order)) < 1.2


@pytest.mark.parametrize(
    ("format", "term"),
    [
        ("text", "sqrt(b r/T)"),
        ("markdown", r"\sqrt{\frac{br}{T}}"),
        ("latex", r"\sqrt{\frac{br}{T}}"),
        ("json", "sqrt(b*r/T)"),
    ],
)
@pytest.mark.parametrize("explain", ["", "--explain"])
def test_every_format(run, format, term, explain):
    assert term in run(f"{SGD} --format {format} {explain}")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ('"a x + b/x" --over y', 2, "--over names y"),
        ('"a x + b/x" --over x,x', 2, "twice"),
        ('"a x + b/x" --over x --n 100', 2, "are for a large parameter"),
        ('"a x + b/x" --over x --assume "a < b" --assume "b < a"', 2, "no positive parameters"),
        ('"a x + b/x" --over x --subject-to "x >= 2" --subject-to "x <= 1"', 2, "no choice meets"),
        ('"a x - b x^2" --over x', 3, "-b x^2"),
        ('"a/x + b log(log(x))" --over x', 3, "log(log(x))"),
        ('"a exp(-x) + b x" --over x --subject-to "x + x^3 <= c"', 3, "a exp(-x) is outside"),
        ('"a/x + x^x" --over x', 3, "x^x"),
        ('"a x + b x^3 exp(-x) + c/x" --over x', 3, "b x^3 exp(-x) is outside"),
        ('"a 2^(-x) + b 4^x + c x" --over x', 3, "4^x"),
        ('"a x y exp(-x y) + x + y + 1/(x y)" --over x,y', 3, "a x y exp(-x y) is outside"),
        ('"a x^2 + (1 - x)^2 sqrt(1 - x)" --over x', 3, "1 - x"),
    ],
)
def test_a_refusal_names_what_was_typed(run, arguments, status, message):
    assert message in run(f"balance {arguments} --uniform", status)


@pytest.mark.parametrize(
    ("first", "second", "ratio", "relation"),
    [
        ("n + m", "n m", "1/n + 1/m", "<"),
        ("n m", "n + m", "Min(n, m)", ">"),
        ("n + m", "max(n, m)", "1", None),
        ("n log(m)", "m log(n)", "n*log(m)/(m*log(n))", None),
    ],
)
def test_compare_also_answers_for_all_values(run_json, first, second, ratio, relation):
    uniform = run_json(f"compare {shlex.join([first, second])}")["uniform"]
    assert agree(uniform["ratio"]["python"], ratio)
    assert uniform["relation"] == relation


def test_compare_says_what_it_holds_fixed(run):
    assert "as n grows with m fixed" in " ".join(run('compare "n + m" "n m"').split())
