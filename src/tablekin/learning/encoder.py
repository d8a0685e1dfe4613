"""A transformer that classifies pairs of texts: opening one, asking it, saving it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tablekin.errors import StoreError, UsageError
from tablekin.index.ragged import Array
from tablekin.learning.backend import torch, transformers

FORMAT = 1
CARD = "tablekin-model.json"
MAX_TOKENS, PREDICTED_AT_ONCE = 96, 64
TextPair = tuple[str, str]


@dataclass(frozen=True)
class Encoder:
    tokenizer: Any
    network: Any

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
        try:
            card = json.loads((folder / CARD).read_text(encoding="utf-8"))
            version, trained_for = card["format"], card["task"]
        except (OSError, ValueError, KeyError) as error:
            raise StoreError(f"{folder} holds no model made by `tablekin train {task}`.") from error
        if version > FORMAT:
            raise StoreError(f"The model in {folder} was saved by a newer tablekin. Upgrade tablekin to use it.")
        if trained_for != task:
            raise UsageError(f"The model in {folder} was trained for {trained_for}, not for {task}.")
        return cls.open(str(folder))

    def save(self, folder: Path, task: str) -> None:
        self.network.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        # Last, so that a folder without it is known to be unfinished.
        (folder / CARD).write_text(json.dumps({"format": FORMAT, "task": task}), encoding="utf-8")

    def logits(self, pairs: Sequence[TextPair]) -> Any:
        lefts, rights = (list(side) for side in zip(*pairs, strict=True))
        batch = self.tokenizer(lefts, rights, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        return self.network(**batch.to(self.network.device)).logits

    def probabilities(self, pairs: Sequence[TextPair]) -> Array:
        self.network.eval()
        # Texts of like length share a batch, so that little is padding.
        order = np.argsort([len(left) + len(right) for left, right in pairs], kind="stable")
        batches = (
            [pairs[n] for n in order[start : start + PREDICTED_AT_ONCE]]
            for start in range(0, len(pairs), PREDICTED_AT_ONCE)
        )
        with torch.inference_mode():
            found = torch.cat([self.logits(batch).float().softmax(1) for batch in batches])
        return np.asarray(found.cpu().numpy()[np.argsort(order)])
