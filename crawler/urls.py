"""Parses URLs by the WHATWG standard, and makes them canonical so that a page met twice is known as one."""

import re
from urllib.parse import quote

from ada_url import URL

MAX_LENGTH = 8000
TRACKING = re.compile(r"(utm_[^=]*|fbclid|gclid|dclid|msclkid|yclid|igshid|mc_cid|mc_eid)(=|$)", re.IGNORECASE)
HOST = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})*|\[.*]")
ESCAPE = re.compile(r"%([0-9a-fA-F]{2})?")
UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
LEFT_AS_WRITTEN = "%/:@!$&'()*+,;=?[]"
MALFORMED_HOST = "malformed.invalid"


class BadUrlError(ValueError):
    """Not a well-formed http(s) URL. The message never quotes it, since a URL can be confidential."""


def canonical(url: str, base: str | None = None) -> str:
    """The URL without its fragment, credentials, default port and tracking parameters, and with the rest in order."""
    parts = _parse(url, base)
    authority = _host(parts) + (f":{parts.port}" if parts.port else "")
    parameters = [one for one in _escaped(parts.search[1:]).split("&") if one and not TRACKING.match(one)]
    # Sorted by name alone: the order of a repeated parameter's values can matter to the server.
    parameters.sort(key=lambda parameter: parameter.partition("=")[0])
    query = f"?{'&'.join(parameters)}" if parameters else ""
    result = f"{parts.protocol}//{authority}{_escaped(parts.pathname)}{query}"
    if len(result) > MAX_LENGTH:
        raise BadUrlError(f"the URL is longer than {MAX_LENGTH:,} characters")
    return result


def canonical_or_placeholder(url: str) -> str:
    """`canonical`, or for a malformed address a URL that quotes it. The guard refuses that, aloud."""
    try:
        return canonical(url)
    except BadUrlError:
        return f"http://{MALFORMED_HOST}/?address={quote(url[:500], safe=':/', errors='replace')}"


def absolute(url: str, base: str | None = None) -> str:
    """The URL as a browser would ask for it, with no parameter dropped or moved."""
    href = _parse(url, base).href
    if len(href) > MAX_LENGTH:
        raise BadUrlError(f"the URL is longer than {MAX_LENGTH:,} characters")
    return href


def host(url: str) -> str:
    """The host's name or address, in lower-case ASCII and without the port."""
    return _host(_parse(url)).strip("[]")


def _parse(url: str, base: str | None = None) -> URL:
    try:
        parts = URL(url, base)
    except ValueError:
        raise BadUrlError("the URL is malformed, or does not begin with http:// or https://") from None
    if parts.protocol not in ("http:", "https:"):
        raise BadUrlError("only http and https URLs can be fetched")
    return parts


def _host(parts: URL) -> str:
    name = parts.hostname.removesuffix(".")
    if not HOST.fullmatch(name) or parts.port == "0":
        raise BadUrlError("the URL's host or port is malformed")
    return name


def _escaped(text: str) -> str:
    return ESCAPE.sub(_tidy_escape, quote(text, safe=LEFT_AS_WRITTEN))


def _tidy_escape(escape: re.Match[str]) -> str:
    if not escape[1]:
        return "%25"
    character = chr(int(escape[1], 16))
    return character if UNRESERVED.match(character) else escape[0].upper()
