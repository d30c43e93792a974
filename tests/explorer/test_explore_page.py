"""The explorer's page in a real browser."""

import functools
import random
import re
import unicodedata
from pathlib import Path
from urllib.parse import urlencode
from xml.etree import ElementTree

import explore_browser
import numpy as np
import pytest
import sympy
from explore_checks import FOUR_TERMS, explored, require_as_balance, require_as_optimal
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

import ratecalc

RUN = Path(__file__).parents[1] / "fixtures/run-v1"
TIED = "h^(4r) + 1/(n^2 h^d) + 1/n"
LINES_OF_EACH_CHART = """return [...document.querySelectorAll("figure")].map((figure) =>
  [...figure.querySelectorAll(".plot .line")].map((line) => line.getAttribute("d")))"""
# Places are shares of the frame, from its top left corner.
TICKS_AND_CURVES = """
const figure = document.querySelector(`[data-chart=${arguments[0]}]`);
const all = (selector) => [...figure.querySelectorAll(selector)];
const box = all(".frame").at(-1).viewBox.baseVal;
const share = ([x, y]) => [(x - box.x) / box.width, (y - box.y) / box.height];
const place = (text) => share(text.getAttribute("transform").match(/[-\\d.]+/g));
const ticks = (side) => all(`.${side}.tick`).map((text) => [text.textContent, place(text)]);
const points = (curve) =>
  curve.getAttribute("d").split(/[ML]/).slice(1).map((at) => share(at.split(/[,m]/)));
return [ticks("bottom"), ticks("left"), all(".plot .curve").map(points)];
"""
NAMED = r"\ell h^{2\varepsilon}/(1 - \gamma) + \hat\sigma_0/(n h^\varphi) + \lambda_{\min}/n"
pytestmark = pytest.mark.slow
_ANSWERS = {}


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def started(request, tmp_path_factory):
    """Each browser starts once, so every test that needs one belongs in this file."""
    if not explore_browser.is_installed(request.param):
        pytest.skip(explore_browser.MISSING[request.param])
    browser = getattr(explore_browser, request.param.title())(tmp_path_factory.mktemp("saved"))
    yield browser
    browser.driver.quit()


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    @functools.cache
    def page(*arguments, **options):
        path = tmp_path_factory.mktemp("page") / "page.html"
        path.write_text(explored(*arguments, **options).render("html"), encoding="utf-8")
        return path

    return page


@pytest.fixture
def run_json(run_json):
    """Both browsers offer the same commands, which run once."""
    return lambda line: _ANSWERS.get(line) or _ANSWERS.setdefault(line, run_json(line))


@pytest.fixture
def browser(started):
    """Every test also requires a silent console, and no request but that for the page."""
    before = started.page
    yield started
    messages, requests, page = started.messages(), set(started.requests()), started.page
    assert messages == []
    assert requests <= {page} and (requests or page == before)


def in_shares(axes, points):
    """Points of a figure's axes as places in the page's frame."""
    across, up = axes.transLimits.transform(np.reshape(points, (-1, 2))).T
    return np.column_stack([across, 1 - up])


def letters(text):
    """Without spaces, and with ordinary letters and digits for italic and raised ones."""
    return "".join(unicodedata.normalize("NFKC", text).split())


def test_the_pointer_reads_a_point_and_a_map(browser, page):
    shown = browser.open(page())
    marker = browser.find("[data-chart=samples] .plot .point")
    ActionChains(browser.driver, 0).move_to_element(marker).perform()
    needed = float(shown["captions"]["samples"].rpartition(" ")[2].rstrip("."))
    assert browser.find(".readout").text == f"present d: 3, 10{np.log10(needed):.2f}"
    assert browser.find(".readout sup").text == f"{np.log10(needed):.2f}"
    frame = browser.find("[data-chart=exponent] .plot")
    ActionChains(browser.driver, 0).move_to_element_with_offset(frame, 20, 20).perform()
    (readout,) = browser.driver.find_elements("css selector", ".readout")
    value, r, d = map(float, re.split(" at |, ", readout.text.replace("−", "-")))
    assert value == pytest.approx(-2 * r / (2 * r + d), abs=0.003)
    ActionChains(browser.driver, 0).move_to_element(browser.find("h1")).perform()
    assert not browser.driver.find_elements("css selector", ".readout")


def test_each_slider_moves_by_keyboard_and_agrees_with_optimal(browser, page, run_json):
    shown = browser.visit(page())
    for name in [name for name in shown["fields"] if name != "curves"]:
        before = shown["fields"][name]
        browser.slider(name).send_keys(Keys.LEFT if name == "beta" else Keys.PAGE_UP)
        shown = browser.shown()
        assert shown["fields"][name] != before
        assert name == "excess" or f" --{name} {shown['fields'][name]}" in shown["command"]
        require_as_optimal(shown, run_json)


def test_a_slider_follows_the_mouse_and_every_chart_draws_at_1e300(browser, page, run_json):
    browser.visit(page())
    ActionChains(browser.driver, 0).drag_and_drop_by_offset(browser.slider("n"), 130, 0).perform()
    shown = browser.shown()
    assert shown["fields"]["n"] == "1e300"
    require_as_optimal(shown, run_json)
    paths = browser.run(LINES_OF_EACH_CHART)
    assert len(paths) == 7 and all(paths) and "NaN" not in str(paths)


def test_the_buttons_copy_by_keyboard(browser, page, typeset):
    browser.visit(page())
    shown = browser.set({"r": 1})
    assert browser.copied("command") == shown["command"]
    latex = browser.copied("LaTeX")
    assert rf"\asymp {ratecalc.optimal(1, 3).to_json()['balanced']['rate']['latex']}" in latex
    opening = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    typeset(opening + f"\n${latex}$\n" + r"\end{document}")


def test_the_address_holds_the_state(browser, page):
    start = browser.visit(page())
    moved = browser.set({"r": "7/2", "n": "1e100", "curves": "orders"})
    fragment = "#" + browser.address().partition("#")[2]
    assert fragment == "#r=7%2F2&n=1e100&curves=orders"
    assert browser.open(page(), fragment) == moved != start
    browser.find("#reset").click()
    assert browser.shown() == start and browser.run("return location.hash") == ""


@pytest.mark.parametrize(
    ("arguments", "options", "moves"),
    [
        ((TIED, "h"), {}, {"d": 8}),
        ((TIED, "h"), {"start": ("r=30", "p.html#d=1")}, {}),
        ((TIED, "h"), {"start": "r=30"}, {"r": "1/3", "n": "1e40", "x-axis": "r", "y-axis": "d"}),
        ((), {"r": 1, "n": "1e9"}, {"d": 5, "curves": "orders"}),
    ],
)
def test_the_address_alone_gives_the_figures_of_the_page(browser, page, arguments, options, moves):
    browser.open(page(*arguments, **options))
    shown = browser.set(moves)
    result = explored(*arguments, start="#" + browser.address().partition("#")[2])
    assert result.start == shown["fields"]
    for name in {"tradeoff", "rate", "phases"} & set(result.charts):
        axes = result.figure(name).axes[0]
        *ticks, curves = browser.run(TICKS_AND_CURVES, name)
        # The same ticks at the same shares of the frame mean that the limits are the same.
        for k, axis in enumerate([axes.xaxis, axes.yaxis]):
            labels = [letters(label.get_text()) for label in axis.get_ticklabels()]
            places = in_shares(axes, np.repeat(axis.get_ticklocs(), 2))[:, k]
            assert len(ticks[k]) > 1
            for label, place in ticks[k]:
                assert place[k] == pytest.approx(places[labels.index(label)], abs=1e-3), name
        for line, places in zip(axes.lines, curves, strict=True):
            both = in_shares(axes, line.get_xydata()), np.reshape(places, (-1, 2))
            drawn, on_page = (each[abs(each[:, 1] - 0.5) < 0.4567] for each in both)
            assert on_page == pytest.approx(drawn, rel=1e-4, abs=1e-3), name
    assert not browser.find("#ignored").text


def test_the_table_and_the_copy_hold_a_choice_in_full(browser, page, run_json):
    browser.open(page("2^(-2 J s) + 2^(J d)/n + 2^(2 J d)/(n^2 eps^2)", "J"))
    shown = browser.set({"s": 2, "d": 5, "n": "1e300"})
    require_as_balance(shown, run_json)
    assert shown["orders"][0] == [r"J = \frac{\log n}{9 \log 2}"]
    assert "".join(browser.find("#orders mfrac").text.split()) == "logn9log2"
    assert "Under an exponential" in browser.find("#remarks").text


def test_bad_values_are_named_and_stay_text(browser, page):
    markup = "<img src=x onerror=console.error(1)>"
    shown = browser.open(page(), "#" + urlencode({"r": markup, markup: 1, "d": 5}))
    assert shown["command"].startswith("ratecalc optimal --r 2 --d 5 ")
    notice = f"r must be a number, such as 2, 0.5, 1/3 or 1e6; there is no {markup}"
    assert notice in browser.find("#ignored").text
    assert not browser.run("return document.images.length")
    for typed, cause in {
        "5x": "a number, such as",
        "": "a number, such as",
        "2.5": "a whole number.",
        "0": "above 0.",
        "1e7": "at most 1e6.",
        "1/0": "a fraction that does not divide by 0",
        "1e99999": "a number of at most 1000 digits",
    }.items():
        mistyped = browser.set({"d": typed})
        assert mistyped["problems"]["d"].startswith(f"Must be {cause}")
        assert mistyped["command"] == shown["command"]
    assert list(browser.set({"r": 3})["problems"]) == ["d"]
    assert not browser.set({"d": 4})["problems"] and not browser.find("#ignored").text


def test_the_sweep_is_drawn_over_its_prediction(browser, page):
    shown, stored = browser.open(page(run=RUN)), ratecalc.validate(report=RUN)
    low, high = stored.interval
    assert (
        f"{low:.3f} to {high:.3f}: {stored.verdict}".replace("-", "−") in shown["captions"]["sweep"]
    )
    assert stored.warnings[0] in shown["captions"]["sweep"]
    *_, runs, means = browser.run(TICKS_AND_CURVES, "sweep")[-1]
    assert (len(runs), len(means)) == (len(stored.runs), len(stored.curve))


def test_tab_reaches_every_control_and_each_has_a_name(browser, page):
    browser.open(page(TIED, "h"))
    controls = browser.driver.find_elements("css selector", "input, select, button:not([hidden])")
    browser.run("window.met = []; addEventListener('focusin', ({ target }) => met.push(target))")
    ActionChains(browser.driver).send_keys(Keys.TAB * len(controls)).perform()
    assert browser.run("return met") == controls
    assert all(control.accessible_name for control in controls)


def test_a_tie_is_exact(browser, page, run_json):
    browser.visit(page(TIED, "h"))
    require_as_balance(browser.set({"r": "0.1", "d": "2/5"}), run_json)
    # In floats, 0.7 + 1e-17 is 0.7.
    for d, regime in [("0.69999999999999999", 0), ("0.7", 1), ("0.70000000000000001", 2)]:
        shown = browser.set({"r": "7/40", "d": d})
        assert shown["regimes"][:3] == [index == regime for index in range(3)]


def test_values_outside_the_assumptions_are_said_to_be(browser, page):
    start = browser.visit(page(TIED, "h"))
    shown = browser.set({"r": -1})
    assert letters(shown["notice"]) == letters("These values break the assumption r > 0.")
    assert letters(shown["problems"]["r"]) == "Breaksr>0."
    assert not shown["orders"] and not any(shown["regimes"])
    assert browser.set({"r": start["fields"]["r"]}) == start
    assert all(browser.run(LINES_OF_EACH_CHART))


@pytest.mark.parametrize(
    ("formula", "over", "options"),
    [
        (FOUR_TERMS, "h", {}),
        ("E + A/N^alpha + B/D^beta", "N,D", {"large": "C", "subject_to": "6 N D = C"}),
    ],
)
def test_your_own_sliders_agree_with_balance(browser, page, run_json, formula, over, options):
    browser.open(page(formula, over, **options))
    chance = random.Random(0)
    for _ in range(2):
        slider = chance.choice(browser.driver.find_elements("css selector", "[type=range]"))
        slider.send_keys(3 * chance.choice([Keys.LEFT, Keys.RIGHT]))
        require_as_balance(browser.shown(), run_json)


def test_the_names_of_symbols_stay_text(browser, page):
    names = ["</script><img src=x onerror=console.error(1)>", "<a href=x>h</a>", "<b>n&amp;"]
    a, h, n = (sympy.Symbol(name, positive=True) for name in names)
    shown = browser.open(page(h**a + 1 / (n * h) + 1 / sympy.sqrt(n), h, large=n))
    assert list(shown["fields"])[:2] == [a.name, n.name] and h.name in shown["captions"]["tradeoff"]
    assert browser.find("[data-chart=tradeoff] .bottom.title").text == h.name
    assert not browser.run("return document.querySelectorAll('img, a, b').length")


@pytest.mark.parametrize("arguments", [(), (FOUR_TERMS, "h")])
def test_a_narrow_screen_holds_the_page_and_updates_charts_out_of_view(browser, page, arguments):
    browser.open(page(*arguments), width=360, height=640)
    before = browser.run(LINES_OF_EACH_CHART)
    browser.set({"n": "1e100"})
    assert browser.run(LINES_OF_EACH_CHART)[1] != before[1]
    assert browser.run("return document.documentElement.scrollWidth") <= 360
    drawn = browser.driver.find_elements("css selector", ".plot:has(.line)")
    assert drawn and all(300 <= each.rect["width"] <= 360 for each in drawn)
    narrow = browser.run(width := "return document.querySelector('.frame').width.baseVal.value")
    browser.resize(460, 640)
    WebDriverWait(browser.driver, 30, 0.02).until(lambda _: browser.run(width) != narrow)
    assert 200 < narrow == browser.run(width) - 100


def test_a_slider_reaches_the_ends_of_its_range_and_keeps_a_typed_value(browser, page):
    browser.visit(page(NAMED, "h"))
    browser.slider("gamma").send_keys(Keys.END)
    browser.slider("ell").send_keys(Keys.HOME)
    shown = browser.shown()
    assert (shown["fields"]["gamma"], shown["fields"]["ell"]) == ("0.999999999", "1e-100")
    assert not shown["notice"]
    for typed, key, neighbour in [("1e120", Keys.RIGHT, "1e130"), ("3e125", Keys.LEFT, "1e120")]:
        browser.set({"n": typed})
        browser.slider("n").send_keys(key)
        assert browser.shown()["fields"]["n"] == neighbour


def test_names_are_typeset_as_typed_on_sliders_menus_and_axes(browser, page):
    browser.visit(page(NAMED, "h"))
    labels = browser.run("return [...document.querySelectorAll('label')].map((x) => x.textContent)")
    assert labels[:6] == ["ℓ", "ε", "γ", "σˆ0", "λmin", "φ"]
    browser.set({"leads-x": "hat_sigma_0", "leads-y": "epsilon"})
    assert browser.find("[data-name=leads-x] :checked").text == "σ\u0302_0"
    titles = (browser.find(f"[data-chart=leads] .{side}.title") for side in ("bottom", "left"))
    assert [title.get_property("textContent") for title in titles] == ["σ\u03020", "ε"]


@pytest.mark.parametrize(("arguments", "chart"), [((), "exponent"), ((NAMED, "h"), "tradeoff")])
def test_a_chart_is_saved_at_a_columns_width_with_its_legend(browser, page, arguments, chart):
    browser.visit(page(*arguments))
    browser.set({"n": "1e9"})
    drawing = ElementTree.parse(browser.saved(chart, "svg")).getroot()
    words = letters("".join(drawing.itertext()))
    assert drawing.get("width") == "3.25in" and "n=1e9" in words
    assert ("σ\u03020/(nhφ)" if arguments else "theslowrate'spower") in words
    assert not any("foreignObject" in part.tag for part in drawing.iter())
    with Image.open(browser.saved(chart, "png")) as picture:
        assert picture.width == 3.25 * 600 and picture.info["dpi"] == pytest.approx(
            (600, 600), 1e-5
        )
        counts, colours = zip(*picture.convert("RGB").getcolors(10**6), strict=True)
    of_sum_or_map = (0x56, 0xB4, 0xE9) if arguments else (0xA9, 0xD2, 0xE8)
    assert np.array(counts)[np.abs(np.subtract(colours, of_sum_or_map)).max(1) < 4].sum() > 5000


def test_the_phase_diagram_zooms_and_the_address_keeps_the_view(browser, page):
    browser.visit(page(TIED, "h"))
    whole = browser.run(TICKS_AND_CURVES, "phases")
    plot = browser.find("[data-chart=phases] .plot")
    drag = ActionChains(browser.driver, 0).move_to_element(plot).click_and_hold()
    drag.move_by_offset(40, -30).release().perform()
    browser.shown()
    start = "#" + browser.address().partition("#")[2]
    left, right, bottom, top = explored(TIED, "h", start=start).figure("phases").axes[0].axis()
    assert 2 < left < right < left + 2 and 2 < bottom < top < bottom + 2
    across, up, _ = browser.run(TICKS_AND_CURVES, "phases")
    for label, place in across:
        assert float(label) == pytest.approx(left + place[0] * (right - left), abs=1e-3)
    for label, place in up:
        assert float(label) == pytest.approx(top - place[1] * (top - bottom), abs=1e-3)
    for button in ("all", "in"):
        browser.find(f"[data-chart=phases] [data-zoom={button}]").send_keys(Keys.ENTER)
        browser.shown()
        assert (browser.run(TICKS_AND_CURVES, "phases") == whole) == (button == "all")
    browser.set({"x-axis": "r", "y-axis": "d"})
    assert "zoom" not in browser.address()


def test_two_explorers_in_one_notebook_are_apart(browser, tmp_path):
    outputs = (result._repr_html_() for result in (explored(), explored(TIED, "h")))
    notebook = tmp_path / "notebook.html"
    notebook.write_text("<!DOCTYPE html><meta charset=utf-8>" + "".join(outputs), encoding="utf-8")
    browser.driver.get(notebook.as_uri())

    def inside(index):
        browser.driver.switch_to.default_content()
        browser.driver.switch_to.frame(index)
        return browser.shown()

    inside(0)
    assert browser.set({"r": 5})["command"].startswith("ratecalc optimal --r 5 ")
    assert inside(1)["fields"]["r"] == "2" and browser.find("#copy-start").is_displayed()
    assert inside(0)["fields"]["r"] == "5"
    browser.find("#reset").send_keys(Keys.ENTER)
    assert browser.shown()["fields"]["r"] == "2"
    browser.driver.switch_to.default_content()
