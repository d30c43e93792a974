"""`explore` as a command and as a function."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import pytest
import sympy
from explore_checks import FOUR_TERMS, explored

import ratecalc

RUN = Path(__file__).parents[1] / "fixtures/run-v1"
TIED = "h^(4r) + 1/(n^2 h^d) + 1/n"


@pytest.fixture(autouse=True)
def opened(tmp_path, monkeypatch):
    """The addresses given to the browser, from a test that runs in an empty folder."""
    addresses = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda address: addresses.append(address) or True)
    return addresses


@pytest.mark.slow
def test_the_page_goes_to_a_new_file_and_is_opened(run, opened, tmp_path):
    Path("explore.html").write_text("mine")
    assert run("explore") == "explore-2.html\n"
    assert opened == [(tmp_path / "explore-2.html").as_uri()]
    assert Path("explore.html").read_text() == "mine"
    assert Path("explore-2.html").read_text("utf-8").startswith("<!DOCTYPE html>")


@pytest.mark.slow
def test_output_only_writes(run, opened):
    assert run("explore --r 3/2 --output page.html") == "" and not opened
    assert Path("page.html").read_text("utf-8") == ratecalc.explore(r=1.5).render("html") + "\n"
    assert "--force" in run("explore --output page.html", 2)


@pytest.mark.parametrize(
    ("suffix", "opening"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")]
)
@pytest.mark.slow
def test_a_figure_alone_opens_no_page(run, opened, tmp_path, suffix, opening):
    run(f"explore --chart rate --figure rate.{suffix}")
    (written,) = tmp_path.iterdir()
    assert written.read_bytes().startswith(opening) and not opened


@pytest.mark.parametrize(
    "options",
    [
        {"run": RUN, "n": "1e100"},
        {"formula": FOUR_TERMS, "over": "h"},
        {"chain": "federated-averaging"},
        {"formula": "h^(2r) + 1/(n h^d)", "over": "h", "figure_width": 2.5},
    ],
)
@pytest.mark.slow
def test_every_chart_fits_its_figure(options):
    result = explored(**options)
    for name in result.charts:
        figure = result.figure(name)
        figure.draw_without_rendering()
        width, height = figure.get_size_inches()
        ink = figure.get_tightbbox()
        assert width == options.get("figure_width", 3.25) and figure.axes[0].lines
        assert ink.x0 >= 0 and ink.y0 >= 0 and ink.x1 <= width and ink.y1 <= height, name


@pytest.mark.slow
def test_an_address_gives_the_figure_of_what_was_on_screen(run_json):
    start = run_json("explore --r 1 --d 5 --start 'file:///a.html#r=7%2F2&curves=orders'")["start"]
    assert (start["r"], start["d"], start["curves"]) == ("3.5", "5", "orders")


@pytest.mark.slow
def test_moving_one_slider_leaves_the_others_and_the_axes_as_they_were():
    made, drawn = (ratecalc.explore(TIED, "h", start=start) for start in ((), "p.html#d=8"))
    assert drawn.start == {**made.start, "d": "8"} and made.start["r"] == "2"
    before, after = (result.figure("phases") for result in (made, drawn))
    assert before.axes[0].axis() == after.axes[0].axis()
    assert " ".join(after.get_suptitle().split()) == "$d$ = 8, $r$ = 2, $n$ = 1e6"


@pytest.mark.slow
def test_a_figure_states_the_values_that_are_set_too():
    figure = ratecalc.explore(TIED, "h", set="r=1/2").figure()
    assert " ".join(figure.get_suptitle().split()) == "$r$ = 1/2, $d$ = 3, $n$ = 1e6"


@pytest.mark.parametrize("address", ["p.html", "p.html#", "file:///a=b/page", "C:\\p.HTML"])
@pytest.mark.slow
def test_an_untouched_address_is_the_page_as_it_starts(address):
    assert ratecalc.explore(TIED, "h", start=address).start == ratecalc.explore(TIED, "h").start


@pytest.mark.parametrize(
    "start", [r"\rho=5", "ρ = 5", "$\\rho$=5", "p.html#%CF%81=5", {sympy.Symbol("rho"): 5}]
)
def test_a_start_takes_a_name_in_any_spelling(start):
    assert ratecalc.explore(r"h^\rho + 1/(n h)", "h", start=start).start["rho"] == "5"


@pytest.mark.slow
def test_menus_and_the_papers_sliders_take_any_spelling_too():
    own = ratecalc.explore(r"h^\rho + 1/(n h^a)", "h", start=[r"x-axis=\rho", "y-axis=a"])
    assert own.start["x-axis"] == "rho"
    assert ratecalc.explore(start=[r"\beta=1/2", "δ=0.1"]).start["delta"] == "0.1"


@pytest.mark.slow
def test_figures_drawn_in_threads_are_the_same_and_leave_matplotlibs_settings():
    result, settings = ratecalc.explore(TIED, "h"), dict(matplotlib.rcParams)

    def pixels(chart):
        figure = result.figure(chart)
        figure.set_dpi(60)
        figure.canvas.draw()
        return bytes(figure.canvas.buffer_rgba())

    charts = ["tradeoff", "exponent"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(pixels, charts * 3)) == [*map(pixels, charts)] * 3
    assert dict(matplotlib.rcParams) == settings


def test_the_papers_options_start_your_own_sliders_of_those_names(run_json):
    answer = run_json(f"explore '{TIED}' --over h --r 1 --d 8")
    assert answer["latex"] == [r"h \asymp n^{-1/6}, \quad \text{rate} \asymp n^{-2/3}"]


@pytest.mark.slow
def test_a_sweep_sets_the_sliders_and_says_how_it_was_trained(run):
    printed = " ".join(run(f"explore --run {RUN} --d 4 --format text").split())
    assert "At r = 2, d = 4," in printed and "n = 512," in printed
    assert "The stored sweep. Excess risk for r = 2, d = 3" in printed and "Networks:" in printed


def test_a_grid_is_refused_with_a_way_forward(run):
    shutil.copytree(RUN, "grid/r2-d3")
    Path("grid/study.json").write_text('{"format": 1, "kind": "grid", "sweeps": ["r2-d3"]}')
    assert "name one of the folders inside" in run("explore --run grid", 2)


@pytest.mark.slow
def test_it_says_where_it_goes_past_the_paper(run):
    assert "past what the paper proves" not in run("explore --format text")
    assert "whole numbers r" in " ".join(run("explore --r 3/2 --format text").split())
    assert "Theorem 3 has beta = 1" in run("explore --beta 1/2 --format text")


@pytest.mark.parametrize("formula", ["", f"'{TIED}' --over h"])
@pytest.mark.slow
def test_its_latex_compiles(run, typeset, formula):
    typeset(run(f"explore {formula} --format latex --standalone"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--r 0", "--r must be a number with 0 < r <= 1000"),
        ("--d 2.5", "--d must be a whole number"),
        ("--n 1e301", "--n must be a whole number from 3 to 1e300"),
        ("--r 2 --start r=3", "given twice"),
        ("--start q=3", "no slider q; it has r, d"),
        ("--start r", "NAME=VALUE"),
        ("--start curves=none", "must be values or orders"),
        ("--over h", "--over is for your own bound"),
        ("--chart rate", "needs --figure"),
        ("--chart phases --figure f.pdf", "--chart must be one of tradeoff, rate"),
        ("--figure f.jpg", "must end in"),
        ("--figure f.pdf --figure-width 1", "from 2 to 20"),
        ("--start 'page.html#d=0'", "--d must be a whole number"),
        ("--start beta=1 --start '\\beta=1'", "given twice"),
        (f"'{TIED}' --over h --start 'page.html#n=2'", "must be at least 3, not 2"),
        (f"'{TIED}' --over h --start 'page.html#q=2'", "no slider q"),
        ("--run nowhere", "nowhere"),
        (f"'{TIED}'", "--over must name"),
        (f"'{TIED}' --over h --run {RUN}", "takes no FORMULA"),
        (f"'{TIED}' --over h --beta 1", "no slider beta; it has d, r, n"),
        (f"'{TIED}' --over h --start r=-1", "outside the assumptions"),
        (f"'{TIED}' --over h --set r=2 --start r=1", "no slider r"),
        ("'x^(a-1) + 1/(n x)' --over x --start a=1/2 --figure f.pdf", "nothing to draw"),
        (f"'{TIED}' --over h --n 1e301", "must be at most 1e300, not 1e301"),
        (f"'{TIED}' --over h --n many", "must be a number"),
        (
            f"'{TIED}' --over h --assume 'r < 1, d > 2' --r 1 --d 3",
            "r=1 is outside the assumptions: it breaks r < 1\n",
        ),
        (f"'{TIED}' --over h --start phases-zoom=2,1,0,1", "in rising order"),
        (f"'{TIED}' --over h --chain paper", "takes no FORMULA"),
        ("--chain paper --over W", "--over is for your own bound"),
        (f"--chain paper --run {RUN}", "takes no --chain"),
        ("--chain dudley", "has no lemmas"),
        ("--chain papers", "did you mean paper?"),
        ("--uniform", "needs a FORMULA"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(run, opened, tmp_path, options, cause):
    assert cause in run(f"explore {options}", 2)
    assert not opened and not list(tmp_path.iterdir())
