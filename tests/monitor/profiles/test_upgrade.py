"""The default queries of release 1.0.0, which tell their documents' subjects, go nowhere new."""

import lzma
import sqlite3
from contextlib import closing

import pytest

from monitor.profiles.queries import approvals, editing
from monitor.profiles.queries.gaps import gaps
from monitor.profiles.queries.proposals import propose_queries
from monitor.profiles.seals import import_seal, replace_seal
from monitor.settings import load_settings
from monitor.store.database import Store
from scoring.inputs import Document, Profile
from scoring.queries.proposals import QueryMode, propose
from scoring.queries.wordlist import is_neutral
from scoring.sealing.file import dump
from scoring.sealing.seal import SealedProfile
from tests.make_home import HOMES
from tests.support.prose import PAPER

MERGER = 1


@pytest.fixture
def upgraded(tmp_path, monkeypatch):
    """Opens the home of 1.0.0 after these statements, by default one that leaves only the merger's first query sent."""

    def upgraded(*statements):
        (home := tmp_path / "home").mkdir()
        (home / "seepage.key").write_bytes((HOMES / "1.0.0/seepage.key").read_bytes())
        (home / "seepage.db").write_bytes(lzma.decompress((HOMES / "1.0.0/seepage.db.xz").read_bytes()))
        unsent = "UPDATE approvals SET last_sent_at = NULL WHERE query_id > (SELECT min(id) FROM queries)"
        with closing(sqlite3.connect(home / "seepage.db", isolation_level=None)) as database:
            for statement in (unsent, *statements):
                database.execute(statement)
        monkeypatch.setenv("SEEPAGE_SOURCES", "searxng,ddgs")
        opened.append(Store(load_settings()))
        return opened[0]

    opened = []
    yield upgraded
    opened[0].close()


def telling(store, profile_id=MERGER):
    listed = editing.list_queries(store, profile_id)
    return [query.approved_for for query in listed if query.document and not is_neutral(query.text)]


def test_unsent_ones_are_withdrawn_and_the_owner_is_told_until_the_rule_is_approved(upgraded):
    store = upgraded()
    propose_queries(store, MERGER)
    [gap] = gaps(store, [MERGER])
    assert (telling(store), "withdrawn" in gap.message, "Approve the rule" in gap.remedy) == (
        [("searxng",)],
        True,
        True,
    )
    assert approvals.approve(store, MERGER, ["ddgs"])["ddgs"] > 0
    assert telling(store) == [("searxng",)]
    approvals.approve(store, MERGER)
    assert telling(store) == gaps(store, [MERGER]) == []
    assert all(query.approved_for for query in editing.list_queries(store, 2))  # those of terms stay


def test_the_owner_is_told_too_if_all_had_been_sent_and_so_go_on(upgraded):
    store = upgraded("UPDATE approvals SET last_sent_at = '2027-01-01 02:00:00'")
    propose_queries(store, MERGER)
    [gap] = gaps(store, [MERGER])
    assert ("still being sent" in gap.message, "Approve the rule" in gap.remedy) == (True, True)
    approvals.approve(store, MERGER)
    assert telling(store) == gaps(store, [MERGER]) == []


def test_a_thorough_profile_keeps_its_queries(upgraded):
    assert len(telling(upgraded("UPDATE profiles SET query_mode = 'THOROUGH'"))) > 1


def test_those_of_a_stored_sealed_profile_are_withdrawn_too(upgraded):
    sealed = ("UPDATE documents SET format = 'sealed'", "UPDATE queries SET typed = true")
    assert telling(upgraded(*sealed)) == [("searxng",)]


def test_a_file_that_1_0_0_sealed_brings_none_unless_it_is_thorough(store):
    def file(mode, keep=lambda query: True):
        return dump(SealedProfile.of(profile, list(filter(keep, propose(profile, mode)))))

    profile = Profile(0, "Sealed", documents=[Document(1, "document 1", PAPER)])
    profile_id = import_seal(store, file(QueryMode.THOROUGH, lambda query: query.needs_quotes))
    approvals.approve(store, profile_id)
    assert telling(store, profile_id) == []
    assert "seal it again" in gaps(store, [profile_id])[0].remedy
    replace_seal(store, profile_id, file(QueryMode.DISCREET))
    assert gaps(store, [profile_id]) == []  # the rule covers the new file's queries
    replace_seal(store, profile_id, file(QueryMode.THOROUGH))
    assert set(telling(store, profile_id)) == {()}
