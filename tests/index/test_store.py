"""The index under faults: kills, full disks, rival runs, damage, and sources that come and go."""

import errno
import os
import random
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tablekin as tk
from tablekin.index import profiling, refresh, store, tasks
from tablekin.reading import files

TOWNS = {"town": ["Ashenford", "Brackenford", "Corranford"], "rent": [900, 1200, 750]}
# Dies without any clean-up just before its nth flush to disk, with a checkpoint after every file.
KILLED_RUN = """
import itertools, os, sys
import tablekin as tk
from tablekin.index import refresh, tasks
tasks.TASK_SOURCES = refresh.SEGMENT_BYTES = 1
flushes = itertools.count(1)
os.fsync = lambda _: next(flushes) == int(sys.argv[3]) and os._exit(9)
tk.Lake(sys.argv[1], sys.argv[2]).index()
"""


def statuses(folder, **options):
    return {row.table: row.status for row in tk.Lake(folder).index(**options)}


def stored(folder, at=None):
    return sorted(hit.table for hit in tk.Lake(folder, at, refresh=False).search(["town", "rent"], k=50))


def failing(code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize("number", range(1, store.FORMAT + 1))
def test_a_stored_index_of_each_format_opens(tmp_path, number):
    # A copy, because a search caches its domains in the store.
    copy = shutil.copytree(Path(__file__).parent / f"stored/format-{number}", tmp_path / "store")
    lake = tk.Lake(tmp_path / "absent", copy, refresh=False)
    found = lake.search(["town", "rent"])
    assert (found[0].table, [match.right for match in found[0].columns]) == ("rents.csv", ["town", "rent"])
    assert "1 file that could not be read" in found.notes[0]
    assert [row.table for row in lake.find("ferry")] == ["films.csv"]
    assert [row.table for row in lake.find("rents")] == ["rents.csv"]


@pytest.mark.parametrize("number", range(1, store.FORMAT))
def test_an_older_format_gives_the_words_and_lists_of_the_current_one(tmp_path, number):
    def segment(number):
        copy = store.Store(shutil.copytree(Path(__file__).parent / f"stored/format-{number}", tmp_path / str(number)))
        return copy, copy.load().segments[0]

    def terms(segment, table):
        columns = segment.profiles.one(segment.profiles.tables.names.texts().index(table)).columns
        own = np.concatenate([columns.words.items, columns.name_words.items])
        return own.tolist(), segment.postings.lengths(own).tolist()

    (old_store, old), (_, new) = segment(number), segment(store.FORMAT)
    for table in ("rents.csv", "films.csv"):
        assert terms(old, table) == terms(old_store.unite([old]), table) == terms(new, table)


@pytest.mark.parametrize("flush", range(1, 7))
def test_a_kill_at_any_step_leaves_one_whole_version(folder, write, tmp_path, flush):
    write("a.csv", TOWNS)
    tk.Lake(folder, tmp_path / "store").index()
    write("b.csv", TOWNS)
    (folder / "a.csv").rename(folder / "c.csv")
    assert subprocess.run([sys.executable, "-c", KILLED_RUN, folder, tmp_path / "store", str(flush)]).returncode == 9
    assert stored(folder, tmp_path / "store") == (["a.csv"] if flush < 6 else ["b.csv", "c.csv"])
    report = tk.Lake(folder, tmp_path / "store").index()
    assert [row.table for row in report] == ["b.csv", "c.csv"]
    assert report[0].status == ("indexed" if flush < 3 else "unchanged")


@pytest.mark.parametrize("rebuild", [False, True])
@pytest.mark.parametrize("room", [0, 1, 3])
def test_a_full_disk_leaves_the_last_good_index(folder, write, monkeypatch, room, rebuild):
    write("a.csv", TOWNS)
    statuses(folder)
    write("b.csv", TOWNS)
    write("c.csv", TOWNS)
    flushes = iter([os.fsync] * room)
    with monkeypatch.context() as patch, pytest.raises(tk.StoreError, match="No space left"):
        patch.setattr(tasks, "TASK_SOURCES", 1)
        patch.setattr(refresh, "SEGMENT_BYTES", 1)
        patch.setattr(os, "fsync", lambda file: next(flushes, failing(errno.ENOSPC))(file))
        statuses(folder, rebuild=rebuild)
    assert stored(folder) == ["a.csv"]
    assert list(statuses(folder)) == ["a.csv", "b.csv", "c.csv"]


def test_rival_runs_and_searches_see_whole_versions(folder, write):
    names = [write(f"t{number}.csv", TOWNS).name for number in range(4)]
    statuses(folder)
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(statuses, folder, rebuild=True) for _ in range(8)]
        while not all(run.done() for run in runs):
            assert stored(folder) == names
    assert [list(run.result()) for run in runs] == [names] * 8


def test_only_the_owner_can_read_the_index(folder, write):
    write("a.csv", TOWNS)
    lake = tk.Lake(folder)
    lake.index()
    assert {stat.S_IMODE(path.stat().st_mode) & 0o77 for path in (lake.store, *lake.store.iterdir())} == {0}


@pytest.mark.parametrize("pattern", ["segment-*", "manifest*"])
def test_any_changed_byte_is_noticed(folder, write, pattern):
    write("a.csv", TOWNS)
    statuses(folder)
    (path,) = tk.Lake(folder).store.glob(pattern)
    sound = path.read_bytes()
    for position in random.Random(0).sample(range(len(sound)), 40):
        path.write_bytes(sound[:position] + bytes([sound[position] ^ 1]) + sound[position + 1 :])
        with pytest.raises(tk.StoreError, match="damaged"):
            stored(folder)


def test_a_file_out_of_reach_keeps_its_profile_and_is_tried_again(folder, write, monkeypatch):
    write("a.csv", TOWNS)
    statuses(folder)
    write("a.csv", {name: cells * 2 for name, cells in TOWNS.items()})
    write("b.csv", TOWNS)
    with monkeypatch.context() as patch:
        patch.setitem(files.READERS, ".csv", failing(errno.EIO))
        for _ in range(8):
            held, new = tk.Lake(folder).index()
            assert (held.status, held.rows, new.status) == ("unchanged", 3, "skipped")
            assert "earlier profile" in held.notes[0]
    assert [(row.status, row.rows) for row in tk.Lake(folder).index()] == [("indexed", 6), ("indexed", 3)]


def test_a_folder_that_cannot_be_listed_keeps_its_tables(folder, write, monkeypatch):
    write("sub/deep/a.csv", TOWNS)
    write("subway.csv", TOWNS)
    statuses(folder)
    (folder / "subway.csv").unlink()
    scandir = os.scandir
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", lambda p: (failing(errno.EACCES) if str(p).endswith("/sub") else scandir)(p))
        assert statuses(folder) == {"sub": "skipped", "sub/deep/a.csv": "unchanged"}
    assert statuses(folder) == {"sub/deep/a.csv": "unchanged"}


def test_a_lake_that_is_missing_or_not_mounted_keeps_its_index(folder, write, tmp_path):
    write("a.csv", TOWNS)
    lake = tk.Lake(folder)
    lake.index()
    folder.rename(tmp_path / "away")
    with pytest.raises(tk.ReadError, match="Cannot list"):
        lake.index()
    folder.mkdir()
    with pytest.raises(tk.ReadError, match="not be mounted"):
        lake.index()
    assert stored(folder) == ["a.csv"]
    assert statuses(folder, rebuild=True) == {}


def test_removing_the_last_file_empties_the_index(folder, write):
    write("a.csv", TOWNS)
    statuses(folder)
    (folder / "a.csv").unlink()
    assert statuses(folder) == {}


def test_links_are_followed_once_and_loops_end(folder, write, tmp_path):
    write("real/a.csv", TOWNS)
    shutil.copytree(folder / "real", tmp_path / "disk")
    links = {"alias": "real", "real/up": "..", "self": "self", "linked": tmp_path / "disk", "above": tmp_path}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.csv")
    assert list(statuses(folder)) == ["linked/a.csv", "real/a.csv"]
    shutil.rmtree(tmp_path / "disk")
    assert statuses(folder)["linked/a.csv"] == "unchanged"


def test_a_file_changed_while_it_is_read_is_read_again(folder, write, monkeypatch):
    write("a.csv", TOWNS)
    profile = profiling.profile_whole
    with monkeypatch.context() as patch:
        patch.setattr(profiling, "profile_whole", lambda raws: write("a.csv", {"town": ["Ash"]}) and profile(raws))
        assert tk.Lake(folder).index()[0].rows == 3
    assert tk.Lake(folder).index()[0].rows == 1


def test_a_fault_in_profiling_one_table_stops_no_other(folder, write, monkeypatch):
    for name in "abc":
        write(f"{name}.csv", TOWNS)
    profile = profiling.profile_whole
    monkeypatch.setattr(
        profiling, "profile_whole", lambda raws: 1 / all(r.name != "b.csv" for r in raws) and profile(raws)
    )
    assert statuses(folder) == {"a.csv": "indexed", "b.csv": "skipped", "c.csv": "indexed"}
