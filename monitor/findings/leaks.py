"""Which findings count as leaks, in SQL. The inbox, reports and alerts agree by using these."""

from monitor.store.tables.findings import Finding, State
from scoring.evidence import Verdict

IS_LEAK = (Finding.verdict != Verdict.SUSPECTED) | Finding.tripped
IS_ONLINE = Finding.state.in_([State.OPEN, State.CONFIRMED]) & Finding.removed_at.is_(None)
