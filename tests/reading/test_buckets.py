"""Against moto's S3 server, on loopback and with made-up keys."""

import gzip
import io
import os
import socket
import subprocess
import sys
import uuid

import boto3
import deltalake
import polars as pl
import pyarrow
import pytest

import tablekin as tk
from tablekin.reading import buckets

KEY, SECRET = "made-up-key", "made-up-secret"
CSV = b"town,rent\nAshenford,900\nElderford,1200\n"
PAGE = 3
SERVER = """
import sys
from moto.server import ThreadedMotoServer
server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
server.start()
print(server.get_host_and_port()[1], flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def endpoint():
    """In a process of its own, since deltalake keeps the interpreter's lock while it waits for an answer."""
    environment = os.environ | {"MOTO_S3_DEFAULT_MAX_KEYS": str(PAGE), "AWS_EC2_METADATA_DISABLED": "true"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", SERVER], env=environment, text=True, **pipes) as server:
        yield f"http://127.0.0.1:{int(server.stdout.readline())}"


@pytest.fixture
def bucket(endpoint, monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in {
        "ACCESS_KEY_ID": KEY,
        "SECRET_ACCESS_KEY": SECRET,
        "DEFAULT_REGION": "us-east-1",
        "ENDPOINT_URL": endpoint,
        "CONFIG_FILE": tmp_path / "config",
        "SHARED_CREDENTIALS_FILE": tmp_path / "credentials",
        # Should a client ever miss its keys, it must not look for a cloud's metadata service.
        "EC2_METADATA_DISABLED": "true",
        "METADATA_ENDPOINT": endpoint,
        "EC2_METADATA_SERVICE_ENDPOINT": endpoint,
    }.items():
        monkeypatch.setenv(f"AWS_{name}", str(value))
    monkeypatch.setitem(buckets.RETRIES, "max_retries", 0)
    s3 = boto3.Session().resource("s3")
    yield s3.create_bucket(Bucket=f"lake-{uuid.uuid4().hex}")
    s3.meta.client.close()


def statuses(address):
    return {row.table: (row.status, row.rows) for row in tk.Lake(address).index()}


def test_a_bucket_is_indexed_refreshed_and_searched(bucket):
    parquet = io.BytesIO()
    pl.read_csv(CSV).write_parquet(parquet)
    objects = {"a b#1.csv": CSV, "2024/b.csv.gz": gzip.compress(CSV), "skip.csv": CSV, "empty/": b""}
    objects |= {f"hive/year={year}/part-0.parquet": parquet.getvalue() for year in (2023, 2024)}
    for key, data in (objects | {"tablekin.toml": b"exclude = ['skip.csv']\nkinds = {town = 'code'}"}).items():
        bucket.put_object(Key=f"data/{key}", Body=data)
    bucket.put_object(Key="data-beside/c.csv", Body=CSV)
    address = f"s3://{bucket.name}/data"
    assert statuses(address) == {"a b#1.csv": ("indexed", 2), "2024/b.csv.gz": ("indexed", 2), "hive": ("indexed", 4)}
    bucket.put_object(Key="data/a b#1.csv", Body=CSV + b"Gorseford,700\n")
    bucket.Object("data/2024/b.csv.gz").delete()
    assert statuses(address) == {"a b#1.csv": ("indexed", 3), "hive": ("unchanged", 4)}
    table = tk.read(f"{address}/a b#1.csv")
    assert (table.frame["rent"].to_list(), table.kinds["town"]) == ([900, 1200, 700], "code")
    assert tk.read(f"{address}/hive").frame["year"].to_list() == [2023, 2023, 2024, 2024]
    lake = tk.Lake(address)
    assert [hit.table for hit in lake.search(f"{address}/a b#1.csv")] == ["hive"]
    assert not any(SECRET.encode() in path.read_bytes() for path in lake.store.iterdir())


def test_a_listing_of_several_pages_is_followed(bucket):
    names = [f"t{number}.csv" for number in range(3 * PAGE + 1)]
    for name in names:
        bucket.put_object(Key=name, Body=CSV)
    assert list(statuses(f"s3://{bucket.name}")) == names


def test_keys_come_from_a_profile(bucket, monkeypatch, tmp_path):
    (tmp_path / "credentials").write_text(f"[work]\naws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n")
    bucket.put_object(Key="a.csv", Body=CSV)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    monkeypatch.setenv("AWS_PROFILE", "work")
    assert buckets._configuration()["aws_secret_access_key"] == SECRET
    assert tk.read(f"s3://{bucket.name}/a.csv").frame.height == 2


def test_a_delta_table_in_a_bucket(bucket, folder):
    for numbers in ([1, 2, 3], [4, 5]):
        deltalake.write_deltalake(str(folder), pyarrow.table({"n": numbers}), mode="overwrite")
    for path in filter(os.path.isfile, folder.rglob("*")):
        bucket.put_object(Key=f"sales/{path.relative_to(folder).as_posix()}", Body=path.read_bytes())
    assert tk.read(f"s3://{bucket.name}/sales").frame["n"].to_list() == [4, 5]


def test_a_store_out_of_reach_leaves_the_index(bucket, monkeypatch):
    bucket.put_object(Key="a.csv", Body=CSV)
    address = f"s3://{bucket.name}"
    statuses(address)
    with pytest.raises(tk.ReadError, match="NoSuchBucket"):
        statuses(f"{address}-not")
    with socket.socket() as unanswered, monkeypatch.context() as patch:
        unanswered.bind(("127.0.0.1", 0))
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        with pytest.raises(tk.ReadError, match="Cannot list s3://"):
            statuses(address)
    assert statuses(address) == {"a.csv": ("unchanged", 2)}


def test_a_budget_reads_parquet_in_place(bucket, monkeypatch):
    frame, file = (
        pl.select(a=pl.int_range(60_000) % 997).with_columns(b=pl.col("a") ** 2, c=pl.col("a") % 7),
        io.BytesIO(),
    )
    frame.write_parquet(file, row_group_size=5_000)
    bucket.put_object(Key="data/big.parquet", Body=file.getvalue())
    monkeypatch.setattr(buckets.Bucket, "_fetch", lambda *_: pytest.fail("the whole object was fetched"))
    (pair,) = tk.correlate(f"s3://{bucket.name}/data/big.parquet", "spearman", budget=600)
    assert (pair.left, pair.right, pair.value, pair.rows, pair.status) == ("a", "b", pytest.approx(1), 60_000, "exact")


def test_a_bucket_and_one_of_its_tables_are_correlated(bucket):
    areas = [number % 17 for number in range(60)]
    flats = pl.DataFrame({"area": areas, "spare": [90 - 3 * area for area in areas]})
    bucket.put_object(Key="data/flats.csv", Body=flats.write_csv().encode())
    for path in ("data", "data/flats.csv"):
        (pair,) = tk.correlate(f"s3://{bucket.name}/{path}", method="pearson")
        assert ({pair.left, pair.right}, pair.value, pair.rows) == ({"area", "spare"}, pytest.approx(-1), 60)
