"""Rebuild the shipped predictor of correlations.

    python tools/build_predictor.py DATA/corpus

The corpus is a folder of real tables, with a MANIFEST.csv that gives each file's family.
"""

import sys
from pathlib import Path

import polars as pl

import tablekin as tk
from tablekin.correlation.prediction.light import SHIPPED
from tablekin.correlation.prediction.schemas import PREDICTED_METHODS
from tablekin.learning.boosting import fit_light
from tablekin.learning.examples import schemas_of, training_examples
from tablekin.learning.splits import Unit, lots

# The paper's benchmark stops at ten columns, but users' tables do not. Wide ones count as a second table each.
WIDEST, PAIRS_OF_A_WIDE_TABLE = 60, 90


def measured(corpus: Path, columns: int) -> pl.DataFrame:
    return tk.label_correlations(corpus, families=corpus / "MANIFEST.csv", columns=columns).to_polars()


def examples(narrow: pl.DataFrame, wide: pl.DataFrame, methods=PREDICTED_METHODS) -> dict:
    wide = wide.filter(pl.col("position1").max().over("file") >= 10)
    drawn = wide.with_columns(lot=lots(wide, Unit.PAIR))
    drawn = drawn.filter(pl.col("lot").rank().over("file") <= PAIRS_OF_A_WIDE_TABLE).drop("lot")
    parts = (narrow, schemas_of(narrow)), (drawn, schemas_of(wide))
    return {method: [e for part in parts for e in training_examples(*part, method)] for method in methods}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    fit_light(examples(measured(folder, 10), measured(folder, WIDEST))).save(SHIPPED)
