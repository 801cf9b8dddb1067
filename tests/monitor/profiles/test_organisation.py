"""The organisation's public names."""

import pytest

from monitor.errors import NotFoundError, SeepageError
from monitor.profiles.catalogue import change_profile, create_profile
from monitor.profiles.organisation import add_names, list_names, remove_name, unsendable_names
from monitor.profiles.queries.approvals import approve
from monitor.profiles.queries.editing import disclosed, list_queries, strike_words
from monitor.profiles.registration import refresh
from monitor.profiles.term_input import TermInput
from monitor.profiles.terms import set_terms
from monitor.store.tables.profiles import QueryMode


def test_a_name_is_kept_once_however_it_is_written(store):
    profile_id = create_profile(store, "Board").id
    add_names(store, profile_id, ["“Tarnwick  Kilns”", "https://www.Tarnwick.example/about"])
    add_names(store, profile_id, ["TARNWICK KILNS", "3K"])
    assert list_names(store, profile_id) == ["Tarnwick Kilns", "tarnwick.example", "3K"]
    remove_name(store, profile_id, "tarnwick kilns")
    assert list_names(store, profile_id) == ["tarnwick.example", "3K"]
    with pytest.raises(NotFoundError):
        remove_name(store, profile_id, "Tarnwick Kilns")


@pytest.mark.parametrize("name", ["", '" "', "x" * 101, "a\0b"])
def test_a_bad_name_is_refused_with_those_beside_it(store, name):
    profile_id = create_profile(store, "Board").id
    with pytest.raises(SeepageError, match="needs a letter"):
        add_names(store, profile_id, ["Tarnwick", name])
    assert list_names(store, profile_id) == []


def test_a_name_waits_for_approval_and_obeys_strikes_never_send_words_and_the_mode(store, profile_id):
    def named():
        return {query.text: query.approved_for for query in list_queries(store, profile_id) if query.organisation}

    approve(store, profile_id)
    add_names(store, profile_id, ["Tarnwick Kilns", "Glazeworks", "Brindlow"])
    assert named() == {'"Tarnwick Kilns"': (), '"Glazeworks"': (), '"Brindlow"': ()}
    assert {"Tarnwick", "leaked"} <= {each.word for each in disclosed(store, profile_id, waiting=True).beyond_rule}
    approve(store, profile_id)
    strike_words(store, profile_id, ["kiln", "leak"])
    set_terms(store, profile_id, [TermInput("glazeworks", never_send=True)])
    assert named() == {'"Brindlow"': ("ddgs",)}
    assert unsendable_names(store, profile_id) == ["Tarnwick Kilns", "Glazeworks"]
    assert "leaked" not in disclosed(store, profile_id).narrowings
    change_profile(store, profile_id, query_mode=QueryMode.NONE)
    refresh(store, profile_id)
    assert named() == {}


def test_names_are_added_shown_and_removed_on_the_command_line(seepage, profile_id):
    seepage("profile", "add", "board", "--organisation", "Tarnwick", "--organisation", "tarnwick.example")
    assert "who is asking" in seepage("queries", "approve", "board", "--yes").out
    seepage("profile", "remove", "board", "--organisation", "tarnwick")
    [shown] = seepage("profile", "show", "board", "--json").records
    assert (shown["organisation"], shown["rule_approved_for"]) == (["tarnwick.example"], ["ddgs"])
