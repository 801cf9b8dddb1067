import pickle
from datetime import UTC, datetime, timedelta

import pytest

from scoring.comparison import compare
from scoring.decision import verdict
from scoring.inputs import Document, Page, Profile
from scoring.matching.matcher import IndexedDocuments, Matcher
from scoring.matching.translation.similarity import Stretch
from scoring.multilingual.model import MultilingualModel
from scoring.numeric.packing import pack, unpack
from scoring.results import MatchKind, Verdict
from tests.scoring.matching import translated
from tests.scoring.matching.texts import GARDENING, MEMO
from tests.scoring.matching.translated import GARDEN_DE, PAPER, PLAN, PLAN_IN
from tests.support.models import multilingual

RELEASE = datetime(2026, 3, 1, tzinfo=UTC)


def index(*documents, **more):
    listed = [Document(number, f"document-{number}", text) for number, text in enumerate(documents)]
    return IndexedDocuments.build(Profile(1, "profile", documents=listed, **more), multilingual())


def alarms(indexed, text, **page):
    return verdict.alarms(Matcher([indexed], None, multilingual()).match(Page(text, **page)).get(0, []))


def pairs(match, page, document):
    return [(page[p.page_start : p.page_end], document[p.document_start : p.document_end]) for p in match.passages]


@pytest.mark.parametrize("language", PLAN_IN)
@pytest.mark.parametrize("bulk", [False, True])
def test_three_sentences_in_any_script_are_found_amid_another_language(language, bulk):
    page = f"{GARDENING}\n\n{PLAN_IN[language]}\n\n{GARDENING}"
    [match] = alarms(index(MEMO, PAPER), page, bulk=bulk)
    assert (match.document, match.kind, match.verdict) == ("document-1", MatchKind.TRANSLATION, Verdict.REWORDED)
    on_page, in_document = zip(*pairs(match, page, PAPER), strict=True)
    assert list(in_document) == PLAN
    assert "".join("".join(on_page).split()) == "".join(PLAN_IN[language].split())


@pytest.mark.parametrize(("document", "page"), [("zh", "en"), ("de", "ko"), ("ar", "uk"), ("th", "it")])
def test_any_direction(document, page):
    [match] = alarms(index(GARDENING, PLAN_IN[document]), (PLAN_IN | {"en": PAPER})[page])
    assert (match.document, match.kind) == ("document-1", MatchKind.TRANSLATION)


def test_sentences_that_the_translator_joined_are_one_pair():
    page = PLAN_IN["de"].replace("schließen. Etwa", "schließen, etwa")
    [match] = alarms(index(PAPER), page)
    assert [source for _, source in pairs(match, page, PAPER)] == [f"{PLAN[0]} {PLAN[1]}", PLAN[2]]


def test_a_document_may_mix_languages():
    [match] = alarms(index(f"{MEMO}\n\n{PLAN_IN['de']}"), " ".join(PLAN))
    assert match.kind == MatchKind.TRANSLATION


@pytest.mark.parametrize(
    "page", [GARDEN_DE, translated.INDEPENDENT_REPORT_DE, translated.RIVAL_DE, f"{GARDEN_DE} {PLAN_IN['de'][:86]}"]
)
def test_another_text_on_the_subject_or_a_single_sentence_is_no_translation(page):
    assert not alarms(index(PAPER), page)


def test_a_page_in_the_documents_language_never_loads_the_model():
    model = MultilingualModel(multilingual().folder / "missing")
    matches = Matcher([index(PAPER)], None, model).match(Page(f"{GARDENING}\n\n{PAPER}"))[0]
    assert [match.kind for match in matches] == [MatchKind.WORDING]


def test_a_rewording_is_no_translation_though_other_languages_are_registered():
    kinds = {match.kind for match in alarms(index(PAPER, GARDEN_DE), translated.PRESS_RELEASE)}
    assert MatchKind.TRANSLATION not in kinds


def test_a_quotation_that_breaks_off_makes_no_translation_of_what_follows_it():
    quoted = PAPER[: PAPER.index(" year.")]
    next_line = (
        "Viele Arbeitnehmer in der Region machen sich in diesem Jahr große Sorgen um ihre Stellen und um die Zukunft."
    )
    page = f"{GARDEN_DE}\n\n{quoted}\n{next_line} {GARDEN_DE}"
    [match] = alarms(index(PAPER), page)
    assert (match.verdict, pairs(match, page, PAPER)) == (Verdict.COPIED, [(quoted, quoted)])


@pytest.mark.parametrize("name", translated.STANDARD)
def test_standard_wording_is_no_evidence_in_either_direction(name):
    english, other = translated.STANDARD[name]
    assert not alarms(index(f"{PAPER}\n\n{english}"), other)
    assert not alarms(index(f"{GARDEN_DE}\n\n{other}"), english)
    [match] = alarms(index(f"{PAPER}\n\n{english}"), f"{other}\n\n{PLAN_IN['de']}")
    assert len(match.passages) == len(PLAN)


def test_a_contract_is_found_by_its_parties():
    english, german = (" ".join(each) for each in zip(translated.PARTIES, translated.STANDARD["clauses"], strict=True))
    assert alarms(index(english), german)
    assert not alarms(index(english), german.replace("Quillon Power", "Brandolf").replace("Tessarak", "Ulmeda"))


@pytest.mark.parametrize("draft", [PAPER, translated.PRESS_RELEASE], ids=["the same", "worded otherwise"])
@pytest.mark.parametrize("language", ["en", "de", "it"])
def test_public_text_in_translation_is_no_leak_from_its_release_on(draft, language):
    indexed = index(draft, public=[Document(9, "release", PLAN_IN.get(language, " ".join(PLAN)), RELEASE)])
    assert alarms(indexed, PLAN_IN["de"], first_seen=RELEASE - timedelta(days=1))
    assert not alarms(indexed, PLAN_IN["de"], first_seen=RELEASE + timedelta(days=1))


def test_each_profile_is_told_of_its_own_documents_after_storing_and_pickling():
    without = IndexedDocuments.build(Profile(2, "unindexed", documents=[Document(5, "paper", PAPER)]))
    stored = [unpack(IndexedDocuments, pack(one)) for one in (index(MEMO), without, index(GARDENING, PAPER))]
    found = pickle.loads(pickle.dumps(Matcher(stored, None, multilingual()))).match(Page(PLAN_IN["pl"]))
    assert {number: [match.document for match in own] for number, own in found.items()} == {2: ["document-1"]}


@pytest.mark.parametrize("page", ["", "…", "\ud800 der die das und ist nicht " * 40, "。" * 500, "中" * 3000])
def test_odd_pages_and_documents_are_clear(page):
    assert not alarms(index(PAPER, ""), page)
    assert not alarms(index(page), PLAN_IN["de"])


def test_compare_gives_the_pairs():
    found = compare(PLAN_IN["uk"], PAPER, None, multilingual())
    assert (found.verdict, found.kind, len(found.passages)) == (Verdict.REWORDED, MatchKind.TRANSLATION, 3)
    assert 0.4 < found.exposure < 0.6


@pytest.mark.parametrize("text", ["1.5 million", "1,5 Millionen", "1 500 000", "1.500.000", "١٫٥", "150万", "１５０万"])
def test_a_figure_is_the_same_however_it_is_written(text):
    assert Stretch(text, []).figures == {"15"}
