import bz2
import gzip
import json
import lzma
import os
import sqlite3
import sys
import tempfile
import zipfile
from contextlib import closing
from datetime import date, time
from decimal import Decimal

import deltalake
import pandas
import polars as pl
import pyarrow
import pyarrow.dataset
import pytest
import xlsxwriter

import tablekin as tk
from tablekin.reading import buckets, limits
from tablekin.reading.inputs import lake_sources, open_input
from tablekin.reading.places import place_at
from tablekin.reading.sources import tables_of

FRAME = pl.DataFrame({"town": ["Ash", "Beech", "Cedar"], "zip": ["007", "010", "120"], "area": [1.125, None, 4.5]})
DUMMY_KEYS = {"aws_access_key_id": "made-up", "aws_secret_access_key": "made-up"}
CSV = FRAME.write_csv().encode()


def write_sqlite(path, frame=FRAME, table="towns"):
    with closing(sqlite3.connect(path)) as connection:
        pandas.DataFrame(frame.to_dict(as_series=False)).to_sql(table, connection, index=False)


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def as_pandas():
    return pandas.DataFrame(FRAME.to_dict(as_series=False))


def shapes(folder):
    return {row.table: row.reason or (row.rows, row.columns) for row in tk.Lake(folder).index()}


WRITERS = {
    "csv.gz": lambda path: path.write_bytes(gzip.compress(CSV)),
    "csv.bz2": lambda path: path.write_bytes(bz2.compress(CSV)),
    "csv.xz": lambda path: path.write_bytes(lzma.compress(CSV)),
    "csv.zst": lambda path: path.write_bytes(
        b"".join(pyarrow.compress(part, "zstd", True) for part in (CSV[:9], CSV[9:]))
    ),
    "zip": lambda path: write_zip(path, {"in/t.csv": CSV, "__MACOSX/in/._t.csv": b"\0", "logo.png": b"\0"}),
    "parquet": lambda path: FRAME.write_parquet(path),
    "arrow": lambda path: FRAME.write_ipc(path),
    "arrows": lambda path: FRAME.write_ipc_stream(path),
    "json": lambda path: FRAME.write_json(path),
    "lines.json": lambda path: FRAME.write_ndjson(path),
    "jsonl.gz": lambda path: path.write_bytes(gzip.compress(FRAME.write_ndjson().encode())),
    "columns.json": lambda path: as_pandas().to_json(path),
    "split.json": lambda path: as_pandas().to_json(path, orient="split"),
    "lists.json": lambda path: path.write_text(json.dumps(FRAME.to_dict(as_series=False))),
    "rows.json": lambda path: path.write_text(json.dumps([FRAME.columns, *FRAME.rows()])),
    "wrapped.json": lambda path: path.write_text(json.dumps({"page": 1, "result": {"items": FRAME.to_dicts()}})),
    "xlsx": lambda path: as_pandas().to_excel(path, index=False, startrow=2, startcol=1, engine="xlsxwriter"),
    "ods": lambda path: as_pandas().to_excel(path, index=False, engine="odf"),
    "xls": lambda path: FRAME.write_csv(path, separator="\t"),
    "sqlite": write_sqlite,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_reads_the_same_under_any_name(folder, suffix):
    WRITERS[suffix](folder / f"plain.{suffix}")
    stem = "[a] *? #1 100% é" + (os.fsdecode(b"\xff") if sys.platform == "linux" else "")
    path = (folder / f"plain.{suffix}").rename(folder / f"{stem}.{suffix}")
    assert tk.read(path).frame.equals(FRAME)
    assert list(shapes(folder).values()) == [(3, 3)]


@pytest.mark.parametrize("suffix", [suffix for suffix in WRITERS if suffix not in ("xls", "lines.json")])
def test_a_file_cut_short_is_refused(folder, suffix):
    path = folder / f"t.{suffix}"
    WRITERS[suffix](path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(tk.ReadError):
        tk.read(path)


@pytest.mark.parametrize("suffix", ["parquet", "arrow", "jsonl", "sqlite", "csv.gz"])
def test_a_large_file_arrives_in_pieces_and_leaves_nothing_behind(folder, tmp_path, small_pieces, monkeypatch, suffix):
    frame, path = pl.DataFrame({"n": range(1000), "half": [n / 2 for n in range(1000)]}), folder / f"t.{suffix}"
    {
        "parquet": frame.write_parquet,
        "arrow": frame.write_ipc,
        "jsonl": frame.write_ndjson,
        "sqlite": lambda path: write_sqlite(path, frame),
        "csv.gz": lambda path: path.write_bytes(gzip.compress(frame.write_csv().encode())),
    }[suffix](path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    raw = open_input(path)
    assert raw.head.height < 500
    for _ in range(2):
        assert pl.concat(raw.pieces()).cast(dict(frame.schema)).equals(frame)
    del raw
    assert list(shapes(folder).values()) == [(1000, 2)]
    assert not list(tmp_path.glob("tablekin-*"))


def test_a_sheet_keeps_every_digit_and_its_times(folder):
    with xlsxwriter.Workbook(folder / "book.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Measurements made in the spring")
        sheet = book.add_worksheet("Data")
        sheet.write_row(0, 0, ["dose", "at", "on"])
        for row, dose in enumerate([1.23456789e-12, 0.1234567890123], 1):
            sheet.write(row, 0, dose)
            sheet.write_datetime(row, 1, time(9, row), book.add_format({"num_format": "hh:mm"}))
            sheet.write_datetime(row, 2, date(2024, 3, row), book.add_format({"num_format": "dd/mm/yy"}))
    assert tk.read(f"{folder}/book.xlsx#Data").frame.rows() == [
        (1.23456789e-12, "09:01:00", date(2024, 3, 1)),
        (0.1234567890123, "09:02:00", date(2024, 3, 2)),
    ]
    (row,) = tk.Lake(folder).index()
    assert (row.table, row.notes) == ("book.xlsx#Data", ("Elsewhere in its file, no table was found in 'About'.",))
    assert not tk.Lake(folder).search(folder / "book.xlsx")
    with pytest.raises(tk.NotFoundError, match="Did you mean 'Data'"):
        tk.read(folder / "book.xlsx", sheet="data")


def test_a_bad_member_of_an_archive_stops_no_other(folder):
    write_zip(folder / "all.zip", {"a.csv": CSV, "b.parquet": b"no", "c.zip": b"PK", "d.csv.gz": gzip.compress(CSV)})
    found = {
        name: isinstance(table, tk.ReadError)
        for source in lake_sources(place_at(folder))
        for name, table in tables_of(source)
    }
    assert found == {
        "all.zip#a.csv": False,
        "all.zip#b.parquet": True,
        "all.zip#c.zip": True,
        "all.zip#d.csv.gz": False,
    }


def test_sqlite_in_write_ahead_mode_is_followed_and_left_alone(folder):
    with closing(sqlite3.connect(folder / "a.db", isolation_level=None)) as connection:
        connection.executescript('pragma journal_mode=wal; create table "o""dd" (v); insert into "o""dd" values (1)')
        assert shapes(folder) == {'a.db#o"dd': (1, 1)}
        connection.execute("""insert into "o""dd" values ('two')""")
        assert shapes(folder) == {'a.db#o"dd': (2, 1)}
    assert tk.read(folder / "a.db").frame["v"].to_list() == ["1", "two"]
    assert [path.name for path in folder.iterdir()] == ["a.db"]


def test_nested_fields_become_columns_and_long_decimals_keep_their_digits(folder):
    columns = {"at": [{"town": "Ash", "grid": {"x": 1}}], "tags": [["a", "b"]], "id": [Decimal(10**20 + 1)]}
    pl.DataFrame(columns).write_parquet(folder / "t.parquet")
    expected = {"at.town": "Ash", "at.grid.x": 1, "tags": '["a", "b"]', "id": "100000000000000000001"}
    assert tk.read(folder / "t.parquet").frame.to_dicts() == [expected]


def test_a_broken_json_line_is_named(read_text):
    table = read_text('{"a": 1}\n{"a": 2}\n{"a": ', "t.jsonl")
    assert (table.frame["a"].to_list(), "'3'" in table.notes[0]) == ([1, 2], True)


def test_parquet_in_parts_is_one_table_and_other_parquet_is_not(folder):
    table = pyarrow.table({"year": [2023, 2024, 2024], "town": ["a/b", None, "c"], "n": [1, 2, 3]})
    pyarrow.dataset.write_dataset(
        table, folder / "hive", format="parquet", partitioning=["year", "town"], partitioning_flavor="hive"
    )
    for name in ("spark/part-00000.parquet", "years/2023.parquet", "years/2024.parquet"):
        (folder / name).parent.mkdir(exist_ok=True)
        FRAME.write_parquet(folder / name)
    FRAME.with_columns(added=1).write_parquet(folder / "spark/part-00001.parquet")
    assert shapes(folder) == {
        "hive": (3, 3),
        "spark": (6, 4),
        "years/2023.parquet": (3, 3),
        "years/2024.parquet": (3, 3),
    }
    assert sorted(tk.read(folder / "hive").frame.rows()) == [(1, 2023, "a/b"), (2, 2024, None), (3, 2024, "c")]
    assert shapes(folder / "hive") == {"hive": (3, 3)}
    (folder / "spark/part-00001.parquet").unlink()
    assert shapes(folder)["spark"] == (3, 3)


def test_only_the_current_version_of_a_delta_table_counts(folder, small_pieces):
    path = str(folder / "sales 2024")
    deltalake.write_deltalake(path, pyarrow.table({"n": [-1], "side": ["old"]}), partition_by="side")
    assert shapes(folder) == {"sales 2024": (1, 2)}
    deltalake.write_deltalake(path, pyarrow.table({"n": range(500), "side": ["a", "b"] * 250}), mode="overwrite")
    deltalake.DeltaTable(path).delete("n >= 400")
    assert shapes(folder) == {"sales 2024": (400, 2)}
    assert sorted(tk.read(path).frame.rows()) == [(n, "ab"[n % 2]) for n in range(400)]


@pytest.mark.parametrize(
    ("module", "name", "extra"),
    [
        ("deltalake", "{}", "delta"),
        ("obstore.store", "s3://lake/a.csv", "s3"),
        ("psycopg", "postgres:///#t", "postgres"),
    ],
)
def test_a_missing_extra_is_named(folder, monkeypatch, module, name, extra):
    (folder / "_delta_log").mkdir()
    (folder / "_delta_log/0.json").touch()
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr(buckets, "_configuration", lambda: {"aws_endpoint": "http://127.0.0.1:1"} | DUMMY_KEYS)
    with pytest.raises(tk.ReadError, match=rf"pip install 'tablekin\[{extra}\]'"):
        tk.read(name.format(folder))


def test_a_file_past_a_limit_is_refused_and_the_rest_are_read(folder, monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 10**6)
    (folder / "good.csv").write_bytes(CSV)
    (folder / "wide.csv").write_text("a," * limits.COLUMNS + "a\n")
    (folder / "cell.csv").write_text(f"a,b\n1,{'x' * (limits.CELL_BYTES + 1)}\n")
    (folder / "deep.json").write_text("[" + '{"a":' * 100 + "1" + "}" * 100 + "]")
    (folder / "deeper.json").write_text("[" * 100_000)
    (folder / "bomb.csv.gz").write_bytes(gzip.compress(b"1,2\n" * 10**6))
    write_zip(folder / "bomb.zip", {"a.csv": b"1,2\n" * 10**6})
    with xlsxwriter.Workbook(folder / "corner.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    found = shapes(folder)
    assert found.pop("good.csv") == (3, 3)
    assert [name for name, reason in found.items() if "past the limit" not in reason] == []
    assert len(found) == 7
