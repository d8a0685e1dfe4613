"""The examples in the docs run."""

import re
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [pytest.param(code, id=page.name) for page in PAGES for code in pattern.findall(page.read_text("utf-8"))]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_print_something(code, monkeypatch, capsys):
    monkeypatch.chdir(PROJECT)
    exec(code, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("code", blocks("sh"))
def test_commands_succeed(code, run):
    for line in re.findall(r"(?:^|&& )(tablekin .*)", code, re.MULTILINE):
        status, _, errors = run(line)
        assert status == 0, errors


def test_the_readme_shows_real_output(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "112")
    shown = re.search(r"```text\n(.*?)\.\.\.\n```", PAGES[0].read_text("utf-8"), re.DOTALL)[1]
    assert run("tablekin search examples/lake examples/university_report.csv")[1].startswith(shown)
