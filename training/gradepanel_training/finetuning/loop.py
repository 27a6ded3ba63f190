"""The training loop: a linear classifier on the encoder, fitted to the raters' votes and then thrown away."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.stats import entropy, spearmanr
from torch import Tensor, nn
from torch.nn import functional

from gradepanel.errors import EncoderError
from gradepanel.values import Floats, Ints, Pixels
from gradepanel_training.encoders.network import TileEncoder
from gradepanel_training.finetuning.augmentation import augment

BATCH = 32
WEIGHT_DECAY = 0.05
WARM_UP = 0.1
MIXUP = 0.2


@dataclass(frozen=True)
class Epoch:
    """One epoch's figures.

    KL is from the raters' votes to the prediction. Spearman is between their entropies.
    """

    number: int
    training_kl: float
    validation_kl: float
    validation_spearman: float | None

    def __str__(self) -> str:
        spearman = "" if self.validation_spearman is None else f" and Spearman {self.validation_spearman:.2f}"
        return f"training KL {self.training_kl:.3f}, validation KL {self.validation_kl:.3f}{spearman}"


def fit_encoder(
    network: TileEncoder,
    tiles: Pixels,
    targets: Floats,
    training: Ints,
    validation: Ints,
    *,
    epochs: int,
    learning_rate: float,
    device: torch.device,
    progress: Callable[[Epoch], None],
) -> Epoch:
    """Tune `network` in place, leaving it on the CPU at the epoch with the least validation KL."""
    with torch.no_grad():
        width = network.eval()(torch.from_numpy(tiles[training[:2]])).shape[1]
    classifier = nn.Linear(width, targets.shape[1])
    # Starting at the class frequencies spares the pretrained weights a first phase of large gradients.
    classifier.weight.data.zero_()
    classifier.bias.data = torch.from_numpy(np.log(targets[training].mean(0) + 1e-3)).float()
    model = nn.Sequential(network, classifier).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    batches = math.ceil(len(training) / BATCH)
    optimiser = _optimiser(model, learning_rate)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: _learning_rate(step, epochs * batches)
    )

    best: Epoch | None = None
    for number in range(1, epochs + 1):
        model.train()
        total = 0.0
        # Even batches, since batch normalisation can't take a last one of a single patch.
        for rows in np.array_split(training[torch.randperm(len(training)).numpy()], batches):
            images = network.normalise(augment(torch.from_numpy(tiles[rows]).to(device), network.crop_px))
            images, votes = _mix_up(images, torch.from_numpy(targets[rows]).float().to(device))
            with _fast_arithmetic(device):
                features = network.backbone(images.contiguous(memory_format=torch.channels_last))
            logits = classifier(features.float())
            loss = functional.kl_div(logits.log_softmax(1), votes, reduction="batchmean")
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item() * len(rows)
        predicted = _predict(network, classifier, tiles, validation, device)
        if not np.isfinite(predicted).all():
            raise EncoderError(f"Tuning diverged. Give a learning rate below {learning_rate:g}.")
        epoch = Epoch(number, total / len(training), *_scores(targets[validation], predicted))
        progress(epoch)
        if best is None or epoch.validation_kl < best.validation_kl:
            best, weights = epoch, copy.deepcopy(network.state_dict())
    assert best is not None
    network.load_state_dict(weights)
    network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    return best


def _optimiser(model: nn.Module, learning_rate: float) -> torch.optim.Optimizer:
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in model.parameters() if weight.ndim > 1]},
        {"params": [weight for weight in model.parameters() if weight.ndim <= 1], "weight_decay": 0},
    ]
    return torch.optim.AdamW(groups, learning_rate, weight_decay=WEIGHT_DECAY, fused=True)


def _learning_rate(step: int, steps: int) -> float:
    """Return the learning rate's factor at a step: a linear warm-up, then half a cosine."""
    return min(1, (step + 1) / (WARM_UP * steps)) * (1 + math.cos(math.pi * step / steps)) / 2


def _mix_up(images: Tensor, votes: Tensor) -> tuple[Tensor, Tensor]:
    """Apply mixup (Zhang et al. 2018).

    Heads later train on these same cases, so they must not be memorised.
    """
    shares = torch.distributions.Beta(MIXUP, MIXUP).sample((len(images),)).to(images.device)
    shares = torch.minimum(shares, 1 - shares)
    return (
        images.lerp(images.roll(1, 0), shares.view(-1, 1, 1, 1)),
        votes.lerp(votes.roll(1, 0), shares.view(-1, 1)),
    )


def _fast_arithmetic(device: torch.device) -> torch.autocast:
    """Use bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


@torch.no_grad()
def _predict(
    network: TileEncoder, classifier: nn.Module, tiles: Pixels, rows: Ints, device: torch.device
) -> Floats:
    network.eval()
    logits = []
    for batch in np.array_split(rows, math.ceil(len(rows) / BATCH)):
        with _fast_arithmetic(device):
            features = network(torch.from_numpy(tiles[batch]).to(device))
        logits.append(classifier(features.float()).cpu())
    return torch.cat(logits).double().softmax(1).numpy()


def _scores(votes: Floats, predicted: Floats) -> tuple[float, float | None]:
    # Rounded, so that the same votes in another order of classes stay tied.
    theirs, ours = entropy(votes, axis=1).round(9), entropy(predicted, axis=1)
    varied = np.ptp(theirs) > 0 and np.ptp(ours) > 0
    kl = float(entropy(votes, predicted, axis=1).mean())
    return kl, float(spearmanr(theirs, ours).statistic) if varied else None
