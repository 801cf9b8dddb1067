"""Files made of characters: markup and JSON go on to their readers, and anything else is returned as it is."""

import re
from importlib import import_module

from crawler.formats.decoding import decode
from crawler.formats.extracted import ExtractedText
from crawler.formats.pasted import with_pasted_files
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


def read(file: RawFile) -> ExtractedText:
    return with_pasted_files(_read_characters(file), file)


def _read_characters(file: RawFile) -> ExtractedText:
    text = decode(file.data, file.content_type)
    if _JSON.match(text):
        from crawler.formats import html, json

        if (values := json.flatten(text, lambda value: html.without_markup(value, file))) is not None:
            return ExtractedText(values, "json", links=links_in(values, file))
    if module := _markup_of(text, file):
        extracted: ExtractedText = import_module(f"crawler.formats.{module}").read(text, file)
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
