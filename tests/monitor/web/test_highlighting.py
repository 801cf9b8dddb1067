import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.web.highlighting import pieces, shared_spans, unwrapped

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
