from monitor.profiles import terms
from tests.monitor.web.client import Form, notice

PAGE = "/profiles/2/terms"


def stored(client, words):
    return next(term for term in terms.list_terms(client.store, 2) if term.words == words)


def add(client, written):
    return notice(Form(client, PAGE, f"{PAGE}/add").send(written=written))


def test_weights_and_aliases_come_back_as_they_were_typed(analyst):
    assert (
        add(analyst, "cathode | positive electrode, plate = 1250\ndendrite = 12.75") == "Added 1 term. Changed 1 term."
    )
    form, cathode = Form(analyst, PAGE, PAGE), stored(analyst, "cathode").id
    assert form.fields[f"weight-{cathode}"] + form.fields[f"weight-{stored(analyst, 'dendrite').id}"] == [
        "1250",
        "12.75",
    ]
    assert form.fields[f"aliases-{cathode}"] == ["positive electrode | plate"]
    assert "You changed nothing" in notice(form.send())
    assert "Changed 1 term." in notice(form.send(**{f"aliases-{cathode}": "sheet|foil"}))
    assert stored(analyst, "cathode").aliases == ["sheet", "foil"]
    assert "already" in add(analyst, "cathode")


def test_an_emptied_weight_is_refused_and_nothing_else_is_lost(analyst):
    term = stored(analyst, "dendrite")
    reply = Form(analyst, PAGE, PAGE).send(never_send=term.id, **{f"weight-{term.id}": ""})
    assert "“dendrite” needs a weight" in notice(reply)
    assert Form(analyst, reply, PAGE).fields["never_send"] == [str(term.id)]


def test_a_removed_term_starts_afresh_but_is_still_never_sent(analyst):
    add(analyst, "dendrite | whisker = 7")
    Form(analyst, PAGE, PAGE).send(never_send=stored(analyst, "dendrite").id)
    assert "Removed 1 term." in notice(Form(analyst, PAGE, PAGE).send(remove=stored(analyst, "dendrite").id))
    assert add(analyst, "dendrite") == "Added 1 term."
    term = stored(analyst, "dendrite")
    assert (term.weight, term.aliases, term.never_send) == (1, [], True)


def test_a_tripwire_is_read_back(analyst):
    def set_tripwire():
        return notice(Form(analyst, PAGE, "/profiles/2/tripwires").send(written="Falcon+takeover"))

    assert "“Falcon” and “takeover” within 20 words" in set_tripwire()
    assert "already" in set_tripwire()
