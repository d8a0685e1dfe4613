"""The sparse D4 against a direct reading of the algorithm, with exact fractions."""

import random
from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np
import pytest

from tablekin.index.d4 import drops
from tablekin.index.d4.domains import discover
from tablekin.index.postings import Postings
from tablekin.index.ragged import Ragged, bounds_of


def cut(scores, start, full_signature):
    rest = scores[start:]
    if len(rest) == 1 or (full_signature and rest[0] < 2 * rest[-1]):
        return len(scores)
    gaps = [rest[i] - rest[i + 1] for i in range(len(rest) - 1)]
    return len(scores) if rest[-1] > max(gaps) else start + gaps.index(max(gaps)) + 1


def blocks_of(scores):
    start, blocks = 0, []
    while start < len(scores):
        end = cut(scores, start, True)
        if blocks and end < len(scores) and scores[start] - scores[end - 1] > scores[end - 1] - scores[end]:
            end = len(scores)
        blocks.append(range(start, end))
        start = end
    return blocks


def components(nodes, linked):
    groups = []
    for node in nodes:
        touching = [group for group in groups if any(linked(node, other) or linked(other, node) for other in group)]
        groups = [group for group in groups if group not in touching] + [frozenset({node}).union(*touching)]
    return groups


def jaccard(a, b):
    return Fraction(len(a & b), len(a | b))


def plain_d4(columns):
    by_holders = defaultdict(set)
    for term in set().union(*columns):
        by_holders[frozenset(n for n, column in enumerate(columns) if term in column)].add(term)

    def size(classes):
        return sum(len(by_holders[member]) for member in classes)

    signatures = {}
    for e in by_holders:
        others = sorted((o for o in by_holders if o != e and o & e), key=lambda o, e=e: -jaccard(e, o))
        blocks = [{others[i] for i in block} for block in blocks_of([jaccard(e, o) for o in others])]
        sizes = list(map(size, blocks))
        signatures[e] = blocks[: max(1, sizes.index(max(sizes)))] if blocks else []

    def trimmed(e, column):
        scored = sorted(((Fraction(size(b & column), size(b)), b) for b in signatures[e]), key=lambda pair: -pair[0])
        end = cut([score for score, _ in scored], 0, False) if scored else 0
        return set().union(*(block for score, block in scored[:end] if score))

    local = defaultdict(set)
    for n in range(len(columns)):
        own, votes = {e for e in by_holders if n in e}, Counter()
        for e in own:
            votes.update(dict.fromkeys(trimmed(e, own), size([e])))
        expanded = own | {e for e, count in votes.items() if 4 * count > size(own)}
        links = {e: trimmed(e, expanded) for e in expanded}
        for group in components(expanded, lambda a, b, links=links: b in links[a]):
            if group & own and size(group) > 1:
                local[frozenset(term for e in group for term in by_holders[e])].add(n)

    def holders(domain, threshold):
        return len(set().union(*(local[other] for other in local if jaccard(domain, other) > threshold))) - 1

    strong = [d for d in local if holders(d, Fraction(1, 2)) >= holders(d, Fraction(1, 10)) // 4 + 1]
    groups = components(strong, lambda a, b: jaccard(a, b) > Fraction(1, 2))
    return sorted((sorted(set().union(*group)), sorted(set().union(*(local[d] for d in group)))) for group in groups)


def test_the_worked_example_of_blocks():
    owners = np.zeros(6, int)
    _, units = drops.descending(owners, np.array([0.9, 0.8, 0.4, 0.35, 0.1, 0.08]))
    assert drops.block_starts(owners, units).tolist() == [0, 2, 4]


@pytest.mark.parametrize("seed", range(40))
def test_domains_are_those_of_the_plain_algorithm(seed):
    chance = random.Random(seed)
    pools = [range(start, start + 14) for start in (0, 12, 30)]
    columns = [
        {*chance.sample(chance.choice(pools), chance.randint(1, 14)), *chance.sample(range(60), chance.randint(0, 2))}
        for _ in range(chance.randint(1, 16))
    ]
    values = Ragged(np.array([t for c in columns for t in c], np.uint64), bounds_of(list(map(len, columns))))
    terms, holders = discover(Postings.of(values), len(columns))
    found = sorted((sorted(terms[n].tolist()), holders[n].tolist()) for n in range(len(terms)))
    assert found == plain_d4(columns)
