"""Detects JavaScript shells: pages whose content is missing until their scripts have run.

A shell can have menus, a cookie notice and a few sentences about its site. The more text a page has, the plainer the
sign must be that something is still to come.
"""

import re

from turbohtml import Document, Element

MOST_TEXT = 3_000  # characters of content, above which a page is no shell
_SOME_TEXT = 1_200
_LITTLE_TEXT = 600
_MANY_LINKS = 100  # as in the menus of a site whose server fills its pages

_SURROUNDINGS = "noscript,nav,header,footer,aside,template"
_SCRIPTS = "script:is(:not([type]),[type=''],[type*=javascript i],[type=module i])"
_MOUNT_POINTS = "#root,#app,#__next,#__nuxt,#___gatsby,#react-root,#svelte,app-root,[ng-view],[ui-view],main"
_CONTAINERS = "article,:is(div,section,p,pre,code,textarea,tbody,ul)[id],:is(div,section,pre)[class]"
_FOR_CONTENT = re.compile(
    r"(?:(?:main|page|post|paste|note|doc|document|article)[-_]?)?(?:content|body|text|viewer|view)"
    r"|main|post|paste|note|doc|document|article|thread|editor|output",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\W*+(?:(?:loading|decrypting|fetching)(?: \w+){0,3}|please wait|one moment)?\W*+", re.I)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:(?:enable|turn on|requires?|needs?|without) javascript"
    r"|javascript (?:is |must be )?(?:required|disabled|enabled))"
    r"(?![^.]{0,40}(?:comment|disqus|video))",
    re.IGNORECASE,
)
_WRITES = re.compile(r"document\.write|\.(?:innerHTML|innerText|textContent)\s*\+?=|insertAdjacent|createTextNode")
_LOADS = re.compile(
    r"\bfetch\(|XMLHttpRequest|\$\.(?:get|ajax)|\bimport\b|\batob\(|\blocation(?:\.href)?\s*(?:=|\.replace)"
)
_MEASURES = re.compile(r"analytics|gtag|gtm\b|matomo|piwik|plausible|beacon|cookie|consent|cdn-cgi|\bads?\b", re.I)


def is_shell(document: Document) -> bool:
    """Whether a page with next to no prose plainly waits for its content. This takes the tree apart."""
    return bool(document.select_one(_SCRIPTS)) and (_asks_for_scripts(document) or is_unfilled(document))


def is_unfilled(document: Document) -> bool:
    """Whether it shows nothing, or nothing where an app's content goes. This takes the tree apart."""
    return has_empty_mount_point(document) or bool(_PLACEHOLDER.fullmatch(_content(document)))


def has_empty_mount_point(document: Document) -> bool:
    return any(map(_is_empty, document.select(_MOUNT_POINTS)))


def may_be_shell(document: Document) -> bool:
    """The wider test, for a page that a browser can be sent to. This takes the tree apart."""
    if not (scripts := document.select(_SCRIPTS)):
        return False
    inline = "\n".join(script.text for script in scripts)
    loads_code = any((source := script.attr("src")) and not _MEASURES.search(source) for script in scripts)
    has_menus = len(document.select("a[href]")) > _MANY_LINKS
    asks_for_scripts, length = _asks_for_scripts(document), len(content := _content(document))
    if length > MOST_TEXT:
        return False
    if _PLACEHOLDER.fullmatch(content) or has_empty_mount_point(document):
        return True
    writes = bool(_WRITES.search(inline))
    has_room = not has_menus or any(map(_is_empty, document.select(":is(div,section,p,pre)[id]")))
    if length <= _LITTLE_TEXT and has_room and (loads_code or writes or _LOADS.search(inline)):
        return True
    if not (loads_code or writes or asks_for_scripts):
        return False
    for container in filter(_is_empty, document.select(_CONTAINERS)):
        name = container.attr("id") or container.attr("class") or container.tag
        is_written_to = writes and (f'"{name}"' in inline or f"'{name}'" in inline or f"#{name}" in inline)
        if _FOR_CONTENT.fullmatch(name) or (length <= _SOME_TEXT and (is_written_to or container.text.strip())):
            return True
    return asks_for_scripts and length <= _SOME_TEXT


def _content(document: Document) -> str:
    return " ".join(document.remove(_SURROUNDINGS).to_text().split())


def _asks_for_scripts(document: Document) -> bool:
    notices = "\n".join(notice.text for notice in document.select("noscript"))
    return bool(_ASKS_FOR_SCRIPTS.search(f"{notices}\n{document.to_text()[:_LITTLE_TEXT]}"))


def _is_empty(element: Element) -> bool:
    text = element.text.strip()
    if len(text) > 60 or not _PLACEHOLDER.fullmatch(text):
        return False
    return not element.select_one("template,iframe,video,input,img:not([src*=load i],[src*=spin i],[src*=logo i])")
