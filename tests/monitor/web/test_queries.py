"""The page of a profile's queries."""

from monitor.profiles.queries.status import query_status
from tests.monitor.web.client import soup


def test_the_rule_is_approved_apart_from_a_name_and_every_word_stays_in_sight(analyst):
    analyst.submit("/profiles/1/queries/revoke", sources="searxng")
    analyst.submit("/profiles/1/queries/names", name="Nordlys Line")
    analyst.submit("/profiles/1/queries/approve-rule", sources="searxng")
    status, page = query_status(analyst.store, 1), soup(analyst.get("/profiles/1/queries?every_word=1"))
    assert (status.waiting, status.sources[0].rule) == (1, True)
    waiting, every = ({word.text for word in chips.select("button")} for chips in page.select("ul.chips"))
    assert {"Nordlys", "leaked"} <= waiting < every
    assert "would" in every - waiting
    analyst.submit("/profiles/1/queries/names/remove", name="Nordlys Line")
    assert query_status(analyst.store, 1).waiting == 0


def test_a_querys_status_is_in_no_column_that_a_phone_hides(analyst):
    row = soup(analyst.get("/profiles/1/queries")).select_one("tr[id^=query-]")
    assert any("Sent" in cell.text for cell in row.select("td:not(.minor)"))


def test_each_word_list_can_be_read(analyst):
    assert "obwohl" in analyst.read("/profiles/1/queries/word-list?language=de")
    assert analyst.get("/profiles/1/queries/word-list?language=xx").status_code == 404
