"""Rich Text Format, with its headers, footnotes, comments and text boxes."""

import re

from striprtf.striprtf import rtf_to_text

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
_FONT = re.compile(r"\\f(\d{1,9})(?:\s*+\\(?!f\d|fcharset)\w++){0,9}+\s*+\\fcharset(\d{1,3})")


def read(file: RawFile) -> ExtractedText:
    source = file.data.removeprefix(b"\xef\xbb\xbf").decode("latin-1")
    for pattern, replacement in _REWRITES:
        source = pattern.sub(replacement, source)
    plain: str = rtf_to_text(_with_tidy_fonts(source), errors="replace")  # type: ignore[no-untyped-call]
    text = repair_surrogates(plain).replace("\t\n", "\n").strip()
    return ExtractedText(text, "rtf", links=links_in(text, file))


def _with_tidy_fonts(source: str) -> str:
    """Puts a plain font table first, where the library looks.

    Its own search gives a font that has no character set the next one's, and can take hours on a malformed table.
    """
    fonts = "".join(rf"\f{number}\fcharset{charset} font;" for number, charset in _FONT.findall(source))
    return source.replace("{", rf"{{{{\fonttbl{fonts}}}", 1)
