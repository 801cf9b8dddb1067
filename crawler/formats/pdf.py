"""PDF, page by page: text, form fields, comments and attachments. What is only pictured goes through OCR."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime

import pypdfium2 as pdfium
import pypdfium2.raw as api

from crawler.formats import mangled, ocr, pdf_layout, pdf_pictures
from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.garbage import NO_CHARACTER, is_garbage
from crawler.formats.rawfile import RawFile

_PDFIUM_LOCK = threading.RLock()  # PDFium is not thread-safe
_UNMAPPED_SAMPLE = 100  # characters of a page
_UNMAPPED_SHARE = 0.1  # formulas and bullets have less
_VOWEL_SHARE = 0.15
_STRAY_SYMBOLS = 2  # in a line that is otherwise sound


def read(file: RawFile) -> ExtractedText:
    with _PDFIUM_LOCK, closing(_open(file.data)) as document:
        file.budget.spend_members(len(document))
        builder, seen = TextBuilder(file), set[int]()
        for index in range(len(document)):
            with builder.attempt(f"page {index + 1}"):
                _add_page(document, index, builder, file, seen)
        for index in range(document.count_attachments()):
            _add_attachment(document.get_attachment(index), builder, file)
        return builder.build("pdf", title=_metadata(document, "Title"), created=_created(document))


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (api.FPDF_ERR_PASSWORD, api.FPDF_ERR_SECURITY)
        raise Unreadable("locked with a password" if locked else "a damaged PDF") from None


def _add_page(document: pdfium.PdfDocument, index: int, builder: TextBuilder, file: RawFile, seen: set[int]) -> None:
    label = f"page {index + 1}"
    try:
        page = document[index]
    except pdfium.PdfiumError:
        raise Unreadable("a damaged page") from None
    with closing(page):
        text_page = page.get_textpage()
        text = mangled.repair(pdf_layout.page_text(text_page))
        notes, targets = _annotations(document, page)
        builder.links += targets
        if _is_unmapped(text, text_page):
            builder.add("\n".join(notes), label)
            _add_unmapped_page(page, text, label, builder, file)
            return
        builder.add("\n".join([text, *notes]).strip(), label)
        kinds = pdf_pictures.object_kinds(page)
        if pdf_pictures.has_pictures_of_text(page, text_page, kinds):
            ocr.require("a picture of text" if text else "a scanned page", file)
            builder.add_extracted(pdf_pictures.recognise(page, file, without=text_page), label)
        elif pdf_pictures.may_have_images(kinds):
            for picture in pdf_pictures.small_pictures_of_text(page, text_page, seen):
                ocr.require("a picture of text", file)
                builder.add_extracted(pdf_pictures.recognise_small(picture, file), label)


def _is_unmapped(text: str, text_page: pdfium.PdfTextPage) -> bool:
    """Whether the page's fonts fail to say which letters their glyphs are."""
    count = text_page.count_chars()
    sample = range(0, count, 1 + count // _UNMAPPED_SAMPLE)
    unmapped = [index for index in sample if api.FPDFText_HasUnicodeMapError(text_page, index) == 1]
    # PDFium passes on an unmapped glyph's number, which in some fonts is the letter's own code.
    codes = "".join(chr(api.FPDFText_GetUnicode(text_page, index) & 0xFFFF) for index in unmapped)
    are_letters = sum(map(codes.count, "aeiou")) > _VOWEL_SHARE * len(codes)
    return (len(unmapped) > _UNMAPPED_SHARE * len(sample) and not are_letters) or is_garbage(text)


def _add_unmapped_page(page: pdfium.PdfPage, text: str, label: str, builder: TextBuilder, file: RawFile) -> None:
    """Adds the page's text by OCR, and the lines in other fonts that OCR missed."""
    with builder.attempt(label):
        ocr.require("text in a font without a Unicode map", file)
        builder.add_extracted(pdf_pictures.recognise(page, file), label)
    for line in [] if is_garbage(text) else text.split("\n"):
        cleaned, faults = NO_CHARACTER.subn(" ", line)
        if faults <= _STRAY_SYMBOLS:
            builder.add_if_new(ExtractedText(cleaned, "pdf"), label)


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
