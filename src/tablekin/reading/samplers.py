"""Choose the way to draw a source's random rows without reading all of it."""

from contextlib import suppress
from functools import partial
from pathlib import Path

import polars as pl

from tablekin.errors import ReadError
from tablekin.reading import files, listing
from tablekin.reading.buckets import Bucket
from tablekin.reading.columnar import joined_parts, scan_parquet
from tablekin.reading.delimited import read_delimited
from tablekin.reading.excerpts import TextSampler
from tablekin.reading.failures import explained, from_store
from tablekin.reading.folders import Folder
from tablekin.reading.sampling import Sampler, ScanSampler
from tablekin.reading.settings import options_for
from tablekin.reading.sources import Source

# A smaller file is read whole in about the time that a sample of it takes.
SMALLEST_TEXT, SMALLEST_COLUMNAR = 4_000_000, 1_000_000


def _local_path(source: Source) -> Path | None:
    return source.place.path / source.key if isinstance(source.place, Folder) and not source.parts else None


def _is_parquet(source: Source) -> bool:
    return all(listing.is_parquet(key) and listing.DELTA_LOG not in key for key in source.parts or [source.key])


def _parquet_sampler(source: Source) -> Sampler | None:
    place, options = source.place, options_for("", source.rules)
    keys = {part: source.key + part for part in source.parts} or {"": source.key}
    if isinstance(place, Folder):
        return ScanSampler(joined_parts({part: scan_parquet(place.path / key) for part, key in keys.items()}), options)
    if isinstance(place, Bucket):
        storage = place.storage()
        scan = partial(pl.scan_parquet, glob=False, hive_partitioning=False, storage_options=storage)
        with from_store(storage):
            scans = {part: scan(f"{place.label}/{key}", credential_provider=None) for part, key in keys.items()}
            return ScanSampler(joined_parts(scans), options, partial(from_store, storage))
    return None


def size_of(source: Source) -> int:
    """In bytes, or 0 if it is not known."""
    with suppress(OSError):
        return source.size or (path.stat().st_size if (path := _local_path(source)) else 0)
    return 0


def sampler_of(source: Source) -> Sampler | None:
    """None for a small source, and for one whose format can only be read from the start."""
    path, size, options = _local_path(source), size_of(source), options_for("", source.rules)
    if source.fault or options.excluded or 0 < size < SMALLEST_COLUMNAR:
        return None
    # Whatever stands in the way will come up again, and be reported, when the source is read whole.
    with suppress(ReadError), explained():
        if _is_parquet(source):
            return _parquet_sampler(source)
        suffix = files.true_suffix(path, files.suffix_of(source.key)) if path else ""
        if path and suffix in (".arrow", ".feather", ".ipc"):
            return ScanSampler(pl.scan_ipc(path, glob=False, hive_partitioning=False), options)
        if path and files.READERS.get(suffix) is read_delimited and size >= SMALLEST_TEXT:
            return text if (text := TextSampler(path, options)).is_usable else None
    return None
