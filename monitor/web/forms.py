"""Annotated types for form fields and URL parameters, and helpers that parse them."""

from collections.abc import Iterable
from datetime import date, datetime, time
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import File, Form, Path, Query, UploadFile
from pydantic import Field

from monitor.errors import SeepageError
from monitor.profiles.term_input import TermInput, parse_term
from monitor.profiles.term_tables import read_terms

RowId = Annotated[int, Field(ge=1, le=2**31 - 1)]
Day = Annotated[date, Field(ge=date(1970, 1, 2), le=date(2999, 12, 31))]

Id = Annotated[RowId, Path()]
OptionalId = Annotated[RowId | None, Query()]
PageNumber = Annotated[int, Query(ge=1, le=10**6)]

Text = Annotated[str, Form()]
Flag = Annotated[bool, Form()]
Ids = Annotated[list[RowId], Form(default_factory=list)]
Texts = Annotated[list[str], Form(default_factory=list)]
Files = Annotated[list[UploadFile], File(default_factory=list)]


def uploads(files: Iterable[UploadFile]) -> list[tuple[str, bytes]]:
    """Returns each upload's name and bytes. An empty file input sends a nameless file, which is dropped."""
    return [(file.filename, file.file.read()) for file in files if file.filename]


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def typed_terms(text: str, term_lists: Iterable[UploadFile]) -> list[TermInput]:
    listed = [term for name, data in uploads(term_lists) for term in read_terms(data, name)]
    return [*listed, *map(parse_term, lines(text))]


def start_of(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone)


def ticked(ids: list[int], what: str) -> list[int]:
    if not ids:
        raise SeepageError(f"Tick the {what} first.")
    return ids
