"""Evidence as small bytes: how it is stored, held for a batch, and sent between processes."""

import zlib
from collections.abc import Sequence

import msgspec

from pagereader.evidence import Evidence, PageRef

_decoder = msgspec.msgpack.Decoder(Evidence)


def pack(evidence: Evidence) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(evidence), 1)


def unpack(packed: bytes) -> Evidence:
    return _decoder.decode(zlib.decompress(packed))


def gather_packed(ref: PageRef) -> bytes:
    from pagereader.gather import gather  # Only workers pay for loading pdfium and numpy.

    return pack(gather(ref))


def inspect_in_worker(file: str, passwords: Sequence[str]) -> tuple[str, int, str | None]:
    from pagereader.intake import inspect_file

    kind, pages, password = inspect_file(file, passwords)
    return kind, pages, password


def open_file(file: str, passwords: Sequence[str], spare_name: str) -> tuple[str, int, str | None]:
    from pagereader.intake import open_as_pdf

    return open_as_pdf(file, passwords, spare_name)
