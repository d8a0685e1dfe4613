"""The examples in the docs run."""

import re
import runpy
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
    shown = re.findall(r"(tablekin .*)\n```\n\n```text\n([^`]*)\.\.\.\n```", PAGES[0].read_text("utf-8"))
    assert [run(line)[1].startswith(start) for line, start in shown] == [True, True]


def test_the_command_reference_is_current():
    built = runpy.run_path(PROJECT / "tools" / "build_command_reference.py")
    assert built["PAGE"].read_text("utf-8") == built["page"](), "run tools/build_command_reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(re.findall(r"docs/\w+\.md", PAGES[0].read_text("utf-8")))
