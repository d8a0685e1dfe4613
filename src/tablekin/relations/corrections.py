"""What a user has said about their lake: the relations of some pairs, and their own synonyms and abbreviations.

It is kept in a TOML file of theirs, apart from the index. Entries are only ever appended, so their comments stay.
"""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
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
    # Each group of words means what its first does. The step says so in the user's terms.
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
            if any(not isinstance(entry, dict) or entry.keys() != _FIELDS[kind] for entry in found):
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
            (_texts([entry["long"], entry["short"]], 2), "is short for") for entry in entries.get("abbreviation", [])
        ]
        return cls(tuple(labels), tuple((tuple(words), verb) for words, verb in groups))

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

    @cached_property
    def _meanings(self) -> Mapping[Words, tuple[str, str]]:
        """For each of the user's words, the one that stands for it and a step. Groups that share a word are united."""
        meant: dict[Words, str] = {}
        told: dict[Words, str] = {}
        for group, verb in self.groups:
            leaders = [meant.get(_words(word), word) for word in group]
            meant = {words: leaders[0] if leader in leaders else leader for words, leader in meant.items()}
            meant |= dict.fromkeys(map(_words, group), leaders[0])
            told |= {_words(word): f'by your corrections, "{word}" {verb}' for word in group[1:]}
            told.setdefault(_words(group[0]), f'by your corrections, "{group[0]}" means')
        return {
            words: (leader, f'{told[words]} "{leader}"') for words, leader in meant.items() if words != _words(leader)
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
            draft.replace(path)
    except (OSError, ValueError) as error:
        raise StoreError(f"Cannot add to the corrections in {path}: {error}.") from error
