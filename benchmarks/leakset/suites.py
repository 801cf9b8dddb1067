"""The suites that accuracy is reported on."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from benchmarks.corpora import Record, column, load_synonyms, records
from benchmarks.leakset.leaking import disguise, excerpt, reword, scramble
from benchmarks.leakset.overlap import all_runs, runs, set_apart
from benchmarks.leakset.suite import Filler, Suite, paragraph
from monitor.analysis.evaluation import INNOCENT

_UNSHOWN = re.compile(r"<(script|style|noscript|template)\b.*?</\1>|<!--.*?-->", re.S | re.I)


def news(suite: Suite, corpora: Path) -> None:
    """Every kind of leak, among stories on the same topics. A follow-up reuses paragraphs, so it is left out."""
    rng, synonyms, texts = suite.rng, load_synonyms(corpora), column(corpora, "news")
    rng.shuffle(texts)
    chosen, rest = set_apart(texts, 100, run=12, cosine=0.2, suits=lambda place: len(texts[place].split()) > 200)
    secret = suite.register("confidential", [texts[place] for place in chosen])
    innocent = list(dict.fromkeys(texts[place] for place in rest))
    for name, text in secret.items():
        suite.add("whole", name, text)
        leaks = {
            "excerpt-50": excerpt(text, 50, rng),
            "excerpt-20": excerpt(text, 20, rng),
            "synonyms-33": reword(excerpt(text, 50, rng), 0.33, synonyms, rng),
            "synonyms-100": reword(excerpt(text, 50, rng), 1.0, synonyms, rng),
            "scrambled": scramble(excerpt(text, 50, rng), synonyms, rng),
        }
        for kind, words in leaks.items():
            suite.add(kind, name, "\n\n".join(rng.sample(innocent, 2)), paragraph(words))
        suite.add("disguised", name, "\n\n".join(rng.sample(innocent, 2)), disguise(excerpt(text, 50, rng), rng))
    suite.add_innocent(innocent)
    for real in (markup for markup in column(corpora, "web", "html") if "</p>" in markup):
        suite.pages.append((INNOCENT, "", real))
        name = rng.choice(list(secret))
        leak = paragraph(reword(excerpt(secret[name], 50, rng), 0.33, synonyms, rng))
        if spots := _ends_of_paragraphs(real):
            spot = rng.choice(spots)
            suite.pages.append(("in-real-page", name, real[:spot] + leak + real[spot:]))


def contracts(suite: Suite, corpora: Path) -> None:
    """Different agreements that share stock clauses."""
    rng, texts = suite.rng, column(corpora, "contracts")
    rng.shuffle(texts)
    texts = _without_near_copies(texts)
    fifth = len(texts) // 5
    secret, public, others = texts[:fifth], texts[fifth : 3 * fifth], texts[3 * fifth :]
    # Twenty words in a row that only a confidential agreement has are a copy, for all that anyone can tell.
    private = all_runs(secret, 20) - all_runs(public, 20)
    innocent = [text for text in others if not runs(text, 20) & private]
    suite.register("public", public)
    for name, text in suite.register("confidential", secret).items():
        suite.add("whole", name, text)
        suite.add("excerpt-200", name, rng.choice(innocent), paragraph(excerpt(text, 200, rng)))
    suite.add_innocent([*innocent, *public[:fifth]])


def templates(suite: Suite, corpora: Path) -> None:
    """An estate of agreements with no public text, among agreements that name other parties."""
    rng, carriers, texts = suite.rng, column(corpora, "news"), list(dict.fromkeys(column(corpora, "contracts")))
    rng.shuffle(texts)
    parties, half = _parties(texts), len(texts) // 2
    for name, text in suite.register("confidential", texts[:half]).items():
        suite.add("whole", name, text)
        suite.add("opening", name, rng.choice(carriers), paragraph(text.split()[:200]))
    ours = set[str]().union(*parties[:half])
    suite.add_innocent(text for text, own in zip(texts[half:], parties[half:], strict=True) if own and not own & ours)


def rewritten(suite: Suite, corpora: Path) -> None:
    hide_rewrites(suite, records(corpora, suite.folder.name))


def hide_rewrites(suite: Suite, pairs: list[Record]) -> None:
    """Half of the sources are confidential, and their rewrites are hidden among those of the other half."""
    suite.rng.shuffle(pairs)
    secret, others = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
    # A second edition of a confidential text is a true copy, so it cannot serve as an innocent one.
    taken = [runs(pair["source"], 8) for pair in secret]
    others = [pair for pair in others if _shares_little(runs(pair["source"], 8), taken)]
    for name, pair in zip(suite.register("confidential", [pair["source"] for pair in secret]), secret, strict=True):
        carrier = "\n\n".join(other["rewrite"] for other in suite.rng.sample(others, 3))
        suite.add("rewritten", name, carrier, paragraph(pair["rewrite"].split()))
    suite.add_innocent(f"{pair['source']}\n\n{pair['rewrite']}" for pair in others)


def _parties(texts: list[str]) -> list[set[str]]:
    """The words that each text repeats with a capital, that few texts have, and that none has in small letters."""
    capitals = [Counter(word.lower() for word in re.findall(r"\b[A-Z][A-Za-z]{2,}\b", text)) for text in texts]
    ordinary = {word for text in texts for word in re.findall(r"(?<![\w.@/])[a-z]+\b", text)}
    having = Counter(word for own in capitals for word in own)
    return [{word for word, n in own.items() if n > 1 and having[word] < 20} - ordinary for own in capitals]


def _ends_of_paragraphs(markup: str) -> list[int]:
    unshown = [range(*match.span()) for match in _UNSHOWN.finditer(markup)]
    return [end.end() for end in re.finditer("</p>", markup) if not any(end.start() in span for span in unshown)]


def _without_near_copies(texts: Iterable[str]) -> list[str]:
    kept: dict[str, set[int]] = {}
    for text in texts:
        mine = runs(text, 5)
        if len(mine) > 500 and all(len(mine & other) < 0.15 * min(len(mine), len(other)) for other in kept.values()):
            kept[text] = mine
    return list(kept)


def _shares_little(mine: set[int], others: Iterable[set[int]]) -> bool:
    return all(len(mine & other) < 0.1 * len(mine) for other in others)


SUITES: dict[str, Filler] = {
    "news": news,
    "contracts": contracts,
    "medical": rewritten,
    "paraphrased": rewritten,
    "german": rewritten,
    "earnings": rewritten,
    "templates": templates,
}
