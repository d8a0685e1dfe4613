import pytest

from tablekin.language import phrases, splitting, vectors


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("customerid", "customer identifier"),
        ("totalAmountPaid", "total amount paid"),
        ("HTTPStatusCode", "http status code"),
        ("userIDs", "user identifiers"),
        ("sales2019_qty", "sales 2019 quantity"),
        ("dateofbirth", "date of birth"),
        ("invoice_no", "invoice number"),
        ("employability", "employability"),
        ("Größe %", "große percent"),
    ],
)
def test_names_split_into_words(name, words):
    assert " ".join(splitting.words(name)) == words


@pytest.mark.parametrize(
    ("name", "head", "modifiers"),
    [
        ("Regional University Rank", "rank", ["regional", "university"]),
        ("date of birth", "date", ["birth"]),
        ("deaths_male", "deaths", ["male"]),
        ("number of employees", "employees", []),
        ("weight_kg", "weight", []),
        ("sales 2019", "sales", ["2019"]),
        ("population under 15", "population", ["under 15"]),
    ],
)
def test_heads_and_modifiers(name, head, modifiers):
    (phrase,) = phrases.parse(name).phrases
    assert (phrase.head.text, [term.text for term in phrase.modifiers]) == (head, modifiers)


@pytest.mark.parametrize("name", ["col_3", "V12", "Unnamed: 0", "", "17", "3fa85f64a1b2"])
def test_placeholders_mean_nothing(name):
    assert not phrases.parse(name).phrases


def test_vectors_put_related_words_closer():
    assert vectors.similarity("salary", "wage") > vectors.similarity("salary", "latitude") + 0.3
