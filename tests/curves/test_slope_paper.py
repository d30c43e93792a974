"""The LaTeX of `slope` is a paragraph, a table and a figure."""

import re

import numpy as np
import pytest

import ratecalc

N = [10, 100, 1000, 10000]


def marks(latex):
    return np.array(re.findall(r"put\((\S+),(\S+)\)\{\\makebox\(0,0\)\[c\]", latex), float).T


def test_the_marks_and_the_ticks_share_their_scales():
    errors = [0.9, 0.07, 0.02, 0.0008]
    latex = ratecalc.slope({"n": N, "error": errors}).render("latex")
    x, y = marks(latex)
    for pattern, places, values in [
        (r"put\(([\d.]+),[\d.]+\)\{\\makebox\(0,0\)\[b\].*?10\^\{(-?\d)\}", x, N),
        (r"put\([\d.]+,([\d.]+)\)\{\\makebox\(0,0\)\[r\].*?10\^\{(-?\d)\}", y, errors),
    ]:
        at, powers = np.array(re.findall(pattern, latex), float).T
        read_off = np.polyval(np.polyfit(at, powers, 1), places)
        assert read_off == pytest.approx(np.log10(values), abs=0.01)


def test_a_caveat_stays_and_advice_on_options_goes():
    sizes = 2 ** np.arange(4, 12)
    result = ratecalc.slope({"n": sizes, "error": 0.05 + 1 / sizes}, expect="1/n")
    latex = " ".join(result.render("latex").split())
    assert "`floor='fit'`" in result.warnings[0]
    assert "Caveat: the curve bends" in latex and "floor" not in latex


@pytest.mark.slow
def test_several_results_fit_a_column_of_one_paper_without_xcolor(typeset):
    many = {f"*[m_{k}] & 5% {'long ' * k}": [n ** (-k / 10) for n in N] for k in range(1, 21)}
    results = [
        ratecalc.slope({"n": N, **many}, expect="n^(-1/2)"),
        ratecalc.slope({"h": [1 / n for n in N], "error": [n**-50.0 for n in N]}, expect="h^2"),
        ratecalc.slope({"n": N, "accuracy": [0.9 - n**-0.5 for n in N]}, at_x=1e6),
        ratecalc.slope({"tokens": [1e9, 2e9], "loss": [3, 3]}),
    ]
    passages = [result.render("latex") for result in results]
    assert [passage.count("\n\n") for passage in passages] == [2] * 4
    body = "\n".join(passages)
    labels = re.findall(r"\\label\{(.*?)\}", body)
    assert len(set(labels)) == 8 and labels == re.findall(r"\\ref\{(.*?)\}", body)
    preamble = r"\documentclass[twocolumn]{article}\usepackage{amsmath,amssymb,graphicx}"
    typeset(f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}")
