"""Files pasted as Base64, which is how a document gets on to a site that takes only text."""

import binascii
import re
from dataclasses import replace

from crawler.formats.item import Item
from crawler.formats.reading import Reading

# How ZIP and Office, PDF, old Office, RTF and gzip files begin. Inline images are too common to be worth their OCR.
_OPENINGS = ("UEsDB", "JVBERi0", "0M8R4KGxGu", "e1xydG", "H4sI")
_DIGIT = "[A-Za-z0-9+/]"
_BLOCK = re.compile(
    rf"(?<!{_DIGIT})(?={'|'.join(_OPENINGS)}){_DIGIT}{{40,}}+(?:\s{{1,12}}{_DIGIT}{{40,}}+)*+"
    rf"(?P<rest>\s{{1,12}}{_DIGIT}++={{0,2}})?"
)


def with_pasted_files(reading: Reading, item: Item) -> Reading:
    """Their text follows the reading's own, whose offsets stay as they were."""
    if all(reading.text.rfind(opening) < 0 for opening in _OPENINGS):  # twice as quick as `in`, on every page
        return reading
    if not (blocks := list(_BLOCK.finditer(reading.text))):
        return reading
    from crawler.formats.parts import Parts

    item.budget.list_members(len(blocks))
    parts = Parts(item)
    parts.add_reading(reading)
    for number, block in enumerate(blocks, 1):
        parts.add_file(_decoded(block), f"Base64 file {number}")
    whole = parts.reading(reading.format)
    return replace(reading, text=whole.text, spans=whole.spans, links=whole.links, skipped=whole.skipped)


def _decoded(block: re.Match[str]) -> bytes:
    """What follows the long lines is either the short last one, or the next word of the text."""
    lines = block[0].split()
    if block["rest"] and (len(lines) == 2 or len(lines[-2]) != len(lines[0]) or len(lines[-1]) % 4):
        lines.pop()
    digits = "".join(lines).rstrip("=")
    return binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")
