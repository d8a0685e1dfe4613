"""`joins` on text keys of ten or more values, against brute-force containment and beside LSH Ensemble."""

import random
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import polars as pl
from common import data_folder, report
from datasketch import MinHash, MinHashLSHEnsemble

import tablekin as tk

FEWEST_VALUES, THRESHOLD, QUERIES, COUNTED_QUERIES = 10, 0.5, 400, 40
EVERY = 100_000


def text_columns(folder: Path, lake: tk.Lake) -> dict[tuple[str, str], Counter]:
    """Each text column's rows by value, in lower case and unpadded. None of the join code is used."""
    columns = {}
    for name in (row.table for row in lake.index() if row.status != "skipped"):
        for column in tk.read(folder / name).frame.select(pl.col(pl.String)):
            columns[name, column.name] = Counter(plain(cell) for cell in column.drop_nulls())
    return columns


def plain(cell: str) -> str:
    text = cell.replace("\u00a0", " ").strip().lower()
    whole = re.fullmatch(r"(-?[0-9]+)(\.0+)?", text)
    return str(int(whole[1])) if whole else text


def sketch(values) -> MinHash:
    found = MinHash(num_perm=128)
    found.update_batch([value.encode() for value in values])
    return found


def ensemble(columns) -> tuple[MinHashLSHEnsemble, dict]:
    sketches = {key: sketch(values) for key, values in columns.items() if values}
    index = MinHashLSHEnsemble(threshold=THRESHOLD, num_perm=128, num_part=16)
    index.index((key, found, len(columns[key])) for key, found in sketches.items())
    return index, sketches


def is_right(join, own: Counter, other: Counter) -> bool:
    shared = own.keys() & other.keys()
    expected = len(shared), len(own), len(other), sum(own[v] * other[v] for v in shared), sum(own[v] for v in shared)
    return (join.shared, join.distinct, join.other_distinct, join.rows, join.matched_rows) == expected


def measure(folder: Path, store: str) -> None:
    lake = tk.Lake(folder, store)
    columns, holders = text_columns(folder, lake), defaultdict(list)
    for key, values in columns.items():
        for value in values:
            holders[value].append(key)
    index, sketches = ensemble(columns)
    keys = sorted(key for key, values in columns.items() if len(values) >= FEWEST_VALUES)
    queries, tally = random.Random(0).sample(keys, min(QUERIES, len(keys))), Counter()
    for number, key in enumerate(queries):
        own = columns[key]
        shared = Counter(other for value in own for other in holders[value] if other[0] != key[0])
        truth = {other for other, count in shared.items() if count >= THRESHOLD * len(own)}
        joins = [join for join in lake.joins(*key, EVERY, verify=False) if join.containment >= THRESHOLD]
        ours = {(join.other_table, join.other_column) for join in joins} & columns.keys()
        peer = {other for other in index.query(sketches[key], len(own)) if other[0] != key[0]}
        tally.update(truth=len(truth), ours=len(ours), peer=len(peer))
        tally.update(ours_right=len(ours & truth), peer_right=len(peer & truth))
        for join in lake.joins(*key) if number < COUNTED_QUERIES else ():
            if other := columns.get((join.other_table, join.other_column)):
                tally.update(counted=1, wrong=join.status != "exact" or not is_right(join, own, other))
    found = (
        f"R {tally[f'{who}_right'] / tally['truth']:.4f}, P {tally[f'{who}_right'] / tally[who]:.4f}"
        for who in ("ours", "peer")
    )
    report(
        f"{folder.name}: {tally['truth']:,} pairs of {len(queries)} keys", next(found), f"LSH Ensemble {next(found)}"
    )
    report("  joins counted on the rows with a wrong figure", f"{tally['wrong']} of {tally['counted']}", "")


def main(data: Path) -> None:
    for name in ("fivethirtyeight", "santos/lake"):
        with tempfile.TemporaryDirectory() as store:
            measure(data / name, store)


if __name__ == "__main__":
    main(data_folder(__doc__))
