"""Bring a stored index up to date, reading only the sources that were added or changed."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import compress, pairwise
from operator import ne

from tablekin.errors import StoreError, UnavailableError
from tablekin.index import tasks
from tablekin.index.runner import Runner, run_locally
from tablekin.index.segment import Batch, Segment
from tablekin.index.store import Store, Version
from tablekin.reading.inputs import lake_sources
from tablekin.reading.sources import Place, Source
from tablekin.reading.table import Options

# Called with the sources done and the sources to do.
Progress = Callable[[int, int], None]
# A segment is built in memory, and is the most work that an interrupted refresh loses.
SEGMENT_BYTES, SEGMENT_SECONDS = 128_000_000, 20
# Tiers of size, in shares of a full segment. A tier is united when it has this many segments.
TIERS, SMALL_SEGMENTS = (0, 1 / 128, 1 / 16, 1 / 2), 6


@dataclass(frozen=True)
class Refresh:
    """The new version, the sources that were listed and those read for it, and the number that are gone.

    `held` gives the reason for each source that was out of reach, and so keeps its earlier profile.
    """

    version: Version
    listed: Mapping[str, Source]
    read: frozenset[str] = frozenset()
    removed: int = 0
    held: Mapping[str, str] = field(default_factory=dict)


def _sources_of(segment: Segment) -> list[tuple[str, str]]:
    return list(zip(segment.catalog.sources.texts(), segment.catalog.versions.texts(), strict=True))


def _compare(segments: Sequence[Segment], wanted: Mapping[str, str]) -> tuple[list[Segment], set[str], set[str]]:
    """Drop the stale entries of each segment. Also gives the sources that are up to date, and those that are gone."""
    kept, current, gone = [], set[str](), set[str]()
    for segment in segments:
        sources, versions = segment.catalog.sources.texts(), segment.catalog.versions.texts()
        # A source counts whole or not at all, though only one of its tables may have been out of reach.
        stale = set(compress(sources, map(ne, map(wanted.get, sources), versions))) | current.intersection(sources)
        rows = set(compress(range(len(sources)), map(stale.__contains__, sources))) if stale else set()
        gone |= {sources[row] for row in rows - segment.dropped if sources[row] not in wanted}
        if len(dropped := segment.dropped | rows) < len(sources):
            kept.append(segment if dropped == segment.dropped else replace(segment, dropped=dropped))
            current.update(compress(sources, kept[-1].live_entries.tolist()))
    return kept, current, gone


def _groups(segments: Iterable[Segment]) -> Iterator[list[Segment]]:
    """Runs of segments, each small enough to be united in memory."""
    group: list[Segment] = []
    for segment in segments:
        if sum(member.size for member in group) > SEGMENT_BYTES:
            yield group
            group = []
        group.append(segment)
    yield group


def _compact(store: Store, segments: list[Segment]) -> list[Segment]:
    """Rewrite segments that are mostly stale, and unite small ones, each of which slows every search.

    Only those of like size are united, so that a small change seldom copies much.
    """
    segments = [store.unite([s]) if s.live_entries.mean() < 0.5 else s for s in segments]
    for low, high in pairwise(TIERS):
        tier = {s.file: s for s in segments if low <= s.size / SEGMENT_BYTES < high}
        if len(tier) >= SMALL_SEGMENTS:
            united = [store.unite(group) if len(group) > 1 else group[0] for group in _groups(tier.values())]
            segments = [s for s in segments if s.file not in tier] + united
    return segments


def _read(store: Store, old: Version, sources: Sequence[Source], progress: Progress, runner: Runner) -> list[Segment]:
    """Write segments for the sources. Readers keep seeing the old version, but the next run can resume."""
    written: list[Segment] = []
    batches: list[Batch] = []
    planned, done, saved = list(tasks.plan(sources)), 0, time.monotonic()
    progress(done, len(sources))
    for task, batch in zip(planned, runner(tasks.run, planned), strict=True):
        batches.append(batch)
        done += len(task)
        is_due = time.monotonic() - saved > SEGMENT_SECONDS or sum(batch.size for batch in batches) > SEGMENT_BYTES
        if is_due or done == len(sources):
            batches, saved = [Batch.join(batches)], time.monotonic()
            written.append(store.add(batches.pop()))
            if done < len(sources):
                store.commit(replace(old, pending=(*old.pending, *written)))
        progress(done, len(sources))
    return written


def _unreached(written: Sequence[Segment]) -> dict[str, str]:
    failed = [segment for segment in written if not segment.catalog.has_profile.all()]
    entries = (entry for segment in failed for entry in segment.catalog.entries())
    return {entry.source: entry.reason or "" for entry in entries if entry.version == tasks.UNAVAILABLE}


def _held(old: Version, unreached: Mapping[str, str], listed: Mapping[str, str]) -> dict[str, str]:
    """The profiled sources that are out of reach, or were in a folder that is, each with the reason."""
    held = {}
    for segment in old.segments if unreached else ():
        for row, (source, _) in enumerate(_sources_of(segment)):
            folders = [] if source in listed else [source[:at] for at, char in enumerate(source) if char == "/"]
            reasons = [unreached[name] for name in (source, *folders) if name in unreached]
            if reasons and row not in segment.dropped and segment.catalog.has_profile[row]:
                held[source] = reasons[0]
    return held


def _settled(old: Version, new: Sequence[Segment], held: Mapping[str, str]) -> list[Segment]:
    """The new segments, but with the old entries of each source that is held."""
    if not held:
        return list(new)
    earlier = {segment.file: segment.dropped for segment in old.segments}
    later = {segment.file: segment.dropped for segment in new}
    settled = []
    for segment in {segment.file: segment for segment in (*old.segments, *new)}.values():
        entries = _sources_of(segment)
        dropped = frozenset(
            row
            for row, (source, _) in enumerate(entries)
            if row in (earlier if source in held else later).get(segment.file, (row,))
        )
        if len(dropped) < len(entries):
            settled.append(replace(segment, dropped=dropped))
    return settled


def _previous(store: Store, rebuild: bool) -> Version:
    """A rebuild needs nothing from the old index, but keeps a sound one in use until it is done."""
    if not rebuild:
        return store.load() or Version()
    with suppress(StoreError):
        return replace(store.load(thorough=True) or Version(), pending=())
    return Version()


def refresh(
    store: Store,
    place: Place,
    options: Options,
    progress: Progress,
    rebuild: bool = False,
    runner: Runner = run_locally,
) -> Refresh:
    sources = lake_sources(place, options)
    listed = {source.name: source for source in sources}
    wanted = {source.name: tasks.version_of(source) for source in sources}
    # Most refreshes find nothing to do, and then need neither the lock nor a writable store.
    if not rebuild and (old := store.load()):
        if not sources and old.segments and old.identity != place.identity():
            raise UnavailableError(
                f"{place.label} has no tables and is not the folder that was indexed, so its disk may not be mounted. "
                "The index was kept; `tablekin index --rebuild` empties it."
            )
        kept, current, gone = _compare(old.segments, wanted)
        if len(current) == len(wanted) and not gone and not old.pending:
            return Refresh(old, listed)
    with store.writing():
        old = _previous(store, rebuild)
        kept, current, gone = _compare([] if rebuild else [*old.pending, *old.segments], wanted)
        unread = [source for source in sources if source.name not in current]
        written = _read(store, old, unread, progress, runner) if unread else []
        held = {} if rebuild else _held(old, _unreached(written), wanted)
        segments = _compact(store, _settled(old, [*kept, *written], held))
        version = store.commit(Version(tuple(segments), identity=place.identity()))
    read = frozenset(source.name for source in unread) - held.keys()
    return Refresh(version, listed, read, len(gone - held.keys()), held)
