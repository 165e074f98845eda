"""Makes a drawing of a PNG, JPEG, WebP or GIF."""

import io
import zlib

import pikepdf
from pikepdf import Matrix, Name, Rectangle
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from ....problems import TooLarge, mistake
from ..batch import Batch
from ..page_content import new_form, placed
from .placement import Drawing

MAX_PIXELS = 50_000_000
MAX_SIDE = 3600  # In pixels: the height of A4 at 300 dpi, and a little more.

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")


def picture_drawing(path: str, batch: Batch, *, may_blend: bool) -> Drawing:
    """Unless it `may_blend`, each pixel is either drawn or left out."""
    try:
        image = Image.open(io.BytesIO(batch.assets[path]), formats=_FORMATS)
        if image.width * image.height > MAX_PIXELS:
            size = f"{image.width:,} by {image.height:,}"
            raise TooLarge(f"{path} has {size} pixels, and a mark may have {MAX_PIXELS:,} in all.")
        is_photo, longest = image.format in ("JPEG", "MPO"), max(image.size)
        pixels = _upright_in_srgb(image)
    except UnidentifiedImageError:
        raise mistake("finish", f"{path} is not a PNG, JPEG, WebP, GIF, SVG or PDF") from None
    except (TooLarge, MemoryError):
        raise
    except Exception:  # A malformed file makes Pillow raise errors of every kind.
        raise mistake("finish", f"{path} is a damaged picture") from None
    batch.sources.append(pdf := pikepdf.new())
    width, height = (side * longest / max(pixels.size) for side in pixels.size)
    stored = _stored(pdf, pixels, is_photo, may_blend)
    content = placed("/Picture", Matrix().scaled(width, height))
    form = new_form(
        pdf, content, Rectangle(0, 0, width, height), {"/XObject": {"/Picture": stored}}
    )
    return Drawing("picture", form, width, height)


def _upright_in_srgb(image: Image.Image) -> Image.Image:
    """As RGBA, and no larger than a page can show."""
    profile = image.info.get("icc_profile")
    image.draft(None, (MAX_SIDE, MAX_SIDE))
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # Pillow would cut 16 bits off at 255.
        image = image.point(lambda level: level / 257).convert("L")
    if image.mode != "CMYK":
        image = image.convert("RGBA")
    image.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
    if profile:
        try:
            own, srgb = (
                ImageCms.ImageCmsProfile(io.BytesIO(profile)),
                ImageCms.createProfile("sRGB"),
            )
            mode = "RGB" if image.mode == "CMYK" else "RGBA"
            image = ImageCms.profileToProfile(image, own, srgb, outputMode=mode) or image
        except (OSError, ImageCms.PyCMSError):
            pass  # Browsers, too, ignore a profile that does not suit the picture.
    return image.convert("RGBA")


def _stored(
    pdf: pikepdf.Pdf, pixels: Image.Image, is_photo: bool, may_blend: bool
) -> pikepdf.Stream:
    def stream(data: bytes, **members: object) -> pikepdf.Stream:
        common = {"Subtype": Name.Image, "Width": pixels.width, "Height": pixels.height}
        usual = {"Type": Name.XObject, "BitsPerComponent": 8, "Filter": Name.FlateDecode}
        return pdf.make_stream(data, **usual | common | members)

    if is_photo:
        # Written anew, it also loses where and when it was taken.
        pixels.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=92, comment=b"")
        return stream(file.getvalue(), ColorSpace=Name.DeviceRGB, Filter=Name.DCTDecode)
    alpha, masks = pixels.getchannel("A"), {}
    if alpha.getextrema() != (255, 255):
        if may_blend:
            masks["SMask"] = stream(zlib.compress(alpha.tobytes()), ColorSpace=Name.DeviceGray)
        else:
            unseen = alpha.point(lambda level: 255 * (level < 32), "1").tobytes()
            masks["Mask"] = stream(zlib.compress(unseen), ImageMask=True, BitsPerComponent=1)
            pixels = Image.alpha_composite(Image.new("RGBA", pixels.size, "white"), pixels)
    colours = zlib.compress(pixels.convert("RGB").tobytes())
    return stream(colours, ColorSpace=Name.DeviceRGB, **masks)
