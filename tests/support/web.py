"""A web on loopback: sites with any routes, one log of requests, and a SearXNG that searches their pages.

with Web() as web:
    url = web.site().page("/leak.html", "<p>...</p>")
    engine = web.searxng()  # engine.url is SEEPAGE_SEARXNG_URL; engine.queries is what it was asked
"""

import html
import json
import mimetypes
import re
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from crawler.policy import NetworkPolicy
from crawler.sources.base import CONTROL_QUERIES
from monitor.demo import engine

LOOPBACK = NetworkPolicy(public_web=False, allow_networks=("127.0.0.0/8",), polite_delay=0)
KNOWN_PAGES = (
    "The weather forecast seems somewhat better, although nobody ever quite knows whether it will be.",
    "Whoever reads a weather forecast should perhaps also look outside, since neither is always enough.",
    "Anyone who wants another weather forecast might as well get it elsewhere, unless they already have.",
)


@dataclass
class Reply:
    body: object = b""
    """Bytes, text, a dict or list (sent as JSON), or a generator of bytes (streamed, then the connection closes)."""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """Bytes, or a generator of them, sent in place of a well-formed reply; then the connection closes."""

    data: object = b""


@dataclass
class LoggedRequest:
    site: "Site"
    method: str
    target: str
    headers: dict
    body: bytes
    caller: str
    at: float = field(default_factory=time.monotonic)

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def url(self):
        return self.site.url + self.target

    @property
    def fields(self):
        """The parameters, whether they came in the URL, a form or JSON."""
        is_json = "json" in self.headers.get("content-type", "")
        posted = json.loads(self.body) if is_json else dict(parse_qsl(self.body.decode()))
        return dict(parse_qsl(urlsplit(self.target).query)) | posted


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_GET(self):
        site = self.server.site
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = LoggedRequest(site, self.command, self.path, headers, body, self.client_address[0])
        site.web.log.append(request)
        reply = site.answer(request)
        if isinstance(reply, Raw):
            self.stream([reply.data] if isinstance(reply.data, bytes) else reply.data)
        else:
            self.send(reply)

    def do_POST(self):
        self.do_GET()

    def send(self, reply):
        body, headers = reply.body, reply.headers
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
        if isinstance(body, str):
            body = body.encode()
        if isinstance(body, bytes):
            headers = {"Content-Length": len(body)} | headers
        self.send_response(reply.status)
        if self.close_connection:
            self.send_header("Connection", "close")
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if isinstance(body, bytes):
            self.wfile.write(body)
        else:
            self.stream(body)

    def stream(self, chunks):
        self.close_connection = True
        for chunk in chunks:
            self.wfile.write(chunk)

    def log_message(self, *arguments):
        pass


class Site:
    def __init__(self, web, address, authority=None):
        self.web = web
        self.routes = {}
        self.indexed = {}
        self.server = ThreadingHTTPServer((address, 0), Handler)
        self.server.socket.listen(128)
        self.server.site = self
        if authority:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            authority.issue_cert(address).configure_cert(tls)
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.host, self.port = self.server.server_address
        self.url = f"{'https' if authority else 'http'}://{self.host}:{self.port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def page(self, path, body, content_type=None, *, indexed=True, headers=None):
        """Serves a page and returns its URL. `indexed` may be False, or the text that the search engine sees."""
        content_type = content_type or mimetypes.guess_type(path)[0] or "text/html"
        if indexed is True:
            markup = body if isinstance(body, str) else body.decode(errors="replace")
            indexed = html.unescape(re.sub(r"<[^>]*>", " ", markup))
        self.indexed.pop(path, None)
        if indexed:
            self.indexed[path] = indexed
        return self.route(path, Reply(body, headers={"Content-Type": content_type} | (headers or {})))

    def route(self, path, *replies):
        """Answers with each reply in turn, then the last for ever. A reply may be a function of the LoggedRequest.

        The path "*" answers whatever no other route does. The search engine's index is left as it was.
        """
        self.routes[path] = list(replies)
        return self.url + path

    def redirect(self, path, to, status=302):
        return self.route(path, Reply(status=status, headers={"Location": to}))

    def remove(self, path):
        del self.routes[path]
        self.indexed.pop(path, None)

    def answer(self, request):
        replies = self.routes.get(request.path) or self.routes.get("*") or [Reply("not found", 404)]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        return reply(request) if callable(reply) else reply

    @property
    def log(self):
        return [request for request in self.web.log if request.site is self]

    @property
    def paths(self):
        return [request.path for request in self.log]

    def close(self):
        self.server.shutdown()
        self.server.server_close()


class Searxng(Site):
    """Returns the pages that hold every word and quoted phrase, ten at a time. It has a few of its own for controls.

    Set `unresponsive` to [[engine, reason]] for failed engines, `old` to the URLs that a dated search leaves out, and
    `rewrite` to how it misreads a query; or route "/search" to any other reply.
    """

    def __init__(self, web, address):
        super().__init__(web, address)
        self.unresponsive = []
        known = [self.page(f"/known/{number}", text) for number, text in enumerate(KNOWN_PAGES)]
        self.old = set(known[:1])
        self.rewrite = lambda query: query
        self.route("/search", self.search)

    @property
    def searches(self):
        """The fields of each search, less the control queries and those made from its own pages."""
        own = " ".join(re.findall(r"\w+", " ".join(KNOWN_PAGES).lower()))
        asked = [
            request.fields for request in self.log if request.fields.get("q", CONTROL_QUERIES[0]) not in CONTROL_QUERIES
        ]
        return [one for one in asked if not all(phrase in own for phrase in re.findall('"([^"]+)"', one["q"]) or ["?"])]

    @property
    def queries(self):
        return [fields["q"] for fields in self.searches]

    def search(self, request):
        fields = request.fields
        if fields.get("format") != "json":
            return Reply("<p>Results</p>", headers={"Content-Type": "text/html"})
        start = (int(fields.get("pageno", 1)) - 1) * 10
        hits = [
            hit
            for hit in self.web.find(self.rewrite(fields["q"]))
            if "time_range" not in fields or hit[0] not in self.old
        ]
        results = [
            {"url": url, "title": url.rpartition("/")[2], "content": text} for url, text in hits[start : start + 10]
        ]
        return Reply({"query": fields["q"], "results": results, "unresponsive_engines": self.unresponsive})


class Web:
    def __init__(self):
        self.sites = []
        self.log = []
        self.closing = threading.Event()
        """A route that stalls should wait on this, so that it ends with the test."""

    def site(self, address=None, authority=None):
        """A new site, by default on a loopback address of its own, so that it counts as another host.

        Given an authority (a `trustme.CA`), it speaks https.
        """
        self.sites.append(Site(self, address or f"127.0.0.{len(self.sites) + 1}", authority))
        return self.sites[-1]

    def searxng(self):
        self.sites.append(Searxng(self, f"127.0.0.{len(self.sites) + 1}"))
        return self.sites[-1]

    def find(self, query):
        """(URL, snippet) for each indexed page that matches, best first."""
        pages = [(site.url + path, text) for site in self.sites for path, text in list(site.indexed.items())]
        return engine.search(pages, query)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.closing.set()
        for site in self.sites:
            site.close()
