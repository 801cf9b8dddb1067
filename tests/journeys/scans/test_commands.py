"""Scans through the command line."""

from tests.support.databases import only_sqlite
from tests.support.files import needs_ocr, pdf, png, xlsx, zip_of
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, page
from tests.support.warc import warc

pytestmark = only_sqlite


def register(seepage, tmp_path, *options):
    (tmp_path / "memo.txt").write_text(MEMO, encoding="utf-8")
    assert seepage("profile", "add", "merger", "--documents", tmp_path / "memo.txt", *options).status == 0


@needs_ocr
def test_one_scan_finds_a_leak_in_each_place_that_leaks_land(harness, seepage, tmp_path):
    site, blog, news = harness.site, harness.web.site(), harness.web.site()
    hit = site.page("/thread", page("Rumour", PRICE[:150]) + '<a href="/pack.pdf">the pack</a>', indexed=MEMO)
    linked = site.page("/pack.pdf", pdf("Cover", FINANCING), indexed=False)
    workbook = xlsx({"Notes": [[sentence] for sentence in CLOSURES.split(". ")]})
    zipped = site.page("/dump.zip", zip_of({"plans.xlsx": workbook}), indexed=MEMO)
    screenshot = site.page("/shot.png", png(PRICE), indexed=MEMO)
    watched = blog.page("/post", page("Post", FINANCING), indexed=False)
    item = f"<item><guid>1</guid><description>{PRICE}</description></item>"
    feed = news.page("/feed.xml", f"<rss version='2.0'><channel>{item}</channel></rss>", indexed=False)
    archived = f"{site.url}/long-gone"
    (tmp_path / "crawl.warc").write_bytes(warc({archived: page("Old", PRICE)}))
    register(seepage, tmp_path, "--approve-queries")
    seepage("watch", "add", "site", blog.page("/", '<p>Posts</p><a href="/post">one</a>', indexed=False))
    seepage("watch", "add", "feed", feed)
    seepage("watch", "add", "archive", tmp_path / "crawl.warc")

    scan = seepage("scan")

    records = seepage("findings", "--json").records
    assert (scan.status, "complete" in scan.out) == (1, True)
    assert {one["page"].partition("?")[0] for one in records} == {
        hit,
        linked,
        zipped,
        screenshot,
        watched,
        feed,
        archived,
    }
    assert {(one["verdict"], one["matches"][0]["document"]) for one in records} == {("copied", "memo.txt")}
    assert "page 2" in harness.view(linked).excerpts[0].page.where
    assert "plans.xlsx" in harness.view(zipped).excerpts[0].page.where


def test_from_an_unwatched_profile_to_a_dismissed_finding(harness, seepage, tmp_path):
    assert seepage("scan").status == 2
    register(seepage, tmp_path)
    unwatched = seepage("scan")
    assert (unwatched.status, "Nothing watches" in unwatched.err, harness.web.log) == (3, True, [])

    seepage("watch", "add", "site", url := harness.site.page("/", page("Pack", PRICE)))
    assert seepage("scan").status == 1
    assert url in seepage("findings", "--document", "memo.txt", "--site", harness.site.host).out
    assert "41 euros a share" in seepage("findings", 1).out
    assert url in seepage("ledger").out
    assert [one["state"] for one in seepage("scans", "--json").records] == ["complete", "partial"]

    assert seepage("review", "dismiss", 1, "--reason", "Published").status == 0
    assert (seepage("findings", "--json").records, seepage("scan").status) == ([], 0)
    assert "Published" in seepage("findings", 1).out
    assert seepage("watch", "remove", 1).status == 0
    for mistake in (["findings", 9], ["findings", "--state", "shut"], ["watch", "remove", 1], ["worker"]):
        refusal = seepage(*mistake)
        assert (refusal.status, "fault of its own" in refusal.err) == (2, False)
