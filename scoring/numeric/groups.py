"""Grouping, joining and ranking parallel arrays, as a database would rows. Most give places in those arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import fields

import numpy as np
from numpy.typing import NDArray

from scoring.numeric.arrays import Floats, Hashes, Ints, group_starts, ranges
from scoring.text.tokens import Tokens

Integers = NDArray[np.integer]


def concatenate_hashes(parts: Iterable[Hashes]) -> Hashes:
    """Unlike `np.concatenate`, it also takes no parts at all."""
    return np.concatenate([np.zeros(0, np.uint64), *parts])


def concatenate_tokens(parts: Sequence[Tokens]) -> Tokens:
    """Of one text or more. The offsets still point into each word's own."""
    return Tokens(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Tokens)))


def group_numbers(sizes: Ints | Sequence[int]) -> Ints:
    """For groups of these sizes laid end to end, the group of each member: 2, 0, 1 gives 0, 0, 2."""
    return np.arange(len(sizes)).repeat(sizes)


def ranks_in_group(ordered: Integers) -> Ints:
    """How many equal values stand before each in a sorted array."""
    return np.arange(len(ordered)) - ordered.searchsorted(ordered)


def join(keys: Integers, wanted: Integers, most: int | None = None) -> tuple[Ints, Ints]:
    """Every wanted value with each of the sorted keys that equals it, or only the first `most` of those.

    Gives the place of each pair among the wanted values, and among the keys.
    """
    starts = keys.searchsorted(wanted)
    counts = keys.searchsorted(wanted, side="right") - starts
    if most is not None:
        counts = np.minimum(counts, most)
    return group_numbers(counts), ranges(starts, counts)


def indices_by_group(groups: Integers) -> dict[int, Ints]:
    """The places of each group, in order."""
    order = groups.argsort(kind="stable")
    starts = np.flatnonzero(group_starts(groups[order]))
    return dict(zip(groups[order[starts]].tolist(), np.split(order, starts)[1:], strict=True))


def first_of_each(groups: Integers) -> Ints:
    """Where each group first stands, in the order of the groups."""
    return np.unique(groups, return_index=True)[1]


def best_of_each(groups: Integers, scores: Floats | Ints) -> Ints:
    """Where each group has its highest score, in the order of the groups. A tie goes to the first."""
    order = np.lexsort((-scores, groups))
    return order[group_starts(groups[order])]


def top_indices(scores: Floats | Ints, most: int | None = None) -> Ints:
    """The places of the scores from the highest down, or of the `most` highest. A tie goes to the first."""
    return np.argsort(-scores, kind="stable")[:most]


def top_positive_indices(scores: Floats, most: int | None = None) -> Ints:
    positive = np.flatnonzero(scores > 0)
    return positive[top_indices(scores[positive], most)]


def pair_numbers(first: Integers, second: Integers, width: int) -> NDArray[np.uint32]:
    """Each pair as one number, which sorts as the pairs do and which `np.divmod` undoes. It must fit 32 bits."""
    return (first * width + second).astype(np.uint32)
