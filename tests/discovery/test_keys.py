import json
import random
import threading
from contextvars import copy_context

import numpy as np
import pytest

import tablekin as tk
from tablekin.discovery.joins.lookup import lookup_of
from tablekin.discovery.joins.nominees import KEYS_A_COLUMN, nominate
from tablekin.discovery.joins.survey import Survey
from tablekin.reading.stopping import Stopped, stop_signal

IDS, SOME = range(1, 13), [1, 2, 2, 3, 5, 5, 6, 8, 8, 9, 9, 9]
STATES = ["Ohio", "Utah", "Iowa", "Texas", "Maine", "Idaho", "Nevada", "Oregon", "Kansas", "Alaska"]


def edges(graph):
    return {(r.table, r.column, r.key_table, r.key_column) for r in graph}


@pytest.mark.parametrize(
    ("column", "table", "key"),
    [
        ("customer_id", "customers", "id"),
        ("CustomerID", "dim_customer", "CustomerID"),
        ("Campus", "Campuses", "Id"),
        ("host_city_id", "city", "City_ID"),
        ("mID", "Movie", "mID"),
        ("o_custkey", "customer", "c_custkey"),
        ("company_id", "operate_company", "id"),
    ],
)
def test_names_choose_among_counters(column, table, key, folder, write):
    write(f"{table}.csv", {key: IDS, "weight": [0.5] * 12})
    write("colours.csv", {"id": IDS, "hue": [0.5] * 12})
    write("events.csv", {"id": IDS, column: SOME, "Rank": IDS, "guests": SOME[::-1], "number_of_colours": SOME})
    (reference,) = graph = tk.Lake(folder).keys()
    assert edges(graph) == {("events.csv", column, f"{table}.csv", key)}
    assert (reference.containment, reference.cardinality, reference.status) == (1, "many-to-one", "exact")
    assert "all its 7 values are in the key" in reference.reason


def test_unusual_numbers_need_no_names(folder, write):
    numbers = [1082, 1121, 1148, 1172, 1177, 1193, 1823, 2028, 2119, 2192, 2291, 2311]
    write("faculty.csv", {"FacID": numbers, "pay": [0.5] * 12})
    write("courses.csv", {"Instructor": [numbers[n] for n in SOME], "hours": SOME})
    assert edges(tk.Lake(folder).keys()) == {("courses.csv", "Instructor", "faculty.csv", "FacID")}


def test_one_to_one_points_at_the_owner(folder, write):
    write("school_details.csv", {"School_ID": IDS, "motto": ["Onward"] * 12})
    write("school.csv", {"School_ID": IDS, "size": [0.5] * 12})
    assert edges(tk.Lake(folder).keys()) == {("school_details.csv", "School_ID", "school.csv", "School_ID")}


def test_a_reference_stays_in_its_folder(folder, write):
    for name in ("north", "south"):
        write(f"{name}/customers.csv", {"id": IDS, "fee": [0.5] * 12})
        write(f"{name}/orders.csv", {"customer_id": SOME, "paid": [0.5] * 12})
    assert {(edge[0], edge[2]) for edge in edges(tk.Lake(folder).keys())} == {
        (f"{name}/orders.csv", f"{name}/customers.csv") for name in ("north", "south")
    }


def test_copies_years_and_ranks_are_no_references(folder, write):
    for name in ("polls_may", "polls_june"):
        write(f"{name}.csv", {"state": STATES, "lead": [0.5] * 10})
    for name in ("wheat", "films"):
        write(f"{name}.csv", {"year": range(2000, 2012), "Rank": IDS, name: [0.5] * 12, f"{name} cost": [0.5] * 12})
    assert tk.Lake(folder).keys() == []


def test_many_tables_of_one_thing_share_one_key_and_few_pairs_are_weighed(folder, write):
    for n in range(100):
        write(f"survey{n}.csv", {"state": STATES, f"answer {n}": [0.5] * 10})
    write("states.csv", {"name": STATES, "area": [0.5] * 10})
    lake = tk.Lake(folder)
    assert lake.keys().to_polars()["key_table"].to_list() == ["states.csv"] * 100
    assert sum(len(keys) for _, keys in nominate(lookup_of(lake._current()), lake._judge())) <= 101 * 2 * KEYS_A_COLUMN


@pytest.mark.parametrize("run_size", [1, 10**6])
def test_sifting_keeps_every_key_that_holds_half_and_drops_most_others(run_size, folder, write, monkeypatch):
    monkeypatch.setattr("tablekin.discovery.joins.lookup.VALUES_AT_ONCE", run_size)
    chance, sets = random.Random(0), []
    for n in range(30):
        start = chance.randrange(600)
        sets.append({f"item {v}" for v in chance.sample(range(start, start + 200), chance.choice([2, 9, 40, 190]))})
        write(f"t{n:02}.csv", {"item": sorted(sets[-1])})
    lookup = lookup_of(holdings := tk.Lake(folder)._current())
    held = [sets[int(name[1:3])] for name in holdings.snapshot.names]
    columns, keys = np.divmod(np.arange(30 * 30), 30)
    shares = np.array([len(held[a] & held[b]) / len(held[a]) for a, b in zip(columns, keys, strict=True)])
    kept = Survey(lookup).may_hold(columns, keys, 0.5)
    assert kept[shares >= 0.5].all()
    assert (shares >= 0.5).sum() > 60
    assert kept[shares == 0].mean() < 0.05


def test_sifting_passes_long_keys_and_padded_codes(folder, write):
    write("items.csv", {"sku": [f"X{n}" for n in range(30_000)]})
    write("counties.csv", {"county_code": [f"{n:05}" for n in range(1001, 1041)], "area": [0.5] * 40})
    write("sales.csv", {"sku": [f"X{7 * n}" for n in range(40)] * 2, "county_code": [*range(1001, 1021)] * 4})
    assert edges(tk.Lake(folder).keys()) == {
        ("sales.csv", "sku", "items.csv", "sku"),
        ("sales.csv", "county_code", "counties.csv", "county_code"),
    }


def test_a_single_value_is_worded_as_one(folder, write):
    write("customers.csv", {"id": IDS, "fee": [0.5] * 12})
    write("orders.csv", {"customer_id": [3] * 4, "paid": [0.5] * 4})
    assert "its one value is in the key" in tk.Lake(folder).keys()[0].reason


def test_it_can_be_stopped_and_asked_again(folder, write):
    write("customers.csv", {"id": IDS, "fee": [0.5] * 12})
    write("orders.csv", {"customer_id": SOME, "paid": [0.5] * 12})
    lake, signal, context = tk.Lake(folder), threading.Event(), copy_context()
    lake.index()
    signal.set()
    context.run(stop_signal.set, signal)
    with pytest.raises(Stopped):
        context.run(lake.keys)
    assert edges(lake.keys()) == {("orders.csv", "customer_id", "customers.csv", "id")}


def test_a_key_of_two_columns(folder, write):
    write("blocks.csv", {"floor_no": [1, 1, 2, 2, 3, 3], "wing_code": ["east", "west"] * 3, "beds": [0.5] * 6})
    write("rooms.csv", {"size": [0.5] * 4, "floor_no": [1, 1, 2, 3], "wing_code": ["east", "east", "west", "west"]})
    graph = tk.Lake(folder).keys()
    assert edges(graph) == {("rooms.csv", name, "blocks.csv", name) for name in ("floor_no", "wing_code")}
    assert {r.key_columns for r in graph} == {("floor_no", "wing_code")}
    assert graph.to_mermaid().count("-->") == 1


def test_corrections_add_and_remove_references(folder, write):
    write("doctors.csv", {"id": IDS, "pay": [0.5] * 12})
    write("visits.csv", {"doctor_id": SOME, "PCP": SOME})
    lake = tk.Lake(folder)
    assert [edge[1] for edge in edges(lake.keys())] == ["doctor_id"]
    lake.correct(("visits.csv", "PCP"), ("doctors.csv", "id"), "narrower")
    lake.reject(("visits.csv", "doctor_id"), ("doctors.csv", "id"))
    assert [edge[1] for edge in edges(lake.keys())] == ["PCP"]


def test_diagrams_keep_names_as_text(folder, write, run):
    write("states.csv", {"state": STATES, "area": [0.5] * 10})
    write("a&b.csv", {'x"]; <b>|\\': STATES[:9] * 2})
    assert run(f"tablekin keys {folder} --format mermaid")[1].splitlines() == [
        "flowchart LR",
        '    t0["a#38;b.csv"]',
        '    t1["states.csv"]',
        '    t0 -->|"x#34;#93;#59; #60;b#62;#124;#92; → state"| t1',
    ]
    assert r't0 -> t1 [label="x\"]; <b>|\\ → state"];' in run(f"tablekin keys {folder} --format dot")[1]
    assert json.loads(run(f"tablekin keys {folder} --format json")[1]) == tk.Lake(folder).keys().to_dicts()


def test_shortcuts_lose_nothing_that_reaches_the_threshold(folder, write):
    chance = random.Random(0)
    pools = {
        "id": IDS,
        "year": range(2000, 2012),
        "state": STATES,
        "site_id": range(52_001, 52_900, 71),
        "n": range(12),
    }
    for n in range(80):
        first, *others = chance.sample(list(pools), 2)
        columns = {first: list(pools[first])[:10], f"size {'x' * n}": [0.5] * 10}
        for name in others:
            values = [*chance.sample(list(pools[name]), chance.randint(1, 6)), *[77] * chance.randint(0, 1)]
            columns[chance.choice([name, "customer_id"])] = (values * 10)[:10]
        write(f"{n}/{chance.choice(['customers', 'years', 'sites', 'log'])}.csv", columns)
    everything = tk.Lake(folder).keys(threshold=0)
    for threshold in (0.3, 0.42, 0.5, 0.7):
        expected = [reference for reference in everything if reference.score >= threshold]
        assert 0 < len(expected) < len(everything)
        assert list(tk.Lake(folder).keys(threshold=threshold)) == expected


def test_the_threshold(example_lake):
    assert len(example_lake.keys(threshold=1)) < len(example_lake.keys()) <= len(example_lake.keys(threshold=0))
    with pytest.raises(tk.UsageError, match="from 0 to 1"):
        example_lake.keys(threshold=50)
