"""The progress bar."""

import sys
import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

_REDRAW_SECONDS = 0.1


class ProgressBar:
    def __init__(self) -> None:
        self._display = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            console=Console(stderr=True, soft_wrap=True, markup=False, emoji=False, highlight=False),
            auto_refresh=False,
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
        )
        self._step = ""
        self._drawn = 0.0

    def __enter__(self) -> Self:
        self._display.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._display.stop()

    def show(self, step: str, done: int, total: int | None) -> None:
        if step != self._step:
            for task in self._display.task_ids:
                self._display.remove_task(task)
            self._display.add_task(step, total=total)
        elif time.monotonic() - self._drawn < _REDRAW_SECONDS:
            return
        self._step, self._drawn = step, time.monotonic()
        self._display.update(self._display.task_ids[0], completed=done, total=total, refresh=True)
