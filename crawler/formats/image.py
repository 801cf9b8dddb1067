"""Screenshots, photographs and multi-page TIFF scans, through OCR."""

import io
import warnings
from typing import TYPE_CHECKING

from crawler.formats import ocr
from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.limits import MAX_PIXELS
from crawler.formats.rawfile import RawFile

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "WEBP", "BMP", "AVIF")
_TOO_MANY_PIXELS = f"an image of more than {MAX_PIXELS // 1_000_000} megapixels"
_SCREEN_PIXELS = 3_000_000  # letters on a screen are too small for tesseract until they are doubled
_ICON_WIDTH = 50


def read(file: RawFile) -> ExtractedText:
    ocr.require("an image", file)
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(file.data), formats=_FORMATS) as image:
            return _read_pages(image, file)
    except Image.DecompressionBombError:
        raise Unreadable(_TOO_MANY_PIXELS) from None
    except (OSError, SyntaxError):
        raise Unreadable("a damaged image") from None


def _read_pages(image: "Image", file: RawFile) -> ExtractedText:
    builder = TextBuilder(file)
    pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    builder.add(_recognise(image), "page 1" if pages > 1 else "")
    for index in range(1, pages):
        with builder.attempt(label := f"page {index + 1}"):
            file.budget.spend_ocr_image()
            image.seek(index)
            builder.add(_recognise(image), label)
    return builder.build("image")


def _recognise(image: "Image") -> str:
    from PIL import Image, ImageOps

    pixels = image.width * image.height
    if pixels > MAX_PIXELS:
        raise Unreadable(_TOO_MANY_PIXELS)
    if max(image.size) < _ICON_WIDTH:
        return ""
    grey = ImageOps.exif_transpose(_on_white(image))
    if pixels <= _SCREEN_PIXELS and max(grey.size) < 16_000:  # tesseract stops at 32,767 a side
        grey = grey.resize((grey.width * 2, grey.height * 2), Image.Resampling.LANCZOS)
    return ocr.recognise(grey)


def _on_white(image: "Image") -> "Image":
    """The image in grey on white. Transparent pixels are usually black underneath, like the letters."""
    from PIL import ImageOps

    if not image.has_transparency_data:
        return image.convert("L")
    grey, opacity = image.convert("LA").split()
    grey.paste(255, mask=ImageOps.invert(opacity))
    return grey
