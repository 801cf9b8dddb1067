"""Telegram channels and RansomLook."""

import pytest

from crawler.sources import telegram
from tests.crawler.sources.test_polled import missed, until_failure, urls
from tests.support.watched import RansomLook, TelegramChannel
from tests.support.web import Reply


def test_a_channel_is_read_back_to_the_last_poll_and_edits_are_noticed(site, build):
    channel = TelegramChannel(site)
    source, old = build("telegram", channel.url), [channel.post(f"old {n}") for n in range(5)]
    first = list(source.poll(None))
    assert (urls(first), list(source.poll(first[-1].cursor))) == (old[2:], [])
    new = [channel.post(f"new {n}", number=n) for n in range(8, 16)]
    second = list(source.poll(first[-1].cursor))
    assert (urls(second), missed(second)) == (new, "")
    channel.post("edited", number=14)
    assert urls(source.poll(second[-1].cursor)) == [new[-2]]


def test_a_channel_that_is_too_far_ahead_says_so(site, build, monkeypatch):
    monkeypatch.setattr(telegram, "MAX_PAGES", 2)
    channel = TelegramChannel(site)
    channel.post("first")
    *_, last = (source := build("telegram", channel.url)).poll(None)
    for _ in range(9):
        channel.post("more")
    assert "latest 6 messages" in missed(source.poll(last.cursor))


def test_a_message_leads_to_its_links_and_pictures_and_names_the_file_that_cannot_be_had(site, build):
    channel = TelegramChannel(site)
    quoted = '<a class="tgme_widget_message_reply"><div class="tgme_widget_message_text">quoted</div></a>'
    photo = """<a class="tgme_widget_message_photo_wrap" style="background-image:url('https://cdn.example/1.jpg')">"""
    file = '<div class="tgme_widget_message_document"><div class="tgme_widget_message_document_title">pack.pdf</div>'
    links = 'See <a href="https://paste.example/a">this</a> and <a href="https://t.me/other">us</a>'
    url = channel.post(links, f"{quoted}{photo}</a>{file}</div>")
    text, link, picture, unread = (item.candidate for item in list(build("telegram", channel.url).poll(None))[:-1])
    assert (text.url, b"pack.pdf" in text.body, b"quoted" in text.body) == (url, True, False)
    assert (link.url, picture.url) == ("https://paste.example/a", "https://cdn.example/1.jpg")
    assert (unread.url, unread.unread) == (url, telegram.IN_THE_APP)


def test_a_channel_without_a_preview_is_an_error_and_an_empty_one_is_not(site, build):
    source = build("telegram", TelegramChannel(site).url)
    assert list(source.poll(None)) == []
    site.redirect("/s/leaks", site.page("/leaks", "<p>If you have Telegram, you can contact @leaks right away."))
    assert until_failure(source.poll(None), "no such channel") == []


def test_each_victim_is_given_once_and_again_when_the_names_change(site, build):
    listed = RansomLook(site)
    listed.post("Halden <Freight> & Co/AS")
    [first] = (source := build("ransomlook", listed.url, names=["Quillon"])).poll(None)
    assert (first.candidate.title, b"<Freight>" in first.candidate.body) == ("Halden <Freight> & Co/AS", False)
    listed.post("Velmora", "Makes cells.")
    [second] = source.poll(first.cursor)
    again = list(build("ransomlook", listed.url, names=["Halden"]).poll(second.cursor))
    assert (len(urls(again)), missed(again)) == (2, "")
    assert "Quillon" not in str([visit.target for visit in site.log])


@pytest.mark.parametrize("body", [[], {"message": "x"}, [{"title": "x"}], [None], "<html>"])
def test_anything_but_ransomlooks_list_is_an_error(site, build, body):
    site.route("*", Reply(body))
    assert until_failure(build("ransomlook", site.url + "/").poll(None), "other than its usual") == []
