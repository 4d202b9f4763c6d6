"""`pagemend chunks`."""

import argparse
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="WORKSPACE")
    parser.add_argument(
        "--max-characters",
        type=int,
        default=2000,
        metavar="N",
        help="only one table row or formula may be longer (default: 2000)",
    )


def run(arguments: argparse.Namespace) -> int:
    import msgspec

    from pagemend import Workspace

    encode_lines = msgspec.json.Encoder().encode_lines
    for source, path, document in Workspace.open(arguments.workspace).documents():
        chunks = map(msgspec.structs.asdict, document.chunks(arguments.max_characters))
        sys.stdout.buffer.write(encode_lines({"source": source, "path": path} | chunk for chunk in chunks))
    sys.stdout.flush()
    return 0
