"""The words of an alert. Only a channel with `details` is told a name, and none is told a passage or a page's title."""

from collections.abc import Collection
from typing import Any

from monitor.alerts.outbox import FAILING_SCANS
from monitor.alerts.senders import AlertMessage
from monitor.findings import inbox
from monitor.rendering import render
from monitor.reports.views import get_report
from monitor.scans.history import get_scan, visible_problems
from monitor.store.database import Store
from monitor.store.tables.alerts import Alert
from scoring.results import Verdict

_FOUND = {Verdict.COPIED: "copied text", Verdict.REWORDED: "reworded text", Verdict.SUSPECTED: "a tripwire"}


def compose(store: Store, alert: Alert, visible: Collection[int], *, details: bool) -> AlertMessage | None:
    """Returns an alert's message, or None if the channel may no longer see its profile."""

    def message(title: str, template: str, path: str, *, grave: bool = True, **context: Any) -> AlertMessage:
        text = render(f"mail/{template}.txt", store.settings.timezone, details=details, **context)
        return AlertMessage(f"Seepage: {title}", text.strip(), store.settings.link(path), grave)

    if alert.report_id:
        report = get_report(store, visible, alert.report_id, limit=5)
        title = f"daily report, {report.day}" + ("" if report.tone == "good" else " (needs attention)")
        return message(title, "report", f"/reports/{report.id}", grave=report.tone != "good", report=report)
    if alert.scan_id:
        problems = visible_problems(get_scan(store, alert.scan_id), visible)
        path = f"/scans/{alert.scan_id}"
        return message("scans keep failing", "failing", path, scans=FAILING_SCANS, problems=problems)
    with store.read() as session:
        rows = inbox.rows(session, [alert.finding_id or 0])
    if not rows or (row := rows[0]).profile_id not in visible:
        return None
    title = "a leak is back" if alert.back else f"found {_FOUND[row.verdict]}"
    return message(f"{title} (finding {row.id})", "leak", f"/findings/{row.id}", row=row, back=alert.back)


def sample_message(store: Store) -> AlertMessage:
    return AlertMessage("Seepage: a test", "Alerts from Seepage reach this channel.", store.settings.link("/alerts"))
