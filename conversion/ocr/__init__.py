"""The `ocr` engine."""

from conversion.engine import Answer, Job


def recognise_page(job: Job, keep_furniture: bool) -> Answer:
    """Keeps the usable text layer and recognises what it lacks. Runs in a worker process."""
    return Answer(outcome="error", detail="OCR is not built yet")
