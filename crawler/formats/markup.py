"""Splits HTML into the text that it shows and the parts that lie aside from it, without building a tree.

Nearly every page comes this way, and its tree would cost more than its scoring. The patterns follow the tokenizer of
the HTML standard, and PCRE2 compiles them to machine code. A test holds them to the results of a full parser.

Each pattern is used in one substitution. The name of the last `(*:MARK)` that a match passed takes its place.
"""

from collections import defaultdict
from dataclasses import dataclass

import pcre2
from turbohtml import unescape

from crawler.formats.extracted import Unreadable
from crawler.formats.limits import MAX_HTML, MAX_TAGS, MIB

# Control characters stand in for the layout until white space has been collapsed.
_TYPED, _END_TYPED, _BLOCK, _LINE, _ROW, _CELL = "\x02", "\x03", "\x1c", "\x1d", "\x1e", "\x1f"
_AS_TYPED = bytes.maketrans(f"{_BLOCK}{_LINE}{_ROW}{_CELL}".encode(), b"\n\n\n\t")
# A part that is set aside lies between two NULs, which HTML itself drops, and opens with a letter for its kind.
_TITLE, _TAG, _SCRIPT, _JSON, _STRING, _LABEL, _FRAME = "\0T", "\0G", "\0S", "\0J", "\0R", "\0L", "\0F"
_PICTURE = "\0P"
_SET_ASIDE = b"$*MARK$1${1:+\0}"

_SPACE = r"\t\n\f\r\x20"
_NAME_END = rf"(?=[{_SPACE}/>])"
_NAME = rf"[^{_SPACE}/>][^{_SPACE}/>=]*+"
_EQUALS = rf"[{_SPACE}]*+=[{_SPACE}]*+"
_VALUE = rf"""(?:"[^"]*+"|'[^']*+'|[^{_SPACE}>]*+)"""
_ATTRIBUTE = rf"(?:[{_SPACE}/]++|{_NAME}(?:{_EQUALS}{_VALUE})?+)"
_DATA_URL = r"data:(?:[,;]|text/(?:html|plain|csv)|application/(?!(?:x-)?(?:font|javascript)))"
_PICTURE_URL = r"""data:image/(?!svg)[^"']{2000}"""  # a shorter one is an icon or a placeholder
_ONE_WORD = r"""(?: (?:https?:|/)[^"'\x20]*+ | [^"'\x20\n%&\\\x80-\xff]{0,80}+ | [^"']{0,20}+ )"""
# An attribute that holds no sentence: it is for the browser alone, or is an address or a word.
_WORDLESS = rf"""(?:
    \x20 (?:class|href|id|style|rel|d|sizes|media|allow|(?:data-(?:lazy-)?)?src(?:set)?)
        = (?!.(?:{_DATA_URL}|{_PICTURE_URL})) (?:"[^"]*+"|'[^']*+')
  | [{_SPACE}/]++
  | {_NAME} (?: {_EQUALS} (?:"{_ONE_WORD}"|'{_ONE_WORD}'|(?!["'])[^{_SPACE}>]*+) | (?!{_EQUALS}) )
)"""
_WORDY = rf"(?:alt|value|placeholder|label|srcdoc){_EQUALS}"
_BLOCKS = """div|li|p|ul|h[1-6]|ol|d[dlt]|section|article|header|footer|nav|aside|main|button|figure|figcaption|noscript
    |select|option|optgroup|blockquote|hr|caption|center|fieldset|legend|address|details|summary|dialog|menu|search
    |hgroup|template|iframe|noframes|noembed"""
_LEAVING_SVG = "p|div|pre|table|br|b|i|span|h[1-6]|[uod]l|li|code|center|blockquote"  # these end even its <style>
_DRAWN_LINES = r"/svg | /?text | tspan(?=[^>]*\s(?:x|d?y)=)"


def _tag(names: str, mark: str = "") -> str:
    """A tag that leaves this mark. It is set aside if an attribute may hold words."""
    left = f"(*:{mark})" if mark else ""
    return rf"(?:{names}) {_NAME_END} {_WORDLESS}*+ (?| > {left} | ({_ATTRIBUTE}*+) (?:>|\z) (*:{mark}{_TAG}) )"


def _raw_start(name: str) -> str:
    """A start tag whose content is not markup. In SVG and XHTML it may close itself, and so have no content."""
    return rf"{name} {_NAME_END} {_ATTRIBUTE}*+ (?<!/)>"


def _raw_text(name: str) -> str:
    return rf"(?: [^<]++ | <(?!/{name}{_NAME_END}) )*+"


_MARKUP = pcre2.compile(
    rf"""(?isx) < (?: (?:/a|/span|span)>< (?=[/a-z]) )*+ (?|
        {_tag("/?(?:a|span)")}
      | (?!option[^>]*label) {_tag(f"/?(?:{_BLOCKS})", _BLOCK)}
            (?: [{_SPACE}]++ | </?(?:div|li|a|ul|p|span) {_NAME_END} {_WORDLESS}*+ > )*+
      | {_tag("/?br", _LINE)} | {_tag("t[dh]", _CELL)} | {_tag("tr|/table", _ROW)} | {_tag("table", _BLOCK)}
      | (?: img | input | option(?=[^>]*label) ) {_NAME_END} (?: {_WORDY}"" | (?!{_WORDY}){_WORDLESS} )*+
            (?| > | ({_ATTRIBUTE}*+) > (*:{_TAG}) )
      | meta {_NAME_END} (?=[^>]*description) {_ATTRIBUTE}*? \b content {_EQUALS}
            (?| "([^"]*+)" | '([^']*+)' ) {_ATTRIBUTE}*+ > (*:{_LABEL})
      | (?=script[^>]*type{_EQUALS}["']?\w++/(?!ld\+)[\w.+-]*json) {_raw_start("script")} ({_raw_text("script")})
            (*:{_JSON})
      | (?=script[^>]*type{_EQUALS}["']?text/(?!javascript)[\w-]*(?:template|tmpl|html|plain|markdown|csv|xml))
            {_raw_start("script")} ({_raw_text("script")}) (*:{_STRING})
      | ({_raw_start("script")} {_raw_text("script")}) (*:{_SCRIPT})
      | {_raw_start("style")} {_raw_text(f"style{_NAME_END}|(?:{_LEAVING_SVG})")}
      | !-- (?| -?> | ((?: [^-]++ | -(?!-!?>) )*+) (?:--!?>|\z) (*:{_STRING}) )
      | {_raw_start("title")} ({_raw_text("title")}) (*:{_TITLE})
      | svg {_NAME_END} {_ATTRIBUTE}*+ > () (*: {_TITLE})  # so that an icon's title is not the first
      | {_tag(_DRAWN_LINES, " ")}
      | {_tag("pre|listing", _BLOCK + _TYPED)}
      | {_tag("/(?:pre|listing|textarea|xmp)", _END_TYPED + _BLOCK)}
      | textarea {_NAME_END} ({_ATTRIBUTE}*+) (?<!/)> ({_raw_text("textarea")}) (*:{_BLOCK}{_TYPED}{_TAG})
      | xmp {_NAME_END} ({_ATTRIBUTE}*+) > ({_raw_text("xmp")}) (*:{_BLOCK}{_TYPED}{_TAG})
      | plaintext {_NAME_END} ({_ATTRIBUTE}*+) > (.*+) (*:{_BLOCK}{_TYPED}{_TAG})
      | {_tag(f"/?[a-z][^{_SPACE}/>]*+")}
      | [!?/] ([^>]*+) (?:>|\z) (*:{_STRING})
    )""".encode()
)
_QUOTED = rf"""(?| "([^"]*+)" | '([^']*+)' | ([^{_SPACE}>]*+) )"""
_ATTRIBUTES = pcre2.compile(
    rf"""(?isx) (?: > | (?!{_WORDY}) {_WORDLESS} )*+ (?|
        srcdoc {_EQUALS} {_QUOTED} (*:{_FRAME})
      | {_WORDY} {_QUOTED} (*:{_LABEL})
      | {_NAME} {_EQUALS} (?=.{_DATA_URL}) (?| "[^",]*+,?([^"]*+)" | '[^',]*+,?([^']*+)' ) (*:{_LABEL})
      | {_NAME} {_EQUALS} (?=.{_PICTURE_URL}) {_QUOTED} (*:{_PICTURE})
      | {_NAME} {_EQUALS} {_QUOTED} (*:{_STRING})
      | \z
    )""".encode()
)
_GAP = f"{_SPACE}{_BLOCK}{_LINE}"
_WHITE_SPACE = pcre2.compile(
    rf"""(?x)
        \x20 (?=[!-\xff]) (*SKIP)(*FAIL)
      | {_TYPED} [^{_END_TYPED}]*+ (*SKIP)(*FAIL)
      | [{_GAP}]*+ {_ROW} [{_GAP}{_ROW}]*+ (?:{_CELL}[{_GAP}]*+)? (*:{_LINE})
      | [{_GAP}]*+ {_CELL} [{_GAP}]*+ (*:{_CELL})
      | [{_SPACE}]*+ {_LINE} [{_SPACE}]*+ (?![{_GAP}]) (*:{_LINE})
      | [{_SPACE}]*+ [{_BLOCK}{_LINE}] [{_GAP}]*+ (*:{_LINE}{_LINE})
      | [{_SPACE}]++ (*: )
    """.encode()
)


@dataclass(frozen=True, slots=True)
class SplitPage:
    """A page's text, and the parts that a browser does not lay out."""

    title: str
    shown: str  # with an empty line between blocks, and tabs between a row's cells
    labels: list[str]  # form values and hints, descriptions of images and of the page, and the content of data: URLs
    frames: list[str]  # the markup of inline frames
    json: list[str]
    scripts: list[bytes]
    strings: list[str]  # comments, templates and the other long attributes
    pictures: list[bytes]  # data: URLs


def split(markup: bytes) -> SplitPage:
    """Splits UTF-8 markup. Raises UnicodeDecodeError if what it keeps is not UTF-8."""
    if len(markup) > MAX_HTML:
        raise Unreadable(f"more than {MAX_HTML // MIB} MiB of HTML")
    if len(markup) > MAX_TAGS and markup.count(b"<") > MAX_TAGS:
        raise Unreadable(f"holds more than {MAX_TAGS:,} tags")
    aside: dict[int, list[bytes]] = defaultdict(list)
    shown = _set_aside(_MARKUP.sub(_SET_ASIDE + b"$2", markup.replace(b"\0", b"")), aside)
    _set_aside(_ATTRIBUTES.sub(_SET_ASIDE, b">".join(dict.fromkeys(aside[ord(_TAG[1])]))), aside)

    def decoded(kind: str) -> list[str]:
        return unescape(b"\0".join(aside[ord(kind[1])]).decode()).split("\0")

    title, *other_titles = (" ".join(title.split()) for title in decoded(_TITLE))
    return SplitPage(
        title=title,
        shown=_lay_out(shown),
        labels=other_titles + decoded(_LABEL),
        frames=decoded(_FRAME),
        json=[source.decode() for source in aside[ord(_JSON[1])]],
        scripts=aside[ord(_SCRIPT[1])],
        strings=decoded(_STRING),
        pictures=aside[ord(_PICTURE[1])],
    )


def _set_aside(marked: bytes, aside: dict[int, list[bytes]]) -> bytes:
    """Files the marked parts under their kinds, and returns the rest."""
    pieces = marked.split(b"\0")
    for piece in pieces[1::2]:
        aside[piece[0]].append(piece[1:])
    return b"".join(pieces[::2])


def _lay_out(shown: bytes) -> str:
    collapsed = _WHITE_SPACE.sub(b"$*MARK", shown).translate(_AS_TYPED, f"{_TYPED}{_END_TYPED}".encode())
    return unescape(collapsed.replace(b"\r\n", b"\n").strip(b" \n").decode())
