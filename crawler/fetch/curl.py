"""The download handlers: libcurl, within the address guard and the limits on size and time.

Each handler that Scrapy ships rejects many replies that a browser shows, and has either no SOCKS or no hook for the
address guard.
"""

import asyncio
import os
import select
import socket
from contextlib import closing, suppress
from io import BytesIO
from ipaddress import ip_address
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import certifi
import pycurl
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from w3lib.http import headers_raw_to_dict

from crawler import guard
from crawler.fetch.errors import ConnectionLostError, FetchError, MalformedReplyError, TimedOutError
from crawler.fetch.messages import Outcome
from crawler.fetch.spider import context_of
from crawler.fetch.transport import Download, ThrottledDownloadHandler
from crawler.policy import MEBIBYTE
from crawler.replies import parse_reply
from crawler.routing import Route
from crawler.urls import host

LARGE_BODY_BYTES = MEBIBYTE
BUFFER_BYTES = 256 * 1024
E_WEIRD_SERVER_REPLY, E_PROXY, E_TOO_LARGE = 8, 97, 100  # pycurl has no names for these
SOCKS_LOGIN_ERRORS = (12, 33)  # CURLPX_NO_AUTH and CURLPX_USER_REJECTED
MALFORMED = (
    pycurl.E_UNSUPPORTED_PROTOCOL,
    pycurl.E_WRITE_ERROR,  # from bytes after a gzip stream
    E_WEIRD_SERVER_REPLY,
    pycurl.E_BAD_CONTENT_ENCODING,
    E_TOO_LARGE,
)
LOST = "the connection was lost"
PRIVATE_TO_PUBLIC_PAGE = "the address is not public, and the page that asks for it is"
REASONS = {
    pycurl.E_COULDNT_RESOLVE_HOST: "the host's name was not found",
    pycurl.E_COULDNT_CONNECT: "the site took no connection",
    pycurl.E_SSL_CONNECT_ERROR: "no secure connection could be agreed",
    pycurl.E_PEER_FAILED_VERIFICATION: "its certificate is not trusted (SSL_CERT_FILE can name a private authority)",
}


class CurlDownloadHandler(ThrottledDownloadHandler):
    """The default transport."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._multi = pycurl.AsyncCurlMulti()

    async def transfer(self, request: Request) -> Download:
        transfer = HttpTransfer(request)
        with closing(transfer.curl):
            return await transfer.run(self._multi)


class LenientDownloadHandler(CurlDownloadHandler):
    """The transport for a second try at a malformed reply. Each counts as large, since it cannot be paused."""

    async def transfer(self, request: Request) -> Download:
        transfer, parent = RawTransfer(request), context_of(request).parent
        async with parent.large_bodies:
            await parent.drain()
            with closing(transfer.curl):
                return await asyncio.to_thread(transfer.run)


class Transfer:
    """A libcurl handle for one request, and the body that has come so far."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.url = request.url.partition("#")[0]
        self.route: Route = request.meta["route"]
        self.timeout: float = request.meta["download_timeout"]
        self.max_bytes: int = request.meta["download_maxsize"]
        self.header_lines = request.headers.to_string().splitlines()
        self.body = BytesIO()
        self._refusal: guard.ForbiddenAddressError | None = None
        self._has_socket = False
        self.curl = curl = pycurl.Curl()
        curl.setopt(pycurl.URL, self.url)
        curl.setopt(pycurl.OPENSOCKETFUNCTION, self._open_socket)
        # Empty values overrule the environment's.
        curl.setopt(pycurl.PROXY, self.route.proxy or "")
        curl.setopt(pycurl.NOPROXY, "")
        curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
        curl.setopt(pycurl.BUFFERSIZE, BUFFER_BYTES)
        curl.setopt(pycurl.NOSIGNAL, True)
        verify = int(request.meta.get("verify_certificate", False))
        curl.setopt(pycurl.SSL_VERIFYPEER, verify)
        curl.setopt(pycurl.SSL_VERIFYHOST, verify)
        for option in (pycurl.CAINFO, pycurl.PROXY_CAINFO):
            curl.setopt(option, os.environ.get("SSL_CERT_FILE") or certifi.where())

    def _finish(self, status: int, headers: Any, body: bytes, code: int) -> Download:
        """The reply as far as it came before libcurl's error code, and why it is cut off."""
        response = Response(self.url, status, headers, body[: self.max_bytes])
        if max(len(body), self.body.tell()) > self.max_bytes:
            return response, FetchError(f"the reply is larger than {self.max_bytes:,} bytes")
        if code == pycurl.E_OPERATION_TIMEDOUT:
            return response, TimedOutError(f"the reply had not ended after {self.timeout:g} seconds")
        return response, FetchError("the reply broke off") if code else None

    def _explain(self, code: int) -> Exception:
        """The error to raise for libcurl's code, when no reply came."""
        tunnel_status = self.curl.getinfo(pycurl.HTTP_CONNECTCODE)
        if self._is_withheld():
            return guard.ForbiddenAddressError(PRIVATE_TO_PUBLIC_PAGE)
        if self._refusal and not self._has_socket:
            return self._refusal
        if tunnel_status == 407 or self.curl.getinfo(pycurl.PROXY_ERROR) in SOCKS_LOGIN_ERRORS:
            return self.route.login_rejected()
        if code == E_PROXY or tunnel_status >= 300:
            return FetchError("the proxy could not reach the site")
        if code == pycurl.E_OPERATION_TIMEDOUT:
            return TimedOutError(f"the site did not answer within {self.timeout:g} seconds")
        if code == pycurl.E_URL_MALFORMAT:
            return FetchError("the URL's host is malformed", Outcome.REFUSED)
        return FetchError(REASONS[code]) if code in REASONS else ConnectionLostError(LOST)

    def _note_peer(self, address: str) -> None:
        """Judges the connection that the request is about to use, which may be an earlier request's."""
        is_private = guard.is_local(host(self.url)) if self.route.proxy else not guard.is_public(ip_address(address))
        self._request.meta["is_private"] = is_private

    def _is_withheld(self) -> bool:
        return bool(self._request.meta.get("public_only") and self._request.meta.get("is_private"))

    def _open_socket(self, _purpose: int, target: Any) -> socket.socket | int:
        """The address guard. libcurl calls it with each resolved address, just before connecting to that one."""
        try:
            guard.check_address(ip_address(target.addr[0]), self.route.policy)
        except guard.ForbiddenAddressError as refusal:
            self._refusal = refusal
            return pycurl.SOCKET_BAD
        self._has_socket = True
        return socket.socket(target.family, target.socktype, target.protocol)


class HttpTransfer(Transfer):
    """An ordinary request. Raises MalformedReplyError for a reply that RawTransfer may read better."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self._head: list[bytes] = []
        self._received = 0
        self._is_sent = False
        self._is_large: asyncio.Future[None] = asyncio.Future()
        self._may_be_large = False
        curl = self.curl
        curl.setopt(pycurl.HTTPHEADER, self.header_lines)
        if request.method == "POST":
            curl.setopt(pycurl.POSTFIELDS, request.body)
        elif request.method != "GET":
            curl.setopt(pycurl.CUSTOMREQUEST, request.method)
        curl.setopt(pycurl.ACCEPT_ENCODING, "gzip, deflate")
        curl.setopt(pycurl.PREREQFUNCTION, self._send_once)
        curl.setopt(pycurl.HEADERFUNCTION, self._add_header)
        curl.setopt(pycurl.WRITEFUNCTION, self._write)
        curl.setopt(pycurl.DEBUGFUNCTION, self._count_received)
        curl.setopt(pycurl.VERBOSE, True)
        # Some sites redirect until a cookie comes back. `meta` carries it along the one chain of redirects.
        curl.setopt(pycurl.COOKIEFILE, "")
        for cookie in request.meta.get("cookies", ()):
            curl.setopt(pycurl.COOKIELIST, cookie)

    async def run(self, multi: pycurl.AsyncCurlMulti) -> Download:
        done, deadline = multi.add_handle(self.curl), monotonic() + self.timeout
        either: list[asyncio.Future[Any]] = [done, self._is_large]
        await asyncio.wait(either, timeout=self.timeout, return_when=asyncio.FIRST_COMPLETED)
        if self._is_large.done() and not done.done():
            left = deadline - monotonic()  # the wait for room is ours, not the site's
            async with (parent := context_of(self._request).parent).large_bodies:
                await parent.drain()
                self._may_be_large = True
                with suppress(pycurl.error):  # `done` gets the error too
                    self.curl.unpause()
                await asyncio.wait([done], timeout=left)
        if done.done():
            return self._result(error.args[0] if (error := done.exception()) else 0)
        multi.remove_handle(self.curl)
        return self._result(pycurl.E_OPERATION_TIMEDOUT)

    def _result(self, code: int) -> Download:
        status, body = self.curl.getinfo(pycurl.RESPONSE_CODE), self.body.getvalue()
        overran_length = 0 <= self.curl.getinfo(pycurl.CONTENT_LENGTH_DOWNLOAD_T) < self._received
        if not code and b"".join(self._head[-1:]).strip():  # libcurl accepts a head that never ended
            raise ConnectionLostError(LOST)
        if len(body) <= self.max_bytes and (code in MALFORMED or overran_length):
            raise MalformedReplyError("the reply was malformed")
        if code and not body and (status < 200 or code != pycurl.E_OPERATION_TIMEDOUT):
            raise MalformedReplyError("the reply broke off") if status >= 200 else self._explain(code)
        if 300 <= status < 400:
            self._request.meta["cookies"] = self.curl.getinfo_raw(pycurl.INFO_COOKIELIST)
        return self._finish(status, headers_raw_to_dict(b"".join(self._head[1:])), body, code)

    def _send_once(self, peer: str, *_others: object) -> int:
        """libcurl sends a request again if a reused connection closes, which the ledger would miss."""
        was_sent, self._is_sent = self._is_sent, True
        self._note_peer(peer)
        return pycurl.PREREQFUNC_ABORT if was_sent or self._is_withheld() else pycurl.PREREQFUNC_OK

    def _add_header(self, line: bytes) -> None:
        if line.startswith(b"HTTP/"):  # after an interim reply, or the proxy's
            self._head.clear()
        self._head.append(line)

    def _write(self, data: bytes) -> int:
        if self.body.tell() > LARGE_BODY_BYTES and not self._may_be_large:
            if not self._is_large.done():
                self._is_large.set_result(None)
            return pycurl.WRITEFUNC_PAUSE
        self.body.write(data)
        return len(data) if self.body.tell() <= self.max_bytes else 0

    def _count_received(self, kind: int, data: bytes) -> None:
        """Only this callback sees bytes that come after the end that Content-Length gives."""
        if kind == pycurl.INFOTYPE_DATA_IN:
            self._received += len(data)


class RawTransfer(Transfer):
    """Reads a reply up to the end of its connection, and parses it as an archived one is. It blocks."""

    def run(self) -> Download:
        try:
            code = self._exchange()
        except pycurl.error as error:
            code = int(error.args[0])
        if reply := parse_reply(self.body.getvalue(), self.max_bytes + 1):
            code = code or (pycurl.E_PARTIAL_FILE if reply.broke_off else 0)
            return self._finish(reply.status, reply.headers, reply.body, code)
        raise FetchError("the reply was not HTTP") if self.body.tell() else self._explain(code)

    def _exchange(self) -> int:
        deadline, url = monotonic() + self.timeout, urlsplit(self.url)
        self.curl.setopt(pycurl.CONNECT_ONLY, True)
        self.curl.setopt(pycurl.HTTPPROXYTUNNEL, True)
        self.curl.setopt(pycurl.TIMEOUT_MS, int(self.timeout * 1000))
        self.curl.perform()
        self._note_peer(self.curl.getinfo(pycurl.PRIMARY_IP))
        if self._is_withheld():
            return pycurl.E_ABORTED_BY_CALLBACK
        target = self.url.removeprefix(f"{url.scheme}://{url.netloc}")
        start = f"GET {target} HTTP/1.1\r\nHost: {url.netloc}\r\nConnection: close"
        self.curl.send(b"\r\n".join([start.encode(), *self.header_lines, b"", b""]))
        readable = select.poll()
        readable.register(self.curl.getinfo(pycurl.ACTIVESOCKET), select.POLLIN)
        while (left := deadline - monotonic()) > 0:
            try:
                if not self.body.write(self.curl.recv(BUFFER_BYTES)) or self.body.tell() > self.max_bytes:
                    return 0
            except BlockingIOError:
                readable.poll(left * 1000)
        return pycurl.E_OPERATION_TIMEDOUT
