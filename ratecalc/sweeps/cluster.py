"""Runs tasks on a dask.distributed cluster. Only the submitting process writes to the folder."""

from __future__ import annotations

import logging
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import starmap
from operator import methodcaller
from typing import TYPE_CHECKING, Any

from ratecalc.errors import InputError, in_one_line

if TYPE_CHECKING:
    from .workers import Workers

_CONNECT_SECONDS = 10
RESUMES = "what has finished is kept, and the same command resumes"


@contextmanager
def cluster(address: str, tidy_up: Callable[[], None] | None = None) -> Iterator[Workers]:
    """The scheduler's workers. It gives the tasks of one that dies to the others.

    `tidy_up` is called on each worker at the end.
    """
    try:
        import cloudpickle  # type: ignore[import-untyped]
        from distributed import Client, Future, as_completed
        from toolz import pipe  # type: ignore[import-untyped]
    except ImportError as error:
        raise InputError(
            f"`scheduler` needs dask's distributed, which can't be imported ({error}); "
            "add it with: pip install distributed"
        ) from error
    try:
        if not address.strip():  # dask would start a cluster of its own.
            raise ValueError("it is empty")
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            "`scheduler` must be the address of a running dask scheduler, "
            f"such as tcp://127.0.0.1:8786: {error}"
        ) from error

    def submit(place: int, call: Callable[[], Any]) -> Future[Any]:
        try:
            packed = cloudpickle.dumps(call)
        except (pickle.PicklingError, TypeError) as error:
            raise unsendable(in_one_line(error)) from error
        # Unpacked inside the task: a worker that lacks a module which dask itself unpacks drops
        # the message, and the sweep would wait forever.
        steps = pickle.loads, methodcaller("__call__")
        return client.submit(pipe, packed, *steps, pure=False, priority=-place)

    def run(calls: Sequence[Callable[[], Any]]) -> Iterator[Any]:
        try:
            if not client.nthreads():
                logging.getLogger("ratecalc").warning("Waiting for workers to join %s.", address)
            for future in as_completed(starmap(submit, enumerate(calls)), loop=client.loop):
                # A task's own OSError must not pass for one of the connection.
                if future.status == "error":
                    error = future.exception()
                    raise _failure(error) from error
                yield future.result()
        except InputError:
            raise
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise _failure(error) from error
            raise InputError(f"`scheduler` {address} was lost; {RESUMES}") from error

    # A client that loses its scheduler logs tracebacks, which say less than the message above.
    log = logging.getLogger("distributed.client")
    log.addFilter(_has_no_traceback)
    try:
        yield run
    finally:
        if tidy_up and client.status == "running":
            with suppress(Exception):  # The scheduler may be lost, which is reported above.
                client.run(tidy_up, on_error="ignore", callback_timeout=_CONNECT_SECONDS)
        client.close()
        log.removeFilter(_has_no_traceback)


def unsendable(cause: str) -> InputError:
    """The user's target is the only part of a task that may not travel."""
    return InputError(
        f"`target` can't be used in another process ({cause}); define it in a module that can be "
        "imported, or train in this process with `jobs=1`"
    )


def _failure(error: BaseException) -> InputError:
    """What a task's error on a worker means to the user."""
    from distributed import KilledWorker

    if isinstance(error, InputError):
        return InputError(f"on a worker: {error}")
    if isinstance(error, KilledWorker):
        cause = "each worker that ran one task died; see their logs, and their memory limit"
    elif isinstance(error, FileNotFoundError):
        cause = f"a file is missing on a worker ({in_one_line(error)}); put it on every worker"
    elif isinstance(error, ImportError):
        cause = (
            f"a worker can't import what a task needs ({in_one_line(error)}); "
            "give every worker the environment of this process"
        )
    else:
        cause = f"a task failed on a worker ({in_one_line(error)})"
    return InputError(f"`scheduler`: {cause}; {RESUMES}")


def _has_no_traceback(record: logging.LogRecord) -> bool:
    return not record.exc_info
