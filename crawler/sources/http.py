"""The httpx client for APIs and archives. It obeys the policy, keeps a rate and announces each request first."""

import json
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from threading import Timer
from time import monotonic
from typing import Any

import httpx
from socksio import SOCKSError

from crawler import guard
from crawler.policy import NetworkPolicy, ProxyError
from crawler.routing import LOGIN_REJECTED, Route, Router
from crawler.sources.base import (
    TRY_LATER,
    Announce,
    FailureKind,
    SourceError,
    SourceRequest,
    status_error,
    throttled_error,
)
from crawler.sources.search import RateLimiter
from crawler.urls import BadUrlError

MAX_REDIRECTS = 10

# Below this level they log whole URLs, queries included.
for library in ("httpx", "httpcore"):
    logging.getLogger(library).setLevel(logging.WARNING)


@dataclass(frozen=True)
class ApiResponse:
    status: int
    headers: httpx.Headers
    body: bytes

    def json(self) -> Any:
        """None if the body is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


class GuardedTransport(httpx.BaseTransport):
    """Sends each request by its route: through the proxy, or to an address that the guard has just allowed."""

    def __init__(self, router: Router) -> None:
        self._router = router
        self._transports: dict[Route, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        route = self._router.choose(str(request.url))
        if route not in self._transports:
            # No connection is kept, or one that was verified for one name could serve another at the same address.
            limits = httpx.Limits(max_keepalive_connections=0)
            self._transports[route] = httpx.HTTPTransport(proxy=route.proxy, limits=limits)
        send = self._transports[route].handle_request
        if route.proxy:
            return send(request)
        try:
            *addresses, last = guard.resolve(request.url.raw_host.decode(), route.policy)
        except OSError:
            raise httpx.ConnectError("the name was not found") from None
        for address in addresses:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return send(_pinned(request, address))
        return send(_pinned(request, last))

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()


class ApiClient:
    def __init__(self, name: str, subject: str, policy: NetworkPolicy, announce: Announce, interval: float = 0) -> None:
        """`name` is the source's. `subject` is how messages call the other end, at the start of a sentence."""
        self._name = name
        self._subject = subject
        self._policy = policy
        self._announce = announce
        self._rate = RateLimiter(max(interval, policy.polite_delay))
        self._router = Router(policy)
        self._route = self._router.default  # of the latest request
        self._transport = GuardedTransport(self._router)
        self._http = httpx.Client(
            transport=self._transport,
            headers={"User-Agent": policy.user_agent, "Accept-Encoding": "gzip"},
            timeout=policy.timeout,
            trust_env=False,
        )

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, url: str, purpose: str, query: str | None = None, **options: Any) -> ApiResponse:
        """One call to an API. A redirect is not followed: it would take the query and key to someone unapproved."""
        with self._translating():
            response = self._send(self._http.build_request(method, url, **options), purpose, query)
            return self._read(response)

    @contextmanager
    def stream(self, url: str, headers: dict[str, str] | None = None) -> Iterator[httpx.Response]:
        """Follows redirects, and leaves the body, of whatever size, to the caller."""
        with self._translating():
            response = self._send(self._http.build_request("GET", url, headers=headers), "poll")
            for _ in range(MAX_REDIRECTS):
                if not response.next_request:
                    break
                response.close()
                response = self._send(response.next_request, "poll")
            try:
                yield response
            finally:
                response.close()

    def throttled(self, seconds: float | None, remedy: str = TRY_LATER) -> SourceError:
        """The error for a rate limit. Nothing more is sent until its time is up."""
        return self._rate.obey(throttled_error(self._subject, seconds, remedy))

    def status_error(self, reply: ApiResponse | httpx.Response, remedy: str = "Check its URL.") -> SourceError:
        status = reply.status if isinstance(reply, ApiResponse) else reply.status_code
        return self._rate.obey(status_error(self._subject, status, reply.headers, remedy))

    def _send(self, request: httpx.Request, purpose: str, query: str | None = None) -> httpx.Response:
        self._route = self._router.choose(str(request.url))
        self._rate.wait()
        address = request.url.copy_with(userinfo=b"", query=None if query else request.url.query or None)
        self._announce(SourceRequest(self._name, purpose, str(address), query))
        with self._in_time():
            response = self._http.send(request, stream=True)
        # A cookie would tie one query to the next.
        self._http.cookies.clear()
        self._route.check_login(str(request.url), response.status_code, response.headers)
        return response

    def _read(self, response: httpx.Response) -> ApiResponse:
        body, max_bytes = bytearray(), self._policy.max_bytes
        with closing(response), self._in_time():
            for chunk in iter_body(response):
                body += chunk
                if len(body) > max_bytes:
                    raise self._unreachable(f"sent more than {max_bytes:,} bytes")
        return ApiResponse(response.status_code, response.headers, bytes(body))

    @contextmanager
    def _in_time(self) -> Iterator[None]:
        """httpx times each read alone, so a server that drips bytes would hold it for ever. This hangs up on it."""
        watchdog = Timer(self._policy.timeout, self._transport.close)
        deadline = monotonic() + self._policy.timeout
        watchdog.start()
        try:
            yield
        except httpx.HTTPError:
            if monotonic() >= deadline:
                raise httpx.ReadTimeout("the reply never ends") from None
            raise
        finally:
            watchdog.cancel()
            watchdog.join()

    @contextmanager
    def _translating(self) -> Iterator[None]:
        """The libraries' exceptions are dropped, not chained: they hold the request."""
        try:
            yield
        except guard.ForbiddenAddressError as refusal:
            message = f"{self._subject} may not be reached: {refusal}."
            raise SourceError(FailureKind.MISCONFIGURED, message, "Change that setting, or the source.") from None
        except (BadUrlError, httpx.InvalidURL, UnicodeError):
            message = f"{self._subject} has, or redirects to, an address that is not a valid http(s) URL."
            raise SourceError(FailureKind.MISCONFIGURED, message, "Check the source's URL.") from None
        except (httpx.HTTPError, SOCKSError) as error:
            self._route.check_proxy()
            raise self._explain(error) from None

    def _explain(self, error: Exception) -> Exception:
        if isinstance(error, httpx.ProxyError) and _is_about_login(error):
            return ProxyError(LOGIN_REJECTED)
        if isinstance(error, httpx.TimeoutException):
            return self._unreachable(f"did not answer within {self._policy.timeout:g} seconds")
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            remedy = "If a private authority signed it, name that authority's file in SSL_CERT_FILE."
            return SourceError(FailureKind.UNREACHABLE, f"{self._subject} has an untrusted certificate.", remedy)
        if isinstance(error, httpx.ConnectError | httpx.ProxyError | SOCKSError):
            return self._unreachable("cannot be reached")
        return self._unreachable("sent a broken reply")

    def _unreachable(self, what: str) -> SourceError:
        return SourceError(
            FailureKind.UNREACHABLE, f"{self._subject} {what}.", "Check its URL, and that it is running."
        )


def iter_body(response: httpx.Response) -> Iterator[bytes]:
    """Only one layer of gzip is undone: each read then grows a thousandfold at most."""
    if response.headers.get("content-encoding", "").lower() not in ("", "identity", "gzip", "deflate"):
        raise httpx.DecodingError("an encoding that was not asked for")
    return response.iter_bytes()


def _pinned(request: httpx.Request, address: guard.Address) -> httpx.Request:
    """The request sent to this address, with the name kept for the Host header and the certificate."""
    url, extensions = request.url.copy_with(host=str(address)), {"sni_hostname": request.url.raw_host.decode()}
    return httpx.Request(
        request.method, url, headers=request.headers, stream=request.stream, extensions=request.extensions | extensions
    )


def _is_about_login(error: httpx.ProxyError) -> bool:
    return str(error).startswith(("407", "Invalid username", "Requested "))
