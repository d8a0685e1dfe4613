import duckdb
import pytest

import tablekin as tk


@pytest.fixture
def checked():
    """Gives an assembly back once its SQL has given the same rows in DuckDB."""

    def check(result):
        assert duckdb.sql(result.sql).fetchall() == result.frame.rows()
        return result

    return check


@pytest.fixture
def assemble(folder, checked):
    return lambda *target, **options: checked(tk.Lake(folder).assemble(*target, **options))
