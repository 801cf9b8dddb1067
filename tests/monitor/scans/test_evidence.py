"""What a finding, its history and its bundle say as the page and the profile change."""

import io
import json
from zipfile import ZipFile

from monitor.findings import review
from monitor.findings.bundles import bundle
from monitor.findings.history import describe
from monitor.findings.undoing import undo
from tests.support.databases import only_sqlite
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, page


def publish(site, path, *paragraphs):
    return site.page(path, page("Pack", *paragraphs), indexed=MEMO)


def bundled(harness, url, **options):
    """Returns the text that each passage of the bundle points to, and its summary."""
    with ZipFile(io.BytesIO(bundle(harness.store, harness.visible, harness.view(url).row.id, **options).data)) as files:
        passages = json.loads(files.read("manifest.json"))["passages"]
        texts = [files.read(f"{one['version']}/text.txt").decode()[one["start"] : one["end"]] for one in passages]
        return texts, files.read("summary.html").decode()


def test_a_passage_that_the_page_drops_stays_with_the_finding_and_its_bundle(harness):
    harness.configure(keep_megabytes=0)
    harness.profile()
    url = publish(harness.site, "/a", PRICE, CLOSURES)
    harness.scan()
    harness.act(review.confirm, url)
    for advertisement in ("Buy a boat.", "Buy a car."):
        publish(harness.site, "/a", PRICE, advertisement)
        harness.scan()
    [earlier] = harness.view(url).earlier
    assert "Aarhus" in earlier.excerpts[0].page.text
    assert ["Aarhus" in text for text in bundled(harness, url)[0]] == [False, True]
    assert "Aarhus" in bundled(harness, url, include_documents=True)[1]

    publish(harness.site, "/a", PRICE, CLOSURES)
    harness.scan()
    assert harness.view(url).earlier == []


@only_sqlite
def test_a_bundle_calls_no_passage_confidential_that_was_declared_public_through_any_finding(harness):
    harness.profile(documents={"price.txt": PRICE, "closures.txt": CLOSURES})
    both, price = publish(harness.site, "/a", PRICE, CLOSURES), publish(harness.site, "/b", PRICE)
    other = publish(harness.site, "/c", "Look:", PRICE)
    harness.scan()
    for url in (both, other):
        harness.act(review.confirm, url)
    review.declare_public(harness.store, harness.visible, harness.view(price).row.id, "analyst", 1)
    for _ in ("before a scan", "after one"):
        assert ["Aarhus" in text for text in bundled(harness, both)[0]] == [True]
        texts, summary = bundled(harness, other)
        assert (texts, "confidential" in summary, "declared public" in summary) == ([], False, True)
        harness.scan()
    harness.act(undo, price)
    assert len(bundled(harness, both)[0]) == 2


@only_sqlite
def test_the_history_says_how_the_page_changed(harness):
    profile_id = harness.profile(documents={"price.txt": PRICE, "closures.txt": CLOSURES})
    for paragraphs in ([PRICE], [PRICE, CLOSURES], [CLOSURES], [PRICE, FINANCING], [PRICE, FINANCING, "An advert."]):
        url = publish(harness.site, "/a", *paragraphs)
        harness.scan()
    harness.add(profile_id, {"loan.txt": FINANCING})
    harness.scan()
    assert list(map(describe, harness.view(url).history)) == [
        "First found",
        "The page leaks more",
        "The page leaks less",
        "The page leaks other passages in place of some",
        "Judged anew, though the page shows what it did",
    ]
