import json
import random
import shutil
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

import tablekin as tk
from tablekin.discovery.joins.lookup import lookup_of
from tablekin.discovery.joins.normal import normal_key
from tablekin.discovery.joins.reader import KeyReader

CASES = Path(__file__).parent.parent / "reading" / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))["cases"]
JOIN_CASES = [join for case in EXPECTED for join in case.get("joins", ())]
STATES = ["Ohio", "Utah", "Iowa", "Texas", "Maine", "Idaho", "Nevada", "Oregon", "Kansas", "Alaska"]


def figures(join):
    return join.distinct, join.other_distinct, join.shared, join.matched_rows, join.rows


@pytest.mark.parametrize("case", JOIN_CASES, ids=lambda case: case["left"][0])
@pytest.mark.parametrize("is_chosen", [False, True])
def test_the_hard_cases(case, is_chosen, folder):
    for table, _ in (case["left"], case["right"]):
        shutil.copy(CASES / table.partition("#")[0], folder)
    join = tk.Lake(folder).joins(case["left"][0], case["left"][1] if is_chosen else None)[0]
    assert [join.column, join.other_table, join.other_column] == [case["left"][1], *case["right"]]
    names = "left_distinct", "right_distinct", "shared_distinct", "left_rows_matched", "inner_join_rows"
    assert figures(join) == tuple(case[name] for name in names)
    assert (join.containment, join.status) == (case["shared_distinct"] / case["left_distinct"], "exact")
    assert (join.cardinality == "many-to-one") >= ("many to one" in case["verdict"])


@pytest.mark.parametrize("seed", range(4))
def test_figures_and_recall_match_brute_force(seed, folder, write):
    chance = random.Random(seed)
    words = [f"{a} {b}" for a in STATES for b in ("north", "south", "east")]
    tables = {f"t{n}.csv": chance.choices(chance.sample(words, chance.randint(10, 30)), k=60) for n in range(8)}
    for n, (name, keys) in enumerate(tables.items()):
        write(name, {f"c{n}": [chance.choice([key, key.upper(), f" {key}", ""]) for key in keys], f"v{n}": [0.5] * 60})
    held = {name: Counter(tk.read(folder / name).frame[:, 0].drop_nulls().str.to_lowercase()) for name in tables}
    own, expected = held.pop("t0.csv"), {}
    for name, other in held.items():
        shared = own.keys() & other.keys()
        if len(shared) >= max(0.2 * min(len(own), len(other)), 3):
            rows = sum(own[key] for key in shared), sum(own[key] * other[key] for key in shared)
            expected[name] = len(own), len(other), len(shared), *rows
    lake = tk.Lake(folder)
    assert {join.other_table: figures(join) for join in lake.joins("t0.csv")} == expected
    rough = lake.joins("t0.csv", verify=False)
    assert {join.other_table: figures(join)[:3] for join in rough} == {name: f[:3] for name, f in expected.items()}
    assert {join.status for join in rough} == {"estimated"}


@pytest.mark.parametrize(
    ("own", "other", "way"),
    [
        (STATES, [state.upper() for state in STATES], "letter case"),
        (STATES, [f"{state}  " for state in STATES], "padding"),
        (range(1, 11), [f"{n}.0" for n in range(1, 11)], "the spelling of numbers"),
        (range(1001, 1011), [f"{n:05}" for n in range(1001, 1011)], "leading zeros"),
        ([f"{n:05}" for n in range(1001, 1011)], range(1001, 1011), "leading zeros"),
        ([f"{n:05}" for n in range(1001, 1011)], [f"{n:07}" for n in range(1001, 1011)], "leading zeros"),
        ([f"2020-03-{n}" for n in range(13, 23)], [f"{n} March 2020" for n in range(13, 23)], "the spelling of dates"),
        (STATES, STATES, None),
    ],
)
def test_says_when_keys_were_respelled(own, other, way, folder, write):
    write("a/visits.csv", {"site_code": own, "guests": [0.5] * 10})
    write("b/rents.csv", {"site_code": other, "rent": [1.5] * 10})
    (join,) = tk.Lake(folder).joins("a/visits.csv", "site_code")
    remarks = [step.partition(", as in")[0] for step in join.steps if "ignoring" in step]
    assert (join.shared, remarks) == (10, [f"10 values matched only by ignoring {way}"] if way else [])


def test_keys_are_read_as_the_whole_table_is(folder, write):
    """Some of these columns can be read alone, and some only by their neighbours or by all their rows."""
    write("days.csv", {"a": ["03/04/2020", "05/06/2020"], "b": ["12/25/2020", "-"], "c": ["2020-01-02", "NA"]})
    write("sums.csv", {"a": ["1.250", "2.500"], "b": ["0,5", "1,75"], "c": ["$ 7", "n/a"], "d": ["1.0", "?"]})
    write("codes.csv", {"a": ["NA", "US", "DE"], "b": ["NA", "X1", "X2"], "c": ["NA", "Rome", " "], "d": "yny"})
    pl.DataFrame({"^a.*$": [1.0, -0.0, None], "b": ["x", "", None], "c": [True] * 3}).write_parquet(
        folder / "t.parquet"
    )
    holdings = tk.Lake(folder)._current()
    for name, number in holdings.snapshot.numbers.items():
        for position, column in enumerate(tk.read(folder / name).frame):
            (cells,) = KeyReader(holdings).cells([lookup_of(holdings).side(number)[position]])
            assert cells.normal[cells.places].to_list() == normal_key(column).to_list()


def test_a_common_name_brings_the_likeliest_keys(folder, write, monkeypatch):
    monkeypatch.setattr("tablekin.discovery.joins.shortlist.NAMESAKES", 1)
    for n in range(70):
        write(f"log{n}.csv", {"ward_id": [*range(1, 11)] * 2, f"size {'x' * n}": [0.5] * 20})
    write("zones.csv", {"ward_id": range(1, 11), "area": [0.5] * 10})
    assert tk.Lake(folder).joins("log0.csv", k=1, verify=False)[0].other_table == "zones.csv"


@pytest.fixture
def shop(folder, write):
    ranks = list(range(1, 21))
    write("customers.csv", {"id": ranks, "name": [f"Firm {n}" for n in ranks]})
    write("orders.csv", {"Rank": ranks, "customer_id": [*range(1, 9), *range(1, 9), 77, 99, 99, ""]})
    write("films.csv", {"Rank": ranks, "title": [f"Film {n}" for n in ranks]})
    return tk.Lake(folder)


def test_a_real_key_beats_a_coincidence(shop):
    (join,) = found = shop.joins("orders.csv")
    assert (join.column, join.other_table, join.other_column) == ("customer_id", "customers.csv", "id")
    assert (join.relation, join.cardinality, join.unmatched) == ("equivalent", "many-to-one", ("99", "77"))
    assert found.notes == ("Left out 1 table whose values overlap as if by coincidence.",)
    ranks = shop.joins("orders.csv", "Rank")
    assert ranks[0].containment == 1
    assert all(rank.score < join.score / 3 and "coincidence" in " ".join(rank.steps) for rank in ranks)
    assert shop.joins("customers.csv")[0].cardinality == "one-to-many"


def test_a_key_is_found_by_its_table_name_in_a_large_folder(folder, write):
    for n in range(70):
        write(f"other{n}.csv", {"id": range(1, 30), f"size{n}": [0.5] * 29})
    write("customers.csv", {"id": range(1, 30), "fee": [0.5] * 29})
    write("orders.csv", {"customer_id": [1, 2, 3, 3, 4, 5], "paid": [0.5] * 6})
    lake = tk.Lake(folder)
    assert [join.other_table for join in lake.joins("orders.csv")] == ["customers.csv"]
    assert [join.other_table for join in lake.joins("customers.csv")] == ["orders.csv"]
    assert lake.keys().to_polars().select("table", "key_table").rows() == [("orders.csv", "customers.csv")]


def test_a_few_keys_are_found_in_a_column_too_long_for_its_profile(folder, write):
    write("a/items.csv", {"sku": [f"X{n}" for n in range(60_000)]})
    write("b/sales.csv", {"sku": [f"X{n}" for n in (5, 70, 900, 900, 70_000)]})
    (join,) = tk.Lake(folder).joins("b/sales.csv")
    assert (figures(join), join.unmatched) == ((4, 60_000, 3, 4, 4), ("X70000",))


def test_letters_are_found_for_a_chosen_column(folder, write):
    write("a/marks.csv", {"mark": list("ABCDEGHIJK")})
    write("b/bands.csv", {"band": list("ABCDEGHIJK")})
    assert [join.shared for join in tk.Lake(folder).joins("a/marks.csv", "mark")] == [10]


@pytest.mark.parametrize("parts", [2, 3])
def test_keys_of_several_columns(parts, folder, write):
    sexes = ["female", "male"] if parts == 3 else ["all"]
    cells = [(state, year, sex) for state in STATES for year in range(2015, 2020) for sex in sexes]
    for name, rows in (("jobs", cells), ("rents", cells[::-1][4:])):
        columns = dict(zip(["state", "year", "sex"][:parts], zip(*rows, strict=True), strict=False))
        write(f"{name}.csv", columns | {name: [0.5] * len(rows), f"{name} error": [0.1] * len(rows)})
    lake, key = tk.Lake(folder), ("state", "year", "sex")[:parts]
    best = lake.joins("jobs.csv")[0]
    assert (best.column, best.columns, best.other_columns) == (" + ".join(key), key, key)
    assert (best.cardinality, best.rows, best.distinct) == ("one-to-one", len(cells) - 4, len(cells))
    assert best.unmatched[0].startswith("Alaska + 201")
    assert figures(lake.joins("jobs.csv", list(key))[0]) == figures(best)
    assert lake.joins("jobs.csv", key, verify=False)[0].status == "estimated"
    assert [(join.column, join.cardinality) for join in lake.joins("jobs.csv", "state")] == [("state", "many-to-many")]


def test_a_frame_from_outside(shop):
    join = shop.joins(pl.DataFrame({"customer_id": [1.0, 2.0, 3.0, 3.0, None]}))[0]
    assert (join.other_table, join.matched_rows, join.table_rows) == ("customers.csv", 4, 5)


def test_a_file_that_is_gone_keeps_its_estimate(shop, folder):
    shop.index()
    (folder / "customers.csv").unlink()
    found = tk.Lake(folder, refresh=False).joins("orders.csv")
    assert found[0].status == "estimated"
    assert "customers.csv" in found.notes[-1]
    assert "about" in repr(found)


def test_a_rejected_pair_is_no_join(shop):
    shop.reject(("orders.csv", "customer_id"), ("customers.csv", "id"))
    assert shop.joins("orders.csv") == []


def test_an_index_of_several_segments_gives_the_same_answer(shop, folder, write, tmp_path):
    shop.index()
    write("customers.csv", {"id": range(1, 100), "name": [f"Firm {n}" for n in range(1, 100)]})
    write("notes.csv", {"name": [f"Firm {n}" for n in range(1, 21)], "note": ["late"] * 20})
    shop.index()
    fresh = tk.Lake(folder, tmp_path / "fresh")
    assert len(shop.joins("customers.csv")) == 2
    assert (shop.joins("customers.csv"), shop.keys()) == (fresh.joins("customers.csv"), fresh.keys())


def test_an_empty_lake_and_an_empty_table(folder, write):
    frame = pl.DataFrame({"state": STATES})
    assert tk.Lake(folder).joins(frame) == tk.Lake(folder).keys() == []
    write("states.csv", {"state": STATES, "blank": [""] * 10})
    write("none.csv", {"state": [], "size": []})
    lake = tk.Lake(folder)
    assert lake.joins("none.csv") == lake.joins("states.csv") == lake.keys() == []
    assert lake.joins("states.csv", "blank").notes == ("Column 'blank' has no values.",)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("orders.csv", "custmer_id"), "Did you mean 'customer_id'"),
        (("orders.csv", 3), "column must be"),
        (("orders.csv", []), "1 to 3 columns"),
        (("orders.csv", None, 0), "k must be"),
        ((["a", "b"],), "needs values"),
        (("order.csv",), "Did you mean 'orders.csv'"),
    ],
)
def test_bad_arguments(shop, arguments, message):
    with pytest.raises(tk.TablekinError, match=message):
        shop.joins(*arguments)


def test_the_command(shop, folder, run):
    status, output, _ = run(f"tablekin joins {folder} orders.csv --format json")
    assert (status, json.loads(output)) == (0, shop.joins("orders.csv").to_dicts())
    assert "many-to-one: 16 of 20 rows match, giving 16 rows" in run(f"tablekin joins {folder} orders.csv")[1]
