import csv
import io
import json
import subprocess
import sys
from dataclasses import dataclass

import pytest

from tablekin.views import records

HOSTILE = "town\x1b[2J\x9b31m\u202e"


@dataclass
class Cell:
    value: object


@pytest.mark.parametrize(
    ("value", "written"),
    [
        *[(text, f"'{text}") for text in ("=1+1", "+ shelf", "- see note", "@desk", "-1+2", " =A1", "\t=A1")],
        *[(number, str(number)) for number in (-4, -0.25, "-4", "-1.5e-3")],
        ("a\r=1", "a\r=1"),
        ([-1, 2.5], "'-1; 2.5"),
    ],
)
def test_csv_guards_formulas_and_leaves_negative_numbers(value, written):
    text = records.to_csv([{"value": value}], Cell)
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["value"], [written]]


@pytest.mark.parametrize("line", ["index {0}", "search {0} --columns town", "explain {0} a.csv no a.csv no"])
@pytest.mark.parametrize("output_format", ["table", "json", "csv"])
def test_control_characters_never_reach_a_terminal(run, folder, write, monkeypatch, line, output_format):
    for name in ("a.csv", f"{HOSTILE}.csv"):
        write(name, {"town": ["Ash", HOSTILE], HOSTILE: ["1", "-"]})
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    _, *printed = run(f"tablekin {line.format(folder)} --format {output_format}")
    assert "town" in "".join(printed)
    assert not set("\x1b\x9b\u202e") & set("".join(printed))


def test_json_stays_valid_with_infinities():
    assert json.loads(records.to_json([{"a": [float("inf"), float("nan"), 1.5]}])) == [{"a": [None, None, 1.5]}]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [("--help", {"polars", "numpy"}), ("index {} --store {}", {"obstore", "psycopg", "deltalake", "fastexcel"})],
)
def test_only_what_is_needed_is_imported(examples, tmp_path, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "tablekin", *arguments.format("lake", tmp_path).split()]
    done = subprocess.run(command, cwd=examples, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "click" in imported, imported & unwanted) == (0, True, set())


@pytest.mark.parametrize("line", ["{}", "index examples/lake {}", "index examples/lake --format {}"])
def test_a_misplaced_address_is_quoted_without_its_password(run, line):
    errors = run(f"tablekin {line.format('postgresql://ann:hunter2@127.0.0.1/shop')}")[2]
    assert "postgresql://ann:***@127.0.0.1/shop" in errors
