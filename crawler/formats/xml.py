"""XML, feeds included: text and attribute values, a record to a line. No tree is built and no other file is opened."""

import io
import re
from collections.abc import Mapping
from html import escape
from typing import Any, Protocol

from lxml import etree

from crawler.formats import html
from crawler.formats.extracted import ExtractedText
from crawler.formats.rawfile import RawFile
from crawler.formats.text import links_in

# Elsewhere, elements of these names may well be separate fields.
_INLINE = frozenset(
    {f"{{http://www.w3.org/1999/xhtml}}{name}" for name in ("a", "b", "i", "u", "em", "strong", "span", "sub", "sup")}
)
_SVG_SPAN = "{http://www.w3.org/2000/svg}tspan"
_SVG_POSITIONS = frozenset({"x", "y", "dy"})  # a <tspan> with one of these begins a line
# A browser draws these, so their attributes are mostly geometry and style.
_DRAWN = ("{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xhtml}")
_WORDY_ATTRIBUTES = ("href", "alt", "title", "value")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:]]>|\Z)", re.DOTALL)


class SaxHandler(Protocol):
    def start(self, tag: str, attributes: Mapping[str, str]) -> None: ...
    def end(self, tag: str) -> None: ...
    def data(self, text: str) -> None: ...
    def close(self) -> None: ...


def stream(data: bytes, handler: SaxHandler) -> None:
    """Report UTF-8 XML's elements to a handler. Raises `XMLSyntaxError` where it is not well formed."""
    target: Any = handler  # lxml's stubs ask for methods that lxml does not
    parser = etree.XMLParser(target=target, encoding="utf-8", resolve_entities=False, huge_tree=True)
    etree.fromstring(data, parser)


def read(data: bytes, file: RawFile) -> ExtractedText:
    """Reads UTF-8 XML, whatever encoding it declares."""
    records = _RowCollector(file)
    try:
        stream(data.lstrip(), records)
    except etree.XMLSyntaxError:
        # XML parsers drop what follows a fault. The HTML parser forgives anything, once the elements are kept apart.
        source = data.decode()
        markup = _CDATA.sub(lambda section: escape(section[1]), source).replace("</", " </")
        text = html.without_markup(html.text_of(markup, file), file)
        if file.shows_source:  # even that parser drops an unclosed attribute, and most others
            text += f"\n{source}"
    else:
        text = records.text.getvalue()
    return ExtractedText(text, "xml", links=links_in(text, file))


class _RowCollector:
    """Collects XML as rows: an element that holds only text is a cell, and one that holds others ends a row."""

    def __init__(self, file: RawFile) -> None:
        self.text = io.StringIO()
        self._file = file
        self._run = io.StringIO()
        self._separator = ""
        self._is_leaf = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in _INLINE or (tag == _SVG_SPAN and _SVG_POSITIONS.isdisjoint(attributes)):
            return
        self._end_cell()
        self._is_leaf = True
        for name, value in attributes.items():
            if self._file.shows_source or not tag.startswith(_DRAWN) or name.endswith(_WORDY_ATTRIBUTES):
                self._write(value)

    def end(self, tag: str) -> None:
        if tag in _INLINE or tag == _SVG_SPAN:
            return
        is_record = not self._is_leaf or not self._run.tell()
        self._end_cell()
        if is_record and self._separator:
            self._separator = "\n"
        self._is_leaf = False

    def data(self, text: str) -> None:
        self._run.write(text)

    def comment(self, text: str) -> None:
        self._write(text)

    def pi(self, target: str, text: str | None) -> None:
        self._write(text or "")

    def close(self) -> None:
        self._end_cell()

    def _end_cell(self) -> None:
        if self._run.tell():
            self._write(self._run.getvalue())
            self._run = io.StringIO()

    def _write(self, cell: str) -> None:
        if cell := cell.strip():
            self.text.write(self._separator + html.without_markup(cell, self._file))
            self._separator = "\t"
