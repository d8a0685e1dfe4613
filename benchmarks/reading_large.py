"""Indexing one very large CSV file: CPU time and peak memory. The file is generated in a temporary folder."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import report
from index_speed import run

import tablekin as tk

ROWS_AT_ONCE = 500_000
TOWNS = pl.Series(["Ashenford", "Bracken, north", 'Corran "old" mill', "Dunnet mere", "Élderwick\nannex"])


def generate(path: Path, size: float) -> int:
    """Ids, fractions, dates, codes and text with quotes and line breaks. Gives the number of rows."""
    chance, rows = np.random.default_rng(0), 0
    with path.open("wb") as file:
        while file.tell() < size:
            columns = {
                "id": np.arange(rows, rows + ROWS_AT_ONCE),
                "offset": chance.normal(size=ROWS_AT_ONCE),
                "price": chance.integers(10**6, size=ROWS_AT_ONCE) / 100,
                "bay": chance.integers(50, size=ROWS_AT_ONCE),
                "town": TOWNS.gather(chance.integers(len(TOWNS), size=ROWS_AT_ONCE)),
                "day": pl.Series(chance.integers(20_000, size=ROWS_AT_ONCE, dtype=np.int32)).cast(pl.Date),
                "code": "SKU-" + pl.Series(chance.integers(10**9, size=ROWS_AT_ONCE)).cast(pl.String),
            }
            remark = pl.format("delivered to the {} depot, bay {}", "town", "bay")
            pl.DataFrame(columns).with_columns(remark=remark).write_csv(file, include_header=not rows)
            rows += ROWS_AT_ONCE
    return rows


def main(gigabytes: float) -> None:
    with tempfile.TemporaryDirectory() as lake, tempfile.TemporaryDirectory() as store:
        rows = generate(Path(lake, "large.csv"), gigabytes * 1e9)
        cpu, wall, memory = run("-m", "tablekin", "index", lake, "--store", store)
        (indexed,) = tk.Lake(lake, store).index()
    report(f"index a {gigabytes:g} GB CSV file, rows", f"{indexed.rows:,}", f"written {rows:,}")
    report(f"index a {gigabytes:g} GB CSV file, time", f"{cpu:.0f} s of CPU", f"wall {wall:.0f} s")
    report(f"index a {gigabytes:g} GB CSV file, peak memory", f"{memory:.0f} MB", "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gigabytes", type=float, nargs="?", default=5)
    main(parser.parse_args().gigabytes)
