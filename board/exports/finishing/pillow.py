"""Makes Pillow ready for a process that can open no file."""

import importlib

from PIL import Image

_PLUGINS = ("Png", "Jpeg", "Mpo", "Tiff", "WebP", "Gif")  # The TIFF plugin reads EXIF.


def load_pillow() -> None:
    Image.preinit()
    for name in _PLUGINS:
        importlib.import_module(f"PIL.{name}ImagePlugin")
    Image.MAX_IMAGE_PIXELS = None  # Our own limits are lower, and their refusals give the size.
