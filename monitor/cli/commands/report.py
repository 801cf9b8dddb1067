"""`seepage report`, `reports`, `bundle` and `takedown`."""

import sys
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli.common import AsJson, every_profile, open_store
from monitor.cli.output import note, print_records, print_table, say
from monitor.errors import SeepageError
from monitor.output.formatting import plural

if TYPE_CHECKING:
    from monitor.reports.leaks import ReportedLeak
    from monitor.reports.views import ReportView

_FORMATS = ("html", "csv", "json")
_SECTIONS = {
    "new": "New leaks",
    "changed": "Changed, spread or back",
    "removed": "Removed",
    "suspected": "Strongest suspected",
}


def report(
    report_id: Annotated[int | None, typer.Argument(metavar="ID", help="A past report. Default: a new one.")] = None,
    format: Annotated[Literal["html", "csv", "json"] | None, typer.Option(help="Export it in this format.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Export it to this file or folder.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Short for --format json.")] = False,
) -> None:
    """Report on the last scan and all since the last daily report, or show a past report."""
    from monitor.reports.building import make_report
    from monitor.reports.exports import ExportFormat, export
    from monitor.reports.views import get_report

    chosen = "json" if as_json else format or (output and _format_of(output))
    with open_store() as store:
        report_id = make_report(store) if report_id is None else report_id
        if not chosen:
            _show(get_report(store, every_profile(store), report_id))
            return
        download = export(store, every_profile(store), report_id, ExportFormat(chosen))
    if output:
        note(f"Saved {download.save(output)}.")
    else:
        sys.stdout.buffer.write(download.data)


def reports(
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=10_000, help="The most to list.")] = 30,
    as_json: AsJson = False,
) -> None:
    """List past reports."""
    from monitor.reports.views import list_reports

    with open_store() as store:
        listed = list_reports(store, every_profile(store), limit=limit)
    rows = (
        {"id": one.id, "made": one.made_at, "kind": "daily" if one.day else "interim", "summary": one.sentence}
        for one in listed
    )
    print_records(map(vars, listed) if as_json else rows, as_json, empty="There is no report yet.")


def bundle(
    finding_id: Annotated[int, typer.Argument(metavar="FINDING", help="The finding's id.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A file or folder to save it to.")] = Path(),
    with_documents: Annotated[
        bool, typer.Option("--with-documents", help="Add our names, passages and review. Not for the page's host.")
    ] = False,
) -> None:
    """Save a finding's evidence as a ZIP that is fit to send to the page's host."""
    from monitor.findings import bundles

    with open_store() as store:
        download = bundles.bundle(store, every_profile(store), finding_id, include_documents=with_documents)
    say(f"Saved {download.save(output)}.")


def takedown(
    finding_id: Annotated[int, typer.Argument(metavar="FINDING", help="The id of a confirmed finding.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A file or folder to save it to.")] = None,
) -> None:
    """Draft a takedown notice for the page's host. It holds only what the page itself shows."""
    from monitor.findings.takedown import draft_notice

    with open_store() as store:
        notice = draft_notice(store, every_profile(store), finding_id)
    for line in [f"Saved {notice.download().save(output)}."] if output else notice.text.splitlines():
        say(line)


def _format_of(output: Path) -> str:
    if output.is_dir():
        return "html"
    if (suffix := output.suffix.lower().removeprefix(".")) not in _FORMATS:
        raise SeepageError("Name a file that ends in .html, .csv or .json, or give --format.")
    return suffix


def _show(report: "ReportView") -> None:
    from monitor.reports.parts import ReportCount

    say(f"Report {report.id}. {report.sentence}")
    for warning in report.troubles:
        say(f"- {warning.message} {warning.remedy}")
    for limit in report.limits:
        say(f"- {limit}")
    for section, title in _SECTIONS.items():
        rows = list(map(_cells, getattr(report, section)))
        total = len(rows) if section == "suspected" else report.counts[ReportCount(section)]
        _section(title, ("Finding", "Verdict", "Profile", "Copies", "First seen on", "Page"), rows, total)
    coverage = []
    for one in report.coverage:
        name = one.profile + " (paused)" * one.paused
        lately = astuple(one.searched) if one.searched else (None,) * 5
        coverage.append((name, one.documents, *lately, one.waiting, one.searches, one.candidates))
    searched = ("Searched for: day", "Week", "Month", "Longest wait (days)", "Budget for a weekly pass")
    headings = ("Profile", "Documents", *searched, "Queries waiting", "Searches", "Pages")
    _section("Coverage", headings, coverage, len(coverage))
    for remark in report.notes:
        say(remark)
    unreadable = [(page.url, page.reason) for page in report.unreadable]
    _section("Pages that could not be read", ("Page", "Reason"), unreadable, report.counts[ReportCount.UNREADABLE])


def _cells(leak: "ReportedLeak") -> tuple[object, ...]:
    verdict = (
        ("file names" if leak.documents else "tripwire")
        if leak.verdict == "suspected" and leak.tripped
        else leak.verdict
    )
    verdict += f", {plural(leak.records, 'record')}" * bool(leak.records)
    return leak.id, verdict, leak.profile, leak.copies or "", leak.leak_first_site if leak.copies else "", leak.url


def _section(title: str, headings: Sequence[str], rows: Sequence[Sequence[object]], total: int) -> None:
    if rows:
        say()
        say(title if total == len(rows) else f"{title} (the first {len(rows):,} of {total:,})")
        print_table(headings, rows)
