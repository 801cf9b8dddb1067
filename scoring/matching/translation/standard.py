"""Standard wording in any language, known by how near its meaning lies to that of a listed English sentence."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.resources import files

import numpy as np

from scoring.matching.translation.similarity import Stretch
from scoring.multilingual.model import MultilingualModel
from scoring.numeric.arrays import Flags, Floats, Hashes
from scoring.text.language import DEFAULT, stem_rarities
from scoring.text.tokens import tokenize

# Cosines with the nearest listed sentence: of one pair, and on average over the pairs around it.
NOTICE, CLAUSE = (0.62, 0.55), (0.55, 0.42)
REACH = 2  # pairs on either side
NAME_RARITY = 6.2  # above that of the places and courts that every contract names
TELLING_DIGITS = 3

Pair = tuple[Stretch, Stretch]


def are_standard(chain: Sequence[Pair], model: MultilingualModel) -> Flags:
    """A notice always is. A contract's clause is unless both sides have the same party or amount in it."""
    notices = _resemble(chain, _listed("notices.txt", model), *NOTICE)
    clauses = _resemble(chain, _listed("clauses.txt", model), *CLAUSE)
    clauses[clauses] = [not _share_particulars(*chain[place]) for place in np.flatnonzero(clauses).tolist()]
    return notices | clauses


def _resemble(chain: Sequence[Pair], listed: Floats, alone: float, together: float) -> Flags:
    cosines = np.array([max((listed @ one.meaning).max() for side in pair for one in side.sentences) for pair in chain])
    around = np.array([cosines[max(0, at - REACH) : at + REACH + 1].mean() for at in range(len(chain))])
    return (cosines >= alone) | (around >= together)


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
