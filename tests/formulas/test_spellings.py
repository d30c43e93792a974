"""Names are typeset as they were typed, by every command that reads a formula."""

import re

import pytest
import sympy

import ratecalc
from ratecalc.formulas.printing import as_typed, latex
from ratecalc.orders.inputs import Reader

SPELT = {
    r"\ell": r"\ell",
    "ℓ": r"\ell",
    "ell": r"\ell",
    r"\epsilon": r"\epsilon",
    r"\varepsilon": r"\varepsilon",
    "varepsilon": r"\varepsilon",
    "ε": r"\varepsilon",
    "𝜀": r"\varepsilon",
    "ϵ": r"\epsilon",
    "φ₁": r"\varphi_{1}",
    "ϕ": r"\phi",
    "ϑ": r"\vartheta",
    r"\varrho_\ell": r"\varrho_{\ell}",
    r"\lambda_\min": r"\lambda_{\min}",
    r"d_{\text{eff}}": r"d_{\mathrm{eff}}",
    r"d_{\rm eff}": r"d_{\mathrm{eff}}",
    r"L_{\alpha,\varphi}": r"L_{\alpha,\varphi}",
    "L_alpha_beta": r"L_{\alpha,\beta}",
    r"\mathrm{err}": r"\mathrm{err}",
    r"\varsigma^2_n": r"\varsigma_{n}^{2}",
    r"\hat\varepsilon_0": r"{\hat\varepsilon_0}",
}


@pytest.mark.parametrize(("typed", "expected"), SPELT.items())
def test_a_name_is_typeset_as_typed_and_reads_back(typed, expected):
    reader = Reader([], [], ())
    read = reader.formula(typed)
    with as_typed(reader.reading().spellings):
        assert latex(read) == expected
        product = read * sympy.Symbol("x")
        assert reader.formula(f"${latex(product)}$") == product


def test_each_command_keeps_the_spelling_and_the_next_call_does_not(tmp_path):
    chain, draft = tmp_path / "chain.toml", tmp_path / "draft.tex"
    chain.write_text(
        "goal = 'R'\nover = 'W'\n[[lemma]]\nclaim = 'R \\lesssim \\varepsilon W/n + \\ell/W'"
    )
    draft.write_text("% ratecalc: check\n\\[ \\varepsilon \\ell \\le \\varepsilon^2 + \\ell^2 \\]")
    results = [
        ratecalc.balance(r"\varepsilon W/n + \ell/W", "W"),
        ratecalc.invert(r"\ell/n", for_="n", target=r"\varepsilon"),
        ratecalc.compare(r"\varepsilon n", r"\ell n^2"),
        ratecalc.check(r"\varepsilon \ell \le \varepsilon^2 + \ell^2"),
        ratecalc.check(str(draft)),
        ratecalc.derive(chain),
        ratecalc.derive("dudley", given=r"H(\varepsilon) \sim \varepsilon^{-\ell}"),
    ]
    for result in results:
        names = set(re.findall(r"\\(?:var)?epsilon|.ell\b", result.render("latex", explain=True)))
        assert names == {r"\varepsilon", r"\ell"}, result
    assert r"\varepsilon" not in ratecalc.balance("epsilon W/n + 1/W", "W").render("latex")
    assert sympy.Symbol("epsilon") in results[0].formula.free_symbols


def test_two_glyphs_of_one_letter_are_said_to_be_one_symbol():
    (note,) = ratecalc.balance(r"\phi W/n + \varphi/W", "W").reading.sentences
    assert note == r"Warning: \phi and \varphi are read as one symbol."
