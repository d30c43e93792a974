"""Answers on every scale against the numerical oracle, and the oracle against planted faults."""

import copy
import functools
import json
import random

import pytest
from minimum_oracle import FAR, GAP, Task, faults
from minimum_problems import FAMILIES, generated, judged, solved

import ratecalc
from ratecalc.errors import Undecided

BERNSTEIN = Task("exp(-lambda*t + v*lambda^2/(2*(1 - c*lambda)))", "lambda", ("0", "1/c"))
CAPPED = Task("exp(-x*t + x^2/2)", "x", ("0", "b"), subject_to=["x <= b"])
HEDGE = Task("(eta*L + D)/(1 - exp(-eta))", "eta")
SINC = Task("exp(-1/h) + exp(-n*h)", "h")
DECONVOLUTION = Task("exp(-2/h) + exp(1/h^2)/n", "h", sizes=FAR)
GEOMETRIC = Task("2^(-m) + 3^m/n", "m", sizes=FAR)
DOUBLE_EXPONENTIAL = Task("exp(-d/h) + exp(-exp(n*h))", "h")
DISCOUNT = Task("B/(1 - x) + T*sqrt(1 - x)", "x", ("0", "1"), large="T", sizes=GAP)
DEVIATION = Task("2*exp(-n*t^2/(2*(v + b*t/3)))", None, size="t")
TASKS = {name: task for name, task in globals().items() if isinstance(task, Task)}


@functools.cache
def answer(name):
    return solved(TASKS[name]).to_json()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "path", "change", "fault"),
    [
        ("BERNSTEIN", "minimum", "({})*(1 + 1e-12)", "the minimum is"),
        ("BERNSTEIN", "minimiser.lambda", "({})*(1 + 1e-6)", "does not attain"),
        ("CAPPED", "when", "False", "0 cases apply"),
        ("HEDGE", "minimum", "{} + sqrt(L*D)/10**6", "the minimum is not as claimed"),
        ("HEDGE", "remainder", "({})*(D/L)**(1/10)", "the minimum is not as claimed"),
        ("HEDGE", "minimiser.eta", "({})*1.001", "at the choice is not as claimed"),
        ("SINC", "minimum", "({})*log(n)**(1/4)", "the minimum is not as claimed"),
        ("SINC", "minimiser.h", "({})*(1 + 1e-12)", "at the choice is not as claimed"),
        ("DECONVOLUTION", "minimiser.h", "1/sqrt(log(n))", "at the choice is not as claimed"),
        ("GEOMETRIC", "rate.loglog", "1/2", "the rate is not"),
        ("DOUBLE_EXPONENTIAL", "minimum", "({})**(6/5)", "the minimum is not as claimed"),
        ("DISCOUNT", "gaps.1 - x.log", "1/4", "the gap has another order"),
        ("DISCOUNT", "minimum", "({})*1.05", "the minimum is not as claimed"),
        ("DEVIATION", "minimum", "({})*(1 + 1e-9)", "not the least"),
        ("DEVIATION", "bound", "({})*4", "a smaller size"),
    ],
)
def test_the_oracle_sees_a_planted_fault(name, path, change, fault):
    wrong, (*keys, last) = copy.deepcopy(answer(name)), path.split(".")
    case = (wrong.get("cases") or wrong["uniform"])[0]
    part = functools.reduce(dict.get, keys, case)
    part[last] = change.format(part[last])
    assert any(fault in found for found in faults(TASKS[name], wrong, random.Random(0)))


@pytest.mark.slow
@pytest.mark.parametrize("name", TASKS)
def test_the_oracle_passes_the_answer_without_the_fault(name):
    assert not faults(TASKS[name], answer(name), random.Random(0))


@pytest.mark.slow
@pytest.mark.parametrize("index", range(len(FAMILIES)))
def test_a_generated_problem_of_each_family_is_not_answered_wrongly(index):
    word, reasons, _ = judged(generated(7, index)[1])
    assert word in ("right", "partly"), reasons


@pytest.mark.slow
@pytest.mark.parametrize(
    "task",
    [
        Task("B/(1 - x) + T*sqrt(1 - x)", "x", ("0", "1")),
        Task("(p*exp(x)/(1 - (1 - p)*exp(x)))^k*exp(-x*t)", "x", ("0", "-log(1 - p)")),
        Task("n^(x - 1)/(x - 1)", "x", ("1", None)),
        Task("2^(-r*m) + 2^(d*m)/sqrt(n)", "m", sizes=FAR),
        Task("2*exp(-x*n*t + n*v*(exp(c*x) - 1 - c*x)/c^2)", "x", size="n"),
        Task("exp(-n*(t - log(1 + t))/2)", None, size="t"),
    ],
    ids=str,
)
def test_every_regime_is_answered_with_a_proof_that_reads_back(task, tmp_path):
    found = solved(task).to_json()
    assert all(case["outcome"] != "undecided" for case in found.get("cases") or found["uniform"])
    assert task.size or all(case["claim"] in ("equality", "infimum") for case in found["cases"])
    found_alone = found | {"uniform": None} if found.get("cases") else found
    assert not faults(task, found_alone, random.Random(0))
    (path := tmp_path / "answer.json").write_text(json.dumps(found))
    assert ratecalc.check(str(path)).verdict == "holds"


def test_an_expansion_is_for_a_limit_that_the_assumptions_allow():
    (case,) = ratecalc.balance(HEDGE.formula, "eta", assume="L <= 1").to_json()["cases"]
    assert case["vanishing"] == "D/L"
    assert (case["minimum_certificate"]["quantity"], case["minimum_certificate"]["way"]) == (
        "D",
        -1,
    )
    with pytest.raises(Undecided):
        ratecalc.balance(HEDGE.formula, "eta", assume="L <= D")


def test_the_conventions_are_those_that_limit_the_variable():
    assert "exp(-eta) <=" not in str(ratecalc.balance(HEDGE.formula, "eta", large="D"))
    found = ratecalc.balance("(D + L log(1/beta))/log(2/(1 + beta))", "beta")
    assert "beta < 1" in found.to_json()["conventions"]


def test_the_factorial_of_a_rounded_variable_is_declined():
    with pytest.raises(Undecided, match="floor"):
        ratecalc.balance("floor(m)!/n + 1/m", "m")


def test_a_bound_that_is_zero_at_a_finite_end_is_not_said_to_lack_a_minimiser_there():
    (closed,) = ratecalc.balance("n (1 - x)", "x", subject_to="x <= 1").to_json()["cases"]
    assert (closed["minimum"], closed["minimiser"]) == ("0", {"x": "1"})
    opened = ratecalc.balance("n sqrt(1 - x)", "x").to_json()
    assert (opened["cases"][0]["claim"], opened["conventions"]) == ("infimum", ["x < 1"])
