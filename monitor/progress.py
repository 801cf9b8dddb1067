"""The callback through which long-running work reports its progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the current step's name, how much of it is done, and its total if that is known."""


def no_progress(step: str, done: int, total: int | None) -> None:
    """A `Progress` that shows nothing."""
