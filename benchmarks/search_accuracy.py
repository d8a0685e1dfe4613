"""Union search: MAP@10 on SANTOS and UGEN, beside a TF-IDF baseline and the best published system."""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from common import data_folder, read_rows, report
from sklearn.feature_extraction.text import TfidfVectorizer

import tablekin as tk

K = 10


def average_precision(ranking: list[str], relevant: set[str]) -> float:
    """The mean of P@1 to P@10, as the SANTOS authors define it. A short ranking counts as misses."""
    hits = [table in relevant for table in ranking[:K]] + [False] * (K - len(ranking))
    return float(np.mean(np.cumsum(hits) / np.arange(1, K + 1)))


def hide_headers(source: Path, copy: Path) -> Path:
    """Copy a benchmark with the columns shuffled and every header replaced by a name found nowhere else."""
    chance, serial = np.random.default_rng(0), 0
    for path in sorted(source.glob("*/*.csv")):
        frame = tk.read(path).frame
        frame = frame[:, chance.permutation(frame.width).tolist()]
        frame.columns = [f"col_{serial + position}" for position in range(frame.width)]
        serial += frame.width
        (copy / path.parent.name).mkdir(parents=True, exist_ok=True)
        frame.write_csv(copy / path.parent.name / path.name)
    return copy


def tfidf_rankings(folder: Path, queries: list[str]) -> list[list[str]]:
    """Each table as one document of its headers and up to 1,000 distinct values a column."""

    def document(path: Path) -> str:
        frame = tk.read(path).frame.cast(pl.String)
        return " ".join(
            [*frame.columns, *(v for c in frame for v in c.drop_nulls().unique(maintain_order=True)[:1000])]
        )

    tables = sorted((folder / "lake").iterdir())
    model = TfidfVectorizer(sublinear_tf=True)
    lake = model.fit_transform(map(document, tables))
    scores = (model.transform(document(folder / "queries" / query) for query in queries) @ lake.T).toarray()
    return [[tables[row].name for row in np.argsort(-score)[:K]] for score in scores]


def measure(label: str, folder: Path, truth_file: Path, published: str) -> None:
    truth = defaultdict(set)
    for row in read_rows(truth_file):
        truth[row["query_table"]].add(row["lake_table"])
    queries = sorted(truth)
    with tempfile.TemporaryDirectory() as store:
        lake = tk.Lake(folder / "lake", store)
        rankings = [[hit.table for hit in lake.search(folder / "queries" / query, K)] for query in queries]
    ours, baseline = (
        np.array([average_precision(ranking, truth[query]) for query, ranking in zip(queries, found, strict=True)])
        for found in (rankings, tfidf_rankings(folder, queries))
    )
    report(f"{label}, MAP@10, all queries", f"{ours.mean():.3f}", f"TF-IDF {baseline.mean():.3f}{published}")
    # The ranking's weights were chosen on the even-numbered queries.
    report(
        f"{label}, MAP@10, held-out queries",
        f"{ours[1::2].mean():.3f}",
        f"TF-IDF {baseline[1::2].mean():.3f}",
    )


def main(data: Path) -> None:
    santos, ugen = data / "santos/blind", data / "ugen"
    measure("santos", santos, santos / "truth.csv", "; published: Starmie 0.993, D3L 0.525")
    with tempfile.TemporaryDirectory() as copy:
        measure("santos without headers", hide_headers(santos, Path(copy)), santos / "truth.csv", "")
    measure("ugen", ugen, ugen / "truth.csv", "; published: Starmie 0.712, D3L 0.148")


if __name__ == "__main__":
    main(data_folder(__doc__))
