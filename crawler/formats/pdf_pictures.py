"""What a PDF page shows beyond its text layer: scans, screenshots, letters drawn as shapes, and unmapped fonts."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
import pypdfium2.raw as api

from crawler.formats import image, ocr
from crawler.formats.extracted import ExtractedText
from crawler.formats.rawfile import RawFile

if TYPE_CHECKING:
    from crawler.formats.text_lines import Grey

_LARGE_PICTURES = 0.03  # of the page, that pictures must cover to be read as part of it
_MOST_PIXELS = 20_000_000  # of a smaller picture, which is read by itself
_OWN_TEXT = 50  # characters
_OUTLINED_LETTERS = 100  # shapes beyond the page's text, from which they may be letters
_LINE_HEIGHT = 40  # points; a taller box is that of a slanting watermark, and would hide much else
_PREVIEW_SCALE, _OCR_SCALE = 130 / 72, 300 / 72
_LONGEST_SIDE = 14 * 72  # points; a larger page is drawn smaller


def object_kinds(page: pdfium.PdfPage) -> Counter[int]:
    """Listing a page's objects through the library would take longer than reading its text."""
    count = api.FPDFPage_CountObjects(page)
    return Counter([api.FPDFPageObj_GetType(api.FPDFPage_GetObject(page.raw, index)) for index in range(count)])


def may_have_images(kinds: Counter[int]) -> bool:
    return api.FPDF_PAGEOBJ_IMAGE in kinds or api.FPDF_PAGEOBJ_FORM in kinds


def has_pictures_of_text(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, kinds: Counter[int]) -> bool:
    """Whether lines of text can be seen where the text layer has none. A searchable scan has no such lines."""
    characters = text_page.count_chars()
    images = list(_picture_bounds(page)) if may_have_images(kinds) else []
    has_shapes = kinds[api.FPDF_PAGEOBJ_PATH] > _OUTLINED_LETTERS + characters
    if not characters:
        return bool(images) or has_shapes
    width, height = page.get_size()
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    if area < _LARGE_PICTURES * width * height and not has_shapes:
        return False
    from crawler.formats.text_lines import has_text_lines

    return has_text_lines(_draw(page, _PREVIEW_SCALE, text_page).to_numpy())


def _picture_bounds(page: pdfium.PdfPage) -> Iterator[tuple[float, float, float, float]]:
    """The boxes of the page's images, and of the groups that hold images or many shapes."""
    for one in page.get_objects([api.FPDF_PAGEOBJ_IMAGE, api.FPDF_PAGEOBJ_FORM], max_depth=1):
        if one.type == api.FPDF_PAGEOBJ_FORM:
            inner = Counter(member.type for member in page.get_objects(form=one, level=1))
            if not inner[api.FPDF_PAGEOBJ_IMAGE] and inner[api.FPDF_PAGEOBJ_PATH] <= _OUTLINED_LETTERS:
                continue
        yield one.get_bounds()


def small_pictures_of_text(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, seen: set[int]) -> Iterator["Grey"]:
    """The pictures that show a paragraph to whoever zooms in, in their own pixels. A logo is `seen` only once."""
    for picture in _small_pictures(page, text_page):
        width, height = picture.get_px_size()
        if (
            width < image.LOGO_WIDTH
            or width * height > _MOST_PIXELS
            or (digest := hash(bytes(picture.get_data()))) in seen
        ):
            continue
        seen.add(digest)
        from crawler.formats.text_lines import LONGEST_SIDE, has_paragraph

        try:
            bitmap = picture.get_bitmap(render=True)  # in BGRA, with its mask
        except pdfium.PdfiumError:  # a viewer would not show it either
            continue
        pixels = bitmap.to_numpy()
        grey = (255 - (255 - pixels[..., 1]).astype("u2") * pixels[..., 3] // 255).astype("u1")
        step = 1 + min(grey.shape) // LONGEST_SIDE
        if has_paragraph(grey[::step, ::step]):
            yield grey


def _small_pictures(page: pdfium.PdfPage, text_page: pdfium.PdfTextPage) -> Iterator[pdfium.PdfImage]:
    """Those under a text layer are left out: they are the tiles of a searchable scan."""
    largest = _LARGE_PICTURES * page.get_width() * page.get_height()
    for one in page.get_objects([api.FPDF_PAGEOBJ_IMAGE, api.FPDF_PAGEOBJ_FORM], max_depth=1):
        left, bottom, right, top = bounds = one.get_bounds()
        if (right - left) * (top - bottom) < largest and len(text_page.get_text_bounded(*bounds)) < _OWN_TEXT:
            is_group = one.type == api.FPDF_PAGEOBJ_FORM
            yield from page.get_objects([api.FPDF_PAGEOBJ_IMAGE], form=one, level=1) if is_group else [one]


def recognise_small(grey: "Grey", file: RawFile) -> ExtractedText:
    from PIL import Image

    return image.recognise(Image.fromarray(grey), file)


def recognise(page: pdfium.PdfPage, file: RawFile, without: pdfium.PdfTextPage | None = None) -> ExtractedText:
    """The page's text by OCR, less that of the text layer `without`."""
    return ocr.recognise(_draw(page, _OCR_SCALE, without).to_pil(), file)


def _draw(page: pdfium.PdfPage, scale: float, without: pdfium.PdfTextPage | None) -> pdfium.PdfBitmap:
    bitmap = page.render(scale=scale * min(1, _LONGEST_SIDE / max(page.get_size())), grayscale=True)
    if without:
        pixels, place = bitmap.to_numpy(), bitmap.get_posconv(page).to_bitmap
        for left, bottom, right, top in map(without.get_rect, range(without.count_rects())):
            if min(top - bottom, right - left) < _LINE_HEIGHT:
                margin = (top - bottom) / 4 if top - bottom < _LINE_HEIGHT else 1
                xs, ys = zip(place(left - margin, bottom - margin), place(right + margin, top + margin), strict=True)
                if (box := pixels[max(0, min(ys)) : max(0, *ys), max(0, min(xs)) : max(0, *xs)]).size:
                    box[...] = box[0, 0]  # the colour behind the text
    return bitmap
