"""CPU time of every question: as a Python call, as a page of the explorer, and as a whole command. It needs Linux.

The yardsticks are what it costs merely to start polars, and to read the lake with it. The calls and the pages each
have a new process, so the slowest of them pays for imports and for what an open lake keeps.
"""

import ctypes
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice, pairwise
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import polars as pl
from common import cpu_seconds, data_folder
from explorer_client import Served, serving

import tablekin as tk

TABLES, COMMAND_RUNS = 5, 3
LINE = "{:<24}" + "{:>10}" * 5


@dataclass(frozen=True)
class Question:
    """`page` is a path and its query, if the explorer has one for it."""

    name: str
    call: Callable[[], object]
    command: list[object]
    page: tuple[str, dict[str, object]] | None = None


def command_seconds(*arguments: object) -> float:
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(errors.decode())
    return usage.ru_utime + usage.ru_stime


def page_seconds(server: Served, path: str, query: dict[str, object]) -> float:
    """Of the server's process."""
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(server.pid, ctypes.byref(clock))
    start = time.clock_gettime(clock.value)
    server.page(path, **query)
    return time.clock_gettime(clock.value) - start


def questions(lake: tk.Lake, turn: int, first: tuple[str, str], second: tuple[str, str]) -> Iterator[Question]:
    """Of a table and its first column. The size of a list goes by the `turn`, so that no kept answer is used."""
    (name, left), (other, right), folder, at = first, second, Path(lake.location), ["--store", lake.store]
    path, written, table, listed = (
        folder / name,
        lake.store.parent / "report.html",
        {"table": name},
        {"size": 50 + turn},
    )
    pair = table | {"column": left, "other_table": other, "other_column": right}
    writing = ["-o", written, "--overwrite", *at]
    yield Question("search", lambda: lake.search(name), ["search", folder, name, *at], ("/search", table))
    yield Question(
        "explain", lambda: lake.explain(first, second), ["explain", folder, *first, *second, *at], ("/why", pair)
    )
    yield Question("match", lambda: tk.match(path, folder / other), ["match", path, folder / other])
    yield Question("relate", lambda: tk.relate(left, right), ["relate", left, right])
    yield Question("joins", lambda: lake.joins(name), ["joins", folder, name, *at], ("/joins", table | {"k": 10}))
    yield Question("paths", lambda: lake.paths(name, other), ["paths", folder, name, other, *at])
    yield Question("assemble", lambda: lake.assemble(name), ["assemble", folder, name, *at], ("/assemble", table))
    yield Question("correlate", lambda: tk.correlate(path), ["correlate", path], ("/correlations", table))
    yield Question("correlate --names-only", lambda: tk.predict(path), ["correlate", path, "--names-only"])
    yield Question(
        "correlate --lake",
        lambda: lake.correlate(name),
        ["correlate", name, "--lake", folder, *at],
        ("/across", table | {"k": 10}),
    )
    yield Question("describe", lambda: lake.describe(name), ["describe", folder, name, *at], ("/table", table))
    found = {"q": left, "k": 50 + turn}
    yield Question("find", lambda: lake.find(left), ["find", folder, left, *at], ("/find", found))
    yield Question("domains", lake.domains, ["domains", folder, *at], ("/domains", listed))
    yield Question("keys", lake.keys, ["keys", folder, *at], ("/map", listed))
    yield Question("overview", lake.overview, ["overview", folder, *at], ("/", listed))
    yield Question("report", lambda: lake.report(written, overwrite=True), ["report", folder, *writing])
    yield Question(
        "report on a table", lambda: lake.report(written, name, overwrite=True), ["report", folder, name, *writing]
    )
    yield Question("index, nothing changed", lake.index, ["index", folder, *at], ("/refresh.json", {"method": "POST"}))


def asked(lake: tk.Lake, columns: list[tuple[str, str]]) -> list[tuple[Question, ...]]:
    """Each question, of each table."""
    return list(zip(*(questions(lake, turn, *pair) for turn, pair in enumerate(pairwise(columns))), strict=True))


def call_seconds(folder: Path, store: Path, columns: list[tuple[str, str]]) -> list[list[float]]:
    lake = tk.Lake(folder, store)
    lake.index()
    return [[cpu_seconds(question.call) for question in alike] for alike in asked(lake, columns)]


def answerable(lake: tk.Lake) -> Iterator[tuple[str, str]]:
    """Random tables with a key and an amount, which every question applies to, each with its first column."""
    names = [row.table for row in lake.index() if row.status != "skipped"]
    for name in random.Random(0).sample(names, len(names)):
        try:
            lake.correlate(name, max_tables=1)
        except tk.UsageError:
            continue
        yield name, lake.describe(name)[0].column


def sweep(folder: Path, scratch: Path) -> None:
    lake, options = tk.Lake(folder, scratch / "store"), {"encoding": "utf8-lossy", "truncate_ragged_lines": True}
    columns, read = list(islice(answerable(lake), TABLES + 1)), partial(pl.read_csv, infer_schema=False, **options)
    reading = cpu_seconds(lambda: [read(file, quote_char=None) for file in folder.rglob("*.csv")])
    print(f"\n{folder}: reading it with polars takes {1000 * reading:,.0f} ms")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        calls = pool.submit(call_seconds, folder, lake.store, columns).result()
    print(LINE.format("ms", "call", "slowest", "page", "slowest", "command"))
    with serving(folder, lake.store, scratch / "corrections.toml") as server:
        server.page("/refresh.json")
        for alike, called in zip(asked(lake, columns), calls, strict=True):
            shown = [page_seconds(server, *question.page) for question in alike if question.page]
            whole = min(command_seconds("-m", "tablekin", *alike[0].command) for _ in range(COMMAND_RUNS))
            seconds = [
                *(measure(each) if each else None for each in (called, shown) for measure in (median, max)),
                whole,
            ]
            print(LINE.format(alike[0].name, *("" if s is None else f"{1000 * s:,.0f}" for s in seconds)), flush=True)


def main(data: Path) -> None:
    yardsticks = {
        "import polars": ["-c", "import polars"],
        "import polars, numpy": ["-c", "import polars, numpy"],
        "--help": ["-m", "tablekin", "--help"],
    }
    # As the command sets it, so that the three ways of asking differ in nothing else.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for what, arguments in yardsticks.items():
        print(f"{what}: {1000 * min(command_seconds(*arguments) for _ in range(5)):.0f} ms")
    for folder in (Path(__file__).parent.parent / "examples" / "lake", data / "fivethirtyeight", data / "santos/lake"):
        with tempfile.TemporaryDirectory() as scratch:
            sweep(folder, Path(scratch))


if __name__ == "__main__":
    main(data_folder(__doc__))
