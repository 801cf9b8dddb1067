"""Two texts compared without a profile."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.alignment.aligning import align
from scoring.comparison import Comparison, compare
from scoring.fitting import fit
from scoring.inputs import Document, Page, Profile
from scoring.matching.registry import METHODS
from scoring.results import MatchKind, Passage
from scoring.scorer import Scorer
from tests.scoring.matching.texts import CLAUSES
from tests.support.prose import PAPER

BEFORE = "The ferry leaves at nine and the crossing is usually calm, so bring a book and a flask of something hot. "
AFTER = " Puffins nest on the northern cliffs until August, and the warden lends binoculars to anyone who asks."
_, OFFER, CLOSURE, FINANCING = PAPER.strip().split("\n\n")
REWORDED = (
    "A bridging loan, which a bond will repay in the autumn, is being underwritten by the bankers. But the covenants "
    "are tight: should the pension deficit prove bigger than the vendor has admitted, the dividend must be suspended "
    "and the rating agencies will likely take a dimmer view"
)


def quotes(page, document=PAPER):
    found = compare(page, document).passages
    return [(page[p.page_start : p.page_end], document[p.document_start : p.document_end]) for p in found]


@given(st.integers(0, len(PAPER.split(" ")) - 20))
def test_any_twenty_words_are_found_to_the_character(first):
    excerpt = " ".join(PAPER.split(" ")[first : first + 20]).rstrip(".,:\n")
    assert quotes(f"{BEFORE}Quote: {excerpt}{AFTER}") == [(excerpt, excerpt)]


def test_a_whole_copy_is_one_passage():
    found = compare(BEFORE + PAPER.upper() + AFTER, PAPER)
    assert (len(found.passages), found.verbatim, found.exposure) == (1, 1, 1)


def test_a_rewording_is_bounded_by_its_sentences():
    page = f"{BEFORE}{REWORDED}.{AFTER}"
    [(on_page, in_document)] = quotes(page)
    assert on_page == REWORDED
    assert in_document == FINANCING[: FINANCING.index(". Marisol")]
    found = compare(page, PAPER)
    assert found.verbatim < 0.3
    assert 0.2 < found.exposure < 0.3


def test_copies_from_two_places_remain_two():
    assert quotes(f"{FINANCING} {OFFER}") == [(FINANCING[:-1],) * 2, (OFFER[:-1],) * 2]


def test_a_copy_with_a_sentence_cut_out_keeps_both_ends():
    start, end = OFFER[: OFFER.index("We believe")], CLOSURE[: CLOSURE.index(". Many")]
    [(on_page, _)] = quotes(BEFORE + start + end + AFTER)
    assert on_page == start + end


def test_a_summary_is_one_passage_that_spans_its_sources():
    summary = (
        "An offer for Tarnwick Ceramics, losing money since its largest customer went abroad, is before the board. "
        "The Brindlow kiln, its lease ending in spring, would close after completion. "
        "Marisol Quenby meets the trustees about the pension deficit and the dividend"
    )
    [(on_page, in_document)] = quotes(f"{BEFORE}{summary}.{AFTER}")
    assert on_page == summary
    assert "largest customer" in in_document
    assert "trustees" in in_document


def test_a_standard_clause_that_both_have_is_shown():
    clause = " ".join(CLAUSES.split()[:30]).rstrip(",.")
    assert quotes(f"{BEFORE}{clause}{AFTER}", f"{PAPER}\n{clause}") == [(clause, clause)]


@pytest.mark.parametrize("page", [BEFORE + REWORDED + AFTER, BEFORE + OFFER, BEFORE + AFTER])
def test_the_verdict_is_that_of_a_check(page):
    scorer = Scorer([fit(Profile(1, "paper", documents=[Document(1, "paper", PAPER)]))])
    assert compare(page, PAPER).verdict == next((one.verdict for one in scorer.assess(Page(page))), "clear")


def test_a_table_with_its_rows_shuffled_is_a_copy():
    rng = random.Random(1)
    rows = [f"{rng.randrange(10**7)},{rng.randrange(10**9)},active\n" for _ in range(200)]

    found = compare("".join(rng.sample(rows, 100)), "".join(rows))

    assert found.verbatim == 1
    assert found.exposure == pytest.approx(0.5, abs=0.05)


def test_unspaced_text_is_aligned():
    copied = "董事会昨天决定明年关闭这家工厂，因为从夏天以来情况没有好转"
    assert quotes(f"今天天气很好。{copied}。欢迎留言。", f"内部文件。{copied}。请勿外传。") == [(copied, copied)]


@pytest.mark.parametrize(
    "page",
    [
        "",
        "the of and",
        BEFORE + AFTER,
        "Ceramics firms across the region are losing customers, the unions said, and a pension review is due in the "
        "autumn. The board of one lender declined to comment on its dividend or on any offer.",
    ],
)
def test_unrelated_texts_share_nothing(page):
    assert compare(page, PAPER) == compare(PAPER, page) == Comparison()


def test_a_long_and_repetitive_copy_is_covered_from_end_to_end():
    found = compare(PAPER * 200, PAPER * 200)
    assert (found.verbatim, found.exposure) == (1, 1)


@given(st.lists(st.sampled_from([BEFORE, OFFER, CLOSURE, REWORDED, AFTER, "\n\n", "%41 ", "的"]), max_size=8))
def test_passages_lie_within_both_texts_in_the_order_of_the_page(pieces):
    page = " ".join(pieces)
    found = compare(page, PAPER).passages
    assert bool(found) == bool({OFFER, CLOSURE, REWORDED} & set(pieces))
    assert all(0 <= p.page_start < p.page_end <= len(page) for p in found)
    assert all(0 <= p.document_start < p.document_end <= len(PAPER) for p in found)
    assert [p.page_start for p in found] == sorted(p.page_start for p in found)


def test_a_document_too_short_for_a_passage_is_copied_where_the_page_holds_all_of_it():
    assert compare("Subject: lunch\n\nSee you there", "see you there").passages == (Passage(16, 29, 0, 13),)
    assert compare("See you", "see you there").passages == ()


def test_a_rewording_that_its_figures_gave_away_is_aligned_like_any_other(monkeypatch):
    by_figures = [method for method in METHODS if method.verifier.__module__.endswith("facts")]
    monkeypatch.setattr("scoring.matching.matcher.METHODS", by_figures)
    document = (
        "The foundry at Tarnwick will close on 14 March, with the loss of 342 jobs. Its furnaces and moulds go to "
        "Brevik Castings for £17.4m, and the land to the harbour trust for £6.25m. Redundancy pay will cost £4.8m, "
        "and cleaning the soil another £11.3m. Orders worth £23.7m move to the works at Oldmere, which hires 85 people."
    )
    page = (
        "Some 342 jobs are to be lost when the Tarnwick foundry shuts on 14 March. Brevik Castings pays £17.4m for "
        "furnaces and moulds, while the harbour trust gets the land at £6.25m. Staff will receive £4.8m in redundancy "
        "pay, and the soil takes £11.3m to clean. Oldmere takes on 85 people, along with orders worth £23.7m."
    )
    found = compare(page, document)
    assert found.kind == MatchKind.FACTS
    assert list(found.passages) == align(Page(page), Document(0, "", document))
