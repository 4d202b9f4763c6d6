"""The two PP-OCRv6 networks that ship inside the rapidocr wheel, run directly on one thread."""

import functools
import importlib.util
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagereader.pixels import Grey

Floats = NDArray[np.float32]


class Recogniser(NamedTuple):
    body: Any
    """Turns a line's picture into one feature vector for every 8 pixels of its width."""
    weights: Floats
    """With `biases`, scores a feature vector against each of `characters`."""
    biases: Floats
    characters: list[str]
    """The first is the empty string: nothing new was seen at this step."""


def _model_file(name: str) -> Path:
    # Importing rapidocr itself costs a second and brings nothing that is used here.
    package = importlib.util.find_spec("rapidocr")
    assert package and package.origin
    return Path(package.origin).parent / "models" / name


def _session(model: Path | bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # It keeps a plan for every input size, and no two lines share one.
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run(session: Any, picture: Grey) -> Floats:
    scaled = picture.astype(np.float32) / 127.5 - 1
    output: Floats = session.run(None, {"x": np.repeat(scaled[None, None], 3, axis=1)})[0][0]
    return output


@functools.cache
def detector() -> Any:
    return _session(_model_file("PP-OCRv6_det_small.onnx"))


@functools.cache
def recogniser() -> Recogniser:
    import onnx

    from pagereader.ocr import graph

    model = onnx.load(_model_file("PP-OCRv6_rec_small.onnx"))
    graph.free_height(model.graph)
    weights, biases = graph.cut_head(model.graph)
    graph.quantise_mixers(model)
    alphabet = next(entry.value for entry in model.metadata_props if entry.key == "character")
    return Recogniser(_session(model.SerializeToString()), weights, biases, ["", *alphabet.splitlines(), " "])
