"""Evidence as small bytes: how it is stored, held for a batch, and sent between processes."""

import zlib

import msgspec

from pagereader.engine import PageRef
from pagereader.evidence import Evidence

_decoder = msgspec.msgpack.Decoder(Evidence)


def pack(evidence: Evidence) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(evidence), 1)


def unpack(packed: bytes) -> Evidence:
    return _decoder.decode(zlib.decompress(packed))


def gather_packed(ref: PageRef) -> bytes:
    from pagereader.gather import gather  # Only workers pay for loading pdfium and numpy.

    return pack(gather(ref))
