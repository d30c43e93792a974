"""`ratecalc balance`."""

from __future__ import annotations

from typing import Any

import click

from ratecalc.result import Result

from .options import import_sympy, prints_result, together

large_option = click.option(
    "--large",
    default="n",
    show_default=True,
    metavar="NAME",
    help="What grows: a name, or 1/delta.",
)
parameter_options = together(
    click.option("--set", multiple=True, metavar="NAME=VALUE", help="Fix a parameter."),
    click.option("--assume", multiple=True, metavar="RELATION", help='Such as "2r > d".'),
)
notation_options = together(
    click.option("--macros", metavar="FILE", help="A LaTeX file that defines your macros."),
    click.option("--let", multiple=True, metavar="TYPED=FORMULA", help="Say what a quantity is."),
)
subject_to_option = click.option(
    "--subject-to", multiple=True, metavar="RELATION", help='Such as "N D = C".'
)
size_option = click.option("--n", metavar="N", help="Add the numeric optimum at this size.")


@click.command(
    "balance",
    epilog='Example: ratecalc balance "h^(2r) + 1/(n h^d)" --over h',
)
@click.argument("formula")
@click.option("--over", multiple=True, metavar="X[,Y]", help="What to choose.")
@click.option("--large", metavar="NAME", help="What grows: n if present, or such as 1/delta.")
@click.option(
    "--uniform", is_flag=True, default=None, help="Answer for all values of all parameters."
)
@parameter_options
@notation_options
@subject_to_option
@click.option("--at", multiple=True, metavar="CHOICE", help='Judge a choice, as "h = n^(-1/5)".')
@size_option
@click.option(
    "--integer",
    is_flag=False,
    flag_value="all",
    metavar="[X[,Y]]",
    help="With --n: whole numbers for these variables, or for all.",
)
@prints_result()
def command(integer: str | None, **options: Any) -> Result:
    """Minimise your own bound, and prove the rate.

    FORMULA is plain text, Unicode or LaTeX, and may be a whole display. An infimum in it takes
    the place of --over.
    """
    import_sympy()
    from ratecalc.orders.balance import balance

    return balance(integer=integer == "all" or integer or False, **options)
