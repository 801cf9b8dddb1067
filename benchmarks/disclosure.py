"""What an onlooker learns from each mode's queries.

He tells six Reuters categories apart from a story's queries, having learnt from those of other stories (chance is
17%), and picks a news story's headline among 100 from the queries of its body (1%).
"""

import argparse
import random
from pathlib import Path
from statistics import fmean

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from benchmarks.corpora import column, records
from scoring.inputs import Document, Profile
from scoring.queries.proposals import QueryMode, propose

SUBJECTS = ("acq", "earn", "crude", "trade", "money-fx", "grain")
STORIES_A_SUBJECT, HEADLINES, DRAWS = 80, 100, 10
SHORTEST = 150  # words


def overheard(texts: list[str], mode: QueryMode) -> list[str]:
    """Returns all that each text's queries say."""
    queries: dict[int | None, list[str]] = {number: [] for number in range(len(texts))}
    for query in propose(Profile(0, "", documents=[Document(n, "", text) for n, text in enumerate(texts)]), mode):
        queries[query.document_id].append(query.text)
    return [" ".join(own) for own in queries.values()]


def subject_guessed(by_subject: list[list[str]], mode: QueryMode, chance: random.Random) -> float:
    texts = [text for stories in by_subject for text in chance.sample(stories, STORIES_A_SUBJECT)]
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(overheard(texts, mode))
    subjects = [number // STORIES_A_SUBJECT for number in range(len(texts))]
    return fmean(cross_val_score(LogisticRegression(C=10, max_iter=500), vectors, subjects, cv=5))


def headline_picked(stories: list[str], mode: QueryMode, chance: random.Random) -> float:
    headlines, bodies = zip(*(story.split("\n", 1) for story in chance.sample(stories, HEADLINES)), strict=True)
    by_prefix = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\b(\w{3,5})\w*")
    vectors = by_prefix.fit_transform([*overheard(list(bodies), mode), *headlines])
    similarities = (vectors[:HEADLINES] @ vectors[HEADLINES:].T).toarray()
    best = similarities == similarities.max(axis=1, keepdims=True)
    return fmean(best.diagonal() / best.sum(axis=1))  # he guesses among equals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    corpora = parser.parse_args().corpora
    wire = {one["text"][:200]: one for one in records(corpora, "reuters") if len(one["text"].split()) >= SHORTEST}
    by_subject = [
        [one["text"] for one in wire.values() if set(one["topics"]) & set(SUBJECTS) == {subject}]
        for subject in SUBJECTS
    ]
    news = list(
        {text.split("\n")[0]: text for text in column(corpora, "news") if len(text.split()) >= SHORTEST}.values()
    )
    for mode in (QueryMode.DISCREET, QueryMode.THOROUGH):
        subject = fmean(subject_guessed(by_subject, mode, random.Random(seed)) for seed in range(DRAWS))
        headline = fmean(headline_picked(news, mode, random.Random(seed)) for seed in range(DRAWS))
        print(f"{mode:10}subject guessed {subject:.1%}, headline picked {headline:.1%}")


if __name__ == "__main__":
    main()
