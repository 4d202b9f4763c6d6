"""What the flow asks of a worker once a page is gathered. It is apart so that a worker imports little."""

from pagereader.evidence import PageRef
from pagereader.packing import unpack
from repair.records import Answer, Attempt, Settled, Traits


def audit_packed(
    packed: bytes,
    call: str,
    engine: Traits,
    answer: Answer,
    keep_furniture: bool,
    ref: PageRef,
    reading: Answer | None,
) -> Settled:
    from repair.settling import as_it_stands  # Only workers audit; the main process is spared the import.

    return as_it_stands(unpack(packed), call, engine, answer, keep_furniture, ref, reading)


def settle_packed(
    packed: bytes, attempts: list[Attempt], keep_furniture: bool, ref: PageRef, reading: Answer | None
) -> Settled:
    from repair.settling import settle

    return settle(unpack(packed), attempts, keep_furniture, ref, reading)
