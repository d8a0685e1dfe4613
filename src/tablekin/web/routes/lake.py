"""The lake as a whole: its tables, its map, its domains, and the files that were hard to read."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from tablekin.discovery.browsing.rows import Finding, LakeTable, Skipped, Stack
from tablekin.discovery.holdings import Holdings
from tablekin.discovery.joins.rows import Reference
from tablekin.index.domains import Domain
from tablekin.views.overviews import Overview
from tablekin.web.explorer import Visit
from tablekin.web.questions import Charting, Listing, Looking, Paged, Paging
from tablekin.web.twins import Shown, Twins

routes = Twins()
_LISTED: WeakKeyDictionary[Holdings, Overview] = WeakKeyDictionary()


def _listed(visit: Visit) -> Overview:
    """Made once for each version of the index, since every page of a long list needs it."""
    if (holdings := visit.lake.holdings) not in _LISTED:
        _LISTED[holdings] = visit.lake.overview(joins=False)
    return _LISTED[holdings]


@dataclass(frozen=True)
class LakeAnswer:
    """`skipped`, `guessed` and `domains` count what their own pages list."""

    location: str
    rows: int
    columns: int
    skipped: int
    guessed: int
    domains: int
    paging: Paging
    tables: tuple[LakeTable, ...]


@routes.page("/", "Summing up the lake")
def lake(visit: Visit, question: Listing) -> Shown[LakeAnswer]:
    """The lake's tables. Their `joins` are not counted here; the map has them."""
    overview = _listed(visit)
    tables = list(overview)
    if question.sort != "name":
        tables.sort(key=lambda table: -getattr(table, question.sort))
    shown, paging = question.of(tables)
    sizes = sum(table.rows for table in tables), sum(table.columns for table in tables)
    counts = len(overview.skipped), len(overview.guessed), len(overview.domains)
    return Shown(LakeAnswer(overview.location, *sizes, *counts, paging, shown), {"name": overview.name})


@dataclass(frozen=True)
class FindAnswer:
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]


@routes.page("/find", "Looking through the lake")
def find(visit: Visit, question: Looking) -> Shown[FindAnswer]:
    """The tables with the text in their name, in a column's name or among their values."""
    found = visit.lake.find(question.q, k=question.k) if question.q.strip() else None
    return Shown(FindAnswer(tuple(found or ()), found.notes if found is not None else ()))


@dataclass(frozen=True)
class MapAnswer:
    """Both lists are paged, and `paging` is that of the longer."""

    references: tuple[Reference, ...]
    stacks: tuple[Stack, ...]
    paging: Paging
    notes: tuple[str, ...]


@routes.page("/map", "Finding how the tables join")
def lake_map(visit: Visit, question: Charting) -> Shown[MapAnswer]:
    """How tables join, by their keys, and which of them stack."""
    overview = visit.lake.overview(joins=question.joins)
    paging = question.of(max(overview.references, overview.stacks, key=len))[1]
    part = slice((paging.page - 1) * question.size, paging.page * question.size)
    answer = MapAnswer(tuple(overview.references[part]), tuple(overview.stacks[part]), paging, overview.notes)
    return Shown(answer, {"overview": overview})


@dataclass(frozen=True)
class DomainsAnswer:
    domains: tuple[Domain, ...]
    paging: Paging


@routes.page("/domains", "Listing the domains")
def domains(visit: Visit, question: Paged) -> Shown[DomainsAnswer]:
    """The sets of values that several columns draw from, the most widely used first."""
    return Shown(DomainsAnswer(*question.of(_listed(visit).domains)))


@dataclass(frozen=True)
class FilesAnswer:
    skipped: tuple[Skipped, ...]
    guessed: tuple[LakeTable, ...]
    paging: Paging


@routes.page("/files", "Listing the files")
def files(visit: Visit, question: Paged) -> Shown[FilesAnswer]:
    """The files that were skipped, and then those that were read with a guess, each with the reason."""
    overview = _listed(visit)
    shown, paging = question.of([*overview.skipped, *overview.guessed])
    skipped = tuple(file for file in shown if isinstance(file, Skipped))
    guessed = tuple(file for file in shown if isinstance(file, LakeTable))
    return Shown(FilesAnswer(skipped, guessed, paging))
