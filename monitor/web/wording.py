"""Rewords messages that the command line shares, so that a page names its own boxes and tabs."""

import re

from turbohtml import Document, Element, Text

# The label of each setting that has a box on a page.
SETTING_LABELS = {
    "sources": "Enabled sources",
    "searxng_url": "Your SearXNG’s URL",
    "brave_key": "Brave key",
    "serper_key": "Serper key",
    "github_token": "GitHub token",
    "query_budget": "Searches a day for each source",
    "scan_time": "Scan at",
    "report_time": "Report at",
    "timezone": "Time zone",
}
_REWORDINGS = [
    (re.compile(r",? or with `seepage [^`]*`"), ""),  # the page's own way is named before it
    (re.compile(r"with `seepage profile add`"), "under Profiles"),
    (re.compile(r"with `seepage alerts add`"), "under Alerts"),
    (re.compile(r"Set SEEPAGE_SOURCES=(\w+) and"), r"Enable \1 and set"),
]
_SETTING = re.compile(r"SEEPAGE_(\w+)(?!\w| is set in)")
_COMMAND = re.compile(r"`(seepage [^`]*)`")
_QUOTED = "blockquote, pre, code, textarea, option, .title"  # others' text, which stays as it is


def reword(document: Document) -> None:
    for parent in document.xpath_iter("//body//text()[contains(., 'SEEPAGE_') or contains(., '`seepage ')]/.."):
        if isinstance(parent, Element) and not parent.closest(_QUOTED):
            for node in [child for child in parent.children if isinstance(child, Text)]:
                node.replace_with(*_nodes(_in_page_terms(node.data)))


def _in_page_terms(message: str) -> str:
    for pattern, replacement in _REWORDINGS:
        message = pattern.sub(replacement, message)
    return _SETTING.sub(
        lambda name: f"“{label}”" if (label := SETTING_LABELS.get(name[1].lower())) else name[0], message
    )


def _nodes(message: str) -> list[Element | Text]:
    """Returns the message with each command in a code element."""
    parts = enumerate(_COMMAND.split(message))
    return [Element("code", children=[Text(part)]) if index % 2 else Text(part) for index, part in parts]
