import os
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from tablekin.learning.pairfiles import NEEDED

NOUNS = ["fee", "rent", "price", "rank", "salary", "budget"]


@pytest.fixture(scope="session")
def measured():
    """Pairs of 150 tables. A noun and its `annual` twin are correlated, and nothing else is."""
    chance, rows = np.random.default_rng(0), []
    for table in range(150):
        nouns = chance.permutation(NOUNS)[:4].tolist()
        names = chance.permutation([*nouns, f"annual {nouns[0]}", f"annual {nouns[1]}"]).tolist()
        for one, two in zip(*np.tril_indices(len(names), -1), strict=True):
            value = 0.995 if names[one].split()[-1] == names[two].split()[-1] else chance.uniform(0, 0.5)
            place = f"{table}.csv", f"f{table // 2}", names[one], names[two], "float64", "float64", one, two, 50
            rows.append((*place, value, 0.001, -value, 0.001, value, value))
    return pl.DataFrame(rows, NEEDED, orient="row")


@pytest.fixture(scope="session")
def train_extra():
    if not os.environ.get("CI") and not find_spec("torch"):
        pytest.skip("needs the train extra")


@pytest.fixture
def quick_fits(monkeypatch, train_extra):
    """The study fits a dozen times, so a tally of names stands in for the light predictor. Gives what it was shown."""
    shown = []

    def fit_light(examples, unit, seed):
        ((method, tables),) = examples.items()
        shown.extend(tables)
        correlated = {names for table in tables for names in _names(table.schema, table.pairs[table.labels])}
        return SimpleNamespace(
            cutoffs={method: 0.5},
            probabilities=lambda schema, pairs, _: np.array([names in correlated for names in _names(schema, pairs)]),
        )

    monkeypatch.setattr("tablekin.learning.light.predictor.fit_light", fit_light)
    return shown


def _names(schema, pairs):
    return [frozenset((schema.names[left], schema.names[right])) for left, right in pairs.listed()]


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, train_extra):
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ":", "annual", *NOUNS, "pearson", "theil", "int64"]
    transformers.BertTokenizer({word: number for number, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    transformers.set_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return folder
