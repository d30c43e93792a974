"""Runs each trial in a child process that runs no other meanwhile, so a crash names its trial.

A pool such as joblib's ends all its tasks when one process dies, and can't say whose fault it was.
The same children serve the threads of this machine and those of a dask worker.
"""

from __future__ import annotations

import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

from ratecalc.errors import InputError

from .trials import LoadedTrial, TrialOutcome, TrialPoint, TrialRecipe

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
# More threads would compete with the other processes, and could change the rounding.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_SECONDS_TO_EXIT = 5


class _Child:
    def __init__(self, recipe: TrialRecipe) -> None:
        self._recipe: TrialRecipe | None = recipe
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ if "OMP_NUM_THREADS" in os.environ else _ONE_THREAD | os.environ,
        )

    def attempt(self, point: TrialPoint) -> TrialOutcome | str:
        """The outcome, or else how the process ended."""
        recipe, self._recipe = self._recipe, None
        if recipe and (reply := self._ask(recipe)) != "ready":
            ending = self._ending()
            raise InputError(reply or f"loading the trial ended its process ({ending})")
        reply = self._ask(point)
        return TrialOutcome(point, *reply) if reply else self._ending()

    def stop(self, is_idle: bool) -> None:
        """An idle child exits by itself, so that files which the trial left open are written."""
        with suppress(OSError, ValueError, subprocess.TimeoutExpired):
            if is_idle:
                self._process.communicate(pickle.dumps(None), _SECONDS_TO_EXIT)
        self._process.kill()
        self._process.wait()

    def _ask(self, request: object) -> Any:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, ValueError):
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            return json.loads(self._process.stdout.readline())
        return None

    def _ending(self) -> str:
        self.stop(is_idle=True)
        status = self._process.returncode
        with suppress(ValueError):
            name = signal.Signals(-status).name
            return name + ", perhaps for its memory" * (name == "SIGKILL")
        return f"exit status {status}"


class _Children:
    """Those of one sweep in this process."""

    def __init__(self) -> None:
        self.idle: list[_Child] = []
        self.busy: set[_Child] = set()


_SWEEPS: dict[str, _Children | None] = {}
"""None marks a sweep that has ended, so that a late task starts no process."""
_LOCK = threading.Lock()


def attempt_in_child(sweep: str, recipe: TrialRecipe, point: TrialPoint) -> TrialOutcome:
    """A trial is blamed for a crash only if it also ends a new process.

    The first may have been killed from outside, or spoilt by an earlier trial.
    """
    ending = None
    for _ in range(2):
        with _LOCK:
            children = _children(sweep)
            child = children.idle.pop() if children.idle and not ending else _Child(recipe)
            children.busy.add(child)
        outcome = child.attempt(point)
        with _LOCK:
            _children(sweep).busy.remove(child)
            if not isinstance(outcome, str):
                children.idle.append(child)
                return outcome._replace(survived=ending)
        ending = outcome
    return TrialOutcome(point, None, f"ended its process ({ending})", {})


def stop_children(sweep: str) -> None:
    with _LOCK:
        children, _SWEEPS[sweep] = _SWEEPS.get(sweep), None
    if children:
        for child in (*children.busy, *children.idle):
            child.stop(is_idle=child not in children.busy)


def _children(sweep: str) -> _Children:
    if (children := _SWEEPS.setdefault(sweep, _Children())) is None:
        raise InputError("the sweep has ended")
    return children


def serve() -> None:
    """The child's side: a recipe and then points come in, and a line of JSON answers each."""
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    # What the trial prints, in Python or in C, goes to stderr.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if hasattr(os, "register_at_fork"):  # A process of the trial's own would hide this one's death.
        os.register_at_fork(after_in_child=replies.close)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the parent to act on.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()

    def reply(content: str | Sequence[object]) -> None:
        line = memoryview(json.dumps(content).encode() + b"\n")
        while line:
            line = line[replies.write(line) :]

    if (recipe := requests.get()) is None:
        return
    try:
        trial = LoadedTrial(recipe)
    except InputError as error:
        reply(str(error))
        return
    reply("ready")
    while point := requests.get():
        try:
            reply(trial.attempt(point)[1:4])
        except KeyboardInterrupt:
            reply([None, "raised KeyboardInterrupt", {}])


def _listen(incoming: IO[bytes], requests: queue.SimpleQueue[Any]) -> None:
    """Ends the process once its parent is gone, even in the middle of a trial."""
    try:
        while request := pickle.load(incoming):
            requests.put(request)
        requests.put(None)
    except (EOFError, pickle.UnpicklingError):
        os._exit(1)
