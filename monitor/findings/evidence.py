"""Stores a finding's evidence. When a scan replaces it, passages keep their numbers and lost ones are kept."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from monitor.findings.copies import leaked_spans
from monitor.findings.excerpts import Excerpt, beyond, numbered
from monitor.findings.serialisation import dump_excerpts, load_excerpts
from monitor.findings.states import CONFIRMED_STATES
from monitor.store.tables.findings import EarlierEvidence, Evidence, Finding, LeakedSpan
from monitor.store.tables.profiles import Document, DocumentKind

MAX_EARLIER = 50  # sets of lost passages for one finding: a page may show others every day


def save_excerpts(session: Session, evidence: Evidence, excerpts: list[Excerpt]) -> None:
    before = load_excerpts(evidence.excerpts or [])
    excerpts = numbered(excerpts, before, last := max(evidence.last_number or 0, len(before)))
    evidence.last_number = max([last, *(excerpt.number for excerpt in excerpts)])
    evidence.excerpts = dump_excerpts(excerpts)
    evidence.documents = list(dict.fromkeys(one.document_name for one in excerpts if one.document_name))
    session.execute(delete(LeakedSpan).where(LeakedSpan.finding_id == evidence.finding_id))
    session.add_all([evidence, *leaked_spans(evidence.finding_id, excerpts)])


def keep_lost(session: Session, finding: Finding, evidence: Evidence, replacements: list[Excerpt]) -> None:
    """Keeps the evidence's excerpts that their replacements lack. A mere suspicion's are kept once it is confirmed."""
    is_confirmed = finding.state in CONFIRMED_STATES
    shown = (one for one in load_excerpts(evidence.excerpts) if is_confirmed or one.document_name or one.tripwire)
    if not (lost := beyond(shown, replacements)):
        return
    earlier = earlier_evidence(session, finding.id)
    lost = beyond(lost, [*replacements, *(one for kept in earlier for one in load_excerpts(kept.excerpts))])
    if lost and len(earlier) < MAX_EARLIER:
        place = {"finding_id": finding.id, "version_id": evidence.version_id}
        session.add(EarlierEvidence(**place, verdict=finding.verdict, excerpts=dump_excerpts(lost)))


def earlier_evidence(session: Session, finding_id: int) -> list[EarlierEvidence]:
    return list(session.scalars(select(EarlierEvidence).filter_by(finding_id=finding_id).order_by(EarlierEvidence.id)))


def public_passages(session: Session, profile_id: int) -> dict[int, str]:
    """Returns each passage that was declared public, through whichever finding, by its id."""
    exclusions = select(Document.id, Document.text).filter_by(profile_id=profile_id, kind=DocumentKind.EXCLUSION)
    return dict(session.execute(exclusions).all())
