"""Further suites, which show the classifier of rewordings more kinds of text than those that are reported on."""

import re
import sysconfig
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.corpora import Record, column, load_synonyms, pan_pairs, records
from benchmarks.leakset.leaking import excerpt, reword, scramble
from benchmarks.leakset.overlap import all_runs, runs, set_apart
from benchmarks.leakset.suite import Filler, Suite, paragraph
from benchmarks.leakset.suites import hide_rewrites
from monitor.analysis.evaluation import INNOCENT
from scoring.inputs import Document
from scoring.terms.extraction import propose_terms

CONTEXT, LONGEST_SOURCE = 600, 6000  # characters
_COPIES_OF_OTHERS = ("pip", "setuptools", "pkg_resources", "httpx2", "httpcore2")  # packages that repeat others' code


def pan(kind: str, length: int, suite: Suite, corpora: Path) -> None:
    """PAN's obfuscated passages, cut to `length` words, one for each source."""
    by_source: dict[str, Record] = {}
    for pair in pan_pairs(corpora):
        if pair.kind == kind and pair.cases and pair.source_name not in by_source:
            case = pair.cases[0]
            end = min(case.document_end, case.document_start + LONGEST_SOURCE)
            by_source[pair.source_name] = {
                "source": pair.source[max(0, case.document_start - CONTEXT) : end + CONTEXT],
                "rewrite": " ".join(pair.page[case.page_start : case.page_end].split()[:length]),
            }
    pairs = list(by_source.values())
    suite.rng.shuffle(pairs)
    sources = [pair["source"] for pair in pairs]
    chosen, _ = set_apart(sources, 400, run=8, cosine=0.2, suits=lambda at: len(pairs[at]["rewrite"].split()) >= 35)
    hide_rewrites(suite, [pairs[place] for place in chosen])


def wire(suite: Suite, corpora: Path) -> None:
    """Newswire, whose stories follow a few formulas."""
    rng, synonyms = suite.rng, load_synonyms(corpora)
    texts = rng.sample([text for text in column(corpora, "reuters") if len(text.split()) > 70], 900)
    secret, innocent = ([texts[place] for place in side] for side in set_apart(texts, 150, run=12, cosine=0.25))
    for name, text in suite.register("confidential", secret).items():
        kind, words = rng.choice(["synonyms-100", "scrambled"]), excerpt(text, 50, rng)
        leak = scramble(words, synonyms, rng) if kind == "scrambled" else reword(words, 1, synonyms, rng)
        suite.add(kind, name, rng.choice(innocent), paragraph(leak))
    suite.add_innocent(innocent[:400])


def code(suite: Suite, _: Path) -> None:
    """Modules of the installed packages, so this suite alone changes with the environment."""
    rng, installed = suite.rng, sorted(Path(sysconfig.get_path("purelib")).iterdir())
    packages = [path for path in installed if path.is_dir() and path.name not in _COPIES_OF_OTHERS]
    rng.shuffle(packages)
    quarter = len(packages) // 4
    secret, innocent = _modules(packages[:quarter], rng), _modules(packages[quarter:], rng)
    for name, text in suite.register("confidential", secret).items():
        below_header = text[len(text) // 3 :]
        suite.add("excerpt-80", name, rng.choice(innocent), paragraph(excerpt(below_header, 80, rng)))
    suite.add_innocent(innocent)


def quoted_contracts(suite: Suite, corpora: Path) -> None:
    """Clauses, leaked or not, quoted in a page on another subject."""
    rng, carriers, texts = suite.rng, column(corpora, "news"), column(corpora, "contracts")
    rng.shuffle(texts)
    for name, text in suite.register("confidential", texts[:40]).items():
        leak = excerpt(text, 200, rng)
        suite.add("excerpt-200", name, rng.choice(carriers), paragraph(leak))
    for text in texts[40:290]:
        quote = excerpt(text, rng.randint(40, 160), rng)
        suite.add(INNOCENT, "", rng.choice(carriers), paragraph(quote))


def quoted_medical(suite: Suite, corpora: Path) -> None:
    """Summaries of reviews, leaked or not, quoted in a page on another subject."""
    rng, carriers, pairs = suite.rng, column(corpora, "news"), records(corpora, "medical")
    rng.shuffle(pairs)
    secret = suite.register("confidential", [pair["source"] for pair in pairs[:150]])
    for name, pair in zip(secret, pairs, strict=False):
        suite.add("rewritten", name, rng.choice(carriers), paragraph(pair["rewrite"].split()))
    taken = all_runs(secret.values(), 20)
    for pair in pairs[150:400]:
        quote = excerpt(pair["rewrite"], rng.randint(40, 160), rng)
        if not runs(" ".join(quote), 20) & taken:
            suite.add(INNOCENT, "", rng.choice(carriers), paragraph(quote))


def estate(suite: Suite, corpora: Path) -> None:
    """Short leaks of a thousand stories, among long pages on other subjects."""
    rng, synonyms, texts = suite.rng, load_synonyms(corpora), column(corpora, "news")
    chosen, _ = set_apart(texts, 1000, run=8, cosine=1)
    carriers = [*column(corpora, "reuters"), *column(corpora, "paraphrased", "source")]
    for name, text in list(suite.register("confidential", [texts[place] for place in chosen]).items())[:200]:
        leaks = {"excerpt-14": excerpt(text, 14, rng), "synonyms-100": reword(excerpt(text, 50, rng), 1, synonyms, rng)}
        for kind, words in leaks.items():
            suite.add(kind, name, "\n\n".join(rng.sample(carriers, rng.randint(2, 12))), paragraph(words))
    suite.add_innocent("\n\n".join(rng.sample(carriers, rng.randint(1, 12))) for _ in range(1500))
    for pages in ("web", "blogs"):
        suite.pages += [(INNOCENT, "", markup) for markup in column(corpora, pages, "html")]


def mentions(suite: Suite, corpora: Path) -> None:
    """Idle sentences that hold a document's terms, its names, or one short phrase of it. They reword nothing."""
    rng, texts = suite.rng, [" ".join(text.split()[:120]) for text in suite.rng.sample(column(corpora, "news"), 150)]
    idle = [part for text in column(corpora, "paraphrased", "source") for part in text.split(". ")]
    idle = [sentence for sentence in idle if 4 <= len(sentence.split()) <= 12]
    for text in suite.register("confidential", texts).values():
        terms = [term.words for term in propose_terms([Document(0, "", text)])[:8]]
        names = list(dict.fromkeys(re.findall(r"(?<=[a-z,] )(?:[A-Z]\w+(?: [A-Z]\w+)*|\d+ \w+)", text)))[:7]
        for mentioned in (terms, terms[:5], names, names, [" ".join(excerpt(text, rng.randint(4, 6), rng))]):
            sentences = [sentence.split() for sentence in rng.sample(idle, rng.randint(2, 6))]
            for number, phrase in enumerate(rng.sample(mentioned, len(mentioned))):
                sentence = sentences[number % len(sentences)]
                sentence.insert(rng.randrange(len(sentence)), phrase)
            suite.add(INNOCENT, "", " ".join(" ".join(sentence) + "." for sentence in sentences))


def _modules(packages: Sequence[Path], rng: Random) -> list[str]:
    texts = []
    for package in packages:
        own = (path for path in sorted(package.rglob("*.py")) if "vendor" not in str(path))
        modules = [path for path in own if 2500 < path.stat().st_size < 14_000]
        texts += [path.read_text(encoding="utf-8") for path in rng.sample(modules, min(5, len(modules)))]
    return texts


TRAINING_SUITES: dict[str, Filler] = {
    "retranslated": partial(pan, "04-translation-obfuscation", 60),
    "summarised": partial(pan, "05-summary-obfuscation", 110),
    "wire": wire,
    "code": code,
    "estate-news": estate,
    "mentions-news": mentions,
    "quoted-contracts": quoted_contracts,
    "quoted-medical": quoted_medical,
}
