"""Made-up customers. Two seeds give strangers to each other, with the same kinds of name, number and town."""

import csv
import io
import random
from datetime import date, timedelta
from typing import NamedTuple

FIRST = "Anna Ben Carla David Emma Felix Grace Henry Ida James Kate Leo Maria Noah Olivia Peter Rosa Sam Tom Zoë"
LAST = "Smith Jones Brown Taylor Wilson Davies Evans Thomas Green Walker Wood Hall Clarke White Müller O'Neill Young"
TOWNS, PLANS = ["Leeds", "Porto", "Graz", "Turku", "Ghent", "Lyon"], ["basic", "plus"]


class Customer(NamedTuple):
    account: str
    name: str
    email: str
    phone: str
    iban: str
    born: str
    town: str
    plan: str
    balance: str


def customers(seed, count, first_account=100_000):
    rng, found = random.Random(seed), []
    for account in range(first_account, first_account + count):
        first, last = rng.choice(FIRST.split()), rng.choice(LAST.split())
        found.append(
            Customer(
                account=str(account),
                name=f"{first} {last}",
                email=f"{first}.{last}{rng.randrange(10**6)}@{rng.choice(['post', 'mail', 'inbox'])}.example".lower(),
                phone=f"+44 7{rng.randrange(100, 999)} {rng.randrange(10**6):06}",
                iban=f"GB{rng.randrange(10, 99)}NWBK{rng.randrange(10**14):014}",
                born=str(date(1950, 1, 1) + timedelta(rng.randrange(20_000))),
                town=rng.choice(TOWNS),
                plan=rng.choice(PLANS),
                balance=f"{rng.uniform(1000, 90_000):.2f}",
            )
        )
    return found


def as_csv(rows, separator=",", **options):
    table = io.StringIO()
    csv.writer(table, delimiter=separator, **{"lineterminator": "\n"} | options).writerows(rows)
    return table.getvalue()


def as_table(rows, **options):
    return as_csv([Customer._fields, *rows], **options)
