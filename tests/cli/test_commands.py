import csv
import io
import json
import shutil

import pytest

from tablekin.cli.app import app

GROUPS = app.commands.values()
COMMANDS = [command for group in GROUPS for command in getattr(group, "commands", {"": group}).values()]
# These need a server, an encoder or a large lake, or never end. Their own tests provide for that.
NOT_RUN = ("tablekin advise", "tablekin serve", "tablekin train", "tablekin evaluate correlations")
SEARCH = "tablekin search examples/lake examples/university_report.csv"


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.callback.__name__)
def test_each_help_text_has_examples_that_run(run, command, examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    lines = [line.strip() for line in command.help.splitlines() if line.strip().startswith("tablekin ")]
    assert lines
    for line in lines:
        if not line.startswith(NOT_RUN) and "--cluster" not in line:
            status, output, errors = run(line)
            assert (status, bool(output or " -o " in line)) == (0, True), errors


def test_json_is_the_librarys_answer(run, example_lake, examples):
    expected = example_lake.search(examples / "university_report.csv").to_dicts()
    assert json.loads(run(f"{SEARCH} --format json")[1]) == expected


def test_csv_has_a_row_for_each_matched_column(run):
    rows = list(csv.DictReader(io.StringIO(run(f"{SEARCH} -k 3 --format csv")[1])))
    assert ("university_rankings.csv", "Name") in [(row["table"], row["columns.right"]) for row in rows]


def test_no_refresh_answers_from_the_stored_index(run, folder, write):
    write("a.csv", {"town": ["Ashenford"]})
    run(f"tablekin index {folder}")
    write("b.csv", {"town": ["Elderford"]})
    assert "b.csv" not in run(f"tablekin search {folder} --columns town --no-refresh")[1]
    assert "b.csv" in run(f"tablekin search {folder} --columns town")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("search examples/lakes x.csv", "Did you mean 'examples/lake'"),
        ("search examples/lake enrollment.csv", "Did you mean 'enrolment.csv'"),
        ("search examples/lake", "TARGET or --columns"),
        ("search examples/lake --columns ,", "no columns"),
        ("search examples/lake examples", "Cannot read"),
        ("search examples/lake enrolment.csv --no-refresh", "no index yet"),
        ("search README.md enrolment.csv", "is a file"),
        ("index examples/lake --store README.md", "Cannot write the index"),
        ("explain examples/lake enrolment.csv male city_crime.csv town", "Did you mean 'male_students'"),
        ("match examples/university_reprot.csv x.csv", "Did you mean 'examples/university_report.csv'"),
    ],
)
def test_a_mistake_gets_a_message(run, line, message):
    status, output, errors = run(f"tablekin {line}")
    assert status != 0
    assert not output
    assert message in errors
