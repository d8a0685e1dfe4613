"""The unit of indexing work: read some sources and profile them. A task needs nothing but its arguments."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tablekin.errors import ReadError
from tablekin.index import profiling
from tablekin.index.segment import Batch, Catalog, Entry
from tablekin.reading import kinds
from tablekin.reading.files import Source, open_file
from tablekin.reading.table import RawTable

# Large enough to spread the cost of each call over many columns, and small enough to stay in the CPU's cache.
TASK_BYTES, TASK_SOURCES = 4_000_000, 200


def version_of(source: Source) -> str:
    """It changes with the source, and with the way that profiles are made."""
    return f"{profiling.REVISION}:{source.version}"


def plan(sources: Iterable[Source]) -> Iterator[list[Source]]:
    task: list[Source] = []
    size = 0
    for source in sources:
        if task and (size + source.size > TASK_BYTES or len(task) == TASK_SOURCES):
            yield task
            task, size = [], 0
        task.append(source)
        size += source.size
    if task:
        yield task


def _profiled(tables: Sequence[tuple[Entry, RawTable]]) -> Batch:
    profiles, styles = profiling.profile([raw for _, raw in tables])
    entries = [
        replace(entry, table=raw.name, notes=raw.notes + kinds.notes_on(raw.head.columns, table_styles))
        for (entry, raw), table_styles in zip(tables, styles, strict=True)
    ]
    return Batch(Catalog.of(entries), profiles)


def run(sources: Sequence[Source]) -> Batch:
    """A source that cannot be read gets an entry with the reason, and never stops the rest."""
    small, batches, skipped = [], [], []
    for source in sources:
        entry = Entry(source.name, version_of(source), source.name)
        try:
            raw = open_file(Path(source.path), source.name)
            if raw.rest is None:
                small.append((entry, raw))
            else:
                batches.append(_profiled([(entry, raw)]))
        except ReadError as error:
            skipped.append(replace(entry, reason=str(error)))
    if small:
        batches.append(_profiled(small))
    return Batch.join([*batches, Batch(Catalog.of(skipped), None)])
