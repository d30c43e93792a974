"""The problem of `validate --beta`: its exponents by simulation, and what a sweep makes of them."""

from fractions import Fraction

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

import ratecalc
from ratecalc.networks.experiment.targets import BoundaryTarget, OwnTarget, noisy_sample
from ratecalc.networks.prediction import predict_boundary_rate
from ratecalc.networks.training.hinges import BOUNDARY_HINGES
from ratecalc.networks.training.samples import LabelledSample

rng = np.random.default_rng
HINGE = BOUNDARY_HINGES["difference"]
BETAS = [Fraction(1, 10), Fraction(1, 3), Fraction(2, 3), Fraction(9, 10)]
SMALL = {"seeds": 2, "sizes": [32, 64], "jobs": 1, "progress": False}


def problem(beta, B=1.0):
    """The target, and each point's height above the boundary in units of its deviation."""
    g = OwnTarget(lambda x: x[:, 0] * x[:, 1], 2, B)

    def heights(points):
        return ((points[:, -1] - 0.5) * 4 * B - g(points[:, :-1])) / g.deviation

    return BoundaryTarget(g, beta, B), heights


def distance_of(classes):
    return lambda x, x_prime: (classes(x) - classes(x_prime)).abs()


def excess_of_a_shift(target, heights, shift):
    points, weights = target.weighted_points(2**13, rng(2))
    rule = distance_of(lambda x: (heights(x) - shift).sign())
    test = LabelledSample(points, target(points))
    return HINGE.excess_risk(rule, test, target.noise_reach, weights)


def power(sizes, values):
    return np.polyfit(np.log(sizes), np.log(values), 1)[0]


@pytest.mark.parametrize(("beta", "B"), list(zip(BETAS, [1, 1e-6, 1e6, 1], strict=True)))
def test_simulated_classes_have_the_noise_exponent_of_beta(beta, B):
    target, _ = problem(beta, B)
    points, labels = noisy_sample(target, 40_000, rng(1))
    assert 0 <= points.min() < points.max() <= 1 and labels.abs().max() <= B
    means, theta = (target(points) / target.noise_reach).numpy(), float(beta / (1 - beta))
    for group in np.array_split(means.argsort(), 8):
        assert labels[group].sign().mean() == pytest.approx(means[group].mean(), abs=0.05)
    for share in 0.4, 0.6, 0.9:
        assert np.mean(abs(means) <= share ** (1 / theta)) == pytest.approx(share, abs=0.01)
        # A pair's mean sign is a product, which brings a log.
        pairs = np.mean(abs(means * np.roll(means, 1)) <= share ** (1 / theta))
        assert pairs == pytest.approx(share * (1 - np.log(share)), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("beta", [*BETAS, Fraction(1)])
def test_a_misplaced_boundary_shows_beta_and_the_approximation_exponent(beta):
    target, heights = problem(beta)
    shifts, points = [0.03, 0.08, 0.2], target.points(2**19, rng(3))
    risks = [excess_of_a_shift(target, heights, shift) for shift in shifts]
    v = heights(points)
    # A pair's squared excess loss is 4 where just one point has the wrong class, and otherwise 0.
    wrong = [float(((v > 0) & (v < shift)).double().mean()) for shift in shifts]
    assert power(risks, wrong) == pytest.approx(float(beta), abs=0.07)

    r, d = Fraction(2), 2
    s, b = r / d * power(shifts, risks), float(beta)  # The boundary is found within W^(-r/d).
    prediction = predict_boundary_rate(r, d, beta)
    assert float(prediction.power) == pytest.approx(-s / (1 + s * (2 - b)), abs=0.02)
    assert float(prediction.size_power) == pytest.approx(1 / (1 + s * (2 - b)), abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("beta", BETAS[1:3])
def test_the_weighted_excess_risk_is_the_hinge_above_the_bayes_rule_on_noisy_labels(beta):
    target, heights = problem(beta)
    sample = noisy_sample(target, 2**15, rng(1))
    losses = []
    for shift in 0.5, 0:
        classes = (heights(sample.points) - shift).sign()
        rule = distance_of(lambda x: x[:, 0])
        losses.append(HINGE.risk(rule, LabelledSample(classes[:, None], sample.labels)))
    assert excess_of_a_shift(target, heights, 0.5) == pytest.approx(
        losses[0] - losses[1], abs=0.015
    )


def test_the_hinge_of_all_pairs_falls_with_the_errors_of_single_points():
    torch.manual_seed(0)
    network, x, y = HINGE.network(2, 2, 6, eta=1), 3 * torch.randn(50, 2), torch.randn(50)
    torch.nn.init.normal_(network.primitive.layers[2].weight)
    network.primitive.output.weight.data[:] = torch.tensor([1.0, -1]).repeat(3)
    outputs = network.primitive(x)
    smooth = (-y.sign() * outputs).exp().log1p().mean()
    by_hand = HINGE.gradient(outputs.detach()[None], HINGE.encoded(y)[None], torch.ones(1))[0]
    assert torch.allclose(by_hand, torch.autograd.grad(smooth, outputs)[0], atol=1e-6)

    with torch.no_grad():
        network.primitive.output.weight.mul_(1e9)
        hinge = (1 + HINGE.signs(y[:, None], y) * (network(x[:, None], x[None]) - 1)).relu().mean()
    assert 0 < (outputs > 0).sum() < 50
    assert float(hinge) == pytest.approx(
        1 - float((y.sign() * outputs.sign()).mean().detach()) ** 2
    )


@pytest.mark.slow
def test_a_list_is_a_grid_with_each_betas_prediction(brief_training, tmp_path, typeset):
    grid = ratecalc.validate(2, 1, beta="1,0.5,1/2", out=tmp_path / "grid", **SMALL)
    assert list(grid.sweeps) == ["r2-d1-beta1over2", "r2-d1-beta1"]
    assert [sweep.predicted for sweep in grid.sweeps.values()] == pytest.approx([-8 / 15, -4 / 5])
    assert ratecalc.validate(report=grid.folder) == grid
    assert min(run.width for sweep in grid.sweeps.values() for run in sweep.runs) > 2
    words = " ".join(grid.render(explain=True).split())
    assert "2 1 1/2 -0.533" in words and "theta = 1" in words and "s = 8/3" in words
    figure = grid.figure()
    figure.draw_without_rendering()
    assert figure.axes[0].get_title().startswith(r"$r$ = 2, $d$ = 1, $\beta$ = 1/2")
    typeset(grid.render("latex", explain=True, standalone=True))

    with pytest.raises(ratecalc.InputError, match=r"other settings \(`beta` 1/2\)"):
        ratecalc.validate(2, 1, beta="1/3", out=grid.folder / "r2-d1-beta1over2", **SMALL)
    squared = ratecalc.validate(2, 1, beta=1, W=30, out=tmp_path / "squared", **SMALL)
    assert squared == ratecalc.validate(2, 1, W=30, out=squared.folder, **SMALL)


@pytest.mark.slow
@pytest.mark.parametrize("architecture", BOUNDARY_HINGES)
def test_training_finds_the_boundary(architecture, tmp_path):
    options = SMALL | {"sizes": [64, 2048], "depth": 2, "width": 12, "target": "sin(7*x)"}
    result = ratecalc.validate(2, 1, beta="2/3", architecture=architecture, out=tmp_path, **options)
    few, many = (point.excess_risk for point in result.curve)
    assert many < min(0.06, few / 3)
