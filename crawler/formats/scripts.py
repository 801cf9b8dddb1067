"""Finds the prose in a page's scripts, comments and attributes, and leaves their code.

Scripts are never parsed. Their strings are cut out and unescaped in bulk, and each is then taken for prose, markup,
more JSON or code, or nothing worth reading. Sites nest these: HTML in JSON in a string in a script.
"""

import binascii
import json
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote_plus

import pcre2

from crawler.formats.pasted import BASE64_SIGNATURES

_MAX_NESTING = 4

_BREAK = r"(?:[\x20\n\x80-\xff]|\\[nux]|\\\\(?=[nux\\])|%[28-9A-Eu]|%5Cu)"  # where a word might end


def _string(ends: str) -> str:
    """The inside of a string, up to one of these characters, if it may hold words: three breaks, or Base64."""
    word = rf"(?: [^{ends}\0\\\x20\n%\x80-\xff]++ | (?!{_BREAK}) (?:%|\\[^\0]) )*+"
    return rf"""(?= (?: {word} (?![{ends}]) {_BREAK} ){{3}} | [\w+/\\]{{100}} | data:application/ )
        ( (?: [^{ends}\0\\]++ | \\\r?[^\0] )*+ )"""


# A quote opens a string where code could begin one. So a stray quote, in a comment say, misleads only once.
_OPENS = r"(?<= [=:(\[,{+?|&>] . | [=:(\[,{+?|&>nt\s] \s . | return . )"
_DOUBLE, _SINGLE, _TEMPLATE, _UP_TO_A_QUOTE = map(_string, (r'"\n', r"'\n", "`", '"'))
_STRINGS = pcre2.compile(
    rf"""(?sx) (?: [^"'`]*+ (?:
        (?| " {_OPENS} {_DOUBLE} " | ' {_OPENS} {_SINGLE} '
          | ` (?:{_OPENS}|(?<=html.|raw.|md.)) {_TEMPLATE} ` ) (*ACCEPT)
      | . | \z (*ACCEPT)
    ) )++""".encode()
)
# JSON is cut at every quote, since a streamed chunk may begin in the middle of a string.
_STRINGS_IN_JSON = pcre2.compile(
    rf"""(?sx) (?: [^"\0]*+ (?: (?<!\\) . {_UP_TO_A_QUOTE} (*ACCEPT) | . | \z (*ACCEPT) ) )++""".encode()
)
# JavaScript's escapes as JSON spells them, and a bare quote escaped, so that one call to the JSON decoder undoes all.
_NOT_JSON = pcre2.compile(
    rb"""(?sx) \\ (?: ["\\/bfnrt] | u[0-9a-fA-F]{4} ) (*SKIP)(*FAIL)
       | %u (?=[0-9A-F]{4}) (*:\u) | \\ x (?=[0-9a-fA-F]{2}) (*:\u00) | \\ \r?\n | \\ | " (*:\")"""
)

_LETTERS = r"[a-zA-Z\x80-\xff][a-zA-Z'\x80-\xff]"
_NUMBER = r"(?:[$€£]?\d[\d.,%]*+\x20)?"
# Four words in a row, or ten characters of a script that has no spaces.
_WORDS = rf"""(?: \x20 {_LETTERS}++ [,.;:]? \x20 {_NUMBER} {_LETTERS}*+ [,.;:]? \x20 {_NUMBER} {_LETTERS}
    | (?:[\xe0-\xe1\xe3-\xed][\x80-\xbf]{{2}}){{10}} )"""
_ENCODED_WORDS = r"(?: (?:(?:%20|\+)[a-zA-Z\x80-\xff]++){4} | (?:%[89A-E]\w){10} | (?:%5Cu\w{4}){4} )"
_HAS_WORDS = rf"(?= (?: [^\0\x20\xe0-\xed]++ | (?!{_WORDS}) [^\0] )*+ [^\0] )"
_KIND = pcre2.compile(
    rf"""(?sx) \0 \s*+ (?|
        (?= (?!<) (?: [^\0"]++ | "(?!:["\[{{\d]|:\x20["\[{{]) )*+ " | \[[\[{{\s]*+" ) ([^\0]++) (*:\0J)
      | (?= (?:[{{!]|\(function|function|var\x20|if\x20?\(|[\w$.\#-]++[({{=]) [^\0]* [;}})] \s*+ (?![^\0]) )
            ([^\0]++) (*:\0C)
      | (?= [^\0<]*+ (?: <(?!/[a-z]\w*+>|br\b|p>) [^\0<]*+ )*+ < )
            (?| (?: {_HAS_WORDS} | (?=[^\0]*?</td>) ) ([^\0]++) (*:\0M) | [^\0]++ )
      | (?: {_HAS_WORDS} | (?= (?:[^\0\n]{{8,}}+\n++){{5}} ) ) ([^\0]++) (*:\0P)
      | (?:data:application/[^\0,]*+,)? ([a-zA-Z\d+/]{{100,}}+={{0,2}}) (?![^\0]) (*:\0B)
      | (?= (?!https?:|mailto:|/) [^\0\x20]*? {_ENCODED_WORDS} ) ([^\0]++) (*:\0U)
      | [^\0]*+
    )""".replace(r"(*:\0", "(*:\0").encode()
)


def prose(scripts: list[bytes], strings: list[str], text_of: Callable[[str], str]) -> list[str]:
    """The passages of prose in these scripts, and among these strings, each once. `text_of` reads markup."""
    found: list[bytes] = []
    markup: list[bytes] = []
    unsorted = ["\0".join(dict.fromkeys(strings)).encode(), _unescaped(_STRINGS, scripts)]
    for _ in range(_MAX_NESTING):
        kinds: dict[str, list[bytes]] = {kind: [] for kind in "JCMPUB"}
        for piece in dict.fromkeys(_KIND.sub(b"$*MARK$1", b"\0".join([b"", *unsorted])).split(b"\0")[1:]):
            kinds[chr(piece[0])].append(piece[1:])
        found += kinds["P"]
        markup += kinds["M"]
        unsorted = [unquote_plus(string.decode()).encode() for string in kinds["U"]]
        for block in kinds["B"]:
            if block.decode().startswith(BASE64_SIGNATURES):
                found.append(block)
            else:
                with suppress(ValueError):
                    unsorted.append(binascii.a2b_base64(block + b"==").decode().encode())
        if kinds["J"]:
            unsorted.append(_unescaped(_STRINGS_IN_JSON, kinds["J"]))
        if kinds["C"]:
            unsorted.append(_unescaped(_STRINGS, kinds["C"]))
        if not unsorted:
            break
    passages = list(map(bytes.decode, found))
    return [*passages, text_of(b"<p>".join(markup).decode())] if markup else passages


def _unescaped(pattern: pcre2.Pattern, sources: list[bytes]) -> bytes:
    """The strings that the pattern finds, with NUL between them."""
    strings = pattern.sub(b"$1\0", b"\0".join([b"", *sources]))
    as_json = _NOT_JSON.sub(b"$*MARK", strings).decode()
    unescaped: str = json.loads(f'"{as_json}"', strict=False)
    return unescaped.encode(errors="replace")  # escapes can spell half a surrogate pair
