"""The errors that gradepanel raises on purpose."""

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
    """One line on the first thing that is wrong with a settings file."""
    problem = error.errors()[0]
    message = problem["msg"].removeprefix("Value error, ")
    place = ".".join(str(part) for part in problem["loc"])
    return f"{place}: {message}" if place else message
