import csv
import importlib.util
import io
import os
import signal
import subprocess
import sys
import urllib.request
from dataclasses import replace

import pytest

import tablekin as tk
from tablekin.web import uploads
from tablekin.web.links import local
from tablekin.web.settings import Settings

TOKEN = "a-token-made-for-this-test"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
SMALL = b"city,rent\nOslo,3\n"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1", "[::1]"])
def test_loopback_needs_no_token(host):
    assert Settings.chosen(host).token is None


@pytest.mark.parametrize("options", [{"host": "0.0.0.0"}, {"host": "::"}, {"host": ""}, {"names": ["proxy.example"]}])
def test_any_other_address_gets_a_token(options):
    settings = Settings.chosen(**options)
    assert len(settings.token) >= 32 and settings.token != Settings.chosen(**options).token
    assert settings.entrance(80).endswith(f"/login#{settings.token}") and settings.token not in repr(settings)
    for weak in (None, "", "short"):
        with pytest.raises(tk.UsageError, match="token"):
            replace(settings, token=weak)


def test_host_names():
    private, public = Settings(), Settings.chosen("192.0.2.1", names=["Tables.example:443"])
    assert all(map(private.answers, ["localhost:1", "LOCALHOST", "127.0.0.1:80", "[::1]:80"]))
    assert not any(map(private.answers, ["", "192.0.2.1", "localhost.other.example", "a@localhost", "localhost:x"]))
    assert all(map(public.answers, ["192.0.2.1:80", "tables.example"])) and not public.answers("other.example")


def test_another_host_is_refused(client):
    reply = client.get("/lake.json", {"Host": "other.example"})
    assert reply.status == 421 and b"city" not in reply.body


def test_the_token_guards_every_address(serve, examples):
    client = serve(examples / "lake", host="192.0.2.1", token=TOKEN)
    for path, methods in client.get("/openapi.json", BEARER).json["paths"].items():
        for method in methods:
            assert client.send(method.upper(), path).status == 401, path
    for wrong in ({}, {"Authorization": "Bearer é"}, {"Cookie": f"tablekin={TOKEN}"}):
        assert client.get("/openapi.json", wrong).status == 401
    assert client.get("/lake.json", token=TOKEN).status == 401
    assert client.get("/table", table="a b").headers["location"] == "/login?next=/table%3Ftable%3Da%2Bb"
    assert b"examples" not in client.get("/login").body + client.post("/refresh").body
    assert client.post("/login", token="wrong").status == 401

    cookie = client.post("/login", token=TOKEN).headers["set-cookie"]
    assert "HttpOnly" in cookie and TOKEN not in cookie
    page = client.get("/", {"Cookie": cookie.partition(";")[0]})
    assert page.status == 200 and TOKEN.encode() not in page.body


@pytest.mark.parametrize("address", ["//other.example", "/\\other.example", "https://other.example", "/\t/x", ""])
def test_logging_in_leads_only_to_this_server(address):
    assert local(address) == "/" and local("/table?table=a/b") == "/table?table=a/b"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": "http://["},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_changes_from_other_origins_are_refused(client, headers):
    for path in ("/corrections", "/refresh.json", "/uploads", "/uploads/remove", "/jobs/a/stop", "/login"):
        assert client.post(path, headers).status == 403


def test_another_site_may_link_to_a_page_but_not_fetch_it(client):
    assert client.get("/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).status == 200
    assert client.get("/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}).status == 403
    assert client.post("/refresh.json", {"Origin": client.address}).status == 200


@pytest.mark.parametrize("address", ["/", "/lake.json", "/nothing", "/static/explorer.js"])
def test_every_response_has_the_policy(client, address):
    headers = client.get(address).headers
    assert headers["content-security-policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["content-security-policy"] and headers["referrer-policy"] == "same-origin"


def test_only_tables_of_the_lake_are_served(serve, write, folder, tmp_path, monkeypatch):
    inside = write("inside.csv", {"word": ["open", "public"]})
    for name in ("outside.csv", "inside.csv", "lake/.hidden.csv"):
        (tmp_path / name).write_text("word\nconfidential\n")
    monkeypatch.chdir(tmp_path)
    client = serve(folder)
    assert client.get("/rows.json", table="inside.csv").json["rows"] == [["open"], ["public"]]
    for name in (tmp_path / "outside.csv", "outside.csv", "../outside.csv", ".hidden.csv", inside, ".", "a\0"):
        own = {"table": "inside.csv", "column": "word"}
        replies = [
            client.get(f"/{page}.json", table=name, left="word", right="word", column="word", other_table="inside.csv")
            for page in ("table", "rows", "correlations", "pair", "related", "joins", "across", "search", "why")
        ]
        replies += [
            client.get("/assemble.csv", table=name),
            client.get("/assemble.json", columns="word", source=name),
            client.get("/why.json", **own, other_table=name),
            client.post("/corrections.json", **own, other_table=name, other_column="word", relation="narrower"),
        ]
        assert {reply.status for reply in replies} == {404}, name
    assert client.get("/static/../settings.py").status == 404


@pytest.mark.parametrize("states_length", [True, False])
@pytest.mark.parametrize("size", [1001, 70_000])
def test_uploads_are_capped(serve, folder, size, states_length):
    client = serve(folder, upload_bytes=1000)
    reply = client.upload("large.csv", b"a" * size, states_length)
    assert reply.status == 413 and "--max-upload" in reply.json["error"]
    assert not list(client.explorer.uploads.folder.iterdir())
    assert client.upload("fits.csv", b"a" * 1000, states_length).status == 200


def test_uploads_stay_in_their_folder_and_are_removed(serving, folder, monkeypatch):
    with serving(folder) as client:
        held = client.explorer.uploads

        def names():
            return sorted(path.name for path in held.folder.glob("*/*"))

        first = client.upload("../../up.csv", SMALL).json["upload"]
        assert client.upload("tablekin.toml", SMALL).status == 400
        assert client.get("/search.json", upload=first).status == 200 and names() == ["up.csv"]
        client.post("/uploads/remove", upload=first)
        assert client.get("/search.json", upload=first).status == 410 and not names()

        refused = client.get("/search.json", upload=client.upload("bad.parquet", b"no table").json["upload"])
        assert "Cannot read 'bad.parquet'" in refused.json["error"] and not names()

        monkeypatch.setattr(uploads, "MOST_UPLOADS", 2)
        ids = [client.upload(f"{name}.csv", SMALL).json["upload"] for name in "abc"]
        assert names() == ["b.csv", "c.csv"]
        held.get(ids[1]).used -= 3601
        held.sweep()
        assert names() == ["c.csv"]
    assert not held.folder.exists()


def test_a_download_holds_no_formulas(serve, hostile_lake):
    reply = serve(hostile_lake).get("/assemble.csv", table="first & 'one'.csv")
    cells = [cell for row in csv.reader(io.StringIO(reply.body.decode())) for cell in row]
    assert "'=2+3" in cells and not any(cell.startswith(("=", "+", "@")) for cell in cells)
    assert reply.headers["content-disposition"] == "attachment; filename*=UTF-8''first_one_-assembled.csv"


def test_a_missing_extra_is_named(run, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    status, _, errors = run("tablekin serve examples/lake")
    assert status == 1 and "pip install 'tablekin[web]'" in errors


def test_a_port_in_use_is_explained(run, client):
    status, _, errors = run(f"tablekin serve examples/lake --port {client.port}")
    assert status == 2 and "Choose another --host or --port" in errors


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_the_command_logs_no_token_and_cleans_up(examples, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "tablekin", "serve", examples / "lake", "--port=0", f"--store={tmp_path / 's'}"]
    environment = os.environ | {"TABLEKIN_TOKEN": TOKEN, "TMPDIR": str(scratch)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, f"--corrections={tmp_path / 'c.toml'}"], env=environment, **pipes) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(urllib.request.Request(f"{address}lake.json?x={TOKEN}", headers=BEARER)) as reply:
                assert b"city_safety.csv" in reply.read() and list(scratch.glob("tablekin-uploads-*"))
        finally:
            process.send_signal(signal.SIGTERM)
        said = address + "".join(process.communicate(timeout=60))
    assert TOKEN not in said and "Traceback" not in said and not list(scratch.glob("tablekin-uploads-*"))
