"""The target's stated facts, against direct sums, autograd and simulation."""

import itertools
import math
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from ratecalc.curves.slope import log_log_slope
from ratecalc.networks.experiment.targets import CosineTarget, noisy_sample

rng = np.random.default_rng


def target(r, d, B=1.0):
    return CosineTarget(r, d, B, rng(0))


def with_all_signs_positive(r, d, B=1.0):
    return CosineTarget(r, d, B, SimpleNamespace(choice=lambda signs, count: np.ones(count)))


def uniform(n, d):
    return torch.from_numpy(rng(1).random((n, d)))


def basis(g, points, which=slice(None)):
    k = np.array(list(itertools.product(range(g.side), repeat=g.d)))[which]
    waves = np.cos(math.pi * points.numpy()[:, None] * k) * np.where(k > 0, math.sqrt(2), 1)
    return waves.prod(2)


@pytest.mark.parametrize("d", range(1, 9))
def test_the_fast_contraction_equals_the_series(d):
    g, points = target(1.5, d), uniform(3, d)
    assert g(points).numpy() == pytest.approx(basis(g, points) @ g.coefficients)


def test_values_do_not_depend_on_what_was_asked_before():
    used, points = target(2, 3), uniform(1500, 3)
    for asked in (points, points[:1024], points[:700], points.float(), points.flip(0), points):
        values = used(asked)
        assert values.dtype == asked.dtype
        assert torch.equal(values, target(2, 3)(asked))
        values.zero_()


@pytest.mark.slow
@pytest.mark.parametrize(("r", "d", "B"), [(2, 3, 1), (0.5, 2, 1e-6), (20, 1, 1e6)])
def test_labels_are_bounded_and_have_the_stated_deviations(r, d, B):
    g = target(r, d, B)
    points, labels = noisy_sample(g, 20_000, rng(2))
    assert labels.abs().max() <= B
    assert float(g(points).std()) == pytest.approx(g.deviation, rel=0.03)
    assert float((labels - g(points)).std()) == pytest.approx(g.noise_deviation, rel=0.03)


def test_the_label_bound_is_attained_when_all_signs_agree():
    g = with_all_signs_positive(2, 3, B=4)
    peak = g(torch.zeros(1, 3, dtype=torch.float64)) + g.noise(10**5, rng(0)).max()
    assert float(peak) == pytest.approx(4, rel=1e-4)


@pytest.mark.slow
def test_the_holder_bound_holds_and_is_nearly_attained_when_all_signs_agree():
    def steepest(g, points):
        def value(x):
            return g.deviation * g.standardised(x[None])[0]

        hessians = (torch.autograd.functional.hessian(value, point) for point in points)
        return max(float(hessian.abs().max()) for hessian in hessians)

    g = target(2, 2)
    assert steepest(g, uniform(50, 2)) <= g.holder_bound
    g = with_all_signs_positive(2, 2)
    assert g.holder_bound / 2 <= steepest(g, torch.zeros(1, 2).double()) <= g.holder_bound


def test_the_holder_bound_holds_for_fractional_smoothness():
    g = with_all_signs_positive(0.5, 1)
    steps = torch.logspace(-5, 0, 200, dtype=torch.float64)
    quotients = (g(steps[:, None]) - g(0 * steps[:, None])).abs() / steps**0.5
    assert g.holder_bound / 10 <= quotients.max() <= g.holder_bound


@pytest.mark.slow
@pytest.mark.parametrize("r", [0.5, 0.75])
def test_the_target_is_no_smoother_than_it_says(r):
    g, points = target(r, 1), 0.9 * uniform(4000, 1)
    steps = [0.004, 0.008, 0.016, 0.032]
    increments = [float((g(points + step) - g(points)).square().mean().sqrt()) for step in steps]
    assert log_log_slope(steps, increments) == pytest.approx(r, abs=0.06)


@pytest.mark.parametrize(("r", "d"), [(1, 1), (2, 1), (1, 2), (2, 3), (3, 3)])
def test_the_oracle_learns_at_the_minimax_rate(r, d):
    g, sizes = target(r, d), [2**12, 2**15, 2**18]
    slope = log_log_slope(sizes, [g.oracle_risk(n) for n in sizes])
    assert slope == pytest.approx(-2 * r / (2 * r + d), abs=0.025)


@pytest.mark.slow
def test_the_oracle_risk_is_that_of_least_squares_on_the_large_coefficients():
    g, n, risks = target(1, 1), 1000, []
    large = g.coefficients**2 > g.noise_deviation**2 / n
    for seed in range(20):
        points, labels = noisy_sample(g, n, rng(seed))
        estimate = np.zeros_like(g.coefficients)
        estimate[large] = np.linalg.lstsq(basis(g, points, large), labels, rcond=None)[0]
        risks.append(2 * np.square(estimate - g.coefficients).sum())
    assert np.mean(risks) == pytest.approx(g.oracle_risk(n), rel=0.15)


def test_a_larger_sample_extends_a_smaller_one():
    small, large = (noisy_sample(target(2, 3), n, rng(3)) for n in (100, 3000))
    assert torch.equal(small.points, large.points[:100])
    assert torch.allclose(small.labels, large.labels[:100], atol=1e-6)
