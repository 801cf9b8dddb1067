"""The demo's web: the sample pages on a loopback port, with a search engine that answers as SearXNG does."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from crawler.formats import read
from monitor.demo.engine import search

_LOCKED = "/members/"  # indexed before it was closed to visitors
_OLD = "/almanac/"  # all other pages are new today
_UNINDEXED = (".eml", ".png")  # found only through the pages that hold them
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".eml": "message/rfc822",
    ".png": "image/png",
}


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Serves a folder's pages and a search engine over them, and yields their base URL."""
    with _DemoServer(folder) as web:
        threading.Thread(target=web.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield web.url
        finally:
            web.shutdown()


class _DemoServer(ThreadingHTTPServer):
    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), _DemoRequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = {f"/{file.relative_to(folder).as_posix()}": file for file in sorted(folder.rglob("*.*"))}
        self.indexed = {
            self.url + path: read(file.read_bytes(), name=file.name)
            for path, file in self.files.items()
            if file.suffix not in _UNINDEXED
        }

    def results(self, form: dict[str, str]) -> list[dict[str, str]]:
        pages = ((url, page.text) for url, page in self.indexed.items() if "time_range" not in form or _OLD not in url)
        hits = search(pages, form.get("q", "")) if form.get("pageno") == "1" else []
        return [{"url": url, "title": self.indexed[url].title, "content": snippet} for url, snippet in hits]


class _DemoRequestHandler(BaseHTTPRequestHandler):
    server: _DemoServer

    def do_GET(self) -> None:
        if self.path.startswith(_LOCKED):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif file := self.server.files.get(self.path):
            self._send(file.read_bytes(), _TYPES[file.suffix])
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()))
        self._send(json.dumps({"results": self.server.results(form)}).encode(), "application/json")

    def log_message(self, format: str, *arguments: Any) -> None:
        """Logs nothing, since the ledger lists the requests."""

    def _send(self, body: bytes, content_type: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
