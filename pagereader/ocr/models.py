"""The two PP-OCRv6 networks that ship inside the rapidocr wheel, run directly on ONNX Runtime."""

import functools
import logging
import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pagereader.ocr import gpu
from pagereader.ocr.graph import Graph, package_file
from pagereader.pixels import Grey

Floats = NDArray[np.float32]

STEP = 8  # Pixels of a line's width, for each of which the recogniser gives one feature vector.
NARROW_MIXERS = 4  # In integers, these first blocks gain the least time and lose the most accuracy.
GPU_TILE = 1024  # No tile of the detector's is larger.
NARROWEST, WIDEST = 32, 6400  # Attention over a line takes memory by the square of its width.
GPU_WIDTH = 1600  # Nearly all lines are narrower.


class Head(NamedTuple):
    """The recogniser's last layer, which scores a feature vector against each character."""

    weights: Floats
    biases: Floats
    characters: list[str]
    """The first is the empty string, CTC's blank: nothing new was seen at this step."""


class Network:
    """Runs on the GPU if this process may, until that fails. Otherwise it runs on one thread of the CPU."""

    def __init__(self, for_cpu: str | bytes, for_gpu: str | bytes) -> None:
        """Each is a model's file or its content."""
        self._for_cpu, self._for_gpu, self._is_on_gpu = for_cpu, for_gpu, _has_gpu()
        self._gpu_sessions: dict[tuple[int, int], Any] = {}

    def run(self, picture: Grey, gpu_shape: tuple[int, int]) -> Floats:
        """On a GPU the picture is padded to `gpu_shape`, and the output covers the padding too."""
        if self._is_on_gpu:
            try:
                return self._run_on_gpu(picture, gpu_shape)
            except Exception as error:  # ONNX Runtime's errors share no other base.
                self._is_on_gpu, self._gpu_sessions = False, {}
                logging.getLogger(__name__).warning("OCR runs on the CPU, as the GPU failed: %s", error)
        return _run(self._cpu_session, picture)

    def _run_on_gpu(self, picture: Grey, shape: tuple[int, int]) -> Floats:
        # cuDNN plans every convolution anew when a session's input changes shape, which takes longer than
        # the CPU takes to read the line. So each session sees one shape.
        if shape not in self._gpu_sessions:
            self._gpu_sessions[shape] = _session(self._for_gpu, gpu.PROVIDER, gpu.OPTIONS)
        # The networks take means over the whole picture, which repeating it keeps.
        padding = [(0, side - own) for side, own in zip(shape, picture.shape, strict=True)]
        return _run(self._gpu_sessions[shape], np.pad(picture, padding, "wrap"))

    @functools.cached_property
    def _cpu_session(self) -> Any:
        return _session(self._for_cpu, "CPUExecutionProvider", {})


def _runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def _has_gpu() -> bool:
    return gpu.claim(_runtime()) is not None


def _session(model: str | bytes, provider: str, settings: dict[str, str]) -> Any:
    options = _runtime().SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # It keeps a plan for every input size, and no two lines share one.
    # Its own fallback prints on stdout, and would run the GPU's slower graph on the CPU.
    session = _runtime().InferenceSession(model, options, [provider], [settings], enable_fallback=False)
    if provider not in session.get_providers():
        raise RuntimeError(f"{provider} did not load; it needs NVIDIA's driver, CUDA and cuDNN")
    return session


def _run(session: Any, picture: Grey) -> Floats:
    scaled = picture.astype(np.float32) / 127.5 - 1
    output: Floats = session.run(None, {"x": np.repeat(scaled[None, None], 3, axis=1)})[0][0]
    return output


@functools.cache
def _detector() -> Network:
    file = str(package_file("rapidocr", "models/PP-OCRv6_det_small.onnx"))
    return Network(file, file)


def text_probability(tile: Grey) -> Floats:
    """For each pixel, that it lies in the core of a line."""
    return _detector().run(tile, (GPU_TILE, GPU_TILE))[0, : tile.shape[0], : tile.shape[1]]


@functools.cache
def _recogniser(quick: bool) -> tuple[Network, Head]:
    graph = Graph(package_file("rapidocr", "models/PP-OCRv6_rec_small.onnx"))
    weights, biases = graph.cut_head()
    graph.free_height()
    alphabet = next(entry.value for entry in graph.model.metadata_props if entry.key == "character")
    for_gpu = graph.model.SerializeToString() if _has_gpu() else b""
    if quick:
        graph.pool_rows_early()
    graph.quantise_mixers(spared=0 if quick else NARROW_MIXERS)
    network = Network(graph.model.SerializeToString(), for_gpu)
    return network, Head(weights, biases, ["", *alphabet.splitlines(), " "])


def head() -> Head:
    return _recogniser(False)[1]


def features(line: Grey, quick: bool = False) -> Floats:
    """A vector for each step along the line. The `quick` network is good for clean Latin print only."""
    height, width = line.shape
    gpu_width = GPU_WIDTH if width <= GPU_WIDTH else WIDEST
    return _recogniser(quick)[0].run(line, (height, gpu_width))[: (width + 3) // STEP]
