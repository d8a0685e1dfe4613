"""The overview of a lake."""

from tablekin import joining
from tablekin.discovery.browsing.inventory import inventory_of
from tablekin.discovery.holdings import Holdings
from tablekin.relations.judge import Judge
from tablekin.views.overviews import Overview

MOST_JOINED, LIKELY_KEY = 10_000, 0.5


def overview(holdings: Holdings, judge: Judge, *, joins: bool | None) -> Overview:
    inventory, notes = inventory_of(holdings), []
    if not inventory.sizes:
        joins, notes = False, ["There are no readable tables in the lake."]
    elif joins is None and not (joins := len(inventory.sizes) <= MOST_JOINED):
        notes = [f"Among more than {MOST_JOINED:,} tables, joins are sought only on request (--joins or joins=True)."]
    references = tuple(joining.keys(holdings, judge, threshold=LIKELY_KEY)) if joins else ()
    tables = inventory.tables(references)
    return Overview(
        holdings.place.label, tables, inventory.skipped, inventory.domains, inventory.stacks, references, notes
    )
