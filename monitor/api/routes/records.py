"""Records: a profile's tables, their identifying columns, and the rows that a finding exposes."""

from typing import Annotated

from fastapi import Response
from pydantic import Field

from monitor.api.auth import Context, VisibleProfile, token_router
from monitor.api.common import Id, RequestModel, file_reply
from monitor.api.paging import Cursor, Limit, ResultPage, offset_page
from monitor.findings.exposed_rows import export_finding
from monitor.profiles import tables
from monitor.profiles.registration import refresh

router = token_router("records")

Headings = Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=1000)]


class ColumnChoice(RequestModel):
    identifying: Headings = Field([], description="The headings of columns to find records by.")
    not_identifying: Headings = Field([], description="The headings of columns not to find them by.")
    reset: bool = Field(False, description="Drop the earlier corrections first.")


@router.get("/profiles/{profile_id}/tables")
def list_tables(
    ctx: Context, profile_id: VisibleProfile, cursor: Cursor = 0, limit: Limit = 100
) -> ResultPage[tables.Table]:
    """List the tables in a profile's documents, with the columns that identify their records."""
    return offset_page(tables.list_tables(ctx.store, profile_id)[cursor : cursor + limit + 1], cursor, limit)


@router.patch("/profiles/{profile_id}/documents/{document_id}/columns")
def choose_columns(
    ctx: Context, profile_id: VisibleProfile, document_id: Id, choice: ColumnChoice
) -> list[tables.Table]:
    """Correct which columns identify the records of a document's tables."""
    tables.choose_columns(ctx.store, profile_id, document_id, **choice.model_dump())
    ctx.audit()
    refresh(ctx.store, profile_id)
    return [table for table in tables.list_tables(ctx.store, profile_id) if table.document_id == document_id]


@router.get("/findings/{finding_id}/records", **file_reply("text/csv"))
def export_records(ctx: Context, finding_id: Id) -> Response:
    """Download the rows of our tables that a finding exposes, for a breach notice."""
    return ctx.download(export_finding(ctx.store, ctx.visible, finding_id).download)
