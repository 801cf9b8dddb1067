"""Profiles and what they hold."""

from datetime import datetime
from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel, Field

from monitor import bundles
from monitor.api.calls import (
    Calling,
    Cursor,
    File,
    Given,
    Id,
    Limit,
    Moment,
    Page,
    Stored,
    VisibleProfile,
    counted_page,
    endpoints,
    file_reply,
)
from monitor.errors import SeepageError
from monitor.profiles import catalogue, documents, terms
from monitor.profiles.intake import Intake
from monitor.profiles.registration import Additions, refresh, register, register_new
from monitor.profiles.seals import SealedCounts, sealed_counts
from monitor.profiles.standing import Standing, standing
from monitor.profiles.termlists import TypedTerm
from monitor.store.database import Store
from monitor.store.tables.profiles import Kind, QueryMode, Severity

router = endpoints("profiles")

SeverityNumber = Annotated[Severity, Field(description="1 low, 2 medium, 3 high, 4 critical.")]
Words = Annotated[str, Field(min_length=1, max_length=1000)]


class NewTerm(Given):
    words: Words
    weight: float | None = None
    aliases: Annotated[tuple[Words, ...], Field(max_length=100)] | None = None
    never_send: bool | None = None


class Contents(Given):
    terms: list[NewTerm] = Field([], max_length=10_000)
    tripwires: list[Words] = Field([], max_length=10_000, description="`PHRASE`, or `PHRASE + PHRASE ~N`.")
    documents: list[File] = Field([], max_length=10_000, description="One replaces an earlier one of its name.")
    public: list[File] = Field([], max_length=10_000)
    released_at: Moment | None = Field(None, description="From when the public text counts as public.")

    def additions(self) -> Additions:
        return Additions(
            terms=[TypedTerm(**term.model_dump()) for term in self.terms],
            tripwires=list(map(terms.parse_tripwire, self.tripwires)),
            uploaded_documents=[(file.name, file.content) for file in self.documents],
            uploaded_public=[(file.name, file.content) for file in self.public],
            released_at=self.released_at,
        )


class NewProfile(Contents):
    name: Words
    query_mode: QueryMode = QueryMode.DISCREET
    restricted: bool = Field(False, description="To the token's user.")


class ProfileChange(Given):
    name: Words | None = None
    paused: bool | None = None
    severity: SeverityNumber | None = None
    follow_up: bool | None = None
    query_mode: QueryMode | None = None
    full_coverage: bool | None = None


class Profile(Stored):
    id: int
    name: str
    created_at: datetime
    paused: bool
    restricted: bool
    severity: SeverityNumber
    follow_up: bool
    query_mode: QueryMode
    full_coverage: bool


class Term(Stored):
    words: str
    weight: float
    aliases: list[str]
    never_send: bool
    proposed: bool


class Tripwire(Stored):
    id: int
    phrases: list[str]
    within: int


class ProfileDetails(Profile):
    standing: Standing
    terms: list[Term]
    tripwires: list[Tripwire]
    sealed: SealedCounts | None = Field(description="How many more its sealed file holds, if it has one.")


class Registered(BaseModel):
    profile: ProfileDetails
    files: dict[Kind, Intake] = Field(description="What became of each. Look at `unreadable`.")


class Document(Stored):
    id: int
    kind: Kind
    name: str
    format: str
    length: int
    added_at: datetime
    released_at: datetime | None


@router.get("/profiles")
def list_profiles(call: Calling) -> list[Profile]:
    """List the profiles."""
    return [Profile.model_validate(one) for one in catalogue.list_profiles(call.store) if one.id in call.visible]


@router.post("/profiles", status_code=201)
def register_profile(call: Calling, new: NewProfile) -> Registered:
    """Register a profile. Its queries wait for approval."""
    only_for = call.account.id if new.restricted else None
    profile_id, intakes = register_new(call.store, new.name, new.additions(), mode=new.query_mode, only_for=only_for)
    call.record(f"profile {profile_id}")
    return Registered(profile=_details(call.store, profile_id), files=dict(intakes))


@router.get("/profiles/{profile_id}")
def get_profile(call: Calling, profile_id: VisibleProfile) -> ProfileDetails:
    """Show a profile, with its terms and tripwires, and how well its queries watch it."""
    return _details(call.store, profile_id)


@router.patch("/profiles/{profile_id}")
def change_profile(call: Calling, profile_id: VisibleProfile, change: ProfileChange) -> ProfileDetails:
    """Change a profile's settings, or pause it."""
    catalogue.change_profile(call.store, profile_id, **change.model_dump())
    call.record()
    refresh(call.store, profile_id)
    return _details(call.store, profile_id)


@router.delete("/profiles/{profile_id}", status_code=204)
def delete_profile(
    call: Calling,
    profile_id: VisibleProfile,
    discard_evidence: Annotated[bool, Query(description="Needed if any of its findings is confirmed.")] = False,
) -> None:
    """Delete a profile, with all that was derived from it."""
    if bundles.confirmed_ids(call.store, profile_id) and not discard_evidence:
        raise SeepageError(
            f"It has confirmed findings. Save /profiles/{profile_id}/evidence, then add discard_evidence=true."
        )
    catalogue.delete_profile(call.store, profile_id)
    call.record()


@router.get("/profiles/{profile_id}/evidence", **file_reply("application/zip"))
def export_confirmed_findings(call: Calling, profile_id: VisibleProfile) -> Response:
    """Download the evidence of a profile's confirmed findings."""
    return call.give(bundles.confirmed_bundle(call.store, call.visible, profile_id))


@router.post("/profiles/{profile_id}/contents")
def add_contents(call: Calling, profile_id: VisibleProfile, contents: Contents) -> Registered:
    """Add terms, tripwires, documents or public text."""
    intakes = register(call.store, profile_id, contents.additions())
    call.record()
    return Registered(profile=_details(call.store, profile_id), files=dict(intakes))


@router.get("/profiles/{profile_id}/documents")
def list_documents(call: Calling, profile_id: VisibleProfile, cursor: Cursor = 0, limit: Limit = 100) -> Page[Document]:
    """List a profile's documents and public texts."""
    listed = documents.list_documents(call.store, profile_id, offset=cursor, limit=limit + 1)
    return counted_page(list(map(Document.model_validate, listed)), cursor, limit)


@router.delete("/profiles/{profile_id}/documents/{document_id}", status_code=204)
def remove_document(call: Calling, profile_id: VisibleProfile, document_id: Id) -> None:
    """Remove a document, with its queries."""
    documents.remove_documents(call.store, profile_id, [document_id])
    call.record()
    refresh(call.store, profile_id)


def _details(store: Store, profile_id: int) -> ProfileDetails:
    return ProfileDetails(
        **vars(Profile.model_validate(catalogue.get_profile(store, profile_id))),
        standing=standing(store, profile_id),
        terms=list(map(Term.model_validate, terms.list_terms(store, profile_id))),
        tripwires=list(map(Tripwire.model_validate, terms.list_tripwires(store, profile_id))),
        sealed=sealed_counts(store, profile_id),
    )
