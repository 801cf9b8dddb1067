"""Moves a document's large tables into an appendix, so that their rows are watched as records and not as prose.

Prose costs far more to index. The appendix counts as following the text, and offsets run on into it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from scoring.inputs import AppendixPart
from scoring.records.indexing import can_be_found
from scoring.records.tables import TABLE_END, RowBlock, Table, split_tables
from scoring.text.language import DEFAULT, stem_rarities

MAX_PROSE = 20_000_000  # characters of long cells, which can be quoted and so stay in the text as well
_PART = 1 << 20


class TooMuchTextError(ValueError):
    """More of the document than was allowed is no large table."""


@dataclass(frozen=True)
class Move:
    """A stretch of the document as it was read, and where it starts now: in the text, or in the appendix."""

    start: int
    end: int
    to: int
    in_appendix: bool


@dataclass
class SplitDocument:
    text: str = ""
    appendix: list[AppendixPart] = field(default_factory=list)
    moves: list[Move] = field(default_factory=list)

    def relocate(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Where a stretch of the document as it was read now lies."""
        for move in self.moves:
            if (first := max(start, move.start)) < (last := min(end, move.end)):
                shift = move.to + move.in_appendix * len(self.text) - move.start
                yield first + shift, last + shift


def set_apart(parts: Iterable[str], max_text: int) -> SplitDocument:
    """Each part must end where a line does. Raises TooMuchTextError past `max_text` characters of other text."""
    splitter = _Splitter()
    for piece in split_tables(parts):
        splitter.add(piece)
        if splitter.lengths[False] > max_text:
            raise TooMuchTextError
    return splitter.finish()


def in_parts(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PART) + 1 or len(text)
        yield text[start:end]
        start = end


class _Splitter:
    def __init__(self) -> None:
        self.lengths = {False: 0, True: 0}  # of the text, and of the appendix
        self._split, self._read = SplitDocument(), 0
        self._text: list[str] = []
        self._prose: dict[str, None] = {}
        self._prose_length = 0
        self._large: Table | None = None

    def add(self, piece: str | RowBlock) -> None:
        if isinstance(piece, str):
            self._keep(piece)
        elif piece.table is self._large:
            self._move(piece, "")
        elif piece.is_full and can_be_found(piece, stem_rarities(DEFAULT)):
            self._large = piece.table
            self._move(piece, f"\n{TABLE_END}")
        else:
            self._keep("".join(piece.lines))

    def finish(self) -> SplitDocument:
        self._split.text = "\n\n".join(["".join(self._text), *self._prose])
        return self._split

    def _keep(self, text: str) -> None:
        self._text.append(text)
        self._note(len(text), in_appendix=False)

    def _move(self, block: RowBlock, opening: str) -> None:
        text = "".join(block.lines)
        self._split.appendix.append(AppendixPart.of(opening + text))
        self.lengths[True] += len(opening)
        self._note(len(text), in_appendix=True)
        for cell in block.long_cells():
            if self._prose_length < MAX_PROSE and cell not in self._prose:
                self._prose[cell] = None
                self._prose_length += len(cell)

    def _note(self, length: int, *, in_appendix: bool) -> None:
        moves, move = self._split.moves, Move(self._read, self._read + length, self.lengths[in_appendix], in_appendix)
        if moves and (last := moves[-1]).in_appendix == in_appendix and last.to + last.end - last.start == move.to:
            moves[-1] = Move(last.start, move.end, last.to, in_appendix)
        else:
            moves.append(move)
        self._read += length
        self.lengths[in_appendix] += length
