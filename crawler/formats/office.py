"""Word, Excel and PowerPoint, old and new, with their comments, notes, headers, hidden parts and embedded files."""

import base64
import io
import posixpath
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal, cast
from urllib.parse import unquote

from office_oxide import Document, OfficeOxideError

from crawler.formats import embedded, mangled
from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.limits import MAX_CHARACTERS, TOO_MUCH_TEXT
from crawler.formats.zipped import ZipPackage

Format = Literal["docx", "xlsx", "pptx", "doc", "xls", "ppt"]

_FOLDERS: dict[str, Format] = {"word/": "docx", "xl/": "xlsx", "ppt/": "pptx"}
# The library writes a notice of this form where it had to leave something out.
_GAP = re.compile(
    r"^\[(?:unreadable (?:sheet|slide) |(?:output|workbook) truncated: |nested table deeper).*", re.MULTILINE
)
_PICTURE_STORE = re.compile(rb"\x01\xf0.{6}\x07\xf0", re.DOTALL)  # the records in which an XLS file keeps its pictures
_WORD = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}


def read_package(package: ZipPackage) -> ExtractedText:
    format = next(format for name in package.names for folder, format in _FOLDERS.items() if name.startswith(folder))
    package.file.budget.spend_bytes(sum(member.file_size for member in package.members))
    builder = TextBuilder(package.file)
    add_text(package.file.data, format, builder)
    if format == "docx":
        builder.add(_hidden_text(package.part("word/document.xml")), "hidden or deleted text")
        _add_chunks(package, builder)
    add_objects(package, [name for name in package.names if "/embeddings/" in name and "/_rels/" not in name], builder)
    add_pictures(package, builder)
    title, created = properties(package.part("docProps/core.xml"), "created")
    return builder.build(format, title=title, created=created)


def add_text(data: bytes, format: Format, builder: TextBuilder) -> list[bytes]:
    """Adds the document's own text. Returns its pictures, if it is in an old format."""
    try:
        with Document.from_bytes(data, format) as document:
            has_tree = format in ("pptx", "ppt", "doc") or (format == "xls" and _PICTURE_STORE.search(data))
            sections = document.to_ir()["sections"] if has_tree else []
            pictures = [] if format == "pptx" else list(_pictures(sections))
            if format in ("pptx", "ppt"):
                for number, slide in enumerate(sections, 1):
                    builder.add(_flatten(slide), f"slide {number}")
                return pictures
            # The plain text of a DOC file runs its tables' rows together.
            text = _flatten(sections) if format == "doc" else document.plain_text()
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
        builder.add(mangled.repair(text.strip()))
    return pictures


def add_objects(package: ZipPackage, names: list[str], builder: TextBuilder) -> None:
    for name in names:
        with builder.attempt(name):
            embedded.add_object(package.part(name), name, builder)


def add_pictures(package: ZipPackage, builder: TextBuilder) -> None:
    def unpacked() -> Iterator[tuple[str, bytes]]:
        for name in package.names:
            if name.lower().endswith(embedded.PICTURES) and "thumbnail" not in name.lower():
                with builder.attempt(name):
                    yield name, package.part(name)

    embedded.add_pictures(unpacked(), builder)


def _add_chunks(package: ZipPackage, builder: TextBuilder) -> None:
    """Adds the files that Word shows as part of the body (`altChunk`). The library has read some kinds already."""
    for part in [name for name in package.names if name.endswith(".rels")]:
        if b"aFChunk" not in (relations := package.part(part)):
            continue
        from lxml import etree

        for relation in etree.fromstring(relations, etree.XMLParser(resolve_entities=False)).iterfind("{*}*"):
            if relation.get("Type", "").endswith("aFChunk") and relation.get("TargetMode") != "External":
                name = posixpath.normpath(posixpath.join("/", part, "../..", unquote(relation.get("Target", ""))))[1:]
                with builder.attempt(name):
                    builder.add_file_if_new(package.part(name), name)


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


def _pictures(node: Any) -> Iterator[bytes]:
    if isinstance(node, dict) and node.get("type") == "image":
        if node.get("data"):
            yield base64.b64decode(node["data"])
    elif isinstance(node, list | dict):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _pictures(child)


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
