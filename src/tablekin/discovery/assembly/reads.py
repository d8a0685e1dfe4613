"""How DuckDB can read a source as tablekin does. Each way is tried on the source's own cells before it is offered."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import polars as pl
from sqlglot import exp, parse_one

from tablekin.discovery.assembly.ingredients import Ingredient
from tablekin.reading import files, quoting
from tablekin.reading.columnar import scan_parquet
from tablekin.reading.delimited import parse_grid, read_delimited
from tablekin.reading.numbers import NEGATIVE
from tablekin.reading.styles import TRUTH, Spelling

MOST_MARKS, LONGEST_RECORD = 40, 1_000_000
_TYPES: dict[object, str] = {pl.String: "TEXT", pl.Boolean: "BOOLEAN", pl.Date: "DATE", pl.Float64: "DOUBLE"}
_TYPES |= {pl.UInt64: "UBIGINT", pl.Int128: "HUGEINT", pl.UInt128: "UHUGEINT"}
_SPACES = r"[\s\p{Z}\x0b\x85]+"
_DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%Y-%m", "%d %b %Y", "%b %d, %Y", "%d-%b-%Y", "%d-%b-%y"]
_DAYS += [form.replace("/", mark) for form in ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y") for mark in "/-."]
_TIMES = (" %H:%M:%S", "T%H:%M:%S", "T%H:%M:%SZ", " %H:%M")


class BeyondDuckDBError(Exception):
    """Why DuckDB cannot be made to read a source in the same way."""


@lru_cache(maxsize=256)
def _parsed(template: str) -> exp.Expr:
    return parse_one(template, dialect="duckdb")


def filled(template: str, **values: object) -> exp.Expr:
    """A piece of SQL whose `:names` become expressions or literals, so that no user's text is ever parsed."""
    return exp.replace_placeholders(_parsed(template), **values)


def cast(value: exp.Expr, dtype: pl.DataType) -> exp.Expr:
    name = _TYPES.get(dtype.base_type(), "BIGINT")
    if isinstance(dtype, pl.Datetime):
        name = "TIMESTAMPTZ" if dtype.time_zone else "TIMESTAMP_NS" if dtype.time_unit == "ns" else "TIMESTAMP"
    return filled(f"CAST(:value AS {name})", value=value)


def distinct_names(names: Iterable[str], taken: Iterable[str] = ()) -> dict[str, exp.Identifier]:
    """DuckDB ignores letter case in names, so some get a number."""
    used, identifiers = set(taken), {}
    for name in names:
        spelled = stem = name.replace("\0", " ") or "column"
        while spelled.lower() in used:
            spelled = f"{stem}_{len(used)}" if spelled == stem else f"{spelled}_"
        used.add(spelled.lower())
        identifiers[name] = exp.to_identifier(spelled, quoted=True)
    return identifiers


def path_literal(path: object) -> exp.Expr:
    """DuckDB takes a path for a pattern."""
    return exp.convert(re.sub(r"[*?\[]", r"[\g<0>]", str(path)))


def _body(data: bytes, table: Ingredient, separator: str, skipped: int) -> pl.DataFrame:
    """The records under the header, split by the plain rules of CSV."""
    try:
        data.decode()
    except UnicodeError:
        raise BeyondDuckDBError("it is not UTF-8") from None
    *above, body = data.removeprefix(b"\xef\xbb\xbf").split(b"\n", skipped)
    returns = data.count(b"\r")
    if returns and not returns == data.count(b"\r\n") == data.count(b"\n"):
        raise BeyondDuckDBError("its lines end in different ways")
    is_odd = b"\0" in data or any(line.count(b'"') % 2 for line in above)
    if is_odd or not quoting.is_standard(data.removeprefix(b"\xef\xbb\xbf"), separator):
        raise BeyondDuckDBError("its quotes are not those of standard CSV")
    try:
        return parse_grid(body, separator, max(table.raw.head.width, table.raw.layout.width if table.raw.layout else 0))
    except pl.exceptions.PolarsError:
        raise BeyondDuckDBError("its rows differ in length") from None


def _delimited(table: Ingredient, path: exp.Expr, data: bytes) -> exp.Expr:
    layout, cells = table.raw.layout, table.raw.head
    if not layout or not layout.separator or layout.separator == " ":
        raise BeyondDuckDBError("no one character separates its fields")
    skipped = layout.header_row - 1 + layout.header_rows if layout.header_row else 0
    grid = _body(data, table, layout.separator, skipped).fill_null("")
    rows = grid.filter(pl.any_horizontal(pl.all() != ""))
    if not all(
        own.alias("").fill_null("").equals(plain) for own, plain in zip(cells, rows.head(cells.height), strict=False)
    ):
        raise BeyondDuckDBError("rows or columns within it were left out or mended")
    if grid.select(pl.sum_horizontal(pl.all().str.len_bytes()).max() > LONGEST_RECORD).item():
        raise BeyondDuckDBError("its rows are too long")
    names = [name.name for name in distinct_names(cells.columns).values()]
    names += [
        name.name for name in distinct_names(map(str, range(cells.width, grid.width)), map(str.lower, names)).values()
    ]
    reader = filled(
        "READ_CSV(:path, delim = :separator, skip = :skipped, header = FALSE, quote = '\"', escape = '\"', "
        "auto_detect = FALSE, null_padding = TRUE, parallel = FALSE, hive_partitioning = FALSE, columns = :columns)",
        path=path,
        separator=layout.separator,
        skipped=skipped,
        columns=exp.Struct(
            expressions=[exp.PropertyEQ(this=exp.convert(name), expression=exp.convert("TEXT")) for name in names]
        ),
    )
    if grid.height == cells.height:
        return reader
    body = exp.select("*").from_(exp.Table(this=reader))
    body = body.where(exp.func("COALESCE", *(exp.column(name, quoted=True) for name in names)).is_(exp.null()).not_())
    return (body.limit(cells.height) if rows.height > cells.height else body).subquery()


def relation_of(table: Ingredient) -> exp.Expr:
    """The source's rows, under the `distinct_names` of its columns."""
    if table.path is None:
        raise BeyondDuckDBError("it is not a file of its own on this machine")
    if not table.path.as_posix().isprintable() or "\\" in table.path.as_posix():
        raise BeyondDuckDBError("its path cannot be written in SQL")
    path, named = path_literal(table.path.as_posix()), files.suffix_of(table.path.name)
    try:
        suffix = files.true_suffix(table.path, named)
        if files.READERS.get(suffix) is read_delimited:
            return _delimited(table, path, table.path.read_bytes())
        if suffix not in files.PARQUET:
            raise BeyondDuckDBError("it is neither plain delimited text nor Parquet")
        schema = scan_parquet(table.path).collect_schema()
    except OSError as error:
        raise BeyondDuckDBError("it can no longer be opened") from error
    if schema != table.raw.head.schema or [n.name for n in distinct_names(schema).values()] != list(schema):
        raise BeyondDuckDBError("the types or names of its columns were changed")
    return filled("READ_PARQUET(:path, hive_partitioning = FALSE)", path=path)


def _readings(cells: pl.Series, cell: exp.Expr, spelling: Spelling) -> Iterator[tuple[pl.Series, exp.Expr]]:
    """Simple ways to read the cells, each in polars and in SQL."""
    match spelling:
        case Spelling.TEXT | Spelling.TEXT_WITH_NA:
            yield cells, cell
        case Spelling.TRUTH:
            words = [word for word, truth in TRUTH.items() if truth]
            yield cells.str.to_lowercase().is_in(words), exp.Lower(this=cell).isin(*words)
        case Spelling.DECIMAL_POINT | Spelling.DECIMAL_COMMA:
            yield cells.cast(pl.Float64, strict=False), cast(cell, pl.Float64())
            mark = "." if spelling is Spelling.DECIMAL_POINT else ","
            size = cells.str.replace_all(f"[^0-9{mark}]", "").str.replace(",", ".").cast(pl.Float64, strict=False)
            digits = filled("REGEXP_REPLACE(:cell, :others, '', 'g')", cell=cell, others=f"[^0-9{mark}]")
            number = cast(digits if mark == "." else filled("REPLACE(:cell, ',', '.')", cell=digits), pl.Float64())
            signed = "CASE WHEN REGEXP_MATCHES(:cell, :negative) THEN -1 ELSE 1 END * :number"
            signs = 1 - 2 * cells.str.contains(NEGATIVE).cast(pl.Int8)
            yield size * signs, filled(signed, cell=cell, negative=NEGATIVE, number=number)
        case _:
            for form in (day + time for time in ("", *_TIMES) for day in _DAYS if "%d" in day or not time):
                if cells.head(1).str.to_datetime(form, strict=False).count():
                    moments = cells.str.to_datetime(form, time_unit="us", strict=False)
                    yield moments, exp.Anonymous(this="STRPTIME", expressions=[cell, exp.convert(form)])


def value_of(table: Ingredient, name: str, cell: exp.Expr, dtype: pl.DataType) -> exp.Expr:
    """A column's values as `dtype`, from its `cell` as DuckDB reads it."""
    written = table.written(name)
    if written.dtype != pl.String:
        if written.dtype != dtype and not (written.dtype.is_numeric() and dtype.is_numeric()):
            raise BeyondDuckDBError(f"its column {name!r} changes its type")
        return cast(filled("NULLIF(:cell, 'nan')", cell=cell) if written.dtype.is_float() else cell, dtype)
    cells, values = written.str.strip_chars(), table.cells(name, dtype).values
    if cells.equals(written.str.strip_chars(" ")):
        cell = filled("NULLIF(TRIM(:cell), '')", cell=cell)
    else:
        cell = filled("NULLIF(REGEXP_REPLACE(:cell, :edges, '', 'g'), '')", cell=cell, edges=f"^{_SPACES}|{_SPACES}$")
    marks = cells.filter(values.is_null() & (cells != "")).unique().sort().to_list()
    if len(marks) > MOST_MARKS or any("\0" in mark for mark in marks):
        raise BeyondDuckDBError(f"its column {name!r} has many words in place of values")
    if marks:
        cell = exp.case().when(exp.not_(cell.isin(*marks)), cell)
    if not values.count():
        return cast(cell, dtype)
    spelling = table.style(name, dtype).spelling
    for read, expression in _readings(cells.filter(values.is_not_null()), cell, spelling):
        if read.cast(dtype, strict=False).equals(values.drop_nulls()):
            return expression if read.dtype == dtype else cast(expression, dtype)
    raise BeyondDuckDBError(f"the values of its column {name!r} are written in several or unusual ways")
