"""OpenDocument text, spreadsheets and presentations, with their comments, notes, headers and hidden sheets."""

import re
from collections.abc import Mapping

from lxml import etree

from crawler.formats import office, xml
from crawler.formats.builder import TextBuilder
from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.zipped import ZipPackage

_FORMATS = {b"spreadsheet": "ods", b"presentation": "odp", b"graphics": "odg"}
_SPACING = {"s": " ", "tab": "\t", "line-break": "\n"}
_NOTES = frozenset({"annotation", "note"})
_NOT_TEXT = frozenset({"binary-data", "note-citation", "sheet-name", "page-number", "page-count"})
_METADATA = ("{http://purl.org/dc/", "{urn:oasis:names:tc:opendocument:xmlns:meta:")  # who wrote a comment, and when
_OLE_OBJECT = re.compile(r"Object ?\d+")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# Equal neighbouring cells are stored once with a count, which can reach to the edge of the grid.
_MAX_REPEATS = 10
_MAX_REPEAT_LENGTH = 20


def read_package(package: ZipPackage) -> ExtractedText:
    if b"encryption-data" in package.part("META-INF/manifest.xml"):
        raise Unreadable("locked with a password")
    media_type = package.part("mimetype")
    format = next((format for word, format in _FORMATS.items() if word in media_type), "odt")
    builder = TextBuilder(package.file)
    embedded = [name for name in package.names if name.endswith("/content.xml")]
    for name in ["content.xml", *embedded, *package.names.keys() & {"styles.xml"}]:  # styles hold the headers
        try:
            xml.stream(package.part(name), _TextCollector(builder, format if name == "content.xml" else "odt"))
        except etree.XMLSyntaxError:
            builder.skip(name, "damaged")
    office.add_objects(package, [name for name in package.names if _OLE_OBJECT.fullmatch(name)], builder)
    office.add_pictures(package, builder)
    title, created = office.properties(package.part("meta.xml"), "creation-date")
    return builder.build(format, title=title, created=created)


class _TextCollector:
    """Collects paragraphs and rows. Comments and footnotes go after their sheet or slide, not into its sentences."""

    def __init__(self, builder: TextBuilder, format: str) -> None:
        self._builder = builder
        self._division = {"ods": "table", "odp": "page", "odg": "page"}.get(format)
        self._slides = 0
        self._label = ""
        self._open: list[list[str]] = [[]]  # the text of the body, and of each open row, cell and aside
        self._notes: list[str] = []
        self._repeats: list[int] = []
        self._paragraphs = 0
        self._muted = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.rpartition("}")[2]
        if name in ("p", "h"):
            self._paragraphs += 1
        elif name in _SPACING:
            self.data(_SPACING[name])
        elif name == "table-cell":
            repeats = attributes.get(f"{_TABLE}number-columns-repeated", "1")
            self._repeats.append(min(int(repeats), _MAX_REPEATS))
            self._open.append([])
        elif name == "table-row" or name in _NOTES:
            self._open.append([])
        elif name in _NOT_TEXT or tag.startswith(_METADATA):
            self._muted += 1
        elif name == self._division and len(self._open) == 1:
            self.close()
            self._slides += 1
            self._label = f"sheet {attributes.get(f'{_TABLE}name', '')}" if name == "table" else f"slide {self._slides}"

    def end(self, tag: str) -> None:
        name = tag.rpartition("}")[2]
        if name in ("p", "h"):
            self.data("\n")
            self._paragraphs -= 1
        elif name == "table-cell":
            cell = " ".join("".join(self._open.pop()).split())
            repeats = self._repeats.pop()
            self._open[-1].append(
                f"{cell}\t" * (repeats if len(cell) <= _MAX_REPEAT_LENGTH and not self._repeats else 1)
            )
        elif name == "table-row":
            if row := "".join(self._open.pop()).rstrip("\t"):
                self._open[-1].append(f"{row}\n")
        elif name in _NOTES:
            self._notes += self._open.pop()
        elif name in _NOT_TEXT or tag.startswith(_METADATA):
            self._muted -= 1

    def data(self, text: str) -> None:
        if self._paragraphs and not self._muted:
            self._open[-1].append(text)

    def close(self) -> None:
        self._builder.add("".join(self._open[0] + self._notes).strip("\n"), self._label)
        self._open[0], self._notes = [], []
