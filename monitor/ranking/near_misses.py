"""Shows why a kept page ranks where it does, and lets a reviewer make a finding of it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import func, select

from crawler.urls import BadUrlError, canonical
from monitor.analysis.check import CheckResult, CheckTargets, check
from monitor.errors import ConflictError, NotFoundError, SeepageError
from monitor.findings.actions import Outcome, acting
from monitor.findings.excerpts import Excerpt
from monitor.findings.recording import FindingRecorder, PageObservation
from monitor.findings.states import ACTIVE_STATES, IS_CLEARED
from monitor.profiles.catalogue import get_profile
from monitor.ranking.kept_pages import requests_for, require_revision
from monitor.store.database import Store
from monitor.store.tables.findings import EventKind, Evidence, Finding, ReviewState
from monitor.store.tables.pages import Page, PageScores, PageVersion
from scoring.decision.verdict import SUSPICION
from scoring.results import Assessment, Verdict

WHY = "A reviewer picked this page out of the profile's near misses."
_NOT_RANKED = "That page is not in the profile's ranking. It may have changed, or be no longer kept."

Checker = Callable[..., Iterable[CheckResult]]  # `check` without its store, from a caller that keeps a pool running


@dataclass(frozen=True)
class ExaminedPage:
    seen: PageObservation
    assessment: Assessment  # by every detector
    excerpts: list[Excerpt]
    revision: int  # of the profile
    finding_id: int | None
    may_be_raised: bool  # it has no finding, or one that was only cleared


def page_id_of(store: Store, url: str) -> int:
    try:
        digest = store.digest(canonical(url))
    except BadUrlError:
        raise SeepageError("Name the page by its address, as the ranking gives it.") from None
    with store.read() as session:
        if page_id := session.scalar(select(Page.id).filter_by(digest=digest)):
            return page_id
    raise NotFoundError(_NOT_RANKED)


def examine(store: Store, profile_id: int, page_id: int, checker: Checker | None = None) -> ExaminedPage:
    """Scores the kept page again, with every detector. So a near miss's evidence needs no storage."""
    scored_version = select(PageVersion, Page).join_from(PageScores, PageVersion).join(Page, Page.id == page_id)
    scored_version = scored_version.where(PageScores.page_id == page_id, PageScores.profile_id == profile_id)
    with store.read() as session:
        best = session.execute(scored_version.order_by(func.coalesce(PageScores.fusion, 0).desc())).first()
        found = select(Finding.id, IS_CLEARED).filter_by(page_id=page_id, profile_id=profile_id).join(Evidence)
        finding_id, may_be_raised = session.execute(found).one_or_none() or (None, True)
    requests = [replace(one, keep_text=True) for one in requests_for(store, profile_id, [best[0].id] if best else [])]
    if not (best and requests):
        raise NotFoundError(_NOT_RANKED)
    revision = get_profile(store, profile_id).revision
    [checked] = (checker or partial(check, store))(CheckTargets(requests), [profile_id], every_detector=True)
    if not (scored := checked.scored).reading:
        raise SeepageError(f"The kept page could not be read: {scored.unreadable}")
    seen, [assessment] = PageObservation(best[1], best[0], scored.reading, False, None, None), scored.assessments
    with store.read() as session:
        excerpts = FindingRecorder(store, session, None).excerpts(seen, _as_finding(assessment))
    return ExaminedPage(seen, assessment, excerpts, revision, finding_id, may_be_raised)


def make_finding(
    store: Store, visible: Collection[int], profile_id: int, page_id: int, user: str, checker: Checker | None = None
) -> tuple[int, Outcome]:
    """Makes an open finding of a ranked page, which no scan then clears. Returns its id, and what was done."""
    if profile_id not in visible:
        raise NotFoundError(f"There is no profile {profile_id}.")
    examined = examine(store, profile_id, page_id, checker)
    with acting(store, visible, user) as action:
        session = action.session
        require_revision(session, profile_id, examined.revision)
        if not (finding := session.scalar(select(Finding).filter_by(page_id=page_id, profile_id=profile_id))):
            if not session.get(PageVersion, examined.seen.version.id):
                raise NotFoundError(_NOT_RANKED)
            finding = FindingRecorder(store, session, None).found(examined.seen, _as_finding(examined.assessment))
            finding.state = ReviewState.DISMISSED  # to which undoing returns it
        elif finding.state in ACTIVE_STATES:
            return finding.id, action.outcome
        elif finding.state is ReviewState.IGNORED or session.get_one(Evidence, finding.id).dismissed is not None:
            raise ConflictError(f"That page is finding {finding.id}, which was {finding.state}. Reopen it there.")
        finding.by_hand = True
        action.record(finding, EventKind.RAISED, ReviewState.OPEN)
    return finding.id, action.outcome


def _as_finding(assessment: Assessment) -> Assessment:
    if assessment.verdict is not Verdict.CLEAR:
        return assessment
    matches = tuple(replace(match, verdict=Verdict.SUSPECTED) for match in assessment.matches)
    return replace(assessment, verdict=Verdict.SUSPECTED, score=SUSPICION, why=WHY, matches=matches)
