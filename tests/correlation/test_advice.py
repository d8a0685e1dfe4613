"""Against a real server: its planner is the judge of the advice."""

import json
import math
import subprocess
import traceback
from collections import Counter
from pathlib import Path
from shutil import which
from statistics import geometric_mean

import numpy as np
import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tablekin as tk
from tablekin.correlation.advice import survey
from tablekin.correlation.advice.planner import Filters, Values

# A number below `top` that looks random, and is another for each `salt`.
DICE = """create function dice(n bigint, salt int, top int) returns int immutable language sql
    as 'select (abs(hashint8extended(n, salt)) % top)::int';"""


def linked(name, rows=4000, columns="maker, model"):
    return f"create table {name} ({columns}) as select n % 20, n % 40 from generate_series(1, {rows}) n;"


def advised(address, **options):
    return {(row.table, *row.columns): row for row in tk.advise(address, **options)}


def planner_error(execute, table, left, right):
    counted = f"select {left}, {right}, count(*) over (partition by {left}, {right}), ctid from {table}"
    factors = []
    for x, y, count, _ in execute(f"select * from ({counted}) t order by md5(ctid::text) limit 20"):
        plan = execute(f"explain (format json) select from {table} where {left} = '{x}' and {right} = '{y}'")
        factors.append(max((rows := plan[0][0][0]["Plan"]["Plan Rows"]) / count, count / rows))
    return geometric_mean(factors)


def psql(address, script):
    program = which("psql") or max(Path("/usr/lib/postgresql").glob("*/bin/psql"))
    subprocess.run([program, "-Xq", "-v", "ON_ERROR_STOP=1", address], input=script.encode(), check=True)


def test_the_advice_cuts_the_planners_error_tenfold(address, execute):
    execute(
        f"""{DICE} create table orders as select n id, 'z' || dice(n, 1, 2000) zip, 'c' || dice(n, 1, 2000) / 20 city,
            dice(n, 2, 40) model, dice(n, 2, 40) / 2 maker, dice(n, 3, 50) unrelated,
            dice(n, 4, 120) ordered, dice(n, 4, 120) + dice(n, 5, 3) shipped
        from generate_series(1, 100000) n; analyze"""
    )
    advice = tk.advise(address)
    assert {row.columns: row.kinds for row in advice} == {
        ("zip", "city"): ("dependencies", "ndistinct"),
        ("model", "maker"): ("mcv", "ndistinct"),
        ("ordered", "shipped"): ("mcv", "ndistinct"),
    }
    assert (advice[0].note, advice[0].rows) == ("zip determines city", pytest.approx(100_000, rel=0.05))
    assert advice == tk.advise(address, budget=math.inf)
    assert execute("select count(*) from pg_statistic_ext") == [(0,)]
    before = [planner_error(execute, "orders", *row.columns) for row in advice]
    execute(advice.sql)
    for row, was in zip(advice, before, strict=True):
        now = planner_error(execute, "orders", *row.columns)
        assert was / now >= 10
        assert (row.error, row.error_after) == pytest.approx((was, now), rel=0.35)
    plan = execute("explain (format json) select from orders group by model, maker")[0][0][0]["Plan"]
    assert (plan["Plan Rows"], list(tk.advise(address))) == (40, [])


def test_pages_of_a_clustered_table_do_not_mislead(address, execute, monkeypatch):
    """Each page holds one shift and one dock, so in a sample of whole pages either would seem to fix the other."""
    monkeypatch.setattr(survey, "FIRST_ROWS", 400)
    monkeypatch.setattr(survey, "FULL_ROWS", 400)
    execute(
        f"""{DICE} create table loads (shift int, dock int, maker int, model int) with (fillfactor = 10);
        insert into loads select dice(n / 18, 1, 30), dice(n / 18, 2, 30), dice(n, 3, 40) / 2, dice(n, 3, 40)
        from generate_series(0, 107999) n"""
    )
    (row,) = tk.advise(address)
    assert (row.columns, row.error) == (("maker", "model"), pytest.approx(20, rel=0.3))
    assert (row.sampled_rows < 450, row.rows) == (True, pytest.approx(108_000, rel=0.2))


def test_existing_statistics_are_left_out(address, execute):
    for name in ("wider", "grouped", "fresh"):
        execute(f"{linked(name)} alter table {name} add spare int")
    execute(
        """create statistics everything on model, spare, maker from wider;
        create statistics fresh_maker_model_stat (ndistinct) on maker, model from grouped"""
    )
    advice = tk.advise(address)
    assert {row.table: row.kinds for row in advice} == {"grouped": ("mcv",), "fresh": ("mcv", "ndistinct")}
    assert "Left out 1 pair: 1 covered by existing statistics." in advice.notes
    execute(advice.sql)
    assert execute("select count(*) from pg_statistic_ext") == [(4,)]


def test_columns_and_tables_that_statistics_would_not_help(address, execute):
    execute(
        f"""{linked("tiny", 500)} create view seen as select * from tiny; create table bare ();
        create materialized view unfilled as select * from tiny with no data;
        create type size as enum ('s', 'm', 'l', 'xl'); create domain code as varchar(9); create domain sub as code;
        create table odd as select n id, n twin, 1 same, to_json(n % 4) doc, point(n % 4, 0) spot, n % 4 ignored,
            (n % 200)::float8 cost, (n % 200 * 2)::float8 price,
            (enum_range(null::size))[1 + n % 4] size, (n % 4)::sub code
        from generate_series(1, 4000) n; alter table odd alter ignored set statistics 0"""
    )
    advice = tk.advise(address)
    assert [row.columns for row in advice] == [("size", "code")]
    notes = " ".join(advice.notes)
    for part in ("tiny: under", "seen: a view", "unfilled: it has not", "2 nearly unique", "1 constant", "3 of a type"):
        assert part in notes
    execute(advice.sql)


def test_partitions_get_their_own_statistics(address, execute):
    execute(
        f"""{linked("other")} create table sales (year int, maker int, model int) partition by list (year);
        create table old partition of sales for values in (1); create table new partition of sales default;
        insert into sales select 1, n % 20, n % 40 from generate_series(1, 8000) n;
        insert into sales select 2, n % 20, n % 41 from generate_series(1, 8200) n; analyze"""
    )
    assert advised(address, tables="sales").keys() == advised(f"{address}#sales").keys() == {("old", "maker", "model")}
    execute(tk.advise(address, tables=["public.sales"]).sql)
    assert planner_error(execute, "(select ctid, * from sales where year = 1) s", "maker", "model") == 1
    with pytest.raises(tk.NotFoundError, match="Did you mean 'sales'"):
        tk.advise(address, tables=["sale"])


def test_forbidden_and_locked_tables_stop_no_other(address, execute):
    execute(
        f"""{"".join(map(linked, ("closed", "partly", "locked", "guarded")))} alter table partly add secret int;
        create user visitor password 'visitor'; grant select (maker, model) on partly to visitor;
        grant select on locked, guarded to visitor; alter table guarded enable row level security"""
    )
    with psycopg.connect(address) as other:
        other.execute("lock table locked")
        advice = tk.advise(f"postgresql://visitor:visitor@{address.partition('@')[2]}")
    assert [row.table for row in advice] == ["partly"]
    notes = " ".join(advice.notes)
    for part in (
        "closed: you may not",
        "locked: another session",
        "row-level security",
        "owner of partly",
        "1 that you",
    ):
        assert part in notes


def test_hostile_names_stay_names_through_psql(address, execute, run):
    table, long = '"s;"."t\n\\! echo :x\x1b[2J ""; drop table kept; -- %s {}"', "é" * 30
    execute(f'create schema "s;"; create table kept (); {linked(table, columns=f"{long}a, {long}b")}')
    execute(linked('"漢字"', columns='"\'", "$$ /*"') + linked('"かな"', columns='"\\", "order"'))
    for end in "ab":
        execute(linked("x" * 62 + end))
    status, script, _ = run(f"tablekin advise {address} --sql")
    assert (status, "\x1b" in script) == (0, False)
    psql(address, script)
    psql(address, script)
    names = [name for (name,) in execute("select stxname from pg_statistic_ext")]
    assert (len(names), all(f'"{name}"' in script for name in names)) == (5, True)
    assert execute("select count(*) from kept") == [(0,)]
    assert "no statistics worth adding" in run(f"tablekin advise {address}")[1]


def test_a_family_of_columns_shares_an_object_and_a_table_has_a_limit(address, execute):
    execute(
        """create table t as select n % 2000 a, n % 2000 b, n % 2000 c, n % 31 d, n % 31 e
        from generate_series(1, 40000) n"""
    )
    assert advised(address).keys() == {("t", "a", "b", "c"), ("t", "d", "e")}
    advice = tk.advise(address, per_table=1)
    assert ([row.columns for row in advice], "1 for t" in advice.notes[-1]) == ([("d", "e")], True)


def test_a_spent_budget_and_an_interruption_give_what_is_known(address, execute, monkeypatch):
    execute(linked("first", 5000) + linked("second") + "analyze")
    spent = tk.advise(address, budget=1e-6)
    assert (list(spent), "The time ran out before first and second" in spent.notes[1]) == ([], True)
    draw = survey.draw

    def interrupted(connection, table, *rest):
        if table.name == "second":
            raise KeyboardInterrupt
        return draw(connection, table, *rest)

    monkeypatch.setattr(survey, "draw", interrupted)
    assert advised(address).keys() == {("first", "maker", "model")}


def test_names_order_the_work(address, execute, monkeypatch):
    class Hunch:
        def probabilities(self, schema, pairs, method):
            return np.full(len(pairs), float(schema.table == "b"))

    execute(linked("a") + linked("b") + linked("c") + "analyze")
    draw, order = survey.draw, []
    monkeypatch.setattr("tablekin.advising.load_predictor", lambda folder: Hunch())
    monkeypatch.setattr(survey, "draw", lambda *given: order.append(given[1].name) or draw(*given))
    tk.advise(address)
    assert order == ["b", "a", "c"]


def test_the_command_prints_evidence_and_never_the_password(address, execute, password, run):
    execute(linked("cars"))
    status, printed, notes = run(f"tablekin advise {address}")
    assert (status, "20x" in printed, 'ANALYZE "public"."cars";' in printed) == (0, True, True)
    (row,) = json.loads(run(f"tablekin advise {address} --format json")[1])
    assert (row["error"], row["error_after"], row["matching_rows"], row["group_error"]) == (20, 1, 100, 10)
    shown = [printed, notes]
    for wrong in (address.replace(password, f"{password}x"), f"{address}_not", f"host=127.0.0.1 password={password}"):
        status, *printed = run(f"tablekin advise '{wrong}'")
        with pytest.raises(tk.TablekinError) as raised:
            tk.advise(wrong)
        shown += [*printed, *traceback.format_exception(raised.value)]
        assert status != 0
    assert [text for text in shown if password in text] == []


@pytest.mark.parametrize(
    "wrong", [{"budget": 0}, {"budget": "9"}, {"budget": np.nan}, {"tables": []}, {"per_table": 0}]
)
def test_bad_arguments_are_refused(address, wrong):
    with pytest.raises(tk.UsageError, match=next(iter(wrong))):
        tk.advise(address, **wrong)


def filters_of(left, right, table_rows):
    return Filters(*(Values.of(np.asarray(codes), table_rows, 100) for codes in (left, right)), table_rows)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=60))
def test_the_error_on_a_whole_table_is_that_of_brute_force(rows):
    left, right = zip(*rows, strict=True)
    factors = [max(left.count(x) * right.count(y) / len(rows), 1) / Counter(rows)[x, y] for x, y in rows if x and y]
    filters = filters_of(left, right, len(rows))
    assert filters.error() == pytest.approx(geometric_mean([max(f, 1 / f) for f in factors] or [1]))
    assert filters.error_with_list(100) == pytest.approx(1)


@pytest.mark.parametrize("levels", [10, 300, 3000])
def test_a_small_sample_of_a_huge_table_invents_no_link_and_sees_a_real_one(levels):
    left, right = np.random.default_rng(0).integers(1, levels + 1, (2, 3000))
    assert filters_of(left, right, 10**9).error() < 2
    assert levels / 10 < filters_of(left, left, 10**9).error() < levels * 1.5


def test_a_value_drawn_twice_is_not_taken_for_a_common_one():
    customer = np.random.default_rng(0).integers(1, 200_001, 30_000)
    filters = filters_of(np.unique(customer, return_inverse=True)[1] + 1, customer % 60 + 1, 5_000_000)
    assert filters.matching_rows() == pytest.approx(25, rel=0.4)
