"""Grow lakes of varied tables from the corpus. Each lake is a subfolder of the next larger, and all is seeded."""

import csv
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from common import read_rows

SIZES = (1_000, 10_000, 100_000)
TABLES_A_FOLDER = 250
# Every 50th table has two planted relatives: one to stack with it, and one to join with it.
PLANTED_EVERY, STACKS, JOINS = 50, 1, 2
# In each thousand, so that all lakes have the same mix.
TALL, TALL_ROWS, WIDE, WIDE_COLUMNS = 510, 100_000, 520, 1_000
DELIMITERS = {"comma": ",", "tab": "\t", "semicolon": ";", "pipe": "|"}
RENAMINGS = (str.upper, str.lower, lambda name: re.sub(r"(?<=\w)[aeiou]", "", name), "{} total".format, "src_{}".format)
Grid = list[list[str]]


def lake_folder(root: Path, size: int) -> Path:
    return root.joinpath(*(str(each) for each in reversed(SIZES) if each >= size))


def table_folder(root: Path, number: int) -> Path:
    return lake_folder(root, min(size for size in SIZES if number < size)) / f"set{number // TABLES_A_FOLDER:03}"


def table_name(root: Path, size: int, number: int) -> str:
    (path,) = table_folder(root, number).glob(f"*_{number:06}.csv")
    return path.relative_to(lake_folder(root, size)).as_posix()


def _family(number: int) -> int:
    """The table whose source and columns a planted relative shares. Any other table is its own family."""
    return number - number % PLANTED_EVERY if number % PLANTED_EVERY <= JOINS else number


def _altered(cells: Sequence[str], chance: random.Random) -> list[str]:
    """Numbers in another unit, and text with a mark that no other table has."""
    factor, mark = chance.uniform(0.5, 20), "".join(chance.choices("bcdfghklmnprstvz", k=4))
    return [
        f"{float(cell) * factor:.2f}" if re.fullmatch(r"-?\d+(\.\d+)?", cell) else cell and f"{cell} {mark}"
        for cell in cells
    ]


def _columns(grid: Grid, number: int) -> Grid:
    """The columns of a table, each led by its name."""
    shared, own = random.Random(f"family {_family(number)}"), random.Random(number)
    (header, *rows), role = grid, number - _family(number)
    picked = sorted(shared.sample(range(len(header)), min(len(header), shared.randint(3, 12))))
    height = min(int(shared.lognormvariate(3.5, 0.9)) + 8, len(rows))
    start = shared.randint(0, len(rows) - height) + (height // 2 if role == STACKS else 0)
    rows = rows[start : start + height]
    if role == JOINS:
        key = max(picked, key=lambda column: len({row[column] for row in rows if "." not in row[column]}))
        picked = [key, *[column for column in range(len(header)) if column not in picked][:4]]
    if number % 1000 == TALL:
        picked, rows = picked[:4], own.choices(grid[1:], k=TALL_ROWS)
    if number % 1000 == WIDE:
        picked, rows = own.choices(picked, k=WIDE_COLUMNS), rows[:30]
    columns = []
    for position, column in enumerate(picked):
        name, cells = header[column], [row[column] for row in rows]
        if number % 1000 == WIDE:
            name, cells = f"{name} {position}", _altered(cells, own)
        elif own.random() < 0.15 and number % PLANTED_EVERY > JOINS and len(rows) < TALL_ROWS:
            cells = _altered(cells, own)
        columns.append([own.choice(RENAMINGS)(name) if own.random() < 0.25 else name, *cells])
    if number % 1000 == TALL:
        columns.append(["record", *(f"R{number}-{row}" for row in range(TALL_ROWS))])
    return columns


def _grids(corpus: Path, sources: Sequence[dict[str, str]]) -> Iterator[Grid]:
    for source in sources:
        with (corpus / source["file"]).open(encoding=source["encoding"], errors="replace", newline="") as file:
            header, *rows = csv.reader(file, delimiter=DELIMITERS[source["delimiter"]])
        yield [header, *((row + [""] * len(header))[: len(header)] for row in rows)]


def grow(corpus: Path, root: Path, size: int) -> None:
    """Write the tables that the lake of `size` lacks."""
    csv.field_size_limit(2**30)
    sources = [row for row in read_rows(corpus / "MANIFEST.csv") if int(row["kept_rows"]) >= 10]
    by_source = defaultdict(list)
    for number in range(max((s for s in SIZES if (root / f"grown-{s}").exists()), default=0), size):
        by_source[random.Random(f"source {_family(number)}").randrange(len(sources))].append(number)
    wanted = [sources[position] for position in by_source]
    for source, grid, numbers in zip(wanted, _grids(corpus, wanted), by_source.values(), strict=True):
        title = Path(source["file"]).stem.rpartition("__")[2][:60]
        for number in numbers:
            (folder := table_folder(root, number)).mkdir(parents=True, exist_ok=True)
            with (folder / f"{title}_{number:06}.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows(zip(*_columns(grid, number), strict=True))
    (root / f"grown-{size}").touch()
