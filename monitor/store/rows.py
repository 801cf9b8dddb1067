"""Finding a row by an id that a person gave."""

from typing import TypeVar

from sqlalchemy.orm import Session

from monitor.errors import NotFoundError

T = TypeVar("T")


def row_by_id(session: Session, table: type[T], row_id: int, noun: str) -> T:
    # The database would refuse a number that is too large for its integers.
    if 0 < row_id < 2**63 and (row := session.get(table, row_id)):
        return row
    raise NotFoundError(f"There is no {noun} {row_id}.")
