"""Exports a report as a standalone HTML page, a CSV table of its findings, or JSON."""

import json
from collections.abc import Collection, Iterator
from datetime import date
from enum import StrEnum

from monitor.output.downloads import Download
from monitor.output.formatting import render, static_text
from monitor.output.spreadsheets import safe_csv
from monitor.reports.views import ReportView, get_report
from monitor.settings import Settings
from monitor.store.database import Store
from monitor.store.tables.reports import ReportSection

COLUMNS = (
    *("section", "finding", "verdict", "score", "exposure", "state", "profile", "documents"),
    *("url", "title", "found_at", "note", "link"),
    *("leak", "copies", "first_seen_on", "first_seen_at", "records"),
)


class ExportFormat(StrEnum):
    HTML = "html"
    CSV = "csv"
    JSON = "json"


def export(store: Store, visible: Collection[int], report_id: int, format: ExportFormat) -> Download:
    """Returns the report as a file, with all its findings."""
    report, settings = get_report(store, visible, report_id, limit=None), store.settings
    match format:
        case ExportFormat.HTML:
            context = {"report": report, "base": settings.link(""), "css": static_text("seepage.css")}
            media_type, text = "text/html", render("export/report.html", settings.timezone, **context)
        case ExportFormat.CSV:
            media_type, text = "text/csv", _table(report, settings)
        case ExportFormat.JSON:
            media_type, text = "application/json", json.dumps(report, default=_as_json)
    day = report.day or report.made_at.astimezone(settings.timezone).date()
    return Download(f"seepage-report-{day}-{report.id}.{format}", media_type, text.encode(errors="replace"))


def _as_json(value: object) -> object:
    """Serialises a date or a dataclass. `asdict` would copy every value first, which is slower than all the rest."""
    return value.isoformat() if isinstance(value, date) else vars(value)


def _table(report: ReportView, settings: Settings) -> str:
    return safe_csv([COLUMNS, *([row.get(name, "") for name in COLUMNS] for row in _rows(report, settings))])


def _rows(report: ReportView, settings: Settings) -> Iterator[dict[str, object]]:
    """Yields the CSV rows. The summary and warnings are rows too, or a broken day would look like a clean one."""
    yield {"section": "summary", "note": report.sentence, "link": settings.link(f"/reports/{report.id}")}
    for warning in report.troubles:
        yield {"section": "trouble", "note": f"{warning.message} {warning.remedy}"}
    for section in (section for section in ReportSection if section is not ReportSection.COPY):
        for row in getattr(report, section):
            yield {
                "section": section,
                "finding": row.id,
                "verdict": row.verdict,
                "score": round(row.score, 3),
                "exposure": round(row.exposure, 3),
                "state": row.state,
                "profile": row.profile,
                "documents": ", ".join(row.documents),
                "url": row.url,
                "title": row.title,
                "found_at": row.found_at.astimezone(settings.timezone).isoformat(timespec="seconds"),
                "note": row.why,
                "link": settings.link(f"/findings/{row.id}"),
                "records": row.records,
                "leak": row.leak_id,
                "copies": row.copies,
                "first_seen_on": row.leak_first_site,
                "first_seen_at": row.leak_first_seen_at.astimezone(settings.timezone).isoformat(timespec="seconds"),
            }
            for copy in row.other_pages:
                place = {"finding": copy.id, "url": copy.url, "link": settings.link(f"/findings/{copy.id}")}
                yield {"section": ReportSection.COPY, "profile": row.profile, "leak": row.leak_id} | place
    for one in report.coverage:
        note = f"Searches: {one.searches}. Pages: {one.candidates}. Queries waiting for approval: {one.waiting}."
        if one.searched and one.documents:
            note += f" {one.searched.sentence(one.documents)}"
        state = "paused" if one.paused else "active"
        yield {"section": "coverage", "profile": one.profile, "state": state, "note": note}
    for note in report.notes:
        yield {"section": "note", "note": note}
    for page in report.unreadable:
        yield {"section": "unreadable", "url": page.url, "note": page.reason}
    for limit in report.limits:
        yield {"section": "limit", "note": limit}
