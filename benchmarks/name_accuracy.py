"""Names alone (PhrasIS, NameGuess) and matching two tables (GDC, Valentine).

Each set's errors were studied on one half, so the other half is reported too.
"""

import random
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import data_folder, read_rows, report
from sklearn.metrics import f1_score

import tablekin as tk

PHRASIS = {"equivalent": "EQUI", "narrower": "FORW", "broader": "BACK"}


def is_held_out(key: str) -> bool:
    return zlib.crc32(key.encode()) % 2 == 1


def both(measure, held_out, form: str = ".3f") -> str:
    held_out = np.array(held_out)
    return f"{measure(np.ones_like(held_out)):{form}}; held out {measure(held_out):{form}}"


def bare_rule(left: str, right: str) -> str:
    """The last word is the head, and more modifiers are narrower."""
    lefts, rights = left.lower().split(), right.lower().split()
    if lefts[-1] != rights[-1]:
        return "other"
    lefts, rights = set(lefts), set(rights)
    return "EQUI" if lefts == rights else "FORW" if lefts > rights else "BACK" if lefts < rights else "other"


def phrasis(data: Path) -> None:
    rows = [row for row in read_rows(data / "names/phrasis.csv") if row["label"] != "UNR"]
    truth = np.array([row["label"] for row in rows])
    ours = np.array([PHRASIS.get(tk.relate(row["left"], row["right"]).relation, "other") for row in rows])
    bare = np.array([bare_rule(row["left"], row["right"]) for row in rows])
    held_out = [is_held_out(min(row["left"], row["right"])) for row in rows]

    def score(answers):
        return both(
            lambda some: f1_score(truth[some], answers[some], labels=[*PHRASIS.values()], average="macro"), held_out
        )

    report("PhrasIS, macro F1", score(ours), f"the bare rule {score(bare)}")


def nameguess(data: Path) -> None:
    rows, chance, by_table = read_rows(data / "names/nameguess.csv"), random.Random(0), defaultdict(set)
    for row in rows:
        by_table[row["table"]].add(row["expanded"].lower())
    rows = [row for row in rows if len(by_table[row["table"]]) > 1]
    others = [chance.choice(sorted(by_table[row["table"]] - {row["expanded"].lower()})) for row in rows]
    for label, names in (("its expansion", [row["expanded"] for row in rows]), ("another column's", others)):
        same = np.array(
            [tk.relate(r["abbreviated"], name).relation == "equivalent" for r, name in zip(rows, names, strict=True)]
        )
        shares = both(lambda some, same=same: same[some].mean(), [is_held_out(row["table"]) for row in rows], ".1%")
        report(f"NameGuess, equivalent to {label}", shares, "")


def reciprocal_ranks(truth_file: Path, left_folder: Path, right_folder: Path) -> dict[str, float]:
    """For each left table, the mean reciprocal rank of the first right match, over columns that have one."""
    truth = defaultdict(lambda: defaultdict(set))
    for row in read_rows(truth_file):
        truth[row["left_table"], row["right_table"]][row["left_column"].strip()].add(row["right_column"].strip())
    means = {}
    for (left, right), wanted in sorted(truth.items()):
        ranked = defaultdict(list)
        for match in tk.match(left_folder / left, right_folder / right, k=20):
            ranked[match.left].append(match.right in wanted.get(match.left, ()))
        means[left] = np.mean([1 / (ranked[name].index(True) + 1) if any(ranked[name]) else 0 for name in wanted])
    return means


def matching(data: Path) -> None:
    gdc = np.array([*reciprocal_ranks(data / "gdc/truth.csv", data / "gdc/queries", data / "gdc/lake").values()])
    held_out = np.arange(len(gdc)) % 2 == 1
    report("GDC, MRR", both(lambda some: gdc[some].mean(), held_out), "published: Magneto 0.731 untrained")
    valentine = reciprocal_ranks(data / "valentine/truth.csv", data / "valentine/lake", data / "valentine/lake")
    report("Valentine, MRR", f"{np.mean([*valentine.values()]):.3f}", "")


if __name__ == "__main__":
    for benchmark in (phrasis, nameguess, matching):
        benchmark(data_folder(__doc__))
