"""The page's scripts: put into one HTML file, or run without a browser."""

from __future__ import annotations

import json
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import dukpy
from jinja2 import Environment
from markupsafe import Markup

from ratecalc import __version__
from ratecalc.render.figures.style import PALETTE

from .controls import Zoom
from .markup import html, html_line, plain_line
from .model import PageModel

SCENE = (
    *("exact", "evaluate", "precise", "quick", "search", "pin", "notation", "statement"),
    *("chart", "regions", "paper", "network", "bound", "own", "phases", "leads", "lemmas", "scene"),
)
BROWSER = ("page/lettering", "page/plot", "page/save", "page/controls", "page/page")
# The frame keeps two pages in one notebook apart, and from the notebook's own styles and data.
_FRAME = Markup(
    '<div style="height: 44rem; resize: vertical; overflow: hidden; padding-bottom: 0.8rem">'
    '<iframe title="{}" srcdoc="{}" sandbox="allow-scripts allow-downloads" '
    'allow="clipboard-write" style="width: 100%; height: 100%; border: 0"></iframe></div>'
    "<small>If no sliders show above, run the cell again or trust the notebook.</small>"
)


def resource(name: str) -> str:
    return files(__package__).joinpath(f"assets/{name}").read_text(encoding="utf-8")


def source(names: Iterable[str]) -> str:
    colours = [f'const {name} = "{colour}";' for name, colour in PALETTE.items()]
    return "\n".join([*colours, *(resource(f"{name}.js") for name in names)])


def evaluate(expression: str, **data: Any) -> Any:
    """The JSON value of one of our own expressions, which reads the arguments as `data`."""
    program = f"const data = JSON.parse(dukpy.data); JSON.stringify({expression})"
    return json.loads(dukpy.evaljs(f"{source(SCENE)}\n{program}", data=json.dumps(data)))


def scene(model: PageModel) -> dict[str, Any]:
    """The orders, numbers and command that the page shows at its start."""
    return evaluate("sceneOf(data.model, startOf(data.model))", model=model.data)


def chart(model: PageModel, name: str) -> dict[str, Any]:
    """One chart at the page's start, as chart.js describes it, with the `values` to state."""
    drawn = "({ ...scene.charts[data.name](), values: scene.stated })"
    whole = f"((scene) => {drawn})(sceneOf(data.model, startOf(data.model)))"
    return evaluate(whole, model=model.data, name=name)


def frame(model: PageModel, figure_width: float) -> str:
    """The page as a piece of another one."""
    return str(_FRAME.format(model.title, page(model, figure_width)))


def page(model: PageModel, figure_width: float) -> str:
    """One HTML file, with its styles and its scripts inside."""
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"html": html, "line": html_line, "plain": plain_line}
    return environment.from_string(resource("page/page.html")).render(
        model=model,
        data={**model.data, "figure_width": figure_width},
        zoomed=[each.chart for each in model.controls if isinstance(each, Zoom)],
        version=__version__,
        style=Markup(resource("page/page.css")),
        script=Markup(source([*SCENE, *BROWSER])),
    )
