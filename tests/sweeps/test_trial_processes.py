"""Trials in other processes: crashes, kills, prints, files that change, and a cluster."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import ratecalc

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="sends signals")]

CRASHING = """
import ctypes, os, resource
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
ENDS = {20: lambda: os._exit(0), 40: lambda: os.kill(os.getpid(), 9)}
ENDS[80] = lambda: ctypes.string_at(0)

def trial(n, rng):
    if n in ENDS and rng.bit_generator.seed_seq.spawn_key[-1] == 1:
        ENDS[n]()
    return rng.uniform(1, 2) / n
"""
CRASHES = [
    (20, 1, None, "ended its process (exit status 0)"),
    (40, 1, None, "ended its process (SIGKILL, perhaps for its memory)"),
    (80, 1, None, "ended its process (SIGSEGV)"),
]


def sweep(trial, **options):
    small = {"sizes": [10, 20, 40, 80], "seeds": 3, "jobs": 1, "progress": False, "out": "run"}
    return ratecalc.sweep(trial, **small | options)


def test_a_crash_is_blamed_on_its_own_trial_alone():
    Path("my.py").write_text(CRASHING)
    result = sweep("my.py:trial", jobs=2)
    assert list(result.failures) == CRASHES
    sound = sweep(lambda n, rng: rng.uniform(1, 2) / n, out="sound").runs
    assert list(result.runs) == [run for run in sound if run.n == 10 or run.seed != 1]


def test_a_process_that_dies_once_costs_no_trial(caplog):
    Path("my.py").write_text(
        "import os\n"
        "def trial(n, rng):\n"
        "    if n == 20 and not os.path.exists('died'):\n"
        "        os.mkdir('died'); os._exit(3)\n"
        "    return 1 / n\n"
    )
    assert len(sweep("my.py:trial").runs) == 12
    assert "n = 20, seed 0 was run again, as its process ended (exit status 3)" in caplog.text


def test_a_killed_command_resumes_without_torch_and_with_clean_json():
    Path("absent").mkdir()
    for name in ("torch", "joblib", "sklearn", "distributed"):
        Path(f"absent/{name}.py").write_text("raise ImportError('not installed')")
    Path("code").mkdir()
    Path("code/sibling.py").write_text("print('loading')\ndef error(n, rng): return rng.random()/n")
    Path("code/my.py").write_text(
        "import os, pathlib, time, sibling\n"
        "def trial(n, rng):\n"
        "    print('{', n); os.system('echo from a shell')\n"
        "    if n == 20 and not os.path.exists('killed'):\n"
        "        stored = pathlib.Path('ratecalc-runs/my-trial-001/trials.jsonl')\n"
        "        while not stored.exists() or stored.read_text().count('\\n') < 2:\n"
        "            time.sleep(0.01)\n"
        "        os.mkdir('killed'); os.kill(os.getppid(), 9)\n"
        "        time.sleep(600)\n"
        "    return sibling.error(n, rng)\n"
        "if __name__ == '__main__': raise SystemExit(1)\n"
    )
    line = "-m ratecalc sweep code/my.py:trial --sizes 10,20,40,80 --seeds 3 --jobs 1 --format json"
    options = {"capture_output": True, "text": True, "timeout": 300}
    options["env"] = os.environ | {"PYTHONPATH": os.path.abspath("absent")}
    # This returns only once the sleeping child has closed stderr too.
    assert subprocess.run([sys.executable, *line.split()], **options).returncode == -9
    done = subprocess.run([sys.executable, *line.split()], **options)
    assert "2 of 12 trials are already in" in done.stderr
    assert done.stderr.count("from a shell") == 10
    assert (
        json.loads(done.stdout)["runs"] == sweep(lambda n, rng: rng.random() / n).to_json()["runs"]
    )
    assert Path("ratecalc-runs/my-trial-001/figure.png").read_bytes().startswith(b"\x89PNG")


def test_a_change_to_any_file_that_was_read_is_refused():
    files = {
        "my.py": "def trial(n, rng):\n"
        "    import late\n"
        "    print(n, file=open('log.txt', 'a'))\n"
        "    return float(open('scale.txt').read()) / n\n",
        "late.py": "",
        "scale.txt": "2",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    first = sweep("my.py:trial")
    for name, text in files.items():
        Path(name).write_text(text + " ")
        with pytest.raises(ratecalc.InputError, match=f"from before {name} changed"):
            sweep("my.py:trial")
        Path(name).write_text(text)
    Path("log.txt").unlink()
    assert sweep("my.py:trial") == first and not Path("log.txt").exists()


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("", "my.py", "FILE.py:FUNCTION"),
        ("", "other.py:trial", "there is no file other.py"),
        ("def f(n, rng): pass", "my.py:trial", "no function 'trial'; it defines f"),
        ("\nimport absent", "my.py:f", r"No module named 'absent' \(my.py, line 2\)"),
        (
            "import os; os._exit(4)",
            "my.py:f",
            r"loading the trial ended its process \(exit status 4",
        ),
        ("import ratecalc; ratecalc.sweep('my.py:f')", "my.py:f", "only under if __name__"),
        ("def f(n, rng, h): pass", "my.py:f", "`tune` gives values"),
    ],
)
def test_a_file_that_can_not_be_used(text, name, message):
    Path("my.py").write_text(text)
    with pytest.raises(ratecalc.InputError, match=message):
        sweep(name)


def test_a_notebooks_closure_gives_the_same_in_other_processes():
    names = {"__name__": "__main__"}
    # `rand` holds numpy's global generator, of which a worker must not get a copy.
    exec("from numpy.random import rand\ndef make(p): return lambda n, rng: rand() / n**p", names)
    trial = names["make"](0.5)
    assert sweep(trial, jobs=2, out="two") == sweep(trial)
    lock = threading.Lock()
    with pytest.raises(ratecalc.InputError, match=r"can't be used in another process.*`jobs=1`"):
        sweep(lambda n, rng: lock.locked(), jobs=2, out="locked")


def test_a_cluster_gives_the_same_and_keeps_no_process():
    distributed, psutil = pytest.importorskip("distributed"), pytest.importorskip("psutil")
    Path("my.py").write_text(CRASHING)
    local = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp", "processes": False}
    before = psutil.Process().children()
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as own:
        result = sweep("my.py:trial", sizes=[10, 40], jobs=None, scheduler=own.scheduler_address)
        assert psutil.Process().children() == before
    assert list(result.failures) == CRASHES[1:2]
    sound = sweep(lambda n, rng: rng.uniform(1, 2) / n, sizes=[10, 40], out="sound").runs
    assert list(result.runs) == [run for run in sound if run[:2] != (40, 1)]
