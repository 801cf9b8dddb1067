"""Reviewing through the pages' own forms, from tabs that stay open."""

import pytest
from sqlalchemy import update

from monitor.accounts import users
from monitor.findings import inbox
from monitor.store.tables.findings import Finding
from tests.monitor.web.client import Client, Form, notice, soup, titles, words
from tests.monitor.web.test_findings import PASTE, REWORDING, change, row_of
from tests.support.scene import HOSTILE_TITLE


@pytest.fixture
def colleague(analyst):
    return Client(analyst.store).signed_in(users.add(analyst.store, "bea"))


def ids_of(client, *wanted):
    return [row_of(client.store, title).id for title in wanted]


def test_a_stale_bulk_dismissal_and_its_undo_leave_a_colleagues_confirmation(analyst, colleague):
    paste, rewording, gossip = ids_of(analyst, PASTE, REWORDING, HOSTILE_TITLE)
    stale = Form(analyst, "/", "/findings/dismiss")
    Form(colleague, "/", "/findings/confirm").send(ids=paste)
    dismissed = stale.send(ids=[paste, rewording, gossip], reason="Not our text")
    assert "Dismissed 2 findings" in notice(dismissed)
    assert f"Finding {paste}: confirmed by bea" in notice(dismissed)

    Form(colleague, f"/findings/{gossip}", "/findings/reopen").send()
    Form(colleague, f"/findings/{gossip}", "/findings/confirm").send()
    assert "Undone, for 1 finding" in notice(Form(analyst, dismissed, "/findings/undo").send())
    assert set(titles(analyst.get("/?state=confirmed"))) == {PASTE, HOSTILE_TITLE}
    assert "Undo your last action" not in analyst.read(f"/findings/{paste}")


def test_a_leak_is_one_row_and_is_reviewed_with_its_copies(analyst):
    first, *others = sorted(ids_of(analyst, PASTE, REWORDING, HOSTILE_TITLE))
    change(analyst.store, update(Finding).where(Finding.id.in_(others)).values(leak_id=first))
    listed = analyst.get("/?profile=1")
    assert (len(titles(listed)), "On 3 pages First seen on" in words(listed)) == (1, True)
    assert "Added a note to 3 findings" in notice(Form(analyst, listed, "/findings/note").send(ids=first, note="Hm"))
    alone = Form(analyst, f"/?leak={first}", "/findings/dismiss").send(ids=first, reason="An authorised copy")
    assert "Dismissed 1 finding" in notice(alone)
    assert "Confirmed 2 findings" in notice(Form(analyst, f"/findings/{others[0]}", "/findings/confirm").send())


def test_ignoring_a_site_says_how_many_findings_it_set_aside(analyst):
    site = inbox.inbox(analyst.store, [2])[0].site_digest
    on_blog = inbox.inbox(analyst.store, [2], inbox.FindingFilter(site_digest=site))
    reply = Form(analyst, "/", "/findings/ignore").send(ids=on_blog[0].id)
    assert len(on_blog) > 1
    assert f"Set aside {len(on_blog)} findings" in notice(reply)


@pytest.mark.parametrize("query", ["", "?order=newest&profile=1"])
def test_stepping_goes_on_from_a_finding_that_was_just_reviewed(analyst, query):
    first, second, third, *_ = (link["href"] for link in soup(analyst.get(f"/{query}")).select("[data-row] .title"))
    reviewed = soup(Form(analyst, second, "/findings/confirm").send())
    for key, expected in (("j", third), ("k", first)):
        assert analyst.get(reviewed.select_one(f"[data-key={key}]")["href"]).url.raw_path.decode() == expected


def test_choosing_another_profile_drops_the_document_and_no_filter_is_hidden(analyst):
    filters = Form(analyst, "/?profile=1&document=1", "/findings/filter")
    assert filters.send(verdict="copied").url.params["document"] == "1"
    for profile in ("2", ""):
        assert "document" not in filters.send(profile=profile).url.params
    assert Form(analyst, "/?document=1", "/findings/filter").fields["document"] == ["1"]


def test_a_confirmed_finding_offers_its_takedown_notice(analyst):
    home = f"/findings/{row_of(analyst.store, PASTE).id}"
    assert "Takedown notice" not in analyst.read(home)
    assert "Confirm the finding first" in notice(analyst.get(f"{home}/takedown"))
    link = soup(Form(analyst, home, "/findings/confirm").send()).select_one("[href$=takedown]")["href"]
    assert "The board is asked" in analyst.read(link)
    assert analyst.get(f"{link}?download=1").text.startswith("Subject:")
