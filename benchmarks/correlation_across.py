"""Correlation across joins against joining everything in DuckDB, and with the column shuffled.

A query is a seeded random amount of a random table, with its key. DuckDB reads every file with `read_csv`, joins every
text column to that key (with the column `Year`, for a key of two), averages repeated keys, and takes `corr` with every
numeric column: one statement a table. Both sides use one thread, and times are CPU times. The index is built before.

DuckDB's pairs of ten rows or more and a size of 0.5 or more give two top tens:
plain   those that pass Benjamini and Hochberg's procedure by the t-test, by the inner end of the 95% interval;
judged  the same joined rows under tablekin's rules for extreme rows, alike years, trends and copies.

Tables are split by a hash of their family's name. The shortlist was tuned on the other half; `--tuning` runs that.
"""

import os

os.environ |= {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

import argparse
import json
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import polars as pl
from common import report
from scipy import stats

import tablekin as tk
from tablekin.correlation.across.candidates import Candidate
from tablekin.correlation.across.selection import Selection
from tablekin.correlation.across.sides import Joined, Keyed
from tablekin.correlation.rows import Method

LAKES = (("corpus/owid", True), ("fivethirtyeight", False))
TOP, THRESHOLD, FEWEST_ROWS, FEWEST_KEYS, JUDGED = 10, 0.5, 10, 30, 300
Pair = tuple[str, str]


@dataclass(frozen=True)
class Query:
    table: str
    key: tuple[str, ...]
    column: str


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Peer:
    """A lake's files as DuckDB tables."""

    def __init__(self, folder: Path) -> None:
        self.database, self.texts, self.numbers = duckdb.connect(config={"threads": 1}), {}, {}
        started = time.process_time()
        for path in sorted(folder.glob("*.csv")):
            for encoding in ("utf-8", "latin-1"):
                with suppress(duckdb.Error):
                    read = "read_csv(?, nullstr = ['', 'NA'], encoding = ?)"
                    self.database.execute(f"CREATE TABLE {quoted(path.name)} AS FROM {read}", [str(path), encoding])
                    self.texts[path.name] = []
                    break
        self.loading = time.process_time() - started
        listed = self.database.sql("SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal")
        self.years = set()
        for table, name, kind in listed.fetchall():
            if kind == "VARCHAR":
                self.texts[table].append(name)
            elif name == "Year" and kind == "BIGINT":
                self.years.add(table)
            elif kind in ("BIGINT", "DOUBLE") and not name.lower().endswith(("year", "season", "_id", "code", "fips")):
                self.numbers.setdefault(table, []).append(name)
        # Untimed: a column of a few values cannot give ten rows, and surveys have hundreds of them.
        for table in sorted(self.numbers.keys() - self.years):
            if texts := self.texts[table]:
                counts = ", ".join(f"approx_count_distinct({quoted(name)})" for name in texts)
                (sizes,) = self.database.execute(f"SELECT {counts} FROM {quoted(table)}").fetchall()
                self.texts[table] = [name for name, size in zip(texts, sizes, strict=True) if size >= FEWEST_ROWS]

    def queries(self, by_year: bool, tuning: bool) -> Iterator[Query]:
        """One for each family of tables whose first varied text column has enough values."""
        rng, families = np.random.default_rng(0), set()
        for table in rng.permutation(sorted(self.numbers)).tolist():
            family, column = table.split("__")[0], str(rng.choice(self.numbers[table]))
            if family in families or zlib.crc32(family.encode()) % 2 == tuning or (by_year and table not in self.years):
                continue
            for label in self.texts[table]:
                counts = (
                    f"SELECT count(DISTINCT {quoted(label)}), count(DISTINCT {quoted(column)}) FROM {quoted(table)}"
                )
                ((keys, values),) = self.database.sql(f"{counts} WHERE {quoted(column)} IS NOT NULL").fetchall()
                if keys >= FEWEST_KEYS and values >= FEWEST_ROWS:
                    families.add(family)
                    yield Query(table, (label, "Year") if by_year else (label,), column)
                    break

    def _grouped(self, table: str, label: str, by_year: bool, columns: list[str]) -> str:
        means = ", ".join(f"avg({quoted(name)}) AS v{at}" for at, name in enumerate(columns))
        key = f"lower(trim({quoted(label)})) AS k, {'Year' if by_year else 0} AS t"
        return f"(SELECT {key}, {means} FROM {quoted(table)} GROUP BY ALL)"

    def _joined(self, table: str, label: str, by_year: bool, columns: list[str]) -> str:
        return f"FROM mine JOIN {self._grouped(table, label, by_year, columns)} AS other USING (k, t)"

    def join_everything(self, query: Query) -> pl.DataFrame:
        by_year, pairs = len(query.key) > 1, []
        mine = self._grouped(query.table, query.key[0], by_year, [query.column])
        self.database.execute(
            "CREATE OR REPLACE TEMP TABLE mine AS "
            "SELECT k, t, v0 AS x, row_number() OVER (ORDER BY k, t) - 1 AS place, "
            f"dense_rank() OVER (ORDER BY k) AS label FROM {mine} WHERE k IS NOT NULL"
        )
        for table, columns in self.numbers.items():
            if table == query.table or not self.texts[table] or (by_year and table not in self.years):
                continue
            values, rows = (", ".join(f"{f}(x, v{at})" for at in range(len(columns))) for f in ("corr", "regr_count"))
            joins = [self._joined(table, label, by_year, columns) for label in self.texts[table]]
            statement = " UNION ALL ".join(f"SELECT {at}, [{values}], [{rows}] {join}" for at, join in enumerate(joins))
            with suppress(duckdb.OutOfRangeException):
                for at, sizes, counts in self.database.execute(statement).fetchall():
                    pairs += [
                        (table, self.texts[table][at], *pair) for pair in zip(columns, sizes, counts, strict=True)
                    ]
        schema = {"table": pl.String, "label": pl.String, "column": pl.String, "value": pl.Float64, "rows": pl.Int64}
        return pl.DataFrame(pairs, schema, orient="row").filter(
            pl.col("value").is_finite(), pl.col("rows") >= FEWEST_ROWS
        )

    def candidates(self, query: Query, pairs: pl.DataFrame) -> Iterator[Candidate]:
        """The joined rows of the strongest pairs of the last `join_everything`."""
        by_year = len(query.key) > 1
        own = self.database.sql("SELECT label, t FROM mine ORDER BY place").fetchnumpy()
        unused: Any = None
        labels, times = (np.asarray(own["label"]), np.asarray(own["t"], float)) if by_year else (None, None)
        join = Joined(Keyed((), unused, unused, unused, unused, labels, times), (), unused, unused, False)
        for table, label, column in strongest(pairs).head(JUDGED).select("table", "label", "column").iter_rows():
            statement = f"SELECT place, x, v0 {self._joined(table, label, by_year, [column])} WHERE isfinite(x + v0)"
            places, x, y = map(np.asarray, self.database.sql(f"{statement} ORDER BY place").fetchnumpy().values())
            if all(np.ptp(v) > 1e-12 * np.abs(v).max() for v in (x, y)):
                yield Candidate(query.column, column, table, (), join, Method.PEARSON, places, x, y)

    def answers(self, query: Query) -> Iterator[dict[str, Any]]:
        """A query with a year is answered by its label, by both, and by the better of the two joins."""
        ways = {}
        for key in dict.fromkeys([query.key[:1], query.key]):
            started = time.process_time()
            pairs = self.join_everything(asked := replace(query, key=key))
            ways[key] = time.process_time() - started, pairs, list(self.candidates(asked, pairs))
        named = {"by a label": [query.key[:1]]}
        if len(ways) > 1:
            named |= {"by a label and a year": [query.key], "with no key given": list(ways)}
        for name, keys in named.items():
            seconds, frames, candidates = zip(*(ways[key] for key in keys), strict=True)
            pairs, selection = pl.concat(frames), Selection(TOP, THRESHOLD)
            selection.add(chain(*candidates))
            if judged := [(found.best.table, found.best.right) for found in selection.findings(pairs.height)]:
                asked_for = {"table": query.table, "column": query.column, "key": keys[0] if len(keys) == 1 else None}
                times = {"joining": sum(seconds), "loading": self.loading}
                yield {"set": name, "query": asked_for, "judged": judged, "plain": plain_top(pairs)} | times


def strongest(pairs: pl.DataFrame) -> pl.DataFrame:
    least = pl.col("value").abs().clip(0, 1 - 1e-15).arctanh() - 1.96 / (pl.col("rows") - 3).sqrt()
    return pairs.filter(pl.col("value").abs() >= THRESHOLD).sort(-least, "table", "column")


def plain_top(pairs: pl.DataFrame) -> list[Pair]:
    half = pairs["rows"].to_numpy() / 2 - 1
    p_values = np.minimum(2 * stats.beta.sf(pairs["value"].abs().to_numpy(), half, half, -1, 2), 1)
    passed = strongest(pairs.filter(stats.false_discovery_control(p_values) <= 0.05))
    return passed.select("table", "column").unique(maintain_order=True).head(TOP).rows()


def recalled(found: Any, top: list[Pair]) -> int:
    named = {name for row in found for name in (f"{row.other_table}: {row.right}", *row.also_in)}
    return sum(f"{table}: {column}" in named for table, column in top)


def peer_answers(folder: Path, by_year: bool, options: argparse.Namespace, cache: Path) -> list[dict[str, Any]]:
    """For the first queries that have any finding."""
    if not cache.exists():
        peer = Peer(folder)
        answered = filter(None, (list(peer.answers(query)) for query in peer.queries(by_year, options.tuning)))
        cache.write_text(json.dumps(list(chain(*islice(answered, options.queries)))))
    return json.loads(cache.read_text())


def compare(lake: tk.Lake, answers: list[dict[str, Any]]) -> None:
    started = time.process_time()
    results = [lake.correlate(**answer["query"]) for answer in answers]
    ours = (time.process_time() - started) / len(answers)
    for top in ("judged", "plain"):
        hits = sum(recalled(found, answer[top]) for found, answer in zip(results, answers, strict=True))
        report(f"  found, of DuckDB's {top} top ten", f"{hits} of {sum(len(answer[top]) for answer in answers)}", "")
    joining, loading = (np.mean([answer[part] for answer in answers]) for part in ("joining", "loading"))
    for what, theirs in (("from the files", joining + loading), ("with its tables loaded", joining)):
        report(f"  a query; DuckDB {what}", f"{ours:.3f} s", f"{theirs:.2f} s, {theirs / ours:.0f} times as long")


def shuffle(lake: tk.Lake, folder: Path, answers: list[dict[str, Any]], shuffles: int) -> None:
    """Every key is tried, as it is by default."""
    asked, false = {answer["query"]["table"]: answer["query"]["column"] for answer in answers}, 0
    for number, (table, column) in enumerate(asked.items()):
        frame, seeds = tk.read(folder / table).frame, range(number * shuffles, (number + 1) * shuffles)
        false += sum(bool(lake.correlate(frame.with_columns(pl.col(column).shuffle(seed)), column)) for seed in seeds)
    report(f"{folder.name}, shuffled: trials with any finding", f"{false} of {len(asked) * shuffles}", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of benchmark data; docs/benchmarks.md lists its sets")
    parser.add_argument("--queries", type=int, default=12, help="for each lake")
    parser.add_argument("--shuffles", type=int, default=10, help="for each query")
    parser.add_argument("--tuning", action="store_true", help="use the queries that the shortlist was tuned on")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the indexes and DuckDB's answers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, by_year in LAKES:
            folder = options.data / name
            lake = tk.Lake(folder, (options.keep or Path(scratch)) / folder.name)
            lake.index()
            answers = peer_answers(folder, by_year, options, lake.store / f"{options.queries}-{options.tuning}.json")
            lake.correlate(**answers[0]["query"])  # imports are not timed
            for kind in dict.fromkeys(answer["set"] for answer in answers):
                print(f"{folder.name}, {kind}: {len(some := [a for a in answers if a['set'] == kind])} queries")
                compare(lake, some)
            shuffle(lake, folder, answers, options.shuffles)


if __name__ == "__main__":
    main()
