"""Errors that are shown to the user, and a safe description of unexpected ones."""

import traceback
from pathlib import Path

CRASHED = "Seepage could not finish that. Its log says where it stopped."


class SeepageError(Exception):
    """An error that the user can fix. Its message names cause and remedy, and is shown without a traceback."""


class NotFoundError(SeepageError):
    """The profile, finding or report does not exist, or this user may not see it."""


class ConflictError(SeepageError):
    """Nothing was done, since it would have overridden a change that the user had not seen."""


def describe_crash(error: BaseException) -> str:
    """Returns an exception's type and location. Its message is left out, since it can quote confidential text."""
    frames = traceback.extract_tb(error.__traceback__)[:-5:-1]
    places = (f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}" for frame in frames)
    return f"{type(error).__name__} at {' < '.join(places)}"
