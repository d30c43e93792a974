"""Tests the predicted rate by training the prescribed networks."""

from __future__ import annotations

import inspect
import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from ratecalc.errors import InputError
from ratecalc.formulas.numbers import Number
from ratecalc.networks.dependencies import require
from ratecalc.networks.device import read_device
from ratecalc.sweeps.folder_lock import Location
from ratecalc.sweeps.options import DEFAULT_SIZES, read_jobs

from .best_size import BestSize
from .folders import INDEX, RunFolder, StudyFolder, holds_unpooled_ranking
from .records import Settings
from .results import SizeCurve, Study, Validation
from .schedule import SizeSchedule
from .settings import (
    FEWEST_DEFAULT_SEEDS,
    Numbers,
    control_settings,
    default_seeds,
    grid_cells,
    is_list,
    read_betas,
    read_settings,
    require_scikit_learn,
    sizes_to_train,
)
from .user_functions import Function

_Outcome = Validation | SizeCurve | BestSize | Study


def validate(
    r: Numbers | None = None,
    d: Numbers | None = None,
    *,
    B: Number = 1,
    seed: Number = 0,
    seeds: Number | None = None,
    sizes: str | Iterable[Number] = DEFAULT_SIZES,
    architecture: str = "difference",
    loss: str | None = None,
    beta: Numbers | None = None,
    target_r: Number | None = None,
    freeze_size: bool = False,
    controls: bool = False,
    target: str | Function | None = None,
    W: Number | None = None,
    depth: Number | None = None,
    width: Number | None = None,
    at_n: Number | None = None,
    best_W: bool = False,
    out: Location | None = None,
    report: Location | None = None,
    jobs: Number | None = None,
    scheduler: str | None = None,
    device: str = "cpu",
    progress: bool = True,
) -> _Outcome:
    """Train the networks of Theorem 3 for smoothness `r` in `d` dimensions, and judge the slope.

    With lists for `r` or `d`, the result is a grid, whose `sweeps` hold one result for each pair.

    `seed` fixes the target and all randomness. Each of `seeds` repetitions trains one network at
    each of `sizes`; by default there are 8, or up to 64 where the networks are small.
    `architecture` is "difference", for g(x) - g(x'), or "general", for (2.4).
    `loss` is "squared"; "hinge" makes it ranking, or with "symmetric" networks, metric learning.
    `beta`, from 0.1 to 1 or a list, is metric learning with that variance exponent, by the hinge.
    Two controls should make the verdict `slower`: a rougher target (`target_r`), and keeping the
    smallest size's network throughout (`freeze_size`). `controls` runs those and three more.

    `target` is your own g: a formula in x1, x2, ..., or a function from an array [point,
    coordinate] to one value a point. `W` is your own size as a formula in n; `depth` fixes the
    depth, and with `width` the whole network. `at_n` varies the size at that one n instead.

    `best_W` tests the prescribed size itself: it finds the best W at each of `sizes`, by default
    512 to 16384, and judges its power of n.

    The raw fits and the figure go to `out`, by default a folder under ./ratecalc-runs. The same
    call resumes there, and one with more seeds or sizes adds to it. The result does not depend on
    `jobs`, the number of processes. `scheduler` is the address of a dask scheduler to use instead,
    and `device` is "cpu" or "cuda". `report` reads a stored folder, with no training and no torch.

    >>> tiny = {"sizes": [32, 64], "seeds": 2, "depth": 2, "width": 9}
    >>> result = ratecalc.validate(r=2, d=1, **tiny, jobs=1, out="runs", progress=False)
    >>> result.predicted, [point.n for point in result.curve]
    (-0.8, [32, 64])
    """
    if report is not None:
        _require_alone(locals())
        return _warned(_read(Path(os.path.expanduser(report))))
    if r is None or d is None:
        raise InputError("give `r` and `d` to train, or `report=DIR` to read a stored sweep")

    betas = read_betas(beta)
    if loss is None:
        loss = "squared" if betas[0] in (None, 1) else "hinge"

    def read(r: Number, d: Number, beta: Fraction | None) -> Settings:
        settings = read_settings(
            r=r,
            d=d,
            B=B,
            target_r=target_r,
            architecture=architecture,
            loss=loss,
            beta=beta,
            freeze_size=freeze_size,
            best_W=best_W,
            seed=seed,
            seeds=FEWEST_DEFAULT_SEEDS if seeds is None else seeds,
            sizes=listed_sizes,
            W=W,
            depth=depth,
            width=width,
            target=target,
        )
        if seeds is None and not best_W:
            return replace(settings, seeds=default_seeds(settings.predict().size_power, settings.d))
        return settings

    listed_sizes = sizes_to_train(sizes, at_n, best_W)
    kind = "grid" if is_list(r) or is_list(d) or betas[1:] else None
    for name, is_given in ("controls", controls), ("at_n", at_n is not None), ("best_W", best_W):
        if kind and is_given:
            raise InputError(f"`{name}` needs a single {'`beta`' if betas[1:] else '`r` and `d`'}")
    sweeps = grid_cells(r, d, betas, read)
    if out is not None and holds_unpooled_ranking(Path(os.path.expanduser(out))):
        sweeps = {name: replace(each, pooled_ranking=False) for name, each in sweeps.items()}
    if controls:
        kind, sweeps = "controls", control_settings(*sweeps.values())
    schedules = {name: _schedule(settings, target) for name, settings in sweeps.items()}
    processes = read_jobs(jobs, scheduler)
    device = read_device(device)
    require("torch", "joblib", "rich")
    if controls:
        require_scikit_learn()
    from .runner import computing, run_study, run_sweep

    with computing(processes, scheduler, device, progress) as compute:
        if kind:
            return _warned(run_study(kind, schedules, out, compute))
        (schedule,) = schedules.values()
        return _warned(run_sweep(schedule, out, compute))


def _schedule(settings: Settings, target: str | Function | None) -> SizeSchedule:
    function = target if settings.target_fingerprint and callable(target) else None
    return SizeSchedule(settings, float(settings.predict().size_power), function)


def _read(path: Path) -> _Outcome:
    return StudyFolder(path).read() if (path / INDEX).exists() else RunFolder(path).read()


def _require_alone(arguments: dict[str, object]) -> None:
    for name, parameter in inspect.signature(validate).parameters.items():
        if name not in ("report", "progress") and arguments[name] is not parameter.default:
            raise InputError(f"`report` takes its settings from the folder; leave out `{name}`")


def _warned(result: _Outcome) -> _Outcome:
    for warning in result.warnings:
        logging.getLogger("ratecalc").warning("Warning: %s", warning)
    return result
