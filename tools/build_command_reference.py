"""Write docs/commands.md from the commands' own help. A test fails when it is out of date."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from tablekin.cli.app import app

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
INTRODUCTION = """# Commands

`tablekin COMMAND --help` prints the same. Results go to standard output; notes and progress go to standard error. The
exit status is 2 for a wrong argument and 1 for any other error. `tools/build_command_reference.py` writes this page.
"""


def commands(group: Any, path: str = "tablekin") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def row(parameter: Any) -> str:
    spelled, default = parameter.get_help_record(click.Context(app))[0], parameter.default
    shown = f"`{default}`" if isinstance(default, str | int | float) and not isinstance(default, bool) else ""
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{spelled}`", parameter.help or "", shown)) + " |"


def section(name: str, command: Any) -> str:
    about, _, examples = inspect.cleandoc(command.help).partition("\b")
    lines = [line.strip() for line in examples.strip().splitlines()[1:] if line.strip("\b ")]
    parts = [f"## {name}", about.strip(), "\n".join(["```text", *lines, "```"]) if lines else ""]
    table = ["| Argument | Meaning | Default |", "|---|---|---|", *map(row, command.params)]
    return "\n\n".join([*filter(None, parts), "\n".join(table)]) + "\n"


def page() -> str:
    return "\n".join([INTRODUCTION, *(section(*named) for named in commands(app))])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
