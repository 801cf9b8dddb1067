"""The words of an alert. Only a channel with `details` is told a name, and none is told a passage or a page's title."""

from collections.abc import Collection
from typing import Any

from monitor.alerts.outbox import FAILING_SCANS
from monitor.alerts.senders import AlertMessage
from monitor.alerts.webhooks import WebhookEvent
from monitor.findings import inbox
from monitor.output.formatting import plural, render
from monitor.reports.views import get_report
from monitor.scans.history import get_scan, visible_problems
from monitor.store.database import Store
from monitor.store.tables.alerts import Alert
from monitor.watches.health import down_watches, problem_of
from scoring.results import Verdict

_FOUND = {Verdict.COPIED: "copied text", Verdict.REWORDED: "reworded text", Verdict.SUSPECTED: "a tripwire"}
_DISCREET_FIELDS = (
    "id",
    "leak_id",
    "profile_id",
    "verdict",
    "tripped",
    "score",
    "exposure",
    "records",
    "state",
    "found_at",
)
_NAMING_FIELDS = ("profile", "documents", "site")


def compose(store: Store, alert: Alert, visible: Collection[int], *, details: bool) -> AlertMessage | None:
    """Returns an alert's message, or None if the channel may no longer see its profile."""

    def message(
        event: str, title: str, template: str, path: str, data: dict[str, Any], *, grave: bool = True, **context: Any
    ) -> AlertMessage:
        text = render(f"mail/{template}.txt", store.settings.timezone, details=details, **context)
        # Ids are used again after a backup is restored, for other things.
        structured = WebhookEvent(event, f"alert_{store.digest(f'alert {alert.id} {event} {path}')}", data)
        return AlertMessage(f"Seepage: {title}", text.strip(), store.settings.link(path), grave, structured)

    if alert.report_id:
        report = get_report(store, visible, alert.report_id, limit=5)
        grave = report.tone != "good"
        title = f"daily report, {report.day}" + (" (needs attention)" if grave else "")
        data: dict[str, Any] = {"report": {"id": report.id, "day": str(report.day), "needs_attention": grave}}
        return message("report.made", title, "report", f"/reports/{report.id}", data, grave=grave, report=report)
    if alert.watch_ids:
        with store.read() as session:
            problems = list(filter(None, map(problem_of, down_watches(session, alert.watch_ids))))
        if not problems:  # they have come back, or been removed
            return None
        data = {"watches": [{"id": problem.watch_id, "kind": problem.source} for problem in problems]}
        title = plural(len(problems), "watch keeps", "watches keep") + " failing"
        return message("watches.failing", title, "watches", "/sources#watches", data, problems=problems)
    if alert.scan_id:
        problems = visible_problems(get_scan(store, alert.scan_id), visible)
        path, data = f"/scans/{alert.scan_id}", {"scan": {"id": alert.scan_id}}
        return message(
            "scans.failing", "scans keep failing", "failing", path, data, scans=FAILING_SCANS, problems=problems
        )
    with store.read() as session:
        rows = inbox.rows(session, [alert.finding_id or 0])
    if not rows or (row := rows[0]).profile_id not in visible:
        return None
    event, title = ("leak.back", "a leak is back") if alert.back else ("leak.found", f"found {_what(row)}")
    data = {"finding": _finding(row, details=details)}
    return message(event, f"{title} (finding {row.id})", "leak", f"/findings/{row.id}", data, row=row, back=alert.back)


def _what(row: inbox.FindingRow) -> str:
    if row.records:
        return "records"
    return "file names" if row.verdict == Verdict.SUSPECTED and row.documents else _FOUND[row.verdict]


def _finding(row: inbox.FindingRow, *, details: bool) -> dict[str, Any]:
    names = (*_DISCREET_FIELDS, *(_NAMING_FIELDS if details else ()))
    return {name: getattr(row, name) for name in names} | {"severity": row.severity.name.lower()}


def sample_message(store: Store) -> AlertMessage:
    return AlertMessage("Seepage: a test", "Alerts from Seepage reach this channel.", store.settings.link("/alerts"))
