"""The result of extraction: a file's text, where each stretch came from, and what could not be read."""

from dataclasses import dataclass
from datetime import datetime

FORWARDING_WALL = "the page only forwards to another, or frames it"  # its links are followed


class Unreadable(Exception):  # noqa: N818 - named for the verdict that it becomes
    """A file that gives no text. The message says why, and holds none of the file's text."""


@dataclass(frozen=True, slots=True)
class PartSpan:
    """The characters that came from one page, sheet, slide or archive member."""

    label: str
    start: int
    end: int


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

    def where(self, offset: int) -> str | None:
        """The label of the span that holds this character, if any does."""
        return next((span.label for span in self.spans if span.start <= offset < span.end), None)
