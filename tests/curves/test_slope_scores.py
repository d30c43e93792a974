"""Scores rise to a ceiling, costs grow without one, and no forecast passes a limit."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, stats

import ratecalc

pytestmark = pytest.mark.filterwarnings("error")
CASES = Path(__file__).parents[1] / "cases/curves"
N = 100 * 2.0 ** np.arange(7)
AUC = 0.95 - 2.5 * N**-0.5


def test_a_score_is_fitted_by_its_gap_to_the_ceiling(run_json):
    found = run_json(f"slope {CASES}/score.csv --expect n^-0.5 --at-x 1e6 --target-error 0.93")
    assert (found["slope"], found["ceiling"]["value"]) == pytest.approx((-0.5, 0.95), 1e-3)
    assert found["local_slopes"] == pytest.approx([-0.5] * 5, 1e-2)
    assert found["at"]["value"] == pytest.approx(0.95 - 2.5e-3, 1e-4)
    assert found["target"]["value"] == pytest.approx((2.5 / 0.02) ** 2, 0.01)
    assert found["verdict"] == "confirmed"


@pytest.mark.parametrize(
    ("name", "unit", "shift"),
    [
        ("val_acc", 1, 0),
        ("Accuracy (%)", 100, 0),
        ("R^2", 6, -4.75),
        ("neg_mean_squared_error", 1, -1),
        ("reward", 1000, 0),
        ("Value", 1, 0),
        ("forest", 100, 0),
    ],
)
def test_scores_are_known_by_name_or_by_their_course(name, unit, shift):
    (curve,) = ratecalc.slope({"m": N, name: unit * AUC + shift}, at_x=1e12).curves
    ceiling = unit * 0.95 + shift
    assert (curve.slope, curve.ceiling.value) == pytest.approx((-0.5, ceiling), 1e-3)
    assert curve.error_at.value < curve.ceiling.value


@pytest.mark.parametrize("unit", [1, 100])
@pytest.mark.parametrize("midway", [50, 150, 600])
def test_an_unnamed_accuracy_with_a_slow_start_stays_below_its_limit(midway, unit):
    steps = np.arange(10, 3000, 10)
    scores = (
        0.1 + 0.82 / (1 + (midway / steps) ** 2) + np.random.default_rng(0).normal(0, 0.01, 299)
    )
    result = ratecalc.slope({"Step": steps, "Value": unit * scores}, at_x=1e7)
    assert result.curves[0].error_at.interval[1] <= unit and "unsafe" in str(result)


def test_cells_with_a_percent_sign():
    result = ratecalc.slope({"n": N, "right": [f"{each:.4%}" for each in AUC]})
    assert result.curves[0].ceiling.value == pytest.approx(95, 1e-4)


@pytest.mark.parametrize(
    ("name", "power", "scale"),
    [
        ("regret", 0.5, 1),
        ("runtime", 0.1, 0.1),
        ("cumulative reward", 0.2, 1),
        ("reward", 1, 1),
        ("Value", 1 / 3, 0.01),
        ("Value", 0.1, 0.2),
    ],
)
def test_what_grows_as_a_power_keeps_its_plain_slope(name, power, scale):
    result = ratecalc.slope({"T": N, name: scale * N**power}, tail=4, at_x=1e9)
    (curve,) = result.curves
    assert (curve.slope, curve.error_at.value) == pytest.approx((power, scale * 1e9**power))
    assert (curve.ceiling, curve.fitted_x) == (None, tuple(N[-4:]))


def test_the_ceiling_can_be_given_asked_for_or_declined():
    assert ratecalc.slope({"n": N, "auc": AUC}, ceiling=0.95).slope == pytest.approx(-0.5)
    rising = ratecalc.slope({"n": N, "loss": AUC})
    assert "--ceiling fit" in rising.to_json()["warnings"][-1]
    assert "`ceiling='fit'`" in rising.warnings[-1]
    assert ratecalc.slope({"n": N, "loss": AUC}, ceiling="fit").slope == pytest.approx(-0.5, 1e-4)
    plain = np.polyfit(np.log(N), np.log(AUC), 1)[0]
    assert ratecalc.slope({"n": N, "auc": AUC}, ceiling="none").slope == pytest.approx(plain)


def test_the_fit_and_the_ceilings_interval_agree_with_scipy():
    scores = AUC + np.random.default_rng(0).normal(0, 0.003, len(N))
    top = 1 + np.mean(1 - scores)

    def least(model, start):
        fit = optimize.least_squares(lambda p: np.log((top - model(*p)) / (top - scores)), start)
        return 2 * fit.cost, fit.x

    (curve,) = ratecalc.slope({"n": N, "auc": scores}).curves
    best, (ceiling, c, s) = least(lambda a, c, s: a - c * N**s, [0.95, 2.5, -0.5])
    assert (curve.ceiling.value, curve.slope) == pytest.approx((ceiling, s), 1e-3)
    ends = [least(lambda c, s, a=a: a - c * N**s, [c, s])[0] for a in curve.ceiling.interval]
    allowance = curve.law.spread.allowance(np.array([0, 0, 1]))
    assert [squares - best for squares in ends] == pytest.approx([allowance] * 2, 0.05)
    assert allowance / best * 4 > stats.f.ppf(0.95, 1, 4)


@pytest.mark.parametrize("unit", [1, 100])
@pytest.mark.parametrize(
    "scores",
    [
        0.2 + 0.08 * np.log(N),
        0.3 * N**0.13,
        np.minimum(1.02 - 2.5 * N**-0.5, 1),
        AUC[[0, 2, 1, 4, 3, 6, 5]],
    ],
    ids=["logarithm", "power", "perfect", "noisy"],
)
def test_no_forecast_passes_the_natural_limit(scores, unit):
    (curve,) = ratecalc.slope(
        {"n": N, "acc": unit * scores}, at_x=1e30, target_error=1.1 * unit
    ).curves
    assert curve.error_at.value <= curve.ceiling.value <= unit
    assert max(*curve.error_at.interval, *curve.ceiling.interval) <= unit
    assert curve.x_for_target.value == math.inf


def test_no_forecast_before_the_data_leaves_the_scores_range():
    for scores in (AUC, 0.99 * (N / 100) ** -0.05):
        result = ratecalc.slope({"n": N, "accuracy": scores}, at_x=1)
        assert result.curves[0].error_at is None and "leaves the range" in str(result)


@pytest.mark.slow
def test_each_method_has_its_own_ceiling_and_a_flat_one_has_none(typeset):
    flat = 0.5 + 0.001 * (-1) ** np.arange(7)
    data = {"n": N, "forest": AUC, "ridge": 0.8 - N**-0.3, "chance": flat}
    result = ratecalc.slope(data, expect="n^(-1/2)", at_x=1e5, target_error=0.9)
    forest, ridge, chance = result.curves
    assert (forest.ceiling.value, ridge.ceiling.value) == pytest.approx((0.95, 0.8), 1e-4)
    assert [curve.verdict for curve in result.curves] == ["confirmed", "slower", "inconclusive"]
    assert (chance.slope, chance.error_at, ridge.x_for_target.value) == (None, None, math.inf)
    assert "NaN" not in result.render("json")
    drawn = np.concatenate([line.get_ydata() for line in result.figure().axes[0].lines])
    assert drawn.max() == pytest.approx(0.95, 1e-4)
    typeset(result.render("latex", explain=True, standalone=True))


def test_a_long_table_may_hold_a_loss_and_a_score():
    data = {"step": [*N, *N], "metric": ["loss"] * 7 + ["acc"] * 7, "value": [*1 / N, *AUC]}
    assert [c.slope for c in ratecalc.slope(data).curves] == pytest.approx([-1, -0.5], 1e-4)


@pytest.mark.slow
def test_intervals_cover_the_slope_and_the_ceiling():
    rng, hits, trials = np.random.default_rng(0), np.zeros(2, int), 80
    for _ in range(trials):
        scores = AUC + rng.normal(0, 0.004, (4, 7)).cumsum(axis=1)[:, ::-1]
        data = {"n": np.tile(N, 4), "seed": np.repeat(range(4), 7), "auc": scores.ravel()}
        (curve,) = ratecalc.slope(data).curves
        found = (curve.interval, -0.5), (curve.ceiling.interval, 0.95)
        hits += [low < truth < high for (low, high), truth in found]
    assert all(stats.binomtest(each, trials, 0.95, "less").pvalue > 0.01 for each in hits)


@pytest.mark.parametrize("floor", [0.02, 1.7])
def test_an_error_is_not_forecast_below_a_floor_that_the_data_show(floor):
    data = {"n": N, "loss": floor + 2 * N**-0.5}
    (curve,) = ratecalc.slope(data, at_x=1e8, target_error=0.9 * floor).curves
    assert curve.error_at.value == pytest.approx(floor + 2e-4, 1e-4)
    assert curve.x_for_target.value == math.inf
    assert ratecalc.slope(data, at_x=1e8, floor=0).curves[0].error_at.value < floor
