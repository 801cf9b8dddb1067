"""Several queries in one search."""

import pytest

from scoring.queries.packing import LengthLimit, fits, pack, shorten

QUERY = '"of a" "rather than whether they" "would have"'


def test_a_query_gives_its_narrowest_parts_until_they_are_narrow_enough():
    assert shorten(QUERY, "en", 4).parts == ('"rather than whether they"',)
    assert (shorten(QUERY, "en", 4).whole, shorten(QUERY, "en", 13).whole) == (False, True)
    assert shorten("house Tarnwick", "en", 3).parts == ("Tarnwick",)


@pytest.mark.parametrize("query", ['"a b" site:example.org', "kiln -glaze", "kiln OR glaze", '"kiln', '"" kiln', ""])
def test_a_query_with_an_operator_is_not_packed(query):
    assert shorten(query, "en", 4) is None


def test_each_members_parts_are_all_in_different_groups():
    assert pack([("a",), ("b",), ("a",)]) == "a OR b"
    assert pack([("a", "c"), ("b", "d"), ("e",)]) == "(a OR b OR e) (c OR d OR e)"
    assert pack([("a", "c"), ("a", "d")]) == "a (c OR d)"


def test_operators_are_not_counted_as_words():
    search = '"it won\'t" OR "b c"'
    assert fits(search, LengthLimit(5, 99, 1))
    assert not any(fits(search, LengthLimit(*limit)) for limit in [(4, 99, 1), (5, 9, 1), (5, 99, 0)])
