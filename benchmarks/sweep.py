"""CPU time of every question, through Python and as a whole command, on a small lake and two larger ones.

The yardsticks are what it costs merely to start polars, and to read the lake with it. `explorer_load.py` times pages.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from pathlib import Path
from statistics import median

import polars as pl
from common import cpu_seconds, data_folder

import tablekin as tk

TABLES, COMMAND_RUNS = 5, 2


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


def questions(lake: tk.Lake, name: str, other: str, scratch: Path) -> Iterator[tuple[str, Callable, list]]:
    """Each question's name, its call, and its command."""
    folder, at = Path(lake.location), ["--store", lake.store]
    path, page = folder / name, scratch / "report.html"
    left, right = (lake.describe(table)[0].column for table in (name, other))
    yield "search", lambda: lake.search(name), ["search", folder, name, *at]
    yield (
        "explain",
        lambda: lake.explain((name, left), (other, right)),
        ["explain", folder, name, left, other, right, *at],
    )
    yield "match", lambda: tk.match(path, folder / other), ["match", path, folder / other]
    yield "relate", lambda: tk.relate(left, right), ["relate", left, right]
    yield "joins", lambda: lake.joins(name), ["joins", folder, name, *at]
    yield "paths", lambda: lake.paths(name, other), ["paths", folder, name, other, *at]
    yield "assemble", lambda: lake.assemble(name), ["assemble", folder, name, *at]
    yield "correlate", lambda: tk.correlate(path), ["correlate", path]
    yield "correlate --names-only", lambda: tk.predict(path), ["correlate", path, "--names-only"]
    yield "correlate --lake", lambda: lake.correlate(name), ["correlate", name, "--lake", folder, *at]
    yield "describe", lambda: lake.describe(name), ["describe", folder, name, *at]
    yield "find", lambda: lake.find(left), ["find", folder, left, *at]
    yield "domains", lake.domains, ["domains", folder, *at]
    yield "keys", lake.keys, ["keys", folder, *at]
    yield "overview", lake.overview, ["overview", folder, *at]
    yield "report", lambda: lake.report(page, overwrite=True), ["report", folder, "-o", page, "--overwrite", *at]
    yield "index, nothing changed", lake.index, ["index", folder, *at]


def answerable(lake: tk.Lake) -> Iterator[str]:
    """Random tables with a key and an amount, which every question applies to."""
    names = [row.table for row in lake.index() if row.status != "skipped"]
    for name in random.Random(0).sample(names, len(names)):
        try:
            lake.correlate(name, max_tables=1)
        except tk.UsageError:
            continue
        yield name


def sweep(folder: Path, scratch: Path) -> None:
    lake, options = tk.Lake(folder, scratch / "store"), {"encoding": "utf8-lossy", "truncate_ragged_lines": True}
    names = list(islice(answerable(lake), TABLES + 1))
    files = list(folder.rglob("*.csv"))
    reading = cpu_seconds(lambda: [pl.read_csv(f, infer_schema=False, quote_char=None, **options) for f in files])
    print(f"\n{folder}: reading it with polars takes {1000 * reading:,.0f} ms")
    print(f"{'ms':<26}{'Python, median':>16}{'slowest':>10}{'command':>10}")
    asked = [questions(lake, name, other, scratch) for name, other in pairwise(names)]
    for alike in zip(*asked, strict=True):
        seconds = [cpu_seconds(call) for _, call, _ in alike]
        whole = min(command_seconds("-m", "tablekin", *alike[0][2]) for _ in range(COMMAND_RUNS))
        figures = (f"{1000 * value:,.0f}" for value in (median(seconds), max(seconds), whole))
        print("{:<26}{:>16}{:>10}{:>10}".format(alike[0][0], *figures), flush=True)


def main(data: Path) -> None:
    for what, arguments in (("import polars", ["-c", "import polars"]), ("--help", ["-m", "tablekin", "--help"])):
        print(f"{what}: {1000 * min(command_seconds(*arguments) for _ in range(5)):.0f} ms")
    for folder in (Path(__file__).parent.parent / "examples" / "lake", data / "fivethirtyeight", data / "santos/lake"):
        with tempfile.TemporaryDirectory() as scratch:
            sweep(folder, Path(scratch))


if __name__ == "__main__":
    main(data_folder(__doc__))
