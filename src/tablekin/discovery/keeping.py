"""Keep the version of a lake's index that questions are answered from, and replace it when it is out of date."""

import os
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from tablekin.discovery.holdings import Holdings
from tablekin.errors import StoreError
from tablekin.index.domains import stored_domains
from tablekin.index.refresh import Refresh, refresh
from tablekin.index.runner import Runner
from tablekin.index.snapshot import Snapshot
from tablekin.index.store import Store, Version
from tablekin.reading import places
from tablekin.reading.sources import Place, Source
from tablekin.reading.table import Options

# File systems round their times down, some by seconds.
CLOCK_SLACK = 2.0


@dataclass(eq=False)
class Keeper:
    """`watch` gives a refresh the function to call with its progress. If it `refreshes`, it does so unasked.

    `out_of_reach` counts the files that the last refresh could not read, and whose earlier profiles it kept.
    """

    holdings_type: ClassVar[type[Holdings]] = Holdings

    place: Place
    options: Options
    store: Path
    runner: Runner
    refreshes: bool
    watch: Callable[[], AbstractContextManager[Callable[[int, int], None]]]
    holdings: Holdings | None = field(default=None, init=False)
    out_of_reach: int = field(default=0, init=False)
    _listed_at: float = field(default=0.0, init=False)

    def current(self, *named: Any) -> Holdings:
        """A table that is named by its path means the file as it is now, so a change to it brings a refresh."""
        if self.refreshes and (self.holdings is None or any(map(self._has_changed, named))):
            return self.refresh()[1]
        if self.holdings is None:
            version = Store(self.store).load()
            if version is None or (version.pending and not version.segments):
                advice = "Build it with `tablekin index` or `lake.index()`."
                raise StoreError(f"{self.place.label} has no index yet. {advice}")
            stored = self.open(version)
            self.holdings = self.holdings or stored  # another thread may have refreshed meanwhile
        return self.holdings

    def refresh(self, rebuild: bool = False) -> tuple[Refresh, Holdings]:
        self._listed_at = time.time()
        with self.watch() as progress:
            done = refresh(Store(self.store), self.place, self.options, progress, rebuild, self.runner)
        self.holdings = holdings = self.open(done.version, done.listed, rebuild)
        self.out_of_reach = len(done.held)
        return done, holdings

    def has_address(self, table: Any) -> bool:
        """Whether a correction can know the table again."""
        return isinstance(table, str | os.PathLike)

    def open(self, version: Version, listed: Mapping[str, Source] | None = None, renew: bool = False) -> Holdings:
        snapshot = Snapshot(version, stored_domains(self.store, version, renew))
        return self.holdings_type(snapshot, self.place, self.options, listed)

    def _has_changed(self, table: Any) -> bool:
        located = places.local_file(table) if isinstance(table, str | os.PathLike) else None
        if not located or places.name_within(self.place, table) is None:
            return False
        return max((status := located[0].stat()).st_mtime, status.st_ctime) > self._listed_at - CLOCK_SLACK
