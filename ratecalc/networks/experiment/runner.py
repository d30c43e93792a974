"""Runs a sweep or a study: locks its folder, calibrates, and trains the fits that are missing."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count

from ratecalc.errors import InputError
from ratecalc.networks.dependencies import versions
from ratecalc.networks.device import require_device
from ratecalc.sweeps.files import store_report, warn_of_other_report
from ratecalc.sweeps.folder_lock import Location, locked_folder
from ratecalc.sweeps.progress import OnStep, progress_bars
from ratecalc.sweeps.workers import Workers, start_workers

from .best_size import BestSize
from .folders import INDEX, PLAN, Plan, RunFolder, StudyFolder
from .records import Fit, Run, TargetFacts
from .results import SizeCurve, Study, Validation, study_of
from .schedule import TRIALS_PER_CANDIDATE, SizeSchedule, calibrate, points_to_tell_by
from .tasks import SEEDS_PER_TASK, Task, calibration_trials, classical_runs, sweep_runs, target_of

_log = logging.getLogger("ratecalc")
_Work = Callable[[Task], Sequence[Fit]]


def run_sweep(
    schedule: SizeSchedule, out: Location | None, compute: Compute
) -> Validation | SizeCurve | BestSize:
    settings = schedule.settings
    name = f"r{float(settings.r):g}-d{settings.d}{'-best-W' * settings.best_W}"
    with locked_folder(out, name, lambda path: RunFolder(path).objection(schedule)) as path:
        return _complete_sweep(schedule, RunFolder(path), compute)


def run_study(
    kind: str, schedules: Mapping[str, SizeSchedule], out: Location | None, compute: Compute
) -> Study:
    with locked_folder(
        out, kind, lambda path: StudyFolder(path).objection(kind, schedules)
    ) as path:
        folder = StudyFolder(path)
        if not (path / INDEX).exists():
            folder.store_index(kind, list(schedules))
        sweeps = {
            name: run_sweep(schedule, path / name, compute) for name, schedule in schedules.items()
        }
        result = study_of(kind, sweeps, path)
        if folder.has_other_report(result):
            warn_of_other_report(path)
        else:
            folder.store_index(kind, list(schedules))
            store_report(path, result.figure, result.to_json())
        return result


def _complete_sweep(
    schedule: SizeSchedule, folder: RunFolder, compute: Compute
) -> Validation | SizeCurve | BestSize:
    """Train the fits that a locked folder lacks, and store its report."""
    settings, target = schedule.settings, target_of(schedule.settings, schedule.function)
    facts = TargetFacts(target.deviation, target.noise_deviation, target.holder_bound)
    plan = Plan(settings, settings.predict(), facts)
    # A continued folder keeps its plan until the end, so its earlier result can still be read.
    if not (folder.path / PLAN).exists():
        folder.store_plan(plan)
    elif folder.versions() != versions():
        _log.warning(
            "Warning: %s was begun with other versions, which round differently: %s",
            folder.path,
            ", ".join(map(" ".join, folder.versions().items() - versions().items())),
        )

    try:
        with progress_bars(compute.progress, lasting=True) as on_step:
            stages = _Stages(schedule, folder, compute, on_step)
            if settings.best_W:
                plan = replace(plan, searched=stages.search())
            else:
                stages.train(schedule.points(stages.calibrate() if schedule.is_calibrated else 0))
    except KeyboardInterrupt:
        _log.warning("Finished fits are in %s, and the same command resumes.", folder.path)
        raise

    result = folder.read(plan)
    if folder.has_other_report(settings):
        warn_of_other_report(folder.path)
    else:
        folder.store_plan(plan)
        store_report(folder.path, result.figure, result.to_json())
    return result


def calibration_tasks(schedule: SizeSchedule) -> list[Task]:
    return [
        Task(schedule.settings, schedule.calibration_n, W, first_seed, schedule.function)
        for W in schedule.candidates
        for first_seed in range(0, TRIALS_PER_CANDIDATE, SEEDS_PER_TASK)
    ]


def sweep_tasks(schedule: SizeSchedule, points: Sequence[tuple[int, int]]) -> list[Task]:
    return [
        Task(schedule.settings, n, W, first_seed, schedule.function)
        for n, W in points
        for first_seed in range(0, schedule.settings.seeds, SEEDS_PER_TASK)
    ]


@dataclass(frozen=True)
class _Stages:
    schedule: SizeSchedule
    folder: RunFolder
    compute: Compute
    on_step: OnStep

    def calibrate(self) -> int:
        def stored(task: Task, seed: int) -> Fit:
            return self.folder.trial(task.W, seed)

        tasks = calibration_tasks(self.schedule)
        self._complete("calibrate", calibration_trials, tasks, TRIALS_PER_CANDIDATE, stored)
        trials = [self.folder.trial(task.W, seed) for task in tasks for seed in task.seeds]
        calibration = calibrate(trials, points_to_tell_by(self.schedule.settings))
        self.folder.store_calibration(calibration)
        return calibration.W

    def train(self, points: Sequence[tuple[int, int]], stage: str = "train") -> None:
        def stored(task: Task, seed: int) -> Fit:
            return self._run(task.n, task.W, seed)

        tasks = sweep_tasks(self.schedule, points)
        work = classical_runs if self.schedule.settings.classical else sweep_runs
        self._complete(stage, work, tasks, self.schedule.settings.seeds, stored)

    def search(self) -> tuple[tuple[int, int], ...]:
        """Train in rounds, until each size's least held-out loss has been passed on both sides."""
        seeds, rounds = range(self.schedule.settings.seeds), count(1)
        runs: dict[int, list[Run]] = {n: [] for n in self.schedule.settings.sizes}
        while points := [(n, W) for n in runs for W in self.schedule.budgets_to_try(n, runs[n])]:
            self.train(points, f"search, round {next(rounds)}")
            for n, W in points:
                runs[n] += (self._run(n, W, seed) for seed in seeds)
        return tuple(sorted({(n, run.W) for n in runs for run in runs[n]}))

    def _run(self, n: int, W: int, seed: int) -> Run:
        return self.folder.run(n, W, seed, self.schedule.settings)

    def _complete(
        self,
        stage: str,
        work: _Work,
        tasks: Sequence[Task],
        seeds: int,
        stored: Callable[[Task, int], Fit],
    ) -> None:
        """Make each fit that is missing or damaged, and store it as soon as it arrives."""

        def lacks(task: Task, seed: int) -> bool:
            try:
                stored(task, seed)
            except InputError:
                return seed < seeds
            return False

        # The longest tasks start first, so that the processes finish together.
        left = [task for task in tasks if any(lacks(task, seed) for seed in task.seeds)]
        left.sort(key=lambda task: -task.cost)
        total = sum(task.cost for task in tasks)
        done = total - sum(task.cost for task in left)
        label = f"{self.folder.path.name}: {stage}"
        self.on_step(label, done / total)
        placed = [replace(task, device=self.compute.device) for task in left]
        calls = [partial(_perform, work, task, index) for index, task in enumerate(placed)]
        for index, fits, made_with in self.compute.workers(calls) if calls else ():
            self.compute.check(made_with)
            for fit in fits:
                if lacks(left[index], fit.seed):
                    self.folder.store_fit(fit, made_with, self.schedule.settings)
            done += left[index].cost
            self.on_step(label, done / total)


def _perform(work: _Work, task: Task, index: int) -> tuple[int, Sequence[Fit], dict[str, str]]:
    require_device(task.device)
    return index, work(task), versions() | {"device": task.device}


@dataclass(frozen=True)
class Compute:
    """Where fits are trained. The settings decide which fits there are."""

    workers: Workers
    device: str
    progress: bool
    _warned_of: set[str] = field(default_factory=set)

    def check(self, made_with: dict[str, str]) -> None:
        """Refuse a fit from another release, and warn once of a version that rounds differently."""
        for name, here in versions().items():
            if made_with[name] == here:
                continue
            found = f"a worker has {name} {made_with[name]}"
            if name == "ratecalc":
                raise InputError(f"`scheduler`: {found}, and needs {here}")
            if found not in self._warned_of:
                self._warned_of.add(found)
                _log.warning(
                    "Warning: %s, not %s as here, so its fits may round differently.", found, here
                )


@contextmanager
def computing(
    jobs: int | None, scheduler: str | None, device: str, progress: bool
) -> Iterator[Compute]:
    if scheduler is None:
        require_device(device)
    with start_workers(jobs or (None if device == "cpu" else 1), scheduler) as workers:
        yield Compute(workers, device, progress)
