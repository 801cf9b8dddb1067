"""Doubles of what a watch reads: a feed, a Telegram channel, RansomLook and Common Crawl's news."""

import gzip
from collections import defaultdict
from html import escape

from tests.support.warc import warc
from tests.support.web import Reply


class Feed:
    """Shows its latest `size` posts."""

    def __init__(self, site, size=3):
        self.site, self.size, self.items = site, size, []
        self.url = site.route("/feed.xml", self.answer)

    def post(self, text="", link=""):
        guid = f"<guid isPermaLink='false'>{len(self.items)}</guid>"
        self.items.append(f"<item>{guid}<link>{link}</link><description>{escape(text)}</description></item>")

    def answer(self, _):
        return Reply(f"<rss version='2.0'><channel>{''.join(self.items[::-1][: self.size])}</channel></rss>")


class TelegramChannel:
    """Three messages to a page, the oldest first."""

    def __init__(self, site, name="leaks"):
        self.site, self.name, self.messages, self.views = site, name, {}, 0
        self.url = site.route(f"/s/{name}", self.answer)

    def post(self, text="", extra="", number=None):
        number = number or max(self.messages, default=0) + 1
        self.messages[number] = extra + (text and f'<div class="tgme_widget_message_text js-message_text">{text}</div>')
        return f"{self.site.url}/{self.name}/{number}"

    def answer(self, request):
        self.views += 1
        shown = [number for number in sorted(self.messages) if number < int(request.fields.get("before", 10**9))][-3:]
        return Reply(
            '<div class="tgme_channel_info">A channel</div>'
            + "".join(
                f'<div class="tgme_widget_message_wrap js-widget_message_wrap"><div class="tgme_widget_message" '
                f'data-post="{self.name}/{number}">{self.messages[number]}'
                f'<span class="tgme_widget_message_views">{self.views}</span></div></div>'
                for number in shown
            )
        )


class RansomLook:
    def __init__(self, site):
        self.site, self.url, self.posts = site, site.url + "/", []
        site.route("/api/recent/500", lambda _: Reply(self.posts[::-1][:500]))

    def post(self, victim, description=None, group="nightjar", link=None):
        about = {"description": description, "link": link, "screen": None, "discovered": "2027-06-01 09:30:00.123456"}
        self.posts.append({"post_title": victim, "group_name": group} | about)


class NewsArchive:
    def __init__(self, site):
        self.site, self.url, self.paths = site, site.url + "/", defaultdict(list)

    def publish(self, begun, pages):
        """Lists a file of {url: body}, and returns its path."""
        folder = f"crawl-data/CC-NEWS/{begun:%Y/%m}"
        path = f"{folder}/CC-NEWS-{begun:%Y%m%d%H%M%S}-{sum(map(len, self.paths.values())):05}.warc.gz"
        self.paths[folder].append(path)
        self.site.route(f"/{path}", Reply(warc(pages)))
        self.site.route(f"/{folder}/warc.paths.gz", Reply(gzip.compress("\n".join(self.paths[folder]).encode())))
        return f"/{path}"
