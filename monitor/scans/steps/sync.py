"""The step that brings the profiles' folders up to date, before anything is searched for or scored."""

from sqlalchemy import select

from monitor.profiles.folders import sync_all
from monitor.scans.context import ScanContext
from monitor.scans.problems import add_problem
from monitor.store.tables.profiles import Profile
from monitor.store.tables.scans import ProblemKind, ScanStage


def sync(ctx: ScanContext, scan_id: int) -> None:
    """The new documents' queries and index follow when the later steps first need them."""
    if ctx.running_scan(scan_id).stage is not ScanStage.SYNC:
        return
    problems = sync_all(ctx.store, ctx.progress)
    with ctx.commit(scan_id) as (session, scan):
        for one in problems:
            if session.scalar(select(Profile.id).filter_by(id=one.profile_id)):
                add_problem(session, scan, ProblemKind.FOLDER, one.message, one.remedy, profile_id=one.profile_id)
        scan.stage = ScanStage.SEARCH
