"""EPUB: the chapters in reading order, then any page that the spine leaves out."""

import posixpath
from urllib.parse import unquote

from bs4 import BeautifulSoup

from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.zipped import ZipPackage

_PAGES = (".xhtml", ".html", ".htm")
_MAX_MANIFEST_BYTES = 4_000_000


def read_package(package: ZipPackage) -> ExtractedText:
    if "META-INF/rights.xml" in package.names:
        raise Unreadable("locked by digital rights management")
    path = next((name for name in package.names if name.endswith(".opf")), "")
    book = BeautifulSoup(package.part(path)[:_MAX_MANIFEST_BYTES], "xml")
    targets = {entry.get("id"): unquote(str(entry.get("href"))) for entry in book.find_all("item")}
    spine = [targets.get(entry.get("idref"), "") for entry in book.find_all("itemref")]
    names = [posixpath.normpath(posixpath.join(posixpath.dirname(path), target)) for target in spine]
    names += [name for name in package.names if name.lower().endswith(_PAGES)]
    builder = TextBuilder(package.file)
    package.add_files([package.names[name] for name in dict.fromkeys(names) if name in package.names], builder)
    title = book.find("title")
    return builder.build("epub", title=title.get_text() if title else "")
