"""Exact minima, second terms, other scales and limits against a numerical minimum, and the time."""

import argparse
import collections
import statistics
import sys
from pathlib import Path

from sympy.core.cache import clear_cache

import ratecalc

sys.path.append(str(Path(__file__).parents[1] / "tests" / "orders"))
from minimum_problems import generated, judged

VERDICTS = ("right", "partly", "declined", "wrong", "crashed")


def measure(seed, indices):
    for formula in ("a x^p + b/x", "exp(x^2 - n x)", "exp(-1/x) + exp(-n x)"):  # start-up
        str(ratecalc.balance(formula, "x"))
    rows = collections.defaultdict(list)
    for index in indices:
        family, task = generated(seed, index)
        clear_cache()
        try:
            word, reasons, seconds = judged(task)
        except Exception as error:
            word, reasons, seconds = "crashed", [repr(error)], 0
        rows[family].append((word, seconds))
        print(word, index, f"{seconds:.2f} s", task, *reasons[:2], sep=" | ", file=sys.stderr)
    rows["all"] = [row for family in rows.values() for row in family]
    print("| family |", " | ".join(VERDICTS), "| median s | most s | over 1 s |")
    for family, row in rows.items():
        words, times = zip(*row, strict=True)
        cells = [*map(words.count, VERDICTS), f"{statistics.median(times):.2f}"]
        print("", family, *cells, f"{max(times):.2f}", sum(t > 1 for t in times), "", sep=" | ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--problems", type=int, default=500)
    options = parser.parse_args()
    measure(options.seed, range(options.problems))
