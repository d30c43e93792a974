"""`ratecalc explore`."""

from __future__ import annotations

import functools
import itertools
import os
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import ratecalc
from ratecalc.errors import InputError
from ratecalc.result import Result

from .balance import notation_options, parameter_options
from .options import among, draws_figure, import_sympy, prints_result

_CHARTS = (
    *("tradeoff", "rate", "crossovers", "exponent", "samples", "network", "lemmas", "sweep"),
    *("phases", "powers", "leads"),
)


def _opens_page(run: Callable[..., None]) -> Callable[..., None]:
    """Unless something else is asked for, the page goes to a new file, and is opened."""

    @functools.wraps(run)
    def opening(**options: Any) -> None:
        if options["chart"] and options["figure"] is None:
            raise InputError("--chart picks what --figure draws, so it needs --figure")
        if options["format"] != "html" or options["output"] is not None:
            run(**options)
        elif options["figure"] is not None:
            run(**{**options, "format": "text"})
        else:
            numbered = (f"explore-{number}.html" for number in itertools.count(2))
            names = itertools.chain(["explore.html"], numbered)
            page = next(name for name in names if not os.path.lexists(name))
            run(**{**options, "output": page})
            click.echo(page)
            if not webbrowser.open(Path(page).resolve().as_uri()):
                click.echo(f"No browser could be started; open {page} in one.", err=True)

    return opening


@click.command(
    "explore",
    epilog="\b\nExamples: ratecalc explore --r 2 --d 3\n"
    '          ratecalc explore "h^(2r) + 1/(n h^d)" --over h',
)
@click.argument("formula", required=False)
@click.option("--r", metavar="R", help="Smoothness.  [default: 2]")
@click.option("--d", metavar="D", help="Number of inputs.  [default: 3]")
@click.option("--beta", metavar="BETA", help="Variance exponent in (0, 1].  [default: 1]")
@click.option("--B", "B", metavar="B", help="Bound on the labels.  [default: 1]")
@click.option("--delta", metavar="DELTA", help="Failure probability.  [default: 0.05]")
@click.option("--n", metavar="N", help="Sample size, or the large parameter.  [default: 1e6]")
@click.option("--estimation-constant", metavar="C", help="C_1.  [default: 1]")
@click.option("--approximation-constant", metavar="C", help="C_2.  [default: 1]")
@click.option("--depth-constant", metavar="C", help="The c in depth c log W.  [default: 1]")
@click.option("--excess", metavar="E", help="The target excess risk.  [default: 0.01]")
@click.option("--run", metavar="DIR", help="Add a sweep that `validate` has stored.")
@click.option("--over", multiple=True, metavar="X[,Y]", help="With a FORMULA: what to choose.")
@click.option("--large", metavar="NAME", help="What tends to infinity: n, if the bound holds it.")
@click.option("--uniform", is_flag=True, default=None, help="Show the answer for all values alone.")
@click.option("--chain", metavar="NAME|FILE", help="Show a chain of lemmas, as `derive` reads it.")
@parameter_options
@notation_options
@click.option("--subject-to", multiple=True, metavar="RELATION", help='Such as "N D = C".')
@click.option(
    "--start", multiple=True, metavar="NAME=VALUE", help="Where a slider starts; or an address."
)
@click.option(
    "--chart",
    metavar="NAME",
    shell_complete=among(lambda: _CHARTS),
    help=f"For --figure: one of {', '.join(_CHARTS)}.",
)
@click.option(
    "--figure-width",
    default="3.25",
    show_default=True,
    metavar="INCHES",
    help="Of each saved chart.",
)
@_opens_page
@prints_result("html", explains=False)
@draws_figure
def command(**options: Any) -> Result:
    """See a trade-off on a page with sliders.

    Writes one HTML file that needs no network, and opens it; --output only writes. The bound is
    the paper's, with the sliders starting at the values given, your own FORMULA, or a chain's.
    """
    import_sympy()
    return ratecalc.explore(**options)
