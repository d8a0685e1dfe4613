"""Rebuild the shipped static vectors by distilling MiniLM. Needs torch, transformers and scipy.

python tools/build_vectors.py TABLES /usr/share/wordnet

TABLES is a folder of CSV files. Each token starts from its own MiniLM vector. Ridge regression then moves the
vectors until the sum over a text's tokens points where MiniLM's vector for that text does. The texts are the
tables' column names and cells, and WordNet's definitions, which cover subjects that the tables lack.
"""

import argparse
import csv
import random
import re
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from build_lexicon import read_synsets
from scipy import sparse
from transformers import AutoModel, AutoTokenizer

from tablekin.language import lexicon, splitting
from tablekin.language.vectors import DIMENSIONS, unit

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
CELLS, DEFINITIONS, HELD_OUT = 120_000, 90_000, 2_000
RIDGE = 0.3
ROUNDS, SOLVER_STEPS = 3, 25


def gather_texts(tables: Path, wordnet: Path, chance: random.Random) -> tuple[list[str], list[str]]:
    names, cells = set(), set()
    for path in sorted(tables.rglob("*.csv")):
        with path.open(encoding="utf-8", errors="ignore", newline="") as file:
            header, *rows = list(islice(csv.reader(file), 300)) or [[]]
        names.update(" ".join(splitting.words(name)[:16]) for name in header)
        for row in chance.sample(rows, min(len(rows), 60)):
            cells.update(" ".join(re.findall(r"[^\W\d_]{2,}", cell.lower())[:16]) for cell in row)
    definitions = sorted(
        " ".join(re.findall(r"[a-z]+", f"{synset.words[0]} {synset.gloss.split(';')[0]}".lower())[:16])
        for synset in read_synsets(wordnet).values()
    )
    cells = sorted(cells - names - {""})
    others = chance.sample(cells, min(CELLS, len(cells))) + chance.sample(definitions, DEFINITIONS)
    return chance.sample(sorted(names - {""}), len(names - {""})), others


def teach(model: torch.nn.Module, texts: list[list[int]], first: int, last: int) -> np.ndarray:
    """MiniLM's vector for each text. Batches hold texts of one length, so nothing is padded."""
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
    lengths = np.array([len(text) for text in texts])
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, 1 + len(rows) * (length + 2) // 2048):
            with torch.inference_mode():
                hidden = model(torch.tensor([[first, *texts[row], last] for row in batch])).last_hidden_state
            vectors[batch] = hidden.mean(1).numpy()
    return unit(vectors)


def count_tokens(texts: list[list[int]], vocabulary: int) -> sparse.csr_array:
    bounds = np.cumsum([0, *map(len, texts)])
    return sparse.csr_array((np.ones(bounds[-1], np.float32), np.concatenate(texts), bounds), (len(texts), vocabulary))


def solve_ridge(counts: sparse.csr_array, targets: np.ndarray, prior: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Preconditioned conjugate gradients, for all dimensions at once."""
    gram = (counts.T @ counts + RIDGE * sparse.eye_array(len(prior))).astype(np.float32).tocsr()
    diagonal = gram.diagonal()[:, None]
    solution = start.copy()
    residual = counts.T @ targets + RIDGE * prior - gram @ solution
    direction = residual / diagonal
    progress = (residual * direction).sum(0)
    for _ in range(SOLVER_STEPS):
        pushed = gram @ direction
        step = progress / (direction * pushed).sum(0)
        solution += step * direction
        residual -= step * pushed
        previous, progress = progress, (residual * residual / diagonal).sum(0)
        direction = residual / diagonal + progress / previous * direction
    return solution


def fit(counts: sparse.csr_array, targets: np.ndarray, prior: np.ndarray) -> np.ndarray:
    vectors = prior
    for _ in range(ROUNDS):
        # Only direction matters, so each text is rescaled to the length that fits its target best.
        sums = counts @ vectors
        scaled = sparse.diags_array(1 / np.linalg.norm(sums, axis=1)) @ counts
        agreement = (unit(sums) * targets).sum(1).mean()
        vectors = solve_ridge(scaled.tocsr(), targets / agreement, prior, vectors)
    return vectors


def build(tables: Path, wordnet: Path) -> None:
    tokenizer, model = AutoTokenizer.from_pretrained(TEACHER), AutoModel.from_pretrained(TEACHER).eval()
    ends = tokenizer.cls_token_id, tokenizer.sep_token_id
    names, others = gather_texts(tables, wordnet, random.Random(0))
    texts = [ids[:32] for ids in tokenizer(names + others, add_special_tokens=False)["input_ids"] if ids]
    prior = teach(model, [[token] for token in range(len(tokenizer))], *ends)
    targets, counts = teach(model, texts, *ends), count_tokens(texts, len(tokenizer))

    # The direction that all texts share says nothing, and would grow with every word summed.
    centre = targets.mean(0)
    axes = np.linalg.svd(np.cov(np.vstack([targets, prior]).T))[0][:, :DIMENSIONS].astype(np.float32)
    targets, prior = unit((targets - centre) @ axes), unit((prior - centre) @ axes)
    vectors = fit(counts[HELD_OUT:], targets[HELD_OUT:], prior)
    for label, table in (("before", prior), ("after", vectors)):
        cosine = (unit(counts[:HELD_OUT] @ table) * targets[:HELD_OUT]).sum(1).mean()
        print(f"cosine with the reduced teacher on {HELD_OUT} held-out names, {label} fitting: {cosine:.3f}")

    scales = np.abs(vectors).max(1) / 127
    np.savez(
        lexicon.DATA / "vectors.npz",
        vectors=np.round(vectors / scales[:, None]).astype(np.int8),
        scales=scales.astype(np.float32),
        tokenizer=np.frombuffer(tokenizer.backend_tokenizer.to_str().encode(), np.uint8),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("wordnet", type=Path)
    arguments = parser.parse_args()
    build(arguments.tables, arguments.wordnet)
