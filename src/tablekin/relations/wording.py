"""Small pieces of the sentences in an explanation."""

from collections.abc import Iterable


def listed(items: Iterable[object]) -> str:
    *leading, last = map(str, items)
    return f"{', '.join(leading)} and {last}" if leading else last


def quoted(text: str, limit: int = 48) -> str:
    text = " ".join(text.split())
    return f'"{text if len(text) <= limit else text[: limit - 1] + "…"}"'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def figure(number: float) -> str:
    if 1000 <= abs(number) < 1e15:
        return f"{number:.0f}" if abs(number) < 10_000 else f"{number:,.0f}"
    return f"{number:.4g}"
