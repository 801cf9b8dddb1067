import io
import json
from zipfile import ZipFile

import pytest
from sqlalchemy import update

from crawler import browser
from crawler.fetch import FetchResult, Outcome
from monitor.findings import inbox, review
from monitor.findings.screenshots import take_screenshot
from monitor.store.locks import exclusive
from monitor.store.tables.pages import Page, PageVersion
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


@pytest.mark.parametrize(("content_type", "is_shown"), [("text/html; charset=utf-8", True), ("application/zip", False)])
def test_a_listed_page_is_pictured_itself_and_a_file_by_its_listing(analyst, monkeypatch, content_type, is_shown):
    row = inbox.inbox(analyst.store, [1], inbox.EVERYTHING)[0]
    review.confirm(analyst.store, [1], [row.id], "analyst")
    with exclusive(analyst.store) as session:
        session.execute(update(Page).values(found_on=(listing := "http://127.0.0.1/files/")))
        session.execute(update(PageVersion).values(headers={"content-type": content_type}))

    def render(store, renderer, url, *_, **options):
        return browser.Rendering(page=FetchResult(url, url, Outcome.OK), screenshot=b"the picture")

    monkeypatch.setattr(browser, "is_installed", lambda: True)
    monkeypatch.setattr("monitor.findings.screenshots.render_on_record", render)
    assert take_screenshot(analyst.store, [1], row.id).url == (row.url if is_shown else listing)
