"""`joins` for each table of `fivethirtyeight`, from the index alone, beside LSH Ensemble's query.

LSH Ensemble is asked about each column of the table, with its sketches made beforehand. Times are CPU times.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import cpu_seconds, data_folder, report
from join_accuracy import FEWEST_VALUES, ensemble, text_columns

import tablekin as tk

VERIFIED_EVERY = 12


def spread(seconds) -> str:
    return f"mean {np.mean(seconds) * 1000:.1f}, median {np.median(seconds) * 1000:.1f} ms"


def main(data: Path) -> None:
    folder = data / "fivethirtyeight"
    with tempfile.TemporaryDirectory() as store:
        lake = tk.Lake(folder, store)
        tables = [row.table for row in lake.index() if row.status != "skipped"]
        ours = [cpu_seconds(partial(lake.joins, table, verify=False)) for table in tables]
        again = [cpu_seconds(partial(lake.joins, table, verify=False)) for table in tables]
        verified = [cpu_seconds(partial(lake.joins, table)) for table in tables[::VERIFIED_EVERY]]
        typed = {
            (table, column.name): set(column.drop_nulls().cast(str))
            for table in tables
            for column in tk.read(folder / table).frame
            if not column.dtype.is_float()
        }
        texts = {key: values for key, values in text_columns(folder, lake).items() if len(values) >= FEWEST_VALUES}
    report("joins from the index, first time", spread(ours), "")
    report("joins from the index, asked again", spread(again), "")
    report("joins counted on the rows", spread(verified), "")
    for label, columns in (("all columns but fractions", typed), ("text columns of ten or more values", texts)):
        index, sketches = ensemble(columns)
        asked = {table: [key for key in sketches if key[0] == table] for table in tables}

        def query(keys, index=index, sketches=sketches, columns=columns):
            return [list(index.query(sketches[key], len(columns[key]))) for key in keys]

        peer = [cpu_seconds(partial(query, asked[table])) for table in tables]
        report(f"LSH Ensemble, {label}", spread(peer), f"{np.mean(peer) / np.mean(ours):.1f} times our first mean")


if __name__ == "__main__":
    main(data_folder(__doc__))
