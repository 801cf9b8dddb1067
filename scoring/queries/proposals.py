"""A profile's queries, proposed from its typed terms and from each passage of its documents."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from scoring.inputs import Document, Profile
from scoring.queries.discreet import discreet_queries
from scoring.queries.everyday import everyday_queries
from scoring.queries.forbidden import ForbiddenWords
from scoring.queries.keywords import keyword_queries
from scoring.queries.placing import in_order_of_use
from scoring.queries.sensitive import sensitive
from scoring.queries.typed_terms import term_queries
from scoring.queries.words import WrittenWords
from scoring.text.public import PublicTextIndex, timestamp

MAX_QUERIES = 30  # for a document, unless it is to be covered in full
MAX_KEYWORD_QUERIES = 24  # of those


class QueryMode(StrEnum):
    DISCREET = "discreet"
    THOROUGH = "thorough"
    NONE = "none"


@dataclass(frozen=True)
class ProposedQuery:
    text: str
    document_id: int | None  # None for a query made of typed terms
    rank: int  # 0 is the document's best
    start: int  # the passage that it covers
    end: int
    needs_quotes: bool  # wasted on a source that ignores quotation marks


def propose(
    profile: Profile,
    mode: QueryMode,
    *,
    full_coverage: bool = False,
    struck: Collection[str] = (),
    only: Collection[int] | None = None,
) -> list[ProposedQuery]:
    """The terms' queries, then each document's. With `only`, just those of the documents that have these ids."""
    if mode == QueryMode.NONE:
        return []
    forbidden, public = (
        ForbiddenWords.of(profile, struck),
        PublicTextIndex.build([*profile.public, *profile.exclusions]),
    )
    texts = term_queries(profile.terms, forbidden) if only is None else []
    proposals = [ProposedQuery(text, None, rank, 0, 0, needs_quotes=False) for rank, text in enumerate(texts)]
    wanted = None if only is None else set(only)
    for document in profile.documents:
        if wanted is None or document.id in wanted:
            proposals += _for_document(document, mode, full_coverage, forbidden, public)
    return proposals


def _for_document(
    document: Document, mode: QueryMode, full_coverage: bool, forbidden: ForbiddenWords, public: PublicTextIndex
) -> list[ProposedQuery]:
    tokens = document.tokens
    if not len(tokens):
        return []
    words = WrittenWords.of(document.text, tokens)
    usable = ~(sensitive(document.name, words) | forbidden.among(tokens, words.spellings))
    usable &= ~public.cover(tokens, timestamp(None))  # text under embargo is still worth searching for
    if mode == QueryMode.THOROUGH:
        keywords = keyword_queries(words, usable, len(tokens) if full_coverage else MAX_KEYWORD_QUERIES)
        phrases = everyday_queries(words, usable, len(tokens) if full_coverage else MAX_QUERIES - len(keywords))
    else:
        keywords, phrases = [], discreet_queries(words, usable, len(tokens) if full_coverage else MAX_QUERIES)
    proposals: dict[str, ProposedQuery] = {}
    for drafts, needs_quotes in ((keywords, False), (phrases, True)):
        for draft in in_order_of_use(drafts):
            start, end = int(tokens.starts[draft.first]), int(tokens.ends[draft.last])
            proposals.setdefault(
                draft.text, ProposedQuery(draft.text, document.id, len(proposals), start, end, needs_quotes)
            )
    return list(proposals.values())
