"""Saying in a report's first lines which of its rows learnt nothing, even where another did well."""

from gradepanel_training.calibration.learning_check import has_learnt
from gradepanel_training.evaluation.metrics import Metrics
from gradepanel_training.fitting.methods import PRIOR


def with_failed_runs(metrics: Metrics) -> Metrics:
    design, prior_kl = metrics.design, metrics.methods[PRIOR]["kl"].mean
    limited = metrics.limited_labels.methods if metrics.limited_labels else {}
    tables = {"{}": metrics.methods, "{} with limited labels": limited, "ldm with {}": metrics.sweep}
    failed = [
        f"{design.model or wording.format(name)} (KL {kl:.3f})"
        for wording, table in tables.items()
        for name, figures in table.items()
        if name != PRIOR and (kl := figures["kl"].mean) is not None and not has_learnt(kl, prior_kl or 0)
    ]
    if not failed:
        return metrics
    sentence = f"Learnt next to nothing: {', '.join(failed)}; the class frequencies give {prior_kl:.3f}."
    if design.paper or design.settings:
        sentence += " The settings may be the cause, so try the defaults."
    summary = metrics.summary.model_copy(update={"advice": f"{metrics.summary.advice} {sentence}"})
    return metrics.model_copy(update={"summary": summary, "headline": str(summary)})
