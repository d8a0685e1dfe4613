import io
import json
import os
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import duckdb
import polars as pl
import pytest

import tablekin as tk
from tablekin.views.records import plain
from tablekin.web import jobs, rendering

TABLE = {"table": "university_rankings.csv"}
CITIES = {"table": "city_safety.csv"}
WANTED = {"columns": "university, city, safety index"}
PAIR = {"table": "city_crime.csv", "column": "town", "other_table": "city_safety.csv", "other_column": "City"}
PAGES = {
    "/": {},
    "/find": {"q": "city"},
    "/map": {},
    "/domains": {},
    "/files": {},
    "/table": TABLE,
    "/rows": TABLE,
    "/correlations": TABLE,
    "/pair": CITIES | {"left": "City", "right": "Safety Index"},
    "/related": TABLE,
    "/joins": TABLE,
    "/across": CITIES,
    "/search": WANTED,
    "/why": PAIR,
    "/assemble": WANTED,
    "/refresh": {},
}


@pytest.mark.parametrize("path", PAGES)
def test_a_page_links_to_a_twin_that_fits_its_description(client, path):
    reply = client.get(path, **PAGES[path])
    assert reply.status == 200
    twin = next(link for link in reply.page.links if ".json" in link)
    described = client.get("/openapi.json").json
    answer = described["paths"][twin.partition("?")[0]]["get"]["responses"]["200"]["content"]["application/json"]
    schema = described["components"]["schemas"][answer["schema"]["$ref"].rpartition("/")[2]]
    assert client.get(twin).json.keys() == schema["properties"].keys()
    addresses = [value for _, found in reply.page.tags for name, value in found.items() if name in ("src", "href")]
    assert all(address.startswith(("/", "#")) and not address.startswith("//") for address in addresses)


def test_no_page_of_documentation_loads_scripts_from_the_network(client):
    assert client.get("/docs").status == client.get("/redoc").status == 404


def test_twins_give_the_library_s_answers(client, example_lake):
    names = WANTED["columns"].split(", ")
    assert client.get("/search.json", **WANTED).json["hits"] == example_lake.search(names).to_dicts()
    assert client.get("/joins.json", **TABLE, k=3).json["joins"] == example_lake.joins(TABLE["table"], k=3).to_dicts()
    explained = example_lake.explain(("city_crime.csv", "town"), ("city_safety.csv", "City"))
    assert client.get("/why.json", **PAIR).json["explanation"] == plain(explained)
    assert "row_type" not in plain(explained)


def test_an_upload_is_searched_as_its_file_is(client, example_lake, examples):
    report = examples / "university_report.csv"
    upload = client.upload(report.name, report.read_bytes()).json["upload"]
    assert client.get("/search.json", upload=upload).json["hits"] == example_lake.search(report).to_dicts()


def test_the_filter_keeps_one_relation(client):
    everything = client.get("/search.json", **TABLE).json
    assert len(everything["relations"]) > 1
    for relation, count in everything["relations"].items():
        hits = client.get("/search.json", **TABLE, relation=relation).json["hits"]
        assert [match["relation"] for hit in hits for match in hit["columns"]] == [relation] * count


def test_pages_of_a_list_hold_each_table_once(client, example_lake):
    pages = [client.get("/lake.json", size=4, page=page, sort="rows").json for page in (1, 2, 3, 99)]
    tables = [table for page in pages[:3] for table in page["tables"]]
    assert sorted(table["table"] for table in tables) == [table.table for table in example_lake.index()]
    assert [table["rows"] for table in tables] == sorted((table["rows"] for table in tables), reverse=True)
    assert pages[3] == pages[2]


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("/table?table=city_safty.csv", 404, "Did you mean 'city_safety.csv'"),
        ("/table", 400, "table: Field required"),
        ("/search?columns=,", 400, "Type some column names"),
        ("/search?columns=a&k=0", 400, "k: "),
        ("/search?columns=a&relation=cousin", 400, "relation: "),
        ("/search?columns=a&table=city_safety.csv", 400, "Give one target"),
        ("/search?upload=0", 410, "Upload the file again"),
        ("/assemble?columns=a&pick=[", 400, "A pick is"),
        ("/why?columns=a&column=b&other_table=city_safety.csv", 404, "no column 'b'"),
    ],
)
def test_a_bad_address_is_explained(client, address, status, said):
    page, twin = (
        client.get(address),
        client.get(address.replace("?", ".json?") if "?" in address else f"{address}.json"),
    )
    assert page.status == twin.status == status
    assert said in page.page.text and said in twin.json["error"]


def test_downloads_hold_the_assembled_table(client, example_lake, tmp_path):
    sources = ["graduate_employability.csv", "city_safety.csv"]
    expected = example_lake.assemble(WANTED["columns"].split(", "), sources=sources).frame
    got = {
        form: client.get(f"/assemble.{form}", **WANTED, source=sources) for form in ("csv", "parquet", "sql", "plan")
    }
    assert pl.read_csv(got["csv"].body).rows() == pl.read_parquet(got["parquet"].body).rows() == expected.rows()
    assert duckdb.sql(got["sql"].body.decode()).fetchall() == expected.rows()
    (tmp_path / "plan.json").write_bytes(got["plan"].body)
    assert example_lake.assemble(plan=tmp_path / "plan.json").frame.equals(expected)


def test_a_pick_names_the_source_of_a_column(client):
    pick = json.dumps(["rent", "2026/tuition.csv", "housing_cost"])
    rent = client.get("/assemble.json", columns="university, rent", pick=pick).json["columns"][1]
    assert [(source["table"], source["column"]) for source in rent["sources"]] == [("2026/tuition.csv", "housing_cost")]


@pytest.mark.parametrize("rows", [3, 6000])
def test_the_sql_of_an_upload_outlives_it(client, rows, tmp_path, monkeypatch):
    cities = pl.Series(client.get("/rows.json", **CITIES).json["rows"]).list.first()
    content = pl.DataFrame({"City": [*cities[:3], *(f"Town {n}" for n in range(rows - 3))], "Safety Index": None})
    upload = client.upload("towns.csv", content.write_csv().encode()).json["upload"]
    table, query = client.get("/assemble.parquet", upload=upload).body, client.get("/assemble.sql", upload=upload).body
    client.post("/uploads/remove", upload=upload)
    monkeypatch.chdir(tmp_path)
    if rows > 3:
        zipfile.ZipFile(io.BytesIO(query)).extractall()
        query = (tmp_path / "assembled.sql").read_bytes()
    assert duckdb.connect().sql(query.decode()).fetchall() == pl.read_parquet(table).rows()


def test_corrections_hold_for_the_next_upload_of_that_name(serving, examples):
    def relation(client, **target):
        matches = (m for hit in client.get("/search.json", **target).json["hits"] for m in hit["columns"])
        return {match["relation"] for match in matches if match["right"] == "Safety Index"}

    pair = {"column": "Safety Index", "other_table": "city_safety.csv", "other_column": "Safety Index"}
    with serving(examples / "lake") as client:
        upload = client.upload("mine.csv", b"City,Safety Index\nOslo,3\n").json["upload"]
        assert relation(client, upload=upload) == relation(client, columns="Safety Index") == {"equivalent"}
        client.post("/corrections", upload=upload, **pair, relation="narrower")
        client.post("/corrections", columns="Safety Index", **pair, relation="broader")
        assert relation(client, upload=upload) == {"narrower"}
        written = client.explorer.lake.corrections.read_text()
    assert '["(upload)/mine.csv", "Safety Index"]' in written and upload not in written
    with serving(examples / "lake") as client:
        edited = b"City,Safety Index\nOslo,3\nRome,4\n"
        assert relation(client, upload=client.upload("mine.csv", edited).json["upload"]) == {"narrower"}
        assert relation(client, upload=client.upload("other.csv", edited).json["upload"]) == {"equivalent"}
        assert relation(client, columns="City, Safety Index") == {"broader"}


def test_a_correction_of_lake_tables_is_the_library_s_too(serve, examples, tmp_path):
    client = serve(examples / "lake")
    assert client.post("/corrections.json", **PAIR, relation="overlap").json["relation"] == "overlap"
    lake = tk.Lake(examples / "lake", tmp_path / "store", corrections=client.explorer.lake.corrections)
    assert lake.explain(("city_crime.csv", "town"), ("city_safety.csv", "City")).relation == "overlap"


def test_skipped_files_and_an_empty_lake(serve, folder):
    (folder / "broken.parquet").write_bytes(b"not a table")
    client = serve(folder)
    for address in ("/", "/map", "/domains", "/files", "/find?q=a", "/search?columns=a", "/assemble?columns=a"):
        assert client.get(address).status == 200, address
    (skipped,) = client.get("/files.json").json["skipped"]
    assert skipped["table"] == "broken.parquet" and skipped["reason"] in client.get("/files").page.text
    assert skipped["reason"] in client.get("/table.json", table="broken.parquet").json["error"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_has_an_address(serve, write):
    write(os.fsdecode(b"caf\xe9.csv"), {"drink": ["tea", "mocha"]})
    client = serve(write("plain.csv", {"a": [1]}).parent)
    link = next(link for link in client.get("/").page.links if "caf" in link)
    assert "mocha" in client.get(link).page.text


def test_long_work_shows_progress_and_stops(serve, examples, held_up):
    client = serve(examples / "lake", patience=0.05)
    client.get("/lake.json")
    release, ended = held_up("search")
    assert client.get("/search", **WANTED).status == 202
    (job,) = client.get("/jobs.json").json
    assert client.get(f"/jobs/{job['id']}.json").json.items() >= {"step": "Counting sheep", "done": 3}.items()
    assert client.post(f"/jobs/{job['id']}/stop.json").json["state"] == "stopped"
    assert ended.wait(30)
    release.set()
    assert client.get("/search.json", **WANTED).json["hits"]


def test_work_that_nobody_waits_for_is_stopped(serve, examples, held_up, monkeypatch):
    client = serve(examples / "lake", patience=0.2)
    client.get("/lake.json")
    _, ended = held_up("search")
    client.get("/search", **WANTED)
    monkeypatch.setattr(jobs, "ABANDONED_SECONDS", 0)
    client.get("/domains")
    assert ended.wait(30)


def test_a_stopped_first_refresh_can_be_started_again(serve, examples, held_up):
    release, _ = held_up("index")
    client = serve(examples / "lake", patience=0.05)
    assert client.get("/").status == 202
    client.post(f"/jobs/{client.get('/jobs.json').json[0]['id']}/stop")
    assert "no index yet" in client.get("/lake.json").json["error"]
    release.set()
    assert client.post("/refresh.json").json["indexed"] == client.get("/lake.json").json["paging"]["total"] > 0


def test_twenty_clients_get_one_version_or_the_other_during_a_refresh(serve, write, folder, tmp_path):
    def add(numbers):
        for n in numbers:
            write(f"t{n}.csv", {"city": [f"town {n + i}" for i in range(9)], f"score {n}": range(n, n + 9)})

    def expected():
        lake = tk.Lake(folder, tmp_path / "other")
        return [lake.search(f"t{n % 5}.csv", k=1 + n).to_dicts() for n in range(20)]

    def ask(n):
        return client.get(f"/search.json?{urlencode({'table': f't{n % 5}.csv', 'k': 1 + n})}").json["hits"]

    def keep_asking(n):
        answers = [ask(n)]
        while not refreshed.done():
            answers.append(ask(n))
        return [*answers, ask(n)]

    add(range(5))
    client, before = serve(folder), expected()
    client.get("/lake.json")
    add(range(5, 30))
    after = expected()
    with ThreadPoolExecutor(21) as pool:
        refreshed = pool.submit(client.post, "/refresh.json")
        for n, answers in enumerate(pool.map(keep_asking, range(20))):
            assert all(answer in (before[n], after[n]) for answer in answers) and answers[-1] == after[n]
    assert before != after and refreshed.result().json["indexed"] == 25


@pytest.mark.parametrize(
    ("path", "query", "option"),
    [("/assemble", {"columns": "university,zzz"}, "--pick"), ("/find", {"q": "university", "k": 1}, "k=")],
)
def test_a_page_leaves_out_the_options_that_a_note_names(client, path, query, option):
    (note,) = (note for note in client.get(f"{path}.json", **query).json["notes"] if option in note)
    text = client.get(path, **query).page.text
    assert note.partition(" (")[0] in text
    assert option not in text


def test_advice_that_pages_reword_is_still_given():
    library = "".join(
        path.read_text("utf-8") for path in Path(tk.__file__).parent.rglob("*.py") if path.parent.name != "web"
    )
    assert [advice for advice in rendering._ADVICE if advice not in library] == []
