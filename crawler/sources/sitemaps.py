"""Sitemaps, in XML or plain text, compressed or not.

An XML parser would not do: after one unescaped ampersand, which many sitemaps have, it garbles every later address.
"""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from turbohtml import unescape

from crawler.formats import Unreadable
from crawler.formats.decoding import decode
from crawler.policy import MEBIBYTE
from crawler.urls import BadUrlError, canonical

# The protocol's own limits.
MAX_BYTES = 50 * MEBIBYTE
MAX_URL_LENGTH = 2048

INDEX = re.compile(r"<(?:\w++:)?sitemapindex\b")
LOCATION = re.compile(r"<(?!image:)(?:\w++:)?loc>\s*+(?:<!\[CDATA\[)?([^<]*+)")


@dataclass(frozen=True)
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)


def read_sitemap(data: bytes, url: str, within: str, most: int) -> Sitemap:
    """Up to `most` of its pages that start with `within`, or of its sitemaps. What is no sitemap lists nothing."""
    try:
        text = decode(zlib.decompressobj(wbits=31).decompress(data, MAX_BYTES) if data[:2] == b"\x1f\x8b" else data)
    except (zlib.error, Unreadable):
        return Sitemap()
    if INDEX.search(text):
        return Sitemap(sitemaps=list(islice(_addresses(text, url), most)))
    return Sitemap(pages=list(islice((page for page in _addresses(text, url) if page.startswith(within)), most)))


def _addresses(text: str, base: str) -> Iterator[str]:
    in_xml = (unescape(found[1].strip().removesuffix("]]>")) for found in LOCATION.finditer(text))
    for location in text.split() if text.lstrip().startswith("http") else in_xml:
        with suppress(BadUrlError):
            if location and len(address := canonical(location, base)) <= MAX_URL_LENGTH:
                yield address
