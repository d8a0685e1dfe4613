"""A random table, written in a random ordinary style, reads back the same."""

import csv
import gzip
import io
import random
from datetime import date, timedelta

import polars as pl
import pytest

import tablekin as tk
from tablekin.reading.conversion import typed
from tablekin.reading.inputs import open_input

WORDS = ["Ashenford", "café", '5" pipe', "north, east", "a;b", "two\nlines", "£ shop", "O'Neil", "x|y", "Total Fitness"]
NAMES = ["town", "Unit price", "qty", "Größe", "sold on", "a, b", "ref no.", "Share (%)"]


def number_writer(chance, decimal):
    grouped, sign = chance.random() < 0.5, chance.choice(["-{}", "({})", "{}-"])
    unit = chance.choice(["{}", "{}", "£{}", "{} €", "{}%"])

    def write(value):
        text = f"{abs(value):,.2f}" if grouped else f"{abs(value):.2f}"
        text = unit.format(text.translate(str.maketrans(".,", ",.")) if decimal == "," else text)
        return sign.format(text) if value < 0 else text

    return write


def random_column(chance, kind, rows, decimal):
    """The values, and how to write one."""
    if kind == "number":
        if chance.random() < 0.4:
            return [chance.randint(-50, 10**6) for _ in range(rows)], str
        return [chance.randint(-(10**7), 10**8) / 100 for _ in range(rows)], number_writer(chance, decimal)
    if kind == "date":
        spelling = chance.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"])
        days = [date(2001, 1, 1) + timedelta(chance.randrange(9000)) for _ in range(rows - 1)]
        return [*days, date(2020, 3, 25)], lambda day: day.strftime(spelling)
    if kind == "boolean":
        words = chance.choice([("no", "yes"), ("FALSE", "TRUE"), ("N", "Y")])
        return [chance.random() < 0.5 for _ in range(rows)], words.__getitem__
    if kind == "code":
        return [f"0{chance.randrange(10**5):05}" for _ in range(rows)], str
    return [f"{chance.choice(WORDS)} {chance.choice(WORDS)}" for _ in range(rows)], str


def write_random_table(folder, seed, most_rows):
    chance = random.Random(seed)
    names, rows = chance.sample(NAMES, chance.randint(2, 7)), chance.randint(3, most_rows)
    decimal, mark = chance.choice(".,"), chance.choice(["", "NA", "N/A", "NULL"])
    kinds = {name: chance.choice(["number", "number", "date", "boolean", "code", "text"]) for name in names}
    columns, cells = {}, []
    for name, kind in kinds.items():
        values, write = random_column(chance, kind, rows, decimal)
        if name != names[0]:
            values = [None if chance.random() < 0.1 else value for value in values[:-1]] + values[-1:]
        columns[name] = values
        cells.append([mark if value is None else write(value) for value in values])
    padding = [""] * (len(names) - 1) * chance.randint(0, 1)
    above = chance.choice([[], [], [["Quarterly figures", *padding]], [["Table 2: all depots", *padding], []]])
    below = chance.choice([[], [], [[], ["Source: our own survey", *padding]]])
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=chance.choice(",;\t|"),
        lineterminator=chance.choice(["\n", "\r\n"]),
        quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows([*above, names, *zip(*cells, strict=True), *below])
    data = text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    path = folder / chance.choice(["t.csv", "t.tsv", "t.csv.gz"])
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path, columns, kinds


@pytest.mark.parametrize("seed", range(150))
def test_a_random_table_reads_back_the_same(tmp_path, seed):
    path, columns, kinds = write_random_table(tmp_path, seed, 30)
    table = tk.read(path)
    assert (table.frame.to_dict(as_series=False), table.kinds) == (columns, kinds)


@pytest.mark.parametrize("seed", range(30))
def test_it_reads_back_the_same_in_pieces(tmp_path, small_pieces, seed):
    path, columns, _ = write_random_table(tmp_path, seed, 400)
    assert typed(open_input(path)).frame.to_dict(as_series=False) == columns


def test_late_surprises_in_a_large_file(tmp_path, small_pieces):
    lines = ["item,n", *(f"thing,{n}" for n in range(1000)), "café,0,spare", "Total,499500", "", "Source: stock book"]
    (tmp_path / "t.csv").write_bytes("\n".join(lines).encode("cp1252"))
    raw = open_input(tmp_path / "t.csv")
    assert raw.head.height < 500
    assert pl.concat(raw.pieces()).rows()[-2:] == [("thing", "999", None), ("café", "0", "spare")]
    assert len(raw.notes) == 4


@pytest.mark.parametrize("seed", range(150))
def test_a_mangled_file_gets_a_table_and_never_a_crash(tmp_path, seed):
    chance = random.Random(seed)
    parts = ['"', '"', ",", ",", ";", "\n", "\n", "\r", "\r\n", " ", "\\", "'", "a", "Total", "1", "2020", "#", "é"]
    (tmp_path / "t.csv").write_bytes(("x" + "".join(chance.choices(parts, k=chance.randrange(60)))).encode())
    assert tk.read(tmp_path / "t.csv").frame.width
