import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import ratecalc
from ratecalc import InputError
from ratecalc.curves.slope import Slope, fit_slope, judge, log_log_slope, seeds_to_settle

SIZES = 512 * 2 ** np.arange(7)


def slope_with(estimate, margin, seeds=8):
    pattern = np.linspace(-1, 1, seeds)
    unit = stats.t.ppf(0.975, seeds - 1) * stats.sem(pattern)
    return Slope(tuple(estimate + margin * pattern / unit))


@settings(derandomize=True, deadline=None)
@given(st.floats(-3, 3), st.floats(1e-6, 1e6))
def test_a_power_law_gives_its_power(power, constant):
    assert log_log_slope(SIZES, constant * SIZES**power) == pytest.approx(power, abs=1e-9)


def test_slope_and_interval_agree_with_numpy_and_scipy():
    errors = SIZES**-0.5 * np.random.default_rng(0).lognormal(0, 0.3, (5, len(SIZES)))
    by_seed = np.polyfit(np.log(SIZES), np.log(errors).T, 1)[0]
    slope = fit_slope(SIZES, errors)
    assert slope.estimate == pytest.approx(by_seed.mean())
    assert slope.interval == pytest.approx(stats.ttest_1samp(by_seed, 0).confidence_interval())


NOISES = {
    "independent": lambda rng, shape: rng.normal(0, 0.2, shape),
    "nested": lambda rng, shape: rng.normal(0, 0.2, shape).cumsum(1),
    "shrinking": lambda rng, shape: rng.normal(0, 8, shape) / np.sqrt(SIZES),
    "skewed": lambda rng, shape: np.log(rng.chisquare(6, shape)),
}


@pytest.mark.parametrize("seeds", [2, 8])
@pytest.mark.parametrize("noise", NOISES)
def test_the_interval_covers_95_percent_of_simulated_curves(noise, seeds):
    rng = np.random.default_rng(1)
    covered = 0
    for _ in range(2000):
        errors = SIZES**-0.6 * np.exp(NOISES[noise](rng, (seeds, len(SIZES))))
        low, high = fit_slope(SIZES.tolist(), errors.tolist()).interval
        covered += low <= -0.6 <= high
    assert 0.93 <= covered / 2000 <= 0.97


@pytest.mark.parametrize(
    ("estimate", "margin", "verdict"),
    [
        (-0.5, 0.09, "confirmed"),
        (-0.44, 0.03, "confirmed"),  # It excludes the prediction, but is close enough.
        (-0.56, 0.03, "confirmed"),
        (-0.5, 0.11, "inconclusive"),
        (-0.42, 0.03, "inconclusive"),
        (-0.2, 0.31, "inconclusive"),
        (-0.39, 0.05, "slower"),
        (-0.61, 0.05, "faster"),
    ],
)
def test_verdicts(estimate, margin, verdict):
    assert judge(slope_with(estimate, margin), predicted=-0.5) == verdict


@pytest.mark.parametrize(("estimate", "room"), [(-0.46, 0.06), (-0.3, 0.2)])
def test_the_advised_seeds_are_the_fewest_that_settle_it(estimate, room):
    slope = slope_with(estimate, 0.3)
    seeds = seeds_to_settle(slope, -0.5)
    deviation = np.std(slope.by_seed, ddof=1)
    enough, too_few = (stats.t.ppf(0.975, k - 1) * deviation / k**0.5 for k in (seeds, seeds - 1))
    assert enough <= room < too_few


def test_no_number_of_seeds_settles_an_estimate_on_the_boundary():
    assert seeds_to_settle(slope_with(-0.4001, 0.05), -0.5) is None


@pytest.mark.parametrize(
    ("sizes", "curves", "cause"),
    [
        ([1, 2], [[1, 1]], "2 seeds"),
        ([2, 2], [[1, 1], [1, 1]], "different sizes"),
        ([1, 2], [[1, 0], [1, 1]], "above 0"),
        ([1, 2], [[1, math.nan], [1, 1]], "finite"),
        ([1, 2], [[1], [1]], "2 sizes but 1 errors"),
    ],
)
def test_curves_without_a_slope_are_refused(sizes, curves, cause):
    with pytest.raises(InputError, match=cause):
        fit_slope(sizes, curves)


@pytest.mark.parametrize(
    ("power", "verdict", "excluded"),
    [(-0.5, "confirmed", False), (-0.55, "confirmed", True), (-0.7, "faster", True)],
)
def test_an_interval_that_excludes_the_prediction_is_reported(power, verdict, excluded):
    sizes = [10**k for k in range(1, 7)]
    result = ratecalc.slope({"n": sizes, "error": [n**power for n in sizes]}, expect="n^(-1/2)")
    content = result.to_json()
    assert (content["verdict"], content["excludes_prediction"]) == (verdict, excluded)
    assert ("excludes the expected slope" in " ".join(str(result).split())) == excluded
