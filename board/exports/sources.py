"""A source: a document as JSON."""

import base64
from typing import Annotated

from pydantic import BeforeValidator

from ...supervisor.browser.messages import Document
from ..validation import Model
from .bundles import ENTRY, Bundle, as_page
from .options import Options


def _from_base64(text: object) -> bytes:
    try:
        return base64.b64decode("".join(text.split()), validate=True)  # type: ignore[attr-defined]
    except (AttributeError, ValueError):
        raise ValueError("must be base64") from None


class Source(Model):
    html: str
    assets: dict[str, Annotated[bytes, BeforeValidator(_from_base64)]] = {}  # noqa: RUF012
    options: Options = Options()

    def document(self) -> Document:
        bundle = Bundle()
        bundle.add(ENTRY, as_page(self.html))
        for path, data in self.assets.items():
            bundle.add(path, data)
        return bundle.document()
