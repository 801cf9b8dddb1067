"""A home after one real scan: two profiles, and a copied, a reworded, a suspected and an unreadable page."""

import random
import shutil
from contextlib import closing
from functools import cache

from monitor.outbound.watches import add_watch
from monitor.profiles import catalogue
from monitor.profiles.queries import approvals
from monitor.profiles.registration import ProfileAdditions, register
from monitor.profiles.term_input import parse_term
from monitor.profiles.terms import parse_tripwire
from monitor.scans.runner import run_scan
from monitor.settings import Settings
from monitor.store.database import Store
from tests.support.databases import open_store
from tests.support.web import Reply, Web

PRICE = (
    "The board is asked to approve an offer for Halden Freight of 41 euros a share, a premium of a third over "
    "Friday's close. The founders hold two fifths of the votes and have told us in private that they would accept, "
    "provided that the brand survives and the head office stays in Bergen for five years."
)
CLOSURES = (
    "After completion we would close the depots at Malmö and Aarhus, whose leases end next spring, and move their "
    "refrigerated traffic to our own terminal. About three hundred warehouse jobs would go. The unions have not been "
    "consulted, and nothing should be said to them before the competition authority has received our filing."
)
FINANCING = (
    "Two banks have agreed to underwrite a bridge loan, to be repaid by a bond in the autumn. Our covenants leave "
    "little room: if the pension deficit turns out larger than the vendor admits, the dividend would have to be "
    "suspended, and the rating agencies would probably put us on watch for a downgrade."
)
REWORDED = (
    "Once the deal completes, the Malmö and Aarhus depots are to be shut, since their leases run out next spring, "
    "and refrigerated traffic will move to the buyer's own terminal. Roughly three hundred warehouse jobs will be "
    "lost. Nobody has consulted the unions, who are to hear nothing until the filing has reached the competition "
    "authority."
)
MEMO = "\n\n".join(("Offer for Halden Freight: paper for the board", PRICE, CLOSURES, FINANCING))
TERMS = ("solid electrolyte=3", "pilot line=2", "dendrite=2", "cell yield", "sintering", "lithium anode")
TRIPWIRE = "Project Nightjar"
HOSTILE_TITLE = "<script>alert(1)</script> Freight gossip"

_CHATTER = "We went to a talk on batteries last week, and the speaker kept coming back to {}. Opinions differ widely."


def page(title, *paragraphs):
    return f"<meta charset=utf-8><title>{title.replace('<', '&lt;')}</title>" + "".join(
        f"<p>{p}</p>" for p in paragraphs
    )


def settings_for(home, **more):
    """Returns loopback-only settings, for fixtures that outlive one test and so cannot rely on its environment."""
    confined = {"public_web": False, "allow_networks": "127.0.0.0/8", "polite_delay": 0, "sources": "searxng"}
    return Settings(home=home, **{"model_folder": home / "no-model"} | confined | more)


def publish_leaks(web):
    pastes, forum = web.site(), web.site()
    pastes.page("/p/1", page("Halden offer, from the board pack", "Found this on a shared drive.", PRICE, CLOSURES))
    forum.page("/t/1", page(HOSTILE_TITLE, "Has anyone else seen this?", PRICE, "Make of it what you will."))
    forum.page("/t/2", page("Depot closures rumoured", REWORDED), indexed=CLOSURES)
    forum.route("/members", Reply("Forbidden", 403))
    forum.indexed["/members"] = " ".join(reversed(FINANCING.split())) + " " + " ".join(TERMS)
    return forum


def publish_blog(web):
    """Publishes pages at many distances from the terms, for tuning. Returns the address to watch."""
    blog, rng = web.site(), random.Random(1)
    words = [term.partition("=")[0] for term in TERMS]
    posts = [[_CHATTER.format(word) for word in rng.choices(words, k=rng.randint(2, 7))] for _ in range(24)]
    posts.append([f"A former engineer says that {TRIPWIRE} is two years late and badly over its budget."])
    posts.append([f"Their {', '.join(words)} and the solid electrolyte of the pilot line are all in trouble."] * 2)
    links = [blog.page(f"/{n}", page(f"Battery notes, part {n}", *post), indexed=False) for n, post in enumerate(posts)]
    return blog.page("/", "".join(f'<a href="{link}">A post</a> ' for link in links), indexed=False)


def build_sample_home(home):
    """Builds the home. Profile 1 is the merger and profile 2 the battery."""
    with Web() as web, closing(Store(settings_for(home, searxng_url=web.searxng().url))) as store:
        publish_leaks(web)
        add_watch(store, "site", publish_blog(web), 1)
        merger = ProfileAdditions(uploaded_documents=[("board-paper.txt", MEMO.encode())])
        battery = ProfileAdditions(terms=list(map(parse_term, TERMS)), tripwires=[parse_tripwire(TRIPWIRE)])
        for name, additions in (("Halden merger", merger), ("Battery research", battery)):
            profile_id = catalogue.create_profile(store, name).id
            register(store, profile_id, additions)
            approvals.approve(store, profile_id)
        run_scan(store)


def copy_sample_home(tmp_path_factory, home):
    shutil.copytree(_built(tmp_path_factory.getbasetemp()), home, dirs_exist_ok=True)
    return open_store(settings_for(home), "sample")


@cache
def _built(folder):
    build_sample_home(folder / "sample-home")
    return folder / "sample-home"
