"""A file to be read, with what is known about it. Every format's reader takes one."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from crawler.formats.extracted import Unreadable
from crawler.formats.limits import MAX_DEPTH, MAX_LINK_CHARACTERS, MAX_LINKS, ExtractionBudget


@dataclass(slots=True)
class RawFile:
    data: bytes
    name: str = ""
    content_type: str = ""
    url: str = ""
    wants_links: bool = False
    depth: int = 0
    budget: ExtractionBudget = field(default_factory=ExtractionBudget)
    is_live: bool = False  # a page from the live web, whose pictures `live` sees to

    @property
    def shows_source(self) -> bool:
        """Whether a browser would show its markup as it is written."""
        return self.content_type.lower().startswith("text/plain")

    def inner(self, data: bytes, name: str = "", content_type: str = "") -> "RawFile":
        """A file packed in this one. Its relative links lead nowhere on the web, so it has no URL."""
        if self.depth >= MAX_DEPTH:
            raise Unreadable(f"nested more than {MAX_DEPTH} levels deep")
        return RawFile(data, name, content_type, "", self.wants_links, self.depth + 1, self.budget)


def web_links(targets: Iterable[str], base: str = "") -> tuple[str, ...]:
    """The distinct http(s) URLs among the first of these link targets, made absolute and without their fragments."""
    from crawler.urls import BadUrlError, absolute

    try:
        origin = absolute(base)
    except BadUrlError:
        origin = None
    links: dict[str, None] = {}
    room = MAX_LINK_CHARACTERS
    distinct = dict.fromkeys(target.partition("#")[0].strip() for target in targets)
    for target in islice(filter(None, distinct), MAX_LINKS):
        with suppress(BadUrlError):
            link = absolute(target, origin)
            if (room := room - len(link)) < 0:
                break
            links[link] = None
    return tuple(links)
