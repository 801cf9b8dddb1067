from dataclasses import dataclass

import numpy as np
import pytest

from scoring.numeric.arrays import Floats, Hashes
from scoring.numeric.packing import PackingError, layout, pack, unpack


@dataclass(frozen=True)
class Leaf:
    values: Floats
    name: str | None


@dataclass(frozen=True)
class Tree:
    hashes: Hashes
    leaves: list[Leaf]
    pair: tuple[int, Leaf]
    many: tuple[float, ...]
    by_number: dict[int, list[str]]
    spare: Leaf | None


def tree(spare=None):
    leaves = [Leaf(np.arange(6, dtype=np.float32).reshape(2, 3).T, "é\ud800"), Leaf(np.zeros((0, 4)), None)]
    pair = np.int64(7), Leaf(np.array([True, False, True]), "")
    return Tree(np.array([2**64 - 1], np.uint64), leaves, pair, (0.5, float("inf")), {2**63: ["a"]}, spare)


def test_a_nested_value_comes_back_with_its_types():
    back = unpack(Tree, pack(tree(Leaf(np.ones(1), "spare"))))

    assert back.hashes.dtype == np.uint64
    assert back.hashes.tolist() == [2**64 - 1]
    assert back.leaves[0].values.tolist() == [[0, 3], [1, 4], [2, 5]]
    assert [leaf.name for leaf in back.leaves] == ["é\ud800", None]
    assert back.leaves[1].values.shape == (0, 4)
    assert (back.pair[0], back.pair[1].values.tolist()) == (7, [True, False, True])
    assert (back.many, back.by_number, back.spare.name) == ((0.5, float("inf")), {2**63: ["a"]}, "spare")
    assert unpack(Tree, pack(tree())).spare is None


def test_arrays_are_aligned_views_of_the_bytes():
    data = pack(tree(Leaf(np.ones(3), None)))
    values = unpack(Tree, data).spare.values

    assert np.shares_memory(values, np.frombuffer(data, np.uint8))
    assert values.flags.aligned


@pytest.mark.parametrize("data", [b"", b"not packed at all", pack(tree())[:-16], pack(Leaf(np.ones(1), "")), pack(3)])
def test_other_bytes_are_refused(data):
    with pytest.raises(PackingError):
        unpack(Tree, data)


def test_bytes_cannot_ask_for_python_objects():
    with pytest.raises(PackingError):
        unpack(Leaf, pack(Leaf(np.ones(1), "")).replace(b'"<f8"', b'"|O8"'))


def test_two_arrays_cannot_share_their_bytes():
    packed = pack([np.ones(2), np.ones(2)])
    assert len(unpack(list[Floats], packed)) == 2
    with pytest.raises(PackingError):
        unpack(list[Floats], packed.replace(b'"offset":16', b'"offset":0 '))


def test_the_layout_names_nested_fields():
    assert layout(list[Leaf] | None) == "(values,name)"
