"""Each kind of PDF that the strict profile excludes, and what to do about it."""

from ..refusal import Refusal, unsupported

AGAIN = "Ask the sender for a new copy."
FONTS = "Set it in Helvetica, Times or Courier with WinAnsiEncoding, and do not embed the font."
STREAMS = "Write it uncompressed, or with /Filter /FlateDecode alone."

EXCLUSIONS = {
    "not_pdf": "is not a PDF. Check that the invoice and the order were not swapped.",
    "damaged_pdf": f"is damaged or incomplete, and a repair could lose lines. {AGAIN}",
    "encryption": "is encrypted. Save a copy without a password or permissions.",
    "xref_stream": "uses cross-reference or object streams. Save it as PDF 1.4.",
    "no_contents": "has no content stream. Remove the empty page.",
    "content_array": "has an array of content streams. Write each page as one stream.",
    "filter_array": f"has a stream with an array of filters. {STREAMS}",
    "filter": f"has a stream with a filter other than FlateDecode. {STREAMS}",
    "predictor": f"has a stream with a predictor. {STREAMS}",
    "flate_truncated": f"has a compressed stream that is cut short. {AGAIN}",
    "flate_tail": f"has bytes after the end of a compressed stream. {AGAIN}",
    "flate_corrupt": f"has a compressed stream with bad data or a wrong checksum. {AGAIN}",
    "image": "holds an image, so it may be a scan or carry a logo. Write it as text alone.",
    "inline_image": "holds an inline image. Write it as text alone.",
    "xobject": "uses an XObject, a drawing kept outside the page. Draw on the page itself.",
    "embedded_font": f"embeds a font. {FONTS}",
    "to_unicode": f"maps its characters through a ToUnicode table. {FONTS}",
    "font": f"uses a font that is not a standard Type 1 text font. {FONTS}",
    "font_encoding": f"uses a font without a named standard encoding. {FONTS}",
    "form": "holds a form. Write its values as the page's own text.",
    "annotation": "holds an annotation, such as a link, comment or stamp. Remove it.",
    "attachment": "has an attachment, or refers to another file. Remove it.",
    "action": "holds an action or a script. Remove it.",
    "hidden_text": "has invisible text, or layers that can hide text. Make all of it visible.",
    "unaccounted_text": (
        "can draw text that would not be read as it is shown. Write all text on the page itself, "
        "as printable characters in a declared font."
    ),
}


def excluded(reason: str, page: int | None = None) -> Refusal:
    if page is None:
        return unsupported(reason, f"The invoice {EXCLUSIONS[reason]}")
    return unsupported(reason, f"Page {page} of the invoice {EXCLUSIONS[reason]}", page=page)
