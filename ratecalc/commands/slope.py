"""`ratecalc slope`."""

from __future__ import annotations

from typing import Any

import click

import ratecalc
from ratecalc.result import Result

from .balance import notation_options
from .options import draws_figure, import_sympy, prints_result


@click.command(
    "slope",
    short_help="Measure the rate in your own table of errors.",
    epilog='Example: ratecalc slope results.csv --expect "n^(-4/7)"',
)
@click.argument("data", metavar="FILE")
@click.option(
    "--x",
    metavar="COLUMN[,COLUMN]",
    help="The sample size or the like, or two sizes such as N,D.  [default: by name]",
)
@click.option("--y", metavar="COLUMN,...", help="The errors, a curve each.  [default: by name]")
@click.option(
    "--expect",
    multiple=True,
    metavar="[NAME=]FORMULA",
    help="The rate to test, such as n^(-1/2) or h^2. Repeat it for a rate a curve.",
)
@click.option(
    "--set", multiple=True, metavar="NAME=VALUE", help='For --expect, such as "h = cells^(-1/2)".'
)
@notation_options
@click.option("--seed-column", metavar="COLUMN", help="Labels runs, or none.  [default: by name]")
@click.option("--by", metavar="COLUMN,...", help="A curve for each of its values, or none.")
@click.option(
    "--restarts",
    metavar="[parts|seeds|resumed]",
    help="What it means where x starts again.  [default: by the data]",
)
@click.option("--tail", metavar="INTEGER", help="Fit only the last so many values of x.")
@click.option("--floor", metavar="[fit|NUMBER]", help="The error's limit.  [default: 0]")
@click.option(
    "--ceiling",
    metavar="[fit|none|NUMBER]",
    help="The limit of a rising score.  [default: fit, for a score]",
)
@click.option(
    "--log-power",
    metavar="NUMBER",
    help="Divide the errors by this power of log x.  [default: as in --expect, or 0]",
)
@click.option(
    "--shrinking/--growing",
    default=None,
    help="Whether x tends to 0, as a mesh width does.  [default: by name, or by the errors]",
)
@click.option("--target-error", metavar="VALUE", help="Find the x that gives this error or score.")
@click.option("--at-x", metavar="X", help="Extrapolate to the error at this x.")
@click.option("--sheet", metavar="NAME", help="Of FILE, if it is a workbook.")
@click.option("--encoding", metavar="NAME", help="Of FILE, if it is text and not in UTF-8.")
@prints_result()
@draws_figure
def command(**options: Any) -> Result:
    """Measure the slope of error against x on log-log axes, with its 95% interval.

    FILE is a table with a row for each measurement, or - for standard input. With --expect, the
    verdict is confirmed, slower, faster or inconclusive, by the rule that validate uses.

    With two sizes, as in --x N,D, it fits a scaling law, and gives the best split of compute.
    """
    import_sympy()
    return ratecalc.slope(**options)
