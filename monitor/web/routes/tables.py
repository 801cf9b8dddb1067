"""The tables in a profile's documents, and the columns that identify their records."""

from fastapi import Response

from monitor.profiles import tables
from monitor.web.context import Context
from monitor.web.forms import Flag, Id, PageNumber, Texts
from monitor.web.profile_pages import profile_heading, profile_router, refresh_and_notify

router = profile_router("/tables")
TABLES = 20


@router.get("")
def list_tables(ctx: Context, profile_id: Id, page: PageNumber = 1) -> Response:
    found = tables.list_tables(ctx.store, profile_id)
    return ctx.render(
        "profiles/tables.html",
        **profile_heading(ctx, profile_id),
        tables=found[(page - 1) * TABLES : page * TABLES],
        paging=(page, TABLES, len(found)),
    )


@router.post("/{document_id}/{number}")
def choose_columns(
    ctx: Context, profile_id: Id, document_id: Id, number: Id, ticked: Texts, reset: Flag = False
) -> Response:
    """`number` counts the document's tables from 1. Only a tick that was changed becomes a correction."""
    own = [table for table in tables.list_tables(ctx.store, profile_id) if table.document_id == document_id]
    columns = [column for table in own[number - 1 : number] for column in table.columns if not reset]
    tables.choose_columns(
        ctx.store,
        profile_id,
        document_id,
        identifying=[one.heading for one in columns if one.heading in ticked and not one.identifying],
        not_identifying=[one.heading for one in columns if one.heading not in ticked and one.identifying],
        reset=reset,
    )
    if reset:
        return refresh_and_notify(ctx, profile_id, "The corrections are dropped.")
    outcome = f"identified by {', '.join(ticked)}" if ticked else "no longer looked for, since no column is ticked"
    return refresh_and_notify(ctx, profile_id, f"Saved. The table’s records are {outcome}.")
