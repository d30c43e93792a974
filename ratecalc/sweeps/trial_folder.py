"""The folder of a user's sweep: its plan, and a line for each finished trial."""

from __future__ import annotations

import json
import logging
import platform
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from ratecalc import __version__
from ratecalc.errors import InputError

from .files import FORMAT, REPORT, loaded, store, unwritable
from .options import read_seed, read_seeds, read_trial_sizes, read_values
from .trial_inputs import file_digest
from .trials import LARGEST_ERROR, TrialOutcome, TrialPoint

PLAN, TRIALS = "plan.json", "trials.jsonl"


@dataclass(frozen=True)
class TrialSettings:
    trial: str
    """The function's name, after that of its file if it was given by one."""
    seed: int
    seeds: int
    sizes: tuple[int, ...]
    argument: str | None
    values: tuple[float, ...]
    """Of the tuning argument, in rising order."""

    @property
    def points(self) -> list[TrialPoint]:
        """Seed by seed, so that a fault at any size shows early, and the longest trials first."""
        return [
            TrialPoint(n, seed, value)
            for seed in range(self.seeds)
            for n in reversed(self.sizes)
            for value in self.values or [None]
        ]


@dataclass(frozen=True)
class TrialPlan:
    settings: TrialSettings
    fingerprints: tuple[str, ...]
    """Of a function from Python, in each state that its own calls have left it in."""
    files: Mapping[str, str | None]
    """The digest of each file that trials have read, or None for one that they write."""
    versions: Mapping[str, str]
    failures: Mapping[TrialPoint, str]
    """Those of the sweep that `settings` describes, once it has ended."""


def trial_versions() -> dict[str, str]:
    return {"ratecalc": __version__, "python": platform.python_version(), "numpy": np.__version__}


@dataclass(frozen=True)
class TrialFolder:
    path: Path

    def objection(self, asked: TrialPlan, home: Path) -> str | None:
        """Why the trials here are not those that `asked` would run in an empty folder."""
        try:
            stored = self.plan()
        except InputError as error:
            return f"is not empty, and can't be continued: {error}"
        was, now = stored.settings, asked.settings
        if was.seed != now.seed:
            return f"holds a sweep with other settings (`seed={was.seed}`)"
        if not (self.path / TRIALS).exists():  # As after a slip that made every trial fail.
            return None
        if was.trial != now.trial:
            return f"holds a sweep of another trial, {was.trial}"
        if was.argument != now.argument:
            return f"holds a sweep that tunes {was.argument or 'nothing'}"
        if not set(asked.fingerprints) <= set(stored.fingerprints):
            return f"holds trials of {was.trial} from before its code, or a value it uses, changed"
        for name, content in stored.files.items():
            if content and content != file_digest(home / name):
                return f"holds trials from before {name} changed"
        return None

    def has_other_report(self, asked: TrialSettings) -> bool:
        """Whether a finished report here covers trials that `asked` leaves out."""
        is_finished = (self.path / REPORT).exists()
        return is_finished and not set(self.plan().settings.points) <= set(asked.points)

    def plan(self) -> TrialPlan:
        with loaded(self.path, PLAN) as plan:
            stored = plan["settings"]
            try:
                settings = TrialSettings(
                    str(stored["trial"]),
                    read_seed(stored["seed"]),
                    read_seeds(stored["seeds"]),
                    read_trial_sizes(stored["sizes"]),
                    stored["argument"] and str(stored["argument"]),
                    read_values(stored["values"]) if stored["argument"] else (),
                )
            except InputError as error:
                raise ValueError("not settings that a sweep would store") from error
            failures = {_point(each): str(each["failure"]) for each in plan["failures"]}
            files, versions = dict(plan["files"]), dict(plan["versions"])
            return TrialPlan(settings, tuple(plan["fingerprints"]), files, versions, failures)

    def store_plan(self, plan: TrialPlan) -> None:
        failures = [as_row(point) | {"failure": text} for point, text in plan.failures.items()]
        content = asdict(replace(plan, failures={})) | {"failures": failures}
        store(self.path / PLAN, {"format": FORMAT, **content})

    def errors(self) -> dict[TrialPoint, float]:
        """A line that a kill cut short, or that is damaged, counts as a trial not yet run."""
        try:
            lines = (self.path / TRIALS).read_bytes().splitlines()
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise InputError(f"can't read {self.path / TRIALS}: {error.strerror}") from error
        found = {}
        for line in lines:
            with suppress(ValueError, LookupError, TypeError):
                row = json.loads(line)
                if 0 <= row["error"] <= LARGEST_ERROR:
                    found[_point(row)] = float(row["error"])
        return found

    def record(self, outcome: TrialOutcome) -> None:
        """An error is stored after the digests of the files that it depends on."""
        if outcome.files:
            self._note_files(outcome.files)
        if outcome.error is None:
            return
        line = json.dumps(as_row(outcome.point) | {"error": outcome.error}).encode() + b"\n"
        try:
            with (self.path / TRIALS).open("a+b") as file:
                file.seek(max(file.tell() - 1, 0))
                file.write(line if file.read() in b"\n" else b"\n" + line)
        except OSError as error:
            raise unwritable(self.path / TRIALS, error) from error

    def warn_of_other_versions(self) -> None:
        if others := sorted(self.plan().versions.items() - trial_versions().items()):
            logging.getLogger("ratecalc").warning(
                "Warning: %s was begun with other versions, whose numbers may differ: %s",
                self.path,
                ", ".join(map(" ".join, others)),
            )

    def _note_files(self, news: Mapping[str, str | None]) -> None:
        plan = self.plan()
        files = dict(plan.files)
        for name, content in news.items():
            if not name.endswith(".py"):
                files[name] = content if files.get(name, content) == content else None
            elif files.get(name, content) != content:
                raise InputError(
                    f"{name} changed during the sweep, or differs on a worker; the trials of its "
                    "earlier version are kept, and resume once that is restored"
                )
            elif content:
                files[name] = content
        if files != plan.files:
            self.store_plan(replace(plan, files=dict(sorted(files.items()))))


def as_row(point: TrialPoint) -> dict[str, object]:
    return {name: value for name, value in point._asdict().items() if value is not None}


def _point(row: Mapping[str, float]) -> TrialPoint:
    return TrialPoint(row["n"], row["seed"], row.get("value"))  # type: ignore[arg-type]
