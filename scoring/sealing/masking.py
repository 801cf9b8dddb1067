"""Graphs that are safe to hand over.

AGW masks a graph by hashing its words. That is not enough: whoever hashes a dictionary gets the words back, and can
then walk from each to its neighbour. So these graphs learn from text whose order is already lost.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scoring.context.models import ContextDetectors
from scoring.inputs import Document, Profile
from scoring.numeric.arrays import Hashes, distinct, lookup
from scoring.numeric.groups import concatenate_hashes

SHUFFLED_WORDS = 100


def masked_graphs(profile: Profile) -> ContextDetectors:
    shared = _shared_words([*profile.documents, *profile.public])
    rng = np.random.default_rng()  # unseeded, or the shuffle could be undone
    documents, public = ([_shuffled(one, shared, rng) for one in side] for side in (profile.documents, profile.public))
    return ContextDetectors.fit(replace(profile, documents=documents, public=public, graph_edits={})).masked()


def _shared_words(texts: Sequence[Document]) -> Hashes:
    stems, counts = np.unique(concatenate_hashes(distinct(text.tokens.stems) for text in texts), return_counts=True)
    return stems[counts > 1]


def _shuffled(document: Document, shared: Hashes, rng: np.random.Generator) -> Document:
    """Without its figures and the words that no other text has, and with each stretch in random order."""
    tokens = document.tokens
    order = np.lexsort((rng.random(len(tokens)), np.arange(len(tokens)) // SHUFFLED_WORDS))
    kept = order[lookup(shared, tokens.stems[order])[1]]
    spans = zip(tokens.starts[kept].tolist(), tokens.ends[kept].tolist(), strict=True)
    words = (document.text[start:end] for start, end in spans)
    return Document(document.id, "", " ".join(word for word in words if not any(map(str.isdigit, word))))
