"""A finding's history in words, for the dashboard and the command line."""

from monitor.store.tables.findings import Difference, EventKind, FindingEvent

_KINDS = {
    EventKind.NEW: "First found",
    EventKind.CHANGED: "What the page shows of it changed",  # 1.0.0 did not record how
    EventKind.REMOVED: "Gone from the page",
    EventKind.BACK: "Back on the page",
    EventKind.CLEARED: "Cleared by a change to the profile",
    EventKind.CONFIRMED: "Confirmed",
    EventKind.DISMISSED: "Dismissed",
    EventKind.PUBLIC: "A passage declared public",
    EventKind.IGNORED: "Site ignored",
    EventKind.TAKEN_DOWN: "Marked taken down",
    EventKind.REOPENED: "Reopened",
    EventKind.RAISED: "Made a finding",
    EventKind.NOTE: "Note",
    EventKind.UNDONE: "An action undone",
}
_DIFFERENCES = {
    Difference.MORE: "The page leaks more",
    Difference.LESS: "The page leaks less",
    Difference.OTHER: "The page leaks other passages in place of some",
    Difference.FULLER: "A fuller copy of the page was read",
    Difference.REJUDGED: "Judged anew, though the page shows what it did",
}


def describe(event: FindingEvent) -> str:
    told = _DIFFERENCES[event.difference] if event.difference else _KINDS[event.kind]
    return f"{told} by {event.user}" if event.user else told
