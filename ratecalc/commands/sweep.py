"""`ratecalc sweep`."""

from __future__ import annotations

from typing import Any

import click

import ratecalc
from ratecalc.result import Result

from .balance import notation_options
from .options import draws_figure, import_sympy, prints_result


@click.command(
    "sweep",
    short_help="Run your own estimator over sizes and seeds, and test its rate.",
    epilog='Example: ratecalc sweep my.py:trial --expect "n^(-2/3)"',
)
@click.argument("trial", metavar="FILE.py:FUNCTION", required=False, type=click.Path())
@click.option("--expect", multiple=True, metavar="FORMULA", help="The rate to test: n^(-1/2), say.")
@click.option(
    "--sizes", metavar="N,N,...", help="Sample sizes.  [default: 128 to 8192, in doublings]"
)
@click.option("--seeds", metavar="INTEGER", help="Trials at each size.  [default: 64]")
@click.option("--seed", metavar="INTEGER", help="Fixes every trial's rng.  [default: 0]")
@click.option(
    "--tune",
    metavar="NAME=VALUES",
    help="One more argument, and its values: k=1,2,4,8, or a range, h=0.01:1 or h=0.01:1:20.",
)
@click.option("--expect-best", metavar="FORMULA", help="With --tune: the best value's order.")
@click.option("--set", multiple=True, metavar="NAME=VALUE", help="For the formulas, such as r=2.")
@notation_options
@click.option(
    "--out",
    metavar="DIR",
    help="Folder for the trials; the same command resumes there.  [default: in ./ratecalc-runs]",
)
@click.option("--jobs", metavar="INTEGER", help="Processes.  [default: one a core, at most 4]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this dask scheduler's workers.")
@click.option("--report", metavar="DIR", help="Report a stored sweep again, with no trials.")
@prints_result()
@draws_figure
def command(expect: tuple[str, ...], **options: Any) -> Result:
    """Call FUNCTION(n, rng) at each size and seed, and measure the slope of the error it returns.

    rng is a numpy Generator. With --expect, the verdict is confirmed, slower, faster or
    inconclusive, by the rule that validate uses. A trial that fails is reported by n and seed.
    """
    if len(expect) > 1:
        raise click.UsageError("give --expect once; --expect-best is for the tuning argument")
    import_sympy()
    return ratecalc.sweep(expect=expect[0] if expect else None, **options)
