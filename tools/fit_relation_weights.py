"""Refit the shipped weights of the relation evidence, and print their cross-validated scores. Needs scikit-learn.

python tools/fit_relation_weights.py DATA

They are fitted on the part of DATA/relations.csv that is not held out, and on relation_labels.csv beside this
script: 974 more model-labelled pairs, from tables of the same families.
"""

import json
import sys
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from tablekin.learning.labels import read_labels
from tablekin.learning.pairs import profile_pairs
from tablekin.learning.scores import by_class
from tablekin.relations import inference, weights
from tablekin.relations.evidence import mirrored
from tablekin.relations.findings import Findings, Sight

sys.path.append(str(Path(__file__).parent.parent / "benchmarks"))
from common import data_folder
from relation_split import family_finder, split

MORE_LABELS = Path(__file__).with_name("relation_labels.csv")
REGULARISATION = 0.3
FEWEST_SIGHTINGS = 6
FOLDS, REPEATS = 6, 2
# The further pairs were drawn to be related more often. This evidence absorbs that, and is not shipped.
DRAWN_DIFFERENTLY = "drawn differently"


def fit(evidence: list[dict[str, float]], truth: list[str]) -> dict[str, list[float]]:
    """Each pair is shown in both orders, and the weights are then made exactly symmetrical."""
    swapped = [{mirrored(name): value for name, value in one.items()} for one in evidence]
    names, seen = DictVectorizer(), Counter(name for one in evidence + swapped for name in one)
    matrix = names.fit_transform(
        [
            {name: float(value) for name, value in one.items() if seen[name] >= FEWEST_SIGHTINGS}
            for one in evidence + swapped
        ]
    )
    model = LogisticRegression(C=REGULARISATION, max_iter=500).fit(
        matrix.toarray(), truth + [r.converse for r in truth]
    )
    order = [list(model.classes_).index(relation) for relation in weights.RELATIONS]
    rows = dict(zip(names.feature_names_, model.coef_[order].T, strict=True)) | {
        weights.ALWAYS: model.intercept_[order]
    }
    converses = [weights.RELATIONS.index(relation.converse) for relation in weights.RELATIONS]
    rows = {name: ((row + rows[mirrored(name)][converses]) / 2).round(3) + 0.0 for name, row in rows.items()}
    return {name: row.tolist() for name, row in sorted(rows.items()) if name != DRAWN_DIFFERENTLY and row.any()}


def main(data: Path) -> None:
    given, family = split(data)[0], family_finder(data)
    lake = profile_pairs(given + read_labels([MORE_LABELS]), data)
    given = lake.labels[: len(set(given) & set(lake.labels))]
    truth, pairs = [label.relation for label in lake.labels], lake.pairs
    print(f"{len(pairs)} pairs", *lake.notes, sep="\n")
    counts = Counter(truth[: len(given)]) + Counter(relation.converse for relation in truth[: len(given)])
    priors = [round(counts[relation] / counts.total(), 4) for relation in weights.RELATIONS]
    fitted = {}
    for sight in Sight:
        findings = [Findings.of(*pair, sight=sight) for pair in pairs]
        evidence = [found.evidence | {DRAWN_DIFFERENTLY: n >= len(given)} for n, found in enumerate(findings)]
        usable = [n for n, found in enumerate(findings) if found.sight is sight]
        fitted[sight] = fit([evidence[n] for n in usable], [truth[n] for n in usable])

        tested, answers = [], []
        for repeat in range(REPEATS):
            folds = [
                [zlib.crc32(f"{repeat}{family(c.table.name)}".encode()) // 7 % FOLDS for c in pair[:2]]
                for pair in pairs
            ]
            for fold in range(FOLDS):
                seen = [n for n in usable if fold not in folds[n]]
                model = {sight: weights.Weights.of(fit([evidence[n] for n in seen], [truth[n] for n in seen]), priors)}
                unseen = [n for n in usable if n < len(given) and folds[n][0] == fold]
                tested += unseen
                answers += [inference.infer(findings[n], model) for n in unseen]
        scores = by_class("", [truth[n] for n in tested], [answer.relation for answer in answers])
        print(f"{sight}, F1:", ", ".join(f"{found.label} {found.f1:.3f}" for found in scores))
        right = np.mean([answer.relation is truth[n] for n, answer in zip(tested, answers, strict=True)])
        print(
            f"  {right:.3f} right, with a mean confidence of {np.mean([answer.confidence for answer in answers]):.3f}"
        )
    text = json.dumps({"relations": weights.RELATIONS, "priors": priors, "weights": fitted})
    weights.FILE.write_text(text.replace('], "', '],\n"').replace('{"', '{\n"').replace('}, "', '},\n"') + "\n")


if __name__ == "__main__":
    main(data_folder(__doc__))
