"""Reading: the separator, width and header row of real untidy files, and whether any file of any set crashes."""

import sys
from collections import Counter
from pathlib import Path

from common import data_folder, read_rows, report

import tablekin as tk

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|"}
DUCKDB = {"separator": "121 of 143", "width": "118 of 137", "header row": "53 of 66"}


def verdicts(folder: Path, truth: dict[str, str]) -> dict[str, bool]:
    """Each file is judged only on what its truth states. A file that is refused is wrong on all of that."""
    try:
        layout = tk.read(folder / truth["file"]).layout
        found = {"separator": layout.separator, "width": str(layout.width), "header row": str(layout.header_row)}
    except tk.ReadError:
        found = {}
    wanted = {
        "separator": SEPARATORS[truth["delimiter"]],
        "width": truth["columns"],
        "header row": truth["header_row"].replace("none", "None"),
    }
    return {what: found.get(what) == value for what, value in wanted.items() if value}


def main(data: Path) -> None:
    judged = [verdicts(data / "messy", truth) for truth in read_rows(data / "messy/truth.csv")]
    for what, peer in DUCKDB.items():
        marks = [file[what] for file in judged if what in file]
        report(f"messy, {what}", f"{sum(marks)} of {len(marks)}", f"DuckDB {peer}")
    outcomes = Counter()
    for path in sorted(data.rglob("*.[cC][sS][vV]")):
        try:
            tk.read(path)
            outcomes["read"] += 1
        except tk.ReadError as error:
            outcomes["refused"] += 1
            print(error, file=sys.stderr)
    report("every CSV file of every set", f"{outcomes['read']} read, {outcomes['refused']} refused", "")


if __name__ == "__main__":
    main(data_folder(__doc__))
