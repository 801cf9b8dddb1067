"""Processor time of each kind of work, at a usual size and at ten times that. Linux only.

Commands are timed whole, start-up included. Detectors are timed in this process, on text that is already tokenised.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

from benchmarks.command import Cost
from benchmarks.scale import Bench
from benchmarks.speed import write_texts
from monitor.cli.output import ExitStatus
from scoring.context import cbdlp, coban
from scoring.context.agw import AgwModel
from scoring.context.classifiers.ngrams import NgramFeatures
from scoring.context.classifiers.section_svm import SectionSvm
from scoring.context.classifiers.sliding import SlidingClassifier
from scoring.context.corpus import TrainingCorpus
from scoring.context.passages import CandidatePassages
from scoring.fitting import fit
from scoring.inputs import Document, Page, Profile, Tripwire
from scoring.labels import classifier as labels
from scoring.matching.matcher import IndexedDocuments, Matcher
from scoring.terms import i2r
from scoring.terms.extraction import propose_terms

DOCUMENTS, DOCUMENT_WORDS = 100, 500
PAGE_WORDS = 10_000
RANKED_PAGES = 1000

Calls = dict[str, Callable[[], object]]


def _texts(bench: Bench, count: int = DOCUMENTS) -> list[str]:
    return [bench.prose(DOCUMENT_WORDS) for _ in range(count)]


def _table(bench: Bench, rows: int) -> tuple[str, str]:
    """A table of customers, and the same with its rows shuffled."""
    names = [word for word in bench.prose(50_000).split() if word.istitle() and word.isalpha()]
    people = [bench.rng.sample(names, 3) for _ in range(rows)]
    lines = [f"{one} {two},{one}.{two}@{firm}.example,{bench.rng.randrange(10**9)}\n" for one, two, firm in people]
    return "".join(lines), "".join(bench.rng.sample(lines, rows))


def _compare(bench: Bench, document: str, page: str) -> Cost:
    return bench.cost("compare", bench.file("page.txt", page), bench.file("own.txt", document), expect=ExitStatus.FOUND)


def _check(bench: Bench, texts: list[str], page: str, *options: str) -> Cost:
    bench.register(texts, "--queries=none")
    return bench.cost("check", bench.file("page.txt", page), *options, expect=ExitStatus.FOUND)


def register_words(bench: Bench, words: int) -> Cost:
    return bench.register([bench.prose(words)])


def compare_copied_words(bench: Bench, words: int) -> Cost:
    return _compare(bench, text := bench.prose(words), text)


def compare_reworded_words(bench: Bench, words: int) -> Cost:
    return _compare(bench, text := bench.prose(words), bench.reworded(text))


def compare_shuffled_rows(bench: Bench, rows: int) -> Cost:
    return _compare(bench, *_table(bench, rows))


def check_shuffled_rows(bench: Bench, rows: int) -> Cost:
    table, shuffled = _table(bench, rows)
    return _check(bench, [table], shuffled)


def check_innocent_words(bench: Bench, words: int) -> Cost:
    """With one copy among them, so that every detector runs."""
    return _check(bench, texts := _texts(bench), f"{bench.prose(words)} {texts[0]}")


def check_reworded_words(bench: Bench, words: int) -> Cost:
    return _check(bench, [text := bench.prose(words)], bench.reworded(text))


def check_dumped_documents(bench: Bench, count: int) -> Cost:
    return _check(bench, texts := _texts(bench, count), "\n\n".join(texts))


def check_reworded_documents(bench: Bench, count: int) -> Cost:
    return _check(bench, texts := _texts(bench, count), bench.reworded("\n\n".join(texts)))


def seal_documents(bench: Bench, count: int) -> Cost:
    write_texts(folder := bench.folder / "confidential", ".txt", _texts(bench, count))
    return bench.cost("seal", "timed", "--documents", folder, "--output", bench.folder / "sealed", "--approve-queries")


def check_sealed_documents(bench: Bench, count: int) -> Cost:
    seal_documents(bench, count)
    bench.cost("profile", "import", bench.folder / "sealed")
    dump = "\n\n".join(file.read_text(encoding="utf-8") for file in (bench.folder / "confidential").iterdir())
    return bench.cost("check", bench.file("page.txt", dump), expect=ExitStatus.FOUND)


def drill_documents(bench: Bench, count: int) -> Cost:
    bench.register(_texts(bench, count))
    return bench.cost("drill", "timed", "--sample", str(count))


def drill_words(bench: Bench, words: int) -> Cost:
    register_words(bench, words)
    return bench.cost("drill", "timed")


def evaluate_pages(bench: Bench, count: int) -> Cost:
    """Every other one is a copy."""
    write_texts(bench.folder / "confidential", ".txt", texts := _texts(bench))
    pages = (bench.rng.choice(texts) if number % 2 else bench.prose(DOCUMENT_WORDS) for number in range(count))
    files = write_texts(bench.folder / "pages", ".txt", pages)
    truth = "".join(f"{file.name},{'copy' if number % 2 else 'innocent'},\n" for number, file in enumerate(files))
    bench.file("truth.csv", f"page,kind,document\n{truth}")
    return bench.cost("evaluate", bench.folder)


USUAL_SIZES: dict[Callable[[Bench, int], Cost], int] = {
    register_words: 100_000,
    compare_copied_words: 50_000,
    compare_reworded_words: 50_000,
    compare_shuffled_rows: 10_000,
    check_shuffled_rows: 10_000,
    check_innocent_words: 500_000,
    check_reworded_words: 50_000,
    check_dumped_documents: 300,
    check_reworded_documents: 300,
    seal_documents: 300,
    check_sealed_documents: 300,
    drill_documents: 50,
    drill_words: 10_000,
    evaluate_pages: 200,
}


def commands(bench: Bench) -> Iterator[str]:
    for work, usual in USUAL_SIZES.items():
        sizes = (usual, 10 * usual)
        costs = [work(Bench(bench.folder / f"{work.__name__}-{size}", bench.corpora), size) for size in sizes]
        figures = " | ".join(f"{cost.processor_seconds:.1f} s, {cost.peak_mib:,.0f} MiB" for cost in costs)
        yield f"| {work.__name__.replace('_', ' ')} | {usual:,} | {figures} |"


def _profile(bench: Bench, count: int) -> Profile:
    """With as many public texts as documents."""
    texts = [Document(number, "", text) for number, text in enumerate(_texts(bench, 2 * count))]
    secret, public = texts[:count], texts[count:]
    return Profile(0, "", propose_terms(secret, public), [Tripwire(("prime minister", "election"))], secret, public)


def _fitting(profile: Profile) -> Calls:
    corpus = TrainingCorpus.of(profile.documents, profile.public)
    ngrams = NgramFeatures.of(corpus, corpus.vocabulary[:0])
    assert ngrams
    return {
        "passages": partial(IndexedDocuments.build, profile),
        "proposed terms": partial(propose_terms, profile.documents, profile.public),
        "coban": partial(coban.fit, corpus, {}),
        "cbdlp": partial(cbdlp.fit, corpus, {}),
        "agw": partial(AgwModel.fit, corpus),
        "linear": partial(SlidingClassifier.fit, corpus, ngrams),
        "likeness": partial(SectionSvm.fit, corpus, ngrams, has_public=True),
    }


def _scoring(profile: Profile, page: Page) -> Calls:
    fitted, tokens = fit(profile), page.tokens
    terms, models = fitted.terms, fitted.context.models
    assert models and models.linear and models.likeness
    shortlist = partial(CandidatePassages.of, page, models.coban.graph.promise(page.content.stems))
    return {
        "passages": partial(Matcher([fitted.documents]).match, page),
        "tripwires": partial(fitted.tripwires[0].tripped, tokens),
        "cosine, dice and hyperbolic": lambda: terms.nearest(terms.phrases.find(tokens.stems), tokens),
        "label": partial(labels.detect_label, page),
        "coban": lambda: models.coban.score(shortlist()),
        "cbdlp": lambda: models.cbdlp.score(shortlist()),
        "agw": lambda: models.agw.score(shortlist()),
        "linear": partial(models.linear.score, page),
        "likeness": partial(models.likeness.score, page),
    }


def _ranking(bench: Bench, count: int) -> Calls:
    terms = range(20)
    pages = {page: {term: bench.rng.randint(1, 9) for term in bench.rng.sample(terms, 5)} for page in range(count)}
    return {"i2r": partial(i2r.rank, dict.fromkeys(terms, 1), pages)}


def detectors(bench: Bench) -> Iterator[str]:
    profile = _profile(bench, DOCUMENTS)
    leak = bench.reworded(profile.documents[0].text)
    jobs: dict[tuple[str, int], Callable[[int], Calls]] = {
        ("fit on documents", DOCUMENTS): lambda count: _fitting(_profile(bench, count)),
        ("score words", PAGE_WORDS): lambda words: _scoring(profile, Page(f"{bench.prose(words)} {leak}")),
        ("rank pages", RANKED_PAGES): partial(_ranking, bench),
    }
    for (job, usual), prepare in jobs.items():
        small, large = prepare(usual), prepare(10 * usual)
        for name in small:
            times = (min(repeat(calls[name], timer=time.process_time, number=1, repeat=3)) for calls in (small, large))
            yield f"| {name}: {job} | {usual:,} | {' | '.join(f'{1000 * each:,.1f} ms' for each in times)} |"


def main() -> None:
    jobs = {job.__name__: job for job in (commands, detectors)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("corpora", type=Path)
    arguments = parser.parse_args()
    print("| Work | Usual size | At that size | At ten times that |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        for row in jobs[arguments.job](Bench(Path(folder), arguments.corpora)):
            print(row, flush=True)


if __name__ == "__main__":
    main()
