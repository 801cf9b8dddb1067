"""All that a user sees in every page, export and endpoint, with and without a restricted profile."""

import json
import re
from contextlib import closing
from difflib import ndiff
from importlib import import_module
from io import BytesIO
from itertools import count
from pkgutil import iter_modules
from zipfile import ZipFile, is_zipfile

from fastapi.testclient import TestClient
from lxml import html
from sqlalchemy import delete

from monitor.accounts import access, credentials, users
from monitor.alerts.channels import add_channel
from monitor.alerts.delivery import deliver
from monitor.api import routes
from monitor.outbound.watches import add_watch
from monitor.reports.building import make_report
from monitor.searching.client import SMALL_BUDGET
from monitor.store.database import Store
from monitor.store.tables.scans import LedgerEntry
from monitor.web.app import PAGE_GROUPS
from tests.monitor.watches.conftest import NOON, add_profile
from tests.monitor.web.client import Client
from tests.support.databases import copy_empty_database
from tests.support.scene import CLOSURES, PRICE, page
from tests.support.watched import Feed
from tests.support.web import Reply

SECRET = (
    "The glaze cracks whenever the kiln is cooled too quickly, and it has been so for as long as any of us has known. "
    "Some of those who bought the blue teapots have been scalded, but none of them has yet been told about the others. "
    "There is no way in which we could recall all of them without the insurer hearing of it from a newspaper."
)
MORE_SECRET = (
    "Our chemist thinks that the cobalt from the new quarry is to blame, as it was not there before the trouble began. "
    "She would have had it tested if there had been any money for that, and she has said so to more than one of us. "
    "Until then the potters will go on with what they have, and the catalogue will be printed as it was last winter."
)
PAPER = f"{SECRET}\n\n{MORE_SECRET}"
QUERIES = {"export": ["?format=html", "?format=csv", "?format=json"], "scans": ["", "?watch=1", "?watch_id=1"]}


def publish(harness):
    """Publishes a leak of each profile by each route. The restricted one's pages link to files, some unreadable."""
    forum, files, feed = harness.web.site(), harness.web.site(), Feed(harness.web.site())
    links = "".join(
        f'<a href="{url}">file</a> '
        for url in (files.page("/pack.txt", MORE_SECRET, indexed=False), files.route("/locked.pdf", Reply(status=403)))
    )
    forum.page("/open", page("Post", CLOSURES), indexed=False)
    forum.page("/thread", page("Post", SECRET) + links, indexed=False)
    forum.page("/", '<p>Posts</p><a href="/open">1</a> <a href="/thread">2</a>', indexed=False)
    feed.post(link=feed.site.page("/post", page("Post", SECRET) + links, indexed=False))
    harness.site.page("/hit", page("Paste", PRICE))
    searched = harness.web.site()
    searched.page("/paste", page("Paste", MORE_SECRET))
    for number in range(3):
        searched.route(f"/members/{number}", Reply(status=403))
        searched.indexed[f"/members/{number}"] = PAPER
    return forum.url, feed.url


def live(harness, service, mail, watched, *, restricted):
    """Runs two days in a new home, and returns the outsider's account."""
    store, service.now = harness.store, NOON
    outsider, insider = users.add(store, "outsider", admin=True), users.add(store, "insider")
    add_profile(harness)
    add_channel(store, mail.url(), details=True, user_id=outsider.id)
    add_watch(store, "site", watched[0])
    add_watch(store, "feed", watched[1])
    if restricted:
        access.restrict(store, harness.profile("Teapots", {"paper.txt": PAPER}), [insider.id])
    service.poll()
    service.wait(minutes=1)
    harness.scan()
    service.report(harness.visible)
    assert service.poll()
    service.wait(minutes=1)
    harness.scan()
    make_report(store)
    deliver(store)
    with store.write() as session:  # how many a source needs depends on all its answers
        session.execute(delete(LedgerEntry).filter_by(purpose="control"))
    assert len(harness.findings()) >= (6 if restricted else 2)
    return outsider


def addresses():
    """Every address that answers GET, found by walking the routes, in each of its variants."""
    endpoints = [import_module(f"{routes.__name__}.{module.name}") for module in iter_modules(routes.__path__)]
    return [
        prefix + route.path + query
        for prefix, groups in (("", PAGE_GROUPS), ("/api", endpoints))
        for group in groups
        for route in group.router.routes
        if "GET" in route.methods
        for query in QUERIES.get(route.path.rpartition("/")[2], [""])
    ]


def all_seen(harness, mail, account):
    def get(address, number):
        return (api if address.startswith("/api") else browser).get(re.sub(r"{\w+}", str(number), address))

    def replies(address):
        # All profiles' findings and versions are numbered together, so these are reached by their URLs and links.
        if "version_id" in address:
            link = re.search(r"/findings/\d+/versions/\d+", browser.get(f"/findings/{findings[0]['id']}").text)[0]
            yield get(re.sub(r"/findings/{\w+}/versions/{\w+}", link, address), None)
            return
        if "finding_id" in address:
            yield from (get(address, row["id"]) for row in findings)
            return
        for number in count(1):
            yield (reply := get(address, number))
            if "{" not in address or reply.status_code != 200:
                return

    browser = Client(harness.store).signed_in(account)
    token = credentials.issue(harness.store, credentials.CredentialKind.TOKEN, account.id)
    api = TestClient(browser.app, headers={"Authorization": f"Bearer {token}"})
    with browser, api:
        findings = sorted(api.get("/api/findings").json()["items"], key=lambda row: row["url"])
        seen = {
            f"{address} {place}": f"{reply.status_code}\n{comparable(reply)}"
            for address in addresses()
            for place, reply in enumerate(replies(address))
        }
    seen["mail"] = "\n".join(sorted(map(comparable_text, mail.subjects + mail.texts)))
    mail.received.clear()
    return seen


def comparable(reply):
    """Returns a reply's lines, sorted, since a crawl has no fixed order."""
    kind, text = reply.headers.get("content-type", ""), reply.text
    if is_zipfile(BytesIO(reply.content)):
        with ZipFile(BytesIO(reply.content)) as bundle:
            text = "\n".join(bundle.namelist())
    elif "json" in kind:
        text = json.dumps(reply.json(), indent=0).replace(",\n", "\n")
    elif "html" in kind:
        text = "\n".join(filter(str.strip, html.fromstring(reply.content).xpath("//text() | //a/@href")))
    elif "csv" in kind:
        text = re.sub(r'"\d+"', "ID", text)
    return "\n".join(sorted(comparable_text(text).splitlines()))


def comparable_text(text):
    """Leaves out real times, and the ids that all profiles draw from one sequence."""
    text = re.sub(r"\d\d:\d\d(:\d\d(\.\d+)?)?", "TIME", text)
    text = re.sub(
        r'(?i)(findings?[ /-]|versions/|ranking/|"(id|finding|\w+_id|\w*change|next|cursor)": |before=)\d+',
        r"\1ID",
        text,
    )
    text = re.sub(r"\b[0-9a-f]{32}\b", "DIGEST", text)  # each home has its own key
    return re.sub(r'"(unchanged|flagged)": \w+', r"\1", text)  # the API gives null for these, as its manual says


def test_an_outsider_sees_the_same_with_and_without_a_restricted_profile(
    harness, service, mail, tmp_path, tmp_path_factory
):
    watched, views = publish(harness), []
    harness.configure(query_budget=SMALL_BUDGET - 1)  # so that control queries cost none of it
    harness.configure(obey_robots=False)  # the homes share a crawler, which would ask for robots.txt in the first only
    for restricted in (False, True):
        settings = harness.store.settings.model_copy(update={"home": tmp_path / "compared" / str(int(restricted))})
        copy_empty_database(settings, tmp_path_factory)
        with closing(Store(settings)) as harness.store, service.warm:
            service.store = harness.store
            views.append(all_seen(harness, mail, live(harness, service, mail, watched, restricted=restricted)))
    without, beside = views
    assert len(without) > 100 and sum(seen.startswith("200") for seen in without.values()) > 60
    assert beside.keys() == without.keys()
    differences = [
        f"{address}: {line}"
        for address in without
        if without[address] != beside[address]
        for line in ndiff(without[address].splitlines(), beside[address].splitlines())
        if line.startswith(("+", "-"))
    ]
    assert not differences, "\n".join(differences)
