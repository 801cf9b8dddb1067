"""Pagination of lists, by offset or by descending id."""

from typing import Annotated, Any, Generic, TypeVar

from fastapi import Query
from pydantic import BaseModel, Field

from monitor.api.common import MAX_ID

MAX_PAGE = 1000
Cursor = Annotated[int, Query(ge=0, le=MAX_ID, description="The `next` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Item = TypeVar("Item")


class ResultPage(BaseModel, Generic[Item]):
    items: list[Item]
    next: int | None = Field(description="The `cursor` of the following page. Null on the last.")


def offset_page(items: list[Item], cursor: int, limit: int) -> ResultPage[Item]:
    """Returns one page of a list that is paged by offset. Pass up to `limit + 1` items."""
    return ResultPage(items=items[:limit], next=cursor + limit if items[limit:] else None)


def keyset_page(items: list[Any], limit: int) -> ResultPage[Any]:
    """Returns one page of a list that is paged by descending id. Pass up to `limit + 1` items."""
    return ResultPage(items=items[:limit], next=items[limit - 1].id if items[limit:] else None)
