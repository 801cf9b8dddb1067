"""The result of extraction: a file's text, where each stretch came from, and what could not be read."""

from dataclasses import dataclass, field
from datetime import datetime

FORWARDING_WALL = "the page only forwards to another, or frames it"  # its links are followed
SCRIPT_WALL = "the page is empty without JavaScript"  # it is shown to a browser


class Unreadable(Exception):  # noqa: N818 - named for the verdict that it becomes
    """A file that gives no text. The message says why, and holds none of the file's text."""


@dataclass(frozen=True, slots=True)
class PartSpan:
    """The characters that came from one page, sheet, slide or archive member."""

    label: str
    start: int
    end: int


@dataclass(frozen=True)
class LiveOptions:
    """How to read a page from the live web."""

    is_rendered: bool = False  # it is what a browser made of the page
    is_resource: bool = False  # it was fetched only for being on another page, so a photograph is passed over
    wants_pictures: bool = True  # their addresses. Those that the page itself holds are always read
    # To be read as parts of it: each one's address, with its bytes or the reason why they could not be had.
    pictures: tuple[tuple[str, bytes | str], ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class PageResources:
    """What else must be fetched, to see all that a page's visitor would."""

    pictures: tuple[str, ...] = ()
    listed: tuple[str, ...] = ()  # a listing's files and folders, and its next page


@dataclass(frozen=True)
class ExtractedText:
    """A file's text. `wall` says why a page looks like a login wall, a CAPTCHA or an empty JavaScript shell."""

    text: str
    format: str
    spans: tuple[PartSpan, ...] = ()
    links: tuple[str, ...] = ()
    title: str = ""
    created: datetime | None = None
    skipped: tuple[str, ...] = ()
    wall: str | None = None
    shown_end: int = 0  # of a web page's text, after which comes what its markup only holds
    resources: PageResources | None = None  # None unless they were looked for

    def where(self, offset: int) -> str | None:
        """The label of the span that holds this character, if any does."""
        return next((span.label for span in self.spans if span.start <= offset < span.end), None)
