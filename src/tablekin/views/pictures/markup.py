"""Build markup in which all text is escaped, unless it is markup built here."""

from collections.abc import Callable, Iterable
from functools import cache
from html import escape
from importlib.resources import files
from typing import TypeAlias

from rich.cells import cell_len, set_cell_size

from tablekin.relations.wording import counted
from tablekin.views.text import printable

Content: TypeAlias = "str | Iterable[Content] | None"
Attribute = str | float | None
Link = Callable[[str], str | None]
# The pixels that are allowed for a character of a label. They suit the widest of the usual system fonts.
_WIDTHS = dict.fromkeys("ijl.,:;'|! ", 3.7) | dict.fromkeys("frt-()/I", 4.7) | dict.fromkeys("mwMW%@…<>=+#&", 11.5)
LETTER, CAPITAL = 7.4, 8.5
# Pictures up to these widths shrink to fit the screen. A wider one scrolls.
PHONE, LAPTOP = 480, 1400


@cache
def stylesheet() -> str:
    return files("tablekin.views").joinpath("static/tablekin.css").read_text(encoding="utf-8")


class Html(str):
    """Markup that is safe to put in a page. Templates leave it as it is, and notebooks draw it."""

    __slots__ = ()

    def __html__(self) -> str:
        return self

    def _repr_html_(self) -> str:
        # The classes stop notebooks from typesetting what lies between two dollar amounts.
        return f'<div class="tk tex2jax_ignore mathjax_ignore"><style>{stylesheet()}</style>{self}</div>'


def join(*parts: Content) -> Html:
    return Html(
        "".join(
            part if isinstance(part, Html) else escape(printable(part)) if isinstance(part, str) else join(*part)
            for part in parts
            if part is not None
        )
    )


def _attribute(name: str, value: str | float) -> str:
    text = escape(printable(value)) if isinstance(value, str) else f"{round(value, 2):g}"
    return f' {"class" if name == "cls" else name.replace("_", "-")}="{text}"'


def tag(name: str, /, *content: Content, **attributes: Attribute) -> Html:
    """`cls` stands for `class`, and `_` for `-`. An attribute that is None is left out."""
    written = "".join(_attribute(key, value) for key, value in attributes.items() if value is not None)
    return Html(f"<{name}{written}>{join(*content)}</{name}>")


def linked(address: str | None, *content: Content, **attributes: Attribute) -> Html:
    return tag("a", *content, href=address, **attributes) if address else join(*content)


def no_link(*_: object) -> None:
    return None


def clipped(text: str, most: int) -> str:
    """Shortened in the middle, since like names differ at their ends."""
    text = " ".join(printable(text).split())
    if cell_len(text) <= most:
        return text
    end = set_cell_size(text[::-1], (most - 1) // 2).rstrip()[::-1]
    return f"{set_cell_size(text, most // 2).rstrip()}…{end}"


def shortened(text: str, most: int) -> str:
    text = " ".join(printable(text).split())
    return text if cell_len(text) <= most else f"{set_cell_size(text, most - 1).rstrip()}…"


def _width(char: str) -> float:
    return _WIDTHS.get(char) or (CAPITAL if char.isupper() else LETTER * cell_len(char))


def width_of(labels: Iterable[str]) -> float:
    return max((sum(map(_width, label)) for label in labels), default=0)


def label(text: str, most: int, x: float, y: float, **attributes: Attribute) -> Html:
    """Text in a picture. If it is shortened, all of it shows under the pointer."""
    short = clipped(text, most)
    return tag("text", tag("title", text) if short != text else None, short, x=x, y=y, **attributes)


def scrolling(name: str, *content: Content) -> Html:
    return tag("div", *content, cls="tk-scroll", tabindex=0, role="group", aria_label=name)


def svg(width: float, height: float, alternative: str, *content: Content, cls: str, has_links: bool = False) -> Html:
    """Screen readers would hide the links in an image, so a picture with links is a group."""
    return tag(
        "svg",
        *content,
        cls=f"tk-picture {cls}",
        width=round(width),
        height=round(height),
        viewBox=f"0 0 {round(width)} {round(height)}",
        role="group" if has_links else "img",
        aria_label=alternative,
    )


def fitted(width: float, name: str, picture: Html) -> Html:
    return (
        picture
        if width <= PHONE
        else scrolling(name, tag("div", picture, cls="tk-fits") if width <= LAPTOP else picture)
    )


def figure(*content: Content, caption: Content = None, cls: str = "") -> Html:
    return tag("figure", *content, tag("figcaption", caption) if caption else None, cls=f"tk-figure {cls}".strip())


def note(*content: Content) -> Html:
    return tag("p", *content, cls="tk-note")


def more(count: int, noun: str) -> Html | None:
    return note(f"and {counted(count, f'more {noun}')}") if count > 0 else None


def chips(items: Iterable[Content]) -> Html:
    return tag("ul", (tag("li", item, cls="tk-chip") for item in items), cls="tk-chips")


def samples(values: Iterable[str], most: int = 28) -> Html:
    """Cell values, as many as fill about two lines."""
    room, items = 4 * most, []
    for value in values:
        short = shortened(value, most)
        if (room := room - cell_len(short) - 3) >= 0:
            items.append(short if short == value else tag("span", short, title=value))
    return chips(items)


def details(summary: Content, *content: Content, cls: str | None = None) -> Html:
    return tag("details", tag("summary", summary), *content, cls=cls)


def table(name: str, header: Iterable[str], rows: Iterable[Iterable[Content]], numbers: Iterable[int] = ()) -> Html:
    """`numbers` has the positions of the columns to align on the right."""
    classes = dict.fromkeys(numbers, "tk-number")
    heads = [tag("th", text, scope="col", cls=classes.get(at)) for at, text in enumerate(header)]
    body = (tag("tr", (tag("td", cell, cls=classes.get(at)) for at, cell in enumerate(row))) for row in rows)
    return scrolling(name, tag("table", tag("thead", tag("tr", heads)) if heads else None, tag("tbody", body)))


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def path(name: str) -> Html:
    """A table's name, with its folder subdued."""
    folder, slash, file = name.rpartition("/")
    return tag(
        "span", tag("span", folder, slash, Html("<wbr>"), cls="tk-folder") if slash else None, file, cls="tk-path"
    )
