"""The rules for pictures."""

import struct

import pikepdf
from pikepdf import Name, Object, Stream

from ..page_content import listed, name_text
from .colours import DEVICE_SPACES, RENDERING_INTENTS
from .review import ONLY_LATER_LEVELS, Review

_INLINE_FILTERS = {
    *("/ASCIIHexDecode", "/ASCII85Decode", "/FlateDecode", "/RunLengthDecode"),
    *("/CCITTFaxDecode", "/DCTDecode"),
}
FILTERS = {*_INLINE_FILTERS, "/JBIG2Decode", "/JPXDecode"}
_CIE_JAB = 19  # Among the colour spaces of JPEG 2000.


def check_image(image: Object, review: Review) -> None:
    review.remove(image, "/Alternates", "/OPI", "/Interpolate")
    if name_text(image.get("/Intent")) not in RENDERING_INTENTS:
        review.remove(image, "/Intent")
    _check_depth(image, review)
    if Name.JPXDecode in listed(image.get("/Filter")):
        if review.is_part_1:
            review.fault(f"a picture is a JPEG 2000{ONLY_LATER_LEVELS}")
        elif not _is_baseline_jpeg_2000(image):
            review.fault("a picture is a JPEG 2000 of a kind that PDF/A forbids")


def check_inline_image(image: Object, review: Review) -> None:
    """It is a part of the drawing instructions, and so is not repaired."""
    _check_depth(image, review)
    filters = {name_text(each) for each in listed(image.get("/Filter"))}
    intent = name_text(image.get("/Intent", Name.Perceptual))
    if image.get("/Interpolate") or filters - _INLINE_FILTERS or intent not in RENDERING_INTENTS:
        review.fault("an inline picture is packed or smoothed in a way that PDF/A forbids")
    for space in map(name_text, listed(image.get("/ColorSpace"))):
        review.device_spaces |= {space, f"/Device{space[1:]}"} & DEVICE_SPACES.keys()


def make_opaque(image: Object, review: Review) -> bool:
    """Do without the soft mask, if each point is either drawn in full or left out."""
    if not isinstance(mask := image.get("/SMask"), Stream):
        return True
    try:
        alphas = mask.read_bytes(pikepdf.StreamDecodeLevel.all)
    except (pikepdf.PdfError, pikepdf.DataDecodingError):
        return False
    decode, depth = listed(mask.get("/Decode")) or [0, 1], mask.get("/BitsPerComponent")
    width, height = int(mask.Width), int(mask.Height)
    if decode not in ([0, 1], [1, 0]):
        return False
    if depth == 8 and len(alphas) >= width * height:
        if alphas[: width * height].strip(b"\0" if decode[0] else b"\xff"):
            if "/Matte" in mask or alphas.translate(None, b"\0\xff"):
                return False
            alphas = _as_bits(alphas, width, height)
        else:
            alphas = b""
    elif depth != 1:
        return False
    stencil = None
    if alphas:
        stencil = review.pdf.make_stream(alphas, Type=Name.XObject, Subtype=Name.Image)
        stencil.Width, stencil.Height, stencil.ImageMask = width, height, True
        stencil.Decode = decode[::-1]
    review.put(image, "/Mask", stencil)
    review.remove(image, "/SMask")
    return True


def _as_bits(alphas: bytes, width: int, height: int) -> bytes:
    digits, size = alphas.translate(bytes.maketrans(b"\0\xff", b"01")), (width + 7) // 8
    rows = (digits[row * width : (row + 1) * width].ljust(size * 8, b"0") for row in range(height))
    return b"".join(int(row, 2).to_bytes(size) for row in rows)


def _check_depth(image: Object, review: Review) -> None:
    depth = image.get("/BitsPerComponent", 1)
    if depth == 16 and review.is_part_1:
        review.fault(f"a picture has 16 bits for each colour{ONLY_LATER_LEVELS}")
    elif depth not in ((1,) if image.get("/ImageMask") else (1, 2, 4, 8, 16)):
        review.fault("a picture has a number of bits that the format does not have")


def _is_baseline_jpeg_2000(image: Object) -> bool:
    boxes = image.read_raw_bytes().partition(b"jp2c")[0]
    header, *colours = boxes.partition(b"ihdr")[2].split(b"colr")
    if len(header) < 11 or b"bpcc" in boxes:
        return False
    channels, depth = struct.unpack_from(">HB", header, 8)
    if channels not in (1, 3, 4) or depth & 0x7F >= 38:
        return False
    if "/ColorSpace" in image:
        return True
    if len(colours) != 1 or len(colours[0]) < 7:
        return False
    method, space = struct.unpack_from(">B2xI", colours[0])
    return method in (2, 3) or (method == 1 and space != _CIE_JAB)
