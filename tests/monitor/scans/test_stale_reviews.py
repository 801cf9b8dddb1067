"""Reviews by two people, and by one who has not seen the last scan."""

import pytest

from monitor.errors import ConflictError, SeepageError
from monitor.findings import review
from monitor.findings.actions import Scope
from monitor.findings.undoing import undo
from monitor.profiles.documents import list_documents
from monitor.store.tables.profiles import DocumentKind
from tests.support.databases import only_sqlite
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, page

TWO_DOCUMENTS = {"price.txt": PRICE, "closures.txt": CLOSURES}


def publish(site, path, *paragraphs):
    return site.page(path, page("Pack", *paragraphs), indexed=MEMO)


@pytest.fixture
def three(harness):
    """The store, what is visible, and the ids of three findings on one site."""
    harness.profile()
    urls = [publish(harness.site, f"/{n}", text) for n, text in enumerate([PRICE, CLOSURES, FINANCING])]
    harness.scan()
    return harness.store, harness.visible, [harness.view(url).row.id for url in urls]


def states(harness, ids):
    by_id = {row.id: row.state for row in harness.findings()}
    return [by_id[finding_id] for finding_id in ids]


def as_shown(harness, **more):
    return Scope(max(row.leak_change for row in harness.findings()), **more)


def public_texts(harness):
    return [one.text for one in list_documents(harness.store, 1, DocumentKind.EXCLUSION)]


def test_a_bulk_dismissal_leaves_a_colleagues_confirmation(harness, three):
    store, visible, ids = three
    stale = as_shown(harness)
    review.confirm(store, visible, ids[:1], "bea")
    review.add_note(store, visible, ids[1:2], "bea", "A note changes no state")
    with pytest.raises(ConflictError, match="confirmed by bea"):
        review.dismiss(store, visible, ids[:1], "ann", "Noise", scope=stale)
    for scope in (stale, Scope()):  # a script that does not say what it has seen gets the same care
        outcome = review.dismiss(store, visible, ids, "ann", "Noise", scope=scope)
        assert (outcome.left, states(harness, ids)) == ({ids[0]: "confirmed by bea"}, ["confirmed", *["dismissed"] * 2])
    review.dismiss(store, visible, ids, "ann", "Having seen it", scope=as_shown(harness))
    assert states(harness, ids) == ["dismissed"] * 3


@pytest.mark.both_databases
def test_undo_takes_back_only_ones_own_action_and_only_once(harness, three):
    store, visible, ids = three
    review.add_note(store, visible, ids, "ann", "Looking")
    dismissal = review.dismiss(store, visible, ids, "ann", "Noise").action_id
    review.confirm(store, visible, ids[:1], "bea")
    review.add_note(store, visible, ids[1:2], "bea", "Hm")
    with pytest.raises(SeepageError, match="your own"):
        undo(store, visible, [], "cy", dismissal)
    with pytest.raises(ConflictError, match="confirmed by bea"):
        undo(store, visible, ids[:1], "ann")

    assert undo(store, visible, [], "ann", dismissal).left == {ids[0]: "confirmed by bea"}
    assert states(harness, ids) == ["confirmed", "open", "open"]
    with pytest.raises(ConflictError):
        undo(store, visible, [], "ann", dismissal)
    notes = [event for row in harness.findings() for event in harness.view(row.url).history if event.kind == "note"]
    assert [event.undone for event in notes] == [False] * 4


@only_sqlite
def test_ignoring_counts_all_that_it_sets_aside_and_a_colleagues_undo_does_not_end_it(harness, three):
    store, visible, ids = three
    review.confirm(store, visible, ids[:1], "bea")
    assert review.ignore_sites(store, visible, ids[1:2], "ann").count == "2 findings"
    review.ignore_sites(store, visible, ids[:1], "bea")
    undo(store, visible, ids[:1], "bea")
    assert (states(harness, ids), len(review.ignored_sites(store, visible))) == (["confirmed", "ignored", "ignored"], 1)
    assert undo(store, visible, ids[1:2], "ann").count == "2 findings"
    assert review.ignored_sites(store, visible) == []


@only_sqlite
def test_a_stale_dismissal_does_not_cover_what_a_scan_has_found_since(harness):
    harness.profile()
    first, grown = publish(harness.site, "/a", PRICE), publish(harness.site, "/b", CLOSURES)
    harness.scan()
    stale, ids = as_shown(harness, copies=True), [row.id for row in harness.findings()]
    copy = publish(harness.site, "/c", PRICE)
    publish(harness.site, "/b", CLOSURES, FINANCING)
    harness.scan()
    outcome = review.dismiss(harness.store, harness.visible, ids, "ann", "Known", scope=stale)
    assert (harness.found(states=["dismissed"]), harness.found(states=["open"])) == ([first], [grown, copy])
    assert sorted(outcome.left.values()) == ["first found", "the page leaks more"]


@pytest.mark.parametrize("now_shown", [(CLOSURES, PRICE), (CLOSURES,)])
@only_sqlite
def test_the_passage_declared_public_is_the_one_that_was_shown(harness, now_shown):
    harness.profile(documents=TWO_DOCUMENTS)
    url = publish(harness.site, "/a", PRICE)
    harness.scan()
    [shown] = harness.view(url).excerpts
    publish(harness.site, "/a", *now_shown)
    harness.scan()
    review.declare_public(harness.store, harness.visible, harness.view(url).row.id, "ann", shown.number)
    assert [("41 euros" in text, "Aarhus" in text) for text in public_texts(harness)] == [(True, False)]
    assert harness.view(url).row.state == "open"


@only_sqlite
def test_a_passage_that_has_grown_since_it_was_shown_is_not_declared_public(harness):
    harness.profile()
    url = publish(harness.site, "/a", PRICE)
    harness.scan()
    publish(harness.site, "/a", PRICE, CLOSURES)
    harness.scan()
    with pytest.raises(ConflictError, match="replaced passage 1"):
        review.declare_public(harness.store, harness.visible, harness.view(url).row.id, "ann", 1)
    assert public_texts(harness) == []


@only_sqlite
def test_the_command_line_is_as_careful(harness, three, seepage):
    store, visible, ids = three
    seen = seepage("findings").err.split("change ")[1].split(",")[0]
    review.confirm(store, visible, ids[:1], "bea")
    assert seepage("review", "dismiss", ids[0], "--reason", "Noise", "--seen", seen).status == 2
    swept = seepage("review", "dismiss", *ids, "--reason", "Noise")
    assert (swept.status, "Dismissed 2 findings. 1 other" in swept.out, "by bea" in swept.out) == (3, True, True)
    assert "your own" in seepage("review", "undo", ids[0]).err
    assert seepage("review", "undo", *ids).status == 0
    assert "Set aside 2 findings" in seepage("review", "ignore-site", ids[1]).out
