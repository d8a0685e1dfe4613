"""Rebuild the shipped predictor of correlations.

    python tools/build_predictor.py DATA/corpus [-o FILE]

The corpus is a folder of real tables, with a MANIFEST.csv that gives each file's family.
"""

import argparse
from pathlib import Path

import polars as pl

import tablekin as tk
from tablekin.correlation.prediction.light import SHIPPED
from tablekin.correlation.prediction.schemas import PREDICTED_METHODS
from tablekin.learning.examples import schemas_of, training_examples
from tablekin.learning.light.predictor import fit_light
from tablekin.learning.measuring import FIRST_COLUMNS
from tablekin.learning.pairfiles import frame_of
from tablekin.learning.splits import Unit, lots

# The paper's benchmark stops at ten columns, but users' tables do not. Wide ones count as a second table each.
WIDEST, PAIRS_OF_A_WIDE_TABLE = 60, 90


def measured(corpus: Path, columns: int) -> pl.DataFrame:
    return frame_of(tk.label_correlations(corpus, families=corpus / "MANIFEST.csv", columns=columns))


def examples(narrow: pl.DataFrame, wide: pl.DataFrame) -> dict:
    wide = wide.filter(pl.col("position1").max().over("file") >= FIRST_COLUMNS)
    drawn = wide.with_columns(lot=lots(wide, Unit.PAIR))
    drawn = drawn.filter(pl.col("lot").rank().over("file") <= PAIRS_OF_A_WIDE_TABLE).drop("lot")
    parts = (narrow, schemas_of(narrow)), (drawn, schemas_of(wide))
    return {method: [e for part in parts for e in training_examples(*part, method)] for method in PREDICTED_METHODS}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument(
        "-o", "--output", type=Path, default=SHIPPED, help="a file to write in place of the shipped one"
    )
    given = parser.parse_args()
    fit_light(examples(measured(given.corpus, FIRST_COLUMNS), measured(given.corpus, WIDEST))).save(given.output)
