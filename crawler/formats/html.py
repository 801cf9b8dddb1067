"""HTML: all the text that a browser could show, and the text in form fields, hidden elements and embedded JSON.

Nearly every page comes this way. The compiled parser lays the text out, and Python touches only the few elements
that it would lay out wrongly or leave out.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

import turbohtml
from turbohtml import Comment, Document, Element, Node, Text

from crawler.formats import json, walls
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.limits import MAX_HTML, MAX_TAGS, MIB
from crawler.formats.rawfile import RawFile, web_links

SVG_POSITIONS = frozenset({"x", "y", "dy"})  # a <tspan> with one of these begins a line

_LAYOUT = turbohtml.PlainText(layout="strict", bullet="")

# Lists and quotations would be indented, tables padded into a grid, and the rest joined to the words beside them.
_AS_BLOCK = frozenset(
    "ul ol menu blockquote table thead tbody tfoot caption center fieldset legend dialog search hgroup"  # noqa: SIM905
    " select optgroup button noscript".split()
)
_AS_TYPED = frozenset({"textarea", "xmp", "listing", "plaintext"})
_FALLBACKS = frozenset({"iframe", "noframes", "noembed"})  # these hold markup that is never parsed
_SPECIAL = (
    *(_AS_BLOCK | _AS_TYPED | _FALLBACKS),
    *("tr", "td", "th", "svg", "text", "title", "template", "input", "img", "script", "meta"),
    *("option", "embed", "object"),
)
# Layout collapses tabs and newlines, so these stand in for them until it is done.
_CELL, _ROW = "\x1f", "\x1e"
_CLOSER = "</a \"'>"  # ends an unclosed attribute, which the parser would drop, and is otherwise ignored

_MARKUP = re.compile(r"</[a-z]\w*>|<(?:br|p)\s*/?>", re.IGNORECASE)
_LINK_ATTRIBUTES = {"a": "href", "area": "href", "iframe": "src", "frame": "src", "embed": "src", "object": "data"}


def read(markup: str, file: RawFile) -> ExtractedText:
    shows_source = file.shows_source
    document = _parse(markup + _CLOSER if shows_source else markup)
    links = web_links(_link_targets(document), document.base_url(file.url)) if file.wants_links else ()
    page = _PageText(document, file)
    if shows_source:
        page.attributes += _source_only(document)
    wall = walls.detect(page.title, page.shown, page.embedded, lambda: _parse(markup))
    return ExtractedText(page.text(), "html", links=links, title=page.title, wall=wall)


def without_markup(text: str, file: RawFile) -> str:
    """The text of a string that may hold HTML, as those in feeds and JSON do."""
    if "<" not in text or not _MARKUP.search(text):
        return text
    try:
        inner = file.inner(b"")
    except Unreadable:  # wrapped too many times over: the words are still there between the tags
        return text
    return text_of(text, inner)


def text_of(markup: str, file: RawFile) -> str:
    return _PageText(_parse(markup), file).text()


def _parse(markup: str) -> Document:
    if len(markup) > MAX_HTML:
        raise Unreadable(f"more than {MAX_HTML // MIB} MiB of HTML")
    if len(markup) > MAX_TAGS and markup.count("<") > MAX_TAGS:
        raise Unreadable(f"holds more than {MAX_TAGS:,} tags")
    return turbohtml.parse(markup, positions=False, allow_declarative_shadow_roots=False)


class _PageText:
    """A document's text: `shown` in the body, `embedded` as JSON, frames or templates, and in `attributes`."""

    def __init__(self, document: Document, file: RawFile) -> None:
        self.title = ""
        self.embedded: list[str] = []
        self.attributes: list[str] = []
        self._file = file
        self._has_rows = False
        self._templates: list[Node] = []
        for element in list(document.iter_elements(_SPECIAL)):
            tag = element.tag
            if tag in _AS_BLOCK:
                element.tag = "div"
            else:
                self._prepare(element, tag)
        self.shown = self._lay_out(document)
        self.embedded += map(self._lay_out, self._templates)

    def text(self) -> str:
        return "\n".join(filter(None, [self.title, self.shown, *self.embedded, *dict.fromkeys(self.attributes)]))

    def _lay_out(self, node: Node) -> str:
        text = node.to_text(_LAYOUT)
        if "\\" in text and '":' in text:  # JSON that was pasted into the page
            text = json.unescape(text)
        return _restore(_restore(text, _CELL, "\t"), _ROW, "\n").strip("\n") if self._has_rows else text

    def _prepare(self, element: Element, tag: str) -> None:
        if tag == "script":
            if "json" in (element.attr("type") or "").lower():
                self._take_json(element.text)
        elif tag == "meta":
            if (element.attr("name") or element.attr("property") or "").endswith("description"):
                self.attributes.append(element.attr("content") or "")
        elif tag == "img":
            self.attributes.append(element.attr("alt") or "")
        elif tag == "input":
            self.attributes += [element.attr("value") or "", element.attr("placeholder") or ""]
        elif tag == "option":
            self.attributes.append(element.attr("label") or "")
            element.tag = "div"
        elif tag in ("td", "th"):
            element.tag = "span"
        elif tag == "tr":
            self._mark_row(element)
        elif tag in ("svg", "text"):
            element.insert_before(Text(" "))
            element.insert_after(Text(" "))
            if tag == "text":
                _separate_lines(element)
        elif tag in _AS_TYPED:
            self.attributes.append(element.attr("placeholder") or "")
            element.tag = "pre"
        elif tag in ("embed", "object"):
            self._take_data_url(element)
        elif tag == "template":
            self._templates += element.children
        elif tag == "title":
            self._take_title(element)
        else:
            self._take_data_url(element)
            self.embedded += [
                without_markup(text.strip(), self._file) for text in (element.attr("srcdoc"), element.text) if text
            ]
            element.replace_with(Text(" "))

    def _take_data_url(self, element: Element) -> None:
        """Keeps a data: URL's content, still encoded: escapes and Base64 are undone later, as in any text."""
        url = element.attr("src") or element.attr("data") or ""
        if url[:5].lower() == "data:" and url[5:11].lower() != "image/":
            self.embedded.append(url.partition(",")[2])

    def _take_json(self, source: str) -> None:
        source = source.strip().removeprefix("<!--").removesuffix("-->").removeprefix("<![CDATA[").removesuffix("]]>")
        text = json.flatten(source, lambda value: without_markup(value, self._file))
        self.embedded.append(source if text is None else text)

    def _mark_row(self, row: Element) -> None:
        self._has_rows = True
        for cell in [node for node in row.children if isinstance(node, Element)][1:]:
            cell.insert_before(Text(_CELL))
        row.insert_before(Text(_ROW))
        row.tag = "div"

    def _take_title(self, element: Element) -> None:
        words = " ".join(element.text.split())
        if self.title or element.closest("svg"):
            self.attributes.append(words)
        else:
            self.title = words
        element.extract()


def _separate_lines(svg_text: Element) -> None:
    for span in svg_text.children:
        if isinstance(span, Element) and not SVG_POSITIONS.isdisjoint(span.attrs):
            span.insert(0, Text(" "))


def _source_only(document: Document) -> Iterator[str]:
    for node in document.descendants:
        if isinstance(node, Comment):
            yield node.data
        elif isinstance(node, Element):
            yield from (node.attr(name) or "" for name in node.attrs)
            if node.tag in ("script", "style"):
                yield node.text


def _restore(text: str, mark: str, separator: str) -> str:
    return separator.join([piece.strip(" \n") for piece in text.split(mark)])


def _link_targets(document: Document) -> Iterator[str]:
    with suppress(ValueError):  # from a malformed target
        if refresh := document.meta_refresh():
            yield refresh[1]
    for element in document.iter_elements(tuple(_LINK_ATTRIBUTES)):
        yield element.attr(_LINK_ATTRIBUTES[element.tag]) or ""
