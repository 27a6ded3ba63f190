import pytest
import torch
from torch.distributions import Normal, kl_divergence

from gradepanel_training.fitting.settings import Settings
from gradepanel_training.networks.classifier import Classifier
from gradepanel_training.networks.latent_doctor import Gaussian, LatentDoctor

NETWORKS = {
    "panel": lambda: Classifier(4, 10, 3, Settings(layers=1)),
    "hod": lambda: Classifier(1, 10, 3, Settings()),
    "ldm": lambda: LatentDoctor(10, 3, Settings(), conditional=False),
    "cldm": lambda: LatentDoctor(10, 3, Settings(), conditional=True),
}


def scrambled(name):
    """With random weights everywhere, because attention starts out even and would hide a fault."""
    torch.manual_seed(0)
    network = NETWORKS[name]().double().eval().requires_grad_(False)
    for weights in network.parameters():
        weights.normal_(0, 0.3)
    return network


def randn(*shape):
    return torch.randn(*shape, dtype=torch.float64)


@pytest.mark.parametrize("name", NETWORKS)
def test_the_order_of_tiles_changes_nothing(name):
    network, tiles, noise, order = scrambled(name), randn(2, 30, 10), randn(5, 6), torch.randperm(30)
    opinions, attention = network(tiles, None, noise)
    shuffled, moved = network(tiles[:, order], None, noise)
    assert attention.std() > 1e-3
    torch.testing.assert_close(shuffled, opinions)
    torch.testing.assert_close(moved, attention[..., order])


@pytest.mark.parametrize("name", NETWORKS)
def test_padding_changes_nothing(name):
    network, tiles, noise = scrambled(name), randn(1, 30, 10), randn(5, 6)
    padded, _ = network(tiles, (torch.arange(30) < 7)[None], noise)
    torch.testing.assert_close(padded, network(tiles[:, :7], None, noise)[0])


def test_the_order_of_a_support_set_changes_nothing_but_its_grades_do():
    encoder, pooled, answers = scrambled("ldm").support_encoder, randn(16, 10), torch.arange(16) % 3
    whole, order = torch.arange(16)[None], torch.randperm(16)
    encoded = encoder(pooled, answers, whole)
    torch.testing.assert_close(encoder(pooled[order], answers[order], whole), encoded)
    assert not torch.allclose(encoder(pooled, answers.roll(1), whole), encoded)


def test_only_the_conditional_prior_and_posterior_see_the_case():
    for name, differs in (("ldm", False), ("cldm", True)):
        network, pooled = scrambled(name), randn(2, 1, 10)
        support = randn(1, 1, network.support_encoder.outputs).expand(2, 1, -1)
        for gaussian in (network.prior(pooled), network.posterior(support, pooled)):
            assert torch.allclose(gaussian.mean[0], gaussian.mean[1]) != differs


@pytest.mark.parametrize("layers", [1, 3])
def test_raters_that_train_side_by_side_share_no_weight(layers):
    network = Classifier(4, 10, 3, Settings(layers=layers))
    network.pooling.score.data.normal_()
    network(torch.randn(8, 5, 10), None, torch.empty(0))[0][:, 2, 0].sum().backward()
    reached = sum(weights.grad.reshape(4, -1).abs().sum(dim=1) for weights in network.parameters())
    assert (reached > 0).tolist() == [False, False, True, False]


def test_the_kl_term_is_that_of_two_gaussians():
    first, second = Gaussian(randn(3, 6), randn(3, 6)), Gaussian(randn(3, 6), randn(3, 6))
    expected = kl_divergence(*(Normal(each.mean, each.log_sd.exp()) for each in (first, second))).sum(dim=-1)
    torch.testing.assert_close(first.divergence_from(second), expected)
