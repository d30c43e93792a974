"""`sweep`: the rate of the user's own estimator, from a function that runs it once."""

from __future__ import annotations

import logging
import os
import re
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import sympy

from ratecalc.curves.expected import Expected, read_claims
from ratecalc.errors import InputError
from ratecalc.formulas.numbers import Number
from ratecalc.orders.inputs import Formula, Lets, MacroSource, Settings
from ratecalc.tables.reader import in_memory
from ratecalc.threads import one_at_a_time

from .files import store_report, warn_of_other_report
from .folder_lock import Location, locked_folder
from .options import (
    TRIAL_SEEDS,
    TRIAL_SIZES,
    Tuning,
    read_jobs,
    read_seed,
    read_seeds,
    read_trial_sizes,
    read_tuning,
)
from .trial_folder import TrialFolder, TrialPlan, TrialSettings, trial_versions
from .trial_inputs import file_digest, fingerprint
from .trial_runner import TrialRunner
from .trial_sweep import TrialFailure, TrialRun, TrialSweep
from .trials import LoadedTrial, TrialFunction, TrialPoint, TrialRecipe

MOST_TRIALS = 200_000
_Claims = tuple[Expected | None, Expected | None]


def sweep(
    trial: TrialFunction | Location | None = None,
    *,
    expect: Formula | None = None,
    sizes: str | Iterable[Number] | None = None,
    seeds: Number | None = None,
    seed: Number | None = None,
    tune: Tuning | None = None,
    expect_best: Formula | None = None,
    set: Settings = (),
    macros: MacroSource = None,
    let: Lets = (),
    out: Location | None = None,
    report: Location | None = None,
    jobs: Number | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> TrialSweep:
    """Run `trial(n, rng) -> error` over sizes and seeds, and test the slope against `expect`.

    `trial` is a function, or "FILE.py:FUNCTION". `rng` is a numpy Generator, fixed by `seed` (by
    default 0), n, and the count within `seeds` (64). `sizes` are by default 128 to 8192, doubling.

    `tune` names one more argument and its values: "h=0.01:1" for a range, "k=1,2,4,8", or
    {"h": values}. All values get the same `rng`. The slope is then that of the least error, and
    `expect_best` is the order that the best value should have. `set`, `macros` and `let` are as
    in `balance`.

    Trials that fail are in the result's `failures`. The others go to `out`, by default a folder
    under ./ratecalc-runs; the same call resumes there, and one with more seeds, sizes or values
    adds to it. `report` reads such a folder, and runs nothing. The result does not depend on
    `jobs`, the number of processes; with `jobs=1`, a function runs in this one. `scheduler` is the
    address of a dask scheduler to use instead.

    >>> def trial(n, rng):
    ...     return (rng.standard_normal((n, 20)).mean(axis=0) ** 2).sum()
    >>> result = ratecalc.sweep(trial, expect="1/n", sizes=[10, 100, 1000], jobs=1, progress=False)
    >>> round(result.slope, 1), result.verdict
    (-1.0, 'confirmed')
    """
    if report is not None:
        given = {"sizes": sizes, "seeds": seeds, "seed": seed, "tune": tune, "out": out}
        given |= {"jobs": jobs, "scheduler": scheduler}
        others = ["the trial"] * (trial is not None)
        for name in (*others, *(f"`{name}`" for name in given if given[name] is not None)):
            raise InputError(f"`report` takes its settings from the folder; leave out {name}")
        folder = TrialFolder(Path(os.path.expanduser(report)))
        plan = folder.plan()
        claims = _read_claims(expect, expect_best, plan.settings, set, macros, let)
        return _warned(_result(folder, plan, claims))

    if LoadedTrial.is_loading:
        raise InputError('a trial\'s own file may call sweep only under if __name__ == "__main__"')
    argument, values = read_tuning(tune)
    recipe = _recipe(trial, read_seed(0 if seed is None else seed), argument)
    settings = TrialSettings(
        f"{recipe.file.name}:{recipe.name}" if recipe.file else recipe.name,
        recipe.seed,
        read_seeds(TRIAL_SEEDS if seeds is None else seeds),
        read_trial_sizes(TRIAL_SIZES if sizes is None else sizes),
        argument,
        values,
    )
    if (count := settings.seeds * len(settings.sizes) * max(len(values), 1)) > MOST_TRIALS:
        raise InputError(f"these are {count:,} trials, and the limit is {MOST_TRIALS:,}")
    claims = _read_claims(expect, expect_best, settings, set, macros, let)
    function = trial if callable(trial) else None
    runner = TrialRunner(recipe, function, read_jobs(jobs, scheduler), scheduler, progress)
    return _warned(_run(runner, settings, claims, out))


def _run(
    runner: TrialRunner, settings: TrialSettings, claims: _Claims, out: Location | None
) -> TrialSweep:
    recipe, function = runner.recipe, runner.function
    files = {recipe.file.name: file_digest(recipe.file)} if recipe.file else {}
    fingerprints = () if function is None else (fingerprint(function),)
    plan = TrialPlan(settings, fingerprints, files, trial_versions(), {})
    name = "-".join(re.findall(r"\w+", settings.trial.replace(".py:", " ")))[:80] or "trial"
    with locked_folder(out, name, lambda p: TrialFolder(p).objection(plan, recipe.home)) as path:
        folder = TrialFolder(path)
        # A continued folder keeps its plan until the end, so its earlier result can still be read.
        if folder.errors():
            folder.warn_of_other_versions()
        else:
            folder.store_plan(plan)
        failures = runner.complete(folder, settings)
        plan = replace(folder.plan(), settings=settings, failures=dict(sorted(failures.items())))
        result = _result(folder, plan, claims)
        if folder.has_other_report(settings):
            warn_of_other_report(path)
        else:
            folder.store_plan(plan)
            store_report(path, result.figure, result.to_json())
        return result


def _result(folder: TrialFolder, plan: TrialPlan, claims: _Claims) -> TrialSweep:
    settings, errors = plan.settings, folder.errors()
    points = sorted(settings.points)
    runs = tuple(TrialRun(*point, errors[point]) for point in points if point in errors)
    missing = [point for point in points if point not in errors]
    if unrun := [point for point in missing if point not in plan.failures]:
        raise InputError(
            f"{folder.path} is not a finished sweep: it lacks {len(unrun)} of {len(points)} "
            "trials; run its command again"
        )
    failures = tuple(TrialFailure(*point, plan.failures[point]) for point in missing)
    result = TrialSweep(settings, runs, failures, *claims, folder.path)
    if runs and len(result.errors_by_size) > 1:
        return result
    if not failures:
        raise InputError("a slope needs errors above 0 at 2 sizes, and almost all are 0")
    listed = (f"{TrialPoint(*f[:3]).named(settings.argument)}: {f.reason}" for f in failures[:5])
    kept = f"; the others are in {folder.path}" * bool(runs)
    raise InputError(
        f"{len(failures)} of {len(points)} trials failed, which leaves no slope{kept}\n  "
        + "\n  ".join([*listed, *["..."] * (len(failures) > 5)])
    )


def _recipe(trial: object, seed: int, argument: str | None) -> TrialRecipe:
    def recipe(name: str, file: Path | None) -> TrialRecipe:
        return TrialRecipe(name, file, None, seed, argument, Path.cwd(), time.time())

    if callable(trial):
        named = getattr(trial, "func", trial)
        return recipe(str(getattr(named, "__name__", type(named).__name__)), None)
    path, _, name = str(trial).rpartition(":")
    if not (isinstance(trial, str | os.PathLike) and path and name.isidentifier()):
        shown = "" if trial is None else f", not {str(trial)[-60:]!r}"
        raise InputError(f"give the trial as FILE.py:FUNCTION, such as my.py:trial{shown}")
    file = Path(os.path.realpath(os.path.expanduser(path)))
    if not os.path.isfile(file):
        raise InputError(f"there is no file {path}")
    if file.suffix == ".ipynb":
        raise InputError(f"{path} is a notebook; call ratecalc.sweep(trial) inside it")
    return recipe(name, file)


@one_at_a_time
def _read_claims(
    expect: Formula | None,
    best: Formula | None,
    settings: TrialSettings,
    values: Settings,
    macros: MacroSource,
    let: Lets,
) -> _Claims:
    """Before any trial runs, so that a slip in a formula costs nothing."""
    if best is not None and not settings.argument:
        raise InputError("`expect_best` is the order of the best tuning value, so it needs `tune`")
    is_constant = str(best).strip() == "1"
    formulas = [expect, None if is_constant else best]
    found: list[Expected | None] = [None, None]
    if any(formula is not None for formula in formulas):
        table = in_memory({"n": settings.sizes}, "the sweep")
        claims, notes = read_claims(formulas, values, table, table.columns[0], macros, let)
        for note in notes:
            logging.getLogger("ratecalc").warning("Note: %s.", note)
        for index, option in enumerate(("`expect`", "`expect_best`")):
            try:
                claim = claims[index]
                found[index] = expected = claim.expected(shrinking=False) if claim else None
            except InputError as error:
                message = str(error).partition("; give a limit")[0]
                raise InputError(message.replace("`expect`", option)) from error
            if expected and expected.log_power and settings.sizes[0] == 1:
                raise InputError(f"{option} has a log factor, so `sizes` must be above 1")
    elif values or macros or let:
        raise InputError("`set`, `macros` and `let` are for `expect`, so they need that")
    if is_constant:
        found[1] = Expected(sympy.S.One, sympy.Symbol("n"), (), 0, 0, False, None)
    return found[0], found[1]


def _warned(result: TrialSweep) -> TrialSweep:
    for warning in result.warnings:
        logging.getLogger("ratecalc").warning("Warning: %s", warning)
    return result
