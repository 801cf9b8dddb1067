"""Standard wording in any language, known by how near its meaning lies to that of a listed English sentence."""

from functools import lru_cache
from importlib.resources import files

import numpy as np

from scoring.matching.translation.similarity import Stretch
from scoring.multilingual.model import MultilingualModel
from scoring.numeric.arrays import Floats
from scoring.text.language import stem_rarities
from scoring.text.tokens import tokenize

NOTICE, CLAUSE = 0.62, 0.55  # cosines
NAME_RARITY = 6.5
TELLING_DIGITS = 3


def is_standard(page: Stretch, source: Stretch, model: MultilingualModel) -> bool:
    """A notice always is. A contract's clause is unless both sides have the same party or amount in it."""
    meanings = np.array([sentence.meaning for sentence in (*page.sentences, *source.sentences)])
    if (meanings @ _listed("notices.txt", model).T).max() >= NOTICE:
        return True
    return bool((meanings @ _listed("clauses.txt", model).T).max() >= CLAUSE) and not _share_particulars(page, source)


def _share_particulars(page: Stretch, source: Stretch) -> bool:
    if any(len(figure) >= TELLING_DIGITS for figure in page.figures & source.figures):
        return True
    words = np.intersect1d(tokenize(page.text).stems, tokenize(source.text).stems)
    return bool((stem_rarities("en").of(words) >= NAME_RARITY).any())


@lru_cache(maxsize=2)
def _listed(name: str, model: MultilingualModel) -> Floats:
    sentences = files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return np.array([model.encode(sentence).meaning for sentence in sentences])
