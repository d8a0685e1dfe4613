"""Open a predictor of correlations: the shipped one, or one that `tablekin train correlations` saved."""

import os
from pathlib import Path

from tablekin.correlation.prediction import light
from tablekin.correlation.prediction.schemas import Predictor
from tablekin.errors import StoreError, UsageError
from tablekin.learning.cards import CARD, read_card

TASK = "correlations"
LIGHT_FILE = "light.npz"


def load_predictor(model: str | os.PathLike[str] | None) -> Predictor:
    if model is None:
        return light.shipped()
    if not isinstance(model, str | os.PathLike):
        raise UsageError(f"model must be a folder from `tablekin train {TASK}`, not {model!r}.")
    folder = Path(model).expanduser()
    card = read_card(folder, TASK)
    try:
        if card["kind"] == "light":
            return light.LightPredictor.load(folder / LIGHT_FILE)
        from tablekin.learning.transformer import TransformerPredictor

        return TransformerPredictor.load(folder, card)
    except (KeyError, OSError) as error:
        raise StoreError(f"The model in {folder} does not match its {CARD}. Train it again.") from error
