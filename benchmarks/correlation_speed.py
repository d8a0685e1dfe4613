"""Correlation: CPU time and peak memory of the public call, beside peers whose answers are checked against it.

Each side starts from the data in its own form. Name some cases, as in `pearson wide`, to run only those.
"""

import itertools
import math
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
import psutil
from common import cpu_seconds, report

import tablekin as tk

SHAPES = {"tall": (1_000_000, 25), "wide": (20_000, 500)}
LEVELS = np.geomspace(2, 100_000, 15).round().astype(int)
NULL_SHARE = 0.05
# The columns on which a slow peer is timed; its time is then scaled by the number of pairs.
SUBSETS = {("pearson", "wide"): 200, ("spearman", "tall"): 5, ("spearman", "wide"): 30}
CASES = [
    ("pearson", "tall", False, 4),
    ("pearson", "tall", True, 4),
    ("pearson", "wide", False, 1.5),
    ("pearson", "wide", True, 8),
    ("spearman", "tall", False, 3),
    ("spearman", "wide", False, 2.5),
    ("spearman", "tall", True, 20),
    ("spearman", "wide", True, 30),
    ("theil", "tall", False, 8),
]
Peer = tuple[str, Callable[[], np.ndarray], float]


@cache
def table(shape: str, nulls: bool) -> pl.DataFrame:
    """Every fifth number follows the one before it, and every fifth category is a coarsening of the next."""
    random = np.random.default_rng(0)
    rows, width = SHAPES[shape]
    numbers = random.normal(size=(width, rows))
    numbers[1::5] += numbers[::5]
    columns = [pl.Series(f"n{at}", values) for at, values in enumerate(numbers)]
    if shape == "tall":
        codes = [random.integers(0, levels, rows) for levels in LEVELS]
        codes[::5] = [finer % levels for finer, levels in zip(codes[1::5], LEVELS[::5], strict=True)]
        columns += [("v" + pl.Series(values).cast(pl.String)).alias(f"c{at}") for at, values in enumerate(codes)]
    if nulls:
        columns = [column.set(pl.Series(random.random(rows) < NULL_SHARE), None) for column in columns]
    return pl.DataFrame(columns)


def given(method: str, shape: str, nulls: bool) -> pl.DataFrame:
    return table(shape, nulls).select(pl.col(pl.String)) if method == "theil" else table(shape, nulls)


def by_polars(frame: pl.DataFrame, method: str) -> np.ndarray:
    pairs = itertools.combinations(frame.columns, 2)
    matrix = np.zeros((frame.width, frame.width))
    values = frame.select(pl.corr(a, b, method=method).alias(f"{a} {b}") for a, b in pairs).row(0)
    matrix[np.triu_indices(frame.width, 1)] = values
    return matrix + matrix.T + np.eye(frame.width)


def theil_by_duckdb(connection, names: list[str], rows: int) -> np.ndarray:
    def entropy(*group: str) -> float:
        query = f"select sum(n * ln(n)) from (select count(*) n from data group by {', '.join(group)})"
        return math.log(rows) - connection.sql(query).fetchall()[0][0] / rows

    single, matrix = [entropy(name) for name in names], np.eye(len(names))
    for a, b in itertools.combinations(range(len(names)), 2):
        information = single[a] + single[b] - entropy(names[a], names[b])
        matrix[a, b], matrix[b, a] = information / single[a], information / single[b]
    return matrix


def peers(frame: pl.DataFrame, method: str, shape: str, nulls: bool) -> list[Peer]:
    """Each peer's name, its work, and the factor by which its time is scaled."""
    import duckdb
    import scipy.stats
    from threadpoolctl import threadpool_limits

    if method == "theil":
        connection = duckdb.connect()
        connection.register("arrived", frame.to_arrow())
        connection.sql("create table data as select * from arrived")
        return [("DuckDB", lambda: theil_by_duckdb(connection, frame.columns, frame.height), 1)]
    numbers = frame.select(pl.col(pl.Float64))
    subset = numbers[:, : SUBSETS.get((method, shape), numbers.width)]
    scale = math.comb(numbers.width, 2) / math.comb(subset.width, 2)
    where = f" on {subset.width} columns" if scale > 1 else ""
    by_pairs = (f"polars{where}", lambda: by_polars(subset, method), scale)
    if nulls:
        in_pandas = subset.to_pandas()
        return [(f"pandas{where}", lambda: in_pandas.corr(method).to_numpy(), scale), by_pairs]
    array = numbers.to_numpy()
    if method == "spearman":
        return [("scipy", lambda: scipy.stats.spearmanr(array).statistic, 1)]

    def on_one_thread() -> np.ndarray:
        with threadpool_limits(1):
            return np.corrcoef(array, rowvar=False)

    in_numpy = [("numpy", lambda: np.corrcoef(array, rowvar=False), 1), ("numpy, one thread", on_one_thread, 1)]
    return [by_pairs, *in_numpy] if shape == "tall" else in_numpy


def timed(work: Callable[[], object]) -> tuple[float, float, object]:
    """The median CPU and wall seconds of up to five runs, fewer if they are slow, and the answer."""
    runs, answers = [], []
    while len(runs) < 5 and sum(cpu for cpu, _ in runs) < 2.5:
        time.sleep(0.15)  # until BLAS's threads stop spinning
        start = time.perf_counter()
        runs.append((cpu_seconds(lambda: answers.append(work())), time.perf_counter() - start))
    cpu, wall = map(median, zip(*runs, strict=True))
    return cpu, wall, answers[-1]


def warm_up(frame: pl.DataFrame, method: str, nulls: bool) -> None:
    """Import everything, and load the compiled loops."""
    tk.correlate(frame.head(200), method)
    if method == "spearman" and nulls:
        from tablekin.correlation import compiled
        from tablekin.correlation.levels import Levels

        empty = compiled.widened(Levels(np.zeros(0, np.uint8), np.zeros(1, np.int32), np.zeros(0, np.intp)))
        compiled.rank_sums(empty, empty)


def print_extra_memory(path: str, method: str, nulls: bool) -> None:
    """Run in a fresh process: the most that the call adds to the resident memory, in bytes."""
    frame, process, done = pl.read_ipc(Path(path).read_bytes()), psutil.Process(), threading.Event()
    warm_up(frame, method, nulls)
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.002):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    tk.correlate(frame, method)
    done.set()
    print(max(sizes) - sizes[0])


def peak_memory(frame: pl.DataFrame, method: str, nulls: bool) -> float:
    """The table and what the call adds, as a multiple of the table's size in Arrow's format."""
    with tempfile.TemporaryDirectory() as folder:
        frame.write_ipc(path := Path(folder) / "table.arrow")
        code = f"import correlation_speed as c; c.print_extra_memory({str(path)!r}, {method!r}, {nulls})"
        # polars's allocator would otherwise hand back freed pages late, which hides what the call adds.
        environment = os.environ | {"_RJEM_MALLOC_CONF": "dirty_decay_ms:0,muzzy_decay_ms:0"}
        extra = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parent, env=environment)
        return 1 + int(extra) / path.stat().st_size


def large_case(label: str, method: str, shape: str, nulls: bool, target: float) -> None:
    frame = given(method, shape, nulls)
    warm_up(frame, method, nulls)
    cpu, wall, found = timed(lambda: tk.correlate(frame, method))
    ours, against = found.matrix().to_numpy(), []
    for name, work, scale in peers(frame, method, shape, nulls):
        peer_cpu, _, theirs = timed(work)
        error = np.abs(ours[: len(theirs), : len(theirs)] - theirs).max()
        verdict = f"{peer_cpu * scale / cpu:.1f}x" if error < 1e-9 else f"differs by {error:.1g}"
        against.append(f"{name} {peer_cpu * scale:.3g} s ({verdict})")
    memory = peak_memory(frame, method, nulls)
    report(f"{label} (goal {target}x), memory {memory:.2f}x", f"{cpu:.3f} s, wall {wall:.3f} s", "; ".join(against))


def whole_process(arguments: list[object], environment: dict[str, str]) -> tuple[float, float]:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], env=environment, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - start


def small_case() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small = table("tall", True).head(1000).select("^n[0-9]$", "^c[0-4]$")
        small.write_csv(path := Path(folder) / "small.csv", float_precision=4)
        # Both sides run from bytecode, as installed packages do; the first run writes it.
        environment = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        script = "import sys, pandas; print(pandas.read_csv(sys.argv[1]).corr(numeric_only=True))"
        commands = ["-m", "tablekin", "correlate", path], ["-c", script, path]
        runs = [[part for command in commands for part in whole_process(command, environment)] for _ in range(10)]
    cpu, wall, peer_cpu, peer_wall = map(median, zip(*runs[1:], strict=True))
    peer = f"pandas script {peer_cpu:.3f} s ({peer_cpu / cpu:.2f}x), wall {peer_wall:.3f} s"
    report("small: the command on 1,000 rows by 15 columns (goal 1x)", f"{cpu:.3f} s, wall {wall:.3f} s", peer)


def main(words: list[str]) -> None:
    for method, shape, nulls, target in CASES:
        label = f"{method}, {shape}, {'nulls' if nulls else 'full'}"
        if all(word in label for word in words):
            large_case(label, method, shape, nulls, target)
    if all(word in "small" for word in words):
        small_case()


if __name__ == "__main__":
    main(sys.argv[1:])
