"""The RNLI paper's transformer: it tells a relation from two table names and two column names."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tablekin.errors import UsageError
from tablekin.index.domains import ColumnRef
from tablekin.language import phrases, splitting
from tablekin.learning import finetuning
from tablekin.learning.cards import claim_folder
from tablekin.learning.encoder import Encoder
from tablekin.learning.recipe import Recipe
from tablekin.learning.scores import Score, by_class
from tablekin.relations.algebra import ALTERNATIVE, BROADER, NARROWER, Relation
from tablekin.relations.corrections import Label
from tablekin.relations.weights import RELATIONS

TASK = "relations"
MIN_LABELS, TITLE_WORDS = 10, 8
_CONVERSES = [RELATIONS.index(relation.converse) for relation in Relation]


def _text(column: ColumnRef) -> str:
    title = [word for word in splitting.words(phrases.title_of(column.table)) if not word.isdigit()]
    return f"{' '.join(title[-TITLE_WORDS:])}: {' '.join(splitting.words(column.column))}"


class RelationClassifier:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    @classmethod
    def load(cls, folder: Path) -> "RelationClassifier":
        return cls(Encoder.load(folder, TASK))

    def classify(self, pairs: Sequence[tuple[ColumnRef, ColumnRef]]) -> list[tuple[Relation, float]]:
        """Each pair is asked in both orders and the answers averaged, so swapping it gives the converse."""
        texts = [(_text(left), _text(right)) for left, right in pairs]
        ordered = [(min(pair), max(pair)) for pair in texts]
        asked = self._encoder.probabilities([*ordered, *((second, first) for first, second in ordered)])
        answers = []
        for (left, right), row in zip(texts, (asked[: len(pairs)] + asked[len(pairs) :, _CONVERSES]) / 2, strict=True):
            relation = RELATIONS[row.argmax()]
            if left == right and relation in (NARROWER, BROADER):
                relation = ALTERNATIVE  # equal texts give no direction
            answers.append((relation.converse if left > right else relation, float(row[RELATIONS.index(relation)])))
        return answers

    def scores(self, study: str, labels: Sequence[Label]) -> list[Score]:
        answers = self.classify([(label.left, label.right) for label in labels])
        return by_class(study, [label.relation for label in labels], [relation for relation, _ in answers])


def _example(label: Label) -> finetuning.Example:
    left, right, number = _text(label.left), _text(label.right), RELATIONS.index(label.relation)
    return [((left, right), number), ((right, left), _CONVERSES[number])]


def train(labels: Sequence[Label], output: Path, recipe: Recipe, progress: Callable[[int, int], None]) -> list[Score]:
    """Train and save a classifier. Gives its scores on the fifth of the labels that it never saw."""
    if len(labels) < MIN_LABELS:
        raise UsageError(
            f"Training needs at least {MIN_LABELS} labelled pairs, and hundreds to be useful; there are {len(labels)}."
        )
    claim_folder(output)
    training, validation, test = finetuning.split(labels, recipe.seed)
    trained = finetuning.fine_tune(
        recipe,
        [relation.value for relation in Relation],
        [_example(label) for label in training],
        lambda candidate: RelationClassifier(candidate).scores("", validation)[-1].f1,
        progress=progress,
    )
    trained.save(output, TASK)
    return RelationClassifier(trained).scores("test set", test)
