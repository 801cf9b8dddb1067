"""HTML: all the text that a browser could show, form values, embedded JSON, and the prose in scripts and attributes.

Only links, walls and pages that are shown as source need the page's tree.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import turbohtml
from turbohtml import Comment, Document, Element

from crawler.formats import json, scripts, walls
from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.markup import SplitPage, split
from crawler.formats.rawfile import RawFile, web_links

_CLOSER = "</a \"'>"  # ends an unclosed attribute, which the parser would drop, and is otherwise ignored
_WORTH_COMPARING = 4_000  # characters of prose, from which they may be a second copy of the article
_MARKUP = re.compile(r"</[a-z]\w*>|<(?:br|p)\s*/?>", re.IGNORECASE)
_LINK_ATTRIBUTES = {"a": "href", "area": "href", "iframe": "src", "frame": "src", "embed": "src", "object": "data"}


def read(markup: bytes, file: RawFile) -> ExtractedText:
    """Reads UTF-8 markup. Raises UnicodeDecodeError if its text is in another encoding."""
    page = split(markup)
    embedded = _embedded(page, file)
    tree = partial(_parse, markup)
    aside = list(_source_only(_parse(markup + _CLOSER.encode()))) if file.shows_source else _prose(page, file)
    extracted = ExtractedText(
        _joined(page, embedded, aside),
        "html",
        links=_links(tree(), file.url) if file.wants_links else (),
        title=page.title,
        wall=walls.detect(page.title, page.shown, embedded, tree),
        shown_end=len(page.title) + 1 + len(page.shown),
    )
    return _with_pictures(extracted, page.pictures, file) if page.pictures and not file.is_live else extracted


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
    page = split(markup.encode(errors="replace"))
    return _joined(page, _embedded(page, file), _prose(page, file))


def _with_pictures(extracted: ExtractedText, urls: list[bytes], file: RawFile) -> ExtractedText:
    """Appends the text of the pictures that the page itself holds."""
    from crawler.formats import image

    pictures = (image.from_data_url(turbohtml.unescape(url.decode(errors="replace"))) for url in dict.fromkeys(urls))
    if not (wordy := [(number, data) for number, data in enumerate(pictures, 1) if image.shows_paragraph(data)]):
        return extracted
    builder = TextBuilder(file)
    builder.add_extracted(extracted)
    for number, data in wordy:
        builder.add_file(data, f"picture {number}")
    whole = builder.build(extracted.format)
    return replace(extracted, text=whole.text, spans=whole.spans, skipped=whole.skipped)


def _embedded(page: SplitPage, file: RawFile) -> list[str]:
    """The text of the page's inline frames and JSON-typed scripts."""
    texts = [without_markup(frame, file) for frame in page.frames]
    for script in page.json:
        source = script.strip().removeprefix("<!--").removesuffix("-->").removeprefix("<![CDATA[").removesuffix("]]>")
        text = json.flatten(source, lambda value: without_markup(value, file))
        texts.append(source if text is None else text)
    return texts


def _prose(page: SplitPage, file: RawFile) -> list[str]:
    """The prose in scripts, comments and attributes, less the sentences that the page also shows."""
    passages = scripts.prose(page.scripts, page.strings, lambda markup: without_markup(markup, file))
    if sum(map(len, passages)) < _WORTH_COMPARING:
        return passages
    shown = set(_sentences(page.shown))
    return [
        passage if shown.isdisjoint(sentences := _sentences(passage)) else _other_than(shown, sentences)
        for passage in passages
    ]


def _sentences(text: str) -> list[str]:
    return list(filter(None, text.replace(". ", ".\n").split("\n")))


def _other_than(shown: set[str], sentences: list[str]) -> str:
    return "\n".join([sentence for sentence in sentences if sentence not in shown])


def _joined(page: SplitPage, embedded: list[str], aside: list[str]) -> str:
    is_pasted_json = "\\" in page.shown and '":' in page.shown
    shown = json.unescape(page.shown) if is_pasted_json else page.shown
    return "\n".join(filter(None, [page.title, shown, *embedded, *dict.fromkeys(page.labels + aside)]))


def _parse(markup: bytes) -> Document:
    return turbohtml.parse(markup.decode(errors="replace"), positions=False, allow_declarative_shadow_roots=False)


def _source_only(document: Document) -> Iterator[str]:
    for node in document.descendants:
        if isinstance(node, Comment):
            yield node.data
        elif isinstance(node, Element):
            yield from (node.attr(name) or "" for name in node.attrs)
            if node.tag in ("script", "style"):
                yield node.text


def _links(document: Document, url: str) -> tuple[str, ...]:
    return web_links(_link_targets(document), document.base_url(url))


def _link_targets(document: Document) -> Iterator[str]:
    with suppress(ValueError):  # from a malformed target
        if refresh := document.meta_refresh():
            yield refresh[1]
    for element in document.iter_elements(tuple(_LINK_ATTRIBUTES)):
        yield element.attr(_LINK_ATTRIBUTES[element.tag]) or ""
