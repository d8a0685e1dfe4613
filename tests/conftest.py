import csv
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from functools import partial
from pathlib import Path

import psycopg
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


@pytest.fixture(scope="session")
def password():
    return "hunter2secret"


@pytest.fixture(scope="session")
def server(password):
    """A real PostgreSQL server on loopback."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not initdb:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("PostgreSQL is not installed")
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home:

        def command(name, *arguments):
            program = Path(initdb).resolve().with_name(name)
            subprocess.run([program, "-D", "data", *arguments], cwd=home, user=user, check=True)

        Path(home, "password").write_text(password)
        for path in (home, Path(home, "password")) if user else ():
            shutil.chown(path, user)
        command("initdb", "-U", "owner", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--locale=C", "-N")
        command("pg_ctl", "-l", "log", "-o", f"-F -h 127.0.0.1 -p {port} -k ''", "start")
        yield f"postgresql://owner:{password}@127.0.0.1:{port}"
        command("pg_ctl", "-m", "immediate", "stop")


def _execute(address, statements):
    with psycopg.connect(address, autocommit=True) as connection:
        cursor = connection.execute(statements)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture
def address(server):
    """That of an empty database."""
    name = f"lake_{uuid.uuid4().hex}"
    _execute(f"{server}/postgres", f"create database {name}")
    return f"{server}/{name}"


@pytest.fixture
def execute(address):
    """Run statements in the database; gives the rows of the first."""
    return partial(_execute, address)
