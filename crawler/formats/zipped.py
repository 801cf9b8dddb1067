"""ZIP archives, and the documents that are ZIP archives inside: Office, OpenDocument and EPUB."""

import io
import zipfile
import zlib
from collections.abc import Iterable
from importlib import import_module

from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.limits import MAX_BYTES, MAX_MEMBERS, TOO_LARGE
from crawler.formats.rawfile import RawFile

_DOCUMENTS = (
    ("office", {"[Content_Types].xml", "_rels/.rels"}, ("word/", "xl/", "ppt/")),
    ("opendocument", {"content.xml", "META-INF/manifest.xml"}, ("",)),
    ("epub", {"mimetype", "META-INF/container.xml"}, ("",)),
)
_ENCRYPTED = 0x1
_DIRECTORY_ENTRY = b"PK\x01\x02"


class ZipPackage:
    """An open ZIP archive that unpacks nothing beyond the file's budget."""

    def __init__(self, file: RawFile) -> None:
        self.file = file
        if (entries := file.data.count(_DIRECTORY_ENTRY)) > MAX_MEMBERS:  # before their index is built
            file.budget.spend_members(entries)
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(file.data))
        except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
            raise Unreadable("a damaged or incomplete ZIP or Office file") from None
        self.members = [member for member in self._archive.infolist() if not member.filename.endswith("/")]
        self.names = {member.filename: member for member in self.members}
        file.budget.spend_members(len(self.members))

    def unpack(self, member: zipfile.ZipInfo) -> bytes:
        if member.flag_bits & _ENCRYPTED:
            raise Unreadable("locked with a password")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without bound
            raise Unreadable("packed by a ZIP method other than deflate")
        self.file.budget.spend_bytes(member.file_size)
        try:
            with self._archive.open(member) as stream:
                return stream.read(member.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
            raise Unreadable("damaged") from None

    def part(self, name: str) -> bytes:
        """The member of this name, or no bytes if there is none."""
        return self.unpack(self.names[name]) if name in self.names else b""

    def add_files(self, members: Iterable[zipfile.ZipInfo], builder: TextBuilder) -> None:
        for member in members:
            with builder.attempt(member.filename):
                if member.file_size > MAX_BYTES:
                    raise Unreadable(TOO_LARGE)
                builder.add_file(self.unpack(member), member.filename)


def read(file: RawFile) -> ExtractedText:
    package = ZipPackage(file)
    for module, required, folders in _DOCUMENTS:
        if required <= package.names.keys() and any(name.startswith(folders) for name in package.names):
            extracted: ExtractedText = import_module(f"crawler.formats.{module}").read_package(package)
            return extracted
    builder = TextBuilder(file)
    package.add_files((member for member in package.members if not is_os_metadata(member.filename)), builder)
    return builder.build("zip")


def is_os_metadata(name: str) -> bool:
    """Whether macOS or Windows added this member. Reading it would make every such archive partly unreadable."""
    base = name.rpartition("/")[2]
    return base.startswith("._") or base in (".DS_Store", "Thumbs.db")
