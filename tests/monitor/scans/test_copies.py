from monitor.findings import inbox, review
from monitor.findings.actions import Scope
from monitor.profiles.terms import parse_tripwire
from tests.support.databases import only_sqlite
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, TRIPWIRE, page

RUMOUR = f"A former engineer says that {TRIPWIRE} is two years late and badly over its budget."


def publish(site, path, *paragraphs):
    return site.page(path, page(f"Post {path}", *paragraphs), indexed=MEMO)


def leaks(harness):
    """Returns the paths of each leak's pages."""
    by_leak = {}
    for row in harness.findings():
        by_leak.setdefault(row.leak_id, []).append(row.url.rpartition("/")[2])
    return sorted(map(sorted, by_leak.values()))


def test_the_inbox_lists_a_leak_once_and_one_action_reviews_its_copies(harness):
    harness.profile()
    first = publish(harness.web.site(), "/first", PRICE)
    harness.scan()
    for number in range(3):
        publish(harness.site, f"/{number}", f"Repost {number}.", PRICE)
    other = publish(harness.site, "/other", FINANCING)
    harness.scan()
    harness.act(review.dismiss, first, "An authorised copy")

    wanted = inbox.FindingFilter(["open"], by_leak=True)
    rows = {row.copies: row for row in inbox.inbox(harness.store, harness.visible, wanted)}
    assert (rows[0].url, rows[3].copies_in_state, rows[3].leak_first_site) == (other, 2, harness.view(first).row.site)
    assert inbox.counts(harness.store, harness.visible, wanted)["open"] == 2
    outcome = review.confirm(harness.store, harness.visible, [rows[3].id], "ann", scope=Scope(copies=True))
    assert (outcome.count, harness.found(states=["open", "dismissed"])) == ("3 findings", sorted([first, other]))


@only_sqlite
def test_a_page_that_leaks_something_else_too_hides_among_no_copies(harness):
    harness.profile(documents={"price.txt": PRICE, "loan.txt": FINANCING}, tripwires=[parse_tripwire(TRIPWIRE)])
    for path, more in {"a": "", "b": "Seen today.", "c": "Wow.", "loan": FINANCING, "name": RUMOUR}.items():
        publish(harness.site, f"/{path}", PRICE, more)
    harness.scan()
    assert leaks(harness) == [["a", "b", "c"], ["loan"], ["name"]]

    founder = next(row for row in harness.findings() if row.copies and row.id == row.leak_id).url.rpartition("/")[2]
    publish(harness.site, f"/{founder}", PRICE, FINANCING)
    harness.scan()
    assert leaks(harness) == sorted([sorted({"a", "b", "c"} - {founder}), [founder, "loan"], ["name"]])


@only_sqlite
def test_one_paragraph_with_a_tripwire_is_one_leak_on_any_page(harness):
    harness.profile(documents={"closures.txt": CLOSURES}, tripwires=[parse_tripwire(TRIPWIRE)])
    publish(harness.site, "/a", "From the morning paper.", RUMOUR)
    publish(harness.site, "/b", RUMOUR.upper(), "Share this post!")
    publish(harness.site, "/c", f"Nobody at the works would say what {TRIPWIRE} is, or who is paying for it.")
    harness.scan()
    assert leaks(harness) == [["a", "b"], ["c"]]
