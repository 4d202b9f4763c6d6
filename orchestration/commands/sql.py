"""`pagemend sql`: one query, or a shell."""

import argparse
import sys
from typing import TYPE_CHECKING

from pagereader.errors import UsageError

if TYPE_CHECKING:
    from pagemend.workspace.ledger import Ledger


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="WORKSPACE")
    parser.add_argument(
        "query",
        nargs="?",
        metavar="QUERY",
        help="DuckDB SQL over documents, pages, attempts, findings and more (default: read them from stdin)",
    )
    parser.add_argument("--json", action="store_true", help="print a JSON line a row")


def run(arguments: argparse.Namespace) -> int:
    from pagemend.workspace import Workspace

    ledger = Workspace.open(arguments.workspace).ledger
    if arguments.query is None and sys.stdin.isatty():
        _shell(ledger, arguments.json)
    else:
        _show(ledger, sys.stdin.read() if arguments.query is None else arguments.query, arguments.json)
    return 0


def _shell(ledger: "Ledger", as_json: bool) -> None:
    import readline  # noqa: F401  (importing it gives `input` editing and history)

    print("End a query with a semicolon. SHOW TABLES; lists the views, and Ctrl-D leaves.", file=sys.stderr)
    query = ""
    while True:
        try:
            query += input("...> " if query else "sql> ") + "\n"
        except EOFError:
            return
        if query.rstrip().endswith(";"):
            try:
                _show(ledger, query, as_json)
            except UsageError as error:
                print(error, file=sys.stderr)
            query = ""


def _show(ledger: "Ledger", query: str, as_json: bool) -> None:
    import duckdb
    import msgspec
    from tabulate import tabulate

    from pagemend.progress import printable

    if not query.strip(" \n;"):
        raise UsageError("the query is empty")
    try:
        if as_json:
            encoder = msgspec.json.Encoder(enc_hook=str, decimal_format="number")
            for row in ledger.stream(query):
                print(encoder.encode(row).decode())
        elif rows := ledger.query(query):
            cells = [
                ["" if value is None else printable(str(value)) for value in row.values()] for row in rows
            ]
            print(tabulate(cells, list(rows[0]), disable_numparse=True))
        else:
            print("No rows.", file=sys.stderr)
    except duckdb.Error as error:
        raise UsageError(str(error)) from error
