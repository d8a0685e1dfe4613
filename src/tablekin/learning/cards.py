"""The folder of a trained model, and the card that says what is in it."""

import json
from pathlib import Path
from typing import Any

from tablekin.errors import StoreError, UsageError

FORMAT = 1
CARD = "tablekin-model.json"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot create {folder}: {error.strerror}.") from error


def claim_folder(folder: Path) -> None:
    """Before training, so that no time is spent on a model that cannot be saved."""
    make_folder(folder)
    if any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty. Choose a new folder for the model.")


def write_card(folder: Path, task: str, **details: Any) -> None:
    """Call it last, so that a folder without a card is known to be unfinished."""
    (folder / CARD).write_text(json.dumps({"format": FORMAT, "task": task, **details}), encoding="utf-8")


def read_card(folder: Path, task: str) -> dict[str, Any]:
    try:
        card: dict[str, Any] = json.loads((folder / CARD).read_text(encoding="utf-8"))
        newer, trained_for = card["format"] > FORMAT, card["task"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise StoreError(f"{folder} holds no model made by `tablekin train {task}`.") from error
    if newer:
        raise StoreError(f"The model in {folder} was saved by a newer tablekin. Upgrade tablekin to use it.")
    if trained_for != task:
        raise UsageError(f"The model in {folder} was trained for {trained_for}, not for {task}.")
    return card
