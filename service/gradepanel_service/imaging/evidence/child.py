"""The drawing child: an order on stdin, one slide's evidence in a folder, and any problem on stdout."""

import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path

from gradepanel.bags.storage import read_bag
from gradepanel.bundles.bundle import Bundle
from gradepanel.bundles.manifest import read_manifest
from gradepanel.errors import BagError, BundleError
from gradepanel.evidence.attention import EvidenceError
from gradepanel.evidence.drawing import draw_evidence
from gradepanel.reasons import NotGradable
from gradepanel.verdict import ModelIdentity
from gradepanel_service.imaging.evidence.messages import DrawingOrder
from gradepanel_service.infra.catalog import Catalog
from gradepanel_service.infra.children import depend_on_the_parent
from gradepanel_service.infra.logs import log_to_stderr
from gradepanel_service.infra.problems import Problem
from gradepanel_service.infra.settings import MEGABYTE


def main() -> None:
    depend_on_the_parent()
    log_to_stderr()
    order = DrawingOrder.model_validate_json(sys.stdin.buffer.read())
    # The kernel ends this process on time, even if it hangs in native code and the server is frozen.
    signal.setitimer(signal.ITIMER_REAL, order.timeout_s)
    with suppress(ValueError):  # The operator's own limit is lower.
        resource.setrlimit(resource.RLIMIT_DATA, (int(order.memory_mb * MEGABYTE),) * 2)
    try:
        _draw(order)
    except Problem as problem:
        sys.stdout.write(problem.document.model_dump_json())


def _draw(order: DrawingOrder) -> None:
    bundle, slides = _bundle_of(order.subject.model, order.models), order.subject.slides
    assert bundle.manifest.recipe is not None, "this version has graded slides"
    try:
        bags = [read_bag(slide.bag_path(bundle.manifest.recipe)) for slide in slides]
    except BagError:
        detail = "The case's tile features are gone or damaged. Submit it again."
        raise Problem(410, "bag_gone", detail) from None
    try:
        draw_evidence(slides[order.index].path, bags, order.index, bundle, order.out)
    except (NotGradable, EvidenceError) as error:
        raise Problem(410, "slide_gone", f"The slide is no longer as it was graded. {error}") from None


def _bundle_of(model: ModelIdentity, models: Path) -> Bundle:
    """The version that gave the verdict, under whatever name it has now."""
    catalog = Catalog(models)
    for name in sorted(catalog.names(), key=lambda name: name != model.name):
        with suppress(BundleError):
            # The manifest is a cheap first look. The folder may be replaced before it is loaded.
            if read_manifest(models / name).version == model.version:
                bundle = catalog.get(name)
                if bundle.manifest.version == model.version:
                    return bundle
    raise Problem(
        410,
        "model_version_gone",
        f"Version {model.version} of {model.name} gave this verdict, and is gone or damaged. "
        "Put it back among the models, under any name, or submit the case again.",
    )


if __name__ == "__main__":
    main()
