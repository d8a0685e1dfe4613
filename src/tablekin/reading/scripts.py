"""The tables that an SQL script creates.

A dump holds much that no parser accepts, so each list of columns is cut out first, and sqlglot sees only that.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from tablekin.errors import UsageError
from tablekin.reading.declared import declared_table
from tablekin.reading.table import RawTable

_COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)"
_QUOTED_NAME = r'"(?:[^"]|"")*+"|`(?:[^`]|``)*+`|\[[^\]\n]*+\]'
_NAME = rf"(?:{_QUOTED_NAME}|[\w$#@-]++)"
_CREATE = (
    r"\bcreate\s+(?:(?:or\s+replace|global|local|temp(?:orary)?|unlogged|foreign|external|transient)\s+)*table\s+"
    rf"(?:if\s+not\s+exists\s+)?(?P<table>(?:{_NAME}|'[^']*')(?:\.+{_NAME})*)(?P<opened>(?:\s|{_COMMENT})*+\()?"
)
_STANDARD_TEXT, _ESCAPED_TEXT = r"'[^']*+'", r"'(?:[^'\\]|\\.)*+'"
_BODY = r"\$(?P<tag>\w*)\$.*?\$(?P=tag)\$"
_CONSTRAINT = re.compile(
    r"(?:constraint|like)\s|(?:primary|foreign)\s+key\b|(?:unique|check)\b|exclude\s*(?:using\b|\()|period\s+for\b"
    # These words are also names of columns, which a type follows instead of a list of columns.
    rf"|(?:(?:fulltext|spatial)\s+(?:key|index)?|key\b|index\b)\s*(?:{_NAME}\s*){{0,4}}\((?!\s*(?:\d|max\b|'))",
    re.IGNORECASE,
)
_SIGN_OF_MYSQL = re.compile(r"\)\s*engine\s*=|/\*!\d|\bauto_increment\b", re.IGNORECASE)
_USUAL_DIALECTS = ("postgres", "mysql", "tsql", "sqlite")


def is_script(text: str) -> bool:
    return bool(re.search(_CREATE, text, re.IGNORECASE | re.DOTALL))


def _without_rows(pieces: Iterable[str]) -> str:
    """A dump is nearly all rows, which need not be held, and those of COPY have quotes that pair with nothing."""
    kept, is_copying = [], False
    for line in (line.rstrip() for piece in pieces for line in piece.split("\n")):
        if is_copying:
            is_copying = line != "\\."
        elif line.startswith("COPY ") and line.endswith("FROM stdin;"):
            is_copying = True
        elif not (line.startswith("INSERT ") and line.endswith(");") and "create" not in line.lower()):
            kept.append(line)
    return "\n".join(kept)


def _column_lists(script: str, is_mysql: bool) -> Iterator[tuple[str, list[str] | None]]:
    """Each table's name as written, and the items between its brackets, or None if it has no such list."""
    comment = _COMMENT + (r"|\#[^\n]*" if is_mysql else "")
    text = _ESCAPED_TEXT if is_mysql else rf"\bE{_ESCAPED_TEXT}|{_STANDARD_TEXT}|{_BODY}"
    tokens = rf"(?P<comment>{comment})|{text}|{_QUOTED_NAME}|{_CREATE}|[(),]|\b(?:array|struct|map)<|>"
    table, depth, angles, items, start = None, 0, 0, [""], 0
    for token in re.finditer(tokens, script, re.IGNORECASE | re.DOTALL):
        if token["table"]:
            if table is not None:
                yield table, None
            table, depth, angles, items = token["table"], 1, 0, [""]
            if not token["opened"]:
                yield table, None
                table = None
        elif table is not None:
            items[-1] += script[start : token.start()]
            depth += (token[0] == "(") - (token[0] == ")")
            angles = max(angles + token[0].endswith("<") - (token[0] == ">"), 0)
            if not depth:
                yield table, [item.strip() for item in items if item.strip()]
                table = None
            elif token[0] == "," and depth == 1 and not angles:
                items.append("")
            else:
                items[-1] += " " if token["comment"] else token[0]
        start = token.end()
    if table is not None:
        yield table, None


def _unquoted(name: str) -> str:
    return name[1:-1].replace(name[-1] * 2, name[-1]) if name[0] in "\"`['" else name


def _type_of(definition: str, dialects: Iterable[str]) -> str:
    """The type that a column's definition starts with, in the common spelling where sqlglot knows one."""
    import sqlglot

    written = re.match(rf"({_NAME})(\s*\([^()]*\))?(\s*\[|\s+array\b)?", definition, re.IGNORECASE)
    if not written or written[1].lower() in ("as", "not", "null", "primary", "references", "default", "unique"):
        return ""
    if written[3]:
        return "array"
    plain = _unquoted(written[1]) + (written[2] or "")
    for dialect in dialects:
        with suppress(sqlglot.errors.SqlglotError):
            parsed = sqlglot.parse_one(plain, read=dialect, into=sqlglot.exp.DataType)
            return str(parsed.this.value if isinstance(parsed.this, sqlglot.exp.DataType.Type) else plain) + (
                written[2] or ""
            )
    return plain


def _checked(dialect: str) -> str:
    import sqlglot

    known = sorted(filter(None, (member.value for member in sqlglot.Dialects)))
    name = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql", "mariadb": "mysql"}.get(dialect, dialect)
    if name not in known:
        raise UsageError(f"dialect must be one of {', '.join(known)}, not {dialect!r}.")
    return name


def tables_in(pieces: Iterable[str], dialect: str | None = None) -> tuple[list[RawTable], list[str]]:
    """The tables, and the names of those whose columns the script does not list. Pieces end where lines do."""
    dialects = _USUAL_DIALECTS if dialect is None else (_checked(str(dialect).lower()),)
    script = _without_rows(pieces)
    is_mysql = dialects == ("mysql",) if dialect else bool(_SIGN_OF_MYSQL.search(script))
    tables, unlisted = {}, []
    for written, items in _column_lists(script, is_mysql):
        parts = [_unquoted(part) for part in re.findall(rf"{_NAME}|'[^']*'", written)]
        name = ".".join(parts[1:] if len(parts) == 2 and parts[0] in ("public", "dbo", "main") else parts)
        definitions = (item for item in items or () if not _CONSTRAINT.match(item))
        split = filter(None, (re.match(rf"({_NAME}|'[^']*')\s*(.*)", item, re.DOTALL) for item in definitions))
        if columns := [(_unquoted(column[1]), _type_of(column[2], dialects)) for column in split]:
            tables[name] = declared_table(name, columns)
        else:
            unlisted.append(name)
    return list(tables.values()), [name for name in unlisted if name not in tables]
