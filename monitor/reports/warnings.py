"""Finds a report's warnings: what is broken or unwatched, and how to fix it."""

from collections.abc import Iterator, Sequence

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from monitor import clock
from monitor.accounts.access import visible_to
from monitor.output.formatting import plural
from monitor.profiles.folders import folder_problems
from monitor.profiles.interruptions import CUT_SHORT, REMEDY, was_cut_short
from monitor.profiles.queries.gaps import gaps
from monitor.reports.parts import ReportWarning, WarningKind
from monitor.scans.control import OVERDUE, last_scan
from monitor.store.database import Store
from monitor.store.tables.alerts import AlertChannel, AlertTopic
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import ProblemKind, Scan, ScanCoverage, ScanProblem, ScanState
from monitor.watches import health

Warnings = Iterator[tuple[int | None, ReportWarning]]  # with the profile whose users may know of it; None for everyone


def find(store: Store, session: Session, scans: Sequence[Scan], polls: Sequence[Scan]) -> Warnings:
    """Yields every warning. Of the report's `scans` only the last counts, as it took up the others' work."""
    if not session.scalar(select(exists().where(~Profile.paused))):
        remedy = "Register a profile, or resume a paused one."
        yield None, ReportWarning(WarningKind.NO_PROFILE, "No profile is active.", remedy)
    elif (latest := last_scan(session)) and not latest.finished_at:
        yield None, _unfinished(latest)
    elif not scans or clock.now() - scans[-1].progressed_at > OVERDUE:
        remedy = "Start a scan, and keep `seepage serve` running for the daily one."
        yield None, ReportWarning(WarningKind.NO_SCAN, "No scan has finished lately.", remedy)
    for problem in _problems(session, scans, polls):
        yield problem.profile_id, ReportWarning(WarningKind(problem.kind), problem.message, problem.remedy)
    yield from _of_alerts(session)
    yield from _of_profiles(store, session, scans)


def _problems(session: Session, scans: Sequence[Scan], polls: Sequence[Scan]) -> Iterator[ScanProblem]:
    """Yields the last scan's problems, every gap, and what is wrong with the watches now."""
    for scan in scans:
        for problem in scan.problems:
            if problem.kind is ProblemKind.GAP or (scan is scans[-1] and not health.is_state(problem)):
                yield problem
    yield from health.current_problems(session, polls)


def _of_profiles(store: Store, session: Session, scans: Sequence[Scan]) -> Warnings:
    active = session.scalars(select(Profile).where(~Profile.paused)).all()
    covered = select(ScanCoverage.profile_id).where(ScanCoverage.scan_id.in_([scan.id for scan in scans]))
    scanned = set(session.scalars(covered))
    for profile in active:
        if was_cut_short(store, profile):
            yield profile.id, ReportWarning(WarningKind.CUT_SHORT, CUT_SHORT.format(profile.name), REMEDY)
        if scans and profile.id not in scanned:
            message = f"The profile “{profile.name}” has not been scanned for yet."
            yield profile.id, ReportWarning(WarningKind.UNSCANNED, message, "Start a scan.")
    told = {problem.message for scan in scans[-1:] for problem in scan.problems}
    for problem in folder_problems(store, [profile.id for profile in active]):
        if problem.message not in told:
            yield problem.profile_id, ReportWarning(WarningKind.FOLDER, problem.message, problem.remedy)
    for gap in gaps(store, [profile.id for profile in active]):
        kind = WarningKind.UNAPPROVED if gap.waiting else WarningKind.UNSEARCHED
        yield gap.profile_id, ReportWarning(kind, gap.message, gap.remedy)


def _unfinished(scan: Scan) -> ReportWarning:
    if scan.state is ScanState.STOPPED:
        return ReportWarning(WarningKind.UNFINISHED, f"Scan {scan.id} was stopped before its end.", "Resume it.")
    message = f"Scan {scan.id} had not finished, after {plural(scan.checked, 'page')}."
    remedy = "Resume it if it was interrupted. The next report covers the rest."
    return ReportWarning(WarningKind.UNFINISHED, message, remedy)


def _of_alerts(session: Session) -> Warnings:
    channels = session.scalars(select(AlertChannel).order_by(AlertChannel.id)).all()
    for channel in channels:
        if channel.failure:
            remedy = "An administrator can see why, and test it, under Alerts or with `seepage alerts list`."
            yield None, ReportWarning(WarningKind.ALERTS, f"Nothing reaches alert channel {channel.id}.", remedy)
    if audiences := [visible_to(session, one.user_id) for one in channels if AlertTopic.LEAKS in one.topics]:
        for profile in session.scalars(select(Profile).where(Profile.restricted, ~Profile.paused)):
            if not any(profile.id in told for told in audiences):
                message = f"No alert channel may tell of the restricted profile “{profile.name}”."
                yield profile.id, ReportWarning(WarningKind.ALERTS, message, "Add a channel for one of its users.")
