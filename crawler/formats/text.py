"""Text files: markup and JSON go on to their readers, files pasted as Base64 are read, and the rest is kept as is."""

import binascii
import re
from dataclasses import replace
from importlib import import_module

from crawler.formats.builder import TextBuilder
from crawler.formats.decoding import decode
from crawler.formats.extracted import ExtractedText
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
# ZIP and Office, PDF, old Office, RTF and gzip. Inline images are too common to be worth their OCR.
_BASE64_SIGNATURES = ("UEsDB", "JVBERi0", "0M8R4KGxGu", "e1xydG", "H4sI")
_DIGIT = "[A-Za-z0-9+/]"
_BASE64_BLOCK = re.compile(
    rf"(?<!{_DIGIT})(?={'|'.join(_BASE64_SIGNATURES)}){_DIGIT}{{40,}}+(?:\s{{1,12}}{_DIGIT}{{40,}}+)*+"
    rf"(?P<rest>\s{{1,12}}{_DIGIT}++={{0,2}})?"
)


def read(file: RawFile) -> ExtractedText:
    return _with_base64_files(_read_characters(file), file)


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


def _with_base64_files(extracted: ExtractedText, file: RawFile) -> ExtractedText:
    """Appends the text of files that are pasted as Base64, so that the earlier offsets stay as they were."""
    if all(
        extracted.text.rfind(opening) < 0 for opening in _BASE64_SIGNATURES
    ):  # twice as quick as `in`, on every page
        return extracted
    if not (blocks := list(_BASE64_BLOCK.finditer(extracted.text))):
        return extracted
    file.budget.spend_members(len(blocks))
    builder = TextBuilder(file)
    builder.add_extracted(extracted)
    for number, block in enumerate(blocks, 1):
        builder.add_file(_decode_base64(block), f"Base64 file {number}")
    whole = builder.build(extracted.format)
    return replace(extracted, text=whole.text, spans=whole.spans, links=whole.links, skipped=whole.skipped)


def _decode_base64(block: re.Match[str]) -> bytes:
    """The block's bytes. What follows its long lines is its short last line, or else the text's next word."""
    lines = block[0].split()
    if block["rest"] and (len(lines) == 2 or len(lines[-2]) != len(lines[0]) or len(lines[-1]) % 4):
        lines.pop()
    digits = "".join(lines).rstrip("=")
    return binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")
