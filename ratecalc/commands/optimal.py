"""`ratecalc optimal`."""

from __future__ import annotations

from typing import Any

import click

import ratecalc
from ratecalc.result import Result

from .options import import_sympy, prints_result, together

paper_options = together(
    click.option("--r", metavar="R", help="Smoothness, above 0. Symbolic if left out."),
    click.option("--d", metavar="D", help="Number of inputs. Symbolic if left out."),
    click.option(
        "--beta",
        default="1",
        show_default=True,
        metavar="BETA",
        help="Variance exponent in (0, 1], or the word beta to keep it symbolic.",
    ),
    click.option("--B", "B", metavar="B", help="Bound on the labels. Symbolic if left out."),
    click.option("--radius", metavar="NORM", help="Hölder norm R of the target.  [default: B]"),
    click.option("--delta", metavar="DELTA", help="Failure probability in (0, 1/2)."),
    click.option("--n", metavar="N", help="Sample size, for a concrete network."),
    click.option(
        "--approximation-exponent",
        metavar="S",
        help="The s in (log W/W)^s: a number, or a formula in r and d.  [default: 2r/d]",
    ),
    click.option("--estimation-constant", default="1", metavar="C", help="C_1, for --n."),
    click.option("--approximation-constant", default="1", metavar="C", help="C_2, for --n."),
    click.option("--depth-constant", default="1", metavar="C", help="The c in depth c log W."),
)


def _stored_run(context: click.Context, option: click.Parameter, folder: str | None) -> Any:
    return None if folder is None or context.resilient_parsing else ratecalc.validate(report=folder)


run_option = click.option(
    "--run",
    metavar="DIR",
    callback=_stored_run,
    help="A folder of validate, whose measured constants give the network and its risk.",
)


@click.command("optimal", epilog="Example: ratecalc optimal --r 2 --d 3 --n 1e6")
@paper_options
@run_option
@prints_result()
def command(**options: Any) -> Result:
    """Derive the best network size, depth and rate.

    The setting is pairwise learning with deep ReLU networks. Numbers are exact: 1/2, 0.5, 1e6.
    """
    import_sympy()
    from ratecalc.theory.chains.optimal import optimal

    return optimal(**options)
