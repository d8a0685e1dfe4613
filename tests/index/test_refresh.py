import json
import random

import pytest

import tablekin as tk
from tablekin.index import refresh, runner, tasks


def town_table(seed):
    chance = random.Random(seed)
    return {
        "town": [f"Town {chance.randrange(40)}ford" for _ in range(20)],
        "rent": chance.sample(range(900, 4000), 20),
    }


def statuses(report):
    return {row.table: row.status for row in report}


def test_only_changed_files_are_read_again(folder, write):
    for name in "abc":
        write(f"{name}.csv", town_table(name))
    tk.Lake(folder).index()
    write("b.csv", town_table("changed"))
    write("sub/d.csv", town_table("d"))
    (folder / "c.csv").unlink()
    assert statuses(tk.Lake(folder).index()) == {"a.csv": "unchanged", "b.csv": "indexed", "sub/d.csv": "indexed"}


def test_a_bad_file_is_listed_and_stops_nothing(folder, write):
    write("good.csv", town_table(0))
    (folder / "bad.parquet").write_text("not parquet")
    bad, good = tk.Lake(folder).index()
    assert (bad.status, good.status, good.rows, good.columns) == ("skipped", "indexed", 20, 2)
    assert "damaged" in bad.reason
    assert "1 file that could not be read" in tk.Lake(folder).search(["town"]).notes[0]


def test_many_refreshes_answer_as_one_fresh_build(folder, write, tmp_path):
    chance = random.Random(0)
    for step in range(25):
        for _ in range(chance.randint(1, 3)):
            write(f"t{chance.randrange(15)}.csv", town_table(chance.random()))
        if step % 5 == 4:
            chance.choice(sorted(folder.iterdir())).unlink()
        tk.Lake(folder).index()
    target = min(folder.iterdir()).name
    lake = tk.Lake(folder)
    assert lake.search(target).to_dicts() == tk.Lake(folder, tmp_path / "fresh").search(target).to_dicts()
    assert len(list(lake.store.glob("segment-*"))) <= refresh.SMALL_SEGMENTS


def test_an_interrupted_refresh_keeps_the_old_index_and_resumes(folder, write, monkeypatch):
    write("a.csv", town_table("a"))
    tk.Lake(folder).index()
    for name in "bcd":
        write(f"{name}.csv", town_table(name))
    run = tasks.run

    def failing(sources):
        if sources[0].name == "d.csv":
            raise KeyboardInterrupt
        return run(sources)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tasks, "TASK_SOURCES", 1)
        patch.setattr(refresh, "SEGMENT_BYTES", 1)
        patch.setattr(tasks, "run", failing)
        tk.Lake(folder).index()
    assert [hit.table for hit in tk.Lake(folder, refresh=False).search(["town"])] == ["a.csv"]
    assert [row.table for row in tk.Lake(folder).index() if row.status == "indexed"] == ["d.csv"]


@pytest.mark.parametrize(
    "limits",
    [{"TASKS_A_PROCESS": 1}, {"TASKS_A_PROCESS": 1, "MOST_WITH_CALLER": 1}, {"FEWEST_BYTES_FOR_THREADS": 0}],
    ids=["a worker and the caller", "workers", "threads"],
)
def test_every_way_to_share_the_work_builds_the_same_index(examples, example_lake, tmp_path, monkeypatch, limits):
    monkeypatch.setattr(tasks, "TASK_SOURCES", 2)
    for name, value in limits.items():
        monkeypatch.setattr(runner, name, value)
    monkeypatch.setattr(runner, "cores", lambda: 2)
    target = examples / "university_report.csv"
    assert tk.Lake(examples / "lake", tmp_path / "store").search(target) == example_lake.search(target)


def test_nothing_is_written_into_the_lake(folder, write):
    write("a.csv", town_table(0))
    tk.Lake(folder).index()
    assert [path.name for path in folder.rglob("*")] == ["a.csv"]


def test_a_newer_or_damaged_index_gets_a_clear_message(folder, write):
    write("a.csv", town_table(0))
    lake = tk.Lake(folder)
    lake.index()
    (segment,) = lake.store.glob("segment-*")
    segment.write_bytes(segment.read_bytes()[:3000])
    with pytest.raises(tk.StoreError, match=r"damaged.*--rebuild"):
        tk.Lake(folder).search("a.csv")
    assert statuses(tk.Lake(folder).index(rebuild=True)) == {"a.csv": "indexed"}
    (lake.store / "manifest.tablekin").write_text(json.dumps({"format": 999}))
    with pytest.raises(tk.StoreError, match="newer tablekin"):
        tk.Lake(folder).search("a.csv")


def test_a_table_is_read_without_listing_the_lake(folder, write, tmp_path, monkeypatch):
    write("a.csv", {"code": ["A1", "B2", "C3"], "town": ["Ashenford", "Brackenford", "Corranford"]})
    write("b.csv", {"code": ["A1", "B2", "C3"], "rent": [900, 1200, 750]})
    expected = tk.Lake(folder, tmp_path / "store").joins("a.csv").to_dicts()
    monkeypatch.delattr("tablekin.reading.folders.Folder.walk")
    assert tk.Lake(folder, tmp_path / "store", refresh=False).joins("a.csv").to_dicts() == expected != []
