"""The benchmark builder against corpus-pairs.parquet, which pandas and scipy made, with the differences explained."""

import time

import pandas as pd
import polars as pl
from common import data_folder, read_rows
from sklearn.metrics import adjusted_rand_score, completeness_score, homogeneity_score

from tablekin.correlation.prediction.schemas import PREDICTED_METHODS
from tablekin.learning.examples import label
from tablekin.learning.measuring import FIRST_COLUMNS, measure_lake
from tablekin.learning.pairfiles import frame_of
from tablekin.reading.inputs import open_input
from tablekin.training import label_correlations

KEY = ["file", "position1", "position2"]
MEASURES = ["pearson", "pearson_p", "spearman", "spearman_p", "theil_1_given_2", "theil_2_given_1"]
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|"}
TOLERANCE = 1e-6


def say(what, figure):
    print(f"  {what:<72} {figure}", flush=True)


def theirs(name):
    return pl.col(f"{name}_right")


def compare(ours, reference):
    both = ours.join(reference, on=KEY)
    say("pairs: ours, the reference's, in both", f"{len(ours):,}, {len(reference):,}, {len(both):,}")
    same = both.filter(pl.col("rows") == theirs("rows"))
    say("over the same number of rows", f"{len(same):,}")
    for name in MEASURES:
        gaps = same.select((pl.col(name) - theirs(name)).abs()).to_series().drop_nulls()
        say(f"{name}: within {TOLERANCE} where both have it", f"{(gaps <= TOLERANCE).sum():,} of {len(gaps):,}")
    for method in PREDICTED_METHODS:
        labels = label(ours, method).join(label(reference, method), on=KEY)
        agreed = (labels["label"] == labels["label_right"]).sum()
        say(f"{method}: same label", f"{agreed:,} of {len(labels):,} ({agreed / len(labels):.2%})")
    return both, same


def complete_rows(folder, manifest):
    """As the reference reads a table: by pandas, less each row with a gap in any of the first columns."""
    for row in manifest:
        options = {"sep": SEPARATORS[row["delimiter"]], "encoding": row["encoding"], "low_memory": False}
        yield row["file"], open_input(pd.read_csv(folder / row["file"], **options).iloc[:, :FIRST_COLUMNS].dropna())


def main():
    data = data_folder(__doc__)
    reference, manifest = pl.read_parquet(data / "corpus-pairs.parquet"), read_rows(data / "corpus/MANIFEST.csv")
    started = time.process_time()
    ours = frame_of(label_correlations(data / "corpus")).filter(pl.col("file") != "MANIFEST.csv")
    print(f"As tablekin reads the tables ({time.process_time() - started:.0f} CPU seconds)")
    both, same = compare(ours, reference)
    say("tables that the reference lacks", ours.join(reference, on="file", how="anti")["file"].n_unique())
    constant = same.filter(pl.col("theil_1_given_2").is_null())
    say(
        "U of a constant column: undefined; of those, 1 in the reference",
        (len(constant), constant.filter(theirs("theil_1_given_2") == 1).height),
    )
    renamed = both.filter(pl.col("column1") != theirs("column1"))
    spaced = renamed.filter(pl.col("column1") == theirs("column1").str.replace_all(r"\s+", " ").str.strip_chars())
    say("first name differs; of those, in white space only", (len(renamed), len(spaced)))
    retyped = both.filter(pl.col("type1") != theirs("type1")).group_by("type1", "type1_right").len()
    for one, other, count in retyped.sort("len", descending=True).rows():
        say(f"first column is {one} here and {other} there", f"{count:,}")

    stated = {row["file"]: row["family"] for row in manifest}
    files, found = ours.unique("file").select("file", "family")
    wanted = [stated[file] for file in files]
    print("Families from headers, against the manifest's")
    say("families: found, stated", (found.n_unique(), len(set(wanted))))
    scores = (homogeneity_score, completeness_score, adjusted_rand_score)
    say("homogeneity, completeness, adjusted Rand", [round(score(wanted, found.to_list()), 3) for score in scores])

    print("Given only the rows that the reference keeps")
    known = set(reference["file"])
    tables = complete_rows(data / "corpus", (row for row in manifest if row["file"] in known))
    compare(frame_of(measure_lake(tables, stated)[0]), reference)


if __name__ == "__main__":
    main()
