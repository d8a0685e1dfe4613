"""Write the small index that the tests keep for the current format. Never rewrite one whose format was released."""

import shutil
import tempfile
from pathlib import Path

import tablekin as tk
from tablekin.index import domains
from tablekin.index.segment import FORMAT
from tablekin.index.store import LOCK

FILES = {
    "rents.csv": "town,rent\nAshenford,900\nBrackenford,1200\nCorranford,750\n",
    "films.csv": "Films of the year\ntitle,director\nNight Ferry,Ann Reed\nSalt,Bo Lind\n",
    "rain.csv": "place,rainfall\n" + "".join(f"Station {letter},{n * n}\n" for n, letter in enumerate("ABCDEFGHIJKL")),
    "broken.parquet": "not Parquet",
}

if __name__ == "__main__":
    store = Path(__file__).parent.parent / "tests/index/stored" / f"format-{FORMAT}"
    shutil.rmtree(store, ignore_errors=True)
    with tempfile.TemporaryDirectory() as lake:
        for name, text in FILES.items():
            Path(lake, name).write_text(text, encoding="utf-8")
        print(tk.Lake(lake, store).index())
    for derived in (store / LOCK, *store.glob(domains.FILES)):
        derived.unlink(missing_ok=True)
