"""What only a large lake does, brought about in a small one by lowering the limits."""

import os
import random

import numpy as np
import pytest

import tablekin as tk
from tablekin.discovery import candidates, search
from tablekin.index import domains, refresh, tasks

CITIES = [f"{stem}ford" for stem in ("Ashen", "Bracken", "Corran", "Dunnet", "Elder", "Fallow", "Gorse", "Hazel")]
GRADES = ["poor", "fair", "good", "excellent"]


def varied(seed):
    chance = random.Random(seed)
    return {
        "city": chance.sample(CITIES, 8),
        chance.choice(["owner", "tenant", "agent"]): [f"Person {chance.randrange(30)}son" for _ in range(8)],
        chance.choice(["rent", "price", "area"]): chance.sample(range(100_001, 100_099), 8),
    }


@pytest.fixture
def worn(folder, write):
    """A lake whose index has several segments, and stale tables in them."""
    for number in range(24):
        write(f"t{number:02}.csv", varied(number))
    lake = tk.Lake(folder)
    lake.index()
    for number in (3, 11, 17):
        write(f"t{number:02}.csv", varied(f"changed {number}"))
        lake.index()
    return lake


def test_spread_counts_the_live_columns_of_each_term(worn):
    snapshot = worn._current().snapshot
    columns = snapshot.take(np.flatnonzero(snapshot.live)).columns
    held = np.concatenate([columns.words.items, columns.name_words.items])
    terms, counts = np.unique(held, return_counts=True)
    assert not snapshot.live.all()
    assert snapshot.spread(np.append(terms, np.uint64(2))).tolist() == [*counts, 0]


def test_cosines_equal_those_of_the_whole_matrix(worn, monkeypatch):
    monkeypatch.setattr("tablekin.index.snapshot.VECTORS_AT_ONCE", 5)
    snapshot = worn._current().snapshot
    matrix = snapshot.take(np.arange(len(snapshot.live))).tables.vectors
    units = matrix / np.linalg.norm(matrix.astype(float), axis=1, keepdims=True)
    assert snapshot.cosines(matrix[4]) == pytest.approx(units @ units[4], abs=1e-6)


def test_common_terms_stay_unread_and_rare_ones_still_lead(worn, write, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(candidates, "READ_ENTRIES", 0)
    monkeypatch.setattr(candidates, "SHORT_LIST", 3)
    monkeypatch.setattr(search, "SPARE_CANDIDATES", 2)
    for name in ("left.csv", "right.csv"):
        write(name, varied("twins") | {"V4": [f"Quartz {city[:3]}" for city in CITIES]})
    worn.index()
    snapshot, read = worn._current().snapshot, []
    tables_with = snapshot.tables_with
    monkeypatch.setattr(snapshot, "tables_with", lambda terms: read.append(terms) or tables_with(terms))
    found = worn.search("left.csv", k=2)
    assert found[0].table == "right.csv"
    assert snapshot.spread(read[0]).max() <= 3
    assert found == tk.Lake(folder, tmp_path / "fresh").search("left.csv", k=2)


def test_a_search_short_of_memory_still_gives_k_tables(worn, monkeypatch):
    monkeypatch.setattr(search, "COLUMN_PAIRS", 1)
    assert len(worn.search("t00.csv", k=7)) == 7


def test_sampled_domains_list_every_column_whatever_the_layout(worn, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(domains, "SAMPLED_COLUMNS", 12)
    (stored,) = worn.store.glob("domains-*")
    stored.unlink()
    found = tk.Lake(folder).domains()
    assert (found[0].name, len(found[0].columns)) == ("city", 24)
    assert found == tk.Lake(folder, tmp_path / "fresh").domains()


@pytest.mark.parametrize("renewal", ["changes", "rebuild"])
def test_a_large_lake_keeps_its_domains_through_small_changes(folder, write, monkeypatch, renewal):
    monkeypatch.setattr(domains, "SMALL_LAKE", 10)
    monkeypatch.setattr(domains, "RENEWING_SHARE", 0.2)
    for number in range(20):
        write(f"t{number:02}.csv", {"city": CITIES})
    lake = tk.Lake(folder)

    def change(*numbers, **options):
        for number in numbers:
            write(f"t{number:02}.csv", {"grade": GRADES})
            lake.index()
        lake.index(**options)
        return {domain.name: len(domain.columns) for domain in tk.Lake(folder, refresh=False).domains()}

    assert change() == {"city": 20}
    assert change(0, 1, 2, 3) == {"city": 16}
    if renewal == "rebuild":
        assert change(rebuild=True) == {"city": 16, "grade": 4}
    else:
        assert change(4) == {"city": 15, "grade": 5}


def test_many_checkpoints_are_united_a_few_at_a_time(worn, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "TASK_SOURCES", 1)
    monkeypatch.setattr(refresh, "SEGMENT_SECONDS", -1)
    monkeypatch.setattr(refresh, "SEGMENT_BYTES", 40_000)
    lake = tk.Lake(folder, tmp_path / "store")
    assert lake.search("t00.csv") == worn.search("t00.csv")
    assert 3 <= len(list(lake.store.glob("segment-*"))) <= 6


def test_damage_is_not_copied_into_a_new_segment(folder, write, monkeypatch):
    monkeypatch.setattr("tablekin.index.store.ALWAYS_VERIFIED_BYTES", 0)
    for name in "abc":
        write(f"{name}.csv", {"city": CITIES})
    lake = tk.Lake(folder)
    lake.index()
    (segment,) = lake.store.glob("segment-*")
    status = segment.stat()
    segment.write_bytes(segment.read_bytes().replace(b"Ashenford", b"Xshenford"))
    os.utime(segment, ns=(status.st_atime_ns, status.st_mtime_ns))
    for name in "ab":
        (folder / f"{name}.csv").unlink()
    with pytest.raises(tk.StoreError, match="damaged"):
        lake.index()


def test_comparing_columns_in_blocks_changes_no_answer(worn, monkeypatch):
    expected = worn.search("t00.csv")
    monkeypatch.setattr(search, "PAIRS_AT_ONCE", 20)
    assert worn.search("t00.csv") == expected
