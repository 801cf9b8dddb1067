"""Scoring texts, files and URLs now."""

from typing import Annotated

from pydantic import BaseModel, Field

from crawler.formats import ExtractedText
from monitor.analysis.check import CheckTargets
from monitor.api.auth import Context, token_router
from monitor.api.common import File, IdList, RequestModel
from monitor.api.warm_pool import WarmScoringPool
from monitor.errors import SeepageError
from monitor.processes.reading import RawContent
from monitor.processes.scoring import ScoreRequest
from monitor.profiles.catalogue import list_profiles
from scoring.results import MatchKind, Passage, Verdict

router = token_router("checks")

MAX_TEXT = 20_000_000  # characters


class CheckRequest(RequestModel):
    texts: list[Annotated[str, Field(max_length=MAX_TEXT)]] = Field([], max_length=1000)
    files: list[File] = Field([], max_length=1000)
    urls: list[Annotated[str, Field(pattern=r"^https?://", max_length=8000)]] = Field([], max_length=100)
    profile_ids: IdList | None = Field(None, description="By default, all that are not paused.")
    every_detector: bool = Field(False, description="Skip the screen, so that clear pages get scores too.")


class Records(BaseModel):
    count: int
    total: int = Field(description="The rows of the tables that they are in.")
    columns: list[str] = Field(description="The headings of those that the page shows.")


class Match(BaseModel):
    profile: str
    document: str | None
    verdict: Verdict
    kind: MatchKind | None
    passages: list[Passage] = Field(description="Of records, only the first 50.")
    records: Records | None


class CheckResponse(BaseModel):
    page: str = Field(description="The URL, the file's name, or `text 1` and so on.")
    verdict: Verdict
    score: float
    why: str | None
    matches: list[Match]
    detectors: dict[str, float | None]
    not_read: list[str]


@router.post("/checks")
def run_check(ctx: Context, check: CheckRequest) -> list[CheckResponse]:
    """Score texts, files or URLs against the profiles. No finding is stored."""
    if not (check.texts or check.files or check.urls):
        raise SeepageError("Give a text, a file or a URL to check.")
    active = [one.id for one in list_profiles(ctx.store) if one.id in ctx.visible and not one.paused]
    if not (profile_ids := set(active if check.profile_ids is None else map(ctx.require_visible, check.profile_ids))):
        raise SeepageError("There is no active profile to check against.")
    requests = [ScoreRequest(ExtractedText(text, "text"), f"text {n}") for n, text in enumerate(check.texts, 1)]
    requests += [ScoreRequest(RawContent(file.name, file.content), file.name) for file in check.files]
    targets = CheckTargets(files=requests, urls=check.urls)
    ctx.audit()
    warm_pool: WarmScoringPool = ctx.request.app.state.warm_pool
    checked = warm_pool.check(targets, profile_ids, every_detector=check.every_detector)
    return [CheckResponse(**one.record()) for one in checked]
