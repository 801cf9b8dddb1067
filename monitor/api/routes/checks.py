"""Scoring texts, files and URLs now."""

from typing import Annotated

from pydantic import BaseModel, Field

from crawler.formats import Reading
from monitor.api.calls import Calling, File, Given, IdList, endpoints
from monitor.api.standby import Standby
from monitor.checking import Targets
from monitor.errors import SeepageError
from monitor.profiles.catalogue import list_profiles
from monitor.workers.examining import Job
from monitor.workers.reading import Content
from scoring.evidence import Passage, Verdict

router = endpoints("checks")

MAX_TEXT = 20_000_000  # characters


class Check(Given):
    texts: list[Annotated[str, Field(max_length=MAX_TEXT)]] = Field([], max_length=1000)
    files: list[File] = Field([], max_length=1000)
    urls: list[Annotated[str, Field(pattern=r"^https?://", max_length=8000)]] = Field([], max_length=100)
    profile_ids: IdList | None = Field(None, description="By default, all that are not paused.")
    every_detector: bool = Field(False, description="Skip the screen, so that clear pages get scores too.")


class Match(BaseModel):
    profile: str
    document: str | None
    verdict: Verdict
    passages: list[Passage]


class Checked(BaseModel):
    page: str = Field(description="The URL, the file's name, or `text 1` and so on.")
    verdict: Verdict
    score: float
    why: str | None
    matches: list[Match]
    detectors: dict[str, float | None]
    not_read: list[str]


@router.post("/checks")
def run_check(call: Calling, check: Check) -> list[Checked]:
    """Score texts, files or URLs against the profiles. No finding is stored."""
    if not (check.texts or check.files or check.urls):
        raise SeepageError("Give a text, a file or a URL to check.")
    active = [one.id for one in list_profiles(call.store) if one.id in call.visible and not one.paused]
    if not (profile_ids := set(active if check.profile_ids is None else map(call.require, check.profile_ids))):
        raise SeepageError("There is no active profile to check against.")
    jobs = [Job(Reading(text, "text"), f"text {number}") for number, text in enumerate(check.texts, 1)]
    jobs += [Job(Content(file.name, file.content), file.name) for file in check.files]
    targets = Targets(files=jobs, urls=check.urls)
    call.record()
    standby: Standby = call.request.app.state.standby
    checked = standby.check(targets, profile_ids, every_detector=check.every_detector)
    return [Checked(**one.record()) for one in checked]
