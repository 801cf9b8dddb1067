import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.findings.excerpts import Excerpt, Quote
from monitor.web.highlighting import highlight_passages, pieces, shared_spans, unwrapped
from scoring.results import Assessment, MatchKind, Verdict

SPANS = st.lists(st.tuples(st.integers(-5, 30), st.integers(0, 9)).map(lambda span: (span[0], sum(span))))


@given(st.text(), SPANS)
def test_marking_changes_no_text_and_marks_just_the_spans(text, spans):
    characters = [(character, marked) for piece, marked in pieces(text, spans) for character in piece]
    assert characters == [(each, any(a <= at < b for a, b in spans)) for at, each in enumerate(text)]


def test_a_stop_word_is_marked_only_beside_a_shared_neighbour():
    text = "close the depots of Bergen"
    spans = shared_spans(text, "the depots near Bergen, all of them")
    assert [text[start:end] for start, end in spans] == ["the depots", "Bergen"]


@given(st.text("ab \t\r\n"))
def test_unwrapping_moves_no_word(text):
    assert [each.isspace() for each in unwrapped(text)] == [each.isspace() for each in text]


def test_wrapped_prose_is_joined():
    assert "\n" not in unwrapped("The board is asked to approve an offer for\r\nHalden Freight.")


@pytest.mark.parametrize("text", ["One.\n\nand then two more words", "name\tprice\nbolt\t3", "if ready:\n    go()"])
def test_paragraphs_tables_and_code_keep_their_lines(text):
    assert unwrapped(text) == text


def test_a_fact_is_marked_on_both_sides_however_each_writes_it():
    page, document = (
        Quote(0, len(text), text, "", "", None, len(text)) for text in ("Some 142 million euros", "At €142m")
    )
    excerpt = Excerpt(page, document, 1, "paper", kind=MatchKind.FACTS)
    [shown] = highlight_passages([excerpt], Assessment(1, "deal", Verdict.REWORDED, 0.9, ""))
    marked = [[text for text, is_marked in side.pieces if is_marked] for side in (shown.page, shown.document)]
    assert marked == [["142 million euros"], ["€142m"]]
