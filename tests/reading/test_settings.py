from datetime import date

import polars as pl
import pytest

import tablekin as tk

SETTINGS = """
exclude = ["drafts", "*.bak.csv"]

[files."old/*.csv"]
encoding = "cp1250"
separator = ":"
header_row = 2
decimal = ","
date_order = "month-first"
kinds = { zip = "code", count = "number" }
"""


def test_settings_hold_for_the_index_and_for_a_single_file(folder, write):
    for name in ("drafts/deep/a.csv", "sub/b.bak.csv", "c.csv"):
        write(name, {"town": ["Ash"]})
    (folder / "old").mkdir()
    text = "a:b:c:d:e\ntown:zip:count:area:day\nŁódź:90:7:1,250:03/04/2023\nKraków:30:few:2,500:05/06/2023\n"
    (folder / "old/t.csv").write_bytes(text.encode("cp1250"))
    assert len(tk.Lake(folder).index()) == 4
    (folder / "tablekin.toml").write_text(SETTINGS)
    report = tk.Lake(folder).index()
    assert [(row.table, row.status, row.columns) for row in report] == [
        ("c.csv", "unchanged", 1),
        ("old/t.csv", "indexed", 5),
    ]
    table = tk.read(folder / "old/t.csv")
    assert table.frame.rows() == [
        ("Łódź", "90", 7, 1.25, date(2023, 3, 4)),
        ("Kraków", "30", None, 2.5, date(2023, 5, 6)),
    ]
    assert report[1].notes == table.notes
    assert "'count': 1 of its cells" in table.notes[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exclude = [", "tablekin.toml"),
        ("exclude = 'a'", "list of patterns"),
        ("seperator = ';'", "'seperator' is not a setting"),
        ("encoding = 'hex'", "name of an encoding"),
        ("[files.a]\nheader_row = -1", "row's number"),
        ("[files.a]\nkinds = {x = 'int'}", "one of number, date"),
    ],
)
def test_a_wrong_setting_is_named(folder, write, text, message):
    write("a.csv", {"town": ["Ash"]})
    (folder / "tablekin.toml").write_text(text)
    with pytest.raises(tk.UsageError, match=message):
        tk.Lake(folder).index()


def test_a_stated_kind_wins_over_a_declared_type():
    assert tk.read(pl.DataFrame({"zip": [90210]}), kinds={"zip": "code"}).frame["zip"].to_list() == ["90210"]


def test_a_header_can_be_denied(read_text):
    assert read_text("Ann,Leeds\nBob,York\n", header_row=0).frame.height == 2


def test_the_encoding_option(run, folder):
    (folder / "a.csv").write_bytes("miasto,ludność\nŁódź,5\n".encode("cp1250"))
    assert "ludność" in run(f"tablekin match {folder}/a.csv {folder}/a.csv --encoding cp1250")[1]
    assert "ludność" in run(f"tablekin search {folder} --columns ludność --encoding cp1250")[1]
    assert "not all utf-8 text" in run(f"tablekin index {folder} --encoding utf-8")[1]
