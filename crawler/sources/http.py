"""The httpx client for APIs and archives. It obeys the policy, keeps a rate and announces each request first."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from ssl import SSLContext
from threading import Event, Timer
from typing import Any

import httpx
from socksio import SOCKSError

from crawler import guard
from crawler.policy import ProxyError
from crawler.routing import LOGIN_REJECTED, Route, Router, TorError
from crawler.sources.base import TRY_LATER, FailureKind, SourceContext, SourceError, SourceRequest
from crawler.sources.search import RateLimiter
from crawler.urls import BadUrlError

MAX_REDIRECTS = 10
UNTRUSTED = "CERTIFICATE_VERIFY_FAILED"

# Below this level they log whole URLs, queries included.
for library in ("httpx", "httpcore"):
    logging.getLogger(library).setLevel(logging.WARNING)


@dataclass(frozen=True)
class ApiResponse:
    status_code: int
    headers: httpx.Headers
    body: bytes

    def json(self) -> Any:
        """None if the body is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


class GuardedTransport(httpx.HTTPTransport):
    """Sends a request by its route: through the proxy, or to an address that the guard has just allowed."""

    def __init__(self, route: Route, certificates: SSLContext | bool = True) -> None:
        # No connection is kept, or one that was verified for one name could serve another at the same address.
        super().__init__(certificates, proxy=route.proxy, limits=httpx.Limits(max_keepalive_connections=0))
        self._route = route

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if self._route.proxy:
            return super().handle_request(request)
        name = request.url.raw_host.decode()
        with suppress(OSError):  # from the look-up
            for address in guard.resolve(name, self._route.policy):
                url = request.url.copy_with(host=str(address))  # the Host header keeps the name
                pinned = httpx.Request(request.method, url, headers=request.headers, stream=request.stream)
                pinned.extensions = request.extensions | {"sni_hostname": name}
                try:
                    return super().handle_request(pinned)
                except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                    if UNTRUSTED in str(error):
                        raise
        raise httpx.ConnectError("no address took a connection")


class ApiClient:
    """Each request has a connection of its own, so no cookie or session ties one query to the next."""

    def __init__(self, context: SourceContext, subject: str, interval: float = 0) -> None:
        """`subject` is what messages call the other end, at the start of a sentence."""
        self._context = context
        self._subject = subject
        self._policy = context.policy
        self._rate = RateLimiter(max(interval, context.policy.polite_delay))
        self._router = Router(context.policy)
        self._certificates = httpx.create_ssl_context()

    def call(self, method: str, url: str, purpose: str, query: str | None = None, **options: Any) -> ApiResponse:
        """One call to an API. A redirect is not followed: it would take the query and key to someone unapproved."""
        body = bytearray()
        with self._request(method, url, purpose, query, **options) as (response, _):
            for chunk in iter_body(response):
                body += chunk
                if len(body) > self._policy.max_bytes:
                    raise SourceError.unreachable(f"{self._subject} sent more than {self._policy.max_bytes:,} bytes.")
        return ApiResponse(response.status_code, response.headers, bytes(body))

    @contextmanager
    def stream(self, url: str, headers: dict[str, str]) -> Iterator[httpx.Response]:
        """Follows redirects, and leaves the body, of whatever size and duration, to the caller."""
        through_tor = False  # once an onion site was met, since it may redirect in order to learn our address
        for redirects in count():
            with self._request("GET", url, "poll", None, through_tor, headers=headers) as (response, watchdog):
                if not response.next_request or redirects == MAX_REDIRECTS:
                    watchdog.cancel()
                    yield response
                    return
                through_tor = through_tor or guard.is_onion(response.request.url.host)
                url = str(response.next_request.url)

    def throttled(self, seconds: float | None, remedy: str = TRY_LATER) -> SourceError:
        """The error for a rate limit. Nothing more is sent until its time is up."""
        return self._rate.obey(SourceError.throttled(self._subject, seconds, remedy))

    def status_error(self, reply: ApiResponse | httpx.Response, remedy: str = "Check its URL.") -> SourceError:
        return self._rate.obey(SourceError.for_status(self._subject, reply.status_code, reply.headers, remedy))

    @contextmanager
    def _request(
        self, method: str, url: str, purpose: str, query: str | None, through_tor: bool = False, **options: Any
    ) -> Iterator[tuple[httpx.Response, Timer]]:
        """The open response, and the timer that hangs up on it: httpx times each read alone, so a drip never ends."""
        try:
            route, hung_up = self._router.choose(url, through_tor=through_tor), Event()
            transport = GuardedTransport(route, self._certificates)
            headers = {"User-Agent": self._policy.user_agent, "Accept-Encoding": "gzip"}
            with httpx.Client(
                transport=transport, headers=headers, timeout=self._policy.timeout, trust_env=False
            ) as http:
                request = http.build_request(method, url, **options)
                address = request.url.copy_with(userinfo=b"", query=None if query else request.url.query or None)
                self._rate.wait()
                self._context.announce(SourceRequest(self._context.name, purpose, str(address), query))
                watchdog = Timer(self._policy.timeout, _hang_up, [transport, hung_up])
                watchdog.start()
                try:
                    response = http.send(request, stream=True)
                    route.check_login(url, response.status_code, response.headers)
                    yield response, watchdog
                finally:
                    watchdog.cancel()
        # The libraries' exceptions are dropped, not chained: they hold the request.
        except guard.ForbiddenAddressError as refusal:
            message = f"{self._subject} may not be reached: {refusal}."
            raise SourceError(FailureKind.MISCONFIGURED, message, "Change that setting, or the source.") from None
        except (BadUrlError, httpx.InvalidURL, UnicodeError):
            message = f"{self._subject} has, or redirects to, an address that is not a valid http(s) URL."
            raise SourceError(FailureKind.MISCONFIGURED, message, "Check the source's URL.") from None
        except (httpx.HTTPError, SOCKSError) as error:
            raise self._explain(error, route, hung_up.is_set()) from None

    def _explain(self, error: Exception, route: Route, hung_up: bool) -> Exception:
        try:
            route.check_proxy()
        except TorError as fault:
            return SourceError.unreachable(f"{self._subject} cannot be reached: {fault}.")
        is_refusal = str(error).startswith(("407", "Invalid username", "Requested "))
        if isinstance(error, httpx.ProxyError) and is_refusal and not route.is_tor:
            return ProxyError(LOGIN_REJECTED)
        if hung_up or isinstance(error, httpx.TimeoutException):
            return SourceError.unreachable(f"{self._subject} did not answer within {self._policy.timeout:g} seconds.")
        if UNTRUSTED in str(error):
            remedy = "If a private authority signed it, name that authority's file in SSL_CERT_FILE."
            return SourceError(FailureKind.UNREACHABLE, f"{self._subject} has an untrusted certificate.", remedy)
        if isinstance(error, httpx.ConnectError | httpx.ProxyError | SOCKSError):
            return SourceError.unreachable(f"{self._subject} cannot be reached.")
        return SourceError.unreachable(f"{self._subject} sent a broken reply.")


def _hang_up(transport: httpx.HTTPTransport, hung_up: Event) -> None:
    hung_up.set()
    transport.close()


def iter_body(response: httpx.Response) -> Iterator[bytes]:
    """The body's chunks. Only one layer of gzip is undone, so each read grows a thousandfold at most."""
    if response.headers.get("content-encoding", "").lower() not in ("", "identity", "gzip", "deflate"):
        raise httpx.DecodingError("an encoding that was not asked for")
    return response.iter_bytes()
