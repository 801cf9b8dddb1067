"""The HTTP client of the sources. It obeys the policy, keeps the rate and announces each request before it goes."""

import json
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from threading import Timer
from time import monotonic
from typing import Any

import httpx
from socksio import SOCKSError

from crawler import guard
from crawler.policy import Policy, ProxyError
from crawler.proxy import REJECTED, asks_for_login, check_proxy
from crawler.retry_after import retry_after
from crawler.sources.base import Announce, Outgoing, SourceError, Trouble
from crawler.sources.pace import Pace
from crawler.sources.transport import GuardedTransport
from crawler.urls import BadUrlError, host

MOST_REDIRECTS = 10
USUAL_REST = 60.0
TRY_LATER = "A later scan will try again."

# Below this level they log whole URLs, queries included.
for library in ("httpx", "httpcore"):
    logging.getLogger(library).setLevel(logging.WARNING)


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: httpx.Headers
    body: bytes

    def json(self) -> Any:
        """None if the body is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


class Client:
    def __init__(self, name: str, subject: str, policy: Policy, announce: Announce, interval: float = 0) -> None:
        """`name` is the source's. `subject` is how messages call the other end, at the start of a sentence."""
        self._name = name
        self._subject = subject
        self._policy = policy
        self._announce = announce
        self._pace = Pace(max(interval, policy.polite_delay))
        self._proxy_has_worked = False
        self._transport = GuardedTransport(policy)
        self._http = httpx.Client(
            transport=self._transport,
            headers={"User-Agent": policy.user_agent, "Accept-Encoding": "gzip"},
            timeout=policy.timeout,
            trust_env=False,
        )

    def close(self) -> None:
        self._http.close()

    def ask(self, method: str, url: str, purpose: str, query: str | None = None, **options: Any) -> Reply:
        """One call to an API. A redirect is not followed: it would take the query and key to someone unapproved."""
        with self._translating():
            response = self._send(self._http.build_request(method, url, **options), purpose, query)
            return self._read(response, self._policy.max_bytes)

    def get(self, url: str, max_bytes: int | None = None) -> Reply:
        with self.stream(url) as response:
            return self._read(response, max_bytes or self._policy.max_bytes)

    @contextmanager
    def stream(self, url: str, headers: dict[str, str] | None = None) -> Iterator[httpx.Response]:
        """Follows redirects, and leaves the body, of whatever size, to the caller."""
        with self._translating():
            response = self._send(self._http.build_request("GET", url, headers=headers), "poll")
            for _ in range(MOST_REDIRECTS):
                if not response.next_request:
                    break
                response.close()
                response = self._send(response.next_request, "poll")
            try:
                yield response
            finally:
                response.close()

    def throttled(self, seconds: float | None, remedy: str = TRY_LATER) -> SourceError:
        """Also sends nothing more until the time is up."""
        seconds = USUAL_REST if seconds is None else seconds
        self._pace.rest(seconds)
        return SourceError(Trouble.THROTTLED, f"{self._subject} is limiting requests.", remedy, seconds)

    def refusal(self, reply: Reply | httpx.Response, remedy: str = "Check its URL.") -> SourceError:
        """What an unwanted status means when the source knows no better."""
        status = reply.status if isinstance(reply, Reply) else reply.status_code
        message, wait = f"{self._subject} answered {status}.", retry_after(reply.headers.get("retry-after"))
        if status == 429 or (status == 503 and wait is not None):
            return self.throttled(wait)
        if status >= 500:
            return SourceError(Trouble.UNREACHABLE, message, TRY_LATER)
        return SourceError(Trouble.BLOCKED if status in (403, 451) else Trouble.MISCONFIGURED, message, remedy)

    def _send(self, request: httpx.Request, purpose: str, query: str | None = None) -> httpx.Response:
        guard.check_host(host(str(request.url)), self._policy)
        self._pace.wait()
        address = request.url.copy_with(userinfo=b"", query=None if query else request.url.query or None)
        self._announce(Outgoing(self._name, purpose, str(address), query))
        with self._in_time():
            response = self._http.send(request, stream=True)
        # A cookie would tie one query to the next.
        self._http.cookies.clear()
        is_refused = asks_for_login(self._policy, request.url.scheme, response.status_code, response.headers)
        if is_refused and not self._proxy_has_worked:
            response.close()
            raise ProxyError(REJECTED)
        self._proxy_has_worked = True
        return response

    def _read(self, response: httpx.Response, max_bytes: int) -> Reply:
        body = bytearray()
        with closing(response), self._in_time():
            for chunk in chunks(response):
                body += chunk
                if len(body) > max_bytes:
                    raise self._unreachable(f"sent more than {max_bytes:,} bytes")
        return Reply(str(response.url), response.status_code, response.headers, bytes(body))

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
            raise SourceError(Trouble.MISCONFIGURED, message, "Change that setting, or the source.") from None
        except (BadUrlError, httpx.InvalidURL, UnicodeError):
            message = f"{self._subject} has, or redirects to, an address that is not a valid http(s) URL."
            raise SourceError(Trouble.MISCONFIGURED, message, "Check the source's URL.") from None
        except (httpx.HTTPError, SOCKSError) as error:
            check_proxy(self._policy)
            raise self._explain(error) from None

    def _explain(self, error: Exception) -> Exception:
        if isinstance(error, httpx.ProxyError) and _is_about_login(error):
            return ProxyError(REJECTED)
        if isinstance(error, httpx.TimeoutException):
            return self._unreachable(f"did not answer within {self._policy.timeout:g} seconds")
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            remedy = "If a private authority signed it, name that authority's file in SSL_CERT_FILE."
            return SourceError(Trouble.UNREACHABLE, f"{self._subject} has an untrusted certificate.", remedy)
        if isinstance(error, httpx.ConnectError | httpx.ProxyError | SOCKSError):
            return self._unreachable("cannot be reached")
        return self._unreachable("sent a broken reply")

    def _unreachable(self, what: str) -> SourceError:
        return SourceError(Trouble.UNREACHABLE, f"{self._subject} {what}.", "Check its URL, and that it is running.")


def chunks(response: httpx.Response) -> Iterator[bytes]:
    """Only one layer of gzip is undone: each read then grows a thousandfold at most."""
    if response.headers.get("content-encoding", "").lower() not in ("", "identity", "gzip", "deflate"):
        raise httpx.DecodingError("an encoding that was not asked for")
    return response.iter_bytes()


def _is_about_login(error: httpx.ProxyError) -> bool:
    return str(error).startswith(("407", "Invalid username", "Requested "))
