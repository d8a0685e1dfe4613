"""What a budget buys: pairs found in a tenth of the time, punctuality, the intervals' coverage, and the names' part.

The tables are made in the scratch folder, where the exact answers are kept for the next run.
"""

import argparse
import json
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import polars as pl
from common import report
from orders import write_orders

import tablekin as tk

STRONG = 0.9


class NoNames:
    """The same low chance for every pair, with ties broken at random."""

    def probabilities(self, schema: Any, pairs: Any, method: Any) -> Any:
        return 0.1 + np.random.default_rng(len(pairs)).random(len(pairs)) / 1000


def orders(folder: Path, rows: int, group_rows: int, seed: int) -> Path:
    if not (path := folder / f"orders-{rows}-{group_rows}-{seed}.parquet").exists():
        write_orders(path, rows, group_rows, seed)
    return path


def strong_pairs(found: tk.Correlations) -> set[tuple[str, str, str]]:
    return {(row.table, row.left, row.right) for row in found if row.significant and (row.strength or 0) >= STRONG}


def exact(folder: Path, data: Path, method: str) -> dict[str, Any]:
    if not (kept := folder / f"{data.name}.{method}.json").exists():
        wall, cpu = time.monotonic(), time.process_time()
        found = tk.correlate(data, method, STRONG)
        answer: dict[str, Any] = {"wall": time.monotonic() - wall, "cpu": time.process_time() - cpu}
        answer["strong"] = sorted(strong_pairs(found))
        if data.is_file():
            answer["values"] = dict(zip(found.matrix().columns, found.matrix().to_dicts(), strict=True))
        kept.write_text(json.dumps(answer))
    answer = json.loads(kept.read_text())
    return answer | {"strong": set(map(tuple, answer["strong"]))}


def timed(*given: Any, names: bool = True, **options: Any) -> tuple[tk.Correlations, float]:
    with nullcontext() if names else patch("tablekin.correlating._predictor", lambda model: NoNames()):
        started = time.monotonic()
        found = tk.correlate(*given, **options)
        seconds = time.monotonic() - started
    time.sleep(min(seconds / 4, 2))  # for the step that was under way to end
    return found, seconds


def score(found: tk.Correlations, truth: set[Any]) -> str:
    claimed = strong_pairs(found)
    return f"{len(claimed & truth)} of {len(truth)}, {len(claimed - truth)} false"


def tenth(folder: Path, path: Path) -> None:
    for method in ("spearman", "theil"):
        truth = exact(folder, path, method)
        found, seconds = timed(path, method, STRONG, budget=truth["wall"] / 10)
        report(f"{method} in a tenth of {truth['wall']:.0f} s", score(found, truth["strong"]), f"took {seconds:.1f} s")


def punctuality(inputs: dict[str, Any]) -> None:
    for name, data in inputs.items():
        times = [
            (budget, timed(data, method, budget=budget)[1])
            for method, budget in [("auto", 0.1), ("theil", 0.5), ("spearman", 1), ("theil", 3)]
        ]
        report(f"budget kept, {name}", ", ".join(f"{took:.2f} of {budget}" for budget, took in times), "")


def coverage(folder: Path, paths: dict[str, Path], truths: Path) -> None:
    for method in ("pearson", "spearman", "theil", "eta"):
        values = exact(folder, truths, method)["values"]
        for name, path in paths.items():
            runs = (timed(path, method, 0, budget=budget)[0] for budget in (0.8, 2))
            rows = [row for found in runs for row in found if row.status == "estimated"]
            held = [row.low <= values[row.left][row.right] <= row.high for row in rows]
            strong = [holds for holds, row in zip(held, rows, strict=True) if abs(values[row.left][row.right]) > 0.3]
            shares = (f"{np.mean(each):.1%} of {len(each):,}" if each else "none" for each in (held, strong))
            report(f"intervals that hold, {method}, {name}", next(shares), f"above 0.3: {next(shares)}")


def wide_table(folder: Path, lake: Path) -> Path:
    """A lake's widest tables side by side, with their rows repeated at random to make 50,000."""
    if not (path := folder / f"wide-{lake.name}.parquet").exists():
        random, columns = np.random.default_rng(0), dict[str, pl.Series]()
        for frame in sorted(_frames(lake), key=lambda frame: -frame.width):
            if len(columns) < 400 and frame.height > 100 and not columns.keys() & set(frame.columns):
                columns |= frame[random.integers(0, frame.height, 50_000), :40].to_dict()
        pl.DataFrame(columns).write_parquet(path)
    return path


def _frames(lake: Path) -> Iterator[pl.DataFrame]:
    for path in sorted(lake.rglob("*.csv"))[::4]:
        try:
            yield tk.read(path).frame
        except tk.TablekinError:
            continue


def names(folder: Path, data: Path, method: str, limits: list[dict[str, float]]) -> None:
    truth = exact(folder, data, method)
    for limit in limits:
        limit = {"budget": round(limit["share"] * truth["wall"], 2)} if "share" in limit else limit
        with_names, without = (timed(data, method, STRONG, names=names, **limit)[0] for names in (True, False))
        report(
            f"{data.name}, {method}, {limit}",
            score(with_names, truth["strong"]),
            f"no names: {score(without, truth['strong'])}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="a folder with 4 GB of room")
    parser.add_argument("lake", type=Path, help="a folder of CSV files that the predictor was not trained on")
    parser.add_argument("--only", choices=["tenth", "punctuality", "coverage", "names"], action="append")
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--seed", type=int, default=2)
    given = parser.parse_args()
    folder, lake, parts = given.scratch, given.lake, given.only or ["tenth", "punctuality", "coverage", "names"]
    large, small = orders(folder, given.rows, 1_000_000, given.seed), orders(folder, 1_000_000, 25_000, given.seed + 1)
    if not (text := small.with_suffix(".csv")).exists():
        pl.scan_parquet(small).sink_csv(text)
    tk.correlate(pl.DataFrame({"a": range(20), "b": range(20)}), max_pairs=1)  # imports are not timed
    if "tenth" in parts:
        tenth(folder, large)
    if "punctuality" in parts:
        punctuality({"Parquet": large, "CSV": text, "frame": pl.read_parquet(small), "lake": lake})
    if "coverage" in parts:
        coverage(folder, {"sorted Parquet": small, "sorted CSV": text}, small)
        with patch("tablekin.reading.sampling.LEAST_SECONDS_A_CELL", 1):
            coverage(folder, {"sorted Parquet in stretches": small}, small)
    if "names" in parts:
        shares = [{"share": 0.1}, {"share": 0.25}]
        names(folder, small, "spearman", [{"share": 0.25}, {"max_pairs": 90}])
        names(folder, wide_table(folder, lake), "spearman", [*shares, {"max_pairs": 500}])
        names(folder, lake, "spearman", [*shares, {"max_pairs": 500}])


if __name__ == "__main__":
    main()
