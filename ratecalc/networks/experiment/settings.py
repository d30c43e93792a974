"""Reads the options of a sweep, a grid or the controls, and refuses those out of range."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from importlib.util import find_spec
from itertools import islice, product
from typing import TypeAlias

import sympy

from ratecalc.errors import InputError
from ratecalc.formulas.numbers import Number, exact, whole_number
from ratecalc.sweeps.options import (
    DEFAULT_SIZES,
    LARGEST_SIZE,
    SMALLEST_SIZE,
    read_seed,
    read_seeds,
    read_sizes,
)

from .records import ARCHITECTURES, LOSSES, Settings
from .schedule import WIDEST
from .user_functions import Function, fingerprint, formula_function

FEWEST_DEFAULT_SEEDS = 8
Numbers: TypeAlias = Number | Iterable[Number]
_MOST_VALUES = 8
_BEST_W_SIZES = (512, 1024, 2048, 4096, 8192, 16384)  # Training to the minimum is slow.
CONTROLS = ("prescribed", "frozen", "oversized", "rougher", "smoother", "classical")


def default_seeds(size_power: Fraction, d: int) -> int:
    """A fit with k coefficients varies as 1/sqrt(k), so slowly growing networks need more seeds.

    With one input, a few fits also stop in local minima that are several times worse than the rest.
    """
    doublings = sum(size_power <= Fraction(tenths, 10) for tenths in (3, 4)) + (d == 1)
    return FEWEST_DEFAULT_SEEDS << doublings


def read_settings(
    *,
    r: Number,
    d: Number,
    B: Number,
    target_r: Number | None,
    architecture: str,
    loss: str,
    beta: Fraction | None,
    freeze_size: bool,
    best_W: bool,
    seed: Number,
    seeds: Number,
    sizes: tuple[int, ...],
    W: Number | None,
    depth: Number | None,
    width: Number | None,
    target: str | Function | None,
) -> Settings:
    if architecture not in ARCHITECTURES:
        choices = ", ".join(ARCHITECTURES)
        raise InputError(f"`architecture` must be one of {choices}, not {architecture!r}")
    is_at_n = len(sizes) == 1
    for clashes, message in (
        (loss not in LOSSES, f"`loss` must be squared or hinge, not {loss!r}"),
        (
            architecture == "symmetric" and loss != "hinge",
            "`architecture='symmetric'` needs `loss='hinge'`",
        ),
        (
            loss == "squared" and beta not in (None, 1),
            "the squared loss has `beta=1`; leave out `loss`, and a hinge is used",
        ),
        (
            loss == "hinge" and beta is not None and architecture == "general",
            "`beta` learns a metric, and `architecture='general'` can only rank; "
            "use difference or symmetric, or leave out `beta` for ranking, which has beta = 1/2",
        ),
        (best_W and beta not in (None, 1), "`best_W` needs the squared loss; leave out `beta`"),
        (width is not None and depth is None, "`width` needs `depth`"),
        (width is not None and W is not None, "`depth` and `width` fix the size; leave out `W`"),
        (width is not None and is_at_n, "`at_n` varies the size; leave out `width`"),
        (freeze_size and is_at_n, "`at_n` varies the size; leave out `freeze_size`"),
        (best_W and loss != "squared", "`best_W` needs `loss='squared'`"),
        (best_W and is_at_n, "`best_W` varies the size at several n; leave out `at_n`"),
        (
            best_W and (W is not None or width is not None or freeze_size),
            "`best_W` searches for the size; leave out `W`, `width` and `freeze_size`",
        ),
        (best_W and len(sizes) < 3, "`best_W` needs at least 3 `sizes`"),
        (target is not None and target_r is not None, "`target` replaces `target_r`; give one"),
        (W is not None and not str(W).strip(), "`W` must be a formula in n, such as 8*n^(3/7)"),
    ):
        if clashes:
            raise InputError(message)
    settings = Settings(
        r=_number("r", r, "0.01", "20"),
        d=whole_number("d", d, 1, 8),
        B=float(_number("B", B, "1e-6", "1e6")),
        target_r=_number("target_r", r if target_r is None else target_r, "0.01", "20"),
        architecture=architecture,
        freeze_size=bool(freeze_size),
        seed=read_seed(seed),
        seeds=read_seeds(seeds),
        sizes=sizes,
        W=None if W is None else str(W).strip(),
        depth=None if depth is None else whole_number("depth", depth, 1, 64),
        width=None if width is None else whole_number("width", width, 1, WIDEST),
        at_n=is_at_n,
        loss=loss,
        best_W=bool(best_W),
        beta=str(beta) if beta and loss == "hinge" else None,
    )
    settings = replace(settings, pooled_ranking=settings.is_ranking)
    return settings if target is None else _with_target(settings, target)


def read_betas(beta: Numbers | None) -> list[Fraction | None]:
    if beta is None:
        return [None]
    try:
        return [*sorted({_number("beta", value, "0.1", "1") for value in _values("beta", beta)})]
    except InputError as error:
        reason = "Theorem 1 takes none above 1, and below 0.1 most classes are nearly coin tosses"
        raise InputError(f"{error}. {reason}") from error


def _with_target(settings: Settings, target: str | Function) -> Settings:
    if callable(target) and not isinstance(target, sympy.Expr):
        name = f"the Python function {getattr(target, '__name__', type(target).__name__)}"
        return replace(settings, target=name, target_fingerprint=fingerprint(target, settings.d))
    text = str(target).strip()
    # For its checks alone: the text identifies a formula.
    fingerprint(formula_function(text), settings.d)
    return replace(settings, target=text)


def _number(name: str, value: Number, least: str, most: str) -> Fraction:
    expected = f"a number from {least} to {most}"
    number = Fraction(*map(int, exact(value, f"`{name}`", expected).as_numer_denom()))
    if not Fraction(least) <= number <= Fraction(most):
        raise InputError(f"`{name}` must be {expected}, not {str(value)[:40]}")
    return number


def sizes_to_train(
    sizes: str | Iterable[Number], at_n: Number | None, best_W: bool
) -> tuple[int, ...]:
    if at_n is not None:
        if sizes is not DEFAULT_SIZES:
            raise InputError("`at_n` trains at one sample size; leave out `sizes`")
        return (whole_number("at_n", at_n, SMALLEST_SIZE, LARGEST_SIZE),)
    return _BEST_W_SIZES if best_W and sizes is DEFAULT_SIZES else read_sizes(sizes)


def is_list(value: Numbers) -> bool:
    return "," in value if isinstance(value, str) else isinstance(value, Iterable)


def grid_cells(
    r: Numbers,
    d: Numbers,
    betas: list[Fraction | None],
    read: Callable[[Number, Number, Fraction | None], Settings],
) -> dict[str, Settings]:
    """Settings by folder name, in order of r, d and beta. A repeated value counts once."""
    cells = [read(*cell) for cell in product(_values("r", r), _values("d", d), betas)]
    cells.sort(key=lambda cell: (cell.r, cell.d))
    names = (f"r{c.r}-d{c.d}" + (f"-beta{c.beta}" if c.beta else "") for c in cells)
    return {name.replace("/", "over"): cell for name, cell in zip(names, cells, strict=True)}


def _values(name: str, given: Numbers) -> list[Number]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        given = str(given).strip(", ").split(",")
    values = list(islice(given, _MOST_VALUES + 1))
    if not 1 <= len(values) <= _MOST_VALUES:
        raise InputError(f"`{name}` must list from 1 to {_MOST_VALUES} values")
    return values


def control_settings(base: Settings) -> dict[str, Settings]:
    """By folder name, the variants that show whether a verdict could have come out otherwise."""
    clashes = {
        "`target_r`": base.target_r != base.r,
        "`freeze_size`": base.freeze_size,
        "`target`": base.target,
        "`W`": base.W,
        "`depth`": base.depth,
        "`at_n`": base.at_n,
        "`best_W`": base.best_W,
        "`beta`": base.beta,
    }
    for option, is_given in clashes.items():
        if is_given:
            raise InputError(f"`controls` varies the size and target itself; leave out {option}")
    if base.loss != "squared":
        raise InputError("`controls` needs an oracle, which only `loss='squared'` has")
    if base.r > 5:
        raise InputError("`controls` needs `r` of at most 5, to leave room for a smoother target")
    return {
        "prescribed": base,
        "frozen": replace(base, freeze_size=True),
        "oversized": replace(base, oversize=True),
        "rougher": replace(base, target_r=max(base.r / 3, Fraction(1, 100))),
        "smoother": replace(base, target_r=4 * base.r),
        "classical": replace(base, classical=True),
    }


def require_scikit_learn() -> None:
    if find_spec("sklearn") is None:
        raise InputError("`controls` needs scikit-learn; add it with: pip install scikit-learn")
