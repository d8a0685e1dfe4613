"""Start the explorer as a process of its own, on loopback, and ask it for pages."""

import http.client
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode, urlsplit

UNFINISHED = 202


@dataclass(frozen=True)
class Served:
    address: str
    pid: int

    def fetch(self, path: str, method: str = "GET", **query: object) -> tuple[int, bytes]:
        with closing(http.client.HTTPConnection(self.address, timeout=300)) as connection:
            connection.request(method, f"{path}?{urlencode(query)}")
            response = connection.getresponse()
            return response.status, response.read()

    def page(self, path: str, method: str = "GET", **query: object) -> None:
        """Until the result is shown, past any page of progress."""
        while (status := self.fetch(path, method, **query)[0]) == UNFINISHED:
            pass
        assert status == 200, (path, query, status)


@contextmanager
def serving(lake: Path, store: Path, corrections: Path) -> Iterator[Served]:
    command = [sys.executable, "-m", "tablekin", "serve", lake, "--port=0", "--store", store]
    with subprocess.Popen([*command, "--corrections", corrections], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Served(urlsplit(process.stdout.readline().strip()).netloc, process.pid)
        finally:
            process.send_signal(signal.SIGTERM)
