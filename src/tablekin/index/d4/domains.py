"""Expand each column, cluster its terms into local domains, and keep those that many columns agree on."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tablekin.index.d4.signatures import (
    PAIRS_AT_ONCE,
    Signatures,
    entries,
    find_classes,
    find_signatures,
    incidence,
)
from tablekin.index.postings import Postings
from tablekin.index.ragged import Array, Ragged, runs_of_work
from tablekin.index.runner import in_threads

EXPANSION_SUPPORT = 0.25
SIMILAR, NEARBY, STRONG_SUPPORT = 0.5, 0.1, 0.25


def _distinct_rows(matrix: sparse.csr_array) -> tuple[Array, Array]:
    """One of each set of identical rows, and which of those each row equals."""
    marks = np.random.default_rng(1).integers(0, 2**64, matrix.shape[1], np.uint64)
    sums = np.diff(np.append(np.uint64(0), np.cumsum(marks[matrix.indices]))[matrix.indptr])
    _, firsts, copies = np.unique(sums, return_index=True, return_inverse=True)
    return firsts, copies


def _expand(by_column: sparse.csr_array, signatures: Signatures) -> sparse.csr_array:
    """Add to a column the classes that a quarter of its terms vote for. As in D4's code, only its own terms vote."""
    survivors, blocks = signatures.trimmed(by_column)
    columns, voters = (part[survivors] for part in entries(by_column))
    ballots = incidence(columns, blocks, (by_column.shape[0], signatures.blocks.shape[0]), signatures.weights[voters])
    votes = ballots @ signatures.blocks
    columns, classes = entries(votes)
    elected = votes.data > EXPANSION_SUPPORT * (by_column @ signatures.weights)[columns]
    return sparse.csr_array((by_column + incidence(columns[elected], classes[elected], by_column.shape)).sign())


def _cluster(original: sparse.csr_array, signatures: Signatures) -> tuple[sparse.csr_array, Array]:
    """From columns × classes: domains × classes, and the column in which each domain was found."""
    expanded = _expand(original, signatures)
    # A node is a class in a column, numbered from one so that a missing entry reads as zero.
    columns, classes = entries(expanded)
    nodes = incidence(columns, classes, expanded.shape, np.arange(1, len(classes) + 1))
    sources, blocks = signatures.trimmed(expanded)
    links = sparse.csr_array((len(classes) + 1,) * 2)
    if len(blocks):
        partners = signatures.blocks[blocks]
        bounds = partners.indptr.astype(np.intp)
        targets = Ragged(nodes[np.repeat(columns[sources], np.diff(bounds)), partners.indices], bounds)
        targets = targets.where(targets.items > 0)
        starts = targets.bounds[sources.searchsorted(np.arange(-1, len(classes) + 1))]
        links = sparse.csr_array((np.ones(len(targets.items)), targets.items, starts), links.shape)
    labels = connected_components(links, directed=False)[1][1:]
    is_original = np.bincount(labels, original[columns, classes]) > 0
    kept = (is_original & (np.bincount(labels, signatures.weights[classes]) > 1))[labels]
    _, firsts, domains = np.unique(labels[kept], return_index=True, return_inverse=True)
    return incidence(domains, classes[kept], (len(firsts), expanded.shape[1])), columns[kept][firsts]


def _local_domains(by_column: sparse.csr_array, signatures: Signatures) -> tuple[sparse.csr_array, Array]:
    """Each column is clustered on its own, so runs of them are shared among threads."""
    lengths = np.diff(signatures.blocks.indptr[signatures.bounds])
    runs = runs_of_work(by_column @ (lengths + 1), PAIRS_AT_ONCE)
    parts = list(in_threads(lambda run: _cluster(by_column[run], signatures), runs))
    finders = np.concatenate([own + run.start for run, (_, own) in zip(runs, parts, strict=True)])
    return sparse.vstack([found for found, _ in parts], format="csr"), finders


def _strong_groups(domains: sparse.csr_array, holders: sparse.csr_array, weights: Array) -> sparse.csr_array:
    """Strong domains × local domains."""
    shared = (domains.multiply(weights).tocsr() @ domains.T).tocsr()
    left, right = entries(shared)
    sizes = domains @ weights
    jaccard = shared.data / (sizes[left] + sizes[right] - shared.data)
    similar, nearby = (incidence(left[jaccard > t], right[jaccard > t], shared.shape) for t in (SIMILAR, NEARBY))
    support, reach = (np.diff((near @ holders).indptr) - 1 for near in (similar, nearby))
    strong = np.flatnonzero(support >= np.floor(STRONG_SUPPORT * reach) + 1)
    count, labels = connected_components(similar[strong][:, strong], directed=False)
    return incidence(labels, strong, (count, domains.shape[0]))


def discover(postings: Postings, columns: int) -> tuple[Ragged, Ragged]:
    """From the columns that hold each hashed term: the terms of each strong domain, and its columns."""
    nothing = Ragged(np.empty(0, np.uint64), np.zeros(1, np.intp))
    if not len(postings.terms):
        return nothing, nothing
    classes = find_classes(postings, columns)
    signatures, by_column = find_signatures(classes), classes.in_columns.T.tocsr()
    firsts, copies = _distinct_rows(by_column)
    found, finders = _local_domains(by_column[firsts], signatures)
    if not len(finders):
        return nothing, nothing
    distinct, same = _distinct_rows(found)
    copied = incidence(copies, np.arange(columns), (len(firsts), columns))
    holders = incidence(same, finders, (len(distinct), len(firsts))) @ copied
    groups = _strong_groups(found[distinct], holders, signatures.weights)
    members, in_columns = (groups @ found[distinct]).sorted_indices(), (groups @ holders).sorted_indices()
    terms = classes.terms.gather(members.indices)
    return Ragged(terms.items, terms.bounds[members.indptr]), Ragged(
        in_columns.indices, in_columns.indptr.astype(np.intp)
    )
