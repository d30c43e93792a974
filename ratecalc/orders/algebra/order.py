"""Growth orders in the large parameter, and the tower of logs that they are measured on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import sympy

from ratecalc.errors import Undecided
from ratecalc.formulas.printing import plain

from .powers import UNIT, Powers
from .scalars import Sample, Scalar, as_expression

Sign = Callable[[Scalar], int]

# Two levels deeper than an Order: a slack term may hold log log W where W is a power of log n.
_HEIGHT = 5


@dataclass(frozen=True)
class Order:
    """The growth order n^power (log n)^log (log log n)^loglog, where n is `large`.

    >>> rate = ratecalc.balance("1/W + W*log(n)/n", over="W").cases[0].rate
    >>> rate.exponents
    (-1/2, 1/2, 0)
    >>> rate.expression
    sqrt(log(n))/sqrt(n)
    """

    power: sympy.Expr
    log: sympy.Expr
    loglog: sympy.Expr
    large: sympy.Symbol

    @property
    def exponents(self) -> tuple[sympy.Expr, sympy.Expr, sympy.Expr]:
        return self.power, self.log, self.loglog

    @property
    def expression(self) -> sympy.Expr:
        """The order as a sympy expression."""
        return sympy.Mul(*map(sympy.Pow, Tower.over(self.large).levels, self.exponents))


@dataclass(frozen=True)
class Tower:
    """n, log n, log log n, ...: each level outgrows every power of the next."""

    levels: tuple[sympy.Expr, ...]

    @staticmethod
    @lru_cache(maxsize=16)
    def over(large: sympy.Symbol) -> Tower:
        levels = [large]
        while len(levels) < _HEIGHT:
            levels.append(sympy.log(levels[-1], evaluate=False))
        return Tower(tuple(levels))

    def top_level(self, order: Powers, sign: Sign) -> int | None:
        """The level that decides how `order` behaves, or None if it is constant."""
        return next((index for index, base in enumerate(self.levels) if sign(order[base])), None)

    def trend(self, order: Powers, sign: Sign) -> int:
        """1 if `order` tends to infinity, -1 if it tends to 0, and 0 if it is constant."""
        level = self.top_level(order, sign)
        return 0 if level is None else sign(order[self.levels[level]])

    def below(self, level: int) -> sympy.Expr:
        """The logarithm of a level."""
        if level + 1 == len(self.levels):
            raise Undecided(f"logarithms are nested more than {_HEIGHT - 1} deep")
        return self.levels[level + 1]

    def log_scale(self, order: Powers, sign: Sign) -> Powers:
        """The order of log(max(3, order))."""
        level = self.top_level(order, sign)
        if level is None or sign(order[self.levels[level]]) < 0:
            return UNIT
        return Powers.of(self.below(level))

    def powers(self, order: Order, sample: Sample) -> Powers:
        return Powers(dict(zip(self.levels, map(sample.scalar, order.exponents), strict=False)))

    def order(self, powers: Powers) -> Order:
        """The public form of a product of levels."""
        for base in powers.without(self.levels[:3]):
            shown = plain(base) if isinstance(base, sympy.Expr) else "an exponential"
            raise Undecided(
                f"the answer involves {shown}, but an order is a product of powers of "
                + ", ".join(map(plain, self.levels[:3]))
            )
        power, log, loglog = (as_expression(powers[base]) for base in self.levels[:3])
        return Order(power, log, loglog, self.levels[0])
