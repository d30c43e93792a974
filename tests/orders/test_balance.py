"""`balance` on bounds with known answers."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
import sympy

import ratecalc
from ratecalc import balance

CASES = json.loads((Path(__file__).parents[1] / "cases/balance.json").read_text())["cases"]
PAPER = "W*log(W)^2*log(n)/n + (log(W)/W)^(2r/d)"
R = sympy.Rational


def at(expression, **values):
    return float(expression.xreplace({sympy.Symbol(x): R(v) for x, v in values.items()}))


@pytest.mark.parametrize("known", CASES, ids=lambda known: known["name"])
def test_known_answers(run_json, known):
    line = [
        "balance",
        known["formula"],
        "--over",
        known["over"],
        "--large",
        known.get("large", "n"),
    ]
    line += [f"--set={name}={value}" for name, value in known["set"].items()]
    line += [f"--subject-to={limit}" for limit in known.get("subject_to", ())]
    (case,) = run_json(shlex.join(line))["cases"]
    assert case["when"] == "True"
    assert [case["rate"]["power"], case["rate"]["log"]] == known["rate"]
    for name, order in known.get("choice", {}).items():
        assert [case["choice"][name]["power"], case["choice"][name]["log"]] == order
    assert case["certificate"][0]["lower_bounds"]


@pytest.mark.parametrize("known", CASES, ids=lambda known: known["name"])
def test_known_answers_with_the_parameters_left_as_symbols(known):
    values = {sympy.Symbol(name): R(value) for name, value in known["set"].items()}
    options = {"large": known.get("large", "n"), "subject_to": known.get("subject_to", ())}
    cases = balance(known["formula"], known["over"], **options).cases
    (case,) = [case for case in cases if case.when.xreplace(values)]
    assert [str(power.xreplace(values)) for power in case.rate.exponents[:2]] == known["rate"]


def test_the_elbow(run_json):
    cases = run_json("balance 'h^(4r) + 1/(n^2 h^d) + 1/n' --over h")["cases"]
    rates = {case["when"]: case["rate"]["power"] for case in cases}
    assert rates == {"d < 4*r": "-1", "Eq(d, 4*r)": "-1", "d > 4*r": "-8*r/(d + 4*r)"}
    span = cases[0]["ranges"]["h"]
    assert (span["low"]["power"], span["high"]["power"]) == ("-1/d", "-1/(4*r)")
    assert [len(case["binding"]) for case in cases] == [1, 3, 2]


def test_at_a_tie_the_logs_decide():
    cases = balance("h^(4r) + log(n)^4/(n^2 h^d) + log(n)/n", "h").cases
    logs = {str(case.when): case.rate.log for case in cases}
    assert logs["d < 4*r"] == 1
    assert logs["d >= 4*r"].xreplace({sympy.Symbol("d"): 4 * sympy.Symbol("r")}) == 2


def test_an_assumption_picks_a_regime():
    (case,) = balance("h^(4r) + 1/(n^2 h^d) + 1/n", "h", assume="d > 4r").cases
    assert case.when == sympy.true
    assert at(case.rate.power, r=1, d=8) == pytest.approx(-2 / 3)


def test_textbook_constants():
    RK, m2, Rf, G, D, A, B, a, b = sympy.symbols("RK m2 Rf G D A B a b", positive=True)
    h, N, n = sympy.symbols("h N n", positive=True)
    fifth = R(1, 5)

    def same(found, expected):
        point = {x: R(k + 2, 3) for k, x in enumerate([RK, m2, Rf, G, D, A, B, a, b])}
        return float(found.xreplace(point)) == pytest.approx(float(expected.xreplace(point)))

    density = balance(RK / (n * h) + m2**2 * Rf * h**4 / 4, h).cases[0].constants
    assert same(density.choice["h"], (RK / (m2**2 * Rf)) ** fifth)
    assert same(density.rate, R(5, 4) * (RK**4 * m2**2 * Rf) ** fifth)
    descent = balance(D**2 / (2 * h * n) + h * G**2 / 2, h).cases[0].constants
    assert same(descent.choice["h"], D / G) and same(descent.rate, D * G)
    split = balance(A / N**a + B / h**b, [N, h], subject_to=sympy.Eq(6 * N * h, n)).cases[0]
    expected = (a * A / (b * B)) ** (1 / (a + b)) / 6 ** (b / (a + b))
    assert same(split.constants.choice["N"], expected)
    assert split.choice["N"].expression == n ** (b / (a + b))


def test_constants_print_as_textbooks_do(run):
    assert "(R_K/(R_f m_2^2))^(1/5) n^(-1/5)" in run("catalogue density-estimation")
    assert "R/(G sqrt(T))" in run("catalogue sgd")
    assert "(A alpha/(B beta))^(1/(alpha+beta))" in run("catalogue compute-optimal")


def test_under_an_exponential_the_choice_comes_in_full():
    (case,) = balance("h^4 + exp(1/h^2)/n", "h").cases
    h, n = case.example["h"], R(10) ** 400
    assert at(sympy.log(h**4 + sympy.exp(1 / h**2) / n), n=n) < np.log(5 / np.log(1e200) ** 2)


def test_a_bound_with_no_minimiser_or_no_decay_is_explained(run, run_json):
    assert "no minimiser" in run("balance '1/(n W) + 1/W^2' --over W")
    (case,) = run_json("balance '1/(n W) + 1/W^2' --over W")["cases"]
    assert (case["rate"], case["direction"]) == (None, {"W": 1})
    assert "does not tend to 0" in run("balance 'W + 1/W + 1/n' --over W")
    assert "no exact minimiser" in run("balance '1/W + 1/n' --over W")


@pytest.mark.slow
def test_a_choice_of_ones_own_is_judged():
    (verdict,) = balance(PAPER, "W", set={"r": 2, "d": 3}, at="W = n^(d/(2r+d))").at
    assert (verdict.rate.log, verdict.excess.log, verdict.is_optimal) == (3, R(5, 7), False)
    verdicts = balance(PAPER, "W", at={"W": "n^(d/(2r+d))"}).at
    assert [str(v.when) for v in verdicts if v.is_optimal] == ["Eq(2*r, 3*d)"]
    (doubled,) = balance("1/W + W/n", "W", at="W = 2 sqrt(n)").at
    assert doubled.constant_excess == R(5, 4)
    (capped,) = balance("1/W + W/n", "W", subject_to="W <= n^(1/3)", at="W = 2 n^(1/3)").at
    assert "breaks" in capped.objection
    (partial,) = balance("h^2 + g^2 + 1/(n h g)", "h,g", at="h = n^(-1/2)").at
    assert partial.rate.power == R(-1, 3)


@pytest.mark.slow
def test_the_numeric_optimum_matches_enumeration():
    sizes = np.arange(3, 20_000)
    bound = sizes * np.log(sizes) ** 2 * np.log(1e6) / 1e6 + np.sqrt(np.log(sizes) / sizes)
    best = balance(PAPER, "W", set={"r": 1, "d": 4}, n="1e6", integer=True).numeric.best
    assert (best.choice["W"], float(best.value)) == (
        sizes[bound.argmin()],
        pytest.approx(bound.min()),
    )
    split = balance("1/a + 4/b", "a,b", subject_to="a + b <= n", n=300).numeric.best
    assert [float(value) for value in split.choice.values()] == pytest.approx([100, 200], rel=1e-4)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("'x^x + 1/(n x)' --over x", "x^x"),
        ("'1/W - W/n' --over W", "negative"),
        ("'exp(-m^3) + exp(m^2 log(n)^(1/3))/n' --over m", "exp("),
        ("'h^a + 1/(n h)' --over h --assume 'log(a) > 1'", "log(a) > 1"),
    ],
)
def test_what_cannot_be_decided_is_named(run, arguments, named):
    assert named in run(f"balance {arguments}", status=3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'1/W + W/n' --over x", "--over names x"),
        ("'1/W + W/T' --over W --large n", "--large"),
        ("'1/W + W/n' --over W,W", "twice"),
        ("'1/W + W/n' --over n --large n", "large parameter"),
        ("'1/W + W/n' --over W --set r=2", "--set names r"),
        ("'1/W + W/n' --over W --set n=100", "--n"),
        ("'W^-r + W/n' --over W --set r", "NAME=VALUE"),
        ("'W^-r + W/n' --over W --set r=1 --set r=2", "two values"),
        ("'W^-r + W/n' --over W --set r=1 --assume 'r > 2'", "is false"),
        ("'W^-r + W/n' --over W --assume 'r > 2, r < 1'", "no positive parameters"),
        ("'W^-r + W/n' --over W --assume 'W > 2'", "--subject-to"),
        ("'W^-r + W/n' --over W --subject-to 'r > 2'", "--assume"),
        ("'W^-r + W/n' --over W --n 100", "--n needs a number for r"),
        ("'1/W + W/n' --over W --subject-to 'n^2 <= W <= n'", "no choice meets"),
        ("'1/W + W/n' --over W --integer", "needs --n"),
        ("'1/W + W/n' --over W --at 'x = n'", "--at"),
        ("'1/W + W/n +' --over W", "column"),
        ("'W^(1/(r-1)) + 1/(n W)' --over W --set r=1", "division by zero"),
    ],
)
def test_bad_input_names_the_cause(run, arguments, message):
    assert message in run(f"balance {arguments}", status=2)


@pytest.mark.parametrize("name", ratecalc.catalogue().entries)
def test_each_catalogue_entry_is_solved(name):
    result = ratecalc.catalogue(name)
    assert result.entries[name].citation
    cases = result.solution.cases or result.solution.uniform
    assert cases and all(case.outcome == "optimum" and case.certificate for case in cases)


@pytest.mark.parametrize(
    ("name", "values", "power"),
    [
        ("kernel-regression", {"r": 2, "d": 3}, R(-4, 7)),
        ("nearest-neighbours", {"d": 3}, R(-2, 5)),
        ("barron", {}, R(-1, 2)),
        ("kernel-ridge", {"b": 2, "c": "3/2"}, R(-3, 4)),
        ("sgd", {}, R(-1, 2)),
    ],
)
def test_the_catalogue_gives_the_classic_rates(name, values, power):
    assert ratecalc.catalogue(name, set=values).solution.cases[0].rate.power == power


def test_a_catalogue_of_ones_own(run, run_json, tmp_path):
    path = tmp_path / "own.toml"
    path.write_text("[mine]\nformula = 'W^-s + W/n'\nover = 'W'\nset = { s = 0.5 }\n")
    assert run_json(f"catalogue mine --file {path}")["cases"][0]["rate"]["power"] == "-1/3"
    assert (
        run_json(f"catalogue mine --file {path} --set s=1")["cases"][0]["rate"]["power"] == "-1/2"
    )
    assert "did you mean mine" in run(f"catalogue mien --file {path}", status=2)
