"""Two column names as they were read: each word with its part in the name."""

from collections.abc import Iterator

from tablekin.language import phrases, splitting
from tablekin.relations.algebra import Relation
from tablekin.views.pictures.grids import badge
from tablekin.views.pictures.markup import Html, figure, tag


def _roles(name: phrases.Name) -> Iterator[tuple[phrases.Term, str]]:
    for at, phrase in enumerate(name.phrases):
        yield phrase.head, "modifier" if at else "head"
        yield from ((term, "head" if term in name.conjuncts else "modifier") for term in phrase.modifiers)
    yield from ((term, "set aside") for term in name.transparent)


def _word(text: str, role: str, is_shared: bool = False, written: str = "") -> Html:
    remark = f"{role}, from “{written}”" if written else role
    cls = f"tk-word tk-{role.replace(' ', '-')}{' tk-shared' * is_shared}"
    mark = tag("span", " ✓", role="img", aria_label="in both") if is_shared else None
    return tag("span", tag("span", text, mark), " ", tag("small", remark), " ", cls=cls)


def _marked(name: phrases.Name, other: phrases.Name) -> Html:
    tokens = splitting.split(name.text)

    def position(term: phrases.Term) -> int:
        first = next(iter(term.written.split()), "")
        return next((at for at, token in enumerate(tokens) if token == first), len(tokens))

    words = [
        _word(
            f"{'not ' * term.negated}{term.text}",
            role,
            term.key in other.keys,
            term.written * (term.written != term.text),
        )
        for term, role in sorted(_roles(name), key=lambda found: position(found[0]))
    ]
    words += [_word(unit, "unit") for unit in name.units]
    reading = tag("div", words, cls="tk-words") if words else tag("div", "a name that says nothing", cls="tk-muted")
    return tag("div", tag("div", name.text, cls="tk-written"), reading, cls="tk-name")


def marked_names(left: str, right: str, relation: Relation | None = None) -> Html:
    first, second = phrases.parse(left), phrases.parse(right)
    between = tag("div", badge(relation)) if relation else None
    return figure(
        tag("div", _marked(first, second), between, _marked(second, first), cls="tk-names"),
        caption="The head says what a column holds, and modifiers narrow it."
        + " ✓ marks what both names have." * bool(first.keys & second.keys),
    )
