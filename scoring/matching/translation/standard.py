"""Standard wording in any language, known by how near its meaning lies to that of a listed English sentence."""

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

# Cosines with the nearest listed sentence: of one sentence, and on average over those around it in the document.
NOTICE, CLAUSE = (0.62, 0.52), (0.57, 0.42)
REACH = 3  # sentences on either side
NAME_RARITY = 6.2  # above that of the places and courts that every contract names
TELLING_DIGITS = 3


def is_standard(pair: SentencePair, page: Side, source: Side) -> bool:
    """A notice always is. A contract's clause is unless both sides have the same party or amount in it."""
    own, other = page[pair.page], source[pair.source]
    around = source[range(max(0, pair.source.start - REACH), pair.source.stop + REACH)]

    def resembles(name: str, alone: float, together: float) -> bool:
        listed = _listed(name, page.model)
        highest = max(_nearness(own, listed).max(), _nearness(other, listed).max())
        return bool(highest >= alone or _nearness(around, listed).mean() >= together)

    return resembles("notices.txt", *NOTICE) or (
        resembles("clauses.txt", *CLAUSE) and not _share_particulars(own, other)
    )


def _nearness(stretch: Stretch, listed: Floats) -> Floats:
    return np.array([(listed @ sentence.meaning).max() for sentence in stretch.sentences])


def _share_particulars(page: Stretch, source: Stretch) -> bool:
    if any(len(figure) >= TELLING_DIGITS for figure in page.figures & source.figures):
        return True
    names = np.intersect1d(_capitalised(page.text), _capitalised(source.text))
    return bool((stem_rarities(DEFAULT).of(names) >= NAME_RARITY).any())


def _capitalised(text: str) -> Hashes:
    tokens = tokenize(text)
    return tokens.stems[np.array([text[start].isupper() for start in tokens.starts.tolist()], np.bool_)]


@lru_cache(maxsize=2)
def _listed(name: str, model: MultilingualModel) -> Floats:
    sentences = files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return np.array([model.encode(sentence).meaning for sentence in sentences])
