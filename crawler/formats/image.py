"""Screenshots, photographs and multi-page TIFF scans, through OCR."""

import binascii
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import unquote_to_bytes

from crawler.formats import ocr
from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.limits import MAX_PIXELS
from crawler.formats.rawfile import RawFile

if TYPE_CHECKING:
    from PIL.Image import Image

    from crawler.formats.text_lines import Grey

LOGO_WIDTH = 300

_FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "WEBP", "BMP", "AVIF")
_TOO_MANY_PIXELS = f"an image of more than {MAX_PIXELS // 1_000_000} megapixels"
_SCREEN_PIXELS = 3_000_000  # letters on a screen are too small for tesseract until they are doubled
_ICON_WIDTH = 50
_ICON_BYTES = 1_000


def read(file: RawFile) -> ExtractedText:
    ocr.require("an image", file)
    with _opened(file.data) as image:
        builder = TextBuilder(file)
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        if pages == 1:
            return recognise(image, file)
        for index in range(pages):
            with builder.attempt(label := f"page {index + 1}"):
                if index:
                    file.budget.spend_ocr_image()
                image.seek(index)
                builder.add_extracted(recognise(image, file), label)
        return builder.build("image")


def may_hold_text(data: bytes) -> bool:
    """Whether an image is worth its OCR, unlike an icon, a logo or most photographs. In doubt, it is."""
    if len(data) < _ICON_BYTES or not find_spec("PIL"):
        return len(data) >= _ICON_BYTES
    from crawler.formats.text_lines import has_text_lines

    try:
        return (preview := _preview(data)) is not None and has_text_lines(preview)
    except Unreadable:
        return True


def shows_paragraph(data: bytes) -> bool:
    """A stricter test, for where pictures are many and seldom matter. What cannot be opened does not pass."""
    if not find_spec("PIL"):
        return False
    from crawler.formats.text_lines import has_paragraph

    try:
        return (preview := _preview(data)) is not None and has_paragraph(preview)
    except Unreadable:
        return False


def from_data_url(url: str) -> bytes:
    kind, _, written = url.partition(",")
    data = unquote_to_bytes(written.encode(errors="replace"))
    with suppress(binascii.Error):
        return binascii.a2b_base64(data + b"==") if kind.endswith(";base64") else data
    return data


def _preview(data: bytes) -> "Grey | None":
    """The image's pixels, shrunk if they are many. None if it is no larger than a logo."""
    import numpy as np

    from crawler.formats.text_lines import LONGEST_SIDE

    with _opened(data) as image:
        if max(image.size) < LOGO_WIDTH:
            return None
        image.draft("L", (LONGEST_SIDE // 2, LONGEST_SIDE // 2))  # JPEG decodes far faster at a fraction
        grey = _on_white(image)
    return np.asarray(grey.reduce(1 + min(grey.size) // LONGEST_SIDE))


@contextmanager
def _opened(data: bytes) -> Iterator["Image"]:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            yield image
    except Image.DecompressionBombError:
        raise Unreadable(_TOO_MANY_PIXELS) from None
    except (OSError, SyntaxError, ValueError):
        raise Unreadable("a damaged image") from None


def recognise(image: "Image", file: RawFile) -> ExtractedText:
    from PIL import Image, ImageOps

    if max(image.size) < _ICON_WIDTH:
        return ExtractedText("", "image")
    grey = ImageOps.exif_transpose(_on_white(image))
    if grey.width * grey.height <= _SCREEN_PIXELS and max(grey.size) < 16_000:  # tesseract stops at 32,767 a side
        grey = grey.resize((grey.width * 2, grey.height * 2), Image.Resampling.LANCZOS)
    return ocr.recognise(grey, file)


def _on_white(image: "Image") -> "Image":
    """The image in grey on white. Transparent pixels are usually black underneath, like the letters."""
    from PIL import ImageOps

    if image.width * image.height > MAX_PIXELS:
        raise Unreadable(_TOO_MANY_PIXELS)
    if not image.has_transparency_data:
        return image.convert("L")
    grey, opacity = image.convert("LA").split()
    grey.paste(255, mask=ImageOps.invert(opacity))
    return grey
