"""Joins the pages, sheets or members of a file into one ExtractedText, and notes those that could not be read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import chain, pairwise

from crawler.formats.decoding import repair_surrogates
from crawler.formats.extracted import ExtractedText, PartSpan, Unreadable
from crawler.formats.limits import MAX_CHARACTERS, TOO_MUCH_TEXT
from crawler.formats.rawfile import RawFile, web_links
from crawler.formats.recognise import read_file

_BETWEEN = "\n\n"
_WITHIN = " \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} "
_MAX_LABEL_LENGTH = 200
_WORD = re.compile(r"\w+")


class TextBuilder:
    def __init__(self, file: RawFile) -> None:
        self.file = file
        self.links: list[str] = []
        self._texts: list[str] = []
        self.length = 0
        self._spans: list[PartSpan] = []
        self._skipped: list[str] = []
        self._causes: dict[str, None] = {}
        self._pairs: set[int] = set()  # of the first `_indexed` texts
        self._indexed = 0

    def add(self, text: str, label: str = "", spans: tuple[PartSpan, ...] = ()) -> None:
        """Append a part's text. `spans` are the part's own, which get its label in front of theirs."""
        if not text or text.isspace():
            return
        if self.length + len(text) > MAX_CHARACTERS:
            raise Unreadable(TOO_MUCH_TEXT)
        label, start, reached = _printable(label), self.length, 0
        for span in spans:
            self._mark(label, start + reached, start + span.start)
            self._mark(_nest(label, span.label), start + span.start, start + span.end)
            reached = span.end
        self._mark(label, start + reached, start + len(text))
        self._texts.append(text)
        self.length += len(text) + len(_BETWEEN)

    def add_file_if_new(self, data: bytes, label: str) -> None:
        with self.attempt(label):
            self.add_if_new(read_file(self.file.inner(data, label)), label)

    def add_file(self, data: bytes, label: str, content_type: str = "") -> None:
        """Append a file that is packed in this one, whatever its format."""
        with self.attempt(label):
            self.add_extracted(read_file(self.file.inner(data, label, content_type)), label)

    def add_extracted(self, extracted: ExtractedText, label: str = "") -> None:
        self.add(extracted.text, label, extracted.spans)
        self.links += extracted.links
        self._skipped += [_nest(_printable(label), note) for note in extracted.skipped]

    def add_if_new(self, extracted: ExtractedText, label: str) -> None:
        """Append a part that may repeat an earlier one, such as a preview, if any two words in a row are new."""
        if not extracted.text and not extracted.skipped:
            return
        for text in self._texts[self._indexed :]:
            self._pairs.update(_word_pairs(text))
        self._indexed = len(self._texts)
        if extracted.skipped or not self._pairs.issuperset(_word_pairs(extracted.text)):
            self.add_extracted(extracted, label)

    def skip(self, label: str, cause: str) -> None:
        self._skipped.append(f"{_printable(label)}: {cause}" if label else cause)
        self._causes[cause] = None

    @contextmanager
    def attempt(self, label: str) -> Iterator[None]:
        """Catches Unreadable, and records the part as skipped."""
        try:
            yield
        except Unreadable as error:
            self.skip(label, str(error))

    def build(self, format: str, *, title: str = "", created: datetime | None = None) -> ExtractedText:
        """The joined text. Raises Unreadable if every part failed, or the file would pass for an empty one."""
        if self._causes and not self._texts:
            raise Unreadable("; ".join(list(self._causes)[:3]))
        return ExtractedText(
            text=_BETWEEN.join(self._texts),
            format=format,
            spans=tuple(self._spans),
            links=web_links(self.links) if self.file.wants_links else (),
            title=_printable(title),
            created=created.replace(tzinfo=created.tzinfo or UTC) if created else None,
            skipped=tuple(self._skipped),
        )

    def _mark(self, label: str, start: int, end: int) -> None:
        if label and end > start:
            self._spans.append(PartSpan(label, start, end))


def _word_pairs(text: str) -> Iterator[int]:
    """A hash of each word, and of each two in a row."""
    return map(hash, chain(words := _WORD.findall(text), pairwise(words)))


def _nest(outer: str, inner: str) -> str:
    return f"{outer}{_WITHIN}{inner}" if outer else inner


def _printable(label: str) -> str:
    """The label, shortened and without control characters: it is untrusted, and is shown in terminals and mail."""
    return "".join(char if char.isprintable() else " " for char in repair_surrogates(label[:_MAX_LABEL_LENGTH])).strip()
