"""The model card, generated from the manifest alone."""

from pathlib import Path

from gradepanel.bundles.manifest import Manifest
from gradepanel.bundles.map_model import MapManifest, attached_manifest
from gradepanel.tasks.disease import describe_classes, diseases, guarded_grades
from gradepanel.triage.calibration import LEAST_FOCUS
from gradepanel_training.bundles.record import TrainingRecord
from gradepanel_training.bundles.result_sentences import DEMONSTRATION, result_sentences, validation_of
from gradepanel_training.pages.html_page import write_page
from gradepanel_training.pages.plot_style import report_style
from gradepanel_training.pages.workload_plot import workload_plot

CARD = "model-card.html"


@report_style()
def write_map_card(folder: Path, manifest: MapManifest) -> None:
    warning = DEMONSTRATION if manifest.demonstration else None
    write_page("map_card.html", folder / CARD, map=manifest, warning=warning)


@report_style()
def write_card(folder: Path, manifest: Manifest) -> None:
    validation, focus_from = validation_of(manifest), manifest.calibration.focus_from
    write_page(
        "model_card.html",
        folder / CARD,
        name=folder.name,
        manifest=manifest,
        warning=DEMONSTRATION if manifest.demonstration else None,
        findings=[sentence for sentence in result_sentences(manifest) if sentence != DEMONSTRATION],
        diseases={name: describe_classes(name, group) for name, group in diseases(manifest.task).items()},
        foci={name: focus_from.get(name, LEAST_FOCUS) for name in guarded_grades(manifest.task)},
        record=TrainingRecord.model_validate(manifest.training),
        validation=validation,
        attached=attached_manifest(folder),
        workload=validation and workload_plot(validation),
    )
