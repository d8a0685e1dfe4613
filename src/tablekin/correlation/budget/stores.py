"""A table's rows: random samples of growing size, and at last all of them."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property

from tablekin.correlation.budget.estimates import Sample
from tablekin.correlation.columns import Columns
from tablekin.correlation.opening import columns_in_memory, open_columns, open_on_demand
from tablekin.correlation.remarks import Remarks
from tablekin.reading.sampling import GROUPS, POOL_CELLS, Sampler, ScanSampler, random_rows
from tablekin.reading.table import RawTable

FIRST_ROWS, GROWTH = 5_000, 7
# A sample that is a larger share of the table than this saves too little.
LARGEST_SHARE = 1 / 8
# A sample, and the columns that it has.
_Held = tuple[Sample, set[int]]


def rows_at(look: int) -> int:
    return int(FIRST_ROWS * GROWTH ** (look - 1))


class Store:
    """`read` gives the whole table, which takes about `opening` seconds."""

    def __init__(self, name: str, read: Callable[[], RawTable], sampler: Sampler | None, opening: float) -> None:
        self.name, self.opening = name, 0 if isinstance(sampler, ScanSampler) else opening
        self._read, self._sampler, self._files = read, sampler, ExitStack()
        self._samples: dict[int, _Held] = {}
        self._first: RawTable | None = None
        self._whole: Columns | None = None
        self._refused: set[int] = set()
        self.latest: Columns
        self.names: list[str] = []

    @classmethod
    def of(cls, raw: RawTable) -> "Store":
        return cls(raw.name, lambda: raw, None, 0)

    @property
    def height(self) -> int:
        return self._whole.height if self._whole else self._sampler.height if self._sampler else 0

    @property
    def is_open(self) -> bool:
        return self._whole is not None

    @cached_property
    def remarks(self) -> Remarks:
        return Remarks(self.whole())

    def start(self, seconds: float) -> None:
        """Learn the columns' names and kinds, from a first sample if there can be one."""
        if self._sampler and self.has_sample(1) and (drawn := self._sampler.draw(FIRST_ROWS, None, seconds)):
            self._first, self.latest = replace(drawn.raw, name=self.name), columns_in_memory(drawn.raw, True)
            sample = Sample(self.latest, self.height, drawn.groups, drawn.stretches)
            self._samples[1] = sample, set(range(len(self.latest.names)))
        else:
            self._sampler = None
            self.whole()
        self.names = self.latest.names

    def whole(self) -> Columns:
        if self._whole is None:
            if isinstance(self._sampler, ScanSampler) and self._first:
                whole = self._files.enter_context(open_on_demand(self._sampler, self._first))
            else:
                whole = self._files.enter_context(open_columns(self._read()))
                self._sampler = None
                self._refused.clear()
            if self._first and (whole.names, whole.kinds) != (self.latest.names, self.latest.kinds):
                self._samples.clear()
            self._whole = self.latest = whole
            self.opening = 0
        return self._whole

    def has_sample(self, look: int) -> bool:
        return look not in self._refused and rows_at(look) <= self.height * LARGEST_SHARE

    def is_dear(self, look: int) -> bool:
        """Whether a sample is too large to take in every column."""
        return rows_at(look) * len(self.latest.names) > POOL_CELLS

    def holds(self, look: int, needed: list[int]) -> bool:
        return look in self._samples and self._samples[look][1].issuperset(needed)

    def sample(self, look: int, needed: list[int], seconds: float) -> Sample | None:
        """With at least the needed columns; None if it would take too long or too much memory."""
        if not self.holds(look, needed):
            drawn = self._draw(look, needed, seconds) if self._sampler else self._gather(look, needed)
            if drawn:
                self._samples[look] = drawn
            else:
                self._refused.add(look)
                return None
        return self._samples[look][0]

    def _gather(self, look: int, needed: list[int]) -> _Held | None:
        whole = self.whole()
        if rows_at(look) * len(needed) > 2 * POOL_CELLS:
            return None
        drawn = whole.sample(random_rows(whole.height, rows_at(look)))
        drawn = replace(drawn, load=whole.each(drawn.load, needed).__getitem__)
        return Sample(drawn, whole.height, GROUPS, 0), set(needed)

    def _draw(self, look: int, needed: list[int], seconds: float) -> _Held | None:
        names = self.latest.names
        if not self._sampler or not (drawn := self._sampler.draw(rows_at(look), [names[at] for at in needed], seconds)):
            return None
        found = columns_in_memory(drawn.raw, is_sample=True)
        place_of = {name: place for place, name in enumerate(found.names)}
        places = {at: place_of[name] for at, name in enumerate(names) if name in place_of}
        kinds = [found.kinds[places[at]] if at in places else kind for at, kind in enumerate(self.latest.kinds)]
        styles = {at: found.text_styles[place] for at, place in places.items() if place in found.text_styles}
        columns = Columns(names, kinds, found.height, lambda at: found.load(places[at]), styles, self.latest.notes)
        if kinds != self.latest.kinds:
            # More rows can show that what looked like numbers is text, which the smaller samples cannot follow.
            if self._whole:
                return None
            self._samples.clear()
            self._refused.update(range(look))
            self.latest = replace(self.latest, kinds=kinds)
        return Sample(columns, self.height, drawn.groups, drawn.stretches), set(places)

    def close(self) -> None:
        """Lets go of the rows, so that a lake's tables do not pile up in memory."""
        self._files.close()
        vars(self).clear()
