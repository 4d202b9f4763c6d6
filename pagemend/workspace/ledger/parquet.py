"""Rows to Parquet and back, through DuckDB."""

import functools
import glob
from collections.abc import Iterable, Sequence
from pathlib import Path

import duckdb
import msgspec
from msgspec import inspect

from pagemend.workspace.ledger.rows import BULKY, Row

SCALARS: dict[type[inspect.Type], str] = {
    inspect.StrType: "VARCHAR",
    inspect.LiteralType: "VARCHAR",
    inspect.IntType: "BIGINT",
    inspect.FloatType: "DOUBLE",
    inspect.BoolType: "BOOLEAN",
    inspect.DateTimeType: "TIMESTAMP",
    inspect.BytesType: "BLOB",
}
BULKY_GROUP_ROWS = 2048  # DuckDB holds a row group in memory to write or read it.
SMALLEST_JSON_BUFFER = 1 << 20


def connect() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def _sql_type(described: inspect.Type) -> str:
    match described:
        case inspect.UnionType(types=(first, _)):
            return _sql_type(first)
        case inspect.ListType(item_type=item) | inspect.TupleType(item_types=(item, *_)):
            return f"{_sql_type(item)}[]"
        case inspect.StructType(fields=fields):
            return "STRUCT(" + ", ".join(f'"{field.name}" {_sql_type(field.type)}' for field in fields) + ")"
    return SCALARS[type(described)]


@functools.cache
def columns(table: type[Row]) -> dict[str, str]:
    return {field.name: _sql_type(inspect.type_info(field.type)) for field in msgspec.structs.fields(table)}


def select_all(table: type[Row], files: Sequence[Path]) -> str:
    if not files:
        return (
            "SELECT "
            + ", ".join(f'NULL::{kind} "{name}"' for name, kind in columns(table).items())
            + " LIMIT 0"
        )
    listed = ", ".join(quoted(glob.escape(str(file))) for file in files)
    return f"SELECT * FROM read_parquet([{listed}], hive_partitioning = false)"


def copy(connection: duckdb.DuckDBPyConnection, table: type[Row], select: str, file: Path) -> None:
    options = "FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1"
    if table.table in BULKY:
        options += f", ROW_GROUP_SIZE {BULKY_GROUP_ROWS}"
    try:
        connection.execute(f"COPY ({select}) TO {quoted(file)} ({options})")
    except duckdb.IOException as error:
        file.unlink(missing_ok=True)
        raise OSError(f"the ledger cannot be written: {error}") from error


def write(connection: duckdb.DuckDBPyConnection, table: type[Row], rows: Iterable[Row], file: Path) -> None:
    """Goes by way of JSON lines, which DuckDB takes in fifty times as fast as bound parameters."""
    lines = file.with_suffix(".jsonl")
    try:
        with lines.open("wb") as handle:
            longest = max(handle.write(msgspec.json.encode(row) + b"\n") for row in rows)
        kinds = columns(table)
        declared = ", ".join(
            f"\"{name}\": '{kind.replace('BLOB', 'VARCHAR')}'" for name, kind in kinds.items()
        )
        picked = ", ".join(
            f'from_base64("{name}") "{name}"' if kind == "BLOB" else f'"{name}"'
            for name, kind in kinds.items()
        )
        source = (
            f"read_json({quoted(glob.escape(str(lines)))}, format = 'newline_delimited',"
            f" columns = {{{declared}}},"
            f" hive_partitioning = false, maximum_object_size = {longest + SMALLEST_JSON_BUFFER})"
        )
        copy(connection, table, f"SELECT {picked} FROM {source}", file)
    finally:
        lines.unlink(missing_ok=True)
