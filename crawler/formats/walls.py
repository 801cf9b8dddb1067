"""Detects walls: login pages, CAPTCHAs, empty JavaScript shells and pages that only forward.

A wall has next to no prose. Only such pages are looked at more closely, so an article that has a login box, or is
about CAPTCHAs, is never one.
"""

import re
from collections.abc import Callable
from itertools import accumulate

from turbohtml import Document

from crawler.formats import shells
from crawler.formats.extracted import FORWARDING_WALL, SCRIPT_WALL

_MAX_WALL_LENGTH = 3_000  # characters, menus and footers included
_SENTENCE = 80  # characters in a line, below which it is taken for a label or a menu entry
_MAX_PROSE = 500
_BARE_PAGE = 200  # characters that a form or a notice takes up by itself

_LINE = r"^[^\w\n]*"  # up to its first word
_CHALLENGE = re.compile(
    rf"{_LINE}(?:just a moment|attention required|are you a (?:robot|human)|robot check|security check)\W*(?:\||$)"
    rf"|{_LINE}(?:please )?(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: are|.re) (?:(?:a )?human|not a (?:ro)?bot)"
    rf"|{_LINE}(?:checking (?:your browser|if the site connection is secure)|making sure you.re not a bot)"
    rf"|{_LINE}(?:please )?(?:complete|solve) the (?:captcha|security check|challenge)"
    rf"|{_LINE}(?:enter|type) the characters you see|detected unusual traffic from your",
    re.IGNORECASE | re.MULTILINE,
)
_CHALLENGE_WIDGET = (
    ".g-recaptcha,.h-captcha,.cf-turnstile,#challenge-form,#px-captcha,"
    "iframe[src*=captcha i],img[src*=captcha i],input[name*=captcha i],script[src*=captcha-delivery]"
)
_SIGN_IN = re.compile(
    r"\b(?:(?:log|sign)[ -]?(?:in|on)|password|anmeld|einloggen|connexion|se connecter|iniciar sesi|accedi|inloggen"
    r"|entrar|войти|вход)|登录|ログイン|로그인",
    re.IGNORECASE,
)
_SIGN_IN_FIRST = re.compile(
    rf"{_LINE}(?:please |you (?:must|need to|have to) (?:be )?)?(?:log|sign)(?:ged|ed)?[ -]?in"
    r"(?: or \w+(?: up)?)? to (?:continue|view|see|read|access|download)"
    rf"|{_LINE}(?:(?:login|sign[ -]in|authentication) (?:is )?required|you need (?:access|permission))\W*$",
    re.IGNORECASE | re.MULTILINE,
)
_FORWARDING_ELEMENTS = "meta[http-equiv=refresh i][content*=url i],frame[src],iframe[src],embed[src],object[data]"


def detect(title: str, shown: str, embedded: list[str], parse: Callable[[], Document]) -> str | None:
    """Why this page is a wall, if it is. `parse` gives its untouched tree."""
    if len(shown) > _MAX_WALL_LENGTH or has_prose(shown, _MAX_PROSE):
        return None
    document = parse()
    if _is_challenge(title, shown, document):
        return "the page is a CAPTCHA or a check for robots"
    if _is_login(title, shown, document):
        return "the page asks for a login"
    if len(shown) < _SENTENCE and _forwards(document) and not shells.has_empty_mount_point(document):
        return FORWARDING_WALL
    if not has_prose("\n".join(embedded), _BARE_PAGE) and shells.is_shell(document):
        return SCRIPT_WALL
    return None


def has_prose(text: str, above: int = 0) -> bool:
    """Whether its sentences have more than so many characters."""
    lengths = (len(line) for line in text.split("\n") if len(line) >= _SENTENCE and line.count("/") < 3)
    return any(total > above for total in accumulate(lengths))


def _is_challenge(title: str, shown: str, document: Document) -> bool:
    if _CHALLENGE.search(f"{title}\n{shown}") and not document.select_one("textarea:not([name*=captcha])"):
        return True
    # A CAPTCHA under a contact or comment form guards the form, not the page.
    guards_form = document.select_one("textarea:not([name*=captcha]),input[type=email],input[type=password]")
    return len(shown) < _BARE_PAGE and not guards_form and bool(document.select_one(_CHALLENGE_WIDGET))


def _is_login(title: str, shown: str, document: Document) -> bool:
    if not document.select_one("input[type=password i]"):
        asks_for_name = _SIGN_IN.search(title) and document.select_one("input[type=email i],[autocomplete~=username]")
        return bool(asks_for_name or (not has_prose(shown) and _SIGN_IN_FIRST.search(f"{title}\n{shown}")))
    heading = document.select_one("h1")
    if _SIGN_IN.search(f"{title}\n{heading.text if heading else ''}") or _SIGN_IN_FIRST.search(shown):
        return True
    if document.select_one(":is(header,nav,aside,footer) input[type=password i]"):
        return False
    return len(document.remove("form,nav,header,footer,h1").to_text()) < _SENTENCE


def _forwards(document: Document) -> bool:
    return any(not element.closest("noscript") for element in document.select(_FORWARDING_ELEMENTS))
