"""Downloads a watch's own files, such as a feed, through the crawler, so that both share robots.txt and politeness."""

from crawler.fetch import Fetcher, FetcherError, FetchRequest, FetchResult, OutboundRequest, Outcome
from crawler.sources.base import TRY_LATER, FailureKind, SourceContext, SourceError, SourceRequest


class PageClient:
    def __init__(self, context: SourceContext, subject: str, fetcher: Fetcher) -> None:
        """`subject` is what messages call the other end, at the start of a sentence."""
        self._context = context
        self._subject = subject
        self._fetcher = fetcher

    def get(
        self,
        url: str,
        max_bytes: int | None = None,
        *,
        may_be_longer: bool = False,
        etag: str | None = None,
        last_modified: str | None = None,
    ) -> FetchResult:
        """The whole reply, of any status, or its first `max_bytes` if it `may_be_longer`. Raises SourceError."""
        request = FetchRequest(url, etag, last_modified, max_bytes, obey_robots=False, verify_certificate=True)
        try:
            [result] = self._fetcher.fetch([request], self._record)
        except FetcherError as error:
            raise SourceError(FailureKind.UNREACHABLE, str(error), TRY_LATER) from None
        if result.status and (not result.cut_off or (may_be_longer and len(result.body) == max_bytes)):
            return result
        kind = FailureKind.MISCONFIGURED if result.outcome is Outcome.REFUSED else FailureKind.UNREACHABLE
        message = f"{self._subject} could not be read: {result.cut_off or result.failure}."
        raise SourceError(kind, message, "Check its URL, and that it is running.")

    def status_error(self, result: FetchResult) -> SourceError:
        return SourceError.for_status(self._subject, result.status or 0, result.headers)

    def _record(self, requests: list[OutboundRequest]) -> None:
        for request in requests:
            self._context.announce(SourceRequest(self._context.name, "poll", request.url))
