import http.client
import json
import shutil
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from html.parser import HTMLParser
from threading import Event, Thread
from urllib.parse import urlencode

import pytest

from tablekin.web.jobs import advance
from tablekin.web.served import ServedLake
from tablekin.web.server import Server, listen
from tablekin.web.settings import Settings

BOUNDARY = "the-end-of-a-part"


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    @property
    def links(self):
        return [attributes["href"] for tag, attributes in self.tags if tag == "a"]


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def page(self):
        return Parsed(self.body.decode())


class Client:
    def __init__(self, server, port):
        self.explorer, self.port, self.address = server.explorer, port, f"http://127.0.0.1:{port}"

    def send(self, method, address, body=None, headers=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, address, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def get(self, path, headers=None, **query):
        return self.send("GET", f"{path}?{urlencode(query, doseq=True)}" if query else path, None, headers)

    def post(self, path, headers=None, **fields):
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.send("POST", path, urlencode(fields), kind | (headers or {}))

    def upload(self, name, content, states_length=True):
        head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'.encode()
        body = head + content + f"\r\n--{BOUNDARY}--\r\n".encode()
        kind = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
        return self.send("POST", "/uploads.json", body if states_length else iter([body]), kind)


@contextmanager
def _serving(folder, home, **settings):
    """The socket is always on loopback, whatever host the settings name."""
    lake = ServedLake(folder, home / "store", corrections=home / "corrections.toml")
    lake.corrections.touch()
    server = Server(lake, Settings(**{"patience": 120} | settings))
    with listen("127.0.0.1", 0) as listener:
        client = Client(server, listener.getsockname()[1])
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            while thread.is_alive() and not server.started:
                time.sleep(0.01)
            yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def serving(tmp_path):
    """A context in which a folder is served."""
    return lambda folder, **settings: _serving(folder, tmp_path, **settings)


@pytest.fixture
def serve(serving):
    with ExitStack() as stack:
        yield lambda folder, **settings: stack.enter_context(serving(folder, **settings))


@pytest.fixture(scope="session")
def client(examples, tmp_path_factory):
    """Of the example lake, for tests that change nothing."""
    with _serving(examples / "lake", tmp_path_factory.mktemp("explorer")) as client:
        yield client


@pytest.fixture
def hostile_lake(folder, examples):
    """Markup and formulas in file names, headers and cells."""
    case = examples.parent / "tests/reading/cases/26_html_and_formulas.csv"
    for name in ("first & 'one'.csv", "{{ 6+1 }} 100%.csv"):
        shutil.copy(case, folder / name)
    return folder


@pytest.fixture
def held_up(monkeypatch):
    """Makes a method of the lake report progress until it is stopped, or until the `release` event is set."""
    release, ended = Event(), Event()

    def hold_up(name):
        method = getattr(ServedLake, name)

        def slow(*arguments, **options):
            try:
                while not release.wait(0.01):
                    advance("Counting sheep", 3, 10)
            finally:
                ended.set()
            return method(*arguments, **options)

        monkeypatch.setattr(ServedLake, name, slow)
        return release, ended

    yield hold_up
    release.set()
