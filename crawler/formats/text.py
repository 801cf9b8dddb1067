"""Text files: markup and JSON go on to their readers, and what was pasted in another form is restored."""

import codecs
import re
from contextlib import suppress
from dataclasses import replace
from importlib import import_module

from crawler.formats import mangled
from crawler.formats.decoding import decode
from crawler.formats.extracted import ExtractedText
from crawler.formats.pasted import with_base64_files
from crawler.formats.rawfile import RawFile, web_links

_TAGS = (
    "a|article|b|blockquote|body|br|center|code|div|em|font|form|h[1-6]|head|header|html|i|iframe|img|input|li|main"
    "|meta|nav|ol|p|pre|section|span|strong|table|td|textarea|title|tr|ul"
)
_PROLOGUE = r"\s*+(?:(?:<\?xml[^>]*+>|<!--.*?-->)\s*+)*+"
_PAGE = re.compile(rf"{_PROLOGUE}<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE | re.DOTALL)
_FRAGMENT = re.compile(rf"{_PROLOGUE}<(?:{_TAGS})[\s/>]", re.IGNORECASE | re.DOTALL)
_ANY_HTML = re.compile(rf"</?(?:{_TAGS}|script|style|frame|svg)[\s/>]|</\w+>|&#?\w+;", re.IGNORECASE)
_XML = re.compile(r"\s*+<(?:\?xml\s|[\w:]++[^<>]*?\sxmlns[:=])")
_ONE_ELEMENT = re.compile(r"\s*+<([\w:.-]++)[\s>]")
_JSON = re.compile(r'\s*+[\[{][\s\d\[{,.-]*+"')
_URL = re.compile(r"https?://[^\s<>\"'\]\[{}|\\^`]*[\w/=]")
_HTML_NAMES = (".html", ".htm", ".xhtml")
_HEAD = 1024


def read(file: RawFile) -> ExtractedText:
    extracted = _read_utf8_page(file) or _read_characters(file)
    if (repaired := mangled.repair(extracted.text)) is not extracted.text:
        extracted = replace(extracted, text=repaired)
    return with_base64_files(extracted, file)


def _read_utf8_page(file: RawFile) -> ExtractedText | None:
    """Reads the commonest file without decoding all of it: a tenth of a web page's bytes are text."""
    if _PAGE.match(file.data[:_HEAD].decode("utf-8-sig", "replace")) and b"\x1b" not in file.data:  # ISO-2022
        from crawler.formats import html

        with suppress(UnicodeDecodeError):
            return html.read(file.data.removeprefix(codecs.BOM_UTF8), file)
    return None


def _read_characters(file: RawFile) -> ExtractedText:
    text = decode(file.data, file.content_type)
    if _JSON.match(text):
        from crawler.formats import html, json

        if (values := json.flatten(text, lambda value: html.without_markup(value, file))) is not None:
            return ExtractedText(values, "json", links=links_in(values, file))
    if module := _markup_of(text, file):
        extracted: ExtractedText = import_module(f"crawler.formats.{module}").read(text.encode(), file)
        return extracted
    return ExtractedText(text, "text", links=links_in(text, file))


def links_in(text: str, file: RawFile) -> tuple[str, ...]:
    """The URLs that are spelt out in running text."""
    return web_links(_URL.findall(text)) if file.wants_links else ()


def _markup_of(text: str, file: RawFile) -> str | None:
    if _PAGE.match(text):
        return "html"
    if _XML.match(text):
        return "xml"
    if file.name.lower().endswith(_HTML_NAMES) or "html" in file.content_type.lower():
        return "html" if _ANY_HTML.search(text) else None
    ending = text[-200:].rstrip()
    if _FRAGMENT.match(text) and re.search(r"</\w+>\Z", ending):
        return "html"
    if (root := _ONE_ELEMENT.match(text)) and ending.endswith(f"</{root[1]}>"):
        return "xml"
    return None
