"""Quote a file's content in a note, briefly."""

from collections.abc import Sequence

SHOWN, SHOWN_LENGTH = 4, 50


def quoted(texts: Sequence[str]) -> str:
    shown = [repr(text if len(text) <= SHOWN_LENGTH else f"{text[:SHOWN_LENGTH]}…") for text in texts[:SHOWN]]
    return ", ".join(shown) + (f" and {len(texts) - SHOWN:,} more" if len(texts) > SHOWN else "")


def left_out(rows: Sequence[Sequence[str]], what: str) -> str:
    lines = [", ".join(filter(None, row)) for row in rows]
    return f"Left out {len(rows):,} {'row' if len(rows) == 1 else 'rows'} {what}: {quoted(lines)}."
