import gzip
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from shutil import which

import pandas
import polars as pl
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tablekin as tk
from tablekin.correlation.prediction.sources import schemas_of
from tablekin.reading import glimpses

CARS = {"maker": ["Fiat", "Kia"], "doors": [3, 5], "price": [9.5, 12.25], "used": [True, False]}
TYPES = {"maker": "object", "doors": "int64", "price": "float64", "used": "bool"}


def found(source, **options):
    schemas, _ = schemas_of(source, **options)
    return {s.table: dict(zip(s.names, s.types, strict=True)) if s.types else list(s.names) for s in schemas}


@pytest.mark.parametrize(
    "source",
    [
        pl.DataFrame(CARS),
        pl.DataFrame(CARS).clear(),
        pl.LazyFrame(CARS),
        pandas.DataFrame(CARS),
        pyarrow.table(CARS),
        pl.DataFrame(CARS).schema,
        pandas.DataFrame(CARS).dtypes,
        pyarrow.table(CARS).schema,
        {"maker": str, "doors": int, "price": float, "used": bool},
        {"maker": "VARCHAR(9)", "doors": "numeric(2, 0)", "price": "double precision", "used": "boolean"},
    ],
)
def test_frames_and_mappings_give_types(source):
    assert found(source) == {"": TYPES}


def test_names_and_a_bare_header_give_no_types(folder):
    (folder / "cars.csv").write_text("maker,doors,price,used\n")
    assert found(list(CARS)) == found(pandas.DataFrame(CARS).columns) == {"": list(CARS)}
    assert found(folder / "cars.csv") == {"cars.csv": list(CARS)}


@pytest.mark.parametrize("source", [[], [1, 2], {"a": [1, 2]}, 7, None, "create table t as select 1", "nowhere.sql"])
def test_bad_input_is_refused(source):
    with pytest.raises(tk.TablekinError):
        schemas_of(source)


def test_a_lake_gives_every_table_and_names_the_unreadable(folder):
    cars = pl.DataFrame(CARS)
    cars.write_csv(folder / "a.csv")
    cars.write_parquet(folder / "b.parquet")
    cars.write_ndjson(folder / "c.jsonl")
    cars.write_parquet(folder / "d", partition_by="maker")
    (folder / "broken.parquet").write_text("no footer here")
    with closing(sqlite3.connect(folder / "e.db")) as connection:
        connection.executescript("create table t (maker text, doors int, price real, used bool); create table u (a, b)")
    expected = dict.fromkeys(["a.csv", "b.parquet", "c.jsonl", "d", "e.db#t"], TYPES) | {"e.db#u": ["a", "b"]}
    assert found(folder) == found(tk.Lake(folder)) == expected
    assert found(folder / "e.db").keys() == {"e.db#t", "e.db#u"}
    assert found(f"{folder}/e.db#t") == {"e.db#t": TYPES}
    assert found(tk.read(folder / "a.csv")) == {"a.csv": TYPES}
    assert schemas_of(folder)[1][0].startswith("Skipped broken.parquet: it is damaged")


@pytest.mark.parametrize(("name", "encoding"), [("a.csv", "utf-8"), ("a.csv", "utf-16"), ("a.csv.gz", "utf-8")])
def test_only_the_start_of_text_is_read(folder, monkeypatch, name, encoding):
    monkeypatch.setattr(glimpses, "FIRST_BYTES", 1000)
    data = ("maker,doors,price,used\n" + "Škoda,3,9.5,true\n" * 500 + "a,b,c,d,e,f\n").encode(encoding)
    (folder / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    assert found(folder / name) == {name: TYPES}


def test_only_the_footer_of_parquet_is_read(folder):
    pl.DataFrame(CARS).write_parquet(path := folder / "a.parquet")
    path.write_bytes(b"PAR1" + bytes(100) + path.read_bytes()[104:])
    assert found(path) == {"a.parquet": TYPES}


MYSQL = r"""-- MySQL dump, it's long
/*!40101 SET NAMES utf8mb4 */;
DROP TABLE IF EXISTS `cars`;
CREATE TABLE `cars` (
  `maker` enum('a,b','it\'s (') CHARACTER SET utf8mb4 NOT NULL COMMENT 'who, or what\'s',
  `doors` mediumint(8) unsigned zerofill NOT NULL AUTO_INCREMENT, # don't count the boot
  `price` decimal(10,2) DEFAULT NULL,
  `used` tinyint(1) DEFAULT '0',
  PRIMARY KEY (`doors`), UNIQUE KEY `u` (`maker`), KEY `by price` (`price`,`maker`(3)) USING BTREE,
  FULLTEXT KEY f (maker), CONSTRAINT `c` FOREIGN KEY (`maker`) REFERENCES `makers` (`id`)
) ENGINE=InnoDB /*!50100 PARTITION BY HASH (`doors`) */;
INSERT INTO `cars` VALUES ('don\'t create table x (a int)',1,2,0);
"""
SQL_SERVER = """SET ANSI_NULLS ON
GO
/****** Object:  Table [dbo].[cars] ******/
CREATE TABLE [dbo].[cars](
    [maker] [nvarchar](max) NULL DEFAULT (N'C:\\'),
    [doors] [int] IDENTITY(1,1) NOT FOR REPLICATION NOT NULL,
    [price] [money] NULL,
    [used] [bit] NOT NULL,
 CONSTRAINT [PK] PRIMARY KEY CLUSTERED ([doors] ASC) WITH (PAD_INDEX = OFF, FILLFACTOR = 90) ON [PRIMARY],
 INDEX [i] NONCLUSTERED ([price])
) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
GO
"""
SQLITE = """BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS 'cars' -- one row a car
([maker] TEXT, "doors" INTEGER PRIMARY KEY AUTOINCREMENT, `price` REAL CHECK (price > 0), used BOOLEAN, UNIQUE (maker));
INSERT INTO cars VALUES('two
lines',1,2,0);
"""


@pytest.mark.parametrize(("script", "encoding"), [(MYSQL, "utf-8"), (SQL_SERVER, "utf-16"), (SQLITE, "utf-8")])
def test_scripts_of_each_dialect(script, encoding, tmp_path):
    (tmp_path / "dump.sql").write_text(script, encoding, newline="\r\n")
    assert found(script) == found(tmp_path / "dump.sql") == {"cars": TYPES}


@pytest.mark.parametrize(
    "source", ["create table t (net int, gross as (net * 1.2), shop text)", {"net": int, "gross": None, "shop": str}]
)
def test_a_column_with_no_stated_type_is_not_taken_for_text(source):
    assert [(row.left, row.right) for row in tk.predict(source)] == [("net", "gross")]


def test_columns_named_like_keywords_and_nested_types():
    script = """create table t (key varchar(9), index int, checked int8[], unique_id int8, s struct<a int, b int>);
        create table copied as select * from t; create table cut (a int,"""
    assert found(script) == {
        "t": {"key": "object", "index": "int64", "checked": "object", "unique_id": "int64", "s": "object"}
    }
    assert "'copied', 'cut'" in schemas_of(script)[1][0]
    assert found("create table t (a int8, b float4)", dialect="PostgreSQL") == {"t": {"a": "int64", "b": "float64"}}
    with pytest.raises(tk.UsageError, match="dialect must be one of"):
        schemas_of(script, dialect="klingon")


@given(st.lists(st.text("ab ,()'\"-/*;$[`", min_size=1).map(str.strip).filter(bool), min_size=1, unique=True))
def test_any_quoted_name_survives_a_script(names):
    columns = ", ".join('"{}" int'.format(name.replace('"', '""')) for name in names)
    assert found(f"create table t ({columns})") == {"t": dict.fromkeys(names, "int64")}


def test_a_live_database_and_its_dump_agree(address, execute, tmp_path):
    execute(
        """create table cars (maker varchar(9) default 'it''s (', doors serial, price numeric(8, 2), used bool);
        insert into cars (maker) values ('o''clock');
        create schema "Sa les"; create table "Sa les"."o""dd" (at timestamptz, tags int[], n float8 check (n > 0));
        create function f() returns void language plpgsql as $$ begin create table inside (a int); end $$;
        create user stranger password 'stranger'"""
    )
    expected = {"cars": TYPES, 'Sa les.o"dd': {"at": "object", "tags": "object", "n": "float64"}}
    stranger = f"postgresql://stranger:stranger@{address.partition('@')[2]}"
    assert found(stranger) == found(tk.Lake(stranger)) == expected
    assert found(f"{address}#cars") == {"cars": TYPES}
    pg_dump = which("pg_dump") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_dump"))
    subprocess.run([pg_dump, "--file", tmp_path / "dump.sql", address], check=True)
    assert found(tmp_path / "dump.sql") == expected
