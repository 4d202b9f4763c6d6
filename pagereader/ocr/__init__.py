"""The `ocr` engine. This module is free to import: the models load when a page first needs them."""

from pagereader.engine import Answer, Job

MODEL = "PP-OCRv6-small"


def recognise_page(job: Job, keep_furniture: bool) -> Answer:
    """Keeps the usable text layer and recognises what it lacks. Runs in a worker process."""
    from pagereader.ocr.page import convert

    return convert(job, keep_furniture)
