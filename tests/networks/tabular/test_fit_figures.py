"""The figures of a fit and its gradients, against enumeration, scipy and autograd."""

import itertools
import math

import numpy as np
import pytest
from scipy.stats import somersd

torch = pytest.importorskip("torch")

from ratecalc.networks.prediction import predict_rate  # noqa: E402
from ratecalc.networks.tabular.criteria import (  # noqa: E402  # noqa: E402
    Hinge,
    Squared,
    concordance,
    concordance_interval,
    kendall_tau,
)
from ratecalc.networks.tabular.learning_curve import REPEATS, SubsetErrors, curve_through  # noqa: E402
from ratecalc.networks.tabular.schedule import Sizing, Trial, smoothness_for  # noqa: E402
from ratecalc.networks.training.stack import Backpropagation, Stack  # noqa: E402


def tied_sample(seed):
    random = np.random.default_rng(seed)
    n, levels = random.integers(8, 40), random.choice([3, 6, 1000], 2)
    return random.integers(levels[0], size=n) / 2, random.integers(levels[1], size=n) / 1


def differences(scores, targets):
    pairs = itertools.permutations(range(len(scores)), 2)
    return np.array([(scores[i] - scores[j], targets[i] - targets[j]) for i, j in pairs]).T


@pytest.mark.parametrize("seed", range(20))
def test_concordance_and_tau_agree_with_enumeration_and_scipy(seed):
    scores, targets = tied_sample(seed)
    first, second = np.sign(differences(scores, targets))
    share = ((1 + first * second) / 2)[second != 0].mean()
    assert concordance(scores, targets) == pytest.approx(share, abs=1e-12)
    assert share == pytest.approx((1 + somersd(targets, scores).statistic) / 2)
    tau = first @ second / math.sqrt((first @ first) * (second @ second))
    assert kendall_tau(scores, targets) == pytest.approx(tau, abs=1e-12)


def test_constant_scores_are_chance_and_constant_targets_have_no_figure():
    varied, constant = np.arange(30.0), np.ones(30)
    assert (concordance(constant, varied), kendall_tau(constant, varied)) == (0.5, None)
    assert concordance(varied, constant) is concordance_interval(varied, constant) is None


def test_concordance_takes_more_pairs_than_could_be_listed():
    n = 300_000  # Turning the order by a third misorders (n/3)(2n/3) pairs.
    targets = np.arange(n, dtype=float)
    wrong = (n // 3) * (2 * n // 3) / math.comb(n, 2)
    assert concordance(np.roll(targets, n // 3), targets) == pytest.approx(1 - wrong, abs=1e-12)


@pytest.mark.slow
def test_the_interval_covers_the_concordance_of_a_normal_pair():
    random, rho = np.random.default_rng(0), 0.8
    truth = 0.5 + math.asin(rho) / math.pi
    covered = []
    for _ in range(150):
        scores, noise = random.standard_normal((2, 100))
        low, high = concordance_interval(scores, rho * scores + 0.6 * noise)
        covered.append(low <= truth <= high)
    assert 0.9 <= np.mean(covered) < 1


@pytest.mark.parametrize("seed", range(5))
def test_the_risks_are_means_over_all_pairs(seed):
    scores, targets = tied_sample(seed)
    predicted, true = differences(scores, targets)
    squared = Squared(np.array([0.0, 1.5]))
    assert squared.risk(scores, targets) == pytest.approx(
        np.mean((true - predicted.clip(-1.5, 1.5)) ** 2)
    )
    assert Hinge(targets).risk(scores, targets) == pytest.approx(
        np.maximum(0, 1 - np.sign(true) * predicted.clip(-1, 1)).mean()
    )


def test_the_hinge_descends_the_loss_of_all_pairs():
    torch.manual_seed(0)
    outputs, labels = torch.randn(2, 9, requires_grad=True), torch.randint(4, (2, 9)).float()
    margins = (labels[:, :, None] - labels[:, None]).sign() * (
        outputs[:, :, None] - outputs[:, None]
    )
    (1 - margins).relu().mean((1, 2)).sum().backward()
    assert torch.allclose(Hinge(np.arange(2.0)).gradient(outputs.detach(), labels), outputs.grad)


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_the_gradient_in_the_inputs_is_that_of_autograd(depth):
    torch.manual_seed(depth)
    stack = Stack(1, 4, depth, 6)
    stack.weights += torch.randn_like(stack.weights) * stack.trainable
    inputs, pull = torch.randn(7, 4, requires_grad=True), torch.randn(7)
    (stack.network(0)(inputs) @ pull).backward()
    passes = Backpropagation(stack, 7)
    passes.forward(inputs.detach().T[None])
    passes.backward(pull[None])
    assert inputs.grad.any()
    assert torch.allclose(passes.input_gradient()[0].T, inputs.grad, atol=1e-4)


def test_the_size_follows_the_schedule_through_the_best_trial():
    power = predict_rate(2, 3, "squared").size_power
    assert str(power) == "3/7"
    sizing = Sizing(power, 3, 100, (Trial(66, 0.5), Trial(198, 0.2), Trial(594, 0.3)))
    assert sizing.design(100 * 2**7).W == 198 * 2**3
    assert (sizing.design(1).W, sizing.design(10**12).W) == (66, 12_096)


@pytest.mark.slow
def test_the_smoothness_inverts_the_rate():
    found = smoothness_for([-4 / 7, -0.4, 0, -1, -1.3, -math.inf], "squared", 3)
    assert found == pytest.approx([2, 1, 0, math.inf, math.inf, math.inf])


def points(law, noise=0.0):
    random = np.random.default_rng(0)
    for n in 50 * 2 ** np.arange(6):
        errors = law(n) * np.exp(0.003 * random.standard_normal(REPEATS))
        yield SubsetErrors(
            int(n), None, tuple(errors), tuple(errors * (1 + noise * np.arange(-1.5, 2)))
        )


@pytest.mark.slow
def test_a_curve_recovers_a_known_law():
    def law(n):
        return 0.1 + 5 * n ** (-4 / 7)

    trend = curve_through([*points(law)], "squared", 3).trend
    assert trend.slope.value == pytest.approx(-4 / 7, abs=0.02)
    assert trend.floor.value == pytest.approx(0.1, abs=0.005)
    assert 1.8 < trend.smoothness.value < 2.2
    assert [f.n for f in trend.forecasts] == [3200, 6400, 16000]
    assert all(f.error.value == pytest.approx(law(f.n), rel=0.03) for f in trend.forecasts)

    wider = curve_through([*points(law, noise=0.1)], "squared", 3).trend
    assert wider.floor.value == pytest.approx(trend.floor.value, rel=0.02)
    estimates = trend.slope, trend.floor, trend.smoothness, *(f.error for f in trend.forecasts)
    assert [each.interval for each in estimates] == [None] * 6


@pytest.mark.slow
def test_errors_held_down_on_the_fewest_rows_do_not_lower_the_forecasts():
    def law(n):
        return min(2 + 1000 / n, 8)

    trend = curve_through([*points(law)], "squared", 3).trend
    assert all(f.error.value == pytest.approx(law(f.n), rel=0.02) for f in trend.forecasts)


@pytest.mark.parametrize(
    ("law", "obstacle"),
    [(lambda n: n**0.1, "does not clearly fall"), (lambda n: float(n < 500), "reaches 0")],
)
def test_a_curve_without_a_law_says_why(law, obstacle):
    curve = curve_through([*points(law)], "squared", 3)
    assert curve.trend is None and obstacle in curve.obstacle
