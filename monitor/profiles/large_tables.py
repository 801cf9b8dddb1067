"""Documents with large tables, whose rows are stored apart from the text, as an appendix in compressed parts.

No step holds such a table as one string, which is how a file far over the readers' limit can be registered.
"""

import codecs
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from crawler.formats import ExtractedText, PartSpan, Unreadable, read
from crawler.formats.limits import MAX_BYTES, MIB
from monitor.processes.child import Failure
from monitor.profiles.catalogue import profile_row
from monitor.store.database import Store
from monitor.store.tables import profiles as tables
from monitor.store.tables.profiles import Document, DocumentKind
from scoring.inputs import AppendixPart

MAX_TABLE_BYTES = 2048 * MIB
MIN_LENGTH = 100_000  # characters; a shorter text has no large table
TOO_LARGE = f"larger than {MAX_BYTES // MIB} MiB, which only a table in CSV or JSON Lines may be, up to 2 GiB"

_MAX_OTHER_TEXT = 20 * MIB  # in such a file
_CHUNK = 4 * MIB


@dataclass(frozen=True)
class SplitText:
    """A document as it is stored. The spans of `reading` run on into the appendix."""

    reading: ExtractedText
    appendix: Sequence[AppendixPart] = ()

    def columns(self) -> dict[str, Any]:
        appendix_length = sum(part.length for part in self.appendix)
        return {
            "text": self.reading.text,
            "spans": [[span.label, span.start, span.end] for span in self.reading.spans],
            "length": len(self.reading.text) + appendix_length,
            "appendix_length": appendix_length,
            "queries_stale": True,
        }


def split_text(reading: ExtractedText) -> SplitText:
    if len(reading.text) < MIN_LENGTH:
        return SplitText(reading)
    from scoring.records.appendix import in_parts, set_apart

    if not (split := set_apart(in_parts(reading.text), len(reading.text))).appendix:
        return SplitText(reading)
    spans = (PartSpan(span.label, *moved) for span in reading.spans for moved in split.relocate(span.start, span.end))
    return SplitText(replace(reading, text=split.text, spans=tuple(spans)), split.appendix)


def read_large_file(path: Path) -> SplitText | Failure:
    """Reads a file that is over the readers' limit, a chunk at a time. It must be nearly all tables."""
    from scoring.records.appendix import TooMuchTextError, set_apart

    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            return Failure(TOO_LARGE)
        split = set_apart(_texts(path), _MAX_OTHER_TEXT)
    except (TooMuchTextError, Unreadable):
        return Failure(TOO_LARGE)
    except OSError as error:
        return Failure.of(error)
    return SplitText(ExtractedText(split.text, "text"), split.appendix) if split.appendix else Failure(TOO_LARGE)


def drop_appendices(session: Session, document_ids: Sequence[int]) -> None:
    session.execute(delete(tables.AppendixPart).where(tables.AppendixPart.document_id.in_(document_ids)))


def save_appendix(session: Session, document_id: int, appendix: Sequence[AppendixPart]) -> None:
    for start, part in zip(accumulate((part.length for part in appendix), initial=0), appendix, strict=False):
        row = {"document_id": document_id, "start": start, "length": part.length, "data": part.compressed}
        session.execute(insert(tables.AppendixPart), [row])


def load_appendices(session: Session, profile_id: int) -> dict[int, list[AppendixPart]]:
    """Returns the parts of each document that has any, by its id."""
    part, appendices = tables.AppendixPart, defaultdict(list)
    stored = select(part.document_id, part.length, part.data).join(Document).where(Document.profile_id == profile_id)
    for row in session.execute(stored.order_by(part.document_id, part.start).execution_options(yield_per=10)):
        appendices[row.document_id].append(AppendixPart(row.length, row.data))
    return appendices


def split_earlier_documents(store: Store, profile_id: int) -> None:
    """Gives an appendix to documents that were stored without being looked at for one, as release 1.0.0 did."""
    unsplit = select(Document.id).filter_by(profile_id=profile_id, kind=DocumentKind.CONFIDENTIAL, appendix_length=None)
    with store.read() as session:
        ids = session.scalars(unsplit.where(Document.length >= MIN_LENGTH)).all()
    for document_id in ids:
        still_unsplit = (Document.id == document_id) & Document.appendix_length.is_(None)
        with store.read() as session:
            if not (row := session.execute(select(Document.text, Document.spans).where(still_unsplit)).first()):
                continue
        split = split_text(ExtractedText(row.text, "text", tuple(PartSpan(*span) for span in row.spans)))
        columns = split.columns() if split.appendix else {"appendix_length": 0}
        with store.write() as session:
            profile_row(session, profile_id, lock=True)
            if session.scalar(update(Document).where(still_unsplit).values(columns).returning(Document.id)):
                save_appendix(session, document_id, split.appendix)


def _texts(path: Path) -> Iterator[str]:
    for chunk in _chunks(path):
        if (reading := read(chunk, name=path.name)).format not in ("text", "json"):
            raise Unreadable(TOO_LARGE)
        yield reading.text if reading.text.endswith(("\n", "\r")) else f"{reading.text}\n"


def _chunks(path: Path) -> Iterable[bytes]:
    """Each ends where a line does."""
    with path.open("rb") as file:
        # Latin-1 passes any other encoding's bytes through unchanged.
        is_wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        lines = io.TextIOWrapper(file, "utf-16" if is_wide else "latin-1", "replace", newline="")
        while chunk := lines.read(_CHUNK):
            if len(rest := lines.readline(_CHUNK)) == _CHUNK:
                raise Unreadable(TOO_LARGE)
            yield (chunk + rest).encode("utf-8" if is_wide else "latin-1")
