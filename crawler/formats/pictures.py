"""The pictures on a web page that could hold text, as far as its markup tells."""

import re
from contextlib import suppress

from turbohtml import Document, Element

from crawler.urls import BadUrlError, absolute, host

_LEAST_WIDTH = 200  # pixels, as the page shows it
_LEAST_HEIGHT = 40
_FEW_TEASERS = 3  # more are a list of other articles
_NUMBER = re.compile(r"\s*(\d+)(?:\.\d*)?(?:px)?\s*")
_LAZY = ("data-src", "data-original", "data-lazy-src", "data-url", "data-full-url")  # where a script takes `src` from
_SOURCE_SET = re.compile(r"\s*+(\S++)\s++(\d{1,5}(?:\.\d+)?)[wx]\s*+(?:,|$)|\s*+\S++")
_DECORATION = re.compile(
    r"(?<![a-z])(?:(?:fav)?icon|logo|(?:gr)?avatar|emoji|emoticon|smil(?:ey|ie)|sprite|spacer|spinner|pixel|beacon"
    r"|loader|blank(?=\.gif))s?(?![a-z])|\.ico\b|/(?:facebook|twitter|whatsapp|linkedin|instagram|e?mail|rss)\.\w+ "
    r"|(?<![a-z\d])1?\d\dx1?\d\d\.",  # a thumbnail's size
    re.IGNORECASE,
)
_FULL_SIZE = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|bmp|tiff?)(?:$|[?&])|attachment|file\.php", re.IGNORECASE)
_LIKELY_TEXT = re.compile(r"\.png\b|screen|capture|scan|attachment|document", re.IGNORECASE)
_SURROUNDINGS = "nav,body>footer,[role=navigation],[role=contentinfo],button"


def picture_sources(document: Document, url: str) -> list[str]:
    """Their absolute URLs and `data:` URLs, in the page's order but for likely screenshots, which go first."""
    base, own, teasers = document.base_url(url), list[str](), list[str]()
    for picture in document.iter_elements(("img",)):
        if not (source := _largest(picture)) or _is_decoration(picture, source):
            continue
        link = picture.closest("a[href]")
        target = (link.attr("href") or "") if link else ""
        if _FULL_SIZE.search(target):  # a thumbnail's. The link may lead to a viewer, so the picture still counts.
            own.append(target)
        if _is_large(picture):
            (teasers if _is_teaser(target, base) else own).append(source)
    sources = dict[str, None]()
    for source in own + teasers * (len(teasers) <= _FEW_TEASERS):
        with suppress(BadUrlError):
            sources[source if source.startswith("data:") else absolute(source, base).partition("#")[0]] = None
    return sorted(sources, key=lambda source: not _LIKELY_TEXT.search(source[:500]))


def _is_decoration(picture: Element, source: str) -> bool:
    name = "" if source.startswith("data:") else "/".join(source.partition("?")[0].split("/")[-2:])
    return bool(_DECORATION.search(f"{name} {picture.attr('class') or ''}") or picture.closest(_SURROUNDINGS))


def _largest(picture: Element) -> str:
    written = (picture.attr("data-srcset") or picture.attr("srcset") or "").strip()
    if choices := [(float(size), source) for source, size in _SOURCE_SET.findall(written) if size]:
        return str(max(choices)[1])
    return next(filter(None, map(picture.attr, (*_LAZY, "src"))), "").strip()


def _is_large(picture: Element) -> bool:
    for side, least in (("width", _LEAST_WIDTH), ("height", _LEAST_HEIGHT)):
        if (pixels := _NUMBER.fullmatch((picture.attr(side) or "")[:20])) and int(pixels[1]) < least:
            return False
    return True


def _is_teaser(target: str, base: str) -> bool:
    """Whether a picture with this link stands for another page of the same site."""
    if not target or target.startswith("#") or _FULL_SIZE.search(target):
        return False
    try:
        return host(other := absolute(target, base)) == host(base) and other.partition("#")[0] != base
    except BadUrlError:
        return False
