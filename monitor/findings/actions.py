"""One action of a reviewer on any number of findings, which overrides nothing that the reviewer has not seen."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from sqlalchemy import Select, select
from sqlalchemy.orm import InstrumentedAttribute, Session, undefer

from monitor.errors import ConflictError
from monitor.findings.history import describe
from monitor.findings.inbox import visible_findings
from monitor.findings.states import CONFIRMED_STATES, add_event
from monitor.output.formatting import plural
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.findings import Difference, EventKind, Evidence, Finding, FindingEvent, ReviewState

T = TypeVar("T")

BATCH = 2000
REASONS_NAMED = 5
# After these a finding is not looked at again, so its reviewer must have seen all that it shows.
_CLOSING_STATES = (ReviewState.DISMISSED, ReviewState.IGNORED, ReviewState.TAKEN_DOWN)


@dataclass(frozen=True)
class Scope:
    """What a reviewer had before them. The default is the named findings, as they stand now."""

    seen: int | None = None  # the highest `change` among the findings that were shown
    copies: bool = False  # also each finding's copies that were in the same state


AS_NAMED = Scope()


@dataclass
class Outcome:
    action_id: int | None = None  # by which to undo it
    changed: list[int] = field(default_factory=list)
    left: dict[int, str] = field(default_factory=dict)  # as they were, each with what happened to it meanwhile

    @property
    def count(self) -> str:
        return plural(len(self.changed), "finding")

    def sentence(self, done: str) -> str:
        """Returns what happened. `done` has braces where the number of findings goes."""
        if not self.changed:
            return "Nothing was changed: it was so already."
        left = plural(len(self.left), "other was left as it is", "others were left as they are")
        return done.format(self.count) + (f" {left}, because of what has happened meanwhile." if self.left else "")

    @property
    def reasons(self) -> list[str]:
        """A sentence for each of the first few findings that were left."""
        named = [f"Finding {finding_id}: {reason}." for finding_id, reason in self.left.items()]
        more = len(named) - REASONS_NAMED
        return named[:REASONS_NAMED] + [f"And {more:,} more."] * (more > 0)


@dataclass
class ReviewAction:
    session: Session
    visible: Collection[int]
    user: str
    outcome: Outcome = field(default_factory=Outcome)
    _unsaved: list[tuple[Finding, FindingEvent]] = field(default_factory=list)

    def findings(self, ids: Collection[int], scope: Scope) -> list[Finding]:
        """Returns the findings that the reviewer means."""
        named = visible_findings(self.session, self.visible, ids)
        if not scope.copies:
            return named
        meant = {(finding.leak_id, self._state_when(finding, scope.seen)) for finding in named}
        copies = select(Finding).where(Finding.leak_id.in_({leak_id for leak_id, _ in meant})).order_by(Finding.id)
        return [
            one for one in self.session.scalars(copies) if (one.leak_id, self._state_when(one, scope.seen)) in meant
        ]

    def movable(self, ids: Collection[int], scope: Scope, state: ReviewState) -> list[Finding]:
        """Returns those of them that may be put in this state, and notes why each other one may not."""
        findings, movable = self.findings(ids, scope), []
        for finding in findings:
            if scope.seen is not None:
                obstacle = self.unseen_change(finding, scope.seen, closing=state in _CLOSING_STATES)
            else:
                is_swept_aside = len(findings) > 1 and state in (ReviewState.DISMISSED, ReviewState.IGNORED)
                obstacle = self._colleagues_confirmation(finding) if is_swept_aside else None
            if obstacle:
                self.leave(finding, obstacle)
            else:
                movable.append(finding)
        return movable

    def unseen_change(self, finding: Finding, seen: int, *, closing: bool = False) -> FindingEvent | None:
        """Returns the latest event after `seen` that gave the finding its state or, if `closing`, more to look at."""
        if not (events := self._events_after(finding, seen)):
            return None
        states = [*(event.state_before for event in events), finding.state]
        if states[0] is not finding.state:
            return [event for event, after in zip(events, states[1:], strict=True) if event.state_before is not after][
                -1
            ]
        return next((event for event in reversed(events) if closing and _shows_more(event)), None)

    def record(self, finding: Finding, kind: EventKind, state: ReviewState | None = None, **columns: Any) -> None:
        """Gives the finding its new state. Events after the first, which names the action, are stored together."""
        if self.outcome.action_id is None:
            first = add_event(self.session, finding, kind, state, user=self.user, **columns)
            self.outcome.action_id = first.action_id = first.id
        else:
            columns |= {"user": self.user, "action_id": self.outcome.action_id, "state_before": finding.state}
            self._unsaved.append((finding, FindingEvent(finding_id=finding.id, kind=kind, **columns)))
            finding.state = state or finding.state
        self.outcome.changed.append(finding.id)

    def save(self) -> None:
        self.session.add_all(event for _, event in self._unsaved)
        self.session.flush()
        for finding, event in self._unsaved:
            finding.change = event.id

    def evidence(self, findings: Collection[Finding]) -> dict[int, Evidence]:
        """Returns the findings' evidence by their ids."""
        chosen = select(Evidence).options(undefer(Evidence.excerpts), undefer(Evidence.dismissed))
        return {one.finding_id: one for one in self._of_each(chosen, Evidence.finding_id, findings)}

    def histories(self, findings: Collection[Finding]) -> dict[int, list[FindingEvent]]:
        """Returns each finding's events before this action, the oldest first, by its id."""
        by_finding = defaultdict(list)
        for event in self._of_each(select(FindingEvent).order_by(FindingEvent.id), FindingEvent.finding_id, findings):
            by_finding[event.finding_id].append(event)
        return by_finding

    def leave(self, finding: Finding, obstacle: FindingEvent) -> None:
        told = describe(obstacle)
        self.outcome.left[finding.id] = told[0].lower() + told[1:]

    def _of_each(self, rows: Select[T], key: InstrumentedAttribute[int], findings: Collection[Finding]) -> Iterator[T]:
        """Loads in batches, since a leak may have thousands of copies."""
        ids = [finding.id for finding in findings]
        for start in range(0, len(ids), BATCH):
            yield from self.session.scalars(rows.where(key.in_(ids[start : start + BATCH])))

    def _state_when(self, finding: Finding, seen: int | None) -> ReviewState:
        later = [] if seen is None else self._events_after(finding, seen)
        return later[0].state_before if later else finding.state

    def _events_after(self, finding: Finding, seen: int) -> list[FindingEvent]:
        if finding.change <= seen:
            return []
        events = select(FindingEvent).filter_by(finding_id=finding.id).where(FindingEvent.id > seen)
        return list(self.session.scalars(events.order_by(FindingEvent.id)))

    def _colleagues_confirmation(self, finding: Finding) -> FindingEvent | None:
        if finding.state not in CONFIRMED_STATES:
            return None
        kinds = (EventKind.CONFIRMED, EventKind.TAKEN_DOWN)
        events = (event for event in self._events_after(finding, 0) if event.kind in kinds and not event.undone)
        return next((event for event in events if event.user != self.user), None)


@contextmanager
def acting(store: Store, visible: Collection[int], user: str) -> Iterator[ReviewAction]:
    """Opens an action's transaction. Raises ConflictError if every finding had to be left as it was."""
    with exclusive(store) as session:
        yield (action := ReviewAction(session, visible, user))
        action.save()
        if action.outcome.left and not action.outcome.changed:
            opening = "Nothing was changed, because of what has happened meanwhile."
            raise ConflictError(" ".join([opening, *action.outcome.reasons]))


def _shows_more(event: FindingEvent) -> bool:
    grew = event.kind is EventKind.CHANGED and event.difference is not Difference.LESS
    return grew or event.kind in (EventKind.NEW, EventKind.BACK)
