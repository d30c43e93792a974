"""`ratecalc samples`."""

from __future__ import annotations

from typing import Any

import click

from ratecalc.result import Result

from .bound import explicit_options
from .optimal import run_option
from .options import import_sympy, prints_result


@click.command("samples", epilog="Example: ratecalc samples --excess 0.01 --r 2 --d 1")
@click.option("--excess", required=True, metavar="RISK", help="The excess risk to reach.")
@click.option("--widths", metavar="W1,W2,...", help="Your own network, in place of the best one.")
@click.option("--d", metavar="D", help="Number of inputs. Required without --run.")
@click.option("--B", "B", metavar="B", help="Bound on labels.  [default: 1]")
@explicit_options
@run_option
@prints_result(explains=False)
def command(**options: Any) -> Result:
    """Find the sample size and network for a target excess risk."""
    import_sympy()
    from ratecalc.theory.explicit.samples import samples

    return samples(**options)
