"""How an assembly fills the rows that it has."""

import polars as pl
import pytest

TOWNS = "Ashford Bexley Corby Dover Epsom Frome Goole Hythe Ilkley Jarrow Kendal Leek".split()  # noqa: SIM905
PEOPLE = [71_003 + 1_117 * n for n in range(12)]
RAIN = [round(610.25 + 13.37 * n, 2) for n in range(12)]
CODES = [f"{1001 + 37 * n:05d}" for n in range(12)]


@pytest.fixture
def question():
    return pl.DataFrame({"town": [" DOVER", "Corby", "Nowhere", "Corby", None], "population": [None] * 5})


def test_a_join_keeps_every_row_once_and_names_what_did_not_match(assemble, write, question):
    write("census.csv", {"town": TOWNS, "population": PEOPLE, "rainfall": RAIN})
    result = assemble(question)
    assert result.frame["population"].to_list() == [PEOPLE[3], PEOPLE[2], None, PEOPLE[2], None]
    (step,) = result.steps
    assert (step.rows, step.matched, step.added, step.unused, step.unmatched) == (5, 3, 0, 10, ("Nowhere",))
    assert result[1].coverage == 0.6


def test_a_key_with_two_values_fills_nothing_and_is_reported(assemble, write, question):
    write("census.csv", {"town": [*TOWNS, "Corby", "Dover"], "population": [*PEOPLE, 5, PEOPLE[3]]})
    result = assemble(question)
    assert result.frame["population"].to_list() == [PEOPLE[3], None, None, None, None]
    assert [(c.row, c.key, c.kept, c.offered) for c in result.conflicts] == [
        (row, "Corby", None, ("5", str(PEOPLE[2]))) for row in (1, 3)
    ]


@pytest.mark.parametrize("order", [["a.csv", "b.csv"], ["b.csv", "a.csv"]])
def test_the_first_source_wins_a_conflict(assemble, write, order):
    values = {"a.csv": PEOPLE, "b.csv": [7, *PEOPLE[1:]]}
    for name, people in values.items():
        write(name, {"town": TOWNS, "population": people})
    result = assemble(["town", "population"], sources=order)
    assert result.frame["population"].to_list() == values[order[0]]
    (conflict,) = result.conflicts
    assert (conflict.key, conflict.kept_from, conflict.table) == ("Ashford", *order)
    assert conflict.offered == (str(values[order[1]][0]),)
    assert "Conflicts" in repr(result)


def test_a_source_that_contradicts_the_target_is_left_out(assemble, write):
    write("other.csv", {"town": TOWNS, "population": [count + 5 for count in PEOPLE], "rainfall": RAIN})
    target = pl.DataFrame({"town": TOWNS[:6], "population": [*PEOPLE[:5], None]})
    result = assemble(target)
    assert result.frame.equals(target)
    assert any("other.csv" in note and "differs" in note for note in result.notes)


@pytest.mark.parametrize("is_padded", [True, False])
def test_codes_join_with_those_that_lost_their_zeros(assemble, write, is_padded):
    own, theirs = (CODES, list(map(int, CODES)))[:: 1 if is_padded else -1]
    write("rents.csv", {"district_code": theirs, "monthly rent": PEOPLE, "surveyor": TOWNS, "rainfall": RAIN})
    result = assemble(pl.DataFrame({"district code": own[2:8], "note": list("abcdef"), "monthly rent": [None] * 6}))
    assert result.frame["district code"].to_list() == own[2:8]
    assert result.frame["monthly rent"].to_list() == PEOPLE[2:8]


def test_a_label_is_looked_up_through_a_repeated_key_with_gaps(assemble, write):
    places = [None if n % 9 == 0 else n * 5 % 12 for n in range(40)]
    codes, towns = ([None if at is None else names[at] for at in places] for names in (CODES, TOWNS))
    orders = {"order id": [f"A{n:03d}" for n in range(40)], "district code": [code or "" for code in codes]}
    write("orders.csv", orders | {"amount": [n * 1.37 for n in range(40)], "paid": ["yes", "no"] * 20})
    write("towns.csv", {"district code": CODES, "town": TOWNS, "area": RAIN, "population": PEOPLE})
    assert assemble(["order id", "district code", "town", "amount"]).frame["town"].to_list() == towns


def test_an_amount_is_looked_up_by_a_key_that_stands_for_the_rows(assemble, write):
    write("rents.csv", {"district_code": list(map(int, CODES)), "monthly rent": PEOPLE, "rainfall": RAIN})
    at = [1, 2, 2, 3, 4]
    rows = {"district code": [*(CODES[n] for n in at), None], "town": TOWNS[:6], "note": list("abcdef")}
    result = assemble(pl.DataFrame(rows | {"monthly rent": [None] * 6}))
    assert result.frame["monthly rent"].to_list() == [*(PEOPLE[n] for n in at), None]


def test_a_namesake_that_no_key_reaches_is_pointed_out(assemble, write):
    write("census.csv", {"town": TOWNS, "population": PEOPLE})
    write("rents.csv", {"district code": CODES, "monthly rent": RAIN})
    result = assemble(["town", "population", "monthly rent"])
    assert result[2].filled == 0
    assert any('rents.csv has "monthly rent"' in note for note in result.notes)


def test_a_column_that_contradicts_the_target_is_named_though_its_table_is_used(assemble, write):
    write("census.csv", {"town": TOWNS, "population": PEOPLE, "rainfall": RAIN})
    result = assemble(pl.DataFrame({"town": TOWNS[:4], "population": [None] * 4, "rainfall": [1.5, 2.5, None, None]}))
    assert result.frame["population"].to_list() == PEOPLE[:4]
    assert any("part of census.csv" in note and '"rainfall" differs' in note for note in result.notes)
