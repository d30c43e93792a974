"""ratecalc validate"""

from __future__ import annotations

from typing import Any

import click

import ratecalc
from ratecalc.result import Result

from .options import draws_figure, prints_result


@click.command(
    "validate",
    short_help="Train the prescribed networks, and test the rate.",
    epilog="Example: ratecalc validate --r 2 --d 3",
)
@click.option("--r", metavar="R[,R...]", help="Smoothness, from 0.01 to 20. A list makes a grid.")
@click.option("--d", metavar="D[,D...]", help="Input dimension, from 1 to 8. A list makes a grid.")
@click.option("--B", "B", metavar="NUMBER", help="Bound on the labels.  [default: 1]")
@click.option("--seed", metavar="INTEGER", help="Fixes the target and all data.  [default: 0]")
@click.option(
    "--seeds", metavar="INTEGER", help="Fits at each size.  [default: 8 to 64, by r and d]"
)
@click.option(
    "--sizes", metavar="N,N,...", help="Sample sizes.  [default: 4096 to 262144, in doublings]"
)
@click.option(
    "--architecture",
    metavar="[difference|general|symmetric]",
    help="g(x) - g(x'), the paper's whole space (2.4), or a metric.  [default: difference]",
)
@click.option("--loss", metavar="[squared|hinge]", help="The pairwise loss.  [default: squared]")
@click.option(
    "--beta",
    metavar="BETA[,BETA...]",
    help="Variance exponent, from 0.1 to 1. Below 1, a hinge learns a metric.  [default: 1]",
)
@click.option("--target-r", metavar="NUMBER", help="Control: give the target this smoothness.")
@click.option("--freeze-size", is_flag=True, help="Control: keep the smallest n's network size.")
@click.option("--controls", is_flag=True, help="Run five controls beside the prescribed sweep.")
@click.option("--target", metavar="FORMULA", help="Your own target, in x1, x2, ... or x, y, z.")
@click.option("--W", "W", metavar="FORMULA", help="Your own number of parameters, in n.")
@click.option("--depth", metavar="INTEGER", help="Your own number of hidden layers, from 1 to 64.")
@click.option("--width", metavar="INTEGER", help="With --depth: units a layer, from 1 to 256.")
@click.option("--at-n", metavar="INTEGER", help="Vary the network's size at this one sample size.")
@click.option(
    "--best-W", "best_W", is_flag=True, help="Find the best size at each n, and test its power."
)
@click.option(
    "--out",
    metavar="DIR",
    help="Folder for the fits; the same command resumes there.  [default: in ./ratecalc-runs]",
)
@click.option("--jobs", metavar="INTEGER", help="Processes.  [default: one a core, at most 4]")
@click.option("--scheduler", metavar="ADDRESS", help="Train on this dask scheduler's workers.")
@click.option("--device", metavar="[cpu|cuda]", help="Where to train.  [default: cpu]")
@click.option("--report", metavar="DIR", help="Report a stored sweep again, with no training.")
@prints_result()
@draws_figure
def command(**options: Any) -> Result:
    """Train the networks that Theorem 3 prescribes, and test its rate.

    Prints the slope of excess risk against n, its 95% interval, and a verdict: confirmed, slower,
    faster or inconclusive. Needs the extra `train`.
    """
    given = {name: value for name, value in options.items() if value is not None}
    return ratecalc.validate(**given)
