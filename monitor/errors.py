"""Errors that the user can mend."""

import traceback
from pathlib import Path

CRASHED = "Seepage could not finish that. Its log says where it stopped."


class SeepageError(Exception):
    """Its message names the cause and the remedy. Every interface shows it as it is, without a traceback."""


class NotFoundError(SeepageError):
    """No such profile, finding or report, or none that this user may see."""


def describe_crash(error: BaseException) -> str:
    """An unexpected error's type and place. Its message is left out, since it can quote confidential text."""
    frames = traceback.extract_tb(error.__traceback__)[:-5:-1]
    places = (f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames)
    return f"{type(error).__name__} at {' < '.join(places)}"
