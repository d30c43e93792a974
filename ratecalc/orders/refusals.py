"""Keeps the engine's own variables out of a refusal, which must speak of what was typed."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain

from .algebra.scalars import Undefined

if TYPE_CHECKING:
    from ratecalc.formulas.notation import Reading

# The engine's variables are one letter with an index, and its open constants end in a star.
_NAME = re.compile(r"(?<![A-Za-z_'\\`])[b-df-z](?:_\d+)?(?![\w'`])|\w\*(?![\w(*])")
_HIGH_POWER = 100


@contextmanager
def in_own_terms(
    formulas: Collection[sympy.Expr], varying: Collection[sympy.Symbol]
) -> Iterator[None]:
    """A refusal that names a symbol which the formulas lack gives way to one about their parts."""
    try:
        yield
    except Undecided as error:
        typed = " ".join(map(plain, formulas))
        if {*_NAME.findall(str(error))} <= {*_NAME.findall(typed)}:
            raise
        parts = sorted({plain(part) for f in formulas for part in _hard_parts(f, varying)})
        named = " and ".join(parts or map(plain, formulas))
        if isinstance(error, Undefined):
            raise Undecided(f"{named} was not shown to be a real number throughout") from None
        verb = "together are" if parts[1:] else "is"
        raise Undecided(f"{named} {verb} outside the supported formulas here") from None


def with_hints(error: Exception, formula: sympy.Expr, reading: Reading) -> Exception:
    """A refusal names a large number in an exponent, and says if m! was read as m^(m+1/2)."""
    hints = [line for line in reading.sentences if "which has the same order" in line]
    exponents = (power.exp for power in formula.atoms(sympy.Pow, sympy.exp))
    highest = max((abs(k) for part in exponents for k in part.atoms(sympy.Rational)), default=0)
    if highest > _HIGH_POWER:
        advice = "may be too large for an exact minimum: try a name in its place"
        hints.insert(0, f"The {plain(highest)} in an exponent {advice}{'.' if hints else ''}")
    if not (hints and isinstance(error, Undecided)):
        return error
    return Undecided(f"{str(error).rstrip('.')}. {' '.join(hints)}")


def _hard_parts(formula: sympy.Expr, varying: Collection[sympy.Symbol]) -> Iterator[sympy.Expr]:
    """The outermost exponentials, roundings, logs of sums and differences that vary."""
    if not formula.has(*varying):
        return
    is_difference = formula.is_Add and any(t.as_coeff_Mul()[0] < 0 for t in formula.args)
    is_slow = isinstance(formula, sympy.log) and formula.args[0].has(sympy.Add)
    is_rounded = isinstance(formula, sympy.floor | sympy.ceiling | sympy.factorial)
    if is_difference or is_slow or is_rounded or formula.as_base_exp()[1].has(*varying):
        yield formula
        return
    for part in formula.args:
        yield from _hard_parts(part, varying)
