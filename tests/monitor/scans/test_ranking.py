import pytest

from monitor.errors import ConflictError
from monitor.findings import review
from monitor.findings.undoing import undo
from monitor.outbound.watches import add_watch
from monitor.profiles.term_input import parse_term
from monitor.ranking import listing, near_misses
from monitor.ranking.listing import RankBy
from tests.support.scene import MEMO, PRICE, page

NEAR = (
    "A refrigerated terminal is no warehouse, say the unions at Malmö. Traffic to Aarhus has doubled since spring, "
    "jobs are plentiful, and leases on new depots are dear. Halden Freight would not comment."
)
FAR = "The ferry leaves at nine, and the crossing is usually calm."


@pytest.fixture
def hits(harness):
    """A leak, a near miss and an innocent page that the searches return, and an innocent page on a watched site."""
    harness.profile()
    urls = [harness.site.page(f"/{n}", page("Post", text), indexed=MEMO) for n, text in enumerate([PRICE, NEAR, FAR])]
    add_watch(harness.store, "site", harness.web.site().page("/", page("Ferries", FAR), indexed=False), 0)
    harness.scan()
    return urls


def ranked(harness, by=RankBy.FUSION):
    return listing.ranked_pages(harness.store, 1, by)


def verdict_of(harness, url):
    return next(one.verdict for one in ranked(harness) if one.page == url)


@pytest.mark.both_databases
def test_hits_are_ranked_with_their_reasons_and_a_near_miss_made_a_finding_stays_one(harness, hits):
    leak, near, far = pages = ranked(harness)
    assert ([one.page for one in pages], [one.verdict for one in pages]) == (hits, ["copied", "clear", "clear"])
    for name in ("hyperbolic", "i2r", "coban"):
        assert near.detectors[name] > far.detectors[name] == 0, name
    assert (bool(near.in_context), bool(near.terms), near.finding, bool(leak.finding)) == (True, True, None, True)
    assert [one.page for one in listing.ranked_pages(harness.store, 1, near_misses=True)] == hits[1:]
    overview = listing.overview(harness.store, 1)
    assert (overview.pages, overview.near_misses, overview.outdated) == (3, 2, False)
    retrieved = {one.page for one in pages if one.retrieved}
    assert {step.url for step in overview.path if step.retrieved} == retrieved != set()

    subject = harness.store, harness.visible, 1, near_misses.page_id_of(harness.store, hits[1]), "analyst"
    finding_id, _ = near_misses.make_finding(*subject)
    assert near_misses.make_finding(*subject)[1].changed == []
    harness.add(1, {}, terms=[parse_term("shipyard")])
    harness.site.page("/2", page("Post", NEAR, FAR), indexed=MEMO)
    harness.scan()
    assert [one.detectors["coban"] > 0 for one in ranked(harness) if one.page == hits[2]] == [True]
    made = harness.view(hits[1])
    assert (made.row.id, made.row.verdict, made.row.state) == (finding_id, "suspected", "open")
    assert ("Aarhus" in made.excerpts[0].page.text, verdict_of(harness, hits[1])) == (True, "suspected")

    harness.act(undo, hits[1])
    assert (harness.view(hits[1]).row.cleared, verdict_of(harness, hits[1])) == (True, "clear")
    near_misses.make_finding(*subject)
    harness.act(review.dismiss, hits[1], "Only gossip")
    with pytest.raises(ConflictError, match="was dismissed"):
        near_misses.make_finding(*subject)
