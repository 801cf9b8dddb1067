"""Standard wording in any language, known by how near its meaning lies to that of a listed English sentence."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from importlib.resources import files

import numpy as np

from scoring.matching.translation.alignment import SentencePair
from scoring.matching.translation.sides import Side
from scoring.matching.translation.similarity import Stretch
from scoring.multilingual.model import MultilingualModel
from scoring.numeric.arrays import Floats, Hashes
from scoring.text.language import DEFAULT, stem_rarities
from scoring.text.tokens import tokenize

REACH = 3  # sentences of the document on either side
NAME_RARITY = 6.2  # above that of the places and courts that every contract names
TELLING_DIGITS = 3


class Wording(Enum):
    ORDINARY = auto()
    STANDARD = auto()  # a notice, or a clause that any contract might have
    PARTICULAR = auto()  # a clause with the same party or amount on both sides


@dataclass(frozen=True)
class _Listing:
    """A file of standard sentences, and the cosines with the nearest of them from which another is one too."""

    file: str
    alone: float
    beside_one: float
    on_average: float  # of the sentences around it

    def covers(self, pair: SentencePair, page: Side, source: Side) -> bool:
        def nearness(side: Side, numbers: range, reach: int = 0) -> Floats:
            sentences = side[range(max(0, numbers.start - reach), numbers.stop + reach)].sentences
            return np.array([(_meanings(self.file, side.model) @ one.meaning).max() for one in sentences])

        own = max(nearness(page, pair.page).max(), nearness(source, pair.source).max())
        return bool(
            own >= self.alone
            or (own >= self.beside_one and nearness(source, pair.source, 1).max() >= self.alone)
            or nearness(source, pair.source, REACH).mean() >= self.on_average
        )


_NOTICES, _CLAUSES = _Listing("notices.txt", 0.62, 0.45, 0.52), _Listing("clauses.txt", 0.57, 0.45, 0.42)


def wording_of(pair: SentencePair, page: Side, source: Side) -> Wording:
    if _NOTICES.covers(pair, page, source):
        return Wording.STANDARD
    if not _CLAUSES.covers(pair, page, source):
        return Wording.ORDINARY
    return Wording.PARTICULAR if _share_particulars(page[pair.page], source[pair.source]) else Wording.STANDARD


def _share_particulars(page: Stretch, source: Stretch) -> bool:
    if any(len(figure) >= TELLING_DIGITS for figure in page.figures & source.figures):
        return True
    names = np.intersect1d(_capitalised(page.text), _capitalised(source.text))
    return bool((stem_rarities(DEFAULT).of(names) >= NAME_RARITY).any())


def _capitalised(text: str) -> Hashes:
    tokens = tokenize(text)
    return tokens.stems[np.array([text[start].isupper() for start in tokens.starts.tolist()], np.bool_)]


@lru_cache(maxsize=2)
def _meanings(name: str, model: MultilingualModel) -> Floats:
    sentences = files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return np.array([model.encode(sentence).meaning for sentence in sentences])
