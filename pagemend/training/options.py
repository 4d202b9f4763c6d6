"""What the user may choose about a training set and a training run. Light enough for `--help`."""

from collections.abc import Sequence
from typing import NamedTuple


class Selection(NamedTuple):
    """The defaults follow olmOCR-mix, but keep every language."""

    pages_per_document: int = 3
    seed: int = 0
    held_out: float = 0.05
    favour_repaired: bool = False
    exclude: Sequence[str] = ()
    """Folders of PDFs, such as bench sets, whose documents are left out."""
    languages: Sequence[str] = ()
    drop_spam: bool = True
    drop_forms: bool = True
    min_characters: int = 0


class Hyperparameters(NamedTuple):
    """The defaults are those of the olmOCR paper."""

    model: str = "Qwen/Qwen2-VL-7B-Instruct"
    steps: int = 10_000
    batch: int = 4
    learning_rate: float = 1e-6
    image_size: int = 1024
    max_tokens: int = 8192
    seed: int = 0
