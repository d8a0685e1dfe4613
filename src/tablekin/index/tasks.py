"""The unit of indexing work: read some sources and profile them. A task needs nothing but its arguments."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import polars as pl
from xxhash import xxh3_64_hexdigest

from tablekin.errors import ReadError, UnavailableError
from tablekin.index import profiling
from tablekin.index.runner import in_tasks
from tablekin.index.segment import Batch, Catalog, Entry
from tablekin.index.sketching import PieceSketcher, sketch
from tablekin.reading import kinds
from tablekin.reading.failures import first_line
from tablekin.reading.sources import Source, tables_of
from tablekin.reading.table import RawTable

# Large enough to spread the cost of each call over many columns, and small enough to stay in the CPU's cache.
TASK_BYTES, TASK_SOURCES = 6_000_000, 200
# Compressed files can hold far more than their size suggests.
PROFILED_CELLS = 2_000_000
# The version of a source that was out of reach. It equals no real one, so the next refresh tries again.
UNAVAILABLE = "unavailable"


def version_of(source: Source) -> str:
    """It changes with the source, with its settings, and with the way that profiles are made."""
    settings = xxh3_64_hexdigest(ascii(source.rules).encode()) if source.rules else ""
    return f"{profiling.REVISION}:{source.fault or source.version}:{settings}"


def plan(sources: Iterable[Source]) -> Iterator[list[Source]]:
    return in_tasks(sources, TASK_BYTES, TASK_SOURCES)


def _profiled(tables: Sequence[tuple[Entry, RawTable]]) -> Batch:
    raws = [raw for _, raw in tables]
    if raws[0].rest:
        sketcher = PieceSketcher()
        profiles, styles = profiling.profile_in_pieces(raws[0], sketcher.add)
        sketches = sketcher.sketches(styles[0], profiles)
    else:
        profiles, styles, values = profiling.profile_whole(raws)
        sketches = sketch(raws, styles, profiles, values)
    entries = [
        replace(entry, table=raw.name, notes=raw.notes + kinds.notes_on(raw.head.columns, table_styles))
        for (entry, raw), table_styles in zip(tables, styles, strict=True)
    ]
    return Batch(Catalog.of(entries), profiles, sketches)


def _skipped(entry: Entry, error: BaseException) -> Batch:
    reason = str(error) if isinstance(error, ReadError) else f"it could not be profiled ({first_line(error)})"
    version = UNAVAILABLE if isinstance(error, UnavailableError | MemoryError) else entry.version
    return Batch(Catalog.of([replace(entry, version=version, reason=reason)]), None)


def _attempted(tables: Sequence[tuple[Entry, RawTable]]) -> list[Batch]:
    """If profiling fails, each table is tried alone, so that only the one at fault is skipped."""
    try:
        return [_profiled(tables)] if tables else []
    except (Exception, pl.exceptions.PanicException) as error:
        if len(tables) == 1:
            return [_skipped(tables[0][0], error)]
    return [batch for table in tables for batch in _attempted([table])]


def run(sources: Sequence[Source]) -> Batch:
    """A table that cannot be read gets an entry with the reason, and never stops the rest."""
    small: list[tuple[Entry, RawTable]] = []
    batches, cells = [], 0
    for source in sources:
        for name, raw in tables_of(source):
            entry = Entry(source.name, version_of(source), name)
            if isinstance(raw, ReadError):
                batches.append(_skipped(entry, raw))
            elif raw.rest:
                batches += _attempted([(entry, raw)])
            else:
                small.append((entry, raw))
                cells += raw.head.height * raw.head.width
            if cells > PROFILED_CELLS:
                batches += _attempted(small)
                small, cells = [], 0
    return Batch.join(batches + _attempted(small))
