"""The task: the bytes of a scan go in, and its words come out. It touches no file or network."""

import importlib
import os
import time
from collections.abc import Iterator

# The libraries read these as they load. Each would otherwise start threads, which a fork server
# must not have, and ONNX Runtime would report on its use to its makers.
os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1", ORT_DISABLE_TELEMETRY="1")

import cv2

from ..parser.auto import pdf
from ..parser.auto.pdf.sheets import HEADER_WITHIN
from ..parser.refusal import Refusal
from ..tasks.messages import Payload, Refused
from . import models, pdfs, pictures, replies
from .grey import Picture
from .messages import PREVIEW_BYTES, WORDS_BYTES, WORKING_SECONDS
from .pages import read_page
from .refusals import refusal


def warm_up(_setup: Payload | None = None) -> None:
    """Load all that is loaded on first use, for a process that will open no file."""
    cv2.setNumThreads(0)
    importlib.import_module("numpy.ma")  # NumPy would import it for the first median.
    pdf.warm_up()
    pictures.warm_up()
    models.warm_up()


def run(inputs: Payload) -> Payload | Refused:
    try:
        return Payload(files=_recognise(inputs.files["scan"], inputs.values["previews"]))
    except Refusal as refused:
        return refused.refused
    except cv2.error as error:
        if error.code == cv2.Error.StsNoMem:
            raise MemoryError from None
        raise


def _recognise(scan: bytes, with_previews: bool) -> dict[str, bytes]:
    give_up_at = time.monotonic() + WORKING_SECONDS

    def check_time() -> None:
        if time.monotonic() > give_up_at:
            raise refusal("too_much_to_recognise")

    pages, previews, room = [], {}, PREVIEW_BYTES
    for number, picture in enumerate(_pages_of(scan), 1):
        check_time()
        page = read_page(picture, check_time)
        pages.append(replies.described(page, number))
        if with_previews and len(preview := replies.preview(page)) <= room:
            previews[f"page-{number}.png"] = preview
            room -= len(preview)
    if not any(page["words"] for page in pages):
        raise refusal("no_text_recognised")
    words = replies.words_json(pages)
    if len(words) > WORDS_BYTES:
        raise refusal("too_much_to_recognise")
    return {"words.json": words, **previews}


def _pages_of(scan: bytes) -> Iterator[Picture]:
    return pdfs.pages_of(scan) if b"%PDF-" in scan[:HEADER_WITHIN] else pictures.pages_of(scan)
