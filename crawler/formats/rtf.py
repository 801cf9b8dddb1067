"""Rich Text Format, with its headers, footnotes, comments, text boxes, objects and pictures."""

import re

from striprtf.striprtf import rtf_to_text

from crawler.formats import mangled
from crawler.formats.builder import TextBuilder
from crawler.formats.decoding import repair_surrogates
from crawler.formats.extracted import ExtractedText
from crawler.formats.rawfile import RawFile
from crawler.formats.text import links_in

# The library drops these groups, so they are turned into plain paragraphs first.
_DROPPED_GROUP = re.compile(r"\{(?:\\\*)?\\(?:(?:header|footer)[lrf]?|footnote|annotation|shp|shpinst|shptxt)\b")
_REWRITES = (
    (_DROPPED_GROUP, r"{\\par "),
    (re.compile(r"(?<!\\)\\(?:nest)?cell\b ?"), r"\\tab "),
    # Its pattern for links can swallow the text between two.
    (re.compile(r"\\fldinst\b", re.IGNORECASE), r"\\*\\instruction"),
    (re.compile(r"[\x80-\xff]"), lambda byte: f"\\'{ord(byte[0]):02x}"),  # so that the code page applies
)
_HEX = r"([0-9a-fA-F][0-9a-fA-F\s]{63,}+)"
_OBJECT = re.compile(rf"\\objdata\s*+{_HEX}")
# A picture's digits follow its settings, some of which are in groups.
_GROUP = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_PICTURE = re.compile(rf"\{{(\\nonshppict\s*+\{{)?\\pict(?:\\[a-z]++-?\d*+|\s++|{_GROUP})*+{_HEX}")
_FONT = re.compile(r"\\f(\d{1,9})(?:\s*+\\(?!f\d|fcharset)\w++){0,9}+\s*+\\fcharset(\d{1,3})")


def read(file: RawFile) -> ExtractedText:
    source = file.data.removeprefix(b"\xef\xbb\xbf").decode("latin-1")
    objects, pictures = _OBJECT.findall(source), _PICTURE.findall(source)
    for pattern, replacement in _REWRITES:
        source = pattern.sub(replacement, source)
    plain: str = rtf_to_text(_with_tidy_fonts(source), errors="replace")  # type: ignore[no-untyped-call]
    builder = TextBuilder(file)
    builder.add(text := mangled.repair(repair_surrogates(plain).replace("\t\n", "\n").strip()))
    builder.links += links_in(text, file)
    if objects or pictures:
        from crawler.formats import embedded

        file.budget.spend_members(len(objects) + len(pictures))
        for number, digits in enumerate(objects, 1):
            if native := _native_data(_from_hex(digits)):
                embedded.add_native(native, f"object {number}", builder)
        shown = (digits for is_fallback, digits in pictures if not is_fallback)
        embedded.add_pictures(((f"picture {n}", _from_hex(digits)) for n, digits in enumerate(shown, 1)), builder)
    return builder.build("rtf")


def _from_hex(digits: str) -> bytes:
    digits = "".join(digits.split())
    return bytes.fromhex(digits[: len(digits) // 2 * 2])


def _native_data(ole1: bytes) -> bytes:
    """The content of an OLE 1 object, which follows its class, topic and item. One that is only linked has none."""
    at, field = 8, b""
    for _ in range(4 if ole1[4:5] == b"\x02" else 0):
        size = int.from_bytes(ole1[at : at + 4], "little")
        at, field = at + 4 + size, ole1[at + 4 : at + 4 + size]
    return field


def _with_tidy_fonts(source: str) -> str:
    """Puts a plain font table first, where the library looks.

    Its own search gives a font that has no character set the next one's, and can take hours on a malformed table.
    """
    fonts = "".join(rf"\f{number}\fcharset{charset} font;" for number, charset in _FONT.findall(source))
    return source.replace("{", rf"{{{{\fonttbl{fonts}}}", 1)
