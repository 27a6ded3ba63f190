"""The errors that gradepanel raises on purpose."""

from pathlib import Path

from pydantic import ValidationError


class GradepanelError(Exception):
    """A mistake that the user can mend. The message names the cause and the mend."""


class TaskError(GradepanelError):
    """A task is unknown, or its file is invalid."""


class BagError(GradepanelError):
    """A bag can't be read, or was made with another recipe than the one needed."""


class BundleError(GradepanelError):
    """A bundle is missing, damaged, or can't do what was asked of it."""


class EncoderError(GradepanelError):
    """An encoder can't be found, exported or loaded."""


class DeviceError(GradepanelError):
    """The device that was asked for can't be used."""


def first_problem(error: ValidationError) -> str:
    """Return one line on the first thing that is wrong with a settings file."""
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ")
    place = ".".join(str(part) for part in problem["loc"])
    return f"{place}: {message}" if place else message


def is_newer(error: ValidationError) -> bool:
    """Return whether a file that gradepanel wrote holds a field, or a choice, that this release does not
    know.

    It is refused, never read in part: the field could be a check that would have flagged.
    """
    return any(problem["type"] in ("extra_forbidden", "literal_error") for problem in error.errors())


def needs_upgrade(path: Path) -> str:
    return f"{path} was written by a newer gradepanel. Upgrade gradepanel to use it."
