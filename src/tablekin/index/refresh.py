"""Bring a stored index up to date, reading only the sources that were added or changed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from tablekin.index import tasks
from tablekin.index.runner import run_locally
from tablekin.index.segment import Batch, Segment
from tablekin.index.store import Store, Version
from tablekin.reading.files import Source

# Called with the sources done and the sources to do.
Progress = Callable[[int, int], None]
# A segment is built in memory, and is the most work that an interrupted refresh loses.
SEGMENT_BYTES = 128_000_000
SMALL_SEGMENTS = 6


@dataclass(frozen=True)
class Refresh:
    """The new version, the sources that were read for it, and the number that are gone."""

    version: Version
    read: frozenset[str] = frozenset()
    removed: int = 0


def _compare(segments: Sequence[Segment], wanted: Mapping[str, str]) -> tuple[list[Segment], set[str], set[str]]:
    """Drop the stale entries of each segment. Also gives the sources that are up to date, and those that are gone."""
    kept, current, gone = [], set[str](), set[str]()
    for segment in segments:
        entries = list(zip(segment.catalog.sources.texts(), segment.catalog.versions.texts(), strict=True))
        stale = {
            row for row, (source, version) in enumerate(entries) if wanted.get(source) != version or source in current
        }
        gone |= {entries[row][0] for row in stale - segment.dropped} - wanted.keys()
        dropped = segment.dropped | stale
        if len(dropped) < len(entries):
            kept.append(segment if dropped == segment.dropped else replace(segment, dropped=dropped))
            current |= {source for row, (source, _) in enumerate(entries) if row not in dropped}
    return kept, current, gone


def _compact(store: Store, segments: list[Segment]) -> list[Segment]:
    """Rewrite segments that are mostly stale, and unite small ones, each of which slows every search."""
    segments = [store.add(s.live()) if s.live_entries.mean() < 0.5 else s for s in segments]
    small = [s for s in segments if Batch(s.catalog, s.profiles).size < SEGMENT_BYTES / (2 * SMALL_SEGMENTS)]
    if len(small) < SMALL_SEGMENTS:
        return segments
    united = {segment.file for segment in small}
    return [*(s for s in segments if s.file not in united), store.add(Batch.join([s.live() for s in small]))]


def _read(store: Store, old: Version, sources: Sequence[Source], progress: Progress) -> list[Segment]:
    """Write segments for the sources. Readers keep seeing the old version, but the next run can resume."""
    written: list[Segment] = []
    batches: list[Batch] = []
    planned, done = list(tasks.plan(sources)), 0
    progress(done, len(sources))
    for task, batch in zip(planned, run_locally(tasks.run, planned), strict=True):
        batches.append(batch)
        done += len(task)
        if done == len(sources) or sum(batch.size for batch in batches) > SEGMENT_BYTES:
            batches = [Batch.join(batches)]
            written.append(store.add(batches.pop()))
            if done < len(sources):
                store.commit(old.segments, [*old.pending, *written])
        progress(done, len(sources))
    return written


def refresh(store: Store, sources: Sequence[Source], progress: Progress, rebuild: bool = False) -> Refresh:
    wanted = {source.name: tasks.version_of(source) for source in sources}
    # Most refreshes find nothing to do, and then need neither the lock nor a writable store.
    if not rebuild and (old := store.load()) and not old.pending:
        kept, current, gone = _compare(old.segments, wanted)
        if len(current) == len(wanted) and not gone:
            return Refresh(old)
    with store.writing():
        old = (None if rebuild else store.load()) or Version()
        kept, current, gone = _compare([*old.segments, *old.pending], wanted)
        unread = [source for source in sources if source.name not in current]
        written = _read(store, old, unread, progress) if unread else []
        version = store.commit(_compact(store, [*kept, *written]))
    return Refresh(version, frozenset(source.name for source in unread), len(gone))
