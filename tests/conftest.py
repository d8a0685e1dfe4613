import csv
import shlex
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tablekin as tk
from tablekin.cli.app import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache" / name)
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path / "data" / name)


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture(scope="session")
def example_lake(examples, tmp_path_factory):
    store = tmp_path_factory.mktemp("store")
    (store / "corrections.toml").touch()
    return tk.Lake(examples / "lake", store, corrections=store / "corrections.toml")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lake").mkdir()
    return tmp_path / "lake"


@pytest.fixture
def write(folder):
    """Write a CSV file into `folder` from a dictionary of columns."""

    def write_table(name, columns):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
        return path

    return write_table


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
