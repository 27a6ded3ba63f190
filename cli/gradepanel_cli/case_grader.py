"""Grading the cases of one `grade` command. `main` is the child process in which many are graded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gradepanel.bags.bag import Bag, pool_bags
from gradepanel.bags.storage import read_bag
from gradepanel.bundles.bundle import Bundle, load_bundle
from gradepanel.children.parent import Parent
from gradepanel.children.pickle_protocol import Progress, serve_pickled
from gradepanel.embedding.device import Device
from gradepanel.errors import GradepanelError
from gradepanel.grading import Grader
from gradepanel.verdict import Verdict, ViewRequest
from gradepanel_cli.slide_arguments import Slide
from gradepanel_cli.slide_child import NoResult, attempt

BAG_SUFFIX = ".h5"

Outcome = tuple[Verdict, str | None]


@dataclass(frozen=True)
class Settings:
    device: Device
    view: ViewRequest
    slide_mpp: float | None
    region: Path | None
    evidence: Path | None


class CaseGrader:
    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self._bundle, self._settings, self._grader = bundle, settings, Grader(settings.device)

    def grade(self, case: Sequence[Slide], progress: Progress) -> Outcome:
        def graded() -> tuple[Bag, Verdict]:
            bag = pool_bags([self._bag_of(slide.path, progress) for slide in case])
            return bag, self._bundle.verdict(bag, self._settings.view)

        if isinstance(result := attempt(case, graded), NoResult):
            return self._bundle.not_gradable(result.reason), result.error
        bag, verdict = result
        if self._settings.evidence and verdict.outcome == "graded":
            from gradepanel.evidence.folder import write_evidence

            try:
                write_evidence(case[0].path, bag, self._bundle, self._settings.evidence / case[0].name)
            except GradepanelError as error:
                return verdict, str(error)
        return verdict, None

    def _bag_of(self, path: Path, progress: Progress) -> Bag:
        if path.suffix.lower() == BAG_SUFFIX:
            return read_bag(path)
        slide_mpp, region = self._settings.slide_mpp, self._settings.region
        return self._grader.embed(path, self._bundle, slide_mpp=slide_mpp, region=region, progress=progress)


def _start(first: tuple[Path, Settings]) -> tuple[str, Callable[[Sequence[Slide], Progress], Outcome]]:
    bundle = load_bundle(first[0])
    return bundle.manifest.version, CaseGrader(bundle, first[1]).grade


def main(parent: Parent) -> None:
    serve_pickled(parent, _start)
