"""Indexing and lake-wide correlation: two cores against one, and two Dask workers against one. Linux only.

Each figure is one run of a new process. `whole` is that process from start to end, and `call` leaves out Python's
start, the imports and connecting to the scheduler. Each Dask worker is held to a core of its own and has done its
imports; the caller and the scheduler may use both cores, which favours the run with one worker.
"""

import logging
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from common import data_folder, report
from distributed import Client, LocalCluster

EXAMPLES = Path(__file__).parent.parent / "examples/lake"
CORPUS_STEP = 8
CALLER = """
import gc, os, sys, time
job, lake, store, address, *cores = sys.argv[1:]
os.sched_setaffinity(0, map(int, cores))
# As the command line does.
gc.set_threshold(100_000)
os.environ["OPENBLAS_NUM_THREADS"] = "1"
from tablekin import Lake, correlate
client = None
if address:
    from distributed import Client
    client = Client(address)
start, cpu = time.perf_counter(), time.process_time()
result = Lake(lake, store, cluster=client).index() if job == "index" else correlate(lake, cluster=client)
print(len(result), time.perf_counter() - start, time.process_time() - cpu, flush=True)
if client:
    client.close()
gc.freeze()
"""


def run(job: str, lake: Path, cores: list[int], address: str = "") -> tuple[float, ...]:
    """The rows of the result, the seconds of the call, the caller's own CPU seconds in it, and those of the process."""
    with tempfile.TemporaryDirectory() as store:
        start = time.perf_counter()
        printed = subprocess.check_output([sys.executable, "-c", CALLER, job, lake, store, address, *map(str, cores)])
        return *map(float, printed.split()), time.perf_counter() - start


def compare(what: str, unit: str, one: tuple[float, ...], two: tuple[float, ...]) -> None:
    if one[0] != two[0]:
        raise SystemExit(f"{what}: {one[0]:.0f} rows with one {unit}, but {two[0]:.0f} with two")
    for part, at in (("whole", 3), ("call", 1)):
        report(f"{what}, two {unit}s, {part}", f"{two[at]:.1f} s ({one[at] / two[at]:.2f}x)", f"one {one[at]:.1f} s")
    report(f"{what}, two {unit}s, caller's CPU", f"{two[2]:.1f} s", "")


def on_workers(jobs: dict[str, tuple[str, Path]], cores: list[int]) -> None:
    os.environ["POLARS_MAX_THREADS"] = "1"
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.ERROR,
    )
    del os.environ["POLARS_MAX_THREADS"]
    with cluster, Client(cluster) as client:
        workers = client.run(os.getpid)
        for pid, core in zip(workers.values(), cores, strict=True):
            for thread in psutil.Process(pid).threads():
                os.sched_setaffinity(thread.id, [core])
        warm_up = f"import tablekin.index.tasks, tablekin.index.cluster; tablekin.correlate({str(EXAMPLES)!r})"
        client.run(exec, warm_up, {})
        two = {what: run(*job, cores, cluster.scheduler_address) for what, job in jobs.items()}
        client.retire_workers([next(iter(workers))])
        for what, job in jobs.items():
            compare(what, "worker", run(*job, cores, cluster.scheduler_address), two[what])


def main(data: Path) -> None:
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        raise SystemExit("This needs two cores.")
    with tempfile.TemporaryDirectory() as part:
        corpus = sorted(path for path in (data / "corpus").resolve().rglob("*") if path.is_file())
        files = corpus[::CORPUS_STEP]
        for number, path in enumerate(files):
            Path(part, f"{number:04} {path.name}").symlink_to(path)
        jobs = {
            "index santos/lake": ("index", data / "santos/lake"),
            "index corpus": ("index", data / "corpus"),
            f"correlate {len(files)} tables of corpus": ("correlate", Path(part)),
        }
        for path in (*corpus, *(data / "santos/lake").iterdir()):
            path.read_bytes()  # so that the first run is not the only one to wait for the disk
        for what, job in jobs.items():
            compare(what, "core", run(*job, cores[:1]), run(*job, cores))
        on_workers(jobs, cores)


if __name__ == "__main__":
    main(data_folder(__doc__))
