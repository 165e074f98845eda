"""Turns the bytes of a file that is mostly codes and figures into text."""

import math

from charset_normalizer import from_bytes

UNICODE = ["utf_8", "utf_16", "utf_32"]


def decode(data: bytes, code_page: str) -> str | None:
    """As Unicode if it is that, and else in the code page. None if it is neither."""
    # Codes and figures look like noise beside prose, so little is judged and no noise is too much.
    text = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=[*UNICODE, code_page],
        preemptive_behaviour=False,
    ).best()
    return None if text is None else str(text)
