"""Profiles and what they hold."""

from datetime import datetime
from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel, Field

from monitor.api.auth import Context, VisibleProfile, token_router
from monitor.api.common import File, Id, RequestModel, ResponseModel, Timestamp, file_reply
from monitor.api.paging import Cursor, Limit, ResultPage, offset_page
from monitor.errors import SeepageError
from monitor.findings import bundles
from monitor.profiles import catalogue, documents, organisation, terms
from monitor.profiles.ingest import IngestResult
from monitor.profiles.queries.status import QueryStatus, query_status
from monitor.profiles.registration import ProfileAdditions, refresh, register, register_new
from monitor.profiles.seals import SealedCounts, sealed_counts
from monitor.profiles.term_input import TermInput
from monitor.searching.coverage import SearchCoverage, profile_coverage
from monitor.store.database import Store
from monitor.store.tables.profiles import DocumentKind, QueryMode, Severity

router = token_router("profiles")

SeverityNumber = Annotated[Severity, Field(description="1 low, 2 medium, 3 high, 4 critical.")]
Words = Annotated[str, Field(min_length=1, max_length=1000)]


class NewTerm(RequestModel):
    words: Words
    weight: float | None = None
    aliases: Annotated[tuple[Words, ...], Field(max_length=100)] | None = None
    never_send: bool | None = None


class ProfileContents(RequestModel):
    terms: list[NewTerm] = Field([], max_length=10_000)
    tripwires: list[Words] = Field([], max_length=10_000, description="`PHRASE`, or `PHRASE + PHRASE ~N`.")
    organisation: list[Words] = Field([], max_length=100, description="Public names, brands and domains.")
    documents: list[File] = Field([], max_length=10_000, description="One replaces an earlier one of its name.")
    public: list[File] = Field([], max_length=10_000)
    released_at: Timestamp | None = Field(None, description="From when the public text counts as public.")

    def additions(self) -> ProfileAdditions:
        return ProfileAdditions(
            terms=[TermInput(**term.model_dump()) for term in self.terms],
            tripwires=list(map(terms.parse_tripwire, self.tripwires)),
            organisation=self.organisation,
            uploaded_documents=[(file.name, file.content) for file in self.documents],
            uploaded_public=[(file.name, file.content) for file in self.public],
            released_at=self.released_at,
        )


class NewProfile(ProfileContents):
    name: Words
    query_mode: QueryMode = QueryMode.DISCREET
    restricted: bool = Field(False, description="To the token's user.")


class ProfileChange(RequestModel):
    name: Words | None = None
    paused: bool | None = None
    severity: SeverityNumber | None = None
    follow_up: bool | None = None
    query_mode: QueryMode | None = None
    full_coverage: bool | None = None


class Profile(ResponseModel):
    id: int
    name: str
    created_at: datetime
    paused: bool
    restricted: bool
    severity: SeverityNumber
    follow_up: bool
    query_mode: QueryMode
    full_coverage: bool


class Term(ResponseModel):
    words: str
    weight: float
    aliases: list[str]
    never_send: bool
    proposed: bool


class Tripwire(ResponseModel):
    id: int
    phrases: list[str]
    within: int


class ProfileDetails(Profile):
    standing: QueryStatus
    searched: SearchCoverage
    organisation: list[str]
    terms: list[Term]
    tripwires: list[Tripwire]
    sealed: SealedCounts | None = Field(description="How many more its sealed file holds, if it has one.")


class RegistrationResult(BaseModel):
    profile: ProfileDetails
    files: dict[DocumentKind, IngestResult] = Field(description="What became of each. Look at `unreadable`.")


class Document(ResponseModel):
    id: int
    kind: DocumentKind
    name: str
    format: str
    length: int
    added_at: datetime
    released_at: datetime | None
    not_read: list[str] | None = Field(description="The parts that could not be read, and so are not watched.")


@router.get("/profiles")
def list_profiles(ctx: Context) -> list[Profile]:
    """List the profiles."""
    return [Profile.model_validate(one) for one in catalogue.list_profiles(ctx.store) if one.id in ctx.visible]


@router.post("/profiles", status_code=201)
def register_profile(ctx: Context, new: NewProfile) -> RegistrationResult:
    """Register a profile. Its queries wait for approval."""
    only_for = ctx.account.id if new.restricted else None
    profile_id, results = register_new(ctx.store, new.name, new.additions(), mode=new.query_mode, only_for=only_for)
    ctx.audit(f"profile {profile_id}")
    return RegistrationResult(profile=_details(ctx.store, profile_id), files=dict(results))


@router.get("/profiles/{profile_id}")
def get_profile(ctx: Context, profile_id: VisibleProfile) -> ProfileDetails:
    """Show a profile, with its terms and tripwires, and how well its queries watch it."""
    return _details(ctx.store, profile_id)


@router.patch("/profiles/{profile_id}")
def change_profile(ctx: Context, profile_id: VisibleProfile, change: ProfileChange) -> ProfileDetails:
    """Change a profile's settings, or pause it."""
    catalogue.change_profile(ctx.store, profile_id, **change.model_dump())
    given = change.model_dump(mode="json", exclude_none=True)
    ctx.audit("; ".join("name changed" if name == "name" else f"{name} → {value}" for name, value in given.items()))
    refresh(ctx.store, profile_id)
    return _details(ctx.store, profile_id)


@router.delete("/profiles/{profile_id}", status_code=204)
def delete_profile(
    ctx: Context,
    profile_id: VisibleProfile,
    discard_evidence: Annotated[bool, Query(description="Needed if any of its findings is confirmed.")] = False,
) -> None:
    """Delete a profile, with all that was derived from it."""
    if bundles.confirmed_ids(ctx.store, profile_id) and not discard_evidence:
        raise SeepageError(
            f"It has confirmed findings. Save /profiles/{profile_id}/evidence, then add discard_evidence=true."
        )
    catalogue.delete_profile(ctx.store, profile_id)
    ctx.audit()


@router.get("/profiles/{profile_id}/evidence", **file_reply("application/zip"))
def export_confirmed_findings(ctx: Context, profile_id: VisibleProfile) -> Response:
    """Download the evidence of a profile's confirmed findings."""
    return ctx.download(bundles.confirmed_bundle(ctx.store, ctx.visible, profile_id))


@router.post("/profiles/{profile_id}/contents")
def add_contents(ctx: Context, profile_id: VisibleProfile, contents: ProfileContents) -> RegistrationResult:
    """Add terms, tripwires, the organisation's names, documents or public text."""
    results = register(ctx.store, profile_id, contents.additions())
    ctx.audit()
    return RegistrationResult(profile=_details(ctx.store, profile_id), files=dict(results))


@router.get("/profiles/{profile_id}/documents")
def list_documents(
    ctx: Context, profile_id: VisibleProfile, cursor: Cursor = 0, limit: Limit = 100
) -> ResultPage[Document]:
    """List a profile's documents and public texts."""
    listed = documents.list_documents(ctx.store, profile_id, offset=cursor, limit=limit + 1)
    return offset_page(list(map(Document.model_validate, listed)), cursor, limit)


@router.delete("/profiles/{profile_id}/documents/{document_id}", status_code=204)
def remove_document(ctx: Context, profile_id: VisibleProfile, document_id: Id) -> None:
    """Remove a document, with its queries."""
    documents.remove_documents(ctx.store, profile_id, [document_id])
    ctx.audit()
    refresh(ctx.store, profile_id)


def _details(store: Store, profile_id: int) -> ProfileDetails:
    return ProfileDetails(
        **vars(Profile.model_validate(catalogue.get_profile(store, profile_id))),
        standing=query_status(store, profile_id),
        searched=profile_coverage(store, profile_id),
        organisation=organisation.list_names(store, profile_id),
        terms=list(map(Term.model_validate, terms.list_terms(store, profile_id))),
        tripwires=list(map(Tripwire.model_validate, terms.list_tripwires(store, profile_id))),
        sealed=sealed_counts(store, profile_id),
    )
