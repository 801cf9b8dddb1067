from datetime import timedelta

from monitor.outbound.watches import add_watch
from monitor.ranking import listing, placing
from monitor.store.tables.pages import PageScores
from tests.monitor.scans.test_ranking import FAR, NEAR
from tests.support.databases import only_sqlite
from tests.support.watched import Feed


@only_sqlite
def test_polls_rank_their_near_misses_and_keep_only_so_many(harness, service, monkeypatch):
    monkeypatch.setattr(placing, "BEST_KEPT", 1)
    monkeypatch.setattr(placing, "NEAREST_KEPT", 0)
    harness.profile()
    add_watch(harness.store, "feed", (feed := Feed(harness.web.site())).url, interval=timedelta(minutes=5))
    for number in range(2):
        feed.post(f"{NEAR} That was on day {number}.")
    service.poll()
    ranked = listing.overview(harness.store, 1)
    assert (ranked.near_misses, harness.count(PageScores)) == (1, 1)
    feed.post(FAR)
    service.poll(minutes=5)
    assert listing.overview(harness.store, 1) == ranked
