"""Relations on the held-out third of `relations.csv`, beside the paper's rules and fine-tuned transformers.

Give any number of encoders to train, or folders of models already trained on the other pairs.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from common import report
from relation_split import split

from tablekin.learning.evaluation import ALL, evaluate
from tablekin.learning.labels import read_labels
from tablekin.learning.pairs import profile_pairs
from tablekin.learning.recipe import Recipe
from tablekin.learning.scores import MACRO
from tablekin.relations.context import compare_tables
from tablekin.relations.judge import Judge

MORE_LABELS = Path(__file__).parent.parent / "tools/relation_labels.csv"


def seconds_a_pair(work, pairs: int) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) / pairs


def calibration(truth, answers) -> str:
    """The mean gap between confidence and accuracy, over five equal groups by confidence."""
    right = np.array([answer.relation is label for answer, label in zip(answers, truth, strict=True)])
    confidence = np.array([answer.confidence for answer in answers])
    groups = np.array_split(np.argsort(confidence), 5)
    pairs = " ".join(f"{confidence[group].mean():.2f}:{right[group].mean():.2f}" for group in groups)
    return f"{np.mean([abs(confidence[group].mean() - right[group].mean()) for group in groups]):.3f} ({pairs})"


def main(data: Path, encoders: list[str]) -> None:
    given, held_out = split(data)
    lake = profile_pairs(held_out, data)
    truth, pairs = [label.relation for label in lake.labels], lake.pairs
    print(f"{len(pairs)} of {len(held_out)} held-out pairs", *lake.notes, sep="\n")

    def infer_all():
        return [Judge().infer(left, right, compare_tables(left.table, right.table)) for left, right, _ in pairs]

    # The first pass also parses every name and table for the first time; a search meets most of them again.
    first, again = (seconds_a_pair(infer_all, len(pairs)) for _ in range(2))
    for ours, paper in zip(*(evaluate(lake, Judge(rules)) for rules in ("default", "paper")), strict=True):
        if ours.study == ALL or ours.label == MACRO or not ours.answers:
            report(
                f"{ours.study}: {ours.label}", f"F1 {ours.f1:.3f} of {ours.pairs}", f"the paper's rules {paper.f1:.3f}"
            )
    report("calibration error (confidence:accuracy)", calibration(truth, infer_all()), "")
    report("CPU time a pair, first and again", f"{first * 1e3:.2f} ms; {again * 1e3:.2f} ms", "")

    for encoder in encoders:
        from tablekin.learning import classifier

        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(encoder) if Path(encoder).is_dir() else Path(scratch)
            if not Path(encoder).is_dir():
                recipe = Recipe(encoder, epochs=6, learning_rate=1e-4 if "MiniLM" in encoder else 5e-5)
                classifier.train(given + read_labels([MORE_LABELS]), folder, recipe, progress=lambda *_: None)
            model = classifier.RelationClassifier.load(folder)
            start = time.process_time()
            scores = model.scores(ALL, held_out)
            each = (time.process_time() - start) / len(held_out)
        report(
            f"{encoder}: {MACRO}", f"F1 {scores[-1].f1:.3f}", ", ".join(f"{s.label} {s.f1:.2f}" for s in scores[:-1])
        )
        report(
            f"{encoder}: CPU time a pair, in batches",
            f"{each * 1e3:.1f} ms",
            f"{each / first:.0f}x; {each / again:.0f}x the default's",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("encoders", nargs="*")
    arguments = parser.parse_args()
    main(arguments.data, arguments.encoders)
