import shutil

import pytest

import tablekin as tk

TOWNS = ["Ashenford", "Brackenford", "Corranford", "Dunnetford"]
CRIME, RENT = ("city_crime.csv", "violent_crimes_per_1000"), ("cost_of_living.parquet", "avg_rent")


@pytest.fixture
def lake(examples):
    return tk.Lake(examples / "lake")


def pairs(lake, target):
    return {
        (hit.table, match.left, match.right): match.relation for hit in lake.search(target, 20) for match in hit.columns
    }


def test_a_correction_wins_in_both_directions_and_outlives_the_index(lake, examples):
    lake.correct(CRIME, RENT, "narrower")
    shutil.rmtree(lake.store)
    again = tk.Lake(examples / "lake")
    assert (again.explain(CRIME, RENT).relation, again.explain(RENT, CRIME).relation) == ("narrower", "broader")
    assert pairs(again, CRIME[0])[RENT[0], CRIME[1], RENT[1]] == "narrower"
    matches = tk.match(examples / "lake" / CRIME[0], examples / "lake" / RENT[0], corrections=lake.corrections)
    assert (matches[2].right, matches[2].steps) == (RENT[1], ("your corrections say so",))


def test_a_rejected_pair_leaves_the_results_and_a_later_entry_wins(lake):
    town, city = ("city_crime.csv", "town"), ("city_safety.csv", "City")
    assert (lake.confirm(town, city).relation, lake.explain(town, city).score) == ("equivalent", 1)
    lake.reject(city, town)
    assert ("city_safety.csv", "town", "City") not in pairs(lake, "city_crime.csv")


def test_a_corrected_table_is_found_however_unlike_the_target(lake):
    lake.correct(("film_rankings.csv", "Title"), ("enrolment.csv", "univ_name"), "alternative")
    assert [hit.table for hit in lake.search("film_rankings.csv")] == ["enrolment.csv"]


def test_own_words_relate_and_find_columns(folder, write):
    write("stock.csv", {"zorp_qty": [5, 17, 9, 120], "gx": TOWNS})
    lake, target = tk.Lake(folder), ["widget quantity", "goods exchange"]
    lake.add_synonyms("widget", "zorp")
    lake.add_abbreviation("gx", "goods exchange")
    (hit,) = lake.search(target)
    assert [(match.right, match.relation) for match in hit.columns] == [
        ("zorp_qty", "equivalent"),
        ("gx", "equivalent"),
    ]
    assert '"zorp" means "widget"' in hit.columns[0].steps[0]
    assert tk.relate("blue zorps", "widget", corrections=lake.corrections).relation == "narrower"


def test_circular_synonyms_end(lake):
    lake.add_synonyms("zorp", "blip")
    lake.add_synonyms("blip", "zorp")
    assert tk.relate("zorp", "blip", corrections=lake.corrections).relation == "equivalent"


def test_comments_and_odd_names_survive(folder, write, tmp_path):
    odd = 'say "hi" \\ é\x7f'
    write("a.csv", {odd: TOWNS, "b": TOWNS})
    (tmp_path / "mine.toml").write_text("# my note\nformat = 1\n")
    tk.Lake(folder, corrections=tmp_path / "mine.toml").correct(("a.csv", odd), ("a.csv", "b"), "negation")
    assert (tmp_path / "mine.toml").read_text(encoding="utf-8").startswith("# my note")
    assert (
        tk.Lake(folder, corrections=tmp_path / "mine.toml").explain(("a.csv", "b"), ("a.csv", odd)).relation
        == "negation"
    )


def test_a_file_of_format_1_still_reads(examples, tmp_path):
    (tmp_path / "c.toml").write_text(
        'format = 1\n[[pair]]\nleft = ["city_crime.csv", "town"]\n'
        'right = ["city_crime.csv", "state"]\nrelation = "narrower"\n'
        '[[synonyms]]\nwords = ["widget", "zorp"]\n[[abbreviation]]\nshort = "qx"\nlong = "widget"\n'
    )
    lake = tk.Lake(examples / "lake", corrections=tmp_path / "c.toml")
    assert lake.explain(("city_crime.csv", "town"), ("city_crime.csv", "state")).relation == "narrower"
    assert tk.relate("qx", "zorp", corrections=tmp_path / "c.toml").relation == "equivalent"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 2", "upgrade tablekin"),
        ("[[pair]\n", "line 1"),
        ("[[pairs]]\n", "not one of"),
        ('[[synonyms]]\nwords = ["one"]', "2 or more"),
        ('[[pair]]\nleft = ["a", "b"]\nright = ["a", "c"]\nrelation = "same"', "not a relation"),
    ],
)
def test_a_faulty_file_is_named_and_left_alone(examples, tmp_path, text, message):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(tk.TablekinError, match=message):
        tk.Lake(examples / "lake", corrections=tmp_path / "c.toml").add_synonyms("widget", "zorp")
    assert (tmp_path / "c.toml").read_text() == text


def test_a_synonym_takes_no_meaning_away(lake):
    lake.add_synonyms("gehalt", "salary")
    assert [tk.relate(name, "income", corrections=lake.corrections).relation for name in ("salary", "gehalt")] == [
        "narrower"
    ] * 2


def test_a_later_meaning_of_an_abbreviation_replaces_the_earlier(lake):
    lake.add_abbreviation("qx", "street")
    lake.add_abbreviation("qx", "state")
    assert [tk.relate(name, "state", corrections=lake.corrections).relation for name in ("qx", "street")] == [
        "equivalent",
        "independent",
    ]


def test_a_correction_holds_only_for_its_own_file(lake, write, examples):
    outside, city = write("city_crime.csv", {"town": TOWNS}), ("city_safety.csv", "City")
    assert lake.reject((outside, "town"), city).relation == "independent"
    assert lake.explain(("city_crime.csv", "town"), city).relation == "equivalent"
    assert tk.evaluate_relations(lake.corrections, lake)[6].pairs == 1
    lake.correct(("2026/tuition.csv", "housing_cost"), RENT, "negation")
    for year, is_corrected in (("2026", True), ("2025", False)):
        matches = tk.match(
            examples / "lake" / year / "tuition.csv", examples / "lake" / RENT[0], corrections=lake.corrections
        )
        assert (matches[3].relation == "negation") == is_corrected


def test_a_column_is_equivalent_to_itself_and_cannot_be_corrected(lake):
    assert lake.explain(RENT, RENT).relation == "equivalent"
    with pytest.raises(tk.UsageError, match="two different columns"):
        lake.confirm(RENT, RENT)
