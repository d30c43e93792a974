"""The fitted laws, against scipy and against validate's own statistics."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from ratecalc import InputError, Undecided
from ratecalc.curves.law import fit_floor, fit_power
from ratecalc.curves.slope import fit_slope

pytestmark = pytest.mark.filterwarnings("error")
SIZES = 256 * 2.0 ** np.arange(8)
N, SEEDS = np.tile(SIZES, 5), np.repeat(range(5), 8)


def noisy(errors, noise=0.03, seed=0):
    return errors * np.random.default_rng(seed).lognormal(0, noise, len(errors))


def test_seeds_give_the_interval_of_validate():
    errors = noisy(N**-0.5, 0.2)
    slope, expected = fit_power(N, errors, SEEDS).slope, fit_slope(SIZES, errors.reshape(5, 8))
    assert (slope.value, *slope.interval) == pytest.approx((expected.estimate, *expected.interval))


def test_a_single_curve_of_independent_runs_gives_the_regression_interval():
    errors = noisy(SIZES**-0.5)
    line = stats.linregress(np.log(SIZES), np.log(errors))
    expected = stats.t.interval(0.95, 6, line.slope, line.stderr)
    assert fit_power(SIZES, errors, range(8)).slope.interval == pytest.approx(expected)


def test_independent_repeats_give_the_jackknife_interval():
    x, y = np.log(N), np.log(noisy(N**-0.5))
    slopes = [np.polyfit(np.delete(x, i), np.delete(y, i), 1)[0] for i in range(40)]
    expected = stats.t.interval(0.95, 38, np.polyfit(x, y, 1)[0], np.std(slopes) * 39**0.5)
    assert fit_power(N, np.exp(y), range(40)).slope.interval == pytest.approx(expected)


@pytest.mark.parametrize("repeats", [1, 4])
@pytest.mark.slow
def test_nested_samples_without_seeds_are_covered(repeats):
    """The noise at n is the standardised mean of a stream's first n draws."""
    rng, sizes, hits = np.random.default_rng(0), np.tile(SIZES, repeats), np.zeros(2)
    for _ in range(400):
        sums = np.cumsum(rng.normal(0, np.diff(SIZES, prepend=0) ** 0.5, (repeats, 8)), axis=1)
        errors = np.exp(0.1 * sums.ravel() / sizes**0.5) / sizes
        for index, seeds in enumerate((None, range(len(sizes)))):
            low, high = fit_power(sizes, errors, seeds).slope.interval
            hits[index] += (low <= -1 <= high) / 400
    assert 0.925 < hits[0] < 0.975 and hits[1] < 0.9


def test_a_seed_that_stops_early_does_not_tilt_the_curve():
    kept = (SEEDS < 3) | (N < 3000)
    errors = (1 + SEEDS) * (0.02 + N**-0.5)
    assert fit_power(N[kept], ((1 + SEEDS) / N)[kept], SEEDS[kept]).slope.value == pytest.approx(-1)
    assert fit_floor(N[kept], errors[kept], SEEDS[kept]).slope.value == pytest.approx(-0.5, 1e-5)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.floats(-1.2, -0.3), st.floats(0.05, 3), st.integers(-200, 200), st.sampled_from([0, 1]))
@pytest.mark.slow
def test_an_exact_law_is_recovered_in_any_unit(power, share, exponent, log_power):
    def excess(n):
        return 10.0**exponent * n**power * np.log(n) ** log_power

    floor = share * excess(SIZES[-1])
    errors = floor + excess(SIZES)
    for law in (
        fit_floor(N, np.tile(errors, 5), SEEDS, log_power=log_power),
        fit_power(SIZES, errors, floor=floor, log_power=log_power),
    ):
        assert (law.slope.value, law.floor.value / floor) == pytest.approx((power, 1), 1e-4)
        assert law.error_at(1e6).value / (floor + excess(1e6)) == pytest.approx(1, 1e-4)
        assert law.size_for(floor + excess(1e5)).value == pytest.approx(1e5, 1e-3)


@pytest.mark.parametrize("floor", [0.002, 0.02, 0.1])
def test_the_ends_of_floor_intervals_raise_the_squares_as_the_f_test_allows(floor):
    errors = noisy(floor + 2 * SIZES**-0.5, 0.01)

    def least(model, start):
        fit = optimize.least_squares(
            lambda p: np.log(model(*p) / errors), start, x_scale=np.abs(start), gtol=1e-14
        )
        return 2 * fit.cost, fit.x

    law = fit_floor(SIZES, errors, range(8))
    best, (f, c, s) = least(lambda f, c, s: f + c * SIZES**s, [floor, 2, -0.5])
    assert (law.floor.value, law.slope.value) == pytest.approx((f, s), 1e-4)
    ends = [least(lambda f, c, s=e: f + c * SIZES**s, [f, c]) for e in law.slope.interval]
    ends += [least(lambda c, s, f=e: f + c * SIZES**s, [c, s]) for e in law.floor.interval]
    ends += [
        least(lambda c, s, e=e: e + c * (SIZES**s - 1e6**s), [c, s])
        for e in law.error_at(1e6).interval
    ]
    ratios = [(squares / best - 1) * 5 for squares, _ in ends]
    assert ratios == pytest.approx([stats.f.ppf(0.95, 1, 5)] * 6, 0.03)


def test_the_size_for_a_target_inverts_the_error_at_a_size():
    law = fit_power(N, noisy(N**-0.5, 0.2), SEEDS)
    size = law.size_for(1e-4)
    low, high = size.interval
    ends = law.error_at(low).interval[0], law.fitted(size.value), law.error_at(high).interval[1]
    assert ends == pytest.approx([1e-4] * 3)


def test_targets_out_of_reach_are_infinite():
    errors = noisy(0.02 + 2 * SIZES**-0.5)
    law = fit_floor(SIZES, errors)
    assert law.size_for(0.001).interval == (math.inf, math.inf)
    assert law.size_for(law.floor.value * 1.01).interval[1] == math.inf
    assert law.size_for(9).value == SIZES[0]
    assert fit_power(SIZES, SIZES**-0.001).size_for(1e-9).value == math.inf
    assert fit_power(SIZES, SIZES**9).error_at(1e200).value == math.inf


def test_a_floor_is_never_negative_and_a_sudden_one_leaves_the_slope_open():
    assert fit_floor(SIZES, SIZES**-0.5 - 0.002).floor.value == 0
    sudden = fit_floor(N, noisy(np.where(SIZES[0] == N, 3.0, 1.0)), SEEDS)
    assert sudden.slope.interval[0] == -math.inf
    assert sudden.floor.value == pytest.approx(1, 0.02)


def test_as_many_points_as_parameters_give_no_interval():
    assert fit_power([1, 4], [2, 1]).size_for(0.5).interval is None
    law = fit_floor([1, 4, 16], [3, 2, 1.5])
    assert (law.floor.value, law.floor.interval) == (pytest.approx(1), None)


def test_a_curve_that_does_not_fall_has_no_floor_and_no_target():
    for errors in (np.ones(8), SIZES**0.1):
        with pytest.raises(Undecided, match="does not clearly fall"):
            fit_floor(SIZES, errors)
        with pytest.raises(Undecided, match="does not clearly fall"):
            fit_power(SIZES, errors).size_for(0.1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fit_power([1, 2], [1]), "shape"),
        (lambda: fit_power([1, 2], [1, 0]), "errors must be above 0"),
        (lambda: fit_power([2, 2], [1, 2]), "2 different sizes"),
        (lambda: fit_power([1, 2], [2, 1], log_power=1), "above 1"),
        (lambda: fit_power([1, 2], [2, 1], floor=1), "not above the floor"),
        (lambda: fit_floor([1, 2], [2, 1]), "3 different sizes"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
