"""What `slope` finds in curves whose law is known."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import ratecalc
from ratecalc.curves.bend import BENT
from ratecalc.curves.law import fit_power

pytestmark = pytest.mark.filterwarnings("error")
CASES = Path(__file__).parents[1] / "cases/curves"
N = 128 * 2.0 ** np.arange(8)


def runs(law, seeds=5, noise=0.03, seed=0, sizes=N):
    n = np.tile(sizes, seeds)
    errors = law(n) * np.random.default_rng(seed).lognormal(0, noise, len(n))
    return {"n": n, "seed": np.repeat(range(seeds), len(sizes)), "error": errors}


def warns(result, text):
    return any(text in warning for warning in result.warnings)


def test_repeated_seeds_give_students_interval_on_one_slope_a_seed():
    n, seed, error = np.loadtxt(CASES / "seeds.csv", delimiter=",", skiprows=1).T
    slopes = [np.polyfit(np.log(n[seed == s]), np.log(error[seed == s]), 1)[0] for s in range(5)]
    result = ratecalc.slope(CASES / "seeds.csv", expect="n^(-0.6)")
    assert result.interval == pytest.approx(
        stats.t.interval(0.95, 4, np.mean(slopes), stats.sem(slopes))
    )
    assert result.interval[0] < -0.6 < result.interval[1]
    assert (result.verdict, result.warnings) == ("confirmed", ())


def test_a_floor_is_a_bend_until_it_is_fitted_or_given():
    assert warns(ratecalc.slope(CASES / "floor.csv"), "no power law: it flattens")
    fitted = ratecalc.slope(CASES / "floor.csv", floor="fit", target_error=0.021)
    (curve,) = fitted.curves
    assert (fitted.slope, curve.floor.value) == pytest.approx((-0.5, 0.02), 1e-3)
    assert curve.x_for_target.value == pytest.approx((2 / 0.001) ** 2, 0.01)
    assert not fitted.warnings
    assert ratecalc.slope(CASES / "floor.csv", floor=0.02).slope == pytest.approx(-0.5, 1e-3)
    below = ratecalc.slope(CASES / "floor.csv", floor="fit", target_error=0.01)
    assert below.curves[0].x_for_target.value == math.inf
    assert warns(below, "not above the floor") and "out of reach" in str(below)


@pytest.mark.slow
def test_above_a_known_floor_a_single_curves_interval_allows_for_magnified_noise():
    rng, n = np.random.default_rng(0), 128 * 4.0 ** np.arange(6)
    tables = ((0.02 + 2 * n**-0.5) * rng.lognormal(0, 0.01, 6) for _ in range(400))
    laws = [fit_power(n, errors, range(6), floor=0.02) for errors in tables]
    assert np.mean([law.slope.interval[0] < -0.5 < law.slope.interval[1] for law in laws]) > 0.92


def test_unnamed_seeds_in_one_order_at_each_size_are_found():
    n, rng = np.repeat(100 * 2.0 ** np.arange(8), 5), np.random.default_rng(1)
    own = rng.lognormal(0, 0.05, 40) / n
    nested = {"n": n, "error": own * np.tile(rng.lognormal(0, 0.2, 5), 8)}
    named = ratecalc.slope(nested | {"seed": np.tile(range(5), 8)})
    assert ratecalc.slope(nested).interval == pytest.approx(named.interval)
    declared = ratecalc.slope({"n": n, "error": own}, seed_column="none")
    assert ratecalc.slope({"n": n, "error": own}).interval == declared.interval
    ranked = ratecalc.slope({"n": n, "error": np.sort(own.reshape(8, 5)).ravel()})
    assert ranked.to_json()["interval_from"] == "repeats"
    assert np.ptp(ranked.interval) > np.ptp(declared.interval)


def test_fitting_a_floor_that_is_absent_does_not_narrow_the_interval():
    """The seeds differ only in their slopes, and each curve steepens a little."""
    data = runs(lambda n: n**-0.5 * np.exp(-0.002 * np.log(n / 1448) ** 2), noise=0.001)
    data["error"] *= (data["n"] / 1448) ** (0.02 * (data["seed"] - 2))
    plain, fitted = ratecalc.slope(data), ratecalc.slope(data, floor="fit")
    assert fitted.curves[0].floor.value == 0
    assert fitted.interval[0] < plain.interval[0] + 1e-3
    assert fitted.interval[1] > plain.interval[1] - 1e-3


def test_a_late_regime_shows_in_the_local_slopes_and_the_tail():
    whole = ratecalc.slope(CASES / "late-regime.csv", expect="h^2")
    assert warns(whole, "it steepens") and whole.verdict == "inconclusive"
    assert whole.local_slopes[-1] == pytest.approx(2, 1e-3)
    tail = ratecalc.slope(
        CASES / "late-regime.csv", expect="h^2", tail=5, target_error=5e-8, at_x=1e-4
    )
    (curve,) = tail.curves
    assert (tail.slope, tail.verdict) == (pytest.approx(2, 0.01), "confirmed")
    assert (curve.x_for_target.value, curve.error_at.value) == pytest.approx((1e-4, 5e-8), 0.05)
    assert curve.x_for_target.interval[0] < curve.x_for_target.value
    assert curve.times_past(1e-4) == pytest.approx(2**-8 / 1e-4)


@pytest.mark.parametrize(
    ("expect", "verdict"),
    [
        ("1/sqrt(n)", "confirmed"),
        ("C sqrt(d/n)", "confirmed"),
        ("1/n + 1/sqrt(n)", "confirmed"),
        ("n^(-1/3)", "faster"),
        ("1/n", "slower"),
        ("n^(-0.595)", "inconclusive"),
    ],
)
def test_verdicts(expect, verdict):
    assert ratecalc.slope(runs(lambda n: n**-0.5), expect=expect).verdict == verdict


def test_where_x_shrinks_a_lower_order_is_slower():
    data = {"width": 1 / N, "error": 1 / N}
    assert ratecalc.slope(data, expect="h^2").verdict == "slower"
    assert ratecalc.slope(data, expect="sqrt(h)").verdict == "faster"


def test_a_bent_curve_is_never_confirmed_by_its_average_slope():
    data = runs(lambda n: np.minimum((n / 1448) ** -0.3, (n / 1448) ** -0.7))
    result = ratecalc.slope(data, expect="n^(-1/2)", target_error=1e-3)
    assert result.slope == pytest.approx(-0.5, abs=0.02)
    assert result.verdict == "inconclusive"
    assert "past the data, and unsafe" in str(result)


def test_a_known_log_factor_is_divided_out_and_a_verdict_that_needs_it_says_so():
    data = runs(lambda n: n**-0.5 * np.log(n) ** 2, noise=0)
    assert ratecalc.slope(data, log_power=2).slope == pytest.approx(-0.5)
    result = ratecalc.slope(data, expect="log(n)^2/sqrt(n)")
    assert result.verdict == "confirmed" and warns(result, "rests on the log factor")
    assert "left in, it would be: slower" in " ".join(str(result).split())
    mesh = {"h": 1 / N, "error": N**-2 * np.log(N)}
    assert ratecalc.slope(mesh, expect="h^2 log(1/h)").slope == pytest.approx(2)


def test_a_regret_may_rise():
    data = runs(np.sqrt)
    assert warns(ratecalc.slope(data), "is it a score")
    result = ratecalc.slope(data, expect="sqrt(n)")
    assert (result.verdict, result.warnings) == ("confirmed", ())
    assert "faster. The error grows less than expected" in str(ratecalc.slope(data, expect="n"))


def test_a_target_within_the_floors_interval_is_not_called_out_of_reach():
    data = runs(lambda n: 0.02 + 2 * n**-0.5)
    floor = ratecalc.slope(data, floor="fit").curves[0].floor
    result = ratecalc.slope(data, floor="fit", target_error=(floor.interval[0] + floor.value) / 2)
    assert warns(result, "the floor may lie above") and "may be out of reach" in str(result)


def test_too_little_data_is_called_so():
    short = ratecalc.slope({"n": [10, 12, 14, 16, 18], "error": [1 / n for n in range(10, 20, 2)]})
    assert warns(short, "range is too short") and "the range is short" in str(short)
    two = ratecalc.slope({"n": [10, 1000], "error": [1, 0.1]}, expect="n^(-1/2)")
    assert (two.slope, two.interval, two.verdict) == (pytest.approx(-0.5), None, "inconclusive")


def test_dependent_points_of_a_long_curve_are_noticed():
    steps, noise = np.arange(100, 1100), np.random.default_rng(0).normal(0, 0.03, 1009)
    for errors, is_dependent in (
        (noise[:1000], False),
        (np.convolve(noise, [0.1] * 10, "valid"), True),
    ):
        data = {"step": steps, "loss": np.exp(errors) / steps}
        result = ratecalc.slope(data, seed_column="none")
        assert warns(result, "not independent") == is_dependent
        assert np.ptp(ratecalc.slope(data).interval) > (1 + is_dependent) * np.ptp(result.interval)


def test_a_seed_that_stops_early_bends_no_local_slope():
    data = runs(lambda n: 1 / n, noise=0)
    data["error"] *= 1 + data["seed"]
    kept = (data["seed"] < 3) | (data["n"] < 3000)
    result = ratecalc.slope({name: column[kept] for name, column in data.items()})
    assert result.local_slopes == pytest.approx([-1] * 7)
    assert warns(result, "6 of the 40 pairs")


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 999), st.floats(-3, -0.2), st.integers(-50, 50), st.integers(-50, 50))
@pytest.mark.slow
def test_order_units_and_direction_do_not_matter(seed, power, x_unit, error_unit):
    data = runs(lambda n: n**power, seed=seed)
    order = np.random.default_rng(seed).permutation(40)
    mirrored = {
        "error": data["error"][order] * 10.0**error_unit,
        "seed": data["seed"][order],
        "h": 10.0**x_unit / data["n"][order],
    }
    first, second = ratecalc.slope(data), ratecalc.slope(mirrored)
    assert [-end for end in second.interval[::-1]] == pytest.approx(first.interval)
    assert [-slope for slope in second.local_slopes] == pytest.approx(first.local_slopes)
    assert second.curves[0].shape == first.curves[0].shape


@pytest.mark.slow
def test_nested_samples_are_covered_and_seldom_raise_a_false_alarm():
    """The error is a mean over the first n points of one stream, as a nested experiment has."""
    rng, sizes, hits, alarms = np.random.default_rng(0), N[:6].astype(int) // 8, 0, 0
    for _ in range(300):
        sums = rng.normal(size=(4, 20, sizes[-1])).cumsum(axis=2)[:, :, sizes - 1]
        data = runs(np.ones_like, 4, sizes=sizes)
        data["error"] = np.mean((sums / sizes) ** 2, axis=1).ravel()
        (curve,) = ratecalc.slope(data).curves
        hits += curve.interval[0] < -1 < curve.interval[1]
        alarms += curve.shape in BENT
    assert stats.binomtest(hits, 300, 0.95).pvalue > 0.01
    assert stats.binomtest(alarms, 300, 0.05, "greater").pvalue > 0.01
