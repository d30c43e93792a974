"""Loads a user's `trial(n, rng)`, calls it once, and says what came of it.

Each worker process imports this, so it needs numpy alone.
"""

from __future__ import annotations

import inspect
import math
import os
import pickle
import random
import reprlib
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ratecalc.errors import InputError, in_one_line

from .streams import Purpose, stream
from .trial_inputs import FilesRead, digest, is_users

TrialFunction: TypeAlias = Callable[..., Any]
LARGEST_ERROR = 1e250


class TrialPoint(NamedTuple):
    """`seed` counts from 0 within the sweep, and `value` is that of the tuning argument."""

    n: int
    seed: int
    value: float | None = None

    def named(self, argument: str | None) -> str:
        tuned = f", {argument} = {self.value:g}" if argument else ""
        return f"n = {self.n}, seed {self.seed}{tuned}"


class TrialOutcome(NamedTuple):
    point: TrialPoint
    error: float | None
    failure: str | None
    """What the trial did in place of giving an error, such as "returned nan"."""
    files: dict[str, str | None]
    """See `FilesRead.news`."""
    survived: str | None = None
    """How the process of a first attempt ended, if a second one finished."""


@dataclass(frozen=True)
class TrialRecipe:
    """All that a process needs to run trials: a file, or else a pickled function."""

    name: str
    file: Path | None
    pickled: bytes | None
    seed: int
    argument: str | None
    directory: Path
    """The working directory of the sweep."""
    began: float

    @property
    def home(self) -> Path:
        return self.file.parent if self.file else self.directory


class LoadedTrial:
    is_loading = False
    """A file that starts a sweep as it is loaded would start processes without end."""

    def __init__(self, recipe: TrialRecipe, function: TrialFunction | None = None) -> None:
        """Without `function`, this takes over the process, and loads the one in `recipe`."""
        self._recipe = recipe
        self._files = FilesRead(recipe.home, recipe.began, getattr(function, "__module__", None))
        if function is None:
            LoadedTrial.is_loading = True
            function = self._load()
            LoadedTrial.is_loading = False
        self._function = function
        self._require_arguments()

    def attempt(self, point: TrialPoint) -> TrialOutcome:
        """The streams leave out the tuning value, so all values see the same data."""
        recipe = self._recipe
        rng = stream(recipe.seed, Purpose.TRIAL, point.n, point.seed)
        # A library that draws from the global generators must repeat too.
        words = stream(recipe.seed, Purpose.GLOBAL, point.n, point.seed).integers(2**32, size=8)
        np.random.seed(words[:4])
        random.seed(words[4:].tobytes())
        tuned = {recipe.argument: point.value} if recipe.argument else {}
        try:
            error, failure = _as_error(self._function(point.n, rng, **tuned))
        except KeyboardInterrupt:
            raise
        except BaseException as raised:
            error, failure = None, _what_happened(raised)
        return TrialOutcome(point, error, failure, self._files.news())

    def _load(self) -> TrialFunction:
        recipe = self._recipe
        if recipe.directory.is_dir():
            os.chdir(recipe.directory)
        self._files.watch_data()
        if recipe.file is None:
            try:
                return pickle.loads(recipe.pickled or b"")
            except Exception as error:
                raise unsendable_trial(error) from error
        try:
            source = recipe.file.read_bytes()
        except OSError as error:
            raise InputError(f"can't read {recipe.file}: {error.strerror}") from error
        self._files.note(recipe.file, digest(source))
        # As `python FILE` would run it, except that its main block stays out.
        sys.path.insert(0, str(recipe.home))
        sys.argv = [str(recipe.file)]
        module = ModuleType("_trial" if recipe.file.stem in sys.modules else recipe.file.stem)
        module.__file__ = str(recipe.file)
        sys.modules[module.__name__] = module
        try:
            exec(compile(source, recipe.file, "exec", dont_inherit=True), vars(module))
        except BaseException as error:
            raise InputError(f"loading {recipe.file.name} {_what_happened(error)}") from error
        if not callable(function := getattr(module, recipe.name, None)):
            own = [
                name
                for name, value in vars(module).items()
                if inspect.isfunction(value) and value.__module__ == module.__name__
            ]
            raise InputError(
                f"{recipe.file.name} has no function {recipe.name!r}; "
                f"it defines {', '.join(own[:10]) or 'none'}"
            )
        return function

    def _require_arguments(self) -> None:
        name, argument = self._recipe.name, self._recipe.argument
        try:
            signature = inspect.signature(self._function, follow_wrapped=False)
        except (TypeError, ValueError):  # Compiled functions have none.
            return
        try:
            signature.bind(0, 0, **({argument: 0} if argument else {}))
        except TypeError as error:
            call = f"{name}(n, rng{f', {argument}=...' if argument else ''})"
            advice = "; `tune` gives values to a third" * (len(signature.parameters) > 2)
            raise InputError(
                f"the trial can't be called as {call}: {error}{advice * (not argument)}"
            ) from error


def unsendable_trial(error: BaseException) -> InputError:
    return InputError(
        f"the trial can't be used in another process ({in_one_line(error)}); give it as "
        "FILE.py:FUNCTION, or run it in this process with `jobs=1`"
    )


def _as_error(returned: Any) -> tuple[float | None, str | None]:
    """A number, or an array or tensor that holds just one."""
    value = returned
    if hasattr(value, "item") and math.prod(getattr(value, "shape", (0,))) == 1:
        value = math.nan if value is np.ma.masked else value.item()
    elif getattr(value, "shape", ()):
        return None, f"returned an array of shape {tuple(value.shape)}, not one number"
    if isinstance(value, bool) or not hasattr(value, "__float__"):
        is_plain = isinstance(value, str | bool | complex | tuple | list | dict | None)
        shown = reprlib.repr(value) if is_plain else f"a {type(value).__name__}"
        return None, f"returned {shown}, not a real number"
    error = float(value)
    if 0 <= error <= LARGEST_ERROR:
        return error + 0, None
    fault = "is negative" if error < 0 else f"is beyond the limit of {LARGEST_ERROR:g}"
    return None, f"returned {error:.3g}" + f", which {fault}" * math.isfinite(error)


def _what_happened(error: BaseException) -> str:
    """With the last line of the user's own code on the way there."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if is_users(f.filename)]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    if isinstance(error, SystemExit):
        return f"called sys.exit({reprlib.repr(error.code)}){place}"
    return f"raised {in_one_line(error)}{place}"
