"""Leaks planted from one document."""

from scoring.drill.engine import Engine
from scoring.drill.plants import Kind
from scoring.drill.trial import drill_document
from scoring.fitting import fit
from scoring.profile import Document, Profile
from scoring.public import PublicRuns
from scoring.queries.proposals import Mode, propose
from scoring.scorer import Scorer
from tests.support.prose import PAPER, prose

DOCUMENT = Document(1, "paper.txt", PAPER)


def drilled(*, public=(), registered=DOCUMENT, keep=lambda query: True):
    profile = Profile(1, "board", documents=[DOCUMENT], public=public)
    scorer = Scorer([fit(Profile(1, "board", documents=[registered], public=public))])
    queries = {mode: list(filter(keep, propose(profile, mode))) for mode in (Mode.DISCREET, Mode.THOROUGH)}
    return drill_document(DOCUMENT, queries, scorer, PublicRuns.build(public), places=6)


def test_excerpts_are_found_and_thorough_queries_find_more_rewordings():
    result = drilled()
    discreet, thorough = result.searches.values()
    assert result.planted == dict.fromkeys(Kind, 6) | {Kind.WHOLE: 1}
    assert (discreet.found[Kind.WHOLE], discreet.found[Kind.EXCERPT], discreet.uncovered) == (1, 6, ())
    assert thorough.found[Kind.SCRAMBLED] > discreet.found[Kind.SCRAMBLED]
    assert drilled() == result


def test_a_passage_without_a_query_is_named_and_its_leaks_are_missed():
    result = drilled(keep=lambda query: query.end < len(PAPER) / 2)
    search = result.searches[Mode.DISCREET]
    assert 0 < search.found[Kind.EXCERPT] < result.recognised[Kind.EXCERPT]
    [gap] = search.uncovered
    assert gap.end == len(PAPER)
    assert gap.opening in " ".join(PAPER[gap.start :].split())


def test_a_page_that_the_detectors_pass_is_not_found():
    result = drilled(registered=Document(2, "other.txt", prose(200)))
    assert not any(result.recognised.values())
    assert not any(result.searches[Mode.THOROUGH].found.values())


def test_public_text_is_no_leak_and_needs_no_query():
    result = drilled(public=[Document(2, "press.txt", PAPER)])
    assert not any(result.planted.values())
    assert result.searches[Mode.DISCREET].coverage == 1


def test_the_index_wants_most_of_a_query_and_phrases_in_order():
    index = Engine(["red kilns burn slowly", "slowly the kiln turns red", "red sky"])
    assert index.search("red kiln moon") == {0, 1}
    assert index.search('"red kiln" slowly') == {0}
    assert index.search('""') == set()
