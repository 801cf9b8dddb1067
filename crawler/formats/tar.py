"""Tar archives. Links and devices are passed over: only a member's own bytes are read."""

import io
import tarfile

from crawler.formats.item import Item
from crawler.formats.limits import MAX_BYTES, TOO_LARGE
from crawler.formats.parts import Parts
from crawler.formats.reading import Reading
from crawler.formats.zipped import is_litter


def read(item: Item) -> Reading:
    parts = Parts(item)
    try:
        with (
            parts.attempt("the rest of the archive"),
            tarfile.open(fileobj=io.BytesIO(item.data), mode="r:") as archive,
        ):
            for member in archive:
                item.budget.list_members(1)
                if member.isfile() and not is_litter(member.name):
                    _add_member(archive, member, parts, item)
    except tarfile.TarError:
        parts.skip("the rest of the archive", "damaged or incomplete")
    return parts.reading("tar")


def _add_member(archive: tarfile.TarFile, member: tarfile.TarInfo, parts: Parts, item: Item) -> None:
    name = member.name.removeprefix("./")
    if member.size > MAX_BYTES:
        parts.skip(name, TOO_LARGE)
    elif not member.issparse():
        # Cut from the bytes, since tarfile gives nothing of a member that a cut-off download ends in.
        parts.add_file(item.data[member.offset_data : member.offset_data + member.size], name)
    elif stream := archive.extractfile(member):
        item.budget.unpack(member.size)  # the only kind that is larger than the room it takes
        parts.add_file(stream.read(), name)
