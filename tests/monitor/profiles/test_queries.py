from datetime import timedelta

import pytest

from monitor import clock
from monitor.errors import SeepageError
from monitor.profiles import catalogue, documents, terms
from monitor.profiles.queries import approvals, editing
from monitor.profiles.queries.proposals import propose_queries
from monitor.profiles.queries.status import covered_share, query_status
from monitor.profiles.registration import ProfileAdditions, refresh, register
from monitor.profiles.term_input import TermInput
from monitor.searching import rotation
from monitor.store.tables.profiles import DocumentKind, QueryMode
from monitor.store.tables.queries import Query
from scoring.inputs import Tripwire
from tests.monitor.profiles.texts import GARDEN, MERGER
from tests.support.databases import database  # noqa: F401
from tests.support.prose import PAPER


def due(store, source="ddgs", limit=None, before=None):
    with store.read() as session:
        by_profile = rotation.due_ids(session, source, before or clock.now())
        return [session.get_one(Query, query_id) for ids in by_profile.values() for query_id in ids][:limit]


def due_texts(store):
    return {query.text for query in due(store)}


def waiting_texts(store, profile_id):
    return {query.text for query in editing.list_queries(store, profile_id, waiting=True)}


def send(store, sent):
    with store.write() as session:
        for query in sent:
            rotation.mark_sent(session, "ddgs", [query])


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


@pytest.mark.both_databases
def test_a_newly_enabled_source_gets_nothing_until_approved(store, profile_id):
    approvals.approve(store, profile_id)
    with pytest.raises(SeepageError, match="not enabled"):
        approvals.approve(store, profile_id, ["brave"])
    store.settings.sources = ("ddgs", "brave")
    assert due(store, "brave") == []
    assert [source.waiting for source in query_status(store, profile_id).sources] == [0, len(due(store))]


def test_quoted_phrases_are_not_spent_on_a_source_that_ignores_quotes(store, profile_id, monkeypatch):
    deaf = approvals.SourceInfo("ddgs", "someone", "", (), honours_quotes=False)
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


@pytest.mark.both_databases
def test_the_rule_covers_new_and_changed_documents_and_nothing_else(store, profile_id, folder):
    assert approvals.approve(store, profile_id, up_to=0)["ddgs"] > 4
    approved = due_texts(store)
    (folder / "merger.txt").write_text(f"{MERGER} {GARDEN}")
    (folder / "paper.txt").write_text(PAPER)
    additions = ProfileAdditions(documents=[folder], organisation=["Tarnwick"], terms=[TermInput("as such")])
    register(store, profile_id, additions)
    editing.add_query(store, profile_id, "harbour talks")
    editing.add_query(store, profile_id, '"not as yet"')
    approvals.approve(store, profile_id, up_to=0)
    assert waiting_texts(store, profile_id) == {'"Tarnwick"', '"as such"', "harbour talks"}
    assert {query.text for query in editing.list_queries(store, profile_id) if query.document} <= due_texts(store)
    assert '"not as yet"' in due_texts(store) - approved


@pytest.mark.parametrize(
    "end_rule",
    [
        lambda store, profile_id: approvals.revoke(store, profile_id, ["ddgs"]),
        lambda store, profile_id: catalogue.change_profile(store, profile_id, query_mode=QueryMode.THOROUGH),
    ],
    ids=["revoked", "mode changed"],
)
@pytest.mark.both_databases
def test_a_new_document_waits_once_the_rule_has_ended(store, profile_id, end_rule):
    approvals.approve(store, profile_id)
    end_rule(store, profile_id)
    catalogue.change_profile(store, profile_id, query_mode=QueryMode.DISCREET)
    register(store, profile_id, ProfileAdditions(uploaded_documents=[("paper.txt", PAPER.encode())]))
    assert due(store) == []


def test_approving_some_queries_approves_no_rule(store, profile_id):
    first = editing.list_queries(store, profile_id)[0]
    approvals.approve(store, profile_id, query_ids=[first.id])
    register(store, profile_id, ProfileAdditions(uploaded_documents=[("paper.txt", PAPER.encode())]))
    assert due_texts(store) == {first.text}


@pytest.mark.parametrize(
    "take_back", [editing.remove_queries, lambda *own: approvals.revoke(*own[:2], query_ids=own[2])]
)
def test_a_query_that_was_taken_back_is_not_sent_for_another_document(store, take_back):
    profile_id = catalogue.create_profile(store, "twins").id
    twins = [("a", MERGER.encode()), ("b", f"{MERGER}\n".encode())]
    register(store, profile_id, ProfileAdditions(uploaded_documents=twins))
    approvals.approve(store, profile_id)
    first = editing.list_queries(store, profile_id)[0]
    take_back(store, profile_id, [first.id])
    assert first.text not in due_texts(store)
    register(store, profile_id, ProfileAdditions(uploaded_documents=[("c", f"{MERGER}\n\n".encode())]))
    assert first.text not in due_texts(store)


@pytest.mark.parametrize("change", ["remove", "postpone"])
@pytest.mark.both_databases
def test_a_passage_gets_its_queries_back_once_it_is_no_longer_public(store, change):
    profile_id = catalogue.create_profile(store, "Board").id
    texts = {"uploaded_documents": [("paper", PAPER.encode())], "uploaded_public": [("press", PAPER.encode())]}
    register(store, profile_id, ProfileAdditions(**texts))
    assert editing.list_queries(store, profile_id) == []
    [press] = documents.list_documents(store, profile_id, DocumentKind.PUBLIC)
    if change == "remove":
        documents.remove_documents(store, profile_id, [press.id])
    else:
        documents.set_release(store, profile_id, press.id, clock.now() + timedelta(days=9))
    refresh(store, profile_id)
    assert len(editing.list_queries(store, profile_id)) > 4


def test_restoring_a_struck_word_brings_its_queries_back(store, profile_id):
    before, word = waiting_texts(store, profile_id), telling_word(store, profile_id)
    editing.strike_words(store, profile_id, [word])
    refresh(store, profile_id)
    assert waiting_texts(store, profile_id) != before
    editing.restore_word(store, profile_id, word)
    refresh(store, profile_id)
    assert waiting_texts(store, profile_id) == before


def test_adding_a_document_proposes_for_that_one_alone(store, profile_id):
    totals = set()
    additions = ProfileAdditions(uploaded_documents=[("paper.txt", PAPER.encode())])
    register(store, profile_id, additions, lambda step, _, total: step == "Proposing queries" and totals.add(total))
    assert totals == {1}


@pytest.mark.parametrize(
    "forbid",
    [
        lambda store, profile_id, word: editing.strike_words(store, profile_id, [word.upper()]),
        lambda store, profile_id, word: terms.set_terms(store, profile_id, [TermInput(word, never_send=True)]),
        lambda store, profile_id, word: terms.add_tripwires(store, profile_id, [Tripwire((word,))]),
    ],
    ids=["struck", "never-send", "tripwire"],
)
@pytest.mark.both_databases
def test_forbidding_a_word_withdraws_approved_queries_at_once(store, profile_id, forbid):
    word = telling_word(store, profile_id)
    editing.add_query(store, profile_id, f"{word} news")
    approvals.approve(store, profile_id)
    listed = next(query for query in due(store) if word in query.text)
    forbid(store, profile_id, word)
    with store.read() as session:
        assert not approvals.may_send(session, [listed.id], "ddgs")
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


@pytest.mark.both_databases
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


@pytest.mark.both_databases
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
