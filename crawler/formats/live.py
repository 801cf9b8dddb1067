"""Reads a page from the live web, and tells what else it takes to see all that a visitor would.

That is its pictures, the files that it lists, and whether it needs a browser. Files and archives' pages skip this.
"""

from collections.abc import Iterable
from dataclasses import replace

import pcre2
import turbohtml

from crawler.formats import image, listings, shells, walls
from crawler.formats.decoding import decode
from crawler.formats.extracted import SCRIPT_WALL, ExtractedText, LiveOptions, PageResources, PartSpan, Unreadable
from crawler.formats.pictures import picture_sources
from crawler.formats.rawfile import RawFile, web_links
from crawler.formats.recognise import is_picture, read_file

MAX_PICTURES = 100
NOTHING_SHOWN = "the page stays empty in a browser"

_HAS_PICTURE = pcre2.compile(rb"(?i)<img\s")
_HAS_INLINE_PICTURE = pcre2.compile(rb"""(?i)<img\s[^>]*?data:image/[^"'>]{1000}""")
_HAS_SCRIPT = pcre2.compile(rb"(?i)<script[\s>]")


def read_live(file: RawFile, options: LiveOptions) -> ExtractedText:
    """Raises Unreadable."""
    if options.is_resource and is_picture(file.data) and not image.may_hold_text(file.data):
        return ExtractedText("", "image", resources=PageResources())
    reading = read_file(file := replace(file, is_live=True))
    if reading.format == "html":
        return _examine_page(reading, file, options)
    listed = web_links(listings.bucket_entries(file.data, file.url) or ())
    if file.url in listed:
        reading = replace(reading, skipped=(*reading.skipped, "the listing's next page is the same page again"))
    return replace(reading, resources=PageResources(listed=listed))


def _with_parts(reading: ExtractedText, parts: Iterable[tuple[str, ExtractedText | str]]) -> ExtractedText:
    """Appends each part's text under its label. A string says why that part could not be read."""
    text, spans, skipped = reading.text, list(reading.spans), list(reading.skipped)
    for label, part in parts:
        skipped += [f"{label}: {reason}" for reason in ([part] if isinstance(part, str) else part.skipped)]
        if not isinstance(part, str) and part.text:
            text += f"\n\n{part.text}"
            spans.append(PartSpan(label, len(text) - len(part.text), len(text)))
    return replace(reading, text=text, spans=tuple(spans), skipped=tuple(skipped))


def _examine_page(reading: ExtractedText, file: RawFile, options: LiveOptions) -> ExtractedText:
    """The page's tree is built only if its bytes leave room for a picture or a shell."""
    listed = _index_entries(reading, file)
    has_pictures = (_HAS_PICTURE if options.wants_pictures or options.is_rendered else _HAS_INLINE_PICTURE).search(
        file.data
    )
    is_walled = reading.wall not in (None, SCRIPT_WALL)
    is_thin = not walls.has_prose(reading.text[: reading.shown_end], shells.MOST_TEXT)
    may_be_shell = is_thin and not (listed or is_walled) and _HAS_SCRIPT.search(file.data)
    if not (has_pictures or may_be_shell):
        return replace(reading, resources=PageResources(listed=listed))
    document = turbohtml.parse(decode(file.data, file.content_type), positions=False)
    sources = picture_sources(document, file.url) if has_pictures else []
    inline = (image.from_data_url(source) for source in sources if source.startswith("data:"))
    numbered = [(f"picture {number}", data) for number, data in enumerate(inline, 1) if image.may_hold_text(data)]
    linked = [source for source in sources if not source.startswith("data:") and source != file.url]
    if options.is_rendered and reading.wall == SCRIPT_WALL:
        is_empty = not (linked or numbered) and shells.is_unfilled(document)
        reading = replace(reading, wall=NOTHING_SHOWN if is_empty else None)
    elif may_be_shell and not options.is_rendered and shells.may_be_shell(document):
        reading = replace(reading, wall=SCRIPT_WALL)
    pictures = linked if options.wants_pictures else []
    parts = [(label, _read_picture(label, data, file)) for label, data in (*numbered, *options.pictures)]
    if len(pictures) > MAX_PICTURES:
        parts.append(("its last pictures", f"past the limit of {MAX_PICTURES} on one page"))
    return replace(_with_parts(reading, parts), resources=PageResources(tuple(pictures[:MAX_PICTURES]), listed))


def _index_entries(reading: ExtractedText, file: RawFile) -> tuple[str, ...]:
    if not listings.is_index(reading.title):
        return ()
    linked = reading if file.wants_links else read_file(replace(file, wants_links=True))
    return tuple(listings.index_entries(linked.links, file.url))


def _read_picture(name: str, data: bytes | str, page: RawFile) -> ExtractedText | str:
    """A string, given or returned, says why it cannot be read."""
    if isinstance(data, str):
        return data
    try:
        return read_live(page.inner(data, name), LiveOptions(is_resource=True, wants_pictures=False))
    except Unreadable as error:
        return str(error)
