"""Matches the victims that RansomLook lists against the names of each profile's organisation."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from crawler.sources.base import FailureKind, SourceError
from monitor.processes.scoring import ALARMS, ScoredPage
from monitor.store.database import Store
from monitor.store.tables.pages import ContentOrigin, PageVersion
from monitor.store.tables.profiles import OrganisationName, Profile
from scoring.results import Assessment, DetectorResult, Highlights, Offsets, Verdict

VICTIM_HEADER = "victim"  # among a brought version's headers, the name under which it was listed

_LEGAL_FORM = re.compile(
    r"a[bgs]|asa|bv|co|company|corp(oration)?|gmbh|group|holdings?|inc(orporated)?|kg|limited|ll[cp]|lp|ltd|nv|oyj?|"
    r"plc|pt[ey]|pvt|s[ae]|sarl|sas|spa|srl"
)
_WORD = re.compile(r"[^\W_]+")
_DOMAIN = re.compile(r"[\w-]+(\.[\w-]+)*\.\w{2,}")


def names_to_match(store: Store) -> list[str]:
    """Returns what the matches depend on. Raises SourceError if no profile has a name, since none could match."""
    with store.read() as session:
        if names := [f"{profile_id} {name}" for profile_id, _, name in _names(session)]:
            return names
    message = "No profile has a name of its organisation to look for."
    raise SourceError(FailureKind.MISCONFIGURED, message, "Add one with `seepage profile add --organisation`.")


def victim_of(version: PageVersion) -> str | None:
    victim: str | None = version.headers.get(VICTIM_HEADER)
    return victim if version.origin is ContentOrigin.BROUGHT else None


def with_named_victims(session: Session, scored: ScoredPage, victim: str, profile_ids: Container[int]) -> ScoredPage:
    """Adds an alarm for each profile that the listing names. A mention in its description alone raises no alert."""
    text = scored.reading.text if scored.reading else ""
    alarms: dict[int, Assessment] = {}
    for profile_id, profile, name in _names(session):
        if profile_id not in profile_ids or not (places := tuple(places_of(name, text))[:1]):
            continue
        if any(places_of(name, victim)):
            why = f"A ransomware group lists “{victim}” as its victim."
            alarms[profile_id] = Assessment(profile_id, profile, Verdict.SUSPECTED, 1.0, why, tripwires=places)
        elif profile_id not in alarms:
            why = f"A ransomware group's listing of “{victim}” mentions “{name}”."
            named = {"organisation": DetectorResult(1.0, (why,), Highlights(places[0], places))}
            alarms[profile_id] = Assessment(profile_id, profile, Verdict.SUSPECTED, 0.5, why, detectors=named)
    kept = [one for one in scored.assessments if one.profile_id not in alarms or _is_graver(one)]
    added = [one for profile_id, one in alarms.items() if all(other.profile_id != profile_id for other in kept)]
    assessments = (*kept, *(replace(one, resembles=True, other_grounds=True) for one in added))
    return replace(scored, assessments=assessments, unreadable=None) if added else scored


def places_of(name: str, text: str) -> Iterator[Offsets]:
    """Yields where the name stands in whole words, whatever its case, accents, spacing and legal form."""
    wanted = _folded(_WORD.findall(name if _DOMAIN.fullmatch(name) else name.replace(".", "").replace("/", "")))
    while len(wanted) > 1 and _LEGAL_FORM.fullmatch(wanted[-1]) and not _DOMAIN.fullmatch(name):
        wanted.pop()
    joined, words = "".join(wanted), list(_WORD.finditer(text))
    spelt = _folded(word[0] for word in words)
    for first in range(len(words)):
        run, last = spelt[first], first
        while len(run) < len(joined) and joined.startswith(run) and last + 1 < len(words):
            last += 1
            run += spelt[last]
        if run == joined:
            yield words[first].start(), words[last].end()


def _folded(words: Iterable[str]) -> list[str]:
    decomposed = (unicodedata.normalize("NFKD", word.casefold()) for word in words)
    return ["".join(letter for letter in word if not unicodedata.combining(letter)) for word in decomposed]


def _is_graver(assessment: Assessment) -> bool:
    return assessment.verdict in ALARMS and (assessment.verdict is not Verdict.SUSPECTED or assessment.tripped)


def _names(session: Session) -> list[tuple[int, str, str]]:
    names = select(Profile.id, Profile.name, OrganisationName.name).join(OrganisationName).where(~Profile.paused)
    return [(key, profile, name) for key, profile, name in session.execute(names.order_by(OrganisationName.id))]
