"""Compares what the explorer shows with the answer of the command that it offers."""

import functools
import re
from itertools import groupby

import mpmath
import numpy as np
import pytest
import sympy
from matplotlib.path import Path

import ratecalc
from ratecalc.explorer import scripts
from ratecalc.formulas.parser import parse

FOUR_TERMS = "h^a + 1/(n h^b) + 1/(n^2 h^c) + n^(-q)"
_MOVED = "new Map([...startOf(data.model), ...Object.entries(data.moved)])"
_explored = functools.cache(ratecalc.explore)


def explored(formula=None, over=(), **options):
    """`explore`, once for all the tests that ask the same."""
    return _explored(formula, over, **options)


def drawn_by(result, name, **moved):
    """A chart once these controls are moved, from the embedded interpreter."""
    drawn = f"sceneOf(data.model, {_MOVED}).charts[data.name]()"
    return scripts.evaluate(drawn, model=result._model.data, name=name, moved=moved)


def series(drawn, name):
    (found,) = (each for each in drawn["series"] if each["name"].startswith(name))
    return list(zip(found["x"], found["y"], strict=True))


def regions_at(drawn, points):
    """For each point, the names of the areas that cover it."""
    found = [[] for _ in points]
    for name in [each["name"] for each in drawn["series"] if "opacity" in each]:
        runs = groupby(series(drawn, name), lambda point: point[0] is not None)
        polygons = [Path([*run]) for is_polygon, run in runs if is_polygon]
        for k in np.flatnonzero(np.any([each.contains_points(points) for each in polygons], 0)):
            found[k].append(name)
    return found


def shown_by(result, **moved):
    """What the page says once these controls are moved, from the embedded interpreter."""
    scene = scripts.evaluate(
        f"""((scene) => ({{
          ...scene,
          orders: scene.orders.map((row) => row.cells.map(lineInLatex)),
        }}))(sceneOf(data.model, {_MOVED}))""",
        model=result._model.data,
        moved=moved,
    )
    return {**scene, "numbers": {key: text for key, _, text in scene["numbers"]}}


def is_rounding_of(shown, value):
    """Within half a unit of the fourth digit."""
    unit = mpmath.mpf(10) ** (mpmath.floor(mpmath.log10(value)) - 3)
    return abs(mpmath.mpf(shown) - value) <= 0.5001 * unit


def is_near(shown, value, tolerance=6e-4):
    """The default is the rounding of four digits."""
    return abs(mpmath.mpf(shown) / mpmath.mpf(value) - 1) <= tolerance


def require_as_optimal(shown, run_json):
    answer = run_json(shown["command"].removeprefix("ratecalc "))
    choices, numbers = (answer["published"], answer["balanced"]), shown["numbers"]
    orders = [[choice[key]["latex"] for choice in choices] for key in ("W", "depth", "rate")]
    assert shown["orders"] == orders, (shown, orders)
    expected = {**answer["design"], **answer["constants"]}
    assert len(numbers) == 10
    for key, text in numbers.items():
        is_whole = isinstance(expected[key], int) and expected[key] < 10**6
        value = mpmath.mpmathify(expected[key])
        assert text == str(expected[key]) if is_whole else is_near(text, value), (key, shown, value)


def require_as_balance(shown, run_json):
    answer = run_json(shown["command"].removeprefix("ratecalc "))
    (case,) = answer["cases"]
    case, numeric = case.get("reducible") or case, answer["numeric"]
    *cells, rate = [cell for (cell,) in shown["orders"]]
    assert rate == case["rate"]["latex"] and len(cells) == len(case["ranges"]) + len(case["choice"])
    for cell, span in zip(cells, case["ranges"].values(), strict=False):
        sides = re.split(r" \\(?:lesssim|gtrsim|asymp) |\\text\{.*?\}", cell)
        ends = [span["low"], span["high"], *span["provided"].values()]
        assert all(end["latex"] in sides for end in ends if end), (cell, span)
    in_full = {name: value["python"] for name, value in case["example"].items()}
    in_full |= {} if "minimum" in case else case.get("minimiser", {})
    for cell, (name, order) in zip(
        cells[len(case["ranges"]) :], case["choice"].items(), strict=True
    ):
        _, sign, choice = re.split(r" (=|\\sim|\\asymp) ", cell.partition(r"\text")[0])
        size = 77
        if sign == r"\sim" and "minimum" in case:  # with numbers, the command finds more terms
            in_full[name], size = case["minimiser"][name], 10**30
        assert (sign != r"\asymp") == (name in in_full), (cell, case)
        if name in in_full:
            formulas = parse(choice, [answer["large"]]), parse(in_full[name], [answer["large"]])
            page, command = (float(f.subs(sympy.Symbol(answer["large"]), size)) for f in formulas)
            assert page == pytest.approx(command), (cell, in_full)
        elif not case["ranges"]:  # Any choice within a range will do as the instance.
            assert choice == order["latex"], (cell, order)
    assert is_near(shown["numbers"]["bound"], numeric["value"]), (shown, numeric)
    for name, value in () if numeric["flat"] else numeric["choice"].items():
        assert is_near(shown["numbers"][f"best {name}"], value, 2e-3), (shown, numeric)
