"""Read Parquet and Arrow files, folders of Parquet parts, and Delta tables."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from tablekin.reading import limits
from tablekin.reading.failures import extra, from_store
from tablekin.reading.frames import simplified
from tablekin.reading.table import Options, RawTable

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def _literal(path: Path) -> Path | bytes:
    """Polars takes only names that are valid Unicode, and would expand a leading `~`."""
    return path.absolute() if str(path).isprintable() else path.read_bytes()


def of_scan(scan: pl.LazyFrame, options: Options) -> RawTable:
    width = len(scan.collect_schema())
    limits.check(width, limits.COLUMNS, "columns")
    rows = limits.piece_rows(width)
    if options.in_memory or scan.select(pl.len()).collect().item() <= rows:
        return RawTable("", simplified(scan.collect()))
    return RawTable.of_pieces(lambda: map(simplified, scan.collect_batches(chunk_size=rows)), options)


def scan_parquet(path: Path) -> pl.LazyFrame:
    path.open("rb").close()  # so that a file out of reach is not taken for a damaged one
    return pl.scan_parquet(_literal(path), glob=False, hive_partitioning=False)


def read_parquet(path: Path, options: Options) -> RawTable:
    return of_scan(scan_parquet(path), options)


def read_arrow(path: Path, options: Options) -> RawTable:
    with path.open("rb") as file:
        is_stream = file.read(6) != b"ARROW1"
    if is_stream:
        return RawTable("", simplified(pl.read_ipc_stream(path.read_bytes())))
    return of_scan(pl.scan_ipc(_literal(path), glob=False, hive_partitioning=False), options)


def joined_parts(parts: Mapping[str, pl.LazyFrame]) -> pl.LazyFrame:
    """One table from files given by their paths within it. A folder named `year=2024` adds a column."""
    scans = []
    for name, scan in parts.items():
        pairs = (map(unquote, folder.split("=", 1)) for folder in name.split("/")[:-1] if "=" in folder)
        keys = {key: None if value == _NULL_PARTITION else value for key, value in pairs}
        own = scan.collect_schema()
        scans.append(scan.with_columns(pl.lit(keys[key], pl.String).alias(key) for key in keys if key not in own))
    return pl.concat(scans, how="diagonal_relaxed")


def read_parts(parts: Mapping[str, Path], options: Options) -> RawTable:
    return of_scan(joined_parts({name: scan_parquet(path) for name, path in parts.items()}), options)


def _regrouped(empty: pl.DataFrame, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    held, rows = [empty], 0
    for batch in batches:
        if rows >= limits.piece_rows(empty.width):
            yield pl.concat(held)
            held, rows = [], 0
        held.append(batch)
        rows += batch.height
    yield pl.concat(held)


def read_delta(address: str, storage: dict[str, str] | None, options: Options) -> RawTable:
    """The current version, without the files and rows that it has deleted."""
    deltalake = extra("deltalake", "delta")
    with from_store(storage or {}):
        table = deltalake.DeltaTable(address, storage_options=storage)

    def pieces() -> Iterator[pl.DataFrame]:
        with from_store(storage or {}):
            query = deltalake.QueryBuilder().register("delta", table)
            empty = pl.DataFrame(query.execute("select * from delta limit 0").read_all())
            yield from map(simplified, _regrouped(empty, map(pl.DataFrame, query.execute("select * from delta"))))

    return RawTable.of_pieces(pieces, options)
