"""Takes a picture of a confirmed finding's page, as a visitor sees it, for the evidence bundle."""

from collections.abc import Collection

from sqlalchemy import select

from crawler import browser
from crawler.fetch import Fetcher, FetcherError
from crawler.policy import ProxyError
from monitor.errors import NotFoundError, SeepageError
from monitor.findings import inbox
from monitor.findings.states import CONFIRMED_STATES
from monitor.outbound.config import policy
from monitor.outbound.rendering import render_on_record
from monitor.output.downloads import Download
from monitor.store.database import Store
from monitor.store.locks import exclusive
from monitor.store.tables.findings import Evidence, Screenshot
from monitor.store.tables.pages import Page, PageVersion

SHOWN_TYPES = ("text/html", "text/plain")  # a browser shows them, and a listing would only name them


def take_screenshot(store: Store, visible: Collection[int], finding_id: int) -> Screenshot:
    """Visits the page, or for a file the one that shows or lists it. Earlier pictures stay. Raises SeepageError."""
    with store.read() as session:
        [finding] = inbox.visible_findings(session, visible, [finding_id])
        page = session.get_one(Page, finding.page_id)
        headers = session.get_one(PageVersion, session.get_one(Evidence, finding_id).version_id).headers
    if finding.state not in CONFIRMED_STATES:
        raise SeepageError("Confirm the finding first: a screenshot is one more visit that the site can notice.")
    if finding.removed_at:
        raise SeepageError("The leak is gone from the page, so a screenshot would not show it.")
    is_shown = headers.get("content-type", "").lower().startswith(SHOWN_TYPES)
    rules, url = policy(store.settings), page.url if is_shown else page.found_on or page.url
    if not browser.is_installed():
        raise SeepageError("A screenshot needs the browser extra and Chromium. `seepage doctor` says how to get them.")
    try:
        with Fetcher(rules) as fetcher, browser.Renderer(fetcher, rules) as renderer:
            rendering = render_on_record(store, renderer, url, finding.profile_id, screenshot=True)
    except (ProxyError, FetcherError) as error:
        raise SeepageError(str(error)) from None
    if not rendering.page:
        raise SeepageError(f"No screenshot was taken: {rendering.failure}.")
    with exclusive(store) as session:
        inbox.visible_findings(session, visible, [finding_id])  # it may have been deleted meanwhile
        session.add(taken := Screenshot(finding_id=finding_id, url=rendering.page.final_url, png=rendering.screenshot))
    return taken


def stored_screenshot(store: Store, visible: Collection[int], finding_id: int, screenshot_id: int) -> Download:
    with store.read() as session:
        inbox.visible_findings(session, visible, [finding_id])
        png = session.scalar(select(Screenshot.png).filter_by(id=screenshot_id, finding_id=finding_id))
    if png is None:
        raise NotFoundError(f"Finding {finding_id} has no such screenshot.")
    return Download(f"screenshot-{finding_id}-{screenshot_id}.png", "image/png", png)
