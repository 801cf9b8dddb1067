"""Word, Excel and PowerPoint, old and new, with their comments, notes, headers, hidden parts and embedded files."""

import io
import re
from datetime import datetime
from typing import Any, Literal, cast

from office_oxide import Document, OfficeOxideError

from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.limits import MAX_CHARACTERS, TOO_MUCH_TEXT
from crawler.formats.zipped import ZipPackage

Format = Literal["docx", "xlsx", "pptx", "doc", "xls", "ppt"]

_FOLDERS: dict[str, Format] = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx"}
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".webp")
_MAX_CAPTION = 200  # characters, below which a document's content is taken to be in its pictures
# The library writes a notice of this form where it had to leave something out.
_GAP = re.compile(
    r"^\[(?:unreadable (?:sheet|slide) |(?:output|workbook) truncated: |nested table deeper).*", re.MULTILINE
)
_WORD = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}


def read_package(package: ZipPackage) -> ExtractedText:
    format = next(format for name in package.names for folder, format in _FOLDERS.items() if name.startswith(folder))
    package.file.budget.spend_bytes(sum(member.file_size for member in package.members))
    builder = TextBuilder(package.file)
    add_text(package.file.data, format, builder)
    if format == "docx":
        builder.add(_hidden_text(package.part("word/document.xml")), "hidden or deleted text")
    add_pictures(package, builder)
    embedded = [
        m for m in package.members if "/embeddings/" in m.filename and not m.filename.endswith((".bin", ".rels"))
    ]
    package.add_files(embedded, builder)
    title, created = properties(package.part("docProps/core.xml"), "created")
    return builder.build(format, title=title, created=created)


def add_text(data: bytes, format: Format, builder: TextBuilder) -> None:
    try:
        with Document.from_bytes(data, format) as document:
            if format in ("pptx", "ppt"):
                for number, slide in enumerate(document.to_ir()["sections"], 1):
                    builder.add(_flatten(slide), f"slide {number}")
                return
            # The plain text of a DOC file runs its tables' rows together.
            text = _flatten(document.to_ir()["sections"]) if format == "doc" else document.plain_text()
    except OfficeOxideError as error:
        locked = "password" in str(error) or "encrypted" in str(error)
        raise Unreadable(
            "locked with a password" if locked else f"a damaged or very old {format.upper()} file"
        ) from None
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(TOO_MUCH_TEXT)
    text, gaps = _GAP.subn("", text)
    if gaps:
        builder.skip("part of the file", "damaged or over a limit")
    if format in ("xlsx", "xls"):
        _add_sheets(text, _sheet_names(data), builder)
    else:
        builder.add(text.strip())


def add_pictures(package: ZipPackage, builder: TextBuilder) -> None:
    """Adds the OCR text of a document's pictures, if it has next to no text of its own."""
    if builder.length < _MAX_CAPTION:
        pictures = [m for m in package.members if m.filename.lower().endswith(_PICTURES)]
        package.add_files([m for m in pictures if "thumbnail" not in m.filename.lower()], builder)


def properties(data: bytes, created_tag: str) -> tuple[str, datetime | None]:
    """The title and time of creation in a document's Dublin Core properties."""
    from lxml import etree

    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        return "", None
    title = root.findtext(".//{*}title") or ""
    try:
        return title, datetime.fromisoformat(root.findtext(f".//{{*}}{created_tag}") or "")
    except ValueError:
        return title, None


def _sheet_names(data: bytes) -> list[str]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        return CalamineWorkbook.from_filelike(io.BytesIO(data)).sheet_names
    except CalamineError:
        return []


def _add_sheets(text: str, names: list[str], builder: TextBuilder) -> None:
    """Splits a workbook's text into sheets, each of which begins with its name after an empty line."""
    text, start, label = f"\n\n{text}\n", 0, ""
    for name in names:
        if (found := text.find(f"\n\n{name}\n", start)) >= 0:
            builder.add(text[start:found].strip("\n"), label)
            start, label = found + 1, f"sheet {name}"
    builder.add(text[start:].strip("\n"), label)


def _flatten(node: Any) -> str:
    """The text of a document's tree, whose slides keep their numbers: plain text leaves out the empty ones."""
    if isinstance(node, list):
        return "\n".join(filter(None, map(_flatten, node)))
    if not isinstance(node, dict):
        return ""
    if node.get("type") in ("paragraph", "heading"):
        return "".join(run.get("text", "\n") for run in node.get("content", ()))
    if "cells" in node:
        return "\t".join(_flatten(cell).replace("\n", " ") for cell in node["cells"])
    return _flatten(list(node.values()))


def _hidden_text(body: bytes) -> str:
    """Tracked deletions and runs formatted as hidden, which Word keeps and the library leaves out."""
    if b"delText" not in body and b"vanish" not in body:
        return ""
    from lxml import etree

    lines = []
    hidden = etree.XPath(".//*[self::w:delText or (self::w:t and ../w:rPr/w:vanish)]/text()", namespaces=_WORD)
    paragraph_tag = f"{{{_WORD['w']}}}p"
    for _, paragraph in etree.iterparse(io.BytesIO(body), tag=paragraph_tag, resolve_entities=False, recover=True):
        lines.append("".join(cast(list[str], hidden(paragraph))))
        paragraph.clear()
    return "\n".join(filter(None, lines))
