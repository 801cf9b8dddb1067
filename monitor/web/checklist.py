"""The first steps that a new user must take before Seepage watches anything."""

from dataclasses import dataclass

from monitor.alerts.channels import list_channels
from monitor.outbound.sources import list_sources
from monitor.outbound.watches import list_watches
from monitor.profiles.queries.status import query_statuses
from monitor.store.tables.scans import ScanState
from monitor.web.context import PageContext


@dataclass(frozen=True)
class SetupChecklist:
    registered: bool
    approved: bool
    to_approve: int | None  # a profile's id
    source_tested: bool
    alerts_tested: bool
    scanned: bool

    @property
    def all_done(self) -> bool:
        return all((self.registered, self.approved, self.source_tested, self.alerts_tested, self.scanned))


def setup_checklist(ctx: PageContext) -> SetupChecklist:
    store, scan = ctx.store, ctx.scan_health.finished
    profiles = query_statuses(store, sorted(ctx.visible))
    to_approve = next((key for key, each in profiles.items() if each.waiting and not each.approved), None)
    answered = [source.answered_at for source in list_sources(store) if source.enabled]
    channels = [channel for channel in list_channels(store) if not channel.heartbeat]
    return SetupChecklist(
        registered=bool(profiles),
        approved=bool(profiles) and to_approve is None,
        to_approve=to_approve,
        source_tested=any(answered) or any(watch.answered_at for watch in list_watches(store)),
        alerts_tested=not ctx.account.admin or any(one.delivered_at for one in channels),
        scanned=scan is not None and scan.state is not ScanState.FAILED,
    )
