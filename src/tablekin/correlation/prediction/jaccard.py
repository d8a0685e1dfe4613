"""The correlation paper's baseline."""

import re

import numpy as np

from tablekin.correlation.pairs import Floats, Pairs
from tablekin.correlation.prediction.schemas import Schema
from tablekin.correlation.rows import Method


def tokens(name: str) -> list[str]:
    """The paper's tokens: what spaces and underscores separate."""
    return re.findall(r"[^\s_]+", name.lower())


class Jaccard:
    """The share of tokens that two names have in common. It is a score, and not a calibrated chance."""

    def probabilities(self, schema: Schema, pairs: Pairs, method: Method) -> Floats:
        sets = [set(tokens(name)) for name in schema.names]
        return np.array([len(sets[a] & sets[b]) / max(len(sets[a] | sets[b]), 1) for a, b in pairs.listed()])
