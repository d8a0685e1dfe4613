"""Indexing: CPU time and peak memory of a whole process, beside pandas.read_csv with LSH Ensemble."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from common import data_folder, report

RUNS = 3
PEER = """
import sys, pathlib, pandas
from datasketch import MinHash, MinHashLSHEnsemble

keys, columns = [], []
for path in sorted(pathlib.Path(sys.argv[1]).rglob("*.csv")):
    frame = pandas.read_csv(path, dtype=str, encoding_errors="replace", on_bad_lines="skip")
    for name in frame.columns:
        if values := [value.encode() for value in frame[name].dropna().unique()]:
            keys.append(f"{path}:{name}")
            columns.append(values)
sketches = MinHash.generator(columns, num_perm=128)
MinHashLSHEnsemble(num_perm=128).index(list(zip(keys, sketches, map(len, columns))))
"""


def run(*arguments: object) -> tuple[float, float, float]:
    """CPU seconds, wall seconds and peak megabytes of a Python process and its workers."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    peak = 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            peak = max(peak, sum(member.memory_info().rss for member in [parent, *parent.children(recursive=True)]))
        time.sleep(0.02)
    _, status, usage = ended
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{arguments} failed")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, max(peak / 2**20, usage.ru_maxrss / 1024)


def main(data: Path) -> None:
    for name in ("fivethirtyeight", "santos/lake", "corpus/owid", "corpus/tidytuesday"):
        runs = []
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as store:
                runs.append(
                    run("-m", "tablekin", "index", data / name, "--store", store) + run("-c", PEER, data / name)
                )
        cpu, wall, memory, peer_cpu, peer_wall, peer_memory = map(median, zip(*runs, strict=True))
        report(
            f"index {name}, CPU time",
            f"{cpu:.2f} s ({peer_cpu / cpu:.1f}x)",
            f"pandas + LSH Ensemble {peer_cpu:.2f} s",
        )
        report(
            f"index {name}, wall time",
            f"{wall:.2f} s ({peer_wall / wall:.1f}x)",
            f"pandas + LSH Ensemble {peer_wall:.2f} s",
        )
        report(f"index {name}, peak memory", f"{memory:.0f} MB", f"pandas + LSH Ensemble {peer_memory:.0f} MB")


if __name__ == "__main__":
    main(data_folder(__doc__))
