"""The daily reports, and their exports."""

from fastapi import Response

from monitor.findings import inbox
from monitor.reports.building import make_report
from monitor.reports.exports import ExportFormat, export
from monitor.reports.views import get_report, latest_id, list_reports
from monitor.schedule.daily import next_time
from monitor.store.tables.home import DailyTask
from monitor.web.context import Context, signed_in_router
from monitor.web.forms import Id, OptionalId
from monitor.web.responses import redirect

router = signed_in_router("/reports")
ROWS = 30


@router.get("")
def past_reports(ctx: Context, before: OptionalId = None) -> Response:
    reports = list_reports(ctx.store, ctx.visible, before=before, limit=ROWS + 1)
    return ctx.render(
        "reports/list.html",
        reports=reports[:ROWS],
        before=reports[ROWS - 1].id if reports[ROWS:] else None,
        next_at=next_time(ctx.store, DailyTask.REPORT),
    )


@router.post("")
def make_interim_report(ctx: Context) -> Response:
    return ctx.done("This report covers the time since the last daily one.", f"/reports/{make_report(ctx.store)}")


@router.get("/latest")
def latest_report(ctx: Context) -> Response:
    report_id = latest_id(ctx.store)
    return redirect(f"/reports/{report_id}" if report_id else "/reports")


@router.get("/{report_id}")
def report(ctx: Context, report_id: Id) -> Response:
    shown = get_report(ctx.store, ctx.visible, report_id)
    listed = [leak.id for leak in (*shown.new, *shown.changed, *shown.removed, *shown.suspected)]
    return ctx.render("reports/report.html", report=shown, states_now=inbox.states(ctx.store, listed))


@router.get("/{report_id}/export")
def export_report(ctx: Context, report_id: Id, format: ExportFormat = ExportFormat.HTML) -> Response:
    return ctx.download(export(ctx.store, ctx.visible, report_id, format), format)
