import re

from scoring.inputs import Document, Profile
from scoring.queries.proposals import QueryMode, propose

MODES = (QueryMode.DISCREET, QueryMode.THOROUGH)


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
