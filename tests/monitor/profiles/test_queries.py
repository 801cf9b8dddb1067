from datetime import timedelta

import pytest

from monitor import clock
from monitor.errors import SeepageError
from monitor.profiles import catalogue, terms
from monitor.profiles.queries import approvals, editing
from monitor.profiles.queries.proposals import propose_queries
from monitor.profiles.queries.status import covered_share, query_status
from monitor.profiles.registration import ProfileAdditions, refresh, register
from monitor.profiles.term_input import TermInput
from monitor.store.tables.profiles import QueryMode
from scoring.inputs import Tripwire
from tests.monitor.profiles.texts import GARDEN, MERGER
from tests.support.databases import database  # noqa: F401


def due(store, source="ddgs", limit=None, **options):
    with store.read() as session:
        return approvals.due(session, source, limit, **options)


def due_texts(store):
    return {query.text for query in due(store)}


def send(store, sent):
    with store.write() as session:
        for query in sent:
            approvals.mark_sent(session, query, "ddgs")


def telling_word(store, profile_id):
    return editing.disclosed(store, profile_id).words[0].word


def test_nothing_is_due_until_it_is_approved(store, profile_id):
    assert due(store) == []
    assert (query_status(store, profile_id).unsearched, covered_share(store, profile_id, approved_only=True)) == (2, 0)
    approved = approvals.approve(store, profile_id)["ddgs"]
    assert len(due(store)) == approved == len(editing.list_queries(store, profile_id)) > 4
    assert query_status(store, profile_id).unsearched == 0
    assert covered_share(store, profile_id, approved_only=True) > 0.8
    assert approvals.revoke(store, profile_id) == approved
    assert due(store) == []


def test_a_newly_enabled_source_gets_nothing_until_approved(store, profile_id):
    approvals.approve(store, profile_id)
    with pytest.raises(SeepageError, match="not enabled"):
        approvals.approve(store, profile_id, ["brave"])
    store.settings.sources = ("ddgs", "brave")
    assert due(store, "brave") == []
    assert [source.waiting for source in query_status(store, profile_id).sources] == [0, len(due(store))]


def test_quoted_phrases_are_not_spent_on_a_source_that_ignores_quotes(store, profile_id, monkeypatch):
    deaf = approvals.SourceInfo("ddgs", "someone", "", honours_quotes=False)
    monkeypatch.setitem(approvals.QUERY_SOURCES, "ddgs", deaf)
    editing.add_query(store, profile_id, "ferry routes")
    approvals.approve(store, profile_id)
    assert due_texts(store) == {"ferry routes"}


def test_each_documents_best_goes_first_and_then_the_least_recently_sent(store, profile_id, monkeypatch):
    approvals.approve(store, profile_id)
    start = clock.now()
    first = due(store, limit=2)
    assert [query.rank for query in first] == [0, 0]
    send(store, first)
    monkeypatch.setattr(clock, "now", lambda: start + timedelta(days=1))
    rest = due(store, before=start)
    assert [query.rank for query in rest[:2]] == [1, 1]
    send(store, rest)
    assert due(store, before=start) == []
    assert [query.id for query in due(store, limit=2)] == [query.id for query in first]


def test_a_query_that_two_documents_share_is_sent_once(store):
    profile_id = catalogue.create_profile(store, "twins").id
    register(store, profile_id, ProfileAdditions(uploaded_documents=[("a", MERGER.encode()), ("b", MERGER.encode())]))
    approved, start = approvals.approve(store, profile_id)["ddgs"], clock.now()
    assert len(due(store)) == approved / 2
    send(store, due(store))
    assert due(store, before=start) == []


def test_a_changed_documents_new_queries_wait_again(store, profile_id, folder):
    approvals.approve(store, profile_id)
    approved = due_texts(store)
    (folder / "merger.txt").write_text(f"{MERGER} {GARDEN}")
    register(store, profile_id, ProfileAdditions(documents=[folder]))
    assert due_texts(store) <= approved
    assert {query.document for query in editing.list_queries(store, profile_id, waiting=True)} == {"merger.txt"}


@pytest.mark.parametrize(
    "forbid",
    [
        lambda store, profile_id, word: editing.strike_words(store, profile_id, [word.upper()]),
        lambda store, profile_id, word: terms.set_terms(store, profile_id, [TermInput(word, never_send=True)]),
        lambda store, profile_id, word: terms.add_tripwires(store, profile_id, [Tripwire((word,))]),
    ],
    ids=["struck", "never-send", "tripwire"],
)
def test_forbidding_a_word_withdraws_approved_queries_at_once(store, profile_id, forbid):
    word = telling_word(store, profile_id)
    editing.add_query(store, profile_id, f"{word} news")
    approvals.approve(store, profile_id)
    listed = next(query for query in due(store) if word in query.text)
    forbid(store, profile_id, word)
    with store.read() as session:
        assert not approvals.may_send(session, listed, "ddgs")
    refresh(store, profile_id)
    assert due(store)
    assert editing.list_queries(store, profile_id, word=word) == []
    with pytest.raises(SeepageError, match="never sent"):
        editing.add_query(store, profile_id, word)


def test_a_word_struck_while_queries_are_being_proposed_reaches_none(store, profile_id):
    word = telling_word(store, profile_id)
    catalogue.change_profile(store, profile_id, full_coverage=True)
    propose_queries(store, profile_id, lambda *_: editing.strike_words(store, profile_id, [word]))
    assert editing.list_queries(store, profile_id, word=word) == []


def test_edits_and_removals_survive_new_proposals(store, profile_id):
    approvals.approve(store, profile_id)
    edited, removed, *_ = editing.list_queries(store, profile_id)
    editing.edit_query(store, profile_id, edited.id, "harbour talks")
    editing.remove_queries(store, profile_id, [removed.id])
    assert not due_texts(store) & {edited.text, removed.text, "harbour talks"}
    catalogue.change_profile(store, profile_id, full_coverage=True)
    refresh(store, profile_id)
    approvals.approve(store, profile_id)
    assert due_texts(store) & {edited.text, removed.text, "harbour talks"} == {"harbour talks"}


def test_a_query_made_after_the_review_is_not_approved_with_it(store, profile_id):
    seen = editing.disclosed(store, profile_id, waiting=True)
    editing.add_query(store, profile_id, "harbour talks")
    assert approvals.approve(store, profile_id, up_to=seen.up_to) == {"ddgs": seen.queries}
    assert "harbour talks" not in due_texts(store)


@pytest.mark.parametrize("change", [{"paused": True}, {"query_mode": QueryMode.NONE}])
def test_a_profile_that_is_paused_or_silent_sends_nothing(store, profile_id, change):
    editing.add_query(store, profile_id, "harbour talks")
    approvals.approve(store, profile_id)
    catalogue.change_profile(store, profile_id, **change)
    assert due(store) == []


def test_choosing_discretion_stops_thorough_queries_at_once(store, profile_id):
    catalogue.change_profile(store, profile_id, query_mode=QueryMode.THOROUGH)
    refresh(store, profile_id)
    approvals.approve(store, profile_id)
    assert any(not query.quoted for query in due(store))
    catalogue.change_profile(store, profile_id, query_mode=QueryMode.DISCREET)
    assert due(store) == []


def test_one_pass_takes_as_many_days_as_the_budget_needs(store, profile_id):
    store.settings.query_budget = query_status(store, profile_id).queries - 1
    assert query_status(store, profile_id).sources[0].days == 2
    store.settings.result_pages = 3
    assert query_status(store, profile_id).sources[0].days > 3
    store.settings.query_budget = 0
    assert query_status(store, profile_id).sources[0].days is None
