import pickle
import random
from datetime import UTC, datetime, timedelta

import pytest

from monitor.models.loading import load_encoder
from monitor.settings import Settings
from scoring.inputs import Document, Page, Profile
from scoring.matching.matcher import IndexedDocuments, Matcher
from tests.scoring.matching import texts
from tests.scoring.matching.texts import DEAL, GARDENING, MEMO, PRICES, RECALL

RELEASE = datetime(2026, 3, 1, tzinfo=UTC)


def index(*documents, **more):
    listed = [Document(number, f"document-{number}", text) for number, text in enumerate(documents)]
    return IndexedDocuments.build(Profile(1, "profile", documents=listed, **more))


def alarms(index, text, encoder=None, **page):
    matches = Matcher([index], encoder).match(Page(text, **page)).get(0, [])
    return [match for match in matches if match.confidence >= 0.5]


def among_other_text(passage):
    return f"{GARDENING}\n\n{passage}\n\n{texts.SAME_TRADE}"


def quoted(match, page, document):
    return [(page[p.page_start : p.page_end], document[p.document_start : p.document_end]) for p in match.passages]


def filler(seed, words=200):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("bdfgklmnprstaeou", k=7)) for _ in range(words)) + "."


def test_a_whole_copy_is_one_passage_that_exposes_everything():
    [match] = alarms(index(GARDENING, MEMO), MEMO)
    assert (match.document, match.verbatim) == ("document-1", 1)
    assert match.exposure > 0.99
    assert quoted(match, MEMO, MEMO) == [(MEMO[:-1], MEMO[:-1])]


@pytest.mark.parametrize("start", range(0, 140, 20))
def test_twenty_words_are_found_with_exact_offsets(start):
    excerpt = " ".join(MEMO.split()[start : start + 20]).rstrip(".,")
    page = among_other_text(f"Quote {excerpt} unquote")
    [match] = alarms(index(MEMO), page)
    [(on_page, in_document)] = quoted(match, page, MEMO)
    assert on_page == " ".join(in_document.split()) == excerpt


def test_twenty_words_are_a_copy_though_most_are_function_words():
    sentence = "it is not what they were told about the pension money but it is all we are able to offer them this year"
    [match] = alarms(index(f"{DEAL} Frankly {sentence}. {RECALL}"), among_other_text(sentence))
    assert (match.verbatim, match.confidence >= 0.99) == (1, True)


def test_a_short_note_is_found_whole_but_not_in_part():
    note = "Offer Brightwater 12.50 a share on Friday."
    [match] = alarms(index(MEMO, note), among_other_text(note) + filler(1, 3000))
    assert (match.document, match.verbatim) == ("document-1", 1)
    assert alarms(index(MEMO, note), among_other_text("It closed at 12.50 a share on Friday.")) == []


def test_an_excerpt_deep_in_a_long_document_is_found():
    document = f"{filler(1, 30_000)} {RECALL} {filler(2, 5000)}"
    for passage in (RECALL, texts.RECALL_REWORDED):
        [match] = alarms(index(document), among_other_text(passage))
        assert "worn mould" in quoted(match, among_other_text(passage), document)[0][1]


def test_a_rewording_is_shown_in_full_sentences():
    page = f"{GARDENING}\n\n{texts.RECALL_REWORDED}\n\n{GARDENING}"
    [match] = alarms(index(MEMO), page)
    assert match.verbatim < 0.5
    assert quoted(match, page, MEMO) == [(texts.RECALL_REWORDED[:-1], RECALL[:-1])]


def test_a_page_on_the_same_trade_is_innocent():
    assert alarms(index(MEMO), among_other_text("")) == []


def test_the_embedding_model_finds_a_retelling_and_spares_the_same_trade():
    if not (encoder := load_encoder(Settings(model_folder=None))):
        pytest.skip("needs the embedding model: seepage model fetch")
    assert len(alarms(index(MEMO), f"{GARDENING}\n\n{texts.RECALL_RETOLD}", encoder)) == 1
    assert alarms(index(MEMO), among_other_text(""), encoder) == []


def test_one_page_can_leak_two_documents():
    found = alarms(index(DEAL, RECALL, PRICES), f"{DEAL}\n\n{GARDENING}\n\n{texts.RECALL_REWORDED}")
    assert [match.document for match in found] == ["document-0", "document-1"]


@pytest.mark.parametrize("text", [texts.GERMAN, texts.RUSSIAN, texts.CHINESE, texts.JAPANESE, texts.THAI])
def test_a_copy_is_found_in_any_language(text):
    [match] = alarms(index(MEMO, text), among_other_text(text[5:]))
    assert match.document == "document-1"


def test_a_paragraph_that_stands_in_forty_papers_is_one_match():
    papers = index(*(f"{filler(n)}\n\n{DEAL}\n\n{filler(-n - 1)}" for n in range(40)))
    [match] = alarms(papers, among_other_text(DEAL))
    assert match.verbatim == 1


def test_of_near_identical_versions_the_closest_is_named():
    versions = [MEMO.replace("48 million", f"{price} million") for price in range(40, 50)]
    versions.insert(0, f"{versions[6]}\n\n{GARDENING}")
    assert [match.document for match in alarms(index(*versions), versions[7])] == ["document-7"]


def test_a_rewording_of_many_versions_is_one_match():
    versions = [MEMO.replace("48 million", f"{price} million") for price in range(10, 50)]
    assert len(alarms(index(*versions), among_other_text(texts.RECALL_REWORDED))) == 1


class TestPublicText:
    released = index(MEMO, public=[Document(9, "release", f"We are pleased to announce this. {DEAL}", RELEASE)])

    def test_a_reprint_is_innocent(self):
        assert alarms(self.released, among_other_text(DEAL)) == []

    def test_a_reprint_with_an_unpublished_paragraph_shows_only_that(self):
        page = f"{DEAL}\n\n{RECALL}"
        [match] = alarms(self.released, page)
        assert quoted(match, page, MEMO) == [(RECALL[:-1], RECALL[:-1])]

    def test_a_page_seen_before_the_release_is_a_leak(self):
        assert len(alarms(self.released, DEAL, first_seen=RELEASE - timedelta(hours=1))) == 1

    def test_an_excluded_passage_raises_no_alarm_copied_or_reworded(self):
        excluded = index(MEMO, exclusions=[Document(9, "", RECALL)])
        assert alarms(excluded, RECALL) == alarms(excluded, texts.RECALL_REWORDED) == []
        assert len(alarms(excluded, PRICES)) == 1


class TestStockText:
    source = index(texts.LICENCE + texts.CODE)

    def test_a_licence_header_is_no_evidence(self):
        assert alarms(self.source, texts.LICENCE + "\ndef add(left, right):\n    return left + right\n") == []

    def test_the_code_below_it_is(self):
        assert len(alarms(self.source, among_other_text(texts.CODE))) == 1

    def test_citing_the_same_long_address_is_no_evidence(self):
        slug = "glass-makers-brace-for-dearer-soda-as-quarry-strike-enters-ninth-week"
        address = f"https://gazette.example/2026/03/14/{slug}/print.html?page=2"
        assert alarms(index(f"{DEAL} See {address} too."), among_other_text(address)) == []

    def test_a_standard_clause_is_no_evidence(self):
        assert alarms(index(f"{DEAL}\n\n{texts.CLAUSE}"), among_other_text(texts.CLAUSE)) == []

    @pytest.mark.parametrize(
        "sentence",
        [
            "Terms of the acquisition were not disclosed.",
            "A spokesman for the company declined to comment.",
            "Please do not hesitate to contact me if you have any further questions.",
            "The health and safety of our employees is our top priority.",
            "All staff are reminded to keep their passes with them.",
            "Should you require any further information, please don't hesitate to get in touch with us. Thank you for "
            "your continued support, and we look forward to hearing from you.",
            "The minutes of the last meeting were approved as a true and accurate record. There being no other "
            "business, the meeting was adjourned.",
            "Click to edit Master title style Click to edit Master text styles Second level Third level Fourth level",
            "Payment is due within 14 days of the date of invoice. All goods remain the property of the seller until "
            "paid for in full.",
            "The school is committed to safeguarding and promoting the welfare of children and expects all staff and "
            "volunteers to share this commitment.",
        ],
    )
    def test_wording_that_anyone_might_write_is_no_evidence(self, sentence):
        company = index(f"{DEAL} {sentence}", *map(filler, range(50)))
        assert alarms(company, f"Oakhurst Bakeries said it has bought a small flour mill. {sentence}") == []

    @pytest.mark.parametrize(
        "sentence",
        [
            "We will close the plant at Tarnbridge before the end of winter.",
            "We will cut 340 jobs at the plant before the end of winter.",
        ],
    )
    def test_one_with_a_name_or_a_figure_is(self, sentence):
        company = index(f"{DEAL} {sentence}", *map(filler, range(50)))
        assert len(alarms(company, f"Oakhurst Bakeries said it has bought a small flour mill. {sentence}")) == 1

    def test_the_letter_above_a_stock_close_is(self):
        letter = f"{RECALL} If you have any questions, please do not hesitate to contact me."
        [match] = alarms(index(letter), among_other_text(letter))
        assert RECALL.rstrip(".") in quoted(match, among_other_text(letter), letter)[0][0]

    def test_a_long_run_of_clauses_is_a_copy_though_public_text_has_some_of_its_phrases(self):
        words = texts.CLAUSES.split()
        phrases = [Document(n, "", " ".join(words[start : start + 8])) for n, start in enumerate(range(30, 150, 45))]
        [match] = alarms(index(texts.CLAUSES, public=phrases), among_other_text(texts.CLAUSES))
        assert (match.verbatim, round(match.exposure)) == (1, 1)
        assert alarms(index(texts.CLAUSES, public=[Document(9, "", texts.CLAUSES)]), texts.CLAUSES) == []


def test_a_copy_of_a_sheet_that_is_mostly_zeros_is_found():
    rng = random.Random(1)
    rows = [",".join([f"u{rng.randrange(10**6)}", *rng.choices("0000001", k=20)]) for _ in range(400)]
    sheet = index("\n".join(rows[:300]))
    assert len(alarms(sheet, "\n".join(rows[200:300]))) == 1
    assert not alarms(sheet, "\n".join(rows[300:]))


def test_one_matcher_keeps_profiles_apart_and_survives_pickling():
    matcher = pickle.loads(pickle.dumps(Matcher([index(DEAL), index(), index(GARDENING, RECALL), index(RECALL)])))
    found = matcher.match(Page(RECALL))
    assert {number: matches[0].document for number, matches in found.items()} == {2: "document-1", 3: "document-0"}


@pytest.mark.parametrize("text", ["", "the", "glass " * 5000, "the board has agreed to buy " * 500])
def test_empty_and_repetitive_text_is_no_leak(text):
    assert alarms(index(MEMO, text), text) == []
