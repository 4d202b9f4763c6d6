"""Examples as tensors, with the loss on the answer alone."""

import io
import logging
from collections.abc import Sequence
from typing import Any

import torch
from PIL import Image

from pagemend.training.options import Hyperparameters
from pagemend.training.shards import Example, Split
from pagereader.errors import UsageError

IGNORED = -100
"""The label that the loss skips."""
MOST_TOO_LONG_IN_A_ROW = 50


def question(prompt: str, image_first: bool = True) -> dict[str, Any]:
    parts = [{"type": "image"}, {"type": "text", "text": prompt}]
    return {"role": "user", "content": parts if image_first else parts[::-1]}


def picture(example: Example, longest_side: int) -> Image.Image:
    image = Image.open(io.BytesIO(example.image)).convert("RGB")
    image.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    return image


def encode(processor: Any, example: Example, longest_side: int, image_first: bool = True) -> dict[str, Any]:
    """A batch of one, which needs no padding."""
    asking = question(example.prompt, image_first)
    answering = {"role": "assistant", "content": [{"type": "text", "text": example.answer}]}
    asked = processor.apply_chat_template([asking], add_generation_prompt=True)
    whole = processor.apply_chat_template([asking, answering])
    inputs = dict(processor(text=[whole], images=[[picture(example, longest_side)]], return_tensors="pt"))
    # The processor widens the image's one token to many, so the answer is counted from the end.
    asked_ids, whole_ids = processor.tokenizer([asked, whole], add_special_tokens=False)["input_ids"]
    shared = next((at for at, token in enumerate(asked_ids) if token != whole_ids[at]), len(asked_ids))
    inputs["labels"] = inputs["input_ids"].clone()
    inputs["labels"][:, : shared - len(whole_ids)] = IGNORED
    return inputs


class Encoded:
    """A cut answer would teach the model to stop early, so the next example stands in for a long one."""

    def __init__(
        self,
        split: Split,
        indices: Sequence[int],
        processor: Any,
        options: Hyperparameters,
        image_first: bool,
    ) -> None:
        self._split, self._indices, self._processor, self._options = split, indices, processor, options
        self._image_first = image_first

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: int) -> dict[str, torch.Tensor]:
        for step in range(min(len(self), MOST_TOO_LONG_IN_A_ROW)):
            example = self._split[self._indices[(index + step) % len(self)]]
            inputs = encode(self._processor, example, self._options.image_size, self._image_first)
            if (tokens := inputs["input_ids"].shape[1]) <= self._options.max_tokens:
                return inputs
            logging.getLogger("pagemend").warning(
                "Left out %r, page %d: it takes %d tokens.", example.path, example.page, tokens
            )
        raise UsageError(f"the examples do not fit in {self._options.max_tokens} tokens: raise --max-tokens")
