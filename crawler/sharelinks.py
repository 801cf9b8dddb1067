"""Share links, rewritten to the address of the file behind the viewer, or to a call of its host's API."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

RULES = [
    (re.compile(r"https?://" + pattern), template)
    for pattern, template in [
        (r"(?:www\.)?pastebin\.com/([A-Za-z0-9]{8})(?:\?.*)?", r"https://pastebin.com/raw/\1"),
        (r"(?:www\.)?github\.com/([^/]+/[^/]+)/blob/([^?]+)(?:\?.*)?", r"https://raw.githubusercontent.com/\1/\2"),
        # A gist's /raw is its first file alone, while its archive holds them all.
        (r"gist\.github\.com/([^/]+/[0-9a-f]+)/?(?:\?.*)?", r"https://gist.github.com/\1/archive/HEAD.zip"),
        (r"drive\.google\.com/file/(?:u/\d+/)?d/([\w-]+).*", r"https://drive.google.com/uc?id=\1"),
        (r"drive\.google\.com/open\?(?:.*&)?id=([\w-]+).*", r"https://drive.google.com/uc?id=\1"),
    ]
]
# GitLab is often self-hosted, so its path is recognised on any host.
GITLAB = re.compile(r"(https?://[^?]+)/-/blob/([^?]+)(?:\?.*)?")
# A document "published to the web" (/d/e/...) is a plain page already, and has no export.
GOOGLE = re.compile(r"https?://docs\.google\.com/(document|spreadsheets|presentation)/(?:u/\d+/)?d/(?!e/)([\w-]+).*")
GOOGLE_FORMATS = {"document": "docx", "spreadsheets": "xlsx", "presentation": "pptx"}
DROPBOX = re.compile(r"https?://(?:www\.)?dropbox\.com/((?:s|sh|scl)/[^?]+)\??(.*)")

GITHUB_API = "https://api.github.com"
GITHUB_FILE = re.compile(r"https?://raw\.githubusercontent\.com/([^/]+/[^/]+)/(?:refs/\w+/)?([^/]+)/([^?]+)(?:\?.*)?")
GIST_FILE = re.compile(
    r"https?://gist\.github(?:usercontent)?\.com/[^/]+/([0-9a-f]+)/"
    r"(?:archive/.*|raw(?:/[0-9a-f]{40})?(?:/([^/?]*))?(?:\?.*)?)"
)
GITLAB_FILE = re.compile(r"(https?://[^/]+)/([^?]+)/-/raw/([^/?]+)/([^?]+)(?:\?.*)?")
PASTEBIN_FILE = re.compile(r"https?://(?:www\.)?pastebin\.com/(?:raw|dl)/([A-Za-z0-9]{8})(?:\?.*)?")
OTHER_FILE = re.compile(r"https?://(?:(?:drive(?:\.usercontent)?|docs)\.google|(?:www\.)?dropbox)\.com/.+")


@dataclass(frozen=True)
class ApiCall:
    url: str
    accept: str = "*/*"
    gist_file: str | None = None
    """For a gist, whose files come within JSON: the one that is wanted, or "" for all."""


def raw_url(url: str) -> str:
    """Where the bytes of a shared file are served; any other URL comes back unchanged."""
    link = url.partition("#")[0]
    for pattern, template in RULES:
        if match := pattern.fullmatch(link):
            return match.expand(template)
    if match := GITLAB.fullmatch(link):
        return f"{match[1]}/-/raw/{match[2]}"
    if match := GOOGLE.fullmatch(link):
        return f"https://docs.google.com/{match[1]}/d/{match[2]}/export?format={GOOGLE_FORMATS[match[1]]}"
    if match := DROPBOX.fullmatch(link):
        # The other parameters stay: `rlkey` is the permission to read.
        kept = [p for p in match[2].split("&") if p and not p.startswith(("dl=", "raw="))]
        return f"https://www.dropbox.com/{match[1]}?{'&'.join([*kept, 'dl=1'])}"
    return url


def api_call(file: str) -> ApiCall | None:
    """The documented call that gives the file at this raw URL without an account, if its host has one."""
    if match := GITHUB_FILE.fullmatch(file):
        url = f"{GITHUB_API}/repos/{match[1]}/contents/{match[3]}?ref={match[2]}"
        return ApiCall(url, "application/vnd.github.raw+json")
    if match := GIST_FILE.fullmatch(file):
        return ApiCall(f"{GITHUB_API}/gists/{match[1]}", "application/vnd.github+json", unquote(match[2] or ""))
    if match := GITLAB_FILE.fullmatch(file):
        project, path = (quote(unquote(part), safe="") for part in (match[2], match[4]))
        return ApiCall(f"{match[1]}/api/v4/projects/{project}/repository/files/{path}/raw?ref={match[3]}")
    return None


def plain_viewer(file: str) -> str | None:
    """The page that shows all of the file at this raw URL as plain HTML, if its host has one."""
    return f"https://pastebin.com/{match[1]}" if (match := PASTEBIN_FILE.fullmatch(file)) else None


def is_shared_file(url: str) -> bool:
    return bool(api_call(url) or plain_viewer(url) or OTHER_FILE.fullmatch(url))
