"""Pairs predicted in a second of CPU time on a table of 200 real column names: tablekin against RoBERTa.

Needs the train extra, and downloads FacebookAI/roberta-base. Fine-tuning does not change its speed.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import polars as pl
from common import cpu_seconds, data_folder, report

import tablekin as tk
from tablekin.correlation.pairs import Pairs
from tablekin.correlation.prediction.schemas import Schema
from tablekin.correlation.rows import Method
from tablekin.learning.backend import torch
from tablekin.learning.encoder import Encoder
from tablekin.learning.transformer import TransformerPredictor

COLUMNS, TABLES, ROBERTA_PAIRS = 200, 5, 1024


def main() -> None:
    names = pl.read_parquet(data_folder(__doc__) / "corpus-pairs.parquet")["column1"].unique(maintain_order=True)
    # Each table is new, so that no cache of names helps. The first only loads the models.
    tables = np.random.default_rng(0).choice(names.to_list(), (TABLES + 1, COLUMNS), replace=False).tolist()
    pairs = Pairs(*np.triu_indices(COLUMNS, 1))
    seconds = [cpu_seconds(lambda table=table: tk.predict(table)) for table in tables][1:]
    ours = len(pairs) / np.median(seconds)

    torch.set_num_threads(1)
    encoder = Encoder.open("FacebookAI/roberta-base", ["no", "yes"])
    roberta = TransformerPredictor(encoder, False, {Method.PEARSON: (1.0, 0.0)}, {})
    some, schema = pairs[np.random.default_rng(0).choice(len(pairs), ROBERTA_PAIRS)], Schema("", tuple(tables[1]))
    roberta.probabilities(schema, some[np.arange(64)], Method.PEARSON)
    theirs = len(some) / cpu_seconds(lambda: roberta.probabilities(schema, some, Method.PEARSON))
    report("pairs a second", f"{ours:,.0f}", f"RoBERTa {theirs:,.0f}: {ours / theirs:,.0f}x")


if __name__ == "__main__":
    main()
