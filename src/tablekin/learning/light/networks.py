"""Train the light predictor's networks with torch, and hand their weights to numpy."""

from math import ceil
from typing import Any

import numpy as np

from tablekin.correlation.prediction.names import Numbers
from tablekin.correlation.prediction.network import Networks, squashed, standardised
from tablekin.learning.backend import torch
from tablekin.learning.light.design import Design

PROJECTED, HIDDEN = 32, (128, 64)
# Longer training learns the tables at hand, which is the memory's job, and does worse on new ones.
EPOCHS, FEWEST_STEPS, MOST_STEPS, BATCH = 4, 100, 2000, 256
LEARNING_RATE, WEIGHT_DECAY = 3e-3, 0.05
DROPPED_FEATURES, DROPPED_UNITS = 0.1, 0.3
# The entries of a unit vector are small beside standardised features.
VECTOR_GAIN = 8


class _Trainee:
    def __init__(self, features: int, dimensions: int) -> None:
        sizes = (dimensions, PROJECTED), (features + 5 * PROJECTED, HIDDEN[0]), HIDDEN, (HIDDEN[1], 1)
        self.layers = torch.nn.ModuleList(torch.nn.Linear(*size) for size in sizes)

    def logits(self, features: Any, vectors: Any, training: bool) -> Any:
        project, first, second, last = self.layers
        drop = torch.nn.functional.dropout
        left, theme, right = drop(project(vectors * VECTOR_GAIN), DROPPED_UNITS, training)
        inputs = [drop(features, DROPPED_FEATURES, training), left, theme, right, left * right, (left - right).abs()]
        return last(second(drop(first(torch.cat(inputs, 1)).relu(), DROPPED_UNITS, training)).relu())[:, 0]

    def weights(self) -> list[Numbers]:
        found = [np.vstack([layer.weight.detach().numpy().T, layer.bias.detach().numpy()]) for layer in self.layers]
        found[0][:-1] *= VECTOR_GAIN
        return found


def _inputs(design: Design, features: Numbers, rows: Any) -> tuple[Any, Any]:
    left, right = design.columns.left[rows], design.columns.right[rows]
    vectors = np.stack([design.meanings[left], design.themes[left], design.meanings[right]])
    return torch.from_numpy(features[rows]), torch.from_numpy(vectors)


def _train(design: Design, features: Numbers, seed: int) -> _Trainee:
    torch.manual_seed(seed)
    trainee, chance = _Trainee(features.shape[1], design.meanings.shape[1]), np.random.default_rng(seed)
    steps = int(np.clip(EPOCHS * design.share.sum() / BATCH, FEWEST_STEPS, MOST_STEPS))
    order = np.concatenate([chance.permutation(len(features)) for _ in range(ceil(steps * BATCH / len(features)))])
    optimiser = torch.optim.AdamW(trainee.layers.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.1)
    for rows in order[: steps * BATCH].reshape(steps, BATCH):
        logits = trainee.logits(*_inputs(design, features, rows), training=True)
        truth = torch.from_numpy(design.labels[rows]).float()
        torch.nn.functional.binary_cross_entropy_with_logits(logits, truth).backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    return trainee


def fit_networks(design: Design, asked: Design, count: int, seed: int) -> tuple[Networks, Numbers]:
    """The networks, and their mean logit for each row of `asked`."""
    sample = squashed(design.features[:: ceil(len(design.features) / 50_000)])
    centre, spread = sample.mean(axis=0), sample.std(axis=0) + np.float32(0.01)
    features = standardised(design.features, centre, spread)
    trainees = [_train(design, features, seed * count + number) for number in range(count)]
    features, logits = features if asked is design else standardised(asked.features, centre, spread), []
    with torch.inference_mode():
        for start in range(0, len(features), 8 * BATCH):
            inputs = _inputs(asked, features, slice(start, start + 8 * BATCH))
            logits.append(np.mean([trainee.logits(*inputs, training=False).numpy() for trainee in trainees], axis=0))
    layers = map(np.stack, zip(*(trainee.weights() for trainee in trainees), strict=True))
    return Networks(centre, spread, *layers), np.concatenate(logits)
