"""A profile's queries, and their approval."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from monitor.api.auth import Context, VisibleProfile, token_router
from monitor.api.common import MAX_ID, IdList, RequestModel
from monitor.api.paging import Cursor, Limit, ResultPage, offset_page
from monitor.errors import SeepageError
from monitor.profiles import organisation
from monitor.profiles.queries import approvals, editing
from monitor.profiles.queries.proposals import propose_queries
from monitor.profiles.registration import refresh

router = token_router("queries")

Names = Annotated[list[Annotated[str, Field(pattern=r"^[a-z_-]{1,40}$")]], Field(max_length=20)]


class QuerySelection(RequestModel):
    sources: Names | None = Field(None, description="By default, all.")
    query_ids: IdList | None = Field(None, description="By default, all.")


class Approval(QuerySelection):
    up_to: int = Field(ge=0, le=MAX_ID, description="From the disclosure, so that no later query is approved unseen.")
    rule: bool = Field(False, description="Also approve all neutral queries, now and later. Alone, with `up_to` 0.")


class StrikeRequest(RequestModel):
    words: list[Annotated[str, Field(max_length=100)]] = Field(min_length=1, max_length=1000)


class NameRemoval(RequestModel):
    name: str = Field(max_length=1000)


class WithdrawnCount(BaseModel):
    withdrawn: int


@router.get("/profiles/{profile_id}/queries")
def list_queries(
    ctx: Context,
    profile_id: VisibleProfile,
    waiting: Annotated[bool, Query(description="Only those that wait for approval.")] = False,
    cursor: Cursor = 0,
    limit: Limit = 100,
) -> ResultPage[editing.ListedQuery]:
    """List a profile's queries, and the sources that each is approved for."""
    listed = editing.list_queries(ctx.store, profile_id, waiting=waiting, offset=cursor, limit=limit + 1)
    return offset_page(listed, cursor, limit)


@router.get("/profiles/{profile_id}/disclosure")
def get_disclosure(
    ctx: Context,
    profile_id: VisibleProfile,
    waiting: Annotated[bool, Query(description="False shows the words of the approved queries too.")] = True,
) -> editing.Disclosure:
    """Show every word that approving the waiting queries would give away."""
    propose_queries(ctx.store, profile_id)
    return editing.disclosed(ctx.store, profile_id, waiting=waiting)


@router.get("/word-list")
def get_word_list(language: Annotated[str, Query(description="Its code.")] = "en") -> list[str]:
    """List a language's neutral words, of which discreet queries are made."""
    return editing.neutral_words(language)


@router.post("/profiles/{profile_id}/approvals")
def approve_queries(ctx: Context, profile_id: VisibleProfile, approval: Approval) -> dict[str, int]:
    """Approve queries or the rule, and tell how many each source gained."""
    if approval.rule and approval.query_ids is not None:
        raise SeepageError("The rule covers all neutral queries, so it cannot be approved for some.")
    gained = approvals.approve(ctx.store, profile_id, **approval.model_dump())
    ctx.audit(", ".join(f"{count} for {source}" for source, count in gained.items()))
    return gained


@router.post("/profiles/{profile_id}/revocations")
def revoke_approvals(ctx: Context, profile_id: VisibleProfile, choice: QuerySelection) -> WithdrawnCount:
    """Take approvals back and, unless some queries are picked, the rule."""
    withdrawn = approvals.revoke(ctx.store, profile_id, **choice.model_dump())
    ctx.audit()
    return WithdrawnCount(withdrawn=withdrawn)


@router.post("/profiles/{profile_id}/struck-words")
def strike_words(ctx: Context, profile_id: VisibleProfile, strike: StrikeRequest) -> WithdrawnCount:
    """Withdraw every query that holds one of these words, and propose others."""
    withdrawn = editing.strike_words(ctx.store, profile_id, strike.words)
    ctx.audit()
    refresh(ctx.store, profile_id)
    return WithdrawnCount(withdrawn=withdrawn)


@router.post("/profiles/{profile_id}/restored-words", status_code=204)
def restore_words(ctx: Context, profile_id: VisibleProfile, restore: StrikeRequest) -> None:
    """Let queries hold struck words again, and propose those that they ruled out."""
    for word in restore.words:
        editing.restore_word(ctx.store, profile_id, word)
    ctx.audit()
    refresh(ctx.store, profile_id)


@router.post("/profiles/{profile_id}/removed-names", status_code=204)
def remove_organisation_name(ctx: Context, profile_id: VisibleProfile, removal: NameRemoval) -> None:
    """Stop searching for one of the organisation's names."""
    organisation.remove_name(ctx.store, profile_id, removal.name)
    ctx.audit()
