"""Interaction information retrieval, I²R (Skrop, "Data Leakage Detection Using Information Retrieval Methods",
equations 8 to 10).

The profile and the pages are neurons. Activation starts at the profile and always takes the strongest link, until it
reaches a neuron for the second time; the pages on that circle are retrieved. It always retrieves something, so it
ranks a batch and changes no verdict. Only the links that leave the path are ever computed.

Equation 9 prints r_ijp where its text says r_ikj; the text is followed. Logarithms are to base 10, M counts the
profile, and a tie goes to the profile, then to the smallest key.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from scoring.numeric.arrays import Floats
from scoring.numeric.groups import group_numbers

Key = TypeVar("Key", bound=int | str)
Relevance = Mapping[int, float]  # how often each term stands in an object

_PROFILE = 0  # its neuron; the pages' are numbered from 1


@dataclass(frozen=True)
class I2rRanking(Generic[Key]):
    strengths: dict[Key, float]  # of the link from the profile to each page
    path: list[tuple[Key, float]]  # the pages that the activation passed, and the link that led to each
    circle: list[Key]  # the retrieved pages, the most strongly activated first
    order: list[Key]  # every page: the circle, the rest of the path, then the others by strength

    @property
    def scores(self) -> dict[Key, float]:
        """Each page's link from the profile. The path has the strongest link, and the circle its activation on top."""
        strongest, activations = max(self.strengths.values(), default=0.0), dict(self.path)
        retrieved = sorted((activations[key] for key in self.circle), reverse=True)
        raised = {key: strongest + activation for key, activation in zip(self.circle, retrieved, strict=True)}
        return self.strengths | dict.fromkeys(activations, strongest) | raised


class _Network:
    def __init__(self, objects: Sequence[Relevance]) -> None:
        # Parallel arrays, with an entry for each term of each object.
        held = [{term: count for term, count in sorted(one.items()) if count > 0} for one in objects]
        self._lengths = np.array([len(one) for one in held], np.int64)
        self._objects = group_numbers(self._lengths)
        _, self._terms = np.unique(np.array([term for one in held for term in one], np.uint64), return_inverse=True)
        self._relevance = np.array([count for one in held for count in one.values()], np.float64)
        self._idf = np.log10(2 * len(objects) / np.bincount(self._terms))

    def links_from(self, source: int) -> Floats:
        """Equation 10: over shared terms, the source's relevance × idf, plus the target's relative frequency."""
        own = np.zeros(len(self._idf))
        own[self._terms[self._objects == source]] = self._relevance[self._objects == source]
        shared = own[self._terms]
        parts = shared * self._idf[self._terms] + (shared > 0) * self._relevance / self._lengths[self._objects]
        links = np.bincount(self._objects, parts, len(self._lengths)).astype(np.float64, copy=False)
        links[source] = 0
        return links


def rank(profile: Relevance, pages: Mapping[Key, Relevance]) -> I2rRanking[Key]:
    """`profile` is `TermSpace.relevance`, and each page is an assessment's `term_counts`."""
    keys = sorted(pages)
    network = _Network([profile, *(pages[key] for key in keys)])
    links = network.links_from(_PROFILE)
    strengths = dict(zip(keys, links[1:].tolist(), strict=True))
    activation: dict[int, float] = {}
    while (winner := int(links.argmax())) != _PROFILE and winner not in activation:
        activation[winner] = float(links[winner])
        links = network.links_from(winner)
    path = [(keys[neuron - 1], strength) for neuron, strength in activation.items()]
    passed = list(activation)
    if winner != _PROFILE:  # the circle closes at a page, and those before that one are not on it
        activation[winner] = max(activation[winner], float(links[winner]))
        passed = passed[passed.index(winner) :]
    circle = [keys[neuron - 1] for neuron in sorted(passed, key=lambda neuron: -activation[neuron])]
    order = dict.fromkeys([*circle, *dict(path), *sorted(keys, key=lambda key: -strengths[key])])
    return I2rRanking(strengths, path, circle, list(order))


def link_strength(profile: Relevance, page: Relevance) -> float:
    """Of the link from the profile to a page that is judged alone."""
    return float(_Network([profile, page]).links_from(_PROFILE)[1])
