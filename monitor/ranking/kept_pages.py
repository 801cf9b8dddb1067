"""Scores kept pages again for one profile, without fetching them and without touching a finding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, delete, exists, insert, select
from sqlalchemy.orm import Session

from monitor.errors import SeepageError
from monitor.processes.scoring import ScoredPage, ScoreRequest, ScoringPool
from monitor.profiles.catalogue import profile_row
from monitor.profiles.fits import load_scorer
from monitor.progress import Progress, no_progress
from monitor.ranking import placing
from monitor.ranking.scores import columns_of, is_near, with_ranking
from monitor.scans.steps.victims import victim_of
from monitor.scans.versions import content_of
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.findings import Finding
from monitor.store.tables.frontier import FoundVia, FrontierEntry, FurtherLead
from monitor.store.tables.pages import ContentOrigin, PageBody, PageScores, PageVersion, ProfileRanking
from scoring.results import Assessment, DetectorResult

BATCH = 200
CHANGED_MEANWHILE = "The profile was changed while its pages were being scored. Try again."
# And scored again when a profile changes. A duplicate is ranked at the address of its finding.
IS_KEPT = PageVersion.latest & (PageVersion.origin != ContentOrigin.ERROR) & ~PageVersion.is_duplicate

Scored = list[tuple[int, ScoredPage]]  # each with its version's id


def is_hit_of(profile_id: int) -> ColumnElement[bool]:
    """Whether one of the profile's searches returned the version's page."""
    own = (FrontierEntry.profile_id == profile_id) & (FrontierEntry.route == FoundVia.SEARCH)
    further = exists().where(FurtherLead.entry_id == FrontierEntry.id, FurtherLead.profile_id == profile_id)
    later = further.where(FurtherLead.source.is_not(None))
    return exists().where(FrontierEntry.page_id == PageVersion.page_id, own | later).correlate(PageVersion)


def score_again(store: Store, profile_id: int, progress: Progress = no_progress) -> None:
    """Brings the scores of every kept page up to date, however far from the profile it lies, and ranks them."""
    loaded = load_scorer(store, [profile_id], progress)
    revision = loaded.revisions[profile_id]
    with store.read() as session:
        ranking = session.get(ProfileRanking, profile_id)
        judge = ranking is None or ranking.revision != revision
        due = select(PageVersion.id).where(IS_KEPT, PageVersion.scored_with.is_not(None))
        version_ids = session.scalars(due if judge else due.where(~is_ranked(profile_id))).all()
    with ScoringPool(loaded.scorer) as pool:
        for start in range(0, len(version_ids), BATCH):
            progress("Scoring kept pages", start, len(version_ids))
            batch = version_ids[start : start + BATCH]
            scored = rank_versions(store, pool, profile_id, batch, judge=judge)
            with exclusive(store) as session:
                require_revision(session, profile_id, revision)
                store_ranked(session, profile_id, scored, judged=judge)
    with exclusive(store) as session:
        require_revision(session, profile_id, revision)
        ranking = placing.place(session, loaded.fitted[profile_id])
        ranking.revision, ranking.reach = revision, placing.EVERYWHERE


def is_ranked(profile_id: int) -> ColumnElement[bool]:
    own = PageScores.version_id == PageVersion.id, PageScores.profile_id == profile_id
    return exists().where(*own, PageScores.fusion.is_not(None))


def rank_versions(
    store: Store, pool: ScoringPool, profile_id: int, version_ids: Sequence[int], *, judge: bool
) -> Scored:
    wanted = (replace(one, judge=judge, rank_for=profile_id) for one in requests_for(store, profile_id, version_ids))
    # Only the title is kept of each reading, or a batch would hold every finding's text.
    return [
        (int(request.key), replace(page, reading=page.reading and replace(page.reading, text="", spans=())))
        for request, page in pool.score(wanted)
    ]


def requests_for(store: Store, profile_id: int, version_ids: Sequence[int]) -> Iterator[ScoreRequest]:
    """Yields a request for each version that is still kept, reading one body at a time."""
    found = (Finding.page_id == PageVersion.page_id) & (Finding.profile_id == profile_id)
    kept = select(PageVersion, PageBody.data, Finding.first_seen_at).join(PageBody).outerjoin(Finding, found)
    for version_id in version_ids:
        with store.read() as session:
            rows = session.execute(kept.where(PageVersion.id == version_id)).all()
        for version, data, leaking_since in rows:
            first_seen = min(version.first_seen_at, leaking_since or version.first_seen_at)
            yield ScoreRequest(content_of(version, data), version.id, first_seen)


def store_ranked(session: Session, profile_id: int, scored: Scored, *, judged: bool) -> None:
    """Stores the scores of those pages that come near to the profile, or that its searches returned."""
    pages = dict(scored)
    own = (PageScores.profile_id + 0 == profile_id) & PageScores.version_id.in_(pages)
    before = {row.version_id: _as_judged(row) for row in session.scalars(select(PageScores).where(own))}
    rows = []
    for version, is_hit in session.execute(select(PageVersion, is_hit_of(profile_id)).where(PageVersion.id.in_(pages))):
        page = pages[version.id]
        assessment = next(iter(page.assessments), None) if judged else before.get(version.id)
        if victim_of(version) is not None and version.id in before and before[version.id].other_grounds:
            assessment = before[version.id]  # only a scan matches the victim's name
        if page.ranked:
            assessment = with_ranking(assessment or page.ranked, page.ranked)
        is_listed = not judged and version.id in before
        if page.reading and assessment and version.latest and (is_listed or is_hit or is_near(assessment)):
            rows.append(columns_of(version, page, assessment))
    session.execute(delete(PageScores).where(own))
    if rows:
        session.execute(insert(PageScores).execution_options(render_nulls=True), rows)


def _as_judged(row: PageScores) -> Assessment:
    detectors = {"passages": DetectorResult(row.passages)}
    return Assessment(row.profile_id, "", row.verdict, row.score, "", (), detectors, other_grounds=row.other_grounds)


def require_revision(session: Session, profile_id: int, revision: int) -> None:
    if profile_row(session, profile_id, lock=True).revision != revision:
        raise SeepageError(CHANGED_MEANWHILE)
