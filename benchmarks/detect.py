"""Leaks found by kind, and false alarms: the `seepage` command at its defaults, beside the peers.

Takes suites in the leak set's layout, and pools those of one name. A leak is found if the page raises an alarm that
names the right document. A peer has no default threshold, so it gets the best one for each suite, chosen with the
truth in hand: the lowest that flags at most 0.5% of the innocent pages.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.command import ALARMS, Seepage
from benchmarks.corpora import documents, truth
from benchmarks.peers import PEERS, Peer, soup_text
from monitor.analysis.evaluation import INNOCENT, PageLabel

PEERS_FALSE_ALARMS = 0.005
Row = tuple[str, str]  # a suite, and a kind of leak or of mistake


@dataclass(frozen=True)
class Answer:
    named: set[str]  # the documents for which the page raised an alarm
    suspected: bool = False


def ask_seepage(suite: Path, labels: Sequence[PageLabel]) -> Iterator[Answer]:
    public: list[str | Path] = ["--public", suite / "public"] if (suite / "public").is_dir() else []
    with TemporaryDirectory() as home:
        seepage = Seepage(Path(home))
        seepage.run("profile", "add", "measured", "--documents", suite / "confidential", *public)
        results = {Path(result["page"]).name: result for result in seepage.check(suite / "pages")}
    for result in (results[label.page] for label in labels):
        alarms = (match for match in result["matches"] if match["verdict"] in ALARMS and match["passages"])
        yield Answer({Path(match["document"]).name for match in alarms}, result["verdict"] == "suspected")


def ask_peer(peer: Peer, suite: Path, labels: Sequence[PageLabel]) -> Iterator[Answer]:
    secret, public = documents(suite / "confidential"), documents(suite / "public")
    judge = peer([document.text for document in secret], [document.text for document in public])
    judged = {label: judge(soup_text((suite / "pages" / label.page).read_bytes())) for label in labels}
    innocent = sorted((score for label, (score, _) in judged.items() if label.kind == INNOCENT), reverse=True)
    threshold = innocent[int(len(innocent) * PEERS_FALSE_ALARMS)]
    for score, place in judged.values():
        yield Answer({secret[place].name} if score > threshold else set())


def outcomes(suite: str, label: PageLabel, answer: Answer) -> Iterator[tuple[Row, bool]]:
    if label.kind == INNOCENT:
        yield (suite, "false alarm"), bool(answer.named)
        yield ("all", "false alarm"), bool(answer.named)
        yield ("all", "suspected"), answer.suspected
    else:
        yield (suite, label.kind), label.document in answer.named
        yield ("all", "wrong document"), bool(answer.named - {label.document})


def print_table(tally: Mapping[Row, Mapping[str, list[bool]]], methods: Sequence[str]) -> None:
    print(f"| Suite | Kind | Pages | {' | '.join(methods)} |\n|---|---|--:|{'--:|' * len(methods)}")
    for suite, kind in sorted(tally, key=lambda row: (row[0] == "all", row)):
        columns = [tally[suite, kind][method] for method in methods]
        print(f"| {suite} | {kind} | {len(columns[0]):,} | {' | '.join(f'{fmean(hits):.1%}' for hits in columns)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path, nargs="+")
    parser.add_argument("--methods", nargs="+", choices=["seepage", *PEERS], default=["seepage", *PEERS])
    arguments = parser.parse_args()
    tally: dict[Row, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for suite in arguments.suites:
        labels = truth(suite)
        for method in arguments.methods:
            answers = ask_peer(PEERS[method], suite, labels) if method in PEERS else ask_seepage(suite, labels)
            for label, answer in zip(labels, answers, strict=True):
                for row, hit in outcomes(suite.name, label, answer):
                    tally[row][method].append(hit)
    print_table(tally, arguments.methods)


if __name__ == "__main__":
    main()
