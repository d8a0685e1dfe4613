import csv
import io
import random
from itertools import accumulate

import pytest

import tablekin as tk
from tablekin.reading.quoting import end_of_records

ROWS = [("Café Nord", 12), ("Porter’s £ shop", 7), ("Plain", 3)]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_usual_spelling_of_a_file_reads_the_same(tmp_path, separator, encoding, line_end):
    text = "".join(f"{a}{separator}{b}{line_end}" for a, b in [("shop", "staff"), *ROWS])
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    frame = tk.read(tmp_path / "t.csv").frame
    assert (frame.columns, frame.rows()) == (["shop", "staff"], ROWS)


def test_stray_quotes_and_overlong_rows_lose_nothing(tmp_path):
    (tmp_path / "t.csv").write_text('part,size\npipe,5" wide\nvalve,6" wide\nelbow,bent,spare\n')
    rows = tk.read(tmp_path / "t.csv").frame.rows()
    assert rows == [("pipe", '5" wide', None), ("valve", '6" wide', None), ("elbow", "bent", "spare")]


def test_made_up_names_never_collide_with_real_ones(tmp_path):
    (tmp_path / "t.csv").write_text("a,a,a_2,,column_4\n1,2,3,4,5\n")
    frame = tk.read(tmp_path / "t.csv").frame
    assert (frame["a"][0], frame["a_2"][0], frame["column_4"][0], frame.width) == (1, 3, 5, 5)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("t.csv", b"", "empty"),
        ("t.csv", b"\x89PNG\0\0\0\x01\x02", "binary"),
        ("t.parquet", b"no", "damaged"),
        ("t.txt", b"These files came from the survey, and they are not final yet.\n", "prose"),
        ("t.csv", b"<!DOCTYPE html>\n<title>Not found</title>", "web page"),
    ],
)
def test_an_unreadable_file_gives_its_reason(tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(tk.ReadError, match=reason):
        tk.read(tmp_path / name)


def test_a_piece_ends_after_its_last_whole_record():
    chance = random.Random(0)
    for _ in range(200):
        cells = ["plain", 'say "hi"', "two\nlines", 'a,b\n\n"c', ""]
        records = []
        for _ in range(chance.randint(1, 6)):
            csv.writer(line := io.StringIO(), lineterminator="\n").writerow(chance.choices(cells, k=3))
            records.append(line.getvalue())
        text, ends = "".join(records), [0, *accumulate(map(len, records))]
        cut = chance.choice([at + 1 for at, char in enumerate(text) if char == "\n"])
        assert end_of_records(text[:cut], ",") == max(end for end in ends if end <= cut)
