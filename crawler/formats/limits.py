"""How much one file may cost to read. docs/formats.md lists these limits."""

from dataclasses import dataclass

from crawler.formats.extracted import Unreadable

MIB = 1024 * 1024

MAX_BYTES = 100 * MIB
MAX_UNPACKED = 300 * MIB
MAX_CHARACTERS = MAX_BYTES
MAX_DEPTH = 6
MAX_MEMBERS = 20_000
MAX_HTML = 32 * MIB
MAX_TAGS = 2_000_000
MAX_PIXELS = 80_000_000
MAX_OCR_IMAGES = 50
MAX_OCR_SECONDS = 110  # with one more image's time, still less than a worker allows a file
MAX_LINKS = 10_000
MAX_LINK_CHARACTERS = 2_000_000  # in all: a long base address is repeated in each

TOO_LARGE = f"larger than {MAX_BYTES // MIB} MiB"
TOO_MUCH_TEXT = f"holds more than {MAX_CHARACTERS:,} characters of text"


@dataclass(slots=True)
class ExtractionBudget:
    """The limits that remain for one file and all that is packed in it, shared so that nesting cannot raise them."""

    unpacked: int = MAX_UNPACKED
    members: int = MAX_MEMBERS
    ocr_images: int = MAX_OCR_IMAGES
    ocr_seconds: float = MAX_OCR_SECONDS

    def spend_bytes(self, size: int) -> None:
        if size > self.unpacked:
            raise Unreadable(f"unpacks to more than {MAX_UNPACKED // MIB} MiB")
        self.unpacked -= size

    def spend_members(self, count: int) -> None:
        if count > self.members:
            raise Unreadable(f"holds more than {MAX_MEMBERS:,} files")
        self.members -= count

    def spend_ocr_image(self) -> None:
        if not self.ocr_images:
            raise Unreadable(f"past the limit of {MAX_OCR_IMAGES} images or scanned pages in one file")
        if self.ocr_seconds <= 0:
            raise Unreadable(f"past the limit of {MAX_OCR_SECONDS} seconds of OCR for one file")
        self.ocr_images -= 1
