import pytest

from scoring.inputs import Document
from scoring.terms.extraction import MAX_TERMS, prevailing_rarities, propose_terms
from scoring.terms.vectors import TermSpace

MEMO = """Brindlow Ceramics will buy the Tarnwick kiln in May. The kiln needs a new flue, which Brindlow
Ceramics will pay for. Redundancies at Tarnwick are expected, and the redundancies will be announced after the
kiln is relined. The price is 4200000 pounds, and 4200000 is the limit. People think that it is a good time."""


def documents(*texts):
    return [Document(number, f"{number}.txt", text) for number, text in enumerate(texts)]


def test_names_and_telling_words_are_proposed_as_they_are_written():
    terms = propose_terms(documents(MEMO))
    weights = [term.weight for term in terms]

    assert {term.words.lower() for term in terms[:4]} == {"brindlow ceramics", "tarnwick", "kiln", "redundancies"}
    assert "Brindlow Ceramics" in [term.words for term in terms]
    assert (weights[0], weights) == (10, sorted(weights, reverse=True))
    assert all(term.proposed for term in terms)


def test_figures_and_function_words_are_not_proposed():
    assert not {"4200000", "the", "will", "which"} & {term.words.lower() for term in propose_terms(documents(MEMO))}


def test_what_the_public_text_says_as_often_is_not_proposed():
    terms = propose_terms(documents(MEMO), documents("Brindlow Ceramics makes tiles. Visit Brindlow Ceramics."))

    assert not [term for term in terms if "Brindlow" in term.words]


@pytest.mark.parametrize("texts", [(), ("",), ("", "?!"), ("1 2 3",)])
def test_documents_without_words_give_no_terms(texts):
    assert propose_terms(documents(*texts)) == []


def test_words_are_proposed_from_a_script_without_spaces():
    text = "董事会决定收购陶瓷工厂。收购将在五月完成，陶瓷工厂的员工尚未得到通知。收购价格仍然保密，陶瓷业务不变。"

    assert {"收购", "陶瓷"} <= {term.words[:2] for term in propose_terms(documents(text))}


def test_every_proposed_term_is_found_again_in_the_documents():
    source = documents(MEMO, MEMO.upper(), "The glaze's co-ordinator, a re-\nsearcher, tests the gla\u200bze. " * 3)
    terms = propose_terms(source)
    space = TermSpace.fit(terms, prevailing_rarities(source))
    found = {kind for document in source for kind in space.phrases.find(document.tokens.stems).kinds.tolist()}

    assert len(found) == len(terms) <= MAX_TERMS


def test_a_table_among_prose_proposes_none_of_its_cells():
    table = Document(1, "list.csv", "\n".join(f"{number},Vexmoor,Quillon,{number * 37}" for number in range(200)))
    memo = Document(2, "memo", "The furnace is to be shut. A new furnace will cost more than the old furnace did. " * 2)
    words = " ".join(term.words for term in propose_terms([table, memo]))
    assert "furnace" in words
    assert "Vexmoor" not in words
    assert "Vexmoor" in " ".join(term.words for term in propose_terms([table]))
