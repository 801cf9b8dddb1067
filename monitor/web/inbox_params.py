"""The inbox's filter and order, which a finding's page keeps, so that stepping follows the list that it came from."""

from datetime import timedelta
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from monitor.findings import inbox
from monitor.findings.inbox import SortOrder
from monitor.store.tables.findings import ReviewState
from monitor.web.forms import Day, RowId, start_of
from scoring.results import Verdict


class InboxParams(BaseModel):
    """The inbox's query parameters. They are only ids and digests, since URLs end up in histories and logs."""

    state: ReviewState = ReviewState.OPEN
    order: SortOrder = SortOrder.CONFIDENCE
    page: int = Field(1, ge=1, le=10**6)
    profile: RowId | None = None
    document: RowId | None = None
    site: str | None = Field(None, pattern="^[0-9a-f]{32}$")
    leak: RowId | None = None
    verdict: Verdict | None = None
    since: Day | None = None
    until: Day | None = None

    @property
    def filtered(self) -> bool:
        return any((self.profile, self.document, self.site, self.leak, self.verdict, self.since, self.until))

    @property
    def by_leak(self) -> bool:
        """Whether a row stands for a leak with its copies. One site's list, and one leak's, are of pages."""
        return not (self.site or self.leak)

    def query(self, **more: object) -> str:
        """Returns the query string, with its question mark, or nothing for the plain inbox."""
        given = self.model_dump(include=set(InboxParams.model_fields), exclude_defaults=True) | more
        return f"?{urlencode(given)}" if given else ""

    def filter(self, zone: ZoneInfo) -> inbox.FindingFilter:
        return inbox.FindingFilter(
            states=[self.state],
            verdicts=[self.verdict] if self.verdict else [],
            profile_id=self.profile,
            document_id=self.document,
            site_digest=self.site,
            leak_id=self.leak,
            since=start_of(self.since, zone) if self.since else None,
            until=start_of(self.until + timedelta(days=1), zone) if self.until else None,
            by_leak=self.by_leak,
        )
