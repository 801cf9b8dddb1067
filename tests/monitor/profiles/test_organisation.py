"""The organisation's public names."""

import pytest

from monitor.errors import NotFoundError, SeepageError
from monitor.profiles.catalogue import create_profile
from monitor.profiles.organisation import add_names, list_names, remove_name


def test_a_name_is_kept_once_however_it_is_written(store):
    profile_id = create_profile(store, "Board").id
    add_names(store, profile_id, ["“Tarnwick  Kilns”", "https://www.Tarnwick.example/about"])
    add_names(store, profile_id, ["TARNWICK KILNS", "3K"])
    assert list_names(store, profile_id) == ["Tarnwick Kilns", "tarnwick.example", "3K"]
    remove_name(store, profile_id, "tarnwick kilns")
    assert list_names(store, profile_id) == ["tarnwick.example", "3K"]
    with pytest.raises(NotFoundError):
        remove_name(store, profile_id, "Tarnwick Kilns")


@pytest.mark.parametrize("name", ["", '" "', "x" * 101, "a\0b"])
def test_a_bad_name_is_refused_with_those_beside_it(store, name):
    profile_id = create_profile(store, "Board").id
    with pytest.raises(SeepageError, match="needs a letter"):
        add_names(store, profile_id, ["Tarnwick", name])
    assert list_names(store, profile_id) == []
