"""A sweep's settings and raw fits, stored as JSON in a run folder, and the folder of a study."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from ratecalc import __version__
from ratecalc.errors import InputError
from ratecalc.networks.dependencies import versions
from ratecalc.networks.prediction import Prediction
from ratecalc.sweeps.files import FORMAT, REPORT, loaded, store
from ratecalc.sweeps.folder_lock import is_unused

from .best_size import BestSize
from .records import (
    ARCHITECTURES,
    LOSSES,
    BudgetCandidate,
    Calibration,
    CalibrationTrial,
    Fit,
    Run,
    Settings,
    TargetFacts,
)
from .results import KINDS, SizeCurve, Study, Validation, study_of
from .schedule import SizeSchedule

PLAN = "sweep.json"
INDEX = "study.json"
_Record = TypeVar("_Record")
_types_of: Callable[[type], dict[str, Any]] = cache(get_type_hints)


@dataclass(frozen=True)
class Plan:
    """What a sweep was asked, and what is known before it trains."""

    settings: Settings
    prediction: Prediction
    target: TargetFacts
    searched: tuple[tuple[int, int], ...] = ()
    """Each (n, W) that a search for the best W tried, once it has ended."""


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def objection(self, asked: SizeSchedule) -> str | None:
        """Why the fits here are not those that `asked` would make in an empty folder."""
        try:
            plan, maker = self.plan(), self.versions().get("ratecalc")
            stored = SizeSchedule(plan.settings, float(plan.prediction.size_power))
        except InputError:
            return "is not empty, and holds no sweep that can be continued"
        if maker != __version__:
            return f"was made by ratecalc {maker}, which may have trained differently"
        for name, value in asdict(stored.settings).items():
            if name not in ("seeds", "sizes") and value != getattr(asked.settings, name):
                return f"holds a sweep with other settings ({_option(name, value)})"
        if stored.anchors != asked.anchors:
            sizes = stored.settings.sizes
            return f"holds networks sized for n from {sizes[0]} to {sizes[-1]}; these would differ"
        return None

    def has_other_report(self, asked: Settings) -> bool:
        """Whether a finished report here covers fits that `asked` leaves out."""
        if not (self.path / REPORT).exists():
            return False
        stored = self.plan().settings
        return stored.seeds > asked.seeds or not set(stored.sizes) <= set(asked.sizes)

    def store_plan(self, plan: Plan) -> None:
        store(self.path / PLAN, {"format": FORMAT, "versions": versions(), **asdict(plan)})

    def store_fit(self, fit: Fit, made_with: dict[str, str], settings: Settings) -> None:
        name = _run_name(fit.n, fit.W, fit.seed, settings)
        if isinstance(fit, CalibrationTrial):
            name = _trial_name(fit.W, fit.seed)
        store(self.path / name, asdict(fit) | {"versions": made_with})

    def store_calibration(self, calibration: Calibration) -> None:
        store(self.path / "calibration.json", asdict(calibration))

    def plan(self) -> Plan:
        with loaded(self.path, PLAN) as plan:
            stored = plan["settings"]
            exact = {name: Fraction(stored[name]) for name in ("r", "target_r")}
            settings = _record(Settings, stored | exact | {"sizes": tuple(stored["sizes"])})
            if settings.architecture not in ARCHITECTURES or settings.loss not in LOSSES:
                raise ValueError("not settings that a sweep would store")
            return Plan(
                settings,
                Prediction(**{name: Fraction(value) for name, value in plan["prediction"].items()}),
                _record(TargetFacts, plan["target"]),
                tuple((int(n), int(W)) for n, W in plan.get("searched", ())),
            )

    def versions(self) -> dict[str, str]:
        with loaded(self.path, PLAN) as plan:
            return dict(plan["versions"])

    def trial(self, W: int, seed: int) -> CalibrationTrial:
        with loaded(self.path, _trial_name(W, seed)) as stored:
            stored["held_out_losses"] = tuple(stored["held_out_losses"])
            return _record(CalibrationTrial, stored)

    def run(self, n: int, W: int, seed: int, settings: Settings) -> Run:
        with loaded(self.path, _run_name(n, W, seed, settings)) as stored:
            run = _record(Run, stored)
            if (run.n, run.W, run.seed) != (n, W, seed) or not 0 < run.excess_risk < math.inf:
                raise ValueError("not the fit that the plan asks for")
            if settings.best_W and not 0 < (run.held_out_loss or 0) < math.inf:
                raise ValueError("no held-out loss")
            return run

    def read(self, plan: Plan | None = None) -> Validation | SizeCurve | BestSize:
        """The result of a finished sweep, by default the folder's own. Needs no torch."""
        plan = plan or self.plan()
        settings = plan.settings
        if settings.best_W and not plan.searched:
            raise InputError(f"{self.path} is unfinished; the command that began it resumes it")
        with loaded(self.path, PLAN):
            schedule = SizeSchedule(settings, float(plan.prediction.size_power))
            calibration = self._calibration() if schedule.is_calibrated else None
            runs = tuple(
                self.run(n, W, seed, settings)
                for n, W in plan.searched or schedule.points(calibration.W if calibration else 0)
                for seed in range(settings.seeds)
            )
        kind = BestSize if settings.best_W else SizeCurve if settings.at_n else Validation
        return kind(settings, plan.prediction, plan.target, calibration, runs, self.path)

    def _calibration(self) -> Calibration:
        with loaded(self.path, "calibration.json") as chosen:
            candidates = tuple(_record(BudgetCandidate, each) for each in chosen["candidates"])
            return _record(Calibration, chosen | {"candidates": candidates})


def holds_unpooled_ranking(path: Path) -> bool:
    """Whether a sweep or study must go on without pooling, so that all its fits are of one kind."""
    for stored in *path.glob(PLAN), *path.glob(f"*/{PLAN}"):
        with suppress(InputError):  # `objection` reports a damaged folder.
            settings = RunFolder(stored.parent).plan().settings
            return settings.is_ranking and not settings.pooled_ranking
    return False


def _record(kind: type[_Record], stored: dict[str, Any]) -> _Record:
    """Raises TypeError or KeyError unless each field is one of this kind's, and has its type."""
    fields = {name: value for name, value in stored.items() if name != "versions"}
    if not all(_has_type(value, _types_of(kind)[name]) for name, value in fields.items()):
        raise TypeError("a field has another type")
    return kind(**fields)


def _has_type(value: Any, annotation: Any) -> bool:
    if isinstance(annotation, UnionType):
        return any(_has_type(value, each) for each in get_args(annotation))
    if get_origin(annotation) is tuple:
        return all(_has_type(item, get_args(annotation)[0]) for item in value)
    return isinstance(value, int | float if annotation is float else annotation)


def _trial_name(W: int, seed: int) -> str:
    return f"trials/W{W}-seed{seed}.json"


def _run_name(n: int, W: int, seed: int, settings: Settings) -> str:
    place = f"n{n}-W{W}" if settings.best_W else f"W{W}" if settings.at_n else f"n{n}"
    return f"runs/{place}-seed{seed}.json"


def _option(name: str, value: object) -> str:
    if name == "target_fingerprint":
        return "a target with other values"
    if name in ("oversize", "classical"):
        return "one of `controls`"
    option = f"`{name}`"
    if value is None or value is False:
        return f"no {option}"
    return option if value is True else f"{option} {value}"


@dataclass(frozen=True)
class StudyFolder:
    """Holds one run folder for each sweep of a study, and their joint report."""

    path: Path

    def objection(self, kind: str, asked: Mapping[str, SizeSchedule]) -> str | None:
        """Why this study can't be continued with these sweeps."""
        try:
            stored_kind, names = self._index()
        except InputError:
            return f"is not empty, and holds no {kind} that can be continued"
        if stored_kind != kind or not asked.keys() & names:
            return "holds other sweeps"
        for name, schedule in asked.items():
            part = self.path / name
            if not is_unused(part) and (reason := RunFolder(part).objection(schedule)):
                return f"has {name}, which {reason}"
        return None

    def has_other_report(self, result: Study) -> bool:
        """Whether a finished report here covers fits that `result` leaves out."""
        if not (self.path / REPORT).exists():
            return False
        return any(
            name not in result.sweeps
            or RunFolder(self.path / name).has_other_report(result.sweeps[name].settings)
            for name in self._index()[1]
        )

    def store_index(self, kind: str, names: list[str]) -> None:
        store(self.path / INDEX, {"format": FORMAT, "kind": kind, "sweeps": names})

    def read(self) -> Study:
        kind, names = self._index()
        return study_of(
            kind, {name: RunFolder(self.path / name).read() for name in names}, self.path
        )

    def _index(self) -> tuple[str, list[str]]:
        with loaded(self.path, INDEX) as index:
            kind, names = index["kind"], list(index["sweeps"])
            if (
                kind not in KINDS
                or not names
                or not all(re.fullmatch(r"\w[-\w]*", n) for n in names)
            ):
                raise ValueError("not a study of folders within this one")
            return kind, names
