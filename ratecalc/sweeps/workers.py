"""Where tasks run. A task's result depends on the task alone, so any order will do."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pickle import PicklingError
from typing import Any, TypeAlias

from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky.process_executor import BrokenProcessPool, TerminatedWorkerError

from ratecalc.errors import InputError

from .cluster import RESUMES, cluster, unsendable
from .options import MOST_JOBS_UNASKED

Workers: TypeAlias = Callable[[Sequence[Callable[[], Any]]], Iterable[Any]]
"""Starts calls in the order given, and yields their results as they finish."""

# joblib has one pool for the process, and an error in one sweep would end another's tasks.
_POOL = threading.RLock()


@contextmanager
def start_workers(jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """A dask scheduler's workers, or else `jobs` local processes. One job is this process."""
    if scheduler is not None:
        with cluster(scheduler) as workers:
            yield workers
        return
    jobs = jobs or min(cpu_count(), MOST_JOBS_UNASKED)
    if jobs == 1:
        yield lambda calls: (call() for call in calls)
        return
    with _POOL, warnings.catch_warnings():
        # joblib replaces a process whose memory has grown, and loses no task by it.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        yield partial(_in_local_processes, jobs)


def _in_local_processes(jobs: int, calls: Sequence[Callable[[], Any]]) -> Iterator[Any]:
    pool = Parallel(min(jobs, len(calls)), return_as="generator_unordered", batch_size=1)
    try:
        yield from pool(delayed(call)() for call in calls)
    except TerminatedWorkerError as error:
        raise InputError(
            f"a training process crashed or was killed, perhaps for its memory; {RESUMES}, "
            "with fewer `jobs` if you like"
        ) from error
    except (PicklingError, BrokenProcessPool) as error:
        # joblib gives the cause as the text of a traceback.
        cause = str(error.__cause__ or error).strip('"\n').rpartition("\n")[2]
        raise unsendable(cause) from error
