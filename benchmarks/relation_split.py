"""Set a third of `relations.csv` aside by family of tables, without looking at its labels."""

import random
import re
from collections import Counter
from collections.abc import Callable
from math import exp
from pathlib import Path

from common import read_rows

from tablekin.learning.labels import read_labels
from tablekin.relations.corrections import Label

MOVES = 60_000


def family_finder(data: Path) -> Callable[[str], str]:
    """Related tables share a family: by the corpus's manifest, by Spider's database, or by SANTOS's file stem."""
    listed = {f"corpus/{row['file']}": row["family"] for row in read_rows(data / "corpus/MANIFEST.csv")}

    def family(table: str) -> str:
        if table.startswith("spider/"):
            return table.rpartition("/")[0]
        return listed.get(table) or re.sub(r"(_[ab])?\.csv$|[^a-z]", "", table.lower())[:24]

    return family


def held_out_families(data: Path) -> set[str]:
    """Families that hold a third of the pairs, annealed so that few pairs have one table on each side."""
    family = family_finder(data)
    pairs = [(family(row["left_table"]), family(row["right_table"])) for row in read_rows(data / "relations.csv")]
    names, chance, held = sorted({name for pair in pairs for name in pair}), random.Random(0), set()
    touching = {name: [pair for pair in pairs if name in pair] for name in names}

    def sides(some: list[tuple[str, str]]) -> Counter[int]:
        return Counter((left in held) + (right in held) for left, right in some)

    def cost(counts: Counter[int]) -> float:
        return counts[1] + (counts[2] - len(pairs) / 3) ** 2 / 100

    counts = sides(pairs)
    for move in range(MOVES):
        name = chance.choice(names)
        before = sides(touching[name])
        held ^= {name}
        moved = counts - before + sides(touching[name])
        if chance.random() < exp(min((cost(counts) - cost(moved)) / (1.5 * (1 - move / MOVES)), 0)):
            counts = moved
        else:
            held ^= {name}
    return held


def split(data: Path) -> tuple[list[Label], list[Label]]:
    """The pairs to learn from and those to report on. A pair with a table on each side is in neither."""
    family, held = family_finder(data), held_out_families(data)
    by_side: dict[int, list[Label]] = {0: [], 1: [], 2: []}
    for label in read_labels([data / "relations.csv"]):
        by_side[sum(family(side.table) in held for side in (label.left, label.right))].append(label)
    return by_side[0], by_side[2]
