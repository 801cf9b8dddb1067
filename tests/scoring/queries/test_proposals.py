"""Queries find a document's passages."""

from datetime import UTC, datetime
from itertools import pairwise

import pytest

from scoring.inputs import Document, Profile, Term, Tripwire
from scoring.queries.coverage import coverage
from scoring.queries.proposals import QueryMode, propose
from tests.scoring.queries.asking import MODES, holds, parts, proposed, sent, wordy
from tests.support.prose import PAPER

LANGUAGES = {
    "german": "Der Vorstand hat gestern beschlossen, dass die Fabrik im kommenden Jahr geschlossen werden soll, weil "
    "sich die Lage seit dem Sommer nicht verbessert hat. Die Mitarbeiter wissen davon bisher nichts und sollen erst "
    "nach der Sitzung informiert werden, wenn auch die Banken ihre Zustimmung gegeben haben.",
    "french": "Le conseil a décidé hier que l'usine serait fermée l'année prochaine, parce que la situation ne s'est "
    "pas améliorée depuis l'été. Les salariés ne savent encore rien et ne seront informés qu'après la réunion.",
    "russian": "Совет вчера решил, что завод будет закрыт в следующем году, потому что положение с лета не стало "
    "лучше. Работники об этом пока ничего не знают, и им скажут только после встречи с банками.",
    "chinese": "董事会昨天决定明年关闭这家工厂，因为从夏天以来情况没有好转。员工们对此还不知道，我们将在与银行开会之后"
    "再通知他们，并且希望这个消息在那之前不要传出去。",
    "japanese": "取締役会は昨日、来年この工場を閉鎖することを決めました。夏から状況が良くなっていないからです。"
    "従業員はまだ何も知らず、銀行との会議の後で発表することになっています。その内容については、まだ検討しているところです。",
    "thai": "คณะกรรมการตัดสินใจเมื่อวานนี้ว่าจะปิดโรงงานในปีหน้า เพราะสถานการณ์ไม่ดีขึ้นตั้งแต่ฤดูร้อน "
    "พนักงานยังไม่รู้เรื่องนี้และจะได้รับแจ้งหลังการประชุมกับธนาคาร",
    "swahili, which has no word list": "Bodi iliamua jana kwamba kiwanda kitafungwa mwaka ujao kwa sababu hali "
    "haijawa nzuri tangu msimu wa joto. Wafanyakazi bado hawajui jambo hili na wataambiwa baada ya mkutano na benki.",
}


@pytest.mark.parametrize("mode", MODES)
def test_nearly_every_excerpt_of_fifty_words_holds_a_whole_query(mode):
    queries, words = proposed(PAPER, mode), PAPER.split()
    excerpts = [" ".join(words[first : first + 50]) for first in range(len(words) - 50)]
    assert sum(any(holds(excerpt, query) for query in queries) for excerpt in excerpts) >= 0.9 * len(excerpts)


@pytest.mark.parametrize("mode", MODES)
def test_a_query_is_made_of_the_passage_that_it_names(mode):
    queries = proposed(PAPER, mode)
    assert [query.rank for query in queries] == list(range(len(queries)))
    assert all(holds(PAPER[query.start : query.end], query) for query in queries[1:])  # the first may span all
    assert all(query.needs_quotes == ('"' in query.text) and query.document_id == 7 for query in queries)
    assert coverage(len(PAPER), [(query.start, query.end) for query in queries]).share == 1


@pytest.mark.parametrize("mode", MODES)
def test_a_long_document_gets_thirty_spread_evenly(mode):
    text = wordy(6000)
    queries = proposed(text, mode)
    assert len(queries) == 30
    for first_few, widest_gap in ((queries, 0.1), (queries[:8], 0.35)):
        starts = sorted([0, len(text), *(query.start for query in first_few)])
        assert max(later - earlier for earlier, later in pairwise(starts)) < widest_gap * len(text)


def test_full_coverage_leaves_no_passage_out():
    text = wordy(6000)
    queries = proposed(text, full_coverage=True)
    assert coverage(len(text), [(query.start, query.end) for query in queries]).share > 0.99


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("length", [300, 3000])
def test_an_edit_leaves_most_queries_as_they_were(mode, length):
    text = wordy(length)
    before = {query.text for query in proposed(text, mode)}
    after = {query.text for query in proposed("A new opening line was added by the lawyers. " + text, mode)}
    assert len(before & after) >= 0.8 * len(before)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("language", LANGUAGES)
def test_any_language_gets_queries_from_its_own_text(language, mode):
    text = LANGUAGES[language]
    queries = proposed(text, mode)
    if mode == QueryMode.DISCREET and language.startswith(("thai", "swahili")):
        assert queries == []  # they have no list of neutral words
    else:
        assert any(query.needs_quotes == (mode == QueryMode.DISCREET) for query in queries)
    letters = "".join(filter(str.isalpha, text.lower()))
    assert all("".join(filter(str.isalpha, part.lower())) in letters for query in queries for part in parts(query))


def test_a_text_with_its_neutral_words_far_apart_gets_one_query_for_a_whole_copy():
    runs = ("although they had", "without any of", "whether there were")
    text = "".join(f"{'kiln glaze shipment ' * 20}{run} " for run in runs)
    [query] = proposed(text)
    assert parts(query) == sorted(runs)
    assert coverage(len(text), [(query.start, query.end)]).share < 0.1


def test_a_document_in_capitals_gets_queries():
    assert len(proposed(PAPER.upper())) >= 4


@pytest.mark.parametrize("mode", MODES)
def test_no_query_is_spent_on_public_text_until_it_is_released(mode):
    released = PAPER.split("\n\n")[2]

    def spent(**public):
        return [query for query in proposed(PAPER, mode, **public) if holds(released, query)]

    assert not spent(public=[Document(1, "press", released)])
    assert not spent(exclusions=[Document(1, "reviewed", released)])
    assert spent(public=[Document(1, "press", released, datetime(2999, 1, 1, tzinfo=UTC))])


@pytest.mark.parametrize("text", ["", " \n", "Hello", "of the", "12 34 56 78", "\u200b", "a-b-c", "的"])
@pytest.mark.parametrize("mode", MODES)
def test_a_document_without_a_passage_gets_none(text, mode):
    assert proposed(text, mode) == []


def test_only_and_mode_none_limit_what_is_proposed():
    profile = Profile(1, "p", [Term("kiln")], documents=[Document(1, "a", PAPER), Document(2, "b", wordy(100))])
    everything = propose(profile, QueryMode.DISCREET)
    assert {query.document_id for query in everything} == {None, 1, 2}
    assert propose(profile, QueryMode.DISCREET, only=[2]) == [query for query in everything if query.document_id == 2]
    assert propose(profile, QueryMode.NONE) == []


def term_queries(*terms, **more):
    return [query.text for query in propose(Profile(1, "p", terms, **more), QueryMode.DISCREET)]


def test_each_typed_term_and_alias_is_asked_for_with_the_heaviest_others():
    queries = term_queries(Term("yield"), Term("solid electrolyte", 3, ("ceramic separator",)), Term("anode", 2))
    assert queries[0] == '"solid electrolyte" anode'
    assert {'"ceramic separator" anode', 'yield "solid electrolyte"'} <= set(queries)


def test_terms_that_must_not_be_sent_are_not():
    unsent = [
        Term("kiln", proposed=True),
        Term("Lantern", aliases=("Torch",), never_send=True),
        Term("lanterns abroad"),
        Term("Q3 loss"),
        Term("mq@tarnwick.example"),
        Term("Nightjar budget"),
    ]
    assert term_queries(*unsent, Term("glaze"), tripwires=[Tripwire(("Project Nightjar",))]) == ["glaze"]


def test_a_term_cannot_become_a_search_operator():
    queries = propose(Profile(1, "p", [Term('!g "kiln'), Term("-glaze"), Term("OR")]), QueryMode.DISCREET)
    assert {part for query in queries for part in parts(query)} == {"g kiln", "glaze", "OR"}
    assert all(" OR" not in query.text for query in queries)
    assert sent(queries) == {"g", "kiln", "glaze", "or"}
