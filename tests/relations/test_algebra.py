from itertools import product

from tablekin import Relation
from tablekin.relations.algebra import merge

# Figure 3 of the RNLI paper, with rows and columns in the order ≡ ⊏ ⊐ ^ | ⌣ #.
FIGURE_3 = ["≡⊏⊐^|⌣#", "⊏⊏⌣⌣|⌣#", "⊐⌣⊐⌣|⌣#", "^⌣⌣^|⌣#", "||||||#", "⌣⌣⌣⌣|⌣#", "#######"]


def test_merging_is_the_papers_table():
    assert ["".join(merge([row, column]).symbol for column in Relation) for row in Relation] == FIGURE_3


def test_merging_is_associative_and_commutes_with_the_converse():
    for a, b, c in product(Relation, repeat=3):
        assert merge([merge([a, b]), c]) is merge([a, merge([b, c])])
        assert merge([a, b]).converse is merge([a.converse, b.converse])
