"""What the pages of one profile have in common."""

from collections.abc import Iterable
from typing import Any

from fastapi import APIRouter, Response

from monitor.profiles.catalogue import get_profile
from monitor.profiles.intake import Intake
from monitor.profiles.registration import refresh
from monitor.profiles.seals import sealed_counts
from monitor.profiles.standing import standing
from monitor.progress import Progress
from monitor.rendering import plural
from monitor.store.tables.profiles import Kind
from monitor.web.jobs import Told
from monitor.web.notices import Notice
from monitor.web.visits import Visit, pages, visible_profile

_FILES_NAMED = 50


def profile_pages(path: str = "") -> APIRouter:
    return pages("/profiles/{profile_id}" + path, visible_profile)


def about(visit: Visit, profile_id: int) -> dict[str, Any]:
    """What the heading and tabs show."""
    return {
        "profile": get_profile(visit.store, profile_id),
        "standing": standing(visit.store, profile_id),
        "sealed": sealed_counts(visit.store, profile_id),
    }


def changed(visit: Visit, profile_id: int, message: str, to: str | None = None) -> Response:
    """Ends an action after which the queries or the fit may need renewing."""
    told = Told(Notice(message), to or visit.came_from)

    def work(progress: Progress) -> Told:
        refresh(visit.store, profile_id, progress)
        return told

    return visit.run("Updating the profile", work, profile_id)


def intake_notice(intakes: Iterable[tuple[Kind, Intake]], opening: str = "") -> Notice:
    """Names every file that is not wholly registered."""
    sentences, faults = [opening], []
    for kind, intake in intakes:
        noun = "document" if kind is Kind.CONFIDENTIAL else "public text"
        fates = {"Added": intake.added, "Replaced": intake.changed, "Already had": intake.unchanged}
        sentences += [f"{fate} {plural(len(names), noun)}." for fate, names in fates.items() if names]
        faults += [f"Could not read {name}: {reason}" for name, reason in intake.unreadable]
        faults += [f"Left out of {name}: {part}" for name, part in intake.incomplete]
        faults += [f"Skipped {name}: {reason}" for name, reason in intake.skipped]
    if len(faults) > _FILES_NAMED:
        faults[_FILES_NAMED:] = [f"And {len(faults) - _FILES_NAMED:,} more."]
    return Notice(" ".join(sentences).strip() or "Nothing was added.", "warning" if faults else "good", faults)
