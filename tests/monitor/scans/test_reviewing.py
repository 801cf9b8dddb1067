from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.formats import ExtractedText
from monitor import clock
from monitor.errors import NotFoundError, SeepageError
from monitor.findings import inbox, review, view
from monitor.findings.excerpts import Excerpt, quote, shows_more, still_shown
from monitor.findings.undoing import undo
from monitor.profiles import catalogue
from monitor.profiles.documents import list_documents
from monitor.profiles.terms import parse_tripwire
from monitor.reports.building import make_report
from monitor.reports.views import get_report
from monitor.store.tables.findings import Finding
from monitor.store.tables.profiles import Severity
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, TRIPWIRE, page


def publish(site, path, *paragraphs):
    return site.page(path, page("Pack", *paragraphs), indexed=MEMO)


def state(harness, url):
    return harness.view(url).row.state


@pytest.mark.both_databases
def test_a_dismissed_finding_stays_so_until_the_page_leaks_something_new(harness):
    harness.profile(tripwires=[parse_tripwire(TRIPWIRE)])
    url = publish(harness.site, "/leak", PRICE)
    harness.scan()
    for news in (CLOSURES, f"It is called {TRIPWIRE}."):
        harness.act(review.dismiss, url, "Known")
        publish(harness.site, "/leak", "A new header.", PRICE.replace("Bergen", "Oslo"))
        assert (harness.scan().flagged, state(harness, url)) == (0, "dismissed")
        publish(harness.site, "/leak", PRICE, news)
        assert (harness.scan().flagged, state(harness, url), harness.history(url)[-1]) == (1, "open", "changed")


def test_a_public_passage_raises_no_alarm_anywhere_until_that_is_undone(harness):
    harness.profile()
    first, second = publish(harness.site, "/a", PRICE), publish(harness.site, "/b", PRICE)
    other = publish(harness.site, "/c", PRICE, CLOSURES)
    harness.scan()
    review.declare_public(harness.store, harness.visible, harness.view(first).row.id, "analyst", 1)
    assert state(harness, first) == "dismissed"
    harness.scan()
    assert (harness.found(states=["open"]), harness.history(second)) == ([other], ["new", "cleared"])
    harness.act(undo, first)
    harness.scan()
    assert harness.found(states=["open"]) == [first, second, other]


@pytest.mark.both_databases
def test_an_ignored_site_covers_later_findings_and_undoing_it_restores_them(harness):
    harness.profile()
    first, confirmed = publish(harness.site, "/a", PRICE), publish(harness.site, "/b", CLOSURES)
    elsewhere = publish(harness.web.site(), "/a", PRICE)
    harness.scan()
    harness.act(review.confirm, confirmed)
    harness.act(review.ignore_sites, first)
    later = publish(harness.site, "/c", FINANCING)
    assert (harness.scan().new_findings, harness.found(states=["ignored"])) == (0, [first, later])
    harness.act(undo, first)
    assert harness.found(states=["open"]) == [first, later, elsewhere]
    assert review.ignored_sites(harness.store, harness.visible) == []


def test_actions_are_undone_one_by_one_and_the_cursor_tells_of_each(harness):
    harness.profile()
    url, other = publish(harness.site, "/a", PRICE), publish(harness.site, "/b", CLOSURES)
    harness.scan()
    rows = inbox.changes(harness.store, harness.visible)
    assert sorted(row.url for row in rows) == [url, other]
    assert inbox.changes(harness.store, harness.visible, rows[-1].change) == []
    harness.act(review.confirm, url)
    harness.act(review.dismiss, url, "Ours")
    harness.act(review.add_note, url, "Asked legal")
    assert [row.url for row in inbox.changes(harness.store, harness.visible, rows[-1].change)] == [url]
    for expected in ("dismissed", "confirmed", "open"):
        harness.act(undo, url)
        assert state(harness, url) == expected
    with pytest.raises(SeepageError, match="nothing to undo"):
        harness.act(undo, url)
    with pytest.raises(SeepageError, match="a reason"):
        harness.act(review.dismiss, url, " ")


@pytest.mark.both_databases
def test_the_inbox_filters_orders_and_groups_copies(harness):
    merger = harness.profile(documents={"memo.txt": f"{PRICE}\n\n{CLOSURES}"}, tripwires=[parse_tripwire(TRIPWIRE)])
    loans = harness.profile("loans", {"loan.txt": FINANCING})
    catalogue.change_profile(harness.store, loans, severity=Severity.LOW)
    half, loan = publish(harness.site, "/half", PRICE), publish(harness.site, "/loan", FINANCING)
    copy, rumour = publish(harness.web.site(), "/copy", "Mirror.", PRICE), publish(harness.site, "/rumour", TRIPWIRE)
    harness.scan()

    def ordered(order, **paging):
        return [row.url for row in inbox.inbox(harness.store, harness.visible, order=order, **paging)]

    assert (ordered("confidence")[0], ordered("exposure")[-1], ordered("severity")[-1]) == (loan, rumour, loan)
    assert ordered("confidence", offset=1, limit=2) == ordered("confidence")[1:3]
    assert harness.found(profile_id=loans) == [loan]
    assert harness.found(document_id=list_documents(harness.store, merger)[0].id) == [half, copy]
    assert harness.found(site_digest=inbox.site_digest(harness.store, copy)) == [copy]
    assert harness.found(verdicts=["suspected"]) == [rumour]
    assert (harness.found(since=clock.now()), len(harness.found(until=clock.now() + timedelta(1)))) == ([], 4)
    assert ([row.url for row in harness.view(half).copies], harness.view(loan).row.copies) == ([copy], 0)
    assert inbox.counts(harness.store, {merger})["open"] == 3
    assert inbox.open_by_profile(harness.store, {merger}) == {merger: 2}


@pytest.mark.both_databases
def test_a_leak_is_shown_by_its_surest_page_and_is_found_under_a_file_that_it_only_names(harness):
    harness.profile(documents={"memo.txt": MEMO, (name := "Project Nightjar term sheet.txt"): "Sixty days of talks."})
    for path in ("/a", "/b", "/c"):
        publish(harness.site, path, PRICE, f"See also {name}")
    harness.scan()
    with harness.store.write() as session:
        session.get_one(Finding, 1).score = 0.6
    [named] = (one.id for one in list_documents(harness.store, 1) if one.name == name)
    listed = inbox.inbox(harness.store, harness.visible, inbox.FindingFilter(document_id=named, by_leak=True))
    reported = get_report(harness.store, harness.visible, make_report(harness.store)).new
    assert [(row.id, row.copies) for row in (*listed, *reported)] == [(2, 2), (2, 2)]


def test_findings_of_other_profiles_can_be_neither_seen_nor_touched(harness):
    mine, _ = harness.profile(documents={"a.txt": PRICE}), harness.profile("theirs", {"b.txt": CLOSURES})
    urls = publish(harness.site, "/a", PRICE), publish(harness.site, "/b", CLOSURES)
    harness.scan()
    own, hidden = (harness.view(url) for url in urls)
    assert [row.url for row in inbox.inbox(harness.store, {mine}) + inbox.changes(harness.store, {mine})] == [
        urls[0]
    ] * 2
    for forbidden in (
        lambda: view.view(harness.store, {mine}, hidden.row.id),
        lambda: view.page_text(harness.store, {mine}, own.row.id, hidden.version.id),
        lambda: review.confirm(harness.store, {mine}, [own.row.id, hidden.row.id], "analyst"),
    ):
        with pytest.raises(NotFoundError):
            forbidden()
    assert harness.found(states=["confirmed"]) == []


def excerpt(text):
    return [Excerpt(quote(ExtractedText(text, "text"), 0, len(text)))]


@given(st.integers(0, 100), st.integers(20, 60), st.sampled_from([" ", "\n", ", "]))
def test_a_part_of_a_text_in_any_layout_is_no_news_but_the_whole_is(start, length, gap):
    part = gap.join(MEMO.upper().split()[start : start + length])
    assert not shows_more(excerpt(part), excerpt(MEMO))
    assert shows_more(excerpt(MEMO), excerpt(part))
    assert still_shown(excerpt(part), MEMO)
    assert not still_shown(excerpt(MEMO), part)
