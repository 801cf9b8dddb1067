"""A sealed profile's file: a line with its version, a checksum, and the packed `SealedProfile`.

The file may come from anyone, and the prefilter that its arrays enter serves every profile. So all is checked first.
"""

import hashlib
from collections.abc import Iterator

import numpy as np

from scoring.context import cbdlp, coban
from scoring.context.graph.model import ContextGraphModel
from scoring.context.models import NO_LEGEND, ContextDetectors
from scoring.numeric import packing
from scoring.numeric.groups import ranks_in_group
from scoring.retrieval.fingerprints import BITS
from scoring.retrieval.prefilter import PrefilterRule
from scoring.sealing.seal import SealedProfile
from scoring.terms.tripwires import MAX_WITHIN
from scoring.terms.vectors import TermSpace
from scoring.text import tokens
from scoring.text.phrases import PhraseIndex

_FORMAT = 1  # raise it when the fields of `SealedProfile`, or their meaning, change
_KIND = b"Seepage sealed profile "
_FIRST_LINE = _KIND + f"{_FORMAT}.{tokens.VERSION}\n".encode()
_CHECKSUM_BYTES = 32
_MAX_VALUES = 8_000_000  # each takes memory when it is parsed. A query has 8, so 30,000 documents fit
_MAX_PHRASE = 1000  # words
_MAX_LENGTH = 2**31 - 1  # of a document, in characters
_LEAST_WEIGHT, _MAX_WEIGHT = 1e-30, 1e9


class SealError(ValueError):
    """Its message says what is wrong with the file."""


def dump(seal: SealedProfile) -> bytes:
    packed = packing.pack(seal)
    return _FIRST_LINE + hashlib.sha256(packed).digest() + packed


def load(data: bytes) -> SealedProfile:
    if not data.startswith(_KIND):
        raise SealError("This is not a sealed profile. `seepage seal` makes one.")
    if not data.startswith(_FIRST_LINE):
        raise SealError("This profile was sealed by another release of Seepage. Seal it again with this one.")
    packed = data[len(_FIRST_LINE) + _CHECKSUM_BYTES :]
    if not data.startswith(hashlib.sha256(packed).digest(), len(_FIRST_LINE)):
        raise SealError("This sealed profile is damaged or cut short. Copy it again.")
    if packing.value_count(packed) > _MAX_VALUES:
        raise SealError("This sealed profile has too many documents and queries. Seal the documents as several.")
    try:
        seal = packing.unpack(SealedProfile, packed)
        sound = packing.conforms(SealedProfile, seal) and all(_conditions(seal))
    except (packing.PackingError, AttributeError):
        sound = False
    if not sound:
        raise SealError("This file was not written by `seepage seal`: its parts do not fit together.")
    return seal


def _conditions(seal: SealedProfile) -> Iterator[bool]:
    lengths = {document.id: document.length for document in seal.documents}
    yield len(lengths) == len(seal.documents)
    for document in seal.documents:
        yield _are_parallel(document.fingerprints) and document.fingerprints.max(initial=0) < 1 << BITS
        yield 0 < document.length <= _MAX_LENGTH
    for query in seal.queries:
        yield query.document_id is None or query.document_id in lengths
        yield 0 <= query.start <= query.end <= lengths.get(query.document_id or 0, 0) and 0 <= query.rank <= _MAX_LENGTH
    yield from _term_conditions(seal.terms)
    for tripwire in seal.tripwires:
        yield 0 < tripwire.count <= _MAX_PHRASE and 0 < tripwire.window <= 2 * MAX_WITHIN
        yield _is_sound(tripwire.phrases, tripwire.count) and _is_sound_rule(tripwire.rule)
    yield _are_parallel(seal.public.hashes, seal.public.since) and _is_sorted(seal.public.hashes)
    if graphs := seal.graphs():
        yield (
            packing.conforms(ContextDetectors, graphs)
            and graphs.legend == NO_LEGEND
            and _is_sound_rule(graphs.prefilter_rule)
        )
        if models := graphs.models:
            yield _is_quick(models.coban) and _is_quick(models.cbdlp)


def _is_quick(model: ContextGraphModel) -> bool:
    """The work on a page grows with each of these. Other faults of a graph are quick to fail, and cost no page."""
    graph, most = model.graph, cbdlp.MOST_CLUSTERS + 1
    return (
        0 < graph.reach <= coban.REACH
        and model.clusters.centroids.ndim == 2
        and len(model.clusters) <= most
        and _are_parallel(graph.terms)
        and _is_sorted(graph.terms)
        and ranks_in_group(graph.terms).max(initial=0) < most
    )


def _term_conditions(terms: TermSpace) -> Iterator[bool]:
    yield _are_parallel(terms.hashes, terms.weights, terms.surprise, terms.typed) and len(terms.hashes) == len(terms)
    yield _are_between(terms.weights, _LEAST_WEIGHT, _MAX_WEIGHT)
    yield _are_between(terms.surprise, _LEAST_WEIGHT, _MAX_WEIGHT)
    yield _are_parallel(terms.keys, terms.key_terms) and _are_between(terms.key_terms, 0, len(terms))
    yield _is_sound(terms.phrases, len(terms))


def _is_sound(phrases: PhraseIndex, kinds: int) -> bool:
    return (
        _are_parallel(phrases.hashes, phrases.kinds, phrases.openers)
        and _is_sorted(phrases.hashes)
        and _are_between(phrases.kinds, 0, kinds)
        and bool(phrases.lengths) == bool(len(phrases.hashes))
        and list(phrases.lengths) == sorted(set(phrases.lengths), reverse=True)
        and all(0 < length <= _MAX_PHRASE for length in phrases.lengths)
    )


def _is_sound_rule(rule: PrefilterRule) -> bool:
    return (
        _are_parallel(rule.keys, rule.weights)
        and _are_between(rule.weights, 0, _MAX_WEIGHT)
        and 0 < rule.window <= 2 * MAX_WITHIN
    )


def _are_parallel(*arrays: np.ndarray) -> bool:
    return all(array.shape == (arrays[0].size,) for array in arrays)


def _is_sorted(values: np.ndarray) -> bool:
    return bool((values[:-1] <= values[1:]).all())


def _are_between(values: np.ndarray, least: float, limit: float) -> bool:
    return bool(((values >= least) & (values < limit)).all())
