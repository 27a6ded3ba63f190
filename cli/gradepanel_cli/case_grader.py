"""Grading the cases of one `grade` command, so that a bad one costs only its own verdict.

`main` is the child process in which many cases are graded.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gradepanel.bags.bag import Bag, pool_bags
from gradepanel.bags.storage import read_bag
from gradepanel.bundles.bundle import Bundle, load_bundle
from gradepanel.children.child import Child, ChildLost
from gradepanel.children.parent import Parent
from gradepanel.children.pickle_protocol import CRASHED, TIMEOUT_S, Progress, ask_pickled, serve_pickled
from gradepanel.embedding.device import Device
from gradepanel.errors import BundleError, DeviceError, GradepanelError
from gradepanel.grading import Grader
from gradepanel.reasons import NotGradable, Reason
from gradepanel.slides.regions import RegionError
from gradepanel.verdict import Verdict, ViewRequest
from gradepanel_cli.slide_arguments import Slide, printable

BAG_SUFFIX = ".h5"

Outcome = tuple[Verdict, str | None]
"""A case's verdict, and any error beside it, which makes the command fail once every case is graded."""


@dataclass(frozen=True)
class Settings:
    device: Device
    view: ViewRequest
    slide_mpp: float | None
    region: Path | None
    evidence: Path | None


class CaseGrader:
    """Grades cases in this process."""

    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self._bundle, self._settings, self._grader = bundle, settings, Grader(settings.device)

    def grade(self, case: Sequence[Slide], progress: Progress) -> Outcome:
        if refusals := [slide.refusal for slide in case if slide.refusal]:
            return self._bundle.not_gradable(refusals[0]), None
        try:
            bag = pool_bags([self._bag_of(slide.path, progress) for slide in case])
            verdict = self._bundle.verdict(bag, self._settings.view)
        except NotGradable as refusal:
            return self._bundle.not_gradable(refusal.reason), None
        except (BundleError, DeviceError, RegionError, BrokenPipeError):  # No fault of this case's.
            raise
        except Exception as error:  # Whatever one file does to a decoder, the others are graded.
            cause = str(error) if isinstance(error, GradepanelError) else f"{type(error).__name__}: {error}"
            return _failure(self._bundle, case, cause)
        if self._settings.evidence and verdict.outcome == "graded":
            from gradepanel.evidence.folder import write_evidence

            try:
                write_evidence(case[0].path, bag, self._bundle, self._settings.evidence / case[0].name)
            except GradepanelError as error:
                return verdict, str(error)
        return verdict, None

    def close(self) -> None:
        """Do nothing, since nothing outlives a case here."""

    def _bag_of(self, path: Path, progress: Progress) -> Bag:
        if path.suffix.lower() == BAG_SUFFIX:
            return read_bag(path)
        slide_mpp, region = self._settings.slide_mpp, self._settings.region
        return self._grader.embed(path, self._bundle, slide_mpp=slide_mpp, region=region, progress=progress)


class ChildGrader:
    """Grades cases in a child process, which is replaced if a decoder crashes or hangs."""

    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self._bundle, self._settings = bundle, settings
        self._child: Child | None = None

    def grade(self, case: Sequence[Slide], progress: Progress) -> Outcome:
        try:
            if self._child is None:
                self._child = Child.start(__name__)
                if (
                    ask_pickled(self._child, (self._bundle.folder, self._settings))
                    != self._bundle.manifest.version
                ):
                    raise BundleError(f"{self._bundle.folder} was replaced while it was grading. Run again.")
            outcome: Outcome = ask_pickled(self._child, case, TIMEOUT_S, progress)
        except ChildLost as lost:
            self.close()
            cause = f"It {lost}." if lost.code == "timed_out" else CRASHED
            return _failure(self._bundle, case, cause)
        return outcome

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None


def _failure(bundle: Bundle, case: Sequence[Slide], cause: str) -> Outcome:
    message = cause
    for slide in case:  # A reason never holds a file's name.
        message = message.replace(str(slide.path), "The file")
    return bundle.not_gradable(Reason(code="unreadable", message=printable(message))), cause


def _start(first: tuple[Path, Settings]) -> tuple[str, Callable[[Sequence[Slide], Progress], Outcome]]:
    bundle = load_bundle(first[0])
    return bundle.manifest.version, CaseGrader(bundle, first[1]).grade


def main(parent: Parent) -> None:
    serve_pickled(parent, _start)
