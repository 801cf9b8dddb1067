"""Tells a sibling of a document, which has its wording and other parties, dates and amounts, from a leak of it."""

from collections.abc import Sequence

import numpy as np

from scoring.decision import thresholds
from scoring.matching.particulars import Agreement, Particulars
from scoring.matching.passages import PassageMatch
from scoring.matching.span import TextSpan
from scoring.matching.verifier import MatchContext
from scoring.numeric.arrays import Flags, Ints, distinct, interval_mask
from scoring.numeric.sequences import SharedRuns, shared_runs
from scoring.results import MatchKind
from scoring.text.boilerplate import programming_words
from scoring.text.language import stem_rarities
from scoring.text.names import names_in

# Distances in words.
MARGIN = 400  # around the passages
REACH = 4000  # around the longest one, which bounds the work
PHRASE, LONG_PHRASE = 3, 8
SLOT = 15  # the most that a name, an address or an amount takes up in a template
OWN_RARITY = 5.0
PRIOR_WORDS = 20  # steady a share that is taken over few words


def is_sibling(context: MatchContext, passages: Sequence[PassageMatch]) -> bool:
    """Of one document's passages. A copy with the names blacked out has no others in their place, so it is none."""
    document = passages[0].document
    if any(one.kind not in (MatchKind.WORDING, MatchKind.FACTS) for one in passages) or not context.store.size(
        document
    ):
        return False
    starts = context.documents.text(document)[1].starts
    on_page = np.array([(one.words.start, one.words.stop) for one in passages])
    in_source = starts.searchsorted([(one.passage.document_start, one.passage.document_end) for one in passages])
    longest = int(np.diff(on_page).argmax())
    if _is_scaffolding(context, document, on_page):
        return True
    if passages[longest].verbatim >= len(starts):
        return False
    middle, source_middle = on_page[longest, :1], in_source[longest, :1]
    page = context.page_span(document, on_page.clip(middle - REACH, middle + REACH), MARGIN)
    source_words = in_source.clip(source_middle - REACH, source_middle + REACH)
    source = context.document_span(document, slice(source_words.min() - MARGIN, source_words.max() + MARGIN))
    long, short = (shared_runs(page.tokens.stems, source.tokens.stems, length) for length in (LONG_PHRASE, PHRASE))
    mine, theirs = _with_slots(_mask(page, on_page), _mask(source, in_source), [*long, *short])
    agreement = Agreement.between(Particulars.of(page), mine, Particulars.of(source), theirs)
    if _has_other_particulars(agreement, is_draft=theirs.sum() >= thresholds.DRAFT_SHARE * len(starts)):
        return True
    if agreement.same_figures >= thresholds.VOUCHING_FIGURES or _is_intact_excerpt(long, len(page.tokens)):
        return False
    around = ~mine & ~page.tokens.stop
    in_phrases = interval_mask(short.page_starts, short.page_starts + short.lengths, len(page.tokens))
    if in_phrases[around].sum() / (around.sum() + PRIOR_WORDS) < thresholds.SIBLING_PHRASE_SHARE:
        return False
    page = context.page_span(document, middle, REACH)
    source = context.document_span(document, slice(source_middle[0] - REACH, source_middle[0] + REACH))
    return _has_other_parties(page, source)


def _is_scaffolding(context: MatchContext, document: int, on_page: Ints) -> bool:
    """Whether the passages are a framework's code, and share with the document hardly a word of its own."""
    if np.diff(on_page).sum() > REACH:
        return False
    page = context.page_span(document, on_page, margin=0)
    shared = _mask(page, on_page) & ~page.tokens.stop & ~page.in_address
    stems = page.tokens.stems[shared]
    framework, programming = programming_words(stems)
    if framework.sum() < thresholds.FRAMEWORK_SHARE * len(stems):
        return False
    own = distinct(stems[~framework & ~programming])
    own = own[np.isin(own, context.documents.text(document)[1].stems)]
    return int((stem_rarities(page.language).of(own) >= OWN_RARITY).sum()) < thresholds.OWN_CODE_WORDS


def _has_other_particulars(agreement: Agreement, *, is_draft: bool) -> bool:
    """The same figures vouch for a leak with other names, and the same names for a draft with other figures."""
    least, ratio = thresholds.REPLACED_PARTICULARS, thresholds.REPLACED_FOR_EACH_SAME
    if not agreement.replaced_names:
        return not is_draft and agreement.replaced_figures >= max(least, ratio * agreement.same_figures + 1)
    replaced = agreement.replaced_names + agreement.replaced_figures
    if replaced < least or agreement.same_figures > agreement.replaced_figures:
        return False
    return agreement.replaced_figures > 1 or replaced > ratio * agreement.same_names


def _is_intact_excerpt(runs: SharedRuns, page_length: int) -> bool:
    """A sibling shares a patchwork of clauses, and an excerpt one long run."""
    least = max(thresholds.INTACT_WORDS, thresholds.INTACT_SHARE * runs.words_covered(page_length))
    return bool(runs.lengths.max(initial=0) >= least)


def _has_other_parties(page: TextSpan, source: TextSpan) -> bool:
    """Whether the page keeps naming someone whom the document does not, and lacks much of what that keeps naming."""
    (_, foreign), (kept, missing) = _recurring_names(page, source), _recurring_names(source, page)
    return foreign > 0 and missing >= thresholds.MISSING_NAME_SHARE * (kept + missing)


def _recurring_names(span: TextSpan, other: TextSpan) -> tuple[int, int]:
    """The mentions of those that the other text has too, and of the rest."""
    names, counts = np.unique(span.tokens.stems[names_in(span.text, span.tokens, span.language)], return_counts=True)
    shared = np.isin(names, other.tokens.stems)
    return int(counts[shared & (counts > 1)].sum()), int(counts[~shared & (counts > 1)].sum())


def _mask(span: TextSpan, words: Ints) -> Flags:
    return interval_mask(words[:, 0] - span.first, words[:, 1] - span.first, len(span.tokens))


def _with_slots(on_page: Flags, in_source: Flags, runs: Sequence[tuple[int, int, int]]) -> tuple[Flags, Flags]:
    """Extends the marked passages along runs that follow each other in both texts, over the gaps between them."""
    used, kept = np.zeros(len(on_page), np.bool_), []
    for start, source_start, length in runs:
        if not used[start + 1 : start + length - 1].any():
            used[start : start + length] = True
            kept.append((start, source_start, length))
    chains: list[list[int]] = []  # the start and end of each, on the page and in the source
    for start, source_start, length in sorted(kept):
        for chain in chains[:-4:-1]:
            if -PHRASE < start - chain[1] <= SLOT and -PHRASE < source_start - chain[3] <= SLOT:
                chain[1], chain[3] = start + length, source_start + length
                break
        else:
            chains.append([start, start + length, source_start, source_start + length])
    for start, end, source_start, source_end in [chain for chain in chains if on_page[chain[0] : chain[1]].any()]:
        on_page[start:end] = in_source[source_start:source_end] = True
    return on_page, in_source
