"""Turn a file's bytes into text, a piece at a time."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from tablekin.errors import ReadError
from tablekin.reading import limits
from tablekin.reading.stopping import checkpoint

SAMPLE = 2048
_CONTROLS = re.compile("[\x00\x02-\x08\x0e-\x19]")


def _encoding_of(data: bytes) -> str:
    import charset_normalizer  # many lakes are all ASCII

    # The first encoding that fits is right. Judging how tidy the text looks misreads real UTF-8, so the
    # other arguments turn that off.
    encodings = ["utf_8", "utf_16", "cp1252", "latin_1"]
    best = charset_normalizer.from_bytes(
        data, cp_isolation=encodings, threshold=9, steps=1, chunk_size=1, preemptive_behaviour=False
    ).best()
    return best.encoding if best else encodings[0]


def _blocks(path: Path) -> Iterator[bytes]:
    """Blocks that end where a character does, in UTF-16 as in UTF-8."""
    with path.open("rb") as file:
        while data := file.read(min(limits.PIECE_BYTES, path.stat().st_size + 1)):
            checkpoint()
            data += file.readline(limits.PIECE_BYTES)
            yield data + file.read(1) if len(data) % 2 and file.peek(1)[:1] == b"\0" else data


class Text:
    """A file's text, in pieces that end at a line's end. `notes` is complete once they have been read."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self._path, self._encoding = path, encoding
        self.notes: tuple[str, ...] = ()

    def _decoded(self) -> Iterator[str]:
        decoder, encoding = None, self._encoding
        try:
            for data in _blocks(self._path):
                # ASCII says nothing about the bytes that follow it.
                if not decoder and (encoding or not data.isascii()):
                    encoding = encoding or _encoding_of(data)
                    decoder = codecs.getincrementaldecoder(encoding)()
                    if not self._encoding and not encoding.startswith("utf"):
                        self.notes = (f"It is not UTF-8, and was read as {encoding}, which is a guess.",)
                yield decoder.decode(data) if decoder else data.decode("ascii")
            if decoder:
                decoder.decode(b"", final=True)
        except UnicodeError as error:
            raise ReadError(f"it is not all {encoding} text; name its encoding with --encoding") from error

    def __iter__(self) -> Iterator[str]:
        pieces, unfinished = self._decoded(), ""
        text = next(pieces, "").lstrip("\ufeff").removeprefix("ï»¿")  # a byte-order mark, even one saved as Latin-1
        start = text[:SAMPLE]
        if len(_CONTROLS.findall(start)) > max(1, len(start) / 50):
            raise ReadError("it holds binary data, not text; if it is text, name its encoding with --encoding")
        start = text[: 32 * SAMPLE]
        ends_with_return = start.count("\r") > 2 * start.count("\n")
        for following in pieces:
            text = unfinished + (text.replace("\r", "\n") if ends_with_return else text)
            end = text.rfind("\n") + 1
            if end:
                yield text[:end]
            unfinished, text = text[end:], following
            limits.check(len(unfinished), limits.LINE_BYTES, "characters in a line")
        # Old programs mark the end of a file with Ctrl-Z.
        yield (unfinished + (text.replace("\r", "\n") if ends_with_return else text)).rstrip("\x1a\0")
