"""A folder resumes and extends a sweep, and never mixes the results of two trials."""

import json
import shutil
import threading
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

import ratecalc
from ratecalc.sweeps.trial_inputs import fingerprint

FIXTURE = Path(__file__).parent.parent / "fixtures/trials-v1"


def sweep(trial, **options):
    small = {"sizes": [10, 100, 1000], "seeds": 3, "jobs": 1, "progress": False, "out": "run"}
    return ratecalc.sweep(trial, **small | options)


def counting(calls, stop_at=None):
    def trial(n, rng):
        calls.append(n)
        if len(calls) == stop_at:
            raise KeyboardInterrupt
        return rng.random() / n

    return trial


def test_a_resumed_or_extended_sweep_runs_only_what_is_missing():
    calls = []
    trial = counting(calls, stop_at=5)
    with pytest.raises(KeyboardInterrupt):
        sweep(trial)
    with pytest.raises(ratecalc.InputError, match="lacks 5 of 9 trials"):
        ratecalc.sweep(report="run")
    assert sweep(trial) == sweep(counting([]), out="unbroken") and len(calls) == 10
    more = {"seeds": 4, "sizes": [1, 10, 100, 1000]}
    assert sweep(trial, **more) == sweep(counting([]), **more, out="whole") and len(calls) == 17
    assert len(sweep(trial, seeds=2).runs) == 6 and len(calls) == 17
    assert len(json.loads(Path("run/result.json").read_text())["runs"]) == 16
    assert len(ratecalc.sweep(report="run").runs) == 16


def test_damaged_lines_are_run_again():
    calls = []
    trial = counting(calls)
    whole, path = sweep(trial), Path("run/trials.jsonl")
    lines = path.read_bytes().splitlines()
    lines[:3] = b"\0\xff", b'{"n": 100, "seed": 0, "error": NaN}', b"[]"
    path.write_bytes(b"\n".join(lines)[:-4])
    assert sweep(trial) == whole == sweep(trial) and len(calls) == 13


def test_other_settings_and_other_folders_are_refused():
    def power(exponent):
        return lambda n, rng, h=1: rng.random() / n**exponent

    sweep(power(1))
    Path("notes").mkdir()
    Path("notes/mine.txt").touch()
    for trial, options, message in [
        (power(2), {}, "a value it uses, changed"),
        (power(1), {"seed": 1}, "`seed=0`"),
        (power(1), {"tune": "h=1:9"}, "tunes nothing"),
        (counting([]), {}, "another trial, <lambda>"),
        (power(1), {"out": "notes"}, "is not empty"),
    ]:
        with pytest.raises(ratecalc.InputError, match=message):
            sweep(trial, **options)
    with FileLock("run/.lock"), pytest.raises(ratecalc.InputError, match="in use"):
        sweep(power(1))
    folders = [sweep(power(exponent), out=None).folder.name for exponent in (1, 2, 1)]
    assert folders == ["lambda-001", "lambda-002", "lambda-001"]


def test_a_mended_trial_may_use_the_folder_of_one_that_always_failed():
    with pytest.raises(ratecalc.InputError, match="9 of 9 trials failed"):
        sweep(lambda n, rng: rng.randn())
    assert len(sweep(lambda n, rng: rng.random()).runs) == 9


CELL = """
from dataclasses import dataclass
SIGMA, NAMES, DATA = 1.0, {"a", "b", "c"}, np.arange(3.0)
@dataclass
class Model:
    depth: int = 2
    @property
    def size(self): return self.depth + 1
@cache
def helper(n): return 1 / n if n < 5 else helper(n - 1)
def inner(n, rng, scale): return [SIGMA * helper(n) * Model().size * DATA[0] for _ in NAMES], lock
trial = partial(inner, scale=7, draw=np.random.rand)
"""


def from_cell(text, name="<cell 1>"):
    names = {"__name__": "__main__", "np": np, "cache": cache, "partial": partial}
    exec(compile(text, name, "exec"), names := names | {"lock": threading.Lock()})
    return fingerprint(names["trial"])


def test_a_notebooks_function_is_known_by_all_that_it_uses():
    known = from_cell(CELL)
    np.random.rand()
    assert from_cell("\n# run again\nunused = 1" + CELL, "<cell 9>") == known
    edits = [("1.0", "2.0"), ('"c"', '"d"'), ("3.0", "4.0"), ("= 2", "= 3"), ("+ 1", "+ 2")]
    edits += [("1 / n", "1 * n"), ("=7", "=8"), ("DATA[0]", "DATA[1]")]
    assert len({known, *(from_cell(CELL.replace(*edit)) for edit in edits)}) == len(edits) + 1


def test_the_stored_format_still_opens():
    shutil.copytree(FIXTURE, "copy")
    stored = json.loads(Path("copy/run/result.json").read_text())
    result = ratecalc.sweep(report="copy/run").to_json()
    assert [result[key] for key in ("runs", "failures", "settings")] == [
        stored[key] for key in ("runs", "failures", "settings")
    ]
    assert result["slope"] == pytest.approx(-0.5, abs=0.03)

    plan = Path("copy/run/plan.json")
    plan.write_text(plan.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(ratecalc.InputError, match="has format 2"):
        ratecalc.sweep(report="copy/run")


@pytest.mark.slow
def test_the_stored_format_still_resumes_with_the_same_streams():
    shutil.copytree(FIXTURE, "copy")
    stored, path = ratecalc.sweep(report="copy/run"), Path("copy/run/trials.jsonl")
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:10]))
    assert sweep("copy/mean.py:trial", tune="k=1:64:7", seeds=2, out="copy/run") == stored
