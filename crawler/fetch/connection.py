"""The connections under Scrapy: to vetted addresses only, or else all through the proxy."""

import asyncio
import socket
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult

from crawler import guard
from crawler.fetch.lenient import LONGEST_HEAD, LenientResponse
from crawler.policy import Policy
from crawler.proxy import proxy_url

# Their product is what each connection can hold. A reply that has more is read leniently.
LONGEST_HEADER = 16 * 1024
MOST_HEADERS = 100


class GuardedResolver(AbstractResolver):
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=str(address),
                port=port,
                family=socket.AF_INET if address.version == 4 else socket.AF_INET6,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await asyncio.to_thread(guard.resolve, host, self._policy)
        ]

    async def close(self) -> None:
        """There is nothing to release."""


def open_session(policy: Policy, *, lenient: bool) -> aiohttp.ClientSession:
    proxy = proxy_url(policy)
    pool: dict[str, Any] = {"limit": 0} | ({"force_close": True} if lenient else {"keepalive_timeout": 5})
    if proxy and proxy.startswith("socks"):
        from aiohttp_socks import ProxyConnector

        connector: aiohttp.TCPConnector = ProxyConnector.from_url(proxy.replace("5h", "5", 1), rdns=True, **pool)
        proxy = None
    else:
        # With a proxy, the only name that is looked up here is the proxy's own.
        resolver = GuardedResolver(policy.for_own_server() if proxy else policy)
        connector = aiohttp.TCPConnector(resolver=resolver, use_dns_cache=False, **pool)
    headers = {"User-Agent": policy.user_agent, "Accept": "text/html,*/*;q=0.8"}
    return aiohttp.ClientSession(
        connector=connector,
        proxy=proxy,
        headers=headers | {"Accept-Encoding": "identity"} if lenient else headers,
        response_class=LenientResponse if lenient else aiohttp.ClientResponse,
        middlewares=[_send_once],
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(),
        max_line_size=LONGEST_HEADER,
        max_field_size=LONGEST_HEADER,
        max_headers=LONGEST_HEAD if lenient else MOST_HEADERS,
    )


async def _send_once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """On these errors aiohttp would send the request again by itself, which the ledger would miss."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError):
        raise aiohttp.ClientConnectionError from None
