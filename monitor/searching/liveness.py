"""Tells "nothing found" from "not answering", which look alike.

An empty answer counts only once the source has shown, after it, that it still finds things: by a hit, or by a control
query. A metasearch engine also names its engines that failed, of which one or two always have.
"""

from collections.abc import Callable
from typing import Generic, TypeVar

from crawler.sources.base import FailureKind, SearchResults, SourceError
from monitor.searching.controls import Controls

T = TypeVar("T")

MAX_UNCONFIRMED = 25


def finds_nothing(name: str) -> SourceError:
    message = f"{name} finds nothing even for a harmless query, so its empty answers mean nothing."
    return SourceError(FailureKind.UNREACHABLE, message, "Check that it has working web engines enabled.")


class Liveness(Generic[T]):
    def __init__(self, name: str, controls: Controls, known_down: set[str], confirm: Callable[[list[T]], None]) -> None:
        """`confirm` is given the answers that have come to count. `known_down` engines failed last time too."""
        self.failed_engines: set[str] = set()  # in any answer of a source that was working
        self._name = name
        self._controls = controls
        self._usually_down = set(known_down)
        self._confirm = confirm
        self._unconfirmed: list[T] = []
        self._down_at_last_hit: frozenset[str] | None = None  # None until the source has found something
        self._checked = False

    def is_whole(self, results: SearchResults) -> bool:
        """Whether every engine that usually works took part in an answer that counts."""
        return results.failed_engines <= self._usually_down

    def judge(self, answer: T, results: SearchResults) -> None:
        """Takes the next answer. Raises SourceError if the source turns out to find nothing."""
        if results.candidates:
            self._unconfirmed.append(answer)
            self._found_alive(results)
        elif results.failed_engines - (self._down_at_last_hit or frozenset()):
            control = self._controls.ask_now()
            if not control.candidates:
                self.refused()
                raise control.error or results.error or finds_nothing(self._name)
            self._unconfirmed.append(answer)
            self._found_alive(control)
        else:
            self._unconfirmed.append(answer)
            if len(self._unconfirmed) >= MAX_UNCONFIRMED:
                self.settle()
            elif self._down_at_last_hit is None and not self._checked:
                # So that the answers before a refusal can count, as they must for a source that soon throttles.
                self._checked, control = True, self._controls.ask_now()
                if control.candidates:
                    self._found_alive(control)

    def settle(self) -> None:
        """Has a control query decide on the unconfirmed answers. Raises SourceError if it finds nothing."""
        if self._unconfirmed:
            if not (control := self._controls.ask_now()).candidates:
                self._unconfirmed = []
                raise control.error or finds_nothing(self._name)
            self._found_alive(control)

    def refused(self) -> None:
        """The source has failed openly. If it worked before, that marks where its answers stopped being good."""
        answers, self._unconfirmed = self._unconfirmed, []
        if answers and self._down_at_last_hit is not None:
            self._confirm(answers)

    def _found_alive(self, results: SearchResults) -> None:
        if self._down_at_last_hit is None:
            self._usually_down |= results.failed_engines
        self._down_at_last_hit = results.failed_engines
        self.failed_engines |= results.failed_engines
        answers, self._unconfirmed = self._unconfirmed, []
        self._confirm(answers)
