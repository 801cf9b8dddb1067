"""Tells formats apart by their content and hands each file to its reader."""

import re
from dataclasses import replace
from importlib import import_module

from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.limits import MAX_BYTES, MAX_CHARACTERS, TOO_LARGE, TOO_MUCH_TEXT
from crawler.formats.rawfile import RawFile

# Each group but `sqlite` is named for the module that reads the format.
_SIGNATURES = re.compile(
    rb"""
      (?P<pdf> %PDF-\d )
    | (?P<zipped> PK\x03\x04 | PK\x05\x06 )
    | (?P<compound> \xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 )
    | (?P<rtf> (?:\xef\xbb\xbf)? \{\\rtf )
    | (?P<compressed> \x1f\x8b\x08 | BZh\d1AY&SY | \xfd7zXZ\x00 | \x28\xb5\x2f\xfd | \x50\x2a\x4d\x18 )
    | (?P<sevenzip_rar> 7z\xbc\xaf | Rar!\x1a\x07 )
    | (?P<image> \x89PNG | \xff\xd8\xff | GIF8[79]a.{0,7}[\x00\x80-\xff] | II\*\x00 | MM\x00\* | RIFF.{4}WEBP
        | BM.{4}\x00{4} | \x00.{3}ftypavif )
    | (?P<sqlite> SQLite\x20format\x203\x00 )
    | (?P<tar> .{257} ustar (?:\x00|\x20\x20\x00) )
    | (?P<mail> (?:From\x20[^\n]*\n)? (?:[!-9;-~]+:[^\n]*\n (?:[\x20\t][^\n]*\n)*+)*?
        (?i:MIME-Version:\s*1\.0 | Message-ID:\s*< | Content-Transfer-Encoding:
            | Content-Type:\x20(?:multipart/|text/(?:plain|html)[;\r\n])) )
    """,
    re.VERBOSE | re.DOTALL,
)
_PDF_HEAD = re.compile(rb"%PDF-\d\.\d\s*[\r\n]")
_PDF_MARGIN = 1024  # bytes before and after a PDF that viewers pass over
_HEAD = 65_536  # mail that has come far has this many bytes of headers


def read_file(file: RawFile) -> ExtractedText:
    if len(file.data) > MAX_BYTES:
        raise Unreadable(TOO_LARGE)
    module = _module_for(file)
    if module != "text" and file.content_type.lower().startswith(("text/html", "text/plain")):
        extracted = _read_both_ways(module, file)
    else:
        extracted = _read_with(module, file)
    if len(extracted.text) > MAX_CHARACTERS:
        raise Unreadable(TOO_MUCH_TEXT)
    return extracted


def is_picture(data: bytes) -> bool:
    signature = _SIGNATURES.match(data, 0, _HEAD)
    return signature is not None and signature.lastgroup == "image"


def _module_for(file: RawFile) -> str:
    if signature := _SIGNATURES.match(file.data, 0, _HEAD):
        return str(signature.lastgroup)
    is_pdf = _PDF_HEAD.search(file.data, 0, _PDF_MARGIN) and b"%%EOF" in file.data[-_PDF_MARGIN:]
    return "pdf" if is_pdf else "text"


def _read_both_ways(module: str, file: RawFile) -> ExtractedText:
    """Reads a file that is served as text both as text and by its signature, since a browser would show it."""
    try:
        shown = _read_with("text", file)
    except Unreadable:
        return _read_with(module, file)
    try:
        extracted = _read_with(module, file)
    except Unreadable as error:
        return replace(shown, skipped=(*shown.skipped, f"what it begins like: {error}"))
    known = set(extracted.text.splitlines())
    return replace(
        extracted, text="\n".join([extracted.text, *(row for row in shown.text.splitlines() if row not in known)])
    )


def _read_with(module: str, file: RawFile) -> ExtractedText:
    """Runs the module's reader. Whatever a parser raises on untrusted bytes becomes Unreadable."""
    if module == "sqlite":
        raise Unreadable("SQLite databases are not supported")
    try:
        extracted: ExtractedText = import_module(f"crawler.formats.{module}").read(file)
    except (Unreadable, ImportError):
        raise
    except MemoryError:
        raise Unreadable("needs more memory than there is") from None
    except Exception as error:  # noqa: BLE001
        # A parser's own message may quote the file, so neither it nor its traceback is passed on.
        raise Unreadable(f"damaged or malformed (its reader stopped with {type(error).__name__})") from None
    return extracted
