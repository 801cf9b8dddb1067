"""How long work tells whoever waits for it how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with the step in hand, how much of it is done, and its total if that is known."""


def no_progress(step: str, done: int, total: int | None) -> None:
    """For callers that show no progress."""
