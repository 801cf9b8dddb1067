"""Sets a PDF page's lines again from the places of their glyphs, where PDFium's own text is wrong.

It parts letters that are spaced out, and puts right-to-left text in an order that depends on the file's maker.
"""

import ctypes
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, quantiles

import pypdfium2 as pdfium
import pypdfium2.raw as api

_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RTL_LETTER = re.compile(rf"(?!\d)[{_RTL}]")
_LATIN_LETTER = re.compile("[A-Za-z]")
_SPACED_OUT = re.compile(r" (?:[^\W\d_\u2e80-\uffff]{1,2} ){7}")
# In strings with a letter for each glyph: R and L for the letters of each direction, N for a digit.
_LEFT_TO_RIGHT = re.compile(r"L(?:[^R]*L)?N*|N+(?:[.,:/-]N+)*")
_RIGHT_TO_LEFT = re.compile(r"R(?:[^L]*R)?")
# As shares of a line's height.
_WORD_GAP = 0.12
_WIDEST_TRACKING = 1.0


@dataclass(slots=True)
class _Glyph:
    text: str  # several letters for a ligature
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def kind(self) -> str:
        first = self.text[0]
        return "N" if first.isdigit() else "R" if _RTL_LETTER.match(first) else "L" if first.isalpha() else first


def page_text(text_page: pdfium.PdfTextPage) -> str:
    # PDFium joins a word that was hyphenated at a line's end, and marks the join with a non-character.
    text: str = text_page.get_text_range().replace("\r\n", "\n").replace("\ufffe", "").strip()
    rtl_letters = 0 if text.isascii() else len(_RTL_LETTER.findall(text))
    if (rtl_letters or _has_spaced_letters(text)) and _is_upright(text_page):
        is_rtl = rtl_letters > len(_LATIN_LETTER.findall(text))
        return "\n".join(_set_line(line, is_rtl) for line in _lines(text_page))
    return text


def _has_spaced_letters(text: str) -> bool:
    return any(len(run) < 20 for run in _SPACED_OUT.findall(text))  # mostly single letters, not short words


def _is_upright(text_page: pdfium.PdfTextPage) -> bool:
    return bool(abs(api.FPDFText_GetCharAngle(text_page, text_page.count_chars() // 2)) < 0.1)


def _lines(text_page: pdfium.PdfTextPage) -> Iterator[list[_Glyph]]:
    """The glyphs that are drawn one after another at one height."""
    line: list[_Glyph] = []
    x, y, baseline = ctypes.c_double(), ctypes.c_double(), 0.0
    for index in range(text_page.count_chars()):
        code = api.FPDFText_GetUnicode(text_page, index)
        if api.FPDFText_IsGenerated(text_page, index) or 0xD800 <= code <= 0xDFFF or code > 0x10FFFF:
            continue
        letter = "-" if api.FPDFText_IsHyphen(text_page, index) else chr(code)
        glyph = _Glyph(letter, *text_page.get_charbox(index, loose=True))
        if line and unicodedata.combining(letter):
            line[-1].text += letter
        elif line and (glyph.left, glyph.right) == (line[-1].left, line[-1].right) and glyph.top == line[-1].top:
            # PDFium has turned the ligature's letters round with the rest.
            line[-1].text = letter + line[-1].text if glyph.kind == "R" else line[-1].text + letter
        elif glyph.right > glyph.left:
            api.FPDFText_GetCharOrigin(text_page, index, x, y)
            if line and abs(y.value - baseline) > max(glyph.height, line[-1].height) / 2:
                yield line
                line = []
            baseline = y.value
            line.append(glyph)
    if line:
        yield line


def _set_line(glyphs: list[_Glyph], page_is_rtl: bool) -> str:
    kinds = Counter(glyph.kind for glyph in glyphs)
    is_rtl = kinds["R"] > kinds["L"] or (page_is_rtl and (kinds["R"] or not kinds["L"]))
    visual = _with_spaces(sorted(glyphs, key=lambda glyph: glyph.left + glyph.right))
    logical = _turned(visual[::-1], _LEFT_TO_RIGHT) if is_rtl else _turned(visual, _RIGHT_TO_LEFT)
    return " ".join(unicodedata.normalize("NFKC", "".join(glyph.text for glyph in logical)).split())


def _with_spaces(glyphs: list[_Glyph]) -> list[_Glyph]:
    """Puts a space wherever a gap is wider than those between the line's letters."""
    letters = [glyph for glyph in glyphs if not glyph.text.isspace()]
    if len(letters) < 2:
        return letters
    height = quantiles((glyph.height for glyph in letters), n=10, method="inclusive")[-1]  # some boxes are only the ink
    tracking = median(after.left - before.right for before, after in pairwise(letters))
    if not _WORD_GAP / 2 * height < tracking < _WIDEST_TRACKING * height:
        tracking = _WORD_GAP * height if len(letters) < len(glyphs) else 0
        letters = glyphs  # its own spaces part words, and not letters
    spaced = letters[:1]
    for before, after in pairwise(letters):
        turns = {before.kind, after.kind} in ({"R", "L"}, {"R", "N"})  # where PDFium drops the file's own space
        if after.left - before.right > (0 if turns else tracking) + _WORD_GAP * height:
            spaced.append(_Glyph(" ", before.right, before.bottom, after.left, before.top))
        spaced.append(after)
    return spaced


def _turned(glyphs: list[_Glyph], runs: re.Pattern[str]) -> list[_Glyph]:
    """Reverses the runs that go against the line's direction."""
    for run in runs.finditer("".join(glyph.kind for glyph in glyphs)):
        glyphs[run.start() : run.end()] = reversed(glyphs[run.start() : run.end()])
    return glyphs
