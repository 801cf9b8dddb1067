"""Files pasted as Base64, which is how a document gets on to a site that takes only text."""

import binascii
import re
from dataclasses import replace

from crawler.formats.extracted import ExtractedText
from crawler.formats.rawfile import RawFile

# How ZIP and Office, PDF, old Office, RTF and gzip files begin. Inline images are too common to be worth their OCR.
_SIGNATURES = ("UEsDB", "JVBERi0", "0M8R4KGxGu", "e1xydG", "H4sI")
_DIGIT = "[A-Za-z0-9+/]"
_BLOCK = re.compile(
    rf"(?<!{_DIGIT})(?={'|'.join(_SIGNATURES)}){_DIGIT}{{40,}}+(?:\s{{1,12}}{_DIGIT}{{40,}}+)*+"
    rf"(?P<rest>\s{{1,12}}{_DIGIT}++={{0,2}})?"
)


def with_pasted_files(extracted: ExtractedText, file: RawFile) -> ExtractedText:
    """Their text follows the reading's own, whose offsets stay as they were."""
    if all(extracted.text.rfind(opening) < 0 for opening in _SIGNATURES):  # twice as quick as `in`, on every page
        return extracted
    if not (blocks := list(_BLOCK.finditer(extracted.text))):
        return extracted
    from crawler.formats.builder import TextBuilder

    file.budget.spend_members(len(blocks))
    builder = TextBuilder(file)
    builder.add_extracted(extracted)
    for number, block in enumerate(blocks, 1):
        builder.add_file(_decoded(block), f"Base64 file {number}")
    whole = builder.build(extracted.format)
    return replace(extracted, text=whole.text, spans=whole.spans, links=whole.links, skipped=whole.skipped)


def _decoded(block: re.Match[str]) -> bytes:
    """What follows the long lines is either the short last one, or the next word of the text."""
    lines = block[0].split()
    if block["rest"] and (len(lines) == 2 or len(lines[-2]) != len(lines[0]) or len(lines[-1]) % 4):
        lines.pop()
    digits = "".join(lines).rstrip("=")
    return binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")
