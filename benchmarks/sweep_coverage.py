"""The bias of `sweep`'s slope, and how often its interval covers, on errors with a known rate."""

from pathlib import Path

import numpy as np

from ratecalc.sweeps.trial_folder import TrialSettings
from ratecalc.sweeps.trial_sweep import TrialRun, TrialSweep

SIZES, REPEATS = (128, 512, 2048, 8192), 200
GRID = tuple(np.geomspace(0.04, 1, 12))
CASES = {
    "squared error of a mean": (lambda n, rng, _: rng.normal() ** 2 / n, -1, 64, ()),
    "errors of 0 or 1": (lambda n, rng, _: rng.random() < 6 / n**0.4, -0.4, 64, ()),
    "tuned, with noise that fades": (
        lambda n, rng, h: (h**4 + 1 / (n * h)) * rng.lognormal(0, 8 / n**0.5),
        -0.8,
        8,
        GRID,
    ),
}


def main():
    rng = np.random.default_rng(3141)
    for name, (error, truth, seeds, values) in CASES.items():
        settings = TrialSettings(name, 0, seeds, SIZES, "h" if values else None, values)
        found = []
        for _ in range(REPEATS):
            points = sorted(settings.points)
            runs = tuple(TrialRun(n, s, h, float(error(n, rng, h))) for n, s, h in points)
            result = TrialSweep(settings, runs, (), None, None, Path())
            low, high = result.interval
            bends = result.curve.shape in ("flattens", "steepens", "wavers")
            found.append((result.slope - truth, low <= truth <= high, bends))
        bias, covered, bent = np.mean(found, axis=0)
        noise = np.std(found, axis=0)[0] / REPEATS**0.5
        print(f"{name}: bias {bias:.3f} +- {noise:.3f}, covered {covered:.1%}, bends {bent:.1%}")


if __name__ == "__main__":
    main()
