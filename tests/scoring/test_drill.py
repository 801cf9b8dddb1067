"""Leaks planted from one document."""

from scoring.drill.planted_leaks import LeakKind
from scoring.drill.search_engine import MockSearchEngine
from scoring.drill.trial import drill_document
from scoring.fitting import fit
from scoring.inputs import Document, Profile
from scoring.queries.proposals import QueryMode, propose
from scoring.scorer import Scorer
from scoring.text.public import PublicTextIndex
from tests.support.prose import PAPER, prose

DOCUMENT = Document(1, "paper.txt", PAPER)


def drilled(*, public=(), registered=DOCUMENT, keep=lambda query: True):
    profile = Profile(1, "board", documents=[DOCUMENT], public=public)
    scorer = Scorer([fit(Profile(1, "board", documents=[registered], public=public))])
    queries = {mode: list(filter(keep, propose(profile, mode))) for mode in (QueryMode.DISCREET, QueryMode.THOROUGH)}
    return drill_document(DOCUMENT, queries, scorer, PublicTextIndex.build(public), places=6)


def test_excerpts_are_found_and_thorough_queries_find_more_rewordings():
    result = drilled()
    discreet, thorough = result.searches.values()
    assert result.planted == dict.fromkeys(LeakKind, 6) | {LeakKind.WHOLE: 1}
    assert (discreet.found[LeakKind.WHOLE], discreet.found[LeakKind.EXCERPT], discreet.uncovered) == (1, 6, ())
    assert thorough.found[LeakKind.SCRAMBLED] > discreet.found[LeakKind.SCRAMBLED]
    assert drilled() == result


def test_a_passage_without_a_query_is_named_and_its_leaks_are_missed():
    result = drilled(keep=lambda query: query.end < len(PAPER) / 2)
    search = result.searches[QueryMode.DISCREET]
    assert 0 < search.found[LeakKind.EXCERPT] < result.recognised[LeakKind.EXCERPT]
    [gap] = search.uncovered
    assert gap.end == len(PAPER)
    assert gap.opening in " ".join(PAPER[gap.start :].split())


def test_a_page_that_the_detectors_pass_is_not_found():
    result = drilled(registered=Document(2, "other.txt", prose(200)))
    assert not any(result.recognised.values())
    assert not any(result.searches[QueryMode.THOROUGH].found.values())


def test_public_text_is_no_leak_and_needs_no_query():
    result = drilled(public=[Document(2, "press.txt", PAPER)])
    assert not any(result.planted.values())
    assert result.searches[QueryMode.DISCREET].coverage == 1


def test_the_index_wants_most_of_a_query_and_phrases_in_order():
    index = MockSearchEngine(["red kilns burn slowly", "slowly the kiln turns red", "red sky"])
    assert index.search("red kiln moon") == {0, 1}
    assert index.search('"red kiln" slowly') == {0}
    assert index.search('""') == set()
