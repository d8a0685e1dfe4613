"""One explained search of `fivethirtyeight`, beside Valentine's COMA matching the target with every table."""

import random
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas
from common import data_folder, report
from valentine import valentine_match
from valentine.algorithms import Coma

import tablekin as tk

TARGETS, PAIRS_A_TARGET = 100, 10


def seconds(work, *arguments) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main(data: Path) -> None:
    folder, chance = data / "fivethirtyeight", random.Random(0)
    with tempfile.TemporaryDirectory() as store:
        lake = tk.Lake(folder, store)
        paths = [folder / row.table for row in lake.index() if row.status != "skipped"]
        targets = chance.sample(paths, TARGETS)
        ours = [seconds(lake.search, target.name) for target in targets]

    # COMA runs with its defaults, on frames already in memory, and its time on a sample is scaled to the lake.
    frames = {
        path: pandas.read_csv(path, encoding_errors="replace", on_bad_lines="skip", low_memory=False) for path in paths
    }
    peer = [
        np.mean(
            [
                seconds(valentine_match, [frames[target], frames[other]], Coma())
                for other in chance.sample(paths, PAIRS_A_TARGET)
            ]
        )
        * (len(paths) - 1)
        for target in targets
    ]
    for percentile in (50, 95):
        mine, theirs = np.percentile(ours, percentile), np.percentile(peer, percentile)
        report(
            f"explained search, {percentile}th percentile",
            f"{mine * 1000:.1f} ms ({theirs / mine:,.0f}x)",
            f"COMA {theirs:.1f} s",
        )


if __name__ == "__main__":
    main(data_folder(__doc__))
