"""The hinges, against their definitions, autograd and simulated noise."""

import json

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

import ratecalc
from ratecalc.networks import SymmetricNetwork
from ratecalc.networks.training.hinges import HINGES, UNPOOLED_RANKING
from ratecalc.networks.training.samples import LabelledSample, pooled, pooled_with_labels

each = pytest.mark.parametrize("architecture", HINGES)


def random_network(architecture):
    torch.manual_seed(0)
    network = HINGES[architecture].network(2, 2, 6, eta=1)
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.6)
    return network


def margin(architecture, t, y, y_prime):
    if architecture == "symmetric":
        tau = 2.0 * ((y > 0) == (y_prime > 0)) - 1
        return tau * (1 - t)
    return (y - y_prime).sign() * t


def by_definition(architecture, t, y, y_prime):
    return (1 - margin(architecture, t, y, y_prime)).relu()


def test_the_symmetric_network_is_a_bounded_distance_that_ignores_order():
    network, (x, x_prime) = random_network("symmetric"), 3 * torch.randn(2, 500, 2)
    assert isinstance(network, SymmetricNetwork)
    distances = network(x, x_prime).detach()
    assert torch.equal(distances, network(x_prime, x))
    assert 0 <= distances.min() < distances.max() <= 2


@each
def test_the_gradient_is_that_of_the_smooth_loss(architecture):
    hinge, network = HINGES[architecture], random_network(architecture)
    x, y = 2 * torch.randn(40, 2), torch.randn(40)
    network.eta = 99  # It trains before the clip.
    offset = 98 * (architecture == "symmetric")
    shifts = range(1, 9 if architecture == "difference" else 2)
    pairs = [(network(x, x.roll(k, 0)) - offset, y, y.roll(k)) for k in shifts]
    losses = [(-margin(architecture, *pair)).exp().log1p() for pair in pairs]
    expected = torch.autograd.grad(torch.stack(losses).mean(), network.parameters())
    outputs = network.primitive(hinge.inputs(x.T[None]).mT)
    by_hand = hinge.gradient(outputs.detach(), hinge.encoded(y)[None], torch.ones(1))
    found = torch.autograd.grad(outputs, network.parameters(), by_hand)
    assert all(torch.allclose(a, b, atol=1e-5) for a, b in zip(expected, found, strict=True))


@pytest.mark.slow
@each
@torch.no_grad()
def test_the_excess_risk_is_the_loss_above_the_best_rule_under_simulated_noise(architecture):
    hinge, network, reach = HINGES[architecture], random_network(architecture), 0.8
    x, g = torch.randn(5, 2), torch.tensor([-1.1, -0.3, 0.1, 0.4, 0.9])
    y = g + torch.from_numpy(np.random.default_rng(0).uniform(-reach, reach, (40_000, 5))).float()

    def losses(t, labels):
        pairs = by_definition(architecture, t, labels[:, :, None], labels[:, None])
        return pairs.mean(0)[~torch.eye(5, dtype=torch.bool)]

    t = network(x[:, None], x[None])
    constants = torch.linspace(-1, 1, 5) + (architecture == "symmetric")
    least = float(torch.stack([losses(c, y) for c in constants]).amin(0).mean())
    excess = float(losses(t, y).mean()) - least
    assert hinge.excess_risk(network, LabelledSample(x, g), reach) == pytest.approx(
        excess, abs=0.01
    )
    assert hinge.risk(network, LabelledSample(x, y[0])) == pytest.approx(
        float(losses(t, y[:1]).mean())
    )
    bayes = np.mean([hinge.bayes_loss(labels, g) for labels in y[:1500]])
    assert bayes == pytest.approx(least, abs=0.03)


@pytest.mark.slow
@each
def test_a_sweep_nears_the_bayes_rule_and_is_set_beside_the_bound(architecture, tmp_path):
    r, d = 2, 1
    options = {"W": "30*n^(1/4)", "sizes": [64, 1024], "seeds": 4, "jobs": 1, "progress": False}
    # The target turns twice, so that 64 points are too few to learn its order.
    result = ratecalc.validate(
        r, d, loss="hinge", architecture=architecture, target="sin(7*x)", out=tmp_path, **options
    )
    # (W/n)^(2/3) against W^(-2r/d) balances at W = n^(d/(d + 3r)).
    assert result.predicted == pytest.approx(-2 * r / (d + 3 * r))
    assert result.curve[1].excess_risk < min(0.02, result.curve[0].excess_risk / 2)
    assert result.oracle_slope is None
    assert "only an upper bound" in result.render(explain=True)
    assert ratecalc.validate(report=tmp_path) == result


def test_mean_classes_give_the_mean_gradient_of_their_pairs():
    hinge, outputs = HINGES["symmetric"], torch.randn(1, 4)
    cells = torch.tensor([[1.0, 1, -1], [-1, -1, 1]])
    pairs = torch.cartesian_prod(*cells)
    expected = hinge.gradient(outputs.expand(len(pairs), 4), pairs, torch.ones(1)).mean(0)
    assert torch.allclose(hinge.gradient(outputs, cells.mean(1)[None], torch.ones(1))[0], expected)


def test_a_pooled_cell_keeps_its_own_labels():
    table = torch.randn(3, 100, dtype=torch.double)
    table[-1] = torch.arange(100)
    cells = pooled_with_labels(table, [4, 3])
    members = [labels.long().unique() for labels in cells[2:].T]
    assert sorted(torch.cat(members).tolist()) == list(range(100))
    assert torch.allclose(
        torch.stack([table[:, m].mean(1) for m in members], 1), pooled(table, [4, 3])
    )
    assert torch.allclose(cells[:2], pooled(table, [4, 3])[:2])


@pytest.mark.parametrize("architecture", UNPOOLED_RANKING)
def test_pooled_ranking_has_the_mean_gradient_of_its_pairs(architecture):
    hinge, labels, eta = HINGES[architecture], torch.randn(1, 5, 20), torch.ones(1)
    outputs = torch.randn(1, 20 * hinge.network.points_per_copy)
    singly = torch.stack([hinge.gradient(outputs, row, eta) for row in labels.unbind(1)])
    assert torch.allclose(hinge.gradient(outputs, labels, eta), singly.mean(0), atol=1e-7)
    table = torch.rand(2, 20_000)
    assert 2 < len(hinge.pooled(table, 30, 256)) <= 1 + 32
    assert UNPOOLED_RANKING[architecture].pooled(table, 30, 256) is table


@pytest.mark.slow
@pytest.mark.parametrize("r", [2, [2]])
def test_a_folder_begun_without_pooling_goes_on_without(r, brief_training, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"loss": "hinge", "W": 30, "sizes": [32, 512], "jobs": 1, "progress": False}

    def sweep_of(result):
        return result if r == 2 else result.sweeps["r2-d1"]

    with monkeypatch.context() as patch:
        patch.setitem(HINGES, "difference", UNPOOLED_RANKING["difference"])
        whole = sweep_of(ratecalc.validate(r, 1, seeds=3, out="whole", **options))
        begun = ratecalc.validate(r, 1, seeds=2, **options)
    path = sweep_of(begun).folder / "sweep.json"
    plan = json.loads(path.read_text())
    del plan["settings"]["pooled_ranking"], plan["settings"]["beta"]
    path.write_text(json.dumps(plan))

    resumed = ratecalc.validate(r, 1, seeds=3, out=begun.folder, **options)
    assert sweep_of(resumed).runs == whole.runs
    assert any("single pairs" in warning for warning in resumed.warnings)
    assert ratecalc.validate(report=begun.folder) == resumed
    fresh = ratecalc.validate(r, 1, seeds=3, **options)
    assert fresh.folder != begun.folder and sweep_of(fresh).runs != whole.runs
    assert not any("single pairs" in warning for warning in fresh.warnings)
