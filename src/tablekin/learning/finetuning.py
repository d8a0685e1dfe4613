"""Fine-tune an encoder on pairs of texts."""

import copy
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil
from typing import TypeVar

from tablekin.learning.backend import torch, transformers
from tablekin.learning.encoder import Encoder, TextPair
from tablekin.learning.recipe import Recipe

Item = TypeVar("Item")
# The ways to show one example, each with its class. Every epoch draws one of them.
Example = Sequence[tuple[TextPair, int]]
BATCH, WARM_UP_SHARE = 16, 0.1


def split(items: Sequence[Item], seed: int) -> tuple[list[Item], list[Item], list[Item]]:
    """70% to train on, 10% to choose the best epoch, and 20% to test."""
    shuffled = random.Random(seed).sample(items, len(items))
    first, second = round(0.7 * len(items)), round(0.8 * len(items))
    return shuffled[:first], shuffled[first:second], shuffled[second:]


def _batches(examples: Sequence[Example], size: int, chance: random.Random) -> list[list[tuple[TextPair, int]]]:
    """Random batches of roughly one length each, which halves the padding."""
    shown = sorted(map(chance.choice, examples), key=lambda one: len("".join(one[0])) * chance.uniform(0.8, 1.2))
    batches = [shown[start : start + size] for start in range(0, len(shown), size)]
    return chance.sample(batches, len(batches))


def fine_tune(
    recipe: Recipe,
    classes: Sequence[str],
    examples: Sequence[Example],
    validate: Callable[[Encoder], float],
    *,
    batch: int = BATCH,
    progress: Callable[[int, int], None],
) -> Encoder:
    """Train the recipe's encoder, and give it as it was after the epoch that `validate` scores highest."""
    torch.manual_seed(recipe.seed)
    encoder, chance = (
        replace(Encoder.open(recipe.encoder, classes), bfloat16=recipe.bfloat16),
        random.Random(recipe.seed),
    )
    network, steps = encoder.network, recipe.epochs * ceil(len(examples) / batch)
    optimiser = torch.optim.AdamW(network.parameters(), lr=recipe.learning_rate, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, WARM_UP_SHARE * steps, steps)
    # Rare classes count for more, or a small training set teaches only the commonest answer.
    counts = Counter(label for example in examples for _, label in example)
    weights = torch.tensor([max(counts[label], 1) ** -0.5 for label in range(len(classes))], device=network.device)
    best, best_state = -1.0, None
    for _ in range(recipe.epochs):
        network.train()
        for shown in _batches(examples, batch, chance):
            truth = torch.tensor([label for _, label in shown], device=network.device)
            torch.nn.functional.cross_entropy(encoder.logits([pair for pair, _ in shown]), truth, weights).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            progress(schedule.last_epoch, steps)
        if (achieved := validate(encoder)) >= best:
            best, best_state = achieved, copy.deepcopy(network.state_dict())
    network.load_state_dict(best_state)
    return encoder
