"""Control queries: fixed, harmless searches that every working engine answers with pages."""

from collections.abc import Callable, Iterator
from functools import cached_property

from sqlalchemy import select

from crawler.sources.base import CONTROL_QUERIES, Period, Search, SearchResults
from monitor.profiles.queries.proposals import forbidden_in
from monitor.searching.client import SearchClient
from monitor.store.tables.profiles import Profile

TRIES = 3  # different ones, before a source is taken to find nothing


class Controls:
    def __init__(self, client: SearchClient) -> None:
        self._client = client
        self._answers: dict[str, SearchResults] = {}

    def allows(self, text: str) -> bool:
        """Whether a search holds no word that any profile has ruled out."""
        return not any(forbidden(text) for forbidden in self._forbidden)

    def send(self, text: str, *, language: str | None = None, period: Period | None = None) -> SearchResults:
        return self._client.send_control(Search(text, language, period))

    def with_hits(self) -> Iterator[tuple[str, SearchResults]]:
        """Yields the control queries that find something, with their results. Each is sent once, when it is needed."""
        for text in list(filter(self.allows, CONTROL_QUERIES))[:TRIES]:
            if text not in self._answers:
                self._answers[text] = self.send(text)
            if self._answers[text].candidates:
                yield text, self._answers[text]

    def ask_now(self) -> SearchResults:
        """Returns a fresh answer, to a control query that found something before or else to the first that does."""
        if good := [text for text, results in self._answers.items() if results.candidates]:
            return self.send(good[0])
        self._answers.clear()
        next(self.with_hits(), None)
        return next(reversed(self._answers.values()), SearchResults())

    @cached_property
    def _forbidden(self) -> list[Callable[[str], list[str]]]:
        with self._client.store.read() as session:
            return [forbidden_in(session, profile_id) for profile_id in session.scalars(select(Profile.id)).all()]
