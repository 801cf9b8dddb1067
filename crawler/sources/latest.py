"""Tells what is new, and what was missed, in a list that shows only its latest entries. Dates cannot be trusted."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import takewhile
from typing import Self

from crawler.sources.base import Candidate, Checkpoint, Polled, PolledCandidate

POLL_SOONER = "Shorten the watch's interval, and keep `seepage serve` running."


@dataclass(frozen=True)
class Listing:
    ids: list[str]
    """A digest for each entry, in the list's order, that stays the same when it is edited."""
    candidates: dict[str, Candidate]
    """The newest first, each by a digest that changes when its entry is edited."""
    is_whole: bool = True


@dataclass(frozen=True)
class SeenEntries:
    """The cursor: the digests of the last listing, and what tells whether there is another."""

    ids: list[str] = field(default_factory=list)
    candidates: list[str] = field(default_factory=list)
    body: str | None = None
    etag: str | None = None
    last_modified: str | None = None

    @classmethod
    def of(cls, cursor: str | None) -> Self:
        """Release 1.0.0 stored only the candidates' digests, between spaces."""
        return cls(**json.loads(cursor)) if cursor and cursor[0] == "{" else cls(candidates=(cursor or "").split())

    def __str__(self) -> str:
        return json.dumps(vars(self))


def new_in(listing: Listing, seen: SeenEntries, **validators: str | None) -> Iterator[Polled]:
    """The new and edited entries, the oldest first. Only the last moves the cursor, so a kill loses none."""
    if not listing.ids:  # perhaps for a moment, so what was seen before still counts
        return
    before, after = str(seen), str(SeenEntries(listing.ids, list(listing.candidates), **validators))
    if _has_gap(seen.ids, listing.ids) if seen.ids else _has_gap(seen.candidates, list(listing.candidates)):
        missed = "It showed none of the entries that it had shown before, so some in between may have been missed."
        yield Checkpoint(before, missed, POLL_SOONER)
    known = set(seen.candidates)
    new = [candidate for key, candidate in reversed(listing.candidates.items()) if key not in known]
    for number, candidate in enumerate(new, 1):
        yield PolledCandidate(candidate, after if number == len(new) else before)
    if not new and after != before:
        yield Checkpoint(after)


def _has_gap(before: Sequence[str], now: Sequence[str]) -> bool:
    """Whether the two listings do not overlap, apart from a few entries that are pinned to the top."""
    pinned = sum(takewhile(bool, map(str.__eq__, before, now)))
    return min(len(before), len(now)) > 2 * pinned and set(before[pinned:]).isdisjoint(now[pinned:])


def digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=6).hexdigest()
