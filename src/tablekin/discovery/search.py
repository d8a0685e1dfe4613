"""Find the tables of a lake that can fill a target, and explain each column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tablekin.discovery.alignment import PAIRS_AT_ONCE, TRIED_CONTAINMENT, Aligned, align, closest_pair
from tablekin.discovery.candidates import Rarity, highest, shortlist
from tablekin.discovery.copies import mark_copies
from tablekin.discovery.ranking import score_tables
from tablekin.discovery.rows import Hit, Match
from tablekin.discovery.similarity import combine, gather_evidence
from tablekin.discovery.steering import SHORTLISTED, steer, steer_shortlist
from tablekin.index.blas import one_blas_thread
from tablekin.index.profiles import Profiles
from tablekin.index.ragged import Array
from tablekin.index.snapshot import Snapshot
from tablekin.relations.columns import ProfiledTable
from tablekin.relations.judge import Judge

# Beyond the k that are wanted: tables that are scored column by column, and tables that are explained.
SPARE_CANDIDATES, SPARE_EXPLAINED = 50, 3
# A large lake has more near misses, so this share of it is scored, up to a limit.
SPARE_SHARE, MOST_SPARE = 0.025, 400
# Memory grows with the pairs of columns, so fewer tables are scored where they are very wide.
COLUMN_PAIRS = 5_000_000
# The part of a score that is earned by columns shown to fill the target's. Resemblance is the rest.
FILLING_SHARE = 0.15
# A table that only resembles the target keeps this much of its score.
FILLS_NOTHING = 0.9
# A table that resembles the target less than this is noise, unless a strongly similar column fills it, or it has
# no names by which to show more.
FAINT_RESEMBLANCE, STRONG_SIMILARITY = 0.2, 0.55
COMMONPLACE_WEIGHT = 0.3


@dataclass(frozen=True, slots=True)
class Found:
    """The hits, and the number of shortlisted tables that were passed over for sharing only coincidences."""

    hits: list[Hit]
    coincidences: int = 0


def _best(snapshot: Snapshot, scores: Array, k: int, width: int) -> Array:
    """The numbers of the tables to score, ascending."""
    count = k + int(np.clip(SPARE_SHARE * snapshot.live.sum(), SPARE_CANDIDATES, MOST_SPARE))
    best = np.array(highest(snapshot.names, scores, count), np.intp)
    fitting = int((width * np.cumsum(snapshot.widths[best]) <= COLUMN_PAIRS).sum())
    return np.sort(best[: max(fitting, k + SPARE_EXPLAINED)])


def _is_coincidence(target: ProfiledTable, table: ProfiledTable, aligned: list[Aligned]) -> bool:
    if all(column.is_commonplace for column in target.columns):
        return False
    return all(
        target.columns[pair.left].is_commonplace and table.columns[pair.right].is_commonplace for pair in aligned
    )


def _hit(
    target: ProfiledTable, table: ProfiledTable, aligned: list[Aligned], resemblance: float, weights: Array
) -> Hit:
    matches = tuple(
        Match(
            target.headers[p.left],
            table.headers[p.right],
            p.inference.relation,
            p.score,
            p.inference.steps,
            p.inference.confidence,
        )
        for p in aligned
    )
    filling = [pair for pair, match in zip(aligned, matches, strict=True) if match.fills]
    covered = float(sum(weights[pair.left] * pair.score for pair in filling) / weights.sum())
    score = round((1 - FILLING_SHARE) * resemblance * (1 if filling else FILLS_NOTHING) + FILLING_SHARE * covered, 4)
    return Hit(table.name, score, matches, len(filling), len(target.columns), table.rows, None)


@dataclass(frozen=True, slots=True)
class Weighed:
    """Some tables, compared with the target column by column."""

    candidates: Profiles
    similarity: Array
    shares_values: Array
    scores: Array


def _column_weights(target: ProfiledTable) -> Array:
    return np.array([COMMONPLACE_WEIGHT if column.is_commonplace else 1.0 for column in target.columns])


def weigh(target: ProfiledTable, candidates: Profiles, rarity: Rarity, judge: Judge) -> Weighed:
    wanted, width = target.profiles.columns, len(candidates.owners)
    similarity, shares_values = (np.empty((len(target.columns), width), dtype) for dtype in (np.float32, bool))
    for start in range(0, width, step := PAIRS_AT_ONCE // len(target.columns) + 1):
        others = candidates.columns.between(start, start + step)
        evidence = gather_evidence(wanted, others, rarity)
        similarity[:, start : start + step] = combine(evidence, wanted, others)
        shares_values[:, start : start + step] = evidence.containment >= TRIED_CONTAINMENT
    steer(similarity, target, candidates, candidates.tables.names.texts(), judge.corrections)
    scores = score_tables(target.profiles, candidates, similarity, _column_weights(target), rarity).round(4)
    return Weighed(candidates, similarity, shares_values, scores)


@one_blas_thread
def search(snapshot: Snapshot, target: ProfiledTable, k: int, judge: Judge, excluded: int | None = None) -> Found:
    if snapshot.live.sum() <= (excluded is not None):
        return Found([])
    rough, rarity = shortlist(snapshot, target.profiles)
    steer_shortlist(rough, snapshot, target, judge.corrections)
    if excluded is not None:
        rough[excluded] = -1
    numbers = _best(snapshot, rough, k, len(target.columns))
    weighed = weigh(target, snapshot.take(numbers), rarity, judge)
    return explain_best(snapshot, target, weighed, (rough[numbers] == SHORTLISTED).tolist(), k, judge)


def explain_best(
    snapshot: Snapshot, target: ProfiledTable, weighed: Weighed, is_vouched: Sequence[bool], k: int, judge: Judge
) -> Found:
    """A table that the user related to the target is explained first, so that it is never passed over."""
    candidates, scores, weights = weighed.candidates, weighed.scores.tolist(), _column_weights(target)
    names, wanted = candidates.tables.names.texts(), target.profiles.columns
    both_named = np.asarray(candidates.columns.name_vectors.any(1) & wanted.name_vectors.any())

    explained: list[tuple[Hit, ProfiledTable]] = []
    coincidences = 0
    for row in sorted(range(len(names)), key=lambda row: (-is_vouched[row], -scores[row], names[row])):
        if len(explained) == k + SPARE_EXPLAINED:
            break
        columns = slice(*candidates.bounds[row : row + 2])
        pairs, has_names = weighed.similarity[:, columns], both_named[columns].any()
        is_faint = scores[row] < FAINT_RESEMBLANCE and has_names and not is_vouched[row]
        if is_faint:
            pairs = pairs * (pairs >= STRONG_SIMILARITY)
            if not pairs.any():
                continue
        table = ProfiledTable(candidates.one(row), snapshot.domains)
        aligned = align(target, table, pairs, weighed.shares_values[:, columns], judge)
        if not aligned and not is_faint:
            aligned = closest_pair(target, table, pairs, judge)
        hit = _hit(target, table, aligned, scores[row], weights)
        if is_vouched[row]:
            explained.append((hit, table))
        elif aligned and _is_coincidence(target, table, aligned):
            coincidences += 1
        elif aligned and (hit.filled or not is_faint):
            explained.append((hit, table))
    explained.sort(key=lambda found: (-found[0].score, found[0].table))
    return Found(mark_copies(target, explained[:k]), coincidences)
