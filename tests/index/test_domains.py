import pytest

import tablekin as tk

CITIES = [f"{stem}ford" for stem in ("Ashen", "Bracken", "Corran", "Dunnet", "Elder", "Fallow", "Gorse", "Hazel")]
GRADES = ["poor", "fair", "good", "excellent"]


@pytest.fixture
def lake(folder, write):
    for name in ("census", "rents", "crime"):
        write(f"{name}.csv", {"city": CITIES, "grade": GRADES * 2})
    write("north.csv", {"V1": CITIES[:4]})
    write("south.csv", {"V2": CITIES[4:]})
    return tk.Lake(folder)


def test_domains_have_names_terms_and_columns(lake):
    cities, grades = lake.domains()
    assert (cities.name, cities.size, sorted(cities.terms), len(cities.columns)) == ("city", 8, CITIES, 5)
    assert (grades.name, [column.table for column in grades.columns]) == (
        "grade",
        ["census.csv", "crime.csv", "rents.csv"],
    )


def test_columns_with_no_value_in_common_share_a_domain(lake):
    found = lake.explain(("north.csv", "V1"), ("south.csv", "V2"))
    assert found.relation == "equivalent"
    assert 'no values are shared, but both are in the lake\'s domain "city"' in found.steps


def test_domains_follow_a_refresh(lake, folder):
    assert len(lake.domains()) == 2
    for name in ("census", "rents"):
        (folder / f"{name}.csv").unlink()
    lake.index()
    assert "grade" not in [domain.name for domain in lake.domains()]


def test_a_damaged_file_of_domains_is_made_again(lake, folder):
    expected = lake.domains()
    (stored,) = lake.store.glob("domains-*")
    stored.write_bytes(stored.read_bytes().replace(b"Ashenford", b"Xshenford"))
    assert tk.Lake(folder).domains() == expected
