import polars as pl
import pytest

import tablekin as tk

BODY = "Ash,10,1.5\nBeech,20,2.5\nCedar,40,4.0\n"
ROWS = [("Ash", 10, 1.5), ("Beech", 20, 2.5), ("Cedar", 40, 4.0)]
NAMES = ["town", "shops", "area"]
TABLE = "town,shops,area\n" + BODY


@pytest.mark.parametrize(
    "above",
    [
        "Shops by town\n",
        "\n\nShops by town,,\n,,\n",
        "# exported, with commas, of its own\n# and more\n",
        "Author:,Ann\nDate:,2024-01-02\n",
        "Report,Shops\n\n",
        "Report,,2024-01-02\n",
        "Shops by town,Unnamed: 1,Unnamed: 2\n",
        "Printed on Monday, 3 March, by Ann, in Leeds\n",
        "".join(f"Line {n} of a long preface\n" for n in range(50)),
    ],
)
@pytest.mark.parametrize(
    "below",
    ["", "Total,70,8\n", ",70,8.0\n", "\nSource: a survey\n", "Grand total,70,\n,,\nFigures are not yet final,,\n"],
)
def test_the_table_is_found_between_titles_and_footers(read_text, above, below):
    table = read_text(above + TABLE + below)
    assert (table.frame.columns, table.frame.rows()) == (NAMES, ROWS)
    assert table.layout.header_row == above.count("\n") + 1
    assert len(table.notes) >= 1 + bool(below)


@pytest.mark.parametrize(
    "last", ["Total Fitness,12,3.5", "Total,71,9.9", "Dale,70,8.0", "Dale,,", "\nDale,,", ",5,0.5", "Notes Corner,,"]
)
def test_a_row_that_only_looks_like_a_footer_is_kept(read_text, last):
    assert read_text(f"{TABLE}{last}\n").frame.height == 4


def test_subtotals_go_with_their_grand_total(read_text):
    text = "town,sales\na,1.5\nb,2.5\nNorth total,4\nTotal Fitness,9\nd,1\nSouth total,10\nGrand total,14\n"
    assert read_text(text).frame["town"].to_list() == ["a", "b", "Total Fitness", "d"]


def test_total_as_a_category_of_a_long_table_is_kept(read_text):
    text = "year,sex,n\n" + "".join(f"{year},f,2\n{year},m,3\n{year},Total,5\n" for year in (2020, 2021))
    assert read_text(text).frame.height == 6


def test_a_total_with_decimal_commas_is_found(read_text):
    assert read_text("Ort;Wert\na;1.000,50\nb;2,25\nSumme;1.002,75\n").frame["Wert"].to_list() == [1000.5, 2.25]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("town,2019,2020\n", ["town", "2019", "2020"]),
        (",shops,area\n", ["column_1", "shops", "area"]),
        ("#,shops,area\n", ["#", "shops", "area"]),
        ("0,1,2\n", ["0", "1", "2"]),
        ("town,2020-01-01,2020-02-01\n", ["town", "2020-01-01", "2020-02-01"]),
        ("shops,area\n", ["column_1", "shops", "area"]),
        ("town,Size,\n,shops,area\n", ["town", "Size shops", "Size area"]),
        ("town,Sales,\n,2019,2020\n", ["town", "Sales 2019", "Sales 2020"]),
        ("town,shops,area\n,(count),(km²)\n", ["town", "shops (count)", "area (km²)"]),
        ("town,shops,area\n,-,km²\n", ["town", "shops", "area km²"]),
        ("", ["column_1", "column_2", "column_3"]),
        ("Shops in the three towns\n\n", ["column_1", "column_2", "column_3"]),
        ("town,shops,area\nname,count,km2\n", ["town name", "shops count", "area km2"]),
        ("town,shops,area\n----,-----,----\n", NAMES),
        ("sep=,\ntown,shops,area\n", NAMES),
    ],
)
def test_headers_of_every_shape(read_text, header, names):
    frame = read_text(header + BODY).frame
    assert (frame.columns, frame.rows()) == (names, ROWS)


@pytest.mark.parametrize(
    "text",
    [
        "name,city\nAnn,Leeds\nBob,York\n",
        ",city\nAnn,Leeds\nBob,York\n",
        "name,city\nAnn,\nBob,York\n",
        "name,age\nAnn,unknown\nBob,41\n",
        "name\nAnn\nBob\n",
        "colour,uses\n#ff0000,3\n#00ff00,4\n",
        "x^2,y\n1,2\n4,3\n",
    ],
)
def test_a_clean_files_first_row_is_its_header(read_text, text):
    table = read_text(text)
    assert (table.layout.header_row, table.frame.height) == (1, 2)


def test_blank_margins_and_repeated_headers_are_left_out(read_text):
    lines = [f",{line}," for line in (TABLE + ' ,"",\n' + TABLE).splitlines()]
    table = read_text("\n".join(lines))
    assert (table.frame.columns, table.frame.rows()) == (NAMES, ROWS * 2)
    assert "repeating the header" in table.notes[0]


@pytest.mark.parametrize(
    ("text", "values"),
    [("Wert\n1,5\n2,25\n", [1.5, 2.25]), ("city\nIthaca, NY\nTroy, NY\n", ["Ithaca, NY", "Troy, NY"])],
)
def test_commas_in_a_single_column_are_not_separators(read_text, text, values):
    assert read_text(text).frame.to_dict(as_series=False) == {text.split()[0]: values}


@pytest.mark.parametrize(
    ("line", "cell"),
    [
        ('1,"say \\"hi\\", twice",x', 'say "hi", twice'),
        ('1,"say "hi" twice",x', 'say "hi" twice'),
        ('1, "one, two", x', "one, two"),
        ('1,"never closed,x', '"never closed'),
        ('1,"Big" Jim,x', '"Big" Jim'),
    ],
)
def test_odd_quotes_swallow_nothing(read_text, line, cell):
    assert read_text(f'id,text,tag\n{line}\n2,"plain",y\n').frame.rows() == [(1, cell, "x"), (2, "plain", "y")]


def test_single_quotes(read_text):
    assert read_text("'id','text'\n1,'a, b'\n2,'it''s'\n").frame.rows() == [(1, "a, b"), (2, "it's")]


@pytest.mark.parametrize(
    "below",
    [
        "Total,70,8\nAverage,23.3,2.67\n",
        "Total:,70,8\n1 With kiosks\n2 Estimated\n",
        "\n1,Includes kiosks and market stalls\n",
        "\nPrinted,2024-01-02\n",
        "Counted by the finance team in early March\n",
    ],
)
def test_means_and_unmarked_footnotes_are_left_out(read_text, below):
    assert read_text(TABLE + below).frame.rows() == ROWS


def test_a_short_table_is_not_the_title_of_the_next(read_text):
    assert read_text("name,score\nAnn,1\nBob,2\n\npet,age\nCy,4\nDi,5\nEd,7\nFo,9\n").frame.row(0) == ("Ann", "1")


def test_numbers_lined_up_with_spaces(read_text):
    assert read_text("  x   y\r\n1.5   2 \r\n3.5  14\r\n").frame.to_dict(as_series=False) == {
        "x": [1.5, 3.5],
        "y": [2, 14],
    }
    assert read_text("net sales\n1 250\n12 400\n").frame["net sales"].to_list() == [1250, 12400]


def test_codes_that_a_spreadsheet_would_spoil(read_text):
    assert read_text('zip,phone\n="00123",+447700900123\n').frame.rows() == [("00123", "+447700900123")]


def test_a_comma_in_the_title_does_not_make_decimal_commas_separators(tmp_path):
    rows = "".join(f"0100{n};Town {n};10{n},5\n" for n in range(8))
    (tmp_path / "t.csv").write_text(f"Towns of the region, 2024\n\ncode;town;area\n{rows}")
    frame = tk.read(tmp_path / "t.csv").frame
    assert (frame.columns, frame.row(1)) == (["code", "town", "area"], ("01001", "Town 1", 101.5))


def test_a_whole_total_of_decimal_commas_is_left_out(tmp_path):
    (tmp_path / "t.csv").write_text("Ort;Betrag\nAue;10,5\nBonn;20,25\nCelle;30,25\nDorf;4,0\nSumme;65\n")
    assert tk.read(tmp_path / "t.csv").frame["Betrag"].to_list() == [10.5, 20.25, 30.25, 4.0]


def test_a_name_that_looks_like_a_pattern_is_a_name(tmp_path):
    frame = pl.DataFrame({"^P.*$": range(12), "^a.*$": list("xyz") * 4, "^b$": [n * 1.5 for n in range(12)]})
    frame.write_parquet(tmp_path / "t.parquet")
    assert tk.read(tmp_path / "t.parquet").frame.rows() == frame.rows()
    assert [(row.left, row.right) for row in tk.correlate(frame)] == [("^P.*$", "^b$")]


@pytest.mark.parametrize("mark", ",.")
def test_thousands_of_dollars_stay_whole_among_decimal_commas(tmp_path, mark):
    (tmp_path / "t.csv").write_text(f"school;fees;index\nAsh;$55{mark}084;48,7\nElm;$53{mark}822;69,7\n")
    assert tk.read(tmp_path / "t.csv").frame.row(0) == ("Ash", 55084, 48.7)
