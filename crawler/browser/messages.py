"""The messages between the renderer and the process that drives Chromium. They are pickles: both ends are our own."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Visit:
    url: str
    user_agent: str
    wants_screenshot: bool


@dataclass(frozen=True)
class BrowserRequest:
    id: str
    url: str
    kind: str
    """Chromium's resource type, such as "Document", "Script" or "XHR"."""
    method: str = "GET"
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    body: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class BrowserReply:
    id: str
    status: int | None = None
    """None makes the request fail."""
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = field(default=b"", repr=False)


@dataclass(frozen=True)
class Snapshot:
    """What a visit ends with."""

    url: str = ""
    markup: bytes = field(default=b"", repr=False)
    screenshot: bytes = field(default=b"", repr=False)
    lines: list[str] = field(default_factory=list, repr=False)
    """Of the text that it showed."""
    used_websocket: bool = False
    failure: str | None = None
