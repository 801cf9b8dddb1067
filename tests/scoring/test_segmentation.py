from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.text.segmentation import MAX_WORDS, is_all_in, language_names, split_sentences
from scoring.text.tokens import tokenize
from tests.scoring.matching.translated import PAPER, PLAN_IN


def split(text):
    return split_sentences(text, tokenize(text))


@pytest.mark.parametrize("language", PLAN_IN)
def test_each_sentence_of_a_mixed_text_has_its_language(language):
    text = f"{PAPER}\n\n{PLAN_IN[language]}"
    assert [language_names()[one] for one in split(text).languages] == ["en"] * 6 + [language] * 3
    assert not is_all_in(language_names().index("en"), text, tokenize(text))


def test_a_text_in_one_language_needs_no_splitting():
    assert is_all_in(language_names().index("en"), PAPER, tokenize(PAPER))


@pytest.mark.parametrize(
    "sentences",
    [
        ["We met Dr. Weiss and J. Smith on Monday.", "“Was it a good meeting?”", "It cost 3.5 million, e.g. for fees."],
        ["Die Frist endet am 12. Mai dieses Jahres.", "Ja. Danach wird nichts mehr angenommen."],
        ["This line of the letter was wrapped by its mail program just before\nMonday, and goes on here."],
    ],
)
def test_what_ends_a_sentence(sentences):
    assert split(text := " ".join(sentences)).quotes(text) == sentences


def test_menus_are_left_out_and_list_items_stand_alone():
    text = "Home\n\nAbout us\n\nClose the old plant\nSell all of the land"
    assert split(text).quotes(text) == ["Close the old plant", "Sell all of the land"]


@given(
    st.lists(st.sampled_from(["word ", "Wort", ". ", "\n", "\n\n", "。", "中文", "%20", "ก", "\ud800", "x " * 90])).map(
        "".join
    )
)
def test_sentences_are_in_order_and_of_bounded_length(text):
    found = split(text)
    edges = [edge for span in zip(found.starts, found.ends, strict=True) for edge in span]
    assert all(first <= second for first, second in pairwise([0, *edges, len(text)]))
    assert all(0 < length <= MAX_WORDS for length in found.lengths)
