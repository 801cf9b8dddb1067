import random
import re

from scoring.inputs import Document, Profile
from scoring.queries.proposals import QueryMode, propose
from tests.support.prose import prose

MODES = (QueryMode.DISCREET, QueryMode.THOROUGH)


_NEUTRAL = "would have been although they rather whether nearly whose until there should never often without"


def wordy(length, seed=0):
    """Returns meaningless prose in which runs of neutral words are as common as in real text."""
    chance, words = random.Random(seed), prose(length * 3 // 4 + 15, seed).split()
    runs = (" ".join(chance.sample(_NEUTRAL.split(), 3)) for _ in words)
    return " ".join(f"{word} {next(runs)}" if at % 9 == 4 else word for at, word in enumerate(words))


def proposed(text, mode=QueryMode.DISCREET, *, name="paper.txt", struck=(), full_coverage=False, **more):
    profile = Profile(1, "test", documents=[Document(7, name, text)], **more)
    return propose(profile, mode, struck=struck, full_coverage=full_coverage)


def words(text):
    return re.findall(r"\w+", text.lower())


def sent(proposals):
    return {word for proposal in proposals for word in words(proposal.text)}


def parts(proposal):
    return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', proposal.text)]


def holds(text, proposal):
    return all(f" {' '.join(words(part))} " in f" {' '.join(words(text))} " for part in parts(proposal))
