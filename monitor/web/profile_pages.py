"""What the pages of one profile have in common."""

from collections.abc import Iterable
from typing import Any

from fastapi import APIRouter, Response

from monitor.errors import SeepageError
from monitor.output.formatting import plural
from monitor.profiles.catalogue import get_profile
from monitor.profiles.ingest import IngestResult
from monitor.profiles.interruptions import CUT_SHORT, REMEDY, was_cut_short
from monitor.profiles.queries.status import query_status
from monitor.profiles.registration import refresh
from monitor.profiles.seals import sealed_counts
from monitor.progress import Progress
from monitor.store.tables.profiles import DocumentKind
from monitor.web.context import PageContext, require_visible_profile, signed_in_router
from monitor.web.jobs import RedirectResult
from monitor.web.responses import Notice

_FILES_NAMED = 50


def profile_router(path: str = "") -> APIRouter:
    return signed_in_router("/profiles/{profile_id}" + path, require_visible_profile)


def profile_heading(ctx: PageContext, profile_id: int) -> dict[str, Any]:
    """Returns the template variables for a profile's heading and tabs."""
    profile = get_profile(ctx.store, profile_id)
    return {
        "profile": profile,
        "cut_short": was_cut_short(ctx.store, profile) and f"{CUT_SHORT.format(profile.name)} {REMEDY}",
        "query_status": query_status(ctx.store, profile_id),
        "sealed": sealed_counts(ctx.store, profile_id),
    }


def refresh_and_notify(
    ctx: PageContext, profile_id: int, message: str, to: str | None = None, *, detail: str = ""
) -> Response:
    """Renews the profile's queries and fit in a background job, and then shows `message`."""
    result = RedirectResult(Notice(message), to or ctx.referrer)

    def work(progress: Progress) -> RedirectResult:
        try:
            refresh(ctx.store, profile_id, progress)
        except SeepageError as error:  # the change itself is made, so its form must not come back as refused
            return RedirectResult(
                Notice(f"{message} But the profile could not be updated. {error}", "warning"), result.to
            )
        return result

    return ctx.run_job("Updating the profile", work, profile_id, limited=False, detail=detail)


def ingest_notice(results: Iterable[tuple[DocumentKind, IngestResult]], opening: str = "") -> Notice:
    """Returns a notice that counts the added files, and names each one that was not wholly registered."""
    sentences, faults = [opening], []
    for kind, ingested in results:
        noun = "document" if kind is DocumentKind.CONFIDENTIAL else "public text"
        fates = {"Added": ingested.added, "Replaced": ingested.changed, "Already had": ingested.unchanged}
        sentences += [f"{fate} {plural(len(names), noun)}." for fate, names in fates.items() if names]
        faults += [f"Could not read {name}: {reason}" for name, reason in ingested.unreadable]
        faults += [f"Left out of {name}: {part}" for name, part in ingested.incomplete]
        faults += [f"Skipped {name}: {reason}" for name, reason in ingested.skipped]
    if len(faults) > _FILES_NAMED:
        faults[_FILES_NAMED:] = [f"And {len(faults) - _FILES_NAMED:,} more."]
    return Notice(" ".join(sentences).strip() or "Nothing was added.", "warning" if faults else "good", faults)
