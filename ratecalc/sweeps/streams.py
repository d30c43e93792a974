"""Independent random streams, each fixed by the seed and by what it is for."""

from __future__ import annotations

from enum import IntEnum

import numpy as np


class Purpose(IntEnum):
    """Stored runs depend on these numbers: add to them, and never renumber."""

    TARGET = 0
    TRAINING = 1
    TEST = 2
    CALIBRATION = 3
    HELD_OUT = 4
    SWEEP_START = 5
    CALIBRATION_START = 6
    TRIAL = 100
    GLOBAL = 101


def stream(seed: int, purpose: Purpose, *indices: int) -> np.random.Generator:
    """A stream that does not depend on which others were drawn, or where."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(purpose, *indices)))
