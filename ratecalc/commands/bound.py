"""`ratecalc bound`."""

from __future__ import annotations

from typing import Any

import click

from ratecalc.result import Result

from .options import import_sympy, prints_result, together

explicit_options = together(
    click.option(
        "--delta", default="0.05", show_default=True, metavar="DELTA", help="Failure probability."
    ),
    click.option(
        "--approximation-error", metavar="RISK", help="The best excess risk in the class."
    ),
    click.option("--r", metavar="R", help="Smoothness of the target, to derive that error."),
    click.option("--radius", metavar="NORM", help="Hölder norm of the target.  [default: B]"),
)


@click.command("bound", epilog="Example: ratecalc bound --d 2 --widths 8,8 --n 1e7")
@click.option("--widths", required=True, metavar="W1,W2,...", help="Units in each hidden layer.")
@click.option("--n", required=True, metavar="N", help="Sample size.")
@click.option("--d", required=True, metavar="D", help="Number of inputs.")
@click.option("--B", "B", default="1", show_default=True, metavar="B", help="Bound on labels.")
@explicit_options
@prints_result(explains=False)
def command(**options: Any) -> Result:
    """Bound a network's excess risk, with no hidden constant."""
    import_sympy()
    from ratecalc.theory.explicit.bound import bound

    return bound(**options)
