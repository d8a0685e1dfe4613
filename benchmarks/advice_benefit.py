"""How far `advise` cuts PostgreSQL's row-estimate error on real tables, and how well it keeps to its budget.

It creates a database on the server that it is given, and drops it afterwards. An error is the factor between the
rows that EXPLAIN expects and the true count, for a filter on two columns with the values of a random row.
"""

import argparse
import math
import random
import time
import uuid
from itertools import combinations
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
import polars as pl
import psycopg
from common import report
from psycopg import sql

import tablekin as tk

SETS = {
    "tuning": [
        "santos/lake/prescribing_a.csv",
        "santos/lake/data_mill_a.csv",
        "fivethirtyeight/congress-demographics__data_aging_congress.csv",
        "fivethirtyeight/comic-characters__marvel-wikia-data.csv",
        "spider/lake/flight_4/routes.csv",
    ],
    "held-out": [
        "santos/lake/cihr_co-applicant_a.csv",
        "santos/lake/contributors_parties_a.csv",
        "santos/lake/animal_tag_data_a.csv",
        "santos/lake/business_rates_a.csv",
        "fivethirtyeight/pollster-ratings__2023__raw-polls.csv",
        "fivethirtyeight/police-deaths__all_data.csv",
        "fivethirtyeight/goose__goose_rawdata.csv",
        "fivethirtyeight/nba-raptor__historical_RAPTOR_by_player.csv",
        "fivethirtyeight/redistricting-2022-state-legislatures__fivethirtyeight_state_legislative_district_analysis.csv",
        "valentine/lake/walmart_amazon_target.csv",
    ],
}
FILTERS, OTHER_PAIRS, BUDGETS = 30, 20, (0.25, 0.5, 1, 2, 5)
LARGE_ROWS = 5_000_000


def sql_type(dtype):
    if dtype.is_numeric():
        return "bigint" if dtype.is_integer() else "float8"
    return {pl.Boolean: "boolean", pl.Date: "date", pl.Datetime: "timestamp"}.get(dtype.base_type(), "text")


def real_tables(data, paths):
    return {Path(path).stem.rpartition("__")[2][-40:].lower(): tk.read(data / path).frame for path in paths}


def large_table():
    """Made up, and stored in order of day. `shift` and `dock` come in runs, but have nothing to do with each other."""
    dice = np.random.default_rng(0)
    day = np.sort(dice.integers(0, 1500, LARGE_ROWS))
    zip_code, product, customer = (dice.integers(0, top, LARGE_ROWS) for top in (20_000, 400, 200_000))
    columns = {"id": np.arange(LARGE_ROWS), "day": day, "month": day // 30, "zip": zip_code, "city": zip_code // 25}
    columns |= {"product": product, "brand": product // 10, "customer": customer, "country": customer % 60}
    columns |= {name: dice.integers(0, 200, LARGE_ROWS // 50).repeat(50) for name in ("shift", "dock")}
    return {"orders": pl.DataFrame(columns | {"quantity": dice.integers(1, 9, LARGE_ROWS)})}


def load(connection, name, frame):
    frame = frame.rename(lambda column: column.encode()[:63].decode(errors="ignore"))
    columns = (sql.Identifier(column.name) + sql.SQL(f" {sql_type(column.dtype)}") for column in frame)
    connection.execute(sql.SQL("create table {} ({})").format(sql.Identifier(name), sql.SQL(", ").join(columns)))
    with connection.cursor().copy(sql.SQL("copy {} from stdin (format csv)").format(sql.Identifier(name))) as copy:
        copy.write(frame.write_csv(include_header=False))
    return name, frame


def errors(connection, frames, pair):
    table, left, right = pair
    rows = frames[table].select(x=pl.nth(frames[table].get_column_index(left)), y=frames[table][right]).drop_nulls()
    drawn = rows.sample(min(FILTERS, rows.height), seed=0)
    counts = rows.join(drawn, on=["x", "y"], how="semi").group_by("x", "y").len()
    query, found = sql.SQL("explain (format json) select from {} where {} = {} and {} = {}"), []
    for x, y, count in drawn.join(counts, on=["x", "y"]).iter_rows():
        parts = sql.Identifier(table), sql.Identifier(left), str(x), sql.Identifier(right), str(y)
        expected = connection.execute(query.format(*parts)).fetchone()[0][0]["Plan"]["Plan Rows"]
        found.append(max(expected / count, count / expected))
    return found or [1]


def seconds(work):
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def keep_budgets(address, advised):
    for budget in BUDGETS:
        advice, taken = seconds(lambda budget=budget: tk.advise(address, budget=budget))
        share = len(pairs_of(advice) & advised) / len(advised)
        report(f"budget {budget} s: time, share of the full run's pairs", f"{taken:.2f} s, {share:.0%}", "")


def pairs_of(advice):
    return {(row.table, *pair) for row in advice for pair in combinations(row.columns, 2)}


def compare(what, pairs, before, after):
    was, now = ([error for pair in pairs for error in found[pair]] for found in (before, after))
    for name, typical in (("geometric mean", geometric_mean), ("median", median)):
        report(f"{what} ({len(pairs)}): {name} error", f"{typical(now):.2f}", f"before: {typical(was):.2f}")


def measure(address, tables):
    with psycopg.connect(address, autocommit=True) as connection:
        connection.execute("set max_parallel_workers_per_gather = 0")
        frames = dict(load(connection, *table) for table in tables.items())
        _, analysing = seconds(lambda: connection.execute("analyze"))
        advice, taken = seconds(lambda: tk.advise(address))
        rows = sum(frame.height for frame in frames.values())
        report(f"{len(frames)} tables, {rows:,} rows: statistics, time", f"{len(advice)}, {taken:.1f} s", "")
        advised = pairs_of(advice)
        keep_budgets(address, advised)
        others = []
        for table, frame in frames.items():
            rest = [(table, *pair) for pair in combinations(frame.columns, 2) if (table, *pair) not in advised]
            others += random.Random(0).sample(rest, min(OTHER_PAIRS, len(rest)))
        before = {pair: errors(connection, frames, pair) for pair in (*advised, *others)}
        _, applying = seconds(lambda: connection.execute(advice.sql))
        after = {pair: errors(connection, frames, pair) for pair in before}
    compare("advised pairs", advised, before, after)
    compare("other pairs, at random", others, before, after)
    gains = [geometric_mean(before[pair]) / geometric_mean(after[pair]) for pair in advised]
    shares = (sum(gain >= least for gain in gains) / len(gains) for least in (10, 2, 1))
    report("advised pairs that gain 10 times, twice, at all", ", ".join(f"{share:.0%}" for share in shares), "")
    for name, found in (("error", before), ("error_after", after)):
        real = (geometric_mean(error for pair in pairs_of([row]) for error in found[pair]) for row in advice)
        misses = [abs(math.log(error / getattr(row, name))) for row, error in zip(advice, real, strict=True)]
        report(f"stated {name} within a factor of 2", f"{sum(m <= math.log(2) for m in misses) / len(misses):.0%}", "")
    report("ANALYZE with the statistics", f"{applying:.1f} s", f"before: {analysing:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of benchmark data; docs/benchmarks.md lists its sets")
    parser.add_argument("server", help="a scratch server, as postgresql://USER@HOST:PORT")
    parser.add_argument("--set", choices=[*SETS, "large"], default="held-out")
    arguments, name = parser.parse_args(), f"advice_{uuid.uuid4().hex}"
    tables = large_table() if arguments.set == "large" else real_tables(arguments.data, SETS[arguments.set])
    with psycopg.connect(f"{arguments.server}/postgres", autocommit=True) as connection:
        connection.execute(f"create database {name}")
        try:
            measure(f"{arguments.server}/{name}", tables)
        finally:
            connection.execute(f"drop database {name} with (force)")


if __name__ == "__main__":
    main()
