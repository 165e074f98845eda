"""Runs the three networks that come in RapidOCR's package, on the calling thread.

They are loaded from their files, and RapidOCR's own code is not imported. That code may download
a model, and it gives neither each character's place nor the lone digits that it passes over.
"""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
import onnxruntime

from .grey import Grey, resized

FINDER = "PP-OCRv6_det_small.onnx"
READER = "PP-OCRv6_rec_small.onnx"
TURNER = "ch_ppocr_mobile_v2.0_cls_mobile.onnx"

GRID = 32  # The finder takes only sides that are multiples of this.
LIKELY_TEXT = 0.3
LINE_HEIGHT, TURNER_WIDTH = 48, 192
STEP = 8  # The reader says what it sees once in this many pixels.
# The reader also knows Chinese, which has wide forms of the Latin characters. It takes a smudged
# sign for Chinese too readily, so such a character must be far likelier than any other.
FIRST_CHINESE, CHINESE_WEIGHT = "\u3000", 0.02
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0xFFE5: 0xA5, 0xFFE1: 0xA3}


@dataclass(frozen=True)
class Character:
    text: str
    x: float  # Near its middle, in pixels of the picture that was read.
    confidence: float  # From 0 to 1.


def warm_up() -> None:
    blank = np.zeros((LINE_HEIGHT, TURNER_WIDTH), np.uint8)
    find_text(blank, 1)
    read_line(blank)
    upside_down(blank)


def find_text(page: Grey, scale: float) -> Grey:
    """A mask of the page's size, which is 1 along the middle of each line of text."""
    height, width = page.shape
    size = (max(round(side * scale / GRID), 1) * GRID for side in (width, height))
    chances = _run(FINDER, resized(page, *size))[0]
    levels = resized((chances * 255).astype(np.uint8), width, height)
    return (levels > LIKELY_TEXT * 255).astype(np.uint8)


def read_line(line: Grey, stretch: float = 1) -> list[Character]:
    """The characters of one line, with its spaces. `stretch` widens it before it is read."""
    height, width = line.shape
    steps = max(round(width * stretch * LINE_HEIGHT / height / STEP), 2)
    chances = _run(READER, resized(line, steps * STEP, LINE_HEIGHT))
    best = (chances * _weights()).argmax(axis=1)
    # A character may be seen at several steps in a row. 0 stands for none.
    runs = np.split(np.arange(len(best)), np.flatnonzero(np.diff(best)) + 1)
    return [
        Character(
            _alphabet()[best[run[0]]],
            (float(run.mean()) + 0.5) * width / len(best),
            float(chances[run, best[run[0]]].max()),
        )
        for run in runs
        if best[run[0]]
    ]


def upside_down(line: Grey) -> float:
    """The chance that a line of text is."""
    height = line.shape[0]
    start = line[:, : height * TURNER_WIDTH // LINE_HEIGHT]
    return float(_run(TURNER, resized(start, TURNER_WIDTH, LINE_HEIGHT))[1])


def _run(name: str, picture: Grey) -> Any:
    levels = picture.astype(np.float32) / 127.5 - 1
    return _session(name).run(None, {"x": np.stack([levels] * 3)[np.newaxis]})[0][0]


@cache
def _session(name: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # It would keep the memory of the largest page.
    options.enable_mem_pattern = False  # No two inputs have the same size.
    options.log_severity_level = 4
    path = distribution("rapidocr").locate_file(f"rapidocr/models/{name}")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


@cache
def _alphabet() -> list[str]:
    known = _session(READER).get_modelmeta().custom_metadata_map["character"]
    return ["", *known.translate(_NARROW).splitlines(), " "]


@cache
def _weights() -> Any:
    weights = [CHINESE_WEIGHT if each >= FIRST_CHINESE else 1 for each in _alphabet()]
    return np.array(weights, np.float32)
