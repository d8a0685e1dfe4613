"""The cost of the explorer's search page over the library call, and 20 clients at once, also during a refresh.

The server is a process of its own, on loopback. No question is asked twice, so no kept answer is ever used.
"""

import gc
import itertools
import json
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

from common import data_folder, report
from explorer_client import Served, serving
from threadpoolctl import threadpool_limits

import tablekin as tk

TARGETS, CLIENTS, ROUNDS = 50, 20, 5
FACTOR, SLACK = 1.5, 0.050
Question = tuple[str, str, int]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(what: str, server: Served, lake: tk.Lake, targets: list[tuple[object, dict[str, str]]]) -> None:
    """Each side's best of three, with k from 9 to 11. A first round fills both sides' caches of words."""
    rounds = [
        [
            (seconds(partial(server.page, "/search", k=k, **query)), seconds(partial(lake.search, target, k)))
            for target, query in targets
        ]
        for k in (12, 9, 10, 11)
    ]
    times = [tuple(map(min, *tries)) for tries in zip(*rounds[1:], strict=True)]
    ours, library = (median(side) * 1000 for side in zip(*times, strict=True))
    within = sum(shown <= FACTOR * called + SLACK for shown, called in times)
    report(f"{what}, median", f"page {ours:.1f} ms", f"library {library:.1f} ms")
    report("  within 1.5 times the call plus 50 ms", f"{within} of {len(times)}", "")


def crowd(server: Served, questions: Iterator[Question], goes_on: Callable[[int], bool]) -> list[tuple]:
    """Each question with its status, its answer and its seconds."""

    def client(_: int) -> list[tuple]:
        answers = []
        while goes_on(len(answers)):
            call, table, k = question = next(questions)
            start = time.perf_counter()
            status, body = server.fetch(f"/{call}.json", table=table, k=k)
            rows = json.loads(body).get("hits" if call == "search" else call)
            answers.append((question, status, rows, time.perf_counter() - start))
        return answers

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [answer for answers in pool.map(client, range(CLIENTS)) for answer in answers]


def check(what: str, answers: list[tuple], lakes: list[tk.Lake]) -> None:
    right = sum(
        any(rows == getattr(lake, call)(table, k=k).to_dicts() for lake in lakes)
        for (call, table, k), _, rows, _ in answers
    )
    errors, waits = sum(answer[1] != 200 for answer in answers), [answer[3] for answer in answers]
    report(
        what,
        f"{right} of {len(answers)} right, {errors} errors",
        f"median {median(waits):.2f} s, most {max(waits):.2f} s",
    )


def main() -> None:
    files = sorted((data_folder(__doc__) / "fivethirtyeight").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        (folder := home / "lake").mkdir()
        (corrections := home / "corrections.toml").touch()
        for file in set(files) - set(files[::5]):
            shutil.copy(file, folder)
        before = tk.Lake(folder, home / "before", refresh=False, corrections=corrections)
        tables = [table.table for table in before.index() if table.status != "skipped"]
        shutil.copytree(home / "before", home / "served")
        asked = ((table, k) for k in itertools.count(5) for table in tables)
        questions = iter(
            [
                ("joins" if n % 5 == 0 else "search", *each)
                for n, each in enumerate(itertools.islice(asked, 5 * len(tables)))
            ]
        )
        with serving(folder, home / "served", corrections) as server:
            server.fetch("/lake.json")
            quiet = crowd(server, questions, lambda asked: asked < ROUNDS)
            for file in files[::5]:
                shutil.copy(file, folder)
            with ThreadPoolExecutor(1) as pool:
                refreshed = pool.submit(server.fetch, "/refresh.json", "POST")
                busy = crowd(server, questions, lambda _: not refreshed.done())
            later = crowd(server, questions, lambda asked: asked < 2)
            after = tk.Lake(folder, home / "served", refresh=False, corrections=corrections)
            check(f"{CLIENTS} clients, {len(tables)} tables", quiet, [before])
            check(
                f"  while a refresh adds {json.loads(refreshed.result()[1])['indexed']} tables", busy, [before, after]
            )
            check("  after it", later, [after])

            # The command sets both, so the library call gets them too.
            gc.set_threshold(100_000)
            threadpool_limits(1, "blas")
            chosen = tables[:: len(tables) // TARGETS][:TARGETS]
            compare(
                f"search by a table, {len(after.overview(joins=False))} tables",
                server,
                after,
                [(t, {"table": t}) for t in chosen],
            )
            names = dict.fromkeys(
                tuple(" ".join(c.column.replace(",", " ").split()) for c in after.describe(t)[:6]) for t in chosen
            )
            compare("search by six names", server, after, [(list(n), {"columns": ",".join(n)}) for n in names])


if __name__ == "__main__":
    main()
