"""Repairs text that was mangled before it was saved: left in quoted-printable, or decoded in the wrong encoding."""

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import pcre2

from crawler.formats.decoding import decode
from crawler.formats.extracted import Unreadable

_QUOTED_PRINTABLE = r"""=(?:
      [89A-F][0-9A-F] =[0-9A-F]{2}                                    # a character of several bytes
    | (?<=[a-zA-Z\x20]=) [9C-F][0-9A-F] [a-z]*+ [\x20,.]              # an accented letter in a word
    | (?<=[^\n]{64}[^\n=]=) (?<![^\n]{80}) \r?\n{1,2} (?=\x20?\S)      # a full line that goes on
    | (?<=[a-z]=)\x20[a-z][^\n]{60,74}=(?=\x20)                     # two such lines, run together
)"""
_LEAST_SIGNS = 2
_MAX_GAP = 1_000  # characters between two signs of one quoted-printable paste
_SOFT_BREAK = re.compile(r"=[ \t]*(?:\r\n?|\n){1,2}(?:>+ )*|= ")  # with the marks of a quoted reply
_ASCII = re.compile(r"[\t\n\r -~]+")
_CHARSET = re.compile(r"charset=(?:3D)?\"?([\w-]+)", re.IGNORECASE)


def _three_letters_in(encoding: str) -> str:
    """A pattern for three UTF-8 characters in a row, of any script but Latin, that were read in this encoding."""
    after, of_two, of_three = (
        "[" + bytes(range(*codes)).decode(encoding, "ignore") + "]" for codes in ((128, 192), (206, 224), (224, 238))
    )
    return f"(?:{of_two}{after}|{of_three}{after}{{2}}){{3}}"


# UTF-8 that was read as Windows-1252, Windows-1250, Windows-1251, Mac Roman or a DOS code page.
_OTHER_SCRIPTS = {encoding: _three_letters_in(encoding) for encoding in ("cp1251", "mac-roman", "cp437")}
_AFTER_LEAD = "\x80-\xbfŒœŠšŸŽžƒˆ˜–-›€™"
_MISREAD_UTF8 = (
    rf"[Â-ÅÎ-Ñ×-ÛĂĹ][{_AFTER_LEAD}]|Ă[źĽˇ]|[ĹÄ][˝ľżĽşŤť]|[à-í](?!\xa0»)[{_AFTER_LEAD}]{{2}}"
    r"|вЂ|‚Ä|√[†-•§©®°±¢£º∂≠≥]|ΓÇ|├(?<=[a-z]├)[^─-┿\s]|" + "|".join(_OTHER_SCRIPTS.values())
)
_UTF8_SIGN = re.compile(_MISREAD_UTF8)
# Other misreadings: what each looks like, and the encodings that may have been wrongly used.
_HIGH = "\xa1-\xff\x80-\x9fŒœŠšŸŽžƒˆ˜‚„…†‡‰‹"
_MISREADINGS = (
    (r"[À-ÿ]{4,24}+[ ,.]{1,2}[À-ÿ]{2,24}+[ ,.]{1,2}[À-ÿ]{4}", _HIGH, ["sloppy-cp1252"]),  # Cyrillic, Greek, Arabic
    (r"(?:[‚\x82][Ÿ\x9f-\xf1]){3}", f"{_HIGH}‘’“”•–—˜™›", ["sloppy-cp1252"]),  # hiragana in Shift JIS
    (rf"(?:([{_HIGH}])(?!\1{{2}})[@-~]?){{16}}", _HIGH, ["sloppy-cp1252"]),  # Chinese, Japanese, Korean, Thai
    (r"[а-я][А-Я]{3,24}+ [А-Я]{2}", "А-я", ["sloppy-cp1251", "koi8-r"]),  # each has capitals for the other's letters
)
# It runs on every page, and is ten times as quick for as long as no sign opens with an ASCII letter.
_ANY_SIGN = pcre2.compile(
    "|".join([f"(?x:{_QUOTED_PRINTABLE})", _MISREAD_UTF8, *(sign for sign, _, _ in _MISREADINGS)])
)


def repair(text: str) -> str:
    """The text as it was written. Sound text comes back as it is."""
    if not _ANY_SIGN.search(text):
        return text
    text = _without_quoted_printable(text)
    if len(list(islice(pcre2.finditer(_MISREAD_UTF8, text), _LEAST_SIGNS))) == _LEAST_SIGNS:
        # Line by line, since the page around a paste is usually sound.
        text = "\n".join([_as_utf8(line) if _is_misread_utf8(line) else line for line in text.split("\n")])
    for sign, characters, encodings in _MISREADINGS:
        if pcre2.search(sign, text):
            text = max((_decoded_again(text, characters, one) for one in encodings), key=_common_russian_letters)
    return text


def _common_russian_letters(text: str) -> int:
    return sum(map(text.count, "оеаинт"))


def _without_quoted_printable(text: str) -> str:
    pieces, reached, charset = [], 0, ""
    for start, end in _quoted_printable_spans(text):
        before = text[reached:start]
        charset = [charset, *_CHARSET.findall(before)][-1]
        pieces += [before, _unquoted(text[start:end], charset)]
        reached = end
    return "".join([*pieces, text[reached:]])


def _quoted_printable_spans(text: str) -> Iterator[tuple[int, int]]:
    """Stretches of whole lines in which the signs of quoted-printable come close together."""
    groups: list[list[re.Match[str]]] = []
    for sign in re.finditer(_QUOTED_PRINTABLE, text, re.VERBOSE):
        if not groups or sign.start() - groups[-1][-1].end() > _MAX_GAP:
            groups.append([])
        groups[-1].append(sign)
    reached = 0
    for signs in groups:
        if len(signs) >= _LEAST_SIGNS and signs[-1].end() > reached:
            start = max(reached, text.rfind("\n", reached, signs[0].start()) + 1)
            reached = text.find("\n", signs[-1].end()) + 1 or len(text)
            yield start, reached


def _unquoted(paste: str, charset: str) -> str:
    def unquote(stretch: re.Match[str]) -> str:
        with suppress(Unreadable):
            return decode(binascii.a2b_qp(stretch[0]), f"text/plain; charset={charset}")
        return stretch[0]

    return _ASCII.sub(unquote, _SOFT_BREAK.sub("", paste))


def _as_utf8(line: str) -> str:
    import ftfy

    for encoding, sign in _OTHER_SCRIPTS.items():  # ftfy passes some of these as sound
        if re.search(sign, line):
            with suppress(UnicodeError):
                return line.encode(encoding).decode()
    return ftfy.fix_encoding(line)


def _is_misread_utf8(line: str) -> bool:
    """Whether the signs make up much of what is not ASCII. Other misreadings hold a few by chance."""
    return 2 * len("".join(_UTF8_SIGN.findall(line))) > len(_ASCII.sub("", line))


def _decoded_again(text: str, characters: str, encoding: str) -> str:
    """Turns the stretches that are mostly these characters back into bytes, and detects their true encoding."""
    from ftfy.fixes import fix_c1_controls  # ftfy also brings the "sloppy" codecs, which map every byte as browsers do

    pieces = re.split(rf"((?:[{characters}][\t -~\xa0‘’“”•–—˜™›€]{{0,12}}?){{3,}}[{characters}][@-~]?)", text)
    try:
        restored = decode(fix_c1_controls("\n".join(pieces[1::2])).encode(encoding, "replace")).split("\n")
    except Unreadable:
        return text
    if len(restored) == len(pieces) // 2:
        pieces[1::2] = restored
    return "".join(pieces)
