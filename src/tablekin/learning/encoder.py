"""A transformer that classifies pairs of texts: opening one, asking it, saving it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tablekin.errors import UsageError
from tablekin.index.ragged import Array
from tablekin.learning.backend import torch, transformers
from tablekin.learning.cards import read_card, write_card
from tablekin.reading.stopping import checkpoint

MAX_TOKENS, PREDICTED_AT_ONCE = 96, 64
TextPair = tuple[str, str]


@dataclass(frozen=True)
class Encoder:
    tokenizer: Any
    network: Any
    bfloat16: bool = False

    @classmethod
    def open(cls, name: str, classes: Sequence[str] | None = None) -> "Encoder":
        """Open an encoder by hub name or folder, on a GPU if there is one. With `classes`, it gets a new head."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        head = {"id2label": dict(enumerate(classes)), "ignore_mismatched_sizes": True} if classes else {}
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            network = transformers.AutoModelForSequenceClassification.from_pretrained(name, **head)
        except (OSError, ValueError) as error:
            raise UsageError(f"Cannot open the encoder {name!r}: {str(error).splitlines()[0]}") from error
        return cls(tokenizer, network.to(torch.accelerator.current_accelerator(check_available=True) or "cpu"))

    @classmethod
    def load(cls, folder: Path, task: str) -> "Encoder":
        read_card(folder, task)
        return cls.open(str(folder))

    def save(self, folder: Path, task: str, **details: Any) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        write_card(folder, task, **details)

    def logits(self, pairs: Sequence[TextPair]) -> Any:
        checkpoint()
        lefts, rights = (list(side) for side in zip(*pairs, strict=True))
        batch = self.tokenizer(lefts, rights, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        with torch.autocast(self.network.device.type, torch.bfloat16, enabled=self.bfloat16):
            return self.network(**batch.to(self.network.device)).logits.float()

    def probabilities(self, pairs: Sequence[TextPair]) -> Array:
        self.network.eval()
        # Texts of like length share a batch, so that little is padding.
        order = np.argsort([len(left) + len(right) for left, right in pairs], kind="stable")
        batches = (
            [pairs[n] for n in order[start : start + PREDICTED_AT_ONCE]]
            for start in range(0, len(pairs), PREDICTED_AT_ONCE)
        )
        with torch.inference_mode():
            found = torch.cat([self.logits(batch).softmax(1) for batch in batches])
        return np.asarray(found.cpu().numpy()[np.argsort(order)])
