"""What `sweep` adds to trials of 50 ms, as a ratio to a plain loop over them in the same run.

Both sides use one process for the default 448 trials. The sweep writes its run folder and figure.
The command's time also holds the start of Python and of every library. Pass a number of seeds for a
shorter run, in which that start weighs more.
"""

import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import ratecalc
from ratecalc.sweeps.options import TRIAL_SEEDS, TRIAL_SIZES

TARGET = 1.05
TRIAL = """
import time

def trial(n, rng):
    time.sleep(0.05)
    return rng.lognormal(0, 0.1) / n
"""


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(seeds=TRIAL_SEEDS):
    count = seeds * len(TRIAL_SIZES)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "timed.py")
        file.write_text(TRIAL)
        trial = runpy.run_path(str(file))["trial"]

        def plain():
            for seed in range(seeds):
                for n in TRIAL_SIZES:
                    trial(n, np.random.default_rng([seed, n]))

        def call(given, out, seeds=seeds):
            ratecalc.sweep(given, expect="1/n", seeds=seeds, jobs=1, out=Path(folder, out))

        line = f"-m ratecalc sweep timed.py:trial --expect 1/n --seeds {seeds} --jobs 1".split()
        ways = {
            "function, in this process": lambda: call(trial, "here"),
            "file, in a child process": lambda: call(f"{file}:trial", "child"),
            "whole command": lambda: subprocess.run(
                [sys.executable, *line], cwd=folder, check=True, capture_output=True
            ),
        }
        call(trial, "imports", seeds=2)
        baseline = seconds(plain)
        print(f"plain loop: {baseline:.2f} s for {count} trials")
        for name, work in ways.items():
            ratio = (taken := seconds(work)) / baseline
            verdict = "met" if ratio < TARGET else "MISSED"
            print(f"{name}: {taken:.2f} s, {ratio:.3f}x; target {TARGET}x {verdict}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
