"""Lakes of 1,000, 10,000 and 100,000 tables: indexing, refreshing and questions. All times are CPU times."""

import argparse
import json
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean, median

import psutil
from common import cpu_seconds, report
from index_speed import run
from scale_lakes import JOINS, PLANTED_EVERY, SIZES, STACKS, WIDE, grow, lake_folder, table_name
from scale_recall import exhaustive

import tablekin as tk
from tablekin.reading.table import Kind

RUNS = 5
# Tables of the smallest lake, and so of all. Those with planted relatives come first.
TARGETS = [*range(0, SIZES[0], PLANTED_EVERY), *range(7, SIZES[0], PLANTED_EVERY)]


def store_of(root: Path, size: int) -> Path:
    return root / f"store-{size}"


def lake_of(root: Path, size: int) -> tk.Lake:
    return tk.Lake(lake_folder(root, size), store_of(root, size), refresh=False)


def command(root: Path, size: int, name: str, *arguments: str) -> tuple[float, float, float]:
    return run("-m", "tablekin", name, lake_folder(root, size), *arguments, "--store", store_of(root, size))


def build(root: Path, size: int) -> None:
    cpu, wall, memory = command(root, size, "index", "--rebuild")
    (root / f"built-{size}.json").write_text(json.dumps(cpu))
    stored = sum(path.stat().st_size for path in store_of(root, size).iterdir()) / 2**20
    report(f"index {size:,} tables", f"{cpu:.1f} s, {memory:.0f} MB", f"wall {wall:.0f} s; {stored:.0f} MB on disk")


def refresh(root: Path, size: int) -> None:
    """Each changed file is put back as it was, so that the lake stays the same."""
    built = json.loads((root / f"built-{size}.json").read_text())

    def timed(number: int | None, work: Callable[[], float]) -> float:
        if number is None:
            return work()
        path = lake_folder(root, size) / table_name(root, size, number)
        text = path.read_bytes()
        path.write_bytes(text + text.splitlines(keepends=True)[-1])
        seconds = work()
        path.write_bytes(text)
        lake_of(root, size).index()
        return seconds

    ways: dict[str, Callable[[], float]] = {
        "lake.index()": lambda: cpu_seconds(lake_of(root, size).index),
        "whole command": lambda: command(root, size, "index")[0],
    }
    lake_of(root, size).index()
    for way, work in ways.items():
        for what, numbers in (("nothing", [None] * RUNS), ("one file", range(3, 3 + RUNS))):
            seconds = median(timed(number, work) for number in numbers)
            report(
                f"refresh {size:,}, {what} changed, {way}", f"{seconds:.3f} s", f"{seconds / built:.1%} of the build"
            )


def ask(root: Path, size: int) -> None:
    """Each target is asked about once, in an open lake that has answered another question."""
    names = [table_name(root, size, number) for number in TARGETS]
    questions = {
        "search": lake_of(root, size).search,
        "joins": lake_of(root, size).joins,
        "joins, verify=False": partial(lake_of(root, size).joins, verify=False),
    }
    for what, question in questions.items():
        question(table_name(root, size, 3))
        times = [1000 * cpu_seconds(partial(question, name)) for name in names]
        report(
            f"{what} in {size:,}", f"median {median(times):.1f} ms", f"mean {mean(times):.1f}, most {max(times):.0f}"
        )
    memory = psutil.Process().memory_info()
    report(
        f"memory after them all in {size:,}", f"{(memory.rss - memory.shared) / 2**20:.0f} MB", "without mapped files"
    )


def commands(root: Path, size: int) -> None:
    """Memory is the peak resident size, which counts the pages of the index that were mapped in."""
    for name, label, number in (("search", "", 0), ("joins", "", 0), ("search", ", 1,000 columns", WIDE)):
        cpu, _, memory = command(root, size, name, table_name(root, size, number), "--no-refresh")
        report(f"whole {name} command in {size:,}{label}", f"{cpu:.2f} s, {memory:.0f} MB", "")


def recall(root: Path, size: int) -> None:
    lake, names = lake_of(root, size), [table_name(root, size, number) for number in TARGETS]
    found = [{hit.table for hit in lake.search(name)} for name in names]
    best = exhaustive(lake._current().snapshot, names)
    share = sum(len(hits.intersection(top)) for hits, top in zip(found, best, strict=True)) / sum(map(len, best))
    report(f"top ten of exhaustive scoring in {size:,}", f"{share:.1%}", f"{len(names)} targets")
    stacks = [table_name(root, size, number + STACKS) for number in range(0, SIZES[0], PLANTED_EVERY)]
    stacked, possible = (sum(stack in top for stack, top in zip(stacks, tops, strict=False)) for tops in (found, best))
    report(f"planted stacks in the top ten of {size:,}", f"{stacked} of {len(stacks)}", f"exhaustive {possible}")


def joins(root: Path, size: int) -> None:
    """Only pairs planted on text or a code count: the rest share row numbers or amounts, which are not keys."""
    lake, found = lake_of(root, size), []
    for number in range(0, min(size, SIZES[1]), PLANTED_EVERY):
        name, partner = (table_name(root, size, number + role) for role in (0, JOINS))
        if lake._current().profile(partner)[0].columns[0].kind in (Kind.TEXT, Kind.CODE):
            found.append(partner in {join.other_table for join in lake.joins(name)})
    report(f"planted joins in the top ten of {size:,}", f"{sum(found)} of {len(found)}", "")


def across(root: Path, size: int) -> None:
    """Correlation across joins, for those tables of a sample that have a pair to try even in the smallest lake."""
    smallest, lake = lake_of(root, SIZES[0]), lake_of(root, size)
    tried = {number: smallest.correlate(table_name(root, SIZES[0], number)).notes for number in range(6, SIZES[0], 7)}
    first, *names = (table_name(root, size, n) for n, notes in tried.items() if "Tried" in " ".join(notes))
    lake.correlate(first)
    times = [1000 * cpu_seconds(partial(lake.correlate, name)) for name in names]
    spread = f"mean {mean(times):.1f}, most {max(times):.0f}; {len(names)} targets"
    report(f"correlate across joins in {size:,}", f"median {median(times):.1f} ms", spread)


def keys(root: Path, size: int) -> None:
    cpu, _, memory = command(root, size, "keys", "--no-refresh")
    report(f"whole keys command in {size:,}", f"{cpu:.1f} s, {memory:.0f} MB", "")


STEPS = {
    "build": build,
    "ask": ask,
    "commands": commands,
    "recall": recall,
    "joins": joins,
    "refresh": refresh,
    "keys": keys,
    "across": across,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of benchmark data")
    parser.add_argument("work", type=Path, help="a folder for the lakes and their indexes, which need 3 GB")
    parser.add_argument("--sizes", type=int, nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=list(STEPS))
    given = parser.parse_args()
    for size in given.sizes:
        grow(given.data / "corpus", given.work, size)
        for step in given.steps:
            # A process of its own, since a command inherits the peak memory of the process that starts it.
            with ProcessPoolExecutor(1, max_tasks_per_child=1) as process:
                process.submit(STEPS[step], given.work, size).result()
