import pytest
from sqlalchemy import update

from monitor import clock
from monitor.errors import NotFoundError, SeepageError
from monitor.findings import inbox, review
from monitor.findings.takedown import draft_notice
from monitor.store.tables.findings import Finding
from tests.support.scene import TRIPWIRE

BOTH = {1, 2}


def confirmed(store, ending):
    row = next(row for row in inbox.inbox(store, BOTH) if row.url.endswith(ending))
    review.confirm(store, BOTH, [row.id], "ingrid")
    review.add_note(store, BOTH, [row.id], "ingrid", "Suspect the adviser")
    return row


def test_a_notice_quotes_the_page_and_nothing_of_ours(scanned_store):
    row = confirmed(scanned_store, "/t/2")
    text = draft_notice(scanned_store, BOTH, row.id).text
    assert row.url in text
    assert "reached the competition authority" in text
    ours = ("board-paper", "Halden merger", "ingrid", "the adviser", "we would close", "After completion", "%")
    assert [secret for secret in ours if secret in text] == []


def test_a_notice_does_not_point_to_a_tripwire(scanned_store):
    text = draft_notice(scanned_store, BOTH, confirmed(scanned_store, "/24").id).text
    assert not any(word in text for word in (TRIPWIRE, "ripwire", "“"))


def test_there_is_no_notice_for_what_is_unconfirmed_hidden_or_gone(scanned_store):
    with pytest.raises(SeepageError, match="Confirm the finding first"):
        draft_notice(scanned_store, BOTH, 1)
    row = confirmed(scanned_store, "/p/1")
    with pytest.raises(NotFoundError):
        draft_notice(scanned_store, {2}, row.id)
    with scanned_store.write() as session:
        session.execute(update(Finding).values(removed_at=clock.now()))
    with pytest.raises(SeepageError, match="gone from the page"):
        draft_notice(scanned_store, BOTH, row.id)


def test_the_command_prints_or_saves_it(scanned_store, seepage, tmp_path):
    row = confirmed(scanned_store, "/p/1")
    printed = seepage("takedown", row.id).out
    assert seepage("takedown", row.id, "-o", tmp_path).status == 0
    assert printed.strip() == (tmp_path / f"takedown-{row.id}.txt").read_text("utf-8").strip()
    assert printed.startswith("Subject: Request to remove")
