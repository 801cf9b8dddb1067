"""Files that are pasted into text as Base64."""

import binascii
import re
from dataclasses import replace

import pcre2

from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText
from crawler.formats.rawfile import RawFile

# ZIP and Office, PDF, old Office, RTF, gzip, 7z, RAR and Zstandard. Inline images are too common to be worth their OCR.
BASE64_SIGNATURES = ("UEsDB", "JVBERi0", "0M8R4KGxGu", "e1xydG", "H4sI", "N3q8ryc", "UmFyIRo", "KLUv/")

_SIGNATURE = "|".join(BASE64_SIGNATURES)
# It runs on every page. PCRE2 is far quicker than `re`, and more so if it need not stop at each "e".
_ANY_SIGNATURE = pcre2.compile("|".join(signature.lstrip("e") for signature in BASE64_SIGNATURES))
_DIGIT = "[A-Za-z0-9+/]"
_BASE64_BLOCK = re.compile(
    rf"(?<!{_DIGIT})(?={_SIGNATURE}){_DIGIT}{{40,}}+(?:\s{{1,12}}{_DIGIT}{{40,}}+)*+"
    rf"(?P<rest>\s{{1,12}}{_DIGIT}++={{0,2}})?"
)


def with_base64_files(extracted: ExtractedText, file: RawFile) -> ExtractedText:
    """Appends the text of files that are pasted as Base64, so that the earlier offsets stay as they were."""
    if not _ANY_SIGNATURE.search(extracted.text) or not (blocks := list(_BASE64_BLOCK.finditer(extracted.text))):
        return extracted
    file.budget.spend_members(len(blocks))
    builder = TextBuilder(file)
    builder.add_extracted(extracted)
    for number, block in enumerate(blocks, 1):
        builder.add_file(_decode_base64(block), f"Base64 file {number}")
    whole = builder.build(extracted.format)
    return replace(extracted, text=whole.text, spans=whole.spans, links=whole.links, skipped=whole.skipped)


def _decode_base64(block: re.Match[str]) -> bytes:
    """The block's bytes. What follows its long lines is its short last line, or else the text's next word."""
    lines = block[0].split()
    if block["rest"] and (len(lines) == 2 or len(lines[-2]) != len(lines[0]) or len(lines[-1]) % 4):
        lines.pop()
    digits = "".join(lines).rstrip("=")
    return binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")
