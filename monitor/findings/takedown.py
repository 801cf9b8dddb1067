"""Drafts the takedown notice for a confirmed finding.

It goes to strangers, so it holds only what the page itself shows: the address, when it was seen, and the page's own
words at each end of a passage. It names no profile or document, and never points to a tripwire, a term or a
file's name. Records are counted and not quoted, since they hold other people's addresses and passwords.
"""

from collections.abc import Collection
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from monitor.errors import SeepageError
from monitor.findings.excerpts import Quote
from monitor.findings.states import CONFIRMED_STATES
from monitor.findings.view import view
from monitor.output.downloads import Download
from monitor.output.formatting import render
from monitor.store.database import Store
from scoring.results import MatchKind

MOST_PASSAGES = 10
QUOTED = 50  # characters at each end of a passage


@dataclass(frozen=True)
class TakedownNotice:
    finding_id: int
    subject: str
    body: str  # the sender fills in what stands in square brackets

    @property
    def text(self) -> str:
        return f"Subject: {self.subject}\n\n{self.body}"

    def download(self) -> Download:
        return Download(f"takedown-{self.finding_id}.txt", "text/plain", self.text.encode(errors="replace"))


def draft_notice(store: Store, visible: Collection[int], finding_id: int) -> TakedownNotice:
    finding = view(store, visible, finding_id)
    row = finding.row
    if row.state not in CONFIRMED_STATES:
        raise SeepageError("Confirm the finding first: a notice says that the page holds your confidential material.")
    if row.removed_at:
        raise SeepageError("The leak is gone from the page, so there is nothing to take down.")
    if not (confidential := [excerpt for excerpt in finding.excerpts if not excerpt.exclusion_id]):
        raise SeepageError("All that the page now shows has been declared public, so there is nothing to take down.")
    matched = [excerpt for excerpt in confidential if excerpt.document_name and not excerpt.is_phrase]
    quotes = sorted((one.page for one in matched if one.kind != MatchKind.RECORDS), key=lambda quote: quote.start)
    body = render(
        "export/takedown.txt",
        ZoneInfo("UTC"),
        url=row.url,
        version=finding.version,
        passages=list(map(_locate, quotes[:MOST_PASSAGES])),
        records=row.records if len(quotes) < len(matched) else 0,
        further=len(quotes[MOST_PASSAGES:]),
    )
    return TakedownNotice(finding_id, f"Request to remove confidential material from {row.site}", body)


def _locate(quote: Quote) -> str:
    """Returns a passage's two ends and its place, on one line."""
    text = _one_line(quote.text)
    if len(text) > 2 * QUOTED:
        text = f"{text[:QUOTED].rsplit(' ', 1)[0]} … {text[-QUOTED:].split(' ', 1)[-1]}"
    return f"“{text}”" + (f" ({_one_line(quote.where)})" if quote.where else "")


def _one_line(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))
