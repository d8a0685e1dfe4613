import shlex
import sys

import pytest

from tablekin.cli.app import main


@pytest.fixture
def run(monkeypatch, capsys, examples):
    """Run a command line in the project's folder; gives the exit status, standard output and standard error."""
    monkeypatch.chdir(examples.parent)

    def run_line(line):
        monkeypatch.setattr(sys, "argv", shlex.split(line))
        with pytest.raises(SystemExit) as exit_info:
            main()
        return exit_info.value.code, *capsys.readouterr()

    return run_line
