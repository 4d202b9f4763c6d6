"""Weights for MinerU's tier `basic`: rapidocr's own OCR models, and a stand-in for the layout model."""

import importlib.util
from pathlib import Path

import onnx.parser

# Takes the whole page for one region of text (class 22), with the inputs and outputs of PP-DocLayoutV2.
LAYOUT = """
<ir_version: 8, opset_import: ["": 17]>
layout (float[1, 3, 800, 800] image, float[1, 2] scale_factor) => (float[1, 8] boxes, int32[1] counts) {
    counts = Constant <value = int32[1] {1}> ()
    head = Constant <value = float[1, 4] {22, 0.99, 0, 0}> ()
    order = Constant <value = float[1, 2] {0, 0}> ()
    side = Constant <value = float[1] {800}> ()
    x_first = Constant <value = int64[2] {1, 0}> ()
    height_width = Div(side, scale_factor)
    corner = Gather <axis = 1> (height_width, x_first)
    boxes = Concat <axis = 1> (head, corner, order)
}
"""
# MinerU wants these to exist, and opens them only for a seal, a formula or a table.
UNOPENED = [
    *(f"OCR/paddleocr/{name}_inference.yml" for name in ("ch_PP-OCRv6_tiny_det", "ch_PP-OCRv6_small_rec")),
    *(f"OCR/paddleocr/seal_PP-OCRv4_det_{end}" for end in ("infer.onnx", "inference.yml")),
    *(f"MFR/pp_formulanet_plus_m/PP-FormulaNet_plus-M{end}" for end in (".onnx", "_inference.yml")),
    *(f"Table/{name}.onnx" for name in ("slanet-plus", "unet", "PP-LCNet_x1_0_table_cls")),
]


def write_weights(home):
    """`home` is MINERU_HOME."""
    folder = home / "models/MinerU-4_models_onnx"
    layout, ocr = folder / "Layout/PP-DocLayoutV2", folder / "OCR/paddleocr"
    for file in [layout / "inference.yml", *(folder / name for name in UNOPENED)]:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    (layout / "inference.yml").write_text("Preprocess: [{type: Resize, target_size: [800, 800], interp: 2}]")
    onnx.save(onnx.parser.parse_model(LAYOUT), layout / "inference.onnx")
    real = Path(importlib.util.find_spec("rapidocr").origin).with_name("models")
    (ocr / "ch_PP-OCRv6_tiny_det_infer.onnx").symlink_to(real / "PP-OCRv6_det_small.onnx")
    (ocr / "ch_PP-OCRv6_small_rec_infer.onnx").symlink_to(real / "PP-OCRv6_rec_small.onnx")
