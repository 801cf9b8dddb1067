"""Tar archives. Links and devices are passed over: only a member's own bytes are read."""

import io
import tarfile

from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText
from crawler.formats.limits import MAX_BYTES, TOO_LARGE
from crawler.formats.rawfile import RawFile
from crawler.formats.zipped import is_os_metadata


def read(file: RawFile) -> ExtractedText:
    builder = TextBuilder(file)
    try:
        with (
            builder.attempt("the rest of the archive"),
            tarfile.open(fileobj=io.BytesIO(file.data), mode="r:") as archive,
        ):
            for member in archive:
                file.budget.spend_members(1)
                if member.isfile() and not is_os_metadata(member.name):
                    _add_member(archive, member, builder, file)
    except tarfile.TarError:
        builder.skip("the rest of the archive", "damaged or incomplete")
    return builder.build("tar")


def _add_member(archive: tarfile.TarFile, member: tarfile.TarInfo, builder: TextBuilder, file: RawFile) -> None:
    name = member.name.removeprefix("./")
    if member.size > MAX_BYTES:
        builder.skip(name, TOO_LARGE)
    elif not member.issparse():
        # Cut from the bytes, since tarfile gives nothing of a member that a cut-off download ends in.
        builder.add_file(file.data[member.offset_data : member.offset_data + member.size], name)
    elif stream := archive.extractfile(member):
        file.budget.spend_bytes(member.size)  # the only kind that is larger than the room it takes
        builder.add_file(stream.read(), name)
