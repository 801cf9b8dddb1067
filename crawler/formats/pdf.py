"""PDF, page by page: text, form fields, comments and attachments. Scanned pages go through OCR."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime

import pypdfium2 as pdfium
import pypdfium2.raw as api

from crawler.formats import ocr
from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.rawfile import RawFile

_PDFIUM_LOCK = threading.RLock()  # PDFium is not thread-safe
_MAX_SCAN_TEXT = 200  # characters that a scanner's stamp, a page number and a caption might add to a scan
_SCANNED_SHARE = 0.2  # of the page, that images must cover
_OUTLINED_LETTERS = 100  # shapes on a page without text, from which they may be letters
_OCR_SCALE = 300 / 72
_OCR_LONGEST_SIDE = 4_200


def read(file: RawFile) -> ExtractedText:
    with _PDFIUM_LOCK, closing(_open(file.data)) as document:
        file.budget.spend_members(len(document))
        builder = TextBuilder(file)
        for index in range(len(document)):
            with builder.attempt(f"page {index + 1}"):
                _add_page(document, index, builder, file)
        for index in range(document.count_attachments()):
            _add_attachment(document.get_attachment(index), builder, file)
        return builder.build("pdf", title=_metadata(document, "Title"), created=_created(document))


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (api.FPDF_ERR_PASSWORD, api.FPDF_ERR_SECURITY)
        raise Unreadable("locked with a password" if locked else "a damaged PDF") from None


def _add_page(document: pdfium.PdfDocument, index: int, builder: TextBuilder, file: RawFile) -> None:
    label = f"page {index + 1}"
    try:
        page = document[index]
    except pdfium.PdfiumError:
        raise Unreadable("a damaged page") from None
    with closing(page):
        # PDFium joins a word that was hyphenated at a line's end, and marks the join with a non-character.
        text = page.get_textpage().get_text_range().replace("\r\n", "\n").replace("\ufffe", "").strip()
        notes, targets = _annotations(document, page)
        builder.add("\n".join([text, *notes]).strip(), label)
        builder.links += targets
        if len(text) < _MAX_SCAN_TEXT and _is_picture(page, text):
            ocr.require("a scanned page", file)
            scale = min(_OCR_SCALE, _OCR_LONGEST_SIDE / max(page.get_size()))
            builder.add(ocr.recognise(page.render(scale=scale, grayscale=True).to_pil()), label)


def _is_picture(page: pdfium.PdfPage, text: str) -> bool:
    images = [image.get_bounds() for image in page.get_objects([api.FPDF_PAGEOBJ_IMAGE])]
    if not text:
        return bool(images) or api.FPDFPage_CountObjects(page) > _OUTLINED_LETTERS
    width, height = page.get_size()
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return bool(area > _SCANNED_SHARE * width * height)


def _annotations(document: pdfium.PdfDocument, page: pdfium.PdfPage) -> tuple[list[str], list[str]]:
    """The page's comments and form values, and the targets of its links."""
    notes, targets = [], []
    for annotation in _each_annotation(page):
        notes += [_string(annotation, key) for key in (b"Contents", b"V")]
        if action := api.FPDFLink_GetAction(api.FPDFAnnot_GetLink(annotation)):
            target = ctypes.create_string_buffer(api.FPDFAction_GetURIPath(document, action, None, 0) + 1)
            api.FPDFAction_GetURIPath(document, action, target, len(target))
            targets.append(target.value.decode("utf-8", "replace"))
    return [note for note in dict.fromkeys(notes) if note], targets


def _each_annotation(page: pdfium.PdfPage) -> Iterator[object]:
    for index in range(api.FPDFPage_GetAnnotCount(page)):
        annotation = api.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation
        finally:
            api.FPDFPage_CloseAnnot(annotation)


def _string(annotation: object, key: bytes) -> str:
    value = ctypes.create_string_buffer(api.FPDFAnnot_GetStringValue(annotation, key, None, 0))
    api.FPDFAnnot_GetStringValue(annotation, key, ctypes.cast(value, ctypes.POINTER(api.FPDF_WCHAR)), len(value))
    return value.raw.decode("utf-16-le", "replace").rstrip("\0")


def _add_attachment(attachment: pdfium.PdfAttachment, builder: TextBuilder, file: RawFile) -> None:
    try:
        name, data = attachment.get_name(), attachment.get_data()
    except (pdfium.PdfiumError, UnicodeError):
        builder.skip("attachment", "damaged")
        return
    file.budget.spend_bytes(len(data))
    builder.add_file(bytes(data), name or "attachment")


def _metadata(document: pdfium.PdfDocument, key: str) -> str:
    try:
        return str(document.get_metadata_value(key))
    except UnicodeError:
        return ""


def _created(document: pdfium.PdfDocument) -> datetime | None:
    """The creation time, which PDF writes as D:20240131093000+01'00', with or without the zone."""
    stamp = _metadata(document, "CreationDate").removeprefix("D:").replace("'", "").replace("Z0000", "Z")
    try:
        return datetime.fromisoformat(f"{stamp[:8]}T{stamp[8:] or '00'}")
    except ValueError:
        return None
