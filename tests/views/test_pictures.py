import re
from collections import Counter
from datetime import date, datetime, timedelta
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage, to_tree

import tablekin as tk
from tablekin.correlation.plotted import pair_values
from tablekin.discovery.browsing.columns import compare, summarise
from tablekin.discovery.browsing.rows import Stack
from tablekin.discovery.joins.rows import Cardinality, Reference, Status
from tablekin.exploring import measuring
from tablekin.reading.inputs import open_input
from tablekin.relations.columns import profile_input
from tablekin.views import html, records
from tablekin.views.pictures import comparisons, grids, heatmaps, histograms, maps, markup, names, pairs

HOSTILE = [
    '<script>document.title="changed"</script>',
    "</td></tr></table>",
    '" onload="x',
    "salt & pepper",
    "{{ 6*7 }}",
]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def text_of(element):
    return "".join(element.itertext())


def values_of(left, right):
    return pair_values(open_input(pl.DataFrame({"left": left, "right": right})), "left", "right")


def reference(table, key_table, column="id"):
    return Reference(
        table, column, key_table, column, 0.9, 1, Cardinality.MANY_TO_ONE, Status.EXACT, "", (column,), (column,)
    )


def test_every_picture_keeps_users_text_as_text(folder, write, parsed):
    first, second, third, fourth = HOSTILE[:4]
    table = {first: HOSTILE * 4, second: HOSTILE[::-1] * 4, third: range(20), fourth: [n * n for n in range(20)]}
    write("<b>.csv", table)
    write("<i>.csv", table)
    lake = tk.Lake(folder)
    holdings, columns = lake._current(), profile_input(folder / "<b>.csv")[0].columns

    def link(*parts):
        return f'/?q="><script>{parts}'

    drawn = [
        histograms.column_table(lake.describe("<b>.csv")),
        heatmaps.heat_map(measuring.correlations(holdings, "<b>.csv").matrix(), link),
        *(pairs.pair(measuring.pair(holdings, "<b>.csv", *pair)) for pair in combinations(table, 2)),
        *(comparisons.comparison(compare(*pair)) for pair in combinations(columns, 2)),
        maps.lake_map([reference(first, second, third)], [Stack(first, (first, third), (second,), 1)], HOSTILE, link),
        grids.search_grid(lake.search("<b>.csv"), list(table), table_link=link, cell_link=link),
        names.marked_names(first, third),
        html.sections(lake.find("script").summary()),
    ]
    for picture in drawn:
        root = parsed(picture)
        assert not {element.tag for element in root.iter()} & {"script", "b", "i", "style"}
        assert not {name for element in root.iter() for name in element.attrib} & {"style", "onload", "id"}
        assert any(text in text_of(root) for text in HOSTILE)
        assert all(svg.get("aria-label") or svg.get("aria-hidden") for svg in root.iter("svg"))


@given(st.lists(st.tuples(st.floats(), st.floats()), min_size=1, max_size=12))
def test_any_numbers_can_be_drawn(parsed, rows):
    left, right = zip(*rows, strict=True)
    columns = profile_input(pl.DataFrame({"left": left, "right": right}))[0].columns
    drawn = pairs.pair(values_of(left, right)), comparisons.comparison(compare(*columns))
    for picture in (*drawn, histograms.histogram(summarise(columns[0]))):
        places = [
            value for e in parsed(picture).iter() for key, value in e.attrib.items() if key in ("d", "x", "cx", "cy")
        ]
        assert not re.search("nan|inf", " ".join(places))


def test_a_heat_map_puts_clusters_together_and_links_each_pair(parsed, rng):
    factors = rng.normal(size=(3, 200))
    frame = pl.DataFrame({f"{'abc'[n % 3]}{n}": factors[n % 3] + rng.normal(0, 0.3, 200) for n in range(9)})
    root = parsed(heatmaps.heat_map(tk.correlate(frame).matrix(), lambda row, column: f"/{row}/{column}"))
    order = "".join(label.text[0] for label in root.findall(".//text[@class='tk-end']"))
    assert re.fullmatch(r"(.)\1\1(.)\2\2(.)\3\3", order)
    stops = [frozenset(a.get("href").split("/")[1:]) for a in root.iter("a") if a.get("tabindex") is None]
    assert Counter(stops) == Counter(map(frozenset, combinations(frame.columns, 2)))
    shown = root.find(".//a[@href='/a0/a3']/text").text
    assert float(shown) == pytest.approx(np.corrcoef(frame["a0"], frame["a3"])[0, 1], abs=0.005)


@pytest.mark.parametrize("columns", [2, 3, 12, 40])
def test_each_of_scipys_clusters_is_a_run_in_a_heat_map(rng, columns):
    strengths = np.abs(np.corrcoef(rng.normal(size=(columns, 8))))
    places = np.argsort(heatmaps._clustered(strengths))
    for cluster in to_tree(linkage(1 - strengths[np.triu_indices(columns, 1)], "average"), rd=True)[1]:
        assert np.ptp(places[cluster.pre_order()]) == cluster.count - 1


def test_a_wide_heat_map_keeps_the_strong_columns_and_shows_sign_by_shape(parsed, rng):
    frame = pl.DataFrame({f"noise {n}": rng.normal(size=100) for n in range(150)})
    root = parsed(tk.correlate(frame.with_columns(opposite=-pl.col("noise 140"))).plot())
    labels = [label.text for label in root.findall(".//text[@class='tk-end']")]
    assert len(labels) == 40
    assert abs(labels.index("opposite") - labels.index("noise 140")) == 1
    assert "Left out 111 columns" in text_of(root)
    assert next(g for g in root.iter("g") if g[0].text == "opposite and noise 140: −1")[1].tag == "circle"


def test_a_row_label_goes_last_in_a_heat_map_but_a_true_sum_does_not(parsed, rng):
    a, b = rng.normal(size=(2, 60))
    frame = pl.DataFrame({"person": [f"person {n}" for n in range(60)], "a": a, "b": b, "sum": a + b, "flat": [1] * 60})
    caption = text_of(parsed(tk.correlate(frame).plot()).find(".//figcaption"))
    assert 'in grey: "person".' in caption
    assert "1 column with no defined value" in caption
    assert "no pair" in tk.correlate(frame["a", "flat"]).plot()


def test_a_contingency_table_counts_every_row(parsed, rng):
    left, right = rng.choice(list("abcdefghijklmn"), 900).tolist(), rng.choice(["up", "down"], 900).tolist()
    found, counts = values_of(left, right), Counter(zip(left, right, strict=True))
    assert found.left.levels[-1] == "5 others"
    assert found.counts[0] == tuple(counts[found.left.levels[0], level] for level in found.right.levels)
    assert sum(int(cell.text) for cell in parsed(pairs.pair(found)).findall(".//tbody/tr/td")) == 900


def test_a_strip_plot_has_the_medians_of_all_rows(rng):
    frame = pl.DataFrame({"left": rng.normal(size=5000), "right": rng.choice(["north", "south"], 5000)})
    found = values_of(frame["left"], frame["right"])
    expected = dict(frame.group_by("right").median().iter_rows())
    assert dict(zip(found.right.levels, found.medians, strict=True)) == pytest.approx(expected)
    assert "Strip plot of left by right" in pairs.pair(found)


def test_a_scatter_plot_is_a_fixed_sample_with_the_extremes(parsed, rng):
    numbers = [*rng.normal(size=4999).tolist(), None]
    found = values_of(numbers, [None if n is None else 2 * n for n in numbers])
    assert found == values_of(numbers, [None if n is None else 2 * n for n in numbers])
    assert max(found.points)[0] == max(numbers[:-1])
    root = parsed(pairs.pair(found))
    xs, ys = zip(*((float(dot.get("cx")), float(dot.get("cy"))) for dot in root.iter("circle")), strict=True)
    assert len(xs) <= 1000
    assert np.corrcoef(xs, ys)[0, 1] < -0.9999
    assert "of 4,999 rows. Left out 1 row" in text_of(root)


@pytest.mark.parametrize(
    ("start", "step", "tick"),
    [
        (date(1950, 1, 1), timedelta(800), "1970"),
        (date(2024, 1, 1), timedelta(7), "2024-03"),
        (datetime(2024, 1, 1), timedelta(minutes=5), "01-01 00:00"),
    ],
)
def test_dates_get_ticks_that_suit_their_span(parsed, start, step, tick):
    root = parsed(pairs.pair(values_of(range(20), [start + n * step for n in range(20)])))
    assert tick in [label.text for label in root.iter("text")]


def test_a_pair_needs_columns_that_exist(example_lake):
    with pytest.raises(tk.NotFoundError, match="univ_name"):
        measuring.pair(example_lake._current(), "enrolment.csv", "univ", "univ_name")


@given(st.lists(st.tuples(st.integers(0, 39), st.integers(0, 39)), max_size=70), st.randoms())
def test_any_map_is_stable_and_has_no_box_over_another(parsed, edges, random):
    references = [reference(f"t{tail}.csv", f"t{head}.csv") for tail, head in dict.fromkeys(edges)]
    tables, stacks = [f"t{n}.csv" for n in range(40)], [Stack("t*.csv", ("t1.csv", "t2.csv"), ("id",), 9)]
    drawn = maps.lake_map(references, stacks, tables, lambda table: table)
    assert drawn == maps.lake_map(random.sample(references, len(references)), stacks, tables[::-1], lambda table: table)
    root = parsed(drawn)
    assert {a.get("href") for a in root.iter("a")} == set(tables)
    for svg in root.findall(".//svg[@class='tk-picture tk-map']"):
        boxes = [[float(rect.get(key)) for key in ("x", "y", "width", "height")] for rect in svg.iter("rect")]
        assert all(x + w <= float(svg.get("width")) and y + h <= float(svg.get("height")) for x, y, w, h in boxes)
        for (x, y, w, h), (x2, y2, w2, h2) in combinations(boxes, 2):
            assert x + w <= x2 or x2 + w2 <= x or y + h <= y2 or y2 + h2 <= y


def test_a_huge_map_stays_small_and_says_what_is_cut(parsed):
    references = [reference(f"t{n}.csv", f"key{n % 40}.csv") for n in range(4000)]
    drawn = maps.lake_map(references, [], [f"t{n}.csv" for n in range(6000)])
    assert len(drawn) < 500_000
    for cut in ("and 20 more groups", "92 tables not drawn", "and 40 more joins", "and 1,600 more tables"):
        assert cut in text_of(parsed(drawn))


def test_the_grid_has_each_relation_in_its_cell(example_lake, examples, parsed):
    hits = example_lake.search(examples / "university_report.csv")
    root = parsed(grids.search_grid(hits))
    header = [cell.text for cell in root.findall(".//thead/tr/th")]
    for hit, row in zip(hits, root.findall(".//tbody/tr"), strict=True):
        for match in hit.columns:
            assert f"{match.relation.symbol} {match.relation} {match.right}" in text_of(row[header.index(match.left)])


def test_names_are_marked_in_the_order_written(parsed):
    root = parsed(names.marked_names("annual_tuition_fee_usd", "date of birth"))
    words = [" ".join(text_of(word).split()) for word in root.iter("span") if "tk-word" in word.get("class", "")]
    assert words == ["annual modifier", "tuition modifier", "fee head", "usd unit", "date head", "birth modifier"]


def test_notebooks_show_pictures(example_lake):
    assert 'class="tk-grid"' in example_lake.search("enrolment.csv")._repr_html_()
    assert 'tk-map"' in example_lake.keys()._repr_html_()
    assert 'tk-map"' in example_lake.overview()._repr_html_()
    assert 'class="tk-histogram"' in example_lake.describe("enrolment.csv")._repr_html_()
    assert "tk-word tk-head" in tk.relate("annual fee", "fee")._repr_html_()


def test_an_explanation_draws_its_values_but_keeps_them_out_of_its_data(example_lake):
    sides = ("enrolment.csv", "univ_name"), ("university_rankings.csv", "Name")
    found = example_lake.explain(*sides)
    assert "In both: " in found._repr_html_()
    assert list(found.to_dicts()[0]) == ["left", "right", "relation", "steps", "score", "evidence", "notes"]
    assert records.to_csv(found.to_dicts(), found.row_type).startswith(
        "left,right,relation,steps,score,evidence,notes\n"
    )


def test_styles_reach_nothing_outside_their_scope():
    rules = re.findall(r"([^{}]+)\{", re.sub(r"/\*.*?\*/|\([^()]*\)", "", markup.stylesheet(), flags=re.DOTALL))
    selectors = [part.strip() for rule in rules for part in rule.split(",")]
    assert len(selectors) > 100
    assert all(selector.startswith((".tk", "@media")) for selector in selectors)
