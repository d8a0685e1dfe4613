"""Cut real tables into renamed pieces, hide them among the rest of `corpus`, and assemble each again.

Tables are drawn at random, at most one from a family, from those with a key of up to three columns. The first 50 are
reported; the next 50 are for development. Each is cut into 2 or 3 runs of rows and 2 or 3 groups of columns, which
share only the key. A piece gets a meaningless file name, another column order and its own spelling of every header.
The table itself leaves the lake, but its relatives stay, and every cell taken from them that is not the table's own
counts as wrong. The five rows of a target count for nothing.
"""

import argparse
import random
import re
import shutil
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice
from pathlib import Path

import polars as pl
from common import read_rows, report

import tablekin as tk
from tablekin.reading.inputs import open_input

TABLES, TARGET_ROWS, KEY_SEARCH = 50, 5, 8
SHORTENED, REWORDED = 0.25, 0.5
SYNONYMS = {"country": "nation", "year": "yr", "number": "no", "total": "overall", "city": "town", "sex": "gender"}
SYNONYMS |= {"type": "kind", "id": "identifier", "percent": "pct", "average": "mean", "price": "cost", "name": "nm"}
STYLES = [
    "_".join,
    lambda words: " ".join(words).title(),
    lambda words: "_".join(words).upper(),
    lambda words: words[0] + "".join(word.title() for word in words[1:]),
    ".".join,
]


@dataclass
class Case:
    file: str
    cells: pl.DataFrame  # as written
    values: pl.DataFrame
    key: tuple[str, ...]
    has_relatives: bool


def key_of(frame: pl.DataFrame) -> tuple[str, ...] | None:
    labels = [c.name for c in frame[:, :KEY_SEARCH] if not c.dtype.is_float() and not c.has_nulls()]
    keys = (key for size in (1, 2, 3) for key in combinations(labels, size))
    return next((key for key in keys if frame.select(key).n_unique() == frame.height), None)


def draw(corpus: Path) -> Iterator[Case]:
    families: dict[str, list[str]] = {}
    for row in read_rows(corpus / "MANIFEST.csv"):
        families.setdefault(row["family"], []).append(row["file"])
    chance = random.Random(0)
    for family in chance.sample(sorted(families), len(families)):
        file = chance.choice(families[family])
        values = tk.read(corpus / file).frame
        # Row numbers that an export added are no part of the table.
        if "rownames" in values.columns and values["rownames"].dtype.is_integer():
            values = values.drop("rownames")
        if (key := key_of(values)) and values.width >= len(key) + 2:
            cells = pl.concat(open_input(corpus / file).pieces()).select(values.columns)
            yield Case(file, cells, values, key, len(families[family]) > 1)


def renamed(names: list[str], chance: random.Random) -> list[str]:
    """One style for all. Some words give way to synonyms, and a quarter of the names have their longest word cut."""
    style, spelled = chance.choice(STYLES), []
    for name in names:
        words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [name]
        words = [SYNONYMS.get(word, word) if chance.random() < REWORDED else word for word in words]
        longest = max(words, key=len)
        if chance.random() < SHORTENED and len(longest) > 5 and longest.isalpha():
            short = chance.choice([longest[:4], longest[0] + re.sub("[aeiou]", "", longest[1:])])
            words[words.index(longest)] = short
        spelled.append(style(words))
    return spelled if len(set(spelled)) == len(names) else names


def pieces(case: Case) -> Iterator[pl.DataFrame]:
    chance = random.Random(case.file)
    rows, rest = list(range(case.cells.height)), [name for name in case.cells.columns if name not in case.key]
    if chance.random() < 0.5:
        chance.shuffle(rows)
    runs, groups, regroups = chance.randint(2, 3), min(chance.randint(2, 3), len(rest)), chance.random() < 0.3
    for run in range(runs):
        if regroups or not run:
            chance.shuffle(rest)
        for group in range(groups):
            names = [*case.key, *rest[group::groups]]
            chance.shuffle(names)
            piece = case.cells[rows[run * len(rows) // runs : (run + 1) * len(rows) // runs], names]
            yield piece.rename(dict(zip(names, renamed(names, chance), strict=True)))


def hide(corpus: Path, lake: Path, cases: list[Case]) -> None:
    if not lake.exists():
        shutil.copytree(corpus, lake, ignore=shutil.ignore_patterns("MANIFEST.csv"))
    for case in cases:
        if (lake / case.file).exists():
            for number, piece in enumerate(pieces(case)):
                piece.write_csv(lake / f"{random.Random(f'{case.file}{number}').getrandbits(40):013}.csv")
            (lake / case.file).unlink()


def comparable(value: object) -> object:
    try:
        return None if value is None else float(str(value))
    except ValueError:
        return str(value)


def score(case: Case, result: pl.DataFrame, given: int) -> tuple[int, int, int, int]:
    """The cells to restore, those restored, those that are wrong, and those of them in rows with another key."""
    at = [case.values.columns.index(name) for name in case.key]
    truth, made = ([tuple(map(comparable, row)) for row in frame.iter_rows()] for frame in (case.values, result))
    waiting = {tuple(row[i] for i in at): row for row in truth}
    own_keys, foreign = set(waiting), 0
    for row in made[:given]:
        waiting.pop(tuple(row[i] for i in at), None)
    wanted, restored, wrong = sum(cell is not None for row in waiting.values() for cell in row), 0, 0
    for row in made[given:]:
        true = waiting.pop(tuple(row[i] for i in at), [None] * len(row))
        right = sum(cell is not None and cell == other for cell, other in zip(row, true, strict=True))
        restored, wrong = restored + right, wrong + sum(cell is not None for cell in row) - right
        foreign += 0 if tuple(row[i] for i in at) in own_keys else sum(cell is not None for cell in row)
    return wanted, restored, wrong, foreign


def target_of(case: Case, given: int) -> pl.DataFrame | list[str]:
    rows = random.Random(case.file).sample(range(case.values.height), given)
    return case.values[rows] if given else case.values.columns


def summarise(what: str, scores: list[tuple[int, int, int, int]]) -> None:
    wanted, restored, wrong, foreign = map(sum, zip(*scores, strict=True))
    by_table = [(r / n, w / max(r + w, 1)) for n, r, w, _ in scores]
    means = [statistics.mean(shares) for shares in zip(*by_table, strict=True)]
    good = sum(r >= 0.9 and w < 0.01 for r, w in by_table)
    report(
        f"{what} ({len(scores)} tables)",
        f"{restored / wanted:.1%} restored, {wrong / max(restored + wrong, 1):.2%} wrong",
        f"mean by table {means[0]:.1%}, {means[1]:.2%}; {good} tables with 90% and under 1%",
    )
    report(
        "    counting only rows with a key of the table",
        f"{1 - restored / max(restored + wrong - foreign, 1):.2%} wrong",
        "",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of benchmark data; docs/benchmarks.md lists its sets")
    parser.add_argument("work", type=Path, help="a folder for the lake and its index, which a second run uses again")
    parser.add_argument("--development", action="store_true", help="score the 50 development tables, one by one")
    arguments = parser.parse_args()
    cases = list(islice(draw(arguments.data / "corpus"), 2 * TABLES))
    hide(arguments.data / "corpus", arguments.work / "lake", cases)
    lake = tk.Lake(arguments.work / "lake", arguments.work / "store")
    lake.index()
    cases = cases[TABLES:] if arguments.development else cases[:TABLES]
    for what, given in (("Target of five rows", TARGET_ROWS), ("Target of names only", 0)):
        scores, start = [], time.process_time()
        for case in cases:
            scores.append(score(case, lake.assemble(target_of(case, given)).frame, given))
            if arguments.development:
                print(case.file, *scores[-1], flush=True)
        summarise(what, scores)
        summarise(
            "  with no relative in the lake", [s for s, c in zip(scores, cases, strict=True) if not c.has_relatives]
        )
        report("  CPU time for a table", f"{(time.process_time() - start) / len(cases):.2f} s", "")


if __name__ == "__main__":
    main()
