"""Runs the trials that a folder lacks: in this process, in child processes, or on a cluster."""

from __future__ import annotations

import io
import logging
import os
import random
import sys
import threading
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pkgutil import resolve_name

import numpy as np

from .cluster import cluster
from .options import MOST_JOBS_UNASKED
from .progress import progress_bars
from .trial_folder import TrialFolder, TrialSettings
from .trial_inputs import GLOBAL_GENERATORS, fingerprint, is_users
from .trial_processes import attempt_in_child, stop_children
from .trials import (
    LoadedTrial,
    TrialFunction,
    TrialOutcome,
    TrialPoint,
    TrialRecipe,
    unsendable_trial,
)

_log = logging.getLogger("ratecalc")
_FAILURES_SHOWN_AT_ONCE = 3


@dataclass(frozen=True)
class TrialRunner:
    recipe: TrialRecipe
    function: TrialFunction | None
    """None where the recipe names a file."""
    jobs: int | None
    scheduler: str | None
    progress: bool

    def complete(self, folder: TrialFolder, settings: TrialSettings) -> dict[TrialPoint, str]:
        """Store each missing trial as it ends, and give those that fail.

        They are tried again next time, since the cause may have been the machine's.
        """
        points, stored = settings.points, folder.errors()
        left = [point for point in points if point not in stored]
        done, failures = len(points) - len(left), dict[TrialPoint, str]()
        if done:
            _log.warning("Note: %d of %d trials are already in %s.", done, len(points), folder.path)
        if not left:
            return failures
        label = f"{folder.path.name}: {len(points)} trials"
        try:
            with (
                progress_bars(self.progress, lasting=True) as on_step,
                closing(self._outcomes(left, folder)) as outcomes,  # type: ignore[type-var]
            ):
                on_step(label, done / len(points))
                for count, outcome in enumerate(outcomes, done + 1):
                    folder.record(outcome)
                    on_step(label, count / len(points))
                    named = outcome.point.named(settings.argument)
                    if outcome.survived:
                        again = "Note: %s was run again, as its process ended (%s)."
                        _log.warning(again, named, outcome.survived)
                    if outcome.failure:
                        failures[outcome.point] = outcome.failure
                        if self.progress and len(failures) <= _FAILURES_SHOWN_AT_ONCE:
                            _log.warning("Failed: %s: %s.", named, outcome.failure)
        except KeyboardInterrupt:
            _log.warning("Finished trials are in %s, and the same command resumes.", folder.path)
            raise
        return failures

    def _outcomes(
        self, points: Sequence[TrialPoint], folder: TrialFolder
    ) -> Iterator[TrialOutcome]:
        if self.function is not None and self.jobs == 1:
            with _borrowing_this_process(self.function, folder):
                yield from map(LoadedTrial(self.recipe, self.function).attempt, points)
            return
        recipe, sweep = self.recipe, uuid.uuid4().hex
        if self.function is not None:
            recipe = replace(recipe, pickled=_pickled(self.function))
        calls = [partial(attempt_in_child, sweep, recipe, point) for point in points]
        if self.scheduler is not None:
            with cluster(self.scheduler, partial(stop_children, sweep)) as workers:
                yield from workers(calls)
            return
        threads = ThreadPoolExecutor(self.jobs or min(_cores(), MOST_JOBS_UNASKED))
        # The report needs it, and this process has only to wait until then.
        loading = threading.Thread(target=import_module, args=["matplotlib.figure"])
        loading.start()
        try:
            yield from (future.result() for future in as_completed([*map(threads.submit, calls)]))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            stop_children(sweep)
            loading.join()


@contextmanager
def _borrowing_this_process(function: TrialFunction, folder: TrialFolder) -> Iterator[None]:
    states = np.random.get_state(), random.getstate()
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])
        # A function that fills a cache or counts its calls is still the same function.
        plan = folder.plan()
        known = dict.fromkeys([*plan.fingerprints, fingerprint(function)])
        folder.store_plan(replace(plan, fingerprints=tuple(known)))


def _pickled(function: TrialFunction) -> bytes:
    """The function as it is now, if it can be: its module's file may differ, or be out of reach."""
    import cloudpickle  # type: ignore[import-untyped]

    class Sender(cloudpickle.Pickler):
        def reducer_override(self, value: object) -> object:
            name = GLOBAL_GENERATORS.get(id(value))
            return (resolve_name, (name,)) if name else super().reducer_override(value)

    def dumped() -> bytes:
        Sender(buffer := io.BytesIO()).dump(function)
        return buffer.getvalue()

    module = sys.modules.get(getattr(getattr(function, "func", function), "__module__", ""))
    if (
        module
        and is_users(getattr(module, "__file__", None) or "<none>")
        and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
    ):
        cloudpickle.register_pickle_by_value(module)
        try:
            with suppress(Exception):  # By name, a worker makes its own lock or open file.
                return dumped()
        finally:
            cloudpickle.unregister_pickle_by_value(module)
    try:
        return dumped()
    except Exception as error:
        raise unsendable_trial(error) from error


def _cores() -> int:
    """Those that this process may use, which on a cluster's node are not all."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
