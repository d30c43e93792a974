"""No refusal or answer names a symbol that the user did not type, or a limit that nobody wrote."""

import random
import re

import pytest
import sympy

from ratecalc import balance, check, compare, derive, invert
from ratecalc.errors import InputError, Undecided
from ratecalc.orders.algebra.scalars import Sample
from ratecalc.orders.problem import Problem
from ratecalc.orders.refusals import in_own_terms
from ratecalc.orders.solve.answer import answer

# Every name that is typed is a capital, so a small letter on its own is the engine's.
TERMS = [
    *("exp(-X)", "2^X/N", "2^(-X)", "exp(1/X^2)/N", "1/(1-exp(-X))", "1/(1-X)", "N sqrt(1-X)"),
    *("(1-X)^N", "X/N", "1/X", "log(X)/X", "floor(X)/N", "2^floor(X)", "exp(-N X)", "1/(N-X)"),
    *("log(1+X)", "X^X", "log(1+exp(X))", "ceil(2^X)/N", "1/log(X)", "(X-1)/N", "log(2^X - 1)"),
]
LIMITS = [(), (), (), "X <= N", "exp(X) <= N", "2^X + X <= N"]
STRANGER = re.compile(r"(?<![\w'`])[b-df-z](?:_\d+)?(?![\w'`])|\w\*(?![\w(*])|\b_\w|<= 2/3")


def derived(formula, _, folder):
    file = folder / "chain.toml"
    lemma = f'[[lemma]]\nname = "L"\nclaim = "G <~ {formula}"\n'
    file.write_text(f'version = 1\ngoal = "G"\nlarge = "N"\nover = ["X"]\n{lemma}')
    return derive(file)


CALLS = {
    "balance": lambda f, limit, _: balance(f, "X", large="N", subject_to=limit, uniform=False),
    "uniform": lambda f, limit, _: balance(f, "X", uniform=True, subject_to=limit),
    "invert": lambda f, limit, _: invert(f, "N", "D", "X", subject_to=limit),
    "compare": lambda f, *_: compare(f.replace("X", "log(N)") + " - N", "N", large="N"),
    "check": lambda f, limit, _: check(f"{f} <~ 1/N", over="X", subject_to=limit),
    "derive": derived,
}


def said(call, *arguments):
    try:
        text = str(call(*arguments))
    except (InputError, Undecided) as error:
        return re.sub(r"\S*chain\.toml", "", str(error))
    return re.sub(r"\bt\b", "", text) if "as t does" in text else text  # a counterexample defines t


@pytest.mark.slow
@pytest.mark.parametrize("command", CALLS)
def test_only_typed_names_are_spoken_of(command, tmp_path):
    generator = random.Random(command)
    for _ in range(2 if command == "uniform" else 4):  # its search for a closed form is slow
        formula, limit = " + ".join(generator.sample(TERMS, 2)), generator.choice(LIMITS)
        text = said(CALLS[command], formula, limit, tmp_path)
        assert not STRANGER.findall(text), (formula, limit, text)


@pytest.mark.parametrize(
    "formula", ["2^(-X) + 3^X/N", "(X N + 1)/(1 - exp(-X))", "log(1 + exp(X))/N + X^X"]
)
def test_the_engine_of_orders_keeps_its_variables_and_limits_to_itself(formula):
    X, N = sympy.symbols("X N")
    read = sympy.parse_expr(formula.replace("^", "**").replace("X N", "X*N"), {"X": X, "N": N})
    with pytest.raises(Undecided) as refusal:
        answer(Problem(read, (X,), N), Sample({}, frozenset()))
    assert not STRANGER.findall(str(refusal.value))
    assert "<=" not in str(refusal.value)


def test_a_refusal_says_how_a_factorial_was_read():
    with pytest.raises(Undecided, match="m! is read as"):
        balance("1/m! + m/N", "m")


def test_a_refusal_in_typed_names_is_left_alone():
    u, x = sympy.symbols("u x")
    for typed, message in ((2**u, "^log"), (2**x, r"^2\^x is outside")):
        with pytest.raises(Undecided, match=message), in_own_terms([typed], [u, x]):
            raise Undecided("log(u) is too hard")
