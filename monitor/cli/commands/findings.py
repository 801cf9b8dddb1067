"""`seepage findings`."""

import textwrap
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, TypeVar
from zoneinfo import ZoneInfo

import typer

from monitor.cli.common import AsJson, every_profile, open_store
from monitor.cli.output import local_time, note, print_json, print_table, say
from monitor.errors import SeepageError
from monitor.output.formatting import percent, plural

if TYPE_CHECKING:
    from enum import StrEnum

    from monitor.findings.excerpts import Quote
    from monitor.findings.inbox import FindingFilter, FindingRow, SortOrder
    from monitor.findings.view import FindingView
    from monitor.store.database import Store

Choice = TypeVar("Choice", bound="StrEnum")
TABLE_ROWS = 200
NAMED_DOCUMENTS = 3  # in a row of the table
QUOTED_LINES = 7  # of each passage


def findings(
    finding_id: Annotated[int | None, typer.Argument(metavar="ID", help="Show this one, with its evidence.")] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="Only this profile's.")] = None,
    document: Annotated[str | None, typer.Option(metavar="NAME", help="Only leaks of this document.")] = None,
    site: Annotated[str | None, typer.Option(metavar="HOST", help="Only on this host.")] = None,
    verdict: Annotated[list[str] | None, typer.Option(metavar="NAME", help="copied, reworded or suspected.")] = None,
    state: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="open, confirmed, taken-down (these by default), dismissed, ignored or all."),
    ] = None,
    since: Annotated[
        datetime | None, typer.Option(metavar="YYYY-MM-DD", formats=["%Y-%m-%d"], help="Found on this day or later.")
    ] = None,
    by_leak: Annotated[bool, typer.Option("--by-leak", help="Each leak once, with its number of copies.")] = False,
    order: Annotated[str, typer.Option(metavar="BY", help="confidence, exposure, severity or newest.")] = "confidence",
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=10**9, help=f"The most to list. Default: {TABLE_ROWS}, or all as JSON."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List findings, the gravest first, or show one."""
    from dataclasses import asdict

    from crawler.urls import BadUrlError
    from monitor.findings import inbox, view
    from monitor.findings.states import ACTIVE_STATES
    from monitor.profiles.catalogue import find_profile
    from monitor.store.tables.findings import ReviewState
    from scoring.results import Verdict

    with open_store() as store:
        if finding_id is not None:
            shown = view.view(store, every_profile(store), finding_id)
            details = {"excerpts": list(map(asdict, shown.excerpts)), "source": shown.source, "query": shown.query}
            details["earlier_excerpts"] = [asdict(one) for passages in shown.earlier for one in passages.excerpts]
            print_json(asdict(shown.row) | details) if as_json else _show(shown, store.settings.timezone)
            return
        profile_id = find_profile(store, profile).id if profile else None
        try:
            wanted = inbox.FindingFilter(
                states=()
                if "all" in (state or ())
                else [_choice("state", ReviewState, one) for one in state or ACTIVE_STATES],
                verdicts=[_choice("verdict", Verdict, one) for one in verdict or ()],
                profile_id=profile_id,
                document_id=_document_id(store, document, profile_id) if document else None,
                site_digest=inbox.site_digest(store, site) if site else None,
                since=since and since.replace(tzinfo=store.settings.timezone),
                by_leak=by_leak,
            )
        except BadUrlError:
            raise SeepageError(f"{site} is not the name of a host.") from None
        sort_order = _choice("order", inbox.SortOrder, order)
        if as_json:
            from monitor.findings.records import page_records

            for record in page_records(store, every_profile(store), wanted, sort_order, limit):
                print_json(record)
        else:
            _list(store, wanted, sort_order, limit or TABLE_ROWS)


def _choice(noun: str, choices: type[Choice], name: str) -> Choice:
    try:
        return choices(name.lower())
    except ValueError:
        raise SeepageError(f"There is no {noun} {name!r}. Choose from {', '.join(choices)}.") from None


def _document_id(store: "Store", name: str, profile_id: int | None) -> int:
    from monitor.profiles.documents import list_documents

    profile_ids = [profile_id] if profile_id else every_profile(store)
    named = [one.id for each in profile_ids for one in list_documents(store, each) if one.name == name]
    if not named:
        raise SeepageError(f"There is no document {name}.")
    if len(named) > 1:
        raise SeepageError(f"Several documents are named {name}. Add --profile.")
    return named[0]


def _list(store: "Store", wanted: "FindingFilter", order: "SortOrder", limit: int) -> None:
    from monitor.findings import inbox
    from monitor.scans.history import list_scans

    rows = inbox.inbox(store, every_profile(store), wanted, order, limit=limit + 1)
    if not rows:
        last = list_scans(store, limit=1)
        note(f"No findings match. The last scan is {last[0].state}." if last else "There has been no scan yet.")
        return
    headings = ["Id", "Verdict", "Score", "Exposed", "State", "Profile", "Document", "Copies", "Page"]
    print_table(headings, map(_cells, rows[:limit]))
    note(f"This is up to change {max(row.leak_change for row in rows)}, for `seepage review --seen`.")
    if len(rows) > limit:
        note(f"These are the first {limit:,}. Raise --limit for more.")


def _cells(row: "FindingRow") -> list[object]:
    exposed = plural(row.records, "record") if row.records else percent(row.exposure) if row.exposure else ""
    state = ("cleared" if row.cleared else row.state) + ", removed" * bool(row.removed_at)
    documents = ", ".join(row.documents[:NAMED_DOCUMENTS]) + ", …" * (len(row.documents) > NAMED_DOCUMENTS)
    return [row.id, row.verdict, f"{row.score:.2f}", exposed, state, row.profile, documents, row.copies or "", row.url]


def _show(shown: "FindingView", zone: ZoneInfo) -> None:
    from monitor.findings.history import describe

    row = shown.row
    say(f"Finding {row.id}, {row.verdict} ({row.score:.2f}), {row.state}, in the profile {row.profile}")
    note(f"This is up to change {row.leak_change}, for `seepage review --seen`.")
    say(row.url)
    if row.found_on:
        say(f"Found on {row.found_on}")
    say(row.why)
    for match in (match for match in shown.assessment.matches if match.records):
        say(f"Exposed columns of {match.document}: {', '.join(match.records.columns if match.records else ())}")
    if row.records:
        note(f"`seepage records {row.id}` saves the {plural(row.records, 'exposed row')}.")
    places = [("on the page", shown.excerpts)]
    places += [(f"as seen {local_time(one.version.last_seen_at, zone)}", one.excerpts) for one in shown.earlier]
    for place, excerpt in ((place, excerpt) for place, excerpts in places for excerpt in excerpts):
        say()
        remarks = ", translated" * (excerpt.kind == "translation") + ", declared public" * bool(excerpt.exclusion_id)
        _quote(f"Passage {excerpt.number} {place}{remarks}", excerpt.page)
        if excerpt.document:
            _quote(f"In {excerpt.document_name}", excerpt.document)
        elif excerpt.kind == "file-name":
            say(f"It is the name of {excerpt.document_name}.")
    say()
    if shown.source:
        say(f"Reached through {shown.source}{f' with the query {shown.query}' if shown.query else ''}")
    if shown.version.origin == "snippet":
        say("The page itself could not be read. This is what the search showed of it.")
    elif shown.version.origin == "brought":
        say("This is a feed's or an archive's copy of the page.")
    elif shown.version.is_picture:
        say("The leak is a picture, such as a screenshot. This is its text as OCR read it.")
    if shown.copies:
        say(f"{plural(row.copies, 'copy', 'copies')}: {', '.join(f'{one.id} on {one.site}' for one in shown.copies)}")
        say(f"First seen on {row.leak_first_site}, {local_time(row.leak_first_seen_at, zone)}")
    for name, result in shown.assessment.detectors.items():
        score = "abstains" if result.score is None else f"{result.score:.3g}"
        say(f"  {name:<11}{score:<9}{' '.join(result.reasons)}")
    say()
    for event in shown.history:
        say("  ".join(filter(None, [local_time(event.at, zone), describe(event), event.text])))


def _quote(heading: str, quote: "Quote") -> None:
    say(f"{heading} ({quote.where or f'{quote.position:.0%} of the way in'}):")
    for line in textwrap.wrap(" ".join(quote.text.split()), 100, max_lines=QUOTED_LINES, placeholder=" …"):
        say(f"    {line}")


def screenshot(
    finding_id: Annotated[int, typer.Argument(metavar="FINDING", help="The id of a confirmed finding.")],
) -> None:
    """Visit a finding's page in a browser, and keep a screenshot for its bundle."""
    from monitor.findings.screenshots import take_screenshot

    with open_store() as store:
        taken = take_screenshot(store, every_profile(store), finding_id)
    say(f"Kept a screenshot of {taken.url}. `seepage bundle {finding_id}` holds it.")
