"""A report's one opening sentence. It holds counts and no name, so that any alert channel may carry it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from monitor.output.formatting import plural
from monitor.reports.parts import ReportCount, ReportPartData, WarningKind

Tone = Literal["bad", "warning", "good"]

_WORDING = {
    WarningKind.NO_PROFILE: "nothing is being watched: register or resume a profile",
    WarningKind.NO_SCAN: "no scan has run lately, so leaks may have been missed: start one",
    WarningKind.UNFINISHED: "the last scan has not finished, so leaks may have been missed: see it to its end",
    WarningKind.FATAL: "the last scan failed, so leaks may have been missed: mend its problem and scan again",
    WarningKind.SOURCE: "a source failed, so leaks may have been missed: mend it and scan again",
    WarningKind.GAP: "a watch missed some of what was posted, so leaks may have been missed: see the report for which",
    WarningKind.UNWATCHED: "a profile went unwatched: give it approved queries and the budget to send them",
    WarningKind.UNSCANNED: "a profile has not been scanned for yet: start a scan",
    WarningKind.CUT_SHORT: "a registration was cut short, so some files are not watched: add them again",
    WarningKind.FOLDER: "a folder could not be read in full, so some files are not watched: see the report for which",
    WarningKind.CRAWL: "many pages went unread, so leaks may have been missed: see the scan for the reasons",
    WarningKind.LEFT_OVER: "time ran out for a slow host or a long archive: a later scan or poll reads the rest",
    WarningKind.UNAPPROVED: "some of what is registered is not searched for: approve its queries",
    WarningKind.UNSEARCHED: (
        "some of what is registered has no query: add a term or a query that a leak of it would hold"
    ),
    WarningKind.ALERTS: "alerts are not reaching anyone who should hear: check the channels",
}


def total_of(parts: Iterable[ReportPartData]) -> Counter[ReportCount]:
    return sum((part.counts for part in parts), Counter())


def total_searches(parts: Sequence[ReportPartData]) -> int:
    """A search for a name that several profiles share counts for each of them, and here once."""
    each = [part.coverage.searches for part in parts if part.coverage]
    return max([sum(each) - sum(part.recounted for part in parts), *each, 0])


def summarise(parts: Sequence[ReportPartData], checked: int) -> tuple[str, Tone]:
    """Returns the sentence and its tone, for a reader who may see these parts and `checked` pages."""
    total = total_of(parts)
    searches = total_searches(parts)
    faults = {warning.fault for part in parts for warning in part.troubles}
    if not any(part.coverage and not part.coverage.paused for part in parts):
        faults.add(WarningKind.NO_PROFILE)  # none that this reader may see
    fault = next((words for fault, words in _WORDING.items() if fault in faults), None)
    alarming = total[ReportCount.NEW] or total[ReportCount.CHANGED]

    clauses = _news(total)
    if total[ReportCount.ONLINE] and not alarming:
        online = "earlier leak is still online", "earlier leaks are still online"
        clauses.append(plural(total[ReportCount.ONLINE], *online))
    if not (alarming or total[ReportCount.SUSPECTED]) and (searches or checked or not fault):
        effort = f"{plural(searches, 'search', 'searches')} and {plural(checked, 'page')}"
        effort += _limits(total)
        clauses.insert(0, f"nothing {'new ' if clauses else ''}was found in {effort}")
    sentence = ", but ".join(filter(None, [_listed(clauses), fault]))
    uneasy = fault or total[ReportCount.SUSPECTED] or total[ReportCount.ONLINE]
    return f"{sentence[0].upper()}{sentence[1:]}.", "bad" if alarming else "warning" if uneasy else "good"


def _news(total: Counter[ReportCount]) -> list[str]:
    copies, pages, lingering = (total[ReportCount(name)] for name in ("copies", "new_pages", "lingering"))
    among = f" ({plural(copies, 'is a copy of another', 'are copies of others')})" if copies else ""
    among += f" on {pages:,} pages" if pages > total[ReportCount.NEW] else ""
    partly = f" ({plural(lingering, 'is', 'are')} still online elsewhere)" if lingering else ""
    clauses = [
        (total[ReportCount.NEW], f"new leak was found{among}", f"new leaks were found{among}"),
        (total[ReportCount.CHANGED], "leak changed, spread or came back", "leaks changed, spread or came back"),
        (total[ReportCount.SUSPECTED], "page is newly suspected", "pages are newly suspected"),
        (total[ReportCount.REMOVED], f"leak was removed{partly}", f"leaks were removed{partly}"),
    ]
    return [plural(*clause) for clause in clauses if clause[0]]


def _limits(total: Counter[ReportCount]) -> str:
    limits = [f"{total[ReportCount.UNREADABLE]:,} unreadable"] if total[ReportCount.UNREADABLE] else []
    if total[ReportCount.UNSEARCHED]:
        limits.append(f"{plural(total[ReportCount.UNSEARCHED], 'document')} without a query")
    if total[ReportCount.PARTLY_READ]:
        limits.append(f"{plural(total[ReportCount.PARTLY_READ], 'document')} watched only in part")
    return f" ({'; '.join(limits)})" if limits else ""


def _listed(clauses: list[str]) -> str:
    return "".join(clauses) if len(clauses) < 2 else f"{', '.join(clauses[:-1])}, and {clauses[-1]}"
