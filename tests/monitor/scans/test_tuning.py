"""Tuning predicts what a scan then does."""

import pytest

from monitor.findings import review
from monitor.findings.history import describe
from monitor.outbound.watches import add_watch
from monitor.profiles.term_input import parse_term
from monitor.profiles.tuning import completed, load_tuning, page_urls, save_measure
from scoring.terms.hyperbolic import HyperbolicMeasure
from tests.support.databases import only_sqlite
from tests.support.scene import TERMS, page, publish_blog

ABOUT = "The solid electrolyte from the pilot line grows a dendrite, and cell yield falls after sintering. "


def move_line(harness, line):
    """Saves a new alarm line and scans. Checks the prediction against the inbox, and returns it."""
    store, measure = harness.store, HyperbolicMeasure.with_line(line, 1.5)
    tuning = completed(store, 1, load_tuning(store, 1), measure)
    preview, before = tuning.preview(measure), set(harness.found(states=["open"]))
    predicted = [
        set(page_urls(store, [one.page_id for one in way]).values()) for way in (preview.entering, preview.leaving)
    ]
    save_measure(store, 1, tuning, measure)
    pending = load_tuning(store, 1).preview(measure)
    assert (pending.complete, pending.entering, pending.leaving) == (True, preview.entering, preview.leaving)
    harness.scan()
    after = set(harness.found(states=["open"]))
    assert predicted == [after - before, before - after]
    return predicted


@pytest.fixture
def blog(harness):
    harness.profile(documents={}, terms=list(map(parse_term, TERMS)))
    add_watch(harness.store, "site", publish_blog(harness.web), 1)
    for path, text in {"marked": f"STRICTLY CONFIDENTIAL\n\n{ABOUT}", "plain": f"Notes. {ABOUT}"}.items():
        harness.site.page(f"/{path}", page("Notes", *text.split("\n\n")))
    harness.scan()


@pytest.mark.both_databases
def test_the_prediction_holds_after_new_terms_reviews_and_an_ignored_site(harness, blog):
    harness.add(1, {}, terms=[parse_term("speaker=6"), parse_term("opinions=6")])
    tuning = load_tuning(harness.store, 1)
    assert not tuning.preview(tuning.measure).complete
    assert all(move_line(harness, 0.7))
    tuning = load_tuning(harness.store, 1)
    assert ({one.review for one in tuning.pages.values()} - {None}, tuning.suggestion()) == ({"open", "cleared"}, None)

    on_blog = [row.url for row in harness.findings(states=["open"]) if not row.url.startswith(harness.site.url)]
    harness.act(review.dismiss, on_blog[0], "Chatter")
    harness.act(review.confirm, on_blog[1])
    assert load_tuning(harness.store, 1).suggestion()
    _, left = move_line(harness, 0.05)
    assert left
    assert [url.rpartition("/")[2] for url in harness.found(states=["open"])] == ["marked"]

    harness.act(review.ignore_sites, harness.found(states=["open"])[0])
    entered, _ = move_line(harness, 1.1)
    assert entered > left - set(harness.found(states=["ignored"]))
    assert describe(harness.view(on_blog[2]).history[-1]) == "Judged anew, though the page shows what it did"


@only_sqlite
def test_the_prediction_holds_for_a_line_beyond_the_pages_that_scans_measure(harness):
    harness.profile()
    faint = harness.site.page("/", page("Shipping", "Halden Freight has two depots by the sea."), indexed=False)
    moved = harness.site.redirect("/moved", faint)
    for url in (faint, moved):  # two addresses of one page make one finding
        add_watch(harness.store, "site", url, 0)
    harness.scan()
    assert not load_tuning(harness.store, 1).pages
    assert move_line(harness, 1.35) == [{faint}, set()]
