"""Two texts side by side. The pipeline decides whether they match, and alignment then refines the boundaries."""

from dataclasses import dataclass

from scoring.alignment.aligning import align
from scoring.decision import verdict
from scoring.decision.thresholds import COMPARED_COPY_WORDS
from scoring.inputs import Document, Page, Profile
from scoring.matching.matcher import IndexedDocuments, Matcher
from scoring.matching.rewording.encoder import Encoder
from scoring.multilingual.model import MultilingualModel
from scoring.numeric.arrays import interval_mask
from scoring.numeric.sequences import shared_runs
from scoring.results import Match, MatchKind, Passage, Verdict


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict = Verdict.CLEAR
    passages: tuple[Passage, ...] = ()
    verbatim: float = 0.0  # the share of the passages' words that stand in the document's own order
    exposure: float = 0.0  # the share of the document's words that they cover
    kind: MatchKind | None = None


def compare(
    page_text: str, document_text: str, encoder: Encoder | None = None, multilingual: MultilingualModel | None = None
) -> Comparison:
    page, document = Page(page_text), Document(0, "", document_text)
    matcher = Matcher(
        [IndexedDocuments.build(Profile(0, "", documents=[document]), multilingual)], encoder, multilingual
    )
    alarms = verdict.alarms(matcher.match(page, exhaustive=True).get(0, ())) or verdict.alarms(_quoted(page, document))
    if not alarms:
        return Comparison()
    [match] = alarms
    shares_words = match.kind in (MatchKind.WORDING, MatchKind.FACTS)  # figures may be the surest part of a rewording
    passages = (shares_words and tuple(align(page, document))) or match.passages
    starts, ends = document.tokens.starts.searchsorted([(one.document_start, one.document_end) for one in passages]).T
    exposure = float(interval_mask(starts, ends, len(document.tokens)).mean())
    exposure = match.exposure if match.kind == MatchKind.RECORDS else exposure  # only some of them are passages
    return Comparison(match.verdict, passages, match.verbatim, exposure, match.kind)


def _quoted(page: Page, document: Document) -> list[Match]:
    """The longest run that both have. It may be a standard clause or a few words: whoever compares has asked to see."""
    shortest = min(COMPARED_COPY_WORDS, len(document.tokens))
    for start, source_start, length in shared_runs(page.tokens.stems, document.tokens.stems, shortest or 1):
        mine, theirs = page.tokens[start : start + length], document.tokens[source_start : source_start + length]
        passage = Passage(*map(int, (mine.starts[0], mine.ends[-1], theirs.starts[0], theirs.ends[-1])))
        return [Match(document.id, document.name, 1.0, 1.0, length / len(document.tokens), (passage,))]
    return []
