"""The daily reports, and their exports."""

from fastapi import Response

from monitor.daily import next_time
from monitor.reports.exports import Format, export
from monitor.reports.making import make_report
from monitor.reports.reading import get_report, latest_id, list_reports
from monitor.store.tables.schedule import Duty
from monitor.web.forms import Id, OptionalId
from monitor.web.responses import redirect
from monitor.web.visits import Visiting, pages

router = pages("/reports")
ROWS = 30


@router.get("")
def past_reports(visit: Visiting, before: OptionalId = None) -> Response:
    reports = list_reports(visit.store, visit.visible, before=before, limit=ROWS + 1)
    return visit.page(
        "reports/list.html",
        reports=reports[:ROWS],
        before=reports[ROWS - 1].id if reports[ROWS:] else None,
        next_at=next_time(visit.store, Duty.REPORT),
    )


@router.post("")
def make_interim_report(visit: Visiting) -> Response:
    return visit.done("This report covers the time since the last daily one.", f"/reports/{make_report(visit.store)}")


@router.get("/latest")
def latest_report(visit: Visiting) -> Response:
    report_id = latest_id(visit.store)
    return redirect(f"/reports/{report_id}" if report_id else "/reports")


@router.get("/{report_id}")
def report(visit: Visiting, report_id: Id) -> Response:
    return visit.page("reports/report.html", report=get_report(visit.store, visit.visible, report_id))


@router.get("/{report_id}/export")
def export_report(visit: Visiting, report_id: Id, format: Format = Format.HTML) -> Response:
    return visit.give(export(visit.store, visit.visible, report_id, format), format)
