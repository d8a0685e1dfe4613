"""Against a real server, started on loopback."""

import traceback
from datetime import date, datetime

import pytest

import tablekin as tk
from tablekin.reading import places


def statuses(address):
    return {row.table: (row.status, row.rows) for row in tk.Lake(address).index()}


def test_values_and_odd_names_arrive_intact(address, execute):
    execute(
        """create schema "Sa les"; create table "Sa les"."o""dd; drop%" (
            zip text, "Unit, price" numeric, day date, at timestamptz, ok boolean, remark text, id bigint);
        insert into "Sa les"."o""dd; drop%" values
            ('007', 1.250, '2024-03-04', '2024-03-04 06:00+01', true, e'a,"b"\\nc', 1790000000000000001),
            (null, null, null, null, null, null, null)""",
    )
    table = tk.read(f'{address}#Sa les.o"dd; drop%')
    first = ("007", 1.25, date(2024, 3, 4), datetime(2024, 3, 4, 5), True, 'a,"b"\nc', "1790000000000000001")
    assert (table.frame.rows(), table.notes) == ([first, (None,) * 7], ())


def test_only_changed_tables_are_read_again(address, execute, small_pieces):
    execute(
        """create table towns as select 'Town ' || n town, n rent from generate_series(1, 1000) n;
        create table blank (a int); create table gone (a int);
        create table years (y int) partition by list (y); create table y1 partition of years for values in (1)""",
    )
    assert statuses(address).keys() == {"towns", "blank", "gone", "years"}
    execute("update towns set rent = 0 where rent = 5; drop table gone; insert into years values (1)")
    assert statuses(address) == {"towns": ("indexed", 1000), "blank": ("unchanged", 0), "years": ("indexed", 1)}
    assert [hit.table for hit in tk.Lake(address).search(["town", "rent"])] == ["towns"]


def test_a_forbidden_table_stops_no_other(address, password, execute):
    execute(
        """create table closed (a int); create table open (a int);
        create user guest password 'guest'; grant select on open to guest""",
    )
    closed, opened = tk.Lake(address.replace(f"owner:{password}", "guest:guest")).index()
    assert ("permission denied" in closed.reason, opened.status) == (True, "indexed")


def test_the_connection_cannot_write(address):
    with pytest.raises(tk.ReadError, match="read-only"), places.place_at(address).connected() as connection:
        connection.execute("create table t (a int)")


def test_the_password_is_never_stored_or_shown(address, password, execute, run):
    execute("create table towns as select 'Ashenford' town")
    lake = tk.Lake(address)
    shown = [repr(lake), repr(lake.index()), str(lake.store)]
    shown += [path.read_bytes().decode("latin-1") for path in lake.store.iterdir()]
    for wrong in (
        address.replace(password, f"{password}x"),
        address.replace(password, f"{password}%zz"),
        address.replace(password, f"x@{password}"),
        address.replace(password, f"x/{password}"),
        address.replace(f":{password}", "") + f"?password={password}x",
        address.replace("postgresql", "mysql"),
        address.replace("://", ":/"),
        f"host=127.0.0.1 password={password}",
        f"{address}_not",
    ):
        status, *printed = run(f"tablekin index '{wrong}'")
        assert status != 0
        with pytest.raises(tk.TablekinError) as raised:
            tk.read(f"{wrong}#towns")
        shown += [*printed, *traceback.format_exception(raised.value)]
    assert [text for text in shown if password in text] == []
    assert statuses(address) == {"towns": ("unchanged", 1)}


def test_a_database_and_one_of_its_tables_are_correlated(address, password, execute, run):
    execute("create table flats as select n % 17 area, 90 - 3 * (n % 17) spare from generate_series(1, 60) n")
    for given in (address, f"{address}#flats"):
        (pair,) = tk.correlate(given, method="pearson")
        assert ({pair.left, pair.right}, pair.value, pair.rows) == ({"area", "spare"}, pytest.approx(-1), 60)
        status, *printed = run(f"tablekin correlate '{given}'")
        assert (status, password in "".join(printed)) == (0, False)
