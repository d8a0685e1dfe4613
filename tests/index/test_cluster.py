"""A real scheduler and two worker processes on loopback do what this machine does alone."""

import logging
import os
import random
import signal
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster

import tablekin as tk
from tablekin.correlation import lakes
from tablekin.index import cluster, runner, tasks
from tablekin.index.refresh import refresh
from tablekin.index.store import Store
from tablekin.reading.folders import Folder
from tablekin.reading.places import place_at
from tablekin.reading.table import NO_OPTIONS


def start(workers):
    """Without these settings, Dask asks for a route to an outside address and listens on every interface."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.WARNING,
    )


@pytest.fixture(scope="module")
def client():
    with start(2) as workers, Client(workers, set_as_default=False) as connected:
        yield connected


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(tasks, "TASK_SOURCES", 2)
    monkeypatch.setattr(lakes, "TASK_SOURCES", 2)


@pytest.fixture
def lake(folder, write):
    generator = random.Random(1)
    for number in range(16):
        sizes = [generator.randrange(1000) for _ in range(30)]
        prices = [3 * size + generator.randrange(200 * number + 1) for size in sizes]
        write(
            f"{number:02}.csv", {"town": [f"town {size}" for size in sizes], f"size {number % 2}": sizes, "p": prices}
        )
    (folder / "05.parquet").write_text("not a table")
    return folder


def stored(store):
    return [path.read_bytes() for path in store.glob("segment-*")]


def told(found):
    return list(found), found.notes, found.tables, found.reasons, found.matrix(found.tables[-1]).rows()


def test_the_index_equals_the_local_one(client, lake, tmp_path):
    local = tk.Lake(lake, tmp_path / "local")
    report = list(local.index())
    assert [row.table for row in report if row.status == "skipped"] == ["05.parquet"]
    for name, given in (("client", client), ("address", client.scheduler.address)):
        assert list(tk.Lake(lake, tmp_path / name, cluster=given).index()) == report
        assert stored(tmp_path / name) == stored(local.store) != []
    assert client.status == "running"


@pytest.mark.parametrize("options", [{}, {"threshold": 0}, {"column": "size 1", "method": "spearman"}])
def test_correlations_equal_the_local_ones(client, lake, options):
    local = tk.correlate(lake, **options)
    assert len(local) > 3 and any("Skipped 05.parquet" in note for note in local.notes)
    assert told(tk.correlate(lake, **options, cluster=client)) == told(local)


def test_last_digits_do_not_depend_on_where_a_table_is_measured(client, folder, write):
    write("a.csv", dict(zip("abcdefghijklmnop", np.random.default_rng(0).normal(size=(16, 8000)), strict=True)))
    assert told(tk.correlate(folder, threshold=0, cluster=client)) == told(tk.correlate(folder, threshold=0))


def test_worker_processes_find_the_same_correlations(lake, write, monkeypatch):
    write("07 large.csv", {"a": range(3000), "b": range(3000, 0, -1)})
    alone, started, pool = told(tk.correlate(lake)), [], runner._team
    monkeypatch.setattr(runner, "_team", lambda work, count: started.append(count) or pool(work, count))
    assert told(tk.correlate(lake)) == alone and not started
    monkeypatch.setattr(runner, "TASKS_A_PROCESS", 1)
    monkeypatch.setattr(runner, "cores", lambda: 2)
    monkeypatch.setattr(lakes, "TASK_BYTES", 5000)
    monkeypatch.setattr(lakes, "LARGE_BYTES", 10_000)
    assert told(tk.correlate(lake)) == alone and started == [2]


def test_the_commands_use_the_cluster(client, lake, run):
    def tasks_done():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    for command in ("index --rebuild", "correlate"):
        local, before = run(f"tablekin {command} {lake} --format csv"), tasks_done()
        assert run(f"tablekin {command} {lake} --format csv --cluster {client.scheduler.address}") == local
        assert local[0] == 0 and tasks_done() == before + 9
    tk.correlate(tk.Lake(lake, cluster=client))
    assert tasks_done() == before + 18


def test_workers_must_see_the_same_files(client, lake, tmp_path, monkeypatch):
    # A relative path leads elsewhere on the workers, as a path does on a machine that has not mounted the disk.
    monkeypatch.chdir(lake.parent)
    place, store, on_cluster = Folder(Path(lake.name)), Store(tmp_path / "store"), cluster.runner_for(client)
    with pytest.raises(tk.ReadError, match=r"worker cannot read '00.csv' of lake: no such file.*same path"):
        refresh(store, place, NO_OPTIONS, lambda *_: None, runner=on_cluster)
    assert store.load() is None

    (tmp_path / "copy/lake").mkdir(parents=True)
    (tmp_path / "copy/lake/00.csv").write_text("town\nan older one\n")
    homes = client.run(os.getcwd)
    client.run(os.chdir, tmp_path / "copy")
    try:
        with pytest.raises(tk.ReadError, match="another size"):
            refresh(store, place, NO_OPTIONS, lambda *_: None, runner=on_cluster)
    finally:
        client.run(os.chdir, homes.popitem()[1])


def test_a_file_that_nobody_can_read_is_skipped(client, lake):
    sources = Folder(lake).sources()[:2]
    (lake / "00.csv").unlink()
    (batch,) = cluster.runner_for(client)(tasks.run, [sources])
    assert [entry.reason for entry in batch.catalog.entries()] == ["no such file or directory", None]


def test_workers_must_have_the_same_version(client, lake, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "__version__", "0.0.1")
        mismatch = f"has tablekin {tk.__version__}, but this machine has 0.0.1"
        with pytest.raises(tk.TablekinError, match=rf"worker tcp://127.0.0.1:\d+ {mismatch}"):
            tk.Lake(lake, cluster=client).index()
        patch.setattr(cluster, "_check_versions", lambda client: None)  # as for a worker that joins later
        with pytest.raises(tk.TablekinError, match=f"A Dask worker {mismatch}"):
            tk.correlate(lake, cluster=client)
    client.run(exec, "import sys; sys.hidden, sys.modules['tablekin'] = sys.modules.get('tablekin'), None")
    try:
        with pytest.raises(tk.TablekinError, match="has no working tablekin"):
            tk.Lake(lake, cluster=client).index()
    finally:
        client.run(exec, "import sys; sys.modules['tablekin'] = sys.hidden")


def test_a_password_is_in_no_key_log_or_file(client, address, execute, password, tmp_path, monkeypatch, caplog):
    execute("create table towns as select n size, 2 * n price from generate_series(1, 30) n")
    lake = tk.Lake(address, tmp_path / "store", cluster=client)
    assert [(row.table, row.rows) for row in lake.index()] == [("towns", 30)]
    with pytest.raises(TypeError) as failure:
        list(cluster.runner_for(client)(abs, [place_at(address).sources()]))
    logs = repr([client.get_worker_logs(), client.get_scheduler_logs(), client.get_events(), caplog.text])
    state = repr(client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.transition_log)))
    assert "Compute Failed" in logs and "tablekin-" in state
    assert password not in logs + state + str(failure.value) + repr(lake)
    assert not any(password.encode() in path.read_bytes() for path in lake.store.iterdir())

    monkeypatch.setenv("PGPASSWORD", password)  # which the workers lack
    with pytest.raises(tk.ReadError, match=r"worker cannot read 'towns'.*own credentials"):
        tk.correlate(address.replace(f":{password}", ""), cluster=client)


def test_the_index_is_the_same_when_a_worker_is_killed(client, lake, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "TASK_SOURCES", 1)
    workers = client.run(os.getpid)

    def kill_one(done, total):
        if done == 2:
            # It holds work that is still needed.
            address = max(held := client.processing(), key=lambda a: len(held[a]) + len(client.has_what()[a]))
            assert held[address] or client.has_what()[address]
            os.kill(workers.pop(address), signal.SIGKILL if hasattr(signal, "SIGKILL") else signal.SIGTERM)

    refresh(Store(tmp_path / "cluster"), Folder(lake), NO_OPTIONS, kill_one, runner=cluster.runner_for(client))
    tk.Lake(lake, tmp_path / "local").index()
    assert len(workers) == 1
    assert stored(tmp_path / "cluster") == stored(tmp_path / "local") != []


def test_a_cluster_without_workers_or_scheduler_is_an_error(lake, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.5)
    no_workers = pytest.raises(tk.ReadError, match=r"has no workers.*dask worker tcp://127")
    with start(0) as empty, Client(empty, set_as_default=False) as connected, no_workers:
        tk.correlate(lake, cluster=connected)
    with pytest.raises(tk.ReadError, match="client is closed"):
        tk.correlate(lake, cluster=connected)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(tk.ReadError, match=r"Cannot reach a Dask scheduler at 127\.0\.0\.1"):
            tk.Lake(lake, cluster=f"127.0.0.1:{silent.getsockname()[1]}").index()


def test_bad_arguments_are_refused_before_connecting(client, lake, run, monkeypatch):
    address = client.scheduler.address
    for wrong in ("", "8786", ":8786", "inproc://x", "tcp://me:hunter2@127.0.0.1:1", 8786, client.cluster):
        with pytest.raises(tk.UsageError, match="scheduler's address") as refusal:
            tk.Lake(lake, cluster=wrong)
        assert "hunter2" not in str(refusal.value)
    for arguments, reason in (
        (f"{lake} --budget 5", "stays on this machine"),
        (f"{lake} --max-pairs 5", "stays on this machine"),
        (f"{lake}/00.csv", "this is one table"),
        (f"{lake} --names-only", "does not go with --names-only"),
    ):
        status, _, errors = run(f"tablekin correlate {arguments} --cluster {address}")
        assert status == 2 and reason in errors
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(tk.TablekinError, match=r"pip install 'tablekin\[cluster\]'"):
        tk.Lake(lake, cluster=address).index()


def test_only_a_few_tasks_are_in_flight_and_the_rest_are_called_off():
    submitted, cancelled = [], []

    class Pending:
        def __init__(self, task):
            self.result, self.cancel = lambda: -task, lambda: cancelled.append(task)
            submitted.append(task)

    results = runner.in_order(Pending, range(100), ahead=3)
    assert [next(results), next(results)] == [0, -1]
    results.close()
    assert (submitted, cancelled) == ([0, 1, 2, 3, 4], [2, 3, 4])
