"""Rates beyond powers and logs, against mpmath and against proofs that were tampered with."""

import json
import random
from dataclasses import replace
from functools import partial

import mpmath
import pytest
import sympy
from crossing_oracle import misses, random_bound

import ratecalc
from ratecalc.formulas.evaluate import value_at
from ratecalc.formulas.parser import parse
from ratecalc.orders.algebra.constant_field import ConstantField
from ratecalc.orders.algebra.scalars import Sample
from ratecalc.orders.algebra.signs import Signs
from ratecalc.orders.algebra.transseries import Asymptotics
from ratecalc.orders.claims.finding import scale_questions
from ratecalc.orders.proof.checker import InvalidCertificate
from ratecalc.orders.proof.crossing_checker import Stretch
from ratecalc.orders.proof.spans import Axis
from ratecalc.orders.scales.answer import proved_case

n, m = sympy.symbols("n m")
numbers = partial(Sample, {}, frozenset())  # each has a time limit of its own
POINT = {"n": mpmath.mpf(10) ** 40, "rho": 0.4, "K": 2.5, "a": 1.3, "c": 0.7, "d": 2, "alpha": 3}


def value(formula):
    formula = parse(formula) if isinstance(formula, str) else formula
    return value_at(formula, {sympy.Symbol(name): v for name, v in POINT.items()})


def rechecked(result, tmp_path, edit=lambda stored: None):
    stored = result.to_json()
    stored.pop("seal", None)
    edit(stored)
    (tmp_path / "result.json").write_text(json.dumps(stored))
    return ratecalc.check(tmp_path / "result.json").verdict


@pytest.mark.parametrize(
    ("formula", "options", "minimum"),
    [
        ("exp(-2 pi d/m) + exp(-alpha n m)", {}, "exp(-sqrt(2 pi d alpha n))"),
        ("exp(-2/m) + exp(1/m^2)/n", {}, "exp(-2 sqrt(log(n)))"),
        ("max(2^(-m), 3^m/n)", {}, "n^(-log(2)/log(6))"),
        ("2^(-floor(m)) + 3^m/n", {}, "n^(-log(2)/log(6))"),
        ("rho^m + K^m/n", {"assume": ["rho < 1", "K > 1"]}, "n^(log(rho)/log(K/rho))"),
        ("exp(-m^2) + exp(m)/n", {}, "exp(sqrt(log(n)))/n"),
        ("exp(-c sqrt(m)) + exp(-n/m)", {}, "exp(-(c^2 n)^(1/3))"),
        ("m^(-sqrt(2)) + m/n", {}, "n^(sqrt(2) - 2)"),
        ("1/log(m) + log(m)/n", {}, "1/sqrt(n)"),
        ("exp(-exp(m)) + m/n", {}, "log(log(n))/n"),
        ("1/m + m/n", {"subject_to": "a log(m) <= log(n)", "assume": "a < 0"}, "1/sqrt(n)"),
        ("2^(-m) + 3^m/n", {"subject_to": "m = log(n)"}, "n^(log(3) - 1)"),
        ("m^2 2^(-m) + 3^m/n", {}, "1/n"),
        ("2^(-m) + 3^m/n", {"subject_to": "m <= log(n)/4"}, "n^(-log(2)/4)"),
        ("exp(-m^2) + exp(m sqrt(log(n)))/n", {}, "n^((sqrt(5) - 3)/2)"),
        ("exp(-m) + exp(-n/m^2) + exp(-n^(1/4))", {}, "exp(-n^(1/4))"),
        ("(1 - 1/m)^n + exp(-m)", {}, "exp(-sqrt(n))"),
    ],
)
def test_the_order_of_the_minimum(formula, options, minimum, tmp_path):
    result = ratecalc.balance(formula, over="m", **options)
    (case,) = result.cases
    assert case.minimum.claim == "order"
    assert mpmath.almosteq(mpmath.log(value(case.minimum.value)), mpmath.log(value(minimum)), 1e-12)
    assert rechecked(result, tmp_path) == "holds"


def test_an_irrational_power_keeps_its_rate():
    (case,) = ratecalc.balance("2^(-m) + 3^m/n", over="m").to_json()["cases"]
    assert sympy.sympify(case["rate"]["power"]).equals(-sympy.log(2) / sympy.log(6))
    assert case["choice"]["m"]["log"] == "1"


@pytest.mark.slow
def test_regimes_meet_at_an_irrational_boundary(tmp_path):
    result = ratecalc.balance("2^(-m) + 3^m/n + n^(-a)", over="m")
    for a in (sympy.Rational(38, 100), sympy.Rational(39, 100)):
        at = {sympy.Symbol("a"): a}
        (case,) = (case for case in result.cases if case.when.subs(at))
        assert float(case.rate.power.subs(at)) == pytest.approx(-min(a, mpmath.log(2, 6)))
    assert rechecked(result, tmp_path) == "holds"


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 4, 6, 9, 10])
def test_random_sums_against_a_numerical_minimum(seed):
    terms, _ = random_bound(random.Random(seed))
    result = ratecalc.balance(" + ".join(map(str, terms)), over="x", subject_to="x >= 1")
    small, large = misses(terms, True, result.to_json()["cases"][0])
    assert large == pytest.approx(small, abs=1)


@pytest.mark.slow
def test_a_factorial_gives_the_log_alone():
    (case,) = ratecalc.balance("2^m/n + 1/m!", over="m").cases
    proof = case.minimum.certificate
    assert (case.minimum.claim, case.rate) == ("log expansion", None)
    with mpmath.workdps(80):
        for log_n in (mpmath.mpf(10) ** 20, mpmath.mpf(10) ** 60):
            share = mpmath.findroot(
                lambda s, size=log_n: mpmath.loggamma(s * size + 1) / size + s * mpmath.ln2 - 1,
                0.02,
            )
            claimed, slack = (
                value_at(f, {n: mpmath.exp(log_n)}) for f in (proof.exponent, proof.slack)
            )
            assert 0.01 < abs(share * log_n * mpmath.ln2 - log_n - claimed) / slack < 2


def test_a_whole_number_does_as_well_only_where_that_is_true():
    steady, steep = (
        ratecalc.balance(formula, over="m")
        for formula in ("exp(-m^2) + exp(m)/n", "exp(-m^2) + exp(m^2 + m)/n")
    )
    assert "round the choice up" in " ".join(str(steady).split())
    assert steep.cases[0].minimum.certificate.rounding == 0


def test_the_users_own_choice():
    formula = "exp(-2/h) + exp(1/h^2)/n"
    choices = ("1/(sqrt(log(n)) - 5)", "1/sqrt(log(n))")
    good, bad = (ratecalc.balance(formula, over="h", at=f"h = {h}").at[0] for h in choices)
    assert good.is_optimal and not bad.is_optimal and bad.growth == 1


def test_both_terms_falling_leave_no_minimiser():
    (case,) = ratecalc.balance("2^(-m^2) + 3^(-m)/n", over="m").cases
    assert case.outcome == "no minimiser"


@pytest.mark.parametrize(
    "change",
    [
        lambda p: replace(p, exponent=p.exponent + sympy.log(sympy.log(n))),
        lambda p: replace(p, exponent=p.exponent - sympy.log(sympy.log(n))),
        lambda p: replace(p, choice=p.choice / 2),
        lambda p: replace(p, stretches=p.stretches[:1]),
        lambda p: replace(p, stretches=p.stretches[1:]),
        lambda p: replace(p, stretches=(replace(p.stretches[0], end=2 * p.choice), p.stretches[1])),
        lambda p: replace(p, stretches=(replace(p.stretches[0], end=-p.choice), p.stretches[1])),
        lambda p: replace(p, stretches=(Stretch(sympy.oo, 0, by_parts=True),)),
        lambda p: replace(p, slack=n),
        lambda p: replace(p, choice=sympy.oo, exponent=-sympy.oo),
    ],
)
def test_an_altered_proof_is_rejected(change):
    result = ratecalc.balance("exp(-sqrt(m)) + exp(m)/n", over="m")
    with pytest.raises(ratecalc.Undecided, match="failed its check"):
        proved_case(result.problem, change(result.cases[0].minimum.certificate), numbers())


@pytest.mark.parametrize(
    "edit", [{"minimum": "exp(-3*sqrt(log(n)))"}, {"minimiser": {"h": "1"}}, {"claim": "equality"}]
)
def test_an_altered_answer_is_rejected(edit, tmp_path):
    result = ratecalc.balance("exp(-2/h) + exp(1/h^2)/n", over="h")
    assert rechecked(result, tmp_path, lambda stored: stored["cases"][0].update(edit)) == "fails"


@pytest.mark.parametrize(
    "formula",
    [
        "(1 + 1/n)^(n^2) exp(-n)",
        "sqrt(n + sqrt(n)) - sqrt(n) - 1/2",
        "log(n + log(n)) - log(n) - log(n)/n",
        "(n^sqrt(2) + n)^(1/sqrt(2)) - n",
        "2^(log(n)/log(6)) 3^(log(n)/log(6)) - n + exp(-sqrt(log(n)))",
        "log(exp(n) + exp(n - sqrt(log(n)))) - n",
    ],
)
def test_a_leading_term_against_numbers(formula):
    large = Asymptotics(n, ConstantField(Signs(numbers())))
    ratio = parse(formula) / large.written([large.lead(parse(formula))])
    assert value_at(ratio, {n: mpmath.mpf(10) ** 60}) == pytest.approx(1, rel=1e-4)


@pytest.mark.parametrize(
    ("formula", "low", "high", "sign"),
    [
        ("m - log(m)", 3, sympy.oo, 1),
        ("m^2 - m^(3/2)", 1, sympy.oo, 1),
        ("m/(1 + m) - log(1 + m)", 0, sympy.oo, -1),
        ("m^2 - 5 m + 6", 1, 4, None),
        ("m - 4 log(m)", 1, sympy.oo, None),
    ],
)
def test_a_sign_on_an_interval(formula, low, high, sign):
    span = Axis(m, Signs(numbers())).span(*map(sympy.sympify, (low, high)))
    assert span.sign(span.smooth(parse(formula))) == sign


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second", "relations"),
    [
        ("n^(-log(2)/log(6))", "n^(-2/5)", ">"),
        ("n^(-log(2)/log(6))", "n^(-a)", "<=>"),
        ("2^(-n)", "exp(-a n)", "<=>"),
        ("n^n", "2^(2^n)", "<"),
        ("exp(exp(n))", "n", ">"),
        ("(1 + 1/n)^(n^3)", "exp(n^2 - n/2)", "="),
    ],
)
def test_compare(first, second, relations):
    cases = ratecalc.compare(first, second).cases
    assert "".join(sorted(case.relation for case in cases)) == relations


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("exp(-2/h) + exp(1/h^2)/n ~ exp(-2 sqrt(log n))", {"over": "h"}),
        ("exp(-2 pi d/h) + exp(-alpha n h) ~ exp(-sqrt(2 pi d alpha n))", {"over": "h"}),
        ("2^(-m) + 3^m/n <~ n^(-1/3)", {"over": "m", "assume": "n >= 1"}),
        ("n^(-2/5) <~ n^(-log(2)/log(6))", {"assume": "n >= 1"}),
    ],
)
def test_a_claim_that_holds(claim, options, tmp_path):
    result = ratecalc.check(claim, **options)
    assert result.verdict == rechecked(result, tmp_path) == "holds"

    def smaller_right(stored):
        stored["certificate"][0]["right"] += "/n"

    assert rechecked(result, tmp_path, smaller_right) == "fails"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "options", "family"),
    [
        ("exp(-2/h) + exp(1/h^2)/n <~ exp(-3 sqrt(log n))", {"over": "h"}, {"n": "t"}),
        ("exp(-2/h) + exp(1/h^2)/n >~ exp(-sqrt(log n))", {"over": "h"}, {"n": "t"}),
        ("n^(-2/5) <~ n^(-log(2)/log(6))", {}, {"n": "1/t"}),
        ("n^sqrt(2) <~ n^2 log(n)", {}, {"n": "1 + 1/t"}),
    ],
)
def test_a_claim_that_fails(claim, options, family):
    stored = ratecalc.check(claim, **options).to_json()
    assert (stored["verdict"], stored["counterexample"]) == ("fails", family)


def test_a_ratio_that_is_bounded_at_both_ends_may_still_have_a_pole():
    result = ratecalc.check("n^sqrt(2) <~ n^sqrt(2) + 1")
    (finding,) = result.findings
    pole = replace(finding.link, right=(n - 2) ** 2 / (n + 1) ** 2 * finding.link.right)
    (question,) = scale_questions(pole, result.setting)
    with pytest.raises((ratecalc.Undecided, InvalidCertificate)):
        question.checked(finding.growth[0].certificate, numbers())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "options", "power"),
    [
        ("x^(-sqrt(2)) + y^(-sqrt(3)) + x y/n", {}, "1/(1 + 1/sqrt(2) + 1/sqrt(3))"),
        ("2^(-x) + 3^x y/n + 1/y", {}, "1/(2 + log(3)/log(2))"),
        ("x^(-a) + x^(-sqrt(2)) + 1/y + x y/n", {"assume": "a < sqrt(2)"}, "1/(2 + 1/a)"),
    ],
)
def test_irrational_exponents_in_two_variables(formula, options, power, tmp_path):
    result = ratecalc.balance(formula, over="x,y", **options)
    (case,) = result.cases
    assert mpmath.almosteq(value(case.rate.power), -value(power), 1e-12)
    assert rechecked(result, tmp_path) == "holds"
