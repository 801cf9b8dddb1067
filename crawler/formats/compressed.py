"""One file inside gzip, bzip2, xz or Zstandard. What a cut-off download still holds is read."""

import bz2
import gzip
import io
import lzma
import sys
import zlib
from dataclasses import replace

from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.limits import MAX_BYTES, MIB
from crawler.formats.rawfile import RawFile
from crawler.formats.recognise import read_file

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZSTD_WINDOW_BITS = 31  # as `zstd --long=31` packs dumps; only what is unpacked is ever touched


def read(file: RawFile) -> ExtractedText:
    data, is_whole = _unpack(file)
    if not data and not is_whole:
        raise Unreadable("a damaged compressed file")
    extracted = read_file(file.inner(data, file.name.rpartition(".")[0]))
    if is_whole:
        return extracted
    return replace(extracted, skipped=(*extracted.skipped, "the end of the compressed file: damaged or incomplete"))


def _unpack(file: RawFile) -> tuple[bytes, bool]:
    unpacked = io.BytesIO()
    try:
        with _open(file.data) as stream:
            while chunk := stream.read1(MIB):
                file.budget.spend_bytes(len(chunk))
                unpacked.write(chunk)
                if unpacked.tell() > MAX_BYTES:
                    raise Unreadable(f"unpacks to a file larger than {MAX_BYTES // MIB} MiB")
    except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError):
        return unpacked.getvalue(), False
    return unpacked.getvalue(), True


def _open(data: bytes) -> io.BufferedIOBase:
    if data.startswith(b"BZh"):
        return bz2.BZ2File(io.BytesIO(data))
    if data.startswith(b"\xfd7zXZ"):
        return lzma.LZMAFile(io.BytesIO(data))
    if data.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=io.BytesIO(data))
    return zstd.ZstdFile(io.BytesIO(data), options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_BITS})
