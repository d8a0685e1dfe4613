"""Turn the options that public calls share into the judge of relations."""

import os
from pathlib import Path

import platformdirs

from tablekin.errors import NotFoundError
from tablekin.index.store import default_folder
from tablekin.reading.places import Location
from tablekin.relations.corrections import Corrections
from tablekin.relations.judge import Classifier, Judge


def default_corrections(lake: str) -> Path:
    """In the user's data folder, since clearing a cache must not lose them."""
    return platformdirs.user_data_path("tablekin") / "corrections" / f"{default_folder(lake).name}.toml"


def load_model(folder: Location | None) -> Classifier | None:
    if folder is None:
        return None
    from tablekin.learning.classifier import RelationClassifier

    return RelationClassifier.load(Path(folder).expanduser())


def make_judge(rules: str, model: Location | None = None, corrections: Location | None = None) -> Judge:
    if corrections is None:
        return Judge(rules, model=load_model(model))
    path = Path(corrections).expanduser()
    if not path.exists():
        raise NotFoundError(f"There is no corrections file {os.fspath(corrections)!r}.")
    return Judge(rules, Corrections.load(path).by_path(path.parent), load_model(model))
