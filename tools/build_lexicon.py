"""Rebuild the shipped lexicon from WordNet's database files (Debian: `apt-get install wordnet-base`).

python tools/build_lexicon.py /usr/share/wordnet
"""

import argparse
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

OUTPUT = Path(__file__).parent.parent / "src/tablekin/language/data/lexicon.sqlite"
PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
SENSE_KEY_PARTS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
MAX_WORDS_IN_ENTRY = 3
SCHEMA = """
CREATE TABLE word (
    text TEXT PRIMARY KEY,
    noun_senses TEXT, adjective_senses TEXT,  -- synset ids, commonest first
    noun_uses INT, verb_uses INT, adjective_uses INT, adverb_uses INT,  -- null if never that part of speech
    antonyms TEXT, derivations TEXT
) WITHOUT ROWID;
CREATE TABLE irregular (form TEXT PRIMARY KEY, base TEXT) WITHOUT ROWID;
CREATE TABLE synset (id INTEGER PRIMARY KEY, name TEXT, category INT, is_instance INT, parents TEXT);
"""

Key = tuple[str, str]  # part of speech, offset


@dataclass
class Synset:
    category: int
    words: list[str]
    pointers: list[tuple[str, Key, int, int]]  # symbol, target, source word, target word (0: the synset)
    gloss: str


def records(path: Path) -> Iterator[str]:
    return (line for line in path.read_text().splitlines() if not line.startswith(" "))


def spelling(lemma: str) -> str:
    return re.sub(r"[_-]", " ", re.sub(r"\(\w+\)$", "", lemma)).lower()


def read_synsets(folder: Path) -> dict[Key, Synset]:
    synsets = {}
    for part, suffix in PARTS.items():
        for line in records(folder / f"data.{suffix}"):
            body, gloss = line.split("|", 1)
            fields = body.split()
            end = 4 + 2 * int(fields[3], 16)
            pointers = []
            for start in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
                symbol, offset, target_part, ends = fields[start : start + 4]
                target = (target_part.replace("s", "a"), offset)
                pointers.append((symbol, target, int(ends[:2], 16), int(ends[2:], 16)))
            words = [spelling(word) for word in fields[4:end:2]]
            synsets[part, fields[0]] = Synset(int(fields[1]), words, pointers, gloss.strip())
    return synsets


def read_senses(folder: Path) -> dict[str, dict[str, list[Key]]]:
    senses: dict[str, dict[str, list[Key]]] = defaultdict(dict)
    for part, suffix in PARTS.items():
        for line in records(folder / f"index.{suffix}"):
            fields = line.split()
            word = spelling(fields[0])
            if re.fullmatch(r"[a-z ]+", word) and len(word.split()) <= MAX_WORDS_IN_ENTRY:
                senses[word].setdefault(part, [(part, offset) for offset in fields[-int(fields[2]) :]])
    return senses


def read_uses(folder: Path) -> Counter[tuple[str, str]]:
    uses: Counter[tuple[str, str]] = Counter()
    for line in records(folder / "cntlist.rev"):
        key, _, count = line.split()
        lemma, sense = key.split("%")
        uses[spelling(lemma), SENSE_KEY_PARTS[sense[0]]] += int(count)
    return uses


def linked_words(word: str, keys: list[Key], symbols: str, synsets: dict[Key, Synset]) -> str | None:
    linked = {
        synsets[target].words[to - 1]
        for key in keys
        for symbol, target, source, to in synsets[key].pointers
        if symbol in symbols and source and synsets[key].words[source - 1] == word
    }
    return ",".join(sorted(linked - {word})) or None


def build(folder: Path, output: Path) -> None:
    synsets, senses, uses = read_synsets(folder), read_senses(folder), read_uses(folder)
    ids = {key: number for number, key in enumerate(key for key in synsets if key[0] in "na")}
    output.unlink(missing_ok=True)
    database = sqlite3.connect(output)
    database.executescript(SCHEMA)
    for word, by_part in sorted(senses.items()):
        every = [key for keys in by_part.values() for key in keys]
        row = (
            word,
            *(",".join(str(ids[key]) for key in by_part.get(part, [])) or None for part in "na"),
            *(uses[word, part] if part in by_part else None for part in PARTS),
            linked_words(word, every, "!", synsets),
            linked_words(word, every, "+\\", synsets),
        )
        database.execute("INSERT INTO word VALUES (?,?,?,?,?,?,?,?,?)", row)
    for suffix in ("noun", "verb"):
        for line in records(folder / f"{suffix}.exc"):
            form, base, *_ = map(spelling, line.split())
            database.execute("INSERT OR IGNORE INTO irregular VALUES (?,?)", (form, base))
    for key, number in ids.items():
        if key[0] == "n":
            synset = synsets[key]
            parents = [(symbol, ids[target]) for symbol, target, *_ in synset.pointers if symbol[0] == "@"]
            is_instance = any(symbol == "@i" for symbol, _ in parents)
            listed = ",".join(str(parent) for _, parent in parents)
            row = (number, synset.words[0], synset.category, is_instance, listed)
            database.execute("INSERT INTO synset VALUES (?,?,?,?,?)", row)
    database.commit()
    database.execute("VACUUM")
    database.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    build(parser.parse_args().wordnet, OUTPUT)
