"""What a user has said about their lake: the relations of some pairs, and their own synonyms and abbreviations.

It is kept in a TOML file of theirs, apart from the index. Entries are only ever appended, so their comments stay.
"""

import json
import re
import shutil
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_
from pathlib import Path
from typing import Any

from tablekin.errors import ReadError, StoreError, UsageError
from tablekin.index.domains import ColumnRef
from tablekin.language import lexicon, splitting
from tablekin.relations.algebra import Relation, parse_relation

FORMAT = 1
OPENING = (
    f"# Corrections for tablekin. Edit them freely; of two entries for one pair, the later wins.\nformat = {FORMAT}\n"
)
_FIELDS = {"pair": {"left", "right", "relation"}, "synonyms": {"words"}, "abbreviation": {"short", "long"}}
_SHORT_FOR = "is short for"
Words = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Label:
    left: ColumnRef
    right: ColumnRef
    relation: Relation


def _singular(word: str) -> str:
    """The user's words are often in no dictionary."""
    return lexicon.lemma(word) if lexicon.base_entry(word) or len(word) < 4 else word.removesuffix("s")


def _words(text: str) -> Words:
    return tuple(map(_singular, splitting.split(text)))


def _texts(value: Any, fewest: int, most: int | None = None) -> list[str]:
    is_list = isinstance(value, list) and all(isinstance(item, str) and item.strip() for item in value)
    if not is_list or not fewest <= len(value) <= (most or len(value)):
        raise UsageError(f"expected {fewest}{'' if most else ' or more'} pieces of text, not {value!r}")
    return list(value)


@dataclass(frozen=True)
class Corrections:
    labels: tuple[Label, ...] = ()
    lakes: tuple[str, ...] = ()  # for each label, the lake under which its tables lie, if it says
    # Synonyms, or a phrase and its abbreviation, with the verb for a step.
    groups: tuple[tuple[tuple[str, ...], str], ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Corrections":
        entries = tomllib.loads(text)
        version = entries.pop("format", FORMAT)
        if not isinstance(version, int) or version > FORMAT:
            raise UsageError(f"it is format {version}, and this tablekin reads up to {FORMAT}; upgrade tablekin")
        for kind, found in entries.items():
            if kind not in _FIELDS or not isinstance(found, list):
                raise UsageError(f"{kind!r} is not one of [[{']], [['.join(_FIELDS)}]]")
            if any(not isinstance(entry, dict) or entry.keys() - {"lake"} != _FIELDS[kind] for entry in found):
                raise UsageError(f"each [[{kind}]] needs exactly {', '.join(sorted(_FIELDS[kind]))}")
        labels = (
            Label(
                ColumnRef(*_texts(pair["left"], 2, 2)),
                ColumnRef(*_texts(pair["right"], 2, 2)),
                parse_relation(pair["relation"]),
            )
            for pair in entries.get("pair", [])
        )
        groups = [(_texts(entry["words"], 2), "means") for entry in entries.get("synonyms", [])]
        groups += [
            (_texts([entry["long"], entry["short"]], 2), _SHORT_FOR) for entry in entries.get("abbreviation", [])
        ]
        if wordless := [word for words, _ in groups for word in words if not any(map(str.isalnum, word))]:
            raise UsageError(f"{wordless[0]!r} is not a word")
        lakes = tuple(str(pair.get("lake", "")) for pair in entries.get("pair", []))
        return cls(tuple(labels), lakes, tuple((tuple(words), verb) for words, verb in groups))

    @classmethod
    def load(cls, path: Path) -> "Corrections":
        try:
            return cls.parse(path.read_text(encoding="utf-8-sig"))
        except FileNotFoundError:
            return cls()
        except (OSError, ValueError) as error:
            raise ReadError(f"Cannot read the corrections in {path}: {str(error).rstrip('.')}.") from error

    @cached_property
    def relations(self) -> Mapping[tuple[ColumnRef, ColumnRef], Relation]:
        """Each corrected pair, in both orders."""
        relations: dict[tuple[ColumnRef, ColumnRef], Relation] = {}
        for label in self.labels:
            relations |= {(label.left, label.right): label.relation, (label.right, label.left): label.relation.converse}
        return relations

    def by_path(self, folder: Path) -> "Corrections":
        """With each table given by its full path, for use outside a lake. `folder` is the lake of those with none."""

        def located(column: ColumnRef, lake: str) -> ColumnRef:
            return ColumnRef((folder / lake / column.table).resolve().as_posix(), column.column)

        pairs = zip(self.labels, self.lakes, strict=True)
        return replace(
            self, labels=tuple(Label(located(p.left, lake), located(p.right, lake), p.relation) for p, lake in pairs)
        )

    @cached_property
    def _meanings(self) -> Mapping[Words, tuple[str, str]]:
        """For each of the user's words, the one that stands for it and a step."""
        united: list[dict[Words, str]] = []
        for group, verb in self.groups:
            if verb != _SHORT_FOR:
                words = {_words(word): word for word in group}
                touching = [known for known in united if known.keys() & words.keys()]
                united = [known for known in united if known not in touching] + [reduce(or_, [*touching, words])]
        meanings: dict[Words, tuple[str, str, str]] = {}
        for synonyms in united:
            # A word that the dictionary knows stands for the rest, so that they get its kinds and opposites too.
            leader = max(synonyms, key=lambda words: all(map(lexicon.base_entry, words)))
            meanings |= {
                words: (synonyms[leader], word, "means") for words, word in synonyms.items() if words != leader
            }
        meanings |= {_words(group[1]): (group[0], group[1], verb) for group, verb in self.groups if verb == _SHORT_FOR}
        return {
            words: (meant, f'by your corrections, "{word}" {verb} "{meant}"')
            for words, (meant, word, verb) in meanings.items()
        }

    def rewrite(self, name: str) -> tuple[str, tuple[str, ...]]:
        """The name with the user's words replaced by what they mean, and a step for each replacement."""
        if not self.groups:
            return name, ()
        tokens, position = splitting.split(name), 0
        steps: list[str] = []
        while position < len(tokens) and len(steps) < splitting.MAX_NAME_LENGTH:
            runs = (tuple(map(_singular, tokens[position:end])) for end in range(len(tokens), position, -1))
            run = next((run for run in runs if run in self._meanings), None)
            meant, step = self._meanings[run] if run else ("", "")
            # What replaces a word may be the user's own word too, unless that would go round in a circle.
            if run and step not in steps:
                tokens[position : position + len(run)] = splitting.split(meant)
                steps.append(step)
            else:
                position += 1
        return (" ".join(tokens), tuple(steps)) if steps else (name, ())

    def spellings(self, name: str) -> list[str]:
        """Every word of the groups that a name draws on."""
        used = f" {' '.join((*_words(name), *_words(self.rewrite(name)[0])))} "
        return [
            word for words, _ in self.groups if any(f" {' '.join(_words(w))} " in used for w in words) for word in words
        ]


def _toml(value: str | Sequence[str]) -> str:
    """JSON's strings and lists are TOML's, but for the delete character."""
    return re.sub("\x7f", r"\\u007f", json.dumps(value, ensure_ascii=False))


def append(path: Path, kind: str, **fields: str | Sequence[str]) -> None:
    """Add an entry, atomically. A file that cannot be read is left as it is."""
    import filelock

    if not all(
        isinstance(text, str) for value in fields.values() for text in (value if isinstance(value, list) else [value])
    ):
        raise UsageError("A correction is made of text.")
    entry = f"\n[[{kind}]]\n" + "".join(f"{name} = {_toml(value)}\n" for name, value in fields.items())
    Corrections.parse(entry)
    path = path.resolve()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(path.with_name(f".{path.name}.lock")):
            Corrections.load(path)
            text = (path.read_text(encoding="utf-8-sig") if path.exists() else "") or OPENING
            Corrections.parse(text + entry)
            draft = path.with_name(f".{path.name}.draft")
            draft.write_text(text + entry, encoding="utf-8")
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
    except (OSError, ValueError) as error:
        raise StoreError(f"Cannot add to the corrections in {path}: {error}.") from error
