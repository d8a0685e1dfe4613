import csv
import io
import random

import duckdb
import polars as pl
import pytest

import tablekin as tk


@pytest.fixture
def shop(folder, write):
    chance = random.Random(0)
    write("customers.csv", {"id": range(1, 21), "name": [f"Firm {n}" for n in range(20)]})
    write("orders.csv", {"id": range(1, 41), "customer_id": chance.choices(range(1, 19), k=40)})
    lines = {"order_id": chance.choices(range(1, 41), k=90), "product_id": chance.choices(range(1, 13), k=90)}
    write("lines.csv", lines)
    write("products.csv", {"id": range(1, 11), "colour": [f"shade {n}" for n in range(10)]})
    write("moons.csv", {"moon": ["Io", "Titan", "Europa"]})
    return tk.Lake(folder)


def test_three_joins_and_their_size(shop, folder):
    (path,) = shop.paths("customers.csv", "products.csv")
    assert path.tables == ("customers.csv", "orders.csv", "lines.csv", "products.csv")
    keys = [(join.column, join.other_column) for join in path.joins]
    assert keys == [("id", "customer_id"), ("id", "order_id"), ("product_id", "id")]
    rows, arriving = duckdb.sql(
        f"""select count(*), count(distinct c.id) from '{folder}/customers.csv' c
        join '{folder}/orders.csv' o on c.id = o.customer_id join '{folder}/lines.csv' l on o.id = l.order_id
        join '{folder}/products.csv' p on l.product_id = p.id"""
    ).fetchall()[0]
    assert (path.rows, path.reach) == (rows, arriving / 20)
    assert shop.paths("products.csv", "customers.csv")[0].tables == path.tables[::-1]


def test_limits(shop):
    assert shop.paths("customers.csv", "products.csv", max_joins=2) == shop.paths("customers.csv", "moons.csv") == []
    assert shop.paths("customers.csv", "orders.csv")[0].tables == ("customers.csv", "orders.csv")
    assert shop.paths("customers.csv", "products.csv", verify=False)[0].rows is None
    with pytest.raises(tk.UsageError, match="3 joins at most"):
        shop.paths("customers.csv", "products.csv", max_joins=4)
    with pytest.raises(tk.UsageError, match="two different tables"):
        shop.paths("customers.csv", "customers.csv")


def test_either_end_may_be_a_frame(shop):
    frame = pl.DataFrame({"name": [f"firm {n}" for n in range(12)]})
    assert shop.paths(frame, "orders.csv")[0].tables == ("", "customers.csv", "orders.csv")
    assert shop.paths("orders.csv", frame)[0].tables == ("orders.csv", "customers.csv", "")


def test_a_path_on_which_no_row_arrives_is_none(folder, write):
    towns, rivers = ([f"{kind} {n}" for n in range(20)] for kind in ("town", "river"))
    write("mayors.csv", {"town": towns[:10]})
    write("banks.csv", {"town": towns, "river": rivers})
    write("floods.csv", {"river": rivers[10:]})
    lake = tk.Lake(folder)
    assert len(lake.paths("mayors.csv", "floods.csv", verify=False)) == 1
    assert lake.paths("mayors.csv", "floods.csv") == []


def test_the_command(shop, folder, run):
    output = run(f"tablekin paths {folder} customers.csv products.csv --format csv")[1]
    assert [row["joins.other_table"] for row in csv.DictReader(io.StringIO(output))] == [
        "orders.csv",
        "lines.csv",
        "products.csv",
    ]
