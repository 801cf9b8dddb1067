"""Checks files, archives, URLs or pasted text against the profiles. Only the ledger's entries are stored."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

from crawler.files import walk
from crawler.formats import ExtractedText
from crawler.formats.limits import TOO_LARGE
from monitor.errors import SeepageError
from monitor.processes.child import Failure
from monitor.processes.reading import RawContent
from monitor.processes.scoring import ScoredPage, ScoreRequest, ScoringPool
from monitor.profiles.fits import load_scorer
from monitor.progress import Progress, no_progress
from monitor.store.database import Store
from scoring.results import Assessment, ExposedRecords

_ARCHIVES = (".warc", ".warc.gz", ".wet", ".wet.gz")


@dataclass(frozen=True)
class CheckResult:
    page: str
    scored: ScoredPage

    @classmethod
    def of(cls, request: ScoreRequest, scored: ScoredPage) -> Self:
        """A page without a finding is not clear if a part of it was not read."""
        if scored.reading and scored.reading.skipped and not scored.findings:
            scored = replace(scored, unreadable=scored.unreadable or f"read only in part: {scored.reading.skipped[0]}")
        return cls(str(request.key), scored)

    @property
    def partial(self) -> bool:
        """Whether some or all of the page could not be read."""
        return bool(self.scored.unreadable or (self.scored.reading and self.scored.reading.skipped))

    def record(self) -> dict[str, Any]:
        """Returns the result in the form that `check --json` prints."""
        scored, gravest = self.scored, next(iter(self.scored.assessments), None)
        return {
            "page": self.page,
            "verdict": scored.verdict,
            "score": round(gravest.score, 6) if gravest else 0.0,
            "why": scored.unreadable or (gravest.why if gravest and scored.findings else None),
            "matches": [match for finding in scored.findings for match in match_records(finding)],
            "detectors": {name: result.score for name, result in gravest.detectors.items()} if gravest else {},
            "not_read": scored.reading.skipped if scored.reading else (),
        }


@dataclass(frozen=True)
class CheckTargets:
    """The pages to check, grouped by how they are obtained."""

    files: Sequence[ScoreRequest] = ()
    archives: Sequence[str] = ()
    urls: Sequence[str] = ()
    skipped: Sequence[str] = ()  # hidden files and the like
    follows_listings: bool = False  # to their files, each of which is one more result
    reads_pictures: bool = True  # on the URLs' pages


def is_url(target: str) -> bool:
    return target[:8].lower().startswith(("http://", "https://"))


def find_targets(paths_and_urls: Sequence[str]) -> CheckTargets:
    listing = walk([target for target in paths_and_urls if not is_url(target)], honour_gitignore=False)
    files, archives = [], []
    missed = [(str(skipped.path), skipped.reason) for skipped in listing.skipped if not skipped.deliberate]
    for path, reason in [*((str(file.path), None) for file in listing.files), *missed]:
        if path.lower().endswith(_ARCHIVES) and reason in (None, TOO_LARGE):  # streamed, so any size will do
            archives.append(path)
        else:
            files.append(ScoreRequest(Failure(reason) if reason else RawContent(path), path))
    skipped = [str(skipped.path) for skipped in listing.skipped if skipped.deliberate]
    return CheckTargets(files, archives, list(filter(is_url, paths_and_urls)), skipped, follows_listings=True)


def check(
    store: Store,
    targets: CheckTargets,
    profile_ids: Collection[int] | None = None,
    *,
    every_detector: bool = False,
    progress: Progress = no_progress,
) -> Iterator[CheckResult]:
    """Scores pages against these profiles, or all active ones. Files come in order, URLs as they arrive."""
    loaded = load_scorer(store, profile_ids, progress)
    if not loaded.revisions:
        raise SeepageError("There is no active profile to check against. Add one with `seepage profile add`.")
    requests: Iterable[ScoreRequest] = targets.files
    if targets.archives:
        from monitor.analysis.archived_pages import archived_pages

        requests = chain(requests, *(archived_pages(store, path) for path in targets.archives))
    total = None if targets.archives else len(targets.files) + len(targets.urls)
    with ScoringPool(loaded.scorer, every_detector=every_detector, near_misses=False) as pool:
        results = pool.score(requests)
        if targets.urls:
            from monitor.analysis.live_pages import scored_urls

            # The ledger shows a request to the users of the profile that it was made for, if it was made for just one.
            owner = next(iter(profile_ids)) if profile_ids and len(profile_ids) == 1 else None
            options = {"pictures": targets.reads_pictures, "follow_listings": targets.follows_listings}
            results = chain(results, scored_urls(store, pool, targets.urls, owner, **options))
        for done, (request, scored) in enumerate(results, 1):
            progress("Checking", done, total and max(total, done))
            yield CheckResult.of(request, scored)


def try_profile(store: Store, profile_id: int, text_or_url: str) -> CheckResult:
    """Runs every detector on a pasted text, or on the page at a URL. The text is never taken for a local path."""
    if not (pasted := text_or_url.strip()):
        raise SeepageError("Paste a text or a URL.")
    if is_url(pasted) and len(pasted.split()) == 1:
        targets = CheckTargets(urls=[pasted])
    else:
        targets = CheckTargets(files=[ScoreRequest(ExtractedText(text_or_url, "text"), "pasted text", keep_text=True)])
    [checked] = check(store, targets, [profile_id], every_detector=True)
    return checked


def match_records(finding: Assessment) -> list[dict[str, Any]]:
    """Returns a JSON record for each document that a finding names, or one without a document if it names none."""
    records: list[dict[str, Any]] = [
        {"document": one.document, "verdict": one.verdict, "kind": one.kind, "passages": list(map(vars, one.passages))}
        | {"records": one.records and record_summary(one.records)}
        for one in finding.matches
    ]
    unnamed: dict[str, Any] = {
        "document": None,
        "verdict": finding.verdict,
        "kind": None,
        "passages": [],
        "records": None,
    }
    return [{"profile": finding.profile} | record for record in records or [unnamed]]


def record_summary(records: ExposedRecords) -> dict[str, Any]:
    return {"count": records.count, "total": records.total, "columns": list(records.columns)}
