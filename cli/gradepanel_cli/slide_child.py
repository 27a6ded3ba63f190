"""Working through many slides in a child process, so that a bad one costs only its own result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from gradepanel.bundles.bundle import Bundle
from gradepanel.bundles.map_model import MapModel
from gradepanel.children.child import Child, ChildLost
from gradepanel.children.pickle_protocol import CRASHED, TIMEOUT_S, Progress, ask_pickled
from gradepanel.errors import BundleError, DeviceError, GradepanelError
from gradepanel.reasons import NotGradable, Reason
from gradepanel.slides.regions import RegionError
from gradepanel_cli.slide_arguments import Slide, printable

Result = TypeVar("Result")


class SlideChild(Generic[Result]):
    """A child that starts when it is first asked, and is replaced if a decoder crashes or hangs.

    Its module's `main` is sent the model's folder and the settings, and answers with the model's version.
    Each case then gets a result, and any error beside it, which makes the command fail at its end.
    """

    def __init__(
        self, module: str, model: Bundle | MapModel, settings: object, refuse: Callable[[Reason], Result]
    ) -> None:
        self._module, self._model, self._settings, self._refuse = module, model, settings, refuse
        self._child: Child | None = None

    def ask(self, case: Sequence[Slide], progress: Progress) -> tuple[Result, str | None]:
        try:
            if self._child is None:
                self._child = Child.start(self._module)
                if (
                    ask_pickled(self._child, (self._model.folder, self._settings))
                    != self._model.manifest.version
                ):
                    raise BundleError(f"{self._model.folder} was replaced while it was in use. Run again.")
            outcome: tuple[Result, str | None] = ask_pickled(self._child, case, TIMEOUT_S, progress)
        except ChildLost as lost:
            self.close()
            cause = f"It {lost}." if lost.code == "timed_out" else CRASHED
            return self._refuse(_unreadable(case, cause)), cause
        return outcome

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None


@dataclass(frozen=True)
class NoResult:
    reason: Reason
    error: str | None = None


def attempt(case: Sequence[Slide], work: Callable[[], Result]) -> Result | NoResult:
    if refusals := [slide.refusal for slide in case if slide.refusal]:
        return NoResult(refusals[0])
    try:
        return work()
    except NotGradable as refusal:
        return NoResult(refusal.reason)
    except (BundleError, DeviceError, RegionError, BrokenPipeError):  # No fault of this case's.
        raise
    except Exception as error:  # Whatever one file does to a decoder, the others go on.
        cause = str(error) if isinstance(error, GradepanelError) else f"{type(error).__name__}: {error}"
        return NoResult(_unreadable(case, cause), cause)


def _unreadable(case: Sequence[Slide], cause: str) -> Reason:
    for slide in case:  # A reason never holds a file's name.
        cause = cause.replace(str(slide.path), "The file")
    return Reason(code="unreadable", message=printable(cause))
