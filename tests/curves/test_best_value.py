"""The best value of a tuning argument, against minima that are known in closed form."""

import numpy as np
import pytest

from ratecalc.curves.best_value import best_values
from ratecalc.errors import InputError

SIZES = [500, 1000, 2000, 4000, 8000]


def trials(error, grid, seeds=6, noise=0.0, floor=0.0, rng=None):
    rng = rng or np.random.default_rng(0)
    floors = floor * rng.uniform(0.5, 1.5, seeds)
    return [
        (n, x, seed, floors[seed] + error(n, x) * (1 + noise * rng.normal()))
        for n in SIZES
        for x in grid(n)
        for seed in range(seeds)
    ]


def density_error(n, h):
    return h**4 + 1 / (n * h)


def widths(n):
    return 0.02 * 2.5 ** np.arange(6)


@pytest.mark.parametrize("floor", [0, 5])
def test_a_lopsided_valley_on_a_coarse_grid_gives_its_exact_minimum(floor):
    found = best_values(trials(density_error, widths, floor=floor))
    assert found.exponent.value == pytest.approx(-0.2, abs=1e-4)
    assert found.scale == pytest.approx(4**-0.2, rel=1e-3)
    for size in found.by_size:
        assert size.best.value == pytest.approx((4 * size.n) ** -0.2, rel=1e-3)
        if not floor:
            least = density_error(size.n, (4 * size.n) ** -0.2)
            assert size.least_error.value == pytest.approx(least, rel=1e-3)


def test_the_verdict_says_how_the_best_value_moves():
    shrinks = best_values(trials(density_error, widths, noise=0.05))
    assert [shrinks.verdict(e) for e in (-0.2, -0.4, -0.05)] == ["confirmed", "slower", "faster"]
    grows = best_values(trials(lambda n, w: w / n + 1 / w, lambda n: 2.0 ** np.arange(2, 10)))
    assert [grows.verdict(e) for e in (0.5, 0.7, 0.3)] == ["confirmed", "slower", "faster"]


def test_a_missing_trial_does_not_bring_its_seeds_floor_into_the_comparison():
    whole = trials(density_error, widths, floor=5)
    found = best_values(trial for index, trial in enumerate(whole) if index % 11)
    assert found.exponent.value == pytest.approx(-0.2, abs=1e-3)


@pytest.mark.parametrize(
    ("error", "minimum"),
    [(lambda n, x: 1 / x, "at_largest"), (lambda n, x: x / n, "at_smallest")],
)
def test_a_least_error_at_the_edge_gives_no_exponent(error, minimum):
    found = best_values(trials(error, widths, noise=0.01))
    assert {size.minimum for size in found.by_size} == {minimum}
    assert found.exponent is None and found.verdict(0.5) == "inconclusive"
    assert "value tried" in found.why_no_exponent


def test_a_plateau_gives_no_exponent():
    found = best_values(trials(lambda n, x: 1 + (x < 0.03), widths, noise=0.1))
    assert found.exponent is None and "do not clearly do worse" in found.why_no_exponent


def test_one_seed_shows_no_minimum():
    found = best_values(trials(density_error, widths, seeds=1))
    assert {size.minimum for size in found.by_size} == {"untested"}
    assert found.by_size[0].least_error.interval is None


@pytest.mark.parametrize(
    ("bad", "message"), [((500, 0.02, 0, 1.0), "given twice"), ((9, 1, 0, np.nan), "finite error")]
)
def test_a_bad_trial_is_named(bad, message):
    with pytest.raises(InputError, match=message):
        best_values([*trials(density_error, widths), bad])


@pytest.mark.slow
def test_the_interval_holds_the_exponent_and_is_no_wider_than_needed():
    rng = np.random.default_rng(1)
    runs = [best_values(trials(density_error, widths, noise=0.15, rng=rng)) for _ in range(60)]
    values, ends = zip(*((run.exponent.value, run.exponent.interval) for run in runs), strict=True)
    assert sum(low <= -0.2 <= high for low, high in ends) >= 54
    assert np.median(np.diff(ends)) / 2 < 3.5 * np.std(values)
