import random

import pytest

from scoring.inputs import Page
from scoring.matching.matcher import Matcher
from scoring.retrieval.batch import MAX_WORDS, PageBatch
from tests.scoring.matching.test_facts import PLAN, STORY, SUMMARY
from tests.scoring.matching.test_matcher import index
from tests.scoring.matching.texts import CHINESE, GARDENING, MEMO, RECALL_REWORDED


def candidates(matcher, page, batch, exhaustive):
    return [
        (profile, kind, hits.documents.tolist(), hits.places.tolist(), hits.scores.tolist(), hits.floor)
        for profile, _, found in matcher.retrieve(page, batch, exhaustive=exhaustive)
        for kind, hits in found.items()
    ]


@pytest.mark.parametrize("exhaustive", [False, True])
def test_a_page_has_the_same_candidates_in_any_company(exhaustive):
    """The texts are cut anywhere, so that a pair, a run or a figure would reach into the next page."""
    matcher, rng = Matcher([index(MEMO, CHINESE), index(PLAN)]), random.Random(1)
    whole, nominated = "\n".join([STORY, MEMO, SUMMARY, GARDENING, PLAN, RECALL_REWORDED, CHINESE]), set()
    for _ in range(8):
        cuts = sorted([*rng.sample(range(len(whole)), 20), whole.index("18.5") + 3])
        texts = [whole[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        for odd in ("", "of the", "142"):
            texts.insert(rng.choice([0, len(texts), rng.randrange(len(texts))]), odd)
        batch = PageBatch(map(Page, texts))
        for page in batch.pages:
            alone = candidates(matcher, page, None, exhaustive)
            assert candidates(matcher, page, batch, exhaustive) == alone
            nominated |= {kind.__name__ for _, kind, *_ in alone}
    assert nominated == {"WordRetriever", "FigureRetriever"}


def test_a_very_long_page_is_looked_up_alone():
    long, short = Page("word " * MAX_WORDS), Page("a word")
    assert PageBatch([short]).has_room(short)
    assert not PageBatch([short]).has_room(long)
    assert not PageBatch([long]).has_room(short)
