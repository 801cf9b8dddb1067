"""The files that a storage bucket's listing or a server's directory index leads to.

Buckets are S3's and its look-alikes' (Google's XML among them), Azure's containers, and Google's JSON.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote, unquote_plus, urlencode, urlsplit

from lxml import etree

_HEAD = 1024
_BUCKET = re.compile(rb"\W{0,8}(?:<\?xml[^>]*>\s*)?<(ListBucketResult|ListVersionsResult|EnumerationResults)\b")
_GOOGLE_JSON = re.compile(rb'\s*\{\s*"kind"\s*:\s*"storage#objects"')
# The titles that Apache, nginx, lighttpd, Python, Tomcat, Jetty, IIS, Caddy and Node's servers give.
_INDEX_TITLE = re.compile(r"(?:index of|directory(?: listing(?: for| of)?|:)|listing directory|\S+ -) \[?/|/\S*$", re.I)
_PAGING = ("marker", "continuation-token", "start-after", "key-marker", "version-id-marker", "pageToken")
_AZURE_LISTING = ("restype", "comp", "prefix", "delimiter", "maxresults", "include", *_PAGING)
_MAX_FOLDERS = 30  # deep, since a link can make a folder hold itself


def bucket_entries(data: bytes, url: str) -> list[str] | None:
    """The URLs of a bucket's files, its folders and then its next page, or None if this is no listing."""
    head = data[:_HEAD]
    if kind := _BUCKET.match(head):
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, recover=True))
        return list(_azure(root, url) if kind[1] == b"EnumerationResults" else _s3(root, url))
    if _GOOGLE_JSON.match(head):
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            return list(_google(json.loads(data), url))
    return None


def is_index(title: str) -> bool:
    return bool(_INDEX_TITLE.match(title))


def index_entries(links: tuple[str, ...], url: str) -> list[str]:
    """Those of an index's links that lead into its folder, and so not those that go up or sort it."""
    page = url.partition("?")[0]
    folder = page.rpartition("/")[0] if re.search(r"/index\.\w+$", page) else page.removesuffix("/")
    inside = (link for link in links if link.startswith(f"{folder}/") and link.count("/") < _MAX_FOLDERS)
    return [link for link in inside if link.partition("?")[0] not in (page, f"{folder}/")]


def _s3(root: etree._Element, url: str) -> Iterator[str]:
    decoded = unquote_plus if _field(root, "EncodingType") == "url" else str
    entries = [*root.iterfind("{*}Contents"), *root.iterfind("{*}Version")]
    keys = [decoded(_field(entry, "Key")) for entry in entries]
    bucket = _bucket(url, _field(root, "Name"))
    for key, entry in zip(keys, entries, strict=True):
        if _field(entry, "Size") != "0":
            is_earlier = _field(entry, "IsLatest") == "false"
            yield bucket + quote(key) + (f"?versionId={quote(_field(entry, 'VersionId'))}" if is_earlier else "")
    folders = [decoded(_field(folder, "Prefix")) for folder in root.iterfind("{*}CommonPrefixes")]
    yield from (_page(url, {"prefix": folder}) for folder in folders)
    if _field(root, "IsTruncated").lower() != "true":
        return
    if token := _field(root, "NextContinuationToken"):
        yield _page(url, {"list-type": "2", "continuation-token": token})
    elif key := decoded(_field(root, "NextKeyMarker")):
        yield _page(url, {"key-marker": key, "version-id-marker": _field(root, "NextVersionIdMarker")})
    else:
        yield _page(url, {"marker": decoded(_field(root, "NextMarker")) or max(keys + folders, default="")})


def _azure(root: etree._Element, url: str) -> Iterator[str]:
    # What is left of the parameters is the signature that opens the container.
    signature = urlencode([pair for pair in parse_qsl(urlsplit(url).query) if pair[0] not in _AZURE_LISTING])
    container = _bucket(url, root.get("ContainerName", ""))
    for blob in root.iterfind("{*}Blobs/{*}Blob"):
        if _field(blob, "Properties/{*}Content-Length") != "0":
            yield f"{container}{quote(_field(blob, 'Name'))}?{signature}".removesuffix("?")
    for folder in root.iterfind("{*}Blobs/{*}BlobPrefix"):
        yield _page(url, {"prefix": _field(folder, "Name")})
    if marker := _field(root, "NextMarker"):
        yield _page(url, {"marker": marker})


def _google(listing: dict[str, Any], url: str) -> Iterator[str]:
    objects = url.partition("?")[0].removesuffix("/")
    for item in listing.get("items", ()):
        if item.get("size") != "0":
            yield f"{objects}/{quote(item['name'], safe='')}?alt=media"
    yield from (_page(url, {"prefix": folder}) for folder in listing.get("prefixes", ()))
    if token := listing.get("nextPageToken"):
        yield _page(url, {"pageToken": token})


def _field(element: etree._Element, name: str) -> str:
    return element.findtext("{*}" + name) or ""


def _bucket(url: str, name: str) -> str:
    """The address that keys are appended to. A listing is served there, or else is a copy that lies in the bucket."""
    address = url.partition("?")[0]
    folder, _, last = address.rpartition("/")
    return f"{folder}/" if not last or (last != name and last.endswith((".xml", ".html"))) else f"{address}/"


def _page(url: str, parameters: dict[str, str]) -> str:
    """Another page of the same listing."""
    address, _, query = url.partition("?")
    kept = {name: value for name, value in parse_qsl(query, keep_blank_values=True) if name not in _PAGING}
    return f"{address}?{urlencode(kept | parameters, quote_via=quote)}"
