"""Against a real server, started here on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import traceback
import uuid
from datetime import date, datetime
from pathlib import Path

import psycopg
import pytest

import tablekin as tk
from tablekin.reading import places

PASSWORD = "hunter2secret"


@pytest.fixture(scope="module")
def server():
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

        Path(home, "password").write_text(PASSWORD)
        for path in (home, Path(home, "password")) if user else ():
            shutil.chown(path, user)
        command("initdb", "-U", "owner", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--locale=C", "-N")
        command("pg_ctl", "-l", "log", "-o", f"-F -h 127.0.0.1 -p {port} -k ''", "start")
        yield f"postgresql://owner:{PASSWORD}@127.0.0.1:{port}"
        command("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def address(server):
    name = f"lake_{uuid.uuid4().hex}"
    execute(f"{server}/postgres", f"create database {name}")
    return f"{server}/{name}"


def execute(address, statements):
    with psycopg.connect(address, autocommit=True) as connection:
        connection.execute(statements)


def statuses(address):
    return {row.table: (row.status, row.rows) for row in tk.Lake(address).index()}


def test_values_and_odd_names_arrive_intact(address):
    execute(
        address,
        """create schema "Sa les"; create table "Sa les"."o""dd; drop%" (
            zip text, "Unit, price" numeric, day date, at timestamptz, ok boolean, remark text, id bigint);
        insert into "Sa les"."o""dd; drop%" values
            ('007', 1.250, '2024-03-04', '2024-03-04 06:00+01', true, e'a,"b"\\nc', 1790000000000000001),
            (null, null, null, null, null, null, null)""",
    )
    table = tk.read(f'{address}#Sa les.o"dd; drop%')
    first = ("007", 1.25, date(2024, 3, 4), datetime(2024, 3, 4, 5), True, 'a,"b"\nc', "1790000000000000001")
    assert (table.frame.rows(), table.notes) == ([first, (None,) * 7], ())


def test_only_changed_tables_are_read_again(address, small_pieces):
    execute(
        address,
        """create table towns as select 'Town ' || n town, n rent from generate_series(1, 1000) n;
        create table blank (a int); create table gone (a int);
        create table years (y int) partition by list (y); create table y1 partition of years for values in (1)""",
    )
    assert statuses(address).keys() == {"towns", "blank", "gone", "years"}
    execute(address, "update towns set rent = 0 where rent = 5; drop table gone; insert into years values (1)")
    assert statuses(address) == {"towns": ("indexed", 1000), "blank": ("unchanged", 0), "years": ("indexed", 1)}
    assert [hit.table for hit in tk.Lake(address).search(["town", "rent"])] == ["towns"]


def test_a_forbidden_table_stops_no_other(address):
    execute(
        address,
        """create table closed (a int); create table open (a int);
        create user guest password 'guest'; grant select on open to guest""",
    )
    closed, opened = tk.Lake(address.replace(f"owner:{PASSWORD}", "guest:guest")).index()
    assert ("permission denied" in closed.reason, opened.status) == (True, "indexed")


def test_the_connection_cannot_write(address):
    with pytest.raises(tk.ReadError, match="read-only"), places.place_at(address)._connected() as connection:
        connection.execute("create table t (a int)")


def test_the_password_is_never_stored_or_shown(address, run):
    execute(address, "create table towns as select 'Ashenford' town")
    lake = tk.Lake(address)
    shown = [repr(lake), repr(lake.index()), str(lake.store)]
    shown += [path.read_bytes().decode("latin-1") for path in lake.store.iterdir()]
    for wrong in (
        address.replace(PASSWORD, f"{PASSWORD}x"),
        address.replace(PASSWORD, f"{PASSWORD}%zz"),
        address.replace(PASSWORD, f"x@{PASSWORD}"),
        address.replace(PASSWORD, f"x/{PASSWORD}"),
        address.replace(f":{PASSWORD}", "") + f"?password={PASSWORD}x",
        address.replace("postgresql", "mysql"),
        address.replace("://", ":/"),
        f"host=127.0.0.1 password={PASSWORD}",
        f"{address}_not",
    ):
        status, *printed = run(f"tablekin index '{wrong}'")
        assert status != 0
        with pytest.raises(tk.TablekinError) as raised:
            tk.read(f"{wrong}#towns")
        shown += [*printed, *traceback.format_exception(raised.value)]
    assert [text for text in shown if PASSWORD in text] == []
    assert statuses(address) == {"towns": ("unchanged", 1)}


def test_a_database_and_one_of_its_tables_are_correlated(address, run):
    execute(address, "create table flats as select n % 17 area, 90 - 3 * (n % 17) spare from generate_series(1, 60) n")
    for given in (address, f"{address}#flats"):
        (pair,) = tk.correlate(given, method="pearson")
        assert ({pair.left, pair.right}, pair.value, pair.rows) == ({"area", "spare"}, pytest.approx(-1), 60)
        status, *printed = run(f"tablekin correlate '{given}'")
        assert (status, PASSWORD in "".join(printed)) == (0, False)
