from crawler.browser.messages import BrowserReply, BrowserRequest
from crawler.browser.requests import PageRequests
from crawler.fetch import FetchRequest, FetchResult, Outcome


def opened(url, scripts=None, **result):
    requests = PageRequests(url, {} if scripts is None else scripts, with_looks=False)
    list(requests.ask(BrowserRequest("page", url, "Document")))
    list(requests.answer(FetchResult(url, url, Outcome.OK, status=200, **result)))
    return requests


def test_a_public_page_is_kept_from_the_allowed_networks(site, get):
    url = site.page("/wiki", "the intranet")
    assert get(url).is_private  # and its connection stays open for the next
    [asked] = opened("https://leaks.example/").ask(BrowserRequest("1", url, "XHR"))
    refused = get(asked.url, public_only=asked.public_only)
    assert (refused.outcome, refused.body, refused.sent, site.paths.count("/wiki")) == (Outcome.REFUSED, b"", (), 1)
    [asked] = opened(site.url, is_private=True).ask(BrowserRequest("1", url, "XHR"))
    assert not asked.public_only


def test_the_parts_of_an_onion_page_go_through_tor():
    [asked] = opened(f"http://{'a' * 56}.onion/").ask(BrowserRequest("1", "https://cdn.example/a.js", "Script"))
    assert asked.through_tor


def test_a_script_is_fetched_once_for_all_pages_that_may_have_it():
    scripts, script = {}, BrowserRequest("1", "http://wiki.example/app.js", "Script")
    first = opened("http://wiki.example/1", scripts, is_private=True)
    list(first.ask(script))
    list(first.answer(FetchResult(script.url, script.url, Outcome.OK, status=200, body=b"code", is_private=True)))
    [cached] = opened("http://wiki.example/2", scripts, is_private=True).ask(script)
    [asked] = opened("https://leaks.example/", scripts).ask(script)
    assert (cached, type(asked)) == (BrowserReply("1", 200, {}, b"code"), FetchRequest)
