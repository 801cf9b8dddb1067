"""Reports."""

from fastapi import Response

from monitor.api.auth import Context, token_router
from monitor.api.common import Id, file_reply
from monitor.api.paging import Cursor, Limit, ResultPage, keyset_page
from monitor.reports import building, exports, views

router = token_router("reports")


@router.get("/reports")
def list_reports(ctx: Context, cursor: Cursor = 0, limit: Limit = 30) -> ResultPage[views.ReportOverview]:
    """List the reports, the newest first."""
    return keyset_page(views.list_reports(ctx.store, ctx.visible, before=cursor or None, limit=limit + 1), limit)


@router.post("/reports", status_code=201)
def make_report(ctx: Context) -> views.ReportView:
    """Make an interim report of all that has happened since the last daily one."""
    report_id = building.make_report(ctx.store)
    ctx.audit(f"report {report_id}")
    return get_report(ctx, report_id)


@router.get("/reports/{report_id}")
def get_report(ctx: Context, report_id: Id) -> views.ReportView:
    """Show a report, with the first 50 leaks of each section."""
    return views.get_report(ctx.store, ctx.visible, report_id)


@router.get("/reports/{report_id}/export", **file_reply("text/html", "text/csv", "application/json"))
def export_report(ctx: Context, report_id: Id, format: exports.ExportFormat = exports.ExportFormat.JSON) -> Response:
    """Download a whole report as HTML, CSV or JSON."""
    return ctx.download(exports.export(ctx.store, ctx.visible, report_id, format))
