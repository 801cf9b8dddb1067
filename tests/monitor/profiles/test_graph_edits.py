import pytest

from monitor.errors import SeepageError
from monitor.profiles.catalogue import create_profile, get_profile
from monitor.profiles.fits import load_fitted
from monitor.profiles.graph_edits import edit_graph
from monitor.profiles.registration import ProfileAdditions, register
from tests.support.scene import MEMO


@pytest.fixture
def merger(store):
    profile_id = create_profile(store, "merger").id
    register(store, profile_id, ProfileAdditions(uploaded_documents=[("memo.txt", MEMO.encode())]))
    return profile_id


def test_an_edit_that_would_change_nothing_is_refused(store, merger):
    key = load_fitted(store, merger).context.view()[0]
    edit_graph(store, merger, "depots", 0)
    idle = [("the", 0), ("", 1), ("giraffe", 0), ("giraffe", 5), ("Depot", 0), ("bond", None), (key.term, key.score)]
    for term, score in idle:
        with pytest.raises(SeepageError):
            edit_graph(store, merger, term, score)
    assert get_profile(store, merger).graph_edits == {"depots": 0}


def test_undo_restores_a_term_of_which_two_inflections_were_struck(store, merger):
    with store.write() as session:  # as 1.0.0 allowed
        session.merge(get_profile(store, merger)).graph_edits = {"depot": 0, "depots": 0}
    assert edit_graph(store, merger, "depots", None) == "The edit of “depots” is undone."
    assert get_profile(store, merger).graph_edits == {}
    for spelling, score in (("depots", 7), ("depot", 9)):
        edit_graph(store, merger, spelling, score)
    assert [(key.term, key.score) for key in load_fitted(store, merger).context.view() if key.edited] == [("depot", 9)]
