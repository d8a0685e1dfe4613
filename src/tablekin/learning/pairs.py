"""Profile the tables that labelled pairs name, as a small lake of their own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tablekin.errors import NotFoundError
from tablekin.index.domains import find_domains
from tablekin.index.profiles import Profiles
from tablekin.index.profiling import profile
from tablekin.index.segment import Catalog, Entry, Segment
from tablekin.index.snapshot import Snapshot
from tablekin.index.store import Version
from tablekin.reading.inputs import open_input
from tablekin.relations.columns import Column, ProfiledTable
from tablekin.relations.context import Context, compare_tables
from tablekin.relations.corrections import Label

PROFILED_AT_ONCE = 40


@dataclass(frozen=True)
class LabelledLake:
    snapshot: Snapshot
    tables: dict[str, ProfiledTable]
    labels: list[Label]  # those whose columns exist
    pairs: list[tuple[Column, Column, Context]]
    notes: list[str]


def _profile(names: Sequence[str], folder: Path) -> Profiles:
    raws = [replace(open_input(folder / name), name=name) for name in names]
    whole = [raw for raw in raws if raw.rest is None]
    groups = [[raw] for raw in raws if raw.rest] + [whole] * bool(whole)
    return Profiles.join([profile(group)[0] for group in groups])


def profile_pairs(labels: Sequence[Label], folder: Path) -> LabelledLake:
    names = sorted({side.table for label in labels for side in (label.left, label.right)})
    profiles = Profiles.join(
        [_profile(names[n : n + PROFILED_AT_ONCE], folder) for n in range(0, len(names), PROFILED_AT_ONCE)]
    )
    names = profiles.tables.names.texts()
    segment = Segment("", Catalog.of([Entry(name, "", name) for name in names]), profiles)
    snapshot = Snapshot(Version((segment,)), find_domains([(profiles, segment.live_tables)]))
    tables = {name: ProfiledTable(profiles.one(number), snapshot.domains) for number, name in enumerate(names)}
    kept, pairs, notes = [], [], []
    for label in labels:
        try:
            left, right = (tables[side.table].column(side.column) for side in (label.left, label.right))
        except NotFoundError as error:
            notes.append(f"Left out a pair: {error}")
        else:
            kept.append(label)
            pairs.append((left, right, compare_tables(left.table, right.table)))
    if not kept:
        raise NotFoundError(f"No labelled pair has both its columns. {notes[0]}")
    return LabelledLake(snapshot, tables, kept, pairs, notes)
