import io
import json
from zipfile import ZipFile

from crawler import browser
from crawler.fetch import FetchResult, Outcome
from monitor.findings import inbox, review
from tests.monitor.web.client import notice, soup


def test_a_confirmed_finding_keeps_a_screenshot_unless_the_visit_fails(analyst, monkeypatch):
    row = inbox.inbox(analyst.store, [1], inbox.EVERYTHING)[0]
    shown = browser.Rendering(page=FetchResult(row.url, row.url, Outcome.OK), screenshot=b"the picture")
    renderings = iter([browser.Rendering("the site's robots.txt forbids it"), shown])
    monkeypatch.setattr(browser, "is_installed", lambda: True)
    monkeypatch.setattr(browser.Renderer, "render", lambda *_, **options: next(renderings))
    home = f"/findings/{row.id}"
    assert "Take a screenshot" not in analyst.get(home).text
    assert "Confirm the finding first" in notice(analyst.submit(f"{home}/screenshots", page=home))
    review.confirm(analyst.store, [1], [row.id], "analyst")

    assert "robots.txt forbids it" in notice(analyst.submit(f"{home}/screenshots", page=home))
    [link] = soup(analyst.submit(f"{home}/screenshots", page=home)).select(f'a[href^="{home}/screenshots/"]')
    assert analyst.get(link["href"]).content == b"the picture"
    assert analyst.get(link["href"].replace(home, f"/findings/{row.id % 2 + 1}")).status_code == 404
    with ZipFile(io.BytesIO(analyst.get(f"{home}/bundle").content)) as bundle:
        [taken] = json.loads(bundle.read("manifest.json"))["screenshots"]
        assert (bundle.read(taken["file"]), taken["url"]) == (b"the picture", row.url)
        assert taken["file"] in bundle.read("SHA256SUMS").decode()
