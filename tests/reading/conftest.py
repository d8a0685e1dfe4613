import pytest

import tablekin as tk
from tablekin.reading import limits


@pytest.fixture
def read_text(tmp_path):
    def read(text, name="t.csv", **options):
        (tmp_path / name).write_bytes(text.encode())
        return tk.read(tmp_path / name, **options)

    return read


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(limits, "PIECE_BYTES", 2000)
    monkeypatch.setattr(limits, "PIECE_CELLS", 200)
