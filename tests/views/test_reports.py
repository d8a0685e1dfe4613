import json
import re
from datetime import date, timedelta

import polars as pl
import pytest

import tablekin as tk
from tablekin.exploring import measuring
from tablekin.exploring.reporting import report_file

WORDS = [f"Secret{first}{second}" for first in "abcd" for second in "klmnop"]
# As planted, and as a report would round or shorten them.
SECRETS = re.compile(r"secret|73,?5\d\d,?\d\d\d|1873", re.IGNORECASE)


@pytest.fixture
def secret_lake(folder, write):
    amounts = [73_519_111 + 997 * n for n in range(24)]
    days = [date(1873, 1, 1) + timedelta(n) for n in range(24)]
    write(
        "owners.csv", {"name": WORDS, "balance": amounts, "debt": amounts[::-1], "day": days, "class": WORDS[:2] * 12}
    )
    write("visits.csv", {"name": [*WORDS, "Secretstranger"] * 2, "fee": [*amounts, "Secretgap"] * 2})
    write("unnamed.csv", {"x1": WORDS * 2, "x2": WORDS[::-1] * 2})
    rows = "".join(f"{word},{amount}\n" for word, amount in zip(WORDS, amounts, strict=True))
    (folder / "titled.csv").write_text(f"Secret title\n\nlabel,sum\n{rows}\nSource: Secret footnote\n")
    (folder / "broken.json").write_text('{"Secret": Secret')
    return tk.Lake(folder)


@pytest.mark.parametrize("table", [None, "owners.csv", "visits.csv", "titled.csv"])
def test_no_values_leaves_out_every_planted_secret(secret_lake, tmp_path, table):
    whole = secret_lake.report(tmp_path / "whole.html", table).read_text("utf-8")
    bare = secret_lake.report(tmp_path / "bare.html", table, values=False).read_text("utf-8")
    assert SECRETS.search(whole)
    assert not SECRETS.findall(bare)
    assert "owners.csv" in bare


def test_no_values_keeps_the_shapes_but_no_points(secret_lake, folder, tmp_path):
    whole = report_file(folder / "owners.csv", tmp_path / "whole.html").read_text("utf-8")
    bare = report_file(folder / "owners.csv", tmp_path / "bare.html", values=False).read_text("utf-8")
    assert all(secret in whole for secret in ("Secretak", "73,519,111", "1873-01-01", "Scatter plot"))
    assert not SECRETS.findall(bare)
    assert "Histogram of balance" in bare
    assert "Heat map" in bare
    assert " plot of" not in bare


@pytest.mark.parametrize("table", [None, "university_rankings.csv"])
def test_a_report_is_one_stable_file(example_lake, tmp_path, parsed, table):
    page = example_lake.report(tmp_path / "one.html", table).read_text("utf-8")
    assert page == example_lake.report(tmp_path / "two.html", table).read_text("utf-8")
    assert not re.search(r"<script|src=|url\(|@import|://", page)
    assert example_lake.location not in page
    body = parsed(page[page.index("<body") : page.index("</html>")])
    assert [a.get("href") for a in body.iter("a")] == [f"#{heading.get('id')}" for heading in body.iter("h2")]
    assert {"Joins", "Map"} & {heading.text for heading in body.iter("h2")}


@pytest.mark.parametrize("columns", [{"only": []}, {"only": ["one"]}, {"a": [None, None], "b": [1, 1]}])
def test_the_barest_tables_get_a_report(example_lake, tmp_path, columns):
    page = example_lake.report(tmp_path / "bare.html", pl.DataFrame(columns)).read_text("utf-8")
    assert all(f">{name}</th>" in page for name in columns)


def test_a_report_says_which_rows_and_columns_it_measured(tmp_path, monkeypatch):
    monkeypatch.setattr(measuring, "MEASURED_ROWS", 20)
    monkeypatch.setattr(measuring, "MEASURED_COLUMNS", 2)
    page = report_file(pl.DataFrame(dict.fromkeys("abc", range(30))), tmp_path / "cut.html").read_text("utf-8")
    assert "first 20 rows" in page
    assert "first 2 columns" in page


def test_the_command_never_overwrites_unasked(run, tmp_path):
    output = tmp_path / "report.html"
    output.write_text("mine")
    status, _, errors = run(f"tablekin report examples/lake -o {output}")
    assert (bool(status), output.read_text()) == (True, "mine")
    assert "--overwrite" in errors
    assert not run(f"tablekin report examples/university_report.csv -o {output} --overwrite")[0]
    assert "<h1>university_report.csv</h1>" in output.read_text("utf-8")
    assert "must end in .html" in run(f"tablekin report examples/lake -o {tmp_path}/table.csv")[2]
    assert "Did you mean" in run(f"tablekin report examples/lakes -o {tmp_path}/new.html")[2]


def test_the_commands_print_what_the_library_gives(run, example_lake):
    for line, found in {
        "overview examples/lake": example_lake.overview(),
        "describe examples/lake enrolment.csv": example_lake.describe("enrolment.csv"),
        "find examples/lake tuition": example_lake.find("tuition"),
    }.items():
        assert json.loads(run(f"tablekin {line} --format json")[1]) == found.to_dicts()
        assert run(f"tablekin {line} --format csv")[1].count("\n") > len(found)
