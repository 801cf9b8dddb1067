"""Reads stretches of a registered document, from its text or its appendix."""

from functools import cached_property

from sqlalchemy import select
from sqlalchemy.orm import Session

from crawler.formats import ExtractedText, PartSpan
from monitor.store.tables import profiles as tables
from monitor.store.tables.profiles import Document
from scoring.inputs import AppendixPart


class StoredText:
    """It loads no more than is asked for. A sealed or deleted document is empty."""

    def __init__(self, session: Session, document_id: int) -> None:
        self._session, self._id = session, document_id
        self._part_start, self._part = 0, ""  # the last that was read

    @property
    def length(self) -> int:
        return len(self._stored[0].text) + self._stored[1]

    def where(self, offset: int) -> str | None:
        return self._stored[0].where(offset)

    def _within_part(self, start: int, end: int) -> str:
        """Returns these characters, as far as they lie in the same part as the first."""
        if start < len(text := self._stored[0].text):
            return text[start:end]
        start, end = start - len(text), end - len(text)
        if not 0 <= start - self._part_start < len(self._part):
            part = tables.AppendixPart
            stored = select(part.start, part.length, part.data).where(part.document_id == self._id, part.start <= start)
            if row := self._session.execute(stored.order_by(part.start.desc()).limit(1)).first():
                self._part_start, self._part = row.start, AppendixPart(row.length, row.data).text()
        return self._part[start - self._part_start : end - self._part_start]

    def span(self, start: int, end: int) -> str:
        """Returns these characters, however many parts they lie in."""
        pieces = []
        while start < end and (piece := self._within_part(start, end)):
            pieces.append(piece)
            start += len(piece)
        return "".join(pieces)

    def holds(self, passage: str, start: int) -> bool:
        """Whether it has a passage: anywhere in its text, or in its appendix where it was."""
        return passage in self._stored[0].text or self.span(start, start + len(passage)) == passage

    @cached_property
    def _stored(self) -> tuple[ExtractedText, int]:
        stored = select(Document.text, Document.spans, Document.appendix_length).where(Document.id == self._id)
        text, spans, appendix_length = self._session.execute(stored).one_or_none() or ("", [], 0)
        return ExtractedText(text, "text", tuple(PartSpan(*span) for span in spans)), appendix_length or 0
