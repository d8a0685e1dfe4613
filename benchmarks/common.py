"""What the benchmarks share: their argument, their clock and their report."""

import argparse
import csv
import time
from collections.abc import Callable
from pathlib import Path


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of benchmark data; docs/benchmarks.md lists its sets")
    return parser.parse_args().data


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def report(what: str, ours: str, peer: str) -> None:
    print(f"{what:<58} {ours:<26} {peer}", flush=True)
