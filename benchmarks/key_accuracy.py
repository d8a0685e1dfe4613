"""`keys` against the declared foreign keys of `spider`, as undirected pairs.

Every fourth database of the sorted list is held out; the rules were tuned on the others.
"""

import tempfile
from pathlib import Path

from common import cpu_seconds, data_folder, read_rows, report

import tablekin as tk


def pairs(graph, prefix=""):
    return {frozenset({(prefix + r.table, r.column), (prefix + r.key_table, r.key_column)}) for r in graph}


def within(found, databases):
    return {pair for pair in found if min(pair)[0].partition("/")[0] in databases}


def scores(found, truth) -> str:
    right = len(found & truth)
    return f"F1 {2 * right / (len(found) + len(truth)):.3f} (P {right / len(found):.3f}, R {right / len(truth):.3f})"


def main(data: Path) -> None:
    folder = data / "spider" / "lake"
    databases = sorted(path.name for path in folder.iterdir())
    held_out = set(databases[3::4])
    truth = {
        frozenset({(row["left_table"], row["left_column"]), (row["right_table"], row["right_column"])})
        for row in read_rows(data / "spider" / "truth.csv")
    }
    with tempfile.TemporaryDirectory() as stores:
        found = set().union(
            *(pairs(tk.Lake(folder / name, Path(stores, name)).keys(), f"{name}/") for name in databases)
        )
        for label, part in (("tuned on", set(databases) - held_out), ("held out", held_out), ("all", databases)):
            report(f"spider, each database as a lake: {label}", scores(within(found, part), within(truth, part)), "")
        report("spider, all databases as one lake", scores(pairs(tk.Lake(folder, Path(stores, "_")).keys()), truth), "")
        for name in ("fivethirtyeight", "santos/lake"):
            lake = tk.Lake(data / name, Path(stores, name))
            lake.index()
            seconds = cpu_seconds(lake.keys)
            report(f"keys of {name}", f"{seconds:.2f} s", f"{len(lake.keys())} references")


if __name__ == "__main__":
    main(data_folder(__doc__))
