"""WARC and WET files for tests."""

import gzip


def record(url, body, *, kind="response", headers="Content-Type: text/html\r\n"):
    body = body.encode() if isinstance(body, str) else body
    is_http = kind in ("response", "request")
    return stored(url, f"HTTP/1.1 200 OK\r\n{headers}\r\n".encode() + body if is_http else body, kind)


def stored(url, block, kind="response"):
    """A record of exactly these bytes."""
    content_type = f"application/http; msgtype={kind}" if kind in ("response", "request") else "text/plain"
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nContent-Type: {content_type}\r\n"
    return f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def warc(pages):
    """A .warc.gz of {url: body}, each record compressed on its own as crawlers do."""
    return b"".join(gzip.compress(record(url, body)) for url, body in pages.items())
